"""Ollama's native API."""

from collections.abc import Iterable
from typing import Any

from wetcheck.judge import answer, errors, markup, request_fields, usage
from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, or_nothing
from wetcheck.judge.formats import embeddings, models
from wetcheck.judge.framing import lines
from wetcheck.judge.judgement import Call, Finish, Reply
from wetcheck.judge.shape import BOOLEAN, COUNT, DATE, NAME, NUMBER, OBJECT, STRING, Shape, array, enum, fields
from wetcheck.judge.values import Json, as_object, as_text, dump
from wetcheck.judge.wire_format import ParsedRequest, WireFormat

_FINISH: dict[str, Finish] = {"stop": "stop", "length": "length"}
_TRANSFERS = ("pull", "push", "create")

_COUNTS = ("prompt_eval_count", "eval_count")
_DURATIONS = ("total_duration", "load_duration", "prompt_eval_duration", "eval_duration")
_METRICS = {f"{name}?": COUNT for name in (*_COUNTS, *_DURATIONS)}
_GENERATED = {"model": NAME, "created_at": DATE, "done": BOOLEAN, "done_reason?": STRING, **_METRICS}
_CALL = fields({"id?": STRING, "function": fields({"name": NAME, "arguments": OBJECT, "index?": COUNT})})
_MESSAGE = fields({"role": enum("assistant"), "content": STRING, "thinking?": STRING, "tool_calls?": array(_CALL)})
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


def _read_request(request: ParsedRequest) -> None:
    body, options = request.body, as_object(request.body.get("options"))
    request.expects_body = request.route not in ("copy", "delete")
    if request.route not in ("chat", "generate", *_TRANSFERS):
        return
    # Ollama answers a request that only loads a model with one document, streamed or not.
    request.may_skip_stream = request.route not in _TRANSFERS and not (body.get("messages") or body.get("prompt"))
    request_fields.read_stream_flag(request, default=True)
    request_fields.read_tools(request, body.get("tools"))
    request_fields.read_conversation(request, body.get("messages"))
    request_fields.read_stops(request, options.get("stop"))
    request_fields.read_token_limit(request, options.get("num_predict"), "params.max-tokens")
    if schema := as_object(body.get("format")):
        request.output_format = {"type": "json_schema", "schema": schema, "strict": True}
    elif body.get("format") == "json":
        request.output_format = {"type": "json_object"}


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    if request.route in ("chat", "generate", *_TRANSFERS):
        reply = _sequence([document], request, log)
        reply.document = document
        return reply
    found = _SHAPES[request.route].check(document, log)
    if request.route == "embed" and "embeddings" in found:
        embeddings.check_count(len(found["embeddings"]), "/embeddings", request, log)
        vectors = {f"/embeddings/{place}": vector for place, vector in enumerate(found["embeddings"])}
        embeddings.check_vectors(vectors, request, log)
    elif request.route in ("tags", "ps"):
        models.check_distinct([model.get("name") for model in found.get("models", [])], "/models", log)
    elif request.route == "version" and not found.get("version", "0")[0].isdigit():
        dotted = Description("a version such as 0.12.6")
        log.add("ollama.shape.strict", "version is not numeric", "/version", dotted, found["version"])
    return Reply(document=document)


def read_stream(body: bytes, request: ParsedRequest, log: BreachLog) -> Reply:
    return _sequence(lines(body, log), request, log)


def _sequence(documents: Iterable[Any], request: ParsedRequest, log: BreachLog) -> Reply:
    """A reply that is not streamed is a stream of one object."""
    seen: list[Json] = []
    for document in documents:
        if isinstance(document, dict) and "error" in document:
            return Reply(error=errors.check(document, None, request, log), document=document)
        line = _SHAPES[request.route].check(document, log)
        if seen and request.route not in _TRANSFERS:
            if seen[-1].get("done"):
                log.add("ollama.done", "a line follows the one that is marked done")
            log.same("ollama.stream.constant", "the model changes", "/model", seen[0].get("model"), line.get("model"))
        seen.append(line)
    last = seen[-1] if seen else {}
    if request.route in _TRANSFERS:
        if last.get("status") != "success":
            got = or_nothing(last.get("status"))
            log.add("ollama.done", "the transfer ends without success or an error", "/status", "success", got)
        return Reply(document=last)
    if not seen or last.get("done") is False:
        log.add("ollama.done", "the last object is not marked done", "/done", True, False if seen else NOTHING)
    return _generated(seen, last, request, log)


def _generated(seen: list[Json], last: Json, request: ParsedRequest, log: BreachLog) -> Reply:
    chat = request.route == "chat"
    parts = [line.get("message", {}) if chat else line for line in seen]
    member = "content" if chat else "response"
    found = Answer("/message" if chat else "/response", "".join(part.get(member, "") for part in parts))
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
                log.add("ollama.shape.strict", f"the last object has no {name}", f"/{name}")
    if len(seen) > 1:
        log.at(None, "the stream as a whole")
    answer.check(found, request, log)
    markup.check(found, request, log)
    usage.check_counts(None, last.get("eval_count"), [found], request, log, "/eval_count")
    whole: Json = {member: found.text, "thinking": found.thinking, "tool_calls": calls}
    whole = {name: value for name, value in whole.items() if value or name == member}
    return found.reply({**last, "message": {"role": "assistant", **whole}} if chat else {**last, **whole})


OLLAMA = WireFormat(
    api="ollama",
    routes=(
        ("POST", "/api/(chat|generate|embed|embeddings|show|pull|push|create|copy)"),
        ("GET", "/api/(tags|ps|version)"),
        ("DELETE", "/api/(delete)"),
    ),
    recognised_by="profile",
    vendor="ollama",
    read_request=_read_request,
    read_body=read_body,
    read_stream=read_stream,
    stream_form="lines",
    inference_paths=("/api/chat",),
    stream_paths=("/api/chat", "/api/pull"),
)
