"""Forwards a request to the upstream, passes its reply on as it comes, and keeps that reply as a rule."""

import random
import re
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import aiohttp
import msgspec
from aiohttp import web
from yarl import URL

from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError, Rejection, script_error
from wetcheck_server.operators.auto import Answer, Takeover
from wetcheck_server.rules.replies import check_reply
from wetcheck_server.script.format import Record
from wetcheck_server.script.recording import Recording
from wetcheck_server.script.request import Request
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.script.upstream import read_reply
from wetcheck_server.script.writing import rule_yaml
from wetcheck_server.turn import Reply, Turn

MAX_BYTES = 64 * 1024 * 1024
_TIMEOUT = aiohttp.ClientTimeout(total=3600, sock_connect=10, sock_read=600)
_REQUEST_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta", "accept")
_RESPONSE_HEADERS = ("content-type", "retry-after", "x-should-retry", "x-request-id", "request-id")
_LOCAL_PAGE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1])(:\d+)?")


class Recorder:
    def __init__(
        self, settings: Record, folder: Path, notify: Callable[[str], None], getenv: Callable[[str], str | None]
    ) -> None:
        self._settings = settings
        self._upstream = _checked(settings.upstream)
        self._recording = Recording(folder / settings.file)
        self._notify = notify
        self._getenv = getenv

    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        try:
            rule_index = self._recording.rule_index()
        except InputError as error:
            raise script_error(str(error)) from None
        return rule_index.answer(turn, random.random, partial(self._take_over, rule_index))

    def _take_over(self, rule_index: RuleIndex, turn: Turn) -> Takeover:
        # Some personas ask for no key, so any site that the user has open could spend the upstream's.
        if "Origin" in turn.headers and not _LOCAL_PAGE.fullmatch(turn.headers["Origin"]):
            raise ApiError(403, "A request from a web page on another host is not sent upstream.", "wrong_origin")
        # Read only now, so that a complete recording replays where there is no key.
        name = self._settings.key_env
        key = (self._getenv(name) or "").strip() if name else ""
        if name and not (key and key.isascii() and key.isprintable()):
            raise script_error(f"{rule_index.explain(Request(turn))} To record it, set {name} to the key.")
        return Takeover(partial(self._forward, rule_index, turn, key))

    async def _forward(
        self, rule_index: RuleIndex, turn: Turn, key: str, request: web.BaseRequest
    ) -> web.StreamResponse:
        headers = {name: request.headers[name] for name in _REQUEST_HEADERS if name in request.headers}
        headers["content-type"] = "application/json"
        if key:
            headers |= {"x-api-key": key} if "x-api-key" in request.headers else {"authorization": f"Bearer {key}"}
        response, body = web.StreamResponse(), bytearray()
        try:
            async with (
                aiohttp.ClientSession(timeout=_TIMEOUT) as session,
                session.post(self._url(turn), data=self._body(turn), headers=headers, allow_redirects=False) as got,
            ):
                if 300 <= got.status < 400:
                    raise script_error(f"The upstream {self._upstream} redirects; name the address that answers.")
                response.set_status(got.status)
                response.headers.update({name: got.headers[name] for name in _RESPONSE_HEADERS if name in got.headers})
                await response.prepare(request)
                async for piece in got.content.iter_any():
                    body += piece
                    if len(body) > MAX_BYTES:
                        raise aiohttp.ClientPayloadError(f"more than {MAX_BYTES >> 20} MiB")
                    await response.write(piece)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = f"The upstream {self._upstream} failed: {type(error).__name__}: {error}"
            if not response.prepared:
                raise script_error(f"{rule_index.explain(Request(turn))} {cause}") from None
            if request.transport:
                request.transport.close()
        finally:
            # Also after a hang-up: a client may leave as soon as it has read the last event.
            if response.prepared and response.status == 200:
                self._keep(turn, key, response.content_type, bytes(body))
        return response

    def _url(self, turn: Turn) -> str:
        base = str(self._upstream).rstrip("/")
        if not turn.format.path.startswith("/v1/"):
            # Such a format can have several endpoints, such as /api/chat and /api/generate.
            return f"{base.removesuffix('/v1')}{turn.format.path_prefix}{turn.path.rpartition('/')[2]}"
        return base + turn.format.path.removeprefix("/v1" if "/v1" in self._upstream.path else "")

    def _body(self, turn: Turn) -> bytes:
        if self._settings.model is None:
            return turn.body
        fields = msgspec.json.decode(turn.body, type=dict[str, msgspec.Raw])
        return msgspec.json.encode({**fields, "model": self._settings.model})

    def _keep(self, turn: Turn, key: str, content_type: str, body: bytes) -> None:
        try:
            reply = _sendable(read_reply(turn.api, content_type, body), turn)
            place = self._recording.add(rule_yaml(turn, reply, self._settings.match, [key]))
        except (ValueError, TypeError) as error:
            self._notify(f"not recorded: {error}")
            return
        try:
            check_reply(turn, reply)
        except Rejection as rejection:
            self._notify(f"{place}: recorded, but it will not replay until it is edited: {rejection}")


def _sendable(reply: Reply, turn: Turn) -> Reply:
    """The reply without the parts that this persona cannot send."""
    has = turn.persona.has
    return Reply(
        reply.text if has("text_with_calls") or not reply.calls else None,
        reply.calls,
        reply.thinking if has("thinking") else None,
        reply.refusal,
        reply.finish if has("truncation") else "stop",
    )


def _checked(upstream: str) -> URL:
    try:
        url = URL(upstream)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("`upstream` must be an http:// or https:// address")
    if url.user or url.password or url.query_string or url.fragment:
        raise InputError("`upstream` takes no credentials or query; name the key's variable in `key_env`")
    return url
