"""Joins the fragments of a JSON value that a stream sends in pieces, whether or not this library knows its fields."""

from typing import Any

# Servers repeat these fields whole, so their text is replaced instead of joined. Groq repeats each of `executed_tools`.
REPEATED_FIELDS = frozenset({"type", "id", "role", "name", "format", "channel", "status", "executed_tools"})


class _Text(list[str]):
    """The pieces of a string. Joining them only at the end keeps the time linear."""


class _Items:
    def __init__(self) -> None:
        self.items: list[Any] = []
        self._by_index: dict[tuple[int, str], dict[str, Any]] = {}

    def add(self, item: Any, repeated: bool) -> None:
        if not isinstance(item, dict):
            self.items.append(item)
        elif (earlier := self._continued_by(item)) is not None:
            _add(earlier, item, repeated)
        else:
            self.items.append(_add(None, item, repeated))
            if isinstance(item.get("index"), int):
                self._by_index[item["index"], str(item.get("type") or "")] = self.items[-1]
                self._by_index[item["index"], ""] = self.items[-1]

    def _continued_by(self, item: dict[str, Any]) -> dict[str, Any] | None:
        kind = str(item.get("type") or "")
        if isinstance(item.get("index"), int):
            # OpenRouter gives one index to items of different types or ids, and sends encrypted items whole.
            earlier = self._by_index.get((item["index"], kind)) or self._by_index.get((item["index"], ""))
            if earlier is None or kind.endswith("encrypted") or _differ(earlier, item, "type", "id"):
                return None
            return earlier
        # Mistral streams content as parts without an index.
        last = self.items[-1] if self.items else None
        return last if kind in ("text", "thinking") and isinstance(last, dict) and last.get("type") == kind else None


class Fragments:
    """Text is joined, objects merge by field, and lists grow, except that items with the same `index` merge."""

    def __init__(self, *, repeated: bool = False) -> None:
        """repeated: all text comes whole, so a later text replaces an earlier one."""
        self._fields: dict[str, Any] = {}
        self._repeated = repeated

    def add(self, fragment: dict[str, Any]) -> None:
        _add(self._fields, fragment, self._repeated)

    def result(self) -> dict[str, Any]:
        return {name: _joined(value) for name, value in self._fields.items()}


def _differ(first: dict[str, Any], second: dict[str, Any], *names: str) -> bool:
    return any(first.get(name) and second.get(name) and first[name] != second[name] for name in names)


def _add(total: Any, value: Any, repeated: bool) -> Any:
    if value is None or (value == "" and total is not None):
        return total
    if isinstance(value, str) and not repeated:
        total = total if isinstance(total, _Text) else _Text()
        total.append(value)
    elif isinstance(value, dict):
        total = total if isinstance(total, dict) else {}
        for name, item in value.items():
            total[name] = _add(total.get(name), item, repeated or name in REPEATED_FIELDS or name.endswith("_id"))
    elif isinstance(value, list):
        total = total if isinstance(total, _Items) else _Items()
        for item in value:
            total.add(item, repeated)
    else:
        return value
    return total


def _joined(total: Any) -> Any:
    if isinstance(total, _Text):
        return "".join(total)
    if isinstance(total, _Items):
        return [_joined(item) for item in total.items]
    if isinstance(total, dict):
        return {name: _joined(value) for name, value in total.items()}
    return total
