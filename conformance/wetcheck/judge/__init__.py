"""The judge: an exchange goes in, and the requirements that it breaks come out. It does no I/O and knows no profile."""

from wetcheck.judge.framing import frames
from wetcheck.judge.http_response import judge
from wetcheck.judge.run import repeated_ids

__all__ = ["frames", "judge", "repeated_ids"]
