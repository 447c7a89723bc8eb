// What the figures to play with share: their controls, and a plot to draw on.

const [WIDTH, HEIGHT] = [360, 210];
const [LEFT, RIGHT, TOP, BOTTOM] = [30, 350, 8, 188];

export const decimal = (number, digits) => number.toFixed(digits).replace("-", "−");

/** Swap a figure's still picture for the live one, and return the parts of that. */
export function stage(name) {
  const figure = document.querySelector(`[data-play="${name}"]`);
  const live = figure.querySelector(".live");
  figure.querySelector(".still").remove();
  live.hidden = false;
  const named = [...live.querySelectorAll(".controls [name]")].map((each) => [each.name, each]);
  return {
    live,
    svg: live.querySelector("svg"),
    status: live.querySelector(".status"),
    controls: Object.fromEntries(named),
  };
}

/** Show a slider's value beside it, and to screen readers. */
export function label(slider, text) {
  slider.nextElementSibling.value = text;
  slider.setAttribute("aria-valuetext", text);
}

function element(name, attributes, content = "") {
  const listed = Object.entries(attributes).map(([key, value]) => `${key}="${value}"`);
  return `<${name} ${listed.join(" ")}>${content}</${name}>`;
}

/** Axes that run from the first tick to the last. Its methods return SVG for `draw`. */
export class Plot {
  constructor(svg, xTicks, yTicks) {
    this.svg = svg;
    [this.left, this.right] = [xTicks[0], xTicks.at(-1)];
    [this.low, this.high] = [yTicks[0], yTicks.at(-1)];
    const tick = (value, x, y, anchor) =>
      element("text", { class: "tick", x, y, "text-anchor": anchor }, String(value).replace("-", "−"));
    this.axes = [
      ...xTicks.map((x) => this.line([x, this.low], [x, this.high], "grid")),
      ...yTicks.map((y) => this.line([this.left, y], [this.right, y], y ? "grid" : "axis")),
      ...xTicks.map((x) => tick(x, this.across(x), BOTTOM + 16, "middle")),
      ...yTicks.map((y) => tick(y, LEFT - 6, this.down(y) + 4, "end")),
    ].join("");
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  }

  across(x) {
    return LEFT + ((x - this.left) / (this.right - this.left)) * (RIGHT - LEFT);
  }

  down(y) {
    return BOTTOM - ((y - this.low) / (this.high - this.low)) * (BOTTOM - TOP);
  }

  /** The x under a pointer event. */
  under({ clientX }) {
    const { left, width } = this.svg.getBoundingClientRect();
    const share = (((clientX - left) / width) * WIDTH - LEFT) / (RIGHT - LEFT);
    return this.left + share * (this.right - this.left);
  }

  path(points, kind) {
    const listed = points.map(([x, y]) => `${this.across(x)},${this.down(y)}`);
    return element("polyline", { class: kind, points: listed.join(" ") });
  }

  line(from, to, kind) {
    return this.path([from, to], kind);
  }

  curve(height) {
    const xs = Array.from({ length: 401 }, (_, k) => this.left + (k / 400) * (this.right - this.left));
    return this.path(xs.map((x) => [x, height(x)]), "curve");
  }

  dot([x, y], kind = "dot") {
    return element("circle", { class: kind, cx: this.across(x), cy: this.down(y), r: 3.2 });
  }

  draw(...shapes) {
    // A nested <svg> clips what it holds.
    const box = { x: LEFT - 4, y: TOP - 4, width: RIGHT - LEFT + 8, height: BOTTOM - TOP + 8 };
    const viewBox = Object.values(box).join(" ");
    this.svg.innerHTML = this.axes + element("svg", { ...box, viewBox }, shapes.join(""));
  }
}
