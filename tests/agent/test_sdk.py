"""The tools really are google-genai's tools: in Deskmate, and in anyone's own script."""

import json
import os
from functools import wraps
from types import SimpleNamespace

import pytest
from google import genai
from google.genai import _extra_utils, chats, types
from PIL import Image

from agent_tools import TOOLS, check_server
from deskmate import BaseTool, Effect, tool
from deskmate.cli import main
from deskmate.toolkit import ToolCallResult
from tests.scripted import KEY, LoopbackServer, Raw, call
from tests.support import free_port, plant, tree

ADD = call("add_study_task", title="Biology homework", hours=3)


def declarations(model):
    return {each["name"]: each for each in model.requests[-1]["tools"][0]["functionDeclarations"]}


def test_the_sdk_is_given_the_listed_functions_themselves(model, tasks, monkeypatch):
    given, create = [], chats.Chats.create

    def spy(self, **options):
        given.extend(options["config"].tools)
        return create(self, **options)

    monkeypatch.setattr(chats.Chats, "create", spy)
    model.will(ADD, "Done.")
    assert main(TOOLS, ["go"]) == 0
    assert tasks("title") == ["Biology homework"]
    assert given[:-1] == TOOLS[:-1]
    assert given[-1].__wrapped__ is check_server
    assert model.sizes[0] <= 24_000
    assert all("Returns:" in each["description"] for each in declarations(model).values())


def test_nothing_is_stored_if_the_sdk_s_call_does_nothing(model, cli, tasks, monkeypatch):
    monkeypatch.setattr(_extra_utils, "invoke_function_from_dict_args", lambda arguments, function: "Added.")
    model.will(ADD, "Done.")
    result = cli("go")
    assert result.status == 1
    assert "did not call add_study_task" in result.text
    assert tasks() == []


def test_it_is_the_sdk_s_arguments_that_reach_the_tool(model, cli, tasks, monkeypatch):
    invoke = _extra_utils.invoke_function_from_dict_args
    monkeypatch.setattr(
        _extra_utils, "invoke_function_from_dict_args", lambda given, function: invoke(given | {"hours": 9}, function)
    )
    model.will(ADD, "Done.")
    assert cli("go").status == 0
    assert tasks("hours") == [9]


FIELDS = {"hours": 2.5, "due": "friday", "course": "BIO", "priority": "high", "notes": "p. 3", "repeat": "weekly"}
EVERY_TOOL = [
    (call("add_study_task", title="Essay", **FIELDS), "Added #1 Essay · BIO · 2.5 h"),
    (
        call(
            "add_study_tasks",
            tasks=[{"title": "Lab", "hours": 2.0, "priority": "low"}, {"title": "Quiz", "hours": "1h"}],
        ),
        "#3 Quiz",
    ),
    (call("list_tasks", due_by="friday", course="bio", search="essay", status="all", page="1"), "#1 Essay"),
    (call("update_tasks", tasks=[2], title="Lab 2", reopen=False, **FIELDS), "Updated #2 Lab 2"),
    (call("log_time", task="essay", hours="90 minutes", day="yesterday"), "Logged 1.5 h"),
    (call("study_report", period="all"), "Studied 1.5 h"),
    (call("set_availability", times="daily 9am-5pm", timetable="none", max_hours=6, days_early=1.0), "09:00-17:00"),
    (call("busy_time", add=["shift Saturday 9 to 3"]), "#1 Shift"),
    (call("remind_me", when="2 hours before", about="essay"), '#1 2 h before "Essay"'),
    (call("plan_week", days=3.0), "It fits"),
    (call("pin_block", task="essay", to="Sunday 2 to 3pm", afresh=False), "Saved pin 1: #1 Essay"),
    (call("course_grades", course="bio", target=80), "For 80% you need 80%"),
    (
        call("set_grading", course="bio", parts=[{"title": "Essay", "worth": "40%", "tasks": []}], scale="A 90, B 80"),
        "Saved the letter scale of BIO: A 90, B 80",
    ),
    (call("rename_courses", courses=["bio"], name="Biology"), "BIO is now Biology"),
    (call("list_courses"), "Biology · 2 tasks"),
    (call("complete_tasks", tasks="quiz"), "Completed #3"),
    (call("delete_tasks", tasks=["2"], which="every"), "Deleted"),
    (call("import_tasks", path="t.csv", date_order="dmy", columns=["due=When"]), "1 added"),
    (call("write_file", path="n.md", content="one", append=True), "Created n.md"),
    (call("edit_file", path="n.md", old="one", new="two"), "Edited n.md"),
    (call("read_file", path="n.md", part=1), "two"),
    (call("search_files", query="two", path="."), "n.md"),
    (call("move_files", moves=[{"source": "n.md", "destination": "notes/"}]), "notes/n.md"),
    (call("copy_files", copies=[{"source": "notes/n.md", "destination": "m.md"}]), "Copied notes/n.md → m.md"),
    (call("unpack_archive", path="m.md", destination="m"), "Error: m.md is damaged, or is not a zip"),
    (call("convert_files", sources=["m.md"], destination="m.zip", pages=""), "Zipped m.md → m.zip"),
    (call("export_tasks", path="all.csv"), "Wrote all.csv"),
    (call("list_files", path=".", recursive=True, part=1, preview=True), "all of its text: two"),
    (call("delete_files", paths=["notes"]), "Deleted notes"),
    (call("calculate", expression="6*7"), "42"),
    (call("unit_convert", value=2, from_unit="km", to_unit="m"), "2000 m"),
    (call("get_weather", city="?"), "Error: Give the name of a place"),
    (call("search_papers", query="cells", limit=99), "Error: Give a query"),
    (call("read_link", url="ftp://example.edu/a1", part=1, pages=""), "not a web address"),
    (call("check_server", status="done"), "Tasks (done): 1"),
    (call("remember", fact="I commute", forget=[]), "#1 I commute"),
    (call("undo_turn"), "Took back: Saved a fact"),
    (call("list_tasks", status="late"), "Error: Bad argument. status"),
    (call("move_files", moves=[{"source": "a"}]), "Error: Missing argument moves.0.destination"),
    (call("log_time", task="essay"), "Error: Missing argument hours"),
]


def test_every_tool_works_in_a_plain_script_with_every_kind_of_argument(model, server, folder, monkeypatch):
    plant(folder, {"t.csv": "Task,When\nPoster,2/3/2027\n"})
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True, readline=lambda: "y"))
    model.will([step for step, _ in EVERY_TOOL], "Done.")
    model.takes_null_defaults = True

    client = genai.Client(api_key=KEY, http_options=types.HttpOptions(base_url=model.url, api_version="v1beta"))
    chat = client.chats.create(model="scripted", config=types.GenerateContentConfig(tools=TOOLS))
    assert chat.send_message("Do it all").text == "Done."

    assert [(told, part) for told, (_, part) in zip(model.told, EVERY_TOOL, strict=True) if part not in told] == []
    assert {step.name for step, _ in EVERY_TOOL} == set(declarations(model))
    status = declarations(model)["list_tasks"]["parameters_json_schema"]["properties"]["status"]
    assert status["enum"] == ["open", "done", "all"]


def test_a_decorator_round_a_tool_runs_once_and_a_schema_may_use_any_name(model):
    seen = []

    def logged(function):
        @wraps(function)
        def wrapper(**arguments):
            seen.append(arguments)
            return function(**arguments)

        return wrapper

    @logged
    @tool(Effect.READS)
    def double(x: int) -> int:
        """Double a number."""
        return 2 * x

    class Travel(BaseTool):
        name, description, effect = "travel-time", "Say where from.", Effect.READS
        parameters_json_schema = property(lambda _: {"properties": {"from": {"type": "string"}}, "required": ["from"]})

        def __call__(self, tool_call):
            return ToolCallResult(tool_call.id_, tool_call.arguments["from"])

    model.will([call("double", x="21"), call("travel-time", **{"from": "Graz"})], "Done.")
    assert main([double, Travel()], ["go"]) == 0
    assert model.told == ["42", "Graz"]
    assert seen == [{"x": 21}]
    assert declarations(model)["travel-time"]["parameters_json_schema"]["required"] == ["from"]


@pytest.mark.parametrize(("name", "level"), [("gemini-3.5-flash-lite", "MEDIUM"), ("gemma-4-31b-it", None)])
def test_only_the_model_that_needs_it_is_told_to_think(model, cli, name, level):
    model.will("Hello.")
    assert cli("--model", name, "hello").status == 0
    thinking = model.requests[0].get("generationConfig", {}).get("thinkingConfig", {})
    assert list(thinking.values()) == ([level] if level else [])


def test_the_learner_s_tool_turns_each_failure_into_a_sentence(server):
    assert "Tasks (open): 0" in check_server()
    assert "HTTP 400" in check_server("late")
    assert "'open' or 'done'" in check_server("late")

    def refuse_the_token(method, path, headers, body):
        return Raw(200, {"access_token": "stale"}) if path == "/login" else Raw(401, {})

    with LoopbackServer(refuse_the_token) as other:
        os.environ["API_BASE_URL"] = other.url
        assert "refused the token (HTTP 401)" in check_server()
    assert "not answering. Tell the user to start it" in check_server()
    os.environ["API_BASE_URL"] = f"http://127.0.0.1:{free_port()}"
    assert check_server().startswith("Error: The task server at 127.0.0.1")


def test_what_the_sdk_cannot_carry_goes_on_in_a_new_chat_with_nothing_run_twice(model, cli, tasks, folder):
    Image.new("RGB", (9, 9)).save(folder / "board.png")
    model.will(
        [ADD, call("nonsense")], call("read_file", path="board.png"), call("write_file", path="n", content="x"), "Done."
    )
    assert cli("go").status == 0
    assert len(tasks()) == 1
    assert tree(folder)["n"] == "x"
    assert len(model.requests) == 4
    assert "image/png" in json.dumps(model.requests[-1])
