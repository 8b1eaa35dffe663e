"""The driver for our port of `ai_client`."""

import inspect
from types import ModuleType
from typing import Any, NamedTuple

import httpx2

from ai_client import anthropic, ollama, openai
from wetcheck.drivers.driver import View
from wetcheck.drivers.library import LibraryDriver, transport
from wetcheck.drivers.outgoing import Outgoing


class _Endpoint(NamedTuple):
    module: ModuleType
    method: str
    request: Any = None


_ENDPOINTS = {
    "/v1/chat/completions": _Endpoint(openai, "chat", openai.CreateChatCompletionRequest),
    "/v1/embeddings": _Endpoint(openai, "embeddings", openai.CreateEmbeddingRequest),
    "/v1/models": _Endpoint(openai, "models"),
    "/v1/messages": _Endpoint(anthropic, "messages", anthropic.CreateMessageParams),
    "/v1/messages/count_tokens": _Endpoint(anthropic, "count_tokens", anthropic.CountTokensParams),
    "/api/chat": _Endpoint(ollama, "chat", ollama.ChatRequest),
    "/api/tags": _Endpoint(ollama, "tags"),
    "/api/ps": _Endpoint(ollama, "ps"),
    "/api/show": _Endpoint(ollama, "show", ollama.ShowRequest),
    "/api/pull": _Endpoint(ollama, "pull", ollama.PullRequest),
    "/api/copy": _Endpoint(ollama, "copy", ollama.CopyRequest),
    "/api/delete": _Endpoint(ollama, "delete", ollama.DeleteRequest),
}


class AiClientDriver(LibraryDriver):
    def client_key(self, outgoing: Outgoing) -> tuple[object, ...]:
        return outgoing.key, _ENDPOINTS[outgoing.path].module

    def connect(self, outgoing: Outgoing, is_async: bool) -> Any:
        module = _ENDPOINTS[outgoing.path].module
        url = self.root + self.profile.prefix if module is openai else self.root
        client_class = module.AsyncClient if is_async else module.Client
        return client_class(base_url=url, api_key=outgoing.key, timeout=3600, transport=transport(httpx2))

    def call(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing)
        if outgoing.stream:
            with result as stream:
                adds_up = helper and outgoing.path != "/api/pull"
                result = _ENDPOINTS[outgoing.path].module.add_up(stream) if adds_up else list(stream)
        _keep(result, view)

    async def call_async(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing)
        if inspect.isawaitable(result):
            result = await result
        if outgoing.stream:
            async with result as stream:
                adds_up = helper and outgoing.path != "/api/pull"
                module = _ENDPOINTS[outgoing.path].module
                result = await module.add_up_async(stream) if adds_up else [event async for event in stream]
        _keep(result, view)


def _invoke(client: Any, outgoing: Outgoing) -> Any:
    endpoint = _ENDPOINTS[outgoing.path]
    has_stream_method = outgoing.stream and endpoint.method != "pull"
    method = getattr(client, f"{endpoint.method}_stream" if has_stream_method else endpoint.method)
    arguments: list[Any] = [endpoint.request.from_dict(outgoing.body)] if endpoint.request else []
    return method(*arguments, **({"extra_headers": outgoing.send["headers"]} if outgoing.send.get("headers") else {}))


def _keep(result: Any, view: View) -> None:
    if isinstance(result, list):
        view.events = [event.to_dict() for event in result]
    elif result is not None:
        view.document = result.to_dict()
