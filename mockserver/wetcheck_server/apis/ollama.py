"""Ollama's native chat, and its `generate`."""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import decode, encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec, compaction, decoding, formats, ollama_models
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import images
from wetcheck_server.turn import Call, Image, Message, Reply, Turn

_MEDIA_TYPES = {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg", b"GI": "image/gif", b"RI": "image/webp"}
_NANOSECONDS_A_TOKEN = 1_000_000


class _Called(Struct):
    name: str
    arguments: dict[str, Any] | None = None


class _Call(Struct):
    function: _Called
    id: str | None = None


class _Message(Struct):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | None = None
    images: list[str] | None = None
    tool_calls: list[_Call] | None = None
    tool_name: str | None = None
    tool_call_id: str | None = None


class _Request(Struct):
    model: str
    messages: list[_Message] | None = None
    tools: Raw = codec.NULL


class _GenerateRequest(Struct):
    model: str
    prompt: str | None = None
    system: str | None = None
    suffix: str | None = None
    template: str | None = None
    images: list[str] | None = None
    context: list[int] | None = None
    raw: bool | None = None


class OllamaChat(codec.Codec):
    format = formats.OLLAMA

    def __init__(self, table: ModelTable) -> None:
        super().__init__()
        self._table = table

    def read(self, turn: Turn) -> None:
        request = decoding.decode_request(turn, _Request, "ollama", self.known_options)
        turn.model = request.model
        turn.messages = _messages(turn, request.messages or [])
        turn.tools = self.tool_list(turn, request.tools).tools
        self._read_options(turn)

    def _read_options(self, turn: Turn) -> None:
        options = turn.options
        turn.stream = options.get("stream", True)
        think = options.get("think", False)
        turn.thinking, turn.effort = bool(think), think if isinstance(think, str) else None
        tuning = options.get("options", {})
        turn.max_tokens = limit if (limit := tuning.get("num_predict") or 0) > 0 else None
        turn.stop = tuning.get("stop") or ()
        if isinstance(form := options.get("format"), dict):
            codec.read_output_format(turn, "json_schema", {"schema": form}, "format")
        elif form not in (None, "", "json"):
            raise invalid('invalid format: expected "json" or a JSON schema')
        turn.json_output = bool(form)

    def shortcut(self, turn: Turn) -> Encoded | None:
        """Every request loads its model. A request without messages does only that."""
        seconds = ollama_models.duration(turn.options.get("keep_alive"))
        self._table.load(turn.model, seconds, turn.options.get("options", {}).get("num_ctx"))
        if turn.messages:
            return None
        head = {**self._head(turn), **self._said("")}
        return as_json({**head, "done": True, "done_reason": "load" if seconds else "unload"})

    def definitions(self, turn: Turn, text: bytes) -> Iterator[codec.Definition]:
        return Chat().definitions(turn, text)

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        head = self._head(turn)
        given, made = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply)
        if reply.usage:
            given, made = reply.usage.input, reply.usage.output
        ending = {
            "done": True,
            "done_reason": "length" if reply.finish == "length" else "stop",
            "total_duration": (given + made + 1) * _NANOSECONDS_A_TOKEN,
            "load_duration": _NANOSECONDS_A_TOKEN,
            "prompt_eval_count": given,
            "prompt_eval_duration": given * _NANOSECONDS_A_TOKEN,
            "eval_count": made,
            "eval_duration": made * _NANOSECONDS_A_TOKEN,
        }
        text = reply.text or reply.refusal or ""
        thinking = "" if turn.options.get("think") is False else reply.thinking or ""
        calls = [
            {
                "id": call.id,
                "function": {"index": index, "name": call.name, "arguments": decode(call.arguments or "{}")},
            }
            for index, call in enumerate(reply.calls)
        ]
        ending |= self._further(turn, text)
        if not turn.stream:
            return as_json({**head, **self._said(text, thinking, calls), **ending})
        parts = [self._said("", piece) for piece in tokens.pieces(thinking, reply)]
        parts += [self._said(piece) for piece in tokens.pieces(text, reply)]
        parts += [self._said("", "", calls)] if calls else []
        lines = [{**head, **part, "done": False} for part in parts]
        return ollama_models.line_stream([*lines, {**head, **self._said(""), **ending}])

    def error_event(self, turn: Turn, error: ApiError, position: int) -> bytes:
        return ollama_models.line_stream([self.format.envelope(error, None)]).frames[0]

    def _head(self, turn: Turn) -> dict[str, Any]:
        return {"model": turn.model, "created_at": ollama_models.timestamp(self._table.clock())}

    def _said(self, text: str, thinking: str = "", calls: list[Any] | None = None) -> dict[str, Any]:
        extra = {name: value for name, value in (("thinking", thinking), ("tool_calls", calls)) if value}
        return {"message": {"role": "assistant", "content": text, **extra}}

    def _further(self, turn: Turn, text: str) -> dict[str, Any]:
        return {}


class OllamaGenerate(OllamaChat):
    """Ollama's `context` is the tokens of the conversation so far. Ours is the packed history, a number a byte."""

    format = formats.GENERATE

    def read(self, turn: Turn) -> None:
        request = decoding.decode_request(turn, _GenerateRequest, "ollama", self.known_options)
        turn.model = request.model
        messages = [Message("system", text) for text in (request.system, request.suffix) if text]
        if request.context:
            packed = bytes(number & 127 for number in request.context).decode()
            compaction.restore(turn, packed, messages, "context")
        if request.prompt or request.images:
            pictures = [_image(turn, data, "images") for data in request.images or ()]
            turn.messages = [*messages, Message("user", request.prompt or "", pictures or ())]
        turn.options["raw"] = request.raw
        self._read_options(turn)

    def _said(self, text: str, thinking: str = "", calls: list[Any] | None = None) -> dict[str, Any]:
        return {"response": text, "thinking": thinking} if thinking else {"response": text}

    def _further(self, turn: Turn, text: str) -> dict[str, Any]:
        if turn.options.get("raw"):
            return {}
        return {"context": list(compaction.pack([*turn.messages, Message("assistant", text)]).encode())}


def _messages(turn: Turn, sent_messages: list[_Message]) -> list[Message]:
    """Calls need no id here, so a result is paired with the oldest open call of its name."""
    messages = []
    unanswered: OrderedDict[str, Call] = OrderedDict()
    for index, sent in enumerate(sent_messages):
        message = Message(sent.role, sent.content or "")
        if sent.images:
            message.images = [_image(turn, data, f"messages[{index}].images") for data in sent.images]
        if sent.tool_calls:
            message.calls = [
                Call(
                    call.function.name, encode(call.function.arguments or {}).decode(), call.id or f"call_{index}_{at}"
                )
                for at, call in enumerate(sent.tool_calls)
            ]
            unanswered = OrderedDict((call.id, call) for call in message.calls)
        if sent.role == "tool":
            fitting = (
                call.id
                for call in islice(unanswered.values(), turn.limits.calls)
                if sent.tool_name in (None, call.name)
            )
            message.call_id = sent.tool_call_id or next(fitting, "")
            unanswered.pop(message.call_id, None)
        messages.append(message)
    return messages


def _image(turn: Turn, data: str, param: str) -> Image:
    return images.inline(turn, _MEDIA_TYPES.get(images.decode(data, param)[:2], "unknown"), data, param)
