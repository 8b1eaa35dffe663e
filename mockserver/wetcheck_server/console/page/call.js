// The editor of one call in a draft.

import { fullName } from "./conversation.js";
import { button, element } from "./dom.js";
import { edit } from "./editing.js";
import { firstValue } from "./json_places.js";
import { skeletons } from "./queue.js";
import { toolInput } from "./tools.js";

export function select(/** @type {HTMLTextAreaElement} */ field, /** @type {number[] | undefined} */ place) {
  if (place) field.setSelectionRange(place[0], place[1]);
  field.focus();
}

export function callEditor(/** @type {Item} */ item, /** @type {DraftCall} */ call) {
  const tool = item.request?.tools.find(({ name, namespace }) => name === call.name && namespace === call.namespace);
  const custom = call.kind === "custom";
  const ariaLabel = `${custom ? "Input" : "Arguments"} of ${fullName(call)}`;
  const field = element("textarea.code", { value: call.text, ariaLabel, spellcheck: false, autocapitalize: "off" });
  const crlf = element("input", { type: "checkbox", checked: Boolean(call.crlf) });
  field.oninput = crlf.onchange = () => {
    Object.assign(call, { text: field.value, crlf: crlf.checked, edited: true });
    edit(item);
  };
  field.onpaste = ({ clipboardData }) => {
    crlf.checked ||= Boolean(clipboardData?.getData("text").includes("\r\n"));
  };

  async function startOver() {
    const skeleton = tool && (await skeletons(item, tool)).all;
    if (!skeleton || !field.isConnected) return;
    select(field, [0, field.value.length]);
    document.execCommand("insertText", false, skeleton); // unlike setting the value, this can be undone
    select(field, firstValue(skeleton));
  }
  const remove = () => edit(item, { calls: item.draft.calls.filter((other) => other !== call) }, true);
  const { properties, required } = tool?.parameters ?? {};
  const actions = element(
    "div.row",
    {},
    element("code.name.grow", {}, fullName(call)),
    custom && element("label.check.small", {}, crlf, "CRLF line ends"),
    Object.keys(properties ?? {}).length > (required?.length ?? 0) &&
      button("Start over with all fields", startOver, ".plain"),
    button("Remove", remove, ".plain"),
  );
  const help = tool && element("details", {}, element("summary", {}, "What it takes"), toolInput(tool));
  return element("div.call.editing", {}, actions, field, element("p.problem", { role: "alert" }), help);
}
