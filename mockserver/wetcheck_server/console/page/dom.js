// Builds elements. Strings only ever become text nodes, so no caller's text is read as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter(Boolean);

/** `element("button.primary", {onclick}, "Send")`. Children that are false, null or empty are left out. */
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const button = (label, onclick, classes = "") => element(`button${classes}`, { type: "button", onclick }, label);

export const chip = (text, tone) => element(tone ? `span.chip.${tone}` : "span.chip", {}, text);

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const blank = (title, text) => element("div.blank", {}, element("h2", {}, title), element("p.quiet", {}, text));

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 4000);
}
