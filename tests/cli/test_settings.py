"""Where settings come from, how they are saved, and what is said of wrong ones."""

import os
import re
import sys
from pathlib import Path

import pytest

from deskmate.settings import load_settings
from tests.scripted import KEY, Raw
from tests.support import (
    command,
    free_port,
    plant,
    run,
)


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
    assert result.returncode == 0
    assert "--env-file .env" in result.stderr
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("setting", "arguments", "advice"),
    [
        ({"API_BASE_URL": "ftp://x"}, ["list"], "Set API_BASE_URL to an address"),
        ({"API_BASE_URL": "127.0.0.1:1"}, ["list"], "is needed. Check API_USERNAME and API_PASSWORD"),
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
    assert result.status == 2
    assert advice in result.text


def test_an_installed_copy_names_a_settings_file_that_it_really_reads(cli, home, model):
    del os.environ["GEMINI_API_KEY"]
    advice = cli("What is due?").text
    assert ".env.example" not in advice
    assert "18 or over" in advice
    assert "gemini-api/terms" in advice
    file = Path(re.search(r"In the file (.*), set", advice)[1]).expanduser()
    plant(file.parent, {file.name: f"GEMINI_API_KEY={KEY}"})
    model.will("Nothing.")
    assert cli("What is due?").status == 0


def test_a_saved_setting_is_replaced_or_forgotten_and_the_rest_is_kept(home):
    home.mkdir(exist_ok=True)
    (home / ".env").write_bytes(b"# Mine\r\nexport NTFY_URL = 'old'\r\nOTHER=1")
    load_settings().save("NTFY_URL", "new")
    assert (home / ".env").read_text() == "# Mine\nOTHER=1\nNTFY_URL=new\n"
    load_settings().forget("NTFY_URL")
    assert (home / ".env").read_text() == "# Mine\nOTHER=1\n"


def test_doctor_says_how_to_mend_each_part(cli, server, model):
    model.will("OK", Raw(404, {"error": {"code": 404}}))
    assert cli("doctor").status == 0
    os.environ["API_PASSWORD"] = "wrong"
    result = cli("doctor")
    assert result.status == 1
    assert "Check API_USERNAME and API_PASSWORD" in result.out
    assert "Set GEMINI_MODEL" in result.out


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


@pytest.mark.parametrize(("has_data", "expected"), [(False, ".deskmate"), (True, "AppData")])
def test_a_new_home_outlasts_the_stores_python(folder, monkeypatch, has_data, expected):
    del os.environ["DESKMATE_HOME"]
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder))
    monkeypatch.setattr("deskmate.settings.user_data_path", lambda *_, **__: folder / "AppData")
    if has_data:
        (folder / "AppData").mkdir()
    with monkeypatch.context() as store:
        store.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_x64")
        load_settings().home.mkdir(exist_ok=True)
    assert load_settings().home == folder / expected
