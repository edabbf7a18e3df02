"""Turns Markdown into a Word document that uses Word's own styles."""

import io
import re
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import RGBColor
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from deskmate.errors import InvalidInput
from deskmate.text import shorten

MAX_CHARACTERS = 300_000
MAX_NESTING = 40
MAX_COLUMNS = 63
"""Word's own limit."""

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(
    r"\$\$[^$]+\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)"  # "$5 or $10" is money.
    r"|\\\((?:(?!\\\().)+?\\\)|\\\[\s(?:(?!\\\[).)+?\\\]"
    r"|(?<=[A-Za-z\d])\*(?=[A-Za-z\d])|(?<=\d)\*\*(?=\d)",  # As in 2*3*4.
    re.S,
)
_ALIGNMENTS = {"text-align:center": WD_ALIGN_PARAGRAPH.CENTER, "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT}


def word_document(markdown: str) -> tuple[bytes, list[str]]:
    """Return the bytes of a .docx file, and a remark for each thing that it leaves out."""
    if len(markdown) > MAX_CHARACTERS:
        raise InvalidInput(f"A Word file takes up to {MAX_CHARACTERS:,} characters. Split the text into several files.")
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.disable("reference")  # It would take a source or a footnote, "[1]: Smith", out of the text.
    parser.inline.ruler.before("escape", "formula", _formula)
    tokens = parser.parse(markdown.removeprefix("\ufeff"))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # The parser drops what lies deeper.
        raise InvalidInput("The lists or quotations are nested too deeply for a Word file. Use fewer levels.")
    _check_rows(markdown, tokens)
    writer = _Writer()
    try:
        writer.blocks(SyntaxTreeNode(tokens))
    except RecursionError:
        raise InvalidInput("The emphasis is nested too deeply for a Word file. Use fewer * and _.") from None
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue(), writer.remarks


def _formula(state: StateInline, only_looking: bool) -> bool:
    """Take a formula as plain text. Markdown would drop its stars and backslashes."""
    formula = _FORMULA.match(state.src, state.pos, state.posMax)
    if not formula:
        return False
    if not only_looking:
        state.pending += formula[0]
    state.pos = formula.end()
    return True


def _check_rows(markdown: str, tokens: list[Token]) -> None:
    """Refuse a table's row with more cells than its heading. The parser drops those."""
    lines, columns = re.split(r"\r\n?|\n", markdown), 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and token.map and columns:
            cells = re.split(r"(?<!\\)\|", lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if any(cell.strip() for cell in cells[columns:]):
                raise InvalidInput(
                    f"Line {token.map[0] + 1} has more cells than its table has headings. "
                    "Add a heading, or write a | inside a cell as \\|."
                )


class _Writer:
    def __init__(self) -> None:
        self.document: Any = docx.Document()
        self.remarks: list[str] = []
        properties, styles = self.document.core_properties, self.document.styles
        properties.author = properties.comments = ""  # The template names its library in both.
        properties.created = properties.modified = datetime.now(UTC)
        styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH).font.name = "Consolas"
        link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True).font
        link.underline, link.color.rgb = True, RGBColor(0x05, 0x63, 0xC1)

    def blocks(self, parent: SyntaxTreeNode, style: str | None = None, depth: int = 0) -> None:
        """Add all that is in `parent`, which lies inside `depth` lists."""
        for node in parent.children:
            self._block(node, style, depth)

    def _block(self, node: SyntaxTreeNode, style: str | None, depth: int) -> None:
        match node.type:
            case "heading":
                self._inline(self.document.add_heading(level=int(node.tag[1])), node)
            case "paragraph":
                self._inline(self.document.add_paragraph(style=style), node)
            case "bullet_list" | "ordered_list":
                self._list(node, depth + 1)
            case "blockquote":
                self.blocks(node, "Quote", depth)
            case "fence" | "code_block":
                self.document.add_paragraph(_plain(node.content.removesuffix("\n")), "Code")
            case "table":
                self._table(node)
            case "hr":
                self.document.add_paragraph("* * *").alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _list(self, node: SyntaxTreeNode, depth: int) -> None:
        level = "" if depth == 1 else f" {min(depth, 3)}"  # The styles go three levels deep.
        is_numbered = node.type == "ordered_list"
        style = f"List {'Number' if is_numbered else 'Bullet'}{level}"
        numbering = self._new_numbering(style, int(node.attrs.get("start", 1))) if is_numbered else None
        for item in node.children:
            paragraph, rest = self.document.add_paragraph(style=style), list(item.children)
            if numbering:
                paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
            if rest and rest[0].type == "paragraph":
                self._inline(paragraph, rest.pop(0))
            for child in rest:
                self._block(child, f"List Continue{level}", depth)

    def _new_numbering(self, style: str, start: int) -> int:
        """Return the id of a new count. Without one, each list would go on from the last."""
        numberings = self.document.part.numbering_part.element
        shared = numberings.num_having_numId(self.document.styles[style].element.pPr.numPr.numId.val)
        own = numberings.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(ilvl=0).add_startOverride(start)
        return int(own.numId)

    def _table(self, node: SyntaxTreeNode) -> None:
        rows = [row for section in node.children for row in section.children]
        if len(rows[0].children) > MAX_COLUMNS:
            raise InvalidInput(f"A table in Word has up to {MAX_COLUMNS} columns. Split the table.")
        table = self.document.add_table(0, len(rows[0].children), "Table Grid")
        for row in rows:
            for cell, source in zip(table.add_row().cells, row.children, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph.alignment = _ALIGNMENTS.get(str(source.attrs.get("style")))
                self._inline(paragraph, source, ("strong",) if source.type == "th" else ())
        self.document.add_paragraph()  # Word joins tables that touch.

    def _inline(
        self, paragraph: Paragraph, parent: SyntaxTreeNode, marks: tuple[str, ...] = (), link: Any = None
    ) -> None:
        """Add the text in `parent`. `marks` are the kinds of node round it, and `link` the hyperlink that it is in."""
        for node in parent.children:
            if node.type == "link":
                self._inline(paragraph, node, marks, self._hyperlink(paragraph, str(node.attrs["href"])))
                continue
            if node.type == "image":
                self.remarks.append(f"Left out the picture {shorten(str(node.attrs['src']), 100)}")
            if node.children:
                self._inline(paragraph, node, (*marks, node.type), link)
            elif node.type in ("softbreak", "hardbreak"):
                paragraph.add_run("\n")
            elif node.type in ("text", "code_inline") and node.content:
                # Markdown has no other way to break a line in a table's cell.
                text = re.sub(r"<br ?/?>", "\n", node.content) if node.type == "text" else node.content
                run = paragraph.add_run(_plain(text))
                run.bold, run.italic, run.font.strike = (mark in marks or None for mark in ("strong", "em", "s"))
                if node.type == "code_inline":
                    run.font.name = "Consolas"
                if link is not None:
                    run.style = "Hyperlink"
                    link.append(run._r)

    def _hyperlink(self, paragraph: Paragraph, address: str) -> Any:
        if not address.lower().startswith(("https://", "http://", "mailto:")):
            self.remarks.append(f"Kept only the text of the link to {shorten(address, 100)}: it is no web address")
            return None
        relation = paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = OxmlElement("w:hyperlink", {qn("r:id"): relation})
        paragraph._p.append(link)
        return link


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
