"""What can only be judged across the exchanges of a run."""

from wetcheck.judge.breach_log import BreachLog, Words
from wetcheck.judge.judgement import Breach, Judgement


class RunJudge:
    def __init__(self) -> None:
        self._ids: set[str] = set()

    def judge(self, judgement: Judgement, replay: bool = False) -> list[Breach]:
        """`replay`: the request repeats an earlier one under the same idempotency key, so its ids may too."""
        log = BreachLog()
        for identity in () if replay else judgement.reply.ids:
            if identity in self._ids:
                log.add("ids.unique", "an earlier reply had the same id", "", Words("a new id"), identity)
        self._ids.update(judgement.reply.ids)
        return log.breaches
