// Finds places in the JSON text that an operator has written.

const TOKEN = /"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** Each value that is not a list or an object: its JSON Pointer, and where it starts and ends without its quotes. */
function* values(/** @type {string} */ text) {
  const path = /** @type {(string | number)[]} */ ([]);
  let previous = "";
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const step = path.at(-1);
    if (token === "{" || token === "[") path.push(token === "{" ? "" : 0);
    else if (token === "}" || token === "]") path.pop();
    else if (token === "," && typeof step === "number") path[path.length - 1] = step + 1;
    else if (token !== "," && token !== ":") {
      const quote = token.startsWith('"') ? 1 : 0;
      if (typeof step === "string" && previous !== ":") path[path.length - 1] = quote ? JSON.parse(token) : token;
      else {
        const pointer = path.map((name) => `/${`${name}`.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
        yield { pointer, place: [index + quote, index + token.length - quote] };
      }
    }
    previous = token;
  }
}

/** `text` must be valid JSON. */
export const firstValue = (/** @type {string} */ text) => values(text).next().value?.place;

/** The value that a rejection such as "at /plan/2/status: ..." is about. For a list or an object, its first value. */
export function rejectedValue(/** @type {string} */ text, /** @type {string} */ message) {
  const wanted = / at (\/.*?): /.exec(message)?.[1];
  return [...values(text)].find(({ pointer }) => `${pointer}/`.startsWith(`${wanted}/`))?.place;
}

/** Says where the text stops being JSON. Browsers give a position, a line and a column, or neither. */
export function syntaxProblem(/** @type {string} */ text) {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    const { message } = /** @type {SyntaxError} */ (error);
    const [, line, column] = (/line (\d+) column (\d+)/.exec(message) ?? []).map(Number);
    const before = line ? text.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, column - 1) : null;
    const at = before ?? Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
    return { message: `The arguments are not valid JSON. ${message}`, selection: [at, at] };
  }
}
