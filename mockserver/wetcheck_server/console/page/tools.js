// The caller's tools, as a list that can be searched.

import { fullName, passage } from "./conversation.js";
import { button, chip, element, plural } from "./dom.js";

const SHOWN_OTHERWISE =
  "type description title properties required items additionalProperties $ref anyOf oneOf allOf".split(" ");
const MAX_NESTING = 4;
const MAX_STEPS = 2000;

/** The rows that describe a tool's parameters. References can multiply them, so the work has a limit. */
function parameterRows(/** @type {Schema} */ root) {
  let steps = 0;

  /** @type {(schema: Schema, depth?: number) => Schema} */
  function resolved(schema, depth = 0) {
    const { $ref, allOf, ...own } = { ...schema };
    if (depth > MAX_NESTING || steps++ > MAX_STEPS) return own;
    const path = typeof $ref === "string" && $ref.startsWith("#") ? $ref.split("/").slice(1) : undefined;
    const target = path?.reduce((node, name) => node?.[name.replaceAll("~1", "/").replaceAll("~0", "~")], root);
    return Object.assign({}, ...[target, allOf].flat().map((part) => part && resolved(part, depth + 1)), own);
  }

  /** @type {(schema: Schema) => Schema[]} */
  const choicesOf = (schema) => [schema.anyOf ?? schema.oneOf ?? []].flat().map((choice) => resolved(choice));

  /** @type {(schema: Schema, depth?: number) => string} */
  function typeOf(schema, depth = 0) {
    if (depth > MAX_NESTING) return "…";
    const choices = choicesOf(schema).map(
      (choice) => typeOf(choice, depth + 1) + (choice.enum ? ` ${JSON.stringify(choice.enum)}` : ""),
    );
    const type = [schema.type ?? (choices.length ? choices : "any")].flat().join(" or ");
    return schema.items ? `${type} of ${typeOf(resolved(schema.items), depth + 1)}` : type;
  }

  /** @type {(schema: Schema, prefix: string, depth: number) => import("./dom.js").Child[]} */
  function rows(schema, prefix, depth) {
    if (depth > MAX_NESTING || steps > MAX_STEPS) return [];
    const own = Object.entries(schema.properties ?? {}).flatMap(([key, written]) => {
      const [name, property] = [prefix ? `${prefix}.${key}` : key, resolved(written)];
      const constraints = Object.entries(property).filter(([word]) => !SHOWN_OTHERWISE.includes(word));
      const facts = [typeOf(property), ...constraints.map(([word, value]) => `${word} ${JSON.stringify(value)}`)];
      if (!schema.required?.includes?.(key)) facts.unshift("optional");
      return [
        element("dt", {}, element("code", {}, name), element("span.quiet", {}, facts.join(" · "))),
        property.description && element("dd", {}, passage(String(property.description))),
        ...rows(property, name, depth + 1),
      ];
    });
    const items = schema.items ? rows(resolved(schema.items), `${prefix}[]`, depth + 1) : [];
    return [...own, ...items, ...choicesOf(schema).flatMap((choice) => rows(choice, prefix, depth + 1))];
  }

  return rows(resolved(root), "", 0);
}

export const folded = (/** @type {string} */ title, /** @type {unknown} */ value) =>
  element("details", {}, element("summary", {}, title), element("pre", {}, JSON.stringify(value, null, 2)));

/** What an operator needs in order to write a call. */
export function toolInput(/** @type {Tool} */ tool) {
  if (tool.kind === "function") {
    const rows = parameterRows(tool.parameters);
    const list = rows.length ? element("dl.parameters", {}, rows) : element("p.quiet", {}, "No named parameters.");
    return [list, tool.parameters && folded(tool.strict ? "Schema (strict)" : "Schema", tool.parameters)];
  }
  if (!tool.format?.definition) return [element("p.quiet", {}, "Takes any text, exactly as you write it.")];
  return [
    element("p.quiet", {}, `The caller expects this ${tool.format.syntax} grammar. It is not checked here.`),
    passage(tool.format.definition, { code: true }),
  ];
}

function toolRow(/** @type {Tool} */ tool, /** @type {false | (() => void)} */ call) {
  const summary = element(
    "summary",
    {},
    element("code.name", {}, tool.name),
    tool.kind === "custom" && chip("custom"),
    element("span.quiet.start", {}, tool.description.slice(0, 200)),
  );
  const about = element("div.about", {}, tool.description && passage(tool.description), toolInput(tool));
  const caller = call && Object.assign(button("Call", call, ".calls"), { ariaLabel: `Call ${fullName(tool)}` });
  return element("li.tool", {}, element("details", {}, summary, about), caller);
}

/** `callerOf(tool)` gives the action of that tool's Call button, or nothing where no call is permitted. */
export function toolList(
  /** @type {Tool[]} */ tools,
  /** @type {(tool: Tool) => false | (() => void)} */ callerOf = () => false,
) {
  const rows = tools.map((tool) => ({ tool, call: callerOf(tool), node: toolRow(tool, callerOf(tool)) }));
  const groups = [...Map.groupBy(rows, ({ tool }) => tool.namespace)].map(([namespace, members]) => {
    const advice = members[0].tool.namespace_description;
    const heading = namespace && element("h3", {}, "Namespace ", element("code", {}, namespace));
    const list = element(
      "ul",
      {},
      members.map(({ node }) => node),
    );
    return element("div.namespace", {}, heading, advice && element("div.quiet.small", {}, passage(advice)), list);
  });
  const search = element("input", { type: "search", ariaLabel: "Find a tool", placeholder: "Find a tool" });
  const wanted = () => search.value.trim().toLowerCase();
  const named = (/** @type {{tool: Tool}} */ { tool }) => fullName(tool).toLowerCase().includes(wanted());
  const filter = () => {
    // Descriptions count only when no name matches: they mention other tools all the time.
    const matches = rows.some(named)
      ? named
      : (/** @type {{tool: Tool}} */ { tool }) => tool.description.toLowerCase().includes(wanted());
    for (const row of rows) row.node.hidden = !matches(row);
  };
  search.oninput = filter;
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const shown = rows.filter(({ node, call }) => !node.hidden && call);
    const best = shown.find(({ tool }) => fullName(tool).toLowerCase() === wanted()) ?? shown[0];
    if (!best?.call) return;
    best.call();
    search.value = "";
    filter();
  };
  const heading = element("div.row", {}, element("h2", {}, plural(tools.length, "tool")), search);
  return element("section.tools", { ariaLabel: "Tools" }, heading, element("p.limit.quiet.small", {}), groups);
}
