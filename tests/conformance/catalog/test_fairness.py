"""Another party's server that follows the documentation, but chooses differently from ours, must not fail."""

from wetcheck.catalog import ledger
from wetcheck_server.hooks import Fault
from wetcheck_server.runtime.inference import Inference
from wetcheck_server.settings import LimitChanges

OUR_CHOICES = [
    "apis.messages.check_version",
    "apis.responses_items.check_developer_role",
    "apis.responses_items.check_result_kind",
    "rules.fields.check_hint_size",
    "rules.conversation.check_call_id",
    "rules.images.check_content",
    "rules.schema.check_root",
    "rules.tools.check_distinct",
    "rules.tools.check_format",
]


class OtherStatuses(Fault):
    def transform(self, visit, response):
        response.status = {400: 422, 401: 403, 404: 400, 413: 400, 504: 408}.get(response.status, response.status)
        return response


def leaves_room(scenario):
    """It is about something that the documentation does not demand, or about a limit, a key or a status."""
    is_demanded = ledger.bundled()[scenario.covers[0]].requirement.level == "must"
    return not is_demanded or scenario.id.startswith(("limits/", "auth/", "models/", "availability/"))


async def test_a_deployment_with_other_choices_fails_no_case(serve, play, monkeypatch):
    for rule in OUR_CHOICES:
        monkeypatch.setattr(f"wetcheck_server.{rule}", lambda *arguments: None)
    monkeypatch.setattr(Inference, "run_once", lambda self, idempotency_key: self.run())
    # As if it counted neither the root nor a leaf, and measured schemas with spaces in them.
    server = await serve(limits=LimitChanges(schema_depth=18, schema_nodes=257, schema_bytes=16384 - 8))
    server.faults.append(OtherStatuses())
    cases = await play(server, leaves_room)
    assert [(case.id, case.findings, case.note) for case in cases if case.outcome in ("fail", "error", "skipped")] == []
    noted = {finding.requirement for case in cases for finding in case.findings}
    assert {"status.invalid", "wetware.limits.counting", "wetware.replay.key", "wetware.deadline.status"} <= noted
