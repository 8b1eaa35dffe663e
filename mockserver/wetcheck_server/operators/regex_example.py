"""Makes up texts of a wanted length for a JSON Schema `pattern`.

Only the pattern's structure is read here: groups, alternatives and repetitions. The schema validator says which
characters a class or an escape allows. Anchors, lookarounds and back references are skipped, so check each text.
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import msgspec

from wetcheck_server.rules.arguments import validator

Choose = Callable[[int], int]
"""Given the number of options, returns the index of one."""

MAX_LENGTH = 10_000
_ALPHABET = "a0A!" + string.ascii_letters + string.digits + string.punctuation + " \t\néÉαΑяЯאعあア中한😀"
_CODE_POINT = r"\\[ux]\{[0-9a-fA-F]+\}|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}"
_TOKEN = re.compile(
    rf"""(?P<skipped> [$^] | \\[AbBzZ1-9] | \\k<\w+> | \(\?[a-z-]+\) )
    | (?P<lookaround> \(\?<?[=!] )
    | (?P<group> \( (?: \?P?<\w+> | \?[a-z-]*: | \?> )? )
    | (?P<repeat> [*+?] | \{{\d+(?:,\d*)?\}} ) [?+]?
    | \[ (?: \[:\w+:\] | \\. | [^\]\\] )*+ \] | {_CODE_POINT} | \\[pP]\{{[^}}]*\}} | \\c\w | \\?.""",
    re.VERBOSE | re.DOTALL,
)


class _Texts(NamedTuple):
    """What a part of the pattern matches. Bit N of `lengths` is set if `make` can give a text of N characters."""

    lengths: int
    make: Callable[[int, Choose], str]


_EMPTY = _Texts(1, lambda length, choose: "")


def examples(pattern: str, shortest: int, longest: int, choose: Choose) -> Iterator[str]:
    """Texts that are likely to match, the likeliest first."""
    try:
        # The work grows with the limit, and a text near the shortest nearly always exists.
        for limit in (shortest + 64, MAX_LENGTH):
            texts = _read(pattern, min(limit, longest, MAX_LENGTH))
            lengths = _set_bits(texts.lengths)
            if fitting := [length for length in lengths if length >= shortest]:
                fitting.sort(key=lambda length: length == 0)
                yield texts.make(fitting[choose(len(fitting))], choose)
                # A lookahead often asks for a small letter, a digit, a capital and a symbol.
                yield from (texts.make(length, _in_turn()) for length in fitting[:16])
                # A negative lookahead may forbid the first option.
                yield texts.make(fitting[0], lambda options: options // 2)
            if lengths:  # a pattern without anchors allows any text around its match
                text = texts.make(lengths[0], choose)
                yield from (text.ljust(shortest, "x"), text.rjust(shortest, "x"))
    except RecursionError:
        return


def _in_turn() -> Choose:
    indexes = cycle(range(4))
    return lambda options: next(indexes) % options if options > 1 else 0


@lru_cache(maxsize=16)
def _read(pattern: str, limit: int) -> _Texts:
    return _group(_TOKEN.finditer(pattern), limit)


def _group(tokens: Iterator[re.Match[str]], limit: int) -> _Texts:
    """Reads up to the closing parenthesis."""
    branches: list[list[_Texts]] = [[]]
    for token in tokens:
        parts = branches[-1]
        if token[0] == ")":
            break
        if token[0] == "|":
            branches.append([])
        elif token["repeat"] and parts:
            parts[-1] = _repeated(parts[-1], token["repeat"], limit)
        elif token["group"] or token["lookaround"]:
            inner = _group(tokens, limit)
            parts.append(inner if token["group"] else _EMPTY)
        else:
            parts.append(_EMPTY if token["skipped"] else _character(token[0]))
    return _either([_sequence(parts, limit) for parts in branches])


@lru_cache(maxsize=256)
def _character(token: str) -> _Texts:
    allowed = [token]
    if len(token) > 1 or token == ".":
        named = "".join(chr(int(code[2:].strip("{}"), 16)) for code in re.findall(_CODE_POINT, token))
        known = dict.fromkeys(_ALPHABET + token + named.encode(errors="ignore").decode() + "\r\f\v\0")
        allowed = list(filter(validator(msgspec.json.encode({"pattern": f"^{token}$"})).is_valid, known))
    return _Texts(0b10 if allowed else 0, lambda length, choose: allowed[choose(len(allowed))])


def _either(branches: Sequence[_Texts]) -> _Texts:
    def make(length: int, choose: Choose) -> str:
        fitting = [branch for branch in branches if branch.lengths >> length & 1]
        return fitting[choose(len(fitting))].make(length, choose)

    lengths = 0
    for branch in branches:
        lengths |= branch.lengths
    return _Texts(lengths, make)


def _sequence(parts: Sequence[_Texts], limit: int) -> _Texts:
    if len(parts) < 2:
        return parts[0] if parts else _EMPTY
    middle = len(parts) // 2  # halves keep the recursion shallow
    return _pair(_sequence(parts[:middle], limit), _sequence(parts[middle:], limit), limit)


def _pair(head: _Texts, tail: _Texts, limit: int) -> _Texts:
    head_lengths, lengths = _set_bits(head.lengths), 0
    for length in head_lengths:
        lengths |= tail.lengths << length

    def make(length: int, choose: Choose) -> str:
        cut = next(cut for cut in head_lengths if tail.lengths >> (length - cut) & 1)
        return head.make(cut, choose) + tail.make(length - cut, choose) if length else ""

    return _Texts(lengths & ((2 << limit) - 1), make)


def _repeated(part: _Texts, repeat: str, limit: int) -> _Texts:
    counts = {"*": "0,", "+": "1,", "?": "0,1"}.get(repeat, repeat.strip("{}")).split(",")
    least, most = (min(int(count or limit + 1), limit + 1) for count in (counts[0], counts[-1]))
    return _pair(_times(part, least, limit), _times(_either([_EMPTY, part]), most - least, limit), limit)


def _times(part: _Texts, count: int, limit: int) -> _Texts:
    if count < 2:
        return part if count == 1 else _EMPTY
    half = _times(part, count // 2, limit)
    twice = _pair(half, half, limit)
    return _pair(part, twice, limit) if count % 2 else twice


def _set_bits(number: int) -> list[int]:
    return [index for index, bit in enumerate(reversed(f"{number:b}")) if bit == "1"]
