"""Something that changes the answer or the bill does not reach the upstream."""

import json

from ..documents import Object, child, children
from ..edits import edit_request
from ..exchange import Exchange, Reply
from ..fault import fault


def content_blocks(request: Object) -> list[Object]:
    return [block for message in children(request, "messages") for block in children(message, "content")]


@fault("request", "https://github.com/maximhq/bifrost/issues/5148", "responses")
async def output_schema_keys_sorted(exchange: Exchange) -> Reply:
    """The keys inside the schema of structured output are sorted, which changes the order that the model writes in."""

    def edit(request: Object) -> None:
        schema = child(request, "text", "format", "schema")
        schema.update(json.loads(json.dumps(schema, sort_keys=True)))

    return await edit_request(exchange, edit)


@fault("request", "https://github.com/langwatch/langwatch/issues/6290", "chat")
async def top_p_lost_beside_temperature(exchange: Exchange) -> Reply:
    """`top_p` is dropped when the request also sets `temperature`."""
    return await edit_request(exchange, lambda request: "temperature" in request and request.pop("top_p", None))


@fault("request", "https://github.com/CherryHQ/cherry-studio/pull/18854", "chat")
async def reasoning_effort_lost(exchange: Exchange) -> Reply:
    """`reasoning_effort` is dropped, so the model reasons at its default depth."""
    return await edit_request(exchange, lambda request: request.pop("reasoning_effort", None))


@fault("request", "https://github.com/weave-os/router/pull/965", "messages")
async def tool_result_image_lost(exchange: Exchange) -> Reply:
    """An image inside a tool result is dropped, while an image from the user arrives."""

    def edit(request: Object) -> None:
        for block in content_blocks(request):
            parts = children(block, "content")
            kept = [part for part in parts if part.get("type") != "image"]
            if block.get("type") == "tool_result" and kept != parts:
                block["content"] = kept or ""

    return await edit_request(exchange, edit)


@fault("request", "https://github.com/agentgateway/agentgateway/issues/1777", "messages")
async def beta_header_lost(exchange: Exchange) -> Reply:
    """The header `anthropic-beta` is dropped, and with it the features that it turns on."""
    exchange.headers.popall("anthropic-beta", None)
    return await exchange.forward()


@fault("request", "https://github.com/BerriAI/litellm-docs/pull/1078", "messages")
async def cache_lifetime_lost(exchange: Exchange) -> Reply:
    """`cache_control` arrives without its `ttl`, so a cache of one hour lasts five minutes."""

    def edit(request: Object) -> None:
        blocks = content_blocks(request)
        nested = [part for block in blocks for part in children(block, "content")]
        for holder in (request, *children(request, "system"), *children(request, "tools"), *blocks, *nested):
            child(holder, "cache_control").pop("ttl", None)

    return await edit_request(exchange, edit)
