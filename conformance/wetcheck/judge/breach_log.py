"""Collects the breaches of one exchange, and puts their values into text."""

from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix
from typing import Any

from wetcheck.judge.judgement import Breach
from wetcheck.judge.values import dump

MAX_PER_REQUIREMENT = 32  # so that the faults in a baseline leave room for a new one
_SHOWN = 160
_CONTEXT = 40  # characters shown before the first difference


class Description(str):
    """Text that describes a value. It is shown without the quotes that a value gets."""


NOTHING = Description("nothing")
_NOT_GIVEN = Description()


class BreachLog:
    """A fault that recurs, as in every chunk of a stream, is logged only where it first occurs."""

    def __init__(self) -> None:
        self.breaches: list[Breach] = []
        self._seen: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()
        self._event: int | None = None
        self._name = ""

    def at(self, event: int | None, name: str = "") -> None:
        """Sets the event that the next breaches belong to."""
        self._event, self._name = event, name

    def add(
        self, requirement: str, message: str, where: str = "", required: Any = _NOT_GIVEN, got: Any = _NOT_GIVEN
    ) -> None:
        if (requirement, message) in self._seen or self._counts[requirement] == MAX_PER_REQUIREMENT:
            return
        self._seen.add((requirement, message))
        self._counts[requirement] += 1
        place = ", ".join(
            filter(None, (f"event {self._event}" if self._event else "", _clip(self._name), _clip(where)))
        )
        self.breaches.append(Breach(requirement, message, place, self._event, *_show_both(required, got)))

    def same(self, requirement: str, message: str, where: str, required: Any, got: Any) -> None:
        """Adds a breach if the values differ. A value that is missing is left to the check of the shape."""
        if required != got and required is not None and got is not None:
            self.add(requirement, message, where, required, got)


def one_of(names: Iterable[str]) -> Description:
    return Description(" or ".join(names) or NOTHING)


def from_first_difference(one: str, other: str) -> tuple[str, str]:
    """Both texts without most of the beginning that they share, so that the difference shows when they are clipped."""
    start = len(commonprefix([one, other])) - _CONTEXT  # noqa: RUF071  (these are texts, not paths)
    return ("…" + one[start:], "…" + other[start:]) if start > _CONTEXT else (one, other)


def _show_both(required: Any, got: Any) -> tuple[str | None, str | None]:
    if type(required) is str and type(got) is str:
        required, got = from_first_difference(required, got)
    return _show(required), _show(got)


def _show(value: Any) -> str | None:
    if value is _NOT_GIVEN:
        return None
    return _clip(str(value) if isinstance(value, Description) else dump(value))


def _clip(text: str) -> str:
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def or_nothing(value: Any) -> Any:
    return NOTHING if value is None else value
