"""Compares the input tokens that a reply reports with the size of its prompt. A prompt that was cut counts too few."""

from collections.abc import Iterator
from typing import Any

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import as_count, as_objects, member
from wetcheck.judge.wire_format import ParsedRequest

REQUIREMENT = "prompt.whole"
MESSAGE = "the reply counts only a part of the prompt, and the caller is not told of a cut"

# Cached tokens are counted apart on Messages, and within the input on the other APIs.
_INPUT_COUNTS = ("prompt_tokens", "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
# With one of these, the caller allows the server to shorten the prompt.
_ALLOWS_CUTTING = ("context_management", "transforms", "plugins", "truncate", "truncate_prompt_tokens")
# Tokenizers make a token or more of each word. Half of that leaves room for estimates, and for tokens of two words.
_TOKENS_IN_A_WORD = 0.5
_LEAST_WORDS = 1000


def input_tokens(reply: Reply) -> int:
    """Cached ones included. 0 if the reply does not say."""
    counts = [member(reply.document, "usage", name) for name in _INPUT_COUNTS]
    return sum(as_count(count) or 0 for count in [*counts, member(reply.document, "prompt_eval_count")])


def check(reply: Reply, request: ParsedRequest, log: BreachLog) -> None:
    body = request.body
    if len(request.http.body) < 2 * _LEAST_WORDS or not reply.finish or not (counted := input_tokens(reply)):
        return
    if body.get("truncation") == "auto" or any(map(body.get, _ALLOWS_CUTTING)) or b"compaction" in request.http.body:
        return
    texts = _texts([body.get(name) for name in ("system", "instructions", "prompt", "messages", "input")])
    # An estimate of four characters a token must pass too, however short the words are.
    words = sum(min(len(text.split()), len(text) // 4) for text in texts)
    if words >= _LEAST_WORDS and counted < words * _TOKENS_IN_A_WORD:
        required = Description(f"a refusal, or about {words:,} tokens or more")
        log.add(REQUIREMENT, MESSAGE, "", required, Description(f"status 200 and {counted:,} tokens"))


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    """The text of messages and results. Earlier thinking is left out, as servers may drop it."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < 4:
        for item in value:
            yield from _texts(item, depth + 1)
        for part in as_objects(value):
            if part.get("type") != "reasoning" and part.get("role") != "assistant":
                for name in ("content", "text", "output"):
                    yield from _texts(part.get(name), depth + 1)
