"""YAML ends `Order #12` at the `#`. This tells such text from a real comment, as far as that can be done."""

from wetcheck_io.errors import InputError
from wetcheck_io.yamltree import Node

# People write sentences under these keys, in scripts, scenarios and profiles.
_PROSE = {
    *("reply", "template", "text", "thinking", "refusal", "message", "input", "arguments", "title", "description"),
    *("user", "system", "earlier", "tool_result", "equals", "contains", "regex"),
    *("assistant", "content", "instructions", "output", "prompt"),
}
# These hold a name or one of a few words, also inside a request body, which may hold anything.
_NAMES = {"model", "name", "namespace", "type", "role", "tool_choice", "tools", "after_call", "effort", "required"}
_TESTS = ("equals", "contains", "regex")


def subject(outer: str, key: str) -> str:
    """The key that says what a value is. In `model: {contains: gpt}` that is `model`."""
    return outer if key in _TESTS and outer in _NAMES else key


def check(name: str, node: Node, field: str, any_value: bool) -> list[str]:
    """For text before ` #`. Raises InputError if it was cut, and returns a warning if it may have been."""
    first = node.comment.lstrip(" ").lstrip("#")[:1].strip()
    field, text = field.rpartition("/")[2], str(node.value)  # a key may be a JSON pointer
    is_free = any_value and field not in _NAMES
    reads_on = not text or " " in text or (text.isalpha() and first.isdigit())
    in_prose = field in _PROSE or (is_free and reads_on)
    # The text before the comment may be a key, so it is not shown.
    advice = "put text that holds a `#` in quotes, or two spaces before a comment"
    message = f"{name}:{node.line}: `{node.comment.strip()[:80]}` is read as a comment; {advice}"
    if first and in_prose:
        raise InputError(message)
    return [message] if in_prose or (first and is_free) or (first.isdigit() and field == "name") else []
