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
        ("biology", {"hours": "4 hours", "due": "tonight"}, (None, None), True),
        ("add the biology of the café", {"due": "9 June"}, (None, None), True),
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
        ("what’s left?", choice("mark_done", task="biology")),
        ("show tasks", choice("add_task", title="Buy stamps")),
        ("I haven’t finished the biology homework", choice("mark_done", task="biology homework")),
        ("I started the biology homework", choice("mark_done", task="biology homework")),
        ("don't delete the biology homework", choice("delete_task", task="biology homework")),
        ("biology is not urgent", choice("set_priority", task="biology", priority="high")),
        ("add milk to shopping.txt", choice("write_file", path="shopping.txt", content="call Ana")),
        ("write milk in shopping.txt", choice("write_file", path="memo.txt", content="milk")),
        ("I have the dentist on Monday at 3pm", choice("add_event", add="choir Monday at 3pm")),
        ("I have the dentist on Monday at 3pm", choice("add_event", add="dentist Monday")),
        ("postpone my poster to Monday", choice("add_task", title="Poster", due="Monday")),
        ("I have to finish the biology homework", choice("mark_done", task="biology homework")),
        ("finished the physics homework", choice("mark_done", task="finished the physics homework")),
        ("finished the advanced homework", choice("mark_done", task="advanced homework")),
        ("done with that stuff", choice("mark_done", task="that stuff")),
        ("bio stuff, more like 9 hours", choice("add_task", title="Bio stuff", hours="9 hours")),
        ("been revising bio for 3 hours", choice("add_task", title="Revise bio", hours="3 hours")),
        ("did another hour of biology homework", choice("add_task", title="Biology homework", hours="1 hour")),
        ("I have to get the biology homework done", choice("mark_done", task="biology homework")),
        ("I printed the biology homework", choice("mark_done", task="biology homework")),
        ("did some of the biology homework", choice("mark_done", task="biology homework")),
        ("finished half of the biology homework", choice("mark_done", task="biology homework")),
        ("emailed Ms Lee about the biology homework", choice("mark_done", task="biology homework")),
        ("haven't solved the biology homework", choice("mark_done", task="biology homework")),
        ("spent 2h on biology, one section left", choice("set_estimate", task="biology", hours="2h")),
        ("spent 2h on biology, it needs a conclusion", choice("set_estimate", task="biology", hours="2h")),
        ("put the biology homework at the top of my list", choice("add_task", title="Biology homework")),
        ("bio test is on Monday instead of Friday", choice("add_task", title="Bio test", due="Monday")),
        ("I outlined the biology homework", choice("mark_done", task="biology homework")),
        ("I need to do 2 hours of biology homework today", choice("log_time", task="biology homework", hours="2")),
        ("go through the biology homework for 2 hours", choice("log_time", task="biology homework", hours="2")),
        ("been revising biology for 3 hours", choice("set_estimate", task="biology", hours="3 hours")),
        ("rename the biology homework", choice("rename_task", task="biology homework", title="Bee poster")),
        ("call Mia about biology", choice("rename_task", task="biology", title="Call Mia")),
        ("biology homework on cells", choice("rename_task", task="biology homework", title="Cells")),
        ("rename the biology homework to Cells", choice("rename_course", course="biology", name="Cells")),
    ],
)
def test_a_change_that_the_words_do_not_bear_out_is_refused(model, cli, request_, reply):
    cli("add", "Biology homework", "--course", "Biology")
    model.will(reply, choice("none"))
    run = cli("--yes", request_)
    assert run.status == 1 and "✓" not in run.out


@pytest.mark.parametrize(
    ("request_", "reply", "receipt"),
    [
        ("I need to email Sam about the essay", add(title="Email Sam about the essay"), "Added #2"),
        ("I have to print the history essay", add(title="Print the history essay"), "Added #2"),
        ("the history quiz is due Monday", add(title="History quiz"), "Added #2"),
        ("The poster must be submitted by Monday", add(title="Poster"), "Added #2"),
        ("When you get a chance, add laundry", add(title="Laundry"), "Added #2"),
        ("add Latin homework", add(title="Latin translation"), "Added #2 Latin\n"),
        ("mark 1 as done", choice("mark_done", task="#1"), "Completed #1"),
        ("submitted the essay", choice("mark_done", task="submitted the essay"), "Completed #1"),
        ("I've been meaning to clean the oven", add(title="Clean the oven"), "Added #2"),
        ("rename the essay to Jacobins", choice("rename_task", task="essay", title="Jacobins"), "#1 Jacobins"),
        ("got through another hour of essay", choice("log_time", task="essay", hours="1 hour"), "Logged 1 h"),
        ("put in an hour and a half on the essay", choice("log_time", task="essay", hours="1.5"), "Logged 1.5 h"),
        ("finished the essay, now I need to do laundry", choice("mark_done", task="essay"), "Completed #1"),
        ("I need to mark the essay as done", choice("mark_done", task="essay"), "Completed #1"),
        ("another 2 hours of essay", add(title="Essay", hours="2 hours"), "Added #2"),
        (
            "Latin exam on 10 Feb, haven't been studying",
            choice("add_exam", title="Latin exam", due="10 Feb"),
            "Added #2",
        ),
        ("I uploaded the essay", choice("mark_done", task="upload essay"), "Completed #1"),
        ("I must have spent 3 hours on the essay", choice("log_time", task="essay", hours="3"), "Logged 3 h"),
        ("got to the library, spent 2h on the essay", choice("log_time", task="essay", hours="2h"), "Logged 2 h"),
        ("been writing the essay, it will take 6h", choice("set_estimate", task="essay", hours="6h"), "· 6 h"),
        ("been writing the essay, 3 hours left", choice("set_estimate", task="essay", hours="3 hours"), "· 3 h"),
        ("been writing the essay, it needs about 5h", choice("set_estimate", task="essay", hours="5h"), "· 5 h"),
        ("I emailed the essay to my tutor", choice("mark_done", task="essay"), "Completed #1"),
        ("mark the essay done, it took most of the day", choice("mark_done", task="essay"), "Completed #1"),
        ("submit the history essay by Monday", choice("set_deadline", task="submit history essay", due="Monday"), "#1"),
        ("make the history essay date Monday", choice("move_deadline", task="history essay date", due="Monday"), "#1"),
        ("spent 2h finishing the history essay", choice("log_time", task="finish history essay", hours="2h"), "Logged"),
        ("buy oat milk instead of dairy", add(title="Buy oat milk"), "Added #2"),
        ("finished the essay, move the quiz to Monday", choice("mark_done", task="essay"), "one step for each"),
        ("2h on the essay today", choice("log_time", task="essay", hours="2h"), "Logged 2 h"),
        ("remind me Monday at 9", choice("set_reminder", when="Monday at 9", about="phone the bank"), "left it out"),
    ],
)
def test_a_fair_choice_goes_through(model, cli, request_, reply, receipt):
    cli("add", "History essay")
    model.will(reply)
    assert receipt in cli(request_).out


@pytest.mark.parametrize(
    ("request_", "reply", "shown"),
    [
        ("what does Bio/dna.txt say?", choice("read_file", path="home/user/DNA.txt"), "cells"),
        ("read dna in Bio", choice("read_file", path="Bio/dna.txt"), "cells"),
        ("list my files", choice("list_files", path="root"), "Bio"),
        ("move Bio/dna.txt to Old", choice("move_file", source="C:/me/dna.txt", destination="Old/"), "Old/dna.txt"),
    ],
)
def test_a_path_is_the_one_that_the_user_gave(model, cli, folder, request_, reply, shown):
    plant(folder, {"Bio/dna.txt": "cells"})
    model.will(reply)
    assert shown in cli("--yes", request_).out


@pytest.mark.parametrize(
    ("name", "done"),
    [
        ("got my bus pass renewed this morning", ["Renew bus pass"]),
        ("econ reading", ["Read chapter 7"]),
        ("the bio hw", ["Biology homework"]),
        ("uploaded the coding stuff", ["Coding exercises"]),
        ("hw", []),
        ("reading chapter 8", []),
    ],
)
def test_loose_words_name_a_task_only_if_they_fit_just_one(model, cli, tasks, name, done):
    cli("add", "Read chapter 7", "--course", "Economics")
    for title in ("Renew bus pass", "Biology homework", "Physics homework", "Coding exercises"):
        cli("add", title)
    model.will(choice("mark_done", task=name), choice("none"))
    cli(f"{name}, done")
    assert [title for title, is_done in tasks("title", "done") if is_done] == done


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Allergy appointment", "all that stuff"),
        ("Allergy appointment", "all done tasks"),
        ("Read chapter 2", "those 2 things"),
        ("Personal statement", "stats"),
        ("Open bank account", "accounting"),
        ("Morning run", "the evening run"),
        ("Physics II homework", "Physics I homework"),
        ("Pure maths homework", "applied maths homework"),
        ("Quiz 2, part 1", "that quiz 1 thing"),
    ],
)
def test_words_that_only_resemble_a_title_are_other_work(model, cli, tasks, title, name):
    cli("add", title)
    cli("add", "History essay")
    model.will(choice("mark_done", task=name), choice("none"))
    cli(f"finished {name}")
    assert tasks("done") == [False, False]
    model.steps.clear()
    model.will(add(title=name, due="Monday"))
    assert "Added #3" in cli(f"{name} for Monday").out


@pytest.mark.parametrize("name", ["quiz I did yesterday", "quiz thing"])
def test_nothing_is_deleted_by_a_loose_name(model, cli, tasks, name):
    cli("add", "Quiz 2")
    model.will(choice("delete_task", task=name), choice("none"))
    assert cli("--yes", f"delete the {name}").status == 1 and tasks("title") == ["Quiz 2"]


def test_a_file_that_the_user_did_not_name_is_left_alone(model, cli, folder):
    plant(folder, {"Bio/a.txt": "cells"})
    model.will(choice("delete_file", path="Bio/a.txt"), choice("none"))
    assert 'does not name "Bio/a.txt"' in cli("--yes", "delete b.txt").out
    assert (folder / "Bio/a.txt").read_text() == "cells"


def test_busy_time_with_no_day_makes_the_model_choose_again(model, cli, tasks):
    cli("add", "Essay")
    model.will(choice("add_event", add="essay 10 hours"), choice("set_estimate", task="essay", hours="10 hours"))
    cli("the essay needs 10 hours")
    assert tasks("hours") == [10]


def test_so_does_a_file_that_it_made_out_of_a_task_s_name(model, cli, tasks):
    model.will(choice("move_file", source="poster.png", destination="Monday"), add(title="Poster", due="Monday"))
    cli("poster due Monday")
    assert tasks("title") == ["Poster"]


def test_the_request_before_lends_no_verb_and_no_value_unasked(model, cli, tasks):
    model.will(add(title="Art", due="Monday"), add(title="Laundry", due="Monday"), choice("delete_task", task="art"))
    for request in ("add art for Monday", "add laundry", "delete art"):
        cli("--yes", "--continue", request) if tasks("title") else cli(request)
    model.will(choice("delete_task", task="laundry"), choice("none"))
    assert cli("--yes", "--continue", "I finished the laundry, it was dull").status == 1
    assert tasks("title", "due") == [("Laundry", None)]


def test_a_few_words_can_answer_a_question_of_deskmate_s(model, cli, tasks):
    cli("add", "Biology essay"), cli("add", "History essay")
    model.will(choice("mark_done", task="essay"), choice("mark_done", task="biology"))
    assert "Which one is meant?" in cli("I finished the essay").out
    cli("--continue", "the biology one")
    assert tasks("done") == [True, False]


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


@pytest.mark.parametrize(
    ("request_", "name", "titles"),
    [
        ("physics lab report due Monday", "physics lab report", ["physics lab report"]),
        ("I have to read chapter 8 by Monday", "read chapter 8", ["read chapter 8"]),
        ("chemsitry lab report due Monday", "chemsitry lab report", []),
        ("the lab report draft is now due Monday", "lab report draft", []),
    ],
)
def test_new_work_that_shares_a_word_with_a_task_can_be_added_on_the_second_try(
    model, cli, tasks, request_, name, titles
):
    cli("add", "Chemistry lab report")
    cli("add", "Read chapter 7")
    model.will(choice("set_deadline", task=name, due="Monday"), add(title=name, due="Monday"), choice("none"))
    cli(request_)
    model.steps.clear()
    assert [title.lower() for title, due in tasks("title", "due") if due] == titles


@pytest.mark.parametrize(
    ("request_", "day", "meant"),
    [
        ("did 2h on the essay this morning", "morning", "today"),
        ("did 2h on the essay yesterday morning", "morning", "yesterday"),
        ("did 2h on the essay last night", "", "yesterday"),
        ("did 2h on the essay yesterday at 11:30am", "today", "yesterday"),
        ("did 2h on yesterday's essay", "", "today"),
        ("log 2h on the essay for 20 Dec, I forgot to yesterday", "20 Dec", "2026-12-20"),
        ("did 2h on the essay today, more than yesterday", "today", "today"),
    ],
)
def test_time_is_logged_on_the_day_that_the_user_gave(model, cli, request_, day, meant):
    cli("add", "Essay")
    model.will(choice("log_time", task="essay", hours="2h", **({"day": day} if day else {})))
    cli(request_)
    assert "2 h" in cli("call", "study_report", f"period={meant}").out


@pytest.mark.parametrize(("due_by", "shown"), [("history essay", "History essay"), ("tomorrow", "Pack for tomorrow")])
def test_a_title_given_as_the_day_of_a_list_is_searched_for(model, cli, due_by, shown):
    cli("add", "History essay", "--due", "in 3 weeks")
    cli("call", "add_study_task", "title=Pack for tomorrow", "due=tomorrow")
    model.will(choice("show_tasks", due_by=due_by))
    run = cli(f"what about {due_by}, when is it due?")
    assert run.status == 0 and "1 task" in run.out and shown in run.out


@pytest.mark.parametrize(
    ("titles", "request_", "name", "done"),
    [
        (["Physics HW", "Print physics homework solutions"], "finished the physics hw", "the physics hw", [1]),
        (["Bio HW 3", "Biology homework 4"], "finished the bio hw", "finished the bio hw", []),
        (["Essay outline", "Essay"], "submitted the essay", "submitted the essay", [2]),
        (["Open bank account"], "I opened the bank account", "bank account", [1]),
        (["Apply for a grant"], "applied for the grant", "grant", [1]),
        (["Essay", "Print tickets"], "I printed the essay", "essay", []),
        (["Print essay"], "I haven't printed the essay yet", "essay", []),
        (["Plan trip"], "planned the trip", "trip", [1]),
        (["Essay draft"], "I drafted a title for the essay", "essay", []),
        (["Research paper"], "I researched a bit for the paper", "paper", []),
        (["Startup pitch"], "I started the startup pitch", "startup pitch", []),
        (["Applied maths homework"], "the applied maths homework is hard", "applied maths homework", []),
        (["Quiz", "Quiz 2"], "finished the quiz", "finished the quiz", []),
        (["Work on essay"], "I worked on the essay", "essay", []),
        (["Print essay"], "I need to get the essay printed", "essay", []),
    ],
)
def test_the_task_that_is_finished_is_the_one_that_was_meant(model, cli, tasks, titles, request_, name, done):
    for title in titles:
        cli("call", "add_study_task", f"title={title}")
    model.will(choice("mark_done", task=name), *([] if done else [choice("none")]))
    cli(request_)
    model.steps.clear()
    assert [id_ for id_, is_done in tasks("id", "done") if is_done] == done


def test_of_a_task_that_repeats_a_loose_name_means_the_open_one(model, cli):
    cli("add", "Quiz every Monday")
    cli("done", 1)
    model.will(choice("mark_done", task="finished the quiz"))
    assert "Completed #2" in cli("finished the quiz").out


@pytest.mark.parametrize(
    ("title", "is_done", "request_", "name"),
    [
        ("Email Sam", False, "date with Sam on Monday", "date with Sam"),
        ("Print lab report", False, "hand in lab report on Monday", "hand in lab report"),
        ("Read economics", True, "econ reading due Monday", "econ reading"),
    ],
)
def test_new_work_does_not_move_a_task_that_sounds_like_it(model, cli, tasks, title, is_done, request_, name):
    cli("add", title)
    if is_done:
        cli("done", 1)
    model.will(choice("set_deadline", task=name, due="Monday"), add(title=name, due="Monday"))
    cli(request_)
    assert tasks("due") == [None, "2026-12-28"]


def test_a_bare_week_is_this_week_and_not_a_word_of_a_title(model, cli):
    cli("call", "add_study_task", "title=Week 9 reading", "due=26 March")
    cli("add", "Essay", "--due", "tomorrow")
    model.will(choice("show_tasks", due_by="week"))
    shown = cli("what's due this week").out
    assert "Essay" in shown and "Week 9" not in shown


def test_time_goes_to_the_open_one_of_a_numbered_series(model, cli):
    for title in ("Lab report", "Lab report 2"):
        cli("call", "add_study_task", f"title={title}", "course=Chemistry")
    cli("done", 1)
    model.will(choice("log_time", task="chemistry lab report", hours="2h"))
    assert "for #2 Lab report 2" in cli("spent 2h on the chemistry lab report").out


@pytest.mark.parametrize("title", ["Physics homework", "Physics HW"])
def test_hw_finds_homework_however_the_title_spells_it(model, cli, title):
    cli("add", title)
    model.will(choice("show_tasks", due_by="physics hw"))
    assert f"#1 {title}" in cli("when is the physics hw due").out
