"""Each kind of fault in a gateway is found under its own requirement, and a gateway that does no harm passes."""

from functools import partial

import pytest

from tests.conformance.gateway import proxies
from wetcheck.play import upstream
from wetcheck_server.faults import LIBRARY

FOUND = {
    "buffers": ("time/stream responses", "time.prompt"),
    "buffers-for-gzip": ("time/stream/python-sdk messages", "time.prompt"),
    "buffers-arguments": ("time/stream/arguments chat", "time.prompt"),
    "lags": ("time/stream/thinking messages", "time.prompt"),
    "holds-head": ("time/stream/head", "time.head"),
    "ignores-hang-up": ("time/hang-up chat", "time.hang-up"),
    "decodes-each-read": ("splits/bytes chat, stream", "splits"),
    "needs-space": ("splits/framing/no-space chat", "framing"),
    "skips-long-lines": ("splits/content/large-text chat, stream", "framing"),
    "completes-cut-stream": ("failure/cut-stream messages", "failure.told"),
    "ends-quietly": ("failure/cut-stream responses", "failure.told"),
    "swallows-error-event": ("failure/error-event messages", "failure.told"),
    "429-as-500": ("failure/status/rate-limit chat", "failure.retry"),
    "400-as-502": ("failure/status responses", "failure.retry"),
    "413-as-400": ("failure/status/too-large chat", "failure.status"),
    "loses-retry-after": ("failure/status/rate-limit-until messages", "failure.wait"),
    "loses-should-retry": ("failure/status/do-not-retry chat", "failure.retry"),
    "loses-error-code": ("failure/status/context-length chat", "failure.cause"),
    "hides-cut-off": ("failure/finish/filtered chat, stream", "reply.finish"),
    "loses-signature": ("request/thinking messages, stream", "reply.thinking"),
    "loses-cached-tokens": ("usage/stream/cached responses", "usage"),
    "counts-cache-twice": ("usage/stream/cached messages", "usage"),
    "loses-zero-temperature": ("request/settings/temperature-zero chat", "request.settings"),
    "sorts-keys": ("request/*key-order", "request.key-order"),
    "loses-is-error": ("request/tools/failed-result", "request.history"),
    "loses-cache-marks": ("request/history/cache-marks", "request.history"),
    "loses-thinking": ("request/thinking messages", "request.history"),
    "trims-custom-input": ("request/tools/custom-call", "request.history"),
    "adds-temperature": ("request/plain chat", "request.nothing-added"),
}
PASSED = {
    "whole-lines": "time/stream*chat",
    "cut-as-error": "failure/cut-stream*messages",
    "529-as-503": "failure/status/overloaded-529 chat",
    "no-zero-counts": "usage/stream*messages",
    "renames-limit": "request/settings/completion-limit",
}


def broken(results):
    return {finding.requirement for result in results for finding in result.findings if finding.level != "assumed"}


def test_each_named_fault_of_a_gateway_is_tried_here():
    names = {name for name, fault in LIBRARY.items() if fault.applies_to.profile == "gateway"}
    assert names == {f"gateway-{name}" for name in FOUND} | {f"legal-gateway-{name}" for name in PASSED}


@pytest.mark.parametrize("fault", FOUND)
async def test_a_fault_is_found(judged, monkeypatch, fault):
    monkeypatch.setattr(upstream, "WAITS", 1)  # what is missing here never comes
    pattern, requirement = FOUND[fault]
    results = await judged(pattern, [f"gateway-{fault}"])
    assert all(f"gateway.{requirement}" in broken([result]) for result in results)


@pytest.mark.parametrize("twin", PASSED)
async def test_a_legal_twin_passes(judged, twin):
    results = await judged(PASSED[twin], [f"legal-gateway-{twin}"])
    assert (broken(results), {result.outcome for result in results}) == (set(), {"pass"})


async def test_a_proxy_with_jitter_passes_every_scenario(judged):
    results = await judged("", before=partial(proxies.byte_for_byte, jitter=0.01))
    assert [(result.id, result.note, result.findings) for result in results if result.outcome != "pass"] == []


async def test_a_gateway_may_retry_what_a_retry_can_mend(judged):
    results = await judged("failure/status*chat, plain", before=partial(proxies.retrying, statuses=(408, 429, 503)))
    assert {result.outcome for result in results} == {"pass"}


async def test_a_gateway_that_retries_an_invalid_request_is_told(judged):
    results = await judged("failure/status chat, plain", before=partial(proxies.retrying, statuses=(400,)))
    assert broken(results) == {"gateway.failure.repeated"}


async def test_a_gateway_that_is_slow_for_every_request_is_not_blamed(judged, monkeypatch):
    monkeypatch.setattr(upstream, "_PAUSES", (0.001,))  # so only the later requests make us wait
    results = await judged("time/stream chat", before=partial(proxies.byte_for_byte, jitter=0.05))
    assert {result.outcome for result in results} == {"pass"}


async def test_a_gateway_that_rests_its_upstream_is_not_blamed_or_waited_for(judged):
    results = await judged("failure/status*chat, plain", before=proxies.resting)
    assert (broken(results), {result.outcome for result in results}) == (set(), {"inconclusive"})


async def test_a_misread_stream_is_charged_to_its_framing_and_not_to_the_events_that_it_lacks(judged):
    results = await judged("splits/framing/no-space chat", before=proxies.with_field_fault("data-needs-space"))
    assert broken(results) == {"gateway.framing"}


async def test_a_reply_that_nobody_waited_for_must_not_reach_the_next_caller(judged):
    (result,) = await judged("time/hang-up-before-reply chat, plain", before=proxies.reusing)
    assert any(finding.exchange == 1 and "Red, one" in finding.got for finding in result.findings)
