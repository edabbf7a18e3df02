"""What a command loads and starts. How long that takes is for benchmarks/overhead.py."""

import os
import sys

import pytest
from alembic.script import ScriptDirectory

from deskmate.client import builtin
from deskmate.errors import InvalidInput
from deskmate.server.accounts import has_password
from deskmate.server.builtin import USER
from deskmate.server.database import NEWEST_REVISION, Database
from deskmate.server.tables import User
from deskmate.settings import load_settings
from deskmate.workspace.photos import heic_as_jpeg
from tests.scripted import ScriptedModel
from tests.support import ROOT, command, free_port, plant, run


def python(code):
    result = run([sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}"])
    assert result.returncode == 0, result.stderr
    return result.stdout


def loaded_by(code):
    return set(python(f"{code}\nprint(*sys.modules)").split())


@pytest.fixture
def gemini(monkeypatch):
    with ScriptedModel() as model:
        for name, value in model.settings("gemini").items():
            monkeypatch.setenv(name, value)
        model.will("Hello.")
        yield model


def test_list_loads_no_sdk_and_no_reader_of_sentences():
    loaded = loaded_by("from deskmate.cli import main; main(arguments=['list'])")
    ours = ["providers.gemini", "agent.turn", "study.language.quick_add", "study.language.slots"]
    assert not loaded & {"google.genai", "pydantic", "sqlalchemy", *(f"deskmate.{name}" for name in ours)}


def test_alembic_is_loaded_only_when_there_is_something_to_migrate(home):
    code = f"import pathlib, deskmate.server.builtin as b; b.Database.in_home(pathlib.Path({str(home)!r}))"
    assert "alembic" in loaded_by(code)
    assert "alembic" not in loaded_by(code)


def test_the_newest_revision_is_that_of_the_last_migration():
    assert ScriptDirectory(str(ROOT / "deskmate/server/migrations")).get_heads() == [NEWEST_REVISION]


def test_each_start_has_a_new_password_that_is_cheap_to_check(home):
    old = builtin.ensure_running(load_settings())
    builtin.stop(home)
    new = builtin.ensure_running(load_settings())
    database = Database.in_home(home)
    assert has_password(database, USER, new.password)
    assert not has_password(database, USER, old.password)
    with database.reading() as session:
        assert "m=8,t=1" in session.query(User).one().password_hash
    database.engine.dispose()


@pytest.mark.parametrize(
    ("word", "elsewhere", "wakes"), [("hello there", False, True), ("hello there", True, False), ("-h", False, False)]
)
def test_a_request_wakes_the_server_before_any_tool_needs_it(home, gemini, monkeypatch, word, elsewhere, wakes):
    Database.in_home(home).engine.dispose()
    if elsewhere:
        monkeypatch.setenv("API_BASE_URL", f"http://127.0.0.1:{free_port()}")
    assert run(command(word)).returncode == 0
    assert builtin.stop(home) == wakes


def test_gemini_can_be_named_before_its_sdk_is_loaded(gemini):
    code = "import deskmate, deskmate.providers as p; gemini = p.choose_provider(deskmate.load_settings())"
    assert "google.genai" not in loaded_by(code)
    assert "google.genai" in loaded_by(f"{code}; p.load_sdk(gemini)")


OWN_PROGRAM = """
import atexit, gc
gc.freeze = lambda freeze=gc.freeze: (print("quick"), freeze())
from deskmate import BUILT_IN_TOOLS
from deskmate.cli import main
def mine() -> str:
    "A tool of the user's own."
{}
sys.argv[1:] = ["hello there"]
main([*BUILT_IN_TOOLS, mine])
"""

LEFT_UNFINISHED = {
    "a file": "log = open('notes', 'w'); log.write('kept')",
    "a hook's file": """
import atexit
@atexit.register
def _save():
    global log
    log = open('notes', 'w'); log.write('kept')
""",
    "a finalizer": """
class Notes:
    def __del__(self, open=open):
        with open('notes', 'wb') as file:
            file.write(b'kept')
notes = Notes()
""",
    "a generator": """
def _collect(open=open):
    try:
        yield
    finally:
        with open('notes', 'wb') as file:
            file.write(b'kept')
lines = _collect(); next(lines)
""",
}


def test_a_turn_exits_quickly_and_runs_the_hooks_if_nothing_is_left_open(gemini):
    code = "closed = open('notes', 'w'); closed.close(); atexit.register(print, 'hook')"
    assert python(OWN_PROGRAM.format(code)).split()[-2:] == ["hook", "quick"]


@pytest.mark.parametrize("what", LEFT_UNFINISHED)
@pytest.mark.parametrize("where", ["the program", "the tools folder"])
def test_what_a_tool_left_unfinished_is_saved_at_the_exit(gemini, home, folder, what, where):
    code = LEFT_UNFINISHED[what] + "\ndef _keeps_these_names_in_a_cycle(): ..."
    if where == "the tools folder":
        plant(home, {"tools/mine.py": code})
    printed = python(OWN_PROGRAM.format(code if where == "the program" else ""))
    assert "quick" not in printed.split()
    assert (folder / "notes").read_text() == "kept"


def test_so_is_what_a_hook_from_before_the_import_left(gemini, folder):
    python(LEFT_UNFINISHED["a hook's file"] + OWN_PROGRAM.format(""))
    assert (folder / "notes").read_text() == "kept"


def test_what_a_tool_printed_to_a_stream_of_its_own_arrives(gemini):
    code = "screen = open(1, 'w', encoding='utf-8', closefd=False); print('kept', file=screen)"
    assert "kept" in python(OWN_PROGRAM.format(code)).split()


@pytest.mark.parametrize(
    ("words", "is_as_usual"), [(["serve", "--stop"], True), (["mcp"], True), ([], True), (["history"], False)]
)
def test_only_a_run_that_ends_soon_lets_garbage_wait(words, is_as_usual):
    code = f"import gc, deskmate.cli; usual = gc.get_threshold(); sys.argv[1:] = {words}; deskmate.cli.main()"
    python(f"{code}; assert (gc.get_threshold() == usual) == {is_as_usual}")


def test_the_sdk_loads_no_certificates_of_its_own(gemini):
    spy = "import ssl; ssl.SSLContext.load_verify_locations = lambda *_, **__: print('certificates')"
    assert python(OWN_PROGRAM.format(spy)).count("certificates") <= 1


@pytest.mark.parametrize("is_on", [True, False])
def test_importing_the_command_line_leaves_the_collector_as_it_was(is_on):
    code = f"import gc; {is_on} or gc.disable(); old = gc.get_threshold(); import deskmate.cli"
    assert python(f"{code}; print(gc.isenabled(), gc.get_threshold() == old)").split() == [str(is_on), "True"]


def test_a_heic_photo_without_its_package_gets_a_next_step(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    with pytest.raises(InvalidInput, match=r"pi-heif.*JPEG"):
        heic_as_jpeg(folder / "board.heic", "board.heic")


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
