"""What a script's conditions read from a request's messages."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from wetcheck_server.turn import Message


class ToolResult(NamedTuple):
    tool: str
    text: str


class Conversation:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages

    @property
    def user(self) -> str:
        """The last user message."""
        for message in reversed(self.messages):
            if message.role == "user":
                return message.text
        return ""

    @cached_property
    def earlier(self) -> list[str]:
        """The user messages before the last."""
        return [message.text for message in self.messages if message.role == "user"][:-1]

    @cached_property
    def system(self) -> str:
        return "\n".join(message.text for message in self.messages if message.role in ("system", "developer"))

    @cached_property
    def turn(self) -> int:
        """1 plus the replies in the history."""
        return 1 + _replies(self.messages)

    @cached_property
    def step(self) -> int:
        """1 plus the replies since the last user message."""
        return 1 + _replies(self._since("user"))

    @cached_property
    def results(self) -> list[ToolResult]:
        """The tool results since the last reply."""
        results = [message for message in self._since("assistant") if message.role == "tool"]
        calls = (call for message in self.messages for call in message.calls) if results else ()
        names = {call.id: call.full_name for call in calls}
        return [ToolResult(names.get(result.call_id or "", ""), result.text) for result in results]

    @property
    def tool_result(self) -> str:
        """The last of `results`, or empty."""
        return self.results[-1].text if self.results else ""

    def _since(self, role: str) -> Sequence[Message]:
        for index in range(len(self.messages), 0, -1):
            if self.messages[index - 1].role == role:
                return self.messages[index:]
        return self.messages


def _replies(messages: Sequence[Message]) -> int:
    # Responses spreads one reply over several items.
    return sum(role == "assistant" for role, _ in groupby(message.role for message in messages))
