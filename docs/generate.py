"""`make docs` writes the parts of the manual that mirror the code: the JSON Schemas, and a page for each template."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click
import jinja2
import msgspec

from wetcheck.catalog import listing, profile
from wetcheck.cli import main
from wetcheck_io.files import replace_file
from wetcheck_server import persona
from wetcheck_server.settings import LimitChanges

DOCS = Path(__file__).parent
SCHEMAS = {
    "scenarios": "wetcheck.catalog.language:ScenarioFile",
    "profile": "wetcheck.catalog.profile:ProfileFile",
    "baseline": "wetcheck.outcome.baseline:BaselineFile",
    "results": "wetcheck.results:Results",
    "config": "wetcheck_server.settings:Config",
    "script": "wetcheck_server.script.format:Script",
}
# The endpoints that a persona may have and that no profile lists as an API.
FURTHER_ENDPOINTS = {
    "stored_responses": "stored responses",
    "conversations": "conversations",
    "compact": "compaction",
    "websocket": "a WebSocket",
    "input_tokens": "`/v1/responses/input_tokens`",
    "completions": "`/v1/completions`",
    "moderations": "moderations",
    "azure": "Azure's paths",
    "bare_messages": "`/messages` without `/v1`",
}


def number(value: float) -> str:
    return f"{value:,.0f}"


def size(value: int) -> str:
    return f"{number(value / 2**20)} MiB" if value % 2**20 == 0 else f"{number(value / 2**10)} KiB"


def time(seconds: float) -> str:
    units = {"days": 86_400, "hours": 3600, "minutes": 60}
    whole = (f"{seconds / each:g} {unit}" for unit, each in units.items() if seconds > each and not seconds % each)
    return next(whole, f"{seconds:g} seconds")


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def commands(group: click.Group = main, path: str = "wetcheck") -> Iterator[dict[str, Any]]:
    """An option that `run` has too is described only there."""
    of_run = _options(main.get_command(click.Context(main), "run"))
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
            continue
        options = _options(command)
        shared = [each for each in options if each in of_run and name != "run"]
        yield {
            "name": f"{path} {name}",
            "text": " ".join(command.help.split()),
            "arguments": " ".join(command.collect_usage_pieces(click.Context(command))[1:]),
            "shared": [f"`{flags.split()[0]}`" for flags, _ in shared],
            "options": [each for each in options if each not in shared],
        }


def _options(command: click.Command) -> list[tuple[str, str]]:
    context = click.Context(command)
    return [
        (each.get_help_record(context)[0], each.help + _default(each))
        for each in command.params
        if isinstance(each, click.Option) and not each.hidden
    ]


def _default(option: click.Option) -> str:
    return f" Default: {option.default}." if option.show_default and type(option.default) in (str, int) else ""


def profiles() -> Iterator[dict[str, Any]]:
    for each in map(profile.load, profile.names()):
        gaps = dict.fromkeys(claim.text for claim in each.unsupported.values())
        yield {"name": each.name, "apis": listing.served(each), "gaps": list(gaps)}


def personas() -> Iterator[dict[str, Any]]:
    for each in map(persona.load, persona.names()):
        more = [words for endpoint, words in FURTHER_ENDPOINTS.items() if endpoint in each.endpoints]
        yield {"name": each.name, "more": more, "prefix": each.prefix}


def settings() -> Iterator[tuple[str, ...]]:
    """Each limit that can be set, with Wetware's value, the other personas' and the highest."""
    others = [persona.load(name) for name in persona.names() if name != "wetware"]
    for field in msgspec.inspect.type_info(LimitChanges).fields:
        words = size if field.name.endswith("_bytes") else number
        # A persona that takes all of JSON Schema does not look at a schema's shape.
        is_shape = field.name in ("schema_depth", "schema_nodes")
        values = {
            "not checked" if is_shape and each.has("full_schema") else words(getattr(each.limits, field.name))
            for each in others
        }
        wetware = words(getattr(persona.load("wetware").limits, field.name))
        yield field.name, wetware, " or ".join(sorted(values)), words(field.type.types[0].le)


def files() -> dict[str, str]:
    """The text of each generated file, by its path under docs/."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DOCS / "templates"), undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"code": "`{}`".format, "listed": listed}
    names = {
        "commands": list(commands()),
        "profiles": list(profiles()),
        "personas": list(personas()),
        "settings": list(settings()),
        "number": number,
        "constant": resolve_name,
        "count": lambda name: number(resolve_name(name)),
        "size": lambda name: size(resolve_name(name)),
        "time": lambda name: time(resolve_name(name)),
    }
    texts = {}
    for name in templates.list_templates(["jinja"]):
        page = re.sub(r"\n{3,}", "\n\n", templates.get_template(name).render(names)).strip()
        texts[name.removesuffix(".jinja")] = f"<!-- `make docs` writes this from templates/{name} -->\n\n{page}\n"
    for name, kind in SCHEMAS.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(resolve_name(kind))
        texts[f"schemas/{name}.json"] = json.dumps(schema, indent=1) + "\n"
    return texts


if __name__ == "__main__":
    for path, text in files().items():
        replace_file(DOCS / path, text)
