"""Adds chunks up into the completion that they stream."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from ai_client.core.accumulator import BaseAccumulator
from ai_client.core.fragments import Fragments
from ai_client.core.json_object import JsonObject, overlay
from ai_client.openai.types import (
    ChatCompletion,
    ChatCompletionChunk,
    Choice,
    ChunkChoice,
    ContentPart,
    CustomCall,
    FunctionCall,
    Logprobs,
    Message,
    TokenLogprob,
    ToolCall,
)

TEXT_FIELDS = ("refusal", "reasoning", "reasoning_content")


class _Call:
    def __init__(self) -> None:
        self.call = ToolCall()
        self._function = FunctionCall()
        self._custom = CustomCall()
        self._text: list[str] = []

    def add(self, fragment: ToolCall) -> None:
        overlay(self.call, fragment, but=("index", "function", "custom"))
        if fragment.function:
            overlay(self._function, fragment.function, but=("name",))
            if fragment.function.name not in (None, self._function.name):  # A name is either repeated or split.
                self._function.name = f"{self._function.name or ''}{fragment.function.name}"
            self._text.append(fragment.function.arguments or "")
        if fragment.custom:
            overlay(self._custom, fragment.custom)
            self._text.append(fragment.custom.input or "")

    def result(self, *, cut_off: bool) -> ToolCall:
        text = "".join(self._text)
        if self._custom.name:
            return replace(self.call, type=self.call.type or "custom", custom=replace(self._custom, input=text))
        if self.call.type not in (None, "function") and not self._text:
            return replace(self.call)
        function = replace(self._function, arguments=text if text or cut_off else "{}")
        return replace(self.call, type=self.call.type or "function", function=function)


class _Choice:
    def __init__(self, index: int) -> None:
        self._choice = Choice(index=index, message=Message())
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._content: list[str | list[ContentPart]] = []
        self._message_extra = Fragments()
        self._choice_extra = Fragments(repeated=True)
        self._logprobs_extra = Fragments(repeated=True)
        self._logprobs: dict[str, list[TokenLogprob]] = defaultdict(list)
        self._calls: list[_Call] = []
        self._call_at: dict[int | None, _Call] = {}
        self._call_with_id: dict[str, _Call] = {}

    def add(self, part: ChunkChoice) -> None:
        delta, message = part.delta, self._choice.message
        overlay(self._choice, part, but=("delta", "logprobs"))
        message.role = delta.role or message.role
        for name in TEXT_FIELDS:
            if (text := getattr(delta, name)) is not None:
                self._texts[name].append(text)
        if delta.content is not None:
            self._content.append(delta.content)
        if delta.extra or delta.annotations is not None:
            self._message_extra.add({**delta.extra, "annotations": delta.annotations})
        if part.extra:
            self._choice_extra.add(part.extra)
        if part.logprobs:
            self._logprobs_extra.add(part.logprobs.extra)
        for fragment in delta.tool_calls or ():
            self._call_of(fragment).add(fragment)
        for name in ("content", "refusal") if part.logprobs else ():
            if (tokens := getattr(part.logprobs, name)) is not None:
                self._logprobs[name] += tokens

    def _call_of(self, fragment: ToolCall) -> _Call:
        """Servers leave out the index, repeat it for another call, or repeat the id in each fragment."""
        call = self._call_at.get(fragment.index)
        if fragment.id and call and call.call.id not in (None, fragment.id):
            call = self._call_with_id.get(fragment.id)
        if call is None:
            call = _Call()
            self._calls.append(call)
        self._call_at[fragment.index] = self._call_at[None] = call
        if fragment.id:
            self._call_with_id[fragment.id] = call
        return call

    def result(self) -> Choice:
        extra = {name: value for name, value in self._message_extra.result().items() if value is not None}
        cut_off = self._choice.finish_reason in ("length", "content_filter")
        message = replace(
            self._choice.message,
            content=_joined_content(self._content),
            tool_calls=[call.result(cut_off=cut_off) for call in self._calls] or None,
            annotations=extra.pop("annotations", None),
            extra=extra,
            **{name: "".join(pieces) for name, pieces in self._texts.items()},
        )
        tokens: dict[str, Any] = {name: list(tokens) for name, tokens in self._logprobs.items()}
        logprobs = Logprobs(**tokens, extra=self._logprobs_extra.result())
        choice = replace(self._choice, message=message, logprobs=logprobs if tokens or logprobs.extra else None)
        overlay(choice, JsonObject(extra=self._choice_extra.result()))
        return choice


def _joined_content(pieces: list[str | list[ContentPart]]) -> str | list[ContentPart] | None:
    texts = [piece for piece in pieces if isinstance(piece, str)]
    if not any(piece for piece in pieces if isinstance(piece, list)):
        return "".join(texts) if texts else None
    total = Fragments()
    for piece in filter(None, pieces):
        parts = [ContentPart.text(piece)] if isinstance(piece, str) else piece
        total.add({"content": [part.to_dict() for part in parts]})
    return [ContentPart.from_dict(part) for part in total.result()["content"]]


class Accumulator(BaseAccumulator[ChatCompletionChunk, ChatCompletion]):
    def __init__(self) -> None:
        self._completion = ChatCompletion(object="chat.completion", choices=[])
        self._choices: dict[int, _Choice] = {}

    def add(self, event: ChatCompletionChunk) -> None:
        overlay(self._completion, event, but=("object", "created", "choices", "obfuscation"))
        self._completion.created = self._completion.created or event.created
        for part in event.choices:
            if part.index not in self._choices:
                self._choices[part.index] = _Choice(part.index)
            self._choices[part.index].add(part)

    def result(self) -> ChatCompletion:
        return replace(self._completion, choices=[self._choices[index].result() for index in sorted(self._choices)])
