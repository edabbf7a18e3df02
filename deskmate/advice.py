"""The next step after an error or a note, as data.

The terminal words it as a command, the page draws a button or a link (web/advice.py), and the model is told the tool.
"""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Action(NamedTuple):
    """One thing that a user can do. In its texts, {0} and {1} stand for an advice's arguments."""

    in_the_terminal: str
    for_the_model: str = ""
    """Empty if no tool does it, or if it is for the user to decide."""


ACTIONS = {
    # Taking back.
    "undo": Action("To take back turn {0}: {program} undo {0}"),
    "history": Action("To see the turns: {program} history"),
    "restore": Action("To bring back the newest copy: {program} restore"),
    "restore file": Action('To bring it back: {program} restore "{0}"'),
    "start afresh": Action("To go on without it: {program} restore --empty"),
    "memory": Action("To see the facts: {program} memory", "The summary has the facts, with their ids."),
    "conversations": Action("To list them: {program} conversations"),
    "ask": Action("It is on the page's screen Ask: {program} web"),
    "approve": Action("It can be run in a terminal, or with --yes."),
    # Tasks and the plan.
    "tasks": Action("To see the tasks: {program} list", "To see the tasks, call list_tasks."),
    "done": Action("To close them: {program} done {0}"),
    "finished": Action(
        "If it is finished: {program} done {0}", "Only if the user says that #{0} is finished, call complete_tasks."
    ),
    "edit": Action("To change it: {program} edit {0} --{1} TEXT"),
    "hours left": Action(
        "To say what a task still needs: {program} edit {0} --left HOURS",
        "If the user says how much is left to do, call update_tasks with left.",
    ),
    "today": Action("To see them all: {program} today --verbose"),
    "study times": Action(
        "To set yours: {program} availability TIMES", "If the user names theirs, call set_availability."
    ),
    "no limit": Action(
        "To lift it: {program} availability --max-hours none", "If the user agrees, call set_availability."
    ),
    "busy": Action("To add one: {program} busy WHAT AND WHEN", "If the user attends one, call busy_time."),
    "free time": Action(
        "To free busy time, find its id with `{program} busy`, and run `{program} busy --remove ID`. "
        "To study outside your study times, run `{program} availability --also WHEN`.",
        "To free busy time, list it with busy_time, and call that again with remove. "
        "For time outside the study times, call set_availability with also.",
    ),
    "also": Action(
        'To add that time: {program} availability --also "{0}"',
        'If the user agrees, call set_availability(also="{0}").',
    ),
    "leave out": Action(
        "To leave days out of a class, a shift or a timetable: {program} busy --skip ID DAYS",
        "To leave days out of a class, a shift or a timetable, call busy_time with skip and days.",
    ),
    "every": Action(
        "For every time, undo this and add --every.", 'Only if the user meant all times, use which="every".'
    ),
    "unpin": Action("To remove that pin: {program} pin --remove {0}", 'To remove it, call pin_block(unpin="{0}").'),
    "log time": Action("To log what you did: {program} spent {0} HOURS", "If the user worked then, call log_time."),
    "log other time": Action("To log other work: {program} spent TASK HOURS", "For other work, give task and hours."),
    "earlier blocks": Action(
        'To answer: {program} spent --blocks done (or skipped, or an amount for each: "1h, 0, 45min")',
        "Once the user says how the earlier days' blocks went, call log_time with blocks.",
    ),
    "begun blocks": Action(
        "To log today's: {program} spent TASK HOURS, or {program} spent --day today --blocks done (or skipped)",
        'Once the user says how today\'s went, call log_time with blocks and day="today".',
    ),
    # Feeds, calendars and lists.
    "add feed": Action("To add a feed: {program} import ADDRESS"),
    "add timetable": Action("To add a timetable: {program} availability --timetable {0}"),
    "new address": Action("If that lasts, copy its address again."),
    "sync": Action("To read it again: {program} sync", "To read it again, call import_tasks()."),
    "dismiss": Action("Once you have seen to it: {program} sync --dismiss {0}"),
    "use new copy": Action("To use the new one: {program} sync --accept {0}"),
    "keep old copy": Action("To keep the old one: {program} sync --dismiss {0}"),
    "date order": Action(
        "Say which with --date-order dmy or --date-order mdy.", "Ask the user, and call import_tasks with date_order."
    ),
    "name column": Action(
        'Name the column with --column {0}="HEADING".',
        'To name the column, call import_tasks with columns=["{0}=HEADING"].',
    ),
    "choose columns": Action(
        'To correct it, name columns as in --column title="HEADING" --column due="HEADING". The headings are {0}.'
    ),
    "have it read": Action("To have the model read it, add --by-model."),
    "take as shown": Action("To take it as shown, add --yes."),
    "untick rows": Action("To take only some rows, import it on the page: {program} web"),
    "preview": Action("The preview is on the page: {program} web"),
    "choose afresh": Action("To forget them, import it with --afresh."),
    "stop calendar file": Action("To stop keeping it current: {program} export --stop"),
    # Reminders.
    "reminders": Action("To turn reminders {0}: {program} reminders {0}"),
    "phone": Action("To set up your phone: {program} reminders on --phone"),
    "phone's address": Action("Check NTFY_URL."),
    "phone's token": Action("Set NTFY_TOKEN to a token that may read and write the topic."),
    "remind": Action(
        "To set one, say when: {program} remind me Friday at 9 to call mum", "To set one, call remind_me."
    ),
    "catch up": Action("To catch up: {program} sync"),
    # Models and folders.
    "set up model": Action("In the file {0}, set {1}"),
    "new key": Action("Check GEMINI_API_KEY, or make one at https://aistudio.google.com/apikey."),
    "go on": Action("Then `{program} --continue` goes on from here."),
    "do without": Action("`{program} --help` lists the commands that need no model, such as today, add and plan."),
    "folders": Action("Folders are named with --workspace DIR, or in DESKMATE_FOLDERS with ; between them."),
    "attach": Action('To hand it over, add --attach "{0}"'),
    "convert": Action(
        'To make a real one: {program} call convert_files sources="{0}" destination="{1}"',
        "To make a real one, call convert_files.",
    ),
    "check server": Action("To find out why: {program} doctor"),
    "check other servers": Action("To check the servers again: {program} doctor"),
    # What only a settings file or a terminal can do.
    "check setting": Action("Check {0}."),
    "change setting": Action("Set {0} to {1}."),
    "unset": Action("Take {0} out of {1}."),
    "choose another": Action("You can choose another --{0}."),
    "command": Action("{0}: {program} {1}"),
    "run": Action("{0}: {1}"),
    "keep key out": Action("Keep it in a .env file, which is left out of a zip."),
    "ollama": Action("Run `ollama {0}`."),
}

_PASS_IT_ON = "Tell the user: "


@dataclass(frozen=True, init=False)
class Advice:
    """An action and its arguments: `Advice("undo", 12)`."""

    action: str
    arguments: tuple[str, ...]

    def __init__(self, action: str, *arguments: object) -> None:
        vars(self).update(action=action, arguments=tuple(map(str, arguments)))

    def __str__(self) -> str:
        """It as the terminal words it."""
        return self.fill(ACTIONS[self.action].in_the_terminal)

    def for_the_model(self) -> str:
        """Name the tool or, where only the user can act, their command."""
        return self.fill(ACTIONS[self.action].for_the_model) or f"{_PASS_IT_ON}{self}"

    def fill(self, text: str) -> str:
        """Put the arguments, and the program's name, into one of an action's texts."""
        return text.format(*self.arguments, program=program())


def with_commands(text: str, advice: Iterable[Advice]) -> str:
    """Return a text with its next steps as the terminal words them."""
    return _joined(text, map(str, advice))


def with_tools(text: str, advice: Iterable[Advice]) -> str:
    """Return a text with its next steps as a model is told them."""
    return _joined(text, map(Advice.for_the_model, advice))


def without_tools(text: str) -> str:
    """Return a text without the next steps that `with_tools` has put in it."""
    return _steps_for_a_model().sub("", text)


def advice_to_json(advice: Iterable[Advice]) -> list[list[str]]:
    """Return next steps for storing."""
    return [[each.action, *each.arguments] for each in advice]


def advice_from_json(saved: Iterable[list[str]]) -> tuple[Advice, ...]:
    """Read what `advice_to_json` wrote. A later release may no longer know an action."""
    return tuple(Advice(*each) for each in saved if each[0] in ACTIONS)


def program() -> str:
    """Return what the user typed to start this process."""
    is_a_checkout = sys.argv and Path(sys.argv[0]).name in ("agent_tools.py", "auth.py")
    return "python agent_tools.py" if is_a_checkout else "deskmate"


@cache
def _steps_for_a_model() -> re.Pattern[str]:
    """Only the steps that name a tool or a command of ours. A looser pattern would take out a file's own words."""
    steps = []
    for terminal, model in ACTIONS.values():
        if model or ("{program}" in terminal and not terminal.startswith("{")):
            pieces = re.split(r"\{\w+\}", model or _PASS_IT_ON + terminal)
            steps.append(".{0,200}?".join(map(re.escape, pieces)) + ("" if pieces[-1] else "$"))
    return re.compile(rf"\s?(?:{'|'.join(steps)})", re.MULTILINE)


def _joined(text: str, sentences: Iterable[str]) -> str:
    for sentence in sentences:
        if text and not text.endswith("\n"):
            text += " " if text.endswith((".", "?", "!", "…")) else ". "
        text += sentence
    return text
