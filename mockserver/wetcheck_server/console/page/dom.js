// Builds elements. Strings only ever become text nodes, so no caller's text is read as markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child */
/** @typedef {Child | Child[]} Children */
/**
 * @template {string} S
 * @typedef {S extends `${infer Tag}.${string}` ? Tag : S} TagOf
 */

/**
 * @template {HTMLElement} [T=HTMLInputElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
export const $ = (selector, within = document) => /** @type {T} */ (within.querySelector(selector));

const present = (/** @type {Children[]} */ children) => children.flat().flatMap((child) => child || []);

/**
 * `element("button.primary", {onclick}, "Send")`. Children that are false, null or empty are left out.
 * @template {string} S
 * @param {S} selector
 * @param {object} properties
 * @param {Children[]} children
 * @returns {HTMLElementTagNameMap[TagOf<S> & keyof HTMLElementTagNameMap]}
 */
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...present(children));
  return /** @type {never} */ (node);
}

/** What each element was last drawn from. */
const drawnFrom = new WeakMap();

/** Whether `values` differ from those of the last call for this node. */
export function isStale(/** @type {Element} */ node, /** @type {unknown[]} */ ...values) {
  const before = drawnFrom.get(node);
  drawnFrom.set(node, values);
  return before?.length !== values.length || values.some((value, index) => value !== before[index]);
}

export const fill = (/** @type {Element} */ node, /** @type {Children[]} */ ...children) =>
  node.replaceChildren(...present(children));

export function setText(/** @type {Element} */ node, /** @type {string} */ text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<Element, unknown>} */
const keyOf = new WeakMap();

/**
 * Gives `parent` a child for each key. A child that stays is not moved, so it keeps the focus and a click in progress.
 * @template Key
 * @param {Element} parent
 * @param {Key[]} keys
 * @param {(key: Key) => HTMLElement} make
 * @returns {HTMLElement[]}
 */
export function keyed(parent, keys, make) {
  const wanted = new Set(/** @type {unknown[]} */ (keys));
  for (const child of [...parent.children]) if (!wanted.has(keyOf.get(child))) child.remove();
  const kept = new Map([...parent.children].map((child) => [keyOf.get(child), /** @type {HTMLElement} */ (child)]));
  let place = parent.firstElementChild;
  return keys.map((key) => {
    const child = kept.get(key) ?? make(key);
    keyOf.set(child, key);
    if (child === place) place = child.nextElementSibling;
    else parent.insertBefore(child, place);
    return child;
  });
}

/** @type {(label: Children, onclick: (event: MouseEvent) => unknown, classes?: string) => HTMLButtonElement} */
export const button = (label, onclick, classes = "") =>
  element(/** @type {"button"} */ (`button${classes}`), { type: "button", onclick }, label);

export const chip = (/** @type {string} */ text, tone = "") => element("span", { className: `chip ${tone}` }, text);

export const plural = (/** @type {number} */ count, /** @type {string} */ noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const blank = (/** @type {string} */ title, /** @type {string} */ text) =>
  element("div.blank", {}, element("h2", {}, title), element("p.quiet", {}, text));

export const isField = (/** @type {Element | null} */ node) => node?.matches("textarea, input:not([type=checkbox])");
