"""Sends one prompt in three sizes. The long one must be refused, or be counted and recalled like the short ones.

The two short ones show how many tokens this target makes of a word, and whether its model can repeat codes at all.
"""

import contextlib
import random
import re
from dataclasses import replace
from itertools import cycle, islice

from wetcheck.checks.matching import shown
from wetcheck.judge.judgement import Breach
from wetcheck.judge.prompt_size import MESSAGE, REQUIREMENT, input_tokens
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments.trials import Trials, Words, inconclusive, is_answered, said, with_breach

RECALL = "prompt.recalled"

# Each word with its space is one token, and also four bytes, which is what servers estimate a token to be.
_FILLER = (" the", " old", " dog", " and", " the", " red", " cat", " sat")
_SHARES = (5, 10, 15, 20, 25, 30, 35, 40, 45, 50)
_SHORTER = (256, 16)  # what the long size is divided by
_CODES = 9
_SLOWEST_TOKENS_A_SECOND = 30
# Counts that are estimated or rounded grow a little unevenly.
_LEAST_SHARE_COUNTED = 0.96


def planned(plan: Plan) -> list[Words]:
    codes = {f"code_{n}": f" The code is {random.randrange(10**5, 10**6)}. " for n in range(1, _CODES + 1)}
    return [codes | _filler(size) for size in _sizes(plan)]


def reading_seconds(words: Words) -> float:
    """The time that a prompt with these words may take, on top of the usual timeout."""
    return 2 * len(words.get("filler_50", "").split()) / _SLOWEST_TOKENS_A_SECOND


async def run(trials: Trials) -> list[PlayedRound]:
    plan, played = trials.context.plan, []
    *shorter, long = planned(plan)
    for words in shorter:
        played.append(await trials.play(trials.case, words))
        if not is_answered(played[-1]):
            return [*played[:-1], inconclusive(played[-1], "even a short form of the prompt got no reply")]
    sample = played[-1]
    is_slow = sample.trace.seconds * _SHORTER[-1] > plan.timeouts[0] / 2
    last = await _play_long(trials, long, is_slow)
    if not is_answered(last):
        is_limited = last.trace.response.status == 429
        return [*played, inconclusive(last, "the long prompt is over the key's rate") if is_limited else last]
    expected, counted = _expected_tokens(played, last), input_tokens(last.checked.reply)
    if 0 < counted < expected * _LEAST_SHARE_COUNTED:
        required, got = f"a refusal, or about {expected:,} input tokens", f"status 200 and {counted:,} tokens"
        breach = Breach(REQUIREMENT, MESSAGE, required=required, got=got)
        return [*played, with_breach(last, breach)]
    # A scripted operator reads nothing. What the console shows has been compared with the request.
    codes = {} if plan.scripted else _codes_in(last, long)
    can_recall = bool(codes) and not _missing(codes, sample)
    missing = _missing(codes, last)
    if can_recall and 0 < len(missing) < len(codes):
        return [*played, last, await _ask_for_one(trials, long, codes, missing[len(missing) // 2], is_slow)]
    is_shown = (counted and expected) or (codes and not missing) or trials.context.facts.sees_requests
    return [*played, last if is_shown else inconclusive(last, "neither the usage nor the answer shows what was read")]


async def _play_long(trials: Trials, words: Words, is_slow: bool) -> PlayedRound:
    """A slow target reads it alone, because other requests would time out behind it."""
    async with trials.context.pacer.alone() if is_slow else contextlib.nullcontext():
        played = await trials.play(trials.case, words)
    if played.trace.response.ending != "timeout" or trials.context.plan.scripted:
        return played
    disposition = replace(played.checked.disposition, stop="", inconclusive=played.trace.problem)
    return replace(played, checked=replace(played.checked, disposition=disposition))


async def _ask_for_one(trials: Trials, words: Words, codes: Words, name: str, is_slow: bool) -> PlayedRound:
    """A model may lose one code among many. It should not lose the only one."""
    played = await _play_long(trials, words | {other: " " for other in codes if other != name}, is_slow)
    if not is_answered(played) or codes[name] in said(played):
        return played
    body = played.trace.exchange.request.body
    place = f"the code at {body.index(codes[name].encode()) / len(body):.0%} of the request"
    message = "a part of the long prompt seems unread: twice the model misses a code there, and it finds the others"
    breach = Breach(RECALL, message, required=f"{codes[name]}, {place}", got=shown(said(played).strip()[:160]))
    return with_breach(played, breach)


def _sizes(plan: Plan) -> list[int]:
    return [*(plan.prompt_tokens // divisor for divisor in _SHORTER), plan.prompt_tokens]


def _filler(size: int) -> Words:
    return {f"filler_{share}": "".join(islice(cycle(_FILLER), size * share // 100 + 1)) for share in _SHARES}


def _expected_tokens(shorter: list[PlayedRound], long: PlayedRound) -> int:
    """0 if the target's counts do not grow with the prompt."""
    small, medium, large = (len(each.trace.exchange.request.body) for each in (*shorter, long))
    first, second = (input_tokens(each.checked.reply) for each in shorter)
    if not 0 < first < second or medium <= small:
        return 0
    # Each count may be rounded by one token, and the long size multiplies that.
    return second + (second - first - 2) * (large - medium) // (medium - small)


def _codes_in(played: PlayedRound, words: Words) -> Words:
    """By placeholder. A scenario need not use them all."""
    codes = {name: re.sub(r"\D", "", text) for name, text in words.items() if name.startswith("code_")}
    return {name: code for name, code in codes.items() if code.encode() in played.trace.exchange.request.body}


def _missing(codes: Words, played: PlayedRound) -> list[str]:
    return [name for name, code in codes.items() if code not in said(played)]
