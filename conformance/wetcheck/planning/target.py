"""The target of a run: its address, keys and models."""

import re
from dataclasses import dataclass, field

from wetcheck_io.printable import one_line

# The key of Wetware's quick start. It is also sent when a server needs no key, because the SDKs require one.
EXAMPLE_KEY = "sk-live-example"
WRONG_KEY = "wrong-0000000000000000"
_EMBEDS = r"embed|minilm|\b(bge|e5|gte)-"
_CANNOT_CHAT = re.compile(rf"{_EMBEDS}|rerank|whisper|\btts\b|dall-e|moderation", re.I)


@dataclass
class Target:
    root: str
    key: str = field(repr=False)
    other_key: str | None = field(repr=False)
    model: str
    embedding_model: str | None = None
    hidden_model: str | None = None  # listed for the key, and not for the other key
    listed: list[str] = field(default_factory=list)

    def credential(self, which: str) -> str | None:
        return {"valid": self.key, "other": self.other_key, "wrong": WRONG_KEY, "none": None}[which]

    @property
    def first_chat_model(self) -> str:
        return next((name for name in self.listed if not _CANNOT_CHAT.search(name)), next(iter(self.listed), ""))

    @property
    def first_embedding_model(self) -> str | None:
        return next((name for name in self.listed if re.search(_EMBEDS, name, re.I)), None)

    @property
    def lists_model(self) -> bool:
        return self.model in self.listed or f"{self.model}:latest" in self.listed

    @property
    def lacks_model(self) -> str:
        return f"the target has no model `{self.model}`; it lists {one_line(', '.join(self.listed), 200)}"

    @property
    def words(self) -> dict[str, str | None]:
        """The values of a scenario's placeholders."""
        return {
            "model": self.model,
            "embedding_model": self.embedding_model,
            "hidden_model": self.hidden_model,
            "key": self.key,
            # Prefer an id with a slash, because servers often fail to route those.
            "listed_model": max(self.listed, key=lambda name: "/" in name, default=self.model),
        }
