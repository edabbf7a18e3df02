"""Turns away a small model's call that cannot be what the user meant. It never picks a tool in its place."""

import re

from deskmate.agent.small_model.said import Said
from deskmate.agent.small_model.signs import ADDS, INTENDS, refuse_if_not_asked_for
from deskmate.desk import Desk
from deskmate.errors import BadArgument
from deskmate.study.language import mentions, similar
from deskmate.study.language.busy import parse_busy
from deskmate.toolkit import ToolCall

_NAMES_A_TASK = {"update_tasks": "tasks", "complete_tasks": "tasks", "delete_tasks": "tasks", "log_time": "task"}
_NAMES_ITS_SUBJECT = {
    "add_study_task": "title",
    "busy_time": "remove",
    "get_weather": "city",
    "rename_courses": "name",
    "search_files": "query",
    "search_papers": "query",
}
_FILE_TOOLS = ("read_file", "write_file", "edit_file", "delete_files", "move_files", "copy_files", "import_tasks")


def refuse_if_not_meant(desk: Desk, said: Said, call: ToolCall, *, changes: bool) -> None:
    """Raise BadArgument if the call goes against the user's words, or against what is on their desk."""
    name, arguments = call.tool_name, call.arguments
    if name == "add_study_task":
        _refuse_if_open(desk, said, str(arguments.get("title", "")))
    if name in _FILE_TOOLS:
        _refuse_if_no_file(desk, said, call)
    for task in _listed(arguments.get(_NAMES_A_TASK.get(name, ""))):
        _refuse_if_no_task(desk, task)
    if not said.is_english:
        return
    if changes:
        refuse_if_not_asked_for(said, call)
    if name == "busy_time" and arguments.get("add") and not said.sees_results:
        _refuse_if_no_day(desk, said)
    if name == "remind_me" and arguments.get("when") and not said.some_of(str(arguments["when"])):
        raise BadArgument("The request does not say when to remind you. Give a day and a time.")
    for value in _listed(arguments.get(_NAMES_A_TASK.get(name) or _NAMES_ITS_SUBJECT.get(name, ""))):
        if not _is_named(said, value):
            raise BadArgument(f'The request does not name "{value}". Put it in other words.')


def _listed(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _is_named(said: Said, name: str) -> bool:
    if number := re.fullmatch(r"#?(\d+)", name):  # "Chapter 5" does not name task 5.
        return said.has(rf"(#|\b(tasks?|number|id|mark|and|,) ){number[1]}\b") or said.earlier(f"#{number[1]}")
    return said.some_of(name)


def _refuse_if_open(desk: Desk, said: Said, title: str) -> None:
    """Unless the user says "add", a title that is an open task's, or "the essay is ...", means that task."""
    if not similar.words(title) or said.asks(ADDS) or desk.client.is_bare:
        return
    subject = re.match(r"(?i)(?:the|my) (\w+) (?:is|needs|will|can|takes)\b", said.request)
    names = [title, subject[1]] if subject else [title]
    for task in desk.client.page(1_000, status="open")[0]:
        # "I need to print the history essay" is other work than the essay.
        holds_its_title = similar.covers(title, task.title) and not said.asks(INTENDS)
        if holds_its_title or any(similar.covers(task.title, name) for name in names):
            raise BadArgument(f'"{task.title}" is on the list already. Change it, or say "add" for a second one.')


def _refuse_if_no_day(desk: Desk, said: Said) -> None:
    is_busy_time = mentions.longest_phrase(said.words, lambda text: parse_busy(text, desk.now))
    if not is_busy_time and not mentions.deadlines_in(said.words, desk.now):
        raise BadArgument('The request names no day to mark as busy. Write it like "shift Saturday 9am to 3pm".')


def _refuse_if_no_task(desk: Desk, name: str) -> None:
    """The tool itself sorts out names that are close. This is for a name that no task has a word of."""
    words = [word for word in similar.words(name) if word.isalpha()]
    if not words or desk.client.is_bare or {"all", "every", "everything", "overdue"} & set(words):
        return
    known = " ".join(f"{task.title} {task.course}" for task in desk.client.all())
    if not any(similar.covers(known, word) or similar.has_words(known, word) for word in words):
        raise BadArgument(f'No task matches "{name}". List the tasks to see their titles.')


def _refuse_if_no_file(desk: Desk, said: Said, call: ToolCall) -> None:
    """A name that nothing in the folder has is a task's and not a file's, unless the user gave it an ending."""
    pairs = call.arguments.get("moves") or call.arguments.get("copies")
    sources = [pair.get("source") for pair in pairs if isinstance(pair, dict)] if isinstance(pairs, list) else None
    for path in _listed(sources or call.arguments.get("paths") or call.arguments.get("path")):
        has_its_ending = "." in path and (said.quotes(path) or said.sees_results or call.tool_name == "write_file")
        is_a_path = has_its_ending or re.search(r"[/\\*]", path)
        if not is_a_path and not any((folder / path).exists() for folder in desk.folders):
            raise BadArgument(f'There is no file "{path}". Give its whole name.')
