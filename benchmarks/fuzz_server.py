"""The checks of `fuzz_targets.py` for what the server reads from callers and upstreams."""

import asyncio
import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import msgspec
from aiohttp import WSMessage, WSMsgType

from wetcheck.exchange import Exchange, Request, Response
from wetcheck_io import yamlfile
from wetcheck_server import persona
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.endpoints import Endpoints
from wetcheck_server.apis.messages import Messages
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.apis.ollama import OllamaChat
from wetcheck_server.apis.responses import Responses
from wetcheck_server.encoded import JSON, NDJSON, Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.http.websocket import Session
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import Key
from wetcheck_server.operators.auto import AutoOperator
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.script import loading, writing
from wetcheck_server.script.format import Record
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.settings import Settings
from wetcheck_server.turn import Turn

HERE = Path(__file__).parent
SEEDS = yamlfile.read(HERE / "fuzz_seeds.yaml", dict).value
PATHS = {
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
    "messages": "/v1/messages",
    "ollama": "/api/chat",
}
CODECS = {"chat": Chat(), "responses": Responses(), "messages": Messages()}
CODECS["ollama"] = OllamaChat(ModelTable([], True, True, lambda: 0))
HEADERS = {"anthropic-version": "2023-06-01"}


def as_json(value: object) -> bytes:
    return json.dumps(value).encode()


def turn_of(api: str, body: bytes, name: str = "vendors") -> Turn:
    who = persona.load(name)
    turn = Turn("req_1", CODECS[api].format, who, who.limits, Key("key"), PATHS[api], HEADERS, body)
    # The codecs cache valid tool lists, and that verdict is one persona's.
    (CODECS[api] if name == "vendors" else type(CODECS[api])()).read(turn)
    return turn


def served(api: str, body: bytes, name: str = "vendors") -> Encoded:
    turn = turn_of(api, body, name)
    msgspec.json.encode(turn.view())
    return CODECS[api].shortcut(turn) or CODECS[api].write(turn, AutoOperator().answer(turn), IdSource(0, lambda: 0))


def request(data: bytes) -> None:
    for api, name in [*((api, "vendors") for api in PATHS), *((api, "wetware") for api in list(PATHS)[:3])]:
        with suppress(ApiError, RecursionError):  # the server answers both with a 4xx
            for frame in served(api, data, name).frames:
                assert re.fullmatch(rb"(event: \S+\n)?data: [^\r\n]+\n\n|\{.*", frame, re.DOTALL), frame


def schema(data: bytes) -> None:
    tools = b'"tools": [{"type": "function", "name": "f", "parameters": %b}]' % data
    for name in ("wetware", "vendors"):
        with suppress(ApiError, RecursionError):
            served("responses", b'{"model": "m", "input": "x", "tool_choice": "required", %b}' % tools, name)


@cache
def exchanges() -> list[Exchange]:
    found = []
    for api, sent in SEEDS["requests"].items():
        for stream in (True, False):
            for changes in ({}, {"tool_choice": None}):
                wire = served(api, body := as_json(sent | changes | {"stream": stream}))
                response = Response(200, {"content-type": wire.headers["Content-Type"]}, b"".join(wire.frames))
                found.append(Exchange(Request("POST", f"http://localhost{PATHS[api]}", HEADERS, body), response))
    return found


def replies() -> list[bytes]:
    error = b'event: error\r\ndata: {"type": "error", "error": {"type": "overloaded_error", "message": "a"}}\r\n\r\n'
    return [error, *(exchange.response.body for exchange in exchanges())]


def pattern(data: bytes) -> None:
    text = {"type": "string", "pattern": data.decode(errors="replace"), "minLength": len(data) % 7}
    schema(as_json({"properties": {"a": text}, "required": ["a"]}))


class _Connection:
    """Stands in for a WebSocket, which would cost more than the server's own work."""

    def __init__(self, messages: list[bytes]) -> None:
        self.closed, self.events, self._messages = False, [], messages

    async def receive(self) -> WSMessage:
        self.closed = len(self._messages) == 1
        return WSMessage(WSMsgType.BINARY, self._messages.pop(0), None)

    async def send_frame(self, data: bytes, kind: WSMsgType) -> None:
        self.events.append(json.loads(data, parse_int=str))


def _socket_events(*messages: bytes) -> list[dict]:
    """The ids are always the same, so a message can name the response to the first."""
    state = ServerState(Settings(persona="vendors"), None, None, None, IdSource(0))
    endpoint = Endpoints(state.persona, state.models, state.storage).by_path()[PATHS["responses"]]
    connection = _Connection([as_json({"type": "response.create", "model": "m", "input": "Hi."}), *messages])
    opening = SimpleNamespace(path=PATHS["responses"], headers={})
    asyncio.run(Session(state, endpoint, opening, connection, Key("key")).run())
    return connection.events


def socket_message(data: bytes) -> None:
    events = _socket_events(data, data)
    ends = [event for event in events if event["type"] in ("response.completed", "response.incomplete", "error")]
    assert len(ends) == 3 and all(event.get("status") != "500" for event in ends), ends


def socket_messages() -> list[bytes]:
    first, sent = _socket_events()[-1]["response"], SEEDS["requests"]["responses"] | {"type": "response.create"}
    changes = [
        {"previous_response_id": first["id"], "store": False},
        {"input": [{"type": "item_reference", "id": first["output"][0]["id"]}, {"type": "compaction_trigger"}]},
        {"generate": False, "conversation": None},
    ]
    return [as_json(sent | change) for change in changes]


def upstream_reply(data: bytes) -> None:
    """A reply that is recorded can be read back, and answers its request, streamed or not."""
    for api, sent in SEEDS["requests"].items():
        for streamed in (False, True):
            turns = [turn_of(api, as_json(sent | {"stream": stream})) for stream in (streamed, not streamed)]
            content_type = JSON if not streamed else NDJSON if api == "ollama" else "text/event-stream"
            try:
                rule = writing.rule_yaml(turns[0], Record(upstream="", file=""), "", content_type, data)
                (loaded,) = loading.from_text("recorded", writing.HEADER + rule).rules
            except (ValueError, TypeError, RecursionError):  # the recorder warns that it has not recorded this
                continue
            (index := RuleIndex()).add(loaded)
            assert index.answer(turns[0], lambda: 0, None).recorded
            with suppress(ApiError):
                index.answer(turns[1], lambda: 0, None)
