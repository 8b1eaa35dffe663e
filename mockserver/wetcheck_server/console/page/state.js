// All that the page knows. An action changes it and calls `changed`, and `draw.js` then shows it.

export const state = {
  /** Null when signed out, and undefined until that is known. */
  session: /** @type {{name: string, models: string[]} | null | undefined} */ (undefined),
  signingIn: false,
  signInProblem: "",
  /** Kept for the tab, so that a reload does not put a paused operator back online. */
  choice: /** @type {{online: boolean, skipped: string[]}} */ (
    JSON.parse(sessionStorage.getItem("presence") ?? '{"online": true, "skipped": []}')
  ),
  presence: /** @type {"Connecting" | "Online" | "Offline" | "Reconnecting"} */ ("Connecting"),
  connectionLost: false,
  colleagues: /** @type {Colleague[]} */ ([]),
  /** By handle: the requests that wait, those with a draft, and the open one. */
  items: /** @type {Map<string, Item>} */ (new Map()),
  open: /** @type {Item | undefined} */ (undefined),
  /** False while the open request has opened by itself and the operator has not turned to it. Send then refuses. */
  noticed: false,
  /** The next drawing puts the cursor in the reply. */
  wantsFocus: false,
  /** Each stays until it is dismissed. The key is what it is about. */
  notices: /** @type {Map<unknown, string>} */ (new Map()),
  confirmation: "",
  history: {
    /** The `before` of each page on the way to this one. */
    starts: [""],
    search: "",
    rows: /** @type {Row[] | undefined} */ (undefined),
    older: /** @type {number | null} */ (null),
    open: 0,
    exchange: /** @type {Exchange | undefined} */ (undefined),
    rule: /** @type {{yaml: string, note: string} | undefined} */ (undefined),
  },
};

export const events = new EventTarget();
export const changed = () => void events.dispatchEvent(new Event("change"));

export function notify(/** @type {string} */ text, /** @type {unknown} */ about = text) {
  state.notices.set(about, text);
  changed();
}

export const onHistory = () => location.hash === "#history";
export const answersAs = (/** @type {string} */ model) => !state.choice.skipped.includes(model);
export const wantsRequests = () => state.choice.online && Boolean(state.session?.models.some(answersAs));
export const hasWriting = (/** @type {Item} */ { touched, draft }) =>
  touched && Boolean(draft.text || draft.calls.length);

export const queued = () =>
  [...state.items.values()].filter((item) => item.waits && (answersAs(item.summary.model) || item === state.open));

export const viewers = (/** @type {Item} */ item) =>
  state.colleagues
    .filter(({ presence }) => presence.online && presence.viewing === item.summary.id)
    .map(({ name }) => name);

/** What the request's tool choice permits. Until the request has loaded, the operator can begin with text. */
export function permissions(/** @type {Item} */ { request }) {
  if (!request) return { text: true, callable: [], calls: 0, both: false };
  const choice = request.tool_choice;
  const named = typeof choice === "object";
  const callable = request.tools.filter((tool) =>
    named ? tool.name === choice.name && !tool.namespace : choice !== "none",
  );
  return {
    text: !named && choice !== "required",
    callable,
    calls: callable.length && (request.parallel_tool_calls && !named ? request.max_calls : 1),
    both: request.text_with_calls,
  };
}

/** The part of a draft that Send would send. */
export function outgoing(/** @type {Item} */ item) {
  const { mode, text, calls } = item.draft;
  const may = permissions(item);
  return {
    text: mode === "text" || may.both ? text : "",
    calls: mode === "calls" || (may.both && may.calls) ? calls : [],
  };
}
