"""Holds the values in a small model's call against the user's own words.

Such a model invents deadlines, and writes 90 minutes as 90 hours. A value that has no source is put right or left
out, and the user is told. Nothing is checked once the model has read a file, which may be a value's source. In a
language other than English, only paths and texts are.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from deskmate.agent.models.history import Exchange
from deskmate.agent.small_model import request_words
from deskmate.agent.small_model.menu import EXAMPLES
from deskmate.agent.small_model.question import search_for
from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.language import similar
from deskmate.language.busy import parse_busy
from deskmate.language.deadlines import parse_repeat, parse_when
from deskmate.language.lengths import parse_hours, parse_shift
from deskmate.language.quick_add import read_quick_add
from deskmate.language.study_times import split_limits
from deskmate.planning.availability import parse_availability
from deskmate.reminders.sentences import parse_sentences, parse_setting
from deskmate.text import fold
from deskmate.toolkit import ToolCall

LONGEST_CHECKED = 500

_READS_FILES = ("read_file", "search_files", "read_link")
_SUBJECTS = {
    "add_study_task": "title",
    "update_tasks": "title",
    "busy_time": "remove",
    "pin_block": "task",
    "get_weather": "city",
    "rename_courses": "name",
    "search_files": "query",
    "search_papers": "query",
}
"""The argument that says what a call is about. It cannot be left out or put right."""
_PATHS = ("path", "paths", "source", "sources", "destination", "moves", "copies")
_NEED_NO_PATH = ("list_files", "import_tasks")
_FROM_EXAMPLES = {word for _, _, *values in EXAMPLES for value in values for word in similar.words(value)}
_A_PERIOD = re.compile(r"(?i)(this|next) (week|month)|overdue")
_SETS_FIELDS = ("add_study_task", "update_tasks", "log_time")
_MUST_BE_SAID = ("course", "notes", "day", "place", "link", "due_by", "period", "finished", "target", "weight", "mark")
_OPENS = r"\b(open|start|begin|from|availabl|releas|unlock|until|before|after)"
_REPEATS = r"\b(every|each|repeat|recurr|daily|nightly|(bi)?weekly|monthly|fortnightly)|days\b"
_YESTERDAY = r"\b(yesterday|last night)\b(?!'s)"
_ANOTHER_DAY = r"(?<!yester)day\b|\b(tonight|this|since|before)\b"
_CLOCK = r"\d[\d:.]{0,4} ?[ap]m\b|\d\d?:\d\d"
_ABOUT_TIME = re.compile(r"\d|\b(week|month|term|semester|next|end|tb[acd])", re.I)


@dataclass(frozen=True)
class Said:
    """The words behind the last of `exchanges`."""

    exchanges: Sequence[Exchange]
    sees_results: bool
    """Whether the model is shown what tools return, and so may take values from there."""

    @property
    def request(self) -> str:
        """The last request alone."""
        return self.exchanges[-1].request.replace("’", "'")

    @property
    def _is_an_answer(self) -> bool:
        """Whether it only completes the request before: a "yes", or a few words after a call that failed."""
        if len(self.exchanges) < 2:
            return False
        has_failed = any(result.error for reply in self.exchanges[-2].replies for result in reply.results)
        return bool(re.match(r"(?i)yes\b", self.request)) or (has_failed and len(self.request.split()) <= 4)

    @property
    def words(self) -> str:
        """The request. One that points back, as "add it" does, is read with the one before."""
        return " ; ".join([*self._pointed_at[-1:], self.request])

    @property
    def _pointed_at(self) -> list[str]:
        points_back = self._is_an_answer or re.search(r"\b(it|that|them|those|same)\b", self.request, re.I)
        return [exchange.request for exchange in self.exchanges[:-1]] if points_back else []

    @property
    def can_be_checked(self) -> bool:
        """Whether every value must come from words that are short enough to go through."""
        calls = (call for exchange in self.exchanges for reply in exchange.replies for call in reply.calls)
        has_read_a_file = self.sees_results and any(call.tool_name in _READS_FILES for call in calls)
        return not has_read_a_file and len(self.words) <= LONGEST_CHECKED

    @property
    def is_english(self) -> bool:
        """Whether the parsers can read it. If not, the model translates, and its words cannot be checked."""
        return request_words.is_english(self.words)

    def has(self, pattern: str) -> bool:
        """Whether the words have this in them."""
        return bool(re.search(pattern, self.words, re.I))

    def quotes(self, text: str) -> bool:
        """Whether the user has written just this text."""
        return _holds(self.words, text) or self.earlier(text)

    def all_of(self, value: str) -> bool:
        """Whether the user has said each word of a value."""
        return similar.covers(self.words, value) or self.earlier(value)

    def some_of(self, value: str) -> bool:
        """Whether the user has said a word of a value, or the start of one."""
        pairs = ((one, other) for one in similar.words(value) for other in similar.words(self.words))
        return self.earlier(value) or any(similar.covers(a, b) or similar.covers(b, a) for a, b in pairs)

    def earlier(self, text: str) -> bool:
        """Whether a request that this one points back at, or a result that the model saw, has these words."""
        sources = self._pointed_at
        if self.sees_results:
            replies = [reply for exchange in self.exchanges for reply in exchange.replies]
            sources += [result.content for reply in replies for result in reply.results if not result.rejected]
        return any(_holds(source, text) for source in sources)


def _holds(source: str, text: str) -> bool:
    return bool(text and re.search(rf"(?<!\w){re.escape(fold(text))}(?!\w)", fold(source)))


def with_checked_values(desk: Desk, said: Said, call: ToolCall) -> ToolCall:
    """Return the call to make, and tell the user what was put right. Raise BadArgument if it cannot be put right."""
    if not said.can_be_checked:
        return call
    arguments = dict(call.arguments) if said.sees_results else _as_the_user_wrote(desk, said, call)
    if call.tool_name == "list_tasks":
        _check_due_by(desk, said, arguments)
    is_alone = sum(len(reply.calls) for reply in said.exchanges[-1].replies[-1:]) <= 1 and not desk.repeats.changes
    values = _Values(desk, said, arguments, is_whole=is_alone and said.words == said.request)
    values.put_right(call.tool_name)
    if call.tool_name == "update_tasks" and set(values.arguments) <= {"tasks"}:
        raise BadArgument("The request does not say what to change about that task. Put it in other words.")
    return replace(call, arguments=values.arguments)


def _check_due_by(desk: Desk, said: Said, arguments: dict[str, Any]) -> None:
    """A list has one field on the menu. A model puts a bare "week" in it, or the essay that it was asked about."""
    due_by = str(arguments.get("due_by", ""))
    is_a_time = _A_PERIOD.fullmatch(due_by) or request_words.deadlines_in(due_by, desk.now)
    if due_by in ("week", "month"):
        arguments["due_by"] = f"{'next' if said.has(f'next {due_by}') else 'this'} {due_by}"
    elif due_by and not is_a_time and (search := search_for(desk, due_by)):
        del arguments["due_by"]
        arguments["search"] = search


# Paths and texts. A model may make up a folder in front of a file's name, or copy from an example.


def _as_the_user_wrote(desk: Desk, said: Said, call: ToolCall) -> dict[str, Any]:
    """Return the arguments without what was made up. Raise BadArgument if the call cannot do without that."""
    arguments = dict(call.arguments)
    if call.tool_name in _NEED_NO_PATH and not _said_path(said, str(arguments.get("path", ""))):
        arguments.pop("path", None)
    arguments |= {name: _paths(said, arguments[name]) for name in _PATHS if name in arguments}
    path = str(arguments.get("path", ""))
    if call.tool_name == "write_file" and not ("." in path and said.quotes(path)) and not _exists(desk, path):
        raise BadArgument(f'There is no file "{path}". Give its whole name.')
    for name in ("content", "old", "new"):
        if (text := str(arguments.get(name, ""))) and not said.quotes(text) and not said.all_of(text):
            raise BadArgument(f'The request does not say "{text}". Give the text in quotes.')
    if said.is_english and isinstance(title := arguments.get("title"), str):
        kept = " ".join(word for word in title.split() if fold(word) not in _FROM_EXAMPLES or said.some_of(word))
        if kept != title and similar.words(kept):
            arguments["title"] = kept[0].upper() + kept[1:]
    return arguments


def _exists(desk: Desk, path: str) -> bool:
    return any((folder / path).exists() for folder in desk.folders)


def _paths(said: Said, value: object) -> object:
    if isinstance(value, list):
        return [_paths(said, each) for each in value]
    if isinstance(value, dict):
        return {name: _paths(said, each) for name, each in value.items()}
    if path := _said_path(said, str(value)):
        return path
    raise BadArgument(f'The request does not name "{value}". Give the name of the file or folder.')


def _said_path(said: Said, path: str) -> str:
    """Return the path if the user gave it. Else return the one with the same last name that they did give, or ""."""
    without_ending = re.sub(r"\.\w{1,5}$", "", path)
    if said.quotes(path.rstrip("/")) or (path[:1].isalnum() and said.all_of(without_ending)):
        return path
    typed = (word.strip("\"'`,:;?!()").rstrip(".") for word in said.words.split())
    return next((word for word in typed if _last_name(word) and _last_name(word) == _last_name(path)), "")


def _last_name(path: str) -> str:
    return fold(re.split(r"[/\\]", path.rstrip("/"))[-1])


# Lengths, dates and the other values that code can find in the request.


class _Values:
    """One call's arguments. If the call stands for the whole request, all that the request mentions is meant for it."""

    def __init__(self, desk: Desk, said: Said, arguments: dict[str, Any], is_whole: bool) -> None:
        self.arguments = arguments
        self._output, self._now, self._said, self._is_whole = desk.output, desk.now, said, is_whole

    def put_right(self, tool: str) -> None:
        """Replace or leave out each value that the user did not give."""
        if tool == "add_study_task":
            with suppress(InvalidInput):  # A length or deadline that was left in the title gets its own argument.
                given = {name: value for name, value in self.arguments.items() if value and name != "title"}
                self.arguments = read_quick_add(str(self.arguments.get("title") or ""), self._now).words | given
        if not self._said.is_english:
            return
        if tool in _SETS_FIELDS:
            self._check_times(tool)
        self._check_subject(tool)
        if (
            tool == "add_study_task"
            and self.arguments.get("priority")
            and not self._said.has("priorit|urgent|important")
        ):
            self._correct("priority", None)
        if (about := self.arguments.get("about")) and not self._said.some_of(str(about)):
            self._correct("about", None)
        for name in _MUST_BE_SAID:
            if (value := self.arguments.get(name)) and not self._said.all_of(str(value).removesuffix(".0")):
                self._correct(name, None)
        if tool == "log_time" and self._is_whole and self._names_only_yesterday():
            self.arguments["day"] = "yesterday"
        self._check_phrase("times", _study_times)
        self._check_phrase("add", lambda text: [replace(each, title="") for each in parse_busy(text, self._now)])
        self._check_phrase("when", self._reminder_times)
        for name in ("to", "instead_of", "also"):
            if (value := self.arguments.get(name)) and not self._said.all_of(str(value)):
                raise BadArgument(f'The request does not say "{value}". Give the days and times as they were said.')

    def _check_subject(self, tool: str) -> None:
        value = self.arguments.get(_SUBJECTS.get(tool, ""))
        for subject in filter(None, value if isinstance(value, list) else [value]):
            if not self._said.some_of(str(subject)):
                raise BadArgument(f'The request does not name "{subject}". Put it in other words.')

    def _names_only_yesterday(self) -> bool:
        the_rest = re.sub(f"{_YESTERDAY}|{_CLOCK}", " ", self._said.words, flags=re.I)
        has_another_day = self._said.has(_ANOTHER_DAY) or request_words.deadlines_in(the_rest, self._now)
        return self._said.has(_YESTERDAY) and not has_another_day

    def _check_times(self, tool: str) -> None:
        now, words, arguments = self._now, self._said.words, self.arguments
        said = {"hours": request_words.durations_in(words, now), "due": request_words.deadlines_in(words, now)}
        shifts = request_words.shifts_in(words) if tool == "update_tasks" else []

        def when(text: object) -> object:
            return (shifts and parse_shift(str(text))) or parse_when(str(text), now)

        if arguments.get("start") and not self._said.has(_OPENS):
            self._correct("start", None)
        self._check("start", said["due"] + shifts, when)
        if arguments.get("start") and len(said["due"]) == 1 and not arguments.get("due"):
            said["due"] = []  # The one date is the start.
        self._check("hours", said["hours"], lambda text: parse_hours(text, any_size=True))
        self._check("due", said["due"] + shifts, when)
        if arguments.get("repeat") and not self._said.has(_REPEATS):
            self._correct("repeat", None)
        self._check("repeat", request_words.repeats_in(words, now), lambda text: str(parse_repeat(text, now)))
        if tool == "add_study_task" and self._is_whole:
            arguments |= {name: found[0] for name, found in said.items() if len(found) == 1 and not arguments.get(name)}

    def _check(self, name: str, said: list[str], read: Callable[[Any], object]) -> None:
        """Keep a value that the user gave. Replace any other by the one that they did give, if any."""
        value = str(self.arguments.get(name) or "")
        if not value or self._said.earlier(value):
            return
        try:
            is_said = read(value) in map(read, said)
        except InvalidInput:  # If the user really said "week 5", the tool will ask what that means.
            is_said = not said and bool(_ABOUT_TIME.search(value)) and self._said.all_of(value)
        if not is_said and len(said) > 1:
            raise BadArgument(f"The request does not say {value}. For {name}, use one of: {', '.join(said)}.")
        if not is_said:
            self._correct(name, said[0] if said and self._is_whole else None)

    def _check_phrase(self, name: str, read: Callable[[str], object]) -> None:
        """The same for an argument that is a whole phrase, such as "every Tuesday 5 to 9"."""
        value = self.arguments.get(name)
        if isinstance(value, list):
            if len(value) != 1:
                return
            value = value[0]
        if not value:
            return
        longest = request_words.longest_phrase(self._said.words, read) if self._is_whole else None
        if name == "add" and self._is_whole and self._said.has(_CLOCK):  # Without its time, it would take all day.
            longest = longest if re.search(_CLOCK, longest or "", re.I) else None
            if not longest and not re.search(_CLOCK, str(value), re.I):
                raise BadArgument('The times of that are unclear. Give a start and an end, as in "Monday 3 to 4 pm".')
        try:
            is_said = read(str(value)) == read(longest) if longest else self._said.all_of(str(value))
        except InvalidInput:  # If the user's own words are unclear, the tool will say why.
            is_said = self._said.all_of(str(value)) and (name != "when" or not longest)
        if not is_said and not longest:
            raise BadArgument(f'The request does not say "{value}". Give the days and times as they were said.')
        if not is_said:
            self.arguments[name] = value
            self._correct(name, longest)

    def _reminder_times(self, text: str) -> object:
        return parse_setting(text) or [asked.when for asked in parse_sentences(text, self._now)]

    def _correct(self, name: str, value: str | None) -> None:
        wrong = self.arguments.pop(name)
        self.arguments.update({name: value} if value else {})
        if wrong != "normal" and not (value and value.endswith(f" {wrong}")):  # "Two days" for "back two days".
            instead = f"used {value}" if value else "left it out"
            self._output.note(f'The model gave {name} "{wrong}", which you did not say, so Deskmate {instead}.')


def _study_times(text: str) -> object:
    times, limits = split_limits(text)
    return times and parse_availability(times).week, limits
