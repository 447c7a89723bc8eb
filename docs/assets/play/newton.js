import { equations } from "./maths.js";
import { Plot, decimal, label, stage } from "./stage.js";

const { svg, status, controls } = stage("newton");
const plot = new Plot(svg, [-3, -2, -1, 0, 1, 2, 3], [-4, -2, 0, 2, 4, 6]);
const [CLOSE, FAR] = [1e-12, 1e6];
let guesses;

const equation = () => equations[controls.equation.selectedIndex];

/** Why there is no point in another step, if there is none. */
function ending() {
  const guess = guesses.at(-1);
  if (Math.abs(equation().value(guess)) < CLOSE) return "That is a root.";
  if (Math.abs(guess) > FAR) return "The guesses are flying off.";
  if (!Number.isFinite(equation().improved(guess))) return "The tangent is flat, so it has no root.";
  return "";
}

function draw() {
  const { value } = equation();
  const guess = guesses.at(-1);
  const tangents = guesses.slice(1).map((next, k) => {
    const touch = [guesses[k], value(guesses[k])];
    const age = k === guesses.length - 2 ? "" : " old";
    return plot.line([touch[0], 0], touch, `drop${age}`) + plot.line(touch, [next, 0], `tangent${age}`);
  });
  const earlier = guesses.slice(0, -1).map((x) => plot.dot([x, 0], "dot old"));
  plot.draw(plot.curve(value), ...tangents, ...earlier, plot.dot([guess, 0]));

  const repeats = guesses.slice(0, -1).some((x) => Math.abs(x - guess) < CLOSE);
  const remark = ending() || (repeats ? "It has been here before: a cycle." : "");
  const place = guesses.length > 1 ? `Step ${guesses.length - 1}` : "Start";
  const height = value(guess).toPrecision(2).replaceAll("-", "−");
  status.textContent = `${place}: x = ${decimal(guess, 8)}, f(x) = ${height}. ${remark}`;
  // A button that is really disabled would drop the keyboard's focus.
  controls.step.ariaDisabled = String(Boolean(ending()));
  controls.back.ariaDisabled = String(guesses.length === 1);
}

function startAt(x) {
  controls.start.value = x;
  label(controls.start, decimal(controls.start.valueAsNumber, 2));
  guesses = [controls.start.valueAsNumber];
  draw();
}

controls.step.addEventListener("click", () => {
  if (!ending()) guesses.push(equation().improved(guesses.at(-1)));
  draw();
});
controls.back.addEventListener("click", () => {
  if (guesses.length > 1) guesses.pop();
  draw();
});
controls.start.addEventListener("input", () => startAt(controls.start.value));
controls.equation.addEventListener("change", () => startAt(equation().start));
svg.addEventListener("click", (event) => startAt(plot.under(event)));
startAt(equation().start);
