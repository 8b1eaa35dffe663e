"""Looks for leaks: the caller's key, the server's stack trace, and a reply that shared caches may keep."""

import re

from wetcheck.exchange import Exchange
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description

# A shorter key is a placeholder, and may stand in ordinary text.
_MIN_KEY = 16
# Python, then the JVM and Node, then Go and Rust. The line breaks may be JSON's escapes.
_TRACE = re.compile(
    r"Traceback \(most recent call last\)"
    r"|(?:\n|\\n)(?: {2,8}|\t|\\t)at [^\n]{1,200}?\.\w{1,5}:\d+"
    r"|goroutine \d+ \[|' panicked at "
)
_SHARED = re.compile(r"\bpublic\b|\bs-maxage=0*[1-9]", re.I)


def check(exchange: Exchange, log: BreachLog) -> None:
    request, response = exchange.request, exchange.response
    log.at(None)
    # A reply may well speak of keys and stack traces, so only an error's body is read.
    body = response.body.decode(errors="replace") if response.status >= 400 else ""
    for name in ("authorization", "x-api-key"):
        key = request.headers.get(name, "").rpartition(" ")[2]
        if len(key) >= _MIN_KEY and key.encode() not in request.body and key not in request.url:
            places = {"the body": body} | {f"header {each}": value for each, value in response.headers.items()}
            if where := next((place for place, text in places.items() if key in text), None):
                log.add("http.no-key", "the response repeats the whole API key", where, NOTHING, Description("the key"))
    if (trace := _TRACE.search(body)) and not _TRACE.search(request.body.decode(errors="replace")):
        log.add("errors.no-trace", "the error holds a stack trace", "", NOTHING, Description(body[trace.start() :]))
    caching = response.headers.get("cache-control", "")
    if request.method == "POST" and _SHARED.search(caching) and not re.search("no-store|no-cache|max-age=0", caching):
        log.add("http.not-shared", "shared caches may keep the reply", "header cache-control", NOTHING, caching)
