// The panel that shows one case.
/** @import { Case, Exchange, Finding, Requirement } from "./data.js" */
import { button, byId, causes, copyButton, findingsOf, make, pool, runs, visible } from "./data.js";

export const panel = /** @type {HTMLDialogElement} */ (byId("evidence"));
const EXCUSES = { unsupported: "documented gap", baseline: "in the baseline" };

/**
 * Indents JSON without parsing it, which would round big numbers and drop repeated keys.
 * @param {string} text
 */
function indented(text) {
  if (!/^[{[]/.test(text) || text.includes("\n")) return text;
  let depth = 0;
  /** @param {number} step */
  const newline = (step) => {
    depth += step;
    return `\n${"  ".repeat(Math.max(0, Math.min(depth, 20)))}`;
  };
  return text.replace(/"(?:[^"\\]|\\.)*"?|\{\}|\[\]|[{}[\]]|[,:] ?/g, (token) => {
    if (token === "{" || token === "[") return token + newline(1);
    if (token === "}" || token === "]") return newline(-1) + token;
    if (token[0] === ",") return `,${newline(0)}`;
    return token[0] === ":" ? ": " : token;
  });
}

/**
 * @param {Finding} finding
 * @param {number} column
 * @param {Element | undefined} event the one that the finding is about
 */
function findingView(finding, column, event) {
  /** @type {Requirement | undefined} */
  const requirement = pool[runs[column].requirements[finding.requirement]];
  const issue = finding.number !== null && !finding.follows && causes[finding.number].in[column]?.issue;
  const values = [
    ["required", finding.required],
    ["got", finding.got],
  ].filter(([, value]) => value !== null);
  return make(
    "div",
    `finding ${finding.excused ? "excused" : finding.harm}`,
    make(
      "h3",
      "",
      make("span", "harm", finding.harm),
      " ",
      make("code", "", finding.requirement),
      " ",
      make("span", "level", finding.excused ? EXCUSES[finding.excused] : finding.level),
      issue && copyButton("Copy as an issue", issue),
    ),
    make("p", "", finding.message),
    finding.where &&
      make(
        "p",
        "",
        make("code", "", finding.where),
        event && button("Show event", () => event.scrollIntoView({ block: "center" })),
      ),
    values.length &&
      make(
        "dl",
        "",
        ...values.flatMap(([label, value]) => [make("dt", "", label), make("dd", "", make("code", "", value))]),
      ),
    event && !finding.follows && make("pre", "", event.querySelector("pre")?.textContent),
    finding.follows && make("p", "", "This follows from ", make("code", "", finding.cause)),
    requirement?.harm === finding.harm && requirement.effect && make("p", "", requirement.effect),
    requirement && make("p", "quiet", `${requirement.text} (${requirement.source})`),
    requirement?.unsupported && make("p", "quiet", `Documented as unsupported: ${requirement.unsupported}`),
  );
}

/** @param {Record<string, string>} headers */
function headersView(headers) {
  const lines = Object.entries(headers).map(([header, value]) => `${header}: ${value}`);
  return lines.length && make("details", "", make("summary", "quiet", "Headers"), make("pre", "", lines.join("\n")));
}

/**
 * @param {number[]} events
 * @param {Finding[]} findings
 */
function timeline(events, findings) {
  return make(
    "ol",
    "events",
    ...events.map((event, index) => {
      const broken = new Set(findings.filter((one) => one.event === index + 1).map((one) => one.requirement));
      const label = broken.size && make("p", "", `Breaks ${[...broken].join(", ")}`);
      const lines = pool[event].replaceAll("\r\n", "\n").trimEnd();
      return make("li", label ? "offending" : "", label, make("pre", "", lines || "(not kept)"));
    }),
  );
}

/**
 * @param {Exchange} exchange
 * @param {Finding[]} findings
 * @param {string} label
 * @returns {HTMLElement}
 */
function exchangeView(exchange, findings, label) {
  /** @param {string} key */
  const part = (key) => pool[exchange[key]];
  /** @param {string} key */
  const body = (key) => part(key) && make("pre", "", indented(part(key)));
  return make(
    "div",
    "exchange",
    make("h3", "", `${label} `, make("code", "", `${part("method")} ${part("path")}`)),
    headersView(part("request_headers")),
    body("request_body"),
    part("reproduce") && make("h3", "", "Reproduce", copyButton("Copy", part("reproduce"))),
    part("reproduce") && make("pre", "reproduce", part("reproduce")),
    make("h3", "", "Response ", make("code", "", String(part("status") || "none"))),
    headersView(part("response_headers")),
    body("response_body"),
    exchange.events.length && timeline(exchange.events, findings),
    exchange.upstream && exchangeView(exchange.upstream, [], "The upstream got"),
  );
}

/**
 * @param {Case} shown
 * @param {number} column
 * @param {HTMLElement[]} drivers buttons for the same request through other drivers
 * @param {number} [cause] its findings come first, and the others after the exchanges
 */
export function showEvidence(shown, column, drivers, cause) {
  const findings = findingsOf(shown);
  const ofCause = findings.filter((one) => one.number === cause);
  const first = ofCause.length ? ofCause : findings;
  const others = findings.filter((one) => !first.includes(one));
  /** @type {{covers: string[], location: string}} */
  const about = pool[shown.about];
  const exchanges = shown.evidence.map((exchange, index) =>
    exchangeView(
      exchange,
      first.filter((one) => one.exchange === index),
      shown.evidence[1] ? `Request ${index + 1}` : "Request",
    ),
  );
  /** @param {Finding} one */
  const view = (one) =>
    findingView(one, column, exchanges[one.exchange]?.querySelector(".events")?.children[(one.event ?? 0) - 1]);
  byId("evidence-title").textContent = visible(shown.id);
  byId("evidence-about").replaceChildren(
    make("b", `mark ${shown.outcome}`, shown.outcome),
    ...[runs[column].title, about.location].filter(Boolean).map((words) => ` · ${visible(words)}`),
  );
  const content = make(
    "div",
    "",
    drivers.length && make("p", "drivers", "The same request through ", ...drivers),
    shown.note && make("pre", "", shown.note),
    ...first.map(view),
    ...exchanges,
    others.length && make("h3", "", "Other findings of this case"),
    ...others.map(view),
    about.covers.length && make("h3", "", "Covers"),
    ...about.covers.map((covered) =>
      make(
        "p",
        "",
        make("code", "", covered),
        " ",
        make("span", "quiet", pool[runs[column].requirements[covered]]?.text),
      ),
    ),
    !exchanges.length && make("p", "quiet", "The results keep no exchange for this case."),
  );
  byId("evidence-body").replaceChildren(...content.children);
  if (!panel.open) panel.showModal();
  byId("evidence-body").focus();
  byId("evidence-body").scrollTop = 0;
}
