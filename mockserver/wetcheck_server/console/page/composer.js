// Draws the reply's editor. Its fields are made once for each request, so that no drawing disturbs the typing.

import { callEditor, select } from "./call.js";
import { $, element, fill, isField, isStale, keyed, plural, setText } from "./dom.js";
import { addCall, callLimit, earlierAttempt, edit, reuse, undoReuse } from "./editing.js";
import { canSend, decline, send } from "./endings.js";
import { firstValue } from "./json_places.js";
import { discard } from "./queue.js";
import { changed, hasWriting, onHistory, outgoing, permissions, queued, state } from "./state.js";
import { folded, toolList } from "./tools.js";

/** The operator has turned to the open request. */
export function notice() {
  if (state.noticed || !state.open) return;
  state.noticed = true;
  state.open.problem = undefined;
  changed();
}

export function newComposer(/** @type {Item} */ item) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("composer"));
  const side = $(".side", document.importNode(template.content, true));
  const actions = {
    ".mode-text": () => edit(item, { mode: "text" }, true),
    ".mode-calls": () => edit(item, { mode: "calls" }, true),
    ".reuse": () => reuse(item, earlierAttempt(item) ?? item),
    ".undo": () => undoReuse(item),
    ".editors": notice,
    ".decline": () => decline(item),
    ".discard": () => discard(item),
    ".send": () => send(item),
  };
  for (const [selector, action] of Object.entries(actions)) $(selector, side).onclick = action;
  return side;
}

function textEditor(/** @type {Item} */ item) {
  const placeholder = "The caller sees nothing until you send.";
  const field = element("textarea.prose", { value: item.draft.text, ariaLabel: "Reply text", placeholder });
  field.oninput = () => edit(item, { text: field.value });
  return field;
}

function drawEditors(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const { draft } = item;
  const { text, calls } = outgoing(item);
  // Text that was typed before the request loaded stays in view, even if the request turns out to forbid text.
  const showsText = draft.mode === "text" || text || (draft.text && !permissions(item).text);
  const parts = [...(showsText ? [null] : []), ...calls];
  keyed($(".editors", side), parts, (call) => (call ? callEditor(item, call) : textEditor(item)));
  const field = $(".prose", side);
  if (field && field.value !== draft.text) field.value = draft.text;
  $(".choose", side).hidden = draft.mode === "text" || calls.length > 0;
}

function leftOut(/** @type {Item} */ item) {
  const { text, calls } = outgoing(item);
  if (item.draft.text && !text) return "Your text will not be sent: this reply takes calls without text.";
  if (item.draft.calls.length && !calls.length) return "Your calls will not be sent: this reply takes text alone.";
  return "";
}

function statement(/** @type {Item} */ item) {
  if (item.waits || item.sending) return item.problem?.call === undefined ? (item.problem?.message ?? "") : "";
  if (!item.ending) return "This request no longer waits. The page is asking the server why.";
  return hasWriting(item) ? `${item.ending} Your draft was not sent, and is kept.` : item.ending;
}

function drawControls(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const [may, { mode, calls }, out] = [permissions(item), item.draft, outgoing(item)];
  const live = item.waits || item.sending;
  const sent = [
    (mode === "text" || out.text) && "text",
    (mode === "calls" || out.calls[0]) && plural(out.calls.length, "call"),
  ];
  const close = hasWriting(item) ? "Discard the draft" : queued().length ? "Open the next request" : "Close";
  const controls = {
    ".mode-text": { hidden: !may.text, ariaPressed: mode === "text" },
    ".mode-calls": { hidden: !may.calls, ariaPressed: mode === "calls" },
    ".reuse": { hidden: !earlierAttempt(item) },
    ".undo": { hidden: !item.reused?.replaced },
    ".decline": { hidden: !live, disabled: item.sending },
    ".discard": { hidden: live },
    ".shortcut": { hidden: !live },
    ".send": { hidden: !live, disabled: !canSend(item) },
  };
  for (const [selector, properties] of Object.entries(controls)) Object.assign($(selector, side), properties);
  setText($(".mode-calls", side), `Calls (${calls.length} of ${may.calls})`);
  setText($(".discard", side), close);
  setText($(".send", side), `Send ${sent.filter(Boolean).join(" and ")}`);
  setText($(".left-out", side), live ? leftOut(item) : "");
}

function drawTools(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const [may, { request }] = [permissions(item), item];
  if (isStale(side, request) && request) {
    const callerOf = (/** @type {Tool} */ tool) => may.callable.includes(tool) && (() => addCall(item, tool));
    if (request.tools.length) side.append(toolList(request.tools, callerOf));
    fill($(".schema", side), request.output_schema && folded("The text must fit this schema", request.output_schema));
  }
  const full = may.calls > 0 && item.draft.calls.length >= may.calls;
  const note = $(".tools .limit", side);
  if (!note || !isStale(note, full)) return;
  setText(note, full ? callLimit(item) : "");
  for (const caller of side.querySelectorAll(".calls")) caller.toggleAttribute("disabled", full);
}

function drawProblem(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const [general, { problem }] = [$(".statement", side), item];
  setText(general, statement(item));
  if (!isStale(general, problem, general.textContent)) return;
  if (general.textContent) general.scrollIntoView({ block: "nearest" });
  side.querySelectorAll(".editing").forEach((editor, index) => {
    const [field, line] = [/** @type {HTMLTextAreaElement} */ ($("textarea", editor)), $(".problem", editor)];
    const own = problem?.call === index ? problem : undefined;
    setText(line, own?.message ?? "");
    field.ariaInvalid = own ? "true" : null;
    if (!own) return;
    select(field, own.selection);
    line.scrollIntoView({ block: "nearest" });
  });
}

function focus(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const field = [...side.querySelectorAll("textarea")].at(-1);
  const call = field?.matches(".code") && item.draft.calls.at(-1);
  if (!field) $("input[type=search]", side)?.focus();
  else select(field, call && !call.edited && call.kind === "function" ? firstValue(call.text) : undefined);
}

export function drawComposer(/** @type {HTMLElement} */ side, /** @type {Item} */ item) {
  const focused = document.activeElement;
  drawEditors(side, item);
  drawControls(side, item);
  drawTools(side, item);
  const lostField = isField(focused) && !focused?.isConnected;
  if ((state.wantsFocus || lostField) && !onHistory()) focus(side, item);
  state.wantsFocus = false;
  drawProblem(side, item);
}
