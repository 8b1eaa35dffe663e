// What the user and the server do to the state. Each action takes its conversation or turn when it begins.
import { $, draw } from "./draw.js";
import {
  canSend,
  chosenModel,
  draft,
  forgetDrafts,
  keep,
  lastTurn,
  moveDraft,
  recall,
  setDraft,
  signedOut,
  state,
  unsettled,
} from "./state.js";

// The page asks for news and holds no stream open, because a browser allows only six connections to one server.
const POLL_MS = { answering: 60, idle: 700, models: 3000 };
const TIMEOUT_MS = 25_000;

/** The server answered, and said no. After any other failure, we do not know what it did. */
class Refused extends Error {}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
async function api(method, path, body) {
  const csrf = state.csrf;
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrf };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
  if (response.ok) return response.json();
  if (response.status === 401 && csrf === state.csrf) Object.assign(state, signedOut());
  // These come from a proxy in front of the server.
  if ([502, 503, 504].includes(response.status)) throw new Error(response.statusText);
  throw new Refused(response.status === 413 ? "This text is too long to send." : await response.text());
}

const explain = (/** @type {unknown} */ error) =>
  error instanceof Refused ? error.message : "The chat server did not answer.";

function open(/** @type {string} */ conversation) {
  Object.assign(state, { open: conversation, turns: [], picked: "", sidebarOpen: false });
}

/** Our own changes to the address fire no event. */
function goTo(/** @type {string} */ conversation, /** @type {"pushState" | "replaceState"} */ how) {
  history[how](null, "", `#${conversation}`);
  open(conversation);
}

function leaveDeleted() {
  moveDraft(state.open, "");
  goTo("", "replaceState");
}

async function loadView() {
  const [turns, csrf, last] = [state.turns, state.csrf, lastTurn()?.id ?? 0];
  const query = { conversation: state.open, last_turn: String(last), revision: String(state.revision) };
  const view = await api("GET", `view?${new URLSearchParams(query)}`);
  // The user has moved on, or a later reply has come first.
  if (turns !== state.turns || csrf !== state.csrf) return;
  state.csrf = view.csrf;
  state.revision = view.revision;
  state.conversations = view.conversations ?? state.conversations;
  state.turns = [...turns.filter((turn) => turn.id < last), ...view.turns];
  if (state.open && !view.turns.length) {
    if (state.dialog?.kind !== "delete") state.notices.add("That conversation has been deleted.");
    leaveDeleted();
  }
}

let nextListing = 0;

async function loadModels() {
  nextListing = Number.POSITIVE_INFINITY;
  try {
    const { models, problem } = await api("GET", "models");
    if (JSON.stringify(models) !== JSON.stringify(state.models)) state.models = models;
    state.modelsProblem = problem;
  } catch (error) {
    if (error instanceof Refused && state.csrf) state.modelsProblem = error.message;
  }
  nextListing = Date.now() + POLL_MS.models;
  draw();
}

/** The server has said where the prompt went. `conversation` is empty if it never came. */
function settle(/** @type {import("./state.js").Prompt} */ prompt, /** @type {string} */ conversation) {
  keep("unsettled", "");
  if (!conversation) return;
  // The prompt stays in the box until now, so no failure can lose it. What was typed since then stays too.
  const typed = draft(prompt.conversation);
  if (typed.startsWith(prompt.text)) setDraft(prompt.conversation, typed.slice(prompt.text.length));
  if (!prompt.conversation && !state.open) {
    moveDraft("", conversation);
    goTo(conversation, "pushState");
  }
}

async function askAboutLostPrompt() {
  const prompt = unsettled();
  if (!prompt || state.sending) return;
  const { conversation } = await api("POST", `prompts/${prompt.id}/settle`);
  if (unsettled()?.id !== prompt.id) return;
  if (!conversation) state.notices.add("Your message did not reach the server. You can send it again.");
  settle(prompt, conversation);
}

async function refresh() {
  try {
    if (!state.csrf) {
      const { csrf } = await api("GET", "session");
      state.csrf ||= csrf ?? "";
    }
    if (state.csrf) {
      if (!state.models.length && Date.now() >= nextListing) void loadModels();
      await askAboutLostPrompt();
      await loadView();
    }
    state.offline = false;
  } catch (error) {
    state.offline = !(error instanceof Refused);
    if (error instanceof Refused && state.csrf) state.notices.add(error.message);
  }
  draw();
}

async function poll() {
  const began = performance.now();
  await refresh();
  // The whole of the last answer is rendered each time, so a long one is asked for less often.
  const whileAnswering = Math.max(POLL_MS.answering, 3 * (performance.now() - began));
  const isAnswering = lastTurn()?.state === "answering" && !state.offline;
  setTimeout(poll, Math.min(isAnswering ? whileAnswering : Number.POSITIVE_INFINITY, POLL_MS.idle));
}

/** Sends the draft, or tries the turn `again`. */
async function send(/** @type {import("./state.js").Turn | undefined} */ again) {
  const [model, conversation] = [chosenModel(), state.open];
  const prompt = { id: crypto.randomUUID(), conversation, text: again ? "" : draft(conversation) };
  const body = {
    ...prompt,
    text: again?.prompt ?? prompt.text,
    model: model?.name ?? again?.model,
    think: model?.thinks ? recall("think") !== "off" : null,
    after: lastTurn()?.id ?? 0,
    replaces: Boolean(again),
  };
  keep("unsettled", JSON.stringify(prompt));
  state.sending = true;
  draw();
  try {
    settle(prompt, (await api("POST", "prompts", body)).conversation);
  } catch (error) {
    if (error instanceof Refused) {
      settle(prompt, "");
      if (state.csrf) state.notices.add(error.message);
    }
  }
  draw();
  // Nothing more is sent until the page shows this turn, which the next prompt must name.
  await loadView().catch(() => {});
  state.sending = false;
}

/** Runs `action` on an event, and then shows what the server has. */
function on(
  /** @type {string} */ selector,
  /** @type {string} */ type,
  /** @type {(event: Event) => Promise<unknown>} */ action,
) {
  $(selector).addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    await action(event);
    draw();
    await refresh();
  });
}

/** For an action that needs no server. */
function onLocal(/** @type {string} */ selector, /** @type {string} */ type, /** @type {() => void} */ action) {
  $(selector).addEventListener(type, () => {
    action();
    draw();
  });
}

const report = (/** @type {string} */ what) => (/** @type {unknown} */ error) =>
  state.notices.add(`${what} ${explain(error)}`);

on("#sign-in", "submit", async () => {
  const password = $("[name=password]");
  if (state.sending) return;
  Object.assign(state, { sending: true, signInProblem: "" });
  try {
    await api("POST", "session", { user: $("[name=user]").value, password: password.value });
    password.value = "";
    state.csrf = (await api("GET", "session")).csrf ?? "";
    nextListing = 0;
    if (!state.csrf) throw new Refused("The browser refused the session cookie. Off localhost, this page needs HTTPS.");
  } catch (error) {
    state.signInProblem = explain(error);
  }
  state.sending = false;
});
on("#sign-out", "click", () =>
  api("POST", "sign-out").then(() => {
    forgetDrafts();
    Object.assign(state, signedOut(), { notices: new Set() });
  }, report("You may still be signed in.")),
);

on("#composer", "submit", async () => canSend() && send(undefined));
$("#turns").addEventListener("click", async ({ target }) => {
  const article = /** @type {Element} */ (target).closest(".ending button")?.closest("article");
  if (!article || article.dataset.id !== String(lastTurn()?.id) || state.sending || unsettled()) return;
  await send(lastTurn());
  await refresh();
});
on("#stop", "click", () => api("POST", `turns/${lastTurn()?.id}/stop`).catch(report("The answer may still go on.")));
on("#look-again", "click", loadModels);

onLocal("#prompt", "input", () => setDraft(state.open, $("#prompt").value));
onLocal("#think", "change", () => keep("think", $("#think").checked ? "on" : "off"));
onLocal("#model", "change", () => {
  state.picked = $("#model").value;
  keep("model", state.picked);
});
onLocal("#dismiss", "click", () => state.notices.clear());
$("#prompt").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("#prompt").form?.requestSubmit();
});

for (const kind of ["rename", "delete"]) {
  const dialog = `#${kind}-dialog`;
  $(`#${kind}`).addEventListener("click", () => {
    const conversation = state.conversations.find(({ id }) => id === state.open);
    if (!conversation) return;
    state.dialog = { kind, conversation, problem: "" };
    draw();
    $("#rename-dialog input").value = conversation.title;
    if (kind === "rename") $("#rename-dialog input").select();
  });
  for (const [selector, type] of [
    [dialog, "cancel"],
    [`${dialog} [data-close]`, "click"],
  ]) {
    onLocal(selector, type, () => {
      state.dialog = null;
    });
  }
  on(`${dialog} form`, "submit", async () => {
    const shown = state.dialog;
    if (!shown) return;
    const path = `conversations/${shown.conversation.id}`;
    try {
      if (kind === "rename") await api("PATCH", path, { title: $("#rename-dialog input").value });
      else await api("DELETE", path);
      if (kind === "delete" && state.open === shown.conversation.id) leaveDeleted();
      if (state.dialog === shown) state.dialog = null;
    } catch (error) {
      shown.problem = explain(error); // The dialog stays, with what was typed in it.
    }
  });
}

function showSidebar(/** @type {boolean} */ shown) {
  state.sidebarOpen = shown;
  draw();
  if (shown) $("#new").focus();
}

$("#menu").addEventListener("click", () => showSidebar(true));
for (const selector of ["#backdrop", "#sidebar"]) $(selector).addEventListener("click", () => showSidebar(false));
addEventListener("keydown", (event) => event.key === "Escape" && showSidebar(false));
addEventListener("hashchange", () => {
  open(location.hash.slice(1));
  draw();
  if (!state.dialog) $("#prompt").focus();
  void refresh();
});
addEventListener("focus", () => state.csrf && loadModels());

void poll();
