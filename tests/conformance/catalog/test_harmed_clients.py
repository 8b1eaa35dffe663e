"""What the faults were seen to do to real clients agrees with the ledger, and reaches the user."""

import pytest
from click.testing import CliRunner

from wetcheck.catalog import harmed_clients, ledger
from wetcheck.cli import main
from wetcheck.judge.judgement import Breach
from wetcheck.outcome import causes

NO_INDEX = "chat.shape [chat] /choices/*/message/tool_calls/*/index"


def test_no_cause_that_harms_a_client_is_called_harmless():
    harmless = []
    for cause in (cause for cause in harmed_clients.measured() if not cause.endswith("refused")):
        requirement, api, place = [*cause.split(" ", 2), ""][:3]
        breaches = [(0, "must", Breach(requirement, "", field)) for field in place.split("|")]
        harms = {finding.harm for finding in causes.findings("", api.strip("[]"), breaches, ledger.bundled())}
        harmless += [cause] * (harms <= {"lax", "cosmetic"})
    assert harmless == []


@pytest.mark.parametrize(
    ("cause", "client", "is_named"),
    [
        (NO_INDEX, "openai-node", True),
        (NO_INDEX, "ai_client", False),
        (NO_INDEX.replace("[chat] ", "[chat] /id|"), "openai-node", True),
        ("tools.round-trip [chat] tools/round-trip, refused", "langchain", True),
        ("tools.round-trip [messages] tools/round-trip, refused", "langchain", False),
    ],
)
def test_a_cause_names_the_clients_that_it_breaks(cause, client, is_named):
    assert (client in harmed_clients.by_causes([cause])) == is_named


def test_explain_names_them():
    assert "tool_calls/*/index breaks openai-python" in CliRunner().invoke(main, ["explain", "chat.shape"]).output
