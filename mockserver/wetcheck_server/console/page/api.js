// The console's HTTP API.

import { changed, state } from "./state.js";

const PATIENCE_MILLISECONDS = 20_000;

let csrfToken = "";

/** It has the server's `code`, or `unreachable`. For a rejected reply, `call` is the index of the faulty call. */
export class Failure extends Error {
  code = "unreachable";
  /** @type {number | undefined} */
  call;
}

/**
 * Numbers that a double cannot hold keep their spelling, so that a schema is shown as it was sent.
 * @type {(key: string, value: unknown, context?: {source: string}) => unknown}
 */
function keepDigits(_key, value, context) {
  const inexact = typeof value === "number" && context && context.source.length > 15 && context.source !== `${value}`;
  return inexact ? JSON.rawJSON(context.source) : value;
}

export const parseExactly = (/** @type {string} */ text) => JSON.parse(text, keepDigits);

/**
 * Throws a Failure. Only the wait for the start of the response is limited, as a large one may come slowly.
 * @type {(method: string, path: string, body?: object, parse?: (text: string) => any) => Promise<any>}
 */
export async function ask(method, path, body, parse = JSON.parse) {
  const token = csrfToken;
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": token };
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), PATIENCE_MILLISECONDS);
  let content;
  try {
    const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal: giveUp.signal });
    clearTimeout(timer);
    content = parse(await response.text());
    if (!response.ok && !content.error?.message) throw new Error("a proxy's own page");
  } catch {
    throw new Failure("The server did not answer.");
  }
  csrfToken = content.csrf_token ?? csrfToken;
  if (!content.error?.message) return content;
  if (content.error.code === "csrf") {
    await ask("GET", "session"); // another tab may have signed in anew, which changes the token
    if (csrfToken !== token) return ask(method, path, body, parse);
  }
  if (content.error.code === "signed_out") {
    state.session = null;
    changed();
  }
  throw Object.assign(new Failure(), content.error);
}

export const askExactly = (/** @type {string} */ path) => ask("GET", path, undefined, parseExactly);

/** The handle makes sure that the path never leads to a later request with the same id. */
export const pathOf = (/** @type {Item} */ { summary }, rest = "") =>
  `requests/${summary.id}${rest}?handle=${summary.handle}`;

/** For a `catch`: anything but a Failure is a fault of the page, and is thrown on. */
export function asFailure(/** @type {unknown} */ error) {
  if (error instanceof Failure) return error;
  throw error;
}
