"""docs/limits.md gives the numbers that the code has."""

import pkgutil

import msgspec
import pytest

from mockserver import persona
from mockserver.settings import LimitChanges, Limits
from tests.pages import ROOT

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "s": 1, "hours": 3600, "days": 86_400}
LINES = (ROOT / "docs/limits.md").read_text(encoding="utf-8").splitlines()
ROWS = {cells[1]: cells[2:-1] for line in LINES if len(cells := [cell.strip(" `") for cell in line.split("|")]) > 2}
CONSTANTS = {
    "A request header": "mockserver.connection.HEADER_BYTES",
    "Sending a body": "mockserver.body.SENDING_SECONDS",
    "Reading none of a response": "mockserver.connection.READING_SECONDS",
    "An idempotency key": "mockserver.inference.MAX_IDEMPOTENCY_KEY",
    "Replays in memory": "mockserver.storage.MAX_REPLAY_BYTES",
    "The control API's log": "mockserver.control.MAX_LOG_BYTES",
    "One wait on the control API": "mockserver.control.MAX_WAIT_SECONDS",
    "A Chat response with `n` or `logprobs": "mockserver.apis.chat.MAX_RESPONSE_BYTES",
    "Inputs to embed": "mockserver.apis.embeddings.MAX_INPUTS",
    "Tokens to embed": "mockserver.apis.embeddings.MAX_TOKENS",
    "A number in a schema or in arguments": "mockserver.rules.numbers.MAX_NUMBER_BYTES",
    "Processor time to apply one request's schemas": "mockserver.confinement.SECONDS",
    "Memory to apply one schema": "mockserver.confinement.MEMORY_BYTES",
    "Tools that the automatic operator tries": "mockserver.operators.MAX_TOOLS_TRIED",
    "A regular expression": "mockserver.script.matching.MAX_PROGRAM",
    "Its instructions times the text's bytes": "mockserver.script.matching.MAX_WORK",
    "Parts of a template": "mockserver.script.templates.MAX_NODES",
    "Requests in a journal": "mockserver.script.journal.MAX_ENTRIES",
    "Bodies and replies in a journal": "mockserver.script.journal.MAX_BYTES",
    "Scopes": "mockserver.script.control.MAX_SCOPES",
    "A script sent to the control API": "mockserver.script.control.MAX_BYTES",
    "A recorded reply": "mockserver.script.recorder.MAX_BYTES",
    "Capacity with a console": "mockserver.launch.CONSOLE_CAPACITY",
    "An operator's lease": "mockserver.console.live.LEASE_SECONDS",
    "Open pages": "mockserver.console.live.MAX_SEATS",
    "Sessions": "mockserver.console.sessions.MAX_SESSIONS",
    "An idle session": "mockserver.console.sessions.IDLE_SECONDS",
    "Wrong passwords a minute, from one address": "mockserver.console.sessions.GUESSES_BY_ONE_ADDRESS",
    "Wrong passwords a minute, in all": "mockserver.console.sessions.GUESSES_BY_ALL",
    "One call of an adapter's method": "conformance.operators.seat.CALL_SECONDS",
    "A YAML file": "wetcheck.yamlfile.MAX_BYTES",
    "YAML nesting": "wetcheck.yamltree.MAX_DEPTH",
    "YAML values": "wetcheck.yamltree.MAX_VALUES",
    "Text that `$make` makes": "conformance.catalog.made.MAX_SIZE",
    "Connecting to the target": "conformance.drivers.wire.CONNECT_SECONDS",
    "A target's response": "conformance.drivers.wire.MAX_RESPONSE_BYTES",
    "A `Retry-After` that is honoured": "conformance.running.pacing.LONGEST_RETRY_AFTER",
    "A body kept as evidence": "conformance.running.evidence.MAX_BODY",
    "A HAR file": "conformance.har.MAX_BYTES",
    "JSON nesting in a reply": "conformance.judge.values.MAX_DEPTH",
    "Findings for one requirement in one exchange": "conformance.judge.notes.MAX_PER_REQUIREMENT",
    "Causes in the terminal": "conformance.report.terminal.MAX_CAUSES",
    "Causes in Markdown": "conformance.report.markdown.MOST_CAUSES",
    "timeout": "ai_client.core.settings.DEFAULT_TIMEOUT",
    "stream_timeout": "ai_client.core.settings.DEFAULT_STREAM_TIMEOUT",
    "max_response_size": "ai_client.core.settings.DEFAULT_MAX_RESPONSE_SIZE",
    "The client's connecting": "ai_client.core.settings.CONNECT_TIMEOUT",
    "Response headers": "ai_client.core.http1.MAX_FRAMING",
    "A request to the demo": "ai_client.demo.app.MAX_BODY",
    "Failed sign-ins to the demo a minute": "ai_client.demo.access.ATTEMPTS",
    "A demo session": "ai_client.demo.access.SESSION_SECONDS",
}


def number(cell):
    digits, _, unit = cell.partition(" ")
    return int(digits.replace(",", "")) * UNITS[unit]


def test_each_fixed_limit_is_the_constant():
    stated = {row: number(ROWS[row][0]) for row in CONSTANTS}
    assert stated == {row: pkgutil.resolve_name(name) for row, name in CONSTANTS.items()}


@pytest.mark.parametrize("name", Limits.__struct_fields__)
def test_each_setting_has_its_defaults_and_its_bound(name):
    wetware, others, most = ROWS[name]
    for who in map(persona.load, persona.names()):
        stated = wetware if who.name == "wetware" else others
        assert who.has("full_schema") if stated == "not checked" else getattr(who.limits, name) == number(stated)
    msgspec.convert({name: number(most)}, LimitChanges)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({name: number(most) + 1}, LimitChanges)
