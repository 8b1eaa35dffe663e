"""Named, composable ways to be wrong. Nothing here is imported until a fault is asked for."""

from collections.abc import Iterable

from mockserver.faults.kinds import LibraryFault, Reframing
from mockserver.faults.library import chat, errors, framing, lists, meaning, messages, ollama, requests, responses
from mockserver.hooks import Fault
from wetcheck.mistake import Mistake
from wetcheck.yamlfile import suggestion

LIBRARY: dict[str, LibraryFault] = {
    name: fault
    for table in (framing, chat, responses, messages, ollama, lists, errors, requests, meaning)
    for name, fault in table.FAULTS.items()
}


def named(names: Iterable[str]) -> list[Fault]:
    """Those that break the framing come last, so that the others still find events to edit."""
    wanted = dict.fromkeys(name.strip().lower() for name in names)
    for name in wanted:
        if name not in LIBRARY:
            raise Mistake(f"there is no fault named `{name}`{suggestion(name, LIBRARY)}")
    return sorted((LIBRARY[name] for name in wanted), key=lambda fault: isinstance(fault, Reframing))
