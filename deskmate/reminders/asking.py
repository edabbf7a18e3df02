"""Turns what was asked for into wishes: finds the tasks that it means, and refuses what could never come."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from deskmate.actions.lookup import Wanted, find_tasks, matching_tasks, steps_around
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.study.language import similar
from deskmate.study.reminding.schedule import Deadline, deadlines_of, time_before
from deskmate.study.reminding.sentences import Asked
from deskmate.study.reminding.times import on_the_clock
from deskmate.study.reminding.when_words import Moment
from deskmate.study.reminding.wish import Lead, Wish, Wishes
from deskmate.study.task import Task, due_instant, show_due
from deskmate.text import shorten

_REPEATS_SEEN = timedelta(days=400)


def wishes_for(desk: Desk, asked: Asked, wishes: Wishes) -> list[Wish]:
    """Return the wishes to save: one, or one for each task that is named."""
    if not isinstance(asked.when, Lead):
        return _at_a_time(desk, Wish(at=asked.when.at), asked)
    lead = asked.when
    wish = Wish(lead=lead, text=asked.text)
    if not asked.about and asked.text:
        asked = replace(asked, about=_task_in(desk, asked.text))
    if asked.is_for_every_deadline:
        return [replace(wish, only_exams=asked.is_for_every_exam)]
    tasks = _open_tasks(desk, asked.about)
    for task in tasks:
        if next_time(desk, wishes, _tied(desk, wish, task)) is None and (past := _deadlines(desk, task)):
            at = time_before(wishes, lead, past[-1], desk.now.tzinfo)
            raise _has_passed(desk, at, f" ({task.label} is {task.when.replace('exam', 'on')})" if task.due else "")
    return [_tied(desk, wish, task) for task in tasks]


def out_of_quiet(desk: Desk, asked: Asked, wishes: Wishes) -> Asked:
    """Where the user named only a day, choose a time that is not quiet."""
    if not isinstance(asked.when, Moment) or asked.when.is_exact:
        return asked
    zone, usual = desk.now.tzinfo, asked.when.at
    at = wishes.outside_quiet(on_the_clock(usual.date(), usual.time(), zone), zone, due_instant(usual.date(), zone))
    local = at.astimezone(zone).replace(tzinfo=None)
    notes = (f"No time was named, so it is set for {local:%H:%M}.", *asked.when.notes)
    return replace(asked, when=Moment(local, notes))


def next_time(desk: Desk, wishes: Wishes, wish: Wish) -> datetime | None:
    """Return when a wish for one time or one task next comes, if it does."""
    if not (wish.lead and wish.task):
        return wish.instant(desk.now.tzinfo)
    deadlines = _deadlines(desk, desk.client.by_id([wish.task])[wish.task])
    times = (time_before(wishes, wish.lead, deadline, desk.now.tzinfo) for deadline in deadlines)
    return next((at for at in times if at > desk.now), None)


def _at_a_time(desk: Desk, wish: Wish, asked: Asked) -> list[Wish]:
    at = wish.instant(desk.now.tzinfo) or desk.now
    if at <= desk.now:
        raise _has_passed(desk, at)
    if not _names_a_task(desk, asked.about):
        return [replace(wish, text=asked.text or asked.about)]
    found = []
    for task in _open_tasks(desk, asked.about):
        deadlines = _deadlines(desk, task)
        if deadlines and desk.now < deadlines[-1].at <= at and not task.repeat:
            raise DeskmateError(
                f"That is too late for {task.label} ({deadlines[-1].task.when}), so no reminder was set. "
                "Which earlier time should it be?"
            )
        found.append(replace(_tied(desk, wish, task), warns=any(each.at > at for each in deadlines)))
    return found


def _task_in(desk: Desk, text: str) -> str:
    """Return the task's name with which a text ends: "the essay" in "start the essay"."""
    name = re.search(r"(?:\b(?:the|my) |#\d).*", text, re.I)
    if name and _names_a_task(desk, name[0]):
        return name[0]
    raise InvalidInput(f'Before what? Name the task, as in "remind me the day before #3 to {shorten(text, 40)}".')


def _names_a_task(desk: Desk, words: str) -> bool:
    """Whether words are a task's id or name. Any others are just what the reminder should say."""
    if not words or desk.client.is_bare:
        return False
    if re.fullmatch(r"(?:task )?#?\d+|#\d+ .*", words):
        return True
    found = matching_tasks(desk, Wanted())[0]
    return any(similar.covers(f"{task.title} {task.course or ''}", words) for task in found)


def _open_tasks(desk: Desk, words: str) -> list[Task]:
    tasks = find_tasks(desk, [words])
    if finished := next((task for task in tasks if not task.is_open), None):
        raise DeskmateError(f"{finished.label} is done, so no reminder was set. Reopen it first.")
    return tasks


def _tied(desk: Desk, wish: Wish, task: Task) -> Wish:
    return replace(wish, task=task.id, server=desk.client.connection.place, repeats=bool(wish.lead and task.repeat))


def _deadlines(desk: Desk, task: Task) -> list[Deadline]:
    family = [task, *steps_around(desk, [task]).parents(task)]
    return [each for each in deadlines_of(family, desk.now, desk.now + _REPEATS_SEEN) if each.task.id == task.id]


def _has_passed(desk: Desk, at: datetime, reason: str = "") -> DeskmateError:
    # Not InvalidInput: the words were understood, so there is nothing for a model to read better.
    when = show_due(at.astimezone(desk.now.tzinfo))
    return DeskmateError(f"{when} has passed{reason}, so no reminder was set. Name a later time.")
