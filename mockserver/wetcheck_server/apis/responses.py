"""Responses: a request, with what it has to do with stored state. `responses_output` writes the reply."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import encode

from wetcheck_server import tokens
from wetcheck_server.apis import (
    codec,
    compaction,
    decoding,
    formats,
    responses_items,
    responses_output,
    responses_tools,
)
from wetcheck_server.apis.responses_history import ResponseHistory, has_references
from wetcheck_server.apis.responses_items import Item
from wetcheck_server.apis.storage import Storage
from wetcheck_server.encoded import JSON, Encoded, as_json
from wetcheck_server.errors import ApiError, invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields, tools
from wetcheck_server.turn import Message, Reply, Turn
from wetcheck_server.wire_format import Json


class _Request(Struct, gc=False):
    model: str
    input: str | list[Item] | None = None
    tools: Raw = codec.NULL


class Responses(codec.Codec):
    format = formats.RESPONSES

    def __init__(self, storage: Storage | None = None) -> None:
        super().__init__()
        self._storage = storage or Storage()

    def read(self, turn: Turn) -> None:
        request = decoding.decode_request(turn, _Request, "responses", self.known_options)
        options, offered = turn.options, codec.NO_TOOLS
        turn.model = request.model
        if request.tools is not codec.NULL:
            offered = self.tool_list(turn, request.tools)
            turn.tools, options["tools"] = offered.tools, offered.echo
        self._read_input(turn, request.input)
        codec.read_choice(turn, _chosen_name, offered.hosted)
        turn.stream = options.get("stream", False)
        turn.background = options.get("background", False) and not turn.stream
        turn.max_tokens = options.get("max_output_tokens")
        if reasoning := options.get("reasoning"):
            turn.effort = reasoning.get("effort")
            turn.thinking = bool(reasoning.get("summary")) and turn.persona.has("thinking")
        if form := options.get("text", {}).get("format"):
            codec.read_output_format(turn, form["type"], form, "text.format")
        if turn.messages or not _is_warm_up(turn):
            codec.validate_turn(turn)
        if turn.named_tool and (tool := turn.tool(turn.named_tool)) and tool.kind != options["tool_choice"]["type"]:
            raise invalid(f"'tool_choice' must name '{tool.name}' as a {tool.kind} tool.", "tool_choice")

    def definitions(self, turn: Turn, text: bytes) -> Iterator[codec.Definition]:
        return responses_tools.definitions(turn, text)

    def extend(self, turn: Turn, text: bytes, offered: codec.ToolList) -> codec.ToolList:
        return offered._replace(echo=responses_tools.echo(turn, text))

    def add_tools(self, turn: Turn, raw: Raw) -> None:
        """At a vendor, a tool that is loaded later takes the place of its deferred definition."""
        if added := self.tool_list(turn, raw).tools:
            replaced = {tool.full_name for tool in added} if turn.persona.has("hosted_tools") else ()
            turn.tools = (*(tool for tool in turn.tools if tool.full_name not in replaced), *added)
            tools.validate_list(turn.tools, turn.limits)

    def shortcut(self, turn: Turn) -> Encoded | None:
        if _is_warm_up(turn):
            return self._write(turn, Reply(), self._storage.ids(), [])
        if "compaction_trigger" in turn.options:
            return self._write(turn, Reply(), self._storage.ids(), [_compaction_item(turn, self._storage.ids())])
        return None

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        return self._write(turn, reply, ids, None)

    def queue(self, turn: Turn, ids: IdSource, cancel: Callable[[], object]) -> Encoded:
        assert isinstance(turn.continuation, ResponseHistory)
        queued = responses_output.unfinished(responses_output.resource(turn, Reply(), ids, []), "queued")
        turn.continuation.queue(turn, queued, cancel)
        return as_json(queued)

    def error_event(self, turn: Turn, error: ApiError, position: int) -> bytes:
        event: Json = {"type": "error", "code": error.code, "message": error.message, "param": error.param}
        if turn.persona.has("open_responses"):
            event = {"type": "error", **self.format.envelope(error, None)}
        return codec.named_event({**event, "sequence_number": position})

    def count(self, turn: Turn) -> Encoded:
        return as_json({"object": "response.input_tokens", "input_tokens": tokens.prompt_tokens(turn)})

    def compact(self, turn: Turn) -> Encoded:
        """As at OpenAI, the caller's own messages stay beside the summary."""
        ids, output = self._storage.ids(), []
        for message in turn.messages[bool(turn.options.get("instructions")) :]:
            if message.role in ("user", *compaction.INSTRUCTION_ROLES):
                item = {"id": ids.id("msg_"), "type": "message", "status": "completed", "role": message.role}
                output.append({**item, "content": [{"type": "input_text", "text": message.text}]})
        head = {"id": ids.id("resp_"), "object": "response.compaction", "created_at": ids.now()}
        usage = responses_output.usage(turn, Reply(compaction.SUMMARY))
        return as_json({**head, "output": [*output, _compaction_item(turn, ids)], "usage": usage})

    def _read_input(self, turn: Turn, sent: str | list[Item] | None) -> None:
        options = turn.options
        if not (sent or "previous_response_id" in options or "conversation" in options or _is_warm_up(turn)):
            raise (
                fields.missing("input")
                if sent is None
                else invalid("'input' must not be empty.", "input", "empty_array")
            )
        own = [Item(role="user", content=sent)] if isinstance(sent, str) else sent or []
        items: Any = own
        if "stored_responses" in turn.persona.endpoints:
            refers = has_references(own)
            continues = refers or "previous_response_id" in options or "conversation" in options
            if continues or options.get("store", True) or turn.socket or options.get("background"):
                turn.continuation = history = ResponseHistory(self._storage)
                items = history.resolve(turn, own, refers) if continues else own
        turn.messages = [Message("developer", options["instructions"])] if options.get("instructions") else []
        responses_items.read(turn, items, len(own) - len(items), turn.messages, self.add_tools)
        if own and own[-1].type == "compaction_trigger":
            options["compaction_trigger"] = True

    def _write(self, turn: Turn, reply: Reply, ids: IdSource, output: list[Json] | None) -> Encoded:
        response = responses_output.resource(turn, reply, ids, output)
        history: ResponseHistory | None = turn.continuation  # type: ignore[assignment]
        if history and history.response_id:
            response["id"] = history.response_id
        body, in_background = encode(response), response["background"]
        if turn.stream:
            encoded = responses_output.stream(turn, reply, response, body)
        else:
            encoded = Encoded(200, {"Content-Type": JSON}, [body])
        if history and (in_background or reply.arrives):
            entry = history.save(turn, response["id"], body, [item["id"] for item in response["output"]])
            if entry and in_background and turn.stream:
                entry.events = list(encoded.frames)
                self._storage.resize(turn.key, response["id"], entry, entry.size + sum(map(len, entry.events)))
            elif entry and in_background and not history.response_id:
                entry.queued = responses_output.unfinished(response, "queued")
                return as_json(entry.queued)
        return encoded


def _is_warm_up(turn: Turn) -> bool:
    return turn.socket is not None and not turn.socket.generate


def _compaction_item(turn: Turn, ids: IdSource) -> Json:
    return {"id": ids.id("cmp_"), "type": "compaction", "encrypted_content": compaction.pack(turn.messages)}


def _chosen_name(choice: dict[str, Any]) -> Any:
    return choice.get("name") if choice.get("type") in ("function", "custom") and not choice.get("namespace") else None
