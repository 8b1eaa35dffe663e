"""The options of a run as click options. `pytest --wetcheck` parses its own through them too."""

import os
from collections.abc import Collection
from typing import Any

import click

from wetcheck.planning.options import SPECS, Options
from wetcheck_io.errors import InputError

_TYPES: dict[type, Any] = {int: click.IntRange(1, 1000), float: click.FloatRange(0, 86400, min_open=True)}


class _Listed(click.types.StringParamType):
    envvar_list_splitter = ","


def parameters(only: Collection[str] | None = None) -> list[click.Parameter]:
    return [
        click.Option(
            [f"--{spec.flag}"],
            envvar=spec.variable,
            help=spec.text,
            **({"is_flag": True} if spec.kind is bool else {"type": _TYPES.get(spec.kind, _Listed())}),
            metavar=spec.metavar or None,
            multiple=spec.kind is tuple,
        )
        for spec in SPECS
        if only is None or spec.name in only
    ]


def options_from(values: dict[str, Any]) -> Options:
    # click treats an empty variable as unset. With a CI secret missing, the embedded server would be judged, and pass.
    if "base_url" in values and values["base_url"] is None and os.environ.get("WETCHECK_BASE_URL") == "":
        raise InputError(
            "WETCHECK_BASE_URL is empty; give it the target's URL, or unset it to judge the embedded server"
        )
    return Options(**{name: value for name, value in values.items() if value is not None})
