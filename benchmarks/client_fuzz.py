"""Fuzzes the client's SSE and NDJSON readers and its accumulators: python benchmarks/client_fuzz.py -max_total_time=60

It needs atheris. Whatever the bytes, only an AiError may come out, and the outcome may not depend on where they split.
"""

import sys
import tempfile
from pathlib import Path

import atheris
import httpx2
from client_server import MESSAGE, NATIVE, chunk, event

with atheris.instrument_imports(include=["ai_client"]):
    from ai_client import AiError, anthropic, ollama, openai
    from ai_client.core.wire import encode

CALL = {"index": 0, "id": "a", "function": {"name": "f", "arguments": "{}"}, "signed": [1]}
SEEDS = [
    chunk({"content": "é", "tool_calls": [CALL], "details": [1]}) + chunk({}, "stop") + "data: [DONE]\r\n\r\n",
    event("message_start", message={**MESSAGE, "content": []})
    + event("content_block_start", index=0, content_block={"type": "tool_use", "input": {}, "citations": [{}]})
    + event("content_block_delta", index=0, delta={"type": "input_json_delta", "partial_json": "{}", "text": "a"})
    + event("message_delta", delta={"stop_reason": "tool_use"}, usage={"output_tokens": 1})
    + event("message_stop"),
    "".join(encode({**NATIVE, "done": done}).decode() + "\n" for done in (False, True)),
    event("error", error={"type": "overloaded_error", "code": 502, "message": "a"}),
]
READERS = [
    (openai, lambda client: client.chat_stream(openai.CreateChatCompletionRequest(model="m", messages=[]))),
    (
        anthropic,
        lambda client: client.messages_stream(anthropic.CreateMessageParams(model="m", messages=[], max_tokens=1)),
    ),
    (ollama, lambda client: client.chat_stream(ollama.ChatRequest(model="m", messages=[]))),
]
pieces = []
transport = httpx2.MockTransport(lambda _: httpx2.Response(200, content=iter(pieces)))
clients = {module: module.Client("http://localhost", transport=transport) for module, _ in READERS}


def outcome(module, read, *body):
    pieces[:] = body
    try:
        return repr(module.add_up(read(clients[module])).to_dict())
    except AiError as error:
        return type(error)


def check(data):
    at = sum(data) % (len(data) + 1)
    for reader in READERS:
        assert outcome(*reader, data) == outcome(*reader, data[:at], data[at:])


if __name__ == "__main__":
    corpus = tempfile.mkdtemp(prefix="client-fuzz-")
    for number, seed in enumerate(SEEDS):
        Path(corpus, str(number)).write_bytes(seed.encode())
    atheris.Setup([*sys.argv, corpus], check)
    atheris.Fuzz()
