"""One caller gets what belongs to another. These need requests that overlap, so the upstream must take some time."""

from collections.abc import AsyncIterator

from ..documents import Object, child, children
from ..edits import edit_events
from ..exchange import Exchange, Reply
from ..fault import fault

FULL_BATCH = 16


@fault("mixed-callers", "https://github.com/ml-explore/mlx-lm/issues/965", "chat")
async def full_batch_shares_prompt(exchange: Exchange) -> Reply:
    """With 16 or more requests open, a request is answered from the prompt of another open one."""
    others = [other for other in exchange.shared.open_exchanges if other is not exchange]
    prompts = [children(other.request, "messages") for other in others if other.api == "chat"]
    if len(others) + 1 >= FULL_BATCH and prompts and prompts[-1] and children(exchange.request, "messages"):
        return await exchange.forward({**exchange.request, "messages": prompts[-1]})
    return await exchange.forward()


@fault("mixed-callers", "https://github.com/ggml-org/llama.cpp/issues/27148", "chat")
async def finished_prompt_restored(exchange: Exchange) -> Reply:
    """A request that overlaps another is answered from the cached prompt of an earlier, finished conversation."""
    shared = exchange.shared
    prompt = children(exchange.request, "messages")
    if len(shared.open_exchanges) > 1 and shared.cached_prompt and prompt:
        return await exchange.forward({**exchange.request, "messages": shared.cached_prompt})
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        async for piece in reply.body:
            yield piece
        shared.cached_prompt = prompt

    return reply.with_body(pieces()) if reply.status == 200 else reply


@fault("mixed-callers", "https://github.com/oracle/langchain-oracle/pull/256", "chat")
async def call_goes_to_other_stream(exchange: Exchange) -> Reply:
    """Streams share one buffer of parsed tool calls, so a call can be delivered in another caller's stream."""
    parsed = exchange.shared.parsed_calls

    def edit(data: Object) -> None:
        alone = len(exchange.shared.open_exchanges) == 1
        for choice in children(data, "choices"):
            delta = child(choice, "delta")
            calls = children(delta, "tool_calls")
            parsed.extend(calls)
            if calls and not alone and not choice.get("finish_reason"):
                del delta["tool_calls"]
            elif parsed:
                delta["tool_calls"] = parsed.copy()
                parsed.clear()

    return edit_events(await exchange.forward(), edit)
