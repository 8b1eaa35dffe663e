"""YAML ends `Order #12` at the `#`. This tells such text from a real comment, as far as that can be done."""

from wetcheck_io.errors import InputError
from wetcheck_io.yamltree import Node

# People write sentences under these keys, in scripts, scenarios and profiles.
_PROSE = {
    *("reply", "template", "text", "thinking", "refusal", "message", "input", "arguments", "title", "description"),
    *("user", "system", "earlier", "tool_result", "equals", "contains", "regex"),
}


def check(name: str, node: Node, field: str, any_value: bool) -> list[str]:
    """For text before ` #`. Raises InputError if it was cut, and returns a warning if it may have been."""
    in_prose = any_value or field in _PROSE
    first = node.comment.lstrip(" ").lstrip("#")[:1].strip()
    # The text before the comment may be a key, so it is not shown.
    advice = "put text that holds a `#` in quotes, or two spaces before a comment"
    message = f"{name}:{node.line}: `{node.comment.strip()[:80]}` is read as a comment; {advice}"
    if first.isdigit() or (first and in_prose):
        raise InputError(message)
    return [message] if in_prose else []
