"""Text that tends to break escaping, framing and chunking."""

import re

from hypothesis import strategies as st

_AWKWARD = ["\n", "\r\n", "\n\n", "\t", " ", '"', "\\", "\\u0041", "\u2028", "\x85", "\ufeff", "\x1b[0m", "\x7f"]
_AWKWARD += ["é", "e\u0301", "你", "🙂", "\u202e", "data: [DONE]", "event: error", "</script>", "%s", "1e999"]

# NUL is left out because many databases cannot hold it, and U+FFFD because the judge takes it for damage.
_CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0\ufffd")
_SCENARIO_SYNTAX = re.compile(r"\{\w+\}|\$make")


def is_literal(text: str) -> bool:
    """Whether a scenario sends it as it is. `{key}` would put the API key in a prompt."""
    return not _SCENARIO_SYNTAX.search(text)


def texts() -> st.SearchStrategy[str]:
    """Never blank, since some servers refuse that."""
    pieces = st.lists(st.text(_CHARACTERS, min_size=1, max_size=30) | st.sampled_from(_AWKWARD), min_size=1, max_size=8)
    return pieces.map("".join).map(lambda text: text if text.strip() else text + "a").filter(is_literal)
