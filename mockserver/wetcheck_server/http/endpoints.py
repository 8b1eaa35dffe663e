"""The model APIs. A request is checked in this order: key, rate, size, validity, model, presence, capacity."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from aiohttp import HttpVersion11, web

from wetcheck_server import errors, tokens
from wetcheck_server.apis import embeddings, models, ollama_models
from wetcheck_server.apis.chat import Chat
from wetcheck_server.apis.codec import Codec
from wetcheck_server.apis.envelopes import Family, error_wire, json_wire
from wetcheck_server.apis.messages import Messages
from wetcheck_server.apis.ollama import OllamaChat
from wetcheck_server.apis.responses import Responses
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Visit
from wetcheck_server.http import auth, delivery
from wetcheck_server.http.body import read_body
from wetcheck_server.operators.auto import AutoOperator, Takeover
from wetcheck_server.rules import history
from wetcheck_server.runtime.inference import Inference, faults_for
from wetcheck_server.runtime.model_table import ModelTable
from wetcheck_server.turn import Reply, Turn

if TYPE_CHECKING:
    from wetcheck_server.server import Server

logger = logging.getLogger(__name__)


class Route(NamedTuple):
    """A conversation has a `codec`. Any other endpoint has `serve`, which answers without an operator."""

    api: str
    family: Family
    methods: tuple[str, ...] = ("POST",)
    codec: Codec | None = None
    serve: Callable[[Turn], Encoded] | None = None


class _Outline(msgspec.Struct):
    model: object = None
    stream: object = None


class Endpoints:
    def __init__(self, server: Server) -> None:
        self._server = server
        persona = server.persona
        self.table = ModelTable(
            server.settings.models, persona.has("any_model"), "ollama" in persona.endpoints, lambda: server.ids.clock()
        )
        self._messages = Messages()
        offered = {
            "/chat/completions": Route("chat", "openai", codec=Chat()),
            "/responses": Route("responses", "openai", codec=Responses()),
            "/messages": Route("messages", "anthropic", codec=self._messages),
            "/messages/count_tokens": Route("count_tokens", "anthropic", serve=self._count_tokens),
            "/embeddings": Route("embeddings", "openai", serve=self._embed),
            "/models": Route("models", "openai", ("GET", "HEAD"), serve=self._models),
        }
        self._prefixes = ["/v1", *filter(None, [persona.prefix])]
        self.routes = {
            prefix + path: route
            for prefix in self._prefixes
            for path, route in offered.items()
            if route.api in persona.endpoints
        }
        if "ollama" in persona.endpoints:
            self.routes["/api/chat"] = Route("ollama", "ollama", codec=OllamaChat(self.table))
            for path, (methods, serve) in ollama_models.OllamaModels(self.table).routes().items():
                self.routes[path] = Route("ollama_models", "ollama", methods, serve=serve)

    def find(self, request: web.BaseRequest) -> Route:
        """The route of a path that is not in `routes`."""
        for prefix in self._prefixes:
            if request.path.startswith(f"{prefix}/models/") and (route := self.routes.get(f"{prefix}/models")):
                return route
        if request.path.startswith("/api/") and "ollama" in self._server.persona.endpoints:
            return Route("unknown", "ollama", ())
        return Route("unknown", "anthropic" if request.path.startswith("/v1/messages") else "openai", ())

    async def handle(self, request: web.BaseRequest, route: Route) -> web.StreamResponse:
        server, headers = self._server, request.headers
        visit = Visit(server.ids.id("req_"), route.api, request.method, request.path, headers)
        family = route.family
        if route.codec is None and family == "openai" and "anthropic-version" in headers and route.api != "embeddings":
            family = "anthropic"
        try:
            outcome = await self._serve(request, route, family, visit)
            if type(outcome) is Takeover:
                response = await outcome.respond(request)
                self._observe(visit, response.status)
                return response
            assert isinstance(outcome, Encoded)
            encoded = outcome
        except ApiError as error:
            encoded = self._refusal(route, family, visit, error)
        except (asyncio.CancelledError, ConnectionError):
            self._observe(visit, 0)
            raise
        except RecursionError:
            encoded = self._refusal(route, family, visit, errors.invalid("The request is nested too deeply."))
        except Exception:
            logger.exception("%s %s failed", visit.method, ascii(visit.path))
            encoded = self._refusal(route, family, visit, ApiError(500, "The server failed.", "internal_error"))

        manner = visit.reply.delivery if visit.reply else None
        if manner and manner.error and route.codec:
            visit.error = manner.error
            if encoded.streamed:
                sent = min(manner.error_after, len(encoded.frames) - 1)
                encoded.frames[sent:] = [route.codec.error_event(manner.error, sent)]
            else:
                encoded = error_wire(family, manner.error, visit.id)
        encoded.headers["request-id" if family == "anthropic" else "x-request-id"] = visit.id
        for fault in faults_for(server, visit.reply):
            encoded = fault.transform(visit, encoded)
        self._observe(visit, encoded.status)
        date, whole = delivery.http_date(int(server.ids.clock())), manner is None and not encoded.drop
        if whole and visit.reply and not server.faults and request.keep_alive and request.version == HttpVersion11:
            return delivery.InOneWrite(encoded, date)
        if "date" not in map(str.lower, encoded.headers):
            encoded.headers["Date"] = date
        if whole:
            return delivery.at_once(encoded)
        made = tokens.reply_tokens(visit.turn, visit.reply) if visit.turn and visit.reply else 0
        return await delivery.slowly(
            request, encoded, manner or delivery.Delivery(), made, server.availability.deadline
        )

    async def _serve(self, request: web.BaseRequest, route: Route, family: Family, visit: Visit) -> Encoded | Takeover:
        server, headers = self._server, visit.headers
        if visit.method not in route.methods:
            raise _no_route(visit, route)
        if route.api == "models" and server.persona.has("models_need_x_api_key"):
            auth.check_key(auth.ANONYMOUS if "x-api-key" in headers else None, None)
            family = "anthropic"
        key = auth.identify(headers, family, server.persona, server.keys)
        server.availability.check_rate(key.id)
        visit.body = await read_body(request, server.limits.request_bytes)
        turn = Turn(visit.id, route.api, server.persona, server.limits, key, visit.path, headers, visit.body)
        try:
            if route.codec is None:
                assert route.serve
                return route.serve(turn)
            route.codec.read(turn)
        except ApiError:
            if family == "openai" and server.persona.has("model_first"):
                self._blame_model(turn)
            raise
        history.check_prompt_size(turn)
        self.check_model(turn)
        if ready := route.codec.shortcut(turn):
            return ready
        visit.turn = turn
        for fault in server.faults:
            fault.inspect(turn)
        inference = Inference(server, route.codec, visit, turn)
        idempotency_key = headers.get("Idempotency-Key")
        return await (inference.run() if idempotency_key is None else inference.run_once(idempotency_key))

    def check_model(self, turn: Turn) -> None:
        if not self.table.serves(turn.key, turn.model):
            raise errors.no_such_model(turn.model)

    def _blame_model(self, turn: Turn) -> None:
        if isinstance(model := _outline(turn.body).model, str):
            if not model:
                raise errors.invalid("You must provide a model parameter.", None, None)
            turn.model = model
            self.check_model(turn)

    def _count_tokens(self, turn: Turn) -> Encoded:
        turn.api = "messages"
        encoded = self._messages.count(turn)
        history.check_prompt_size(turn)
        self.check_model(turn)
        return encoded

    def _embed(self, turn: Turn) -> Encoded:
        inputs = embeddings.read(turn)
        self.check_model(turn)
        return embeddings.write(turn, inputs)

    def _models(self, turn: Turn) -> Encoded:
        family: Family = "anthropic" if "anthropic-version" in turn.headers else "openai"
        _, one, turn.model = turn.path.partition("/models/")
        if one:
            self.check_model(turn)
            return json_wire(models.one(family, turn.model, turn.persona.name))
        names = [model.name for model in self.table.seen_by(turn.key)]
        return json_wire(models.listing(family, names, turn.persona.name))

    def _refusal(self, route: Route, family: Family, visit: Visit, error: ApiError) -> Encoded:
        server = self._server
        if route.codec and any(fault.excuses_request(visit, error) for fault in server.faults):
            outline = _outline(visit.body)
            turn = Turn(visit.id, route.api, server.persona, server.limits, auth.ANONYMOUS, visit.path, {}, b"")
            turn.model, turn.stream = str(outline.model or server.settings.models[0]), outline.stream is True
            return route.codec.write(turn, Reply(AutoOperator.TEXT), server.ids)
        # Tracebacks lead back to the visit. In such a cycle it would outlive the journal, with its body and connection.
        error.__context__ = None
        visit.error = error.with_traceback(None)
        return error_wire(family, error, visit.id)

    def _observe(self, visit: Visit, status: int) -> None:
        visit.status = status
        for observer in self._server.observers:
            observer(visit)


def _outline(body: bytes) -> _Outline:
    """What can be made out of a request that was refused."""
    try:
        return msgspec.json.decode(body, type=_Outline)
    except (ValueError, RecursionError):
        return _Outline()


def _no_route(visit: Visit, route: Route) -> ApiError:
    where = f"{visit.method} {errors.clip(visit.path, 200)}"
    if route.methods:
        return ApiError(
            405, f"{where} is not allowed.", "method_not_allowed", headers={"Allow": ", ".join(route.methods)}
        )
    return ApiError(404, f"There is no endpoint {where}.", "unknown_url")
