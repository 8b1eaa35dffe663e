"""Ollama's native API."""

from dataclasses import replace
from typing import Any

from wetcheck_server.encoded import SSE
from wetcheck_server.faults.edits import change, drop, header, put, remove, whole
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

CHAT = AppliesTo(("ollama",), persona="ollama")
STREAM, MODELS = replace(CHAT, form="stream"), replace(CHAT, apis=("ollama_models",))


def _as_openai(line: dict[str, Any]) -> dict[str, Any]:
    choice = {"index": 0, "message": line.get("message"), "finish_reason": line.get("done_reason")}
    return {"id": "chatcmpl-1", "object": "chat.completion", "model": line.get("model"), "choices": [choice]}


FAULTS: dict[str, LibraryFault] = {
    "ollama-never-done": Editing(STREAM, "The last line has `done` false.", put("/done", False)),
    "ollama-no-last-line": Editing(STREAM, "The last line is not sent.", drop("/done_reason")),
    "ollama-labelled-sse": Editing(STREAM, "NDJSON is labelled as events.", header("Content-Type", SSE)),
    "ollama-no-prompt-count": Editing(CHAT, "`prompt_eval_count` is missing.", remove("/prompt_eval_count")),
    "ollama-openai-format": Editing(CHAT, "`/api/chat` answers in OpenAI's format.", whole(_as_openai)),
    "ollama-show-bare": Editing(
        MODELS, "`/api/show` tells nothing of the model.", put("/model_info", None), remove("/capabilities")
    ),
    "ollama-version-named": Editing(MODELS, "The version starts with a name.", change("/version", "ollama-{}".format)),
    "ollama-error-object": Editing(
        AppliesTo(("ollama", "ollama_models"), "error", "ollama"),
        "`error` is an object.",
        change("/error", lambda text: {"message": text}),
    ),
}
