"""Where each API keeps the settings that more than one of them can express."""

from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from wetcheck.checks.matching import nodes


class Setting(NamedTuple):
    """Each API's patterns of JSON pointers, with spaces between them. Empty if it cannot express the setting."""

    chat: str = ""
    responses: str = ""
    messages: str = ""
    ollama: str = ""
    defaults: tuple[Any, ...] = ()  # values that mean the same as none
    by_value: bool = True  # False if the APIs have different scales, so that any value will do

    def patterns(self, api: str) -> list[str]:
        return str(getattr(self, api, "")).split()

    def find(self, api: str, body: Any) -> tuple[str, Any] | None:
        patterns = self.patterns(api)
        for pointer, value in nodes(body):
            if value not in (None, []) and any(fnmatchcase(pointer, pattern) for pattern in patterns):
                return pointer, value
        return None


def _on_openai(pointer: str, *defaults: Any) -> Setting:
    return Setting(pointer, pointer, defaults=defaults)


SETTINGS = {
    "temperature": Setting("/temperature", "/temperature", "/temperature", "/options/temperature", (1,)),
    "top_p": Setting("/top_p", "/top_p", "/top_p", "/options/top_p", (1,)),
    "top_k": Setting(messages="/top_k", ollama="/options/top_k"),
    "seed": Setting("/seed", ollama="/options/seed"),
    "list of stop sequences": Setting("/stop", "", "/stop_sequences", "/options/stop"),
    "frequency penalty": Setting("/frequency_penalty", defaults=(0,)),
    "presence penalty": Setting("/presence_penalty", defaults=(0,)),
    "token limit": Setting(
        "/max_tokens /max_completion_tokens", "/max_output_tokens", "/max_tokens", "/options/num_predict"
    ),
    "reasoning effort": Setting("/reasoning_effort", "/reasoning/effort"),
    "request to think": Setting(
        "/reasoning_effort /reasoning /thinking",
        "/reasoning",
        "/thinking /output_config/effort",
        "/think",
        ("none", {"type": "disabled"}, False),
        by_value=False,
    ),
    "verbosity": Setting("/verbosity", "/text/verbosity", defaults=("medium",)),
    "service tier": _on_openai("/service_tier", "auto"),
    "prompt cache key": _on_openai("/prompt_cache_key"),
    "prompt cache retention": _on_openai("/prompt_cache_retention"),
    # Messages has two more ways to get JSON: a forced call, and an older field. Any of them carries the schema.
    "output schema": Setting(
        "/response_format/json_schema/schema",
        "/text/format/schema",
        "/output_config/format/schema /output_format/schema /tools/0/input_schema",
        "/format",
    ),
    "strictness of the output": Setting(
        "/response_format/json_schema/strict", "/text/format/strict", defaults=(False,)
    ),
    "strictness of a tool": Setting(
        "/tools/?/function/strict", "/tools/?/strict", "/tools/?/strict", defaults=(False,)
    ),
    "detail of an image": Setting("/messages/*/image_url/detail", "/input/*/detail", defaults=("auto",)),
}
