"""Chat Completions."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec, formats
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields, images
from wetcheck_server.turn import Call, Document, Image, Message, Reply, Tool, Turn

MAX_RESPONSE_BYTES = 64 * 2**20
_FINISH = {"stop": "stop", "stop_sequence": "stop", "length": "length", "content_filter": "content_filter"}


class _ImageUrl(Struct, gc=False):
    url: str


class _File(Struct, gc=False):
    file_data: str = ""
    filename: str | None = None


class _Part(Struct, gc=False):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: _ImageUrl | None = None
    file: _File | None = None


class _Called(Struct, gc=False):
    name: str
    arguments: str


class _Call(Struct, gc=False):
    id: str
    type: Literal["function"]
    function: _Called


class _Message(Struct, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    refusal: str | None = None


class _Request(Struct, gc=False):
    model: str
    messages: list[_Message]
    tools: Raw = codec.NULL


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: Raw = codec.NULL
    strict: bool | None = None


class _Tool(Struct):
    type: str
    function: _Function | None = None


_TOOLS = Decoder(list[_Tool])


class Chat(codec.Codec):
    format = formats.CHAT

    def read(self, turn: Turn) -> None:
        request = codec.decode_request(turn, _Request, "chat", self.known_options)
        turn.model = request.model
        turn.messages = [_message(turn, sent, index) for index, sent in enumerate(request.messages)]
        if request.tools is not codec.NULL:
            turn.tools = self.tool_list(turn, request.tools).tools
        if options := turn.options:
            codec.read_choice(turn, _chosen_name)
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

    def definitions(self, turn: Turn, text: bytes) -> Iterator[tuple[Tool, str]]:
        for index, sent in enumerate(codec.decode(text, _TOOLS, "tools")):
            check_function_only(sent.type, f"tools[{index}].type")
            if function := sent.function:
                parameters, strict = function.parameters.copy(), bool(function.strict)
                tool = Tool("function", function.name, function.description or "", parameters, strict)
                yield tool, f"tools[{index}].function"
            elif sent.type == "function":
                raise fields.missing(f"tools[{index}].function")

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        if "n" in turn.options or "logprobs" in turn.options:
            _bound_size(turn, reply)
        kind = "chat.completion.chunk" if turn.stream else "chat.completion"
        head = {"id": ids.id("chatcmpl-"), "object": kind, "created": ids.now(), "model": turn.model}
        finish = "tool_calls" if reply.calls and reply.finish == "stop" else _FINISH[reply.finish]
        if turn.stream:
            return codec.event_stream(_chunks(turn, reply, head, finish))
        choices = []
        logprobs = _logprobs(turn, reply.text or "") if turn.options.get("logprobs") else None
        for index in range(turn.options.get("n", 1)):
            message: dict[str, Any] = {"role": "assistant", "content": reply.text, "refusal": reply.refusal}
            if reply.calls:
                message["tool_calls"] = [_call(call, index, call.arguments) for call in reply.calls]
            if reply.thinking and (name := _thinking_field(turn)):
                message[name] = reply.thinking
            choices.append({"index": index, "message": message, "logprobs": logprobs, "finish_reason": finish})
        return as_json({**head, "choices": choices, "usage": _usage(turn, reply)})

    def error_event(self, error: ApiError, position: int) -> bytes:
        return b"data: %b\n\n" % encode(self.format.envelope(error, None))


def check_function_only(kind: str, param: str) -> None:
    if kind != "function":
        raise unsupported(f"On Chat Completions, a tool of the type '{clip(kind)}'", param)


def _bound_size(turn: Turn, reply: Reply) -> None:
    """Choices and log probabilities multiply a reply. `factor` is the bytes sent for each byte of the reply."""
    options = turn.options
    factor = 20 * (1 + options.get("top_logprobs", 0)) if options.get("logprobs") else 12 if turn.stream else 1
    if tokens.reply_bytes(reply) * factor * options.get("n", 1) > MAX_RESPONSE_BYTES:
        message = f"The response would pass {MAX_RESPONSE_BYTES >> 20} MiB. Ask for fewer choices or log probabilities."
        raise invalid(message, "n", "response_too_large")


def _chosen_name(choice: dict[str, Any]) -> Any:
    function = choice.get("function")
    return function.get("name") if choice.get("type") == "function" and isinstance(function, dict) else None


def _message(turn: Turn, sent: _Message, index: int) -> Message:
    role, content = sent.role, sent.content
    if type(content) is str:
        message = Message(role, content)
    elif isinstance(content, list):
        message = _from_parts(turn, role, content, f"messages[{index}].content")
    elif role == "assistant" and (sent.tool_calls or sent.refusal):
        message = Message(role, sent.refusal or "")
    else:
        raise fields.missing(f"messages[{index}].content")
    if sent.tool_calls:
        if role != "assistant":
            raise invalid("Only an assistant message has tool calls.", f"messages[{index}].tool_calls")
        message.calls = [Call(call.function.name, call.function.arguments, call.id) for call in sent.tool_calls]
    elif role == "tool":
        if sent.tool_call_id is None:
            raise fields.missing(f"messages[{index}].tool_call_id")
        message.call_id = sent.tool_call_id
    return message


def _from_parts(turn: Turn, role: str, parts: list[_Part], param: str) -> Message:
    texts: list[str] = []
    pictures: list[Image] = []
    documents: list[Document] = []
    for index, part in enumerate(parts):
        if part.type == "text" and part.text is not None:
            texts.append(part.text)
        elif part.type == "refusal" and part.refusal is not None:
            texts.append(part.refusal)
        elif part.type == "image_url" and part.image_url and role in ("user", "tool"):
            pictures.append(images.from_url(turn, part.image_url.url, f"{param}[{index}].image_url.url"))
        elif part.type == "file" and part.file and role == "user":
            codec.check_documents(turn, f"{param}[{index}]")
            documents.append(Document("application/pdf", part.file.file_data.rpartition(",")[2], part.file.filename))
        else:
            message = f"A '{clip(part.type)}' part is incomplete, or is not supported in a {role} message."
            raise invalid(message, f"{param}[{index}].type")
    return Message(role, "\n".join(texts), pictures or (), documents=documents or ())


def _call(call: Call, choice: int, arguments: str | None) -> dict[str, Any]:
    call_id = f"{call.id}{choice}" if choice else call.id
    return {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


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
    frames.append(b"data: [DONE]\n\n")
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
        deltas.append({"tool_calls": [{"index": index, **_call(call, choice, "")}]})
        for piece in tokens.pieces(call.arguments or "", reply):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    return deltas


def _thinking_field(turn: Turn) -> str | None:
    if turn.persona.has("reasoning_field"):
        return "reasoning"
    return "reasoning_content" if turn.persona.has("reasoning_content_field") else None


def _logprobs(turn: Turn, text: str) -> dict[str, Any]:
    def entry(token: str, rank: int) -> dict[str, Any]:
        return {"token": token, "logprob": -0.25 - 2 * rank, "bytes": list(token.encode())}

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
    if usage := reply.usage:
        return {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }
    prompt, completion = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply) * turn.options.get("n", 1)
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
