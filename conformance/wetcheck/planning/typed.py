"""Checks and cleans the values that the user typed. Each function raises InputError for a wrong one."""

from dataclasses import replace
from typing import Any

from yarl import URL

from wetcheck.planning.options import Options
from wetcheck_io.errors import InputError
from wetcheck_io.yamlfile import suggestion


def with_clean_keys(options: Options) -> Options:
    """A secret often comes with a line break after it."""
    keys: dict[str, Any] = {}
    for name in ("api_key", "other_api_key", "control_token"):
        key = (getattr(options, name) or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"--{name.replace('_', '-')} holds a character that cannot go in an HTTP header")
        keys[name] = key or None
    return replace(options, **keys)


def chosen_words(flag: str, given: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
    words = tuple(word.strip().lower() for each in given for word in each.split(","))
    for word in words:
        if word not in known:
            raise InputError(f"{flag}: unknown value `{word}`{suggestion(word, known)}")
    return words


def checked_url(flag: str, given: str) -> tuple[str, str]:
    """The URL without its query, and that query."""
    # No message repeats the URL, because a key may have been typed into it.
    try:
        url = URL(given.strip())
        host = url.host  # decoded only now
    except ValueError:
        raise InputError(f"{flag}: its host or its port cannot be read") from None
    if url.user or url.password or url.fragment:
        raise InputError(f"{flag} takes no user, password or fragment; give the key with --api-key")
    if url.scheme not in ("http", "https") or not host:
        raise InputError(f"{flag} is not an http:// or https:// URL")
    return str(url.with_query(None)).rstrip("/"), url.raw_query_string
