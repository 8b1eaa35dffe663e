"""Not every model can see or use tools, and not every API has custom tools. A target that says so breaks nothing."""

import re
from typing import NamedTuple

from wetcheck.checks.attempt import Attempt
from wetcheck.exchange import Exchange
from wetcheck.judge.errors import read_error
from wetcheck.judge.values import parse_or_none


class _Feature(NamedTuple):
    in_request: bytes
    in_refusal: str
    is_only_on_responses: bool = False


_LACKS = r"(unsupported|(not|n't) (\w+ )?support\w*)"
_FEATURES = {
    "images": _Feature(rb'"type": ?"(image_url|input_image|image)"', r"image|vision|multi-?modal|mmproj"),
    "custom tools": _Feature(rb'"type": ?"custom', r"custom|\btype\b|'function'", True),
    "namespaces": _Feature(rb'"type": ?"namespace"', r"namespace|\btype\b|'function'", True),
    "strict tools": _Feature(rb'"strict": ?true', rf"strict.*{_LACKS}|{_LACKS}.*strict"),
    "tools": _Feature(rb'"tools": ?\[\s*\{', rf"{_LACKS} (tools|tool (use|call)|function call)"),
}
_REFUSALS = (400, 404, 415, 422, 501)


def refused_feature(exchange: Exchange) -> str:
    """The feature of the request that the target says it lacks. Otherwise empty."""
    request, response = exchange.request, exchange.response
    if response.status not in (*_REFUSALS, 500):
        return ""
    document = parse_or_none(response.body)
    message = "" if document is None else f"{read_error(document).message} {read_error(document).param}"
    is_refusal = response.status in _REFUSALS
    for name, feature in _FEATURES.items():
        is_named = re.search(feature.in_refusal, message, re.I)
        # A model that reads only text may refuse an image as a malformed part. Ollama and llama.cpp say it with 500.
        is_refused = (is_refusal or is_named) if name == "images" else (is_refusal and is_named)
        if is_refused and re.search(feature.in_request, request.body):
            return name
    return ""


def why_translation_hides_it(attempt: Attempt) -> str:
    """Empty, unless a gateway passed on a feature in an API that lacks it. How it should do that is not documented."""
    scenario, arrived = attempt.scenario, attempt.seen[0].api if attempt.seen else ""
    if scenario.covers != [scenario.elsewhere] or arrived in ("", attempt.outgoing.api):
        return ""
    body = attempt.trace.exchange.request.body
    lacking = [
        name for name, each in _FEATURES.items() if each.is_only_on_responses and re.search(each.in_request, body)
    ]
    history = attempt.outgoing.send["history"]
    if any("image" in str(entry.get("result")) for entry in history):
        lacking.append("images in results")
    if any("system" in entry for entry in history[1:]):
        lacking.append("later system messages")
    return f"the gateway's upstream speaks {arrived}, which may have no {lacking[0]}" if lacking else ""
