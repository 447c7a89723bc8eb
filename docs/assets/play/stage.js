// What the figures to play with share: their controls, and a plot to draw on.

const [WIDTH, HEIGHT] = [360, 210];
const [LEFT, RIGHT, TOP, BOTTOM] = [30, 350, 8, 188];

const clamp = (x, least, most) => Math.min(Math.max(x, least), most);

export const decimal = (number, digits) => number.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");

/** Swap a figure's still picture for the live one, and return the parts of that. */
export function stage(name) {
  const figure = document.querySelector(`[data-play="${name}"]`);
  const live = figure.querySelector(".live");
  figure.querySelector(".still").remove();
  live.hidden = false;
  const named = [...live.querySelectorAll(".controls [name]")].map((each) => [each.name, each]);
  // Or the browser would put back their values after Back, and tell no script of it.
  for (const [, control] of named) control.setAttribute("autocomplete", "off");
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

  /** A line is cut near the plot's sides, as SVG would bend one whose ends are far away. */
  line(from, to, kind) {
    const slope = (to[1] - from[1]) / (to[0] - from[0]);
    const [nearer] = [from, to].sort((a, b) => Math.abs(a[0]) - Math.abs(b[0]));
    const cut = ([x, y]) => {
      const inside = clamp(x, this.left - 1, this.right + 1);
      return inside === x ? [x, y] : [inside, nearer[1] + slope * (inside - nearer[0])];
    };
    const ends = [from, to].map(cut);
    return ends.flat().every(Number.isFinite) ? this.path(ends, kind) : "";
  }

  curve(height) {
    const xs = Array.from({ length: 401 }, (_, k) => this.left + (k / 400) * (this.right - this.left));
    return this.path(xs.map((x) => [x, height(x)]), "curve");
  }

  dot([x, y], kind = "dot") {
    if (!this.shows(x)) return "";
    return element("circle", { class: kind, cx: this.across(x), cy: this.down(y), r: 3.2 });
  }

  shows(x) {
    return this.left <= x && x <= this.right;
  }

  /** A dot or, for a point that is off the plot, an arrow at the side by which it left. */
  mark([x, y]) {
    if (this.shows(x)) return this.dot([x, y]);
    const [tip, level] = [this.across(clamp(x, this.left, this.right)), this.down(y)];
    const base = tip + (x < this.left ? 11 : -11);
    const points = `${tip},${level} ${base},${level - 6} ${base},${level + 6}`;
    return element("polygon", { class: "beyond", points });
  }

  draw(...shapes) {
    // A nested <svg> clips what it holds.
    const box = { x: LEFT - 4, y: TOP - 4, width: RIGHT - LEFT + 8, height: BOTTOM - TOP + 8 };
    const viewBox = Object.values(box).join(" ");
    this.svg.innerHTML = this.axes + element("svg", { ...box, viewBox }, shapes.join(""));
  }
}
