"""The callers of `soak.py`. Each sends one request, well or badly, and gives the status, or a word for how it left."""

import asyncio
import gzip
import json
import random
from contextlib import asynccontextmanager
from secrets import token_hex

import aiohttp

KEY = "sk-soak-0123456789"
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
BULK = "x" * 100_000
BOMB = gzip.compress(bytes(40 * 2**20))
SCRIPT = """
rules:
  - {when: {user: forever}, delay: 3600, reply: Too late.}
  - {when: {user: slow}, delay: 0.3, reply: At last.}
  - {when: {user: paced}, tokens_per_second: 20, reply: One token after another until it ends.}
  - {when: {user: {regex: "^hello (\\\\w+)"}}, template: "Hello, {{ match[1] }}."}
"""


def request(text, api=None, headers="", **fields):
    """The head and the body."""
    api = api or random.choice(list(PATHS))
    sent = {"model": "moses", "input" if api == "responses" else "messages": [{"role": "user", "content": text}]}
    sent |= {"stream": random.random() < 0.5} | ({"max_tokens": 1024} if api == "messages" else {})
    return framed(api, json.dumps(sent | fields).encode(), headers)


def framed(api, body, headers=""):
    head = f"POST {PATHS[api]} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n{headers}"
    return f"{head}anthropic-version: 2023-06-01\r\nContent-Length: {len(body)}\r\n\r\n".encode(), body


@asynccontextmanager
async def connected(port, *parts):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.writelines(parts)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def status_of(reader, pause=0.0):
    """Reads a whole response. One that is cut short raises."""
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if b"chunked" in head:
        await reader.readuntil(b"\r\n0\r\n\r\n")
    else:
        left = int(head.partition(b"content-length:")[2].split()[0])
        while left:
            left -= len(await reader.readexactly(min(left, 32_768)))
            await asyncio.sleep(pause)
    return int(head.split()[1])


async def ask(port, parts, pause=0.0):
    async with connected(port, *parts) as (reader, _):
        return await status_of(reader, pause)


async def plain(port):
    return await ask(port, request(random.choice([f"hello {token_hex(4)}", "slow", "paced", "anything"])))


async def new_tool(port):
    schema = {"type": "object", "properties": {"n": {"enum": [1, token_hex(8)]}}, "required": ["n"]}
    tools = [{"type": "function", "name": "f", "description": BULK[:10_000], "parameters": schema}]
    return await ask(port, request("call", "responses", tools=tools, tool_choice="required"))


async def bulky_replayable(port, pause=0.0):
    headers = f"Idempotency-Key: {token_hex(8)}\r\n"
    return await ask(port, request("bulk", "responses", headers, instructions=BULK), pause)


async def slow_reader(port):
    return await bulky_replayable(port, pause=0.5)


async def slow_sender(port):
    whole = b"".join(request("anything"))
    async with connected(port) as (reader, writer):
        for at in range(0, len(whole), 20):
            writer.write(whole[at : at + 20])
            await asyncio.sleep(0.2)
        return await status_of(reader)


async def hang_up(port):
    """In the head, in the body, while it waits, or in mid-stream."""
    headers = random.choice(["", f"Idempotency-Key: {token_hex(8)}\r\n"])
    whole = b"".join(request(random.choice(["forever", "slow", "paced"]), headers=headers))
    async with connected(port, whole[: random.choice([30, -10, None, None, None])]):
        await asyncio.sleep(random.random() / 2)
    return "left"


async def past_the_deadline(port):
    return await ask(port, request("forever"))


async def malformed(port):
    body = random.choice([b"{", b"[" * 50_000, b'{"model": "\xff"}', b'{"model": "\\ud800"}', b'{"n": 1e999}'])
    return await ask(port, framed(random.choice(list(PATHS)), body))


async def bomb(port):
    return await ask(port, framed("chat", BOMB, "Content-Encoding: gzip\r\n"))


async def broken_http(port):
    return await ask(port, framed("chat", b"", f"X-Api-Key: {KEY}\x01\r\n"))


def _session(port):
    return aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {KEY}"})


async def stored_chain(port):
    """Continues a stored response twice, once in the background, and then asks for it."""
    path, last = PATHS["responses"], None
    async with _session(port) as client:
        for text, background in (("anything", False), ("anything", False), ("slow", True)):
            sent = {"model": "moses", "input": text, "previous_response_id": last, "background": background}
            async with client.post(path, json=sent) as response:
                if response.status != 200:
                    return response.status
                last = (await response.json())["id"]
        method, tail = random.choice([("GET", ""), ("GET", "/input_items"), ("DELETE", "")])
        async with client.request(method, f"{path}/{last}{tail}") as response:
            return response.status


async def websocket(port):
    """Two turns on one connection, and then a third that it does not wait for."""
    async with _session(port) as client, client.ws_connect(PATHS["responses"]) as socket:
        sent = {"type": "response.create", "model": "moses", "store": False}
        for text in ("anything", "paced"):
            await socket.send_json(sent | {"input": text})
            while (event := await socket.receive_json())["type"] != "response.completed":
                if event["type"] == "error":
                    return event["status"]
            sent["previous_response_id"] = event["response"]["id"]
        await socket.send_json(sent | {"input": random.choice(["forever", "paced"])})
        await asyncio.sleep(random.random() / 2)
        socket.get_extra_info("socket").shutdown(2)
    return 200


async def replayed(port):
    """One of a few requests. A server that records forwards each of them once."""
    return await ask(port, request(f"question {random.randrange(3)}"))


async def patterned_tool(port):
    schema = {"properties": {"n": {"type": "string", "pattern": f"^{token_hex(4)}$"}}, "required": ["n"]}
    tools = [{"type": "function", "name": "f", "parameters": schema}]
    return await ask(port, request("call", "responses", tools=tools, tool_choice="required"))


# Each caller's share of the load, and the outcomes that are right for it.
CALLERS = {
    plain: (100, {200}),
    new_tool: (20, {200}),
    bulky_replayable: (6, {200}),
    slow_reader: (4, {200}),
    slow_sender: (10, {200}),
    hang_up: (40, {"left"}),
    past_the_deadline: (2, {504}),
    malformed: (15, {400}),
    bomb: (0.2, {413}),
    broken_http: (2, {400}),
}
VENDOR_CALLERS = CALLERS | {stored_chain: (20, {200}), websocket: (20, {200}), patterned_tool: (5, {200})}
RECORDED_CALLERS = {caller: CALLERS[caller] for caller in (hang_up, past_the_deadline, malformed)} | {
    replayed: (100, {200})
}
