"""The API-neutral request and reply. Codecs translate at the edge; rules and operators know only these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Raw, Struct

if TYPE_CHECKING:
    from wetcheck_server.http.delivery import Delivery
    from wetcheck_server.persona import Persona
    from wetcheck_server.runtime.memory import Key
    from wetcheck_server.settings import Limits

Choice = Literal["auto", "none", "required", "named"]
Finish = Literal["stop", "length", "stop_sequence", "content_filter"]


class Image(Struct, omit_defaults=True, gc=False):
    """Inline base64 `data`; or, where the persona allows it, a `url` that is never fetched."""

    media_type: str = ""
    data: str = ""
    url: str = ""


class Document(Struct, omit_defaults=True, gc=False):
    """Plain text, or a PDF in base64."""

    media_type: str
    data: str
    title: str | None = None
    citations: bool = False


class Call(Struct, omit_defaults=True, gc=False):
    """A function call has `arguments`, as JSON text; a custom call has `input`. The server gives a reply's `id`."""

    name: str
    arguments: str | None = None
    id: str = ""
    input: str | None = None
    namespace: str | None = None

    @property
    def full_name(self) -> str:
        return _full_name(self.namespace, self.name)


class Message(Struct, omit_defaults=True, gc=False):
    role: str
    text: str
    images: Sequence[Image] = ()
    calls: Sequence[Call] = ()
    call_id: str | None = None
    is_error: bool = False
    documents: Sequence[Document] = ()


class Tool(Struct, frozen=True):
    """`parameters` is the schema's JSON text as it was sent, so that its numbers stay exact."""

    kind: Literal["function", "custom"]
    name: str
    description: str = ""
    parameters: Raw = Raw(b"null")
    strict: bool = False
    format: dict[str, Any] | None = None
    namespace: str | None = None
    namespace_description: str | None = None

    @property
    def schema(self) -> dict[str, Any]:
        return msgspec.json.decode(self.parameters) or {}

    @property
    def full_name(self) -> str:
        return _full_name(self.namespace, self.name)


class Reply(Struct, gc=False):
    """Text or calls. The fields from `thinking` to `stop_sequence` need a persona that has them."""

    text: str | None = None
    calls: Sequence[Call] = ()
    thinking: str | None = None
    refusal: str | None = None
    finish: Finish = "stop"
    stop_sequence: str | None = None
    delivery: Delivery | None = None
    source: str = ""
    """Who or what answered, such as a script's file and line. It is never sent with a reply."""


class Turn(Struct, gc=False):
    """One accepted request. `headers` hold the caller's key and `body` holds hints: store `view()` instead."""

    id: str
    api: str
    persona: Persona
    limits: Limits
    key: Key
    path: str
    headers: Mapping[str, str]
    body: bytes
    model: str = ""
    messages: Sequence[Message] = ()
    tools: Sequence[Tool] = ()
    tool_choice: Choice = "auto"
    named_tool: str | None = None
    parallel_tool_calls: bool = True
    max_tokens: int | None = None
    effort: str | None = None
    json_output: bool = False
    output_schema: bytes | None = None
    thinking: bool = False
    stream: bool = False
    stop: Sequence[str] = ()
    options: dict[str, Any] = {}
    """The optional fields that the persona honours, by their names on the wire."""

    def __repr__(self) -> str:
        return f"Turn(id={self.id!r}, api={self.api!r}, model={self.model!r}, messages={self.messages!r})"

    def tool(self, name: str, namespace: str | None = None) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name and tool.namespace == namespace), None)

    def view(self) -> dict[str, Any]:
        """What an operator is shown, in the control API's form. Encode it with msgspec."""
        return {
            "id": self.id,
            "model": self.model,
            "api": self.api,
            "messages": self.messages,
            "tools": self.tools,
            "tool_choice": {"name": self.named_tool} if self.tool_choice == "named" else self.tool_choice,
            "parallel_tool_calls": self.parallel_tool_calls,
            "max_tokens": self.max_tokens,
            "effort": self.effort,
            "json_output": self.json_output,
            "output_schema": Raw(self.output_schema) if self.output_schema else None,
        }


def _full_name(namespace: str | None, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name
