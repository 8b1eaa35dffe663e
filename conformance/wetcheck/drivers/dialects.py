"""Spells a scenario's neutral words as each API's request body."""

from collections.abc import Callable
from typing import Any

import msgspec

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.exchange import Api

ROLES = ("system", "developer", "user", "assistant")


def body(api: Api, send: Json, profile: Profile) -> Json:
    """`send["history"]` holds the whole conversation. An entry's `wire` holds items that are in this API's words."""
    return {key: value for key, value in _DIALECTS[api](send, profile).items() if value is not None}


def replayed(api: Api, document: Json) -> list[Json]:
    """A reply as the next request's history holds it, in the way of the Wetware documentation's samples."""
    if api == "responses":
        return [_without_nulls(item) for item in document["output"]]
    if api == "messages":
        return [{"role": "assistant", "content": [_without_nulls(block) for block in document["content"]]}]
    if api == "ollama":
        return [document["message"]]
    message = document["choices"][0]["message"]
    calls = [{key: call[key] for key in call if key != "index"} for call in message.get("tool_calls") or []]
    return [{"role": "assistant", "content": message.get("content")} | ({"tool_calls": calls} if calls else {})]


def replayed_whole(api: Api, document: Json) -> list[Json]:
    """A reply with all that a client added to it."""
    if api == "responses":
        return list(document["output"])
    if api == "messages":
        return [{"role": "assistant", "content": document["content"]}]
    return [document["message"] if api == "ollama" else document["choices"][0]["message"]]


def arguments_text(call: Json) -> str:
    arguments = call.get("arguments", {})
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def role_of(entry: Json) -> str:
    return next((role for role in ROLES if role in entry), "tool" if "result" in entry else "assistant")


def content_of(entry: Json) -> Any:
    return entry.get("result", entry.get(role_of(entry)))


def _without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _picked(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if key in source}


def _parts(content: Any, text_type: str, image: Callable[[Json], Json]) -> Any:
    if not isinstance(content, list):
        return content
    parts: list[Any] = [{"text": part} if isinstance(part, str) else part for part in content]
    return [
        part["raw"] if "raw" in part else image(part["image"]) if "image" in part else {"type": text_type, **part}
        for part in parts
    ]


def _image_url(image: Json) -> str:
    return image.get("url") or f"data:{image.get('media_type', 'image/png')};base64,{image.get('data', '')}"


def _history(send: Json, spell: Callable[[Json], list[Json]]) -> list[Json]:
    return [
        item
        for entry in send["history"]
        for item in ([entry["raw"]] if "raw" in entry else entry.get("wire") or spell(entry))
    ]


def _tools(send: Json, spell: Callable[[Json], Json]) -> list[Json] | None:
    return None if send.get("tools") is None else [spell(tool) for tool in send["tools"]]


def _choice(send: Json, named: Callable[[Json], Json]) -> Any:
    choice = send.get("tool_choice")
    return named(choice) if isinstance(choice, dict) else choice


def _flat_tool(tool: Json) -> Json:
    """Responses' form. Chat nests it."""
    kind = "namespace" if "tools" in tool else "custom" if tool.get("custom") else "function"
    spelled = {"type": kind, **_picked(tool, "name", "description", "parameters", "strict", "format")}
    if "tools" in tool:
        spelled["tools"] = [_flat_tool(member) for member in tool["tools"]]
    return {**spelled, **tool.get("extra", {})}


def _chat_tool(tool: Json) -> Json:
    definition = _flat_tool(tool)
    kind = definition.pop("type")
    return {"type": kind, kind: definition}


def _chat_entry(entry: Json) -> list[Json]:
    content = _parts(content_of(entry), "text", lambda i: {"type": "image_url", "image_url": {"url": _image_url(i)}})
    message = {"role": role_of(entry), "content": content}
    if "result" in entry:
        message["tool_call_id"] = entry.get("call_id", "")
    if entry.get("calls"):
        message["tool_calls"] = [_chat_call(call) for call in entry["calls"]]
    return [message]


def _chat_call(call: Json) -> Json:
    kind, payload = ("custom", _picked(call, "input")) if "input" in call else ("function", {})
    payload = payload or {"arguments": arguments_text(call)}
    return {"id": call.get("id", ""), "type": kind, kind: {"name": call["name"], **payload}}


def _system_message(send: Json) -> list[Json]:
    return [] if send.get("system") is None else [{"role": "system", "content": send["system"]}]


def _chat(send: Json, profile: Profile) -> Json:
    return {
        "model": send["model"],
        "messages": _system_message(send) + _history(send, _chat_entry),
        "tools": _tools(send, _chat_tool),
        "tool_choice": _choice(send, lambda named: {"type": "function", "function": named}),
        "parallel_tool_calls": send.get("parallel_tool_calls"),
        profile.token_field: send.get("max_tokens"),
    }


def _responses(send: Json, profile: Profile) -> Json:
    customs = {call.get("id") for entry in send["history"] for call in entry.get("calls", []) if "input" in call}
    custom_names = {tool["name"] for tool in send.get("tools") or [] if tool.get("custom")}

    def items(entry: Json) -> list[Json]:
        role = role_of(entry)
        text_type = "output_text" if role == "assistant" else "input_text"
        content = _parts(content_of(entry), text_type, lambda i: {"type": "input_image", "image_url": _image_url(i)})
        if role == "tool":
            kind = "custom_tool_call_output" if entry.get("call_id") in customs else "function_call_output"
            return [{"type": kind, "call_id": entry.get("call_id", ""), "output": content}]
        message = [] if content is None else [{"role": role, "content": content}]
        return message + [_responses_call(call) for call in entry.get("calls", [])]

    return {
        "model": send["model"],
        "instructions": send.get("system"),
        "input": _history(send, items),
        "tools": _tools(send, _flat_tool),
        "tool_choice": _choice(send, lambda n: {"type": "custom" if n["name"] in custom_names else "function", **n}),
        "parallel_tool_calls": send.get("parallel_tool_calls"),
        "max_output_tokens": send.get("max_tokens"),
    }


def _responses_call(call: Json) -> Json:
    item = {"call_id": call.get("id", ""), **_picked(call, "name", "namespace", "input")}
    if "input" in call:
        return {"type": "custom_tool_call", **item}
    return {"type": "function_call", **item, "arguments": arguments_text(call)}


def _messages_image(image: Json) -> Json:
    inline = {"type": "base64", "media_type": image.get("media_type", "image/png"), "data": image.get("data", "")}
    return {"type": "image", "source": {"type": "url", "url": image["url"]} if image.get("url") else inline}


def _messages_entry(entry: Json) -> list[Json]:
    content = _parts(content_of(entry), "text", _messages_image)
    if "result" in entry:
        result = {"type": "tool_result", "tool_use_id": entry.get("call_id", ""), "content": content}
        return [{"role": "user", "content": [result]}]
    if entry.get("calls"):
        content = _blocks(content) + [
            {"type": "tool_use", "id": call.get("id", ""), "name": call["name"], "input": _arguments_object(call)}
            for call in entry["calls"]
        ]
    return [{"role": role_of(entry), "content": content}]


def _arguments_object(call: Json) -> Any:
    arguments = call.get("arguments", {})
    return msgspec.Raw(arguments) if isinstance(arguments, str) else arguments


def _blocks(content: Any) -> list[Json]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}] if content else []


def _messages_tool(tool: Json) -> Json:
    if "tools" in tool or tool.get("custom"):
        return _flat_tool(tool)
    schema = tool.get("parameters", {"type": "object", "properties": {}})
    return {**_picked(tool, "name", "description", "strict"), "input_schema": schema, **tool.get("extra", {})}


def _count_tokens(send: Json, profile: Profile) -> Json:
    system, messages = [send["system"]] if send.get("system") is not None else [], list[Json]()
    for message in _history(send, _messages_entry):
        if message.get("role") in ("system", "developer") and not messages:
            system.append(message.get("content"))
        elif messages and _holds_results(messages[-1]) and message.get("role") == "user":
            # The results of parallel calls must share one turn.
            messages[-1] = {"role": "user", "content": messages[-1]["content"] + _blocks(message.get("content"))}
        else:
            messages.append(message)
    choice = _choice(send, lambda named: {"type": "tool", **named})
    if isinstance(choice, str):
        choice = {"type": "any" if choice == "required" else choice}
    if send.get("parallel_tool_calls") is not None and choice != {"type": "none"}:
        choice = (choice or {"type": "auto"}) | {"disable_parallel_tool_use": not send["parallel_tool_calls"]}
    return {
        "model": send["model"],
        "system": system[0] if len(system) == 1 else [block for each in system for block in _blocks(each)] or None,
        "messages": messages,
        "tools": _tools(send, _messages_tool),
        "tool_choice": choice,
    }


def _holds_results(message: Json) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any(isinstance(b, dict) and b.get("type") == "tool_result" for b in content)


def _messages(send: Json, profile: Profile) -> Json:
    return _count_tokens(send, profile) | {"max_tokens": send.get("max_tokens", profile.max_tokens)}


def _ollama_entry(entry: Json) -> list[Json]:
    content = content_of(entry) or ""
    parts: list[Any] = [
        {"text": p} if isinstance(p, str) else p for p in (content if isinstance(content, list) else [content])
    ]
    calls = [{"function": {"name": c["name"], "arguments": _arguments_object(c)}} for c in entry.get("calls", [])]
    message = {
        "role": role_of(entry),
        "content": "\n".join(part["text"] for part in parts if "text" in part),
        "images": [part["image"].get("data", "") for part in parts if "image" in part] or None,
        "tool_calls": calls or None,
    }
    return [_without_nulls(message)]


def _ollama(send: Json, profile: Profile) -> Json:
    if send.get("path") != "/api/chat":
        return {}
    return {
        "model": send["model"],
        "messages": _system_message(send) + _history(send, _ollama_entry),
        "tools": _tools(send, _chat_tool),
        "options": {"num_predict": send["max_tokens"]} if send.get("max_tokens") else None,
    }


_DIALECTS: dict[Api, Callable[[Json, Profile], Json]] = {
    "chat": _chat,
    "responses": _responses,
    "messages": _messages,
    "count_tokens": _count_tokens,
    "models": lambda send, profile: {},
    "embeddings": lambda send, profile: {"model": send["model"], "input": "Hello."},
    "ollama": _ollama,
}
