"""Writing, editing, moving and deleting."""

import errno
import os
import sys

import pytest

from deskmate import Desk
from deskmate.errors import DeskmateError
from deskmate.tools import edit_file, move_files
from tests.files.helpers import Asked, move
from tests.scripted import call
from tests.support import plant, tree

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks or POSIX permissions")


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc\r\n"),
        (b"a\r\nb\nc\r\n", "c", "d", b"a\r\nb\nd\r\n"),
        (b"\xef\xbb\xbfold", "old", "new", b"\xef\xbb\xbfnew"),
        (b"Le caf\xe9 co\xfbte 2 \x80 old", "old", "für", b"Le caf\xe9 co\xfbte 2 \x80 f\xfcr"),
        (b"\xfe\xff" + "é old".encode("utf-16-be"), "old", "new", b"\xfe\xff" + "é new".encode("utf-16-be")),
        (b"x", "x", r"$$\frac{1}{2}$$ \1", rb"$$\frac{1}{2}$$ \1"),
    ],
)
def test_an_edit_keeps_every_other_byte(folder, cli, before, old, new, after):
    plant(folder, {"a.txt": before})
    assert cli.tool("edit_file", path="a.txt", old=old, new=new).status == 0
    assert (folder / "a.txt").read_bytes() == after


@pytest.mark.parametrize(
    ("content", "old", "new", "complaint"),
    [
        (b"a a", "a", "b", "occurs 2 times"),
        (b"a", "b", "c", "does not occur"),
        (b"a", "", "c", "empty"),
        (b"Le caf\xe9 co\xfbte 2 \x80 x", "x", "→", "cp1252"),
    ],
)
def test_a_doubtful_edit_changes_nothing(folder, cli, content, old, new, complaint):
    plant(folder, {"a.txt": content})
    assert complaint in cli.tool("edit_file", path="a.txt", old=old, new=new).text
    assert (folder / "a.txt").read_bytes() == content


@posix_only
def test_an_edit_through_a_link_keeps_the_link_and_the_permissions(folder, cli):
    plant(folder, {"real.sh": "old"})
    (folder / "real.sh").chmod(0o750)
    (folder / "link.sh").symlink_to("real.sh")
    cli.tool("edit_file", path="link.sh", old="old", new="new")
    assert (folder / "link.sh").is_symlink()
    assert (folder / "real.sh").read_text() == "new"
    assert (folder / "real.sh").stat().st_mode & 0o777 == 0o750


def test_two_edits_in_one_step_are_both_there(folder, cli, model):
    plant(folder, {"a.txt": "one two"})
    model.will(
        [call("edit_file", path="a.txt", old="one", new="1"), call("edit_file", path="a.txt", old="two", new="2")],
        "Done.",
    )
    assert cli("--yes", "use digits").status == 0
    assert tree(folder) == {"a.txt": "1 2"}


def test_replacing_needs_the_model_to_have_read_that_version(folder, cli, model):
    plant(folder, {"a.txt": "first\r\n"})
    read, write = call("read_file", path="a.txt"), call("write_file", path="a.txt", content="new\n")
    model.will(write, read, lambda: plant(folder, {"a.txt": "second\r\n"}) or write, read, write, "Done.")
    assert cli("--yes", "rewrite a.txt").status == 0
    assert ["append or edit_file" in told for told in model.told] == [True, False, True, False, False]
    assert tree(folder) == {"a.txt": "new\r\n"}


def test_reading_a_part_is_not_reading_the_file(folder, cli, model):
    plant(folder, {"a.txt": "line\n" * 20_000})
    model.will(call("read_file", path="a.txt"), call("write_file", path="a.txt", content="x"), "Done.")
    assert cli("--yes", "rewrite a.txt").status == 1


def test_creating_needs_no_approval_and_appending_does(folder, cli):
    assert cli("call", "write_file", "path=new/a.md", "content=one").status == 0
    assert cli("call", "write_file", "path=new/a.md", "content=two", "append=true").status == 1
    cli.tool("write_file", path="new/a.md", content="two", append=True)
    assert tree(folder) == {"new/a.md": "one\ntwo"}
    assert "not a text file" in cli.tool("write_file", path="essay.pdf", content="x").text


def test_approval_shows_a_diff_or_a_table_once_per_call(folder):
    plant(folder, {"a.txt": "old\n", "b.txt": ""})
    with Desk("tidy", output=(user := Asked(True))):
        edit_file("a.txt", "old", "new")
        move_files([{"source": "*.txt", "destination": "Notes/"}])
    assert user.previews[0].endswith("-old\n+new")
    assert user.previews[1:] == ["a.txt  →  Notes/a.txt\nb.txt  →  Notes/b.txt"]


def test_what_changes_while_the_user_is_asked_is_not_overwritten(folder):
    plant(folder, {"a.txt": "old"})
    with (
        Desk("tidy", output=Asked(True, lambda: plant(folder, {"a.txt": "saved meanwhile"}))),
        pytest.raises(DeskmateError),
    ):
        edit_file("a.txt", "old", "new")
    with Desk("tidy", output=Asked(True, lambda: plant(folder, {"b.txt": "arrived"}))), pytest.raises(DeskmateError):
        move_files([{"source": "a.txt", "destination": "b.txt"}])
    assert tree(folder) == {"a.txt": "saved meanwhile", "b.txt": "arrived"}


START = {"a.txt": "A", "b.txt": "B", "c.txt": "C", "dir/d.txt": "D"}


@pytest.mark.parametrize(
    ("pairs", "after"),
    [
        ([("a.txt", "b.txt"), ("b.txt", "a.txt")], START | {"a.txt": "B", "b.txt": "A"}),
        (
            [("a.txt", "b.txt"), ("b.txt", "c.txt"), ("c.txt", "a.txt")],
            START | {"a.txt": "C", "b.txt": "A", "c.txt": "B"},
        ),
        ([("a.txt", "b.txt"), ("b.txt", "z.txt")], {"b.txt": "A", "z.txt": "B", "c.txt": "C", "dir/d.txt": "D"}),
        ([("a.txt", "A.txt")], {"A.txt": "A", "b.txt": "B", "c.txt": "C", "dir/d.txt": "D"}),
        ([("a.txt", "Bio"), ("b.txt", "DIR")], {"Bio/a.txt": "A", "dir/b.txt": "B", "c.txt": "C", "dir/d.txt": "D"}),
        ([("*.TXT", "x/y/"), ("c.txt", "z/")], {"x/y/a.txt": "A", "x/y/b.txt": "B", "z/c.txt": "C", "dir/d.txt": "D"}),
        ([("**/*.txt", "all")], {"all/a.txt": "A", "all/b.txt": "B", "all/c.txt": "C", "all/d.txt": "D", "dir": None}),
        ([("*", "dir")], {"dir/a.txt": "A", "dir/b.txt": "B", "dir/c.txt": "C", "dir/d.txt": "D"}),
        ([("dir", "Dir")], {"a.txt": "A", "b.txt": "B", "c.txt": "C", "Dir/d.txt": "D"}),
        ([("dir", "old/2026")], {"a.txt": "A", "b.txt": "B", "c.txt": "C", "old/2026/d.txt": "D"}),
    ],
)
def test_moves_and_their_undo(folder, cli, pairs, after):
    plant(folder, START)
    assert move(cli, *pairs).status == 0
    assert tree(folder) == after
    assert cli("undo", "--yes").status == 0
    assert tree(folder) == START


@pytest.mark.parametrize(
    ("pairs", "complaint"),
    [
        ([("a.txt", "b.txt")], "b.txt already exists"),
        ([("a.txt", "B.TXT")], "b.txt already exists"),
        ([("a.txt", "lecture-1.txt"), ("b.txt", "Lecture-1.txt")], "a.txt and b.txt would both become"),
        ([("a.txt", "x.txt"), ("a.txt", "y.txt")], "two destinations"),
        ([("dir", "dir/inner/")], "into itself"),
        ([("dir", "new"), ("dir/d.txt", "e.txt")], "two steps"),
        ([("a.txt", "b.txt/")], "b.txt is a file"),
        ([("a.txt", "Bio/"), ("b.txt", "bio/")], "two ways"),
        ([("a.txt", "Lecture 1: Intro?.pdf")], "Windows"),
        ([("a.txt", "CON")], "Windows"),
        ([("a.txt", "nul.txt")], "Windows"),
        ([("a.txt", "nul .txt")], "the name of a device"),
        ([("a.txt", "conin$.txt")], "the name of a device"),
        ([("missing.txt", "x.txt")], "does not exist"),
        ([("*.pdf", "x/")], "Nothing matches"),
    ],
)
def test_a_batch_is_checked_whole_before_anything_moves(folder, cli, pairs, complaint):
    plant(folder, START)
    result = move(cli, ("c.txt", "fine/"), *pairs)
    assert result.status == 1
    assert complaint in result.text
    assert tree(folder) == START


def test_a_pattern_leaves_unfinished_downloads_and_brackets_can_be_a_name(folder, cli):
    plant(folder, {"in/a.pdf": "", "in/b.pdf.part": "", "[draft].txt": "", "d.txt": ""})
    assert "still downloading: in/b.pdf.part" in move(cli, ("in/*", "out/"), ("[draft].txt", "out/")).out
    assert set(tree(folder)) == {"out/a.pdf", "in/b.pdf.part", "out/[draft].txt", "d.txt"}


def test_only_stars_and_question_marks_are_wildcards(folder, cli):
    plant(folder, {"[CS1] r.pdf": "", "Chem.pdf": "", "n1.txt": "", "D/a": "", "D/b.crdownload": ""})
    assert cli.tool("delete_files", paths=["n[1].txt"]).status == 1
    cli.tool("delete_files", paths=["[CS1]*.pdf", "D/**"])
    move(cli, ("Chem.pdf", "MIT 6.006"))
    assert set(tree(folder)) == {"MIT 6.006/Chem.pdf", "n1.txt", "D/b.crdownload"}


def test_moves_between_allowed_folders_on_different_drives(tmp_path, folder, cli, monkeypatch):
    plant(tmp_path, {"Downloads/a.pdf": "A", "Downloads/pack/b.pdf": "B"})
    os.environ["DESKMATE_FOLDERS"] = str(tmp_path / "Downloads")
    rename = os.rename

    def one_drive_only(source, destination):
        if ("Downloads" in source) != ("Downloads" in destination):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, destination)

    monkeypatch.setattr(os, "rename", one_drive_only)
    assert "Moved Downloads/a.pdf → Bio/a.pdf" in move(cli, ("Downloads/*", "Bio/")).out
    assert (tree(folder), tree(tmp_path / "Downloads")) == ({"Bio/a.pdf": "A", "Bio/pack/b.pdf": "B"}, {})
    assert cli("undo", "--yes").status == 0
    assert (tree(folder), tree(tmp_path / "Downloads")) == ({}, {"a.pdf": "A", "pack/b.pdf": "B"})


def test_a_file_that_is_open_elsewhere_is_named_and_the_batch_rolled_back(folder, cli, monkeypatch):
    plant(folder, START)
    rename = os.rename

    def as_on_windows(source, destination):
        if source.endswith("c.txt"):
            raise PermissionError(errno.EACCES, "The file is being used by another process", source)
        rename(source, destination)

    monkeypatch.setattr(os, "rename", as_on_windows)
    assert "c.txt could not be moved: it is open in another program" in move(cli, ("*.txt", "new/")).text
    assert tree(folder) == START
    assert cli.json("history") == []


def test_deleted_and_replaced_content_is_in_the_trash(folder, home, cli):
    plant(folder, START | {"dir/a.txt": "other A"})
    cli.tool("delete_files", paths=["a.txt", "dir/a.txt", "b.*"])
    cli.tool("edit_file", path="c.txt", old="C", new="c")
    assert sorted(tree(home / "trash").values()) == ["A", "B", "C", "other A"]
