"""Whole processes: the two scripts, settings, the built-in server, and hosting."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from deskmate.client import builtin
from tests.scripted import LoopbackServer, Raw, call
from tests.support import PASSWORD, ROOT, command, free_port, listens, plant, run, wait_for


def running(home):
    return json.loads((home / "server/running.json").read_text())


def port_of(state):
    return int(state["url"].rpartition(":")[2])


def test_with_nothing_set_up_the_main_job_is_done_by_quick_add(checkout, home):
    shutil.copy(checkout / ".env.example", checkout / ".env")
    result = run([sys.executable, checkout / "agent_tools.py", "Add 3 hours of biology homework."])
    assert result.returncode == 0, result.stderr
    receipt, no_model, where = result.stdout.splitlines()
    assert receipt == "  ✓ Added #1 Biology homework · 3 h" and "No model was used" in no_model and str(home) in where
    assert run([sys.executable, checkout / "auth.py"]).stdout == "Logged in to the built-in server.\n"
    if sys.platform != "win32":
        assert [path for path in [home, *home.rglob("*")] if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("request_", ["What is due?", "Add a column to my table"])
def test_any_other_request_needs_a_model(cli, request_):
    result = cli(request_)
    assert result.status == 2 and "GEMINI_API_KEY" in result.text


def test_a_function_added_to_tools_is_a_new_tool(checkout, model):
    script = checkout / "agent_tools.py"
    new = 'def double(x: int) -> int:\n    """Double a number."""\n    return 2 * x\n\nTOOLS: list[ToolLike] = [double,'
    script.write_text(script.read_text().replace("TOOLS: list[ToolLike] = [", new))
    model.will(call("double", x=21), "It is 42.")
    result = run(
        [sys.executable, "-c", "import agent_tools; print(repr(agent_tools.run_agent('double 21')))"], cwd=checkout
    )
    assert result.stdout.splitlines() == ["  ✓ Ran double: 42", "It is 42.", "'It is 42.'"] and model.told == ["42"]
    assert all(name in model.saw for name in ("add_study_task", "move_files", "plan_week", "search_papers"))


@pytest.mark.parametrize("added_by", ["--tools", "TOOLS"])
def test_what_a_users_tool_wrote_to_an_open_file_is_kept(checkout, folder, added_by):
    tool = 'log = open("log.txt", "w")\ndef jot(text: str):\n    """Jot it down."""\n    log.write(text)\n'
    script, options = checkout / "agent_tools.py", []
    if added_by == "TOOLS":
        script.write_text(script.read_text().replace("TOOLS: list[ToolLike] = [", f"{tool}TOOLS = [jot,"))
    else:
        plant(folder, {"mine.py": tool})
        options = ["--tools", "mine.py"]
    assert run([sys.executable, script, "call", "jot", "text=kept", "--yes", *options]).returncode == 0
    assert (folder / "log.txt").read_text() == "kept"


def test_commands_started_at_once_share_one_server(home, cli):
    with ThreadPoolExecutor(5) as pool:
        results = list(pool.map(lambda number: run(command("add", f"Task {number}")), range(5)))
    assert [result.returncode for result in results] == [0] * 5, [result.stderr for result in results]
    state = running(home)
    assert len(cli.json("list")) == 5 and running(home) == state
    assert cli("serve", "--stop").status == 0 and not listens(port_of(state))


def test_the_built_in_server_is_replaced_when_its_version_differs(home, cli):
    cli("add", "Essay")
    old = running(home)
    (home / "server/running.json").write_text(json.dumps(old | {"version": "0.0.1"}))
    assert len(cli.json("list")) == 1
    assert running(home)["instance"] != old["instance"]


def test_the_built_in_server_ends_when_idle_and_a_stranger_on_its_port_gets_no_password(home, cli):
    os.environ["DESKMATE_IDLE_SECONDS"] = "2"
    cli("add", "Essay")
    wait_for(lambda: not listens(port_of(running(home))))
    del os.environ["DESKMATE_IDLE_SECONDS"]
    paths = []
    with LoopbackServer(lambda method, path, *_: paths.append(path) or Raw(200, {"instance": "other"})) as stranger:
        (home / "server/running.json").write_text(json.dumps(running(home) | {"url": stranger.url}))
        assert len(cli.json("list")) == 1
    assert set(paths) == {"/health"}


def test_on_windows_the_server_gets_no_window_and_its_own_process_group():
    assert builtin.detached("win32") == {"creationflags": 0x08000200}


@pytest.mark.parametrize("arguments", [("add", "2h essay friday"), ("list",)])
def test_quick_commands_load_nothing_heavy(server, arguments):
    result = run(command(*arguments), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "requests" in loaded
    assert not loaded & {
        "google",
        "openai",
        "fastapi",
        "sqlalchemy",
        "pydantic",
        "dateutil",
        "icalendar",
        "pint",
        "rich",
    }


def test_a_windows_pipe_and_missing_zone_data_do_no_harm(server):
    result = run(
        command("add", "日本語 essay 1 July 5pm"),
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONTZPATH": ""},
        encoding="cp1252",
    )
    assert result.returncode == 0 and "+ Added #1 ??? essay · due" in result.stdout


def test_a_closed_pipe_is_no_error_to_shout_about(server):
    with subprocess.Popen(command("tools"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_order_of_settings(checkout, home, folder):
    plant(checkout, {".env": "A=script\nB=script\nC=script\nD=\n".encode("utf-16")})
    plant(home, {".env": "\ufeffD=home\r\nC=home\r\n"})
    plant(
        folder,
        {
            "extra.env": "A=extra\nB=extra",
            "show.py": 'import os\ndef show() -> str:\n    return " ".join(os.environ[n] for n in "ABCD")',
        },
    )
    line = [
        sys.executable,
        checkout / "agent_tools.py",
        "call",
        "show",
        "--tools",
        "show.py",
        "--env-file",
        "extra.env",
    ]
    assert "environment extra script home" in run(line, env=os.environ | {"A": "environment"}).stdout


def test_files_in_the_current_folder_are_never_loaded(home, folder):
    trap = "open('ran', 'w')"
    plant(folder, {".env": "API_BASE_URL=http://127.0.0.1:1", "tools/a.py": trap, "uvicorn.py": trap, "runpy.py": trap})
    result = run(command("add", "Essay"))
    assert result.returncode == 0 and "--env-file .env" in result.stderr and not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [
        ({"API_BASE_URL": "ftp://x"}, ["list"]),
        ({"API_BASE_URL": "127.0.0.1:1"}, ["list"]),
        ({"DESKMATE_PROVIDER": "clippy"}, ["hello"]),
        ({"GEMINI_API_KEY": "two words"}, ["hello"]),
        ({"JWT_SECRET": "short"}, ["serve", "--port", free_port()]),
        ({"DATABASE_URL": "nonsense"}, ["users"]),
        ({}, ["--provider", "openai", "hello"]),
        ({}, ["call", "list_tasks", "{oops"]),
        ({}, ["list", "--colour"]),
    ],
    ids=range(9),
)
def test_wrong_settings_and_usage_exit_2(cli, setting, arguments):
    os.environ.update(setting)
    result = cli(*arguments)
    assert result.status == 2 and result.text.strip()


def test_serve_and_users(cli):
    port = free_port()
    os.environ.update(API_BASE_URL=f"http://127.0.0.1:{port}", API_USERNAME="student", API_PASSWORD=PASSWORD)
    assert "is not answering" in cli("list").text

    def login(password):
        return requests.post(
            f"http://127.0.0.1:{port}/login", data={"username": "second", "password": password}
        ).status_code

    with subprocess.Popen(command("serve"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: listens(port))
            assert f"(on 127.0.0.1:{port})" in cli("add", "Essay").out
            assert "another --port" in cli("serve", "--port", port).text
            run(command("users", "add", "second"), input="first\n")
            assert login("first") == 200
            run(command("users", "passwd", "second"), input="then\n")
            assert (login("first"), login("then")) == (401, 200)
            assert cli("users").out.split() == ["second", "student"]
        finally:
            process.terminate()


def test_the_port_option_wins_over_the_port_in_the_settings(cli):
    with socket.create_server(("127.0.0.1", 0)) as in_settings, socket.create_server(("127.0.0.1", 0)) as asked_for:
        os.environ["API_BASE_URL"] = f"http://127.0.0.1:{in_settings.getsockname()[1]}"
        port = asked_for.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}:" in cli("serve", "--port", port).text


def test_doctor_says_how_to_mend_each_part(cli, server, model):
    model.will("OK", Raw(404, {"error": {"code": 404}}))
    assert cli("doctor").status == 0
    os.environ["API_PASSWORD"] = "wrong"
    result = cli("doctor")
    assert (
        result.status == 1
        and "Check API_USERNAME and API_PASSWORD" in result.out
        and "Remove GEMINI_MODEL" in result.out
    )


def test_requirements_agree_with_pyproject():
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert listed == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
