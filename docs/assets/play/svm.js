import { label, stage } from "./stage.js";

const { live, svg, status, controls } = stage("svm");

// Each frame was fitted by the solver while the site was built.
function draw() {
  const sliders = [controls.C, controls.gamma];
  for (const slider of sliders) label(slider, slider.dataset.values.split(" ")[slider.value]);
  const place = sliders.map((slider) => slider.value).join(" ");
  const frame = live.querySelector(`template[data-at="${place}"]`);
  svg.querySelector(".frame").innerHTML = frame.content.firstChild.innerHTML;
  status.textContent = frame.dataset.summary;
}

live.addEventListener("input", draw);
draw();
