"""Models differ in the optional fields that they take. One that says clearly which it refuses breaks nothing."""

import re
from dataclasses import replace

from wetcheck.catalog.scenarios import Scenario
from wetcheck.checks.attempt import Attempt
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.exchange import Api, Exchange
from wetcheck.judge.errors import read_error
from wetcheck.judge.judgement import ApiError
from wetcheck.judge.values import as_object, parse_or_none

# For these, it is enough that the error names the field.
_SAMPLING = (
    *("temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty", "seed", "n", "logit_bias"),
    *("top_logprobs", "logprobs", "stop", "stop_sequences", "max_tokens"),
)
# A server that mishandles one of these names it too. So the error must also say that it is the model that lacks it.
_FEATURES = (
    *("max_completion_tokens", "parallel_tool_calls", "tool_choice", "response_format", "text", "output_config"),
    *("thinking", "reasoning", "reasoning_effort", "dimensions"),
)
_LACKING = re.compile(r"unsupported|(not|n't) (\w+ )?(support|compatible|allowed|available)|deprecated", re.I)
_OF_THE_MODEL = re.compile(r"\bmodel\b", re.I)
# Validation libraries quote the whole request after this, with every field in it.
_QUOTED_REQUEST = re.compile(r"""["']input["']: ?\{|input_value=\{""")
# OpenAI refuses log probabilities with 403.
_REFUSALS = (400, 403, 422)


def refused_field(scenario: Scenario, api: Api, exchange: Exchange, server_may_lack: bool = False) -> str:
    """The optional field that the target refuses by name, if the scenario asks for it. Otherwise empty.

    With `server_may_lack`, the server has promised no feature, so it need not be the model that lacks one.
    """
    if (error := _refusal(exchange)) is None:
        return ""
    sends = [round_.send for round_ in scenario.rounds]
    asked = {name for send in sends for part in ("body", api) for name in as_object(send.get(part))}
    asked |= {name for send in sends for name in ("tool_choice", "parallel_tool_calls") if name in send}
    sent = asked & as_object(parse_or_none(exchange.request.body)).keys()
    if DIALECTS[api].requires_max_tokens:
        sent -= {"max_tokens"}
    is_lacking = _LACKING.search(error.message) and (server_may_lack or _OF_THE_MODEL.search(error.message))
    optional = (*_SAMPLING, *_FEATURES) if is_lacking else _SAMPLING
    return next((name for name in optional if name in sent and _names(error, name)), "")


def with_newer_cap(attempt: Attempt) -> Outgoing | None:
    """The request again, if the model refuses our own token cap and knows it only by its newer name."""
    outgoing = attempt.outgoing
    body, newer = dict(outgoing.body or {}), DIALECTS[outgoing.api].newer_max_tokens
    is_our_cap = newer and "max_tokens" in body and outgoing.send.get("max_tokens")
    if not is_our_cap or newer in body or (error := _refusal(attempt.trace.exchange)) is None:
        return None
    if not (_names(error, "max_tokens") and _LACKING.search(error.message)):
        return None
    body[newer] = body.pop("max_tokens")
    return replace(outgoing, body=body)


def _refusal(exchange: Exchange) -> ApiError | None:
    response = exchange.response
    document = parse_or_none(response.body) if response.status in _REFUSALS else None
    return None if document is None else read_error(document)


def _names(error: ApiError, field: str) -> bool:
    if error.param and error.param.partition(".")[0] == field:
        return True
    # xAI writes presence_penalty as presencePenalty.
    word = rf"(?<![\w\\]){field.replace('_', '_?')}\b"
    return re.search(word, _QUOTED_REQUEST.split(error.message)[0], re.I) is not None
