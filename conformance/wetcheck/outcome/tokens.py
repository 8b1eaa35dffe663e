"""What a run costs in tokens."""

import re
from collections.abc import Iterable

from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import as_count, as_object, member

# No API has two of these names for the same tokens. Only Messages counts cached tokens apart from the input.
_COUNTS = (
    *("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"),
    *("cache_creation_input_tokens", "cache_read_input_tokens"),
)
_OLLAMAS_COUNTS = ("prompt_eval_count", "eval_count")
_OUTPUT_COUNTS = (("usage", "completion_tokens"), ("usage", "output_tokens"), ("eval_count",))
_LIMIT = re.compile(rb'"(?:max_tokens|max_completion_tokens|max_output_tokens|num_predict)": ?(\d{1,9})\b')
_CHOICES = re.compile(rb'"n": ?(\d{1,3})\b')
# A server wraps the messages and tools in a template of its own.
_TEMPLATE = 500


def used(reply: Reply) -> int:
    """In and out, as the target counted them."""
    document = as_object(reply.document)
    usage = as_object(document.get("usage"))
    counts = [*map(usage.get, _COUNTS), *map(document.get, _OLLAMAS_COUNTS)]
    return sum(as_count(count) or 0 for count in counts)


def written(reply: Reply) -> int:
    """The output alone. 0 if the target does not count it."""
    return max(as_count(member(reply.document, *path)) or 0 for path in _OUTPUT_COUNTS)


def bound(bodies: Iterable[bytes], usual_limit: int) -> str:
    """A sentence on the most that these requests can use. A token has at least one byte."""
    inputs = outputs = unlimited = 0
    for body in bodies:
        limits = [int(limit) for limit in _LIMIT.findall(body)]
        # A later round also carries an earlier reply.
        inputs += len(body) + _TEMPLATE + usual_limit
        outputs += max(limits, default=0) * max([1, *map(int, _CHOICES.findall(body))])
        unlimited += not limits
    rest = f", and the replies to {unlimited:,} requests that set no limit" if unlimited else ""
    return f"At most {inputs + outputs:,} tokens: {inputs:,} in and {outputs:,} out{rest}."
