"""Holds a small model's arguments against the user's own words.

Such a model invents deadlines, and writes 90 minutes as 90 hours. The model still chooses the tool. A
value that has no source is put right or left out, and the user is told. Nothing is checked where the value
may have a source that code cannot see: a file that was read, or a request in another language.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.providers.history import Exchange
from deskmate.study.language import mentions, similar
from deskmate.study.language.durations import parse_hours
from deskmate.study.language.quick_add import split_quick_add
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.language.shifts import parse_shift
from deskmate.study.language.slots import parse_when
from deskmate.text import fold
from deskmate.toolkit import ToolCall

LONGEST_CHECKED = 500

_SETS_FIELDS = ("add_study_task", "update_tasks", "log_time")
_NAMES = dict.fromkeys(("update_tasks", "complete_tasks", "delete_tasks"), "tasks")
_NAMES |= {"log_time": "task", "add_study_task": "title"}
_READS_FILES = ("read_file", "search_files")
# An argument or a change of this kind stands only if the request has one of these signs.
_SIGNS = {
    "priority": r"priorit|urgent|important",
    "delete_tasks": r"\b(delet|remov|drop|cancel|rid|eras|clear|wipe|scrap|trash|forget|discard|yes)"
    r"|\btake\b.{0,400}\boff\b",
    "log_time": r"\b(spent|worked|studied|did|done|log|record|track|practi[sc]ed|put in|been|yes)",
    "complete_tasks": r"\b(done|did|finish|complet|submit|hand|turned|sent|wrapp|off|tick|check|close|yes)",
}
_OPENS = r"\b(open|start|begin|from|availabl|releas|unlock|until|before|after)"
_INSTEAD = {"delete_tasks": "complete_tasks", "complete_tasks": "update_tasks", "log_time": "update_tasks"}
_ABOUT_TIME = re.compile(r"\d|\b(week|month|term|semester|next|end|tb[acd])", re.I)


class Grounding:
    """Checks the calls of the last of `exchanges`."""

    def __init__(self, desk: Desk, exchanges: Sequence[Exchange]) -> None:
        self._desk = desk
        self._exchanges = exchanges

    def __call__(self, call: ToolCall) -> ToolCall:
        """Return the call to make, or raise BadArgument."""
        request = self._words
        if self._has_read_a_file or len(request) > LONGEST_CHECKED or not isinstance(call.arguments, dict):
            return call
        if call.tool_name == "add_study_task":
            self._refuse_if_open(str(call.arguments.get("title", "")))
            call = self._with_plain_title(call)
        if not mentions.is_english(request):
            return call
        if not re.search(_SIGNS.get(call.tool_name, ""), request, re.I):
            raise BadArgument(
                f"The user did not ask for that. Call {_INSTEAD[call.tool_name]} if it fits, or ask them."
            )
        if call.tool_name in _NAMES:
            self._refuse_if_unnamed(call.arguments.get(_NAMES[call.tool_name]), request)
        return replace(call, arguments=self._fields(call, request)) if call.tool_name in _SETS_FIELDS else call

    @property
    def _words(self) -> str:
        """The request. One that points back, as "add it" does, is read with the one before."""
        requests = [exchange.request for exchange in self._exchanges[-2:]]
        points_back = re.search(r"\b(it|that|them|those|yes)\b", requests[-1], re.I)
        return " ; ".join(requests) if points_back else requests[-1]

    @property
    def _has_read_a_file(self) -> bool:
        replies = (reply for exchange in self._exchanges for reply in exchange.replies)
        return any(call.tool_name in _READS_FILES for reply in replies for call in reply.calls)

    @property
    def _is_the_only_call(self) -> bool:
        """Whether this call stands for the whole request, so that all the request mentions is meant for it."""
        exchange = self._exchanges[-1]
        return len(exchange.replies[-1].calls) == 1 and not self._desk.once.changes and self._words == exchange.request

    def _with_plain_title(self, call: ToolCall) -> ToolCall:
        """Move a length or deadline that the model left in the title to its own argument."""
        given = {name: value for name, value in call.arguments.items() if value and name != "title"}
        try:
            return replace(
                call, arguments=split_quick_add(str(call.arguments.get("title") or ""), self._desk.now) | given
            )
        except InvalidInput:
            return call

    def _fields(self, call: ToolCall, request: str) -> dict[str, Any]:
        now, arguments = self._desk.now, dict(call.arguments)
        said = {
            "hours": mentions.durations_in(request),
            "due": mentions.deadlines_in(request, now),
        }
        shifts = mentions.shifts_in(request) if call.tool_name == "update_tasks" else []

        def when(text: object) -> object:
            return (shifts and parse_shift(str(text))) or parse_when(str(text), now)

        if arguments.get("start") and not re.search(_OPENS, request, re.I):
            self._correct(arguments, "start", None)
        self._settle(arguments, "start", said["due"] + shifts, when)
        if arguments.get("start") and len(said["due"]) == 1 and not arguments.get("due"):
            said["due"] = []  # The one date is the start.
        self._settle(arguments, "hours", said["hours"], lambda text: parse_hours(text, any_size=True))
        self._settle(arguments, "due", said["due"] + shifts, when)
        self._settle(arguments, "repeat", mentions.repeats_in(request, now), lambda text: str(parse_repeat(text, now)))
        if call.tool_name == "add_study_task" and self._is_the_only_call:
            arguments |= {
                name: values[0] for name, values in said.items() if len(values) == 1 and not arguments.get(name)
            }
        for name in ("course", "priority", "notes", "day", "place", "link"):
            value = str(arguments.get(name) or "")
            is_said = re.search(_SIGNS[name], request, re.I) if name in _SIGNS else similar.covers(request, value)
            if value and not is_said and not self._said_earlier(value):
                self._correct(arguments, name, None)
        for name in ("weight", "mark"):
            value = str(arguments.get(name) or "")
            if (
                re.search(r"\d", value)
                and not re.search(r"\d|percent|out of", request)
                and not self._said_earlier(value)
            ):
                self._correct(arguments, name, None)
        return arguments

    def _settle(self, arguments: dict[str, Any], name: str, said: list[str], read: Callable[[Any], object]) -> None:
        """Keep a value that the user gave. Replace any other by the one that they did give, if any."""
        value = str(arguments.get(name) or "")
        if not value or self._said_earlier(value):
            return
        try:
            is_said = read(value) in map(read, said)
        except InvalidInput:  # If the user really said "week 5", the tool will ask what that means.
            is_said = not said and bool(_ABOUT_TIME.search(value)) and similar.covers(self._words, value)
        if not is_said and len(said) > 1:
            raise BadArgument(f"The user did not say {value}. For {name}, use one of: {', '.join(said)}.")
        if not is_said:
            self._correct(arguments, name, said[0] if said and self._is_the_only_call else None)

    def _correct(self, arguments: dict[str, Any], name: str, value: str | None) -> None:
        wrong = arguments.pop(name)
        arguments.update({name: value} if value else {})
        if wrong != "normal":
            instead = f"used {value}" if value else "left it out"
            self._desk.output.note(f'The model gave {name} "{wrong}", which you did not say, so Deskmate {instead}.')

    def _refuse_if_open(self, title: str) -> None:
        """Unless the user says "add", a title like an open task's, or "the essay", means that task."""
        client, request = self._desk.client, self._exchanges[-1].request.lower()
        if not similar.words(title) or re.search(r"\b(add|another|new)\b", request) or client.is_bare:
            return
        definite = [word for word in re.findall(r"\b(?:the|my) (\w+)", request) if similar.covers(title, word)]
        for task in client.page(1_000, status="open")[0]:
            if similar.covers(title, task.title) or any(
                similar.covers(task.title, name) for name in [title, *definite]
            ):
                raise BadArgument(
                    f'"{task.title}" is on the list already. Call update_tasks to change it, '
                    "or complete_tasks if it is finished."
                )

    def _refuse_if_unnamed(self, names: object, request: str) -> None:
        for name in map(str, names if isinstance(names, list) else [names or ""]):
            if number := re.fullmatch(r"#?(\d+)", name):  # "Chapter 5" does not name task 5.
                is_said = bool(re.search(rf"(#|\b(tasks?|number|id|and|,) ){number[1]}\b", request, re.I))
                is_said = is_said or self._said_earlier(f"#{number[1]}")
            else:
                is_said = self._said_earlier(name) or any(similar.covers(name, word) for word in similar.words(request))
            if name and not is_said:
                raise BadArgument(f'The user did not name "{name}". Give the title in their words.')

    def _said_earlier(self, text: str) -> bool:
        """Whether an earlier request, or a result, has these words."""
        replies = [reply for exchange in self._exchanges for reply in exchange.replies]
        sources = [exchange.request for exchange in self._exchanges[:-1]]
        sources += [result.content for reply in replies for result in reply.results if not result.rejected]
        return any(re.search(rf"(?<!\w){re.escape(fold(text))}(?!\w)", fold(source)) for source in sources)
