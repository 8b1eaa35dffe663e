"""Rules on tool definitions, and on the choice among them."""

import re
from collections.abc import Sequence
from typing import Any

from wetcheck_server.errors import clip, invalid
from wetcheck_server.rules import arguments, numbers, schema
from wetcheck_server.settings import Limits
from wetcheck_server.turn import Tool, Turn

_NAME = re.compile(r"[A-Za-z0-9_-]+")
_DOTTED_NAME = re.compile(r"[A-Za-z0-9_.:-]+")


def validate_definition(turn: Turn, tool: Tool, param: str) -> None:
    limits, wire_format = turn.limits, turn.format
    vendors_longest = wire_format.vendor_longest_tool_name if turn.persona.has("full_schema") else None
    for name in filter(lambda name: name is not None, (tool.name, tool.namespace)):
        check_name(
            name or "", vendors_longest or wire_format.longest_tool_name, turn.persona.has("dotted_names"), param
        )
    for description in (tool.description, tool.namespace_description or ""):
        check_description(description, limits.description_bytes, param)
    if tool.kind == "custom":
        check_format(tool.format or {"type": "text"}, param)
        check_grammar_size((tool.format or {}).get("definition"), limits.grammar_bytes, param)
    elif (text := bytes(tool.parameters)) != b"null":
        validate_schema(turn, text, tool.strict, f"function '{tool.name}'", param)


def validate_schema(turn: Turn, text: bytes, strict: bool, owner: str, param: str) -> None:
    try:
        root = numbers.read_exact(text)
        if type(root) is not dict:
            raise ValueError("it must be a JSON object")
        schema.check_size(root, turn.limits.schema_bytes)
        schema.check_root(root)
        if not turn.persona.has("full_schema"):
            schema.validate_subset(root, turn.limits)
        arguments.require_valid(text)
        if strict:
            allows_optional = turn.persona.has("full_schema") and turn.format.vendor_strict_allows_optional
            schema.check_strict(root, all_required=not allows_optional)
    except (ValueError, RecursionError) as error:
        cause = clip(error, 400)
        raise invalid(f"Invalid schema for {owner}: {cause}.", param, "invalid_function_parameters") from None


def validate_list(tools: Sequence[Tool], limits: Limits) -> None:
    check_count(len(tools), limits.tools)
    check_distinct(tools)


def check_name(name: str, longest: int, dotted: bool, param: str) -> None:
    if len(name) > longest or not (_DOTTED_NAME if dotted else _NAME).fullmatch(name):
        raise invalid(f"The name '{clip(name)}' must be 1 to {longest} letters, digits, underscores or dashes.", param)


def check_description(description: str, limit: int, param: str) -> None:
    if len(description.encode()) > limit:
        raise invalid(f"A description is larger than {limit} bytes.", param, "description_too_large")


def check_format(form: dict[str, Any], param: str) -> None:
    grammar = form.get("syntax") in ("lark", "regex") and isinstance(form.get("definition"), str) and form["definition"]
    if form.get("type") != "text" and not (form.get("type") == "grammar" and grammar):
        raise invalid("A custom format is text, or a grammar with the syntax lark or regex and a definition.", param)


def check_grammar_size(grammar: Any, limit: int, param: str) -> None:
    if isinstance(grammar, str) and len(grammar.encode()) > limit:
        raise invalid(f"A grammar is larger than {limit} bytes.", param, "grammar_too_large")


def check_count(count: int, limit: int) -> None:
    if count > limit:
        raise invalid(f"{count} tools were given, and the limit is {limit}.", "tools", "too_many_tools")


def check_distinct(tools: Sequence[Tool]) -> None:
    seen = set()
    for tool in tools:
        if (tool.namespace, tool.name) in seen:
            raise invalid(f"The tool '{tool.full_name}' is defined twice.", "tools", "duplicate_tool")
        seen.add((tool.namespace, tool.name))


def check_choice(turn: Turn) -> None:
    if turn.tool_choice == "required" and not turn.tools:
        raise invalid("'tool_choice' demands a call, but no tools were given.", "tool_choice", "invalid_tool_choice")
    if turn.tool_choice == "named" and turn.tool(turn.named_tool or "") is None:
        message = f"'tool_choice' names '{clip(turn.named_tool)}', which is not a top-level tool."
        raise invalid(message, "tool_choice", "invalid_tool_choice")
