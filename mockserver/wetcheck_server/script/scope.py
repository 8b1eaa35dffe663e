"""One script with its own use counts, presence and journal."""

import random
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from wetcheck_io.errors import InputError
from wetcheck_server.errors import unavailable
from wetcheck_server.operators.auto import Answer, AutoOperator, Operator
from wetcheck_server.script.journal import Journal
from wetcheck_server.script.loading import Loaded
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.turn import Turn

if TYPE_CHECKING:
    from wetcheck_server.script.recorder import Recorder


class Host(NamedTuple):
    """What the recorder needs of the program around it: where to report, and its environment variables."""

    tell: Callable[[str], None]
    getenv: Callable[[str], str | None]


class Scope:
    """`console` is the desk, where the server has a console."""

    def __init__(self, console: Operator | None, host: Host) -> None:
        self.rule_index = RuleIndex()
        self.journal = Journal()
        self.otherwise: Operator | None = None
        self.online = True
        self._random = random.Random()
        self._seed: int | None = None
        self._console = console
        self._host = host

    def load(self, loaded: Loaded, *, replace: bool = False, first: bool = False) -> list[str]:
        """Adds a script's rules, or puts them in place of all others. Returns warnings; a Mistake changes nothing."""
        script = loaded.script
        otherwise: Operator | None = self._recorder(loaded) or (AutoOperator() if script.otherwise == "auto" else None)
        if script.otherwise == "console" and not (otherwise := self._console):
            raise InputError(f"{loaded.place(('otherwise',))}: `otherwise: console` needs `wetcheck serve --console`")
        rule_index = RuleIndex() if replace else self.rule_index
        warnings = [rule_index.add(rule, first) for rule in (reversed(loaded.rules) if first else loaded.rules)]
        self.rule_index = rule_index
        if replace or otherwise:
            self.otherwise = otherwise
        if replace or script.seed is not None:
            self.seed(script.seed)
        return [warning for warning in warnings if warning]

    def seed(self, seed: int | None) -> None:
        self._seed = seed
        self._random.seed(seed)

    def rewind(self) -> None:
        """Gives every rule its uses back, and starts the random numbers again."""
        self.seed(self._seed)
        for rule in self.rule_index.rules:
            rule.uses = 0

    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        if not self.online:
            raise unavailable(turn.model)
        return self.rule_index.answer(turn, self._random.random, self.otherwise.answer if self.otherwise else None)

    def _recorder(self, loaded: Loaded) -> "Recorder | None":
        if loaded.script.record is None:
            return None
        from wetcheck_server.script.recorder import Recorder

        try:
            return Recorder(loaded.script.record, loaded.folder, self._host.tell, self._host.getenv)
        except InputError as mistake:
            raise InputError(f"{loaded.place(('record',))}: {mistake}") from None
