// What an operator has typed and not sent. It stays in this browser until it is sent or discarded.

import { toast } from "./dom.js";

const PREFIX = "draft:";

export const hasWriting = (draft) => Boolean(draft?.text || draft?.calls.length);

export const loadDraft = (id) => JSON.parse(localStorage.getItem(PREFIX + id));

export const discardDraft = (id) => localStorage.removeItem(PREFIX + id);

/** A draft is `{request, mode, text, calls}`, where `request` is the summary that the queue shows. */
export function saveDraft(draft) {
  if (!hasWriting(draft)) return discardDraft(draft.request.id);
  try {
    localStorage.setItem(PREFIX + draft.request.id, JSON.stringify(draft));
  } catch {
    toast("The browser has no room for this draft. A reload would lose it.");
  }
}

export function allDrafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => loadDraft(key.slice(PREFIX.length))).sort((a, b) => a.request.deadline - b.request.deadline);
}
