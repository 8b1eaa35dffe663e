// The address holds the page's state: the filters, the section in view (`at`), and the open case (`case` and `in`,
// with `finding` for its cause). Each control changes the address and the page follows, so Back and reload work.
/** @import { Row, State } from "./data.js" */
import { controls, draw, filters, focusCell, form, setFilters, table } from "./cases.js";
import { all, button, byId, causes, copyButton, rows, runs } from "./data.js";
import { panel, showEvidence } from "./evidence.js";

const firstFilters = filters();

/** @returns {State} */
const address = () =>
  Object.fromEntries(new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : ""));

/** @type {{row: Row, column: number, returnTo: Element | null} | undefined} */
let opened;

/**
 * @param {State} state
 * @param {"pushState" | "replaceState"} how
 */
function go(state, how = "pushState") {
  // The mark tells that the entry before this one is the same page without the open case.
  const mark = { canGoBack: Boolean(state.case) && (how === "pushState" || Boolean(history.state?.canGoBack)) };
  history[how](mark, "", `#${new URLSearchParams(Object.keys(state).length ? state : { at: "cases" })}`);
  follow();
}

/**
 * @param {string} id
 * @param {number} column
 * @param {string} [finding]
 */
function openCase(id, column, finding) {
  const state = { ...filters(), case: id, in: String(column), ...(finding ? { finding } : {}) };
  go(state, panel.open ? "replaceState" : "pushState");
}

function closeCase() {
  if (history.state?.canGoBack) history.back();
  else go(filters(), "replaceState");
}

function follow() {
  const state = address();
  setFilters(location.hash.includes("=") ? state : firstFilters);
  const column = Number(state.in ?? 0);
  const row = state.case ? rows.find((each) => each.cells[column]?.some((one) => one.id === state.case)) : undefined;
  const shown = row?.cells[column].find((one) => one.id === state.case);
  if (row && shown) {
    opened = { row, column, returnTo: opened ? opened.returnTo : document.activeElement };
    const drivers = row.cells[column]
      .filter((one) => one !== shown)
      .map((one) =>
        button(one.id.replace(/^.*\[[^,]*, [^,]*, |\]$/g, ""), () => openCase(one.id, column), `mark ${one.outcome}`),
      );
    showEvidence(shown, column, drivers, state.finding ? Number(state.finding) : undefined);
  } else if (opened) {
    panel.close();
    // A link has no button to return to.
    const { returnTo } = opened;
    if (returnTo instanceof HTMLButtonElement && returnTo.isConnected) returnTo.focus();
    else focusCell(opened.row, opened.column);
    opened = undefined;
  }
}

/** After a link or a reload. With Back, the browser restores the place itself. */
function arrive() {
  follow();
  const state = address();
  if (location.hash.includes("=")) document.getElementById(state.at ?? "cases")?.scrollIntoView();
}

/** @param {State} wanted */
function showCases(wanted) {
  go(wanted);
  byId("cases").scrollIntoView();
  table.querySelector("button")?.focus({ preventScroll: true });
}

for (const shortcut of all("button[data-run]")) {
  const { open: opens, issue, ...wanted } = /** @type {State} */ ({ ...shortcut.dataset });
  const column = Number(wanted.run);
  const clearest = causes[Number(wanted.cause)]?.in[column];
  if (issue !== undefined) shortcut.replaceWith(copyButton("Copy as an issue", clearest.issue));
  else if (opens !== undefined) shortcut.onclick = () => openCase(clearest.id, column, wanted.cause);
  else
    shortcut.onclick = () =>
      showCases(
        Object.fromEntries(
          Object.entries(wanted).filter(([key, value]) => value && (key !== "run" || runs.length > 1)),
        ),
      );
}

for (const link of all("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    const section = byId(link.getAttribute("href")?.slice(1) ?? "");
    go({ ...filters(), at: section.id });
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  };
}

table.onclick = (event) => {
  const { dataset } = /** @type {HTMLElement} */ (event.target);
  if (dataset.case !== undefined) openCase(dataset.case, Number(dataset.in), filters().cause);
};
form.oninput = () => {
  draw();
  go(filters(), "replaceState");
};
form.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => go({});
byId("close").onclick = closeCase;
panel.onclick = (event) => {
  if (event.target === panel) closeCase();
};
// Escape closes the panel without asking us.
panel.onclose = () => {
  if (opened && !panel.open) closeCase();
};
addEventListener("popstate", (event) => (event.state || !location.hash ? follow() : arrive()));
addEventListener("keydown", (event) => {
  const search = controls[0];
  if (event.key !== "/" || panel.open || event.target === search) return;
  event.preventDefault();
  search.focus();
});
arrive();
