"""The official `openai` and `anthropic` SDKs. Both are called in the same way."""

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
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.driver import View
from wetcheck.drivers.library import LibraryDriver, transport
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Sender


class _SdkDriver(LibraryDriver):
    module_name: str

    def __init__(self, sender: Sender, root: str, profile: Profile) -> None:
        super().__init__(sender, root, profile)
        # An old SDK warns about each field that is newer than its types.
        warnings.filterwarnings("ignore", message="Pydantic serializer warnings")
        self.sdk = import_module(self.module_name)
        # The SDK is built on `httpx` or on `httpx2`, depending on its version.
        self._httpx = sys.modules[self.sdk.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0]]

    def client_options(self, outgoing: Outgoing, is_async: bool) -> dict[str, Any]:
        http_class = self._httpx.AsyncClient if is_async else self._httpx.Client
        return {
            "api_key": outgoing.key,
            "max_retries": 0,
            # The sender enforces our timeouts. With no timeout here, anthropic refuses a large max_tokens.
            "timeout": 3600,
            "http_client": http_class(transport=transport(self._httpx), trust_env=False),
        }

    def call(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing, helper)
        if outgoing.stream:
            with result as stream:
                events = list(stream)
                result = getattr(stream, DIALECTS[outgoing.api].sdk_final_method)() if helper else events
        _keep(result, view)

    async def call_async(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None:
        result = _invoke(client, outgoing, helper)
        result = result if helper else await result
        if outgoing.stream:
            async with result as stream:
                events = [event async for event in stream]
                result = await getattr(stream, DIALECTS[outgoing.api].sdk_final_method)() if helper else events
        _keep(result, view)


class OpenAiDriver(_SdkDriver):
    module_name = "openai"

    def connect(self, outgoing: Outgoing, is_async: bool) -> Any:
        client_class = self.sdk.AsyncOpenAI if is_async else self.sdk.OpenAI
        return client_class(base_url=self.root + self.profile.prefix, **self.client_options(outgoing, is_async))


class AnthropicDriver(_SdkDriver):
    module_name = "anthropic"

    def connect(self, outgoing: Outgoing, is_async: bool) -> Any:
        options = self.client_options(outgoing, is_async)
        if self.profile.anthropic_version and not outgoing.send.get("sdk_defaults"):
            options["default_headers"] = {"anthropic-version": self.profile.anthropic_version}
        client_class = self.sdk.AsyncAnthropic if is_async else self.sdk.Anthropic
        return client_class(base_url=self.root, **options)


def _invoke(client: Any, outgoing: Outgoing, helper: bool) -> Any:
    headers = {name: value for name, value in outgoing.send.get("headers", {}).items() if value is not None}
    if outgoing.path.startswith("/v1/models/"):
        return client.models.retrieve(outgoing.path.removeprefix("/v1/models/"), extra_headers=headers)
    name, body = DIALECTS[outgoing.api].sdk_method, dict(outgoing.body or {})
    if helper:
        name = name.replace("create", "stream")
        del body["stream"]
    method = attrgetter(name)(client)
    known = _parameters(method.__func__)
    # A field that this version has no argument for goes into `extra_body`, as its users would do.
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
