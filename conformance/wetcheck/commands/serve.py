"""`wetcheck serve`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wetcheck_io.printable import columns

_FILE = click.Path(dir_okay=False, path_type=Path)


def _option(name: str, text: str, **details: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    variable = "WETCHECK_" + name.removeprefix("--").upper().replace("-", "_")
    return click.option(name, help=text, envvar=variable, show_envvar=True, show_default=True, **details)


def _list_faults(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from wetcheck_server.faults import LIBRARY

        click.echo(columns((name, fault.description) for name, fault in LIBRARY.items()))
        context.exit()


@click.command("serve")
@_option("--host", "The address to listen on.", default="127.0.0.1")
@_option("--port", "The port; 0 takes a free one.", type=click.IntRange(0, 65535), default=8080, metavar="N")
@_option("--persona", "The provider to stand in for.", default="wetware")
@_option("--script", "Answer by the rules in this YAML file.", type=_FILE)
@_option("--api-key", "A key that callers may use. Repeat it for several.", multiple=True)
@_option("--control-token", "Serve the control API behind this token.")
@_option("--offline", "Start with nobody online.", is_flag=True)
@_option("--capacity", "Requests that may wait at once, for each model.", type=click.IntRange(0), metavar="N")
@_option("--deadline", "How long a request may wait. Default: 120.", type=float, metavar="SECONDS")
@_option("--rate", "Requests a minute, for each key.", type=click.IntRange(1), metavar="N")
@_option("--fault", "Be wrong in this named way. Repeat it for several.", multiple=True, metavar="NAME")
@click.option("--list-faults", help="List the faults.", is_flag=True, expose_value=False, callback=_list_faults)
@_option("--console", "Serve the operator console, where a person answers.", is_flag=True)
@_option("--data-dir", "Keep history and keys here.", type=click.Path(file_okay=False, path_type=Path))
@_option("--config", "Models, keys, rate and limits, in YAML.", type=_FILE)
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def command(**options: Any) -> None:
    """Start the reference server.

    With no options it is the Wetware quick start: the model moses, the key sk-live-example, and an automatic
    operator that gives a valid reply to any request.
    """
    from wetcheck_server.launch import Launch, serve

    serve(Launch(**options))
