"""A client for OpenAI-compatible, Anthropic and Ollama servers. See docs/client.md."""

from ai_client import anthropic, ollama, openai
from ai_client.core.call import AiResponse
from ai_client.core.errors import (
    AiConnectionError,
    AiError,
    AiTimeoutError,
    AuthenticationError,
    BadRequestError,
    DecodeError,
    IncompleteStreamError,
    NotFoundError,
    OverloadedError,
    PermissionDeniedError,
    ProviderError,
    RateLimitError,
    ResponseTooLargeError,
    ServerError,
)
from ai_client.core.http import AiHttp, AsyncAiHttp, AsyncStream, Stream

__all__ = [
    "AiConnectionError",
    "AiError",
    "AiHttp",
    "AiResponse",
    "AiTimeoutError",
    "AsyncAiHttp",
    "AsyncStream",
    "AuthenticationError",
    "BadRequestError",
    "DecodeError",
    "IncompleteStreamError",
    "NotFoundError",
    "OverloadedError",
    "PermissionDeniedError",
    "ProviderError",
    "RateLimitError",
    "ResponseTooLargeError",
    "ServerError",
    "Stream",
    "anthropic",
    "ollama",
    "openai",
]
