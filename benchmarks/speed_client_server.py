"""The canned server of `speed_client.py`. It prints its port, and ends when its standard input closes."""

import json
import re
import socketserver
import sys
import threading

EVENTS = 2000
WORD = "word "
USAGE = {"input_tokens": 9, "output_tokens": 1}
HEAD = {"id": "c", "created": 1, "model": "m", "system_fingerprint": "fp"}
MESSAGE = {"id": "a", "type": "message", "role": "assistant", "model": "m", "stop_sequence": None, "usage": USAGE}
ANSWER = {"role": "assistant", "content": WORD}
NATIVE = {"model": "m", "created_at": "2026-01-01T00:00:00Z", "message": ANSWER}


def whole(body: object) -> bytes:
    data = json.dumps(body).encode()
    return b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (len(data), data)


def streamed(media_type: str, events: list[str]) -> bytes:
    """One HTTP chunk for each event, as real servers send them."""
    head = f"HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\ntransfer-encoding: chunked\r\n\r\n"
    return (head + "".join(f"{len(event):x}\r\n{event}\r\n" for event in [*events, ""])).encode()


def chunk(delta: object, finish_reason: str | None = None) -> str:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return f"data: {json.dumps({**HEAD, 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"


def event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


REPLIES = {
    b"/v1/chat/completions": (
        whole(
            {
                **HEAD,
                "object": "chat.completion",
                "choices": [{"index": 0, "message": ANSWER, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10},
            }
        ),
        streamed("text/event-stream", [*[chunk({"content": WORD})] * EVENTS, chunk({}, "stop"), "data: [DONE]\n\n"]),
    ),
    b"/v1/messages": (
        whole({**MESSAGE, "content": [{"type": "text", "text": WORD}], "stop_reason": "end_turn"}),
        streamed(
            "text/event-stream",
            [
                event("message_start", message={**MESSAGE, "content": [], "stop_reason": None}),
                event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
                *[event("content_block_delta", index=0, delta={"type": "text_delta", "text": WORD})] * EVENTS,
                event("content_block_stop", index=0),
                event("message_delta", delta={"stop_reason": "end_turn"}, usage=USAGE),
                event("message_stop"),
            ],
        ),
    ),
    b"/api/chat": (
        whole({**NATIVE, "done": True, "done_reason": "stop", "eval_count": 1}),
        streamed(
            "application/x-ndjson", [json.dumps({**NATIVE, "done": n == EVENTS - 1}) + "\n" for n in range(EVENTS)]
        ),
    ),
}


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        while start := self.rfile.readline():
            headers = b"".join(iter(self.rfile.readline, b"\r\n"))
            body = self.rfile.read(int(re.search(rb"(?i)content-length: (\d+)", headers)[1]))
            self.wfile.write(REPLIES[start.split()[1]][b'"stream":true' in body])


if __name__ == "__main__":
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_address[1], flush=True)
    sys.stdin.read()
