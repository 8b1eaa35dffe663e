"""ai_client beside the official SDKs, against one canned server in another process.

Both sides build the request and read the reply's text within the timed call, and every reply is checked. The two take
turns, and a figure is the median of the rounds.
"""

import asyncio
import inspect
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import anthropic as anthropic_sdk
import ollama as ollama_sdk
import openai as openai_sdk

from ai_client import anthropic, ollama, openai
from benchmarks.speed_client_server import EVENTS, WORD
from benchmarks.speed_programs import PYTHON, run
from benchmarks.speed_tables import duration, heading, row

History = list[tuple[str, str]]  # roles and texts

ROUNDS = 7
SHORT = [("user", "Capital of France?")]
LONG = [(("assistant", "user")[n % 2], f"Turn {n}. " + "The tide comes in twice a day. " * 20) for n in range(80)]
# Name, history, whether it streams, calls in a round, goal.
WORKLOADS = [
    ("small call", SHORT, False, 50, 2),
    ("80 messages", LONG, False, 25, 3),
    ("2,000-event stream", SHORT, True, 1, 4),
]


class Side(NamedTuple):
    clients: tuple[type, type]
    call: Callable[[Any, History, bool], Any]


def dicts(history: History) -> list[dict[str, str]]:
    return [{"role": role, "content": text} for role, text in history]


def our_openai(client: Any, history: History, stream: bool) -> Any:
    messages = [openai.Message(role=role, content=text) for role, text in history]
    request = openai.CreateChatCompletionRequest(model="m", messages=messages)
    return client.chat_stream(request) if stream else client.chat(request)


def our_anthropic(client: Any, history: History, stream: bool) -> Any:
    messages = [anthropic.InputMessage(role=role, content=text) for role, text in history]
    request = anthropic.CreateMessageParams(model="m", max_tokens=99, messages=messages)
    return client.messages_stream(request) if stream else client.messages(request)


def our_ollama(client: Any, history: History, stream: bool) -> Any:
    request = ollama.ChatRequest(
        model="m", messages=[ollama.Message(role=role, content=text) for role, text in history]
    )
    return client.chat_stream(request) if stream else client.chat(request)


def their_openai(client: Any, history: History, stream: bool) -> Any:
    return client.chat.completions.create(model="m", messages=dicts(history), stream=stream)


def their_anthropic(client: Any, history: History, stream: bool) -> Any:
    return client.messages.create(model="m", max_tokens=99, messages=dicts(history), stream=stream)


def their_ollama(client: Any, history: History, stream: bool) -> Any:
    return client.chat(model="m", messages=dicts(history), stream=stream)


# Ours, theirs, the text of a reply, the text of an event.
MODULES = {
    "openai": (
        Side((openai.Client, openai.AsyncClient), our_openai),
        Side((openai_sdk.OpenAI, openai_sdk.AsyncOpenAI), their_openai),
        lambda reply: reply.choices[0].message.content,
        lambda chunk: chunk.choices[0].delta.content or "",
    ),
    "anthropic": (
        Side((anthropic.Client, anthropic.AsyncClient), our_anthropic),
        Side((anthropic_sdk.Anthropic, anthropic_sdk.AsyncAnthropic), their_anthropic),
        lambda reply: reply.content[0].text,
        lambda event: event.delta.text if event.type == "content_block_delta" else "",
    ),
    "ollama": (
        Side((ollama.Client, ollama.AsyncClient), our_ollama),
        Side((ollama_sdk.Client, ollama_sdk.AsyncClient), their_ollama),
        lambda reply: reply.message.content,
        lambda piece: piece.message.content,
    ),
}


def connect(cls: type, module: str, url: str) -> Any:
    if cls.__module__.startswith("ollama"):
        return cls(host=url)
    return cls(base_url=f"{url}/v1" if module == "openai" else url, api_key="sk-benchmark")


async def settled(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


async def one_round(
    side: Side, client: Any, text_of: Callable[[Any], str], history: History, stream: bool, calls: int
) -> float:
    """Seconds of CPU time for one call."""
    began = time.process_time()
    for _ in range(calls):
        result = await settled(side.call(client, history, stream))
        if not stream:
            text = text_of(result)
        elif isinstance(result, AsyncIterable):
            text = "".join([text_of(event) async for event in result])
        else:
            text = "".join([text_of(event) for event in result])
        if text != WORD * (EVENTS if stream else 1):
            sys.exit(f"{side.call.__name__} gave a wrong reply: {text[:80]!r}")
    return (time.process_time() - began) / calls


def import_time(module: str, folder: Path) -> float:
    code = f"import time; began = time.perf_counter(); import {module}; print(time.perf_counter() - began)"
    return float(run([*PYTHON, "-c", code], folder).output)


def report(module: str, workload: str, goal: str, rounds: list[list[float]]) -> None:
    """The first round warms both sides up."""
    ours, theirs = map(statistics.median, zip(*rounds[1:], strict=True))
    row(f"{module} {version(module)}", workload, duration(ours), duration(theirs), f"{theirs / ours:.1f}x", goal)


async def compare(module: str, url: str) -> None:
    *sides, reply_text, event_text = MODULES[module]
    for position, mode in enumerate(["sync", "async"]):
        clients = [connect(side.clients[position], module, url) for side in sides]
        for name, history, stream, calls, goal in WORKLOADS:
            text_of = event_text if stream else reply_text
            pairs = list(zip(sides, clients, strict=True))
            rounds = [
                [await one_round(*pair, text_of, history, stream, calls) for pair in pairs] for _ in range(ROUNDS + 1)
            ]
            report(module, f"{name}, {mode}", f"{goal}x", rounds)
        for client in clients:
            await settled(client.close())


def measure(folder: Path) -> None:
    heading("`ai_client`, CPU time for one call", "SDK", "What", "`ai_client`", "SDK", "Ratio", "Goal")
    command = [sys.executable, Path(__file__).with_name("speed_client_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        url = f"http://127.0.0.1:{int(server.stdout.readline())}"
        for module in MODULES:
            asyncio.run(compare(module, url))
            names = f"ai_client.{module}", module
            report(module, "import", "", [[import_time(name, folder) for name in names] for _ in range(3)])
