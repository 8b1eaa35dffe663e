"""docs/limits.md gives the numbers that the code has."""

import pkgutil

import msgspec
import pytest

from tests.pages import ROOT
from wetcheck_server import persona
from wetcheck_server.settings import LimitChanges, Limits

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "s": 1, "hours": 3600, "days": 86_400}
LINES = (ROOT / "docs/limits.md").read_text(encoding="utf-8").splitlines()
ROWS = {cells[1]: cells[2:-1] for line in LINES if len(cells := [cell.strip(" `") for cell in line.split("|")]) > 2}
CONSTANTS = {
    "A request header": "wetcheck_server.http.connection.HEADER_BYTES",
    "Sending a body": "wetcheck_server.http.body.SENDING_SECONDS",
    "Reading none of a response": "wetcheck_server.http.connection.READING_SECONDS",
    "An idempotency key": "wetcheck_server.runtime.inference.MAX_IDEMPOTENCY_KEY",
    "Replays in memory": "wetcheck_server.runtime.memory.MAX_REPLAY_BYTES",
    "The control API's log": "wetcheck_server.http.control.MAX_LOG_BYTES",
    "One wait on the control API": "wetcheck_server.http.control.MAX_WAIT_SECONDS",
    "A Chat response with `n` or `logprobs": "wetcheck_server.apis.chat.MAX_RESPONSE_BYTES",
    "Stored responses, conversations and threads": "wetcheck_server.apis.storage.MAX_BYTES",
    "One stored history": "wetcheck_server.apis.storage.MAX_HISTORY_BYTES",
    "Items added to a conversation at once": "wetcheck_server.apis.conversations.MAX_ADDED_ITEMS",
    "Items on a page": "wetcheck_server.apis.stored_responses.MAX_PAGE",
    "Background responses that run": "wetcheck_server.runtime.background.MAX_RUNNING",
    "Open WebSockets": "wetcheck_server.http.websocket.MAX_SOCKETS",
    "The life of a WebSocket": "wetcheck_server.http.websocket.LIFE_SECONDS",
    "Prompts times `n` on `/v1/completions": "wetcheck_server.apis.completions.MAX_CHOICES",
    "Inputs to moderate": "wetcheck_server.apis.moderations.MAX_INPUTS",
    "Inputs to embed": "wetcheck_server.apis.embeddings.MAX_INPUTS",
    "Tokens to embed": "wetcheck_server.apis.embeddings.MAX_TOKENS",
    "A number in a schema or in arguments": "wetcheck_server.rules.numbers.MAX_NUMBER_BYTES",
    "Processor time to apply one request's schemas": "wetcheck_server.rules.schema_jobs.SECONDS",
    "Schemas applied at once": "wetcheck_server.rules.schema_worker.MAX_AT_ONCE",
    "A made-up text for a `pattern": "wetcheck_server.operators.regex_example.MAX_LENGTH",
    "The result of a client's job": "wetcheck.clients.adapter.MAX_RESULT_BYTES",
    "Memory to apply one schema": "wetcheck_server.rules.schema_worker.MEMORY_BYTES",
    "Tools that the automatic operator tries": "wetcheck_server.operators.auto.MAX_TOOLS_TRIED",
    "A regular expression": "wetcheck_server.script.matching.MAX_PROGRAM",
    "Its instructions times the text's bytes": "wetcheck_server.script.matching.MAX_WORK",
    "Parts of a template": "wetcheck_server.script.templates.MAX_NODES",
    "Requests in a journal": "wetcheck_server.script.journal.MAX_ENTRIES",
    "Bodies and replies in a journal": "wetcheck_server.script.journal.MAX_BYTES",
    "Scopes": "wetcheck_server.script.control.MAX_SCOPES",
    "A script sent to the control API": "wetcheck_server.script.control.MAX_BYTES",
    "A script's file or a recording": "wetcheck_server.script.loading.MAX_BYTES",
    "A recorded reply": "wetcheck_server.script.recorder.MAX_BYTES",
    "Capacity with a console": "wetcheck_server.launch.CONSOLE_CAPACITY",
    "An operator's lease": "wetcheck_server.console.live.LEASE_SECONDS",
    "Open pages": "wetcheck_server.console.live.MAX_CONNECTIONS",
    "Sessions": "wetcheck_server.console.sessions.MAX_SESSIONS",
    "An idle session": "wetcheck_server.console.sessions.IDLE_SECONDS",
    "Wrong passwords a minute, from one address": "wetcheck_server.console.sessions.GUESSES_BY_ONE_ADDRESS",
    "Wrong passwords a minute, in all": "wetcheck_server.console.sessions.GUESSES_BY_ALL",
    "One call of an adapter's method": "wetcheck.operators.dispatcher.CALL_SECONDS",
    "A YAML file": "wetcheck_io.yamlfile.MAX_BYTES",
    "YAML nesting": "wetcheck_io.yamltree.MAX_DEPTH",
    "YAML values": "wetcheck_io.yamltree.MAX_VALUES",
    "Text that `$make` makes": "wetcheck.catalog.values.MAX_SIZE",
    "Connecting to the target": "wetcheck.drivers.sender.CONNECT_SECONDS",
    "A target's response": "wetcheck.drivers.sender.MAX_RESPONSE_BYTES",
    "A `Retry-After` that is honoured": "wetcheck.play.pacing.LONGEST_RETRY_AFTER",
    "A body kept as evidence": "wetcheck.outcome.evidence.MAX_BODY",
    "A request's headers, in the proxy": "wetcheck.proxy.forwarding.MAX_HEAD_BYTES",
    "A body that the proxy has judged": "wetcheck.proxy.copies.MAX_BODY_BYTES",
    "Exchanges waiting for the proxy's judge": "wetcheck.live.serving.MAX_BACKLOG_BYTES",
    "Exchanges listed by the proxy": "wetcheck.live.judging.MAX_CASES",
    "Causes listed by the proxy": "wetcheck.live.judging.MAX_CAUSES",
    "Requests in a client's job": "wetcheck.clients.watching.MAX_REQUESTS",
    "Starting a client": "wetcheck.clients.adapter.START_SECONDS",
    "Installing a client": "wetcheck.clients.install.INSTALL_SECONDS",
    "A HAR file": "wetcheck.har.MAX_BYTES",
    "JSON nesting in a reply": "wetcheck.judge.values.MAX_DEPTH",
    "Findings for one requirement in one exchange": "wetcheck.judge.breach_log.MAX_PER_REQUIREMENT",
    "Lines of the report in the terminal": "wetcheck.report.terminal.MAX_LINES",
    "Causes in Markdown": "wetcheck.report.markdown.MOST_CAUSES",
    "timeout": "ai_client.core.settings.DEFAULT_TIMEOUT",
    "stream_timeout": "ai_client.core.settings.DEFAULT_STREAM_TIMEOUT",
    "max_response_size": "ai_client.core.settings.DEFAULT_MAX_RESPONSE_SIZE",
    "The client's connecting": "ai_client.core.settings.CONNECT_TIMEOUT",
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
