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
from wetcheck_server.errors import ApiError, script_error
from wetcheck_server.operators.auto import TO_PERSON, Answer, Takeover
from wetcheck_server.script import assembling, recording
from wetcheck_server.script.format import SIDE_APIS, Record
from wetcheck_server.script.request import Request
from wetcheck_server.script.rule_index import RuleIndex
from wetcheck_server.script.writing import rule_yaml
from wetcheck_server.turn import Turn

MAX_BYTES = 64 * 1024 * 1024
_TIMEOUT = aiohttp.ClientTimeout(total=3600, sock_connect=10, sock_read=600)
_REQUEST_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta", "accept")
_RESPONSE_HEADERS = ("content-type", "retry-after", "x-should-retry", "x-request-id", "request-id")
_LAST_EVENT = re.compile(rb'^data: ?\[DONE]|"type": ?"(message_stop|response\.(completed|incomplete))"', re.MULTILINE)
_LOCAL_PAGE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1])(:\d+)?")


class Recorder:
    def __init__(
        self, settings: Record, folder: Path, notify: Callable[[str], None], getenv: Callable[[str], str | None]
    ) -> None:
        self._settings = settings
        self._upstream = _checked(settings.upstream)
        self._recording = recording.shared(folder / settings.file)
        self._notify = notify
        self._getenv = getenv
        self._replay_only = _why_replay_only(settings, getenv)
        self._stored_upstream: set[str] = set()
        """The ids of the responses that the upstream gave to this recorder."""
        if not self._replay_only:
            self._recording.check_appendable()

    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        try:
            rule_index = self._recording.rule_index()
        except InputError as error:
            raise script_error(str(error)) from None
        if turn.api in SIDE_APIS and self._recording.version == 1:
            return TO_PERSON  # its conversations were recorded with the persona's vectors and counts
        return rule_index.answer(turn, random.random, partial(self._take_over, rule_index))

    def rewind(self) -> None:
        self._recording.rewind()

    def _take_over(self, rule_index: RuleIndex, turn: Turn) -> Takeover:
        if self._replay_only:
            missing = "" if self._recording.path.exists() else f" There is no file {self._recording.path}."
            raise script_error(
                f"{rule_index.explain(Request(turn))}{missing} Nothing is forwarded, {self._replay_only}."
            )
        try:
            self._recording.check_appendable()
        except InputError as error:
            raise script_error(str(error)) from None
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
        response, body, kept = web.StreamResponse(), bytearray(), False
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
                    # A caller goes on as soon as it has the last event, and its next request may name this reply.
                    if not kept and got.status == 200 and _ends_stream(body, len(piece)):
                        kept = self._keep(turn, key, response.content_type, bytes(body)) is None
                    await response.write(piece)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = f"The upstream {self._upstream} failed: {type(error).__name__}: {error}"
            if not response.prepared:
                raise script_error(f"{rule_index.explain(Request(turn))} {cause}") from None
            if request.transport:
                request.transport.close()
        finally:
            # Also after a hang-up: a client may leave as soon as it has what it needs.
            unkept = response.prepared and response.status == 200 and not kept
            if unkept and (problem := self._keep(turn, key, response.content_type, bytes(body))):
                self._notify(f"not recorded: {problem}")
        return response

    def _url(self, turn: Turn) -> str:
        base, path = str(self._upstream).rstrip("/"), turn.format.path
        if not path.startswith("/v1/"):
            return base.removesuffix("/v1") + path
        return base + path.removeprefix("/v1" if "/v1" in self._upstream.path else "")

    def _body(self, turn: Turn) -> bytes:
        # The upstream knows only the history that it stored itself, and then has its hidden reasoning too.
        known = turn.options.get("previous_response_id") in self._stored_upstream and b"item_reference" not in turn.body
        body = turn.body if known else turn.whole_body()
        changes: dict[str, object] = {} if self._settings.model is None else {"model": self._settings.model}
        if turn.options.get("background"):
            changes["background"] = False  # the caller would poll this server, which cannot see the upstream's job
        return (
            msgspec.json.encode(msgspec.json.decode(body, type=dict[str, msgspec.Raw]) | changes) if changes else body
        )

    def _keep(self, turn: Turn, key: str, content_type: str, body: bytes) -> str | None:
        """Returns why the response is not recorded, if it is not."""
        settings = self._settings
        if turn.format.several_prompts and "request" in set(settings.match).difference(settings.ignore):
            # A list of prompts is asked about one at a time, and the one response answers them all.
            settings = msgspec.structs.replace(settings, ignore=(*settings.ignore, "user"))
        try:
            rule = rule_yaml(turn, settings, key, content_type, body)
            if settings.each_time:
                rule = f"  - times: 1\n    {rule.removeprefix('  - ')}"
            if turn.continuation or turn.format.stores_responses:
                turn.keep(whole := assembling.whole(turn.format.path, content_type, body))
                if turn.format.stores_responses and turn.options.get("store", True):
                    self._stored_upstream.add(str(whole.get("id")))
            self._recording.add(rule)
        except (ValueError, TypeError, RecursionError) as error:
            return str(error)
        return None


def _ends_stream(body: bytearray, added: int) -> bool:
    """Whether the last event has just arrived whole."""
    if not body.endswith((b"\n\n", b"\r\n\r\n")):
        return False
    before = len(body) - added
    start = max(body.rfind(b"\n\n", 0, before), body.rfind(b"\n\r\n", 0, before) if body[-2] == 13 else 0, 0)
    return _LAST_EVENT.search(body, start) is not None


def _why_replay_only(settings: Record, getenv: Callable[[str], str | None]) -> str | None:
    if settings.replay_only is not None:
        return "because `replay_only` is true" if settings.replay_only else None
    for name in ("WETCHECK_REPLAY_ONLY", "CI"):
        if value := (getenv(name) or "").strip().lower():
            off = value in ("0", "false", "no", "off")
            return None if off else f"because {name} is set; to record, set WETCHECK_REPLAY_ONLY=0"
    return None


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
