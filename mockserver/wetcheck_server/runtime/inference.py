"""The way of one valid request: to an operator, through the rules on replies, into the history, and out."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Awaitable
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from wetcheck_server import errors, tokens
from wetcheck_server.apis.codec import Codec
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, Rejection
from wetcheck_server.hooks import Fault, Visit
from wetcheck_server.operators.auto import TO_PERSON, Answer, Takeover, ToPerson
from wetcheck_server.rules import replies
from wetcheck_server.runtime.memory import Ending, Replay, digest
from wetcheck_server.runtime.pending import Waiting
from wetcheck_server.turn import Reply, Turn

if TYPE_CHECKING:
    from wetcheck_server.server import Server

MAX_IDEMPOTENCY_KEY = 255
_THOUGHT = "The request is clear, so I will answer it directly."
_ENDINGS: dict[str | None, Ending] = {"model_timeout": "expired", "server_stopping": "stopped"}


class Inference:
    __slots__ = ("_codec", "_replay", "_server", "_turn", "_visit")

    def __init__(self, server: Server, codec: Codec, visit: Visit, turn: Turn) -> None:
        self._server = server
        self._codec = codec
        self._visit = visit
        self._turn = turn
        self._replay: tuple[str, str] | None = None

    async def run_once(self, idempotency_key: str) -> Encoded | Takeover:
        """Repeats the first reply to this key. A duplicate that arrives early waits for it."""
        server, turn = self._server, self._turn
        if not 0 < len(idempotency_key) <= MAX_IDEMPOTENCY_KEY:
            raise errors.invalid(f"Idempotency-Key must have 1 to {MAX_IDEMPOTENCY_KEY} characters.")
        slot, fingerprint = self._replay = digest(f"{turn.key.id} {idempotency_key}"), _fingerprint(turn)
        if slot in server.underway:
            async with self._deadline():
                while first := server.underway.get(slot):
                    check_same_request(fingerprint, first[0])
                    await first[1].wait()
        if replay := server.history.recall(slot):
            check_same_request(fingerprint, replay.fingerprint)
            self._visit.replayed = True
            return _copy(replay.encoded)
        server.underway[slot] = (fingerprint, asyncio.Event())
        try:
            return await self.run()
        finally:
            server.underway.pop(slot)[1].set()

    async def run(self) -> Encoded | Takeover:
        server, turn = self._server, self._turn
        operator = TO_PERSON if server.pending.reserved_by else server.operator
        check_presence(server, turn.model, operator is TO_PERSON)
        server.availability.check_capacity(turn.model)
        server.history.accept(turn)
        try:
            answer = operator.answer(turn)
            outcome = self._complete_or_fail(answer) if type(answer) is Reply else await self._wait(answer)
        except ApiError as error:
            server.history.end(turn, _ENDINGS.get(error.code, "failed"), error)
            raise
        except BaseException as error:
            if self._visit.reply is None:  # a caller may hang up just after its reply was stored
                server.history.end(turn, "abandoned" if isinstance(error, asyncio.CancelledError) else "failed", None)
            raise
        if type(outcome) is Takeover:
            server.history.end(turn, "forwarded", None)
        return outcome

    async def _wait(self, answer: Answer | Awaitable[Answer]) -> Encoded | Takeover:
        server, turn = self._server, self._turn
        expires_at = time.time() + server.availability.deadline
        ending: Ending = "abandoned"
        done: asyncio.Future[Encoded] | None = None
        server.availability.take(turn.model)
        try:
            async with self._deadline():
                if not isinstance(answer, Reply | ToPerson | Takeover):
                    answer = await answer
                if isinstance(answer, Reply):
                    return self._complete_or_fail(answer)
                if isinstance(answer, Takeover):
                    return answer
                check_presence(server, turn.model, True)
                done = asyncio.get_running_loop().create_future()
                server.pending.add(Waiting(turn, expires_at, self._complete, done))
                return await done
        except ApiError as error:
            # A reply that was stored and acknowledged just as the deadline passed still goes out.
            if done and done.done() and not done.cancelled() and not done.exception():
                return done.result()
            ending = _ENDINGS.get(error.code, "failed")
            raise
        finally:
            server.availability.release(turn.model)
            server.pending.remove(turn.id, ending)

    def _deadline(self) -> _Deadline:
        return _Deadline(self._server, self._turn.model)

    def _complete_or_fail(self, reply: Reply) -> Encoded:
        try:
            return self._complete(reply)
        except Rejection as rejection:
            raise errors.script_error(f"{reply.source or 'The operator'}: {rejection}") from None

    def _complete(self, reply: Reply) -> Encoded:
        server, turn = self._server, self._turn
        faults = faults_for(server, reply)
        try:
            replies.check_reply(turn, reply)
        except Rejection as rejection:
            if not any(fault.excuses_reply(turn, rejection) for fault in faults):
                raise
        if turn.thinking and reply.thinking is None:
            reply = replace(reply, thinking=_THOUGHT)
        if turn.persona.has("truncation"):
            reply = tokens.truncate(turn, tokens.bias(turn, reply) if "logit_bias" in turn.options else reply)
        if reply.calls:
            prefix = self._codec.call_prefix
            reply = replace(reply, calls=[replace(call, id=call.id or server.ids.id(prefix)) for call in reply.calls])
        for fault in faults:
            reply = fault.alter(turn, reply)
        encoded = self._codec.write(turn, reply, server.ids)
        server.history.answer(turn, reply, Replay(*self._replay, _copy(encoded)) if self._replay else None)
        self._visit.reply = reply
        return encoded


class _Deadline:
    """Ends a wait with the caller's error: at the deadline, or when the server stops."""

    def __init__(self, server: Server, model: str) -> None:
        self._server = server
        self._model = model
        self._timeout = asyncio.timeout(0 if server.stopping else deadline_seconds(server))

    async def __aenter__(self) -> None:
        self._server.timeouts.add(await self._timeout.__aenter__())

    async def __aexit__(self, *raised: object) -> None:
        self._server.timeouts.discard(self._timeout)
        try:
            await self._timeout.__aexit__(*raised)  # type: ignore[arg-type]
        except TimeoutError:
            if self._server.stopping:
                raise ApiError(503, "The server is shutting down.", "server_stopping") from None
            raise errors.timed_out(self._model) from None


def deadline_seconds(server: Server) -> float | None:
    return server.availability.deadline


def faults_for(server: Server, reply: Reply | None) -> list[Fault]:
    return [*server.faults, *reply.delivery.faults] if reply and reply.delivery else server.faults


def check_presence(server: Server, model: str, at_desk: bool) -> None:
    if (server.offline and not server.pending.reserved_by) or (at_desk and not server.pending.online(model)):
        raise errors.unavailable(model)


def check_same_request(fingerprint: str, first: str) -> None:
    if fingerprint != first:
        raise ApiError(409, "This Idempotency-Key was used with another request.", "idempotency_conflict")


def _fingerprint(turn: Turn) -> str:
    """The same for the same JSON, whatever its key order and spacing."""
    try:
        body = msgspec.json.encode(msgspec.json.decode(turn.body), order="sorted")
    except (ValueError, RecursionError):  # in a field that the codec skipped
        body = turn.body
    return hashlib.blake2s(turn.api.encode() + body).hexdigest()


def _copy(encoded: Encoded) -> Encoded:
    return replace(encoded, headers=dict(encoded.headers), frames=list(encoded.frames))
