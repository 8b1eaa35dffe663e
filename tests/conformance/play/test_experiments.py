"""Each kind of fault around a model is found on every API, and a model that is small, slow or odd raises no alarm."""

import asyncio

import pytest
from msgspec.structs import replace

from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.stand_in import ObligingOperator
from tests.playing import results_of
from wetcheck.checks.arrival import suspicious_silence
from wetcheck.exchange import Piece, Response
from wetcheck.judge.judgement import Reply
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.play.pacing import Pacer
from wetcheck.report.causes import causes
from wetcheck.session import dry_run
from wetcheck_io.errors import InputError
from wetcheck_server.faults import LIBRARY

EVERY_API = {"chat", "responses", "messages", "ollama"}
# The scenarios that show each fault, and the requirement that it breaks.
FAULTS = {
    "markup-think-tags": ("model/call", "reply.no-markup"),
    "markup-after-a-result": ("model/call", "reply.no-markup"),
    "markup-control-tokens": ("model/call", "reply.no-markup"),
    "markup-beside-calls": ("model/call-after", "reply.no-markup"),
    "markup-bare-call": ("model/call-after", "reply.no-markup"),
    "markup-in-arguments": ("model/call", "reply.no-markup"),
    "markup-in-thinking": ("model/thinking/before", "reply.no-markup"),
    "markup-thinking-twice": ("model/thinking", "reply.no-markup"),
    "callers-crossed-text": ("callers/text/in-the", "callers.apart"),
    "callers-crossed-delta": ("callers/text/in-the", "callers.apart"),
    "callers-crossed-thinking": ("callers/thinking", "callers.apart"),
    "callers-crossed-calls": ("callers/text/in-a-call", "callers.apart"),
    "prompt-start-cut": ("long-prompts/one", "prompt.whole"),
    "prompt-middle-cut": ("long-prompts/conversation", "prompt.whole"),
    "prompt-end-cut": ("long-prompts/one", "prompt.whole"),
    "prompt-old-turns-dropped": ("long-prompts/one", "prompt.whole"),
    "prompt-cut-but-counted": ("long-prompts/one", "prompt.recalled"),
}
LEGAL = {
    "legal-quoted-markup": "model/call",
    "legal-usage-with-choices": "model/call",
    "legal-garbled-codes": "callers/text/in-the",
    "legal-long-prompt-refused": "long-prompts/",
    "legal-large-tokens": "long-prompts/",
    "legal-forgetful-model": "long-prompts/",
    "legal-slow-start": "model/pace/as-an",
    "legal-large-deltas": "model/pace/as-an",
}


def options(url, **more):
    return Options(base_url=url, api_key=KEY, model=MODEL, profile="vendors", via=("http",), **more)


async def play(only, *faults, operator=None, **more):
    async with serve("vendors", faults, operator or ObligingOperator()) as server:
        return (await results_of(options(server.url, **more), only)).cases


def broken(cases):
    return {(case.api, finding.requirement) for case in cases for finding in case.findings}


def test_each_legal_twin_is_tried():
    assert {name for name, fault in LIBRARY.items() if fault.applies_to.needs_model and "legal" in name} == set(LEGAL)


@pytest.mark.parametrize("fault", FAULTS)
async def test_the_fault_is_found_on_every_api(fault):
    only, requirement = FAULTS[fault]
    assert broken(await play(only, fault)) >= {(api, requirement) for api in EVERY_API}


@pytest.mark.parametrize("twin", LEGAL)
async def test_a_legal_twin_raises_no_alarm(twin):
    assert broken(await play(LEGAL[twin], twin)) == set()


@pytest.mark.parametrize(
    ("fault", "api"),
    [("unasked-usage-chunk", "chat"), ("unasked-thinking", "chat"), ("unasked-empty-lines", "ollama")],
)
async def test_what_was_not_asked_for_is_found(fault, api):
    assert (api, "reply.nothing-unasked") in broken(await play("model/thinking/turned-off", fault, api=(api,)))


async def test_a_held_stream_is_found():
    cases = await play("model/pace", "pace-held-whole", api=("chat",))
    assert broken(cases) == {("chat", "stream.as-written")}


async def test_a_sound_model_passes_every_experiment():
    cases = await play(("callers/", "long-prompts/", "model/"), operator=ObligingOperator(tokens_per_second=200))
    assert broken(cases) == set()
    assert {case.outcome for case in cases if "pace" not in case.id} == {"pass"}


async def test_a_model_that_repeats_no_code_shows_nothing():
    class Terse:
        def answer(self, turn):
            return replace(ObligingOperator().answer(turn), text="Hello.", calls=())

    assert {case.outcome for case in await play("callers/text/in-the", operator=Terse())} == {"inconclusive"}


def test_the_size_of_the_long_prompts_can_be_chosen(tmp_path):
    def largest(**more):
        plan = Plan(Options(base_url="http://127.0.0.1:1", **({"profile": "openai"} | more)))
        lines = dry_run.lines(plan, [case for case in plan.cases if case.scenario.id.startswith("long-prompts/")])
        return sum("bytes" in line and int(line.split()[2].replace(",", "")) // 40_000 for line in lines)

    (tmp_path / "own.yaml").write_text("extends: openai\nlimits: {prompt_tokens: 32000}")
    assert (largest(), largest(profile=str(tmp_path / "own.yaml")), largest(prompt_tokens=0)) == (4, 12, 0)
    with pytest.raises(InputError, match="--prompt-tokens must be from 1,000"):
        largest(prompt_tokens=5)


def stream(times):
    event = b'data: {"choices":[{"delta":{"content":"word"}}]}\n\n'
    pieces = [Piece(seconds, len(event) * number) for number, seconds in enumerate(times, 1)]
    return Response(200, {}, event * len(times), pieces=pieces)


WRITTEN = [0.1 + 0.02 * token for token in range(100)]


@pytest.mark.parametrize(
    ("times", "is_suspicious"),
    [
        (WRITTEN, False),
        ([30 * seconds for seconds in WRITTEN[5:]], False),
        ([seconds + (seconds > 1) for seconds in WRITTEN], False),
        ([WRITTEN[token // 5 * 5] for token in range(100)], False),
        ([WRITTEN[-1]] * 100, True),
        (WRITTEN[:75] + [WRITTEN[-1]] * 25, True),
        ([max(seconds, 1) for seconds in WRITTEN], True),
        ([WRITTEN[token // 20 * 20 + 19] for token in range(100)], True),
        ([WRITTEN[-1] + seconds / 2 for seconds in WRITTEN], True),
    ],
    ids=["even", "slow", "a-pause", "in-fives", "whole", "tail", "head", "in-4-kb", "replayed"],
)
def test_only_a_wait_that_text_has_piled_up_behind_is_suspicious(times, is_suspicious):
    assert bool(suspicious_silence(stream(times), Reply(text="word"))) is is_suspicious


async def test_a_task_that_sends_alone_waits_for_the_others_and_they_wait_for_it():
    pacer, order = Pacer(8, 1), []

    async def send(name, takes_capacity):
        async with pacer.slot(takes_capacity):
            order.append(name)
            await asyncio.sleep(0.01)
            order.append(name)

    async def send_alone():
        async with pacer.alone():
            await send("alone", True)

    await asyncio.gather(send("before", False), send_alone(), send("after", False), send("after", True))
    assert order == ["before"] * 2 + ["alone"] * 2 + ["after"] * 4


async def test_a_cut_prompt_leads_the_report_before_more_frequent_faults_of_its_harm():
    async with serve("vendors", ["prompt-end-cut", "markup-think-tags"], ObligingOperator()) as server:
        results = await results_of(options(server.url, api=("chat",)), ("long-prompts/one", "model/call"))
    assert [cause.finding.requirement for cause in causes(results)][:2] == ["prompt.whole", "reply.no-markup"]
