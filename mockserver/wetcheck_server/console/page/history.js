// Past exchanges, a page at a time, and the script rule that one of them makes.

import { ask, askExactly } from "./api.js";
import { conversation, guidance, messageView, showLatest } from "./conversation.js";
import { blank, button, byId, chip, element, fill, toast } from "./dom.js";
import { toolList } from "./tools.js";

const TYPING_PAUSE_MILLISECONDS = 200;
const TONES = { answered: "good", waiting: "warn", forwarded: "good" };
const MEANINGS = {
  waiting: "This request still waits.",
  expired: "The deadline passed.",
  abandoned: "The caller hung up.",
  stopped: "The server was stopped while it waited.",
  interrupted: "The server died while it waited.",
  forwarded: "Another server answered it.",
};

let starts = [""]; // the `before` of each page on the way to this one
let openNumber = null;
let loads = 0;
let searchTimer;

const when = (seconds) => new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const outcomeChip = (outcome) => chip(outcome, TONES[outcome] ?? "bad");
const complain = (error) => toast(error.message);

function listItem({ number, model, outcome, preview, accepted_at: acceptedAt }) {
  const parts = [
    element("span.row", {}, element("strong.grow", {}, model), outcomeChip(outcome)),
    element("span.start", {}, preview || "(no text)"),
    element("span.quiet.small", {}, when(acceptedAt)),
  ];
  const item = button(parts, () => {
    for (const other of byId("exchanges").querySelectorAll("button")) other.ariaCurrent = other === item;
    open(number).catch(complain);
  });
  return element("li", {}, Object.assign(item, { ariaCurrent: number === openNumber }));
}

async function load(newStarts) {
  const thisLoad = ++loads;
  const containing = byId("history-search").value;
  const query = new URLSearchParams({ before: newStarts.at(-1), containing });
  const { exchanges, older } = await ask("GET", `history?${query}`);
  if (thisLoad !== loads) return;
  starts = newStarts;
  fill(byId("exchanges"), exchanges.map(listItem));
  byId("exchanges").scrollTop = 0;
  byId("page-number").textContent = `Page ${starts.length}`;
  Object.assign(byId("older"), { disabled: !older, onclick: () => load([...starts, older]).catch(complain) });
  Object.assign(byId("newer"), { disabled: starts.length < 2, onclick: () => load(starts.slice(0, -1)).catch(complain) });
  if (exchanges.length) return byId("exchanges").querySelector("button").click();
  openNumber = null;
  fill(byId("exchange"), blank(containing ? "Nothing matches" : "No history yet", "Every accepted request is kept here."));
}

function ruleMaker(number) {
  const output = element("div.stack");
  const row = element("div.row.wrap");
  const make = async () => {
    const { yaml } = await ask("GET", `history/${number}/rule`);
    const href = URL.createObjectURL(new Blob([yaml], { type: "application/yaml" }));
    const download = element("a", { href, download: "script.yaml" }, "Download script.yaml");
    row.querySelector("a")?.remove();
    row.append(download);
    fill(output, element("pre.rule", { tabIndex: 0 }, yaml));
    await navigator.clipboard.writeText(yaml).then(() => toast("The rule is on your clipboard."), () => {});
  };
  const maker = button("Make a script rule", () => make().catch(complain), ".primary.make-rule");
  row.append(maker);
  return [row, output];
}

function outcomeView({ number, outcome, reply, error, source, accepted_at: acceptedAt, ended_at: endedAt }) {
  if (!reply) return [element("p", {}, MEANINGS[outcome]), error && element("p.quiet", {}, `The caller got: ${error}`)];
  const about = `${source} after ${(endedAt - acceptedAt).toFixed(1)} s`;
  const message = { role: "reply", text: reply.text ?? reply.refusal, calls: reply.calls };
  return [messageView(message, { open: true, about }), ...ruleMaker(number)];
}

async function open(number) {
  openNumber = number;
  const exchange = await askExactly(`history/${number}`);
  if (openNumber !== number) return;
  const { request } = exchange;
  const title = element("h2", {}, request.model);
  const ids = element("code.quiet.small", {}, `${exchange.id} · ${exchange.key_id}`);
  const heading = element("div.heading.row.wrap", {}, title, outcomeChip(exchange.outcome), guidance(request), ids);
  const outcome = element("section.composer.stack", { ariaLabel: "Outcome" }, outcomeView(exchange));
  const messages = conversation(request);
  const tools = request.tools.length > 0 && toolList(request.tools);
  fill(byId("exchange"), heading, messages, element("div.side", {}, outcome, tools));
  showLatest(messages);
}

export function showHistory() {
  byId("history-search").oninput = () => {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(showHistory, TYPING_PAUSE_MILLISECONDS);
  };
  load([""]).catch(complain);
}
