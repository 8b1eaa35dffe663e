// Loads past exchanges, a page at a time, and the script rule that one of them makes.

import { asFailure, ask, askExactly } from "./api.js";
import { changed, notify, onHistory, state } from "./state.js";

const { history } = state;
let loading = false;
let again = false;

const complain = (/** @type {unknown} */ error) =>
  notify(`The history did not load. ${asFailure(error).message}`, history);

export async function openExchange(/** @type {number} */ number) {
  if (number !== history.open) Object.assign(history, { open: number, exchange: undefined, rule: undefined });
  changed();
  const exchange = number && (await askExactly(`history/${number}`).catch(complain));
  if (!exchange || history.open !== number) return;
  // The request is the same as before, and keeping it spares the reader a jump.
  history.exchange = { ...exchange, request: history.exchange?.request ?? exchange.request };
  changed();
}

async function loadPage() {
  const { starts, search } = history;
  const query = new URLSearchParams({ before: starts.at(-1) ?? "", containing: search });
  const { exchanges, older } = await ask("GET", `history?${query}`);
  if (starts !== history.starts) return;
  const isNewList = !history.rows?.length;
  Object.assign(history, { rows: exchanges, older });
  state.notices.delete(history);
  if (isNewList) await openExchange(exchanges[0]?.number ?? 0);
  else if (!history.exchange || history.exchange.outcome === "waiting") await openExchange(history.open);
  changed();
}

/** One load at a time, since a search reads the whole history. What is open stays open. */
export async function refreshHistory() {
  again = onHistory();
  if (loading) return;
  loading = true;
  while (again) {
    again = false;
    await loadPage().catch(complain);
  }
  loading = false;
}

export function showPage(starts = [""], search = history.search) {
  Object.assign(history, { starts, search, rows: undefined, older: null });
  refreshHistory();
}

export async function makeRule(/** @type {number} */ number) {
  const rule = await ask("GET", `history/${number}/rule`).catch(complain);
  if (!rule || history.open !== number) return;
  history.rule = rule;
  changed();
  const confirm = () => {
    state.confirmation = "The rule is on your clipboard.";
    changed();
  };
  await navigator.clipboard.writeText(rule.yaml).then(confirm, () => {});
}
