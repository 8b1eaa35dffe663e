"""The endpoints of the model APIs that a persona serves."""

from collections.abc import Callable, Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from wetcheck_server.apis import embeddings, formats
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.codec import Codec, Routes
from wetcheck_server.apis.completions import Completions
from wetcheck_server.apis.conversations import Conversations
from wetcheck_server.apis.messages import Messages
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.apis.moderations import moderate
from wetcheck_server.apis.ollama import OllamaChat, OllamaGenerate
from wetcheck_server.apis.ollama_models import OllamaModels
from wetcheck_server.apis.prompt_cache import PromptCache
from wetcheck_server.apis.responses import Responses
from wetcheck_server.apis.storage import Storage
from wetcheck_server.apis.stored_responses import StoredResponses
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.persona import Persona
from wetcheck_server.rules import conversation
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import WireFormat

_AZURE_ROOTS = ("/openai", "/openai/v1")
_AZURE_DEPLOYMENT = "/openai/deployments/{deployment}"
_DEPLOYED_APIS = ("chat", "completions", "embeddings", "responses")


class Endpoint(Struct, frozen=True):
    """An endpoint that takes a conversation has a `codec`. Any other has a function for each method, in `serve`."""

    api: str
    format: WireFormat | None
    """None on a path that several formats share."""
    serve: Mapping[str, Callable[[Turn], Encoded]] = {}
    codec: Codec | None = None
    key_format: WireFormat | None = None
    """If set, the key must come in this format's own header."""
    on_azure: bool = False
    """The key may come in Azure's header."""

    @property
    def methods(self) -> Collection[str]:
        return ("POST",) if self.codec else self.serve.keys()

    def format_for(self, headers: Mapping[str, str]) -> WireFormat:
        return self.format or formats.by_header(headers)


class Endpoints:
    def __init__(self, persona: Persona, models: ModelTable, storage: Storage) -> None:
        self._persona = persona
        self._models = models
        self._storage = storage
        self._messages = Messages(storage)
        self._responses = Responses(storage)

    def clear_prompt_cache(self) -> None:
        self._messages.cache = PromptCache()

    def by_path(self) -> dict[str, Endpoint]:
        """The paths are in aiohttp's syntax. A persona's prefix is a second name for /v1, as Azure's roots are."""
        known = self._by_persona_name()
        served = {path: endpoint for name in self._persona.endpoints for path, endpoint in known[name].items()}
        under_v1 = {path.removeprefix("/v1"): each for path, each in served.items() if path.startswith("/v1/")}
        if (prefix := self._persona.prefix) is not None:
            served |= {prefix + path: each for path, each in under_v1.items()}
        for path, each in under_v1.items() if "azure" in self._persona.endpoints else ():
            if each.format is not formats.MESSAGES:
                roots = (*_AZURE_ROOTS, _AZURE_DEPLOYMENT) if each.api in _DEPLOYED_APIS else _AZURE_ROOTS
                served |= dict.fromkeys((root + path for root in roots), replace(each, on_azure=True))
        return served

    def unknown(self, path: str) -> Endpoint:
        """Stands in for a path that nothing serves. It allows no method."""
        return Endpoint("unknown", formats.by_path(path, self._persona.endpoints))

    def _by_persona_name(self) -> dict[str, dict[str, Endpoint]]:
        """For each name that a persona may list under `endpoints`, the endpoints that it turns on."""
        storage, responses = self._storage, self._responses
        known = {
            codec.format.name: {codec.format.path: Endpoint(codec.format.name, codec.format, codec=codec)}
            for codec in (
                Chat(),
                Completions(),
                responses,
                self._messages,
                OllamaChat(self._models),
                OllamaGenerate(self._models),
            )
        }
        plain: dict[str, tuple[WireFormat, Routes]] = {
            "compact": (formats.RESPONSES, {"/v1/responses/compact": {"POST": self._after_reading(responses.compact)}}),
            "conversations": (formats.RESPONSES, Conversations(storage, responses.add_tools).routes()),
            "count_tokens": (formats.MESSAGES, {"/v1/messages/count_tokens": {"POST": self._count_tokens}}),
            "embeddings": (formats.CHAT, {"/v1/embeddings": {"POST": self._embed}}),
            "input_tokens": (
                formats.RESPONSES,
                {"/v1/responses/input_tokens": {"POST": self._after_reading(responses.count)}},
            ),
            "moderations": (formats.CHAT, {"/v1/moderations": {"POST": lambda turn: moderate(turn, storage.ids())}}),
            "ollama_models": (formats.OLLAMA, OllamaModels(self._models).routes()),
            "stored_responses": (formats.RESPONSES, StoredResponses(storage).routes()),
        }
        for name, (wire_format, routes) in plain.items():
            known[name] = {path: Endpoint(name, wire_format, serve) for path, serve in routes.items()}
        known["bare_messages"] = {"/messages": known["messages"][formats.MESSAGES.path]}
        known["ollama"] |= known["generate"] | known["ollama_models"]
        models = Endpoint("models", None, dict.fromkeys(("GET", "HEAD"), self._show_models))
        if self._persona.has("models_need_x_api_key"):
            models = replace(models, key_format=formats.MESSAGES)
        return known | {
            "models": {"/v1/models": models, "/v1/models/{model:(?s:.*)}": models},
            "azure": {},
            "websocket": {},
        }

    def _after_reading(self, write: Callable[[Turn], Encoded]) -> Callable[[Turn], Encoded]:
        """Serves an endpoint that takes the body of a request for a response, and needs no operator."""

        def serve(turn: Turn) -> Encoded:
            self._responses.read(turn)
            self._models.check_model(turn)
            return write(turn)

        return serve

    def _count_tokens(self, turn: Turn) -> Encoded:
        encoded = self._messages.count(turn)
        conversation.check_prompt_size(turn)
        self._models.check_model(turn)
        return encoded

    def _embed(self, turn: Turn) -> Encoded:
        inputs = embeddings.read(turn)
        self._models.check_model(turn)
        return embeddings.write(turn, inputs)

    def _show_models(self, turn: Turn) -> Encoded:
        entry, owner = turn.format.model_entry, turn.persona.name
        _, names_one, turn.model = turn.path.partition("/models/")
        if names_one:
            self._models.check_model(turn)
            return as_json(entry(turn.model, owner))
        return as_json(turn.format.model_list([entry(model.name, owner) for model in self._models.seen_by(turn.key)]))
