"""The one list of real clients, each at a pinned version. It imports nothing heavy."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from wetcheck.exchange import Api


class Client(NamedTuple):
    adapter: str  # a file in `clients/adapters/`
    apis: "tuple[Api, ...]"
    packages: tuple[str, ...] = ()  # as pip or npm takes them; the first is the client itself
    is_agent: bool = False  # a coding agent: it always streams, and sends a long prompt of its own

    @property
    def needs_node(self) -> bool:
        return self.adapter.endswith(".mjs")

    @property
    def version(self) -> str:
        return self.packages[0].replace("==", "@").rpartition("@")[2] if self.packages else ""


_ALL: "tuple[Api, ...]" = ("chat", "responses", "messages")
_OPENAI, _ANTHROPIC = "openai==3.77.0", "anthropic==2.25.0"
_LANGCHAIN = ("langchain-core==1.9.8", "langchain-openai==1.8.11", "langchain-anthropic==1.9.3")
_VERCEL = ("ai@7.1.21", "@ai-sdk/openai@4.0.145", "@ai-sdk/anthropic@4.0.129", "zod@4.6.7")

CLIENTS = {
    "openai-python": Client("openai_python.py", ("chat", "responses"), (_OPENAI,)),
    "anthropic-python": Client("anthropic_python.py", ("messages",), (_ANTHROPIC,)),
    "ai_client": Client("own_client.py", ("chat", "messages")),
    "langchain": Client("langchain_models.py", _ALL, (*_LANGCHAIN, _OPENAI, _ANTHROPIC)),
    "pydantic-ai": Client(
        "pydantic_agent.py", _ALL, ("pydantic-ai-slim[openai,anthropic]==2.85.0", _OPENAI, _ANTHROPIC)
    ),
    "openai-node": Client("openai_node.mjs", ("chat", "responses"), ("openai@7.83.0",)),
    "anthropic-node": Client("anthropic_node.mjs", ("messages",), ("@anthropic-ai/sdk@1.25.0",)),
    "vercel-ai": Client("vercel_ai.mjs", _ALL, _VERCEL),
    "codex": Client("codex.mjs", ("responses",), ("@openai/codex@0.177.4",), is_agent=True),
    "claude-code": Client("claude_code.mjs", ("messages",), ("@anthropic-ai/claude-code@2.1.358",), is_agent=True),
}
