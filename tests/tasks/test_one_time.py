"""Skipping, moving and deleting one time of a repeat, and all of them."""

import pytest

from tests.scripted import call
from tests.support import calendar, plant

pytestmark = pytest.mark.usefixtures("server")

TUESDAYS = ["12-29", "01-05", "01-12", "01-19", "01-26"]


@pytest.fixture
def quiz(server, cli):
    cli("add", "Weekly quiz", "--hours", 2, "--due", "29 Dec 1pm", "--repeat", "every Tuesday until 26 Jan")


@pytest.fixture
def times(cli, folder):
    """Return the day of each deadline in the calendar file, which lists every time."""

    def read():
        cli("export", "all.ics", "--yes")
        events = (folder / "all.ics").read_text(encoding="utf-8").split("BEGIN:VEVENT")[1:]
        starts = [event.partition("DTSTART")[2].partition(":")[2] for event in events if "SUMMARY:Study" not in event]
        (folder / "all.ics").unlink()
        return sorted((f"{start[4:6]}-{start[6:8]}" for start in starts), key=lambda day: (day < "12", day))

    return read


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("quiz", TUESDAYS[1:]),
        ("weekly quiz next two", TUESDAYS[2:]),
        ("1 5 Jan", ["12-29", *TUESDAYS[2:]]),
        ("quiz week of 11 Jan", ["12-29", "01-05", "01-19", "01-26"]),
        ("quiz reading week 4 to 15 Jan", ["12-29", "01-19", "01-26"]),
        ("quiz next tuesday and 19 Jan", ["01-05", "01-12", "01-26"]),
    ],
)
def test_a_skip_drops_just_those_times_and_is_undone(quiz, cli, tasks, times, words, left):
    before = tasks()
    assert "It fits" in cli("skip", *words.split()).text
    assert times() == left
    assert tasks("id") == [1]
    cli("undo", 2, "--yes")
    assert tasks() == before


@pytest.mark.parametrize(
    ("days", "reason"),
    [
        ("6 Jan", "has no time on Wed 6 Jan"),
        ("reading week", "are not known"),
        ("from 5 Jan", "a first and a last"),
        ("5 Jan at the gym", "is no day"),
        ("Tuesdays", "cannot repeat"),
        ("every", "delete TASK --every"),
    ],
)
def test_days_that_say_too_little_change_nothing(quiz, cli, tasks, days, reason):
    before = tasks()
    assert reason in " ".join(cli("skip", 1, days).text.split())
    assert tasks() == before


def test_a_task_that_does_not_repeat_cannot_be_skipped(cli, tasks):
    cli("add", "Essay friday")
    assert "does not repeat" in cli("skip", "essay", "--yes").text
    assert tasks("title") == ["Essay"]


def test_finishing_a_time_passes_over_the_days_left_out_and_forgets_them(quiz, cli, tasks):
    cli("skip", 1, "4 to 15 Jan")
    cli("done", 1)
    assert tasks("due", "repeat")[1] == ("2027-01-19T13:00:00+01:00", "every Tuesday until 2027-01-26")


def test_a_series_that_was_missed_for_weeks_still_leaves_out_its_days(quiz, cli, clock, times):
    cli("skip", 1, "19 Jan")
    clock(2027, 1, 14, 10)
    assert times() == ["12-29", "01-26"]


def test_the_next_time_of_a_weekly_exam_is_not_one_that_is_over(cli, clock, times):
    cli("add", "Test", "--due", "29 Dec 14:00-15:00", "--repeat", "weekly until 12 Jan")
    clock(2026, 12, 31, 10)
    cli("skip", "test")
    assert times() == ["12-29", "01-12"]


def test_hours_worked_on_a_skipped_time_are_kept_apart(quiz, cli, tasks):
    cli("spent", 1, "90min")
    cli("skip", 1)
    assert tasks("title", "spent_hours", "done") == [("Weekly quiz", 0, False), ("Weekly quiz (skipped)", 1.5, True)]


def test_the_steps_of_a_skipped_time_go_only_after_a_question(quiz, cli, tasks, user):
    cli("add", "Read notes", "--parent", 1)
    cli("skip", 1)
    assert "delete #2 Read notes" in user.asked[0]
    assert tasks("id") == [1, 2]


def test_a_moved_time_keeps_what_is_its_own_and_swallows_no_other(quiz, cli, tasks, times):
    cli("spent", 1, "30min")
    cli("add", "Read notes", "--parent", 1)
    text = cli("edit", "quiz", "--due", "8 Jan").text
    assert "Updated this time only: #1" in text
    assert "Added the rest of the series: #3" in text
    assert tasks("spent_hours", "parent") == [(0.5, None), (0, 1), (0, None)]
    assert tasks("due")[0] == "2027-01-08T13:00:00+01:00"
    assert times() == ["01-05", "01-08", *TUESDAYS[2:]]


def test_later_times_keep_their_hour_and_estimate_and_take_the_new_title(quiz, cli, tasks):
    text = cli("edit", 1, "--due", "5pm", "--hours", 4, "--title", "Test").text
    assert "this time only, and the title of every time" in text
    assert tasks("title", "hours", "due") == [
        ("Test", 4, "2026-12-29T17:00:00+01:00"),
        ("Test", 2, "2027-01-05T13:00:00+01:00"),
    ]


def test_a_mark_with_more_hours_leaves_the_next_time_as_it_was(quiz, cli, tasks):
    cli("edit", 1, "--mark", 80, "--hours", 5)
    assert tasks("hours", "mark") == [(5, 80), (2, None)]


def test_the_last_time_moved_earlier_does_not_come_again(cli, times):
    cli("add", "Quiz every Tuesday until 29 Dec")
    cli("edit", 1, "--due", "28 Dec")
    assert times() == ["12-28"]


def test_a_step_s_repeats_still_end_with_its_parent(cli, tasks):
    cli("add", "Paper 31 Dec")
    cli("add", "1h write every Tuesday", "--parent", 1)
    cli("edit", 2, "--hours", 2)
    assert tasks("id") == [1, 2]


def test_a_later_time_is_moved_by_its_day(quiz, cli, times):
    cli("edit", "quiz", "--on", "12 Jan", "--due", "2 days later")
    assert times() == ["12-29", "01-05", "01-14", "01-19", "01-26"]


@pytest.mark.parametrize("words", [["quiz", "--every"], ["every quiz"]])
def test_every_time_moves_if_the_student_says_so(quiz, cli, times, words):
    assert "Updated every time: #1" in cli("edit", *words, "--due", "1 day earlier").text
    assert times() == ["12-28", "01-04", "01-11", "01-18", "01-25"]


def test_all_overdue_is_not_every_time(quiz, cli, clock, times):
    clock(2026, 12, 30, 10)
    cli("edit", "all overdue", "--due", "tomorrow")
    assert times() == ["12-31", *TUESDAYS[1:]]


def test_a_first_estimate_is_for_every_time(cli, tasks):
    cli("add", "Quiz every Tuesday")
    cli("edit", 1, "--hours", 1)
    assert tasks("hours", "repeat") == [(1, "every Tuesday")]


def test_the_title_goes_on_naming_the_series_after_a_move(quiz, cli, tasks):
    cli("edit", "quiz", "--due", "30 Dec")
    cli("edit", "quiz", "--course", "CHEM 120")
    cli("skip", "quiz", "12 Jan")
    cli("done", "quiz")
    assert tasks("course", "done", "repeat") == [
        ("CHEM 120", True, None),
        ("CHEM 120", False, "every Tuesday until 2027-01-26 except 2027-01-12"),
    ]


def test_a_move_is_undone_whole_or_not_at_all(quiz, cli, tasks):
    cli("edit", 1, "--due", "30 Dec")
    cli("spent", 2, 1)
    cli("undo", 2, "--yes")
    assert [bool(repeat) for repeat in tasks("repeat")] == [False, True]


@pytest.mark.parametrize("due", ["wednesday", "Wed 3pm", "on wednesday at 15:00", "1 day later"])
def test_a_series_that_moves_to_another_weekday_brings_no_skipped_time_back(quiz, cli, times, due):
    cli("skip", "quiz"), cli("skip", "quiz", "12 Jan")
    assert cli("edit", "quiz", "--every", "--due", due).status == 0
    assert times() == ["01-06", "01-20", "01-27"]


@pytest.mark.parametrize(
    ("first", "repeat", "skipped", "due", "left"),
    [
        ("27 Dec", "every Sunday until 24 Jan", "10 Jan", "monday", ["12-28", "01-04", "01-18", "01-25"]),
        ("26 Dec", "every 2 weeks until 6 Feb", "23 Jan", "wednesday", ["12-30", "01-13", "02-10"]),
        ("28 Dec", "every month until 28 March", "28 Feb", "31 Dec", ["12-31", "01-31", "03-31"]),
        ("31 Dec", "every month until 28 Feb", "31 Jan", "1 Jan", ["01-01", "03-01"]),
        ("26 Dec", "every Saturday until 9 Jan", "2 Jan", "friday 9am", ["01-01", "01-15"]),
    ],
)
def test_each_time_of_a_moved_series_keeps_its_place(cli, times, first, repeat, skipped, due, left):
    cli("add", "Quiz", "--due", first, "--repeat", repeat), cli("skip", "quiz", skipped)
    assert cli("edit", "quiz", "--every", "--due", due).status == 0
    assert times() == left


def test_deleting_takes_one_time(quiz, cli, user, times):
    user.says = True
    assert "--every" in cli("delete", "quiz").text
    assert user.asked[0].startswith("Delete one time of 1 repeat?")
    assert times() == TUESDAYS[1:]


@pytest.mark.parametrize("words", [["quiz", "--every"], ["every quiz"]])
def test_deleting_a_series_says_that_it_is_one(quiz, cli, user, tasks, words):
    cli("edit", 1, "--due", "30 Dec")
    user.says = True
    text = cli("delete", *words).text
    assert "1 whole series with all later times? To drop only one time" in user.asked[0]
    assert "Deleted the whole series: #2" in text
    assert "skip that time" in " ".join(text.split())
    assert tasks() == []


def test_a_model_that_asks_again_in_other_words_skips_no_more(quiz, cli, model, times):
    model.will(
        call("delete_tasks", tasks=["quiz"], which="next"), call("delete_tasks", tasks=["1"], which="next"), "Ok"
    )
    assert cli("skip", "the", "quiz", "this", "once", "please").status == 0
    assert times() == TUESDAYS[1:]


def test_a_dry_run_changes_nothing(quiz, cli, times):
    assert "Would skip Tue 29 Dec 2026" in cli("skip", 1, "--dry-run").text
    assert times() == TUESDAYS


def test_a_pin_for_a_later_time_goes_with_the_series(quiz, cli):
    cli("pin", 1, "28 Dec 4 to 5pm")
    cli("pin", 1, "31 Dec 4 to 5pm")
    cli("edit", 1, "--due", "5pm")
    assert [line.split()[2] for line in cli("pin").out.splitlines()] == ["#1", "#2"]


def test_a_pin_for_a_skipped_time_is_named(quiz, cli):
    cli("pin", 1, "28 Dec 4 to 5pm")
    assert "pin --remove 1" in " ".join(cli("skip", 1).text.split())


def test_a_reminder_covers_the_moved_time_and_the_rest(quiz, cli, clock, shown):
    cli("remind", "an hour before the weekly quiz")
    cli("remind", "--evening", "off", "--morning", "off")
    cli("skip", 1, "5 Jan")
    cli("edit", 1, "--due", "30 Dec")
    came = []
    for day in [(2026, 12, 29), (2026, 12, 30), (2027, 1, 5), (2027, 1, 12)]:
        for moment in [(11, 55), (12, 1)]:
            clock(*day, *moment)
            cli("sync")
        came.append(sum(notice.startswith("Weekly quiz") for notice in shown))
    assert came == [0, 1, 1, 2]


@pytest.mark.parametrize("name", ["out.json", "out.csv", "out.ics"])
def test_days_left_out_come_back_from_each_export(quiz, cli, tasks, name):
    cli("skip", 1, "4 to 8 Jan and 19 Jan")
    before = tasks("due", "repeat")
    cli("export", name)
    cli("delete", 1, "--every", "--yes")
    cli("import", name)
    assert tasks("due", "repeat") == before


def test_a_to_do_s_later_exceptions_are_taken_and_a_new_import_undoes_no_move(cli, folder, times):
    to_do = "UID:q|SUMMARY:Quiz|DTSTART:20261229T130000|DUE:20261229T130000|RRULE:FREQ=WEEKLY;COUNT=4"
    plant(folder, {"in.ics": calendar(f"{to_do}|EXDATE:20270112T130000", kind="VTODO")})
    cli("import", "in.ics")
    cli("edit", 1, "--due", "30 Dec")
    cli("import", "in.ics")
    assert times() == ["12-30", "01-05", "01-19"]
