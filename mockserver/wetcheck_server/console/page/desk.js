// The queue of waiting requests, and the one that is open.

import { askExactly } from "./api.js";
import { Composer } from "./composer.js";
import { apiName, callView, conversation, guidance, showLatest } from "./conversation.js";
import { blank, button, byId, chip, element, fill, toast } from "./dom.js";
import { allDrafts, discardDraft, loadDraft } from "./drafts.js";
import { answersAs, goLive, view, wantsRequests } from "./live.js";

const URGENT_SECONDS = 20;
const BURST_MILLISECONDS = 200;
const ENDINGS = {
  answered: "Another operator answered this request.",
  expired: "The deadline passed.",
  abandoned: "The caller hung up.",
  stopped: "The server stopped.",
};

const waiting = new Map();
let colleagues = [];
let openId = sessionStorage.getItem("open");
let composer = null;
let renderTimer = null;

const queued = () => [...waiting.values()].filter(({ id, model }) => answersAs(model) || id === openId);
const leftovers = () => allDrafts().filter(({ request }) => !waiting.has(request.id));
const viewers = (id) => colleagues.filter(({ presence }) => presence.viewing === id).map(({ name }) => name);

function countdown({ deadline }) {
  const node = element("span.countdown", { role: "timer", title: "Time left to answer" });
  node.dataset.deadline = deadline;
  return node;
}

function tick() {
  for (const node of document.querySelectorAll(".countdown")) {
    const seconds = Math.max(0, Math.floor((node.dataset.deadline - Date.now()) / 1000));
    const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (node.textContent !== text) node.textContent = text;
    node.classList.toggle("urgent", seconds <= URGENT_SECONDS);
  }
}

function queueItem(request) {
  const state = waiting.has(request.id) ? countdown(request) : chip("unsent draft", "warn");
  const names = viewers(request.id).join(", ");
  const parts = [
    element("span.row", {}, element("strong.grow", {}, request.model), state),
    element("span.start", {}, request.preview || "(no text)"),
    element("span.quiet.small", {}, apiName(request.api), names && ` · also open: ${names}`),
  ];
  const item = Object.assign(button(parts, () => open(request.id)), { ariaCurrent: request.id === openId });
  item.dataset.id = request.id;
  return element("li", {}, item);
}

function renderCount() {
  const count = queued().length;
  Object.assign(byId("count"), { textContent: count, hidden: !count });
  document.title = `${count ? `(${count}) ` : ""}Operator console`;
}

// A burst of news is drawn once. The count cannot wait: in a hidden tab, where timers are slow, it is all that shows.
function renderSoon() {
  renderCount();
  renderTimer ??= setTimeout(renderQueue, BURST_MILLISECONDS);
}

function renderQueue() {
  clearTimeout(renderTimer);
  renderTimer = null;
  const focused = byId("queue").querySelector(":focus")?.dataset.id;
  fill(byId("queue"), [...queued(), ...leftovers().map(({ request }) => request)].map(queueItem));
  [...byId("queue").querySelectorAll("button")].find(({ dataset }) => dataset.id === focused)?.focus();
  renderCount();
  tick();
}

function idle() {
  if (!wantsRequests()) return blank("You are offline", "Unless a colleague is online, callers get a 503 at once.");
  const root = new URL("..", location.href).href;
  return blank("Nobody is waiting", `A request to ${root}v1 appears here as soon as it arrives.`);
}

function leftoverView({ request, text, calls }) {
  return element(
    "div.leftover.stack",
    {},
    element("h2", {}, "This request ended before your draft was sent"),
    element("p.quiet", {}, request.preview),
    text && element("pre", {}, text),
    calls.map((call) => callView({ ...call, input: call.text })),
    element("div", {}, button("Discard the draft", () => discard(request.id))),
  );
}

async function open(id) {
  openId = id;
  composer = null;
  sessionStorage.setItem("open", id ?? "");
  view(id);
  renderQueue();
  const summary = waiting.get(id);
  if (!summary) return fill(byId("work"), loadDraft(id) ? leftoverView(loadDraft(id)) : idle());
  fill(byId("work"));
  try {
    const request = await askExactly(`requests/${id}`);
    const prepared = new Composer(summary, request, { isWaiting: (other) => waiting.has(other), discard });
    await prepared.start();
    if (openId === id && waiting.has(id)) show(summary, request, prepared);
  } catch (error) {
    if (openId === id && error.code !== "gone") fill(byId("work"), blank("This request did not load", error.message));
  }
}

function show(summary, request, prepared) {
  composer = prepared;
  const chips = element("div.row.wrap.grow", {}, element("h2", {}, request.model), guidance(request));
  const messages = conversation(request);
  fill(byId("work"), element("div.heading.row", {}, chips, countdown(summary)), messages, composer.node);
  tick();
  showLatest(messages);
  // Someone who moves through the list with j and k is not put into a field.
  if (!byId("queue").contains(document.activeElement)) composer.focus();
}

const openNext = () => open(queued().find(({ id }) => !viewers(id).length)?.id ?? queued()[0]?.id ?? null);

function discard(id, { over = false } = {}) {
  discardDraft(id);
  if (over) waiting.delete(id);
  if (id === openId) openNext();
  else renderQueue();
}

function remember({ seconds_left: secondsLeft, ...summary }) {
  waiting.set(summary.id, { ...summary, deadline: Date.now() + secondsLeft * 1000 });
}

function ended({ id, outcome }) {
  waiting.delete(id);
  if (id !== openId) return renderSoon();
  const explanation = ENDINGS[outcome] ?? "This request has ended.";
  if (composer && (composer.finishing || loadDraft(id))) {
    composer.end(explanation);
    byId("work").querySelector(".countdown")?.remove();
    return renderQueue();
  }
  toast(explanation);
  openNext();
}

const handlers = {
  ended,
  hello(news) {
    waiting.clear();
    news.waiting.forEach(remember);
    if (composer && !waiting.has(openId)) ended({ id: openId });
    else if (composer) renderQueue();
    else if (waiting.has(openId) || loadDraft(openId)) open(openId);
    else openNext();
  },
  arrived({ request }) {
    remember(request);
    // A request takes the place of an old draft on show, but not of one that is still in its editor.
    if (composer || waiting.has(openId) || !answersAs(request.model)) renderSoon();
    else openNext();
  },
  colleagues(news) {
    colleagues = news.colleagues;
    const online = new Set(colleagues.filter(({ presence }) => presence.online).map(({ name }) => name));
    byId("colleagues").textContent = online.size ? `Also online: ${[...online].join(", ")}` : "";
    renderSoon();
  },
  chosen: () => (openId ? renderQueue() : openNext()),
};

export const send = () => composer?.send();
export const writeReply = () => composer?.focus();

export function startDesk(models) {
  setInterval(tick, 250);
  addEventListener("storage", renderSoon);
  goLive(models, handlers);
}
