"""A small model's choice is held against the user's words. The model is scripted, and only named like a small one."""

import os

import pytest

from tests.scripted import call, choice
from tests.support import plant

pytestmark = pytest.mark.parametrize("wire", ["ollama"])


@pytest.fixture(autouse=True)
def small(model):
    os.environ["OLLAMA_MODEL"] = "scripted:0.8b"


def add(**values):
    return choice("add_task", **{"title": "Biology"} | values)


@pytest.mark.parametrize(
    ("request_", "values", "stored", "corrected"),
    [
        ("Add 3 hours of biology", {"hours": "3", "due": "tomorrow", "repeat": "daily"}, (3, None), True),
        ("Add 90 minutes of biology", {"hours": "90"}, (1.5, None), True),
        ("Add biology, due on Monday", {"hours": "2", "due": "2023-01-02"}, (None, "2026-12-28"), True),
        ("Add 90 minutes of biology by Monday", {"hours": "1.5", "due": "2026-12-28"}, (1.5, "2026-12-28"), False),
        ("Add biology, 2 hours, for Monday", {}, (2, "2026-12-28"), False),
        ("Biologia para amanhã", {"title": "Biology for tomorrow"}, (None, "2026-12-26"), False),
        ("Add biology every Monday", {"repeat": "daily"}, (None, "2026-12-28"), True),
        ("Add biology for Monday, 2 hours", {"due": "Monday", "repeat": "2 hours"}, (2, "2026-12-28"), True),
        ("Zwei Stunden Biologie bis Montag", {"hours": "2", "due": "monday"}, (2, "2026-12-28"), False),
    ],
)
def test_values_are_held_against_the_user_s_words(model, cli, tasks, request_, values, stored, corrected):
    model.will(add(**values))
    assert ("you did not say" in cli(request_).out) == corrected
    assert tasks("hours", "due") == [stored]


@pytest.mark.parametrize(
    ("request_", "due", "when"),
    [
        ("Move the essay a week later", "a week later", "due Fri 2 Apr 2027"),
        ("Move the essay by 3 days", "2027-01-01", "due Mon 29 Mar 2027"),
        ("The essay is on 10 Feb 14:00-16:00", "10 Feb 2-4pm", "exam Wed 10 Feb 2027 14:00-16:00"),
        ("The essay is on 10 Feb 14:00-16:00", "10 Feb", "exam Wed 10 Feb 2027 14:00-16:00"),
    ],
)
def test_a_new_deadline_is_the_user_s_own(model, cli, request_, due, when):
    cli("add", "Essay", "--due", "26 March")
    model.will(choice("move_deadline", task="essay", due=due))
    assert f"Updated #1 Essay · {when}\n" in cli(request_).out


@pytest.mark.parametrize(
    ("request_", "reply", "receipt"),
    [
        ("I work on Monday 5 to 9 pm", choice("add_event", add="work Tuesday 5 to 9 pm"), "Mon 28 Dec"),
        ("remind me Monday at 9 to ring", choice("set_reminder", when="Monday at 8", about="ring"), "Mon 28 Dec"),
    ],
)
def test_so_are_the_times_of_events_and_reminders(model, cli, request_, reply, receipt):
    model.will(reply)
    run = cli(request_)
    assert receipt in run.out and "you did not say" in run.out


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("I am done with biology", choice("delete_task", task="biology")),
        ("I am done with the dishes", choice("add_task", title="Dishes")),
        ("add something", choice("add_task", title="Latin translation")),
        ("the biology needs more care", choice("add_task", title="Biology care")),
        ("I finished chapter 1", choice("mark_done", task="#1")),
        ("is the biology homework finished?", choice("mark_done", task="biology homework")),
        ("biology is hard", choice("move_deadline", task="biology", due="Monday")),
        ("biology takes 2 hours", choice("log_time", task="biology", hours="2 hours")),
        ("babysitting Monday 5 to 9 pm, so no studying", choice("set_study_times", times="Monday 5 to 9 pm")),
        ("remind me to ring", choice("set_reminder", when="Friday at 9", about="ring")),
        ("put milk on my list", choice("write_file", path="list", content="milk")),
        ("put milk on my list", choice("write_file", path="list.txt", content="milk")),
        ("the poster is due on Monday at 5pm", choice("add_event", add="poster Monday at 5pm")),
        ("postpone my poster to Monday", choice("add_task", title="Poster", due="Monday")),
    ],
)
def test_a_change_that_the_words_do_not_bear_out_is_refused(model, cli, request_, reply):
    cli("add", "Biology homework")
    model.will(reply, choice("none"))
    run = cli("--yes", request_)
    assert run.status == 1 and "✓" not in run.out


def test_values_from_an_earlier_turn_stand(model, cli, tasks):
    model.will(choice("none"), add(hours="1.5", due="2026-12-28"))
    cli("My biology is due on Monday and takes 90 minutes")
    cli("--continue", "add it to my list")
    assert tasks("hours", "due") == [(1.5, "2026-12-28")]


def test_so_do_those_from_a_file_that_the_model_has_read(model, cli, tasks, folder):
    plant(folder, {"s.txt": "The quiz is on the third day of February."})
    model.will(call("read_file", path="s.txt"), call("add_study_task", title="Quiz", due="3 Feb"), "Added.")
    cli("--persona", "Study Coach", "add the quiz in s.txt")
    assert tasks("due") == ["2027-02-03"]


def test_a_large_model_is_not_second_guessed(model, cli, tasks):
    os.environ["DESKMATE_MODEL_SIZE"] = "large"
    model.will(call("add_study_task", title="Biology", hours=2), "Added.")
    cli("Add biology, and guess how long it takes")
    assert tasks("hours") == [2]
