"""Works out every reminder in a period and what it says, from the user's rules, the tasks and the plan.

One may wait for three days on a server, and each change of its text costs a message. So the text names dates and
never "tomorrow", and leaves out what drifts by the hour, such as the hours that are left or short.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from deskmate.language.busy_time import Busy
from deskmate.planning.plan import Block, Plan, agenda
from deskmate.planning.work import occurrences
from deskmate.reminders.rules import USUAL, Lead, Reminder, ReminderRule, ReminderRules, on_the_clock
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, due_day, due_instant, due_to_json, show_due
from deskmate.text import first, fold, one_line, shorten

MAX_LINES = 7
MAX_NAMES = 3
NAME_LENGTH = 40

_THE_EVENING_BEFORE = ReminderRule(lead=Lead(days=1, clock="evening"))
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
    rules: ReminderRules, tasks: Sequence[Task], plan: Plan, now: datetime, since: datetime, until: datetime
) -> list[Reminder]:
    """Return the reminders from `since` to `until`, in order. Give it finished tasks too: they may be parents."""
    zone = now.tzinfo
    longest = max(
        (timedelta(rule.lead.days, minutes=rule.lead.minutes) for rule in rules.asked if rule.lead),
        default=timedelta(),
    )
    end = until + longest + timedelta(3)  # A time of day and quiet hours can each add up to a day.
    deadlines = deadlines_of(tasks, now, end)
    repeating = {task.series for task in tasks if task.repeat}
    series = {task.id: task.series for task in tasks if task.series in repeating}  # With the times that were moved.
    near = [deadline for deadline in deadlines if since < deadline.at <= end]
    found = [
        *_mornings(rules, plan, deadlines, zone),
        *(each for deadline in near for each in _warnings(rules, deadline, series, zone)),
        *_at_named_times(rules, tasks, deadlines, zone),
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


def time_before(rules: ReminderRules, lead: Lead, deadline: Deadline, zone: tzinfo | None) -> datetime:
    """Return when to warn of a deadline. Quiet hours move every time but one that the user named."""
    if lead.minutes:
        return rules.outside_quiet(deadline.at - timedelta(minutes=lead.minutes), zone, deadline.at)
    named = rules.chosen.get(lead.clock) if lead.clock in USUAL else time.fromisoformat(lead.clock)
    day = due_day(deadline.task.due or deadline.at) - timedelta(lead.days)
    at = on_the_clock(day, named or USUAL[lead.clock], zone)
    if at >= deadline.at:
        return rules.outside_quiet(deadline.at - _LAST_CALL, zone, deadline.at)
    return at if named else rules.outside_quiet(at, zone, deadline.at)


def passed_on(rule: ReminderRule, tasks: Sequence[Task]) -> ReminderRule:
    """Return a rule for a repeating task as one for the task of that series that is open now."""
    first = next((task for task in tasks if task.id == rule.task), None) if rule.repeats else None
    if first is None or first.is_open:
        return rule
    later = (task for task in tasks if task.is_open and task.id > first.id and task.series == first.series)
    return replace(rule, task=next(later, first).id)


def _last_moment(task: Task, zone: tzinfo | None) -> datetime | None:
    moment = task.last_moment(zone)
    return moment and moment.astimezone(UTC)


def _applies(rule: ReminderRule, deadline: Deadline, series: Mapping[int, str]) -> bool:
    if rule.task is not None:
        return rule.task == deadline.task.id or (rule.repeats and series.get(rule.task) == deadline.task.series)
    return not deadline.is_its_parents and (deadline.task.kind == "exam" or not rule.only_exams)


def _warnings(
    rules: ReminderRules, deadline: Deadline, series: Mapping[int, str], zone: tzinfo | None
) -> list[Reminder]:
    """Return the reminders for one deadline. Rules that come to the same time and text make one."""
    task, found = deadline.task, dict[tuple[datetime, str], Reminder]()
    which = f"{task.series}/{due_to_json(task.due)}" if task.id in series else str(task.id)
    for rule in [_THE_EVENING_BEFORE, *rules.asked] if rules.daily("evening") else rules.asked:
        if rule.lead and _applies(rule, deadline, series):
            at = time_before(rules, rule.lead, deadline, zone)
            key, about = f"deadline/{which}/{rule.id}/{rule.lead}", due_to_json(task.due) or ""
            message = "\n".join(filter(None, (rule.text, about_task(task))))
            title = one_line(task.title)
            reminder = Reminder(key, "deadline", at, title, message, deadline.at, about, task.link, task.id, rule.text)
            found.setdefault((at, fold(rule.text)), reminder)
    return list(found.values())


def _at_named_times(
    rules: ReminderRules, tasks: Sequence[Task], deadlines: Sequence[Deadline], zone: tzinfo | None
) -> Iterator[Reminder]:
    still_open = {task.id: task for task in tasks if task.is_open}
    for rule in rules.asked:
        at, key = rule.instant(zone), f"asked/{rule.id}/{rule.at}"
        if at and rule.task is None:
            message = rule.text or "You asked to be reminded."
            yield Reminder(key, "asked", at, "Reminder", message, at + _ASKED_LASTS, own_words=rule.text)
        elif at and rule.task in still_open:
            own = [each for each in deadlines if each.task.id == rule.task]
            deadline = next((each for each in own if each.at > at), own[-1] if own else None)
            task, until = deadline.task if deadline else still_open[rule.task], at + _ASKED_LASTS
            if deadline and rule.warns:
                if deadline.at <= at:  # It has moved to an earlier time since.
                    at = rules.outside_quiet(deadline.at - _LAST_CALL, zone, deadline.at)
                until = deadline.at
            message = about_task(task) or "You asked to be reminded."
            yield Reminder(key, "asked", at, one_line(task.title), message, until, link=task.link, task=task.id)


def _mornings(
    rules: ReminderRules, plan: Plan, deadlines: Sequence[Deadline], zone: tzinfo | None
) -> Iterator[Reminder]:
    clock = rules.daily("morning")
    for day in plan.days if clock else ():
        at, midnight = on_the_clock(day, clock or USUAL["morning"], zone), due_instant(day, zone)
        if "morning" not in rules.chosen:
            at = rules.outside_quiet(at, zone, midnight)
        coming = [
            each.task
            for each in deadlines
            if each.task.due and due_instant(each.task.due, zone) > at and not each.is_its_parents
        ]
        if coming or plan.overdue or agenda(plan, day):  # In the holidays there is nothing to say.
            message = the_day(plan, day, coming, at.astimezone(zone))
            until = min(at + _MORNING_LASTS, midnight)
            yield Reminder(f"morning/{day}", "morning", at, heading(day), message, until)


def about_task(task: Task) -> str:
    """Write "Due Fri 1 Jan 2027 17:00 · HIST 200"."""
    when = task.when[:1].upper() + task.when[1:]
    return one_line(" · ".join(filter(None, (when, task.course, task.place))))


def the_day(plan: Plan, day: date, deadlines: Sequence[Task], morning: datetime) -> str:
    """Write a day's plan for a phone. `deadlines` are those still to come that morning, soonest first."""
    zone = morning.tzinfo
    today = [task for task in deadlines if task.due and due_day(task.due) == day]
    items = [item for item in agenda(plan, day) if isinstance(item, Block) or item.kind != "exam"]
    # Work that is missed before that day moves its blocks, so until then their times cannot be promised.
    is_firm = not any(block.start.date() < day for block in (*plan.blocks, *plan.todays))
    timed = [_line(item) for item in items if is_firm or isinstance(item, Busy)]
    study = [] if is_firm else sorted((block.task for block in plan.on(day)), key=lambda task: task.id)
    lines = [
        _listed("Exam", (_with_time(task) for task in today if task.kind == "exam")),
        _listed("Due", (_with_time(task) for task in today if task.kind != "exam")),
        *first(timed, MAX_LINES),
        _listed("Study", map(_studied, study)),
    ]
    if not any(lines):
        lines.append("Nothing is planned or due.")
    if deadlines and not today:
        lines.append(f"Next: {_name(deadlines[0])}, {deadlines[0].when}")
    lines.append(_listed("Overdue", map(_name, plan.overdue)))
    if any((task.last_moment(zone) or morning) > morning for task, _ in plan.shortfalls):
        doubt = " with the hours that are assumed" if plan.assumed.short else ""
        lines.append(f"The coming deadlines do not fit{doubt}. The plan has ways out.")
    return "\n".join(filter(None, lines))


def heading(day: date) -> str:
    """Write the title of a day's plan."""
    return f"Your plan for {show_due(day)}"


def _name(task: Task) -> str:
    return shorten(task.title, NAME_LENGTH)


def _studied(task: Task) -> str:
    return f"{_name(task)} (hours assumed)" if task.assumed else _name(task)


def _with_time(task: Task) -> str:
    return f"{_name(task)} at {task.due:%H:%M}" if isinstance(task.due, datetime) else _name(task)


def _listed(label: str, names: Iterable[str]) -> str:
    shown = first(list(dict.fromkeys(names)), MAX_NAMES)
    return f"{label}: {', '.join(shown)}" if shown else ""


def _line(item: Block | Busy) -> str:
    times = f"{item.start:%H:%M}-{item.end:%H:%M}".replace("00:00-00:00", "All day:")
    if isinstance(item, Busy):
        return f"{times} {shorten(item.title, NAME_LENGTH)}"
    return f"{times} {'Revise for ' if item.task.kind == 'exam' else ''}{_studied(item.task)}"
