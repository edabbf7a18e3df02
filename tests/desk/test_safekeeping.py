"""A database that is lost is noticed at once, and a copy or a backup brings it back."""

import os
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from deskmate import Assistant, copies, load_settings
from deskmate.agent.conversation import Conversation
from deskmate.desk.database import Database
from deskmate.tasks import builtin
from tests.scripted import KEY, Raw, call
from tests.support import NOW, calendar, plant, tree

CLASSES = calendar("UID:c|SUMMARY:Chemistry|DTSTART:20261228T160000|DTEND:20261228T170000")


def delete(path):
    for each in path.parent.glob(f"{path.name}*"):
        each.unlink()


def empty(path):
    path.write_bytes(b"")


def scribble(path):
    """Leave its header, so that it still opens."""
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xa5" * (len(data) - 4096))


def cut_off(path):
    os.truncate(path, 6_000)


def titles(cli):
    return [task["title"] for task in cli.json("list")]


def busy(cli):
    return [each["title"] for each in cli.json("busy")]


@pytest.fixture
def term(cli, home):
    """Two tasks on the built-in server, which has stopped, and a shift."""
    cli("add", "3h Essay monday"), cli("busy", "shift Sunday 9am to 5pm"), cli("add", "1h Quiz tuesday")
    builtin.stop(home)


@pytest.mark.parametrize("lose", [delete, empty, scribble, cut_off])
def test_lost_tasks_are_said_at_once_and_restored_without_the_rest_going_back(term, cli, home, lose):
    cli.tool("set_availability", times="weekdays 9 to 5"), builtin.stop(home)
    lose(home / "tasks.db")
    for result in (cli("today"), cli("add", "Poster"), cli("doctor")):
        assert "which holds your tasks, is" in result.text
        assert "deskmate restore" in result.text
        assert result.status == 1
    assert "2 tasks" in cli("restore", "--yes").out
    assert titles(cli) == ["Essay", "Quiz"]
    assert "09:00-17:00" in cli("availability").out


@pytest.mark.parametrize("lose", [delete, empty, scribble])
def test_so_is_the_homes_own_database(term, cli, home, lose):
    lose(home / "deskmate.db")
    for result in (cli("today"), cli("busy", "away Monday"), cli("history")):
        assert "which holds your study times" in result.text
        assert result.status == 1
    cli("restore", "--yes")
    assert busy(cli) == ["Shift"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody delete a file that is open")
def test_tasks_that_are_deleted_under_the_running_server_lose_nothing(term, cli, home):
    cli("add", "Poster")
    delete(home / "tasks.db")
    assert "is missing" in cli("list").text
    cli("restore", "--yes")
    assert titles(cli) == ["Essay", "Quiz", "Poster"]


def test_no_reminder_is_withdrawn_for_lost_tasks(ntfy, cli, home):
    cli("add", "3h Essay tomorrow 5pm"), cli("sync"), builtin.stop(home)
    waiting = ntfy.waiting()
    delete(home / "tasks.db")
    assert cli("sync").status == 1
    assert ntfy.waiting() == waiting != []


def test_a_restore_shows_what_it_holds_and_what_came_later_and_changes_nothing_without_a_yes(term, cli, user):
    cli("backup", "all.zip"), cli("add", "Poster")
    cli("restore", "all.zip")
    assert "It holds 2 tasks, 1 busy time" in user.asked[0]
    assert "Added #3 Poster" in user.asked[0]
    assert len(titles(cli)) == 3


def test_the_newest_copy_is_not_one_that_the_restore_itself_has_made(term, cli):
    cli("busy", "away Monday")  # The day's first change brings its copy.
    cli("delete", "Essay", "--yes")
    cli("restore", "--yes")
    assert titles(cli) == ["Essay", "Quiz"]


def test_what_a_restore_replaces_can_be_restored(term, cli, home):
    cli("backup", "all.zip"), cli("add", "Poster")
    cli("restore", "all.zip", "--yes")
    assert titles(cli) == ["Essay", "Quiz"]
    cli("restore", *home.glob("backups/replaced-*.zip"), "--yes")
    assert titles(cli) == ["Essay", "Quiz", "Poster"]


def test_with_no_copy_one_can_start_afresh_and_a_new_task_gets_no_old_reminder(term, cli, home):
    cli("remind", "me 2 hours before the essay"), builtin.stop(home)
    for path in copies.all_copies(home):
        path.unlink()
    scribble(home / "tasks.db")
    assert "restore --empty" in cli("restore", "--yes").text
    assert "Reminder #1 is gone with its task" in cli("restore", "--empty", "--yes").out
    assert titles(cli) == []
    assert "damaged/tasks.db" in zipfile.ZipFile(*home.glob("backups/replaced-*.zip")).namelist()


def test_a_backup_brings_a_term_to_a_new_laptop_and_no_secret(term, cli, home, folder, feeds, tmp_path):
    cli("availability", "--timetable", feeds.publish("rota", CLASSES)), cli("remind", "me 5 Jan at 9am to call home")
    env = f"GEMINI_API_KEY={KEY}\nGEMINI_MODEL=gemma\nNTFY_URL=http://127.0.0.1:1/my-secret-topic\n"
    plant(home, {".env": env, "personas.md": "## Coach", "tools/mine.py": "", "tools/leaky.py": f"KEY = '{KEY}'"})
    assert "Left out tools/leaky.py" in cli("backup", "all.zip").out
    with zipfile.ZipFile(folder / "all.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert [secret for secret in (KEY, "my-secret-topic", "$argon2") if secret.encode() in everything] == []
    assert sys.platform == "win32" or (folder / "all.zip").stat().st_mode & 0o077 == 0

    (home / ".env").unlink()
    laptop = tmp_path / "laptop"
    os.environ["DESKMATE_HOME"] = str(laptop)
    try:
        assert cli("restore", "all.zip", "--yes").status == 0
        assert titles(cli) == ["Essay", "Quiz"]
        assert [each["title"] for each in cli.json("plan")["classes"]] == ["Shift", "Chemistry"]
        assert "call home" in cli("remind").out.lower()
        assert (laptop / ".env").read_text() == "GEMINI_MODEL=gemma\n"
        assert list(tree(laptop / "tools")) == ["mine.py"]
    finally:
        builtin.stop(laptop)


def test_the_blocks_are_where_they_were_on_the_new_laptop(server, cli, tmp_path):
    cli("add", "4h Essay monday"), cli("add", "3h Lab in 2 weeks"), cli("pin", "Lab", "tuesday 4pm to 5pm"), cli("plan")
    cli("done", "Essay")
    blocks = cli.json("plan")["blocks"]
    assert "1 pin" in cli("backup", "all.zip").out
    os.environ["DESKMATE_HOME"] = str(tmp_path / "laptop")
    cli("restore", "all.zip", "--yes")
    assert cli.json("plan")["blocks"] == blocks
    assert cli.json("plan", "--afresh")["blocks"] != blocks


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-200], lambda data: data[:300] + bytes(50) + data[350:], lambda _: b"[]"]
)
def test_a_damaged_backup_is_refused_and_changes_nothing(server, cli, folder, spoil):
    cli("busy", "away Sunday"), cli("backup", "all.zip"), cli("busy", "away Monday")
    (folder / "all.zip").write_bytes(spoil((folder / "all.zip").read_bytes()))
    assert "is not a backup of Deskmate's, or is damaged" in cli("restore", "all.zip", "--yes").text
    assert len(busy(cli)) == 2


def test_a_copy_is_made_each_day_and_they_take_bounded_room(server, cli, home, clock):
    for day in range(1, 21):
        clock(2027, 1, day, 9)
        cli("add", "Essay"), cli("add", "Quiz")
    assert [path.stem[-2:] for path in copies.all_copies(home)] == [f"{day:02}" for day in range(20, 6, -1)]


def test_a_damaged_database_pushes_out_no_good_copy(server, cli, home):
    cli("busy", "away Sunday")
    scribble(home / "deskmate.db")
    before = copies.all_copies(home)
    copies.keep(home, NOW)
    assert copies.all_copies(home) == before


def test_unrelated_things_are_undone_in_any_order(server, cli, folder):
    plant(folder, {"classes.ics": CLASSES})
    cli("busy", "away Sunday"), cli("busy", "dentist Monday 2pm to 3pm")
    cli("availability", "--timetable", "classes.ics"), cli("availability", "weekdays 9 to 5")
    assert cli("undo", 1, "--yes").status == cli("undo", 3, "--yes").status == 0
    assert busy(cli) == ["Dentist"]
    assert "09:00-17:00" in cli("availability").out


def test_one_thing_is_undone_in_order(server, cli):
    cli("availability", "weekdays 9 to 5"), cli("availability", "weekdays 10 to 6")
    assert "Undo turn 2 first" in cli("undo", 1, "--yes").out


def test_a_change_that_cannot_be_journalled_is_not_made(server, cli, home):
    cli("busy", "away Sunday")
    with closing(sqlite3.connect(home / "deskmate.db")) as db:
        db.execute(
            "CREATE TRIGGER f BEFORE INSERT ON rows WHEN NEW.kind = 'last_id' BEGIN SELECT raise(FAIL, 'full'); END"
        )
    assert "Free some disk space" in cli("busy", "away Monday").text
    assert len(busy(cli)) == len(cli.json("history")) == 1


def second_process(home):
    assistant = Assistant(load_settings())
    assistant.conversation = Conversation.latest(Database(home))
    return assistant


def test_two_processes_go_on_with_one_conversation_and_lose_no_turn(model, server, cli, home):
    model.will("One.", "Two.", "Three.", "Four.")
    cli("first")
    page = second_process(home)
    cli("--continue", "second"), page.ask("third"), cli("--continue", "fourth")
    assert [each.request for each in second_process(home).conversation.exchanges] == [
        "first",
        "second",
        "third",
        "fourth",
    ]


def test_a_stale_go_on_adds_nothing_twice(model, cli, tasks, home):
    model.will(Raw(403, {"error": {"message": "no"}}), call("add_study_task", title="Essay"), "Done.")
    cli("Add an essay")
    page = second_process(home)
    cli("--continue")
    assert "nothing to go on with" in page.resume().error
    assert tasks("title") == ["Essay"]


@pytest.mark.parametrize("name", ["server/running.json", "server/secret.json", "tokens/*.json"])
def test_a_file_that_can_be_made_anew_may_hold_anything(cli, home, name):
    cli("add", "Essay"), builtin.stop(home)
    for path in [*home.glob(name)] or [home / name]:
        path.write_text('{"format": 1, "login": {"token": []}, "url": 3, "secret": 4}')
    assert titles(cli) == ["Essay"]


def test_the_last_copy_of_lost_tasks_outlasts_any_number_of_days(term, cli, home):
    delete(home / "tasks.db")
    for day in range(1, 2 * copies.DAYS_KEPT):
        copies.keep_daily(home, NOW + timedelta(day))
    cli("restore", "--yes")
    assert titles(cli) == ["Essay", "Quiz"]


def test_the_files_from_before_an_upgrade_are_not_pushed_out(server, cli, home):
    plant(home, {"feeds.json": '{"format": 1, "feeds": []}'})
    cli("busy")
    for day in range(2 * copies.DAYS_KEPT):
        copies.keep(home, NOW + timedelta(day))
    assert "before/feeds.json" in zipfile.ZipFile(copies.all_copies(home)[-1]).namelist()


@pytest.mark.parametrize("name", ["2026-12-31.zip", "1 jan.zip"])
def test_a_file_of_the_user_s_own_is_no_automatic_copy(term, cli, home, name):
    cli("backup", home / "backups" / name), cli("add", "Poster"), builtin.stop(home)
    delete(home / "tasks.db")
    cli("restore", "--yes")
    assert titles(cli) == ["Essay", "Quiz", "Poster"]


def test_a_backup_has_the_settings_wherever_they_are_kept(server, cli, folder):
    plant(folder, {"my.env": "GEMINI_MODEL=gemma"})
    assert "GEMINI_MODEL=gemma" in cli("backup", "all.zip", "--env-file", "my.env").out


def test_a_restore_keeps_this_computer_s_calendar_file_and_passwords(term, cli, home, folder):
    cli("export", "term.ics", "--keep-current")
    with closing(sqlite3.connect(home / "tasks.db")) as db, db:
        db.execute("UPDATE users SET name = 'ana', password_hash = 'hers'")
    cli("backup", "all.zip")
    assert "no password now" not in cli("restore", "all.zip", "--yes").out
    with closing(sqlite3.connect(home / "tasks.db")) as db:
        assert db.execute("SELECT password_hash FROM users WHERE name = 'ana'").fetchall() == [("hers",)]
    cli("add", "1h Poster wednesday"), cli("sync")
    assert "Poster" in (folder / "term.ics").read_text()


@pytest.mark.parametrize(
    ("words", "complaint"), [("restore nope.zip", "does not exist"), ("backup .", "is a directory")]
)
def test_a_slip_in_the_file_s_name_is_no_request_to_a_model(cli, words, complaint):
    assert complaint in cli(*words.split()).text


def test_a_kept_file_that_holds_only_damage_is_not_called_restored(term, cli, home):
    scribble(home / "tasks.db")
    cli("restore", "--yes")
    assert "holds nothing that is sound" in cli("restore", *home.glob("backups/replaced-*.zip"), "--yes").text
