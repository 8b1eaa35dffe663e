// Shows what a caller sent: the messages by role, and the guidance that came with them.

import { parseExactly } from "./api.js";
import { fileLink, picture } from "./attachments.js";
import { button, chip, element, plural } from "./dom.js";

const LONG_CHARACTERS = 1200;
const LONG_LINES = 16;
const RECENT_MESSAGES = 8;
const ROOM_ABOVE_PIXELS = 48;
const INSTRUCTING = ["system", "developer"];
/** @type {Record<string, string>} */
const API_NAMES = { chat: "Chat Completions", responses: "Responses", messages: "Messages", ollama: "Ollama" };

export const apiName = (/** @type {string} */ api) => API_NAMES[api] ?? api;

export const fullName = (/** @type {Named} */ { namespace, name }) => (namespace ? `${namespace}.${name}` : name);

/** Long text is folded behind its first words. The browser's own search still finds what is inside. */
export function passage(/** @type {string} */ text, { code = false, open = false } = {}) {
  const body = element(code ? "pre" : "div.text", { dir: "auto" }, text);
  const lines = text.split("\n").length;
  if (text.length <= LONG_CHARACTERS && lines <= LONG_LINES) return body;
  const size = element("span.size", {}, `${plural(lines, "line")}, ${plural(text.length, "character")}`);
  const start = element("span.start", {}, text.slice(0, 400));
  return element("details.long", { open }, element("summary", {}, size, start), body);
}

function attachment(/** @type {Attachment} */ file) {
  const heading = element("p.quiet.small", {}, `Document: ${file.title ?? "untitled"} (${file.media_type})`);
  return element("div.call", {}, heading, file.media_type === "text/plain" ? passage(file.data) : fileLink(file));
}

function indented(/** @type {string} */ json) {
  try {
    return json.length > 80 ? JSON.stringify(parseExactly(json), null, 2) : json;
  } catch {
    return json;
  }
}

export function callView(/** @type {Call} */ call) {
  const heading = element("p.row", {}, element("code.name", {}, fullName(call)), element("code.quiet", {}, call.id));
  return element("div.call", {}, heading, passage(call.input ?? indented(call.arguments ?? ""), { code: true }));
}

/** In `order`, a number is the length of a piece of text, in code points. A line feed joins the pieces. */
function partsOf(/** @type {Message} */ message, /** @type {boolean} */ open) {
  const { role, text, order, images = [], calls = [], documents = [] } = message;
  const views = { image: images.map(picture), document: documents.map(attachment), call: calls.map(callView) };
  const words = (/** @type {string} */ piece) => piece && passage(piece, { code: role === "tool", open });
  if (!order) return [words(text), ...Object.values(views).flat()].filter(Boolean);
  const characters = [...text];
  let end = -1;
  return order.map((part) => {
    if (typeof part === "string") return views[part].shift();
    end += part + 1;
    return words(characters.slice(end - part, end).join(""));
  });
}

/** `about` is said beside the role. */
export function messageView(/** @type {Message} */ message, { open = false, about = "" } = {}) {
  const { role } = message;
  const parts = partsOf(message, open);
  const heading = element("h3", {}, element("span.role", {}, role), about && element("span.quiet", {}, about));
  if (message.is_error) heading.append(chip("error", "bad"));
  const view = element("article.message", {}, heading, parts.length ? parts : element("p.quiet", {}, "(empty)"));
  view.dataset.role = role;
  return view;
}

function foldedRun(/** @type {HTMLElement[]} */ views) {
  if (views.length <= 2) return views;
  return [element("details.earlier", {}, element("summary", {}, plural(views.length, "earlier message")), views)];
}

function scrollTo(/** @type {HTMLElement} */ section, /** @type {Element | null | undefined} */ view) {
  if (view instanceof HTMLElement) section.scrollTop = view.offsetTop - ROOM_ABOVE_PIXELS;
}

export const showLatest = (/** @type {HTMLElement} */ section) => scrollTo(section, section.lastElementChild);

/** In view: the leading instructions, the user's last message and the latest messages. The rest is folded. */
export function conversation(/** @type {ModelRequest} */ { messages }) {
  const names = new Map(messages.flatMap(({ calls = [] }) => calls.map((call) => [call.id, fullName(call)])));
  const spoken = (/** @type {Message} */ { role }) => !INSTRUCTING.includes(role);
  const last = messages.findLastIndex(spoken);
  const views = messages.map((message, index) => {
    const about = message.call_id && `result of ${names.get(message.call_id) ?? "a call"} (${message.call_id})`;
    return messageView(message, { open: index === last, about });
  });
  const section = element("section.conversation", { tabIndex: 0, ariaLabel: "Conversation" });
  if (messages.length <= RECENT_MESSAGES) {
    section.append(...views);
    return section;
  }
  const first = Math.max(0, messages.findIndex(spoken));
  const asked = Math.max(
    first,
    messages.findLastIndex(({ role }) => role === "user"),
  );
  const recent = Math.max(first, messages.length - RECENT_MESSAGES);
  const middle =
    asked < recent
      ? [...foldedRun(views.slice(first, asked)), views[asked], ...foldedRun(views.slice(asked + 1, recent))]
      : foldedRun(views.slice(first, recent));
  const places = { Start: views[0], "Last user message": views[asked], Latest: views.at(-1) };
  const jumps = Object.entries(places).map(([label, view]) => button(label, () => scrollTo(section, view), ".plain"));
  const bar = element(
    "div.jumps.row",
    {},
    element("span.quiet.small.grow", {}, plural(views.length, "message")),
    jumps,
  );
  section.append(bar, ...views.slice(0, first), ...middle, ...views.slice(recent));
  return section;
}

export function guidance(/** @type {ModelRequest} */ request) {
  const choice = typeof request.tool_choice === "object" ? request.tool_choice.name : request.tool_choice;
  const hasTools = request.tools.length > 0;
  return [
    chip(apiName(request.api)),
    hasTools && chip(`tool choice: ${choice}`),
    hasTools && !request.parallel_tool_calls && chip("one call at most"),
    request.effort && chip(`effort: ${request.effort}`),
    request.max_tokens && chip(`up to ${plural(request.max_tokens, "token")}`),
    (request.json_output || request.output_schema) && chip("text must be JSON", "warn"),
  ];
}
