"""Ollama's native API."""

from collections.abc import Iterable
from typing import Any

from conformance.judge import embeddings, errors, models, turn, usage
from conformance.judge.asked import Asked
from conformance.judge.framing import lines
from conformance.judge.judgement import Call, Finish, Reply
from conformance.judge.notes import NOTHING, Notes, Words, or_nothing
from conformance.judge.shape import BOOLEAN, COUNT, DATE, NAME, NUMBER, OBJECT, STRING, Shape, array, fields, word
from conformance.judge.turn import Turn
from conformance.judge.values import Json, as_text, dump

_FINISH: dict[str, Finish] = {"stop": "stop", "length": "length"}
_TRANSFERS = ("pull", "push", "create")

_COUNTS = ("prompt_eval_count", "eval_count")
_DURATIONS = ("total_duration", "load_duration", "prompt_eval_duration", "eval_duration")
_METRICS = {f"{name}?": COUNT for name in (*_COUNTS, *_DURATIONS)}
_GENERATED = {"model": NAME, "created_at": DATE, "done": BOOLEAN, "done_reason?": STRING, **_METRICS}
_CALL = fields({"id?": STRING, "function": fields({"name": NAME, "arguments": OBJECT, "index?": COUNT})})
_MESSAGE = fields({"role": word("assistant"), "content": STRING, "thinking?": STRING, "tool_calls?": array(_CALL)})
_DETAILS = fields(
    {
        **{f"{name}?": STRING for name in ("parent_model", "format", "family", "parameter_size", "quantization_level")},
        "families?": array(STRING),
    }
)
_MODEL = {"name": NAME, "model~": NAME, "size": COUNT, "digest": STRING, "details~": _DETAILS}
_STATUS = {"status": STRING, "digest?": STRING, "total?": COUNT, "completed?": COUNT}
_ROUTES = {
    "chat": {**_GENERATED, "message": _MESSAGE},
    "generate": {**_GENERATED, "response": STRING, "thinking?": STRING},
    "embed": {"model": NAME, "embeddings": array(array(NUMBER)), **_METRICS},
    "embeddings": {"embedding": array(NUMBER)},
    "tags": {"models": array(fields({**_MODEL, "modified_at": DATE}))},
    "ps": {"models": array(fields({**_MODEL, "expires_at": DATE, "size_vram?": COUNT, "context_length?": COUNT}))},
    "show": {
        "details": _DETAILS,
        "model_info~": OBJECT,
        "capabilities~": array(STRING),
        "modified_at?": DATE,
        **{f"{name}?": STRING for name in ("template", "parameters", "license", "modelfile")},
    },
    "version": {"version": NAME},
    **dict.fromkeys(_TRANSFERS, _STATUS),
}
_SHAPES = {route: Shape("ollama.shape", fields(members)) for route, members in _ROUTES.items()}
# These answer with no body.
SILENT = ("copy", "delete")


def body(document: Any, asked: Asked, notes: Notes) -> Reply:
    if asked.route in ("chat", "generate", *_TRANSFERS):
        reply = _sequence([document], asked, notes)
        reply.document = document
        return reply
    found = _SHAPES[asked.route].check(document, notes)
    if asked.route == "embed" and "embeddings" in found:
        embeddings.check_count(len(found["embeddings"]), "/embeddings", asked, notes)
        vectors = {f"/embeddings/{place}": vector for place, vector in enumerate(found["embeddings"])}
        embeddings.check_vectors(vectors, asked, notes)
    elif asked.route in ("tags", "ps"):
        models.check_distinct([model.get("name") for model in found.get("models", [])], "/models", notes)
    elif asked.route == "version" and not found.get("version", "0")[0].isdigit():
        dotted = Words("a version such as 0.12.6")
        notes.add("ollama.shape.strict", "version is not numeric", "/version", dotted, found["version"])
    return Reply(document=document)


def stream(body: bytes, asked: Asked, notes: Notes) -> Reply:
    return _sequence(lines(body, notes), asked, notes)


def _sequence(documents: Iterable[Any], asked: Asked, notes: Notes) -> Reply:
    """A reply that is not streamed is a stream of one object."""
    seen: list[Json] = []
    for document in documents:
        if isinstance(document, dict) and "error" in document:
            return Reply(error=errors.check(document, None, asked, notes), document=document)
        line = _SHAPES[asked.route].check(document, notes)
        if seen and asked.route not in _TRANSFERS:
            if seen[-1].get("done"):
                notes.add("ollama.done", "a line follows the one that is marked done")
            notes.same("ollama.stream.constant", "the model changes", "/model", seen[0].get("model"), line.get("model"))
        seen.append(line)
    last = seen[-1] if seen else {}
    if asked.route in _TRANSFERS:
        if last.get("status") != "success":
            got = or_nothing(last.get("status"))
            notes.add("ollama.done", "the transfer ends without success or an error", "/status", "success", got)
        return Reply(document=last)
    if not seen or last.get("done") is False:
        notes.add("ollama.done", "the last object is not marked done", "/done", True, False if seen else NOTHING)
    return _generated(seen, last, asked, notes)


def _generated(seen: list[Json], last: Json, asked: Asked, notes: Notes) -> Reply:
    chat = asked.route == "chat"
    parts = [line.get("message", {}) if chat else line for line in seen]
    member = "content" if chat else "response"
    found = Turn("/message" if chat else "/response", "".join(part.get(member, "") for part in parts))
    found.thinking = "".join(part.get("thinking") or "" for part in parts)
    calls = [call for part in parts for call in part.get("tool_calls") or []] if chat else []
    for place, call in enumerate(calls):
        function = call.get("function", {})
        arguments = dump(function["arguments"]) if "arguments" in function else None
        found.calls[f"/message/tool_calls/{place}"] = Call(as_text(call.get("id")), function.get("name", ""), arguments)
    reason = last.get("done_reason")
    found.finish = "calls" if calls and reason == "stop" else _FINISH.get(reason or "")
    # A request that only loads or unloads a model has nothing to count.
    if last.get("done") and reason not in ("load", "unload"):
        for name in ("done_reason", *_COUNTS):
            if not last.get(name):
                notes.add("ollama.shape.strict", f"the last object has no {name}", f"/{name}")
    if len(seen) > 1:
        notes.at(None, "the stream as a whole")
    turn.check(found, asked, notes)
    usage.check_counts(None, last.get("eval_count"), [found], asked, notes, "/eval_count")
    whole: Json = {member: found.text, "thinking": found.thinking, "tool_calls": calls}
    whole = {name: value for name, value in whole.items() if value or name == member}
    return found.reply({**last, "message": {"role": "assistant", **whole}} if chat else {**last, **whole})
