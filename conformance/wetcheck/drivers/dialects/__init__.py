"""A dialect writes a scenario's API-neutral request as the body of one API. Each API has one `Dialect` record."""

from wetcheck.drivers.dialects.chat import CHAT
from wetcheck.drivers.dialects.dialect import Dialect
from wetcheck.drivers.dialects.messages import COUNT_TOKENS, MESSAGES
from wetcheck.drivers.dialects.ollama import OLLAMA
from wetcheck.drivers.dialects.responses import RESPONSES
from wetcheck.exchange import Api

DIALECTS: dict[Api, Dialect] = {
    "chat": CHAT,
    "responses": RESPONSES,
    "messages": MESSAGES,
    "count_tokens": COUNT_TOKENS,
    "models": Dialect(path="/v1/models", body=lambda send, profile: {}, sdk_method="models.list"),
    "embeddings": Dialect(
        path="/v1/embeddings",
        body=lambda send, profile: {"model": send["model"], "input": "Hello."},
        uses_embedding_model=True,
        sdk_method="embeddings.create",
    ),
    "ollama": OLLAMA,
}
