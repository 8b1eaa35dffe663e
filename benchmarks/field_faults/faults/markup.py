"""The machinery of the model's template shows in the reply."""

from ..documents import Object, child, children, parse, serialize
from ..edits import chat_functions, chat_messages, edit_body, edit_events, edit_reply, follows_tool_result
from ..exchange import Exchange, Reply
from ..fault import fault


@fault("markup", "https://github.com/mzau/mlx-knife/issues/20", "chat")
async def end_token_in_plain_reply(exchange: Exchange) -> Reply:
    """A reply that is not streamed, and that the model ended itself, ends with `</s>`."""

    def edit(data: Object) -> None:
        for choice in children(data, "choices"):
            if choice.get("finish_reason") == "stop" and child(choice, "message").get("content"):
                choice["message"]["content"] += "</s>"

    return edit_body(await exchange.forward(), edit)


@fault("markup", "https://github.com/vllm-project/vllm/issues/32587", "chat")
async def channel_in_tool_name(exchange: Exchange) -> Reply:
    """In a stream that follows a tool result, the name of a called tool ends with `<|channel|>commentary`."""

    def edit(data: Object) -> None:
        for function in chat_functions(data):
            if function.get("name"):
                function["name"] += "<|channel|>commentary"

    reply = await exchange.forward()
    return edit_events(reply, edit) if follows_tool_result(exchange) else reply


@fault("markup", "https://github.com/sgl-project/sglang/pull/39240", "chat")
async def quote_token_in_argument(exchange: Exchange) -> Reply:
    """In a reply that is not streamed, a string argument keeps the template's closing quote token."""

    def edit(data: Object) -> None:
        for function in chat_functions(data):
            arguments = parse(str(function.get("arguments")).encode(errors="backslashreplace"))
            if strings := [key for key, value in arguments.items() if isinstance(value, str)]:
                arguments[strings[0]] += '<|"|>'
                function["arguments"] = serialize(arguments).decode()

    return edit_body(await exchange.forward(), edit)


@fault("markup", "https://github.com/Augustas11/macprovider/issues/743", "chat")
async def channel_names_in_text(exchange: Exchange) -> Reply:
    """The text starts with the model's reasoning, between the bare words `analysis` and `assistantfinal`."""
    leak = "analysisThe user wants an answer. We should give it.assistantfinal"

    def edit(data: Object) -> None:
        nonlocal leak
        for message in chat_messages(data):
            if message.get("content"):
                message["content"], leak = leak + message["content"], ""

    return edit_reply(await exchange.forward(), edit)
