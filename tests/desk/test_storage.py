"""Data in tests/stored was written by the release whose format it names. It must open for ever: never edit it."""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime

import pytest

from deskmate import copies
from tests.support import BERLIN, ROOT, command, plant, run, tree

VERSION_1 = ROOT / "tests/stored/1"


def restore(stored, home, folder):
    home.mkdir()
    if (stored / "home").exists():
        shutil.copytree(stored / "home", home, dirs_exist_ok=True)
    for name in ("tasks", "journal"):
        script = (stored / f"{name}.sql").read_text(encoding="utf-8")
        with closing(sqlite3.connect(home / f"{name}.db")) as database:
            database.executescript(script.replace("{folder}", folder.as_posix()).replace("{home}", home.as_posix()))


@pytest.fixture
def old_home(home, folder):
    restore(VERSION_1, home, folder)
    plant(folder, {"notes.txt": "new"})
    return home


def test_a_home_of_version_1_opens_whole(old_home, folder, cli, model):
    (task,) = cli.json("list")
    assert (task["title"], task["hours"], task["spent_hours"], task["repeat"]) == ("Essay", 2, 0.5, "every week")
    assert "Mon-Fri 16:00-21:00" in cli("availability").out
    model.will("Yes.")
    assert cli("--continue", "still there?").status == 0
    assert "Added #1 Essay" in model.told[0]
    assert cli("undo", "--yes").status == 0
    assert (cli.json("list"), tree(folder)) == ([], {"notes.txt": "old"})


def test_an_export_of_version_1_imports_whole(cli, tasks):
    assert cli("import", VERSION_1 / "export.json").status == 0
    assert tasks("title", "due", "spent_hours") == [("Essay", "2027-03-15T17:00:00+01:00", 0.5)]


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("journal", "PRAGMA user_version = 99"),
        ("deskmate", "PRAGMA user_version = 99"),
        ("tasks", "UPDATE alembic_version SET version_num = '99'"),
    ],
)
def test_data_from_a_newer_release_is_refused(old_home, cli, name, statement):
    if name == "deskmate":
        cli("history")
    with closing(sqlite3.connect(old_home / f"{name}.db")) as database, database:
        database.execute(statement)
    assert "newer Deskmate" in cli("list").text


@pytest.fixture
def last_release(home, folder):
    restore(ROOT / "tests/stored/0.2.0", home, folder)


def busy(cli):
    return [each["title"] for each in cli.json("busy")]


WHOLE = ["Dentist", "Work", "the feed at 127.0.0.1"]


@pytest.mark.parametrize("wire", ["ollama"])
def test_a_home_of_0_2_0_opens_whole(last_release, home, cli, model):
    assert busy(cli) == WHOLE
    assert "Mon-Fri 09:00-17:00, at most 4 h a day" in cli("availability").out
    assert "Physics" in cli("plan").out
    assert "22:00" in cli("remind").out
    assert "call home" in cli("remind").out.lower()
    assert "· History" in cli("add", "Reading", "--course", "hist210").out
    model.will("Yes.")
    cli("--continue", "still there?")
    assert "#1 Essay" in model.told[0]
    assert list(home.glob("*.json")) == []
    assert "before/feeds.json" in zipfile.ZipFile(copies.all_copies(home)[-1]).namelist()


def test_its_plan_is_kept(last_release, home, cli):
    start = datetime(2026, 12, 31, 9, tzinfo=BERLIN)
    plan, minute = json.loads((home / "plan.json").read_bytes()), int(start.timestamp()) // 60
    plan |= {"basis": plan["basis"].format(home=home), "blocks": [[1, minute, minute + 90]], "until": minute + 900}
    plant(home, {"plan.json": json.dumps(plan)})
    assert start.isoformat() in [block["start"] for block in cli.json("plan")["blocks"]]


def test_its_turns_can_be_undone_one_by_one_and_back_to_nothing(last_release, cli):
    assert cli("undo", 4, "--yes").status == 0
    assert busy(cli) == ["Dentist", "the feed at 127.0.0.1"]
    for _ in range(8):
        assert cli("undo", "--yes").status == 0
    assert busy(cli) == cli.json("list", "--all") == []
    assert "No feed is saved" in cli("sync").out


@pytest.mark.parametrize(
    "step", ["desk.upgrade.take_in", "copies.keep", "desk.upgrade.remove_old_files", "copies.note_present"]
)
@pytest.mark.parametrize("when", ["die()", "real(*given); die()"])
def test_an_upgrade_that_is_killed_is_finished_by_the_next_command(last_release, server, cli, step, when):
    *python, start = command()
    kill = f"import os, deskmate.desk.upgrade; die = lambda: os._exit(9); real = deskmate.{step}"
    kill += f"\ndef dying(*given): {when}\ndeskmate.{step} = dying\n"
    assert (
        run([*python, start.replace("from deskmate.cli", f"exec({kill!r}); from deskmate.cli"), "history"]).returncode
        == 9
    )
    assert busy(cli) == WHOLE
    assert len(cli.json("history")) == 11


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("feeds.json", '{"format": 1, "feeds": ["http'),
        ("feeds.json", '{"format": 1, "feeds": 3}'),
        ("availability.json", '{"format": 2, "busy": [{"id": 1}]}'),
        ("courses.json", '{"format": 1, "names": ["a"]}'),
        ("reminders.json", '{"format": 1, "chosen": {"evening": "soon"}}'),
        ("calendar.json", "[]"),
    ],
)
def test_a_damaged_file_of_an_earlier_release_is_named_and_costs_no_other(
    last_release, server, home, cli, name, content
):
    plant(home, {name: content})
    assert f"{name} is damaged" in cli("today").text
    (home / name).unlink()
    assert len(cli.json("history")) == 11


@pytest.mark.parametrize("name", ["plan.json", "sent.json", "sync/last.json", "sync/health.json", "last_turn.json"])
def test_a_damaged_record_of_an_earlier_release_is_made_anew(last_release, server, home, cli, name):
    plant(home, {name: '{"format": 1, "at": 3, "sources": {"a": 1}, "phone": [], "blocks": 2}'})
    assert cli("today").status == 0


def test_a_database_of_version_2_opens_whole(home, folder, cli):
    restore(ROOT / "tests/stored/2", home, folder)
    assert cli("done", 1).status == 0
    assert [task["due"] for task in cli.json("list")] == ["2027-03-22T17:00:00+01:00"]
    assert cli("undo", "--yes").status == cli("undo", "--yes").status == 0
    assert cli.json("list", "--all") == []


WEEK = [
    ("Midterm", "exam", "Hall B", 30, None, None, None, None),
    ("Paper", "task", None, None, None, "2027-03-01", "https://example.edu/paper", None),
    ("Outline", "task", None, None, 85, None, None, 2),
]


def week_fields(cli):
    names = ("title", "kind", "place", "weight", "mark", "start", "link", "parent")
    return [tuple(task[name] for name in names) for task in sorted(cli.json("list"), key=lambda task: task["id"])]


def test_a_home_of_version_3_opens_whole(home, folder, cli):
    restore(ROOT / "tests/stored/3", home, folder)
    assert week_fields(cli) == WEEK
    assert "17:00-21:00" in cli("busy").out
    assert "4 h" in cli("availability").out
    assert "· History" in cli("add", "Reading", "--course", "hist210").out


def test_the_export_beside_it_imports_whole(cli):
    assert cli("import", ROOT / "tests/stored/3/export.json").status == 0
    assert week_fields(cli) == WEEK


def test_a_journal_of_version_2_can_be_undone(home, folder, cli):
    script = (ROOT / "tests/stored/journal-2.sql").read_text(encoding="utf-8")
    script = script.replace("{folder}/", json.dumps(f"{folder}{os.sep}")[1:-1]).replace("'{folder}'", f"'{folder}'")
    home.mkdir()
    with closing(sqlite3.connect(home / "journal.db")) as database:
        database.executescript(script.replace("{folder}", json.dumps(str(folder))[1:-1]))
    plant(folder, {"a.txt": "A", "b.txt": "A"})
    assert cli("undo", "--yes").status == 0
    assert tree(folder) == {"a.txt": "A"}


def test_a_journal_of_version_4_knows_why_a_turn_was_not_undone(home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "journal.db")) as database:
        database.executescript((ROOT / "tests/stored/journal-4.sql").read_text(encoding="utf-8"))
    (turn,) = cli.json("history")
    assert (turn["state"], turn["reasons"]) == ("not undone", ["Left a.txt: it was changed since"])


def test_a_journal_of_version_3_knows_its_automatic_turn(home, folder, cli):
    restore(ROOT / "tests/stored/journal-3", home, folder)
    assert [turn["automatic"] for turn in cli.json("history")] == [True, False, False]
    assert cli("undo", "--yes").status == 0
    assert [(task["due"], task["hours"]) for task in cli.json("list")] == [("2027-01-06", None)]


def test_a_conversation_of_version_2_goes_on(home, cli, model):
    shutil.copytree(ROOT / "tests/stored/conversation-2", home)
    model.will("Yes.")
    assert cli("--continue", "still there?").status == 0
    assert model.told == ["2"]


def test_a_home_database_of_version_1_opens_whole(server, home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "deskmate.db")) as database:
        database.executescript((ROOT / "tests/stored/home-1/deskmate.sql").read_text(encoding="utf-8"))
    assert busy(cli) == ["Dentist", "Work", "Trip", "the feed at 127.0.0.1"]
    cli("undo", "--yes")
    assert busy(cli) == WHOLE


def test_a_backup_of_version_1_is_restored_whole(cli):
    cli("restore", ROOT / "tests/stored/home-1/backup.zip", "--yes")
    assert [(task["title"], task["course"], task["hours"]) for task in cli.json("list")] == [("Essay", "History", 3)]
    assert busy(cli) == ["Dentist", "Work", "Trip", "the feed at 127.0.0.1"]


WHEN_DONE = ["2026-12-31T10:05:21+01:00", None]


def test_a_task_database_of_version_5_knows_when_a_task_was_done(home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "tasks.db")) as database:
        database.executescript((ROOT / "tests/stored/5/tasks.sql").read_text(encoding="utf-8"))
    assert [task["done_at"] for task in cli.json("list", "--all")] == WHEN_DONE


def test_so_does_an_export_of_version_3(cli, tasks):
    cli("import", ROOT / "tests/stored/5/export.json")
    assert tasks("done_at") == WHEN_DONE


LEFT_OUT = ["every Tuesday until 2027-03-31 except 2027-02-15 to 2027-02-19, 2027-03-02"]


def test_a_task_database_of_version_6_knows_the_days_that_a_repeat_leaves_out(home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "tasks.db")) as database:
        database.executescript((ROOT / "tests/stored/6/tasks.sql").read_text(encoding="utf-8"))
    assert [task["repeat"] for task in cli.json("list")] == LEFT_OUT


def test_so_does_an_export_of_version_4(cli, tasks):
    cli("import", ROOT / "tests/stored/6/export.json")
    assert tasks("repeat") == LEFT_OUT


GRADING = [(None, False, 2, 11), (20, False, None, None), (5, True, None, None)]


def test_a_task_database_of_version_7_knows_points_categories_and_extra_credit(home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "tasks.db")) as database:
        database.executescript((ROOT / "tests/stored/7/tasks.sql").read_text(encoding="utf-8"))
    fields = ("points", "bonus", "drop_lowest", "item_count")
    assert [tuple(task[name] for name in fields) for task in cli.json("list")] == GRADING


def test_so_does_an_export_of_version_5_with_the_scale_and_the_target(cli, tasks):
    cli("import", ROOT / "tests/stored/7/export.json")
    assert tasks("points", "bonus", "drop_lowest", "item_count") == GRADING
    assert [(course["letter"], course["target"]) for course in cli.json("grades")] == [("A-", 90)]
