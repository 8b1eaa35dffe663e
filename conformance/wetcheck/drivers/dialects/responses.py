"""Writes Responses requests."""

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.dialects.dialect import Dialect
from wetcheck.drivers.dialects.shared_fields import (
    arguments_text,
    content_of,
    content_parts,
    flat_tool,
    history_items,
    image_url,
    picked,
    role_of,
    tool_choice,
    tool_list,
    without_nulls,
)


def _responses(send: Json, profile: Profile) -> Json:
    customs = {call.get("id") for entry in send["history"] for call in entry.get("calls", []) if "input" in call}
    custom_names = {tool["name"] for tool in send.get("tools") or [] if tool.get("custom")}

    def items(entry: Json) -> list[Json]:
        role = role_of(entry)
        text_type = "output_text" if role == "assistant" else "input_text"
        content = content_parts(
            content_of(entry), text_type, lambda i: {"type": "input_image", "image_url": image_url(i)}
        )
        if role == "tool":
            kind = "custom_tool_call_output" if entry.get("call_id") in customs else "function_call_output"
            return [{"type": kind, "call_id": entry.get("call_id", ""), "output": content}]
        # The schema of Open Responses requires the type, which OpenAI lets a caller leave out.
        typed = {"type": "message"} if profile.open_responses else {}
        message = [] if content is None else [{**typed, "role": role, "content": content}]
        return message + [_responses_call(call) for call in entry.get("calls", [])]

    return {
        "model": send["model"],
        "instructions": send.get("system"),
        "input": history_items(send, items),
        "tools": tool_list(send, flat_tool),
        "tool_choice": tool_choice(
            send, lambda n: {"type": "custom" if n["name"] in custom_names else "function", **n}
        ),
        "parallel_tool_calls": send.get("parallel_tool_calls"),
        "max_output_tokens": send.get("max_tokens"),
    }


def _responses_call(call: Json) -> Json:
    item = {"call_id": call.get("id", ""), **picked(call, "name", "namespace", "input")}
    if "input" in call:
        return {"type": "custom_tool_call", **item}
    return {"type": "function_call", **item, "arguments": arguments_text(call)}


RESPONSES = Dialect(
    path="/v1/responses",
    body=_responses,
    patch_key="responses",
    replayed=lambda document: [without_nulls(item) for item in document["output"]],
    replayed_whole=lambda document: list(document["output"]),
    sdk_method="responses.create",
    sdk_final_method="get_final_response",
)
