"""Ollama's native API: model management, and chat with `keep_alive` and `options`."""

from ai_client.ollama.accumulator import Accumulator
from ai_client.ollama.client import AsyncClient, Client
from ai_client.ollama.types import (
    ChatRequest,
    ChatResponse,
    CopyRequest,
    DeleteRequest,
    FunctionCall,
    ListResponse,
    Message,
    Model,
    ModelDetails,
    Options,
    PullRequest,
    ShowRequest,
    ShowResponse,
    StatusEvent,
    ToolCall,
)
from ai_client.openai.types import Tool

add_up = Accumulator.add_up
add_up_async = Accumulator.add_up_async

__all__ = [
    "Accumulator",
    "AsyncClient",
    "ChatRequest",
    "ChatResponse",
    "Client",
    "CopyRequest",
    "DeleteRequest",
    "FunctionCall",
    "ListResponse",
    "Message",
    "Model",
    "ModelDetails",
    "Options",
    "PullRequest",
    "ShowRequest",
    "ShowResponse",
    "StatusEvent",
    "Tool",
    "ToolCall",
    "add_up",
    "add_up_async",
]
