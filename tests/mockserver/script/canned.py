"""An upstream on loopback that sends whatever the test gives it."""

import json
from contextlib import contextmanager

from aiohttp import web

from wetcheck.mock import background


class Canned:
    def __init__(self):
        self.received = []
        self.url = ""
        self.sends({})

    def sends(self, body, content_type="application/json", status=200):
        self._next = status, content_type, body if isinstance(body, str) else json.dumps(body)

    async def handle(self, request):
        self.received.append((request.path, json.loads(await request.content.read())))
        status, content_type, text = self._next
        return web.Response(status=status, headers={"Content-Type": content_type}, body=text.encode())


@contextmanager
def canned_upstream():
    async def start():
        runner = web.ServerRunner(web.Server(upstream.handle))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    upstream = Canned()
    runner = background.run(start())
    upstream.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield upstream
    finally:
        background.run(runner.cleanup())


def completion(*texts, **message):
    choices = [
        {"index": index, "message": {"role": "assistant", "content": text, **message}, "finish_reason": "stop"}
        for index, text in enumerate(texts)
    ]
    usage = {"prompt_tokens": 1234, "completion_tokens": 7, "total_tokens": 1241}
    return {"id": "c1", "object": "chat.completion", "created": 1, "model": "m", "choices": choices, "usage": usage}
