"""The request arrives at the upstream with all that changes the answer or the bill, if its API can express it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from wetcheck.catalog.language import Json
from wetcheck.checks.matching import ABSENT, nodes, parsed, same, shown
from wetcheck.checks.upstream import abilities
from wetcheck.checks.upstream.settings import SETTINGS
from wetcheck.exchange import Request
from wetcheck.judge.judgement import Breach
from wetcheck.operators import Seen
from wetcheck.operators.transcript import Transcript

ADDED, ORDER = "gateway.request.nothing-added", "gateway.request.key-order"

_CONVERSATION = ("messages", "input", "system", "instructions")
_CONTENT_KEYS = {*_CONVERSATION, "text", "content", "output", "data", "url", "image_url", "file_data"}
# A gateway may change these, or `checks.fidelity` compares them.
_NOT_COMPARED = re.compile(
    r"^/(model|stream|stream_options|tool_choice|parallel_tool_calls)\b|/(parameters|input_schema)/|/content/\d+/input/"
    r"|/(id|\w+_id|role|status|index|arguments)$"
)
# The same content can be written with or without these types.
_PLAIN_TYPES = ("text", "input_text", "output_text", "message", "function", "custom")
_THINKING_TYPES = ("thinking", "redacted_thinking", "reasoning")
_RESULT_TYPES = ("tool_result", "function_call_output")
_IMAGE_TYPES, _FILE_TYPES = ("image", "input_image"), ("document", "file", "input_file")
_DATA_URL = re.compile(r"^data:[^,]*,")


def losses(requirement: str, api: str, sent: Request, transcript: Transcript) -> Iterator[Breach]:
    body, arrived = parsed(sent.body), parsed(transcript.request.body)
    lost = [*_settings(api, body, transcript.api, arrived), *_content(api, body, transcript.api, arrived)]
    if api == transcript.api:
        lost += [*_fields(api, body, arrived), *_beta_features(sent, transcript.request)]
    for what, where, wanted, got in lost:
        message = f"{what} {'does not reach' if got is ABSENT else 'is changed on its way to'} the upstream"
        yield Breach(requirement, message, f"{where}, in the request", None, shown(wanted), shown(got))
    yield from _reordered(body, arrived)


def _reordered(body: Any, arrived: Any) -> Iterator[Breach]:
    """A model writes the members of an object in the order of its schema, as when it reasons before it answers."""
    orders = [names for _, names in _property_names(arrived)]
    for pointer, names in _property_names(body):
        other = next((order for order in orders if set(order) == set(names)), None)
        if other and names not in orders:
            message = "the properties of a schema reach the upstream in another order"
            yield Breach(ORDER, message, f"{pointer}, in the request", None, shown(names), shown(other))


def _property_names(body: Any) -> Iterator[tuple[str, list[str]]]:
    for pointer, value in nodes(body):
        if pointer.endswith("/properties") and isinstance(value, dict):
            yield pointer, list(value)


def additions(api: str, sent: Request, transcript: Transcript, seen: Seen) -> Iterator[Breach]:
    body, arrived = parsed(sent.body), parsed(transcript.request.body)
    for name, setting in SETTINGS.items():
        is_demanded = name == "token limit" and abilities.of(transcript.api).demands_token_limit
        is_harmless = is_demanded or name == "prompt cache key"  # that changes no answer
        found = setting.find(transcript.api, arrived)
        if found and found[1] not in setting.defaults and not setting.find(api, body) and not is_harmless:
            yield Breach(
                ADDED, f"the {name} is set, although the caller set none", found[0], None, "nothing", shown(found[1])
            )
    written = "".join(value for pointer, value in nodes(body) if _is_content(pointer, value))
    texts = [message.text for message in seen.messages]
    if len("".join("".join(texts).split())) > len("".join(written.split())):
        yield Breach(
            ADDED, "the conversation has more text than the caller's", "history", None, shown(written), shown(texts)
        )


def swapped_results(requirement: str, history: list[Json], seen: Seen) -> Iterator[Breach]:
    """A gateway may give the calls other ids, so a call is known by its place among them."""
    sent_ids = [call.get("id") for entry in history for call in entry.get("calls", [])]
    seen_ids = [call.id for message in seen.messages for call in message.calls]
    renamed = dict(zip(sent_ids, seen_ids, strict=False))
    results = {message.call_id: message.text for message in seen.messages if message.call_id}
    for entry in history if len(sent_ids) == len(seen_ids) and abilities.of(seen.api).has_call_ids else []:
        wanted, got = entry.get("result"), results.get(renamed.get(entry.get("call_id"), ""), "")
        if isinstance(wanted, str) and wanted.strip() not in got:
            yield Breach(requirement, "a call has another call's result", "history", None, shown(wanted), shown(got))


# What was lost, where it stood, its value, and what arrived in its place.
_Loss = tuple[str, str, Any, Any]


def _settings(api: str, body: Any, upstream_api: str, arrived: Any) -> Iterator[_Loss]:
    can = abilities.of(upstream_api)
    for name, setting in SETTINGS.items():
        found = setting.find(api, body)
        if not found or not setting.patterns(upstream_api) or found[1] in setting.defaults:
            continue
        pointer, wanted = found
        if (name == "output schema" and pointer.startswith("/tools/")) or (
            not setting.by_value and api == upstream_api
        ):
            continue
        got = (setting.find(upstream_api, arrived) or ("", ABSENT))[1]
        if name == "temperature" and isinstance(wanted, int | float) and wanted > can.highest_temperature:
            continue
        if name == "token limit" and api != upstream_api and SETTINGS["request to think"].find(api, body):
            continue  # a gateway may add room for the thinking
        if got is ABSENT or (setting.by_value and not _means_the_same(wanted, got)):
            yield f"the {name}", pointer, wanted, got


def _means_the_same(wanted: Any, got: Any) -> bool:
    if isinstance(wanted, float) and isinstance(got, float):
        return math.isclose(wanted, got, rel_tol=1e-6)  # a gateway may hold it in 32 bits
    return same(wanted, got) or same([wanted], got) or same(wanted, [got])


def _content(api: str, body: Any, upstream_api: str, arrived: Any) -> Iterator[_Loss]:
    """Text and attachments may move, so each need only stand somewhere in what arrived."""
    strings = list(_strings(arrived))
    excused = () if api == upstream_api else tuple(_inexpressible(body, upstream_api))
    for pointer, value in nodes(body):
        if _is_content(pointer, value) and not pointer.startswith(excused):
            # The input of a custom call is code, whose whitespace counts.
            wanted = value if pointer.endswith("/input") else _DATA_URL.sub("", value).strip()
            if not any(wanted in string for string in strings):
                near = (string for string in strings if wanted.split()[0] in string)
                yield "a part of the conversation", pointer, wanted, next(near, ABSENT)


def _is_content(pointer: str, value: Any) -> bool:
    steps = pointer.split("/")[1:]
    return isinstance(value, str) and bool(value.strip()) and steps[0] in _CONVERSATION and steps[-1] in _CONTENT_KEYS


def _inexpressible(body: Any, upstream_api: str) -> Iterator[str]:
    """The places of the parts for which another API has no place. Thinking is signed for the API that made it."""
    can = abilities.of(upstream_api)
    results: tuple[str, ...] = ()
    for pointer, value in nodes(body):
        kind = value.get("type") if isinstance(value, dict) else None
        results += (f"{pointer}/",) if kind in _RESULT_TYPES else ()
        is_attached_to_result = kind in _IMAGE_TYPES + _FILE_TYPES and pointer.startswith(results)
        if (
            kind in _THINKING_TYPES
            or (is_attached_to_result and not can.has_attachments_in_results)
            or (kind in _FILE_TYPES and not can.has_files)
        ):
            yield f"{pointer}/"


def _strings(body: Any) -> Iterator[str]:
    """Also those inside JSON text, as in a function's arguments."""
    for _, value in nodes(body):
        if isinstance(value, str):
            yield value
            if value.startswith(("{", "[")) and not isinstance(inner := parsed(value), str):
                yield from _strings(inner)


def _fields(api: str, body: Any, arrived: Any) -> Iterator[_Loss]:
    """An upstream with the caller's own API can express every field."""
    patterns = [pattern for each in SETTINGS.values() if each.by_value for pattern in each.patterns(api)]
    present = Counter((_place(pointer), value) for pointer, value in _leaves(arrived))
    for pointer, value in _leaves(body):
        is_setting = any(fnmatchcase(f"{pointer}/", f"{pattern}/*") for pattern in patterns)
        is_plain_type = pointer.endswith("/type") and value in _PLAIN_TYPES
        if is_setting or is_plain_type or _NOT_COMPARED.search(pointer) or _is_content(pointer, value):
            continue
        present[_place(pointer), value] -= 1
        if present[_place(pointer), value] < 0:
            others = (other for (place, other), left in present.items() if place == _place(pointer) and left > 0)
            yield f"`{_place(pointer)[1]}`", pointer, value, next(others, ABSENT)


def _leaves(body: Any) -> Iterator[tuple[str, Any]]:
    return ((pointer, value) for pointer, value in nodes(body) if isinstance(value, str | int | float) and value != "")


def _place(pointer: str) -> tuple[str, str]:
    """A part of the request, and the field's name. Indexes do not count, as a gateway may join messages."""
    steps = [step for step in pointer.split("/")[1:] if not step.isdecimal()]
    if steps[0] not in _CONVERSATION:
        return steps[0], ".".join(steps)
    return "conversation", ".".join(step for step in steps if step not in (*_CONVERSATION, "content", "output"))


def _beta_features(sent: Request, arrived: Request) -> Iterator[_Loss]:
    wanted, got = (request.headers.get("anthropic-beta", "") for request in (sent, arrived))
    if set(re.findall(r"[\w-]+", wanted)) - set(re.findall(r"[\w-]+", got)):
        yield "the list of beta features", "header anthropic-beta", wanted, got or ABSENT
