"""A finding through a gateway shows both sides, so that its maintainer can see what the gateway changed."""

import msgspec

from benchmarks.faults_harness import KEY, MODEL, TOKEN, serve
from tests.conformance.gateway import proxies
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck.report import issue
from wetcheck.report.causes import causes
from wetcheck.report.explanation import explanation


async def through(fault, only, api):
    async with serve("vendors", []) as server, proxies.with_field_fault(fault)(server.url) as url:
        control = {"control_url": server.url, "control_token": TOKEN, "via": ("http",), "api": (api,)}
        return await results_of(Options(base_url=url, api_key=KEY, model=MODEL, profile="gateway", **control), only)


async def test_the_report_shows_what_the_upstream_got_and_sent():
    results = await through("context-overflow-gets-502", "gateway-failure/status/context-length", "chat")
    cause = causes(results)[0]
    upstream_part = issue.render(cause).partition("### What the upstream got")[2].partition("### What came")[0]
    assert all(words in upstream_part for words in ("POST /v1/chat/completions", "Count.", "HTTP 400"))
    assert "upstream: it got POST /v1/chat/completions, and sent 400" in explanation(cause.case, cause.finding)
    assert KEY not in msgspec.json.encode(results).decode()


async def test_so_does_a_scenario_that_does_not_script_the_upstream():
    results = await through("end-token-in-plain-reply", "endpoints/chat", "chat")
    (exchange,) = causes(results)[0].case.evidence
    assert "</s>" in exchange.response_body
    assert '"chat.completion"' in exchange.upstream.response_body
    assert "</s>" not in exchange.upstream.response_body
