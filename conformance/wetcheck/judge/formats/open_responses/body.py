"""A whole Response or compaction. After its own checks, a Response is read as OpenAI's is."""

from typing import Any

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.formats.open_responses import shapes
from wetcheck.judge.formats.responses import body as responses
from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import Json, as_object, as_text, member
from wetcheck.judge.wire_format import ParsedRequest


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    check_items(shapes.RESPONSE.check(document, log), "", log)
    reply = responses.read_body(response_as_openai(document), request, log)
    reply.document = document
    return reply


def read_compaction(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    compaction = shapes.COMPACTION.check(document, log)
    check_items(compaction, "", log)
    # Its items may be those of the request, so their ids are not new.
    return Reply(finish="stop", ids=[compaction["id"]] if "id" in compaction else [], document=document)


def check_prefix(what: str, kind: str, where: str, log: BreachLog) -> None:
    """For a type that the specification does not define."""
    if not all(kind.partition(":")):
        required = Description("a standard type, or provider:name")
        log.add("open-responses.prefix", f"an {what} has a type of its own, without a prefix", where, required, kind)


def check_items(response: Json, where: str, log: BreachLog) -> None:
    """`response` has been through `Shape.check`."""
    items, status = response.get("output", []), response.get("status")
    for place, item in enumerate(items):
        at = f"{where}/output/{place}"
        if item.get("type") not in (None, *shapes.ITEMS):
            check_prefix("item", item["type"], f"{at}/type", log)
        if item.get("status") == "incomplete" and status in ("completed", "incomplete"):
            requirement = "open-responses.incomplete"
            log.same(
                requirement, "an item is incomplete, and the Response is not", f"{where}/status", "incomplete", status
            )
            if place < len(items) - 1:
                log.add(
                    requirement, "another item follows an incomplete one", f"{at}/status", "completed", "incomplete"
                )


def response_as_openai(response: Any) -> Any:
    if member(response, "text", "format", "type") == "json_schema" and not member(response, "text", "format", "schema"):
        response = response | {"text": None}  # the published schema has null there, so no echo is due
    output = as_object(response).get("output")
    return response | {"output": list(map(item_as_openai, output))} if isinstance(output, list) else response


def item_as_openai(item: Any) -> Any:
    """Here reasoning may stand in any kind of text part. OpenAI has one for content and one for a summary."""
    if as_object(item).get("type") != "reasoning":
        return item
    kinds = {"content": "reasoning_text", "summary": "summary_text"}
    lists = [name for name in kinds if isinstance(item.get(name), list)]
    return item | {name: [retyped(part, kinds[name]) for part in item[name]] for name in lists}


def retyped(part: Any, kind: str) -> Any:
    return part | {"type": kind} if as_text(as_object(part).get("type")).endswith("text") else part
