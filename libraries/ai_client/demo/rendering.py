"""Turns a model's Markdown into HTML that is safe to put in the page."""

from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token


def _image_as_link(_: object, tokens: list[Token], index: int, *__: Any) -> str:
    """An image would be a request to a host of the model's choosing."""
    address = escape(str(tokens[index].attrs["src"]))
    label = escape(tokens[index].content) or address
    return f'<a href="{address}" target="_blank" rel="noopener noreferrer">Image: {label}</a>'


# Raw HTML stays text, and the parser drops `javascript:` links.
_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True})
_MARKDOWN.add_render_rule("image", _image_as_link)


def to_html(text: str) -> str:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if style := token.attrs.pop("style", None):  # A table's alignment; the page's policy allows no inline style.
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs.update(target="_blank", rel="noopener noreferrer")
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return html
