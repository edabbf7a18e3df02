"""What the page draws for each kind of advice: a button that sends a form, or a link to a screen."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from deskmate.advice import Advice
from deskmate.redaction import redact
from deskmate.text import printable


class Control(NamedTuple):
    """In its label and its route, {0} and {1} stand for an advice's arguments."""

    label: str
    route: str
    fields: tuple[str, ...] | None = None
    """The names under which a button sends the arguments. With None it is a link."""


def _button(label: str, route: str, *fields: str) -> Control:
    return Control(label, route, fields)


_OTHER_SETTINGS = "/setup/settings"
_SETTINGS = Control("See how to change that", _OTHER_SETTINGS)
_BY_HAND = Control("See what to do", _OTHER_SETTINGS)

CONTROLS: dict[str, Control] = {
    "undo": Control("Open turn {0}", "/history?turn={0}#turn-{0}"),
    "history": Control("Open History", "/history"),
    "memory": Control("See what is remembered", "/setup#memory"),
    "restore": _button("Restore the newest copy", "/setup/restore"),
    "restore file": _button("Take the restore back", "/setup/restore", "copy"),
    "start afresh": _button("Start afresh", "/setup/restore/empty"),
    "conversations": Control("Open Ask", "/ask"),
    "ask": Control("Go to Ask", "/ask"),
    "tasks": Control("See your tasks", "/tasks"),
    "done": _button("Mark the past ones as done", "/today/done", "task"),
    "finished": _button("Mark #{0} as done", "/today/done", "task"),
    "edit": Control("Edit the task", "/tasks?open={0}"),
    "hours left": Control("Say how much is left", "/tasks?open={0}"),
    "today": Control("See them on Today", "/"),
    "study times": Control("Set your study times", "/setup#times"),
    "no limit": Control("Change your daily limit", "/setup#times"),
    "busy": Control("Add busy time", "/week#add-busy"),
    "free time": Control("Remove busy time on Week", "/week"),
    "also": _button("Add that time", "/week/extra", "words"),
    "leave out": Control("Leave out days on Week", "/week#add-busy"),
    "every": Control("For every time, undo this and edit it on Tasks", "/tasks"),
    "unpin": _button("Remove that pin", "/week/unpin", "pin"),
    "log time": Control("Log time on the task", "/tasks?open={0}"),
    "log other time": Control("Log time on a task", "/tasks"),
    "earlier blocks": Control("Answer on Today", "/"),
    "begun blocks": Control("Log them on Today", "/"),
    "add feed": Control("Add a feed", "/setup#feed"),
    "add timetable": Control("Add a timetable", "/setup#timetable"),
    "new address": Control("Give its new address in Set-up", "/setup"),
    "sync": _button("Sync now", "/today/sync"),
    "dismiss": _button("Dismiss", "/today/dismiss", "warning"),
    "use new copy": _button("Use the new copy", "/today/accept", "warning"),
    "keep old copy": _button("Keep the old copy", "/today/dismiss", "warning"),
    "date order": Control("Import it on Set-up, and say what 2/6 means", "/setup#list-file"),
    "name column": Control("To choose its columns, import it on Set-up", "/setup#list-file"),
    "choose columns": Control("To choose its columns, import it on Set-up", "/setup#list-file"),
    "have it read": Control("To have the model read it, import it on Set-up", "/setup#list-file"),
    "take as shown": Control("Import it on Set-up", "/setup#list-file"),
    "untick rows": Control("To take only some rows, import it on Set-up", "/setup#list-file"),
    "preview": Control("Back to the preview", "/setup/preview"),
    "choose afresh": Control("To change them, import it on Set-up", "/setup#list-file"),
    "stop calendar file": _button("Stop keeping it current", "/setup/calendar-file/stop"),
    "reminders": _button("Turn reminders {0}", "/reminders/{0}"),
    "phone": Control("Set up your phone", "/reminders#where"),
    "phone's address": Control("Check your phone's set-up", "/reminders#where"),
    "phone's token": Control("Set up your phone again, with a token", "/reminders#where"),
    "remind": Control("Set a reminder", "/reminders#rule"),
    "catch up": _button("Sync now", "/today/sync"),
    "set up model": Control("Save a free Gemini key in Set-up", "/setup#key"),
    "new key": Control("Save another key", "/setup#key"),
    "go on": _button("Go on", "/ask/resume"),
    "do without": Control("Go to Today, which needs no model", "/"),
    "folders": Control("Name your course folder", "/setup#folder"),
    "attach": Control("Attach the file on Ask", "/ask"),
    "convert": Control("Open Ask, and ask for {1}", "/ask"),
    "check server": Control("Try again", "/"),
    "check other servers": _SETTINGS,
    "check setting": _SETTINGS,
    "change setting": _SETTINGS,
    "unset": _SETTINGS,
    "choose another": _SETTINGS,
    "ollama": _SETTINGS,
    "keep key out": _BY_HAND,
    "approve": _BY_HAND,
    "command": _BY_HAND,
    "run": _BY_HAND,
}

_linked_steps: dict[str, list[str]] = {}
"""What each link to Other settings stands for. Its address has only a digest, so it can neither leak nor dictate."""


def controls(advice: Iterable[Advice]) -> list[dict[str, Any]]:
    """Return the `label`, the `route` and, for a button, the `fields` of each, for a template or a script.

    All the steps that need the settings file or a terminal share one link.
    """
    advice = list(dict.fromkeys(advice))
    by_hand = [each for each in advice if CONTROLS[each.action].route == _OTHER_SETTINGS]
    drawn = []
    for each in advice:
        if each in by_hand[1:]:
            continue
        label, route, fields = CONTROLS[each.action]
        route = _link_to(by_hand) if each in by_hand else each.fill(route)
        values = None if fields is None else dict(zip(fields, each.arguments, strict=False))
        control = {"label": printable(each.fill(label)), "route": route, "fields": values}
        if control not in drawn:
            drawn.append(control)
    return drawn


def steps_behind(digest: str) -> list[str]:
    """Return the steps that a link to Other settings stands for, as the terminal words them."""
    return _linked_steps.get(digest, [])


def _link_to(advice: list[Advice]) -> str:
    steps = [redact(str(each)) for each in advice]
    digest = hashlib.sha256(ascii(steps).encode()).hexdigest()[:16]
    _linked_steps[digest] = steps
    return f"{_OTHER_SETTINGS}?steps={digest}"
