// Keeps what an operator has typed and not sent. Each tab saves its own copy, so tabs never erase each other's text.

import { hasWriting, state } from "./state.js";

const PREFIX = "draft:";

// The tab's name is in its session storage only between two pages. A duplicated tab thus gets a name of its own.
const tab = sessionStorage.getItem("tab") ?? Math.random().toString(36).slice(2);
sessionStorage.removeItem("tab");
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));

const ownKey = (/** @type {Item} */ item) => `${PREFIX}${item.summary.handle}:${tab}`;

/** Every tab's drafts, the latest last. */
export function savedDrafts() {
  return Object.entries(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, json]) => {
      const saved = /** @type {Saved} */ (JSON.parse(json));
      saved.request.handle ??= saved.request.id; // version 1 saved none
      return { key, saved };
    })
    .sort((a, b) => (a.saved.savedAt ?? 0) - (b.saved.savedAt ?? 0));
}

const copiesOf = (/** @type {Item} */ item) =>
  savedDrafts().filter(({ saved }) => saved.request.handle === item.summary.handle);

/** Takes up this tab's saved draft, or else begins from the latest of another tab. */
export function restoreDraft(/** @type {Item} */ item) {
  const copies = copiesOf(item);
  const own = copies.find(({ key }) => key === ownKey(item));
  const saved = (own ?? copies.at(-1))?.saved;
  Object.assign(item, { touched: Boolean(saved), borrowed: saved && !own });
  if (!saved) return;
  const { mode, text, calls, ending, attempt } = saved;
  Object.assign(item, { draft: { mode, text, calls }, ending: item.ending ?? ending, attempt });
}

export function saveDraft(/** @type {Item} */ item) {
  item.borrowed = false;
  if (!hasWriting(item)) return localStorage.removeItem(ownKey(item));
  const { draft, summary: request, ending, attempt } = item;
  try {
    localStorage.setItem(ownKey(item), JSON.stringify({ ...draft, request, ending, attempt, savedAt: Date.now() }));
  } catch {
    state.notices.set("storage", "The browser has no room for this draft. A reload would lose it.");
  }
}

/** Another tab's copy goes too, unless it holds something that this draft does not. */
export function deleteDraft(/** @type {Item} */ item) {
  const { text, calls } = item.draft;
  const isWithin = (/** @type {Draft} */ other) =>
    text.includes(other.text) && other.calls.every((call) => calls.some((own) => own.text === call.text));
  for (const { key, saved } of copiesOf(item))
    if (key === ownKey(item) || isWithin(saved)) localStorage.removeItem(key);
}

export function deleteAllDrafts() {
  for (const { key } of savedDrafts()) localStorage.removeItem(key);
}
