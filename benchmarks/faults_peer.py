"""Runs llmprobe against a server that has one named fault."""

import asyncio
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import npm
from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.stand_in import ObligingOperator
from wetcheck_server.faults.editable import EditableResponse
from wetcheck_server.faults.kinds import AppliesTo, Editing

RELEASE = "llmprobe@0.6.12"

OPEN_RESPONSES_FIELDS = {
    **dict.fromkeys(["max_tool_calls", "safety_identifier", "prompt_cache_key", "completed_at"]),
    **dict.fromkeys(["presence_penalty", "frequency_penalty", "top_logprobs"], 0),
    "temperature": 1,
    "top_p": 1,
    "service_tier": "default",
}


def command(url: str, report: Path, *options: str) -> list[str]:
    program = npm.program(RELEASE, "bin/dist/llmprobe.mjs")
    target = [url, "--api-key", KEY, "--model", MODEL]
    return ["node", str(program), *target, "--full", "--no-bench", "--no-save", "--save", str(report), *options]


def _pad(editable: EditableResponse) -> None:
    """llmprobe wants fields that OpenAI leaves optional. A check that fails when clean can catch nothing."""
    for response in editable.values("/response") if editable.encoded.streamed else [editable.events[0].data]:
        response |= {name: value for name, value in OPEN_RESPONSES_FIELDS.items() if response.get(name) is None}


class Llmprobe:
    def __init__(self) -> None:
        self._clean: set[str] | None = None

    async def first_finding(self, fault: str) -> str | None:
        if self._clean is None:
            self._clean = await self._complaints([])
        return min(await self._complaints([fault]) - self._clean, default=None)

    async def _complaints(self, faults: Sequence[str]) -> set[str]:
        """Its failed MUST and SHOULD assertions, and also each feature that it finds missing."""
        with tempfile.TemporaryDirectory() as home:
            saved = Path(home, "report.json")
            async with serve("vendors", faults, ObligingOperator()) as server:
                server.faults.insert(0, Editing(AppliesTo(("responses",)), "Meets Open Responses' schema.", _pad))
                process = await asyncio.create_subprocess_exec(
                    *command(server.url, saved, "--timeout", "20"),
                    env={"PATH": os.environ["PATH"], "HOME": home},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                await process.wait()
            if not saved.exists():
                if not faults:
                    raise RuntimeError("llmprobe gave no report on the clean server")
                return {"it gave up"}
            report = json.loads(saved.read_bytes())
        missing = {f"missing {entry['id']}" for entry in report["coverage"]["entries"] if not entry["supported"]}
        return missing | {
            f"{failure['id']} in {result['id']}: {failure.get('message')}"
            for result in report["conformance"]["results"]
            for failure in result["failures"]
            if failure["severity"] in ("MUST", "SHOULD")
        }
