"""The judge: an exchange goes in, and the requirements that it breaks come out. It does no I/O and knows no profile."""

from conformance.judge.envelope import judge
from conformance.judge.framing import frames
from conformance.judge.run import RunJudge

__all__ = ["RunJudge", "frames", "judge"]
