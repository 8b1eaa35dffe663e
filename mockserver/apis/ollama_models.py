"""The server's models, and Ollama's native endpoints that manage them. Nothing is ever downloaded."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import Decoder, encode

from mockserver.apis import codec, embeddings
from mockserver.apis.envelopes import json_wire
from mockserver.errors import ApiError, clip, invalid
from mockserver.turn import Turn
from mockserver.wire import NDJSON, Wire

VERSION = "0.24.0"
MAX_MODELS = 10_000
_SIZE = 270_000_000
_CONTEXT = 4096
_KEEP_ALIVE = 300
_FOREVER = 2**63 / 1e9  # Go's longest duration, as Ollama reports it
_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)(ns|us|µs|ms|s|m|h)")
_NAME = re.compile(r"\w[\w.-]{0,79}(/\w[\w.-]{0,79}){0,2}(:\w[\w.-]{0,79})?", re.ASCII)
_DETAILS = {
    "parent_model": "",
    "format": "gguf",
    "family": "llama",
    "families": ["llama"],
    "parameter_size": "135M",
    "quantization_level": "F16",
}


class _Model(NamedTuple):
    name: str
    digest: str
    modified: float


class _Named(Struct):
    model: str = ""
    name: str = ""
    stream: bool | None = None
    source: str = ""
    destination: str = ""
    input: str | list[str] = []
    dimensions: int | None = None


_NAMED = Decoder(_Named)


class ModelTable:
    """Every persona keeps its models here. Only Ollama's endpoints change them, or let `:latest` go unsaid."""

    def __init__(self, names: Iterable[str], any_model: bool, tagged: bool, clock: Callable[[], float]) -> None:
        self._any_model = any_model
        self._tagged = tagged
        self._clock = clock
        self._models: dict[str, _Model] = {}
        self._loaded: dict[str, tuple[float, int]] = {}
        self._deleted: set[str] = set()
        for name in names:
            self._add(name, None)

    def __iter__(self) -> Iterator[str]:
        return (model.name for model in self._models.values())

    def __contains__(self, name: str) -> bool:
        key = self._key(name)
        return key in self._models or (self._any_model and 0 < len(name) <= 256 and key not in self._deleted)

    def now(self) -> str:
        return _timestamp(self._clock())

    def load(self, name: str, seconds: float, context: int | None) -> None:
        self._loaded.pop(self._key(name), None)
        if seconds and len(self._loaded) < MAX_MODELS:
            self._loaded[self._key(name)] = (self._clock() + seconds, context or _CONTEXT)

    def routes(self) -> dict[str, tuple[tuple[str, ...], Callable[[Turn], Wire]]]:
        return {
            "/": (("GET", "HEAD"), lambda turn: Wire(200, {"Content-Type": "text/plain"}, [b"Ollama is running"])),
            "/api/version": (("GET", "HEAD"), lambda turn: json_wire({"version": VERSION})),
            "/api/tags": (("GET", "HEAD"), self._tags),
            "/api/ps": (("GET",), self._ps),
            "/api/show": (("POST",), self._show),
            "/api/pull": (("POST",), self._pull),
            "/api/copy": (("POST",), self._copy),
            "/api/delete": (("DELETE",), self._delete),
            "/api/embed": (("POST",), self._embed),
        }

    def _key(self, name: str) -> str:
        return f"{name}:latest" if self._tagged and ":" not in name else name

    def _add(self, name: str, digest: str | None) -> _Model:
        if len(self._models) >= MAX_MODELS:
            raise invalid(f"the table is full at {MAX_MODELS} models")
        self._deleted.discard(self._key(name))
        self._models[self._key(name)] = model = _Model(name, digest or _digest(self._key(name)), self._clock())
        return model

    def _find(self, turn: Turn, name: str) -> _Model:
        if not name:
            raise invalid("model is required")
        if name not in self or not turn.key.sees(name):
            raise ApiError(404, f"model '{clip(name)}' not found")
        return self._model(name)

    def _model(self, name: str) -> _Model:
        return self._models.get(self._key(name)) or _Model(name, _digest(self._key(name)), self._clock())

    def _entry(self, model: _Model) -> dict[str, Any]:
        name = self._key(model.name)
        return {"name": name, "model": name, "size": _SIZE, "digest": model.digest, "details": _DETAILS}

    def _tags(self, turn: Turn) -> Wire:
        seen = [model for model in self._models.values() if turn.key.sees(model.name)]
        return json_wire(
            {"models": [self._entry(model) | {"modified_at": _timestamp(model.modified)} for model in seen]}
        )

    def _ps(self, turn: Turn) -> Wire:
        self._loaded = {key: loaded for key, loaded in self._loaded.items() if loaded[0] > self._clock()}
        running = [
            self._entry(model) | {"expires_at": _timestamp(until), "size_vram": 0, "context_length": context}
            for key, (until, context) in self._loaded.items()
            if turn.key.sees((model := self._model(key)).name)
        ]
        return json_wire({"models": running})

    def _show(self, turn: Turn) -> Wire:
        sent = codec.decode(turn.body, _NAMED)
        model = self._find(turn, sent.model or sent.name)
        return json_wire(
            {
                "modelfile": f"FROM {self._key(model.name)}\n",
                "template": "{{ .Prompt }}",
                "details": _DETAILS,
                "model_info": {"general.architecture": "llama", "llama.context_length": 131_072},
                "capabilities": ["embedding"]
                if "embed" in model.name
                else ["completion", "tools", "vision", "thinking"],
                "modified_at": _timestamp(model.modified),
            }
        )

    def _pull(self, turn: Turn) -> Wire:
        """Any well-formed name can be pulled, unless its registry is under the reserved `.invalid` domain."""
        sent = codec.decode(turn.body, _NAMED)
        name = _valid_name(sent.model or sent.name)
        steps: list[dict[str, Any]] = [{"status": "pulling manifest"}]
        if name.partition("/")[0].endswith(".invalid"):
            failure = ApiError(500, "pull model manifest: file does not exist")
            if sent.stream is False:
                raise failure
            return line_stream([*steps, {"error": failure.message}])
        digest = self._add(name, None).digest
        layer = {"status": f"pulling {digest[:12]}", "digest": f"sha256:{digest}", "total": _SIZE}
        steps += [{**layer, "completed": _SIZE * quarter // 4} for quarter in range(5)]
        steps += [{"status": status} for status in ("verifying sha256 digest", "writing manifest", "success")]
        return json_wire(steps[-1]) if sent.stream is False else line_stream(steps)

    def _copy(self, turn: Turn) -> Wire:
        sent = codec.decode(turn.body, _NAMED)
        self._add(_valid_name(sent.destination), self._find(turn, sent.source).digest)
        return Wire(200, {}, [])

    def _delete(self, turn: Turn) -> Wire:
        sent = codec.decode(turn.body, _NAMED)
        key = self._key(self._find(turn, sent.model or sent.name).name)
        if self._models.pop(key, None) is None:
            raise ApiError(404, f"model '{key}' not found")
        self._loaded.pop(key, None)
        if len(self._deleted) < MAX_MODELS:
            self._deleted.add(key)
        return Wire(200, {}, [])

    def _embed(self, turn: Turn) -> Wire:
        sent = codec.decode(turn.body, _NAMED)
        self._find(turn, sent.model)
        texts = [sent.input] if isinstance(sent.input, str) else sent.input
        if len(texts) > embeddings.MAX_INPUTS:
            raise invalid(f"more than {embeddings.MAX_INPUTS} inputs")
        size = min(max(sent.dimensions or 0, 0) or embeddings.DIMENSIONS, embeddings.DIMENSIONS)
        used = embeddings.count(texts)
        vectors = [embeddings.vector(text, size) for text in texts]
        return json_wire({"model": sent.model, "embeddings": vectors, "prompt_eval_count": used})


def duration(keep_alive: str | float | None) -> float:
    """Seconds, from a number or from Go's spelling, such as `1h30m`. A negative one is for ever."""
    if keep_alive is None:
        return _KEEP_ALIVE
    if isinstance(keep_alive, str):
        spans = keep_alive.lstrip("+-")
        if spans != "0" and (not spans or _SPAN.sub("", spans)):
            raise invalid(f'time: invalid duration "{clip(keep_alive)}"')
        seconds = sum(float(count) * _UNITS[unit] for count, unit in _SPAN.findall(spans))
        keep_alive = -seconds if keep_alive.startswith("-") else seconds
    return _FOREVER if keep_alive < 0 else min(keep_alive, _FOREVER)


def line_stream(lines: list[dict[str, Any]]) -> Wire:
    # Ollama escapes the two Unicode line separators, and its own SDK breaks on a raw one.
    frames = [
        encode(line).replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n"
        for line in lines
    ]
    return Wire(200, {"Content-Type": NDJSON}, frames, True)


def _valid_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise invalid("invalid model name")
    return name


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
