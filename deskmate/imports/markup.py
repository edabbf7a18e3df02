"""Takes Markdown's signs, HTML's tags and Notion's links out of a list's text."""

import html
import re
from collections.abc import Iterator

_ADDRESS = r"(?:[^\s()]|\([^\s()]{0,100}\)){1,1000}"
_LINK = re.compile(rf"!?\[([^\[\]]{{0,300}})\]\(({_ADDRESS})\)")
_LAST_LINK = re.compile(rf" [-–—|·] \[[^\[\]\d]{{0,30}}\]\({_ADDRESS}\)$")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]{1,200}\|)?([^\[\]|]{1,200})\]\]")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|==|`)(?=[^\s*])([^*`]{1,300}?)(?<=\S)\1(?![\w*])")
_RELATION = re.compile(
    r" \((?:https://(?:\w{1,9}\.)?notion\.(?:so|com)/\S{1,500}?|\S{0,500}?(?:%20|/)\S{1,200}?\.(?:md|csv|html))\)(?=,|$)"
)
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|small|sup|code|mark|ul|ol|img)(?: [^<>]{0,1000})?>")
_LINE_BREAK = re.compile(r"</?(?:br|li|p|div)(?: [^<>]{0,200})?/?>")


def plain(text: str) -> str:
    """Return Markdown as it reads. A link that is set off at the end, as in "Essay - [portal](...)", goes whole."""
    if "[" in text:
        text = _WIKI_LINK.sub(r"\1", _LINK.sub(r"\1", _LAST_LINK.sub("", text.rstrip())))
    return _EMPHASIS.sub(r"\2", text)


def first_link(text: str) -> str | None:
    """Return the first web address that Markdown links to."""
    return next((link[2] for link in _LINK.finditer(text) if link[2].startswith(("http://", "https://"))), None)


def without_links(cell: str) -> str:
    """Return a cell as it reads: "Ecology" for Notion's "Ecology (Courses/Ecology%20....md)", or for a link to it."""
    if "<" in cell and (_TAG.search(cell) or _LINE_BREAK.search(cell)):
        cell = html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", cell))).strip()
    if "](" in cell:
        cell = _LINK.sub(r"\1", cell)
    return _RELATION.sub("", cell) if cell.endswith(")") else cell


def lines_of(text: str) -> Iterator[tuple[int, str, bool]]:
    """Yield each line's number, its text, and whether it is in a code block."""
    in_code = False
    for number, line in enumerate(text.splitlines(), 1):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        yield number, line, in_code
