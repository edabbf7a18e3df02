"""Turns away a small model's call that cannot be what the user meant. It never picks a tool in its place."""

import re

from deskmate.agent.small_model.said import Said
from deskmate.desk import Desk
from deskmate.errors import BadArgument
from deskmate.study.language import similar
from deskmate.toolkit import ToolCall

_GET_RID = (
    r"\b(delet|remov|drop|cancel|rid|eras|clear|wipe|scrap|trash|bin|forget|discard|ditch|nix|scratch|free|yes)"
    r"|\btake\b.{0,400}\b(off|out)\b|\b(anymore|no longer|is off)\b"
)
# A change of this kind stands only if the request has one of these signs.
_SIGNS = {
    "delete_tasks": _GET_RID,
    "delete_files": _GET_RID,
    "log_time": r"\b(spent|worked|studied|revised|did|done|log|record|track|practi[sc]ed|put|been|yes)",
    "complete_tasks": r"\b(done|did|finish|complet|submit|hand|turned|sent|wrapp|off|tick|check|close|yes)|\w\wed\b",
    "set_availability": r"^(?!.*(\bno|\bnot|n't) stud).*\b(stud|revis|free|availab)",
    "write_file": r"\w\.\w|\b(file|note|document|write|save|append|yes)",
    "remind_me": r"remind|\b(ping|nudge|alert|notif|alarm|buzz|warn|quiet|forget|remember|tell me)",
}
_ADDS = r"\b(add|another|new)\b"
_ENDS_SOMETHING = (
    r"\b(finished|completed|submitted|(handed|turned) in|done with|is done)\b|^(please )?(delete|remove|erase)\b"
    r"|\b(tick|cross|check|take|scratch)\b.{0,400}\boff\b|^mark\b.{0,400}\b(done|complete)"
)
_MOVES_SOMETHING = r"\b(postpon|reschedul|extension|extended)|\b(push|move|bump|shift)\w* (back )?(the|my)\b"
_NAMES_A_TASK = {"update_tasks": "tasks", "complete_tasks": "tasks", "delete_tasks": "tasks", "log_time": "task"}
_NAMES_ITS_SUBJECT = {"add_study_task": "title", "busy_time": "remove", "get_weather": "city", "rename_courses": "name"}
_QUESTION = re.compile(r"\W*(what|when|where|which|who|why|how|is|are|am|do i|did i|does|have i)\b(?! about)", re.I)
_FILE_TOOLS = ("read_file", "write_file", "edit_file", "delete_files", "move_files", "copy_files", "import_tasks")


def refuse_if_not_meant(desk: Desk, said: Said, call: ToolCall, *, changes: bool) -> None:
    """Raise BadArgument if the call goes against the user's words, or against what is on their desk."""
    name, arguments = call.tool_name, call.arguments
    if name == "add_study_task":
        _refuse_if_open(desk, said, str(arguments.get("title", "")))
    if name in _FILE_TOOLS:
        _refuse_if_no_file(desk, call)
    for task in _listed(arguments.get(_NAMES_A_TASK.get(name, ""))):
        _refuse_if_no_task(desk, task)
    if not said.is_english:
        return
    if changes and _QUESTION.match(said.request) and not re.search(r"[.?!] +\w", said.request):
        raise BadArgument("That was a question, so nothing is changed. Look it up instead.")
    if not said.has(_GET_RID if arguments.get("remove") else _SIGNS.get(name, "") if changes else ""):
        raise BadArgument("The request does not plainly ask for that. Put it in other words.")
    if name == "add_study_task" and said.has(_ENDS_SOMETHING) and not said.has(_ADDS):
        raise BadArgument('That sounds like the end of a task, so none was added. Say "add" for a new one.')
    if name == "add_study_task" and said.has(_MOVES_SOMETHING) and not said.has(rf"{_ADDS}|\b(need|have|me) to\b"):
        raise BadArgument('That sounds like a change to a task, so none was added. Say "add" for a new one.')
    if name == "busy_time" and arguments.get("add") and said.has(r"\b(due|deadline)\b(?! to)"):
        raise BadArgument("That sounds like a deadline, so no time was marked as busy. Put it in other words.")
    if name == "remind_me" and arguments.get("when") and not said.some_of(str(arguments["when"])):
        raise BadArgument("The request does not say when to remind you. Give a day and a time.")
    for value in _listed(arguments.get(_NAMES_A_TASK.get(name) or _NAMES_ITS_SUBJECT.get(name, ""))):
        if not _is_named(said, value):
            raise BadArgument(f'The request does not name "{value}". Give the title as it was said.')


def _listed(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _is_named(said: Said, name: str) -> bool:
    if number := re.fullmatch(r"#?(\d+)", name):  # "Chapter 5" does not name task 5.
        return said.has(rf"(#|\b(tasks?|number|id|and|,) ){number[1]}\b") or said.earlier(f"#{number[1]}")
    return said.some_of(name)


def _refuse_if_open(desk: Desk, said: Said, title: str) -> None:
    """Unless the user says "add", a title like an open task's, or "the essay", means that task."""
    request = said.request.lower()
    if not similar.words(title) or re.search(_ADDS, request) or desk.client.is_bare:
        return
    definite = [word for word in re.findall(r"\b(?:the|my) (\w+)", request) if similar.covers(title, word)]
    for task in desk.client.page(1_000, status="open")[0]:
        if similar.covers(title, task.title) or any(similar.covers(task.title, name) for name in [title, *definite]):
            raise BadArgument(f'"{task.title}" is on the list already. Change it, or say "add" for a second one.')


def _refuse_if_no_task(desk: Desk, name: str) -> None:
    """The tool itself sorts out names that are close. This is for a name that no task has a word of."""
    words = [word for word in similar.words(name) if word.isalpha()]
    if not words or desk.client.is_bare or {"all", "every", "everything", "overdue"} & set(words):
        return
    known = " ".join(f"{task.title} {task.course}" for task in desk.client.all())
    if not any(similar.covers(known, word) or similar.has_words(known, word) for word in words):
        raise BadArgument(f'No task matches "{name}". List the tasks to see their titles.')


def _refuse_if_no_file(desk: Desk, call: ToolCall) -> None:
    """A name with no ending and no slash, which nothing in the folder has, is a task's and not a file's."""
    pairs = call.arguments.get("moves") or call.arguments.get("copies")
    sources = [pair.get("source") for pair in pairs if isinstance(pair, dict)] if isinstance(pairs, list) else None
    for path in _listed(sources or call.arguments.get("paths") or call.arguments.get("path")):
        if not re.search(r"[./\\*]", path) and not any((folder / path).exists() for folder in desk.folders):
            raise BadArgument(f'There is no file "{path}". Give its whole name.')
