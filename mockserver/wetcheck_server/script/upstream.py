"""Reads what a provider's whole body says: the part of a recorded rule that people read and edit."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from wetcheck_server.turn import Call, Finish, Reply
from wetcheck_server.wire_format import Json

_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "refusal"), "content_filter"),
}


def read_reply(path: str, body: Json) -> Reply:
    """Raises ValueError for a body that is no reply of this endpoint."""
    try:
        return _READERS[path.rpartition("/")[2]](body)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"the reply has an unexpected shape: {error!r}") from None


def _joined(parts: Iterable[Json], name: str) -> str | None:
    return "".join(part[name] for part in parts if isinstance(part.get(name), str)) or None


def _json(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value or {}).decode()


def _calls(message: Json) -> list[Call]:
    functions = [call.get("function") or call["custom"] for call in message.get("tool_calls") or ()]
    return [
        Call(one["name"], input=one["input"]) if "input" in one else Call(one["name"], _json(one.get("arguments")))
        for one in functions + ([message["function_call"]] if message.get("function_call") else [])
    ]


def _completion(body: Json) -> Reply:
    choice = body["choices"][0]
    message = choice.get("message") or {"content": choice["text"]}
    content = message.get("content")
    return Reply(
        _joined(content, "text") if isinstance(content, list) else content,
        _calls(message),
        _joined([message], "reasoning_content") or _joined([message], "reasoning"),
        message.get("refusal") or None,
        _FINISHES.get(choice.get("finish_reason"), "stop"),
    )


def _response(body: Json) -> Reply:
    items = body["output"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    thoughts = [item.get("summary") or item.get("content") or [] for item in items if item["type"] == "reasoning"]
    return Reply(
        _joined(parts, "text"),
        [
            Call(item["name"], item.get("arguments"), "", item.get("input"), item.get("namespace"))
            for item in items
            if item["type"] in ("function_call", "custom_tool_call")
        ],
        _joined([part for thought in thoughts for part in thought], "text"),
        _joined(parts, "refusal"),
        _FINISHES.get((body.get("incomplete_details") or {}).get("reason"), "stop"),
    )


def _message(body: Json) -> Reply:
    blocks = body["content"]
    return Reply(
        _joined(blocks, "text"),
        [Call(block["name"], _json(block.get("input"))) for block in blocks if block["type"] == "tool_use"],
        _joined(blocks, "thinking"),
        finish=_FINISHES.get(body.get("stop_reason"), "stop"),
    )


def _ollama(body: Json) -> Reply:
    message = body.get("message") or {"content": body["response"], "thinking": body.get("thinking")}
    finish = _FINISHES.get(body.get("done_reason"), "stop")
    return Reply(message.get("content"), _calls(message), message.get("thinking") or None, finish=finish)


# By the last part of the endpoint's path.
_READERS: dict[str, Callable[[Json], Reply]] = {
    "completions": _completion,
    "responses": _response,
    "messages": _message,
    "chat": _ollama,
    "generate": _ollama,
}
