"""What a server starts with. `Config` is the part that `serve --config` reads from YAML."""

from typing import Annotated

from msgspec import Meta, Struct

KIB = 1024
MIB = 1024 * KIB
EXAMPLE_KEY = "sk-live-example"
DEFAULT_MODEL = "moses"

Name = Annotated[str, Meta(min_length=1, max_length=256)]
Size = Annotated[int, Meta(ge=KIB, le=64 * MIB)]
Capacity = Annotated[int, Meta(ge=0)]
Rate = Annotated[int, Meta(ge=1, le=10**9)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Limits(Struct, kw_only=True, frozen=True):
    """The defaults are Wetware's."""

    request_bytes: int = 256 * KIB
    prompt_bytes: int = 256 * KIB
    reply_bytes: int = 64 * KIB
    hint_bytes: int = 16 * KIB
    description_bytes: int = 16 * KIB
    schema_bytes: int = 16 * KIB
    grammar_bytes: int = 16 * KIB
    tools: int = 64
    calls: int = 8
    schema_depth: int = 16
    schema_nodes: int = 256
    image_pixels: int = 2**26


class LimitChanges(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """Limits that replace the persona's own, each within its bounds."""

    request_bytes: Size | None = None
    prompt_bytes: Size | None = None
    reply_bytes: Size | None = None
    hint_bytes: Size | None = None
    description_bytes: Size | None = None
    schema_bytes: Size | None = None
    grammar_bytes: Size | None = None
    tools: Annotated[int, Meta(ge=1, le=4096)] | None = None
    calls: Annotated[int, Meta(ge=1, le=128)] | None = None
    schema_depth: Annotated[int, Meta(ge=1, le=64)] | None = None
    schema_nodes: Annotated[int, Meta(ge=1, le=65_536)] | None = None
    image_pixels: Annotated[int, Meta(ge=1, le=2**28)] | None = None


class KeyEntry(Struct, frozen=True):
    """An API key, and the models that it sees: all of them, unless listed."""

    key: Annotated[str, Meta(min_length=1, max_length=4096)]
    models: tuple[Name, ...] | None = None

    def __repr__(self) -> str:
        return f"KeyEntry(models={self.models})"


class Config(Struct, kw_only=True):
    """The file of `wetcheck serve --config`."""

    version: int = 1
    models: Annotated[tuple[Name, ...], Meta(min_length=1)] = (DEFAULT_MODEL,)
    keys: tuple[KeyEntry, ...] = ()
    rate: Rate | None = None
    capacity: Capacity | None = None
    deadline: Seconds = 120
    limits: LimitChanges = LimitChanges()


class Settings(Config, kw_only=True):
    """With no `keys`, a loopback server takes the example key, or any key where the persona imitates a vendor."""

    host: str = "127.0.0.1"
    port: int = 0
    persona: str = "wetware"
    control_token: str | None = None
    offline: bool = False

    def __repr__(self) -> str:
        return f"Settings(persona={self.persona!r}, host={self.host!r}, port={self.port})"
