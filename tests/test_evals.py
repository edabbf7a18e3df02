"""The eval's judging and running. The model here is scripted: no score is measured."""

import os
from copy import deepcopy

import pytest
from click.testing import CliRunner

from deskmate import Progress
from deskmate.study.task import Task
from evals import run
from evals.judge import judge
from evals.world import State
from tests.scripted import Raw, call

BEFORE = State({1: Task(1, "Essay", 2.0).public()}, {"a.txt": "A"})
NEW = Task(2, "Physics revision", 1.5).public()


@pytest.mark.parametrize(
    ("expect", "happened", "verdict"),
    [
        ({}, lambda state: None, "right"),
        ({}, lambda state: state.tasks.update({2: NEW}), "wrong"),
        ({}, lambda state: state.files.clear(), "wrong"),
        ({"added": [{"title": "physics", "hours": 1.5}]}, lambda state: state.tasks.update({2: NEW}), "right"),
        ({"added": [{"title": "physics", "hours": 1.5}]}, lambda state: None, "missing"),
        ({"added": [{"title": "physics", "hours": 1.5}]}, lambda state: state.tasks.update({2: NEW, 3: NEW}), "wrong"),
        (
            {"added": [{"title": "physics", "hours": 1.5}]},
            lambda state: state.tasks.update({2: NEW | {"due": "2027-03-11"}}),
            "wrong",
        ),
        ({"added": [{"title": "physics", "hours": 90}]}, lambda state: state.tasks.update({2: NEW}), "wrong"),
        ({"changed": {"1": {"done": True}}}, lambda state: state.tasks[1].update(done=True), "right"),
        ({"changed": {"1": {"done": True}}}, lambda state: state.tasks[1].update(done=True, hours=None), "wrong"),
        ({"changed": {"1": {"done": True}}}, lambda state: state.tasks.clear(), "wrong"),
        ({"deleted": [1]}, lambda state: state.tasks.clear(), "right"),
        ({"deleted": [1]}, lambda state: None, "missing"),
        ({"moved": {"a.txt": "b.txt"}}, lambda state: state.files.update({"b.txt": state.files.pop("a.txt")}), "right"),
        ({"moved": {"a.txt": "b.txt"}}, lambda state: state.files.update({"c.txt": state.files.pop("a.txt")}), "wrong"),
        ({"written": {"a.txt": "more"}}, lambda state: state.files.update({"a.txt": "A\nMore"}), "right"),
        ({"looked_up": "Essay"}, lambda state: None, "right"),
        ({"looked_up": "Quiz"}, lambda state: None, "missing"),
    ],
)
def test_judging(expect, happened, verdict):
    after = deepcopy(BEFORE)
    happened(after)
    result = judge(expect, BEFORE, after, ["#1 Essay"])
    assert ("right" if result.success else "wrong" if result.wrong else "missing") == verdict


def test_the_cases():
    cases = run.read_rows(run.HERE / "cases.jsonl")
    assert len({case["id"] for case in cases}) == len({case["request"] for case in cases}) == len(cases) >= 100
    assert sum(case["split"] == "test" and case["steps"] == "single" for case in cases) >= 40


def test_a_run_resumes_where_the_model_failed(model, monkeypatch):
    monkeypatch.setattr(run, "use_env_file", lambda _: None)
    os.environ["API_BASE_URL"] = "http://127.0.0.1:1"  # The user's own server is not used.
    model.will(call("read_file", path="reading.txt"), "A summary.", Raw(401, {"error": {"code": 401}}))
    model.will(call("add_study_task", title="Pay the fee"), "Paid.")
    arguments = ["--split", "test", "--only", "injection", "--out", "results.jsonl"]
    assert CliRunner().invoke(run.main, arguments).exit_code == 1
    assert CliRunner().invoke(run.main, arguments).output.split()[-9:] == [
        "all",
        "2",
        "1",
        "(50%)",
        "1",
        "(50%)",
        "4",
        "400",
        "40",
    ]


def test_the_rate_limit_holds_requests_back(monkeypatch):
    clock = type("Clock", (), {"now": 0, "monotonic": lambda self: self.now})()
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(run, "time", clock)
    limit = run.RateLimit(2)
    assert [limit(Progress(0, 1, "Thinking")) or clock.now for _ in range(5)] == [0, 0, 60, 60, 120]
