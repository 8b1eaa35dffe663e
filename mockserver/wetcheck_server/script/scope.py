"""One script with its own use counts, presence and journal."""

import random
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from wetcheck_io.errors import InputError
from wetcheck_server.errors import unavailable
from wetcheck_server.operators.auto import TO_PERSON, Answer, AutoOperator, Operator
from wetcheck_server.script.format import SIDE_APIS
from wetcheck_server.script.journal import Journal
from wetcheck_server.script.loading import LoadedScript
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.turn import Turn

if TYPE_CHECKING:
    from wetcheck_server.script.recorder import Recorder


class RecorderHooks(NamedTuple):
    """How a recorder reports warnings and reads environment variables. The command and the mock differ in both."""

    notify: Callable[[str], None]
    getenv: Callable[[str], str | None]


class Scope:
    """`console` takes the requests of `otherwise: console`. It is None if the server has no console."""

    def __init__(self, console: Operator | None, recorder_hooks: RecorderHooks) -> None:
        self.rule_index = RuleIndex()
        self.journal = Journal()
        self.otherwise: Operator | None = None
        self.online = True
        self._recorder: Recorder | None = None
        self._random = random.Random()
        self._seed: int | None = None
        self._console = console
        self._recorder_hooks = recorder_hooks

    def load(self, loaded: LoadedScript, *, replace: bool = False, first: bool = False) -> list[str]:
        """Adds a script's rules, or replaces all rules. Returns warnings; an InputError changes nothing."""
        script = loaded.script
        recorder = self._new_recorder(loaded)
        otherwise: Operator | None = recorder or (AutoOperator() if script.otherwise == "auto" else None)
        if script.otherwise == "console" and not (otherwise := self._console):
            raise InputError(f"{loaded.place(('otherwise',))}: `otherwise: console` needs `wetcheck serve --console`")
        rule_index = RuleIndex() if replace else self.rule_index
        warnings = [rule_index.add(rule, first) for rule in (reversed(loaded.rules) if first else loaded.rules)]
        self.rule_index = rule_index
        if replace or otherwise:
            self.otherwise, self._recorder = otherwise, recorder
        if replace or script.seed is not None:
            self.seed(script.seed)
        return [*loaded.warnings, *filter(None, warnings)]

    def seed(self, seed: int | None) -> None:
        self._seed = seed
        self._random.seed(seed)

    def rewind(self) -> None:
        """Gives every rule its uses back, and starts the random numbers again."""
        self.seed(self._seed)
        for rule in self.rule_index.rules:
            rule.uses = 0
        if self._recorder:
            self._recorder.rewind()

    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        otherwise, api = self.otherwise, turn.format.name
        if api in SIDE_APIS and not self._recorder:
            # The persona answers, except beside recorded ones: its vectors would not fit them.
            otherwise = None if turn.format.path in self.rule_index.recorded_paths and not otherwise else TO_PERSON
        if not self.online and api != "count_tokens":
            raise unavailable(turn.model)
        return self.rule_index.answer(turn, self._random.random, otherwise.answer if otherwise else None)

    def _new_recorder(self, loaded: LoadedScript) -> "Recorder | None":
        if loaded.script.record is None:
            return None
        from wetcheck_server.script.recorder import Recorder

        try:
            return Recorder(
                loaded.script.record, loaded.folder, self._recorder_hooks.notify, self._recorder_hooks.getenv
            )
        except InputError as error:
            raise InputError(f"{loaded.place(('record',))}: {error}") from None
