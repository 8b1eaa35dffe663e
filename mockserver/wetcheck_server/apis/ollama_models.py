"""Ollama's native endpoints that manage models. Nothing is ever downloaded."""

import re
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder, encode

from wetcheck_server.apis import codec, decoding, embeddings
from wetcheck_server.apis.model_table import Model, ModelTable
from wetcheck_server.encoded import NDJSON, Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.turn import Turn

VERSION = "0.24.0"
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


class _Named(Struct):
    model: str = ""
    name: str = ""
    stream: bool | None = None
    source: str = ""
    destination: str = ""
    input: str | list[str] = []
    prompt: str = ""
    dimensions: int | None = None


_NAMED = Decoder(_Named)


class OllamaModels:
    def __init__(self, table: ModelTable) -> None:
        self._table = table

    def routes(self) -> codec.Routes:
        reading = ("GET", "HEAD")
        return {
            "/": dict.fromkeys(
                reading, lambda turn: Encoded(200, {"Content-Type": "text/plain"}, [b"Ollama is running"])
            ),
            "/api/version": dict.fromkeys(reading, lambda turn: as_json({"version": VERSION})),
            "/api/tags": dict.fromkeys(reading, self._tags),
            "/api/ps": {"GET": self._ps},
            "/api/show": {"POST": self._show},
            "/api/pull": {"POST": self._pull},
            "/api/copy": {"POST": self._copy},
            "/api/delete": {"DELETE": self._delete},
            "/api/embed": {"POST": self._embed},
            "/api/embeddings": {"POST": self._embed_one},
        }

    def _find(self, turn: Turn, name: str) -> Model:
        if not name:
            raise invalid("model is required")
        if not self._table.serves(turn.key, name):
            raise ApiError(404, f"model '{clip(name)}' not found")
        return self._table.model(name)

    def _entry(self, model: Model) -> dict[str, Any]:
        name = self._table.full_name(model.name)
        return {"name": name, "model": name, "size": _SIZE, "digest": model.digest, "details": _DETAILS}

    def _tags(self, turn: Turn) -> Encoded:
        seen = self._table.seen_by(turn.key)
        return as_json({"models": [self._entry(model) | {"modified_at": timestamp(model.modified)} for model in seen]})

    def _ps(self, turn: Turn) -> Encoded:
        running = [
            self._entry(self._table.model(name))
            | {"expires_at": timestamp(until), "size_vram": 0, "context_length": context or _CONTEXT}
            for name, (until, context) in self._table.loaded().items()
            if self._table.serves(turn.key, name)
        ]
        return as_json({"models": running})

    def _show(self, turn: Turn) -> Encoded:
        sent = decoding.decode(turn.body, _NAMED)
        model = self._find(turn, sent.model or sent.name)
        return as_json(
            {
                "modelfile": f"FROM {self._table.full_name(model.name)}\n",
                "template": "{{ .Prompt }}",
                "details": _DETAILS,
                "model_info": {"general.architecture": "llama", "llama.context_length": 131_072},
                "capabilities": ["embedding"]
                if "embed" in model.name
                else ["completion", "tools", "vision", "thinking"],
                "modified_at": timestamp(model.modified),
            }
        )

    def _pull(self, turn: Turn) -> Encoded:
        """Any well-formed name can be pulled, unless its registry is under the reserved `.invalid` domain."""
        sent = decoding.decode(turn.body, _NAMED)
        name = _valid_name(sent.model or sent.name)
        steps: list[dict[str, Any]] = [{"status": "pulling manifest"}]
        if name.partition("/")[0].endswith(".invalid"):
            failure = ApiError(500, "pull model manifest: file does not exist")
            if sent.stream is False:
                raise failure
            return line_stream([*steps, {"error": failure.message}])
        digest = self._table.add(name).digest
        layer = {"status": f"pulling {digest[:12]}", "digest": f"sha256:{digest}", "total": _SIZE}
        steps += [{**layer, "completed": _SIZE * quarter // 4} for quarter in range(5)]
        steps += [{"status": status} for status in ("verifying sha256 digest", "writing manifest", "success")]
        return as_json(steps[-1]) if sent.stream is False else line_stream(steps)

    def _copy(self, turn: Turn) -> Encoded:
        sent = decoding.decode(turn.body, _NAMED)
        self._table.add(_valid_name(sent.destination), self._find(turn, sent.source).digest)
        return Encoded(200, {}, [])

    def _delete(self, turn: Turn) -> Encoded:
        sent = decoding.decode(turn.body, _NAMED)
        self._table.delete(self._find(turn, sent.model or sent.name).name)
        return Encoded(200, {}, [])

    def _embed(self, turn: Turn) -> Encoded:
        sent = decoding.decode(turn.body, _NAMED)
        self._find(turn, sent.model)
        texts = [sent.input] if isinstance(sent.input, str) else sent.input
        if len(texts) > embeddings.MAX_INPUTS:
            raise invalid(f"more than {embeddings.MAX_INPUTS} inputs")
        size = min(max(sent.dimensions or 0, 0) or embeddings.DIMENSIONS, embeddings.DIMENSIONS)
        used = embeddings.count(texts)
        vectors = [embeddings.vector(text, size) for text in texts]
        return as_json({"model": sent.model, "embeddings": vectors, "prompt_eval_count": used})

    def _embed_one(self, turn: Turn) -> Encoded:
        sent = decoding.decode(turn.body, _NAMED)
        self._find(turn, sent.model)
        embeddings.count([sent.prompt])
        return as_json({"embedding": embeddings.vector(sent.prompt, embeddings.DIMENSIONS) if sent.prompt else []})


def duration(keep_alive: str | float | None) -> float:
    """Seconds, from a number or from Go's spelling, such as `1h30m`. A negative one is forever."""
    if keep_alive is None:
        return _KEEP_ALIVE
    if isinstance(keep_alive, str):
        spans = keep_alive.lstrip("+-")
        if spans != "0" and (not spans or _SPAN.sub("", spans)):
            raise invalid(f'time: invalid duration "{clip(keep_alive)}"')
        seconds = sum(float(count) * _UNITS[unit] for count, unit in _SPAN.findall(spans))
        keep_alive = -seconds if keep_alive.startswith("-") else seconds
    return _FOREVER if keep_alive < 0 else min(keep_alive, _FOREVER)


def line_stream(lines: list[dict[str, Any]]) -> Encoded:
    # Ollama escapes the two Unicode line separators, and its own SDK breaks on a raw one.
    frames = [
        encode(line).replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n"
        for line in lines
    ]
    return Encoded(200, {"Content-Type": NDJSON}, frames, True)


def _valid_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise invalid("invalid model name")
    return name


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
