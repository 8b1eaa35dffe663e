"""Builds small results for the renderers' tests."""

from wetcheck.outcome import causes
from wetcheck.report import badge, html, junit, markdown, terminal
from wetcheck.results import CaseResult, Evidence, Finding, Requirement, Results, Target

RENDERERS = {
    "terminal": terminal.summary_text,
    "markdown": lambda results: markdown.render([results]),
    "html": lambda results: html.render([results]),
    "junit": junit.render,
    "badge": badge.render,
}
MARKUP = '</script><img src=x onerror="document.title=1"> <!-- ]]> ``` | [a](http://a.invalid) **b** &lt; \x1b[31m\x00'


def finding(requirement="responses.stream.item-id", level="must", **fields):
    usual = {"message": "an item keeps its id", "where": "/item/id", "event": 2, "required": '"a"', "got": '"b"'}
    made = Finding(requirement, level, **{"harm": "breaks"} | usual | fields)
    made.cause = made.cause or causes.name(made, "responses", "")
    return made


def evidence(said="hello"):
    return Evidence(
        method="POST",
        path="/v1/responses",
        request_headers={"content-type": "application/json"},
        request_body='{"model":"moses","n":12345678901234567890.10}',
        status=200,
        response_headers={"x-said": said},
        reproduce=f'curl -N "$BASE_URL/v1/responses" -d {said}',
        events=["event: first\ndata: {}", f"event: second\ndata: {said}", "event: third\ndata: {}"],
    )


def case(scenario="streaming/text", outcome="pass", findings=(), api="responses", via="http", **fields):
    usual = {
        "capability": "streaming",
        "evidence": [evidence()] if findings else [],
        "id": f"{scenario} [{api}, {via}]",
    }
    return CaseResult(api=api, via=via, outcome=outcome, findings=list(findings), scenario=scenario, **usual | fields)


def failing(scenario="streaming/call", **fields):
    return case(scenario, "fail", [finding()], **fields)


def run(*cases, name="Example 1.0", profile="wetware", embedded=False, operator="control", **fields):
    usual = {
        "verdict": "fails" if any(one.outcome == "fail" for one in cases) else "conforms",
        "started": "2026-05-01T10:00:00Z",
        "requirements": {"responses.stream.item-id": Requirement("must", "An item keeps its id.", "Streaming")},
    }
    return Results(
        target=Target(name, profile, embedded, "", "small", operator), seconds=1.5, cases=list(cases), **usual | fields
    )


def full_of_markup():
    """Every text that a target or a results file can choose holds markup."""
    broken = finding(MARKUP, message=MARKUP, where=MARKUP, required=MARKUP, got=MARKUP)
    return run(
        case(MARKUP, "fail", [broken], api=MARKUP, evidence=[evidence(MARKUP)], note=MARKUP, location=f"{MARKUP}:1"),
        case("errors/ours", "error", note=MARKUP),
        case("errors/left-out", "skipped", note=MARKUP),
        name=MARKUP,
        profile=MARKUP,
        reasons=[MARKUP],
        versions={MARKUP: MARKUP},
        started=MARKUP,
        requirements={MARKUP: Requirement("must", MARKUP, MARKUP, MARKUP, MARKUP)},
    )
