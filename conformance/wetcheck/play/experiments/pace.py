"""Tells a stream that is held back from a model that is slow to begin.

A wait for the model is as long for a short reply as for a long one. A wait for held text grows with the reply.
"""

from dataclasses import replace

from wetcheck.catalog.cases import Case
from wetcheck.checks.arrival import Silence, block_size, is_spread_out, longest_silence, suspicious_silence
from wetcheck.judge.judgement import Breach
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments.trials import Trials, inconclusive, is_answered, with_breach, with_round

REQUIREMENT = "stream.as-written"

_SHORT_TOKENS = 4
_SHORT_TOKENS_ON = {"responses": 16}  # OpenAI takes no less
# A wait of this length may have been spent in the target's queue, behind our other cases.
_QUEUE_SECONDS = 1.0
# Chance can pass for a stream that is replayed late more easily than for one that comes in a burst.
_PAIRS_FOR_A_BURST, _PAIRS_FOR_A_LATE_START = 2, 4
# A fast model reaches the usual token cap too soon for a held part to show. It is asked again, with a higher cap.
_LONG_ENOUGH_SECONDS, _LONG_TOKENS = 2.0, 512
_HELD = "the stream is held back"
_TOO_FAST = "the model writes too fast, or too little, to show whether its stream is held back"


async def run(trials: Trials) -> list[PlayedRound]:
    first = await trials.play(trials.case, {})
    if not is_answered(first):
        return [inconclusive(first, "no reply came")]
    if first.checked.reply.finish == "length" and first.trace.seconds < _LONG_ENOUGH_SECONDS:
        longer = replace(trials, case=with_round(trials.case, {"max_tokens": _LONG_TOKENS}))
        if is_answered(again := await longer.play(longer.case, {})):
            return [first, *await _judge(longer, again)]
    return await _judge(trials, first)


async def _judge(trials: Trials, first: PlayedRound) -> list[PlayedRound]:
    played, silence = [first], _suspicious(first)
    if block_size(first.trace.response):
        played.append(await trials.play(trials.case, {}))
        if size := block_size(played[-1].trace.response):
            required, got = "text as it is written", f"blocks of {size:,} bytes, which end inside events"
            return [first, with_breach(played[-1], Breach(REQUIREMENT, _HELD, required=required, got=got))]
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
    breach = Breach(REQUIREMENT, _HELD, required=required, got=str(silences[-1]))
    played[place] = with_breach(played[place], breach)
    return True


def _suspicious(played: PlayedRound) -> Silence | None:
    return suspicious_silence(played.trace.response, played.checked.reply) if is_answered(played) else None


async def _usual_wait(trials: Trials, silence: Silence, played: list[PlayedRound]) -> float | None:
    """Plays the short reply. None if it has no text, as when the model thinks unseen."""
    played.append(await trials.play(_shortened(trials.case), {}))
    return longest_silence(played[-1].trace.response, at_start=silence.is_at_start)


def _shortened(case: Case) -> Case:
    # Messages allows thinking only with room for a thousand tokens.
    return with_round(case, {"max_tokens": _SHORT_TOKENS_ON.get(case.api, _SHORT_TOKENS), "omit": ["thinking"]})
