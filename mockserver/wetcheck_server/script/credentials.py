"""Finds the keys that must not get into a recording."""

import re
from collections.abc import Iterable
from typing import Any

REDACTED = "REDACTED"
_KEYS = {
    "sk-": r"(?![a-z]{1,15}(?:-[a-z]{1,15})*(?![\w-]))[\w-]{20,}",  # plain words with hyphens are no key
    "gsk_": r"\w{20,}",
    "AIza": r"[\w-]{30,}",
    "gh[pousr]_": r"\w{30,}",
    "hf_": r"\w{30,}",
    "AKIA": "[A-Z0-9]{16}",
}
# A key starts a word, or in JSON text follows an escaped line break. Looking back only after the prefix is much faster.
WELL_KNOWN_KEY = re.compile(
    "|".join(rf"{prefix}(?:(?<![\w-]{prefix})|(?<=\\[nrt]{prefix})){rest}" for prefix, rest in _KEYS.items())
)
_SECRET_WORDS = ("auth", "key", "token", "secret", "cookie", "password", "credential", "signature")
_SECRET_FIELDS = ("authorization", "authorization_token", "api_key")
_ORDINARY_WORD = re.compile(r".{,7}|[a-z]{,15}")  # a dummy key, such as `ollama` or `anything`


def is_secret(header: str) -> bool:
    return header != "idempotency-key" and any(word in header for word in _SECRET_WORDS)


def take_from(body: dict[str, Any]) -> list[str]:
    """Removes the keys from a request's body, and returns them. They are for a gateway or for an MCP server."""
    holders = [body]
    for name in ("tools", "mcp_servers"):
        if isinstance(listed := body.get(name), list):
            holders += [item for item in listed if isinstance(item, dict)]
    taken = []
    for holder in holders:
        taken += [holder.pop(name) for name in _SECRET_FIELDS if name in holder]
        if isinstance(headers := holder.get("headers"), dict):
            taken += [headers.pop(name) for name in list(headers) if is_secret(name.lower())]
    return [value.rpartition(" ")[2] for value in taken if isinstance(value, str)]


def pattern(known: Iterable[str] = ()) -> re.Pattern[str]:
    """Matches these keys, and any of a well-known form."""
    keys = sorted((key for key in known if not _ORDINARY_WORD.fullmatch(key)), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, keys), WELL_KNOWN_KEY.pattern]))
