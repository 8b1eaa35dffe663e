"""A conversation's title: first the start of its prompt, then what the model suggests."""

import re
import textwrap

from ai_client.ollama import Message

LENGTH = 60
_MOST_WORDS = 12
_REQUEST = """Give this conversation a title of at most six words. Answer with the title alone.

User: {}
Assistant: {}

Title:"""

_THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
# Words that lead up to the title: "Title:", "Here is a short title:", "Sure!", or a whole line that ends with a colon.
_PREAMBLE = re.compile(
    r"""^[#*\s]*(?:
        (?:(?:sure|certainly|okay|ok|of\ course)[!.,]\s*)?[^:"“]*\btitle\b[^:"“]*(?::\**|(?=["“]))
        | (?:sure|certainly|okay|ok|of\ course)[!.,].*
        | .*:\**$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_DECORATED = re.compile(r"""\#+\s+(.*)|\*+(.*?)\*+\.?|["“]([^"“”]*)["”]\.?|'(.*)'\.?|`([^`]*)`""")


def shortened(text: str) -> str:
    line = next(iter(text.strip().splitlines()), "")[: 10 * LENGTH]
    short = textwrap.shorten(line, LENGTH, placeholder="…")
    return line[:LENGTH] if short == "…" else short


def request_for(prompt: str, answer: str) -> list[Message]:
    """Without a worked example, a small model only repeats its answer."""
    return [
        Message.user(_REQUEST.format("How long does an egg take to boil?", "About seven minutes.")),
        Message.assistant("Boiling an egg"),
        Message.user(_REQUEST.format(prompt[:2000], answer[:2000])),
    ]


def suggested(reply: str) -> str:
    """The title in a model's reply, without its preamble, quotes and Markdown. Empty if there is none."""
    for line in _THINKING.sub("", reply).splitlines():
        title = _PREAMBLE.sub("", line.strip()[: 10 * LENGTH]).strip()
        while decorated := _DECORATED.fullmatch(title):
            title = decorated[decorated.lastindex or 0].strip()
        if len(title.split()) > _MOST_WORDS:
            return ""  # The model wrote prose. The start of the prompt is the better title.
        if title:
            return shortened(title.removesuffix("."))
    return ""
