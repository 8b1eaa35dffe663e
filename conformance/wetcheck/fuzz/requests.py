"""Scenarios about one request: its text, its schemas, the operator's arguments and its history."""

import json

from hypothesis import strategies as st

from wetcheck.catalog.language import Json
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.exchange import Api
from wetcheck.fuzz import schemas
from wetcheck.fuzz.texts import texts


@st.composite
def unicode(draw: st.DrawFn, api: Api) -> Json:
    """Any text reaches the operator, and then the caller, unchanged."""
    send: Json = {"user": draw(texts())}
    if draw(st.booleans()):
        send["system"] = draw(texts())
    reply: Json = {"text": draw(texts())}
    if draw(st.booleans()):
        send["tools"] = ["get_weather"]
        reply = {"calls": [{"name": "get_weather", "arguments": {"city": reply["text"]}}]}
    return {"covers": ["text.unicode"], "send": send, "operator": [reply]}


@st.composite
def subset(draw: st.DrawFn, api: Api) -> Json:
    """A schema in the subset is accepted, and the same schema with one change that leaves the subset is refused."""
    strict = DIALECTS[api].has_strict_tools and draw(st.booleans())
    schema = draw(schemas.objects(strict)).schema
    if strict and draw(st.booleans()):
        requirement, outside = "wetware.strict.rules", draw(schemas.loosened(schema))
    else:
        requirement, outside = "wetware.schema.rejected", draw(schemas.just_outside(schema))
    return {
        "covers": ["wetware.schema.supported"],
        "send": {"user": "hello", "tools": [_function(schema, strict)]},
        "refuse": {"outside": {"covers": [requirement], "tools": [_function(outside, strict)]}},
    }


@st.composite
def arguments(draw: st.DrawFn, api: Api) -> Json:
    """Arguments that break the schema in one place are rejected, and then those that fit are delivered."""
    sample = draw(schemas.objects(strict=False))
    wrong = draw(st.lists(st.sampled_from(sample.breaks), min_size=1, max_size=4, unique_by=json.dumps))
    return {
        "covers": ["wetware.arguments.schema"],
        "send": {"user": "Call f.", "tools": [_function(sample.schema, strict=False)]},
        "operator": [
            *({"calls": [{"name": "f", "arguments": value}], "refused": True} for value in wrong),
            {"calls": [{"name": "f", "arguments": sample.fits}]},
        ],
    }


@st.composite
def histories(draw: st.DrawFn, api: Api) -> Json:
    """A history in which each call has one result is accepted, and refused with a result more or less."""
    history: list[Json] = [{"user": draw(texts())}]
    for exchange in range(1, draw(st.integers(1, 5)) + 1):
        call_ids = [f"call_{exchange}_{number}" for number in range(draw(st.integers(0 if exchange > 1 else 1, 3)))]
        if call_ids:
            calls = [{"id": each, "name": "get_weather", "arguments": {"city": draw(texts())}} for each in call_ids]
            history.append({"calls": calls})
            history += [{"result": draw(texts()), "call_id": each} for each in draw(st.permutations(call_ids))]
        else:
            history += [{"assistant": draw(texts())}, {"user": draw(texts())}]
    place = draw(st.sampled_from([index for index, entry in enumerate(history) if "result" in entry]))
    result = history[place]
    changes = {
        "tools.history.unanswered": [],
        "tools.history.unmatched": [result, result | {"call_id": "call_unknown"}],
        "wetware.history.one-result": [result, result],
    }
    requirement = draw(st.sampled_from(list(changes)))
    broken = [*history[:place], *changes[requirement], *history[place + 1 :], {"user": "Go on."}]
    return {
        "covers": ["tools.round-trip"],
        "send": {"tools": ["get_weather"], "history": history},
        "refuse": {"broken": {"covers": [requirement], "history": broken}},
    }


def _function(schema: Json, strict: bool) -> Json:
    return {"name": "f", "parameters": schema} | ({"strict": True} if strict else {})
