"""The practice folder: its five steps, its README's commands, and what the options of `lab` change."""

import os
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from dotenv import dotenv_values

from deskmate.errors import DeskmateError
from deskmate.lab.folder import make_lab
from tests.scripted import call
from tests.support import PASSWORD, ROOT, free_port, run, tree

STORED = re.compile(r"Stored: \[\{'title': 'Biology homework', 'hours': 3(\.0)?\}\]")


@pytest.fixture
def practice(folder):
    make_lab(folder)
    shutil.copy(".env.example", ".env")
    os.environ["PYTHONPATH"] = str(ROOT)  # This stands in for the folder's environment, which .ci/run sets up.
    return folder


def python(*arguments):
    result = run([sys.executable, *arguments])
    assert "Traceback" not in result.stderr, result.stderr
    return result


def step(number):
    (path,) = Path("steps").glob(f"step{number}_*.py")
    result = python(path)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_step_1_returns_its_error(practice):
    printed = step(1)
    assert "Second call: Error:" in printed
    assert STORED.search(printed)


def test_step_2_with_no_key_shows_both_declarations_and_asks_no_model(practice):
    vague, precise = step(2).split("With the precise docstring")
    assert '"description": "Adds it."' in vague
    assert "in hours" in precise
    assert "500" not in vague + precise
    assert "No model was asked" in precise
    assert "it gives" not in vague + precise


def test_step_2_with_a_key_sends_each_docstring_and_shows_what_came_back(practice, model):
    model.will(call("add_study_task", title="A", time=90), call("add_study_task", title="B", time=1.5))
    printed = step(2)
    assert "'time': 90" in printed
    assert "'time': 1.5" in printed
    assert "scripted" not in printed
    assert "Adds it." in str(model.requests[0])
    assert "in hours" in str(model.requests[1])


def test_step_3_runs_nothing(practice):
    printed = step(3)
    assert "not Gemini" in printed
    assert "asks for: add_study_task" in printed
    assert "Stored: []" in printed


def test_step_3_with_a_key_shows_the_whole_message_with_its_signature(practice, model):
    model.will(call("add_study_task", title="Biology homework", hours=3))
    printed = step(3)
    assert '"function_call"' in printed
    assert '"thought_signature"' in printed
    assert "Stored: []" in printed


def test_step_4_goes_round_twice_and_the_error_reaches_the_model(practice):
    printed = step(4)
    assert "not Gemini" in printed
    assert printed.count("Round 2") == 2
    assert "Round 3" not in printed
    assert "500 hours at most" in printed.rpartition("The model says:")[2]
    assert STORED.search(printed)


def test_step_4_keeps_the_signature_and_survives_wrong_calls(practice, model):
    # The `model` fixture fails the test if a signature or a call's id does not come back.
    calls = [call("add_study_task", title="Biology homework", hours=3), call("add_study_task", name="x"), call("fly")]
    model.will(calls, "Done.", calls[1:], "No.")
    assert STORED.search(step(4))
    assert [told.startswith("Error: The call is wrong") for told in model.told] == [True, True]


def test_step_5_stores_the_task_and_leaves_no_call(practice):
    printed = step(5)
    assert "not Gemini" in printed
    assert "response.function_calls: None" in printed
    assert STORED.search(printed)


@pytest.mark.parametrize(
    ("number", "above", "seen"),
    [
        (3, "if not response.function_calls:", "Stored: [{'title': 'Biology homework'"),
        (4, '    print("  The model asks for:"', "returned: Added.\n\nStored: [{'title': 'Biology homework'"),
        (5, '    print(f"  The SDK runs', "The disk is full"),
    ],
)
def test_the_line_that_the_readme_says_to_try_does_what_its_answer_says(practice, number, above, seen):
    part = Path("README.md").read_text(encoding="utf-8").partition(f"### Step {number}")[2]
    line = re.search(r"Try: .*?add (?:the line )?`(.*?)`", part)[1]
    (path,) = Path("steps").glob(f"step{number}_*.py")
    assert seen not in step(number)
    path.write_text(path.read_text().replace(above, f"    {line}\n{above}"))
    assert seen in step(number)


def test_step_4_is_refused_without_the_line_that_the_readme_says_to_delete(practice):
    line = re.search(r"delete the line `(.*?)`", Path("README.md").read_text(encoding="utf-8"))[1]
    path = Path("steps/step4_loop.py")
    path.write_text(path.read_text().replace(line, ""))
    assert "refused the request (HTTP 400)" in python(path).stderr


def test_a_step_says_what_to_do_when_the_model_is_out_of_reach(practice):
    os.environ.update(GEMINI_API_KEY="made-up", GOOGLE_GEMINI_BASE_URL=f"http://127.0.0.1:{free_port()}")
    result = python("steps/step3_call.py")
    assert result.returncode == 1
    assert "Empty GEMINI_API_KEY" in result.stderr


def test_a_real_token_is_decoded_and_never_shown_whole(practice, server):
    printed = python("steps/read_token.py").stdout
    assert "'sub': 'student'" in printed
    assert "without the token: HTTP 401" in printed
    assert "with the token: HTTP 200" in printed
    assert "moved by a day: HTTP 401" in printed
    assert PASSWORD not in printed
    assert not re.search(r"eyJ[\w-]+\.", printed)
    os.environ["API_PASSWORD"] = "not-the-password"
    assert "HTTP 401" in python("steps/read_token.py").stderr
    os.environ["API_USERNAME"] = ""
    assert "API_USERNAME is not set" in python("steps/read_token.py").stderr


def test_deskmate_s_own_400_can_be_traced_with_no_key(practice, tasks):
    result = python("steps/trace_deskmate.py", "Add 600 hours of chemistry")
    assert result.returncode == 1
    assert tasks() == []
    assert "not Gemini" in result.stdout
    assert "The function returned: Error" in result.stdout
    assert "POST" in result.stdout + result.stderr
    assert "HTTP 400" in result.stdout


def test_the_example_tests_pass_as_given(practice):
    assert "3 passed, 1 skipped" in python("-m", "pytest").stdout


@pytest.mark.parametrize(("agent", "result"), [("answer/agent_tools.py", "4 passed"), ("starter.py", "1 failed")])
def test_the_last_example_tests_the_learner_s_tool_whatever_their_settings(practice, agent, result):
    shutil.copy(agent, "agent_tools.py")
    Path(".env").write_text("API_BASE_URL=https://tasks.example.edu\n")
    assert result in python("-m", "pytest").stdout


def test_the_starter_runs_and_says_that_it_is_not_written(practice, cli, server):
    shutil.copy("starter.py", "agent_tools.py")
    assert "lab --run" in python("agent_tools.py", "Add it").stderr
    result = cli("lab", "--run", "agent_tools.py", "Add 3 hours of biology")
    assert result.status == 1
    assert "not written yet" in result.text


TEAMS = '''
def draw_teams(names: list[str], teams: int) -> list[list[str]]:
    """Split some people into teams of nearly equal size. Use it for group work.

    Args:
        names: The people, such as ["Ana", "Ben"].
        teams: How many teams, such as 2.
    """
    return [names[first::teams] for first in range(teams)]
'''


def test_the_readme_s_deskmate_commands_work_in_their_order(practice, cli, tasks, model):
    shutil.copy("answer/agent_tools.py", "agent_tools.py")
    Path("teams.py").write_text(TEAMS)
    readme = Path("README.md").read_text(encoding="utf-8")
    for title, hours in [("Biology homework", 3), ("Thesis", 600), ("Chemistry", 2), ("Reading", 1.5)]:
        model.will(call("add_study_task", title=title, hours=hours), "That is all.")
    for line in re.findall(r"^deskmate (?!serve|users|lab --check)(.*)", readme, re.M):  # .ci/run has the slow check.
        result = cli(*shlex.split(line))
        assert (result.status, "HTTP 400" in result.text) == ((1, True) if "600" in line else (0, False)), result.text
    assert '["Ana","Chen"]' in result.text
    assert tasks("title") == ["Biology homework", "Essay", "Chemistry", "Reading"]
    assert "Add 90 minutes of reading." in Path("checkpoints/checkpoint_03.md").read_text(encoding="utf-8")


def test_the_readme_names_only_files_that_are_there(practice):
    readme = Path("README.md").read_text(encoding="utf-8")
    named = set(re.findall(r"\b(?:steps|tests|workflows|answer)/[\w.]+\w", readme))
    assert len(named) > 10
    assert [name for name in named if not Path(name).is_file()] == []
    assert "<!--" not in readme
    assert str(ROOT) not in readme


def test_with_no_answer_nothing_holds_or_names_it(folder):
    make_lab(folder, answer=False)
    with zipfile.ZipFile("deskmate-source.zip") as archive:
        assert [name for name in archive.namelist() if "/answer/" in name] == []
        assert "deskmate-source/deskmate/lab/folder.py" in archive.namelist()
    pages = {name: text for name, text in tree(folder).items() if not name.endswith(".zip")}
    assert [name for name, text in pages.items() if re.search("answer/|model answer", name + text)] == []


def test_a_class_s_server_is_named_and_nobody_starts_their_own(folder):
    make_lab(folder, server="https://tasks.example.edu/")
    settings = dotenv_values(".env.example")
    assert settings["API_BASE_URL"] == "https://tasks.example.edu"
    assert settings["API_PASSWORD"] == ""
    assert settings["GEMINI_MODEL"]
    assert "deskmate serve" not in tree(folder)["README.md"]


@pytest.mark.parametrize("address", ["ftp://x", "https://ana:secret@x", "two words", "http://x\nAPI_USERNAME=y"])
def test_a_bad_server_address_makes_nothing(folder, address):
    with pytest.raises(DeskmateError, match="Set --server to an address"):
        make_lab(folder, server=address)
    assert tree(folder) == {}
