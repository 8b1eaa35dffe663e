"""Chat Completions: a reply as one object, or as the chunks that build it."""

from typing import Any

from msgspec.json import encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.ids import IdSource
from wetcheck_server.turn import Call, Reply, Turn

LOGPROB = -0.25
FINISH = {"stop": "stop", "stop_sequence": "stop", "length": "length", "content_filter": "content_filter"}


def write(turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
    options, further = turn.options, turn.persona.replies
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
