"""Chat Completions as Mistral, OpenRouter and others also take it, rewritten in OpenAI's form."""

from msgspec.json import decode, encode

from wetcheck_server.wire_format import Json

_SILENT_PARTS = ("thinking", "reference")
_FILE_PARTS = ("document_url", "video_url", "audio_url", "input_audio", "file")


def in_openai_form(body: bytes) -> bytes:
    """A body that cannot be rewritten is returned as it is, and is then refused for what is wrong with it."""
    try:
        sent = decode(body)
        if not sent.get("model") and sent.get("models"):
            sent["model"] = sent["models"][0]
        if sent.get("tool_choice") == "any":
            sent["tool_choice"] = "required"
        if sent.get("tools"):
            # The others are hosted tools, which are accepted and never called.
            sent["tools"] = [{"type": "function", **tool} for tool in sent["tools"] if not _is_hosted(tool)]
            if not sent["tools"]:
                sent.pop("tool_choice", None)
        for message in sent["messages"]:
            _rewrite(message)
        return encode(sent)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return body


def _is_hosted(tool: Json) -> bool:
    return tool.get("type") not in (None, "function", "custom")


def _rewrite(message: Json) -> None:
    content = message.get("content")
    if isinstance(content, list):
        message["content"] = [_part(part) for part in content if part["type"] not in _SILENT_PARTS]
    elif content is None and message["role"] == "assistant":
        message["content"] = ""
    for call in message.get("tool_calls") or ():
        call.setdefault("type", "function")
        if isinstance(arguments := call["function"].get("arguments"), dict):
            call["function"]["arguments"] = encode(arguments).decode()


def _part(part: Json) -> Json:
    kind = part["type"]
    source = part.get(kind)
    if kind == "image_url" and isinstance(source, str):
        return {**part, kind: {"url": source}}
    if kind not in _FILE_PARTS or (kind in ("file", "input_audio") and isinstance(source, dict)):
        return part
    data = source["url"] if isinstance(source, dict) else source or part["file_id"]
    return {"type": "file", "file": {"file_data": data}}
