"""With any one of the server's rules turned off, a scenario fails and names the requirement."""

import re
from contextlib import nullcontext

import pytest

from tests.pages import ROOT
from wetcheck_server.encoded import Encoded
from wetcheck_server.hooks import Fault
from wetcheck_server.rules import arguments
from wetcheck_server.runtime import inference
from wetcheck_server.settings import LimitChanges

# The rule, a scenario that notices its absence, and the requirement that it names.
TABLE = """
http.auth.check_key                        auth/wrong-key/refused                   auth.wrong
http.auth.check_one_credential             messages/credentials/both                wetware.messages.one-credential
runtime.availability.Availability.check_capacity availability/at-capacity                 wetware.capacity
runtime.availability.Availability.check_rate messages/count-over-the-rate             wetware.count.rate
http.body.check_size                       limits/request/chunked-one-more          wetware.limits.request
apis.model_table.ModelTable.check_model    models/retrieve-hidden/other-key         wetware.models.visible
runtime.inference.check_presence           availability/offline                     wetware.offline
runtime.inference.check_same_request       replay/another-body                      wetware.replay.conflict
apis.chat.check_function_only              custom-tools/not-on-chat/custom          wetware.custom.not-on-chat
apis.codec.check_documents                 images/unsupported/pdf-input-file        wetware.images.unsupported
apis.codec.check_hosted                    responses/unsupported/web-search         wetware.responses.hosted-tools
apis.codec.check_reasoning_history         responses/unsupported/reasoning-item     wetware.responses.reasoning-history
apis.messages.check_version                messages/version/missing                 wetware.messages.version
apis.responses_items.check_developer_role  namespaces/additional-rules/user-role    wetware.additional.role
apis.responses_tools.check_not_nested      namespaces/unsupported/nested            wetware.namespace.nested
apis.responses_items.check_result_kind     custom-tools/history/function-output     wetware.custom.history.kind
rules.fields.check_hint_size               responses/hints/huge-metadata            wetware.responses.hints.bounded
rules.fields.check_supported               responses/store/turned-on                wetware.responses.store
rules.conversation.check_call_id           tool-history/one-result-each/one-id-for-two-calls wetware.history.doubtful
rules.conversation.check_calls_have_results tools/two-results/one-missing            tools.history.unanswered
rules.conversation.check_past_arguments    numbers/in-history/overflow              wetware.numbers.history
rules.conversation.check_result_has_call   tools/history/result-without-call        tools.history.unmatched
rules.images.check_content                 images/mislabelled/svg-as-png            wetware.images.checked
rules.images.check_media_type              images/unsupported/svg                   wetware.images.unsupported
rules.images.check_remote                  images/remote/url                        wetware.images.remote
rules.numbers.check_exponent               numbers/in-a-schema/exponent-309         wetware.numbers.schema
rules.numbers.check_length                 numbers/in-history/long-integer          wetware.numbers.history
rules.numbers.check_overflow               numbers/in-arguments/overflow            wetware.numbers.arguments
rules.replies.check_arguments              arguments/each-call                      wetware.arguments.schema
rules.replies.check_call_count             limits/calls                             wetware.limits.calls
rules.replies.check_call_is_made           tool-choice/required                     wetware.choice.required
rules.replies.check_calls_are_allowed      tool-choice/none                         wetware.choice.none
rules.replies.check_custom_input           custom-tools/not-empty                   wetware.custom.nonempty
rules.replies.check_json_output            responses/json-object                    wetware.output.json-object
rules.replies.check_named                  tool-choice/named/not-twice              wetware.choice.named
rules.replies.check_one_kind               operator/text-or-calls                   wetware.submit.text-or-calls
rules.replies.check_parallel               tool-choice/parallel-off                 wetware.parallel.off
rules.replies.check_reply                  operator/corrects-a-mistake              wetware.submit.correctable
rules.replies.check_size                   limits/reply                             wetware.limits.reply
rules.replies.check_tool_is_defined        operator/offered-tools-only              wetware.submit.offered
rules.schema.check_depth                   limits/schema-depth/over                 wetware.limits.depth
rules.schema.check_keyword                 schemas/rejected/deep-down               wetware.schema.rejected
rules.schema.check_keyword_value           schemas/forms/encrypted-text             wetware.schema.forms
rules.schema.check_nodes                   limits/schema-nodes/over                 wetware.limits.nodes
rules.schema.check_root                    tool-definitions/doubtful/parameters-are-an-array wetware.tools.doubtful
rules.schema.check_size                    limits/schema-bytes/over                 wetware.limits.schema
rules.schema.check_strict                  strict/rules/nested-optional             wetware.strict.rules
rules.tools.check_choice                   tools/choice-named/undefined             tools.choice.undefined
rules.tools.check_count                    limits/tools/one-more                    wetware.limits.tools
rules.tools.check_description              limits/description/bytes-not-characters  wetware.limits.description
rules.tools.check_distinct                 tool-definitions/doubtful/one-name-twice wetware.tools.doubtful
rules.tools.check_format                   custom-tools/grammar/other-syntax        wetware.grammar.syntax
rules.tools.check_grammar_size             custom-tools/grammar-size/one-more       wetware.grammar.size
rules.tools.check_name                     tool-definitions/malformed/empty-name    wetware.tools.malformed
"""
RULES = [line.split() for line in TABLE.strip().splitlines()]
# These refuse nothing that Wetware's documentation speaks of, or nothing that a caller or the control API can send.
NOT_FOR_WETWARE = {
    "apis.messages_blocks.check_signature",
    "rules.conversation.check_json_is_mentioned",
    "rules.replies.check_can_be_sent",
    "rules.replies.check_features",
    "apis.prompt_cache.check_breakpoints",
}
TESTED_APART = {"rules.conversation.check_prompt_size"}


def named(cases):
    return [{finding.requirement for finding in case.findings} for case in cases]


def test_the_table_lists_each_rule_of_the_server():
    server = ROOT / "mockserver" / "wetcheck_server"
    defined = {
        ".".join([*path.relative_to(server).with_suffix("").parts, name])
        for pattern in ("*.py", "apis/*.py", "http/*.py", "runtime/*.py", "rules/*.py")
        for path in server.glob(pattern)
        for name in re.findall(r"def (check_\w+)", path.read_text(encoding="utf-8"))
    }
    listed = {re.sub(r"\.[A-Z]\w+", "", rule) for rule, _, _ in RULES}
    assert defined - listed - NOT_FOR_WETWARE - TESTED_APART == set()


async def test_with_each_rule_on_these_scenarios_find_nothing(serve, play):
    cases = await play(await serve(), {scenario for _, scenario, _ in RULES})
    assert [case.id for case in cases if case.outcome != "pass" or case.findings] == []


@pytest.mark.parametrize(("rule", "scenario", "requirement"), RULES, ids=[rule for rule, _, _ in RULES])
async def test_a_rule_that_is_off_is_named_on_each_api(serve, play, monkeypatch, rule, scenario, requirement):
    monkeypatch.setattr(f"wetcheck_server.{rule}", lambda *arguments, **keywords: None)
    cases = await play(await serve(), {scenario})
    assert [case for case in cases if requirement not in {each.requirement for each in case.findings}] == []


async def test_a_missing_prompt_limit_is_named_where_the_request_limit_is_higher(serve, play, monkeypatch):
    server = await serve(limits=LimitChanges(request_bytes=1 << 20))
    chosen = {"limits/prompt/over", "limits/prompt/bytes-not-characters", "limits/prompt/in-two-messages"}
    assert not any(named(await play(server, chosen)))
    monkeypatch.setattr("wetcheck_server.rules.conversation.check_prompt_size", lambda turn: None)
    assert all("wetware.limits.prompt" in names for names in named(await play(server, chosen)))


async def test_a_missing_deadline_is_named(serve, play, monkeypatch):
    monkeypatch.setattr(inference, "_Deadline", lambda state, model: nullcontext())
    monkeypatch.setattr("wetcheck.planning.plan.Plan.timeouts", (1, 1))
    cases = await play(await serve(), {"availability/deadline"})
    assert all("wetware.deadline" in names for names in named(cases))


async def test_a_slot_that_is_never_freed_is_named(serve, play, monkeypatch):
    monkeypatch.setattr("wetcheck_server.runtime.availability.Availability.release", lambda self, model: None)
    monkeypatch.setattr("wetcheck.play.player._SETTLE_SECONDS", 0)
    cases = await play(await serve(), {"availability/replies-free-the-slot"})
    assert all("wetware.capacity.released" in names for names in named(cases))


@pytest.mark.parametrize(("status", "scenario"), [(400, "refusals-hold-no-slot"), (504, "the-deadline-frees-the-slot")])
async def test_a_slot_that_a_failed_request_keeps_is_named(serve, play, monkeypatch, status, scenario):
    class KeepsTheSlot(Fault):
        def transform(self, exchange, encoded):
            if encoded.status == status:
                server.availability.take("moses")
            return encoded

    server = await serve()
    server.faults.append(KeepsTheSlot())
    monkeypatch.setattr("wetcheck.play.player._SETTLE_SECONDS", 0)
    cases = await play(server, {f"availability/{scenario}"})
    assert all("wetware.capacity.not-leaked" in names for names in named(cases))


@pytest.mark.parametrize(
    ("old", "new", "scenario", "requirement"),
    [
        (b'"minimum":0', b'"title":""', "arguments/edge-values", "wetware.arguments.schema"),
        (b"9007199254740992", b"9007199254740993", "arguments/edge-values/exact-numbers", "wetware.arguments.by-value"),
    ],
)
async def test_a_validator_that_misreads_a_bound_is_named(serve, play, monkeypatch, old, new, scenario, requirement):
    validate = arguments.first_mismatch
    monkeypatch.setattr(arguments, "first_mismatch", lambda schema, value: validate(schema.replace(old, new), value))
    assert all(requirement in names for names in named(await play(await serve(), {scenario})))


async def test_a_replay_with_new_call_ids_is_named(serve, play, monkeypatch):
    copy, made = Encoded.copy, iter(range(10, 100))

    def with_new_ids(encoded):
        fresh, digits = copy(encoded), b"%d" % next(made)
        fresh.frames[:] = [re.sub(rb'("call_(?!id)|"toolu_)', rb"\g<1>" + digits, frame) for frame in fresh.frames]
        return fresh

    monkeypatch.setattr(Encoded, "copy", with_new_ids)
    cases = await play(await serve(), {"replay/calls"})
    assert all("wetware.replay.call-ids" in names for names in named(cases))
