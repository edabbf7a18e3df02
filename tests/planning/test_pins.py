"""Blocks that the student places, and time that they add. It is Friday 25 December, 10:00."""

import pytest


@pytest.fixture
def week(server, cli):
    cli("availability", "daily 4 to 9pm")
    cli("add", "Chem report", "--hours", 6, "--due", "30 Dec")
    cli("add", "Essay", "--hours", 6, "--due", "8 Jan")
    return blocks(cli)


def blocks(cli, days=21):
    plan = cli.json("plan", "--days", days)
    return [(each["task_id"], each["start"][5:16], each["end"][11:16], each["pinned"]) for each in plan["blocks"]]


def pinned(cli):
    return [block[:3] for block in blocks(cli) if block[3]]


def hours(cli, task):
    return sum(each["hours"] for each in cli.json("plan", "--days", 21)["blocks"] if each["task_id"] == task)


def test_tonights_block_moves_to_tomorrow_morning_and_nothing_else_does(week, cli):
    assert week[0] == (1, "12-25T16:00", "17:30", False)
    run = cli.tool("pin_block", task="chem", to="tomorrow morning", instead_of="tonight")
    assert "#1 Chem report · Sat 26 Dec 2026 09:00-10:30 (was Fri 25 Dec 2026 16:00-17:30)" in run.text
    assert blocks(cli) == [(1, "12-26T09:00", "10:30", True), *week[1:]]


@pytest.mark.parametrize(
    ("when", "times"),
    [
        ("Sunday 10 to 12", ("12-27T10:00", "12:00")),
        ("Sunday at 7pm", ("12-27T19:00", "20:30")),
        ("27 Dec 08:15", ("12-27T08:15", "09:45")),
        ("Sunday at 2pm for 3 hours", ("12-27T14:00", "17:00")),
        ("tonight at 8", ("12-25T20:00", "21:30")),
        ("Sunday afternoon", ("12-27T13:00", "14:30")),
        ("Sunday 11pm to 1am", ("12-27T23:00", "01:00")),
    ],
)
def test_a_pin_lies_where_the_words_say_and_counts_toward_its_task(week, cli, when, times):
    assert cli("pin", "essay", when).status == 0
    assert pinned(cli) == [(2, *times)]
    assert hours(cli, 2) == 6


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        ("Sunday at the library", '"library" is neither a day nor'),
        ("every Sunday 10 to 12", "more than one time"),
        ("today 7 to 8am", "has passed"),
        ("Sunday 6am to 11pm", "to 12 hours"),
    ],
)
def test_a_time_that_makes_no_block_is_refused(week, cli, when, reason):
    assert reason in cli("pin", "essay", when).text
    assert blocks(cli) == week


def test_a_pin_stays_through_a_fresh_plan_new_study_times_and_urgent_work(week, cli):
    cli("pin", "essay", "Saturday 4 to 9pm")
    cli("plan", "--afresh")
    cli("availability", "daily 5 to 9pm")
    cli("add", "Quiz", "--hours", 5, "--due", "Saturday")
    assert pinned(cli) == [(2, "12-26T16:00", "21:00")]
    assert [each["short_hours"] for each in cli.json("plan")["shortfalls"]] == [1]


@pytest.mark.parametrize(("when", "doubt"), [("31 Dec 4 to 5pm", "too late for #1"), ("Sunday 1 to 3pm", "Choir")])
def test_a_pin_after_the_deadline_or_on_busy_time_needs_a_yes(week, cli, when, doubt):
    cli("busy", "choir Sunday 2 to 4pm")
    assert "needs approval" in cli("pin", "chem", when).text
    assert pinned(cli) == []
    assert doubt in cli("pin", "chem", when, "--yes").text
    assert len(pinned(cli)) == 1


def test_a_pin_is_moved_listed_and_removed(week, cli):
    cli("pin", "essay", "Sunday 10 to 12")
    cli("pin", "essay", "Sunday 11am to 1pm", "--from", "Sunday morning")
    assert cli("pin").text.strip() == "Pin 1: #2 Essay · Sun 27 Dec 2026 11:00-13:00"
    assert "taken by another pin" in cli("pin", "chem", "Sunday 12 to 2pm").text
    cli("pin", "--remove", 1)
    assert pinned(cli) == []
    assert hours(cli, 2) == 6


def test_a_pin_on_a_task_with_steps_serves_its_first_step(week, cli):
    cli("add", "Outline", "--hours", 2, "--parent", 2)
    cli("add", "Draft", "--hours", 4, "--parent", 2)
    cli("pin", "2", "Sunday 10 to 12")
    assert [hours(cli, task) for task in (2, 3, 4)] == [2, 0, 4]


def test_the_pin_of_a_later_time_of_a_repeat_outlasts_this_one(week, cli):
    cli("add", "Quiz", "--hours", 1, "--due", "Monday", "--repeat", "weekly")
    cli("pin", "quiz", "2 Jan 10 to 11am")
    cli("done", "quiz")
    assert pinned(cli) == [(4, "01-02T10:00", "11:00")]


@pytest.mark.parametrize(
    "command",
    [
        ["busy", "Saturday and Sunday"],
        ["pin", "chem", "Sunday 4 to 8pm", "--from", "today"],
        ["add", "Lab", "--hours", 9, "--due", "Sunday"],
        ["edit", "essay", "--due", "Sunday"],
        ["done", "chem"],
        ["availability", "daily 9 to 11am"],
        ["plan", "--afresh"],
    ],
)
def test_undo_puts_the_blocks_back(week, cli, command):
    cli("add", "Quiz", "--hours", 2, "--due", "6 Jan")
    before = blocks(cli)
    cli(*command)
    assert blocks(cli) != before
    cli("undo", "--yes")
    assert blocks(cli) == before


def test_undoing_an_earlier_turn_puts_its_blocks_back_too(week, cli):
    cli("busy", "Saturday and Sunday")
    blocks(cli)
    cli("add", "Read", "--hours", 1, "--due", "1 Mar")
    blocks(cli)
    cli("undo", 4, "--yes")
    assert set(week) <= set(blocks(cli))


@pytest.mark.parametrize("words", [["tomorrow 7 to 9"], ["I'm free tomorrow 7-9pm"], ["tomorrow", "19:00-21:00"]])
def test_extra_time_is_added_once_and_can_be_taken_back(server, cli, words):
    cli("availability", "weekdays 4 to 6pm")
    cli("add", "Lab", "--hours", 4, "--due", "Sunday")
    run = cli("availability", "--also", *words)
    assert "Sat 26 Dec 2026, 19:00-21:00" in run.text
    assert "It fits." in run.text
    assert blocks(cli)[-1] == (1, "12-26T19:00", "21:00", False)
    assert [(row["kind"], row["repeats"]) for row in cli.json("busy")] == [("extra", False)]
    cli("undo", "--yes")
    assert not cli.json("plan")["fits"]


def test_extra_time_does_not_overrule_busy_time_and_says_so(server, cli):
    cli("busy", "shift tomorrow 5 to 8pm")
    run = cli.tool("set_availability", also="tomorrow evening")
    assert "still busy for some of it: Shift, Sat 26 Dec 2026 17:00-20:00" in run.text


def test_times_with_no_am_or_pm_are_those_that_add_time(server, cli):
    cli("availability", "daily 9am to 9pm")
    assert "Sat 26 Dec 2026, 07:00-09:00" in cli("availability", "--also", "tomorrow 7 to 9").text
    assert "is study time already" in cli("availability", "--also", "tomorrow 7 to 9pm").text


def test_a_block_that_is_named_by_its_time_needs_no_task(week, cli):
    assert cli.tool("pin_block", to="tomorrow at 9am", instead_of="tonight").status == 0
    assert [block[:2] for block in pinned(cli)] == [(1, "12-26T09:00")]
