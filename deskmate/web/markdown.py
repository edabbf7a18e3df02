"""Turns a model's Markdown into HTML that can load nothing and run nothing."""

from markdown_it import MarkdownIt

from deskmate.redaction import redact
from deskmate.text import printable


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


_MARKDOWN = _WebLinksOnly("js-default", {"html": False, "breaks": True}).disable("image")


def to_html(text: str) -> str:
    """Render an answer. Any HTML in it stays text."""
    blocks = _MARKDOWN.parse(printable(redact(text)))
    for block in blocks:
        block.attrs.pop("style", None)  # A column's alignment, which the content policy would block.
        if block.type in ("heading_open", "heading_close"):
            block.tag = "h3"  # Below the screen's own headings.
        for token in block.children or ():
            if token.type == "link_open":
                token.attrs |= {"target": "_blank", "rel": "noreferrer", "title": token.attrs["href"]}
    return str(_MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}))
