"""The base of every request and reply, which keeps the fields that this library has no name for.

msgspec cannot keep unknown fields. So a known shape is decoded and encoded in one step, and any other goes through
plain dicts, where those fields move into or out of `extra`.
"""

from collections.abc import Iterable
from copy import copy
from functools import cache
from types import UnionType
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, Union, get_args, get_origin

import msgspec

EXTRA = "$extra"
_EXTRA_KEY = b'"$extra":'

T = TypeVar("T")


def always(value: T) -> T:
    """A default value that is always sent. msgspec omits plain defaults, but not those from a factory."""
    return msgspec.field(default_factory=lambda: copy(value))


class JsonObject(msgspec.Struct, kw_only=True, omit_defaults=True, repr_omit_defaults=True, forbid_unknown_fields=True):
    """A JSON object. A field that is None is not sent."""

    extra: dict[str, Any] = msgspec.field(default_factory=dict, name=EXTRA)
    """Fields that have no attribute here. A reply keeps them, and a request sends them beside the others."""

    familiar_types: ClassVar[frozenset[str] | None] = None
    """The known values of `type`. For another type, a field that does not fit its annotation goes to `extra`."""

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        """Reads the JSON form. Raises `msgspec.ValidationError` where a known field has the wrong type."""
        return msgspec.convert(_fold(document, cls), cls, strict=False)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, as it is sent."""
        document: dict[str, Any] = msgspec.to_builtins(self)
        _unfold(self, document)
        return document


def encode(value: object) -> bytes:
    data = msgspec.json.encode(value)
    if isinstance(value, JsonObject) and _EXTRA_KEY in data:
        return msgspec.json.encode(value.to_dict())
    return data


class _Field(NamedTuple):
    annotation: Any
    object_type: type[JsonObject] | None
    item_type: type[JsonObject] | None


@cache
def _fields(cls: type[JsonObject]) -> dict[str, _Field]:
    found = {}
    for field in msgspec.structs.fields(cls):
        options = get_args(field.type) if get_origin(field.type) in (Union, UnionType) else (field.type,)
        items = [get_args(option)[0] for option in options if get_origin(option) is list]
        found[field.encode_name] = _Field(field.type, _struct_among(options), _struct_among(items))
    del found[EXTRA]
    return found


def _struct_among(options: Iterable[Any]) -> type[JsonObject] | None:
    return next((option for option in options if isinstance(option, type) and issubclass(option, JsonObject)), None)


def _fold(value: Any, cls: type[JsonObject] | None) -> Any:
    if cls is None or not isinstance(value, dict):
        return value
    fields = _fields(cls)
    unfamiliar = cls.familiar_types is not None and str(value.get("type")) not in cls.familiar_types
    known, extra = {}, {}
    for name, item in value.items():
        if (field := fields.get(name)) is None:
            extra[name] = item
        elif item is not None:
            if field.item_type and isinstance(item, list):
                folded: Any = [_fold(each, field.item_type) for each in item]
            else:
                folded = _fold(item, field.object_type)
            if unfamiliar and not _fits(folded, field.annotation):
                extra[name] = item
            else:
                known[name] = folded
    if extra:
        known[EXTRA] = extra
    return known


def _fits(value: Any, annotation: Any) -> bool:
    try:
        msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        return False
    return True


def _unfold(value: Any, document: Any) -> None:
    """Walks the typed value beside its JSON form, so that a user's own key named like `EXTRA` is left alone."""
    if isinstance(value, JsonObject):
        for name, sent_as in zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True):
            if sent_as in document:
                _unfold(getattr(value, name), document[sent_as])
        document.update(document.pop(EXTRA, ()))
    elif isinstance(value, list | tuple):
        for item, sent in zip(value, document, strict=True):
            _unfold(item, sent)
    elif isinstance(value, dict):
        for item, sent in zip(value.values(), document.values(), strict=True):
            _unfold(item, sent)


def overlay(target: JsonObject, source: JsonObject, *, but: tuple[str, ...] = ()) -> None:
    """Copies the fields of a later stream event onto `target`. None and "" do not replace a value."""
    for name in source.__struct_fields__:
        value = getattr(source, name)
        if value is not None and value != "" and name != "extra" and name not in but:
            setattr(target, name, value)
    if source.extra:
        own = {name: value for name, value in source.extra.items() if name not in target.__struct_fields__}
        target.extra = _overlaid(target.extra, own)


def _overlaid(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    merged = dict(earlier)
    for name, value in later.items():
        if isinstance(value, dict) and isinstance(merged.get(name), dict):
            merged[name] = _overlaid(merged[name], value)
        elif value is not None and not (value in ("", []) and name in merged):
            merged[name] = value
    return merged
