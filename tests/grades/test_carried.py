"""Export, backup and import carry a grading scheme to another home."""

import io
import json

import pytest

from deskmate.imports.task_json import stream_backup
from deskmate.tasks import builtin
from tests.support import NOW, ROOT

STORED = ROOT / "tests/stored/7/export.json"
SCHEME = ("title", "weight", "points", "bonus", "drop_lowest", "item_count", "mark", "parent")


@pytest.fixture
def term(cli):
    cli("import", STORED)
    cli("add", "Lab every friday until 26 March", "--course", "BIO 101", "--weight", "18.125% together")
    cli("add", "Survey", "--due", "1 March", "--course", "BIO 101", "--weight", "3% extra credit")
    cli("add", "Quiz 2", "--due", "2 March", "--course", "BIO 101", "--points", 20, "--parent", 1)
    cli("add", "Film", "--due", "3 March", "--course", "FILM 210", "--points", 50)


@pytest.fixture
def move(monkeypatch, tmp_path):
    """Go on in an empty home."""
    yield lambda: monkeypatch.setenv("DESKMATE_HOME", str(tmp_path / "laptop"))
    builtin.stop(tmp_path / "laptop")


def scheme(cli):
    return [tuple(task[name] for name in SCHEME) for task in sorted(cli.json("list", "--all"), key=lambda t: t["id"])]


@pytest.mark.parametrize(("out", "back", "name"), [("export", "import", "a.json"), ("backup", "restore", "a.zip")])
def test_another_home_has_the_same_grades_with_the_scale_and_the_target(term, cli, move, out, back, name):
    before = cli.json("grades")
    assert (before[0]["letter"], before[0]["target"]) == ("A-", 90)
    cli(out, name), move()
    assert cli.json("list") == []
    cli(back, name, "--yes")
    assert cli.json("grades") == before


def test_a_csv_export_has_the_same_scheme(term, cli, move):
    before = scheme(cli)
    cli("export", "a.csv"), move(), cli("import", "a.csv")
    assert scheme(cli) == before


def test_a_calendar_keeps_a_weight_shared_or_extra(term, cli, move):
    cli("export", "a.ics", "--deadlines-only"), move(), cli("import", "a.ics")
    assert [row[:5] for row in scheme(cli)] == [
        ("Lab", 18.125, None, False, 0),
        ("Survey", 3, None, True, None),
        ("Quiz 2", None, None, False, None),
        ("Film", None, 50, False, None),
    ]


def test_an_export_leaves_a_target_that_is_there(server, cli):
    cli("import", STORED), cli("grades", "bio", "--target", 70), cli("import", STORED)
    assert cli.json("grades")[0]["target"] == 70


def test_undo_takes_back_the_scale_and_the_target_too(server, cli, folder):
    cli("import", STORED), cli("undo", "--yes"), cli("export", "a.json")
    assert json.loads((folder / "a.json").read_bytes()) == {"format": 5, "tasks": [], "courses": {}}


@pytest.mark.parametrize("courses", [3, {"BIO 101": {"scale": "good"}}])
def test_a_damaged_scale_is_named_and_costs_no_task(server, load, tasks, courses):
    assert "scale" in load("a.json", json.dumps({"tasks": [{"title": "Essay"}], "courses": courses})).out
    assert tasks("title") == ["Essay"]


def test_an_export_that_is_read_task_by_task_has_them_too():
    found = stream_backup(io.StringIO(STORED.read_text()), "", NOW)
    assert found.courses == {"BIO 101": {"scale": "A 93, A- 90, B+ 87", "target": "A-"}}
