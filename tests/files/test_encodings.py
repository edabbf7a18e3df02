"""Text and archives from computers that do not use UTF-8."""

import zipfile
from pathlib import Path

import pytest

from tests.support import plant, tree

TITLES = [
    ("cp1251", "Контрольная работа по физике"),
    ("koi8-r", "Контрольная работа по физике"),
    ("cp1250", "Ćwiczenie z języka śląskiego"),
    ("cp1252", "Newton’s laws — a résumé"),
    ("cp1253", "Εργασία ιστορίας"),
    ("cp1254", "Türkçe ödevi ve sınavı"),
    ("cp1255", "עבודה בהיסטוריה"),
    ("cp1256", "واجب الرياضيات"),
    ("mac-roman", "Übung für die Prüfung"),
    ("shift_jis", "数学の宿題"),
    ("gbk", "期末考试"),
    ("big5", "期末考試報告"),
    ("cp949", "기말 과제"),
    ("utf-16", "Übung"),
]


@pytest.mark.parametrize(("encoding", "title"), TITLES)
def test_a_list_is_imported_with_its_own_letters(load, tasks, encoding, title):
    load("list.csv", f"Title,Due\n{title},2027-02-01\n".encode(encoding))
    assert tasks("title") == [title]


@pytest.mark.parametrize(("encoding", "title"), TITLES)
def test_one_foreign_title_among_english_ones(load, tasks, encoding, title):
    rows = "".join(f"Problem set {number},2027-03-{number}\n" for number in range(10, 28))
    load("list.csv", f"Title,Due\n{rows}{title},2027-02-01\n".encode(encoding))
    assert tasks("title")[-1] == title


def test_a_russian_export(load, tasks):
    load("list.csv", (Path(__file__).parent.parent / "samples" / "windows-1251.csv").read_bytes())
    assert tasks("title", "course") == [("Лабораторная работа 2", "Химия")]


@pytest.mark.parametrize(("encoding", "title"), TITLES)
def test_an_edit_keeps_the_encoding(cli, folder, encoding, title):
    plant(folder, {"a.txt": f"{title}\nold\n".encode(encoding)})
    cli.tool("edit_file", path="a.txt", old="old", new=title)
    assert (folder / "a.txt").read_bytes() == f"{title}\n{title}\n".encode(encoding)


@pytest.mark.parametrize(
    "start",
    ["plain ~{ab~} +AGE-\n", "plain\n" * 50_000 + "é\n", "\x1b[31mFAILED\x1b[0m\n", "page\fpage\n"],
    ids=["ascii", "late accent", "coloured log", "form feed"],
)
def test_plain_text_takes_any_letter_as_utf8(cli, folder, start):
    plant(folder, {"a.txt": start})
    cli.tool("write_file", path="a.txt", content="é → 数", append=True)
    assert tree(folder) == {"a.txt": f"{start}é → 数"}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp866", ["Лекция 1.txt", "Задания/Эссе.txt"]),
        ("cp852", ["Ćwiczenie.txt", "Wykład.txt"]),
        ("cp737", ["Εργασία.txt"]),
        ("cp932", ["予定表.txt", "ソフト/レポート.txt"]),  # The second byte of 表 and of ソ is a backslash.
        ("gbk", ["作业一.txt", "期末考试.txt"]),
        ("cp949", ["강의 노트.txt"]),
    ],
)
def test_an_old_zip_keeps_the_letters_of_its_names(cli, folder, encoding, names):
    stand_ins = {chr(65 + number) * len(name.encode(encoding)): name for number, name in enumerate(names)}
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for stand_in in stand_ins:
            archive.writestr(stand_in, "x")
    data = (folder / "a.zip").read_bytes()
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    plant(folder, {"a.zip": data})
    assert names[0] in cli.tool("read_file", path="a.zip").text
    cli.tool("unpack_archive", path="a.zip", destination="out")
    assert set(tree(folder / "out")) == set(names)
