"""Adds chunks up into the completion that they stream."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from ai_client.core.accumulator import BaseAccumulator
from ai_client.core.json_object import overlay
from ai_client.openai.types import (
    ChatCompletion,
    ChatCompletionChunk,
    Choice,
    ChunkChoice,
    CustomCall,
    FunctionCall,
    Logprobs,
    Message,
    TokenLogprob,
    ToolCall,
)

TEXT_FIELDS = ("content", "refusal", "reasoning", "reasoning_content")


class _Call:
    def __init__(self) -> None:
        self.call = ToolCall()
        self._function = FunctionCall()
        self._custom = CustomCall()
        self._text: list[str] = []

    def add(self, fragment: ToolCall) -> None:
        overlay(self.call, fragment, but=("index", "function", "custom"))
        if fragment.function:
            overlay(self._function, fragment.function)
            self._text.append(fragment.function.arguments or "")
        if fragment.custom:
            overlay(self._custom, fragment.custom)
            self._text.append(fragment.custom.input or "")

    def result(self) -> ToolCall:
        text = "".join(self._text)
        if self._custom.name:
            return replace(self.call, type=self.call.type or "custom", custom=replace(self._custom, input=text))
        function = replace(self._function, arguments=text or "{}")
        return replace(self.call, type=self.call.type or "function", function=function)


class _Choice:
    def __init__(self, index: int) -> None:
        self._choice = Choice(index=index, message=Message())
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._lists: dict[str, list[Any]] = defaultdict(list)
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
        for name, value in [*delta.extra.items(), ("annotations", delta.annotations)]:
            if isinstance(value, list):  # Such as OpenRouter's reasoning_details.
                self._lists[name] += value
            elif value is not None:
                message.extra[name] = value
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
        lists = {name: list(items) for name, items in self._lists.items()}
        message = replace(
            self._choice.message,
            tool_calls=[call.result() for call in self._calls] or None,
            annotations=lists.pop("annotations", None),
            extra=self._choice.message.extra | lists,
            **{name: "".join(pieces) for name, pieces in self._texts.items()},
        )
        tokens = self._logprobs
        logprobs = Logprobs(content=tokens.get("content"), refusal=tokens.get("refusal")) if tokens else None
        return replace(self._choice, message=message, logprobs=logprobs)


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
