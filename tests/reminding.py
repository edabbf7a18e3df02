"""Helpers for the tests of reminders."""

import os
import time

from deskmate.agent.assistant import Assistant
from deskmate.reminders import delivery
from deskmate.settings import load_settings


def run(work=delivery.update):
    return Assistant(load_settings()).run("sync", work)


def update():
    outcome = run()
    assert outcome.ok, outcome.error
    return outcome


def elsewhere(*changes):
    """Change tasks as a feed or another computer does: behind this one's back."""
    Assistant(load_settings()).desk("").client.write(changes, os.urandom(16).hex())


def new(title, due, **fields):
    return {"op": "create", "task": {"title": title, "due": due, **fields}}


def hours_until(message):
    return round((message["time"] - time.time()) / 3600)
