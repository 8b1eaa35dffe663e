// The table of cases and its filters. The address keeps the filters and the open case, so that it can be shared.
const PAGE = 100;
const form = byId("filters");
const controls = [...form.elements].filter((control) => control.name);
const gravity = (cell) => (cell ? outcomes.indexOf(cell.outcome) : outcomes.length);
const cases = rows
  .map(([id, topic, api, via, differs, cells]) => (
    { id, topic, api, via, differs, cells, gravity: Math.min(...cells.map(gravity)) }))
  .toSorted((a, b) => a.gravity - b.gravity);
let matching = [];

function words(row) {
  return (row.words ??= row.cells.filter(Boolean).flatMap((cell) => [
    row.id, cell.note, ...pool[cell.about].covers,
    ...(cell.findings ?? []).flatMap((index) => [pool[index].requirement, pool[index].message, pool[index].where]),
  ]).join(" ").toLowerCase());
}

function matches(row, wanted) {
  const cellMatches = (cell, column) => cell
    && (!wanted.run || column === Number(wanted.run))
    && (!wanted.outcome || cell.outcome === wanted.outcome)
    && (!wanted.cause || cell.causes?.includes(Number(wanted.cause)));
  return ["topic", "api", "via"].every((name) => !wanted[name] || wanted[name] === visible(row[name]))
    && (!wanted.differs || row.differs)
    && row.cells.some(cellMatches)
    && (!wanted.search || wanted.search.toLowerCase().split(/\s+/).every((word) => words(row).includes(word)));
}

const filters = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

function remember(opened) {
  history.replaceState(null, "", `#${new URLSearchParams({ ...filters(), ...opened })}`);
}

function openCase(row, column) {
  showEvidence(row.id, row.cells[column], column);
  remember({ case: row.id, in: column });
}

function rowView(row) {
  const [, scenario, variant] = row.id.match(/^(.*?)( \[[^[]*)?$/s);
  const cells = row.cells.map((cell, column) => {
    if (!cell) return make("td", "quiet", "not run");
    const opener = button(cell.outcome, () => openCase(row, column));
    return make("td", "", Object.assign(opener, { className: `mark ${cell.outcome}`, tabIndex: -1 }));
  });
  const head = Object.assign(make("th", "", scenario, make("span", "quiet", variant)), { scope: "row" });
  return make("tr", "", head, ...cells);
}

function showMore() {
  const drawn = byId("rows").children.length;
  byId("rows").append(...matching.slice(drawn, drawn + PAGE).map(rowView));
  const shown = byId("rows").children.length;
  byId("more").hidden = shown === matching.length;
  const count = matching.length === cases.length ? "" : `${matching.length} of `;
  const rest = shown < matching.length ? `; the first ${shown} are shown` : "";
  byId("shown").textContent = `${count}${cases.length} case${cases.length === 1 ? "" : "s"}, gravest first${rest}`;
}

function draw() {
  const wanted = filters();
  matching = cases.filter((row) => matches(row, wanted));
  byId("rows").replaceChildren();
  showMore();
  byId("rows").querySelector("button")?.setAttribute("tabindex", 0);
}

function setFilters(wanted) {
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = Boolean(wanted[control.name]);
    else control.value = wanted[control.name] ?? "";
  }
  draw();
}

function followAddress() {
  const wanted = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!location.hash.includes("=")) return;
  setFilters(wanted);
  const row = cases.find((one) => one.id === wanted.case);
  if (row?.cells[Number(wanted.in)]) openCase(row, Number(wanted.in));
  else byId("cases").scrollIntoView();
}

// The table is one tab stop, and arrows move within it.
function moveInTable(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  let row = event.target.closest("tr").sectionRowIndex;
  let column = event.target.closest("td").cellIndex;
  for (;;) {
    [row, column] = [row + step[0], column + step[1]];
    if (row === byId("rows").rows.length) showMore();
    const cell = byId("rows").rows[row]?.cells[column];
    if (!cell || cell.querySelector("button")) return cell?.querySelector("button").focus();
  }
}

function offer(name, choices) {
  for (const [value, label] of choices) form.elements[name].add(new Option(visible(label), visible(String(value))));
}

for (const name of ["topic", "api", "via"]) {
  offer(name, [...new Set(cases.map((row) => row[name]))].filter(Boolean).sort().map((value) => [value, value]));
}
offer("outcome", outcomes.map((outcome) => [outcome, outcome]));
offer("run", runs.map((run, column) => [column, run.title]));
offer("cause", [...document.querySelectorAll(".cause h3 code")].map((code, number) => [number, code.textContent]));

for (const shortcut of document.querySelectorAll("button[data-run]")) {
  shortcut.onclick = () => {
    const { open, ...wanted } = shortcut.dataset;
    if (open !== undefined) return openCase(cases.find((row) => matches(row, wanted)), Number(wanted.run));
    setFilters(runs.length > 1 ? wanted : { ...wanted, run: "" });
    remember();
    byId("cases").scrollIntoView();
    byId("rows").querySelector("button")?.focus({ preventScroll: true });
  };
}

const laterCauses = [...document.querySelectorAll("[data-later]")];
if (laterCauses.length) {
  const fold = (folded) => {
    for (const cause of laterCauses) cause.hidden = folded;
    byId("more-causes").hidden = !folded;
  };
  fold(true);
  byId("more-causes").onclick = () => (fold(false), laterCauses[0].querySelector("button").focus());
}

form.oninput = () => (draw(), remember());
form.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => (setFilters({}), remember());
byId("more").onclick = showMore;
byId("rows").onkeydown = moveInTable;
byId("rows").addEventListener("focusin", (event) => {
  byId("rows").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  event.target.tabIndex = 0;
});
panel.onclose = () => panel.open || remember();
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || panel.open || event.target === form.elements.search) return;
  event.preventDefault();
  form.elements.search.focus();
});
draw();
followAddress();
