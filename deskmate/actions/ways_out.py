"""Takes one of the ways out of a plan that does not fit."""

import zlib

from deskmate.actions import editing, saved_week
from deskmate.actions.schedule import current_plan, save_availability, whether_it_fits
from deskmate.desk import Desk
from deskmate.desk.task_changes import TaskEdit, change_tasks
from deskmate.errors import InvalidInput
from deskmate.study.planning.steps import Steps
from deskmate.study.planning.ways_out import WaysOut


def fingerprint(ways: WaysOut) -> str:
    """Return a value that changes when the ways out would do something else."""
    ids = [sorted(task.id for task in tasks) for tasks in (ways.drop, ways.postpone, ways.drop_then)]
    return str(zlib.crc32(ascii([ids, ways.lift_the_limit]).encode()))


def take(desk: Desk, way: str, seen: str) -> str:
    """Do "drop", "postpone" or "lift", if the ways out still have the fingerprint that the user has `seen`."""
    ways = current_plan(desk, 1).ways_out
    if not ways or fingerprint(ways) != seen:
        raise InvalidInput("The plan has changed meanwhile, so nothing was done. Look at it again.")
    if way == "lift" and ways.lift_the_limit:
        return save_availability(desk, "", max_hours=0)
    if way == "drop":
        edits = editing.deletions(desk, [str(task.id) for task in ways.drop])
    elif way == "postpone" and ways.postpone:
        edits = _postponements(desk, ways)
    else:
        raise InvalidInput("That is not a way out of this plan. Choose one of those that are shown.")
    return change_tasks(desk, edits) + whether_it_fits(desk, saved_week.load(desk))


def _postponements(desk: Desk, ways: WaysOut) -> list[TaskEdit]:
    """A step with no date is due with its parent. So the steps lose theirs, as does any step above them."""
    tasks = desk.client.all()
    steps, wanted = Steps(tasks), {step.id for step in ways.postpone}
    chains = [[task, *steps.parents(task)][:-1] for task in tasks if task.id in wanted]
    dated = {str(step.id) for chain in chains for step in chain if step.due}
    edits = editing.updates(desk, sorted(dated, key=int), {"due": "none"}, reopen=False)
    if ways.drop_then:
        edits += editing.deletions(desk, [str(task.id) for task in ways.drop_then])
    return edits
