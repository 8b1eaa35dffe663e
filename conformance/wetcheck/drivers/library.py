"""Drives a client library whose transport is our sender, so that the judge gets the same bytes that the library got."""

import asyncio
import contextlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from wetcheck.catalog.cases import Client
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.driver import InexpressibleError, View
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Sender
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Request


@dataclass
class _Call:
    sender: Sender
    loop: asyncio.AbstractEventLoop
    outgoing: Outgoing
    trace: Trace
    sending: asyncio.Task[None] | None = None
    abandoned: bool = False
    # Libraries wrap what a transport raises, so our own exception is kept here.
    failure: Exception | None = None

    async def send(self, request: Any, body: bytes) -> None:
        try:
            if self.abandoned or self.trace.request is not None:
                raise InexpressibleError("the client sent a second request")
            if self.outgoing.body is not None and not _contains(json.loads(body), self.outgoing.body):
                raise InexpressibleError("the client changes this request before it sends it")
            await self.sender.send(Request(request.method, str(request.url), dict(request.headers), body), self.trace)
        except Exception as error:
            self.failure = error
            raise

    async def send_for_thread(self, request: Any, body: bytes) -> None:
        # Set on the event loop, because the library's thread may not run again before the case is cancelled.
        self.sending = asyncio.current_task()
        await self.send(request, body)


_CALL: ContextVar[_Call] = ContextVar("call")


def _contains(sent: Any, wanted: Any) -> bool:
    if sent == wanted:
        return True
    if isinstance(wanted, dict) and isinstance(sent, dict):
        return all(_contains(sent.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(sent, list) and len(wanted) == len(sent):
        return all(map(_contains, sent, wanted))
    return False


def transport(httpx: ModuleType) -> Any:
    """A transport, sync and async, for `httpx` or `httpx2`: which one depends on the library's version."""

    class Recorded(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[name-defined,misc]
        def __init__(self, trace: Trace) -> None:
            self.trace = trace

        def __iter__(self) -> Iterator[bytes]:
            yield from self.trace.chunks
            if self.trace.problem:
                raise httpx.ReadError(self.trace.problem)

        async def __aiter__(self) -> AsyncIterator[bytes]:
            for chunk in self:
                yield chunk

    def response(trace: Trace) -> Any:
        if not trace.response.status:
            raise httpx.ReadError(trace.problem)
        headers = [
            (name.encode(errors="replace"), value.encode(errors="replace"))
            for name, value in trace.response.headers.items()
            if name != "content-encoding"  # the sender has decompressed it
        ]
        return httpx.Response(trace.response.status, headers=headers, stream=Recorded(trace))

    class Transport(httpx.BaseTransport, httpx.AsyncBaseTransport):  # type: ignore[name-defined,misc]
        def handle_request(self, request: Any) -> Any:
            call = _CALL.get()
            asyncio.run_coroutine_threadsafe(call.send_for_thread(request, request.read()), call.loop).result()
            return response(call.trace)

        async def handle_async_request(self, request: Any) -> Any:
            call = _CALL.get()
            await call.send(request, await request.aread())
            return response(call.trace)

    return Transport()


class LibraryDriver(ABC):
    def __init__(self, sender: Sender, root: str, profile: Profile) -> None:
        self._sender, self.root, self.profile = sender, root, profile
        self._clients: dict[tuple[object, ...], Any] = {}

    @abstractmethod
    def connect(self, outgoing: Outgoing, is_async: bool) -> Any: ...

    @abstractmethod
    def call(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None: ...

    @abstractmethod
    async def call_async(self, client: Any, outgoing: Outgoing, helper: bool, view: View) -> None: ...

    def client_key(self, outgoing: Outgoing) -> tuple[object, ...]:
        """Requests with the same key share a client, because building one is slow."""
        return outgoing.key, outgoing.send.get("sdk_defaults")

    async def send(self, outgoing: Outgoing, client: Client, trace: Trace) -> View:
        is_async, helper = client.startswith("async"), client.endswith("helper") and outgoing.stream
        library = self._client(outgoing, is_async)
        call, view = _Call(self._sender, asyncio.get_running_loop(), outgoing, trace), View()
        _CALL.set(call)
        try:
            if is_async:
                await self.call_async(library, outgoing, helper, view)
            else:
                await asyncio.to_thread(self.call, library, outgoing, helper, view)
        except Exception as error:
            if call.failure:
                raise call.failure from None
            if trace.request is None:
                raise InexpressibleError(f"the client does not send this: {type(error).__name__}: {error}") from None
            view.raised = error
        finally:
            call.abandoned = True
            if call.sending:
                call.sending.cancel()
        return view

    def _client(self, outgoing: Outgoing, is_async: bool) -> Any:
        key = (is_async, *self.client_key(outgoing))
        if key not in self._clients:
            with _without_vendor_variables():
                try:
                    self._clients[key] = self.connect(outgoing, is_async)
                except Exception as error:
                    raise InexpressibleError(f"the client cannot be set up: {type(error).__name__}: {error}") from None
        return self._clients[key]


@contextlib.contextmanager
def _without_vendor_variables() -> Iterator[None]:
    """Hides the SDKs' environment variables, which would add headers, organisations and credentials to every request.

    No other variable is touched, because pytest sets and removes one of its own from another thread.
    """
    names = [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "OLLAMA_"))]
    removed = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(removed)
