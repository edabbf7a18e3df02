"""Works out every reminder in a period, from the wishes, the tasks and the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from deskmate.study.planning.plan import Plan
from deskmate.study.planning.steps import Steps
from deskmate.study.planning.today import agenda
from deskmate.study.planning.work import occurrences
from deskmate.study.reminding import wording
from deskmate.study.reminding.reminder import Reminder
from deskmate.study.reminding.times import on_the_clock
from deskmate.study.reminding.wish import USUAL, Lead, Wish, Wishes
from deskmate.study.task import Task, due_day, due_instant, due_to_json
from deskmate.text import fold, one_line

_THE_EVENING_BEFORE = Wish(lead=Lead(days=1, clock="evening"))
_LAST_CALL = timedelta(hours=1)
"""A reminder that would come after its deadline comes this long before it."""
_MORNING_LASTS = timedelta(hours=6)
_ASKED_LASTS = timedelta(days=1)


class Deadline(NamedTuple):
    """A task, or one time that it repeats, and when it must be finished."""

    task: Task
    at: datetime
    is_its_parents: bool
    """Whether it is a step that is only due because its parent is."""


def reminders_between(
    wishes: Wishes, tasks: Sequence[Task], plan: Plan, now: datetime, since: datetime, until: datetime
) -> list[Reminder]:
    """Return the reminders from `since` to `until`, in order. Give it finished tasks too: they may be parents."""
    zone = now.tzinfo
    longest = max(
        (timedelta(wish.lead.days, minutes=wish.lead.minutes) for wish in wishes.asked if wish.lead),
        default=timedelta(),
    )
    end = until + longest + timedelta(3)  # A time of day and quiet hours can each add up to a day.
    deadlines = deadlines_of(tasks, now, end)
    near = [deadline for deadline in deadlines if since < deadline.at <= end]
    found = [
        *_mornings(wishes, plan, deadlines, zone),
        *(each for deadline in near for each in _warnings(wishes, deadline, zone)),
        *_at_named_times(wishes, tasks, deadlines, zone),
    ]
    in_period = {each.key: each for each in found if since <= each.at <= until}
    return sorted(in_period.values(), key=lambda each: (each.at, each.key))


def deadlines_of(tasks: Sequence[Task], now: datetime, end: datetime) -> list[Deadline]:
    """Return the deadline of each open task, and those of its repeats until `end`, soonest first."""
    zone, steps, found = now.tzinfo, Steps(tasks), []
    for task in (task for task in tasks if task.is_open):
        limits = [(parent, at) for parent in steps.parents(task) if (at := _last_moment(parent, zone))]
        repeats_until = min([end, *(at for _, at in limits)])
        for each in occurrences(steps.within_parents(task, zone), now, repeats_until):
            at = _last_moment(each, zone)
            if at and (task.due or any(parent.is_open for parent, _ in limits)):
                is_shared = any(parent.is_open and at == limit for parent, limit in limits)
                found.append(Deadline(each, at, is_shared and task.kind != "exam"))
    return sorted(found, key=lambda deadline: (deadline.at, deadline.task.id))


def time_before(wishes: Wishes, lead: Lead, deadline: Deadline, zone: tzinfo | None) -> datetime:
    """Return when to warn of a deadline. Quiet hours move every time but one that the user named."""
    if lead.minutes:
        return wishes.outside_quiet(deadline.at - timedelta(minutes=lead.minutes), zone, deadline.at)
    named = wishes.chosen.get(lead.clock) if lead.clock in USUAL else time.fromisoformat(lead.clock)
    day = due_day(deadline.task.due or deadline.at) - timedelta(lead.days)
    at = on_the_clock(day, named or USUAL[lead.clock], zone)
    if at >= deadline.at:
        return wishes.outside_quiet(deadline.at - _LAST_CALL, zone, deadline.at)
    return at if named else wishes.outside_quiet(at, zone, deadline.at)


def passed_on(wish: Wish, tasks: Sequence[Task]) -> Wish:
    """Return a wish for a repeating task as one for the task of that series that is open now."""
    first = next((task for task in tasks if task.id == wish.task), None) if wish.repeats else None
    if first is None or first.is_open:
        return wish
    later = (task for task in tasks if task.is_open and task.id > first.id and _series(task) == _series(first))
    return replace(wish, task=next(later, first).id)


def _series(task: Task) -> str:
    """Name a series. An id will not do, since finishing one of its tasks adds the next as a new task."""
    return fold(f"{task.course or ''}/{task.title}")


def _last_moment(task: Task, zone: tzinfo | None) -> datetime | None:
    moment = task.last_moment(zone)
    return moment and moment.astimezone(UTC)


def _applies(wish: Wish, deadline: Deadline) -> bool:
    if wish.task is not None:
        return wish.task == deadline.task.id
    return not deadline.is_its_parents and (deadline.task.kind == "exam" or not wish.only_exams)


def _warnings(wishes: Wishes, deadline: Deadline, zone: tzinfo | None) -> list[Reminder]:
    """Return the reminders for one deadline. Wishes that come to the same time and text make one."""
    task, found = deadline.task, dict[tuple[datetime, str], Reminder]()
    which = f"{_series(task)}/{due_to_json(task.due)}" if task.repeat else str(task.id)
    for wish in [_THE_EVENING_BEFORE, *wishes.asked] if wishes.daily("evening") else wishes.asked:
        if wish.lead and _applies(wish, deadline):
            at = time_before(wishes, wish.lead, deadline, zone)
            key, about = f"deadline/{which}/{wish.id}/{wish.lead}", due_to_json(task.due) or ""
            message = "\n".join(filter(None, (wish.text, wording.about_task(task))))
            title = one_line(task.title)
            reminder = Reminder(key, "deadline", at, title, message, deadline.at, about, task.link, task.id, wish.text)
            found.setdefault((at, fold(wish.text)), reminder)
    return list(found.values())


def _at_named_times(
    wishes: Wishes, tasks: Sequence[Task], deadlines: Sequence[Deadline], zone: tzinfo | None
) -> Iterator[Reminder]:
    still_open = {task.id: task for task in tasks if task.is_open}
    for wish in wishes.asked:
        at, key = wish.instant(zone), f"asked/{wish.id}/{wish.at}"
        if at and wish.task is None:
            message = wish.text or "You asked to be reminded."
            yield Reminder(key, "asked", at, "Reminder", message, at + _ASKED_LASTS, own_words=wish.text)
        elif at and wish.task in still_open:
            own = [each for each in deadlines if each.task.id == wish.task]
            deadline = next((each for each in own if each.at > at), own[-1] if own else None)
            task, until = deadline.task if deadline else still_open[wish.task], at + _ASKED_LASTS
            if deadline and wish.warns:
                if deadline.at <= at:  # It has moved to an earlier time since.
                    at = wishes.outside_quiet(deadline.at - _LAST_CALL, zone, deadline.at)
                until = deadline.at
            message = wording.about_task(task) or "You asked to be reminded."
            yield Reminder(key, "asked", at, one_line(task.title), message, until, link=task.link, task=task.id)


def _mornings(wishes: Wishes, plan: Plan, deadlines: Sequence[Deadline], zone: tzinfo | None) -> Iterator[Reminder]:
    clock = wishes.daily("morning")
    for day in plan.days if clock else ():
        at, midnight = on_the_clock(day, clock or USUAL["morning"], zone), due_instant(day, zone)
        if "morning" not in wishes.chosen:
            at = wishes.outside_quiet(at, zone, midnight)
        coming = [
            each.task
            for each in deadlines
            if each.task.due and due_instant(each.task.due, zone) > at and not each.is_its_parents
        ]
        if coming or plan.overdue or agenda(plan, day):  # In the holidays there is nothing to say.
            message = wording.the_day(plan, day, coming, at.astimezone(zone))
            until = min(at + _MORNING_LASTS, midnight)
            yield Reminder(f"morning/{day}", "morning", at, wording.heading(day), message, until)
