// The table of cases and its filters.
/** @import { Case, Row, State } from "./data.js" */
import { all, byId, causes, findingsOf, make, outcomes, pool, rows, runs, visible } from "./data.js";

const PAGE = 100;
export const form = /** @type {HTMLFormElement} */ (byId("filters"));
export const controls = /** @type {HTMLInputElement[]} */ (all("#filters [name]"));
export const table = /** @type {HTMLTableSectionElement} */ (byId("rows"));
const GRAVITY = outcomes.flatMap((outcome) => (outcome === "warn" ? [outcome, "known"] : [outcome]));

/** @param {Row} row */
const gravity = (row) => Math.min(...row.cells.flat().map((one) => GRAVITY.indexOf(one.outcome)));
/** @param {Row} row */
const worstCause = (row) =>
  Math.min(
    causes.length,
    ...row.cells
      .flat()
      .flatMap(findingsOf)
      .map((one) => one.number ?? Infinity),
  );
const gravestFirst = rows
  .map((row) => ({ row, gravity: gravity(row), cause: worstCause(row) }))
  .sort((a, b) => a.gravity - b.gravity || a.cause - b.cause)
  .map((each) => each.row);

/** @type {Row[]} */
let matching = [];

/** @returns {State} */
export const filters = () =>
  Object.fromEntries([...new FormData(form)].filter(([, value]) => value).map(([key, value]) => [key, String(value)]));

/** @param {Case} one */
function wordsOf(one) {
  one.words ??= [
    one.id,
    one.note,
    ...pool[one.about].covers,
    ...findingsOf(one).flatMap((each) => [
      each.requirement,
      each.cause,
      each.message,
      each.where,
      each.required,
      each.got,
    ]),
  ]
    .join(" ")
    .toLowerCase();
  return one.words;
}

/**
 * @param {Case} one
 * @param {State} wanted
 */
function caseMatches(one, wanted) {
  return (
    (!wanted.outcome || one.outcome === wanted.outcome) &&
    (!wanted.via || visible(one.via) === wanted.via) &&
    (!wanted.harm || findingsOf(one).some((each) => each.harm === wanted.harm)) &&
    (!wanted.cause || findingsOf(one).some((each) => each.number === Number(wanted.cause))) &&
    (!wanted.search ||
      wanted.search
        .toLowerCase()
        .split(/\s+/)
        .every((word) => wordsOf(one).includes(word)))
  );
}

/**
 * @param {Row} row
 * @param {State} wanted
 */
function rowMatches(row, wanted) {
  const cases = wanted.run ? row.cells[Number(wanted.run)] : row.cells.flat();
  return (
    (!wanted.topic || wanted.topic === visible(row.topic)) &&
    (!wanted.api || wanted.api === visible(row.api)) &&
    (!wanted.works || row.works.map(visible).includes(wanted.works)) &&
    (!wanted.differs || row.differs) &&
    cases.some((one) => caseMatches(one, wanted))
  );
}

/**
 * A cell stands for one request through every driver. It shows the gravest case that the filters ask for.
 * @param {Row} row
 * @param {State} wanted
 */
function rowView(row, wanted) {
  const cells = row.cells.map((cases, column) => {
    const shown = cases.find((one) => caseMatches(one, wanted)) ?? cases[0];
    if (!shown) return make("td", "", Object.assign(make("span", "quiet", "not run"), { tabIndex: -1 }));
    const label = shown.outcome === "known" ? "known failure" : shown.outcome;
    const opener = make("button", `mark ${shown.outcome}`, label);
    Object.assign(opener.dataset, { case: shown.id, in: column });
    return make("td", "", opener);
  });
  const [scenario, ...labels] = row.name.split(/(?= \[)/);
  const head = Object.assign(make("th", "", scenario, make("span", "quiet", labels.join(""))), { scope: "row" });
  return make("tr", "", head, ...cells);
}

function showMore() {
  const wanted = filters();
  table.append(...matching.slice(table.rows.length, table.rows.length + PAGE).map((row) => rowView(row, wanted)));
  const drawn = table.rows.length;
  byId("more").hidden = drawn === matching.length;
  const count = matching.length === rows.length ? "" : `${matching.length} of `;
  const rest = drawn < matching.length ? `; the first ${drawn} are shown` : "";
  byId("shown").textContent = `${count}${rows.length} case${rows.length === 1 ? "" : "s"}, gravest first${rest}`;
}

export function draw() {
  const wanted = filters();
  matching = gravestFirst.filter((row) => rowMatches(row, wanted));
  table.replaceChildren();
  showMore();
}

/** @param {State} wanted */
export function setFilters(wanted) {
  const before = JSON.stringify(filters());
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = Boolean(wanted[control.name]);
    else control.value = wanted[control.name] ?? "";
  }
  // Drawing the table again would lose the focus, and the rows that "Show more" has added.
  if (JSON.stringify(filters()) !== before) draw();
}

/**
 * @param {Row} row
 * @param {number} column
 */
export function focusCell(row, column) {
  if (!matching.includes(row)) setFilters({});
  const index = matching.indexOf(row);
  while (table.rows.length <= index) showMore();
  const opener = table.rows[index].cells[column + 1].querySelector("button");
  opener?.scrollIntoView({ block: "center" });
  opener?.focus();
}

/** @param {KeyboardEvent} event */
function moveInTable(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = /** @type {HTMLElement} */ (event.target).closest("td");
  if (!step || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const row = /** @type {HTMLTableRowElement} */ (cell.parentElement).sectionRowIndex + step[0];
  if (row === table.rows.length) showMore();
  const next = table.rows[row]?.cells[cell.cellIndex + step[1]]?.querySelector("button, [tabindex]");
  if (next instanceof HTMLElement) next.focus();
}

/**
 * @param {string} filter
 * @param {string[]} labels
 */
function offer(filter, labels, byNumber = false) {
  const select = /** @type {HTMLSelectElement} */ (form.elements.namedItem(filter));
  select.append(...labels.map((label, index) => new Option(visible(label), byNumber ? String(index) : visible(label))));
}

/** @param {string[]} values */
const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
const allCases = rows.flatMap((row) => row.cells.flat());

offer("works", distinct(rows.flatMap((row) => row.works)));
offer("topic", distinct(rows.map((row) => row.topic)));
offer("api", distinct(rows.map((row) => row.api)));
offer("via", distinct(allCases.map((one) => one.via)));
offer(
  "outcome",
  GRAVITY.filter((outcome) => outcome !== "known" || allCases.some((one) => one.outcome === outcome)),
);
offer(
  "run",
  runs.map((run) => run.title),
  true,
);
offer(
  "cause",
  causes.map((cause) => cause.title),
  true,
);
byId("more").onclick = showMore;
table.onkeydown = moveInTable;
draw();

// A table's head can stick to the window only if no box around it scrolls. So a box scrolls only if it must.
for (const box of all(".scroll")) {
  const content = /** @type {HTMLElement} */ (box.firstElementChild);
  const observer = new ResizeObserver(() => box.classList.toggle("fits", content.offsetWidth <= box.offsetWidth));
  observer.observe(content);
  observer.observe(document.body);
}
