"""Templates over the request: the expressions and `if` blocks of Jinja, with no loops, calls or attributes.

With these limits, the work is in proportion to the template's size, and every value has a bounded size.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from jinja2 import StrictUndefined, Template, TemplateError, Undefined, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from wetcheck_io.yamlfile import suggestion
from wetcheck_server.script.credentials import is_secret
from wetcheck_server.script.request import Request

MAX_NODES = 500
MAX_CHARACTERS = 1024 * 1024

_FIELDS = ("user", "system", "earlier", "model", "api", "turn", "step", "tools", "tool_result")
_NAMES = (*_FIELDS, "tool_results", "messages", "headers", "match")
_ALLOWED = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.List, nodes.Getattr, nodes.Getitem, nodes.Slice),
    *(nodes.Filter, nodes.Keyword, nodes.Test, nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand),
    *(nodes.And, nodes.Or, nodes.Not, nodes.Neg, nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod),
)
_BUILT_IN = ("upper", "lower", "title", "capitalize", "trim", "length", "first", "last", "default", "int", "float")


def _check_length(length: int) -> None:
    if length > MAX_CHARACTERS:
        raise ValueError(f"it makes more than {MAX_CHARACTERS:,} characters")


def _join(items: Any, separator: str = "") -> str:
    texts = list(map(str, items))
    _check_length(sum(map(len, texts)) + len(texts) * len(separator))
    return separator.join(texts)


def _replace(text: str, old: str, new: str) -> str:
    _check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _to_json(value: Any) -> str:
    text = msgspec.json.encode(str(value) if isinstance(value, Undefined) else value).decode()
    _check_length(len(text))
    return text


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("+", "*", "%"))

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except (TypeError, LookupError):
            return self.undefined(obj=obj, name=argument)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if not all(isinstance(side, int | float) and abs(side) < 1e100 for side in (left, right)):
            raise ValueError(f"`{operator}` takes numbers below 1e100; convert text with `| int`")
        return super().call_binop(context, operator, left, right)


_SANDBOX = _Sandbox(undefined=StrictUndefined, keep_trailing_newline=True, optimized=False)
_OWN: dict[str, Callable[..., Any]] = {"join": _join, "replace": _replace, "tojson": _to_json}
_SANDBOX.filters = {name: _SANDBOX.filters[name] for name in _BUILT_IN} | _OWN | {"fromjson": msgspec.json.decode}
_SANDBOX.tests = {name: _SANDBOX.tests[name] for name in ("defined", "undefined", "none", "string", "number")}


def check(source: str) -> str:
    """Raises ValueError for a template that is not allowed, and otherwise returns it."""
    try:
        found = list(_SANDBOX.parse(source).find_all(nodes.Node)) if "{" in source else []
    except (TemplateError, RecursionError) as error:
        raise ValueError(f"bad template: {error}") from None
    if len(found) > MAX_NODES:
        raise ValueError(f"the template has more than {MAX_NODES} parts")
    for node in found:
        if not isinstance(node, _ALLOWED):
            raise ValueError(f"a template has expressions, filters and `if`, and no `{type(node).__name__.lower()}`")
        if isinstance(node, nodes.List) and not all(isinstance(item, nodes.Const) for item in node.items):
            raise ValueError("a list in a template holds constants only")
        for kind, known in ((nodes.Name, _NAMES), (nodes.Filter, _SANDBOX.filters), (nodes.Test, _SANDBOX.tests)):
            if isinstance(node, kind) and (name := vars(node)["name"]) not in known:
                raise ValueError(f"unknown {kind.__name__.lower()} `{name}` in a template{suggestion(name, known)}")
    return source


def variables(request: Request, groups: Mapping[str | int, str]) -> dict[str, Any]:
    return {name: getattr(request, name) for name in _FIELDS} | {
        "tool_results": [result.text for result in request.results],
        "messages": [{"role": message.role, "text": message.text} for message in request.messages],
        "headers": {name: value for name, value in request.headers.items() if not is_secret(name)},
        "match": groups,
    }


def render(source: str, values: Mapping[str, Any]) -> str:
    """Raises ValueError."""
    parts, length = [], 0
    try:
        for part in _compiled(source).generate(values):
            parts.append(part)
            _check_length(length := length + len(part))
    except Exception as error:  # an expression can fail in any way that Python can
        raise ValueError(f"the template failed: {error}") from None
    return "".join(parts)


@lru_cache(maxsize=1024)
def _compiled(source: str) -> Template:
    return _SANDBOX.from_string(source)
