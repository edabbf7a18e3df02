"""What Deskmate does with a request when no model is set up."""

import re
from typing import Any

from deskmate.agent.turn import Outcome
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, SettingsError
from deskmate.providers import SET_UP_WITH
from deskmate.settings import program
from deskmate.study.language.quick_add import split_quick_add
from deskmate.tools import add_study_task

USED_NO_MODEL = "No model was used, only quick add. To get one, set GEMINI_API_KEY or OLLAMA_MODEL in .env."


def needs_a_model(opening: str = "That needs a model") -> SettingsError:
    """Return the error for a request that only a model can handle."""
    steps = "\n".join(f"  {step}" for step in SET_UP_WITH.values())
    return SettingsError(
        f"{opening}, and none is set up. Copy .env.example to .env, and set one of:\n{steps}\n"
        f"`{program()} --help` lists the commands that work without one."
    )


def is_quick_add(desk: Desk) -> bool:
    """Whether the request starts with "add" and names a duration or a deadline."""
    if not re.match(r"\s*add\b", desk.request, re.I):
        return False
    return bool(split_quick_add(_task_in(desk.request), desk.now).keys() & {"hours", "due", "repeat"})


def answer_without_model(desk: Desk) -> Outcome:
    """Add the task in a request, and say that no model did."""
    try:
        quick_add(desk, _task_in(desk.request))
    except DeskmateError as error:
        return Outcome(error.exit_status, error=str(error))
    finally:
        desk.output.note(USED_NO_MODEL)
    return Outcome(0)


def quick_add(desk: Desk, text: str, **given: str | None) -> None:
    """Add the task that `text` describes. What is `given` outright wins over what the text says."""
    known = {name: value for name, value in given.items() if value}
    words: dict[str, Any] = split_quick_add(text, desk.now, known=known) | known
    if words["title"].split(" ")[0].islower():
        words["title"] = words["title"][0].upper() + words["title"][1:]
    with desk:
        add_study_task(**words)


def _task_in(request: str) -> str:
    padding = r"^\s*add\b:?(?: an? (?:new )?task(?: to|:)?)?| to my (?:to-?do |task )?(?:list|tasks)\b"
    return re.sub(padding, "", request, flags=re.I)
