"""The facts that a round is checked on."""

from dataclasses import dataclass, field

from wetcheck.catalog.language import Expect, Json
from wetcheck.catalog.scenarios import Round, Scenario, allows
from wetcheck.checks.observations import Observations
from wetcheck.drivers.driver import View
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Response
from wetcheck.operators import Seen
from wetcheck.outcome.grading import Grader
from wetcheck.planning.target import Target

BUSY = (429, 503, 529)
# An offline or full target must fail a request within this time.
AT_ONCE_SECONDS = 3.0


@dataclass(frozen=True)
class RunFacts:
    """What is the same for every round of a run."""

    target: Target
    grader: Grader
    limits: dict[str, int]
    mode: str  # the value of --operator
    scripted: bool  # whether the operator submits what the scenario says
    sees_requests: bool  # whether we can read the requests in the operator's console


@dataclass(frozen=True)
class Submitted:
    """One reply that the operator gave to the console."""

    content: Json
    must_be_rejected: bool
    rejection: str | None  # the console's reason, or None if it accepted the reply
    received_before: Response | None = None  # if the operator waited first: what the caller had received by then


@dataclass
class Attempt:
    """One sending of a round's request, and what happened to it. A busy target makes a round take several."""

    case_id: str
    scenario: Scenario
    round_: Round
    outgoing: Outgoing
    submissions: list[Json]  # what the operator is to submit
    expects: list[Expect]  # the round's expectations for this API, with their placeholders filled in
    trace: Trace
    view: View | None = None
    seen: list[Seen] = field(default_factory=list)
    submitted: list[Submitted] = field(default_factory=list)
    has_more_tokens: bool = False  # whether it is sent again, because our token cap cut the first reply off
    observations: Observations | None = None  # if the round has an `upstream` block
    hung_up: bool = False  # whether we closed the connection before the response ended

    @property
    def requirement(self) -> str:
        """The requirement that a breach counts against, unless the check names another."""
        return self.scenario.covers[0]

    @property
    def wants_operator(self) -> bool:
        return self.round_.wants_operator(self.outgoing.api)

    @property
    def could_reach_operator(self) -> bool:
        """Whether it would, if the target accepted it."""
        return self.round_.is_inference(self.outgoing.api)

    @property
    def must_fail(self) -> bool:
        return self.round_.fails(self.outgoing.api)

    @property
    def accepted_submission(self) -> Json | None:
        return next((each.content for each in self.submitted if each.rejection is None), None)

    @property
    def found_target_busy(self) -> bool:
        if self.round_.upstream_fails:
            return False  # a gateway may rest its upstream after each failure, and waiting for all would take long
        status, expect = self.trace.response.status, self.round_.status_expect(self.outgoing.api)
        return status in BUSY and not (expect and allows(expect, status)) and self.accepted_submission is None

    @property
    def failed_late(self) -> bool:
        """Whether a target that we made offline or full kept the request waiting before it said so."""
        is_late = self.trace.response.status in (429, 503) and self.trace.seconds > AT_ONCE_SECONDS
        return is_late and bool(self.scenario.entry.given) and not self.found_target_busy
