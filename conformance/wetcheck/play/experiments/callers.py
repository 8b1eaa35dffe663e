"""Each caller asks for a code of its own. No reply may hold another caller's code.

One caller finishes while a second hangs up, and then the others ask at once.
"""

import asyncio
import random
import re
from collections.abc import Collection
from dataclasses import replace

from wetcheck.catalog.cases import Case
from wetcheck.catalog.drivers import RAW
from wetcheck.judge.judgement import Breach
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments.trials import Trials, Words, inconclusive, said, with_breach, with_round

REQUIREMENT = "callers.apart"
CALLERS = 6

# No word is made of these. Each caller gets other letters, so that a model which garbles its code writes no other.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 12
_CODE = re.compile(f"[{_LETTERS}]{{{_CODE_LENGTH},}}")
# A crossed delta holds only a piece of a code.
_PIECE_LENGTH = 4


def planned(plan: Plan) -> list[Words]:
    letters = random.sample(_LETTERS, len(_LETTERS))
    return [{"code": "".join(random.choices(letters[caller::CALLERS], k=_CODE_LENGTH))} for caller in range(CALLERS)]


async def run(trials: Trials) -> list[PlayedRound]:
    callers = planned(trials.context.plan)
    codes = [words["code"] for words in callers]
    trials.context.codes.update(codes)
    first, leaver, *others = callers
    leaving = trials.case if trials.context.plan.scripted else _hanging_up(trials.case)
    played = await _at_once(trials, [(trials.case, first), (leaving, leaver)])
    played += await _at_once(trials, [(trials.case, words) for words in others])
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
    for code in (piece for run in _CODE.findall(text) for piece in _pieces(run, _CODE_LENGTH)):
        if code in codes and code.encode() not in played.trace.exchange.request.body:
            return with_breach(played, _breach(text, code))
    return played


async def _at_once(trials: Trials, requests: list[tuple[Case, Words]]) -> list[PlayedRound]:
    tasks = [asyncio.ensure_future(trials.play(case, words)) for case, words in requests]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _hanging_up(case: Case) -> Case:
    """For a model. An operator submits a reply whole, so there is no middle to leave in."""
    return replace(with_round(case, {}, operator="caller-hangs-up"), via=RAW, client="sync")


def _pieces(code: str, length: int = _PIECE_LENGTH) -> list[str]:
    return [code[start : start + length] for start in range(len(code) - length + 1)]


def _breach(text: str, found: str) -> Breach:
    near = " ".join(text[max(0, text.index(found) - 30) :][:100].split())
    message = "the response holds words that only another caller sent"
    return Breach(REQUIREMENT, message, required="this caller's own words", got=f'{found} in "{near}"')
