import { equations } from "./maths.js";
import { Plot, decimal, label, stage } from "./stage.js";

const { svg, status, controls } = stage("newton");
const plot = new Plot(svg, [-3, -2, -1, 0, 1, 2, 3], [-4, -2, 0, 2, 4, 6]);
const [CLOSE, FAR, VAGUE] = [1e-12, 1e6, 1e-4];
// Each guess has a bound on its rounding error, which grows while the guesses wander.
let guesses, errors;

const equation = () => equations[controls.equation.selectedIndex];

function step() {
  const { improved } = equation();
  const [guess, error] = [guesses.at(-1), errors.at(-1)];
  const next = improved(guess);
  const carried = [-error, error].map((shift) => Math.abs(improved(guess + shift) - next));
  guesses.push(next);
  errors.push(Math.max(...carried) + 2 * Number.EPSILON * Math.abs(next));
}

/** A number to at most so many decimals, and to no digit that its error could change by 1. */
function written(number, error, most) {
  const decimals = Math.min(most, Math.floor(-Math.log10(2 * error)));
  if (decimals >= 0) return decimal(number, decimals);
  return scientific(number, Math.floor(Math.log10(Math.abs(number) / (2 * error))));
}

function scientific(number, digits) {
  const [mantissa, power] = number.toExponential(Math.max(digits - 1, 0)).split("e");
  const raised = String(Number(power)).replace(/./g, (each) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[each] ?? "⁻");
  return `${mantissa.replace("-", "−")} × 10${raised}`;
}

function height(value) {
  if (Math.abs(value) < CLOSE) return "≈ 0";
  const isModerate = Math.abs(value) >= 0.001 && Math.abs(value) < 99;
  return `= ${isModerate ? value.toPrecision(2).replace("-", "−") : scientific(value, 2)}`;
}

/** Why there is no point in another step, if there is none. */
function ending() {
  const guess = guesses.at(-1);
  if (Math.abs(equation().value(guess)) < CLOSE) return "That is a root.";
  if (Math.abs(guess) > FAR) return "The guesses are flying off.";
  if (errors.at(-1) > VAGUE) return "Rounding errors have grown too large to follow it further.";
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
  plot.draw(plot.curve(value), ...tangents, ...earlier, plot.mark([guess, 0]));

  const repeats = guesses.slice(0, -1).some((x) => Math.abs(x - guess) < CLOSE);
  const remark = ending() || (repeats ? "It has been here before: a cycle." : "");
  const place = guesses.length > 1 ? `Step ${guesses.length - 1}` : "Start";
  const shown = written(guess, errors.at(-1), 8) + (plot.shows(guess) ? "" : " (off the plot)");
  status.textContent = `${place}: x = ${shown}, f(x) ${height(value(guess))}. ${remark}`;
  // A button that is really disabled would drop the keyboard's focus.
  controls.step.ariaDisabled = String(Boolean(ending()));
  controls.back.ariaDisabled = String(guesses.length === 1);
}

function startAt(x) {
  controls.start.value = x;
  label(controls.start, decimal(controls.start.valueAsNumber, 2));
  guesses = [controls.start.valueAsNumber];
  errors = [Number.EPSILON * Math.abs(guesses[0])];
  draw();
}

controls.step.addEventListener("click", () => {
  if (!ending()) step();
  draw();
});
controls.back.addEventListener("click", () => {
  if (guesses.length > 1) for (const list of [guesses, errors]) list.pop();
  draw();
});
controls.start.addEventListener("input", () => startAt(controls.start.value));
controls.equation.addEventListener("change", () => startAt(equation().start));
svg.addEventListener("click", (event) => startAt(plot.under(event)));
startAt(equation().start);
