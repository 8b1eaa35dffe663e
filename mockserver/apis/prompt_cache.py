"""Anthropic's prompt cache, as far as usage shows it: a prefix up to a breakpoint is written once and then read."""

import hashlib
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder, encode

from mockserver import tokens
from mockserver.apis import codec
from mockserver.errors import invalid
from mockserver.turn import Turn

MAX_BREAKPOINTS = 4
MIN_TOKENS = 1024
_MAX_ENTRIES = 10_000
_SECONDS = {"5m": 300, "1h": 3600}

_Blocks = str | list[dict[str, Any]] | None


class _Message(Struct):
    content: _Blocks


class _Prompt(Struct):
    messages: list[_Message]
    tools: _Blocks = None
    system: _Blocks = None
    cache_control: dict[str, Any] | None = None


_PROMPT = Decoder(_Prompt)


class PromptCache:
    def __init__(self) -> None:
        self._expiry: dict[bytes, float] = {}

    def check_breakpoints(self, turn: Turn) -> None:
        marks = [mark for _, mark in _blocks(turn) if mark is not None]
        if len(marks) > MAX_BREAKPOINTS:
            raise invalid(f"At most {MAX_BREAKPOINTS} blocks may have cache_control, not {len(marks)}.")
        for mark in marks:
            if not isinstance(mark, dict) or mark.get("type") != "ephemeral" or _ttl(mark) not in _SECONDS:
                raise invalid("cache_control has the type 'ephemeral', and a ttl of '5m' or '1h'.", "cache_control")

    def usage(self, turn: Turn, total: int, now: float) -> dict[str, Any]:
        prefix = hashlib.blake2b(encode([turn.key.id, turn.model]))
        size = found = read = 0
        written = dict.fromkeys(_SECONDS, 0)
        for block, mark in _blocks(turn):
            prefix.update(text := encode(block, order="sorted"))
            size += len(str(block["text"]).encode() if "text" in block else text)
            length, key = tokens.count(size), prefix.digest()
            if self._expiry.get(key, 0) > now:
                found = length
            if mark is not None and length >= MIN_TOKENS:
                if found > read:
                    read, written = found, dict.fromkeys(_SECONDS, 0)
                written[_ttl(mark)] += length - read - sum(written.values())
                self._expiry.pop(key, None)
                self._expiry[key] = now + _SECONDS[_ttl(mark)]
        while len(self._expiry) > _MAX_ENTRIES:
            del self._expiry[next(iter(self._expiry))]
        return {
            "input_tokens": max(1, total - read - sum(written.values())),
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": sum(written.values()),
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": count for ttl, count in written.items()},
        }


def _ttl(mark: dict[str, Any]) -> str:
    return str(mark.get("ttl") or "5m")


def _blocks(turn: Turn) -> list[tuple[dict[str, Any], Any]]:
    """The prompt in the order in which it is cached, each block apart from its `cache_control`."""
    if b"cache_control" not in turn.body:
        return []
    prompt = codec.decode(turn.body, _PROMPT)
    blocks: list[dict[str, Any]] = []
    for part in (prompt.tools, prompt.system, *(message.content for message in prompt.messages)):
        blocks += [{"type": "text", "text": part}] if isinstance(part, str) else part or ()
    if prompt.cache_control and blocks:
        blocks[-1].setdefault("cache_control", prompt.cache_control)
    return [(block, block.pop("cache_control", None)) for block in blocks]
