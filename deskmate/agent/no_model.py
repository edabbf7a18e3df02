"""What Deskmate does with a request when no model is set up."""

import re

from deskmate.advice import Advice
from deskmate.agent.models import GEMINI_TERMS, SET_UP_WITH
from deskmate.desk import Desk
from deskmate.errors import NoModel
from deskmate.language.quick_add import read_quick_add
from deskmate.reminders.asking import add_rule
from deskmate.reminders.sentences import asks_for_a_reminder, parse_setting, parse_switch
from deskmate.reminders.when_words import NoTime
from deskmate.settings import Settings
from deskmate.tasks.adding import quick_add

_PADDING = re.compile(r"^\s*add\b:?(?: an? (?:new )?task(?: to|:)?)?| to my (?:to-?do |task )?(?:list|tasks)\b", re.I)


def needs_a_model(settings: Settings, opening: str = "That needs a model") -> NoModel:
    """Return the error for a request that only a model can handle."""
    steps = "\n".join(f"  {step}" for step in SET_UP_WITH.values())
    return NoModel(
        f"{opening}, and none is set up.",
        Advice("set up model", settings.file, f"one of:\n{steps}\n{GEMINI_TERMS}\n"),
        Advice("do without"),
    )


def answer(desk: Desk) -> None:
    """Set a reminder, or add the task in a request that starts with "add" and names a duration or a deadline."""
    if desk.attachments:
        raise needs_a_model(desk.settings, "An attached file needs a model")
    if _set_a_reminder(desk):
        return
    text = _PADDING.sub("", desk.request)
    starts_with_add = re.match(r"\s*add\b", desk.request, re.I)
    if not starts_with_add or not read_quick_add(text, desk.now).words.keys() & {"hours", "due", "repeat", "start"}:
        raise needs_a_model(desk.settings)
    try:
        quick_add(desk, text)
    finally:
        desk.output.note(
            "No model was used, only quick add, since none is set up.",
            Advice("set up model", desk.settings.file, "GEMINI_API_KEY or OLLAMA_MODEL."),
        )


def _set_a_reminder(desk: Desk) -> bool:
    """Do what the request says if it is about reminders, and return whether it was."""
    names_them = len(desk.request) < 200 and re.search(r"remind|quiet|disturb|notif", desk.request, re.I)
    changes_a_setting = names_them and (parse_setting(desk.request) or parse_switch(desk.request))
    if not (asks_for_a_reminder(desk.request) or changes_a_setting):
        return False
    try:
        add_rule(desk, desk.request)
    except NoTime:
        opening = 'No reminder was set: say when, as in "remind me Friday at 9 to call mum". Without a time'
        raise needs_a_model(desk.settings, f"{opening} it needs a model") from None
    return True
