"""Anthropic's native API: prompt caching, thinking, citations and PDF input."""

from ai_client.anthropic.accumulator import Accumulator
from ai_client.anthropic.client import AsyncClient, Client
from ai_client.anthropic.types import (
    CacheControl,
    CitationsConfig,
    ContentBlock,
    CountTokensParams,
    CreateMessageParams,
    Delta,
    InputMessage,
    Message,
    MessageStreamEvent,
    Source,
    ThinkingConfig,
    TokenCount,
    Tool,
    ToolChoice,
    Usage,
)

add_up = Accumulator.add_up
add_up_async = Accumulator.add_up_async

__all__ = [
    "Accumulator",
    "AsyncClient",
    "CacheControl",
    "CitationsConfig",
    "Client",
    "ContentBlock",
    "CountTokensParams",
    "CreateMessageParams",
    "Delta",
    "InputMessage",
    "Message",
    "MessageStreamEvent",
    "Source",
    "ThinkingConfig",
    "TokenCount",
    "Tool",
    "ToolChoice",
    "Usage",
    "add_up",
    "add_up_async",
]
