"""A state machine over presence, capacity and replay.

A walk through it becomes a scenario in which each round expects what the machine predicts. So Hypothesis shrinks the
walk, and the harness can play it again from a file.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from hypothesis import strategies as st

from wetcheck.catalog.language import Json
from wetcheck.exchange import Api

# `one-slot` is online with a slot free. With only one slot, a slot that is never freed makes the next round fail.
State = Literal["one-slot", "offline", "full", "lease-expired"]
Answer = Literal["text", "call", "hang-up"]

_REFUSALS = {
    "offline": ("wetware.offline", 503),
    "lease-expired": ("wetware.offline.lease", 503),
    "full": ("wetware.capacity", 429),
}


class Move(NamedTuple):
    """The target is put in a state, and one request is sent."""

    state: State
    answer: Answer
    idempotency_key: int | None = None
    other_body: bool = False


@dataclass
class Machine:
    state: State = "one-slot"
    rounds: list[Json] = field(default_factory=list)
    # By idempotency key: which body it came with, and the reply.
    answered: dict[int, tuple[bool, Json]] = field(default_factory=dict)

    def make(self, move: Move) -> None:
        # Whether a request whose caller left can be replayed depends on timing.
        key = None if move.answer == "hang-up" else move.idempotency_key
        send = {
            "system": "Be thorough." if move.other_body else "Be brief.",
            "headers": {"idempotency-key": key and f"{{marker}}-{key}"},
        }
        change = {} if move.state == self.state else {"given": move.state}
        self.state = move.state
        self.rounds.append(change | {"send": send} | self._prediction(move, key))

    def _prediction(self, move: Move, key: int | None) -> Json:
        if key is not None and key in self.answered:
            other_body, reply = self.answered[key]
            if other_body == move.other_body:
                return {"operator": "unseen", "expect": {"for": "wetware.replay.key", "status": 200, **reply}}
            return {"operator": "unseen", "expect": {"for": "wetware.replay.conflict", "status": 409}}
        if self.state in _REFUSALS:
            requirement, status = _REFUSALS[self.state]
            return {"operator": "unseen", "expect": {"for": requirement, "status": status}}
        if move.answer == "hang-up":
            return {"operator": "caller-hangs-up"}
        words = f"Reply {len(self.rounds) + 1}"
        call = {"name": "get_weather", "arguments": {"city": words}}
        reply = {"text": words} if move.answer == "text" else {"calls": [call]}
        if key is not None:
            self.answered[key] = (move.other_body, reply)
        return {"operator": [reply]}


def scenario(moves: list[Move]) -> Json:
    machine = Machine()
    for move in moves:
        machine.make(move)
    first, *later = machine.rounds
    first["send"] |= {"user": "What is the weather?", "tools": ["get_weather"]}
    return {"covers": ["wetware.available.waits"], "given": "one-slot", **first, "then": later}


def walks(api: Api, replays: bool, hangs_up: bool) -> st.SearchStrategy[Json]:
    """The documentation is silent on replay and hanging up, so they are tried only if the target must support them."""
    moves = st.builds(
        Move,
        st.just("one-slot") | st.sampled_from(get_args(State)),
        st.sampled_from(["text", "call", "hang-up"] if hangs_up else ["text", "call"]),
        st.sampled_from([None, 1, 2] if replays else [None]),
        st.booleans(),
    )
    return st.lists(moves, min_size=1, max_size=10).map(scenario)
