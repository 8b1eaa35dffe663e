"""`wetcheck keys`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wetcheck_io.errors import InputError
from wetcheck_io.printable import columns, printable

if TYPE_CHECKING:
    from wetcheck_server.store.keys import StoredKeys

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    envvar="WETCHECK_DATA_DIR",
    show_envvar=True,
    help="The server's data folder. Default: the one that `serve --console` uses.",
)


@click.group()
def command() -> None:
    """Create, list and revoke the API keys of `wetcheck serve --console` or `--data-dir`.

    A running server sees each change at once.
    """


@command.command()
@click.option("--name", default="", help="A note on whose key this is.")
@click.option("--model", "models", multiple=True, help="Limit the key to this model; may be repeated.")
@data_dir_option
def create(name: str, models: tuple[str, ...], data_dir: Path | None) -> None:
    """Print a new key. It is shown only this once."""
    models = tuple(model.strip() for listed in models for model in listed.split(","))
    if not all(models):
        raise InputError("--model needs a model's name")
    with _opened(data_dir, create=True) as keys:
        first = not keys.any_created()
        key_id, secret = keys.create(printable(name), models)
    click.echo(secret)
    click.echo(f"Created {key_id}. Copy the key now: it cannot be shown again.", err=True)
    if first:
        click.echo("A server on this data folder no longer takes the example key.", err=True)


@command.command("list")
@data_dir_option
def list_keys(data_dir: Path | None) -> None:
    """List the keys, without their secrets."""
    with _opened(data_dir) as keys:
        records = keys.records()
    rows = [("ID", "NAME", "MODELS", "CREATED", "STATUS")]
    for key in records:
        status = f"revoked {_date(key.revoked_at)}" if key.revoked_at else "active"
        rows.append((key.id, key.name or "-", ",".join(key.models or ["all"]), _date(key.created_at), status))
    click.echo(columns(rows))


@command.command()
@click.argument("key")
@data_dir_option
def revoke(key: str, data_dir: Path | None) -> None:
    """Revoke KEY: an id from `wetcheck keys list`, or the key itself."""
    with _opened(data_dir) as keys:
        key_id = keys.revoke(printable(key.strip()))
    if key_id is None:
        raise InputError("no such key in this data folder; `wetcheck keys list` shows the ids")
    click.echo(f"Revoked {key_id}.")


@contextmanager
def _opened(data_dir: Path | None, create: bool = False) -> Iterator[StoredKeys]:
    from wetcheck_server.store.database import connect, explained, folder_or_default
    from wetcheck_server.store.keys import StoredKeys

    folder = folder_or_default(data_dir)
    with explained(folder):
        if data_dir and not create and not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        with closing(connect(folder)) as database:
            yield StoredKeys(database, folder)


def _date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
