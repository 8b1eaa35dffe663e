"""Turns a model's Markdown into HTML that is safe to put in the page."""

from markdown_it import MarkdownIt

from ai_client.demo.store import Turn

# Raw HTML stays text, and the parser drops `javascript:` links. An image would be a request to a host of the
# model's choosing, so it becomes a link.
_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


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


def progress_of(turn: Turn) -> dict[str, str]:
    return {"html": to_html(turn.answer), "thinking": turn.thinking, "state": turn.state, "problem": turn.problem}
