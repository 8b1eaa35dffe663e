"""Text that only lost its outer whitespace is a lesser finding than text that changed."""

import pytest

from conformance.drivers.outgoing import Outgoing
from conformance.judge.judgement import Call, Reply
from conformance.operators import Seen, SeenMessage
from conformance.running import relay

TEXT = "\n one  two \n"
CHANGES = [(TEXT, None), (TEXT.strip(), relay.TRIMMED), (TEXT.rstrip(), relay.TRIMMED), ("one two", "changed")]


@pytest.mark.parametrize(("text", "broken"), [*CHANGES, (TEXT + "\n", "changed")])
def test_text_on_its_way_to_the_caller(text, broken):
    breaches = relay.to_caller({"text": TEXT}, Reply(text=text), may_be_cut=False)
    assert [each.requirement for each in breaches] == {None: [], "changed": [relay.DELIVERED]}.get(broken, [broken])


@pytest.mark.parametrize(("text", "broken"), CHANGES)
def test_text_on_its_way_to_the_operator(text, broken):
    outgoing = Outgoing("chat", {"history": [{"user": TEXT}]}, "", None, None)
    breaches = relay.to_operator(outgoing, Seen("1", [SeenMessage("user", text)]))
    assert [each.requirement for each in breaches] == {None: [], "changed": [relay.SEES]}.get(broken, [broken])


def test_a_custom_input_must_keep_its_outer_whitespace():
    submission, reply = {"calls": [{"name": "c", "input": TEXT}]}, Reply(calls=[Call("1", "c", input=TEXT.strip())])
    assert [each.requirement for each in relay.to_caller(submission, reply, may_be_cut=False)] == [relay.DELIVERED]
