// Each boxed result has a button that copies its LaTeX. It stays hidden where it could not work.
for (const button of navigator.clipboard ? document.querySelectorAll("button[data-latex]") : []) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.latex);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  });
}
