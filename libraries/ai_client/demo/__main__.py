"""`CHAT_PASSWORD=secret python -m ai_client.demo`"""

import os
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import click
from aiohttp import web

from ai_client import ollama
from ai_client.demo.app import ChatApp
from ai_client.demo.store import Store
from ai_client.ollama.client import LOCAL_URL


class CannotStart(click.ClickException):
    exit_code = 2  # as for any other mistake in the options


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Off loopback, the page needs an HTTPS proxy in front.")
@click.option("--port", default=8080, type=click.IntRange(0, 65535), help="0 takes a free port.")
@click.option("--ollama-url", default=LOCAL_URL, envvar="OLLAMA_BASE_URL", show_envvar=True)
@click.option(
    "--data-dir",
    default=click.get_app_dir("ai_client-chat"),
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the conversations are kept.",
)
def main(host: str, port: int, ollama_url: str, data_dir: Path) -> None:
    """Serve a chat page for Ollama. Sign in as root, with the password in CHAT_PASSWORD."""
    password = os.environ.get("CHAT_PASSWORD", "")
    if not password.strip():
        raise click.UsageError("set CHAT_PASSWORD to the password that root signs in with; there is no default")
    try:
        daemon = ollama.AsyncClient(ollama_url)
    except ValueError:
        raise click.BadParameter(f"give a URL such as {LOCAL_URL}", param_hint="--ollama-url") from None
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CannotStart(f"cannot listen on {host} port {port}: {error.strerror}") from None
    try:
        store = Store(data_dir)
    except (OSError, sqlite3.Error) as error:
        raise CannotStart(f"cannot use the conversations in {data_dir}: {error}") from None
    address = f"[{host}]" if ":" in host else host
    click.echo(f"Open http://{address}:{listener.getsockname()[1]} and sign in as root.")
    with closing(store):
        web.run_app(ChatApp(store, daemon, password).application(), sock=listener, print=None, shutdown_timeout=2)


if __name__ == "__main__":
    main()
