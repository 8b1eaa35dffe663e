"""Collects the breaches of one exchange, and words them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from wetcheck.judge.judgement import Breach
from wetcheck.judge.values import dump

MAX_PER_REQUIREMENT = 8
_SHOWN = 160


class Words(str):
    """A description, which is shown without the quotes that a value gets."""


NOTHING = Words("nothing")
_UNSAID = Words()


class BreachLog:
    """A fault that recurs, as in every chunk of a stream, is noted where it first occurs."""

    def __init__(self) -> None:
        self.breaches: list[Breach] = []
        self._seen: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()
        self._event: int | None = None
        self._name = ""

    def at(self, event: int | None, name: str = "") -> None:
        """Say where the breaches that follow lie."""
        self._event, self._name = event, name

    def add(self, requirement: str, message: str, where: str = "", required: Any = _UNSAID, got: Any = _UNSAID) -> None:
        if (requirement, message) in self._seen or self._counts[requirement] == MAX_PER_REQUIREMENT:
            return
        self._seen.add((requirement, message))
        self._counts[requirement] += 1
        place = ", ".join(
            filter(None, (f"event {self._event}" if self._event else "", _clip(self._name), _clip(where)))
        )
        self.breaches.append(Breach(requirement, message, place, self._event, *_show_both(required, got)))

    def same(self, requirement: str, message: str, where: str, required: Any, got: Any) -> None:
        """Note a difference. A value that is missing is left to the check of the shape."""
        if required != got and required is not None and got is not None:
            self.add(requirement, message, where, required, got)


def one_of(names: Iterable[str]) -> Words:
    return Words(" or ".join(names) or NOTHING)


def _show_both(required: Any, got: Any) -> tuple[str | None, str | None]:
    if type(required) is str and type(got) is str:
        # Of two long texts, show the place where they part.
        parting = (place for place, (one, other) in enumerate(zip(required, got, strict=False)) if one != other)
        start = next(parting, min(len(required), len(got))) - _SHOWN // 4
        if start > _SHOWN // 4:
            required, got = "…" + required[start:], "…" + got[start:]
    return _show(required), _show(got)


def _show(value: Any) -> str | None:
    if value is _UNSAID:
        return None
    return _clip(str(value) if isinstance(value, Words) else dump(value))


def _clip(text: str) -> str:
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def or_nothing(value: Any) -> Any:
    return NOTHING if value is None else value
