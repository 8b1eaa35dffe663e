"""Adds pieces up into the reply that they stream."""

from msgspec.structs import replace

from ai_client.core.accumulator import BaseAccumulator
from ai_client.core.fragments import Fragments
from ai_client.core.json_object import overlay
from ai_client.ollama.types import ChatResponse, ToolCall
from ai_client.openai.types import TokenLogprob


class Accumulator(BaseAccumulator[ChatResponse, ChatResponse]):
    def __init__(self) -> None:
        self._reply = ChatResponse(done=False)
        self._content: list[str] = []
        self._thinking: list[str] = []
        self._calls: list[ToolCall] = []
        self._images: list[str] = []
        self._extra = Fragments()
        self._logprobs: list[TokenLogprob] = []

    def add(self, event: ChatResponse) -> None:
        overlay(self._reply, event, but=("message",))
        overlay(self._reply.message, event.message)
        self._content.append(event.message.content)
        self._thinking.append(event.message.thinking or "")
        self._calls += event.message.tool_calls or ()
        self._images += event.message.images or ()
        self._extra.add(event.message.extra)
        self._logprobs += event.logprobs or ()

    def result(self) -> ChatResponse:
        message = replace(
            self._reply.message,
            content="".join(self._content),
            thinking="".join(self._thinking) or None,
            tool_calls=list(self._calls) or None,
            images=list(self._images) or None,
            extra=self._extra.result(),
        )
        return replace(self._reply, message=message, logprobs=list(self._logprobs) or None)
