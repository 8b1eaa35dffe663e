"""Each kind of fault around a model is found on every API, and a model that is small, slow or odd raises no alarm."""

import asyncio

import pytest
from msgspec.structs import replace

from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.field_faults import Proxy
from benchmarks.field_faults.fault import fault as field_fault
from benchmarks.stand_in import ObligingOperator
from tests.conformance.gateway.proxies import with_field_fault
from tests.playing import results_of
from wetcheck.checks.arrival import block_size, suspicious_silence
from wetcheck.exchange import Piece, Response
from wetcheck.judge.judgement import Reply
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.play.pacing import Pacer
from wetcheck.report.causes import causes
from wetcheck.session import dry_run
from wetcheck_io.errors import InputError
from wetcheck_server.encoded import Relay
from wetcheck_server.faults import LIBRARY
from wetcheck_server.faults.library.gateway import STREAM, Relaying
from wetcheck_server.turn import Delivery
from wetcheck_server.turn import Reply as Written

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


@pytest.mark.parametrize("fault", ["pace-held-whole", "pace-held-after-start", "pace-held-with-tools"])
async def test_a_held_stream_is_found(fault):
    cases = await play("model/pace/as-an-agent", fault, api=("chat",))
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


def read_at(ends):
    return replace(stream(WRITTEN * 10), pieces=[Piece(0.05 * number, end) for number, end in enumerate(ends)])


@pytest.mark.parametrize(
    ("ends", "size"),
    [
        (range(3900, 50000, 4096), 4096),
        ([3900 + 4096 * block for block in (0, 1, 3, 4, 7, 8)], 4096),
        (range(50 * 80, 50000, 50 * 80), 0),
        ([3001, 7012, 9999, 15003, 21777, 24001], 0),
        (range(97, 50000, 97), 0),
    ],
    ids=["a-buffer", "read-late", "whole-events", "cut-at-random", "small-writes"],
)
def test_a_buffer_shows_in_even_blocks_that_end_inside_events(ends, size):
    assert block_size(read_at(ends)) == size


class Storyteller:
    """Writes until the token cap, about as fast as a small real model."""

    def answer(self, turn):
        return Written("And so it goes. " * 200, delivery=Delivery(tokens_per_second=250))


class Holding(Relay):
    """Keeps the bytes for as long as `keeps` says, given their size and how many events have come."""

    def __init__(self, keeps):
        self.keeps, self.held, self.events = keeps, b"", 0

    def piece(self, data):
        self.held, self.events = self.held + data, self.events + 1
        cut = len(self.held) - self.keeps(len(self.held), self.events)
        data, self.held = self.held[:cut], self.held[cut:]
        return data

    def end(self, dropped):
        return self.held, dropped


@pytest.mark.parametrize(
    ("keeps", "is_found"),
    [
        (lambda size, events: size % 4096, True),
        (lambda size, events: size * (events > 110), True),
        (lambda size, events: size * (100 < events < 300), True),
        (lambda size, events: 0, False),
    ],
    ids=["4-kb", "tail", "middle", "nothing"],
)
async def test_a_held_part_is_found_although_the_model_is_fast(keeps, is_found):
    async with serve("vendors", [], Storyteller()) as server:
        server.faults = [Relaying(STREAM, "", lambda: Holding(keeps))]
        results = await results_of(options(server.url, api=("chat",)), "model/pace/as-an-agent")
    assert broken(results.cases) == ({("chat", "stream.as-written")} if is_found else set())


async def test_words_of_a_caller_that_has_finished_are_found():
    caching = with_field_fault("finished-prompt-restored")
    async with serve("vendors", [], ObligingOperator(first_token=0.1)) as server, caching(server.url) as url:
        results = await results_of(options(url, api=("chat",)), "callers/text/in-the")
    assert ("chat", "callers.apart") in broken(results.cases)


async def test_words_of_a_caller_that_has_hung_up_are_found():
    left = []

    async def keeps_its_slot(exchange):
        """After a hang-up, the next caller is answered from the prompt that was left."""
        reply = await exchange.forward(left.pop() if left else exchange.request)

        async def pieces():
            try:
                async for piece in reply.body:
                    yield piece
            except asyncio.CancelledError:
                left.append(exchange.request)
                raise

        return reply.with_body(pieces())

    fault, model = field_fault("mixed-callers", "", "chat")(keeps_its_slot), ObligingOperator(tokens_per_second=50)
    async with serve("vendors", [], model) as server, Proxy(server.url, fault) as proxy:
        results = await results_of(options(proxy.url, api=("chat",)), "callers/thinking")
    assert ("chat", "callers.apart") in broken(results.cases)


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
