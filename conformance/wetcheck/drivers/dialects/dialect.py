"""The record that tells the drivers how to write one API's requests."""

from collections.abc import Callable
from dataclasses import dataclass

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile


def _no_items(document: Json) -> list[Json]:
    return []


@dataclass(frozen=True, kw_only=True)
class Dialect:
    path: str  # where a request goes if the scenario gives no path
    # Makes the body from a round's `send`, whose `history` is the whole conversation. A field that is None is left out.
    body: Callable[[Json, Profile], Json]
    patch_key: str = ""  # the key of `send` that is merged over the body for this API only
    requires_max_tokens: bool = False
    newer_max_tokens: str = ""  # another name for `max_tokens`, which some models demand
    uses_embedding_model: bool = False
    has_tool_choice: bool = True
    has_strict_tools: bool = True  # whether generated requests may mark a tool as strict
    # A reply as items of the next request's history, as the samples in the Wetware documentation send it back.
    replayed: Callable[[Json], list[Json]] = _no_items
    # The same, with every field that a client library added to the reply.
    replayed_whole: Callable[[Json], list[Json]] = _no_items
    sdk_method: str = ""  # the official SDK's method, as a path from its client
    sdk_final_method: str = ""  # the method of the SDK's stream helper that gives the whole reply
