"""Chat Completions: reading a request. `chat_output` writes the reply."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import chat_dialects, chat_messages, chat_output, codec, decoding, formats
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields
from wetcheck_server.turn import Reply, Tool, Turn

MAX_RESPONSE_BYTES = 64 * 2**20


class _Request(Struct, gc=False):
    model: str
    messages: list[chat_messages.SentMessage]
    tools: Raw = codec.NULL


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: Raw = codec.NULL
    strict: bool | None = None


class _Custom(Struct):
    name: str
    description: str | None = None
    format: dict[str, Any] | None = None


class _Tool(Struct):
    type: str
    function: _Function | None = None
    custom: _Custom | None = None


_TOOLS = Decoder(list[_Tool])


class Chat(codec.Codec):
    format = formats.CHAT

    def read(self, turn: Turn) -> None:
        try:
            self._read(turn)
        except ApiError:
            if not turn.persona.has("loose_chat"):
                raise
            sent, turn.body = turn.body, chat_dialects.in_openai_form(turn.body)
            self._read(turn)
            turn.body = sent

    def _read(self, turn: Turn) -> None:
        request = decoding.decode_request(turn, _Request, "chat", self.known_options)
        turn.model = request.model
        read = chat_messages.read
        turn.messages = [read(turn, sent, index) for index, sent in enumerate(request.messages)]
        if request.tools is not codec.NULL:
            turn.tools = self.tool_list(turn, request.tools).tools
        if options := turn.options:
            codec.read_choice(turn, _chosen_name)
            if "functions" in options:
                self._read_functions(turn)
            turn.stream = options.get("stream", False)
            turn.max_tokens = options.get("max_completion_tokens") or options.get("max_tokens")
            turn.effort = options.get("reasoning_effort")
            stop = options.get("stop", ())
            turn.stop = [stop] if isinstance(stop, str) else stop
            if form := options.get("response_format"):
                if form["type"] == "json_schema" and not form.get("json_schema"):
                    raise fields.missing("response_format.json_schema")
                codec.read_output_format(turn, form["type"], form.get("json_schema", {}), "response_format")
        codec.validate_turn(turn)
        if "function_history" in options:
            chat_messages.pair_function_calls(turn, request.messages)

    def _read_functions(self, turn: Turn) -> None:
        """The old form of tools. It has one call in a reply at most."""
        options = turn.options
        offered = [{"type": "function", "function": function} for function in options["functions"]]
        turn.tools, turn.parallel_tool_calls = self.tool_list(turn, Raw(encode(offered))).tools, False
        if isinstance(choice := options.get("function_call", "auto"), dict):
            turn.tool_choice, turn.named_tool = "named", choice["name"]
        elif choice in ("auto", "none"):
            turn.tool_choice = choice
        else:
            raise invalid("'function_call' must be auto or none, or name one function.", "function_call")

    def definitions(self, turn: Turn, text: bytes) -> Iterator[codec.Definition]:
        for index, sent in enumerate(decoding.decode(text, _TOOLS, "tools")):
            if sent.type == "custom" and (custom := sent.custom) and turn.persona.has("full_chat"):
                form = custom.format or {"type": "text"}
                form = (
                    {"type": form.get("type"), **grammar} if isinstance(grammar := form.get("grammar"), dict) else form
                )
                yield Tool("custom", custom.name, custom.description or "", format=form), f"tools[{index}].custom"
                continue
            check_function_only(sent.type, f"tools[{index}].type")
            if function := sent.function:
                parameters, strict = function.parameters.copy(), bool(function.strict)
                tool = Tool("function", function.name, function.description or "", parameters, strict)
                yield tool, f"tools[{index}].function"
            elif sent.type == "function":
                raise fields.missing(f"tools[{index}].function")

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        options = turn.options
        if "n" in options or "logprobs" in options:
            bound_size(
                turn, tokens.reply_bytes(reply), options.get("top_logprobs", 0) if options.get("logprobs") else None
            )
        return chat_output.write(turn, reply, ids)

    def error_event(self, turn: Turn, error: ApiError, position: int) -> bytes:
        return b"data: %b\n\n" % encode(self.format.envelope(error, None))


def check_function_only(kind: str, param: str) -> None:
    if kind != "function":
        raise unsupported(f"On Chat Completions, a tool of the type '{clip(kind)}'", param)


def bound_size(turn: Turn, size: int, top_logprobs: int | None) -> None:
    """Choices and log probabilities multiply a reply. `factor` is the bytes sent for each byte of the reply."""
    factor = 20 * (1 + top_logprobs) if top_logprobs is not None else 12 if turn.stream else 1
    if size * factor * turn.options.get("n", 1) > MAX_RESPONSE_BYTES:
        message = f"The response would pass {MAX_RESPONSE_BYTES >> 20} MiB. Ask for fewer choices or log probabilities."
        raise invalid(message, "n", "response_too_large")


def _chosen_name(choice: dict[str, Any]) -> Any:
    chosen = choice.get(kind) if (kind := choice.get("type")) in ("function", "custom") else None
    return chosen.get("name") if isinstance(chosen, dict) else None
