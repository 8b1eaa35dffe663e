"""`wetcheck client`: judges a client against our server."""

import shlex
import shutil
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from wetcheck.catalog.clients import CLIENTS
from wetcheck.planning import click_options
from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable
from wetcheck_io.yamlfile import suggestion

_APIS = ("chat", "responses", "messages")


class _WithOwnCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click drops the `--`, which alone tells the program `codex` from the client of that name."""
        at = args.index("--") if "--" in args else len(args)
        ctx.obj = args[at + 1 :]
        return super().parse_args(ctx, args[:at])


@click.command(
    cls=_WithOwnCommand,
    params=click_options.parameters(only=("out",)),
    epilog=f"NAME is one of {', '.join(CLIENTS)}. COMMAND starts your own adapter. "
    "Exit status: 0 conforms; 1 a must is broken; 2 wrong usage; 3 could not judge.",
)
@click.option("--api", "apis", multiple=True, type=click.Choice(_APIS, False), help="Only this API. Repeatable.")
@click.option("-k", "part", default="", metavar="TEXT", help="Only the cases whose id holds this text.")
@click.option("--timeout", type=click.FloatRange(0, 86400, True), default=20, metavar="SECONDS", help="For each job.")
@click.argument("name", required=False, metavar="(NAME | -- COMMAND...)")
@click.pass_obj
def command(
    own: list[str], /, name: str | None, apis: tuple[str, ...], part: str, timeout: float, **values: Any
) -> None:
    """Judge a client, bundled or your own, against the reference server."""
    from wetcheck.catalog import client_cases
    from wetcheck.clients import install
    from wetcheck.clients.adapter import Adapter
    from wetcheck.report import terminal
    from wetcheck.results import EXIT_STATUS
    from wetcheck.scorecard.playing import Scorecard
    from wetcheck.session.outputs import RunFiles

    name = _checked(name, own)
    spoken = CLIENTS[name].apis if name else _APIS
    if not (chosen := [api for api in spoken if not apis or api in apis]):
        raise InputError(f"{name} speaks only {', '.join(spoken)}")
    every = client_cases.expand(spoken)
    cases = [case for case in every if case.api in chosen and part in case.id(name or "adapter")]
    files = RunFiles(Path(click_options.options_from(values).out))
    files.withdraw_verdict()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    title = f"{name} {CLIENTS[name].version}".strip() if name else printable(shlex.join(Path(w).name for w in own[:2]))
    new_adapter = partial(Adapter, name or title, install.command(name) if name else own, is_isolated=bool(name))
    results = Scorecard(name or "adapter", new_adapter, timeout).judge(cases, title)
    if len(cases) < len(every):
        options = " ".join([*(f"--api {api}" for api in apis), *([f"-k {printable(part)}"] if part else [])])
        results.complete, results.selection = False, f"{options}: {len(cases)} of {len(every)} cases"
    files.save(results)
    terminal.show(results, files.folder)
    sys.exit(EXIT_STATUS[results.verdict])


def _checked(name: str | None, own: list[str]) -> str:
    """The bundled client's name, or nothing for the user's own."""
    if bool(name) == bool(own):
        raise InputError("name one client, or give your adapter's command after --")
    if own and not shutil.which(own[0]):
        raise InputError(f"`{own[0]}` is no program that can be started")
    if name and name.lower() not in CLIENTS:
        raise InputError(f"no client named `{name}`{suggestion(name, CLIENTS)}; put -- before your own command")
    return (name or "").lower()
