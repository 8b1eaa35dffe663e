"""The caller is told other token counts than the upstream reported."""

from ..documents import Object, child, estimate_tokens
from ..edits import edit_events, edit_reply
from ..exchange import Exchange, Reply
from ..fault import fault


@fault("usage", "https://github.com/8monkey-ai/hebo-gateway/issues/187", "messages")
async def stream_loses_cache_counts(exchange: Exchange) -> Reply:
    """A stream has no counts of cache reads and writes, although a reply that is not streamed has them."""

    def edit(data: Object) -> None:
        for usage in (child(data, "usage"), child(data, "message", "usage")):
            for key in ("cache_read_input_tokens", "cache_creation_input_tokens", "cache_creation"):
                usage.pop(key, None)

    return edit_events(await exchange.forward(), edit)


@fault("usage", "https://github.com/BerriAI/litellm/issues/39088", "chat")
async def stream_prompt_recounted(exchange: Exchange) -> Reply:
    """In a stream, the gateway's own estimate replaces the upstream's count of the prompt and its details."""

    def edit(data: Object) -> None:
        if usage := child(data, "usage"):
            usage.pop("prompt_tokens_details", None)
            usage["prompt_tokens"] = estimate_tokens(exchange.request.get("messages"))
            usage["total_tokens"] = usage["prompt_tokens"] + usage.get("completion_tokens", 0)

    return edit_events(await exchange.forward(), edit)


@fault("usage", "https://github.com/theopenco/llmgateway/pull/3486", "chat")
async def reasoning_counted_twice(exchange: Exchange) -> Reply:
    """Reasoning tokens are added to the total, although the completion tokens already include them."""

    def edit(data: Object) -> None:
        if reasoning := child(data, "usage", "completion_tokens_details").get("reasoning_tokens"):
            data["usage"]["total_tokens"] += reasoning

    return edit_reply(await exchange.forward(), edit)


@fault("usage", "https://github.com/anthony-chaudhary/fak/issues/11450", "responses")
async def reasoning_count_zeroed(exchange: Exchange) -> Reply:
    """The count of reasoning tokens is always 0."""

    def edit(data: Object) -> None:
        if details := child(data.get("response", data), "usage", "output_tokens_details"):
            details["reasoning_tokens"] = 0

    return edit_reply(await exchange.forward(), edit)
