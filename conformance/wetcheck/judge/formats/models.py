"""Lists of models and single models, in OpenAI's shape and in Anthropic's."""

from collections import Counter
from typing import Any

from wetcheck.judge.breach_log import BreachLog
from wetcheck.judge.judgement import Reply
from wetcheck.judge.shape import BOOLEAN, DATE, NAME, SECONDS, STRING, Shape, array, enum, fields, nullable, strictly
from wetcheck.judge.values import as_object
from wetcheck.judge.wire_format import ParsedRequest, WireFormat

_OPENAI = fields({"id": NAME, "object": enum("model"), "created": SECONDS, "owned_by": STRING})
_LIFECYCLE = strictly(enum("active", "deprecated", "retired"))
_ANTHROPIC = fields(
    {"id": NAME, "type": enum("model"), "display_name": STRING, "created_at": DATE, "lifecycle~": _LIFECYCLE}
)
_PAGE = {"has_more": BOOLEAN, "first_id~": nullable(STRING), "last_id~": nullable(STRING)}
# By whether the shape is Anthropic's, and whether it is a list.
_SHAPES = {
    (False, False): Shape("models.shape", _OPENAI),
    (False, True): Shape("models.shape", fields({"object": enum("list"), "data": array(_OPENAI)})),
    (True, False): Shape("models.shape", _ANTHROPIC),
    (True, True): Shape("models.shape", fields({"data": array(_ANTHROPIC), **_PAGE})),
}


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    # A server of both APIs may answer Anthropic's SDK in OpenAI's shape.
    from_anthropic = not {"anthropic-version", "x-api-key"}.isdisjoint(request.http.headers)
    found = _SHAPES[from_anthropic and "object" not in as_object(document), not request.route].check(document, log)
    if request.route:
        # An alias resolves to a longer id, such as one with a date or a tag.
        if not found.get("id", request.route).startswith(request.route.removesuffix("-latest").removesuffix("-0")):
            log.add("models.same-id", "the reply describes another model", "/id", request.route, found["id"])
    elif "data" in found:
        ids = [model.get("id") for model in found["data"]]
        check_distinct(ids, "/data", log)
        for name, place in (("first_id", 0), ("last_id", -1)):
            if name in found and ids and ids[place] not in (None, found[name]):
                log.add("models.page", f"{name} is not that of the page", f"/{name}", ids[place], found[name])
    return Reply(document=document)


def check_distinct(ids: list[str | None], where: str, log: BreachLog) -> None:
    for identity, count in Counter(filter(None, ids)).items():
        if count > 1:
            log.add("models.distinct", "a model is listed twice", where, got=identity)


MODELS = WireFormat(
    api="models",
    routes=(("GET", "/v1/models/(.+?)"), ("GET", "/models"), ("GET", "/models/(.+?)")),
    vendor=None,
    read_body=read_body,
)
