"""The endpoints of the model APIs that a persona serves."""

from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from wetcheck_server.apis import embeddings, formats
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.codec import Codec
from wetcheck_server.apis.messages import Messages
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.apis.ollama import OllamaChat
from wetcheck_server.apis.ollama_models import OllamaModels
from wetcheck_server.apis.responses import Responses
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.persona import Persona
from wetcheck_server.rules import conversation
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import WireFormat


class Endpoint(Struct, frozen=True):
    """An endpoint that takes a conversation has a `codec`. Any other has `serve`, which needs no operator."""

    api: str
    format: WireFormat | None
    """None on a path that several formats share."""
    methods: tuple[str, ...] = ("POST",)
    codec: Codec | None = None
    serve: Callable[[Turn], Encoded] | None = None
    key_format: WireFormat | None = None
    """If set, the key must come in this format's own header."""

    def format_for(self, headers: Mapping[str, str]) -> WireFormat:
        return self.format or formats.by_header(headers)


class Endpoints:
    def __init__(self, persona: Persona, models: ModelTable) -> None:
        self._persona = persona
        self._models = models
        self._messages = Messages()

    def by_path(self) -> dict[str, Endpoint]:
        """The paths are in aiohttp's syntax. A persona's prefix is a second name for /v1."""
        known = self._by_persona_name()
        served = {path: endpoint for name in self._persona.endpoints for path, endpoint in known[name].items()}
        if (prefix := self._persona.prefix) is not None:
            served |= {
                prefix + path.removeprefix("/v1"): each for path, each in served.items() if path.startswith("/v1/")
            }
        return served

    def unknown(self, path: str) -> Endpoint:
        """Stands in for a path that nothing serves. It allows no method."""
        return Endpoint("unknown", formats.by_path(path, self._persona.endpoints), ())

    def _by_persona_name(self) -> dict[str, dict[str, Endpoint]]:
        """For each name that a persona may list under `endpoints`, the endpoints that it turns on."""
        known = {
            codec.format.name: {codec.format.path: Endpoint(codec.format.name, codec.format, codec=codec)}
            for codec in (Chat(), Responses(), self._messages, OllamaChat(self._models))
        }
        for path, (methods, serve) in OllamaModels(self._models).routes().items():
            known["ollama"][path] = Endpoint("ollama_models", formats.OLLAMA, methods, serve=serve)
        models = Endpoint("models", None, ("GET", "HEAD"), serve=self._show_models)
        if self._persona.has("models_need_x_api_key"):
            models = replace(models, key_format=formats.MESSAGES)
        count_tokens = Endpoint("count_tokens", formats.MESSAGES, serve=self._count_tokens)
        return known | {
            "count_tokens": {"/v1/messages/count_tokens": count_tokens},
            "embeddings": {"/v1/embeddings": Endpoint("embeddings", formats.CHAT, serve=self._embed)},
            "models": {"/v1/models": models, "/v1/models/{model:(?s:.*)}": models},
        }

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
