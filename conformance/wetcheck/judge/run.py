"""Checks that need all the exchanges of a run."""

from collections.abc import Container

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.judgement import Breach, Reply


def repeated_ids(reply: Reply, earlier_ids: Container[str]) -> list[Breach]:
    log = BreachLog()
    for identity in reply.ids:
        if identity in earlier_ids:
            log.add("ids.unique", "an earlier reply had the same id", "", Description("a new id"), identity)
    return log.breaches
