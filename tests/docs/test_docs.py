"""The manual's links lead somewhere, and its commands are ones that `wetcheck` takes."""

import re
import shlex
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from tests.pages import ROOT
from wetcheck.cli import main

MANUAL = sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md"))
PAGES = ["README.md", "CHANGELOG.md", "reports/README.md", *MANUAL]
MARKDOWN = MarkdownIt().enable("table")


def tokens(path):
    for block in MARKDOWN.parse(path.read_text(encoding="utf-8")):
        yield block
        yield from block.children or ()


def anchors(path):
    """The anchors that GitHub gives a page's headings."""
    blocks = MARKDOWN.parse(path.read_text(encoding="utf-8"))
    titles = [blocks[at + 1].content for at, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(path):
    return [link for token in tokens(path) if (link := token.attrGet("href") or token.attrGet("src"))]


def resolves(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or url.fragment in anchors(target))


def commands(path):
    """The words after `wetcheck` in each line of code that starts with it."""
    for token in tokens(path):
        if token.type in ("fence", "code_inline"):
            code = token.content.replace("\\\n", " ")
            for line in re.findall(r"^[ $-]*wetcheck (.*)", code, re.MULTILINE):
                yield shlex.split(re.split(r" [&|>]", line)[0], comments=True)


def fault_in(words, command=main):
    """Why the command would not take these words. Prose may leave out a value, and no file has to exist."""
    context = click.Context(command)
    if isinstance(command, click.Group) and words and not words[0].startswith("-"):
        chosen = command.get_command(context, words[0])
        return fault_in(words[1:], chosen) if chosen else f"no command {words[0]}"
    takes_value = {name for each in command.params if not getattr(each, "is_flag", False) for name in each.opts}
    if words and words[-1] in takes_value:
        words = [*words, "VALUE"]
    try:
        values, extra, _ = command.make_parser(context).parse_args(list(words))
        for each in command.params:
            if isinstance(each.type, click.Choice):
                given = values.get(each.name)
                for value in given if isinstance(given, list) else [given]:
                    if isinstance(value, str) and not value.isupper():
                        each.type.convert(value, each, context)
    except click.UsageError as error:
        return error.format_message()
    return f"extra words {extra}" if extra else None


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_anchor_resolves(page):
    assert [link for link in links(ROOT / page) if not resolves(ROOT / page, link)] == []


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) - {urlsplit(link).path for link in links(ROOT / "README.md")} == set()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses(page):
    assert [(words, fault) for words in commands(ROOT / page) if (fault := fault_in(words))] == []


def test_wrong_links_and_commands_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. A `title`\n\n[a](#1-a-title) [b](#other) ![c](gone.png) `wetcheck rnu` `wetcheck keys make`\n\n"
        "```sh\nwetcheck run --dry-run \\\n  --base URL\nwetcheck report new --format pdf\nwetcheck serve 8080 &\n```\n"
    )

    assert [link for link in links(page) if not resolves(page, link)] == ["#other", "gone.png"]
    assert [bool(fault_in(words)) for words in commands(page)] == [True] * 5
