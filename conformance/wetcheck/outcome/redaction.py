"""Removes secrets from text, in whatever encoding a target echoes them.

Text and secrets are compared by their letters and digits alone. So escapes, line breaks and letter case hide nothing.
"""

import re
import string
from base64 import b32encode, b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

T = TypeVar("T")

MASK = "$API_KEY"
# A message may clip a secret, so any piece of this length is removed.
_PIECE = 12
# Every piece holds one of its secret's needles. Looking for a few of those is much quicker than trying each piece.
_NEEDLE = _PIECE // 2
_MOST_NEEDLES = 600
# A key such as "x" or "ollama" is a placeholder. Removing it would damage ordinary text. "sk-1234" is none.
_IS_SECRET = re.compile(r".{8}|(?=.*\d)(?=.*[A-Za-z]).{5}", re.S)
# Each alternative begins with a plain character, which makes the search many times quicker.
_ESCAPE = re.compile(
    r"\\\\*(?:(?:u00|x)([0-9a-fA-F]{2})|[nrt])|%(?:25)*([0-9a-fA-F]{2})|&(?:#x([0-9a-fA-F]{2})|#(\d{2,3})|[a-z]{2,6};)|<br\b"
)
_UNIT = re.compile(f"{_ESCAPE.pattern}|[A-Za-z0-9]")
_PUNCTUATION = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
# These fields hold names from the catalog. A key or a header's value such as "anthropic" must not change them.
_OWN_NAMES = ("id", "scenario", "api", "via", "covers", "requirement")


class Redactor:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        self._secrets: set[str] = set()
        self._needles: set[bytes] = set()
        self._lengths: set[int] = set()
        self._pieces: set[bytes] = set()
        self._words: set[bytes] = set()  # the pieces of secrets such as "control-token", which a sentence may hold
        self.add(secrets)

    def add(self, secrets: Iterable[str | None]) -> None:
        for secret in {each for each in secrets if each and _IS_SECRET.match(each)} - self._secrets:
            self._secrets.add(secret)
            for form in _forms(secret):
                length = min(len(form), _PIECE)
                self._lengths.add(length)
                self._pieces.update(_windows(form, length))
                starts = range(0, len(form) - _NEEDLE + 1, _NEEDLE)
                self._needles.update([form[at : at + _NEEDLE] for at in starts] if length == _PIECE else [form])
            if re.fullmatch(r"[a-z]+([-_ ][a-z]+)*", secret):
                plain = _letters(secret)
                self._words.update(_windows(plain, min(len(plain), _PIECE)))

    def finds(self, text: str) -> bool:
        letters = _letters(text)
        if len(letters) < min(self._lengths, default=1):
            return False
        if len(self._needles) <= _MOST_NEEDLES and not any(map(letters.__contains__, self._needles)):
            return False
        return any(not self._pieces.isdisjoint(_windows(letters, length)) for length in self._lengths)

    def text(self, text: str) -> str:
        if not self.finds(text):
            return text
        kept: list[str] = []
        end = 0
        for start, stop in self._spans(text):
            if start > end or not kept:
                kept += [text[end:start], MASK]
            end = max(end, stop)
        return "".join([*kept, text[end:]])

    def value(self, value: T) -> T:
        """A Struct with the secrets removed from every string in it, and nothing that UTF-8 cannot hold."""
        try:
            if not self.finds(msgspec.json.encode(value).decode()):
                return value
        except UnicodeEncodeError:
            pass
        cleaned: T = self._walk(value)
        return cleaned

    def _spans(self, text: str) -> list[tuple[int, int]]:
        units = [(match, letter) for match in _UNIT.finditer(text) if (letter := _letters(match[0]))]
        letters, spans = b"".join(letter for _, letter in units), []
        for length in self._lengths:
            for at, piece in enumerate(_windows(letters, length)):
                if piece in self._pieces:
                    start, stop = units[at][0].start(), units[at + length - 1][0].end()
                    found = text[start:stop]
                    if piece not in self._words or " " not in found or any(found in each for each in self._secrets):
                        spans.append((start, stop))
        return sorted(spans)

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value).encode(errors="replace").decode()
        if isinstance(value, msgspec.Struct):
            cleaned = {name: self._walk(getattr(value, name)) for name in _free_fields(type(value))}
            return msgspec.structs.replace(value, **cleaned)
        if isinstance(value, dict):
            return {self._walk(key): self._walk(item) for key, item in value.items()}
        return [self._walk(item) for item in value] if isinstance(value, list | tuple) else value


@cache
def _free_fields(kind: type[msgspec.Struct]) -> list[str]:
    return [
        each.name for each in msgspec.structs.fields(kind) if each.name not in _OWN_NAMES and not _is_fixed(each.type)
    ]


def _is_fixed(kind: object) -> bool:
    return get_origin(kind) is Literal or any(map(_is_fixed, get_args(kind)))


def _letters(text: str) -> bytes:
    return _ESCAPE.sub(_unescaped, text).encode("ascii", "ignore").translate(None, _PUNCTUATION).lower()


def _unescaped(escape: re.Match[str]) -> str:
    group = escape.lastindex
    return chr(int(escape[group], 10 if group == 4 else 16)) if group else ""


def _windows(letters: bytes, length: int) -> Iterator[bytes]:
    return (letters[start : start + length] for start in range(len(letters) - length + 1))


def _forms(secret: str) -> set[bytes]:
    data = secret.encode(errors="replace")
    # In base64 a secret has three forms, by how many bytes stand before it. Their ends depend on its neighbours.
    in_base64 = [b64encode(data[skip : skip + (len(data) - skip) // 3 * 3]) for skip in range(3)]
    encoded = [_letters(each.decode()) for each in (*in_base64, b32encode(data[: len(data) // 5 * 5]))]
    plain = [_letters(secret), data.translate(None, _PUNCTUATION).lower(), data.hex().encode()]
    return {form for form in plain if len(form) >= 4} | {form for form in encoded if len(form) >= 8}
