"""The core on its own, as a page or a scheduled job would use it, and the guards round a user's tools."""

import os
import queue
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace

import pytest

from deskmate import Assistant, Call, Desk, Effect, Policy, Question, Receipts, load_settings, needs_approval, tool
from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.settings import export_settings
from deskmate.tools import BUILT_IN_TOOLS, add_study_task, write_file
from tests.scripted import DROP, KEY, ScriptedModel, call
from tests.support import ROOT, plant, tree

pytestmark = pytest.mark.usefixtures("server")

ADD = call("add_study_task", title="Essay")


def test_the_guide_s_example_runs(model, tasks, folder, capsys):
    (example,) = re.findall(
        r"```python\n(from deskmate import Assistant.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    )[:1]
    model.will(ADD, "Done.")
    exec(example, {})
    assert "Added #1 Essay" in capsys.readouterr().out
    assert tasks() == []


def test_two_assistants_run_side_by_side_and_leave_the_process_alone(server, tmp_path, folder, capsys):
    environment, both_are_thinking = dict(os.environ), threading.Barrier(2, timeout=60)

    def work(name):
        plant(tmp_path, {f"{name}/files": None})
        with ScriptedModel() as model:
            steps = [call("add_study_task", title=name), call("write_file", path="n.txt", content=name)]
            model.will(lambda: (both_are_thinking.wait(), steps)[1], f"Done for {name}.")
            values = load_settings().values | model.settings("gemini") | {"API_USERNAME": name}
            settings = replace(load_settings(), home=tmp_path / name / "home", values=values)
            assistant = Assistant(settings, folders=[tmp_path / name / "files"])
            return assistant.ask("go"), assistant.call("list_tasks").answer

    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(("student", "other"), pool.map(work, ("student", "other")), strict=True))
    for name, (outcome, listing) in results.items():
        assert outcome.ok
        assert outcome.answer == f"Done for {name}."
        assert tree(tmp_path / name / "files") == {"n.txt": name}
        assert [receipt.status for receipt in outcome.receipts] == ["done", "done"]
        assert [made.tool_name for made, _ in outcome.calls] == ["add_study_task", "write_file"]
        assert listing.startswith("1 task")
        assert listing.endswith(name)
    assert dict(os.environ) == environment
    assert tree(folder) == {}
    assert capsys.readouterr() == ("", "")


def test_with_no_folders_the_current_one_is_not_taken_and_with_no_listener_nobody_approves(folder):
    plant(folder, {"a.txt": "A"})
    assert "No folder is open" in Assistant(load_settings()).call("read_file", {"path": "a.txt"}).answer
    outcome = Assistant(load_settings(), folders=[folder]).call("delete_files", {"paths": ["a.txt"]})
    assert outcome.status == 1
    assert "nobody to ask" in outcome.answer
    assert tree(folder) == {"a.txt": "A"}


@pytest.mark.parametrize(("reply", "status"), [(True, 0), (False, 1), ("cancel", 130)])
def test_a_question_waits_for_an_answer_from_another_thread(model, folder, reply, status):
    plant(folder, {"a.txt": "A"})
    events = queue.Queue()
    assistant = Assistant(load_settings(), folders=[folder], listener=events.put)
    model.will(call("delete_files", paths=["a.txt"]), "Done.")
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(assistant.ask, "delete it")
        while not isinstance(question := events.get(timeout=60), Question):
            pass
        assert assistant.questions == [question]
        assert "a.txt" in question.preview
        assert tree(folder)
        assert not assistant.answer("another id", True)
        assistant.cancel() if reply == "cancel" else assistant.answer(question.id, reply)
    assert turn.result().status == status
    assert bool(tree(folder)) == bool(status)
    assert assistant.questions == []
    assert not assistant.answer(question.id, True)


@pytest.mark.parametrize("wire", ["gemini", "ollama", "openai"])
def test_a_turn_is_cancelled_while_the_model_thinks_and_can_go_on(model, tasks):
    assistant, released = Assistant(load_settings(), listener=(events := []).append), threading.Event()
    model.will(ADD, lambda: (assistant.cancel(), released.wait(60), DROP)[2], ADD, "Done.")
    outcome = assistant.ask("add an essay")
    released.set()
    assert outcome.status == 130
    assert [receipt.status for receipt in outcome.receipts] == ["done"]
    assert [type(event) for event in events if isinstance(event, Call | Receipts)] == [Call, Receipts, Call]
    assert assistant.resume().answer == "Done."
    assert tasks("title") == ["Essay"]


def test_a_changed_env_file_is_seen_even_after_its_values_were_exported(home):
    plant(home, {".env": f"GEMINI_API_KEY={KEY}\nGEMINI_MODEL=one"})
    assert load_settings().get("GEMINI_MODEL") == "one"
    assert "GEMINI_MODEL" not in os.environ
    export_settings(load_settings())
    assert os.environ["GEMINI_MODEL"] == "one"
    plant(home, {".env": "GEMINI_MODEL=two"})
    assert export_settings(load_settings()).get("GEMINI_MODEL") == "two"
    assert "GEMINI_API_KEY" not in os.environ


def wipe() -> str:
    """Add a task, after asking."""
    return add_study_task("Inner")


def copy_of(function):
    return type(function)(function.__code__, function.__globals__)


@pytest.mark.parametrize(
    "mark",
    [
        tool(Effect.ASKS),
        lambda function: needs_approval(tool(Effect.CHANGES)(function)),
        lambda function: tool(Effect.CHANGES)(needs_approval(function)),
        needs_approval,
    ],
    ids=["asks", "over-tool", "under-tool", "plain"],
)
@pytest.mark.parametrize("approved", [True, False])
def test_a_tool_that_is_listed_as_asking_asks_once(model, tasks, mark, approved):
    asked = []

    def listener(event):
        if isinstance(event, Question):
            asked.append(event.text)
            event.answer(approved)

    assistant = Assistant(load_settings(), [mark(copy_of(wipe))], listener=listener)
    model.will(call("wipe"), "Done.")
    assert assistant.tools[0].effect is Effect.ASKS
    assert assistant.ask("go").ok == approved
    assert asked == ["Run wipe?"]
    assert len(tasks()) == approved


def test_such_a_tool_asks_when_a_script_calls_it_too(tasks):
    assert "approval" in tool(Effect.ASKS)(copy_of(wipe))()
    assert tasks() == []


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_tool_s_threads_work_at_its_desk(tasks, dry_run):
    with ThreadPoolExecutor(1) as pool:

        @tool(Effect.ADDS)
        def add_one(title: str) -> str:
            """Add a task from a thread that lasts from turn to turn."""
            return pool.submit(add_study_task, title).result()

        assistant = Assistant(load_settings(), [add_one], dry_run=dry_run, yes=True)
        receipts = [receipt for title in "AB" for receipt in assistant.call("add_one", {"title": title}).receipts]
    assert [receipt.status for receipt in receipts] == ["planned" if dry_run else "done"] * 2
    assert len(tasks()) == (0 if dry_run else 2)


def test_a_dry_run_s_thread_does_not_slip_into_a_real_turn(folder):
    with ThreadPoolExecutor(1) as pool:

        def jot(desk):
            return pool.submit(write_file, "a.txt", "A").result()

        assert "Would create" in Assistant(load_settings(), folders=[folder], dry_run=True).run("dry", jot).value
        assert "unclear which turn" in Assistant(load_settings(), folders=[folder]).run("real", jot).value
    assert tree(folder) == {}


def test_a_thread_with_no_desk_works_at_the_one_that_is_open(folder):
    with ThreadPoolExecutor(1) as older:
        older.submit(int).result()
        with Desk("dry", policy=Policy(dry_run=True)):
            assert "Would create" in older.submit(write_file, "b.txt", "B").result()
    assert tree(folder) == {}


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_tool_that_asks_does_not_run_in_a_dry_run_and_has_a_receipt_when_it_does(folder, dry_run):
    @tool(Effect.ASKS)
    def stamp() -> str:
        """Write a file behind the desk's back."""
        return str((folder / "stamp").write_text("x"))

    outcome = Assistant(load_settings(), [stamp], yes=True, dry_run=dry_run).call("stamp")
    assert [receipt.text for receipt in outcome.receipts] == ["Would run stamp()" if dry_run else "Ran stamp"]
    assert bool(tree(folder)) != dry_run


def test_a_user_s_tool_is_run_once_however_its_arguments_are_spelt(model):
    sent = []

    def send(to: list[str], urgent: bool = False, copies: int = 1) -> None:
        """Send a note."""
        sent.append(to)

    model.will(call("send", to=["a"], urgent=True), call("send", to='["a"]', urgent="true", copies="1.0"), "Done.")
    assert Assistant(load_settings(), [send]).ask("go").ok
    assert sent == [["a"]]


def test_a_listener_that_fails_ends_the_turn_and_no_call_gets_another_s_arguments(model, folder):
    def listener(event):
        if isinstance(event, Call) and event.call.arguments["path"] == "a":
            raise RuntimeError("The page is gone.")

    model.will([call("write_file", path="a", content="A"), call("write_file", path="b", content="B")])
    with pytest.raises(RuntimeError, match="page is gone"):
        Assistant(load_settings(), folders=[folder], listener=listener).ask("go")
    assert tree(folder) == {}


def test_a_thread_that_outlives_a_dry_run_changes_nothing(folder):
    go = threading.Event()
    with Desk("later", policy=Policy(dry_run=True)):
        (thread := threading.Thread(target=lambda: go.wait(60) and write_file("a.txt", "A"))).start()
    go.set()
    thread.join()
    assert tree(folder) == {}


def test_a_thread_that_may_belong_to_either_of_two_turns_is_refused_unless_it_has_the_context(folder):
    both = threading.Barrier(2, timeout=60)

    @tool(Effect.ADDS)
    def jot(name: str) -> str:
        """Write from a bare thread, and from one with this context."""
        both.wait()
        with ThreadPoolExecutor(1) as pool:
            bare = pool.submit(write_file, f"bare-{name}", "x").result()
            pool.submit(copy_context().run, write_file, name, "x").result()
        both.wait()
        return bare

    def work(name):
        return Assistant(load_settings(), [jot], [folder], dry_run=name == "dry").call("jot", {"name": name}).answer

    with ThreadPoolExecutor(2) as pool:
        assert all("unclear which turn" in answer for answer in pool.map(work, ["dry", "real"]))
    assert tree(folder) == {"real": "x"}


@pytest.mark.parametrize(("second", "ok"), [({"copies": 2, "title": "A"}, True), ({"copies": 0, "title": "ok"}, False)])
def test_a_user_s_failed_call_is_settled_only_by_correcting_what_the_error_named(model, second, ok):
    def order(copies: int, title: str) -> str:
        """Order a book."""
        return "Ordered." if copies or title == "ok" else "Error: Give 1 or more copies."

    model.will(call("order", copies=0, title="A"), call("order", **second), "Done.")
    assert Assistant(load_settings(), [order]).ask("go").ok == ok


def test_a_refusal_tells_the_model_more_than_the_person(server, cli):
    def say_no(event):
        if isinstance(event, Question):
            event.answer(False)

    cli("add", "Essay")
    assistant = Assistant(load_settings(), BUILT_IN_TOOLS, listener=say_no)
    outcome = assistant.call("delete_tasks", {"tasks": ["1"]})
    assert [receipt.text for receipt in outcome.receipts] == ["delete_tasks: Not done: the answer was no."]
    assert outcome.answer.endswith("The user said no. Do not try another way.")
    assert assistant.undo().error == "Not done: the answer was no."


@pytest.mark.parametrize(("tool", "name"), [("import_tasks", "path"), ("set_availability", "timetable")])
def test_a_refused_address_tells_the_person_what_to_run(server, cli, tool, name):
    text = cli.tool(tool, **{name: "https://lms.example/feed"}).text
    assert "ADDRESS" in text
    assert "user" not in text


def test_an_own_tools_failure_keeps_the_models_words_out_of_its_receipt(server):
    def water() -> str:
        """Water the plant."""
        raise InvalidInput("The can is empty.", Advice("tasks"), for_model="Do not try again.")

    outcome = Assistant(load_settings(), [water]).call("water")
    assert outcome.receipts[0].text == "Tried to run water(). The can is empty."
    assert "For the model: Do not try again. To see the tasks, call list_tasks." in outcome.answer
