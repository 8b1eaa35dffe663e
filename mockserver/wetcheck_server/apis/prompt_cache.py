"""Anthropic's prompt cache, as far as usage shows it: a prefix up to a breakpoint is written once and then read."""

import hashlib
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec, decoding
from wetcheck_server.apis.messages_blocks import Block
from wetcheck_server.errors import invalid
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import Json

MAX_BREAKPOINTS = 4
MIN_TOKENS = 1024
_MAX_ENTRIES = 10_000
_SECONDS = {"5m": 300, "1h": 3600}
_NOTHING = dict.fromkeys(_SECONDS, 0)

_TOOLS = Decoder(list[Json] | None)
_SEPARATOR = b"\xff"  # it is never part of UTF-8


def tool_blocks(text: bytes) -> codec.CacheBlocks:
    tools = decoding.decode(text, _TOOLS, "tools") or []
    marks = {index: mark for index, tool in enumerate(tools) if (mark := tool.pop("cache_control", None)) is not None}
    return codec.CacheBlocks([encode(tool, order="sorted") for tool in tools], marks)


def prompt_blocks(tools: codec.CacheBlocks, contents: Iterable[str | list[Block]], last_mark: Any) -> codec.CacheBlocks:
    """The prompt in the order in which it is cached. `last_mark` is the `cache_control` of the request itself."""
    blocks, marks = list(tools.blocks), dict(tools.marks)
    for content in contents:
        if isinstance(content, str):
            blocks.append(content.encode())
            continue
        for block in content:
            if block.cache_control is not None:
                marks[len(blocks)], block.cache_control = block.cache_control, None
            blocks.append(encode(block) if block.text is None else block.text.encode())
    if last_mark and blocks:
        marks.setdefault(len(blocks) - 1, last_mark)
    check_breakpoints(list(marks.values()))
    return codec.CacheBlocks(blocks, marks)


def check_breakpoints(marks: Sequence[Any]) -> None:
    if len(marks) > MAX_BREAKPOINTS:
        raise invalid(f"At most {MAX_BREAKPOINTS} blocks may have cache_control, not {len(marks)}.")
    for mark in marks:
        if not isinstance(mark, dict) or mark.get("type") != "ephemeral" or _ttl(mark) not in _SECONDS:
            raise invalid("cache_control has the type 'ephemeral', and a ttl of '5m' or '1h'.", "cache_control")


class PromptCache:
    def __init__(self) -> None:
        self._expiry: OrderedDict[tuple[int, bytes], float] = OrderedDict()
        """By a prefix's size and digest."""
        self._sizes: Counter[int] = Counter()
        """A digest is worked out only where a prefix has the size of one that is cached."""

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
        blocks, marks = turn.options["blocks"]
        prefix = hashlib.sha256(encode([turn.key.id, turn.model]))
        hashed = found = read = 0
        written = _NOTHING.copy()
        for index, size in enumerate(accumulate(map(len, blocks))):
            if size not in self._sizes and index not in marks:
                continue
            prefix.update(_SEPARATOR.join([b"", *blocks[hashed : index + 1]]))
            hashed, length, key = index + 1, tokens.count(size), (size, prefix.digest())
            if self._expiry.get(key, 0) > now:
                found = length
            if index in marks and length >= MIN_TOKENS:
                if found > read:
                    read, written = found, _NOTHING.copy()
                written[ttl := _ttl(marks[index])] += length - read - sum(written.values())
                self._keep(key, now + _SECONDS[ttl])
        return read, written

    def _keep(self, key: tuple[int, bytes], until: float) -> None:
        self._sizes[key[0]] += self._expiry.pop(key, None) is None
        self._expiry[key] = until
        if len(self._expiry) > _MAX_ENTRIES:
            (size, _), _ = self._expiry.popitem(last=False)
            self._sizes[size] -= 1
            if not self._sizes[size]:
                del self._sizes[size]


def _ttl(mark: dict[str, Any]) -> str:
    return str(mark.get("ttl") or "5m")
