"""Text that only lost its outer whitespace is a lesser finding than text that changed."""

import pytest

from wetcheck.checks import fidelity
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.judge.judgement import Call, Reply
from wetcheck.operators import Seen, SeenMessage

TEXT = "\n one  two \n"
CHANGES = [(TEXT, None), (TEXT.strip(), fidelity.TRIMMED), (TEXT.rstrip(), fidelity.TRIMMED), ("one two", "changed")]


@pytest.mark.parametrize(("text", "broken"), [*CHANGES, (TEXT + "\n", "changed")])
def test_text_on_its_way_to_the_caller(text, broken):
    breaches = fidelity.to_caller({"text": TEXT}, Reply(text=text), may_be_cut=False)
    assert [each.requirement for each in breaches] == {None: [], "changed": [fidelity.DELIVERED]}.get(broken, [broken])


@pytest.mark.parametrize(("text", "broken"), CHANGES)
def test_text_on_its_way_to_the_operator(text, broken):
    outgoing = Outgoing("chat", {"history": [{"user": TEXT}]}, "", None, None)
    breaches = fidelity.to_operator(outgoing, Seen("1", [SeenMessage("user", text)]))
    assert [each.requirement for each in breaches] == {None: [], "changed": [fidelity.SEES]}.get(broken, [broken])


def test_a_custom_input_must_keep_its_outer_whitespace():
    submission, reply = {"calls": [{"name": "c", "input": TEXT}]}, Reply(calls=[Call("1", "c", input=TEXT.strip())])
    assert [each.requirement for each in fidelity.to_caller(submission, reply, may_be_cut=False)] == [
        fidelity.DELIVERED
    ]
