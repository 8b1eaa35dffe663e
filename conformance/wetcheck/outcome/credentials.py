"""Finds the credentials in traffic that we did not send, and whose keys nobody has told us.

Most of them are dropped with the header or field that they came in. They are collected because a target may echo them.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from wetcheck.exchange import Exchange, Request

_SECRET_NAME = re.compile(
    r"auth|(?<!idempotency-)key|token(?!s|-counting)|secret|passw|session|sig|jwt|credential", re.I
)
# These hold long words with digits that are no secrets.
_HARMLESS_HEADER = re.compile(
    r"user-agent|host|origin|accept.*|content-.*|anthropic-.*|openai-beta|.*-(model|request-id)"
)
_TOKEN = re.compile(r"(?<![\w+=.~-])(?=[\w+=.~-]*\d)(?=[\w+=.~-]*[A-Za-z])[\w+=.~-]{16,}")
# Shorter cookie values are settings such as "dark". Removing them would damage ordinary text.
_COOKIE = re.compile(r"=([^;,\s]{16,})")
_PARAMETER = re.compile(r"[?&#]([\w.\[\]-]{1,60})=([^\s&#\"'\\<>]+)")
_USER = re.compile(r"//([^\s/?#@\"']{1,1000})@")
# A name and its value in JSON, in JSON inside a string, in YAML or in an environment file.
_NAMED = re.compile(
    r"(api[_-]?key|secret|passw(?:or)?d|key|token|auth(?:orization)?|credentials?|cookie|jwt)"
    r"\\*[\"']?\s{0,3}[:=]\s{0,3}\\*[\"']?(?:(?:bearer|basic|token) )?([^\s\"'\\,;{}\[\]]{5,})",
    re.I,
)
_BY_SHAPE = re.compile(
    r"\b(?:(?:sk|gsk|xai|hf|ghp|gho|github_pat|glpat|xox[abp])[-_](?=[\w-]{0,60}\d)|AKIA|AIza|ya29\.)[\w-]{16,}"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*|(?<=[Bb]earer )(?=[\w+/=.~-]{0,60}\d)[\w+/=.~-]{12,}"
)


def of_the_caller(request: Request) -> set[str]:
    """What the caller signs in with. Any exchange of the same capture may repeat it."""
    parameters = [(name, unquote(value)) for name, value in _PARAMETER.findall(request.url)]
    named = [value for name, value in [*request.headers.items(), *parameters] if _SECRET_NAME.search(name)]
    words = {word for value in named for word in re.split(r"[\s,;]+", value)}
    return {*words, *_COOKIE.findall(request.headers.get("cookie", "")), *_passwords(request)}


def anywhere_in(exchange: Exchange, removed: list[str], model: str) -> set[str]:
    """`removed` are the texts that were taken out of the request's body. The `model`'s name is no secret."""
    request, response = exchange.request, exchange.response
    sent = [value for name, value in request.headers.items() if not _HARMLESS_HEADER.fullmatch(name)]
    came = [value for name, value in response.headers.items() if _SECRET_NAME.search(name) or name == "set-cookie"]
    path = re.sub(r"^[^/]*//[^/]*", "", request.url.partition("?")[0])
    prefix = path.partition("/v1/")[0] if "/v1/" in path else path.rpartition("/")[0].partition("/models/")[0]
    bodies = (request.body + b" " + response.body).decode(errors="replace")
    text = " ".join([request.url, *request.headers.values(), *response.headers.values(), bodies])
    found = {
        *_TOKEN.findall(" ".join([*sent, *came, *removed, prefix])),
        *_BY_SHAPE.findall(text),
        *(unquote(user).rpartition(":")[2] for user in _USER.findall(text)),
        *(value for name, value in _NAMED.findall(text) if _is_secret(name, value)),
        *(unquote(value) for name, value in _PARAMETER.findall(text) if _SECRET_NAME.search(name) or _is_random(value)),
    }
    return {secret for secret in found if secret not in model}


def _is_secret(name: str, value: str) -> bool:
    """A "token" is also a piece of a model's text, and a "key" is also a member of any mapping."""
    return _is_random(value) or (
        name.lower().startswith(("api", "secret", "pass", "authorization")) and len(value) >= 8
    )


def _is_random(value: str) -> bool:
    return len(value) >= 20 or (len(value) >= 8 and bool(re.search(r"\d[A-Za-z]|[A-Za-z][-_]?\d", value)))


def _passwords(request: Request) -> Iterator[str]:
    yield from (unquote(user).rpartition(":")[2] for user in _USER.findall(request.url))
    for value in request.headers.values():
        if value[:6].lower() == "basic ":
            with suppress(ValueError):
                user, _, password = b64decode(value[6:]).decode().partition(":")
                yield password or user
