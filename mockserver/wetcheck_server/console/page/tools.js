// The caller's tools, as a list that can be searched.

import { fullName, passage } from "./conversation.js";
import { button, chip, element, plural } from "./dom.js";

const NOT_CONSTRAINTS = ["type", "description", "title", "properties", "required", "items", "additionalProperties"];
const MAX_NESTING = 4;

function typeOf(schema) {
  const type = [schema.type ?? "any"].flat().join(" or ");
  return schema.items?.type ? `${type} of ${typeOf(schema.items)}` : type;
}

function parameterRows(schema, prefix = "", depth = 0) {
  if (!schema || depth > MAX_NESTING) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const constraints = Object.entries(property).filter(([word]) => !NOT_CONSTRAINTS.includes(word));
    const facts = [typeOf(property), ...constraints.map(([word, value]) => `${word} ${JSON.stringify(value)}`)];
    if (!schema.required?.includes(name)) facts.unshift("optional");
    return [
      element("dt", {}, element("code", {}, prefix + name), element("span.quiet", {}, facts.join(" · "))),
      property.description && element("dd", {}, passage(String(property.description))),
      ...parameterRows(property, `${prefix}${name}.`, depth + 1),
      ...parameterRows(property.items, `${prefix}${name}[].`, depth + 1),
    ];
  });
}

export const folded = (title, value) =>
  element("details", {}, element("summary", {}, title), element("pre", {}, JSON.stringify(value, null, 2)));

/** What an operator needs in order to write a call. */
export function toolInput(tool) {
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

function toolRow(tool, call) {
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
export function toolList(tools, callerOf = () => null) {
  const rows = tools.map((tool) => ({ tool, node: toolRow(tool, callerOf(tool)) }));
  const groups = [...Map.groupBy(rows, ({ tool }) => tool.namespace)].map(([namespace, members]) => {
    const advice = members[0].tool.namespace_description;
    const heading = namespace && element("h3", {}, "Namespace ", element("code", {}, namespace));
    const list = element("ul", {}, members.map(({ node }) => node));
    return element("div.namespace", {}, heading, advice && element("div.quiet.small", {}, passage(advice)), list);
  });
  const search = element("input", { type: "search", ariaLabel: "Find a tool", placeholder: "Find a tool" });
  const wanted = () => search.value.trim().toLowerCase();
  const named = ({ tool }) => fullName(tool).toLowerCase().includes(wanted());
  search.oninput = () => {
    // Descriptions count only when no name matches: they mention other tools all the time.
    const matches = rows.some(named) ? named : ({ tool }) => tool.description.toLowerCase().includes(wanted());
    for (const row of rows) row.node.hidden = !matches(row);
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const shown = rows.filter(({ node }) => !node.hidden && node.querySelector(".calls"));
    const best = shown.find(({ tool }) => fullName(tool).toLowerCase() === wanted()) ?? shown[0];
    best?.node.querySelector(".calls").click();
    if (best) search.value = "";
    search.oninput();
  };
  const heading = element("div.row", {}, element("h2", {}, plural(tools.length, "tool")), search);
  return element("section.tools", { ariaLabel: "Tools" }, heading, groups);
}
