"""Deskmate from a checkout: python agent_tools.py "Add 3 hours of biology homework"

To give the model a new tool, write a function with type hints and a docstring here, and put it in
TOOLS. docs/toolkit.md has an example, and deskmate/tools/tasks.py has eight.
"""

import sys
from pathlib import Path

from deskmate.cli import main, run_request
from deskmate.settings import use_env_file
from deskmate.toolkit import ToolLike
from deskmate.tools import (
    add_study_task,
    add_study_tasks,
    calculate,
    complete_tasks,
    delete_files,
    delete_tasks,
    edit_file,
    get_weather,
    import_tasks,
    list_files,
    list_tasks,
    log_time,
    move_files,
    plan_week,
    read_file,
    search_files,
    search_papers,
    set_availability,
    study_report,
    unit_convert,
    update_tasks,
    write_file,
)

use_env_file(Path(__file__).with_name(".env"))

TOOLS: list[ToolLike] = [
    add_study_task,
    add_study_tasks,
    list_tasks,
    update_tasks,
    complete_tasks,
    delete_tasks,
    log_time,
    study_report,
    plan_week,
    set_availability,
    import_tasks,
    list_files,
    read_file,
    search_files,
    write_file,
    edit_file,
    move_files,
    delete_files,
    calculate,
    unit_convert,
    get_weather,
    search_papers,
]


def run_agent(prompt: str) -> str:
    """Run one request with TOOLS, print its receipts, and return the answer or "Error: ..."."""
    return run_request(prompt, TOOLS)


if __name__ == "__main__":
    sys.exit(main(TOOLS))
