"""Gives tests the code blocks of the manual, so that its examples run."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent


def fences(page):
    """The language and the code of each fenced block on a page such as "docs/scripts.md"."""
    tokens = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def blocks(page, language):
    found = [code for each, code in fences(page) if each == language]
    assert found, f"{page} has no {language} block"
    return found
