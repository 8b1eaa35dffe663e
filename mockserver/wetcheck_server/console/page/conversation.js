// Shows what a caller sent: the messages by role, and the guidance that came with them.

import { parseExactly } from "./api.js";
import { button, chip, element, plural } from "./dom.js";

const LONG_CHARACTERS = 1200;
const LONG_LINES = 16;
const RECENT_MESSAGES = 8;
const ROOM_ABOVE_PIXELS = 48;
const INSTRUCTING = ["system", "developer"];
const API_NAMES = { chat: "Chat Completions", responses: "Responses", messages: "Messages", ollama: "Ollama" };
const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export const apiName = (api) => API_NAMES[api] ?? api;

export const fullName = ({ namespace, name }) => (namespace ? `${namespace}.${name}` : name);

/** Long text is folded behind its first words. The browser's own search still finds what is inside. */
export function passage(text, { code = false, open = false } = {}) {
  const body = element(code ? "pre" : "div.text", { dir: "auto" }, text);
  const lines = text.split("\n").length;
  if (text.length <= LONG_CHARACTERS && lines <= LONG_LINES) return body;
  const size = element("span.size", {}, `${plural(lines, "line")}, ${plural(text.length, "character")}`);
  const start = element("span.start", {}, text.slice(0, 400));
  return element("details.long", { open }, element("summary", {}, size, start), body);
}

function picture({ media_type: type, data, url }) {
  if (url) return element("p.quiet", {}, `An image at ${url} (not fetched)`);
  if (!SHOWN_IMAGES.includes(type)) return element("p.quiet", {}, `An image of type ${type}`);
  const image = element("img", { src: `data:${type};base64,${data}`, alt: "Image from the caller" });
  return button(image, (event) => event.currentTarget.classList.toggle("enlarged"), ".picture");
}

function attachment({ media_type: type, data, title }) {
  const heading = element("p.quiet.small", {}, `Document: ${title ?? "untitled"} (${type})`);
  return element("div.call", {}, heading, type === "text/plain" && passage(data));
}

function indented(json) {
  try {
    return json.length > 80 ? JSON.stringify(parseExactly(json), null, 2) : json;
  } catch {
    return json;
  }
}

export function callView(call) {
  const heading = element("p.row", {}, element("code.name", {}, fullName(call)), element("code.quiet", {}, call.id));
  return element("div.call", {}, heading, passage(call.input ?? indented(call.arguments ?? ""), { code: true }));
}

/** `about` is said beside the role. */
export function messageView(message, { open = false, about = "" } = {}) {
  const { role, text, images = [], calls = [], documents = [] } = message;
  const parts = [
    text && passage(text, { code: role === "tool", open }),
    ...images.map(picture),
    ...documents.map(attachment),
    ...calls.map(callView),
  ].filter(Boolean);
  const heading = element("h3", {}, element("span.role", {}, role), about && element("span.quiet", {}, about));
  if (message.is_error) heading.append(chip("error", "bad"));
  const view = element("article.message", {}, heading, parts.length ? parts : element("p.quiet", {}, "(empty)"));
  view.dataset.role = role;
  return view;
}

function foldedRun(views) {
  if (views.length <= 2) return views;
  return [element("details.earlier", {}, element("summary", {}, plural(views.length, "earlier message")), views)];
}

const scrollTo = (section, view) => (section.scrollTop = view?.offsetTop - ROOM_ABOVE_PIXELS);

export const showLatest = (section) => scrollTo(section, section.lastElementChild);

/** In view: the leading instructions, the user's last message and the latest messages. The rest is folded. */
export function conversation({ messages }) {
  const names = new Map(messages.flatMap(({ calls = [] }) => calls.map((call) => [call.id, fullName(call)])));
  const spoken = ({ role }) => !INSTRUCTING.includes(role);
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
  const asked = Math.max(first, messages.findLastIndex(({ role }) => role === "user"));
  const recent = Math.max(first, messages.length - RECENT_MESSAGES);
  const middle =
    asked < recent
      ? [...foldedRun(views.slice(first, asked)), views[asked], ...foldedRun(views.slice(asked + 1, recent))]
      : foldedRun(views.slice(first, recent));
  const places = { Start: views[0], "Last user message": views[asked], Latest: views.at(-1) };
  const jumps = Object.entries(places).map(([label, view]) => button(label, () => scrollTo(section, view), ".plain"));
  const bar = element("div.jumps.row", {}, element("span.quiet.small.grow", {}, plural(views.length, "message")), jumps);
  section.append(bar, ...views.slice(0, first), ...middle, ...views.slice(recent));
  return section;
}

export function guidance(request) {
  const choice = request.tool_choice.name ?? request.tool_choice;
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
