"""Several callers ask at once, each for a code of its own. No reply may hold another caller's code."""

import asyncio
import random
import re
from collections.abc import Collection

from wetcheck.judge.judgement import Breach
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments.trials import Trials, Words, inconclusive, said, with_breach

REQUIREMENT = "callers.apart"
CALLERS = 4

# No word is made of these. Each caller gets other letters, so that a model which garbles its code writes no other.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 12
_CODE = re.compile(f"(?=([{_LETTERS}]{{{_CODE_LENGTH}}}))")
# A crossed delta holds only a piece of a code.
_PIECE_LENGTH = 4


def planned(plan: Plan) -> list[Words]:
    letters = random.sample(_LETTERS, len(_LETTERS))
    return [{"code": "".join(random.choices(letters[caller::CALLERS], k=_CODE_LENGTH))} for caller in range(CALLERS)]


async def run(trials: Trials) -> list[PlayedRound]:
    callers = planned(trials.context.plan)
    codes = [words["code"] for words in callers]
    trials.context.codes.update(codes)
    tasks = [asyncio.ensure_future(trials.play(trials.case, words)) for words in callers]
    try:
        played = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    for index, each in enumerate(played):
        text = said(each)
        if piece := next((p for code in codes if code != codes[index] for p in _pieces(code) if p in text), None):
            played[index] = with_breach(each, _breach(text, piece))
    if not any(piece in said(each) for code, each in zip(codes, played, strict=True) for piece in _pieces(code)):
        played[-1] = inconclusive(played[-1], "the model repeated no caller's code, so a mix-up would not show")
    return played


def with_stray_codes(played: PlayedRound, codes: Collection[str]) -> PlayedRound:
    """For any round of the run: a cache may give a caller's words to a request that comes much later."""
    text = f"{said(played)}\n{played.trace.response.body.decode(errors='replace')}" if codes else ""
    for code in _CODE.findall(text):
        if code in codes and code.encode() not in played.trace.exchange.request.body:
            return with_breach(played, _breach(text, code))
    return played


def _pieces(code: str) -> list[str]:
    return [code[start : start + _PIECE_LENGTH] for start in range(len(code) - _PIECE_LENGTH + 1)]


def _breach(text: str, found: str) -> Breach:
    near = " ".join(text[max(0, text.index(found) - 30) :][:100].split())
    message = "the response holds words that only another caller sent"
    return Breach(REQUIREMENT, message, required="this caller's own words", got=f'{found} in "{near}"')
