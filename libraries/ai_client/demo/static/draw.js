// Makes the page show the state. It changes only what differs, so that focus, scrolling and a selection stay.
import { canSend, chosenModel, draft, isLoading, lastTurn, recall, state, unsettled } from "./state.js";

/**
 * @template {HTMLElement} [T=HTMLInputElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
export const $ = (selector, within = document) => /** @type {T} */ (within.querySelector(selector));

/** What each element was last drawn from. */
const drawnFrom = new WeakMap();

function needsDrawing(/** @type {Element} */ element, /** @type {unknown[]} */ ...values) {
  const before = drawnFrom.get(element);
  drawnFrom.set(element, values);
  return !before || values.some((value, index) => value !== before[index]);
}

/** Gives `parent` children like `wanted`, and keeps each node that can stay. */
function patch(/** @type {Node} */ parent, /** @type {Node[]} */ wanted) {
  const present = [...parent.childNodes];
  for (const surplus of present.slice(wanted.length)) surplus.remove();
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Text && node instanceof Text) {
      let same = 0;
      while (same < old.length && old.data[same] === node.data[same]) same++;
      old.replaceData(same, old.length, node.data.slice(same));
    } else if (old.cloneNode().isEqualNode(node.cloneNode())) patch(old, [...node.childNodes]);
    else old.replaceWith(node);
  });
}

const setText = (/** @type {Node} */ element, /** @type {string} */ text) =>
  patch(element, text ? [new Text(text)] : []);

function ending(/** @type {import("./state.js").Turn} */ turn) {
  if (turn.silent) return "The model has been silent for a while. It may still be loading. You can wait, or stop it.";
  return turn.problem || (turn.state === "stopped" ? "Stopped." : "");
}

function drawTurn(/** @type {HTMLElement} */ article, /** @type {import("./state.js").Turn} */ turn) {
  Object.assign(article.dataset, { id: turn.id, state: turn.state });
  article.ariaBusy = String(turn.state === "answering" && !turn.silent);
  setText($(".prompt", article), turn.prompt);
  setText($(".speaker", article), turn.model);
  setText($(".thinking", article), turn.thinking);
  $("details", article).hidden = !turn.thinking;
  const answer = document.createElement("template");
  answer.innerHTML = turn.answer; // Rendered by the server, where raw HTML stays text.
  patch($(".answer", article), [...answer.content.childNodes]);
  setText($(".ending span", article), ending(turn));
  $(".ending button", article).hidden = !ending(turn);
}

function drawTurns() {
  const [list, scroller] = [$("#turns"), $("#scroller")];
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
  if (needsDrawing(list, state.open)) list.replaceChildren();
  const hasNewTurn = list.children.length < state.turns.length;
  while (list.children.length > state.turns.length) list.lastElementChild?.remove();
  const template = /** @type {HTMLTemplateElement} */ ($("#turn"));
  state.turns.forEach((turn, index) => {
    const article = /** @type {HTMLElement} */ (
      list.children[index] ?? list.appendChild($("article", template.content).cloneNode(true))
    );
    if (needsDrawing(article, ...Object.values(turn))) drawTurn(article, turn);
  });
  if (atEnd || hasNewTurn) scroller.scrollTop = scroller.scrollHeight;
}

function drawConversations() {
  const open = state.conversations.find(({ id }) => id === state.open);
  const title = open?.title ?? (state.open ? "" : "New conversation");
  setText($("#title"), title);
  document.title = (state.csrf && title) || "Chat";
  $("#rename").hidden = $("#delete").hidden = !open;
  $("#welcome").hidden = Boolean(state.open);
  $("#app").classList.toggle("sidebar-open", state.sidebarOpen);
  $("#menu").ariaExpanded = String(state.sidebarOpen);
  if (!needsDrawing($("#conversations"), state.conversations, state.open)) return;
  const links = state.conversations.map(({ id, title }) =>
    Object.assign(document.createElement("a"), {
      href: `#${id}`,
      textContent: title,
      title,
      ariaCurrent: id === state.open ? "page" : null,
    }),
  );
  patch($("#conversations"), links);
}

function status() {
  if (state.offline) {
    const unsure = unsettled() ? " Your message may not have reached it." : "";
    return `The chat server is not answering.${unsure} This page keeps trying.`;
  }
  const [used, next] = [lastTurn()?.model, chosenModel()?.name];
  if (used && next && !state.models.some(({ name }) => name === used)) {
    return `Ollama no longer has ${used}. The next answer will come from ${next}.`;
  }
  return "";
}

function drawComposer() {
  const [model, prompt] = [chosenModel(), $("#prompt")];
  if (prompt.value !== draft(state.open)) prompt.value = draft(state.open);
  prompt.placeholder = isLoading() ? "Opening the conversation…" : "Write a message";
  if (needsDrawing($("#model"), state.models, model)) {
    $("#model").replaceChildren(...state.models.map((one) => new Option(one.name, one.name, false, one === model)));
  }
  $("#model").hidden = !model;
  $("#think-switch").hidden = !model?.thinks;
  $("#think").checked = recall("think") !== "off";
  $("#send").disabled = !canSend();
  $("#stop").hidden = lastTurn()?.state !== "answering";
  $("#no-models").hidden = !state.modelsProblem;
  setText($("#no-models strong"), state.modelsProblem);
  $("#notice").hidden = !state.notices.size;
  setText($("#problem"), [...state.notices].join(" "));
  setText($("#status"), status());
}

function drawDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    const shown = dialog.id === `${state.dialog?.kind}-dialog` ? state.dialog : null;
    setText($("h2 span", dialog), shown?.conversation.title ?? "");
    setText($(".problem", dialog), shown?.problem ?? "");
    if (shown && !dialog.open) dialog.showModal();
    if (!shown && dialog.open) dialog.close();
  }
}

export function draw() {
  const switched = needsDrawing($("#app"), Boolean(state.csrf));
  $("#app").hidden = !state.csrf;
  $("#sign-in").hidden = Boolean(state.csrf);
  setText($("#sign-in-problem"), state.signInProblem || (state.offline ? "The chat server is not answering." : ""));
  drawConversations();
  drawComposer();
  drawTurns();
  drawDialogs();
  if (switched) $(state.csrf ? "#prompt" : "[name=password]").focus();
}
