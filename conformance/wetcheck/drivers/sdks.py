"""The official `openai` and `anthropic` SDKs, in any of their versions. Both have the same form."""

import inspect
import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.driver import View
from wetcheck.drivers.library import LibraryDriver, transport
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Sender

_METHODS = {
    "chat": "chat.completions.create",
    "responses": "responses.create",
    "messages": "messages.create",
    "count_tokens": "messages.count_tokens",
    "embeddings": "embeddings.create",
    "models": "models.list",
}
_FINAL = {"chat": "get_final_completion", "responses": "get_final_response", "messages": "get_final_message"}


class SdkDriver(LibraryDriver):
    def __init__(self, name: str, sender: Sender, root: str, profile: Profile) -> None:
        super().__init__(sender, root, profile)
        # An old SDK warns about each field that is newer than its types.
        warnings.filterwarnings("ignore", message="Pydantic serializer warnings")
        self._name, self._sdk = name, import_module(name)
        self._httpx = sys.modules[self._sdk.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0]]

    def connect(self, outgoing: Outgoing, is_async: bool) -> Any:
        http_class = self._httpx.AsyncClient if is_async else self._httpx.Client
        options = {
            "api_key": outgoing.key,
            "max_retries": 0,
            "timeout": 3600,  # the wire keeps the time; with none, anthropic refuses a large max_tokens
            "http_client": http_class(transport=transport(self._httpx), trust_env=False),
        }
        if self._name == "openai":
            client_class = self._sdk.AsyncOpenAI if is_async else self._sdk.OpenAI
            return client_class(base_url=self.root + self.profile.prefix, **options)
        if self.profile.anthropic_version and not outgoing.send.get("sdk_defaults"):
            options["default_headers"] = {"anthropic-version": self.profile.anthropic_version}
        client_class = self._sdk.AsyncAnthropic if is_async else self._sdk.Anthropic
        return client_class(base_url=self.root, **options)

    def call(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing, helper)
        if outgoing.stream:
            with result as stream:
                events = list(stream)
                result = getattr(stream, _FINAL[outgoing.api])() if helper else events
        _keep(result, view)

    async def call_async(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing, helper)
        result = result if helper else await result
        if outgoing.stream:
            async with result as stream:
                events = [event async for event in stream]
                result = await getattr(stream, _FINAL[outgoing.api])() if helper else events
        _keep(result, view)


def _invoke(client: Any, outgoing: Outgoing, helper: bool) -> Any:
    headers = {name: value for name, value in outgoing.send.get("headers", {}).items() if value is not None}
    if outgoing.path.startswith("/v1/models/"):
        return client.models.retrieve(outgoing.path.removeprefix("/v1/models/"), extra_headers=headers)
    name, body = _METHODS[outgoing.api], dict(outgoing.body or {})
    if helper:
        name = name.replace("create", "stream")
        del body["stream"]
    method = attrgetter(name)(client)
    known = _parameters(method.__func__)
    # A field that this version has no argument for goes where its users would put it.
    extra = {key: body.pop(key) for key in list(body) if key not in known}
    return method(**body, extra_body=extra or None, extra_headers=headers)


@cache
def _parameters(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters) - {"self", "timeout"}


def _keep(result: Any, view: View) -> None:
    if isinstance(result, list):
        view.events = [_dump(event) for event in result]
    else:
        view.document = _dump(result)


def _dump(model: Any) -> Json:
    dumped: Json = model.model_dump(warnings=False, by_alias=True)
    return dumped
