"""A call in plain words, such as "Read A1.pdf, pages 3 to 7".

The words come from the tool's name and the arguments, so a new tool needs nothing here: `water_plant(name="fern",
days=3)` reads "Water plant: fern, days 3". That says what was asked for. Only a receipt says that it was done.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from deskmate.desk.events import Call
from deskmate.text import shorten

LONGEST = 160
LONGEST_VALUE = 60
ITEMS_SHOWN = 3

_LOOK_UPS = {
    "read_file": "Read {path}",
    "read_link": "Read {url}",
    "search_files": "Searched your files for “{query}”",
    "list_files": "Looked through your files",
    "list_tasks": "Looked at your tasks",
    "list_courses": "Looked at your courses",
    "plan_week": "Worked out your plan",
}
"""Nicer openings for the commonest tools that change nothing."""

_SUBJECTS = ("title", "name", "path", "source", "sources", "query", "task", "tasks")
"""The arguments that can do without their names."""

_PHRASES = (
    "“{old}” to “{new}”",
    "take out “{old}”",
    "{source} to {destination}",
    "{sources} to {destination}",
    "{path} to {destination}",
    "{task} to {to}",
    "{courses} to {name}",
    "{value} {from_unit} to {to_unit}",
)
"""The arguments that read better together. The first phrase that has all of its own is used."""


def in_plain_words(step: Call) -> str:
    """Return one line for a call, whatever the model has put in it."""
    call = step.call
    arguments = _given(call.arguments if isinstance(call.arguments, dict) else {})
    if (opening := _LOOK_UPS.get(call.tool_name)) and not (step.result and step.result.error):
        with suppress(KeyError):  # The model has left the argument out.
            words = opening.format_map({name: _value(value) for name, value in arguments.items()})
            others = [_named(name, value) for name, value in arguments.items() if f"{{{name}}}" not in opening]
            return shorten(", ".join([words, *others]), LONGEST)
    action = _spaced(call.tool_name).capitalize()
    ending = " (it did not work)" if step.result and step.result.error else ""
    return shorten(f"{action}: {_listed(arguments)}" if arguments else action, LONGEST) + ending


def with_plain_names(text: str, tools: Collection[str]) -> str:
    """Return a receipt or a question that opens with the name of one of these tools, with that in plain words."""
    opening = re.match(r"(Ran |Run |)([\w-]+)(?=[:?]|$)", text)
    if not opening or opening[2] not in tools:
        return text
    return (opening[1] + _spaced(opening[2])).capitalize() + text[opening.end() :]


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not False and value not in (None, "", [], {})}


def _listed(arguments: dict[str, Any]) -> str:
    """What it is about comes first, and then the rest by name."""
    phrase = next((each for each in _PHRASES if arguments.keys() >= set(re.findall(r"\{(\w+)", each))), "")
    rest = {name: value for name, value in arguments.items() if f"{{{name}}}" not in phrase}
    subject = next((name for name in _SUBJECTS if name in rest), None)
    if len(arguments) == len(rest) == 1 and not any(isinstance(value, int | float) for value in rest.values()):
        (subject,) = rest
    words = {name: _value(value) for name, value in arguments.items()}
    others = [_named(name, value) for name, value in rest.items() if name != subject]
    return ", ".join(filter(None, [subject and words[subject], phrase.format_map(words), *others]))


def _named(name: str, value: object) -> str:
    if name == "pages":
        pages = re.sub(r"(?<=\d) ?[-–] ?(?=\d)", " to ", _value(value))
        return f"page {pages}" if pages.isdecimal() else f"pages {pages}"
    if name == "edits":
        return _value(value)
    return _spaced(name) if value is True else f"{_spaced(name)} {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return _listed(_given(value))
    if isinstance(value, list):
        more = f" and {len(value) - ITEMS_SHOWN:,} more" if len(value) > ITEMS_SHOWN else ""
        return "; ".join(map(_value, value[:ITEMS_SHOWN])) + more
    return shorten(str(value), LONGEST_VALUE)


def _spaced(name: str) -> str:
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
