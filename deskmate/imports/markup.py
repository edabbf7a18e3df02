"""Takes Markdown's signs, HTML's tags and Notion's links out of a list's text, and finds Markdown's tables."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Iterator

from deskmate.imports.found import check_size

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
_HTML_TABLE = re.compile(r"<table\b.*?(?:</table>|\Z)", re.I | re.S)
_BAR = re.compile(r"(?<!\\)\|")
_RULE_CELL = re.compile(r":?-+:?")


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


def tables_in(text: str) -> list[tuple[str, str]]:
    """Return each table outside a code block as a label and CSV."""
    tables: dict[int, list[list[str]]] = {}
    above, start, size = "", 0, 0
    for number, line, in_code in lines_of(text):
        if in_code or "|" not in line:
            line, start = "", 0
        elif start:
            check_size(size := size + 1)
            tables[start].append(_cells(line))
        elif above and "-" in line and all(map(_RULE_CELL.fullmatch, _cells(line))):
            check_size(len(tables) + 1)
            start = number - 1
            tables[start] = [_cells(above)]
        above = line
    tables |= _html_tables(text)
    return [(f"the table at line {start}", _as_csv(tables[start])) for start in sorted(tables)]


def _html_tables(text: str) -> dict[int, list[list[str]]]:
    if "<table" not in text.lower():
        return {}
    from deskmate.files.extract.web_pages import html_text

    text = "\n".join("" if in_code else line for _, line, in_code in lines_of(text))
    tables, start, position = {}, 1, 0
    for table in _HTML_TABLE.finditer(text):
        check_size(len(tables) + 1)
        start, position = start + text.count("\n", position, table.start()), table.start()
        source = re.sub(r"(?i)</?a\b[^<>]{0,2000}>", "", table[0]).replace("|", "¦")
        lines = html_text(re.sub(r"(?i)<br ?/?>|</(?:li|p)>", "¶", source), Counter()).splitlines()
        tables[start] = [
            [_tidy(cell.replace("¶", "\n").replace("¦", "|")) for cell in line.split("|")] for line in lines
        ]
    return tables


def _cells(line: str) -> list[str]:
    inner = line[:5_000].strip().removeprefix("|").removesuffix("|")
    return [_tidy(re.sub(r"<br ?/?>", "\n", cell).replace("\\|", "|")) for cell in _BAR.split(inner)]


def _tidy(cell: str) -> str:
    return plain(cell.replace("&nbsp;", " ").strip())


def _as_csv(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
