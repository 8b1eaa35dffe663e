// Changes to a draft. Each names its request, which need not be the open one by the time that it runs.

import { fullName } from "./conversation.js";
import { plural } from "./dom.js";
import { saveDraft } from "./drafts.js";
import { newCall } from "./queue.js";
import { changed, hasWriting, permissions, state } from "./state.js";

/** @type {(item: Item, changes?: Partial<Draft>, focus?: boolean) => void} */
export function edit(item, changes = {}, focus = false) {
  Object.assign(item, { draft: { ...item.draft, ...changes }, touched: true });
  if (item.reused) item.reused.replaced = undefined; // to undo now would lose this change
  if (focus || !state.noticed) item.problem = undefined;
  if (item === state.open) Object.assign(state, { noticed: true, wantsFocus: focus });
  saveDraft(item);
  changed();
}

export const callLimit = (/** @type {Item} */ item) =>
  `This request takes ${plural(permissions(item).calls, "call")} at most.`;

export async function addCall(/** @type {Item} */ item, /** @type {Tool} */ tool) {
  const call = await newCall(item, tool);
  const { calls } = item.draft;
  if (calls.length < permissions(item).calls) return edit(item, { mode: "calls", calls: [...calls, call] }, true);
  item.problem = { message: `There is no room for a call to ${fullName(tool)}. Remove a call first.` };
  changed();
}

/** An SDK sends a request again after a timeout, and what was typed for the first attempt still fits. */
export function earlierAttempt(/** @type {Item} */ item) {
  if (hasWriting(item) || !item.waits || !item.request) return undefined;
  return [...state.items.values()].findLast(
    (other) => !other.waits && hasWriting(other) && other.summary.fingerprint === item.summary.fingerprint,
  );
}

/** The earlier draft stays until this one is sent. */
export function reuse(/** @type {Item} */ item, /** @type {Item} */ from) {
  const [may, replaced] = [permissions(item), item.draft];
  const mode = !may.calls ? "text" : may.text ? from.draft.mode : "calls";
  edit(item, { ...structuredClone(from.draft), mode }, true);
  item.reused = { from, replaced };
  changed();
}

export function undoReuse(/** @type {Item} */ item) {
  edit(item, item.reused?.replaced, true);
  Object.assign(item, { reused: undefined, touched: false });
  saveDraft(item);
  changed();
}
