// Shows a caller's images and files. Nothing is fetched, and no file is opened inside the console's origin.

import { $, button, element } from "./dom.js";

const SHOWN_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

function showFullSize(/** @type {string} */ src) {
  const dialog = /** @type {HTMLDialogElement} */ ($("#full-size"));
  $("div", dialog).replaceChildren(
    element("img", { src, alt: "The image at full size", onclick: () => dialog.close() }),
  );
  dialog.showModal();
}

export function picture(/** @type {Picture} */ { media_type: type = "", data, url }) {
  if (url) return element("p.quiet", {}, `An image at ${url} (not fetched)`);
  if (!SHOWN_IMAGES.includes(type)) return element("p.quiet", {}, `An image of type ${type}`);
  const src = `data:${type};base64,${data}`;
  return button(element("img", { src, alt: "Image from the caller" }), () => showFullSize(src), ".picture");
}

/** A link that saves a file which came in base64. One that came as a URL or an id is only named. */
export function fileLink(/** @type {Attachment} */ { media_type: type, data, title }) {
  if (!/^[A-Za-z0-9+/=\s]+$/.test(data)) return element("p.quiet", {}, `${data.slice(0, 2000)} (not fetched)`);
  const isPdf = type === "application/pdf";
  const name = title || "document";
  const download = isPdf && !/\.pdf$/i.test(name) ? `${name}.pdf` : name;
  const href = `data:${isPdf ? type : "application/octet-stream"};base64,${data}`;
  return element("a", { href, download }, `Download ${download}`);
}
