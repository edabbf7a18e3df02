"""The checks on a small model's arguments. The model is scripted, and only named like a small one."""

import os
from types import SimpleNamespace

import pytest

from deskmate.providers import is_small_model
from deskmate.settings import load_settings
from tests.scripted import call
from tests.support import plant

pytestmark = pytest.mark.parametrize("wire", ["ollama"])


@pytest.fixture(autouse=True)
def small(model):
    os.environ["OLLAMA_MODEL"] = "scripted:0.8b"


def add(**arguments):
    return call("add_study_task", **{"title": "Biology"} | arguments)


def test_size_goes_by_name_or_setting():
    def small_ones(*names):
        return [name for name in names if is_small_model(SimpleNamespace(model=name), load_settings())]

    assert small_ones(
        "qwen3.5:0.8b", "smollm2", "gemma:270m", "qwen3:30b-a3b", "llama3.1:8b", "gemini-3.5-flash-lite"
    ) == ["qwen3.5:0.8b", "smollm2", "gemma:270m"]
    os.environ["DESKMATE_MODEL_SIZE"] = "large"
    assert small_ones("smollm2") == []


def test_a_small_model_gets_short_declarations_and_examples_that_are_not_saved(model, cli, home):
    model.will("Hello.")
    assert cli("hello").status == 0
    assert model.sizes[0] < 12_000 and "Latin translation" in model.saw
    assert "Latin" not in next((home / "conversations").iterdir()).read_text()


@pytest.mark.parametrize(
    ("request_", "arguments", "stored", "corrected"),
    [
        ("Add 3 hours of biology", {"hours": 3, "due": "tomorrow", "repeat": "daily"}, (3, None), True),
        ("Add 90 minutes of biology", {"hours": 90}, (1.5, None), True),
        ("Add biology, due on Monday", {"hours": 2, "due": "2023-01-02"}, (None, "2026-12-28"), True),
        ("Add 90 minutes of biology by Monday", {"hours": 1.5, "due": "2026-12-28"}, (1.5, "2026-12-28"), False),
        ("Add biology, 2 hours, for Monday", {}, (2, "2026-12-28"), False),
        ("Biologia para amanhã", {"title": "Biology for tomorrow"}, (None, "2026-12-26"), False),
        ("Add biology every Monday", {"repeat": "daily"}, (None, "2026-12-28"), True),
        ("Zwei Stunden Biologie bis Montag", {"hours": 2, "due": "monday"}, (2, "2026-12-28"), False),
    ],
)
def test_arguments_are_held_against_the_user_s_words(model, cli, tasks, request_, arguments, stored, corrected):
    model.will(add(**arguments), "Added.")
    assert ("you did not say" in cli(request_).out) == corrected
    assert tasks("hours", "due") == [stored]


def test_values_from_a_file_or_an_earlier_turn_stand(model, cli, tasks, folder):
    plant(folder, {"s.txt": "The quiz is on the third day of February."})
    model.will(
        call("read_file", path="s.txt"), add(due="3 Feb"), "Added.", "Oh.", add(hours=1.5, due="2026-12-28"), "Added."
    )
    cli("add the quiz in s.txt")
    cli("My biology is due on Monday and takes 90 minutes")
    cli("--continue", "add it to my list")
    assert tasks("hours", "due") == [(None, "2027-02-03"), (1.5, "2026-12-28")]


def test_a_large_model_is_not_second_guessed(model, cli, tasks):
    os.environ["DESKMATE_MODEL_SIZE"] = "large"
    model.will(add(hours=2), "Added.")
    cli("Add biology, and guess how long it takes")
    assert tasks("hours") == [2]


def test_an_open_task_is_not_added_again_and_an_unnamed_one_is_not_touched(model, cli, tasks):
    cli("add", "Biology homework"), cli("add", "Read chapter 1")
    model.will(add(), "Hm.", call("complete_tasks", tasks=["1"]), call("complete_tasks", tasks=["chapter 1"]), "Done.")
    assert cli("I finished the biology homework").status == 1 and "on the list already" in model.told[-1]
    assert cli("I finished chapter 1").status == 0
    assert tasks("done") == [False, True]


def test_nothing_is_deleted_or_added_without_a_sign_of_it(model, cli, tasks):
    cli("add", "Biology homework")
    model.will([call("delete_tasks", tasks=["biology"]), call("add_study_task", title="Latin translation")], "Hm.")
    assert cli("--yes", "I am done with biology").status == 1 and tasks("title") == ["Biology homework"]
