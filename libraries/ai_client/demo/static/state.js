// All that the page knows. `chat.js` changes it, and `draw.js` shows it.

/**
 * @typedef {{id: string, title: string}} Conversation
 * @typedef {{name: string, thinks: boolean}} Model
 * @typedef {{id: number, model: string, prompt: string, answer: string, thinking: string, state: string,
 *   problem: string, silent: boolean}} Turn
 * @typedef {{id: string, conversation: string, text: string}} Prompt
 */

/** The part that comes from the server, and goes when the session ends. */
export const signedOut = () => ({
  csrf: "",
  revision: -1,
  conversations: /** @type {Conversation[]} */ ([]),
  turns: /** @type {Turn[]} */ ([]),
  models: /** @type {Model[]} */ ([]),
  modelsProblem: "",
  dialog: /** @type {{kind: string, conversation: Conversation, problem: string} | null} */ (null),
});

export const state = {
  ...signedOut(),
  /** The open conversation's id. It is empty for a new one. */
  open: location.hash.slice(1),
  /** The model that the user picked in this conversation. */
  picked: "",
  /** Whether a prompt is on its way. */
  sending: false,
  offline: false,
  sidebarOpen: false,
  notices: /** @type {Set<string>} */ (new Set()),
  signInProblem: "",
};

/** @returns {Turn | undefined} */
export const lastTurn = () => state.turns.at(-1);
export const isLoading = () => Boolean(state.open) && !state.turns.length;

/** @returns {Model | undefined} */
export function chosenModel() {
  const wanted = state.picked || lastTurn()?.model || recall("model");
  return state.models.find((model) => model.name === wanted) ?? state.models[0];
}

export function canSend() {
  const isFree = !state.sending && !unsettled() && !isLoading() && lastTurn()?.state !== "answering";
  return isFree && Boolean(chosenModel() && draft(state.open).trim());
}

// Each tab has its own copy of a kept value, so tabs never erase each other's text. A new tab starts from the latest.
const kept = new Map();

/** @returns {string} */
export function recall(/** @type {string} */ name) {
  if (!kept.has(name)) kept.set(name, sessionStorage.getItem(name) ?? localStorage.getItem(name) ?? "");
  return kept.get(name);
}

export function keep(/** @type {string} */ name, /** @type {string} */ value) {
  const before = recall(name);
  kept.set(name, value);
  try {
    sessionStorage.setItem(name, value);
    if (value) localStorage.setItem(name, value);
    else if (localStorage.getItem(name) === before) localStorage.removeItem(name);
  } catch {
    state.notices.add("The browser has no room to keep what you typed. A reload would lose it.");
  }
}

export function forgetDrafts() {
  kept.clear();
  for (const storage of [sessionStorage, localStorage]) {
    for (const name of Object.keys(storage)) if (/^(draft:|unsettled$)/.test(name)) storage.removeItem(name);
  }
}

export const draft = (/** @type {string} */ conversation) => recall(`draft:${conversation}`);
export const setDraft = (/** @type {string} */ conversation, /** @type {string} */ text) =>
  keep(`draft:${conversation}`, text);

export function moveDraft(/** @type {string} */ from, /** @type {string} */ to) {
  setDraft(to, [draft(to), draft(from)].filter(Boolean).join("\n\n"));
  setDraft(from, "");
}

/**
 * The prompt of which the page does not know yet whether it reached the server.
 * @returns {Prompt | null}
 */
export const unsettled = () => JSON.parse(recall("unsettled") || "null");
