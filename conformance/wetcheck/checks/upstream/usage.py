"""Token counts mean the same on both sides of a gateway, although the APIs add them up differently."""

from collections.abc import Iterator
from typing import Any

from wetcheck.catalog.language import Json
from wetcheck.checks.matching import at, nodes, shown
from wetcheck.judge.judgement import Breach

REQUIREMENT = "gateway.usage"

_CACHED, _WRITTEN = "/usage/cache_read_input_tokens", "/usage/cache_creation_input_tokens"
# For each API, the fields that add up to each count that it can express.
_FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "chat": {
        "input": ("/usage/prompt_tokens",),
        "output": ("/usage/completion_tokens",),
        "cached": ("/usage/prompt_tokens_details/cached_tokens",),
        "reasoning": ("/usage/completion_tokens_details/reasoning_tokens",),
    },
    "responses": {
        "input": ("/usage/input_tokens",),
        "output": ("/usage/output_tokens",),
        "cached": ("/usage/input_tokens_details/cached_tokens",),
        "reasoning": ("/usage/output_tokens_details/reasoning_tokens",),
    },
    "messages": {
        "input": ("/usage/input_tokens", _CACHED, _WRITTEN),
        "output": ("/usage/output_tokens",),
        "cached": (_CACHED,),
        "cache_written": (_WRITTEN,),
    },
    "ollama": {"input": ("/prompt_eval_count",), "output": ("/eval_count",)},
}


def breaches(stated: Json, upstream_api: str, sent: Any, api: str, got: Any) -> Iterator[Breach]:
    """`stated` is the scenario's usage. `sent` and `got` are the replies on each side, as documents."""
    for name, pointers in _FIELDS[api].items():
        counts = [count if isinstance(count := at(got, pointer), int) else 0 for pointer in pointers]
        if name in _FIELDS[upstream_api] and sum(counts) != stated.get(name, 0):
            fields = " + ".join(pointer.rpartition("/")[2] for pointer in pointers)
            message = f"the count of {name.replace('_', ' ')} tokens is not the upstream's"
            yield Breach(REQUIREMENT, message, pointers[0], None, f"{fields} = {stated.get(name, 0)}", _sum(counts))
    if api == upstream_api:
        compared = {pointer for pointers in _FIELDS[api].values() for pointer in pointers} | {"/usage/total_tokens"}
        for pointer, count in nodes(at(sent, "/usage"), "/usage"):
            if type(count) is int and count and pointer not in compared and at(got, pointer) != count:
                message = "a detail of the usage is lost or changed"
                yield Breach(f"{REQUIREMENT}.details", message, pointer, None, str(count), shown(at(got, pointer)))


def _sum(counts: list[int]) -> str:
    return f"{' + '.join(map(str, counts))} = {sum(counts)}" if len(counts) > 1 else str(counts[0])
