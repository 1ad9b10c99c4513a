"use strict";
const table = document.querySelector("#class");
const body = table.tBodies[0];
const search = document.querySelector("#search");
const verdict = document.querySelector("#verdict");
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  let shown = 0;
  for (const row of body.rows) {
    row.hidden =
      !plain(row.cells[0].textContent).includes(plain(search.value.trim())) ||
      (verdict.value !== "" && !row.dataset.verdicts.split(" ").includes(verdict.value));
    document.getElementById(row.dataset.section).hidden = row.hidden;
    shown += !row.hidden;
  }
  document.querySelector("#shown").textContent = `${shown} / ${body.rows.length}`;
}

function sort(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const cell = (row) => row.cells[heading.cellIndex];
  const compare = (a, b) =>
    heading.cellIndex
      ? cell(a).dataset.value - cell(b).dataset.value
      : collator.compare(cell(a).textContent, cell(b).textContent);
  body.append(...[...body.rows].sort((a, b) => sign * compare(a, b)));
}

// A link opens its program, even one that the filter hides.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.tagName !== "DETAILS") return;
  target.parentNode.hidden = false;
  target.open = true;
  target.scrollIntoView();
}

for (const heading of table.tHead.rows[0].cells) {
  heading.addEventListener("click", () => sort(heading));
}
search.addEventListener("input", filter);
verdict.addEventListener("change", filter);
addEventListener("hashchange", reveal);
filter();
reveal();
