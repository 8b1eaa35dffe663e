"""Named faults, which make the server wrong on purpose and can be combined. Imported only when one is used."""

from collections.abc import Iterable

from wetcheck_io.errors import InputError
from wetcheck_io.yamlfile import suggestion
from wetcheck_server.faults.kinds import LibraryFault
from wetcheck_server.faults.library import (
    chat,
    errors,
    framing,
    gateway,
    lists,
    meaning,
    messages,
    model,
    ollama,
    requests,
    responses,
    variations,
)
from wetcheck_server.hooks import Fault

_TABLES = framing, variations, gateway, chat, responses, messages, ollama, lists, errors, requests, meaning, model
LIBRARY: dict[str, LibraryFault] = {name: fault for table in _TABLES for name, fault in table.FAULTS.items()}


def named(names: Iterable[str]) -> list[Fault]:
    """Those that break the framing come last, so that the others still find events to edit."""
    wanted = dict.fromkeys(name.strip().lower() for name in names)
    for name in wanted:
        if name not in LIBRARY:
            raise InputError(f"there is no fault named `{name}`{suggestion(name, LIBRARY)}")
    return [LIBRARY[name] for name in sorted(wanted, key=lambda name: LIBRARY[name].order)]
