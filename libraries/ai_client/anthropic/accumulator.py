"""Adds events up into the message that they stream."""

import json
from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from ai_client.anthropic.types import ContentBlock, Delta, Message, MessageStreamEvent, Usage
from ai_client.core.accumulator import BaseAccumulator
from ai_client.core.errors import DecodeError
from ai_client.core.json_object import overlay

TEXT_FIELDS = ("text", "thinking", "signature")


class _Block:
    def __init__(self, start: ContentBlock) -> None:
        self._start = start
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._input: list[str] = []
        self._citations: list[dict[str, Any]] = list(start.citations) if isinstance(start.citations, list) else []

    def add(self, delta: Delta) -> None:
        for name in TEXT_FIELDS:
            if text := getattr(delta, name):
                self._texts[name].append(text)
        if delta.partial_json:
            self._input.append(delta.partial_json)
        if delta.citation:
            self._citations.append(delta.citation)

    def result(self, *, whole: bool) -> ContentBlock:
        texts = {name: (getattr(self._start, name) or "") + "".join(pieces) for name, pieces in self._texts.items()}
        block = replace(self._start, citations=list(self._citations) or self._start.citations, **texts)
        if text := "".join(self._input).strip():
            try:
                block.input = json.loads(text)
            except (ValueError, RecursionError):
                if whole:
                    raise DecodeError(f"anthropic: the input of the tool {block.name} is not JSON", body=text) from None
                block.input = None
        elif block.type == "tool_use" and block.input is None:
            block.input = {}
        return block


class Accumulator(BaseAccumulator[MessageStreamEvent, Message]):
    """A tool's `input` is None while it is unfinished, and stays so if `max_tokens` cut it off."""

    def __init__(self) -> None:
        self._message = Message()
        self._blocks: dict[int, _Block] = {}

    def add(self, event: MessageStreamEvent) -> None:
        index = event.index or 0
        if event.type == "content_block_delta" and event.delta:
            if index not in self._blocks:
                raise DecodeError(f"anthropic: the stream has a delta for block {index}, which it never started")
            self._blocks[index].add(event.delta)
        elif event.type == "content_block_start" and event.content_block:
            self._blocks[index] = _Block(event.content_block)
        elif event.type == "message_start" and event.message:
            self._message = replace(event.message)
            self._blocks = dict(enumerate(map(_Block, event.message.content)))
        elif event.type == "message_delta":
            if event.delta:
                overlay(self._message, event.delta, but=("type", "partial_json", "citation", *TEXT_FIELDS))
            if event.usage:  # Running totals, which replace the earlier ones.
                self._message.usage = replace(self._message.usage or Usage())
                overlay(self._message.usage, event.usage)

    def result(self) -> Message:
        whole = self._message.stop_reason in ("tool_use", "end_turn")
        return replace(self._message, content=[self._blocks[at].result(whole=whole) for at in sorted(self._blocks)])
