"""What we learn as the upstream while a round is played."""

from dataclasses import dataclass, field

from wetcheck.catalog.language import Json
from wetcheck.checks.deltas import Kind
from wetcheck.operators.transcript import Transcript


@dataclass(frozen=True)
class HeldBack:
    """Content that had not reached the caller when we stopped waiting for it."""

    kind: Kind
    sent: str
    received: str


@dataclass
class Observations:
    planned: Json  # the scenario's `upstream` block, with its values filled in
    transcript: Transcript | None = None  # of the last request that the upstream was shown
    refused: list[Transcript] = field(default_factory=list)  # requests that the upstream found invalid
    held_back: HeldBack | None = None
    is_head_held: bool = False  # the upstream had sent its first event, and the caller had no status
    is_too_slow: bool = False  # a plain request got no answer either, so what we missed may only have been late
    left_waiting: bool = False  # the upstream's response had ended, and the caller's did not
