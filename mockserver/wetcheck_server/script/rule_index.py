"""The rules in their order. Finds the first that matches, and otherwise says which came nearest."""

import asyncio
import heapq
import inspect
from bisect import insort
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from operator import attrgetter

from wetcheck_server.errors import clip, script_error
from wetcheck_server.operators.auto import Answer
from wetcheck_server.script.format import SIDE_APIS
from wetcheck_server.script.matching import REQUEST, Condition, read
from wetcheck_server.script.request import Request
from wetcheck_server.script.rule import Rule
from wetcheck_server.turn import Turn

Fallback = Callable[[Turn], Answer | Awaitable[Answer]]

_LIGHT_WORK = 10**8  # request bytes times regex instructions; more work than this runs on a thread
_BESIDE_REQUEST = ("system", "model", "api")
_POSITION = attrgetter("position")


class RuleIndex:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.limited: list[Rule] = []
        """The rules that have `times`."""
        self.recorded_paths: set[str] = set()
        self._exact: dict[str, dict[object, list[Rule]]] = {}
        self._recorded: dict[tuple[str, ...], dict[tuple[object, ...], list[Rule]]] = {}
        self._inexact: list[Rule] = []
        self._always_answering: dict[frozenset[Condition], Rule] = {}
        self._instructions = 0
        self._inexact_for = lru_cache(maxsize=1024)(self._inexact_passing)

    def add(self, rule: Rule, first: bool = False) -> str | None:
        """Returns a warning if an earlier rule takes every request that this one could answer."""
        rule.position = -len(self.rules) if first else len(self.rules)
        key = next((one for one in rule.conditions if _is_exact(one)), None)
        if rule.conditions and rule.conditions[-1].subject.startswith(REQUEST):
            # Thousands of recorded requests may share their user message, so the rest is part of the key.
            keys = [one for one in rule.conditions[:-1] if one.subject in _BESIDE_REQUEST and _is_exact(one)]
            subjects, values = zip(*((one.subject, one.wanted) for one in [*keys, rule.conditions[-1]]), strict=True)
            bucket = self._recorded.setdefault(subjects, {}).setdefault(values, [])
        elif key is None or (key.subject != "user" and rule.conditions[0].subject == "user"):
            bucket = self._inexact
        else:
            bucket = self._exact.setdefault(key.subject, {}).setdefault(key.wanted, [])
            rule.unindexed = [one for one in rule.conditions if one is not key]
        insort(bucket, rule, key=_POSITION)
        insort(self.rules, rule, key=_POSITION)
        self._inexact_for.cache_clear()
        self.limited += [rule] * (rule.entry.times is not None)
        if rule.entry.recorded:
            self.recorded_paths.add(rule.entry.recorded.path)
        self._instructions += sum(one.regex.programsize for one in rule.conditions if one.regex)
        earlier = None if first else self._shadowing_rule(rule)
        if rule.entry.times is None and rule.entry.probability == 1 and rule.test is None:
            self._always_answering.setdefault(frozenset(rule.conditions), rule)
        return f"{rule.source}: this rule never answers, because {earlier.source} comes first" if earlier else None

    def answer(self, turn: Turn, random: Callable[[], float], otherwise: Fallback | None) -> Answer | Awaitable[Answer]:
        """Without a fallback, a request that no rule matches is a script error."""
        if self._instructions * len(turn.body) < _LIGHT_WORK:
            return self._answer(turn, random, otherwise)
        return self._answer_on_thread(turn, random, otherwise)

    async def _answer_on_thread(self, turn: Turn, random: Callable[[], float], otherwise: Fallback | None) -> Answer:
        # RE2 releases the GIL, so other requests are served meanwhile and the deadline holds.
        answer = await asyncio.to_thread(self._answer, turn, random, otherwise)
        return await answer if inspect.isawaitable(answer) else answer

    def _answer(
        self, turn: Turn, random: Callable[[], float], otherwise: Fallback | None
    ) -> Answer | Awaitable[Answer]:
        request = Request(turn)
        for rule in self._candidates(request):
            if rule.takes(request, random):
                return rule.answer(turn, request)
        if otherwise is None:
            raise script_error(self.explain(request))
        return otherwise(turn)

    def explain(self, request: Request) -> str:
        """Why no rule answers."""
        result = f" and the tool result {clip(request.tool_result)!r}" if request.results else ""
        opening = f"No rule matches the user message {clip(request.user)!r}{result}."
        if request.api in SIDE_APIS:
            opening = f"No rule matches this request to {request.path}."
        if not (rules := [rule for rule in self.rules if rule.serves(request.api)]):
            return f"{opening} The script has no rules{' for it' * bool(self.rules)}."
        nearest = max(rules, key=lambda rule: _mean_similarity(rule, request))
        if causes := [condition.explain(request) for condition in nearest.conditions if not condition.holds(request)]:
            cause = "; ".join(causes[:4])
        elif nearest.used_up:
            cause = f"it is used up (times: {nearest.entry.times})"
        else:
            cause = "its test said no" if nearest.test else f"its probability is {nearest.entry.probability:g}"
        return f"{opening} The nearest is {nearest.source}: {cause}."

    def _candidates(self, request: Request) -> Iterable[Rule]:
        buckets: list[Sequence[Rule]] = []
        for subject, index in tuple(self._exact.items()):
            for value in set(read(subject, request)):
                if value in index:
                    buckets.append(index[value])
        for subjects, recorded in tuple(self._recorded.items()) if self._recorded else ():
            buckets.append(recorded.get(tuple(read(subject, request)[0] for subject in subjects), ()))
        if self._inexact:
            known = buckets and not request.inputs and request.user in self._exact.get("user", ())
            buckets.append(self._inexact_for(request.user) if known else self._inexact)
        return buckets[0] if len(buckets) == 1 else heapq.merge(*buckets, key=_POSITION)

    def _inexact_passing(self, user: str) -> list[Rule]:
        """The inexact rules that this message passes. Cached, so that they do not slow an exact match."""
        return [
            rule for rule in self._inexact if all(one.passes(user) for one in rule.conditions if one.subject == "user")
        ]

    def _shadowing_rule(self, rule: Rule) -> Rule | None:
        """An earlier rule that always answers, and whose conditions are all among this one's."""
        for size in range(3):  # larger subsets would be too many to try
            for some in combinations(rule.conditions[:6], size):
                if (earlier := self._always_answering.get(frozenset(some))) and earlier.covers(rule):
                    return earlier
        same = self._always_answering.get(frozenset(rule.conditions))
        return same if same and same.covers(rule) else None


def _is_exact(condition: Condition) -> bool:
    return condition.test == "equals" and not condition.ignore_case


def _mean_similarity(rule: Rule, request: Request) -> float:
    """The mean similarity of its conditions, where the user message counts three times."""
    weights = [3 if condition.subject == "user" else 1 for condition in rule.conditions]
    similarity = sum(weight * _similarity(one, request) for weight, one in zip(weights, rule.conditions, strict=True))
    return similarity / sum(weights) if weights else 1


def _similarity(condition: Condition, request: Request) -> float:
    if condition.holds(request):
        return 1
    if isinstance(condition.wanted, frozenset):
        got = read(condition.subject, request)[0]
        return 0.9 * len(condition.wanted & got) / len(condition.wanted | got)
    if not isinstance(condition.wanted, str):
        return 0
    wanted = _letter_pairs(condition.wanted[:200])
    values = [_letter_pairs(value[:200]) for value in read(condition.subject, request)[:20]]
    return 0.9 * max((len(wanted & got) / len(wanted | got) for got in values), default=0)


@lru_cache(maxsize=64)
def _letter_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(zip(f" {text.lower()}", f"{text.lower()} ", strict=True))
