"""Chat Completions."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import chat_dialects, chat_messages, codec, formats
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields
from wetcheck_server.turn import Call, Reply, Tool, Turn

MAX_RESPONSE_BYTES = 64 * 2**20
LOGPROB = -0.25
FINISH = {"stop": "stop", "stop_sequence": "stop", "length": "length", "content_filter": "content_filter"}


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
        request = codec.decode_request(turn, _Request, "chat", self.known_options)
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
        for index, sent in enumerate(codec.decode(text, _TOOLS, "tools")):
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
        options, further = turn.options, turn.persona.replies
        if "n" in options or "logprobs" in options:
            bound_size(
                turn, tokens.reply_bytes(reply), options.get("top_logprobs", 0) if options.get("logprobs") else None
            )
        kind = "chat.completion.chunk" if turn.stream else "chat.completion"
        head = {"id": ids.id("chatcmpl-"), "object": kind, "created": ids.now(), "model": turn.model, **further["chat"]}
        calls_field = "function_call" if "functions" in options else "tool_calls"
        finish = calls_field if reply.calls and reply.finish == "stop" else FINISH[reply.finish]
        if turn.stream:
            return codec.event_stream(_chunks(turn, reply, head, finish))
        choices = []
        logprobs = _logprobs(turn, reply.text or "") if options.get("logprobs") else None
        for index in range(options.get("n", 1)):
            message = {"role": "assistant", "content": reply.text, "refusal": reply.refusal, **further["chat_message"]}
            if reply.calls:
                calls = [_call(call, index, call.arguments or call.input or "") for call in reply.calls]
                message[calls_field] = calls if calls_field == "tool_calls" else calls[0].get("function")
            if reply.thinking and (name := _thinking_field(turn)):
                message[name] = reply.thinking
            choice = {"index": index, "message": message, "logprobs": logprobs, "finish_reason": finish}
            choices.append(choice | further["chat_choice"] if further["chat_choice"] else choice)
        head["choices"], head["usage"] = choices, _usage(turn, reply)
        return as_json(head)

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


def _call(call: Call, choice: int, content: str) -> dict[str, Any]:
    call_id = f"{call.id}{choice}" if choice else call.id
    if call.input is not None:
        return {"id": call_id, "type": "custom", "custom": {"name": call.name, "input": content}}
    return {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": content}}


def _chunks(turn: Turn, reply: Reply, head: dict[str, Any], finish: str) -> list[bytes]:
    # Chunks differ only in their choice, so the rest is encoded once.
    start = b'data: %b,"usage":null,"choices":[' % encode(head)[:-1]
    with_logprobs = turn.options.get("logprobs")
    frames = []
    for index in range(turn.options.get("n", 1)):
        form = b'%b{"index":%d,"delta":%%b,"logprobs":%%b,"finish_reason":%%b}]}\n\n' % (
            start.replace(b"%", b"%%"),
            index,
        )
        for delta in _deltas(turn, reply, index):
            logprobs = encode(_logprobs(turn, delta["content"])) if with_logprobs and delta.get("content") else b"null"
            frames.append(form % (encode(delta), logprobs, b"null"))
        frames.append(form % (b"{}", b"null", encode(finish)))
    if turn.options.get("stream_options", {}).get("include_usage") and (usage := _usage(turn, reply)):
        frames.append(b"data: %b\n\n" % encode({**head, "choices": [], "usage": usage}))
    frames.append(codec.DONE)
    return frames


def _deltas(turn: Turn, reply: Reply, choice: int) -> list[dict[str, Any]]:
    deltas: list[dict[str, Any]] = [{"role": "assistant", "content": None if reply.text is None else ""}]
    if reply.thinking and (name := _thinking_field(turn)):
        deltas += [{name: piece} for piece in tokens.pieces(reply.thinking, reply)]
    if reply.text:
        deltas += [{"content": piece} for piece in tokens.pieces(reply.text, reply)]
    if reply.refusal:
        deltas += [{"refusal": piece} for piece in tokens.pieces(reply.refusal, reply)]
    for index, call in enumerate(reply.calls):
        kind, field = ("function", "arguments") if call.input is None else ("custom", "input")
        parts = [{"index": index, **_call(call, choice, "")}]
        for piece in tokens.pieces(call.arguments or call.input or "", reply):
            parts.append({"index": index, kind: {field: piece}})
        if "functions" in turn.options:
            deltas += [{"function_call": part[kind]} for part in parts]
        else:
            deltas += [{"tool_calls": [part]} for part in parts]
    return deltas


def _thinking_field(turn: Turn) -> str | None:
    if turn.persona.has("reasoning_field"):
        return "reasoning"
    return "reasoning_content" if turn.persona.has("reasoning_content_field") else None


def _logprobs(turn: Turn, text: str) -> dict[str, Any]:
    def entry(token: str, rank: int) -> dict[str, Any]:
        return {"token": token, "logprob": LOGPROB - 2 * rank, "bytes": list(token.encode())}

    ranks = range(turn.options.get("top_logprobs", 0))
    chosen = [text[at : at + tokens.TOKEN_BYTES] for at in range(0, len(text), tokens.TOKEN_BYTES)]
    content = [
        {**entry(token, 0), "top_logprobs": [entry(f"<{rank}>" if rank else token, rank) for rank in ranks]}
        for token in chosen
    ]
    return {"content": content, "refusal": None}


def _usage(turn: Turn, reply: Reply) -> dict[str, Any] | None:
    if not turn.persona.has("usage"):
        return None
    further = turn.persona.replies["chat_usage"]
    if stated := reply.usage:
        prompt, completion = stated.input, stated.output
        further = further | {
            "prompt_tokens_details": further.get("prompt_tokens_details", {}) | {"cached_tokens": stated.cached},
            "completion_tokens_details": further.get("completion_tokens_details", {})
            | {"reasoning_tokens": stated.reasoning},
        }
    else:
        prompt, completion = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply) * turn.options.get("n", 1)
    if "prompt_cache_miss_tokens" in further:
        cached = stated.cached if stated else 0
        further = further | {"prompt_cache_hit_tokens": cached, "prompt_cache_miss_tokens": prompt - cached}
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion, **further}
