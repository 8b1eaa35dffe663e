"""The options of a run as click options. `pytest --wetcheck` parses its own through them too."""

import os
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

import click

from wetcheck.planning.options import SPECS, Options, Spec
from wetcheck_io.errors import InputError

_TYPES: dict[type, Any] = {int: click.IntRange(1, 1000), float: click.FloatRange(0, 86400, min_open=True)}
_WORDS_FOR_THE_URL = ("URL", "BASE", "APIBASE", "APIURL", "TARGET", "TARGETURL", "SERVERURL", "ENDPOINT")


class _Listed(click.types.StringParamType):
    def __init__(self, separator: str) -> None:
        self._separator = separator

    def split_envvar_value(self, rv: str) -> list[str]:
        return rv.split(self._separator)


def parameters(only: Collection[str] | None = None) -> list[click.Parameter]:
    return [
        click.Option(
            [f"--{spec.flag}"],
            envvar=spec.variable,
            help=spec.text,
            **({"is_flag": True} if spec.kind is bool else {"type": _type_of(spec)}),
            metavar=spec.metavar or None,
            multiple=spec.kind is tuple,
        )
        for spec in SPECS
        if only is None or spec.name in only
    ]


def _type_of(spec: Spec) -> Any:
    # The plan checks this size, because a profile can give it too.
    return click.IntRange(0) if spec.name == "prompt_tokens" else _TYPES.get(spec.kind, _Listed(spec.separator))


def options_from(values: dict[str, Any]) -> Options:
    if "base_url" in values and values["base_url"] is None:
        _check_that_embedded_is_meant(values)
    return Options(**{name: value for name, value in values.items() if value is not None})


def misspelt_variables() -> Iterator[tuple[str, str]]:
    """Each variable that we do not read and that looks like one that we do, with that one."""
    known = {_essence(spec.variable): spec.variable for spec in SPECS}
    unset = {essence: variable for essence, variable in known.items() if variable not in os.environ}
    for name in sorted(os.environ.keys() - known.values()):
        if get_close_matches(name.upper()[:8], ["WETCHECK"], cutoff=0.8) and os.environ[name]:
            essence = "BASEURL" if _essence(name) in _WORDS_FOR_THE_URL else _essence(name)
            if close := get_close_matches(essence, unset, 1, cutoff=0.85):
                yield name, unset[close[0]]


def _essence(variable: str) -> str:
    """Without its first word and its punctuation."""
    return re.sub(r"^WETCHECK|^[A-Z]+_|[_-]", "", variable.upper())


def _check_that_embedded_is_meant(values: dict[str, Any]) -> None:
    """The embedded server passes. So a missing URL must not go unnoticed where another target is meant."""
    advice = "give the target's URL with --base-url or WETCHECK_BASE_URL"
    # click treats an empty variable as unset, and a missing CI secret gives one.
    if os.environ.get("WETCHECK_BASE_URL") == "":
        raise InputError(f"WETCHECK_BASE_URL is empty; {advice}, or unset it to judge the embedded server")
    for name, meant in misspelt_variables():
        if meant == "WETCHECK_BASE_URL":
            raise InputError(f"{name} is set, but is no variable of wetcheck's; {advice}")
    given = [name for name in ("api_key", "other_api_key", "control_token") if values.get(name)]
    # These two are ways to try the embedded server.
    given += ["operator"] * ((values.get("operator") or "control").strip().lower() not in ("control", "model"))
    if given:
        raise InputError(f"--{given[0].replace('_', '-')} needs a target of your own; {advice}")
