"""Serves a stand-in for a model, on every API: `python benchmarks/stand_in.py [--port N] [--pace TOKENS_A_SECOND]`."""

import argparse
import asyncio
import json
import re
import sys
from collections.abc import Awaitable
from pathlib import Path

from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.faults_harness import KEY, MODEL, serve
from wetcheck_server.operators.auto import make_call, make_reply
from wetcheck_server.rules.schema_jobs import now_or_later
from wetcheck_server.turn import Call, Delivery, Reply, Tool, Turn

# What a careful reader would keep of a text: long numbers, and long words in capitals.
_STRIKING = re.compile(r"\b(?:\d{6}|[A-Z]{8,16})\b")
_STRING = {"type": "string"}


class ObligingOperator:
    """Stands in for a capable model, so that a suite which cannot script the reply still gets calls, thinking,
    its own words echoed, and text long enough to be cut off. The server counts the usage."""

    def __init__(self, tokens_per_second: float | None = None, first_token: float = 0) -> None:
        is_slow = tokens_per_second or first_token
        self._delivery = Delivery(first_token=first_token, tokens_per_second=tokens_per_second) if is_slow else None

    def answer(self, turn: Turn) -> Reply | Awaitable[Reply]:
        return now_or_later(self._reply, turn)

    def _reply(self, turn: Turn) -> Reply:
        striking = " ".join(dict.fromkeys(_STRIKING.findall("\n".join(message.text for message in turn.messages))))
        if tools := _tools_to_call(turn):
            reply = Reply(calls=[_call(tool, striking) for tool in tools])
        elif turn.tool_choice == "named" or turn.json_output or turn.output_schema:
            reply = make_reply(turn)
        else:
            reply = Reply(
                f"{striking} {turn.messages[-1].text[-100:]}".strip() + " And so it goes on, in a café in Tōkyō." * 8
            )
        if turn.thinking or (turn.effort not in (None, "none") and turn.persona.has("thinking")):
            reply.thinking = f"{striking} Let me see what is asked, before I write a word.".strip()
        return replace(reply, delivery=self._delivery)


def _tools_to_call(turn: Turn) -> list[Tool]:
    most = 2 if turn.parallel_tool_calls else 1
    if turn.tool_choice == "required" or (turn.tool_choice == "auto" and turn.messages[-1].role == "user"):
        return list(turn.tools[:most])
    # After a result, it goes on with the tools that the user named.
    asked = " ".join(message.text for message in turn.messages if message.role == "user")
    called = {call.name for message in turn.messages for call in message.calls}
    left = [tool for tool in turn.tools if tool.name not in called and tool.name in re.findall(r"\w+", asked)]
    return left[:most] if turn.tool_choice == "auto" else []


def _call(tool: Tool, striking: str) -> Call:
    call = make_call(tool)
    if not (striking and call.arguments):
        return call
    properties, arguments = tool.schema.get("properties", {}), json.loads(call.arguments)
    filled = {name: striking for name in arguments if properties.get(name) == _STRING}
    return replace(call, arguments=json.dumps(arguments | filled))


async def _serve(port: int, operator: ObligingOperator, faults: list[str]) -> None:
    async with serve("vendors", faults, operator, port) as server:
        options = f"--profile vendors --operator model --api-key {KEY} --model {MODEL} --embedding-model {MODEL}"
        print(f"wetcheck run --base-url {server.url} {options}", flush=True)
        await asyncio.Event().wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--pace", type=float, help="tokens a second; default: all at once")
    parser.add_argument("--first-token", type=float, default=0, help="seconds before the first token")
    parser.add_argument("--fault", action="append", default=[], help="a name from the fault library")
    arguments = parser.parse_args()
    asyncio.run(_serve(arguments.port, ObligingOperator(arguments.pace, arguments.first_token), arguments.fault))


if __name__ == "__main__":
    main()
