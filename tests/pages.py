"""Gives tests the code blocks of the manual, so that its examples run."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    """The fenced blocks of one language on a page such as "docs/scripts.md"."""
    tokens = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    found = [token.content for token in tokens if token.type == "fence" and token.info == language]
    assert found, f"{page} has no {language} block"
    return found
