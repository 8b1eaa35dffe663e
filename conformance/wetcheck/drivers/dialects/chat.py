"""Writes Chat Completions requests."""

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.dialects.dialect import Dialect
from wetcheck.drivers.dialects.shared_fields import (
    arguments_text,
    content_of,
    content_parts,
    history_items,
    image_url,
    nested_tool,
    picked,
    role_of,
    system_message,
    tool_choice,
    tool_list,
)


def _chat_entry(entry: Json) -> list[Json]:
    content = content_parts(
        content_of(entry), "text", lambda i: {"type": "image_url", "image_url": {"url": image_url(i)}}
    )
    message = {"role": role_of(entry), "content": content}
    if "result" in entry:
        message["tool_call_id"] = entry.get("call_id", "")
    if entry.get("calls"):
        message["tool_calls"] = [_chat_call(call) for call in entry["calls"]]
    return [message]


def _chat_call(call: Json) -> Json:
    kind, payload = ("custom", picked(call, "input")) if "input" in call else ("function", {})
    payload = payload or {"arguments": arguments_text(call)}
    return {"id": call.get("id", ""), "type": kind, kind: {"name": call["name"], **payload}}


def _chat(send: Json, profile: Profile) -> Json:
    return {
        "model": send["model"],
        "messages": system_message(send) + history_items(send, _chat_entry),
        "tools": tool_list(send, nested_tool),
        "tool_choice": tool_choice(send, lambda named: {"type": "function", "function": named}),
        "parallel_tool_calls": send.get("parallel_tool_calls"),
        profile.token_field: send.get("max_tokens"),
    }


def _replayed(document: Json) -> list[Json]:
    message = document["choices"][0]["message"]
    calls = [{key: call[key] for key in call if key != "index"} for call in message.get("tool_calls") or []]
    return [{"role": "assistant", "content": message.get("content")} | ({"tool_calls": calls} if calls else {})]


CHAT = Dialect(
    path="/v1/chat/completions",
    body=_chat,
    patch_key="chat",
    newer_max_tokens="max_completion_tokens",
    replayed=_replayed,
    replayed_whole=lambda document: [document["choices"][0]["message"]],
    sdk_method="chat.completions.create",
    sdk_final_method="get_final_completion",
)
