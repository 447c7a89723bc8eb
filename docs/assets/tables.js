// A table that is too wide for the page becomes a list: a block for each row, with its cells labelled.

const article = document.querySelector("article");
const tables = article.querySelectorAll("table:not([class])");

for (const table of tables) {
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.label = table.rows[0].cells[cell.cellIndex].textContent;
    // A sentence can be squeezed to one word a line, but not read like that.
    if (cell.textContent.length > 40) cell.style.minWidth = "10em";
  }
}

function fit() {
  for (const table of tables) {
    table.removeAttribute("data-stacked");
    table.toggleAttribute("data-stacked", table.scrollWidth > article.clientWidth);
  }
}

addEventListener("resize", fit);
document.fonts.ready.then(fit);
fit();
