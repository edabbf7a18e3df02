"""The first screen: the verdict, today's blocks, what is due, and quick add."""

from typing import Any

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.imports import feed_health
from deskmate.planning.answers import answer_by_name, last_blocks, name_of
from deskmate.planning.plan import days_until, due_soon, the_day_as_it_went, todays_hours
from deskmate.planning.schedule import current_plan
from deskmate.redaction import redact
from deskmate.sync import accept_new_copy, sync
from deskmate.tasks.adding import preview_quick_add, quick_add
from deskmate.tasks.lookup import task_names
from deskmate.text import count
from deskmate.tools import complete_tasks
from deskmate.web.page import ThePage

MAX_ROWS = 12

router = APIRouter()


@router.get("/")
def screen(page: ThePage) -> Response:
    """Show today."""

    def gather(desk: Desk) -> dict[str, Any]:
        plan = current_plan(desk, 2, is_shown=True)
        return {
            "plan": plan,
            "agenda": the_day_as_it_went(plan),
            "todays_hours": todays_hours(plan),
            "name_of": name_of,
            "last_blocks": last_blocks(desk, plan.todays),
            "tomorrow": plan.on(plan.days[1]),
            "due": due_soon(plan),
            "days_until": lambda task: days_until(plan, task),
            "is_empty": not desk.client.page(1)[1],
            "most": MAX_ROWS,
        }

    return page.show("today.html", gather)


@router.get("/today/reading")
def reading(page: ThePage) -> Response:
    """Show how a line would be read. Nothing is added."""
    outcome = page.site.assistant().run("read a line", lambda desk: preview_quick_add(desk, page.text("line")))
    task, remarks = outcome.value or (None, [outcome.problem])
    return page.render("reading.html", task=task, remarks=remarks)


@router.post("/today/add")
def add(page: ThePage) -> Response:
    """Add the task that a line describes."""
    line = page.text("line")
    if redact(line) != line:  # As a title, it would be on every screen.
        raise InvalidInput("That holds a key or a private address. Take it out. A feed or a key belongs in Set-up.")

    def work(desk: Desk) -> str:
        preview_quick_add(desk, line)  # It refuses in plain words what the server would refuse with a status code.
        return quick_add(desk, line)

    return page.change(f"add {line}", work)


@router.post("/today/sync")
def sync_now(page: ThePage) -> Response:
    """Try the feeds again, without waiting for the hour."""
    return page.change("sync", sync)


@router.post("/today/dismiss")
def dismiss(page: ThePage) -> Response:
    """Stop showing a warning about a feed or calendar."""
    warning = page.text("warning")
    return page.change("dismiss a warning", lambda desk: feed_health.dismiss(desk, [warning]))


@router.post("/today/accept")
def accept(page: ThePage) -> Response:
    """Use a timetable's new copy, which was held back."""
    warning = page.text("warning")
    return page.change("use a timetable's new copy", lambda desk: accept_new_copy(desk, warning))


@router.post("/today/done")
def done(page: ThePage) -> Response:
    """Tick off a task, or several such as "1-3 5"."""
    task = page.text("task")
    return page.change(f"done {task}", lambda _: complete_tasks(task_names(task.split())))


@router.post("/today/worked")
def worked(page: ThePage) -> Response:
    """Say how some blocks went: all in the same way, or with an amount for each."""
    blocks, how = page.texts("block"), page.text("how")
    amounts = dict(zip(blocks, [how] * len(blocks) if how else page.texts("amount"), strict=False))
    label = f"{'skip' if how == 'skipped' else 'log'} {count(len(blocks), 'block')}"
    return page.change(label, lambda desk: answer_by_name(desk, amounts))


@router.post("/today/finished")
def finished(page: ThePage) -> Response:
    """Log a task's last block as planned, and tick the task off."""
    block, task = page.text("block"), page.text("task")

    def finish(desk: Desk) -> str:
        return answer_by_name(desk, {block: "done"}, asks=False) + "\n" + complete_tasks([task])

    return page.change(f"log 1 block, and done {task}", finish)
