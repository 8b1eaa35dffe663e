"""Gets the reply to one valid request: asks the operator, checks the answer, encodes it and stores it."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from types import CoroutineType

import msgspec
from msgspec.structs import replace

from wetcheck_server import errors, tokens
from wetcheck_server.apis.codec import Codec
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, Declined, Rejection
from wetcheck_server.hooks import Exchange
from wetcheck_server.keys import digest
from wetcheck_server.operators.auto import TO_PERSON, Answer, Takeover, ToPerson
from wetcheck_server.rules import replies, schema_jobs
from wetcheck_server.runtime.memory import Ending, Replay, Stored, on_disk
from wetcheck_server.runtime.pending import Waiting
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Reply, Turn

MAX_IDEMPOTENCY_KEY = 255
_DEFAULT_THINKING = "The request is clear, so I will answer it directly."
_ENDINGS: dict[str | None, Ending] = {"model_timeout": "expired", "server_stopping": "stopped"}


class Inference:
    __slots__ = ("_codec", "_encoded", "_exchange", "_replay", "_state", "_stored", "_turn")

    def __init__(self, state: ServerState, codec: Codec, exchange: Exchange, turn: Turn) -> None:
        self._state = state
        self._codec = codec
        self._exchange = exchange
        self._turn = turn
        self._replay: tuple[str, str] | None = None
        self._encoded: Encoded | None = None
        self._stored: Stored | None = None

    async def run_once(self, idempotency_key: str) -> Encoded | Takeover:
        """Repeats the first reply to this key. A duplicate that arrives early waits for it."""
        state, turn = self._state, self._turn
        if not 0 < len(idempotency_key) <= MAX_IDEMPOTENCY_KEY:
            raise errors.invalid(f"Idempotency-Key must have 1 to {MAX_IDEMPOTENCY_KEY} characters.")
        key_digest, fingerprint = self._replay = digest(f"{turn.key.id} {idempotency_key}"), _fingerprint(turn)
        if key_digest in state.first_attempts:
            async with self._deadline():
                while first := state.first_attempts.get(key_digest):
                    check_same_request(fingerprint, first[0])
                    await first[1].wait()
        if replay := state.history.recall(key_digest):
            check_same_request(fingerprint, replay.fingerprint)
            self._exchange.replayed = True
            return replay.encoded.copy()
        state.first_attempts[key_digest] = (fingerprint, asyncio.Event())
        try:
            return await self.run()
        finally:
            self._after_storing(lambda _: state.first_attempts.pop(key_digest)[1].set())

    async def run(self) -> Encoded | Takeover:
        state, turn = self._state, self._turn
        operator = TO_PERSON if state.pending.reserved_by else state.operator
        check_presence(state, turn.model, operator is TO_PERSON)
        state.availability.check_capacity(turn.model)
        try:
            answer = operator.answer(turn)
            try:
                ready = self._complete_or_fail(answer) if type(answer) is Reply else None
            except schema_jobs.Postponed:
                ready = None
            outcome = ready or await self._wait(answer)
            if self._stored and (failure := await on_disk(self._stored)):
                raise failure
        except ApiError as error:
            self._exchange.reply = None
            await on_disk(state.history.end(turn, _ending(error), error))
            raise
        except BaseException as error:
            ending: Ending = "abandoned" if isinstance(error, asyncio.CancelledError) else "failed"
            self._after_storing(lambda answered: answered or state.history.end(turn, ending, None))
            raise
        if type(outcome) is Takeover:
            state.history.end(turn, "forwarded", None)
        return outcome

    async def _wait(self, answer: Answer | Awaitable[Answer]) -> Encoded | Takeover:
        state, turn = self._state, self._turn
        expires_at = time.time() + state.availability.deadline
        ending: Ending = "abandoned"
        state.availability.take(turn.model)
        try:
            if (accepted := state.history.accept(turn)) and (failure := await on_disk(accepted)):
                raise failure
            async with self._deadline():
                if not isinstance(answer, Reply | ToPerson | Takeover):
                    answer = await answer
                if isinstance(answer, Reply):
                    return await schema_jobs.finish(self._complete_or_fail, answer)
                if isinstance(answer, Takeover):
                    return answer
                check_presence(state, turn.model, True)
                done: asyncio.Future[Encoded] = asyncio.get_running_loop().create_future()
                state.pending.add(Waiting(turn, expires_at, lambda reply: (self._complete(reply), self._stored), done))
                return await done
        except ApiError as error:
            # A reply that was submitted just as the deadline passed still goes out.
            if self._encoded and not await on_disk(self._stored):
                return self._encoded
            ending = _ending(error)
            raise
        finally:
            if isinstance(answer, CoroutineType):
                answer.close()  # it never began if the request could not be stored
            state.availability.release(turn.model)
            state.pending.remove(turn.id, ending)

    def _after_storing(self, action: Callable[[bool], object]) -> None:
        """Tells `action` whether a reply is stored. A caller may hang up while the disk is still at work."""
        if self._stored and not self._stored.done():
            self._stored.add_done_callback(lambda stored: action(stored.result() is None))
        else:
            action(self._encoded is not None and not (self._stored and self._stored.result()))

    def _deadline(self) -> _Deadline:
        return _Deadline(self._state, self._turn.model)

    def _complete_or_fail(self, reply: Reply) -> Encoded:
        try:
            return self._complete(reply)
        except Rejection as rejection:
            hint = " To send it anyway, give the rule `misbehave: true`." * replies.only_misbehaves(self._turn, reply)
            raise errors.script_error(f"{reply.source or 'The operator'}: {rejection}{hint}") from None

    def _complete(self, reply: Reply) -> Encoded:
        state, turn = self._state, self._turn
        if reply.recorded:
            encoded = reply.recorded.copy()
            if reply.arrives and reply.recorded_body:
                turn.keep(reply.recorded_body)
        else:
            reply = self._final(reply)
            encoded = self._codec.write(turn, reply, state.ids)
        replay = Replay(*self._replay, encoded.copy()) if self._replay else None
        self._stored = state.history.answer(turn, reply, encoded, replay)
        self._exchange.reply, self._encoded = reply, encoded
        return encoded

    def _final(self, reply: Reply) -> Reply:
        """The reply as the provider would send it. Raises Rejection."""
        state, turn = self._state, self._turn
        faults = state.faults_for(reply)
        try:
            replies.check_reply(turn, reply)
        except Rejection as rejection:
            if not any(fault.excuses_reply(turn, rejection) for fault in faults):
                raise
        if turn.thinking and reply.thinking is None:
            reply = replace(reply, thinking=_DEFAULT_THINKING)
        if turn.persona.has("truncation"):
            reply = tokens.truncate(turn, tokens.bias(turn, reply) if "logit_bias" in turn.options else reply)
        if reply.calls:
            prefix = turn.format.call_id_prefix
            reply = replace(reply, calls=[replace(call, id=call.id or state.ids.id(prefix)) for call in reply.calls])
        for fault in faults:
            reply = fault.alter(turn, reply)
        return reply


class _Deadline:
    """Ends a wait with an error for the caller, at the deadline or when the server stops."""

    def __init__(self, state: ServerState, model: str) -> None:
        self._state = state
        self._model = model
        self._timeout = asyncio.timeout(0 if state.stopping else state.availability.deadline)

    async def __aenter__(self) -> None:
        self._state.timeouts.add(await self._timeout.__aenter__())

    async def __aexit__(self, *raised: object) -> None:
        self._state.timeouts.discard(self._timeout)
        try:
            await self._timeout.__aexit__(*raised)  # type: ignore[arg-type]
        except TimeoutError:
            if self._state.stopping:
                raise ApiError(503, "The server is shutting down.", "server_stopping") from None
            raise errors.timed_out(self._model) from None


def _ending(error: ApiError) -> Ending:
    return "declined" if isinstance(error, Declined) else _ENDINGS.get(error.code, "failed")


def check_presence(state: ServerState, model: str, needs_person: bool) -> None:
    if (state.offline and not state.pending.reserved_by) or (needs_person and not state.pending.online(model)):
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
