// Draws the history.

import { conversation, guidance, messageView, showLatest } from "./conversation.js";
import { $, blank, button, chip, element, fill, isStale, keyed, setText } from "./dom.js";
import { reason } from "./endings.js";
import { makeRule, openExchange } from "./history.js";
import { state } from "./state.js";
import { toolList } from "./tools.js";

const TONES = /** @type {Record<string, string>} */ ({ answered: "good", waiting: "warn", forwarded: "good" });
const { history } = state;

const outcomeChip = (/** @type {Ending} */ { outcome }) => chip(outcome, TONES[outcome] ?? "bad");

function rowParts(/** @type {Row} */ row) {
  const when = new Date(row.accepted_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const who = row.source?.startsWith("console: ") && row.source.replace("console: ", " · ");
  return [
    element("span.row", {}, element("strong.grow", {}, row.model), outcomeChip(row)),
    element("span.start", {}, row.preview || "(no text)"),
    element("span.quiet.small", {}, when, who),
  ];
}

function drawRows(/** @type {Row[]} */ rows) {
  const numbers = rows.map(({ number }) => number);
  const entry = (/** @type {number} */ number) =>
    element(
      "li",
      {},
      button("", () => openExchange(number)),
    );
  keyed($("#exchanges"), numbers, entry).forEach((node, index) => {
    const [row, choice] = [rows[index], $("button", node)];
    choice.ariaCurrent = `${row.number === history.open}`;
    if (isStale(choice, row.outcome)) fill(choice, rowParts(row));
  });
  if (isStale($("#exchanges"), history.starts)) $("#exchanges").scrollTop = 0;
  setText($("#page-number"), `Page ${history.starts.length}`);
}

function ruleView(/** @type {{yaml: string, note: string}} */ { yaml, note }) {
  const href = URL.createObjectURL(new Blob([yaml], { type: "application/yaml" }));
  return [
    element("p.problem", { role: "alert" }, note),
    element("a", { href, download: "script.yaml" }, "Download script.yaml"),
    element("pre.rule", { tabIndex: 0 }, yaml),
  ];
}

function outcomeView(/** @type {Exchange} */ exchange) {
  const { reply, error } = exchange;
  if (!reply) return [element("p", {}, reason(exchange)), error && element("p.quiet", {}, `The caller got: ${error}`)];
  const about = `${exchange.source} after ${(exchange.ended_at - exchange.accepted_at).toFixed(1)} s`;
  const message = { role: "reply", text: reply.text ?? reply.refusal ?? "", calls: reply.calls };
  const maker = button("Make a script rule", () => makeRule(exchange.number), ".primary.make-rule");
  return [messageView(message, { open: true, about }), element("div", {}, maker), element("div.stack.made", {})];
}

function drawExchange(/** @type {HTMLElement} */ stage, /** @type {Exchange} */ exchange) {
  const { request } = exchange;
  if (isStale(stage, request)) {
    const outcome = element("section.composer.stack", { ariaLabel: "Outcome" });
    const side = element("div.side", {}, outcome, request.tools.length > 0 && toolList(request.tools));
    fill(stage, element("div.heading.row.wrap", {}), conversation(request), side);
    showLatest($(".conversation", stage));
  }
  if (isStale($(".heading", stage), exchange.outcome)) {
    const ids = element("code.quiet.small", {}, `${exchange.id} · ${exchange.key_id}`);
    fill($(".heading", stage), element("h2", {}, request.model), outcomeChip(exchange), guidance(request), ids);
    fill($(".composer", stage), outcomeView(exchange));
  }
  const made = $(".made", stage);
  if (made && isStale(made, history.rule)) fill(made, history.rule && ruleView(history.rule));
}

export function drawHistory() {
  const [stage, { rows, exchange, search }] = [$("#exchange"), history];
  $("#older").disabled = !history.older;
  $("#newer").disabled = history.starts.length < 2;
  if (rows) drawRows(rows);
  const emptiness = rows?.length === 0 && (search ? "Nothing matches" : "No history yet");
  if (exchange) drawExchange(stage, exchange);
  else if (isStale(stage, emptiness))
    fill(stage, emptiness && blank(emptiness, "Every accepted request is kept here."));
}
