"""Follows a table of states through the events of a stream."""

from wetcheck.judge.breach_log import BreachLog, Description, one_of

# State, then event, then next state. The states stand in the order in which they are passed.
Table = dict[str, dict[str, str]]


class StateMachine:
    def __init__(self, table: Table, subject: str) -> None:
        self._table, self._subject = table, subject
        self.state = next(iter(table))

    def advance(self, event: str, log: BreachLog, requirement: str) -> bool:
        """Whether to act on the event.

        An early event moves the machine on, and a late one is ignored, so that one fault is one breach.
        """
        if target := self._table[self.state].get(event):
            self.state = target
            return True
        states = list(self._table)
        later = (self._table[state].get(event) for state in states[states.index(self.state) + 1 :])
        target = next(filter(None, later), None)
        fault = "comes too early" if target else "comes twice or too late"
        log.add(requirement, f"{event} {fault} for {self._subject}", "", self.awaited(), Description(event))
        self.state = target or self.state
        return target is not None

    def awaited(self) -> Description:
        return one_of(event for event, target in self._table[self.state].items() if target != "failed")
