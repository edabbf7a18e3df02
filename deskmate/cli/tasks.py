"""The commands for tasks, courses and grades. They need no model, and call the same code that a model does."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from deskmate.advice import Advice, program
from deskmate.cli.app import App, command_label, pass_app
from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.grades import letters, wording
from deskmate.grades.standing import course_standings
from deskmate.language.busy import read_named_days
from deskmate.language.lengths import parse_hours
from deskmate.planning import exceptions
from deskmate.planning.answers import answer_in_words
from deskmate.tasks import courses as course_actions
from deskmate.tasks import lookup
from deskmate.tasks.adding import quick_add
from deskmate.tasks.series import EVERY, is_every
from deskmate.tasks.skipping import how_many_next
from deskmate.text import count
from deskmate.tools import complete_tasks, delete_tasks, log_time, study_report

_STYLES = {"done": "dim", "over": "dim", "overdue": "red"}
_EXAMPLES = {
    "hours": '3 or "90 minutes"',
    "due": '"friday 5pm", or an exam\'s "10 Feb 14:00-16:00"',
    "course": '"BIO 101"',
    "notes": '"pages 40-55"',
    "repeat": '"every weekday"',
    "start": "monday: no work is planned before it",
    "parent": "12 or essay: the task that this is a step of",
    "place": '"Hall B"',
    "weight": '15%, or for several tasks "15% together"',
    "points": "50: what it is out of",
    "drop-lowest": "2: it is then a category, whose weight its items share",
    "item-count": "11: how many items a category will have in all",
    "mark": "17/20 or 85%",
    "link": "https://example.edu/essay",
}

_OUTLOOK_STYLES = {"safe": "green", "out of reach": "red"}
_COURSE_AND_TARGET = re.compile(r"(.{1,200} )?(?:(\d{1,3}(?:\.\d)?%)|(?<=\d )(\d\d))")
"""As in `grades history 80%` or `grades math235 80`. In `grades math 80`, the number is the course's."""


def _field_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, example in reversed(_EXAMPLES.items()):
        command = click.option(f"--{name}", default="", help=f"Such as {example}.")(command)
    command = click.option("--exam/--no-exam", default=None, help="Whether it is an exam. Its hours are the revision.")(
        command
    )
    command = click.option("--bonus/--no-bonus", default=None, help="Whether it is extra credit.")(command)
    return click.option("--priority", type=click.Choice(["low", "normal", "high"]))(command)


@click.command()
@click.argument("text", nargs=-1, required=True)
@_field_options
@pass_app
def add(app: App, /, text: tuple[str, ...], **fields: str | None) -> None:
    """Add a task: add "3h biology homework friday".

    The text may also hold a repeat ("every Tuesday"), a #course, and !high or !low.
    """
    quick_add(app.desk(command_label()), " ".join(text), **fields)


@click.command("list")
@click.argument("words", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every task, finished ones too, on one page.")
@click.option("--today", is_flag=True, help="Due today, or overdue.")
@click.option("--week", is_flag=True, help="Due within seven days, or overdue.")
@click.option("--overdue", is_flag=True, help="Only what is overdue.")
@click.option("--course", default="", help="Only this course.")
@click.option("--page", type=click.IntRange(1), help=f"Which page of {lookup.PAGE}.")
@pass_app
def list_(app: App, /, words: tuple[str, ...], everything: bool, course: str, page: int | None, **when: bool) -> None:
    """List the open tasks, soonest first, or those with WORDS in the title.

    With --json, all that match are printed unless --page is given.
    """
    with app.desk("list") as desk:
        due_by = "today" if when["today"] else "in 7 days" if when["week"] else ""
        wanted = lookup.Wanted(" ".join(words), course, "all" if everything else "open", due_by, when["overdue"])
        tasks, total = lookup.matching_tasks(desk, wanted, page or (None if everything or app.json else 1))
        if app.json:
            return app.output.data([task.public() for task in tasks])
        if not total:
            return app.output.note(_nothing_to_list(desk, wanted))
        steps = lookup.steps_for_rows(desk, tasks)
    for task in tasks:
        state = lookup.state_of(steps.within_parents(task, desk.now.tzinfo), desk.now)
        app.output.say(" · ".join(filter(None, (lookup.row(task, steps, desk.now), state))), _STYLES.get(state, ""))
    if len(tasks) < total:
        pages = -(-total // lookup.PAGE)
        app.output.note(f"Page {page or 1} of {pages:,}, of {count(total, 'task')}. See others with --page N.")
    return None


def _nothing_to_list(desk: Desk, wanted: lookup.Wanted) -> str:
    """Tell an empty list from a filter that nothing passed."""
    others, _ = lookup.matching_tasks(desk, replace(wanted, due_by="", overdue=False), 1)
    if others := [task for task in others if task.is_open and not task.is_over(desk.now)]:
        when = "overdue" if wanted.overdue else "due today" if wanted.due_by == "today" else "due within seven days"
        return f"Nothing is {when}. Next: {others[0]}"
    if wanted.words or wanted.course:
        return "No task matches." if wanted.status == "all" else "No open task matches. Add --all for finished ones."
    return f'No tasks. Add one with: {program()} add "3h biology homework friday"'


@click.command()
@click.argument("tasks", nargs=-1, required=True)
@pass_app
def done(app: App, tasks: tuple[str, ...]) -> None:
    """Mark tasks as done, by id, range (4-9) or title."""
    with app.desk(command_label()):
        complete_tasks(lookup.task_names(tasks))


@click.command()
@click.argument("tasks", nargs=-1, required=True)
@click.option("--title", default="", help="The new title.")
@_field_options
@click.option("--left", default="", metavar="HOURS", help="The work that is still to do. +2 adds to what is left.")
@click.option("--add-notes", default="", help="A line to add below the notes.")
@click.option("--reopen", is_flag=True, help="Mark it as not done.")
@click.option("--every", is_flag=True, help="Of a repeat, change every time, and not only the next.")
@click.option("--on", default="", metavar="DAY", help="Of a repeat, change only its time on that day.")
@pass_app
def edit(app: App, /, tasks: tuple[str, ...], every: bool, on: str, **fields: Any) -> None:
    """Change tasks: edit 12 --due monday.

    The value "none" clears a field. `edit "every quiz" --hours 1` changes all open tasks with that word.
    """
    if every and on:
        raise click.UsageError("Give --every or --on, and not both.")
    with app.desk(command_label()) as desk:
        reopen = fields.pop("reopen")
        exceptions.update(desk, lookup.task_names(tasks), fields, reopen=reopen, which=EVERY if every else on)


@click.command()
@click.argument("tasks", nargs=-1, required=True)
@click.option("--every", is_flag=True, help="Of a repeat, delete the whole series, and not only its next time.")
@pass_app
def delete(app: App, tasks: tuple[str, ...], every: bool) -> None:
    """Delete tasks, by id, range (4-9) or title."""
    with app.desk(command_label()):
        delete_tasks(lookup.task_names(tasks), EVERY if every else "")


@click.command()
@click.argument("task")
@click.argument("days", nargs=-1)
@pass_app
def skip(app: App, task: str, days: tuple[str, ...]) -> None:
    """Skip the next time of a repeat, or its times on some days.

    For example: skip gym, skip gym "next 2", skip quiz "15 to 19 Feb"
    """
    with app.desk(command_label()) as desk:
        name, when = _task_and_days(desk, task, days)
        if is_every(when):
            raise InvalidInput("That would end the series.", Advice("command", "To do so", "delete TASK --every"))
        delete_tasks([name], when or "next")


def _task_and_days(desk: Desk, task: str, rest: tuple[str, ...]) -> tuple[str, str]:
    """Split `weekly quiz next tuesday` at the first place that has a task before it, and days or nothing after it."""
    is_plain = lookup.id_in(task) is None and not any(" " in word for word in (task, *rest))
    for end in range(len(rest) + 1) if is_plain and rest else ():
        name, when = " ".join([task, *rest[:end]]), " ".join(rest[end:])
        with suppress(InvalidInput):
            if when and not how_many_next(when):
                read_named_days(when, desk.now)
            lookup.find_tasks(desk, [name])
            return name, when
    return task, " ".join(rest)


@click.command()
@click.argument("task", required=False)
@click.argument("hours", nargs=-1)
@click.option("--day", default="", help="When the work was done, if not today.")
@click.option("--blocks", metavar="HOW", help='How the unlogged blocks went: done, skipped, or "1h, 0, 45min".')
@click.option("--period", default="this week", show_default=True, help="What the report covers.")
@pass_app
def spent(app: App, task: str | None, hours: tuple[str, ...], day: str, blocks: str | None, period: str) -> None:
    """Log time worked (spent 12 90min), or add it up by course.

    --blocks answers what `today` asks about earlier days. With a TASK or --day, it is about just those blocks.
    """
    if blocks is not None:
        with app.desk(command_label()) as desk:
            answer_in_words(desk, blocks, day, " ".join(filter(None, [task, *hours])))
        return
    if task and not hours:
        raise click.UsageError('Give the task and the time, as in `spent 12 "90 minutes"`.')
    with app.desk(command_label()):
        if task:
            log_time(*_task_time_and_day([task, *hours], day))
        else:
            app.output.answer(study_report(period))


def _task_time_and_day(words: list[str], day: str) -> tuple[str, str, str]:
    """Split `pset 2 90 min yesterday`. The time is the longest run of last words that is one."""
    if not day and len(words) > 2 and words[-1].lower().endswith("day"):
        *words, day = words
    for start in range(1, len(words)):
        with suppress(InvalidInput):
            parse_hours(" ".join(words[start:]))
            return " ".join(words[:start]), " ".join(words[start:]), day
    return words[0], " ".join(words[1:]), day


@click.command()
@click.option("--rename", nargs=2, metavar="COURSE NAME", help="Give a course a new name.")
@click.option("--merge", nargs=2, metavar="COURSE INTO", help="Make one course part of another.")
@pass_app
def courses(app: App, rename: tuple[str, str] | None, merge: tuple[str, str] | None) -> None:
    """List your courses, or rename or merge them.

    For example: courses --rename "MATH 235" "Linear Algebra"
    """
    if rename and merge:
        raise click.UsageError("Give --rename or --merge, one at a time.")
    if rename:
        course_actions.rename(app.desk(command_label()), rename[:1], rename[1])
    elif merge:
        course_actions.merge(app.desk(command_label()), *merge)
    else:
        desk = app.desk("courses")
        found = course_actions.all_courses(desk)
        if app.json:
            app.output.data([wording.course_facts(course, desk.now) for course in found])
        else:
            app.output.answer(wording.courses_in_words(found, desk.now))


@click.command()
@click.argument("course", nargs=-1)
@click.option("--target", metavar="GRADE", default="", help='The grade that you want, such as 80 or A-, or "none".')
@click.option("--if", "what_if", metavar="TASK=MARK", multiple=True, help="Suppose a mark. Nothing is stored.")
@click.option("--scale", default="", help='Set the course\'s letters, such as "A 93, A- 90, B+ 87", or "none".')
@pass_app
def grades(app: App, course: tuple[str, ...], target: str, what_if: tuple[str, ...], scale: str) -> None:
    """Show each course's average, and the mark that a target needs."""
    words = " ".join(course)
    if not target and (both := _COURSE_AND_TARGET.fullmatch(words)):
        words, target = both[1] or "", both[2] or both[3]
    desk = app.desk(command_label())
    if scale:
        letters.save_scale(desk, course_actions.one_course(desk, words).name, scale)
    standings = course_standings(desk, words, target, what_if)
    if app.json:
        app.output.data([standing.public() | {"remarks": wording.remarks(standing)} for standing in standings])
        return
    for standing in standings:
        app.output.say(wording.headline(standing), "bold")
        if standing.outlook:
            app.output.say(f"  {wording.verdict(standing)}", _OUTLOOK_STYLES.get(standing.outlook, ""))
        for line in wording.remarks(standing):
            app.output.say(f"  {line}")
    if not standings:
        app.output.note(f"{wording.in_words([])} Give them with: {program()} edit midterm --weight 30 --mark 17/20")
