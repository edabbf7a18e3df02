"""Each kind of document gives its text, keeps its tables and equations, and counts what it passes over."""

import io
import json
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pptx
import pypdf
import pytest
from lxml import etree
from PIL import Image

from deskmate.files.documents import Reader
from deskmate.tools import read_file, search_files
from tests.support import pdf, plant

MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
ROWS = [["Week", "Topic", "Set", "Due"], ["1", "Cells and\ntissues", "Lab A", ""], ["2", "Genes", "", "Lab A"]]


def lines_of(name):
    return [line.rstrip() for line in read_file(name).splitlines()[1:] if not line.startswith("[Only if")]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def drawn(path, texts, drawing=""):
    writer = pypdf.PdfWriter(io.BytesIO(pdf("")))
    stream = pypdf.generic.ContentStream(None, None)
    stream.set_data(("".join(f"BT /F1 10 Tf {x} {y} Td ({text}) Tj ET " for x, y, text in texts) + drawing).encode())
    writer.pages[0].replace_contents(stream)
    writer.write(path)


GRIDS = {
    "none": "",
    "one path": "".join(f"{45 + 80 * n} 712 m {45 + 80 * n} 622 l " for n in range(5))
    + "".join(f"45 {712 - 30 * n} m 365 {712 - 30 * n} l " for n in range(4))
    + "S",
    "boxes": "".join(f"{45 + 80 * x} {682 - 30 * y} 80 30 re S " for x in range(4) for y in range(3)),
    "thin fills": "".join(f"{45 + 80 * n} 622 .5 90 re f " for n in range(5))
    + "".join(f"45 {712 - 30 * n} 320 .5 re f " for n in range(4)),
}


@pytest.mark.parametrize("grid", GRIDS)
def test_a_row_of_a_pdf_table_is_one_line_with_its_empty_cells(folder, grid):
    cells = [
        (50 + 80 * x, 700 - 30 * y - 12 * n, line)
        for y, row in enumerate(ROWS)
        for x, cell in enumerate(row)
        for n, line in enumerate(cell.splitlines())
    ]
    after = "Work that is handed in late loses a mark a day."
    drawn(folder / "t.pdf", [(50, 740, "Schedule"), *cells, (50, 610, after)], GRIDS[grid])
    rows = ["Week | Topic | Set | Due", "1 | Cells and tissues | Lab A |", "2 | Genes |  | Lab A"]
    assert lines_of("t.pdf") == ["[page 1]", "Schedule", *rows, after]
    assert "Genes" in search_files("Lab A due")


def test_a_numbered_list_in_a_pdf_is_no_table(folder):
    drawn(folder / "l.pdf", [(50, 700, "1."), (80, 700, "Read"), (50, 688, "2."), (80, 688, "Write")])
    assert lines_of("l.pdf")[1:] == ["1. Read", "2. Write"]


def math(inside):
    return etree.fromstring(f'<oMath xmlns="{MATH}">{inside}</oMath>'.replace("[", "<r><t>").replace("]", "</t></r>"))


def test_equations_in_word_keep_their_shape(folder):
    equations = {
        "<f><num>[a+b]</num><den>[2]</den></f>[c]": "((a+b)/2)c",
        "<sSup><e>[x]</e><sup>[n+1]</sup></sSup>": "x^(n+1)",
        "<rad><deg/><e>[2g]</e></rad>": "√(2g)",
        '<nary><naryPr><chr val="∑"/></naryPr><sub>[i=1]</sub><sup>[n]</sup><e>[i]</e></nary>': "∑_(i=1)^n i",
        "<d><e><m><mr><e>[1]</e><e>[2]</e></mr><mr><e>[3]</e><e>[4]</e></mr></m></e></d>": "(1, 2; 3, 4)",
    }
    document = docx.Document()
    for source in equations:
        document.add_paragraph()._element.append(math(source))
    document.save(folder / "d.docx")
    assert lines_of("d.docx") == list(equations.values())


def test_a_slide_keeps_its_box_with_an_equation_and_counts_its_picture(folder):
    talk = pptx.Presentation()
    slide = talk.slides.add_slide(talk.slide_layouts[5])
    slide.shapes.title.text = "Energy is "
    box = slide.shapes.title.element
    box.find(".//{*}p").append(math("[m]<sSup><e>[c]</e><sup>[2]</sup></sSup>"))
    Image.new("RGB", (2, 2)).save(folder / "p.png")
    slide.shapes.add_picture(str(folder / "p.png"), 0, 0)
    compatibility = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    wrapper = etree.SubElement(box.getparent(), f"{compatibility}AlternateContent")
    etree.SubElement(wrapper, f"{compatibility}Choice").append(box)
    talk.save(folder / "t.pptx")
    assert lines_of("t.pptx") == ["[slide 1]", "Energy is mc^2", "[Not read: 1 picture.]"]


ODT = """<d xmlns="urn:x"><body><tracked-changes><p>Gone</p></tracked-changes><h>Rules</h>
<p>Café<s/><span>at</span> nine<frame><image/></frame></p>
<table><table-row><table-cell number-columns-repeated="2"/><table-cell><p>Lab</p><p>A</p></table-cell></table-row>
</table></body></d>"""
HTML = """<style>p {}</style><script>var x</script><h1>Rules</h1><p>Caf&eacute;
<b>at</b> nine<img src="data:image/png;base64,AAAA"><!-- no --><table><tr><td colspan=2><td>Lab<br>A</table>"""
PAGE = ["Rules", "Café at nine", "|  | Lab A", "[Not read: 1 picture.]"]
BOOK = {
    "META-INF/container.xml": '<c><rootfile full-path="b/c.opf"/></c>',
    "b/c.opf": '<p><item id="a" href="a%201.xhtml"/><item id="z" href="z.xhtml"/>'
    '<itemref idref="z"/><itemref idref="a"/></p>',
    "b/a 1.xhtml": HTML,
    "b/z.xhtml": '<?xml version="1.0" encoding="utf-8"?><html><head><script src="s"/></head><p>Preface</p></html>',
}
NOTEBOOK = {
    "cells": [
        {"source": ["# Café\n", "at nine"]},
        {"source": "plot()", "outputs": [{"text": ["4\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<F>"}}]},
    ]
}
FILES = {
    "a.odt": (zipped({"META-INF/manifest.xml": "", "content.xml": ODT}), [*PAGE[:2], " |  | Lab A", PAGE[3]]),
    "a.html": (HTML, PAGE),
    "a.epub": (zipped(BOOK), ["[section 1]", "Preface", "[section 2]", *PAGE]),
    "a.rtf": (
        r"{\rtf1\ansi Caf\'e9 {\b at} nine|ten{\pict 00ff}\par\trowd Lab\cell A\cell\row}",
        ["Café at nine|ten", "Lab | A", PAGE[3]],
    ),
    "a.ipynb": (json.dumps(NOTEBOOK), ["[cell 1]", "# Café", "at nine", "[cell 2]", "plot()", "Output:", "4", PAGE[3]]),
    "a.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nCafé <c>at</c>\n\n01:02.000 --> 01:03.000\nCafé at\nnine &amp; ten\n",
        ["[minute 0]", "Café at", "[minute 1]", "nine & ten"],
    ),
    "a.srt": (
        "\ufeff\r\n1\r\n00:02:01,000 --> 00:02:02,000\r\n{\\an8}<i>Café</i> at\r\nnine\r\n",
        ["[minute 2]", "Café at nine"],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_and_searched_without_its_markup(folder, name):
    content, expected = FILES[name]
    plant(folder, {name: content})
    assert lines_of(name) == expected
    assert "Café" in search_files("cafe nine")


def test_the_source_of_a_page_can_still_be_read(folder):
    plant(folder, {"a.html": "<p>Hello</p>", "broken.ipynb": '{"cells": ['})
    assert read_file("a.html").endswith("part=2.]")
    assert read_file("a.html", 2).endswith("<p>Hello</p>")
    assert read_file("broken.ipynb").endswith('{"cells": [')


def test_a_private_key_in_a_notebook_is_withheld(folder):
    plant(folder, {"k.ipynb": json.dumps({"cells": [{"source": "-----BEGIN PRIVATE KEY-----\nneedle"}]})})
    assert "out of reach" in read_file("k.ipynb")
    assert "BEGIN" not in search_files("needle")


def test_an_archive_is_listed(folder):
    plant(folder, {"a.zip": zipped({"week 1/": "", "week 1/é.txt": "abc"}), "n.txt": "abc"})
    with tarfile.open(folder / "a.tar.gz", "w:gz") as archive:
        archive.add(folder / "n.txt", "week 1/é.txt")
    expected = ["An archive of 1 file. Unpack it to read them.", "week 1/é.txt · 3 bytes"]
    assert lines_of("a.zip") == lines_of("a.tar.gz") == expected


@pytest.mark.parametrize("size", [100, 11 * 1024**2])
@pytest.mark.parametrize(("name", "kind"), [("a.MP4", "a video"), ("a.doc", "old Office"), ("a.sav", "a .sav file")])
def test_a_file_that_is_not_text_is_called_what_it_is(folder, name, kind, size):
    with (folder / name).open("wb") as file:
        file.truncate(size)
    assert kind in read_file(name)
    assert "UTF-8" not in read_file(name)


def test_threads_that_share_a_reader_each_get_their_own_document(folder, tmp_path):
    names = [f"{number}.pdf" for number in range(12)]
    plant(folder, {name: pdf(name) for name in names})
    with Reader(tmp_path / "reader") as reader, ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda name: reader.read(folder / name, name)[0].text, names)) == names


def test_a_failed_download_is_called_empty(folder):
    plant(folder, {"a.pdf": "", "a.srt": ""})
    assert "a.pdf is empty" in read_file("a.pdf")
    assert read_file("a.srt").endswith("(empty)")


def open_document(kind, body, manifest=""):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "draw"))
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": f"<m>{manifest}</m>", "content.xml": content})


def ods_row(*cells):
    def cell(content):
        if isinstance(content, tuple):
            return '<table:table-cell office:value-type="{0}" office:{0}-value="{1}"/>'.format(*content)
        return f'<table:table-cell office:value-type="string"><text:p>{content}</text:p></table:table-cell>'

    return f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>"


def test_an_odp_has_its_tables_and_notes(folder):
    slide = f"""<draw:page><draw:frame><table:table>{ods_row("A", "B")}</table:table><draw:image/></draw:frame>
    <draw:frame><draw:plugin/></draw:frame>
    <notes><draw:frame><text:p>Say it</text:p></draw:frame></notes></draw:page>"""
    plant(folder, {"a.odp": open_document("presentation", slide)})
    assert lines_of("a.odp") == ["[slide 1]", "A | B", "Notes: Say it", "[Not read: 1 recording.]"]


def test_an_ods_is_read_and_imported_as_a_table(folder, cli, tasks):
    notes = "Steps</text:p><office:annotation>Moved</office:annotation><text:p>- [ ] draft"
    rows = ods_row("Task", "Due", "Hours", "Notes")
    rows += ods_row("Essay", ("date", "2027-02-01"), ("time", "PT26H30M00S"), notes)
    rows += ods_row("Lab", ("date", "2027-02-03"), ("time", "PT02H30M00S"))
    plant(folder, {"a.ods": open_document("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')})
    assert lines_of("a.ods")[-1] == "[Not read: 1 comment.]"
    cli("import", "a.ods")
    assert tasks("title", "due", "hours") == [("Essay", "2027-02-01", 26.5), ("Lab", "2027-02-03", 2.5)]


@pytest.mark.parametrize("name", ["a.odt", "a.odp", "a.ods"])
def test_an_open_document_with_a_password_is_not_called_empty(folder, cli, name):
    plant(folder, {name: open_document("spreadsheet", "", "<encryption-data/>")})
    assert "protected by a password" in cli.tool("read_file", path=name).text


def test_half_a_character_in_a_file_or_a_question_does_not_stop_a_search(folder):
    plant(folder, {"a.ipynb": json.dumps({"cells": [{"source": "Late work \ud83d costs marks"}]})})
    assert "costs marks" in search_files("late work \udce9")
