// The console's HTTP API.

let csrfToken = "";

// Numbers that a double cannot hold keep their spelling, so that a schema is shown as it was sent.
function keepDigits(key, value, context) {
  const inexact = typeof value === "number" && context?.source.length > 15 && context.source !== String(value);
  return inexact ? JSON.rawJSON(context.source) : value;
}

export const parseExactly = (text) => JSON.parse(text, keepDigits);

/** Throws an Error that has the server's `code` and, for a rejected reply, the index of the faulty `call`. */
export async function ask(method, path, body, parse = JSON.parse) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": csrfToken };
  let response, content;
  try {
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
    content = parse(await response.text());
  } catch {
    throw Object.assign(new Error("The server did not answer."), { code: "unreachable" });
  }
  if (content.error?.code === "signed_out") location.reload();
  if (!response.ok) throw Object.assign(new Error(), content.error);
  csrfToken = content.csrf_token ?? csrfToken;
  return content;
}

export const askExactly = (path) => ask("GET", path, undefined, parseExactly);
