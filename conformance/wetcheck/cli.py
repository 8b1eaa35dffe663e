"""The `wetcheck` command. A subcommand is imported only when it is used, so that `--help` stays quick."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable

COMMANDS = {
    "run": "Judge a server against the catalog.",
    "serve": "Start the reference server.",
    "judge": "Judge the traffic in a HAR file.",
    "proxy": "Judge the traffic between an application and its server.",
    "client": "Judge a client against the reference server.",
    "report": "Render results as HTML, Markdown or a badge.",
    "list": "List scenarios, requirements or profiles.",
    "explain": "Explain a requirement.",
    "fuzz": "Try generated requests on a server.",
    "keys": "Create, list and revoke the server's API keys.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"wetcheck.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as mistake:
            click.echo(f"Error: {printable(str(mistake))}", err=True)
            ctx.exit(2)
        except click.UsageError as mistake:
            # Without its quotes, a header falls into several arguments, and click would repeat its secret.
            if mistake.ctx and mistake.ctx.params.get("header") and "extra argument" in mistake.message:
                advice = "Got an extra argument; put each header in quotes, as in --header 'X-Team: blue'"
                raise click.UsageError(advice, mistake.ctx) from None
            raise
        except (BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except OSError as error:  # such as a full disk
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(3)
        # Left alone, both of these would exit with 1, which means that the target does not conform.
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(3)
        except Exception:
            sys.excepthook(*sys.exc_info())
            ctx.exit(3)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="wetcheck")
def main() -> None:
    """Does the server at this URL do what its documentation says?"""
    # On Windows a pipe or a file takes a legacy code page, which lacks much of what a target may send.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
