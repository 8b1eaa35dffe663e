"""The server's models. Only Ollama's endpoints change them. With `tagged`, `name` means `name:latest`."""

import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wetcheck_server.errors import ApiError, invalid, no_such_model
from wetcheck_server.keys import Key
from wetcheck_server.turn import Turn

MAX_MODELS = 10_000


class Model(NamedTuple):
    name: str
    digest: str
    modified: float


class Loaded(NamedTuple):
    until: float
    context: int | None


class ModelTable:
    def __init__(self, names: Iterable[str], any_model: bool, tagged: bool, clock: Callable[[], float]) -> None:
        self.clock = clock
        self._any_model = any_model
        self._tagged = tagged
        self._first_names = tuple(names)
        self.reset()

    def reset(self) -> None:
        self._models: dict[str, Model] = {}
        self._loaded: dict[str, Loaded] = {}
        self._deleted: set[str] = set()
        for name in self._first_names:
            self.add(name)

    def full_name(self, name: str) -> str:
        return f"{name}:latest" if self._tagged and ":" not in name else name

    def serves(self, key: Key, name: str) -> bool:
        full = self.full_name(name)
        if key.models is not None and full not in map(self.full_name, key.models):
            return False
        return full in self._models or (self._any_model and 0 < len(name) <= 256 and full not in self._deleted)

    def check_model(self, turn: Turn) -> None:
        if turn.key.models is None and self.full_name(turn.model) in self._models:
            return
        if not self.serves(turn.key, turn.model):
            error = no_such_model(turn.model)
            if turn.persona.has("model_first"):
                error.status, error.param = turn.format.wrong_model
            raise error

    def seen_by(self, key: Key) -> list[Model]:
        return [model for model in self._models.values() if self.serves(key, model.name)]

    def model(self, name: str) -> Model:
        """For a name that is not in the table, an entry is made up."""
        full = self.full_name(name)
        return self._models.get(full) or Model(name, _digest(full), self.clock())

    def add(self, name: str, digest: str | None = None) -> Model:
        if len(self._models) >= MAX_MODELS:
            raise invalid(f"the table is full at {MAX_MODELS} models")
        full = self.full_name(name)
        self._deleted.discard(full)
        self._models[full] = model = Model(name, digest or _digest(full), self.clock())
        return model

    def delete(self, name: str) -> None:
        full = self.full_name(name)
        if self._models.pop(full, None) is None:
            raise ApiError(404, f"model '{full}' not found")
        self._loaded.pop(full, None)
        if len(self._deleted) < MAX_MODELS:
            self._deleted.add(full)

    def load(self, name: str, seconds: float, context: int | None) -> None:
        """Zero seconds unloads it."""
        full = self.full_name(name)
        self._loaded.pop(full, None)
        if seconds and len(self._loaded) < MAX_MODELS:
            self._loaded[full] = Loaded(self.clock() + seconds, context)

    def loaded(self) -> dict[str, Loaded]:
        self._loaded = {name: loaded for name, loaded in self._loaded.items() if loaded.until > self.clock()}
        return self._loaded


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()
