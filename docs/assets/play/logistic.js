import { probability } from "./maths.js";
import { Plot, decimal, label, stage } from "./stage.js";

const { live, svg, status, controls } = stage("logistic");
const plot = new Plot(svg, [-10, -5, 0, 5, 10], [0, 0.5, 1]);
const PROBES = [0, 2];

function draw() {
  const sliders = [controls.intercept, controls.slope];
  const height = (x) => probability(...sliders.map((slider) => slider.valueAsNumber), x);
  for (const slider of sliders) label(slider, decimal(slider.valueAsNumber, 1));
  plot.draw(plot.curve(height), ...PROBES.map((x) => plot.dot([x, height(x)])));
  const readings = PROBES.map((x) => `${decimal(height(x), 3)} at x = ${x}`);
  status.textContent = `The probability is ${readings.join(", and ")}.`;
}

live.addEventListener("input", draw);
draw();
