// The editor of one call in a draft.

import { fullName } from "./conversation.js";
import { button, element } from "./dom.js";
import { toolInput } from "./tools.js";

/** Selects the value of the property that the path leads to, or else the first value, so that typing replaces it. */
export function selectValue(field, path = []) {
  let from = 0;
  for (const step of path.filter((step) => !/^\d+$/.test(step))) {
    from = Math.max(from, field.value.indexOf(JSON.stringify(step), from));
  }
  const value = /":\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,{}[\]]+))/d.exec(field.value.slice(from));
  field.focus();
  if (value) field.setSelectionRange(...(value.indices[1] ?? value.indices[2]).map((at) => from + at));
}

/** Says where the arguments stop being JSON, and puts the caret there. */
export function syntaxProblem(field) {
  try {
    JSON.parse(field.value);
    return null;
  } catch ({ message }) {
    const at = Number(/position (\d+)/.exec(message)?.[1] ?? field.value.length);
    field.setSelectionRange(at, at);
    return `The arguments are not valid JSON. ${message}`;
  }
}

/** `call` is `{namespace, name, kind, text, crlf}`. A text field holds only LF, so CRLF is put back here. */
export function submitted({ namespace, name, kind, text, crlf }) {
  if (kind === "function") return { namespace, name, arguments: text };
  return { namespace, name, input: crlf ? text.replaceAll("\n", "\r\n") : text };
}

export function callEditor(call, tool, { changed, remove, fullSkeleton }) {
  const custom = call.kind === "custom";
  const ariaLabel = `${custom ? "Input" : "Arguments"} of ${fullName(call)}`;
  const field = element("textarea.code", { value: call.text, ariaLabel, spellcheck: false, autocapitalize: "off" });
  const crlf = element("input", { type: "checkbox", checked: Boolean(call.crlf) });
  const keep = () => changed(Object.assign(call, { text: field.value, crlf: crlf.checked }));
  field.oninput = crlf.onchange = keep;
  field.onpaste = (event) => (crlf.checked ||= event.clipboardData.getData("text").includes("\r\n"));

  const useFullSkeleton = async () => {
    const skeleton = await fullSkeleton();
    field.select();
    document.execCommand("insertText", false, skeleton); // unlike setting the value, this can be undone
    selectValue(field);
  };
  const hasOptional = Object.keys(tool?.parameters?.properties ?? {}).length > (tool?.parameters?.required?.length ?? 0);
  const actions = element(
    "div.row",
    {},
    element("code.name.grow", {}, fullName(call)),
    custom && element("label.check.small", {}, crlf, "CRLF line ends"),
    hasOptional && button("Start over with all fields", useFullSkeleton, ".plain"),
    remove && button("Remove", remove, ".plain"),
  );
  const help = tool && element("details", {}, element("summary", {}, "What it takes"), toolInput(tool));
  return element("div.call.editing", {}, actions, field, element("p.problem", { role: "alert" }), help);
}
