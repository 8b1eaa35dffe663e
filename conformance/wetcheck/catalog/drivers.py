"""The one list of drivers, with the requests that each can send. It imports nothing heavy, and no driver."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from wetcheck.exchange import Api


class Library(NamedTuple):
    """A client library. Its key in `LIBRARIES` is the name of its driver, and of its module."""

    driver_class: str  # as module:Class
    vendor: str  # whose shape it reads, on an API that two vendors have
    # For each API, patterns for the `method` and `path` that a scenario gives, joined by a space.
    calls: "dict[Api, tuple[str, ...]]"
    oldest_version: str = ""  # of an official SDK: the oldest that the catalog is tested with
    is_official: bool = True


_USUAL = ("",)  # the scenario gives no method and no path
_LIST = ("", "/v1/models")
_LIST_OR_ONE = (*_LIST, "/v1/models/*")
_OLLAMA = tuple(f"*/api/{name}" for name in ("chat", "tags", "show", "ps", "pull", "copy", "delete"))

RAW = "http"
LIBRARIES = {
    "openai": Library(
        "wetcheck.drivers.sdks:OpenAiDriver",
        vendor="openai",
        calls={"chat": _USUAL, "responses": _USUAL, "embeddings": _USUAL, "models": _LIST_OR_ONE},
        oldest_version="1.109",
    ),
    "anthropic": Library(
        "wetcheck.drivers.sdks:AnthropicDriver",
        vendor="anthropic",
        calls={"messages": _USUAL, "count_tokens": _USUAL, "models": _LIST_OR_ONE},
        oldest_version="0.125",
    ),
    "ai_client": Library(
        "wetcheck.drivers.ai_client:AiClientDriver",
        vendor="openai",
        calls={
            "chat": _USUAL,
            "messages": _USUAL,
            "count_tokens": _USUAL,
            "embeddings": _USUAL,
            "models": _LIST,
            "ollama": _OLLAMA,
        },
        is_official=False,
    ),
}
DRIVERS = (RAW, *LIBRARIES)

if TYPE_CHECKING:
    DriverName = str
else:
    DriverName = Literal[DRIVERS]
