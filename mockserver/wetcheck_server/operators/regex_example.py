"""Makes up a short text that a regular expression matches. The expression is parsed, and never run."""

import re
import string
import warnings
from importlib import import_module
from typing import Any

_parser = import_module("re._parser")  # the standard library has no public parser

_LONGEST = 10_000
_ALPHABET = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + " "
_CATEGORIES = {"DIGIT": string.digits, "SPACE": " ", "WORD": string.ascii_letters + string.digits + "_"}


def matching(pattern: str, repeats: int = 1) -> str:
    """An open repetition runs `repeats` times. Lookarounds and back references are passed over, so it can miss."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _text(_parser.parse(pattern), min(repeats, _LONGEST))
    except (re.error, RecursionError, OverflowError):
        return ""


def _text(nodes: Any, repeats: int) -> str:
    text = ""
    for operator, value in nodes:
        match operator.name:
            case "LITERAL":
                text += chr(value)
            case "ANY":
                text += "a"
            case "NOT_LITERAL":
                text += "b" if value == ord("a") else "a"
            case "IN":
                text += _member(value)
            case "BRANCH":
                text += _text(value[1][0], repeats)
            case "SUBPATTERN":
                text += _text(value[3], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = value
                once = _text(inner, repeats)
                text += once * min(max(least, min(repeats, most)), _LONGEST // (len(once) or 1))
        if len(text) > _LONGEST:
            break
    return text.encode(errors="replace").decode()


def _member(members: Any) -> str:
    operator, value = members[0]
    own = chr(value) if operator.name == "LITERAL" else chr(value[0]) if operator.name == "RANGE" else ""
    negated = operator.name == "NEGATE"
    fitting = (letter for letter in own + _ALPHABET if negated != any(_has(member, letter) for member in members))
    return next(fitting, "")


def _has(member: Any, letter: str) -> bool:
    operator, value = member
    if operator.name == "RANGE":
        return bool(value[0] <= ord(letter) <= value[1])
    if operator.name == "CATEGORY":
        return (letter in _CATEGORIES[value.name.rpartition("_")[2]]) != ("NOT" in value.name)
    return bool(value == ord(letter))
