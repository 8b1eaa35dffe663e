// Draws the list of waiting requests, and the one that is open.

import { drawComposer, newComposer } from "./composer.js";
import { apiName, callView, conversation, guidance, showLatest } from "./conversation.js";
import { $, blank, button, chip, element, fill, isStale, keyed, setText } from "./dom.js";
import { discard, open } from "./queue.js";
import { hasWriting, onHistory, queued, state, viewers, wantsRequests } from "./state.js";

const URGENT_SECONDS = 20;

function countdown(/** @type {Item} */ { deadline }) {
  const node = element("span.countdown", { role: "timer", title: "Time left to answer" });
  node.dataset.deadline = `${deadline}`;
  return node;
}

export function drawCountdowns() {
  for (const node of document.querySelectorAll(".countdown")) {
    const seconds = Math.max(0, Math.floor((Number(node.getAttribute("data-deadline")) - Date.now()) / 1000));
    setText(node, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    node.classList.toggle("urgent", seconds <= URGENT_SECONDS);
  }
}

function listEntry(/** @type {Item} */ item) {
  const { model, preview } = item.summary;
  const parts = [
    element("span.row", {}, element("strong.grow", {}, model), element("span.status", {})),
    element("span.start", {}, preview || "(no text)"),
    element("span.quiet.small.about-request", {}),
  ];
  const choose = () => open(item, { noticed: true, focus: true });
  return element("li", {}, button(parts, choose));
}

/** The requests in the order in which the list shows them. One that ends while it is open keeps its place. */
export function listed() {
  const waiting = new Set(queued());
  const all = [...state.items.values()];
  const inPlace = (/** @type {Item} */ item) => waiting.has(item) || (item === state.open && item.deadline > 0);
  return [
    ...all.filter(inPlace),
    ...all.filter((item) => !inPlace(item) && !item.waits && (hasWriting(item) || item === state.open)),
  ];
}

function drawQueue() {
  const items = listed();
  keyed($("#queue"), items, listEntry).forEach((entry, index) => {
    const item = items[index];
    const names = item.waits && viewers(item).join(", ");
    const about = item.waits ? names && `also open: ${names}` : item !== state.open && item.ending;
    if (!isStale(entry, item.waits && item.deadline, hasWriting(item), about, item === state.open)) return;
    $("button", entry).ariaCurrent = `${item === state.open}`;
    fill($(".status", entry), item.waits ? countdown(item) : chip(hasWriting(item) ? "unsent draft" : "ended", "warn"));
    setText($(".about-request", entry), [apiName(item.summary.api), about].filter(Boolean).join(" · "));
  });
}

function idle() {
  if (state.connectionLost) return blank("No connection", "Requests appear here once the server answers again.");
  if (!wantsRequests()) return blank("You are offline", "Unless a colleague is online, callers get a 503 at once.");
  const root = new URL("..", location.href).href;
  return blank("Nobody is waiting", `A request to ${root}v1 appears here as soon as it arrives.`);
}

function leftover(/** @type {Item} */ item) {
  const { text, calls } = item.draft;
  return element(
    "div.leftover.stack",
    {},
    element("h2", {}, item.ending ? "This request ended before your draft was sent" : "This request no longer waits"),
    element("p.quiet", {}, item.summary.preview),
    element("p.problem", { role: "alert" }, item.ending ?? "The page is asking the server why."),
    text && element("pre", {}, text),
    calls.map((call) => callView({ ...call, input: call.text })),
    element(
      "div",
      {},
      button("Discard the draft", () => discard(item)),
    ),
  );
}

function drawRequest(/** @type {HTMLElement} */ work, /** @type {Item} */ item) {
  const { summary, request } = item;
  if (isStale(work, item)) fill(work, element("div.heading.row", {}), element("div", {}), newComposer(item));
  const [heading, messages, side] = /** @type {HTMLElement[]} */ ([...work.children]);
  if (isStale(heading, request, item.waits && item.deadline)) {
    const chips = element("div.row.wrap.grow", {}, element("h2", {}, summary.model), request && guidance(request));
    fill(heading, chips, item.waits && countdown(item));
  }
  if (isStale(messages, request)) {
    const shown = request ? conversation(request) : element("div.conversation.quiet", {}, `${summary.preview} …`);
    isStale(shown, request);
    messages.replaceWith(shown);
  }
  // While this view is hidden, it cannot be scrolled.
  if (isStale($(".composer", side), request, onHistory())) showLatest($(".conversation", work));
  drawComposer(side, item);
}

export function drawDesk() {
  const [work, item] = [$("#work"), state.open];
  drawQueue();
  if (item?.deadline) drawRequest(work, item);
  else if (isStale(work, item, item?.ending, state.connectionLost, wantsRequests()))
    fill(work, item ? leftover(item) : idle());
  drawCountdowns();
}
