"""A cell that spans rows or columns leaves every other cell under its heading."""

import zipfile

import docx
import pptx
import pytest
import xlsxwriter
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from deskmate.tools import read_file
from tests.files.drawn import drawn_pdf

CELLS = [["Week", "Date", "Due"], ["1", "8 Feb", "Sheet A"], ["", "10 Feb", "Sheet B"], ["Break", "", "Essay"]]
EXPECTED = ["Week | Date | Due", "1 | 8 Feb | Sheet A", "1 | 10 Feb | Sheet B", "Break |  | Essay"]


def rows_of(name):
    return [line for line in read_file(name).replace("\t", " | ").splitlines() if " | " in line]


def fill(table):
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(3, 0).merge(table.cell(3, 1))
    for number, cells in enumerate(CELLS):
        for column, text in enumerate(cells):
            if text:
                table.cell(number, column).text = text


def test_word(cli, folder):
    document = docx.Document()
    fill(document.add_table(4, 3))
    document.save(folder / "a.docx")
    assert rows_of("a.docx") == EXPECTED


def test_a_row_in_word_that_begins_further_right(cli, folder):
    document = docx.Document()
    table = document.add_table(1, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "10 Feb", "Sheet B"
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:gridBefore", {qn("w:val"): "1"}))
    document.save(folder / "a.docx")
    assert rows_of("a.docx") == [" | 10 Feb | Sheet B"]


def test_powerpoint(cli, folder):
    talk = pptx.Presentation()
    fill(talk.slides.add_slide(talk.slide_layouts[6]).shapes.add_table(4, 3, 0, 0, 9_000, 9_000).table)
    talk.save(folder / "a.pptx")
    assert rows_of("a.pptx") == EXPECTED


def test_excel(cli, folder):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A2:A3", "")
        sheet.merge_range("A4:B4", "")
        for number, cells in enumerate(CELLS):
            sheet.write_row(number, 0, cells)
    assert rows_of("a.xlsx") == EXPECTED


def test_a_weight_that_rows_share_is_not_counted_twice(cli, folder):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Quiz 1", "Quiz 2"])
        sheet.merge_range("B1:B2", "20%")
    assert read_file("a.xlsx").count("20%") == 1


@pytest.mark.parametrize(("suffix", "kind"), [("odt", "text"), ("ods", "spreadsheet")])
def test_open_document(cli, folder, suffix, kind):
    def cell(text):
        span = {"1": ' table:number-rows-spanned="2"', "Break": ' table:number-columns-spanned="2"'}.get(text, "")
        written = f'<table:table-cell office:value-type="string"{span}><text:p>{text}</text:p></table:table-cell>'
        return written if text else "<table:covered-table-cell/>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>" for cells in CELLS)
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f'<office:{kind}><table:table table:name="Term">{rows}</table:table></office:{kind}>'
    with zipfile.ZipFile(folder / f"a.{suffix}", "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body>{body}</office:body></office:document-content>",
        )
    assert rows_of(f"a.{suffix}") == EXPECTED


def test_a_ruled_table_in_a_pdf(cli, folder):
    words = [
        f"BT /F1 10 Tf {105 + 100 * column} {686 - 20 * number} Td ({text}) Tj ET"
        for number, cells in enumerate(CELLS)
        for column, text in enumerate(cells)
        if text
    ]
    level = [f"{200 if y == 660 else 100} {y} m 400 {y} l S" for y in range(620, 701, 20)]
    upright = [f"{x} {640 if x == 200 else 620} m {x} 700 l S" for x in range(100, 401, 100)]
    drawn_pdf(("", " ".join(words + level + upright))).write(folder / "a.pdf")
    assert rows_of("a.pdf") == EXPECTED
