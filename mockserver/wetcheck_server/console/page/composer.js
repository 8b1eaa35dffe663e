// Where the reply is written: text, or calls, as far as the request's tool choice permits.

import { ask } from "./api.js";
import { callEditor, selectValue, submitted, syntaxProblem } from "./call.js";
import { fullName } from "./conversation.js";
import { button, element, fill, plural, toast } from "./dom.js";
import { allDrafts, hasWriting, loadDraft, saveDraft } from "./drafts.js";
import { folded, toolList } from "./tools.js";

function permissions({ tools, tool_choice: choice, parallel_tool_calls: parallel, max_calls: maxCalls }) {
  const permitted = (tool) => (choice.name ? tool.name === choice.name && !tool.namespace : choice !== "none");
  const callable = tools.filter(permitted);
  return {
    text: !choice.name && choice !== "required",
    callable,
    calls: callable.length && (parallel && !choice.name ? maxCalls : 1),
  };
}

export class Composer {
  /** `desk` has `isWaiting(id)` and `discard(id, {over})`. */
  constructor(summary, request, desk) {
    Object.assign(this, { request, desk, may: permissions(request), path: `requests/${request.id}` });
    this.draft = loadDraft(request.id) ?? { mode: this.may.text ? "text" : "calls", text: "", calls: [] };
    this.draft.request = summary;
    this.editors = element("div.stack");
    this.modes = element("div.segments", { role: "group", ariaLabel: "Kind of reply" });
    this.problem = element("p.problem", { role: "alert" });
    this.sendButton = button("Send", () => this.send(), ".primary");
    this.actions = element(
      "div.row.actions",
      {},
      button("Decline", () => this.decline(), ".plain"),
      element("span.quiet.small.grow.shortcut", {}, "Ctrl+Enter"),
      this.sendButton,
    );
    const schema = request.output_schema && folded("The text must fit this schema", request.output_schema);
    const parts = [this.modes, this.reuseOffer(), this.editors, schema, this.problem, this.actions];
    const callerOf = (tool) => this.may.callable.includes(tool) && (() => this.addCall(tool));
    this.tools = request.tools.length > 0 && toolList(request.tools, callerOf);
    this.node = element("div.side", {}, element("section.composer.stack", { ariaLabel: "Reply" }, parts), this.tools);
    this.render();
  }

  /** Where only one thing is permitted, it is ready to fill in. It is no draft until the operator changes it. */
  async start() {
    const [only, other] = this.may.callable;
    if (this.may.text || other || hasWriting(this.draft)) return;
    this.draft.calls.push(await this.newCall(only));
    this.render();
  }

  // An SDK sends a request again after a timeout, and what was typed for the first attempt still fits.
  reuseOffer() {
    const same = ({ request }) => request.preview === this.draft.request.preview && !this.desk.isWaiting(request.id);
    const earlier = !hasWriting(this.draft) && allDrafts().findLast(same);
    if (!earlier) return null;
    const offer = button("Use the draft that you began for the same message", () => {
      const mode = !this.may.calls ? "text" : this.may.text ? earlier.mode : "calls";
      this.change({ text: earlier.text, calls: earlier.calls, mode });
      this.desk.discard(earlier.request.id);
      offer.remove();
    });
    return offer;
  }

  change(changes) {
    saveDraft(Object.assign(this.draft, changes));
    this.render();
    this.focus();
  }

  render() {
    const { draft, may } = this;
    const segment = (mode, label) =>
      Object.assign(button(label, () => this.change({ mode })), { ariaPressed: draft.mode === mode });
    const calls = `Calls (${draft.calls.length} of ${may.calls})`;
    fill(this.modes, may.text && segment("text", "Text"), may.calls > 0 && segment("calls", calls));
    fill(this.editors, draft.mode === "text" ? this.textEditor() : this.callEditors());
    for (const caller of this.tools ? this.tools.querySelectorAll(".calls") : []) {
      caller.disabled = draft.calls.length >= may.calls;
    }
    this.problem.textContent = "";
    this.sendButton.textContent = draft.mode === "text" ? "Send text" : `Send ${plural(draft.calls.length, "call")}`;
    this.sendButton.disabled = draft.mode === "calls" && !draft.calls.length;
  }

  textEditor() {
    const placeholder = "The caller sees nothing until you send.";
    const field = element("textarea.prose", { value: this.draft.text, ariaLabel: "Reply text", placeholder });
    field.oninput = () => saveDraft(Object.assign(this.draft, { text: field.value }));
    return field;
  }

  callEditors() {
    const { draft } = this;
    if (!draft.calls.length) return element("p.quiet", {}, "Choose a tool below, or find one and press Enter.");
    return draft.calls.map((call) => {
      const tool = this.request.tools.find(({ name, namespace }) => name === call.name && namespace === call.namespace);
      return callEditor(call, tool, {
        changed: () => saveDraft(draft),
        remove: () => this.change({ calls: draft.calls.filter((other) => other !== call) }),
        fullSkeleton: async () => (await this.skeletons(tool)).all,
      });
    });
  }

  skeletons(tool) {
    const empty = { required: "{}", all: "{}" };
    return ask("GET", `${this.path}/skeletons/${this.request.tools.indexOf(tool)}`).catch(() => empty);
  }

  async newCall(tool) {
    const text = tool.kind === "custom" ? "" : (await this.skeletons(tool)).required;
    return { namespace: tool.namespace, name: tool.name, kind: tool.kind, text };
  }

  async addCall(tool) {
    const call = await this.newCall(tool);
    if (this.draft.calls.length >= this.may.calls) return toast(`There is no room for a call to ${fullName(tool)}.`);
    this.change({ mode: "calls", calls: [...this.draft.calls, call] });
    selectValue(this.fields().at(-1));
  }

  fields() {
    return [...this.editors.querySelectorAll("textarea")];
  }

  focus() {
    const field = this.fields().at(-1) ?? this.node.querySelector("input[type=search]");
    if (field?.matches(".code") && !loadDraft(this.request.id)) selectValue(field);
    else field?.focus();
  }

  complain(message, index) {
    const editor = this.editors.querySelectorAll(".editing")[index];
    (editor?.querySelector(".problem") ?? this.problem).textContent = message;
    const field = editor?.querySelector("textarea") ?? this.fields()[0];
    if (editor) field.ariaInvalid = true;
    field?.focus();
    const pointer = /at (\/\S+): /.exec(message)?.[1];
    if (editor && pointer) selectValue(field, pointer.split("/").slice(1));
  }

  async send() {
    const { mode, text, calls } = this.draft;
    if (this.sendButton.disabled || this.ended) return;
    for (const problem of this.node.querySelectorAll(".problem")) problem.textContent = "";
    for (const field of this.fields()) field.ariaInvalid = null;
    for (const [index, field] of mode === "calls" ? this.fields().entries() : []) {
      const problem = calls[index].kind === "function" && syntaxProblem(field);
      if (problem) return this.complain(problem, index);
    }
    await this.finish("reply", mode === "text" ? { text } : { calls: calls.map(submitted) }, "Sent.");
  }

  async decline() {
    if (confirm("Decline this request? Its caller is told that the model is unavailable.")) {
      await this.finish("decline", {}, "Declined.");
    }
  }

  async finish(action, body, confirmation) {
    this.sendButton.disabled = true;
    this.finishing = true;
    try {
      await ask("POST", `${this.path}/${action}`, body);
      toast(confirmation);
      this.desk.discard(this.request.id, { over: true });
    } catch (error) {
      this.finishing = false;
      this.sendButton.disabled = false;
      if (this.ended) this.end(this.ended);
      else this.complain(error.message, error.call);
    }
  }

  /** The request is over, and not by this operator's hand. What they were typing stays as it is. */
  end(explanation) {
    this.ended = explanation;
    if (this.finishing) return;
    this.problem.textContent = `${explanation} Your draft was not sent, and is kept.`;
    fill(this.actions, button("Discard the draft", () => this.desk.discard(this.request.id)));
  }
}
