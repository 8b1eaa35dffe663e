"""Anthropic's prompt cache, as far as usage shows it: a prefix up to a breakpoint is written once and then read."""

import hashlib
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec
from wetcheck_server.errors import invalid
from wetcheck_server.turn import Turn

MAX_BREAKPOINTS = 4
MIN_TOKENS = 1024
_MAX_ENTRIES = 10_000
_SECONDS = {"5m": 300, "1h": 3600}
_NOTHING = dict.fromkeys(_SECONDS, 0)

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
        """Also puts the prompt's blocks in `turn.options`, where `usage` reads them."""
        if b"cache_control" not in turn.body:
            return
        turn.options["blocks"] = _blocks(turn)
        marks = [mark for _, mark in turn.options["blocks"] if mark is not None]
        if len(marks) > MAX_BREAKPOINTS:
            raise invalid(f"At most {MAX_BREAKPOINTS} blocks may have cache_control, not {len(marks)}.")
        for mark in marks:
            if not isinstance(mark, dict) or mark.get("type") != "ephemeral" or _ttl(mark) not in _SECONDS:
                raise invalid("cache_control has the type 'ephemeral', and a ttl of '5m' or '1h'.", "cache_control")

    def usage(self, turn: Turn, total: int, now: float) -> dict[str, Any]:
        read, written = self._look_up(turn, now) if "blocks" in turn.options else (0, _NOTHING)
        return {
            "input_tokens": max(1, total - read - written["5m"] - written["1h"]),
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written["5m"] + written["1h"],
            "cache_creation": {"ephemeral_5m_input_tokens": written["5m"], "ephemeral_1h_input_tokens": written["1h"]},
        }

    def _look_up(self, turn: Turn, now: float) -> tuple[int, dict[str, int]]:
        """The tokens read, and those written for each lifetime."""
        prefix = hashlib.sha256(encode([turn.key.id, turn.model]))
        size = found = read = 0
        written = _NOTHING.copy()
        for block, mark in turn.options["blocks"]:
            prefix.update(text := encode(block, order="sorted"))
            size += len(str(block["text"]).encode() if "text" in block else text)
            length, key = tokens.count(size), prefix.digest()
            if self._expiry.get(key, 0) > now:
                found = length
            if mark is not None and length >= MIN_TOKENS:
                if found > read:
                    read, written = found, _NOTHING.copy()
                written[_ttl(mark)] += length - read - sum(written.values())
                self._expiry.pop(key, None)
                self._expiry[key] = now + _SECONDS[_ttl(mark)]
        while len(self._expiry) > _MAX_ENTRIES:
            del self._expiry[next(iter(self._expiry))]
        return read, written


def _ttl(mark: dict[str, Any]) -> str:
    return str(mark.get("ttl") or "5m")


def _blocks(turn: Turn) -> list[tuple[dict[str, Any], Any]]:
    """The prompt in the order in which it is cached, as pairs of a block and its `cache_control`."""
    prompt = codec.decode(turn.body, _PROMPT)
    blocks: list[dict[str, Any]] = []
    for part in (prompt.tools, prompt.system, *(message.content for message in prompt.messages)):
        blocks += [{"type": "text", "text": part}] if isinstance(part, str) else part or ()
    if prompt.cache_control and blocks:
        blocks[-1].setdefault("cache_control", prompt.cache_control)
    return [(block, block.pop("cache_control", None)) for block in blocks]
