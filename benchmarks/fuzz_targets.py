"""What `fuzz.py` runs: for each parser, a check that raises on a fault, and sound inputs to start from.

Whatever the bytes, a parser may raise only its own kind of refusal.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import NamedTuple

import httpx2
import msgspec

from ai_client import AiError, anthropic, ollama, openai
from wetcheck import har
from wetcheck.catalog import BUNDLED, files, profile
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.judge import frames, judge
from wetcheck.outcome import baseline
from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_server import persona
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.messages import Messages
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.apis.ollama import OllamaChat
from wetcheck_server.apis.responses import Responses
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import Key
from wetcheck_server.launch import read_config
from wetcheck_server.operators.auto import AutoOperator
from wetcheck_server.script import loading
from wetcheck_server.script.rule_index import RuleIndex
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


def judged_reply(data: bytes) -> None:
    for exchange in exchanges()[::4]:
        response = msgspec.structs.replace(exchange.response, body=data)
        judge(Exchange(exchange.request, response))
        frames(response)


STREAMS = {
    openai: lambda client: client.chat_stream(openai.CreateChatCompletionRequest(model="m", messages=[])),
    anthropic: lambda client: client.messages_stream(
        anthropic.CreateMessageParams(model="m", messages=[], max_tokens=1)
    ),
    ollama: lambda client: client.chat_stream(ollama.ChatRequest(model="m", messages=[])),
}
pieces: list[bytes] = []
TRANSPORT = httpx2.MockTransport(lambda _: httpx2.Response(200, content=iter(pieces)))
CLIENTS = {module: module.Client("http://localhost", transport=TRANSPORT) for module in STREAMS}


def client_stream(data: bytes) -> None:
    """The outcome may not depend on where the bytes are split."""

    def outcome(module: ModuleType, *body: bytes) -> object:
        pieces[:] = body
        try:
            return repr(module.add_up(STREAMS[module](CLIENTS[module])).to_dict())
        except AiError as error:
            return type(error)

    at = sum(data) % (len(data) + 1)
    for module in STREAMS:
        assert outcome(module, data) == outcome(module, data[:at], data[at:])


def from_file(read: Callable[[Path], object]) -> Callable[[bytes], None]:
    def check(data: bytes) -> None:
        with TemporaryDirectory() as folder, suppress(InputError):
            (path := Path(folder, "fuzzed.yaml")).write_bytes(data)
            read(path)

    return check


def play_script(path: Path) -> None:
    book = RuleIndex()
    for rule in loading.from_file(path).rules:
        book.add(rule)
    with suppress(ApiError):
        answer = book.answer(turn_of("chat", as_json(SEEDS["requests"]["chat"])), lambda: 0, None)
        if hasattr(answer, "close"):  # a delay, which is not waited for
            answer.close()
    loading.from_text("script", path.read_bytes())


def archives() -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        for exchange in exchanges():
            har.write([exchange], path := Path(folder, "seed.har"))
            yield path.read_bytes()


def manual(page: str, holding: str) -> list[str]:
    text = (HERE.parent / "docs" / page).read_text(encoding="utf-8")
    return [block for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL) if holding in block]


def both_forms(texts: Iterable[str]) -> list[bytes]:
    """As YAML, and as JSON, whose values the fuzzer can swap."""
    return [form for text in texts for form in (text.encode(), as_json(yamlfile.Document("", text, dict).value))]


def scenarios() -> list[bytes]:
    whole = [yamlfile.read(path, dict).value for path in sorted(BUNDLED.glob("*.yaml"))]
    single = [as_json({"scenarios": [scenario]}) for file in whole for scenario in file.get("scenarios", ())]
    return both_forms(manual("scenarios.md", holding="scenarios:")) + single


class Parser(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


PARSERS = {
    "request": Parser(request, lambda: [exchange.request.body for exchange in exchanges()]),
    "schema": Parser(schema, lambda: list(map(as_json, SEEDS["schemas"]))),
    "script": Parser(from_file(play_script), lambda: both_forms(manual("scripts.md", holding="rules:"))),
    "config": Parser(from_file(read_config), lambda: both_forms(manual("server.md", holding="keys:"))),
    "scenario": Parser(from_file(lambda path: files.load([path])), scenarios),
    "profile": Parser(
        from_file(lambda path: profile.load(str(path))),
        lambda: both_forms(path.read_text(encoding="utf-8") for path in sorted(BUNDLED.glob("profiles/*.yaml"))),
    ),
    "baseline": Parser(from_file(baseline.read), lambda: both_forms(SEEDS["baselines"])),
    "har": Parser(from_file(lambda path: list(map(judge, har.read(path)))), lambda: list(archives())),
    "judge": Parser(judged_reply, replies),
    "client": Parser(client_stream, replies),
}
