"""Tells whether a request is the one that was recorded, and if not, in which field it differs.

Each field has a short form: its JSON if that is short, and otherwise a digest, one for each item of a list.
Recordings hold these forms, so a change to what goes into a digest needs a new version of the format.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from msgspec.json import decode, encode

from wetcheck_server.errors import clip
from wetcheck_server.script.credentials import REDACTED, WELL_KNOWN_KEY, take_from
from wetcheck_server.script.format import SIDE_APIS
from wetcheck_server.turn import Turn

ANY_VALUE = "any"
_LONGEST_SHOWN = 40
# `model` has a condition of its own. The others say how an answer is sent, stored or billed.
_NO_EFFECT = {
    *("model", "stream", "stream_options", "background", "store", "keep_alive", "service_tier", "metadata", "user"),
    *("safety_identifier", "prompt_cache_key", "prompt_cache_retention"),
}
_HEADERS = ("anthropic-beta", "openai-beta")
_CONVERSATIONS = ("messages", "input")
_PARTS = ("content", "tool_calls")
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id")
_CALLS = ("function", "custom", "tool_use")
_ITEMS = (
    "message",
    "function_call",
    "function_call_output",
    "custom_tool_call",
    "custom_tool_call_output",
    "compaction",
)


class RequestFields:
    def __init__(self, turn: Turn) -> None:
        self._sent = {name: value for name, value in decode(turn.whole_body()).items() if name not in _NO_EFFECT}
        self.secrets = take_from(self._sent)
        if turn.api in SIDE_APIS:
            self._sent["path"] = turn.format.path  # a recorded vector or count is sent only on its own path
        self._sent |= {name: turn.headers[name] for name in _HEADERS if name in turn.headers}
        self._system = [message.text for message in turn.messages if message.role in ("system", "developer")]
        self._keys: dict[frozenset[str], frozenset[tuple[str, str]]] = {}
        self._call_numbers: dict[str, int] = {}
        self._forms = {name: self._form(name, value) for name, value in self._sent.items() if value not in (None, [])}

    def written(self, secret: re.Pattern[str]) -> dict[str, str]:
        return {name: _digested(form) if secret.search(form) else form for name, form in self._forms.items()}

    def key(self, ignored: frozenset[str]) -> frozenset[tuple[str, str]]:
        if ignored not in self._keys:
            self._keys[ignored] = key({name: form for name, form in self._forms.items() if name not in ignored})
        return self._keys[ignored]

    def differences(self, recorded: Mapping[str, str]) -> list[str]:
        found = []
        for name in dict.fromkeys([*recorded, *self._forms]):
            old, new = recorded.get(name), self._forms.get(name)
            if old is None:
                found.append(f"`{name}` was not in the recorded request, and is now {_shown(self._sent[name])}")
            elif new is None and old != ANY_VALUE:
                found.append(f"`{name}` was in the recorded request, and is now missing")
            elif new is not None and old != ANY_VALUE and _digested(old) != _digested(new):
                found.append(self._difference(name, old, new))
        return found

    def _difference(self, name: str, old: str, new: str) -> str:
        sent = self._sent[name]
        if not (isinstance(sent, list) and old.startswith("#") and new.startswith("#")):
            was = "differs from the recorded one" if old.startswith("#") else f"was {old}"
            return f"`{name}` {was}, and is now {_shown(sent)}"
        before, now = old.split(), new.split()
        at = next((at for at, pair in enumerate(zip(before, now, strict=False)) if pair[0] != pair[1]), None)
        sizes = f"`{name}` had {len(before)} items, and now has {len(now)}"
        if at is None:
            return sizes + (f"; `{name}[{len(before)}]` is {_shown(sent[len(before)])}" if now[len(before) :] else "")
        first = f"`{name}[{at}]` differs from the recorded one, and is now {_shown(sent[at])}"
        if len(before) != len(now):
            return f"{sizes}; {first}"
        return f"`{name}` has its items in another order; {first}" if sorted(before) == sorted(now) else first

    def _form(self, name: str, value: Any) -> str:
        if name in ("system", "instructions"):
            value = self._without_system_text(value)
        if name in _CONVERSATIONS and isinstance(value, list):
            return " ".join(_digest(self._item_json(item)) for item in value)
        text = _json(value)
        if len(text) <= _LONGEST_SHOWN:
            return text
        return " ".join(_digest(_json(item)) for item in value) if isinstance(value, list) else _digest(text)

    def _item_json(self, item: Any) -> str:
        if not isinstance(item, dict):
            return _json(item)
        if item.get("role") in ("system", "developer"):
            item = self._without_system_text(item)
        text = _json(self._without_ids(item))
        # A key in a reply was redacted, so a replayed conversation has the redacted text in its history.
        from_model = item.get("role") == "assistant" or item.get("type") in ("function_call", "custom_tool_call")
        return WELL_KNOWN_KEY.sub(REDACTED, text) if from_model else text

    def _without_system_text(self, value: Any) -> Any:
        """The condition `system` tests this text. Leaving it out here lets a user loosen that condition alone."""
        if isinstance(value, list):
            return [self._without_system_text(item) for item in value]
        if isinstance(value, dict):
            return value | {name: self._without_system_text(value[name]) for name in value.keys() & {"content", "text"}}
        return {"system": self._system.index(value)} if value in self._system else value

    def _without_ids(self, part: Any) -> Any:
        """Ids are made up anew in each run. Only which result belongs to which call can change the answer."""
        if not isinstance(part, dict):
            return part
        kind, plain = part.get("type"), {}
        for name, value in sorted(part.items(), key=lambda pair: pair[0]):
            if value is None or value == [] or (name == "id" and (kind in _ITEMS or "role" in part)):
                continue
            if isinstance(value, str) and (
                name in _CALL_IDS or (name == "id" and (kind in _CALLS or "function" in part))
            ):
                value = self._call_numbers.setdefault(value, len(self._call_numbers))
            plain[name] = list(map(self._without_ids, value)) if name in _PARTS and isinstance(value, list) else value
        return plain


def key(forms: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    """Equal for the same request, whether a short value was written as it is or as its digest."""
    return frozenset((name, _digested(form)) for name, form in forms.items() if form != ANY_VALUE)


def _digested(form: str) -> str:
    return form if form.startswith("#") else _digest(form)


def _digest(text: str) -> str:
    return "#" + hashlib.sha256(text.encode()).hexdigest()[:12]


def _json(value: Any) -> str:
    return encode(_ordered(value)).decode()


def _ordered(value: Any, keep_order: bool = False) -> Any:
    """The order of keys has no effect, except that a model writes a schema's properties in their order."""
    if isinstance(value, dict):
        return {name: _ordered(value[name], name == "properties") for name in (value if keep_order else sorted(value))}
    if isinstance(value, list):
        return [_ordered(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _shown(value: Any) -> str:
    return clip(WELL_KNOWN_KEY.sub(REDACTED, encode(value).decode()), 160)
