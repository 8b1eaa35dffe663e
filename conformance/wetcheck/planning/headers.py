"""Reads the headers that the user gives. No message repeats a value, because each may be a secret."""

import os
import re
from collections.abc import Iterable, Mapping

from wetcheck_io.errors import InputError

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
# These describe one request, or some scenario is about them.
_OURS = re.compile(
    r"content-(length|type|encoding)|(transfer|accept)-encoding|connection|idempotency-key|anthropic-version"
)


def read(options: Iterable[str], of_profile: Mapping[str, str]) -> dict[str, str]:
    """By name, in lower case. Each option holds lines of `Name: value`, and replaces the profile's header."""
    given: dict[str, str] = {}
    for line in filter(str.strip, (line for option in options for line in option.splitlines())):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon or not _NAME.fullmatch(name):
            raise InputError("--header takes a name, a colon and a value, as in 'X-Team: blue'")
        if name.lower() in given:
            raise InputError(f"--header {name} is given twice; join its values with a comma")
        given[name.lower()] = _checked(f"--header {name}", name, value)
    for name, value in of_profile.items():
        if name.lower() not in given:
            where = f"the profile's header {name}"
            for variable in _VARIABLE.findall(value):
                if not os.environ.get(variable):
                    raise InputError(f"{where} needs the variable {variable}, which is not set")
            given[name.lower()] = _checked(
                where, name, _VARIABLE.sub(lambda match: os.environ[match[1]], value).strip()
            )
    return given


def _checked(where: str, name: str, value: str) -> str:
    if _OURS.fullmatch(name.lower()):
        raise InputError(f"{where} cannot be given, because the scenarios choose it")
    if not value:
        raise InputError(f"{where} has no value")  # which is what a missing CI secret gives
    if not (_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
        raise InputError(f"{where} holds a character that cannot go in an HTTP header")
    return value
