"""Tells the user when they asked to be reminded and the model set no reminder, whatever it says it did."""

import re

from deskmate.desk import Desk
from deskmate.desk.events import Call

_ASKS = re.compile(
    r"\b(?<!n['’]t )(?<!dont )(?<!never )(?<!not )remind me\b(?! (?:again )?(?:what|which|who|how|why|where)\b)"
    r"|\b(?:set|add|create|send me|give me|i need|i want) (?:up )?(?:a )?reminder\b|\blet me forget\b",
    re.I,
)


def say_if_none_was_set(desk: Desk) -> None:
    """Note it at the end of a turn."""
    calls = (event for event in desk.output.events if isinstance(event, Call) and event.call.tool_name == "remind_me")
    if not _ASKS.search(desk.request) or any(_sets_one(each) for each in calls):
        return
    from deskmate.reminders.caveats import if_off

    example = f"{desk.settings.program} remind me Friday at 9 to call mum"
    desk.remark([f"No reminder was set. To set one, say when, as in `{example}`.", *if_off(desk)])


def _sets_one(event: Call) -> bool:
    return bool(event.result and not event.result.error and event.call.arguments.get("when"))
