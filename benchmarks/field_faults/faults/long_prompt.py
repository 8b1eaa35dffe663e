"""A prompt that does not fit is neither read whole nor refused."""

from ..documents import Object, children, estimate_tokens
from ..edits import chat_messages, edit_reply, edit_request
from ..exchange import Exchange, Reply
from ..fault import fault

# The size of the context is a setting of the server, not a part of the fault. Both of these are usual sizes.
SMALL_CONTEXT = 4096
LARGER_CONTEXT = 8192


@fault("long-prompt", "https://github.com/ollama/ollama/issues/14259", "chat")
async def oldest_messages_dropped(exchange: Exchange) -> Reply:
    """Past 4,096 tokens the oldest messages are dropped whole, but the system prompt and the last turn stay."""

    def edit(request: Object) -> None:
        messages = children(request, "messages")
        # Cutting only before a user's message keeps each tool call with its result.
        for start in (index for index, message in enumerate(messages) if message.get("role") == "user"):
            if estimate_tokens(request["messages"]) <= SMALL_CONTEXT:
                return
            system = [message for message in messages[:start] if message.get("role") in ("system", "developer")]
            request["messages"] = system + messages[start:]

    return await edit_request(exchange, edit)


@fault("long-prompt", "https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/2339", "chat")
async def overflow_gets_empty_reply(exchange: Exchange) -> Reply:
    """A prompt of more than 8,192 tokens gets a well-formed 200 with full usage and no text."""

    def edit(data: Object) -> None:
        for message in chat_messages(data):
            if message.get("content"):
                message["content"] = ""

    reply = await exchange.forward()
    return edit_reply(reply, edit) if estimate_tokens(exchange.request.get("messages")) > LARGER_CONTEXT else reply
