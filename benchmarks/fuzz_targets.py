"""What `fuzz.py` runs: for each parser, a check that raises on a fault, and sound inputs to start from.

Whatever the bytes, a parser may raise only its own kind of refusal.
"""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import NamedTuple

import httptools
import httpx2
import msgspec

from ai_client import AiError, anthropic, ollama, openai
from benchmarks import fuzz_server
from benchmarks.fuzz_server import HERE, SEEDS, as_json, exchanges, replies, turn_of
from wetcheck import har
from wetcheck.catalog import BUNDLED, files, profile
from wetcheck.clients import protocol
from wetcheck.exchange import Exchange, Response
from wetcheck.judge import frames, judge
from wetcheck.outcome import baseline, stored
from wetcheck.proxy.copies import Copy, RequestReader, ResponseReader
from wetcheck.proxy.judging import judged
from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_io.yamlwriter import to_yaml
from wetcheck_server.errors import ApiError
from wetcheck_server.launch import read_config
from wetcheck_server.script import loading
from wetcheck_server.script.rule_index import RuleIndex


def judged_reply(data: bytes) -> None:
    for exchange in exchanges()[::4]:
        response = msgspec.structs.replace(exchange.response, body=data)
        judge(Exchange(exchange.request, response))
        frames(response)


def proxied(data: bytes) -> None:
    """As a request, and as a response, whose copy may not depend on where the bytes are split."""
    at = sum(data) % (len(data) + 1)
    head, gap, body = data.partition(b"\r\n\r\n")
    with suppress(httptools.HttpParserError, httptools.HttpParserUpgrade):
        RequestReader(head + gap).feed(body)

    def copies(how: str, *pieces: bytes) -> list[Copy]:
        reader = ResponseReader((found := []).append)
        reader.waiting += [Copy(Exchange(each.request, Response(0, {}, b""))) for each in exchanges()[:2]]
        for piece in pieces:
            reader.feed(piece)
        reader.end(how)
        assert len(found) == 2
        return found

    whole, split = copies("closed", data), copies("left", data[:at], data[at:])
    assert [each.exchange.response.body for each in whole] == [each.exchange.response.body for each in split]
    for copy in whole + split:
        judged(copy, {})


def http_messages() -> list[bytes]:
    events, body = (exchanges()[index].response.body for index in (0, 2))
    ok, packed = b"HTTP/1.1 200 OK\r\nContent-Type: ", gzip.compress(body)
    return [
        ok + b"text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(events), events),
        ok + b"application/json\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(packed), packed),
        b"HTTP/1.1 100 Continue\r\n\r\n" + ok + b"text/event-stream\r\n\r\n" + events[:900],
        b"POST /v1/messages?a=b HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}",
    ]


def adapter_line(data: bytes) -> None:
    with suppress(ValueError):
        protocol.read(data)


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


def rewrite_yaml(path: Path) -> None:
    """What we write of a value is read back as that value."""
    value = yamlfile.read(path, dict).value
    try:
        again = yamlfile.Document("", to_yaml(value), dict).value
    except InputError as error:
        raise AssertionError(error) from None
    assert repr(again) == repr(value)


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
    "request": Parser(fuzz_server.request, lambda: [exchange.request.body for exchange in exchanges()]),
    "schema": Parser(fuzz_server.schema, lambda: list(map(as_json, SEEDS["schemas"]))),
    "pattern": Parser(fuzz_server.pattern, lambda: [text.encode() for text in SEEDS["patterns"]]),
    "websocket": Parser(fuzz_server.socket_message, fuzz_server.socket_messages),
    "recording": Parser(fuzz_server.upstream_reply, replies),
    "recorded_rule": Parser(from_file(play_script), lambda: both_forms(manual("recording.md", holding="rules:"))),
    "yaml": Parser(from_file(rewrite_yaml), lambda: both_forms(SEEDS["texts"])),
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
    "proxy": Parser(proxied, http_messages),
    "results": Parser(
        from_file(stored.read), lambda: [(HERE.parent / "reports/groq-recorded/results.json").read_bytes()]
    ),
    "adapter": Parser(
        adapter_line, lambda: [as_json({"text": "a", "calls": [{"name": "f", "arguments": '{"n": 1}'}]})]
    ),
    "client": Parser(client_stream, replies),
}
