"""What describes a fault."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from .exchange import Api, Exchange, Reply

Handler = Callable[[Exchange], Awaitable[Reply]]
Setting = Literal["gateway", "model"]

ALL_APIS: tuple[Api, ...] = ("chat", "responses", "messages")

# In the setting `gateway` the harness scripts the upstream. In `model` the upstream answers as it likes.
SETTINGS: dict[str, Setting] = {
    "time": "gateway",
    "splits": "gateway",
    "failure": "gateway",
    "usage": "gateway",
    "request": "gateway",
    "markup": "model",
    "mixed-callers": "model",
    "long-prompt": "model",
    "held-stream": "model",
    "unrequested": "model",
}


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    setting: Setting
    summary: str
    apis: tuple[Api, ...]
    report: str
    handle: Handler


def fault(kind: str, report: str, *apis: Api) -> Callable[[Handler], Fault]:
    """Make a fault of a handler, which gives it its name and, in the docstring, its summary."""

    def describe(handle: Handler) -> Fault:
        name = handle.__name__.replace("_", "-")
        return Fault(name, kind, SETTINGS[kind], handle.__doc__ or "", apis, report, handle)

    return describe
