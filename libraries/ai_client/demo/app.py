"""The page and its JSON API. The browser keeps no history and never reaches Ollama."""

import asyncio
import sqlite3
from importlib.resources import files
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ai_client import AiConnectionError, AiError, ProviderError, ollama
from ai_client.demo import titles
from ai_client.demo.access import Access, refuse_other_origins
from ai_client.demo.answer import Answer
from ai_client.demo.rendering import to_html
from ai_client.demo.store import Conversation, Store, Turn, uuid7

MAX_BODY = 2**20
LISTING_SECONDS = 20
REMEMBERED_PROMPTS = 1000
ASSETS = {
    "/": ("index.html", "text/html"),
    "/chat.css": ("chat.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
} | {f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("chat", "draw", "state")}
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
    id: Annotated[str, msgspec.Meta(max_length=64)]
    """Chosen by the page, which asks for it again if the reply gets lost."""
    text: Text
    model: Text
    conversation: str = ""
    after: int = 0
    """The last turn that the page shows."""
    replaces: bool = False
    """Whether this is another try at that turn."""
    think: bool | None = None
    """None for a model that cannot think."""


class Shown(msgspec.Struct):
    """What a page already has."""

    conversation: str = ""
    last_turn: Annotated[int, msgspec.Meta(ge=0, lt=2**62)] = 0
    revision: int = -1


class Title(msgspec.Struct):
    title: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=200)]


class ChatApp:
    def __init__(self, store: Store, daemon: ollama.AsyncClient, password: str) -> None:
        self._store, self._daemon, self._access = store, daemon, Access(password)
        self._running: dict[int, Answer] = {}
        """Each answer that is being written or named, by its turn."""
        self._prompts: dict[str, str] = {}
        """The conversation of each recent prompt. It is empty for one that the page was told never came."""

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
                web.post("/api/prompts/{id}/settle", self._settle),
                web.get("/api/view", self._view),
                web.patch("/api/conversations/{id}", self._rename),
                web.delete("/api/conversations/{id}", self._delete),
                web.post(r"/api/turns/{id:\d{1,18}}/stop", self._stop),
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
        except (AiConnectionError, TimeoutError):
            return _json({"models": [], "problem": "Ollama is not answering."})
        except AiError as error:
            return _json({"models": [], "problem": f"Ollama did not list its models: {error.message}"})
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
        # A browser may send a request again by itself when a connection breaks.
        if prompt.id not in self._prompts:
            self._remember(prompt.id, self._start(prompt))
        if not self._prompts[prompt.id]:
            raise web.HTTPConflict(text="Your message came too late, and was not sent.")
        return _json({"conversation": self._prompts[prompt.id]})

    def _start(self, prompt: Prompt) -> str:
        key = self._existing(prompt.conversation).id if prompt.conversation else uuid7()
        last = self._turns(key)[-1] if prompt.conversation else None
        if last and last.id != prompt.after:
            raise web.HTTPConflict(text="Another tab has added to this conversation, so your message was not sent.")
        if last and last.state == "answering" and not prompt.replaces:
            raise web.HTTPConflict(text="The model is still answering in this conversation.")
        replaced = last.id if last and prompt.replaces else None
        turn = self._store.ask(key, titles.shortened(prompt.text), prompt.model, prompt.text, replaced)
        if replaced in self._running:
            self._running[replaced].stop(by_user=True)
        answer = self._running[turn.id] = Answer(self._store, self._daemon, key, turn, prompt.think)
        # One that could not be saved stays here, so that the page can still show it, and say so.
        answer.task.add_done_callback(lambda _: answer.saved and self._running.pop(turn.id))
        return key

    async def _settle(self, request: web.Request) -> web.Response:
        """Says whether a prompt came. If not, it is refused from now on, so that this answer stays true."""
        prompt_id = request.match_info["id"]
        self._remember(prompt_id, self._prompts.get(prompt_id, ""))
        return _json({"conversation": self._prompts[prompt_id]})

    def _remember(self, prompt_id: str, key: str) -> None:
        self._prompts[prompt_id] = key
        if len(self._prompts) > REMEMBERED_PROMPTS:
            del self._prompts[next(iter(self._prompts))]

    async def _view(self, request: web.Request) -> web.Response:
        """What a page lacks. Only a conversation's last turn ever changes, so the earlier ones are sent once."""
        try:
            shown = msgspec.convert(dict(request.query), Shown, strict=False)
        except ValueError as error:
            raise web.HTTPBadRequest(text=f"The request is not valid: {error}") from error
        session, revision = self._access.session(request), self._store.revision
        return _json(
            {
                "csrf": session and session.csrf,  # It changes when another tab signs in anew.
                "revision": revision,
                "conversations": None if shown.revision == revision else self._store.conversations(),
                "turns": [self._for_page(turn) for turn in self._turns(shown.conversation, shown.last_turn)],
            }
        )

    def _for_page(self, turn: Turn) -> dict[str, Any]:
        is_silent = turn.id in self._running and self._running[turn.id].is_silent
        return msgspec.structs.asdict(turn) | {"answer": to_html(turn.answer), "silent": is_silent}

    async def _rename(self, request: web.Request) -> web.Response:
        title = (await _body(request, Title)).title.strip()
        self._store.rename(self._existing(request.match_info["id"]).id, title)
        return _json({})

    async def _delete(self, request: web.Request) -> web.Response:
        key = request.match_info["id"]
        self._store.delete(key)
        for answer in self._running.values():
            if answer.key == key:
                answer.stop(by_user=True)
        return _json({})

    async def _stop(self, request: web.Request) -> web.Response:
        if answer := self._running.get(int(request.match_info["id"])):
            answer.stop(by_user=True)
        return _json({})

    async def _shut_down(self, _: web.Application) -> None:
        for answer in self._running.values():
            answer.stop(by_user=False)
        await asyncio.gather(*(answer.task for answer in self._running.values()), return_exceptions=True)
        await self._daemon.close()

    def _turns(self, key: str, first: int = 0) -> list[Turn]:
        """The stored turns, except where an answer in progress is further on."""
        stored = self._store.turns(key, first)
        return [self._running[turn.id].turn if turn.id in self._running else turn for turn in stored]

    def _existing(self, key: str) -> Conversation:
        if conversation := self._store.conversation(key):
            return conversation
        raise web.HTTPNotFound(text="This conversation has been deleted.")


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
