"""The interface between the harness and an operator's console."""

import sys
from abc import ABC, abstractmethod
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct

from wetcheck_io.errors import InputError


class SeenImage(Struct):
    media_type: str = ""
    data: str = ""


class SeenCall(Struct):
    name: str
    id: str = ""
    arguments: str | None = None
    input: str | None = None
    namespace: str | None = None


class SeenMessage(Struct):
    role: str
    text: str = ""
    images: list[SeenImage] = []
    calls: list[SeenCall] = []
    call_id: str | None = None
    is_error: bool = False  # the caller marked this result as failed


class SeenTool(Struct):
    name: str
    kind: str = "function"
    description: str | None = None
    parameters: Any = None
    strict: bool | None = False
    format: Any = None
    namespace: str | None = None
    namespace_description: str | None = None


class Seen(Struct):
    """A request as the console shows it."""

    id: str
    messages: list[SeenMessage]
    model: str = ""
    api: str = ""
    tools: list[SeenTool] = []
    tool_choice: str | dict[str, str] = "auto"
    parallel_tool_calls: bool = True
    max_tokens: int | None = None
    effort: str | None = None
    json_output: bool = False
    request: Any = None  # its path, headers and body as they arrived; only in a round with an `upstream` block


class RejectedError(Exception):
    """The console turned a submission down, or the request no longer waits."""


class Operator(ABC):
    """The cases that need an optional method are skipped, with that reason, unless a subclass defines it."""

    @abstractmethod
    async def start(self, base_url: str, model: str) -> None:
        """Sign in and go online for `model`. `base_url` is the target's root."""

    @abstractmethod
    async def poll(self, wait: float) -> list[Seen]:
        """The requests that the console shows. If none is new, this may wait up to `wait` seconds.

        Repeats and other people's requests are ignored. Calls overlap.
        """

    @abstractmethod
    async def submit(self, request_id: str, submission: dict[str, Any]) -> None:
        """Submit `{"text": ...}` or `{"calls": [...]}`, where `arguments` is JSON text. Raises RejectedError."""

    @abstractmethod
    async def close(self) -> None:
        """Sign out. This is also called if `start` failed."""

    async def set_online(self, online: bool) -> None:
        """Optional: go offline, or online again."""
        raise NotImplementedError

    async def let_lease_expire(self) -> None:
        """Optional: stop renewing the lease, and return once it has run out. `set_online(True)` follows."""
        raise NotImplementedError

    async def configure(self, settings: dict[str, float]) -> None:
        """Optional: set `capacity`, `deadline` or `rate`. With no settings, restore them all."""
        raise NotImplementedError


def defines(adapter: type[Operator], method: str) -> bool:
    return getattr(adapter, method) is not getattr(Operator, method)


def load(name: str) -> type[Operator]:
    """The class that `module:Class` names. The module may be in the working folder."""
    sys.path.append(str(Path.cwd()))
    try:
        adapter = resolve_name(name)
    except Exception as error:
        raise InputError(f"--operator {name}: {type(error).__name__}: {error}") from None
    if not (isinstance(adapter, type) and issubclass(adapter, Operator)):
        raise InputError(f"--operator {name}: not a subclass of wetcheck.operators.Operator")
    if adapter.__abstractmethods__:
        raise InputError(f"--operator {name}: it lacks {', '.join(sorted(adapter.__abstractmethods__))}")
    return adapter
