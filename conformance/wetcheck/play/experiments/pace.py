"""Tells a stream that is held back from a model that is slow to begin.

A wait for the model is as long for a short reply as for a long one. A wait for held text grows with the reply.
"""

from dataclasses import replace

from wetcheck.catalog.cases import Case
from wetcheck.checks.arrival import Silence, is_spread_out, longest_silence, suspicious_silence
from wetcheck.judge.judgement import Breach
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments.trials import Trials, inconclusive, is_answered, with_breach

REQUIREMENT = "stream.as-written"

_SHORT_TOKENS = 4
_SHORT_TOKENS_ON = {"responses": 16}  # OpenAI takes no less
# A wait of this length may have been spent in the target's queue, behind our other cases.
_QUEUE_SECONDS = 1.0
# Chance can pass for a stream that is replayed late more easily than for one that comes in a burst.
_PAIRS_FOR_A_BURST, _PAIRS_FOR_A_LATE_START = 2, 4
_TOO_FAST = "the model writes too fast, or too little, to show whether its stream is held back"


async def run(trials: Trials) -> list[PlayedRound]:
    first = await trials.play(trials.case, {})
    if not is_answered(first):
        return [inconclusive(first, "no reply came")]
    played, silence = [first], _suspicious(first)
    if silence and await _needs_a_closer_look(trials, silence, played):
        async with trials.context.pacer.alone():
            if await _confirm(trials, silence, played):
                return played
    return played if is_spread_out(first.trace.response) else [inconclusive(first, _TOO_FAST), *played[1:]]


async def _needs_a_closer_look(trials: Trials, silence: Silence, played: list[PlayedRound]) -> bool:
    """Most waits at the start are the model's own. One short reply shows that, without stopping the other cases."""
    if not silence.is_at_start:
        return True
    usual = await _usual_wait(trials, silence, played)
    return usual is not None and (silence.exceeds(usual) or usual > _QUEUE_SECONDS)


async def _confirm(trials: Trials, first: Silence, played: list[PlayedRound]) -> bool:
    """Repeats the pair with no other case in flight. Every long reply must wait longer than every short one."""
    silences, waits = [], []
    for _ in range(_PAIRS_FOR_A_BURST if first.ends_in_burst else _PAIRS_FOR_A_LATE_START):
        played.append(await trials.play(trials.case, {}))
        place, silence = len(played) - 1, _suspicious(played[-1])
        if not silence or (usual := await _usual_wait(trials, silence, played)) is None:
            return False
        silences.append(silence)
        waits.append(usual)
        if not all(each.exceeds(max(waits)) for each in silences):
            return False
    required = f"text as it is written; a reply of a few tokens waits {max(waits):.2f} s"
    breach = Breach(REQUIREMENT, "the stream is held back", required=required, got=str(silences[-1]))
    played[place] = with_breach(played[place], breach)
    return True


def _suspicious(played: PlayedRound) -> Silence | None:
    return suspicious_silence(played.trace.response, played.checked.reply) if is_answered(played) else None


async def _usual_wait(trials: Trials, silence: Silence, played: list[PlayedRound]) -> float | None:
    """Plays the short reply. None if it has no text, as when the model thinks unseen."""
    played.append(await trials.play(_shortened(trials.case), {}))
    return longest_silence(played[-1].trace.response, at_start=silence.is_at_start)


def _shortened(case: Case) -> Case:
    round_ = case.scenario.rounds[0]
    # Messages allows thinking only with room for a thousand tokens.
    send = round_.send | {"max_tokens": _SHORT_TOKENS_ON.get(case.api, _SHORT_TOKENS), "omit": ["thinking"]}
    return replace(case, scenario=replace(case.scenario, rounds=[replace(round_, send=send)]))
