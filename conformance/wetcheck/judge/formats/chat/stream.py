"""The grammar of a Chat Completions stream."""

from collections import defaultdict

from wetcheck.judge import errors, unasked
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.formats.chat import body as chat
from wetcheck.judge.framing import DONE, events
from wetcheck.judge.judgement import ApiError, Reply
from wetcheck.judge.state_machine import StateMachine, Table
from wetcheck.judge.values import Json
from wetcheck.judge.wire_format import ParsedRequest

_STREAM: Table = {
    "open": {"a chunk": "open", "an error": "failed", DONE: "ended"},
    "failed": {"an error": "failed", DONE: "ended"},
    "ended": {},
}
_CHOICE: Table = {
    "open": {"a delta": "open", "a finish reason": "finished"},
    "finished": {},
}


class _Call:
    def __init__(self, identity: str, kind: str) -> None:
        self.id, self.kind = identity, kind
        self.name = ""
        self.payload: list[str] = []

    def document(self) -> Json:
        details = {"name": self.name, chat.PAYLOADS[self.kind]: "".join(self.payload)}
        return {"id": self.id, "type": self.kind, self.kind: details}


class _Choice:
    def __init__(self, log: BreachLog) -> None:
        self._log = log
        self._machine = StateMachine(_CHOICE, "its choice")
        self._has_role = self._begun = False
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._opaque: Json = {}
        self._tokens: list[Json] = []
        self._by_index: dict[int, _Call] = {}
        self._lost_a_call = False
        self.calls: list[_Call] = []
        self.finish: str | None = None

    def take(self, choice: Json, where: str, has_usage: bool) -> None:
        log, delta = self._log, choice.get("delta", {})
        if not self._begun and not delta.get("role"):
            log.add("chat.stream.role", "the first delta has no role", f"{where}/delta/role", "assistant", NOTHING)
        elif self._has_role and delta.get("role"):
            message = "the role is sent again, and the SDK's stream helper joins the two"
            log.add("chat.stream.once", message, f"{where}/delta/role", NOTHING, delta["role"])
        self._begun, self._has_role = True, self._has_role or bool(delta.get("role"))
        texts = {"content": delta.get("content"), "refusal": delta.get("refusal"), "reasoning": chat.thinking(delta)}
        if delta.get("tool_calls") or any(texts.values()):
            self._machine.advance("a delta", log, "chat.stream.finish")
        for name, text in texts.items():
            if text:
                self._texts[name].append(text)
        self._opaque.update((name, delta[name]) for name in ("audio", "function_call") if delta.get(name))
        self._tokens += (choice.get("logprobs") or {}).get("content") or []
        for place, call in enumerate(delta.get("tool_calls") or []):
            self._take_call(call, f"{where}/delta/tool_calls/{place}")
        reason = choice.get("finish_reason")
        if has_usage and reason and reason == self.finish:
            # OpenRouter does this. The SDKs do not mind, but a client that joins chunks gets "stopstop".
            message = "the chunk with the usage repeats the finish reason"
            log.add("chat.stream.once", message, f"{where}/finish_reason", None, reason)
        elif reason and self._machine.advance("a finish reason", log, "chat.stream.finish"):
            self.finish = reason

    def _take_call(self, delta: Json, where: str) -> None:
        log, index, identity = self._log, delta.get("index"), delta.get("id")
        kind = "custom" if delta.get("custom") else "function"
        details = delta.get(kind) or {}
        name = details.get("name")
        call = self._by_index.get(index) if index is not None else self.calls[-1] if self.calls else None
        if call is None and identity is None and not name:
            log.add(
                "chat.stream.call-start",
                "a delta continues a call that never began",
                where,
                Description("an id"),
                delta,
            )
            self._lost_a_call = True
            return
        if call is None or (identity and call.id and identity != call.id and name):
            call = self._start_call(delta, kind, where)
            if not name:
                log.add("chat.stream.once", "a call's first delta lacks its name", f"{where}/{kind}/name")
        else:
            if identity and identity != call.id:
                log.add("chat.stream.call-start", "a call's id changes", f"{where}/id", call.id, identity)
            elif identity is not None:
                log.add("chat.stream.once", "a call's id is sent again", f"{where}/id", NOTHING, identity)
            if name and name == call.name:
                message = "a call's name is sent again, so that its fragments join to another name"
                log.add("chat.stream.call-name", message, f"{where}/{kind}/name", name, name * 2)
                name = None
            elif name is not None:
                log.add("chat.stream.once", "a later delta has a name", f"{where}/{kind}/name", NOTHING, name)
            log.same("chat.stream.call-start", "a call's type changes", f"{where}/type", call.kind, delta.get("type"))
            if delta.get("type", call.kind) is None:
                # A null id or name does no harm. Only the type is overwritten by each delta.
                message = "a later delta sets the call's type to null, which crashes the SDK's stream helper"
                log.add("chat.stream.call-start", message, f"{where}/type", call.kind, None)
        call.name += name or ""
        call.payload.append(details.get(chat.PAYLOADS[kind]) or "")

    def _start_call(self, delta: Json, kind: str, where: str) -> _Call:
        log, index = self._log, delta.get("index")
        if not self._lost_a_call:
            log.same(
                "chat.stream.call-index", "a new call has the wrong index", f"{where}/index", len(self.calls), index
            )
        for member, required in (("id", Description("an id")), ("type", kind)):
            if delta.get(member) is None:
                message = f"a call's first delta has no {member}"
                log.add("chat.stream.call-start", message, f"{where}/{member}", required, NOTHING)
        call = _Call(delta.get("id") or "", delta.get("type") or kind)
        self._by_index[len(self.calls) if index is None else index] = call
        self.calls.append(call)
        return call

    def document(self, index: int) -> Json:
        message: Json = {"role": "assistant", "content": None, "refusal": None, **self._opaque}
        message.update((name, "".join(parts)) for name, parts in self._texts.items())
        if self.calls:
            message["tool_calls"] = [call.document() for call in self.calls]
        logprobs = {"content": self._tokens, "refusal": None} if self._tokens else None
        return {"index": index, "message": message, "logprobs": logprobs, "finish_reason": self.finish}


class _Completion:
    def __init__(self, log: BreachLog) -> None:
        self._log = log
        self._head: Json = {"usage": None}
        self._counted = False
        self.choices: dict[int, _Choice] = {}

    def take(self, chunk: Json) -> None:
        log = self._log
        for name in ("id", "model", "created"):
            if name in chunk and self._head.setdefault(name, chunk[name]) != chunk[name]:
                requirement = "chat.stream.id" if name == "id" else "chat.stream.constant"
                log.add(requirement, f"{name} changes within the stream", f"/{name}", self._head[name], chunk[name])
        for name in ("usage", "system_fingerprint", "service_tier"):
            if chunk.get(name) is not None:
                self._head[name] = chunk[name]
        if self._counted and (chunk.get("choices") or chunk.get("usage")):
            log.add("chat.stream.usage-last", "a chunk follows the one with the usage", "", Description(DONE))
        self._counted = self._counted or bool(chunk.get("usage") and not chunk.get("choices"))
        for place, choice in enumerate(chunk.get("choices", [])):
            index = choice.get("index", 0)
            if index not in self.choices:
                self.choices[index] = _Choice(log)
            self.choices[index].take(choice, f"/choices/{place}", has_usage=bool(chunk.get("usage")))

    def check_finished(self) -> None:
        for choice in self.choices.values():
            if choice.finish is None:
                self._log.add("chat.stream.finish", "a choice never gets a finish reason")
            if not all(call.name for call in choice.calls):
                self._log.add("chat.stream.call-name", "a call never gets a name")

    def document(self) -> Json:
        choices = [choice.document(index) for index, choice in sorted(self.choices.items())]
        return {**self._head, "object": "chat.completion", "choices": choices}


def read_stream(body: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    machine, completion = StateMachine(_STREAM, "the stream"), _Completion(log)
    error: ApiError | None = None
    for event in events(body, log):
        if event.name not in ("", "message", "error"):
            log.add("chat.stream.event-name", "an event has a name", "", Description("no event line"), event.name)
        if event.data is None:
            machine.advance(DONE, log, "chat.stream.done")
        elif event.data.get("error") is not None or event.name == "error":
            machine.advance("an error", log, "chat.stream.done")
            error = errors.check_event(event.data, request, log, first=not completion.choices)
        elif event.name in ("", "message") or "choices" in event.data:
            machine.advance("a chunk", log, "chat.stream.done")
            unasked.check_chunk(event.data, request, log)
            completion.take(chat.checked(chat.CHUNK, event.data, "delta", log))
    if machine.state == "open":
        log.add("chat.stream.done", "the stream ends without [DONE]", "", Description(f"data: {DONE}"), NOTHING)
    if error:
        return Reply(error=error, document=completion.document())
    completion.check_finished()
    log.at(None, "the stream as a whole")
    return chat.read_reply(completion.document(), request, log)
