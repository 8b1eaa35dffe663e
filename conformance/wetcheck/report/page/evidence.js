// The panel that shows one case. What a target sent reaches the page only as text nodes.
const { outcomes, runs, rows, pool } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const panel = byId("evidence");
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g;
const EXCUSES = { unsupported: "documented gap", baseline: "in the baseline" };

const visible = (text) => text.replace(INVISIBLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return element;
}

function button(label, onclick) {
  return Object.assign(make("button", "", label), { onclick });
}

// Indents JSON without parsing it, which would round big numbers and drop repeated keys.
function indented(text) {
  if (!/^[{[]/.test(text) || text.includes("\n")) return text;
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(Math.max(0, Math.min(depth, 20)));
  return text.replace(/"(?:[^"\\]|\\.)*"?|\{\}|\[\]|[{}[\]]|[,:] ?/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + newline();
    if (token === "}" || token === "]") return depth--, newline() + token;
    return token[0] === "," ? "," + newline() : token[0] === ":" ? ": " : token;
  });
}

function findingView(finding, requirement, showEvent) {
  const level = make("span", "level", EXCUSES[finding.excused] ?? finding.level);
  const values = ["required", "got"].filter((name) => finding[name] !== null);
  return make("div", `finding ${finding.excused ? "excused" : finding.level}`,
    make("h3", "", level, " ", make("code", "", finding.requirement)),
    make("p", "", finding.message),
    finding.where && make("p", "", make("code", "", finding.where), showEvent && button("Show event", showEvent)),
    values.length && make("dl", "", ...values.flatMap((name) => [
      make("dt", "", name), make("dd", "", make("code", "", finding[name])),
    ])),
    requirement && make("p", "quiet", `${requirement.text} (${requirement.source})`),
    requirement?.unsupported && make("p", "quiet", `Documented as unsupported: ${requirement.unsupported}`));
}

function headersView(headers) {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return lines.length && make("details", "", make("summary", "quiet", "Headers"), make("pre", "", lines.join("\n")));
}

function commandView(command) {
  const text = make("pre", "reproduce", command);
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(text);
    const copied = await navigator.clipboard?.writeText(command).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected";
  });
  return [make("h3", "", "Reproduce", copy), text];
}

function timeline(events, findings) {
  const list = make("ol", "events");
  events.forEach((event, index) => {
    const broken = new Set(findings.filter((one) => one.event === index + 1).map((one) => one.requirement));
    const label = broken.size && make("p", "", `Breaks ${[...broken].join(", ")}`);
    const lines = pool[event].replaceAll("\r\n", "\n").trimEnd();
    list.append(make("li", label && "offending", label, make("pre", "", lines || "(not kept)")));
  });
  return list;
}

function exchangeView(exchange, findings, label) {
  const part = (name) => pool[exchange[name]];
  const body = (name) => part(name) && make("pre", "", indented(part(name)));
  return make("div", "exchange",
    make("h3", "", `${label} `, make("code", "", `${part("method")} ${part("path")}`)),
    headersView(part("request_headers")), body("request_body"),
    ...commandView(part("reproduce")),
    make("h3", "", "Response ", make("code", "", String(part("status") || "none"))),
    headersView(part("response_headers")), body("response_body"),
    exchange.events.length && timeline(exchange.events, findings));
}

function showEvidence(id, cell, column) {
  const findings = (cell.findings ?? []).map((index) => pool[index]);
  const { covers, location } = pool[cell.about];
  const requirement = (name) => pool[runs[column].requirements[name]];
  const exchanges = (cell.evidence ?? []).map((exchange, index, all) => exchangeView(
    exchange, findings.filter((one) => one.exchange === index), all.length > 1 ? `Request ${index + 1}` : "Request"));
  const eventShower = (finding) => {
    const event = finding.event && exchanges[finding.exchange]?.querySelector(".events")?.children[finding.event - 1];
    return event && (() => event.scrollIntoView({ block: "center" }));
  };
  byId("evidence-title").textContent = visible(id);
  byId("evidence-about").replaceChildren(
    make("b", `mark ${cell.outcome}`, cell.outcome),
    ...[runs[column].title, location].filter(Boolean).map((words) => ` · ${visible(words)}`));
  byId("evidence-body").replaceChildren(...[
    cell.note && make("pre", "", cell.note),
    ...findings.map((one) => findingView(one, requirement(one.requirement), eventShower(one))),
    ...exchanges,
    covers.length && make("h3", "", "Covers"),
    ...covers.map((name) => make("p", "", make("code", "", name), " ", make("span", "quiet", requirement(name)?.text))),
    !exchanges.length && make("p", "quiet", "The results keep no exchange for this case."),
  ].filter(Boolean));
  if (!panel.open) panel.showModal();
  byId("evidence-body").scrollTop = 0;
}

byId("close").onclick = () => panel.close();
panel.onclick = (event) => event.target === panel && panel.close();
