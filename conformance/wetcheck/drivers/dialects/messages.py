"""Writes Messages requests, and those that count their tokens."""

from typing import Any

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.dialects.dialect import Dialect
from wetcheck.drivers.dialects.shared_fields import (
    arguments_object,
    content_of,
    content_parts,
    flat_tool,
    history_items,
    picked,
    role_of,
    tool_choice,
    tool_list,
    without_nulls,
)


def _messages_image(image: Json) -> Json:
    inline = {"type": "base64", "media_type": image.get("media_type", "image/png"), "data": image.get("data", "")}
    return {"type": "image", "source": {"type": "url", "url": image["url"]} if image.get("url") else inline}


def _messages_entry(entry: Json) -> list[Json]:
    content = content_parts(content_of(entry), "text", _messages_image)
    if "result" in entry:
        result = {"type": "tool_result", "tool_use_id": entry.get("call_id", ""), "content": content}
        return [{"role": "user", "content": [result]}]
    if entry.get("calls"):
        content = _blocks(content) + [
            {"type": "tool_use", "id": call.get("id", ""), "name": call["name"], "input": arguments_object(call)}
            for call in entry["calls"]
        ]
    return [{"role": role_of(entry), "content": content}]


def _blocks(content: Any) -> list[Json]:
    return content if isinstance(content, list) else [{"type": "text", "text": content}] if content else []


def _messages_tool(tool: Json) -> Json:
    if "tools" in tool or tool.get("custom"):
        return flat_tool(tool)
    schema = tool.get("parameters", {"type": "object", "properties": {}})
    return {**picked(tool, "name", "description", "strict"), "input_schema": schema, **tool.get("extra", {})}


def _count_tokens(send: Json, profile: Profile) -> Json:
    system, messages = [send["system"]] if send.get("system") is not None else [], list[Json]()
    for message in history_items(send, _messages_entry):
        if message.get("role") in ("system", "developer") and not messages:
            system.append(message.get("content"))
        elif messages and _holds_results(messages[-1]) and message.get("role") == "user":
            # The results of parallel calls must share one message.
            messages[-1] = {"role": "user", "content": messages[-1]["content"] + _blocks(message.get("content"))}
        else:
            messages.append(message)
    choice = tool_choice(send, lambda named: {"type": "tool", **named})
    if isinstance(choice, str):
        choice = {"type": "any" if choice == "required" else choice}
    if send.get("parallel_tool_calls") is not None and choice != {"type": "none"}:
        choice = (choice or {"type": "auto"}) | {"disable_parallel_tool_use": not send["parallel_tool_calls"]}
    return {
        "model": send["model"],
        "system": system[0] if len(system) == 1 else [block for each in system for block in _blocks(each)] or None,
        "messages": messages,
        "tools": tool_list(send, _messages_tool),
        "tool_choice": choice,
    }


def _holds_results(message: Json) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any(isinstance(b, dict) and b.get("type") == "tool_result" for b in content)


def _messages(send: Json, profile: Profile) -> Json:
    return _count_tokens(send, profile) | {"max_tokens": send.get("max_tokens", profile.max_tokens)}


MESSAGES = Dialect(
    path="/v1/messages",
    body=_messages,
    patch_key="messages",
    requires_max_tokens=True,
    has_strict_tools=False,
    replayed=lambda document: [{"role": "assistant", "content": list(map(without_nulls, document["content"]))}],
    replayed_whole=lambda document: [{"role": "assistant", "content": document["content"]}],
    sdk_method="messages.create",
    sdk_final_method="get_final_message",
)
COUNT_TOKENS = Dialect(
    path="/v1/messages/count_tokens", body=_count_tokens, patch_key="messages", sdk_method="messages.count_tokens"
)
