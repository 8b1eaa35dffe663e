"""The page and its JSON API. The browser keeps no history and never reaches Ollama."""

import asyncio
import sqlite3
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ai_client import AiConnectionError, AiError, ProviderError, ollama
from ai_client.demo.access import Access, refuse_other_origins
from ai_client.demo.answer import Answer, as_title
from ai_client.demo.rendering import progress_of
from ai_client.demo.store import Conversation, Store, uuid7

MAX_BODY = 2**20
LISTING_SECONDS = 20
ASSETS = {
    "/": ("index.html", "text/html"),
    "/chat.css": ("chat.css", "text/css"),
    "/chat.js": ("chat.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Body = TypeVar("Body")


class Credentials(msgspec.Struct):
    user: str
    password: str


class Prompt(msgspec.Struct):
    text: Text
    model: Text
    conversation: str | None = None
    think: bool | None = None
    """None for a model that cannot think."""


class Title(msgspec.Struct):
    title: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=200)]


class ChatApp:
    def __init__(self, store: Store, daemon: ollama.AsyncClient, password: str) -> None:
        self._store, self._daemon, self._access = store, daemon, Access(password)
        self._running: dict[Answer, str] = {}
        """Each answer that is being written or named, with its conversation."""

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY)
        app.add_routes(web.get(path, _asset) for path in ASSETS)
        app.add_routes(
            [
                web.get("/api/session", self._session),
                web.post("/api/session", self._sign_in),
                web.post("/api/sign-out", self._sign_out),
                web.get("/api/models", self._models),
                web.post("/api/prompts", self._send),
                web.get("/api/conversations", self._list),
                web.get("/api/conversations/{id}", self._open),
                web.patch("/api/conversations/{id}", self._rename),
                web.delete("/api/conversations/{id}", self._delete),
                web.get("/api/conversations/{id}/answer", self._follow),
                web.post("/api/conversations/{id}/stop", self._stop),
            ]
        )
        app.on_response_prepare.append(_add_headers)
        app.on_shutdown.append(self._shut_down)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path not in ASSETS:
            refuse_other_origins(request)
            if request.path != "/api/session":
                self._access.require(request)
        try:
            return await handler(request)
        except sqlite3.Error as error:
            raise web.HTTPInsufficientStorage(text=f"The conversations cannot be read or saved: {error}") from error

    async def _session(self, request: web.Request) -> web.Response:
        session = self._access.session(request)
        return _json({"csrf": session and session.csrf})

    async def _sign_in(self, request: web.Request) -> web.Response:
        credentials = await _body(request, Credentials)
        return self._access.sign_in(request, credentials.user, credentials.password)

    async def _sign_out(self, request: web.Request) -> web.Response:
        return self._access.sign_out(request)

    async def _models(self, _: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                described = [await self._describe(model) for model in (await self._daemon.tags()).models]
        except (AiConnectionError, TimeoutError) as error:
            return _json({"models": [], "problem": "Ollama is not answering.", "detail": str(error)})
        except AiError as error:
            return _json({"models": [], "problem": "Ollama did not list its models.", "detail": error.message})
        models = [model for model in described if model]
        return _json({"models": models, "problem": "" if models else "Ollama has no model that can chat."})

    async def _describe(self, model: ollama.Model) -> dict[str, Any] | None:
        try:
            can = (await self._daemon.show(ollama.ShowRequest.of(model.name))).capabilities
        except ProviderError:  # One damaged model must not hide the others.
            return None
        # Older daemons list no capabilities.
        return {"name": model.name, "thinks": "thinking" in can} if "completion" in can or not can else None

    async def _send(self, request: web.Request) -> web.Response:
        prompt = await _body(request, Prompt)
        key = self._existing(prompt.conversation).id if prompt.conversation else uuid7()
        if any(answer.turn.state == "answering" for answer in self._answers(key)):
            raise web.HTTPConflict(text="The model is still answering in this conversation.")
        turn = self._store.ask(key, as_title(prompt.text), prompt.model, prompt.text)
        answer = Answer(self._store, self._daemon, key, turn, prompt.think)
        self._running[answer] = key
        # One that could not be saved stays here, so that the page can still show it, and say so.
        answer.task.add_done_callback(lambda _: answer.saved and self._running.pop(answer))
        return _json({"id": key})

    async def _list(self, _: web.Request) -> web.Response:
        return _json(self._store.conversations())

    async def _open(self, request: web.Request) -> web.Response:
        conversation = self._existing(request.match_info["id"])
        fresher = {answer.turn.id: answer.turn for answer in self._answers(conversation.id)}
        turns = [fresher.get(turn.id, turn) for turn in self._store.turns(conversation.id)]
        shown = [{"prompt": turn.prompt, "model": turn.model, **progress_of(turn)} for turn in turns]
        return _json({"title": conversation.title, "turns": shown})

    async def _rename(self, request: web.Request) -> web.Response:
        title = (await _body(request, Title)).title.strip()
        self._store.rename(self._existing(request.match_info["id"]).id, title)
        return _json({})

    async def _delete(self, request: web.Request) -> web.Response:
        response = await self._stop(request)
        self._store.delete(request.match_info["id"])
        return response

    async def _stop(self, request: web.Request) -> web.Response:
        for answer in self._answers(self._existing(request.match_info["id"]).id):
            answer.stop(by_user=True)
        return _json({})

    async def _follow(self, request: web.Request) -> web.StreamResponse:
        """One line of JSON for each state of the last answer. The response ends once the title is settled."""
        key = self._existing(request.match_info["id"]).id
        answers, stored = self._answers(key), self._store.turns(key)[-1]
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson", "X-Accel-Buffering": "no"})
        with suppress(ConnectionError):
            await response.prepare(request)
            if not answers or answers[-1].turn.id != stored.id:
                await response.write(msgspec.json.encode(progress_of(stored)) + b"\n")
                return response
            async for turn in answers[-1].changes():
                started = monotonic()
                await response.write(msgspec.json.encode(progress_of(turn)) + b"\n")
                # The whole answer is rendered each time, so a long one is sent less often.
                await asyncio.sleep(min(max(0.02, 10 * (monotonic() - started)), 1))
            await asyncio.wait([answers[-1].task])
        return response

    async def _shut_down(self, _: web.Application) -> None:
        for answer in self._running:
            answer.stop(by_user=False)
        await asyncio.gather(*(answer.task for answer in self._running), return_exceptions=True)
        await self._daemon.close()

    def _answers(self, key: str) -> list[Answer]:
        return [answer for answer, conversation in self._running.items() if conversation == key]

    def _existing(self, key: str) -> Conversation:
        if conversation := self._store.conversation(key):
            return conversation
        raise web.HTTPNotFound(text="There is no such conversation.")


async def _asset(request: web.Request) -> web.Response:
    name, media_type = ASSETS[request.path]
    content = files("ai_client.demo").joinpath("static", name).read_bytes()
    return web.Response(body=content, content_type=media_type, charset="utf-8")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


async def _body(request: web.Request, cls: type[Body]) -> Body:
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        return msgspec.json.decode(await request.read(), type=cls)
    except (ValueError, RecursionError) as error:
        raise web.HTTPBadRequest(text=f"The request is not valid: {error}") from error


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
