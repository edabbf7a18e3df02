"""The tools that come with Deskmate: plain functions whose docstrings are their whole contract."""

from deskmate.toolkit import ToolLike
from deskmate.tools.files import delete_files, edit_file, list_files, move_files, read_file, search_files, write_file
from deskmate.tools.planning import import_tasks, plan_week, set_availability
from deskmate.tools.research import calculate, get_weather, search_papers, unit_convert
from deskmate.tools.tasks import (
    add_study_task,
    add_study_tasks,
    complete_tasks,
    delete_tasks,
    list_tasks,
    log_time,
    study_report,
    update_tasks,
)

__all__ = [
    "BUILT_IN_TOOLS",
    "add_study_task",
    "add_study_tasks",
    "calculate",
    "complete_tasks",
    "delete_files",
    "delete_tasks",
    "edit_file",
    "get_weather",
    "import_tasks",
    "list_files",
    "list_tasks",
    "log_time",
    "move_files",
    "plan_week",
    "read_file",
    "search_files",
    "search_papers",
    "set_availability",
    "study_report",
    "unit_convert",
    "update_tasks",
    "write_file",
]

_TASKS: list[ToolLike] = [add_study_task, add_study_tasks, list_tasks, update_tasks, complete_tasks, delete_tasks]
_TERM: list[ToolLike] = [log_time, study_report, plan_week, set_availability, import_tasks]
_FILES: list[ToolLike] = [list_files, read_file, search_files, write_file, edit_file, move_files, delete_files]
_RESEARCH: list[ToolLike] = [calculate, unit_convert, get_weather, search_papers]

BUILT_IN_TOOLS = [*_TASKS, *_TERM, *_FILES, *_RESEARCH]
