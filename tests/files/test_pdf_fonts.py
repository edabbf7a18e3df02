"""A PDF's letters are read without their font, or the page says that they could not be."""

import shutil
from pathlib import Path

import pytest
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from deskmate.tools import read_file
from tests.files.drawn import drawn_pdf
from tests.scripted import call


def names(**values):
    return DictionaryObject({NameObject(f"/{key}"): NameObject(f"/{value}") for key, value in values.items()})


@pytest.fixture
def nameless(folder):
    """Its second page gives letters by their numbers in a font, with no table of what they are."""
    glyphs = "".join(f"{ord(letter) - 29:04x}" for letter in "Essay due on 12 March")
    writer = drawn_pdf(("Welcome", ""), ("Deadlines", f"BT /F3 10 Tf 40 700 Td <{glyphs}> Tj ET"))
    font = names(Type="Font", Subtype="Type0", BaseFont="Unknown", Encoding="Identity-H")
    font[NameObject("/DescendantFonts")] = ArrayObject([names(Type="Font", Subtype="CIDFontType2", BaseFont="Unknown")])
    writer.pages[1]["/Resources"]["/Font"][NameObject("/F3")] = font
    writer.write(folder / "a.pdf")


def test_korean_is_read_without_a_korean_font(cli, folder):
    shutil.copy(Path(__file__).parent.parent / "samples" / "cjk-font-not-embedded.pdf", folder / "a.pdf")
    assert "중간고사 2027년 3월 18일" in read_file("a.pdf")


def test_the_model_is_told_and_gets_no_wrong_letters(cli, nameless):
    page = str(read_file("a.pdf")).partition("[page 2]")[2]
    assert "could not be read" in page
    assert "0DUFK" not in page


def test_the_user_is_told_whatever_the_model_says(cli, nameless, model):
    model.will(call("read_file", path="a.pdf"), "There are no deadlines.")
    assert "a.pdf, page 2, some letters could not be read" in cli("what is due in a.pdf?").text


def test_the_user_is_told_when_the_model_reads_it_for_an_import(cli, server, nameless, model):
    model.will(call("give_list", rows=["Quiz | 9 Feb 2027"]))
    assert "did not get all the letters of page 2" in cli("import", "a.pdf", "--yes").out


def test_other_pages_get_no_remark(cli, nameless):
    assert "could not be read" not in str(read_file("a.pdf", pages="1"))
