"""The adapter protocol, for the Python adapters. They run in their client's environment, without wetcheck."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any

Json = dict[str, Any]
MAX_STEPS = 4

_FINISHES = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "refusal"), "filtered"),
}


def result(text: str | None, calls: list[tuple[str, Any]], reason: str | None) -> Json:
    """A call is its name and its arguments. `reason` is the library's word for why the reply ended."""
    if reason in ("error", "failed", "incomplete", "interrupted"):
        raise RuntimeError(f"the reply ended with `{reason}`")
    listed = [{"name": name, "arguments": text_of(arguments)} for name, arguments in calls]
    return {"text": text or "", "calls": listed, "finish": _FINISHES.get(reason or "", "calls" if calls else "stop")}


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def serve(conversations: Mapping[str, Callable[[Json], Any]]) -> None:
    """For each API, a class with `say(text)`. Unless it runs tools itself, it also has `answer_calls(text)`."""
    for line in sys.stdin.buffer:
        job = json.loads(line)
        try:
            done = _do(job, conversations[job["api"]](job)) if job["api"] in conversations else {"unsupported": True}
        except Exception as error:
            done = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(done), flush=True)


def _do(job: Json, conversation: Any) -> Json:
    reply: Json = conversation.say(job["user"])
    if job["kind"] == "second_turn":
        reply = conversation.say(job["again"])
    if job["kind"] == "tool_loop" and hasattr(conversation, "answer_calls"):
        made = []
        for _ in range(MAX_STEPS - 1):
            if reply["calls"]:
                made += reply["calls"]
                reply = conversation.answer_calls(job["tool_result"])
        reply["calls"] = made + reply["calls"]
    return reply
