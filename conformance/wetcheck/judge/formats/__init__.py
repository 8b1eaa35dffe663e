"""The wire formats that the judge reads. Each has a file or a folder here, with one `WireFormat` record."""

from wetcheck.exchange import Api
from wetcheck.judge.formats.chat.record import CHAT
from wetcheck.judge.formats.embeddings import EMBEDDINGS
from wetcheck.judge.formats.messages.record import COUNT_TOKENS, MESSAGES
from wetcheck.judge.formats.models import MODELS
from wetcheck.judge.formats.ollama import OLLAMA
from wetcheck.judge.formats.responses.record import RESPONSES
from wetcheck.judge.wire_format import WireFormat

# The first route that matches counts, so Ollama's /api/embeddings stands before OpenAI's /embeddings.
FORMATS: dict[Api, WireFormat] = {
    each.api: each for each in (CHAT, RESPONSES, COUNT_TOKENS, MESSAGES, OLLAMA, EMBEDDINGS, MODELS)
}
# The APIs on which every valid request reaches the model or the operator.
INFERENCE: tuple[Api, ...] = tuple(api for api, each in FORMATS.items() if each.is_inference)
