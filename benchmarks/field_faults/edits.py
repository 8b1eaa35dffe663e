"""Changes to the JSON of a request or a reply. What an edit leaves alone keeps its bytes."""

from collections.abc import AsyncIterator, Callable

from .documents import Object, child, children, parse, serialize
from .events import Event, encode_event, map_events
from .exchange import Exchange, Reply

Edit = Callable[[Object], object]


def changes(edit: Edit, document: Object) -> bool:
    before = serialize(document)
    edit(document)
    return serialize(document) != before


async def edit_request(exchange: Exchange, edit: Edit) -> Reply:
    request = parse(exchange.body)
    return await exchange.forward(request if changes(edit, request) else None)


def edit_events(reply: Reply, edit: Edit) -> Reply:
    def change(event: Event) -> bytes:
        data = event.data
        return encode_event(data) if changes(edit, data) else event.raw

    return map_events(reply, change)


def edit_body(reply: Reply, edit: Edit) -> Reply:
    """Edit a successful reply that is not streamed."""

    async def pieces() -> AsyncIterator[bytes]:
        body = await reply.read()
        document = parse(body)
        yield serialize(document) if changes(edit, document) else body

    return reply.with_body(pieces()) if reply.status == 200 and not reply.streamed else reply


def edit_reply(reply: Reply, edit: Edit) -> Reply:
    return edit_events(reply, edit) if reply.streamed else edit_body(reply, edit)


def chat_messages(document: Object) -> list[Object]:
    """The messages of a chat completion, or the deltas of a chunk."""
    return [child(choice, "message") or child(choice, "delta") for choice in children(document, "choices")]


def chat_functions(document: Object) -> list[Object]:
    return [child(call, "function") for message in chat_messages(document) for call in children(message, "tool_calls")]


def follows_tool_result(exchange: Exchange) -> bool:
    return any(message.get("role") == "tool" for message in children(exchange.request, "messages")[-1:])
