"""Adds events up into the message that they stream."""

import json
from typing import Any

from msgspec import ValidationError
from msgspec.structs import replace

from ai_client.anthropic.types import ContentBlock, Delta, Message, MessageStreamEvent, Usage
from ai_client.core.accumulator import BaseAccumulator
from ai_client.core.errors import DecodeError
from ai_client.core.fragments import Fragments
from ai_client.core.json_object import JsonObject, overlay

TEXT_FIELDS = ("text", "thinking", "signature")


class _Block:
    def __init__(self, index: int, start: ContentBlock) -> None:
        self.index = index
        self._start = start.to_dict()
        self._fields = Fragments()
        self._fields.add(self._start)
        self._input: list[str] = []

    def add(self, delta: Delta) -> None:
        """A delta of an unknown type adds its fields to the block's fields of the same names."""
        fragment = {name: text for name in TEXT_FIELDS if (text := getattr(delta, name))} | delta.extra
        if delta.citation:
            fragment["citations"] = [delta.citation]
        self._fields.add(fragment)
        if delta.partial_json:
            self._input.append(delta.partial_json)

    def incomplete(self) -> dict[str, Any]:
        """The form in which the official SDK lists a block that the server withdrew."""
        item = self._fields.result() | {"type": f"incomplete_{self._start['type']}"}
        item.pop("signature", None)
        if item.pop("input", None) is not None:
            item |= {"tool_use_id": item.pop("id", None), "partial_json": "".join(self._input)}
        return item

    def result(self, *, whole: bool) -> ContentBlock:
        fields = self._fields.result()
        try:
            block = ContentBlock.from_dict(fields)
        except ValidationError:  # An unknown delta used a known field's name for another type of value.
            block = ContentBlock.from_dict(self._start)
            block.extra |= {name: value for name, value in fields.items() if value != self._start.get(name)}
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
        self._blocks: list[_Block] = []
        self._block_at: dict[int, _Block] = {}

    def add(self, event: MessageStreamEvent) -> None:
        index = event.index or 0
        if event.type == "content_block_delta" and event.delta:
            if index not in self._block_at:
                raise DecodeError(f"anthropic: the stream has a delta for block {index}, which it never started")
            self._block_at[index].add(event.delta)
        elif event.type == "content_block_start" and event.content_block:
            self._start_block(index, event.content_block)
        elif event.type == "content_block_stop" and event.extra.get("incomplete") and index in self._block_at:
            self._blocks.remove(block := self._block_at.pop(index))
            self._message.extra = self._message.extra | {"incomplete_content": [block.incomplete()]}
        elif event.type == "message_start" and event.message:
            self._message, self._blocks, self._block_at = replace(event.message), [], {}
            for position, start in enumerate(event.message.content):
                self._start_block(position, start)
        elif event.type in ("message_delta", "message_stop"):
            overlay(self._message, JsonObject(extra=event.extra))  # Such as `context_management`.
            if event.delta:
                overlay(self._message, event.delta, but=("type", "partial_json", "citation", *TEXT_FIELDS))
            if event.usage:  # Running totals, which replace the earlier ones.
                self._message.usage = replace(self._message.usage or Usage())
                overlay(self._message.usage, event.usage)

    def result(self) -> Message:
        whole = self._message.stop_reason in ("tool_use", "end_turn")
        blocks = sorted(self._blocks, key=lambda block: block.index)
        return replace(self._message, content=[block.result(whole=whole) for block in blocks])

    def _start_block(self, index: int, start: ContentBlock) -> None:
        self._block_at[index] = _Block(index, start)
        self._blocks.append(self._block_at[index])
        if self._message.extra.get("incomplete_content"):  # It lists only a block at the end of the reply.
            self._message.extra = self._message.extra | {"incomplete_content": []}
        match start.type, start.extra:
            case "fallback", {"to": {"model": str(model)}}:  # Another model writes the rest of the reply.
                self._message.model = model
