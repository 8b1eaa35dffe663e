// What page_data.py put into the page, and the small tools that the other scripts share.
// What a target sent reaches the page only as text nodes.

/**
 * @typedef {object} Finding
 * @property {string} requirement
 * @property {string} level
 * @property {string} harm
 * @property {string} message
 * @property {string} where
 * @property {string} cause
 * @property {boolean} follows
 * @property {number | null} number its cause's place in the page's list
 * @property {number} exchange
 * @property {number | null} event
 * @property {string | null} required
 * @property {string | null} got
 * @property {"unsupported" | "baseline" | null} excused
 *
 * @typedef {{text: string, source: string, unsupported?: string, effect?: string, harm?: string}} Requirement
 * @typedef {{events: number[], upstream?: Exchange} & Record<string, number>} Exchange numbers are places in the pool
 * @typedef {{id: string, via: string, outcome: string, note: string, findings: number[], about: number,
 *   evidence: Exchange[], words?: string}} Case
 * @typedef {{name: string, topic: string, api: string, works: string[], differs: boolean, cells: Case[][]}} Row
 * @typedef {{title: string, in: Record<number, {id: string, issue: string}>}} Cause
 * @typedef {{title: string, requirements: Record<string, number>}} Run
 * @typedef {Record<string, string>} State the parameters in the address
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{outcomes: string[], runs: Run[], causes: Cause[], rows: Row[], pool: any[]}} */
export const { outcomes, runs, causes, rows, pool } = JSON.parse(byId("data").textContent ?? "");

const INVISIBLE = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/**
 * Escapes as Python does, so that a name reads the same here and in the plain HTML.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(INVISIBLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    if (character === "\r") return "\\r";
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** @type {(shown: Case) => Finding[]} */
export const findingsOf = (shown) => shown.findings.map((index) => pool[index]);

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string | false | 0 | null | undefined)} children those that are not truthy are left out
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function button(label, onclick, className = "") {
  return Object.assign(make("button", className, label), { onclick });
}

/**
 * A button that copies text. Where the browser refuses, it shows the text, selected.
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const copy = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      const shown = make("pre", "copied", text);
      copy.replaceWith(shown);
      getSelection()?.selectAllChildren(shown);
    }
  });
  copy.onblur = () => copy.replaceChildren(label);
  return copy;
}
