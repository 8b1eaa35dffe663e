"""Which API a request belongs to, by its method and the end of its path."""

import re
from urllib.parse import unquote

from wetcheck.exchange import Api, Request

# A group captures the route within the API. The first match counts.
_ROUTES: list[tuple[str, str, Api]] = [
    ("POST", r"/chat/completions", "chat"),
    ("POST", r"/responses", "responses"),
    ("POST", r"/messages/count_tokens", "count_tokens"),
    ("POST", r"/messages", "messages"),
    ("POST", r"/api/(chat|generate|embed|embeddings|show|pull|push|create|copy)", "ollama"),
    ("GET", r"/api/(tags|ps|version)", "ollama"),
    ("DELETE", r"/api/(delete)", "ollama"),
    ("POST", r"/embeddings", "embeddings"),
    ("GET", r"/v1/models/(.+?)", "models"),
    ("GET", r"/models", "models"),
    ("GET", r"/models/(.+?)", "models"),
]
_PATTERNS = [(method, re.compile(pattern + "/?$"), api) for method, pattern, api in _ROUTES]
_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)")
# OpenAI's Assistants API has messages too.
_THREAD = re.compile(r"/threads/[^/]+/messages/?$")


def find(request: Request) -> tuple[Api | None, str]:
    path = match[1] if (match := _PATH.match(request.url)) else ""
    for method, pattern, api in _PATTERNS:
        if method == request.method.upper() and (match := pattern.search(path)) and not _THREAD.search(path):
            return api, unquote(match[1]) if pattern.groups else ""
    return None, ""
