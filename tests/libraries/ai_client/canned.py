"""A loopback server that sends exactly the bytes that a test gives it, and the pieces to make them from."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from ai_client import anthropic, ollama, openai

KEY = "sk-test/0123456789abcdef"
CHAT = openai.CreateChatCompletionRequest(model="m", messages=[openai.Message.user("hi")])
MESSAGES = anthropic.CreateMessageParams(model="m", max_tokens=9, messages=[anthropic.InputMessage.user("hi")])
NATIVE_CHAT = ollama.ChatRequest(model="m", messages=[ollama.Message.user("hi")])
COMPLETION = {"id": "c", "choices": [{"message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}]}
DONE = b"data: [DONE]\n\n"
END_OF_BODY = b"0\r\n\r\n"


def as_bytes(body):
    return body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def sse(*events):
    named = [(f"event: {event['type']}\n".encode() if "type" in event else b"", event) for event in events]
    return b"".join(name + b"data: " + as_bytes(event) + b"\n\n" for name, event in named)


def ndjson(*lines):
    return b"".join(as_bytes(line) + b"\n" for line in lines)


def chunk(finish_reason=None, **delta):
    return {"id": "c", "model": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def message_events(*blocks, stop_reason="end_turn", first_usage=None, last_usage=None):
    """Each block is its start, followed by its deltas."""
    events = [{"type": "message_start", "message": {"id": "a", "type": "message", "content": [], "usage": first_usage}}]
    for index, (start, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    closing = {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": last_usage}
    return [*events, closing, {"type": "message_stop"}]


def head(status=200, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\n{lines}\r\n".encode()


OPEN_BODY = head(transfer_encoding="chunked")


def piece(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = {"method": self.command, "path": self.path, "headers": self.headers, "peer": self.client_address}
        self.server.requests.append(SimpleNamespace(**seen, json=json.loads(body) if body else None))
        for data in self.server.script(self):
            self.wfile.write(data)

    do_GET = do_HEAD = do_DELETE = do_POST


class Server(ThreadingHTTPServer):
    """`script` takes the handler and yields bytes."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def reply(self, body, status=200, **headers):
        data = as_bytes(body)
        self.script = lambda _: [head(status, content_length=len(data), **headers) + data]

    def stream(self, *pieces):
        self.script = lambda _: [OPEN_BODY, *map(piece, pieces), END_OF_BODY]

    def repeat(self, start, again=b"", pause=0.01):
        """Sends `start`, and then `again` until the test is over."""

        def script(_):
            yield start
            while not self.stopped.wait(pause):
                yield again

        self.script = script

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()
