// Which requests wait, and which one is open. Only the operator replaces a request that is open for answering.

import { asFailure, ask, askExactly, pathOf } from "./api.js";
import { deleteDraft, restoreDraft, savedDrafts } from "./drafts.js";
import { answersAs, changed, hasWriting, permissions, queued, state, viewers } from "./state.js";

/** @returns {Item} */
function itemFor(/** @type {Summary} */ summary) {
  const draft = /** @type {Draft} */ ({ mode: "text", text: "", calls: [] });
  const item = state.items.get(summary.handle) ?? { summary, waits: false, deadline: 0, draft, touched: false };
  state.items.set(summary.handle, item);
  return item;
}

export function remember(/** @type {Arrival} */ { seconds_left: secondsLeft, ...summary }) {
  return Object.assign(itemFor(summary), { waits: true, deadline: Date.now() + secondsLeft * 1000 });
}

/** Lists the drafts that an earlier page or another tab has left. */
export function rememberDrafts() {
  for (const { saved } of savedDrafts()) {
    if (state.items.has(saved.request.handle)) continue;
    restoreDraft(itemFor(saved.request));
  }
}

/** After a new sign-in only the drafts count. They stay in memory too, in case the browser could not save them. */
export function forgetRequests() {
  state.open = undefined;
  for (const [handle, item] of state.items) {
    Object.assign(item, { waits: false, deadline: 0, request: undefined });
    if (!hasWriting(item)) state.items.delete(handle);
  }
}

export async function skeletons(/** @type {Item} */ item, /** @type {Tool} */ tool) {
  const path = pathOf(item, `/skeletons/${item.request?.tools.indexOf(tool)}`);
  return /** @type {{required: string, all: string}} */ (
    await ask("GET", path).catch(() => ({ required: "{}", all: "{}" }))
  );
}

/** @returns {Promise<DraftCall>} */
export async function newCall(/** @type {Item} */ item, /** @type {Tool} */ tool) {
  const text = tool.kind === "custom" ? "" : (await skeletons(item, tool)).required;
  return { namespace: tool.namespace, name: tool.name, kind: tool.kind, text };
}

export async function load(/** @type {Item} */ item) {
  try {
    const loaded = { ...item, request: await askExactly(pathOf(item)) };
    const may = permissions(loaded);
    // Where only one thing is permitted, it is ready to fill in.
    const only = !may.text && may.callable.length === 1 && (await newCall(loaded, may.callable[0]));
    if (item.request) return;
    Object.assign(item, { request: loaded.request, problem: undefined });
    if (only && !item.draft.calls.length) item.draft.calls = [only];
    if (!may.text) item.draft.mode = "calls";
  } catch (error) {
    const { code, message } = asFailure(error);
    if (code !== "gone") item.problem = { message: `This request did not load. ${message} The page will try again.` };
  }
  changed();
}

/** @type {(item: Item | undefined, how: {noticed: boolean, focus: boolean}) => void} */
export function open(item, { noticed, focus }) {
  const left = state.open;
  if (left && left !== item && !left.waits && !hasWriting(left) && !left.attempt)
    state.items.delete(left.summary.handle);
  Object.assign(state, { open: item, noticed, wantsFocus: focus });
  sessionStorage.setItem("open", item?.summary.handle ?? "");
  state.notices.delete(item);
  if (item && !item.touched) restoreDraft(item);
  if (item?.waits && !item.request) load(item);
  changed();
}

export function openNext(noticed = false) {
  const waiting = queued().filter(({ summary }) => answersAs(summary.model));
  open(waiting.find((item) => !viewers(item).length) ?? waiting[0], { noticed, focus: true });
}

/** Takes a request off the page, with its draft. */
export function discard(/** @type {Item} */ item) {
  deleteDraft(item);
  state.items.delete(item.summary.handle);
  state.notices.delete(item);
  rememberDrafts();
  if (item === state.open) openNext();
  else changed();
}
