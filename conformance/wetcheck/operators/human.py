"""A person at the target's own console, told in the terminal what to submit."""

import asyncio
import sys
import threading
from typing import Any

from wetcheck.operators.adapter import Operator, RejectedError, Seen
from wetcheck_io.printable import printable


class HumanOperator(Operator):
    async def start(self, base_url: str, model: str) -> None:
        await _ask(f"Sign in to the console of {base_url} and go online for {model}. Then press Enter.")

    async def poll(self, wait: float) -> list[Seen]:
        """We cannot see the person's screen."""
        await asyncio.sleep(wait)
        return []

    async def submit(self, request_id: str, submission: dict[str, Any]) -> None:
        lines = [f"\nAnswer the request marked {request_id} with"]
        if "text" in submission:
            lines += ["this text, exactly:", submission["text"]]
        for call in submission.get("calls", []):
            name = ".".join(filter(None, [call.get("namespace"), call["name"]]))
            lines += [f"a call to {name}:", call.get("input", call.get("arguments"))]
        question = "\n".join([*lines, "Did the console accept it? [y/n]"])
        while (answer := (await _ask(question)).lower()) not in ("y", "yes", "n", "no"):
            question = "Type y or n."
        if answer.startswith("n"):
            raise RejectedError("the person said that the console rejected it")

    async def set_online(self, online: bool) -> None:
        await _ask(f"\nGo {'online' if online else 'offline'} in the console. Then press Enter.")

    async def close(self) -> None:
        print("\nThe run is over: you can sign out.", file=sys.stderr)


async def _ask(question: str) -> str:
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[str]()
    # A pool's thread would keep the process alive after Ctrl-C.
    threading.Thread(
        target=lambda: loop.call_soon_threadsafe(lines.put_nowait, sys.stdin.readline()), daemon=True
    ).start()
    if not (line := await lines.get()):
        raise ConnectionError("standard input ended, so nobody can answer")
    return line.strip()
