"""A round is checked from plain values, with no server and no event loop."""

import copy

import msgspec
import pytest

from wetcheck.checks.attempt import Attempt, RunFacts, Submitted
from wetcheck.checks.disposition import Disposition
from wetcheck.checks.round import Earlier, check_round
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Response
from wetcheck.operators import Seen, SeenMessage
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play.conversation import Conversation

SCENARIO = "scenarios:\n- {id: hello, covers: [text.unicode], apis: [chat], stream: false, send: {user: Hi.}}"
TARGET = Target("http://127.0.0.1:1", "key", None, "moses")


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    path = tmp_path_factory.mktemp("round") / "own.yaml"
    path.write_text(SCENARIO)
    return Plan(Options(scenarios=(str(path),), via=("http",)))


@pytest.fixture
def facts(plan):
    return RunFacts(TARGET, plan.grader, plan.limits, "control", scripted=True, sees_requests=True)


@pytest.fixture
def attempt(plan):
    """The operator submitted "Hello.", and the caller got it."""
    case = next(case for case in plan.cases if case.scenario.id == "own/hello")
    round_ = case.scenario.rounds[0]
    outgoing = Conversation(case, plan, TARGET, "marker").request(round_)
    message = {"role": "assistant", "content": "Hello."}
    body = {"id": "chatcmpl-1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    response = Response(200, {"content-type": "application/json"}, msgspec.json.encode(body))
    trace = Trace(request=outgoing.request(TARGET.root, plan.profile), response=response)
    attempt = Attempt(case.id, case.scenario, round_, outgoing, [{"text": "Hello."}], [], trace)
    attempt.seen = [Seen("1", [SeenMessage("user", "Hi. [marker]")])]
    attempt.submitted = [Submitted({"text": "Hello."}, False, None)]
    return attempt


def broken(checked):
    return {breach.requirement for breach in checked.breaches}


def test_checking_changes_nothing_and_gives_the_same_result_again(attempt, facts):
    trace, ids = copy.deepcopy(attempt.trace), set()
    checked = check_round(attempt, facts, Earlier(ids=ids))
    assert (checked.reply.text, checked.disposition, checked.ids) == ("Hello.", Disposition(True), ("chatcmpl-1",))
    assert check_round(attempt, facts, Earlier(ids=ids)) == checked
    assert (attempt.trace, ids) == (trace, set())


def test_an_id_may_be_repeated_only_by_a_replay(attempt, facts):
    first = check_round(attempt, facts, Earlier())
    earlier = Earlier(first.reply, ids=first.ids)
    assert broken(check_round(attempt, facts, earlier)) - broken(first) == {"ids.unique"}
    attempt.trace.request.headers["idempotency-key"] = "1"
    assert "ids.unique" not in broken(check_round(attempt, facts, earlier))


def test_a_busy_target_blocks_the_case_and_breaks_nothing(attempt, facts):
    attempt.trace.response, attempt.seen, attempt.submitted = Response(429, {}, b"later"), [], []
    checked = check_round(attempt, facts, Earlier())
    assert (checked.breaches, checked.disposition.goes_on) == ([], False)
    assert "stayed busy" in checked.disposition.blocked


@pytest.mark.parametrize(("must_be_rejected", "rejection"), [(True, None), (False, "no")])
def test_a_console_that_decides_wrongly_breaks_the_scenarios_requirement(attempt, facts, must_be_rejected, rejection):
    assert "text.unicode" not in broken(check_round(attempt, facts, Earlier()))
    attempt.submitted = [Submitted({"text": "Hello."}, must_be_rejected, rejection)]
    assert "text.unicode" in broken(check_round(attempt, facts, Earlier()))
