"""Removes keys from everything that a run writes, also where the target echoes them."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from wetcheck.exchange import Exchange, Request, Response
from wetcheck.judge import frames
from wetcheck.judge.judgement import Reply

T = TypeVar("T")

MASK = "$API_KEY"
CREDENTIAL_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "api-key", "x-goog-api-key")
_COOKIE_HEADERS = ("cookie", "set-cookie")
# A key such as "x" or "ollama" is a placeholder. Removing it would damage ordinary text.
_MIN_SECRET = 8
# A message may clip a key, and a stream may split it, so any piece of this length is removed.
_PIECE = 16
_FEW_KEYS = 8


class Redactor:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        self._secrets = [secret for secret in secrets if secret and len(secret) >= _MIN_SECRET]
        forms = {form for secret in self._secrets for form in _forms(secret)}
        ordered = sorted(forms, key=len, reverse=True)
        pieces = {piece for form in forms for piece in _windows(form, _PIECE)}
        self._needles = {form[start : start + 8] for form in forms for start in range(0, len(form) - 7, 8)}
        piece = "|".join(map(re.escape, pieces)) or "(?!)"
        self._pattern = re.compile("|".join([*map(re.escape, ordered), rf"(?:{piece})[\w-]*"]))

    def text(self, text: str) -> str:
        # The search for needles is much quicker than the pattern, and nearly always finds nothing.
        return self._pattern.sub(MASK, text) if any(needle in text for needle in self._needles) else text

    def value(self, value: T) -> T:
        """A copy of a Struct, with the keys removed from every string in it."""
        return msgspec.convert(self._walk(msgspec.to_builtins(value)), type(value))

    def exchange(self, exchange: Exchange, reply: Reply) -> Exchange:
        request, response = exchange.request, exchange.response
        # A stream may hold a key in pieces that are too short to find.
        joined = f"{reply.text} {reply.thinking} {reply.calls} {reply.document}"
        holds_key = any(secret in joined for secret in self._secrets) and frames(response)
        body = b"withheld: it spells out a key in pieces" if holds_key else self._bytes(response.body)
        return msgspec.structs.replace(
            exchange,
            request=Request(
                request.method, self.text(request.url), self._headers(request.headers), self._bytes(request.body)
            ),
            response=Response(response.status, self._headers(response.headers), body, response.ending),
        )

    def _headers(self, headers: dict[str, str]) -> dict[str, str]:
        return {
            self.text(name): self.text(value).encode(errors="replace").decode()
            for name, value in headers.items()
            if name not in _COOKIE_HEADERS
        } | {name: _masked(headers[name]) for name in CREDENTIAL_HEADERS if headers.get(name)}

    def _bytes(self, body: bytes) -> bytes:
        return self.text(body.decode("latin-1")).encode("latin-1")

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value).encode(errors="replace").decode()
        if isinstance(value, dict):
            return {key: self._walk(item) for key, item in value.items()}
        return [self._walk(item) for item in value] if isinstance(value, list) else value


class KeyRing:
    """The keys of a whole capture. A gateway's may hold thousands, and a Redactor slows with each one."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = {key for key in keys if len(key) >= _MIN_SECRET}
        # If several keys share a piece, one of them is enough to remove it.
        self._by_piece = {
            piece: key for key in self._keys for form in _forms(key) for piece in _windows(form, min(len(form), _PIECE))
        }
        self._lengths = set(map(len, self._by_piece))

    def needed_for(self, text: str) -> set[str]:
        if len(self._keys) <= _FEW_KEYS:
            return self._keys
        pieces = (piece for length in self._lengths for piece in _windows(text, length))
        return {self._by_piece[piece] for piece in pieces if piece in self._by_piece}


def secrets_in(headers: dict[str, str]) -> list[str]:
    return [headers[name].rpartition(" ")[2] for name in CREDENTIAL_HEADERS if name in headers]


def _masked(credential: str) -> str:
    scheme, _, secret = credential.rpartition(" ")
    return credential if secret.startswith("wrong-") else f"{scheme.partition(' ')[0]} {MASK}".lstrip()


def _windows(text: str, length: int) -> Iterator[str]:
    return (text[start : start + length] for start in range(len(text) - length + 1))


def _forms(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    encoded = base64.b64encode(secret.encode()).decode().rstrip("=")
    return {secret, secret.lower(), escaped, escaped.replace("/", "\\/"), quote(secret, safe=""), encoded}
