// Sorts and filters tables, and opens what a link leads to. A page is whole without this.
const words = new Intl.Collator("en", { numeric: true });
const NO_SCORE = /^(error|skipped|unscored|pending|census)$/;

function figure(text) {
  const found = /^[<≥$\s]*([-+]?\d[\d,]*\.?\d*(e[-+]?\d+)?)/.exec(text);
  return found ? Number(found[1].replaceAll(",", "")) : NaN;
}

function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    return { row, text, value: figure(text), isBlank: /^(not measured)?$/.test(text) };
  });
  // Among figures, a word such as "error" goes last, as a blank does.
  const isNumeric = rows.every((one) => one.isBlank || !isNaN(one.value) || NO_SCORE.test(one.text));
  const isLast = (one) => one.isBlank + (isNumeric && isNaN(one.value));
  const order = (a, b) => (isNumeric && a.value - b.value) || words.compare(a.text, b.text);
  rows.sort((a, b) => isLast(a) - isLast(b) || sign * order(a, b));
  table.tBodies[0].replaceChildren(...rows.map((one) => one.row));
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) => [...row.cells].map((c) => c.textContent).join(" ").toLowerCase());
  const box = Object.assign(document.createElement("input"), { type: "search" });
  const tally = document.createElement("output");
  box.placeholder = box.ariaLabel = `Filter ${rows.length.toLocaleString("en")} rows`;
  box.addEventListener("input", () => {
    const wanted = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach((row, n) => (row.hidden = !wanted.every((word) => texts[n].includes(word))));
    const shown = rows.filter((row) => !row.hidden).length;
    tally.value = wanted.length ? `${shown} of ${rows.length} match` : "";
  });
  const bar = Object.assign(document.createElement("p"), { className: "filter" });
  bar.append(box, tally);
  (table.closest(".scroll") ?? table).before(bar);
}

// The first rows of a long table would sort and filter as if they were all of it.
for (const table of document.querySelectorAll("table:not([data-part])")) {
  const rows = table.tBodies[0]?.rows ?? [];
  if (table.tHead?.rows.length !== 1 || rows.length < 2) continue;
  if (table.querySelector("[rowspan], [colspan]")) continue;
  for (const heading of table.tHead.rows[0].cells) {
    if (!heading.textContent.trim()) continue;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
  if (rows.length >= 8) addFilter(table);
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest(".task")) return;
  for (let part = target; part; part = part.parentElement) {
    if (part.tagName === "DETAILS") part.open = true;
  }
  if (target.matches(".attempts") && !target.querySelector(".attempt[open]")) {
    const attempts = [...target.children];
    const name = (attempt) => attempt.querySelector("summary").textContent.replace(/trial.*/, "");
    const rival = attempts.find((attempt) => name(attempt) !== name(attempts[0]));
    for (const attempt of [attempts[0], rival ?? attempts[1]]) if (attempt) attempt.open = true;
  }
  const task = target.closest(".task");
  const isNear = target.getBoundingClientRect().top - task.getBoundingClientRect().top < innerHeight / 2;
  (isNear ? task : target.closest(".attempt")).scrollIntoView();
}

addEventListener("hashchange", reveal);
addEventListener("load", () => setTimeout(reveal));
reveal();
