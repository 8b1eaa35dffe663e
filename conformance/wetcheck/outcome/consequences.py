"""Links the findings of one exchange, where one of them only follows from another."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from wetcheck.results import HARMS, Finding

# These say that a client library could not read a reply. They come only through that library, so they take the
# cause of the fault on the wire. A run over raw HTTP then has the same causes.
_OF_A_CLIENT = ("sdk.", "client.")


def link(findings: Sequence[Finding]) -> None:
    for finding in findings:
        others = [other for other in findings if other.exchange == finding.exchange and other is not finding]
        if origins := [other for other in others if _explains(other, finding)]:
            origin = min(origins, key=lambda other: HARMS.index(other.harm))
            finding.cause, finding.follows = origin.cause, True


def _explains(origin: Finding, finding: Finding) -> bool:
    if origin.follows or origin.requirement.startswith(_OF_A_CLIENT):
        return False
    if finding.requirement.startswith(_OF_A_CLIENT):
        return origin.harm in ("breaks", "corrupts")
    return fnmatchcase(finding.requirement, "errors.no-5xx") and origin.where == "status"
