"use strict";
const table = document.querySelector("#class");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const search = document.querySelector("#search");
const verdict = document.querySelector("#verdict");
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
let order = null;

function plainly(text) {
  return text.normalize("NFD").replace(/[\p{M}'’ʼ`´-]/gu, "").toLowerCase();
}

function isWanted(row) {
  const nameAndId = plainly(row.dataset.search);
  const words = plainly(search.value).split(/[\s,]+/);
  const hasVerdict = verdict.value === "" || row.dataset.verdicts.split(" ").includes(verdict.value);
  return hasVerdict && words.every((word) => nameAndId.includes(word));
}

function filter() {
  for (const row of rows) {
    row.hidden = !isWanted(row);
    document.getElementById(row.dataset.programs).hidden = row.hidden;
  }
  const shown = rows.filter((row) => !row.hidden);
  document.querySelector("#shown").textContent = `${shown.length} / ${rows.length}`;
}

function compare(first, second) {
  const [a, b] = [first.cells[order.column], second.cells[order.column]];
  const isName = order.column === 0;
  const difference = isName ? collator.compare(a.firstChild.data, b.firstChild.data) : a.dataset.value - b.dataset.value;
  return order.isAscending ? difference : -difference;
}

function sort() {
  if (!order) return;
  for (const heading of headings) heading.ariaSort = null;
  headings[order.column].ariaSort = order.isAscending ? "ascending" : "descending";
  table.tBodies[0].append(...[...rows].sort(compare));
}

// The history keeps the choices, for when the reader reloads the page or comes back to it.
function remember() {
  history.replaceState({ search: search.value, verdict: verdict.value, order }, "");
}

function recall() {
  if (!history.state) return;
  search.value = history.state.search;
  verdict.value = history.state.verdict;
  order = history.state.order;
}

// A link opens what it leads to, even if that is folded or the filter hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  for (let part = target; part; part = part.parentElement) {
    part.hidden = false;
    if (part.tagName === "DETAILS") part.open = true;
  }
  target.querySelector(":scope > summary, :scope > td > a")?.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.closest(".source") ? "center" : "start" });
}

function followLink(event) {
  const link = event.target.closest("a");
  if (!link) return;
  // The browser moves first, so that Back returns to where the reader was.
  setTimeout(() => {
    remember();
    reveal(link.hash);
  });
}

// Where the browser keeps the clipboard from the page, the command is left selected.
async function copyCommand(event) {
  const button = event.target.closest(".command button");
  if (!button) return;
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  await navigator.clipboard?.writeText(`${code.textContent} `).then(() => {
    button.textContent = button.dataset.done;
  }, () => {});
}

for (const heading of headings) {
  heading.addEventListener("click", () => {
    order = { column: heading.cellIndex, isAscending: heading.ariaSort !== "ascending" };
    sort();
    remember();
  });
}
for (const control of [search, verdict]) {
  control.addEventListener("input", () => {
    filter();
    remember();
  });
}
document.addEventListener("click", followLink);
document.addEventListener("click", copyCommand);
addEventListener("popstate", remember);

// The table's heading stays at the top, and must not cover what has the focus.
new ResizeObserver(() => {
  const isSticky = getComputedStyle(table.tHead).position === "sticky";
  const height = isSticky ? table.tHead.offsetHeight : 0;
  document.documentElement.style.setProperty("--heading-height", `${height}px`);
}).observe(table.tHead);

recall();
filter();
sort();
reveal(location.hash);
