// Sends a reply or a decline, and finds out how each request ended. The page says only what the server has told it.

import { asFailure, ask, pathOf } from "./api.js";
import { deleteDraft, saveDraft } from "./drafts.js";
import { rejectedValue, syntaxProblem } from "./json_places.js";
import { discard, openNext } from "./queue.js";
import { changed, hasWriting, notify, onHistory, outgoing, state } from "./state.js";

const HASTE_MILLISECONDS = 3000;
const CONSOLE = "console: ";
const REASONS = /** @type {Record<string, string>} */ ({
  waiting: "This request still waits.",
  expired: "The deadline passed.",
  abandoned: "The caller hung up.",
  stopped: "The server was stopped while it waited.",
  interrupted: "The server died while it waited.",
  forwarded: "Another server answered it.",
  failed: "The caller got an error.",
  unknown: "The server has no record of this request.",
});
const UNSURE = "The server did not answer, so the page cannot tell yet whether this arrived. It will find out.";

let pressedAt = 0;

/** Whether a press of Send may still be followed by a second one. */
export const isHasty = () => Date.now() - pressedAt < HASTE_MILLISECONDS;

export function reason(/** @type {Ending} */ { outcome, source }) {
  const who = source?.startsWith(CONSOLE) ? source.slice(CONSOLE.length) : `The server's ${source} operator`;
  return REASONS[outcome] ?? `${who} ${outcome} this request.`;
}

/** A text field holds only LF, so CRLF is put back here. */
function submitted(/** @type {DraftCall} */ { namespace, name, kind, text, crlf }) {
  if (kind === "function") return { namespace, name, arguments: text };
  return { namespace, name, input: crlf ? text.replaceAll("\n", "\r\n") : text };
}

const contentOf = (/** @type {Call[]} */ calls = []) =>
  JSON.stringify(calls.map((call) => [call.name, call.arguments ?? call.input]));

/** Operators may share a name, so the reply must match too. The server may have cut it at the token limit. */
function isOwn(/** @type {Attempt} */ { action, body, name }, /** @type {Ending} */ { outcome, source, reply }) {
  if (source !== CONSOLE + name) return false;
  if (action === "decline" || !reply) return action === "decline" && outcome === "declined";
  const [sent, stored] = [body.text ?? "", reply.text ?? ""];
  return reply.finish === "stop"
    ? sent === stored && contentOf(body.calls) === contentOf(reply.calls)
    : sent.startsWith(stored);
}

/** What the operator typed and this attempt did not carry stays as a draft. */
function succeeded(/** @type {Item} */ item, /** @type {Attempt} */ { action, body }) {
  const { text, calls } = item.draft;
  const isSent = (/** @type {DraftCall} */ call) =>
    body.calls?.some((sent) => contentOf([sent]) === contentOf([submitted(call)]));
  const rest = { text: text === body.text ? "" : text, calls: calls.filter((call) => call.edited && !isSent(call)) };
  Object.assign(item, { waits: false, attempt: undefined, problem: undefined });
  state.confirmation = action === "reply" ? "Sent." : "Declined.";
  pressedAt = Date.now();
  if (item.reused) discard(item.reused.from);
  if (action === "decline" || !(rest.text || rest.calls.length)) return discard(item);
  deleteDraft(item);
  Object.assign(item, {
    draft: { ...rest, mode: rest.text ? "text" : "calls" },
    ending: "You answered without this part.",
  });
  saveDraft(item);
  if (item === state.open) openNext();
  notify(`Your reply was sent without your ${rest.text ? "text" : "calls"}. That part is kept in the list.`, item);
}

export function ended(/** @type {Item} */ item, /** @type {Ending} */ ending) {
  if (item.attempt && isOwn(item.attempt, ending)) return succeeded(item, item.attempt);
  Object.assign(item, { waits: false, ending: reason(ending), attempt: undefined, problem: undefined });
  const inView = item === state.open && !onHistory();
  if (hasWriting(item)) {
    if (!item.borrowed) saveDraft(item);
    const start = item.summary.preview.slice(0, 40);
    if (!inView) state.notices.set(item, `“${start}”: ${item.ending} Your draft is kept in the list.`);
  } else if (!inView) state.items.delete(item.summary.handle);
  if (item === state.open && !state.items.has(item.summary.handle)) openNext();
}

/** Asks the server about a request of which the page has lost track. If that fails, later news brings another try. */
export async function settle(/** @type {Item} */ item) {
  const { attempt } = item;
  if (item.sending || item.ending || (item.waits && !attempt)) return;
  const ending = /** @type {Ending | null} */ (await ask("GET", `endings/${item.summary.handle}`).catch(() => null));
  if (!ending || item.sending || item.ending || item.attempt !== attempt) return;
  if (state.items.get(item.summary.handle) !== item) return;
  if (ending.outcome !== "waiting") ended(item, ending);
  else if (item.problem?.message === UNSURE) item.problem = { message: "It has not reached the server. Try again." };
  changed();
}

/** @type {(item: Item, action: Attempt["action"], body: Submission) => Promise<void>} */
async function finish(item, action, body) {
  const [earlier, attempt] = [item.attempt, { action, body, name: state.session?.name ?? "" }];
  Object.assign(item, { sending: true, attempt, problem: undefined });
  saveDraft(item);
  changed();
  const failure = await ask("POST", pathOf(item, `/${action}`), body).then(() => null, asFailure);
  item.sending = false;
  if (!failure) return succeeded(item, attempt);
  if (failure.code === "unreachable") item.problem = { message: UNSURE };
  else {
    // This attempt was refused, but an earlier one that got no answer may still have arrived.
    item.attempt = earlier;
    const { message, call, code } = failure;
    const selection = rejectedValue(body.calls?.[call ?? -1]?.arguments ?? "", message);
    if (code === "gone") item.waits = false;
    else item.problem = { message, call: call ?? undefined, selection };
  }
  saveDraft(item);
  changed();
  await settle(item);
}

export const canSend = (/** @type {Item} */ item) =>
  item.waits && !item.sending && (item.draft.mode === "text" || item.draft.calls.length > 0);

/** @returns {Item["problem"]} */
function problemBeforeSending(/** @type {DraftCall[]} */ calls) {
  if (!state.noticed) {
    return { message: "Nothing was sent, as this request has just opened. Change the reply or click in it first." };
  }
  for (const [call, { kind, text }] of calls.entries()) {
    const problem = kind === "function" && syntaxProblem(text);
    if (problem) return { ...problem, call };
  }
}

export function send(/** @type {Item} */ item) {
  pressedAt = Date.now();
  if (!canSend(item)) return;
  const { text, calls } = outgoing(item);
  item.problem = problemBeforeSending(calls);
  if (item.problem) return changed();
  finish(item, "reply", calls.length ? { text: text || undefined, calls: calls.map(submitted) } : { text });
}

export function decline(/** @type {Item} */ item) {
  const question = `Decline “${item.summary.preview.slice(0, 60)}”? Its caller is told that the model is unavailable.`;
  if (confirm(question)) finish(item, "decline", {});
}
