"""MockServer: a scripted server that a test starts, gives rules and inspects."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

import msgspec

from wetcheck.mock import background
from wetcheck.mock.rules import Conditions, RuleBuilder, Test, Text
from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable
from wetcheck_server.script import loading
from wetcheck_server.script.journal import LoggedRequest
from wetcheck_server.script.rule import Rule
from wetcheck_server.script.scope import RecorderHooks
from wetcheck_server.script.scope_router import ScopeRouter
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings

Source = str | os.PathLike[str] | Mapping[str, Any]


class ScriptFailure(AssertionError):
    """A request matched no rule, or its rule could not give the reply."""


class MockServer(RuleBuilder):
    """A scripted server on a free loopback port. `reply`, `template`, `call` and `error` answer any request.

    As a context manager it points the SDKs' environment variables at itself, unless `environment` is false, and
    raises ScriptFailure at the end if the script could not answer a request. `settings` are those of
    `wetcheck serve --config`: models, keys, rate, capacity, deadline and limits.
    """

    def __init__(
        self,
        script: Source | None = None,
        *,
        persona: str = "vendors",
        seed: int | None = None,
        clock: int | None = None,
        environment: bool = True,
        **settings: Any,
    ) -> None:
        super().__init__(self._add_rule, {}, None)
        if unknown := settings.keys() - {"models", "keys", "rate", "capacity", "deadline", "limits", "port"}:
            raise InputError(f"MockServer has no setting `{min(unknown)}`")
        try:
            checked = msgspec.convert({**settings, "persona": persona}, Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"MockServer: {error}") from None
        self._server = Server(checked)
        self.api_key = checked.keys[0].key if checked.keys else EXAMPLE_KEY
        self._router = ScopeRouter(self._server, RecorderHooks(_warn, self._getenv))
        self._scope = self._router.main
        self._server.observers.append(self._router.log)
        self._sets_environment = environment
        self._saved_environment: dict[str, str | None] = {}
        self._running = False
        if script is not None:
            self.load(script)
        self._seeding = {"seed": seed, "clock": clock}
        self.load(self._seeding)

    def when(self, user: Text | Test | None = None, **conditions: Unpack[Conditions]) -> RuleBuilder:
        """`user` is the last user message, or any test of the request. Bare text is an exact match."""
        if user is None or callable(user):
            return RuleBuilder(self._add_rule, conditions, user)
        return RuleBuilder(self._add_rule, {"user": user, **conditions}, None)

    def load(self, script: Source, *, first: bool = False) -> None:
        """Adds the rules of a script: a path, a mapping, or YAML text (any string of more than one line)."""
        if isinstance(script, Mapping):
            loaded = loading.from_value("script", script)
        elif isinstance(script, str) and "\n" in script:
            loaded = loading.from_text("script", script)
        else:
            loaded = loading.from_file(Path(script))
        for warning in self._router.load(self._scope, loaded, first=first):
            _warn(warning)

    def record(self, file: str | os.PathLike[str], upstream: str, **options: str | Sequence[str] | bool) -> None:
        """Answers from `file`, and adds to it what `upstream` says to the rest. The options are those of `record`."""
        self.load({"record": {"file": os.fspath(file), "upstream": upstream, **options}})

    @property
    def url(self) -> str:
        """The root, which the Anthropic and Ollama SDKs take."""
        if not self._running:
            raise RuntimeError("The mock is not running; use it in a `with` block, or call start().")
        return self._server.url

    @property
    def openai_url(self) -> str:
        return f"{self.url}/v1"

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point the SDKs at this mock; pass them to a child process."""
        # Lower case wins where both are set.
        unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        return {
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), self.openai_url),
            **dict.fromkeys(
                ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "OLLAMA_HOST", "AZURE_OPENAI_ENDPOINT"), self.url
            ),
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY"), self.api_key),
            **dict.fromkeys(
                ("no_proxy", "NO_PROXY"), "*" if unproxied == "*" else f"{unproxied},127.0.0.1".lstrip(",")
            ),
        }

    @property
    def online(self) -> bool:
        """Set it to False, and every valid request gets 503."""
        return self._scope.online

    @online.setter
    def online(self, online: bool) -> None:
        self._scope.online = online

    @property
    def requests(self) -> list[LoggedRequest]:
        """The latest requests, refused ones too, in the order of their answers."""
        return self._scope.journal.requests()

    @property
    def rules(self) -> list[Rule]:
        return list(self._scope.rule_index.rules)

    def clear_requests(self) -> None:
        """Forgets the requests, and any failures among them. The rules and their uses stay."""
        self._scope.journal.clear()

    def reset(self) -> None:
        """Forgets the rules, the requests and what was stored, and goes online, for a mock that several tests share."""
        self._router.load(self._scope, loading.from_value("script", self._seeding), replace=True)
        self._server.forget()
        self.clear_requests()
        self.online = True

    def verify(self, pending: BaseException | None = None) -> None:
        """Raises ScriptFailure if the script has failed to answer a request since the last call.

        Where an exception is `pending`, the failure is noted on that instead.
        """
        __tracebackhide__ = True
        journal = self._scope.journal
        script_errors, count = journal.script_errors, journal.script_error_count
        journal.script_errors, journal.script_error_count = [], 0
        if script_errors:
            lines = dict.fromkeys(f"\n  {printable(error.message)}" for error in script_errors)
            heading = f"The script could not answer {count} request{'s' * (count > 1)}:"
            if pending is None:
                raise ScriptFailure(heading + "".join(lines)) from script_errors[0].__cause__
            pending.add_note(heading + "".join(lines))

    def start(self) -> Self:
        if self._running:
            return self
        background.run(self._server.start())
        self._running = True
        if self._sets_environment:
            # A real token would be sent beside our key.
            tokens = ("ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY", "AZURE_OPENAI_AD_TOKEN")
            wanted = {**self.environment, **dict.fromkeys(tokens)}
            self._saved_environment = {name: os.environ.get(name) for name in wanted}
            _set_environment(wanted)
        return self

    def stop(self) -> None:
        _set_environment(self._saved_environment)
        self._saved_environment = {}
        if self._running:
            self._running = False
            background.run(self._server.close())

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        __tracebackhide__ = True
        self.stop()
        self.verify(error)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.__exit__(kind, error, traceback)

    def _getenv(self, name: str) -> str | None:
        """The variable as it was before the mock set it, so that the recorder finds the real OPENAI_API_KEY."""
        return self._saved_environment.get(name, os.getenv(name))

    def _add_rule(self, rule: Rule, first: bool) -> None:
        if warning := self._scope.rule_index.add(rule, first):
            _warn(f"{warning}; add this one earlier, or with first=True")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def _set_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
