"""One rule, checked and ready to answer."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError, script_error
from wetcheck_server.operators import delivery_options
from wetcheck_server.rules import schema_jobs
from wetcheck_server.script import content, fault_fit, matching
from wetcheck_server.script.format import SIDE_APIS, Content, InvalidRule, RuleEntry
from wetcheck_server.script.request import Request
from wetcheck_server.turn import Reply, Turn

_COUNTING = threading.Lock()
_CONVERSATIONS = "conversations"


class ScriptedError(ApiError):
    """The error that a rule asked for, with the rule's name for the journal."""

    source: str


class Rule:
    """`uses` counts the requests that it has answered. Only Python can give `test`, `function` and `gate`."""

    def __init__(
        self,
        entry: RuleEntry,
        place: str,
        test: Callable[[Request], object] | None = None,
        function: Callable[[Request], Any] | None = None,
        gate: delivery_options.Gate | None = None,
    ) -> None:
        self.entry = entry
        self.source = f"{entry.name} ({place})" if entry.name else place
        self.uses = 0
        self.position = 0
        self.conditions = [] if entry.when is UNSET else matching.conditions(entry.when)
        self.unindexed = self.conditions
        """The conditions that are still to be tested when the index finds this rule."""
        self.test = test
        self._function = function
        self._gate = gate
        self._changes_delivery = delivery_options.changes_delivery(entry) or gate is not None
        try:
            self._faults = delivery_options.faults(entry)
        except InputError as error:
            raise InvalidRule(str(error), "faults") from None
        self._fails = entry.error is not UNSET and entry.error_after is None
        given = entry.reply if entry.template is UNSET else entry.template
        self._content = Content(text=given) if isinstance(given, str) else given
        self._check()
        self._apis = self._served_apis()
        self._unedited = False
        if entry.recorded:
            from wetcheck_server.script import replaying  # it imports ai_client, which is slow

            self._unedited = entry.recorded.reply == replaying.reply_digest(entry.reply)
        self._ready: Reply | None = None
        """A reply that is the same for every request is made once."""

    def __repr__(self) -> str:
        return f"Rule({self.source}, uses={self.uses})"

    @property
    def used_up(self) -> bool:
        return self.entry.times is not None and self.uses >= self.entry.times

    def serves(self, api: str) -> bool:
        return (api if api in SIDE_APIS else _CONVERSATIONS) in self._apis

    def covers(self, other: "Rule") -> bool:
        """Whether it serves the requests that the other rule is most likely meant for."""
        return self._apis >= (other._apis & {_CONVERSATIONS} or other._apis)

    def _served_apis(self) -> set[str]:
        """A rule that names no API serves embeddings too, unless its answer makes sense only in a conversation."""
        entry, given = self.entry, self._content
        if entry.when is not UNSET and entry.when.api is not UNSET:
            return {entry.when.api if entry.when.api in SIDE_APIS else _CONVERSATIONS}
        if given is not UNSET and given.embedding is not UNSET:
            return {"embeddings"}
        says = self._function or (given is not UNSET and content.says_something(given))
        needs_stream = entry.faults or entry.error_after is not None
        return {_CONVERSATIONS} if says or needs_stream else {_CONVERSATIONS, "embeddings"}

    def takes(self, request: Request, random: Callable[[], float]) -> bool:
        """Whether it answers this request, which then counts as a use."""
        times, chance = self.entry.times, self.entry.probability
        if (times is not None and self.used_up) or not self.serves(request.api):
            return False
        for condition in self.unindexed:
            if not condition.holds(request):
                return False
        try:
            if self.test is not None and not self.test(request):
                return False
        except Exception as error:
            raise self._script_error(f"its test raised {error!r}") from error
        if chance != 1 and random() >= chance:
            return False
        with _COUNTING:  # another thread may have taken the last use meanwhile
            free = times is None or not self.used_up
            self.uses += free
        return free

    def answer(self, turn: Turn, request: Request) -> Reply | Awaitable[Reply]:
        if self._ready and not self.entry.delay:
            return self._ready
        given = self._content
        if given is not UNSET and self.entry.template is not UNSET:
            given = self._rendered(given, request)
        if self.entry.delay or self._function:
            return self._later(given, turn, request)
        return schema_jobs.now_or_later(self._reply, given, turn)

    async def _later(self, given: Content | UnsetType, turn: Turn, request: Request) -> Reply:
        await asyncio.sleep(self.entry.delay)
        if self._function is None:
            return await schema_jobs.finish(self._reply, given, turn)
        try:
            # On a thread of its own, so that a function which blocks holds up no other request.
            made = await asyncio.to_thread(self._function, request)
            made = await made if inspect.isawaitable(made) else made
            given = Content(text=made) if isinstance(made, str) else msgspec.convert(made, Content)
            content.check(given)
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:  # pytest.fail raises no Exception
            raise self._script_error(f"its function failed with {error!r}") from error
        return await schema_jobs.finish(self._reply, given, turn)

    def _reply(self, given: Content | UnsetType, turn: Turn) -> Reply:
        if self._fails:
            asked = delivery_options.error(self.entry, turn)
            error = ScriptedError(
                asked.status, asked.message, asked.code, asked.param, kind=asked.kind, headers=asked.headers
            )
            error.source = self.source
            raise error
        try:
            reply = self._made(Content() if given is UNSET else given, turn)
        except (ValueError, TypeError) as error:
            raise self._script_error(str(error)) from None
        reply.source = self.source
        if self._changes_delivery:
            reply.delivery = delivery_options.delivery(self.entry, turn, self._faults, self._gate)
        elif given is self._content and given is not UNSET and not (given.calls or given.usage or self.entry.recorded):
            self._ready = reply
        return reply

    def _made(self, given: Content, turn: Turn) -> Reply:
        """Raises ValueError."""
        entry = self.entry
        for name in entry.faults:
            fault_fit.check_request(name, turn, entry.error_after is not None)
        if turn.api in SIDE_APIS and content.says_something(given):
            raise ValueError(f"a request to {turn.path} takes no text or calls")
        if turn.api not in SIDE_APIS and given.embedding is not UNSET:
            raise ValueError("an `embedding` answers no conversation")
        reply = content.to_reply(given, turn, entry.misbehave or self._unedited)
        if entry.recorded and self._unedited and entry.recorded.path == turn.format.path:
            from wetcheck_server.script import replaying

            try:
                reply.recorded, reply.recorded_body = replaying.replay(
                    entry.recorded, entry.response or "", turn, reply
                )
            except ValueError as error:
                raise ValueError(
                    f"its `response` is damaged, so delete the rule and record it again: {error}"
                ) from None
        return reply

    def _rendered(self, template: Content, request: Request) -> Content:
        from wetcheck_server.script import templates

        groups: dict[str | int, str] = {}
        for condition in reversed(self.conditions):
            groups |= condition.groups(request)
        values = templates.variables(request, groups)
        try:
            return content.with_strings(template, partial(templates.render, values=values))
        except ValueError as error:
            raise self._script_error(str(error)) from None

    def _script_error(self, cause: str) -> ApiError:
        return script_error(f"{self.source}: {cause}")

    def _check(self) -> None:
        entry = self.entry
        if problem := delivery_options.first_problem(entry):
            raise InvalidRule(*problem)
        answers = self._content is not UNSET or self._function is not None or entry.recorded is not None
        if (entry.recorded is None) != (entry.response is UNSET):
            raise InvalidRule(
                "`recorded` and `response` go together; delete both, or the whole rule to record it again"
            )
        for name in entry.faults:
            fault_fit.check_rule(name)
        if entry.reply is not UNSET and entry.template is not UNSET:
            raise InvalidRule("give `reply` or `template`, not both", "template")
        if self._fails and (answers or self._changes_delivery):
            raise InvalidRule("an `error` replaces the reply; for an error in mid-stream add `error_after`", "error")
        if not (answers or self._fails or self._changes_delivery or entry.delay):
            raise InvalidRule("the rule has no `reply`, `template` or `error`")
        if self._content is not UNSET:
            content.check(self._content, "reply" if entry.template is UNSET else "template")
            if entry.template is not UNSET:
                from wetcheck_server.script import templates  # Jinja is slow to import

                try:
                    content.with_strings(self._content, templates.check)
                except ValueError as error:
                    raise InvalidRule(str(error), "template") from None
