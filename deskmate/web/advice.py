"""What the page draws for each kind of advice: a button that sends a form, a link to a screen, or plain words."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from deskmate.advice import Advice
from deskmate.text import printable


class Control(NamedTuple):
    """In its label and its route, {0} and {1} stand for an advice's arguments."""

    label: str
    route: str = ""
    """Empty for what the page cannot do. The label is then a sentence that says where it is done."""
    fields: tuple[str, ...] | None = None
    """The names under which a button sends the arguments. With None it is a link."""


def _button(label: str, route: str, *fields: str) -> Control:
    return Control(label, route, fields)


_WHERE = "Set-up says where the settings are."

CONTROLS = {
    "undo": _button("Undo turn {0}", "/history/undo", "turn"),
    "history": Control("Open History", "/history"),
    "memory": Control("See what is remembered", "/setup#memory"),
    "restore": _button("Restore the newest copy", "/setup/restore"),
    "start afresh": _button("Start afresh", "/setup/restore/empty"),
    "done": _button("Mark the past ones as done", "/today/done", "task"),
    "finished": _button("Mark #{0} as done", "/today/done", "task"),
    "edit": Control("Edit the task", "/tasks?open={0}"),
    "hours left": Control("Say how much is left", "/tasks?open={0}"),
    "today": Control("See them on Today", "/"),
    "study times": Control("Set your study times", "/setup#times"),
    "busy": Control("Add busy time", "/week#add-busy"),
    "free time": Control("Remove busy time on Week", "/week"),
    "also": _button("Add that time", "/week/extra", "words"),
    "leave out": Control("Leave out days on Week", "/week#add-busy"),
    "every": Control("For every time, undo this and choose that in the task's editor."),
    "unpin": _button("Remove that pin", "/week/unpin", "pin"),
    "log time": Control("Log time on the task", "/tasks?open={0}"),
    "log other time": Control("Log time on a task", "/tasks"),
    "earlier blocks": Control("Answer on Today", "/"),
    "begun blocks": Control("Log them on Today", "/"),
    "add feed": Control("Add a feed", "/setup#feed"),
    "add timetable": Control("Add a timetable", "/setup#timetable"),
    "sync": _button("Sync now", "/today/sync"),
    "dismiss": _button("Dismiss", "/today/dismiss", "warning"),
    "use new copy": _button("Use the new copy", "/today/accept", "warning"),
    "keep old copy": _button("Keep the old copy", "/today/dismiss", "warning"),
    "date order": Control("Import it on Set-up, and say what 2/6 means", "/setup#list-file"),
    "name column": Control("To choose its columns, import it on Set-up", "/setup#list-file"),
    "choose columns": Control("To choose its columns, import it on Set-up", "/setup#list-file"),
    "have it read": Control("The preview on Set-up can have the model read it."),
    "take as shown": Control("Import it on Set-up", "/setup#list-file"),
    "untick rows": Control("To take only some rows, import it on Set-up", "/setup#list-file"),
    "choose afresh": Control("To change them, import it on Set-up", "/setup#list-file"),
    "reminders": _button("Turn reminders {0}", "/reminders/{0}"),
    "phone": Control("Set up your phone", "/reminders#where"),
    "remind": Control("Set a reminder", "/reminders#rule"),
    "catch up": _button("Sync now", "/today/sync"),
    "set up model": Control("Save a free Gemini key in Set-up", "/setup#key"),
    "new key": Control("Save another key", "/setup#key"),
    "go on": _button("Go on", "/ask/resume"),
    "do without": Control("The other screens need no model."),
    "folders": Control("Name your course folder", "/setup#folder"),
    "attach": Control("Attach the file on Ask", "/ask"),
    "convert": Control("Ask Deskmate to make {1}", "/ask"),
    "check setting": Control(f"Check {{0}}. {_WHERE}"),
    "change setting": Control(f"Set {{0}} to {{1}}. {_WHERE}"),
    "choose another": Control(f"Another {{0}} can be named in the settings. {_WHERE}"),
    "command": Control("{0}, in a terminal: {program} {1}"),
    "ollama": Control("In a terminal, run: ollama {0}"),
}


def controls(advice: Iterable[Advice]) -> list[dict[str, Any]]:
    """Return the `label`, the `route` and, for a button, the `fields` of each, for a template or a script."""
    drawn = []
    for each in advice:
        label, route, fields = CONTROLS[each.action]
        values = None if fields is None else dict(zip(fields, each.arguments, strict=False))
        control = {"label": printable(each.fill(label)), "route": each.fill(route), "fields": values}
        if control not in drawn:
            drawn.append(control)
    return drawn
