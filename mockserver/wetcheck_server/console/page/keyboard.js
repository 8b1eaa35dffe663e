// The shortcuts. Beside an open reply they work only after Esc, so that a sentence is never taken for commands.

import { notice } from "./composer.js";
import { listed } from "./desk.js";
import { $, isField } from "./dom.js";
import { send } from "./endings.js";
import { open } from "./queue.js";
import { changed, onHistory, state } from "./state.js";

let escaped = false;

const inView = (/** @type {string} */ selector) => $(`main:not([hidden]) ${selector}`);

function step(/** @type {number} */ by) {
  const buttons = [...inView(".list").querySelectorAll("button")];
  const index = buttons.findIndex(({ ariaCurrent }) => ariaCurrent === "true") + by;
  const item = listed()[index];
  buttons[index]?.focus();
  if (onHistory()) buttons[index]?.click();
  else if (item) open(item, { noticed: true, focus: false });
}

export function writeReply() {
  state.wantsFocus = true;
  changed();
}

const KEYS = /** @type {Record<string, () => void>} */ ({
  j: () => step(1),
  k: () => step(-1),
  r: writeReply,
  c: () => inView(".conversation")?.focus(),
  s: () => inView(".make-rule")?.click(),
  q: () => $("#to-desk").click(),
  h: () => $("#to-history").click(),
  "/": () => inView("input[type=search]")?.focus(),
  "?": () => $("#show-keys").click(),
});

function onKey(/** @type {KeyboardEvent} */ event) {
  if (!state.session || $("dialog[open]") || event.isComposing) return;
  const { key } = event;
  const target = /** @type {HTMLElement} */ (event.target);
  const modified = event.ctrlKey || event.metaKey;
  const answering = !onHistory() && state.open?.deadline ? state.open : undefined;
  if (key === "Enter" && modified) {
    event.preventDefault();
    if (answering && !event.repeat) send(answering);
  } else if (key === "Escape") {
    if (isField(target)) target.blur();
    escaped = true;
  } else if (isField(target)) {
    if (key.startsWith("Arrow")) notice();
  } else if (modified || event.altKey || key.length > 1 || (key === " " && target.matches("button, summary, input")))
    return;
  else if (answering && !escaped) writeReply();
  else if (KEYS[key]) {
    event.preventDefault();
    KEYS[key]();
  }
}

addEventListener("keydown", onKey);
addEventListener("pointerdown", () => {
  escaped = false;
});
addEventListener("focusin", () => {
  escaped &&= !isField(document.activeElement);
});
