"""Whole processes: the two scripts, settings, the built-in server, and hosting."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import requests

from deskmate.cli.entry import deskmate as program
from deskmate.storage import read_json, remove_private, write_json
from deskmate.tools import BUILT_IN_TOOLS
from tests.scripted import KEY, LoopbackServer, Raw, call
from tests.support import (
    PASSWORD,
    ROOT,
    calendar,
    command,
    free_port,
    interruptible,
    listens,
    plant,
    press_ctrl_c,
    run,
    wait_for,
)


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
    login = run([sys.executable, checkout / "auth.py"]).stdout
    assert re.fullmatch(
        r"Logged in to the built-in server.\nThe token is for deskmate-built-in, and expires .*:\d\d.\n", login
    )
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


def test_the_built_in_server_ends_when_idle_and_leaves_no_address_to_try(home, cli):
    os.environ["DESKMATE_IDLE_SECONDS"] = "3"
    assert cli("add", "Essay").status == 0
    wait_for(lambda: not (home / "server/running.json").exists())
    assert len(cli.json("list")) == 1


def test_the_built_in_server_starts_while_the_last_log_is_still_open(home, cli):
    plant(home, {"server/server.log": "From the last server"})
    with (home / "server/server.log").open("rb") as log:
        assert cli("add", "Essay").status == 0
        assert b"last server" not in log.read()  # The same file, emptied.


@pytest.mark.parametrize(
    ("change", "after"),
    [(lambda path: write_json(path, {"turn": 2}), {"turn": 2}), (remove_private, {})],
    ids=["replaced", "removed"],
)
def test_a_state_file_is_changed_though_a_reader_has_it_open_for_a_moment(home, change, after):
    write_json(home / "last_turn.json", {"turn": 1})
    reader = threading.Timer(0.2, (home / "last_turn.json").open("rb").close)
    reader.start()
    change(home / "last_turn.json")
    reader.join()
    assert read_json(home / "last_turn.json") == after


def test_the_port_of_a_killed_server_is_tried_once_and_a_stranger_there_gets_no_password(home, cli):
    cli("add", "Essay")
    state = running(home)
    cli("serve", "--stop")
    paths = []
    with LoopbackServer(lambda method, path, *_: paths.append(path) or Raw(200, {"instance": "other"})) as stranger:
        (home / "server/running.json").write_text(json.dumps(state | {"url": stranger.url}))
        assert len(cli.json("list")) == 1
    assert paths == ["/health"]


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


@pytest.mark.parametrize("arguments", [["tools"], ["--help"], ["list", "--json"]], ids=" ".join)
def test_a_closed_pipe_is_no_error_to_shout_about(server, arguments):
    with subprocess.Popen(command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 0


@pytest.mark.parametrize(("setting", "request_"), [("OLLAMA_HOST", "hello"), ("API_BASE_URL", "list")])
def test_ctrl_c_ends_a_wait_for_a_silent_server(setting, request_):
    os.environ.update(OLLAMA_MODEL="silent", API_USERNAME="student", API_PASSWORD=PASSWORD, API_TIMEOUT="900")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        os.environ[setting] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with interruptible(request_) as process, silent.accept()[0] as connection:
            connection.recv(1)
            press_ctrl_c()
            assert process.wait(60) == 130 and "Interrupted." in process.stdout.read()


def test_a_chat_ends_when_nobody_reads_it(model):
    with subprocess.Popen(command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(b"hello\n")
    assert process.returncode == 0 and model.requests == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
@pytest.mark.parametrize(
    ("arguments", "titles"), [(["add", "Essay"], ["Essay"]), (["list", "--json"], []), (["--help"], [])]
)
def test_a_full_disk_behind_the_output_is_named(tasks, arguments, titles):
    with open("/dev/full", "w") as full:
        result = subprocess.run(command(*arguments), stdout=full, stderr=subprocess.PIPE, text=True)
    [message] = result.stderr.splitlines()
    assert result.returncode == 1 and message.startswith("The output could not be written: No space left on device.")
    assert "doctor" not in message and tasks("title") == titles


def test_a_tilde_is_the_home_folder_in_every_path(cli, tasks, model, tmp_path, folder):
    user = tmp_path.resolve() / "user"
    os.environ.update(HOME=str(user), USERPROFILE=str(user))
    classes = calendar("UID:1|SUMMARY:Lab|DTSTART:20261228T100000Z|DTEND:20261228T110000Z")
    tool = 'def greet() -> str:\n    """Greet."""\n    return "Hello"'
    plant(user, {"Downloads/a.txt": "", "list.csv": "title\nEssay", "classes.ics": classes, "mine.py": tool})
    plant(user, {"my.env": "GEMINI_MODEL=gemini-mine", "voice.md": "### Pirate\nTalk like a pirate."})
    plant(folder, {"~draft.csv": "title\nPoster"})
    model.will("Arr.")
    for arguments, shown in [
        (["--workspace", "~/Downloads", "call", "list_files"], "a.txt"),
        (["--workspace", "~/Downloads", "call", "list_files", "path=~/Downloads"], "a.txt"),
        (["--tools", "~/mine.py", "tools"], "greet"),
        (["--env-file", "~/my.env", "--persona", "~/voice.md", "--verbose", "hello"], "gemini-mine"),
        (["import", "~/list.csv"], "Essay"),
        (["import", "~draft.csv"], "Poster"),
        (["export", "~/all.json"], "all.json"),
        (["availability", "--timetable", "~/classes.ics"], "classes.ics"),
        (["lab", "~/practice"], str(user / "practice")),
    ]:
        result = cli(*arguments)
        assert result.status == 0 and shown in result.out, result.text
    assert "like a pirate" in model.saw and (user / "all.json").exists() and os.listdir(folder) == ["~draft.csv"]


@pytest.mark.parametrize(
    ("python", "data", "warns"),
    [
        (r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_x64", "AppData/Local/deskmate", True),
        (r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_x64", "Deskmate", False),
        (r"C:\Python312", "AppData/Local/deskmate", False),
    ],
)
def test_doctor_warns_when_the_stores_python_would_take_the_data_with_it(cli, server, monkeypatch, python, data, warns):
    os.environ.update(DESKMATE_HOME=data, HOME=os.getcwd(), USERPROFILE=os.getcwd())
    monkeypatch.setattr(sys, "base_prefix", python)
    assert ("Microsoft Store" in cli("doctor").out) == warns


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
    ("setting", "arguments", "advice"),
    [
        ({"API_BASE_URL": "ftp://x"}, ["list"], "API_BASE_URL must be an address"),
        ({"API_BASE_URL": "127.0.0.1:1"}, ["list"], "API_USERNAME and API_PASSWORD are needed"),
        ({"DESKMATE_PROVIDER": "clippy"}, ["hello"], "Choose one of: gemini"),
        ({"GEMINI_API_KEY": "two words"}, ["hello"], "Copy the key again"),
        ({"JWT_SECRET": "short"}, ["serve", "--port", free_port()], "at least 32 characters"),
        ({"DATABASE_URL": "nonsense"}, ["users"], "Write DATABASE_URL as"),
        ({}, ["--provider", "openai", "hello"], "set OPENAI_API_KEY"),
        ({}, ["call", "list_tasks", "{oops"], "not valid JSON"),
        ({}, ["list", "--colour"], "No such option"),
    ],
    ids=range(9),
)
def test_wrong_settings_and_usage_exit_2(cli, setting, arguments, advice):
    os.environ.update(setting)
    result = cli(*arguments)
    assert result.status == 2 and advice in result.text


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
            run(command("users", "add", "second"), input="first-one\n")
            assert login("first-one") == 200
            run(command("users", "passwd", "second"), input="then-this\n")
            assert (login("first-one"), login("then-this")) == (401, 200)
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


def test_an_installed_copy_names_a_settings_file_that_it_really_reads(cli, home, model):
    del os.environ["GEMINI_API_KEY"]
    advice = cli("What is due?").text
    assert ".env.example" not in advice and "18 or over" in advice and "gemini-api/terms" in advice
    file = Path(re.search(r"In the file (.*), set", advice)[1]).expanduser()
    plant(file.parent, {file.name: f"GEMINI_API_KEY={KEY}"})
    model.will("Nothing.")
    assert cli("What is due?").status == 0


PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_requirements_agree_with_pyproject():
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert listed == [*PROJECT["dependencies"], "pytest", "responses"]


def test_we_declare_what_we_import_and_nothing_else():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "deskmate").rglob("*.py"))
    modules = set(re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*$)", source, re.M))
    modules = {one or other for one, other in modules} - {"deskmate", *sys.stdlib_module_names}
    providers = packages_distributions()
    declared = {plain(line) for line in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["mcp"]}
    used = {module: declared & {plain(name) for name in providers[module]} for module in modules}
    assert [module for module, names in used.items() if not names] == []
    assert declared - set().union(*used.values()) == {"python-multipart", "tzdata"}  # FastAPI and zoneinfo load these.


def test_every_command_and_tool_is_in_the_manual():
    manual = "\n".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    names = [*program.commands, *(tool.__name__ for tool in BUILT_IN_TOOLS)]
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []
