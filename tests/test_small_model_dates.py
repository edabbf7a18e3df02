"""The checks on a small model's slots, shifts and starts. The model is scripted, and only named like a small one."""

import os

import pytest

from tests.scripted import call

pytestmark = pytest.mark.parametrize("wire", ["ollama"])


@pytest.mark.parametrize(
    ("request_", "arguments", "when"),
    [
        ("Move the essay a week later", {"due": "a week later"}, "due Fri 2 Apr 2027"),
        ("Move the essay by 3 days", {"due": "2027-01-01"}, "due Mon 29 Mar 2027"),
        ("The essay is on 10 Feb 14:00-16:00", {"due": "10 Feb 2-4pm"}, "exam Wed 10 Feb 2027 14:00-16:00"),
        ("The essay is on 10 Feb 14:00-16:00", {"due": "10 Feb"}, "exam Wed 10 Feb 2027 14:00-16:00"),
        ("The essay opens on Monday", {"start": "monday"}, "from Mon 28 Dec 2026 · due Fri 26 Mar 2027"),
        ("The essay is due on Monday", {"due": "monday", "start": "today", "mark": "80%"}, "due Mon 28 Dec 2026"),
    ],
)
def test_dates_are_the_user_s_own(model, cli, request_, arguments, when):
    os.environ["OLLAMA_MODEL"] = "scripted:0.8b"
    cli("add", "Essay", "--due", "26 March")
    model.will(call("update_tasks", tasks=["essay"], **arguments), "Done.")
    assert f"Updated #1 Essay · {when}\n" in cli(request_).out
