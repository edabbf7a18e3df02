"""One day of a plan, as the answer to "what do I do today?"."""

from datetime import date, datetime, time, timedelta

from deskmate.study.planning.plan import Block, Busy, Plan
from deskmate.study.task import Task, due_day, show_due, show_hours
from deskmate.text import count, first, one_line

SOON_DAYS = 7


def agenda(plan: Plan, day: date) -> list[Block | Busy]:
    """Return a day's blocks and busy time, in order. Busy time that runs over several days is cut to this one."""
    busy = []
    for each in plan.classes:
        dawn, dusk = (datetime.combine(day + timedelta(n), time(), each.start.tzinfo) for n in (0, 1))
        if each.start < dusk and each.end > dawn:
            busy.append(each._replace(start=max(each.start, dawn), end=min(each.end, dusk)))
    items: list[Block | Busy] = [*plan.on(day), *busy]
    return sorted(items, key=lambda item: item.start)


def due_soon(plan: Plan) -> list[Task]:
    """Return what is due within a week or, if nothing is, what is due next."""
    soon = [task for task in plan.deadlines if task.due and days_until(plan, task) <= SOON_DAYS]
    return soon or plan.deadlines[:1]


def days_until(plan: Plan, task: Task) -> int:
    """Return the days from today to a deadline or an exam."""
    return (due_day(task.due or plan.days[0]) - plan.days[0]).days


def in_days(days: int) -> str:
    """Write "today", "tomorrow", "in 5 days" or "3 days ago"."""
    names = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return names.get(days) or (f"in {count(days, 'day')}" if days > 0 else f"{count(-days, 'day')} ago")


def show_item(item: Block | Busy) -> str:
    """Write "16:00-17:30  #3 Essay · HIST 200"."""
    is_all_day = item.start.time() == item.end.time() == time()
    times = "all day" if is_all_day else f"{item.start:%H:%M}-{item.end:%H:%M}"
    if isinstance(item, Busy):
        return times.ljust(13) + one_line(f"{item.title} ({item.kind})")
    what = f"Revise for {item.task.label}" if item.task.kind == "exam" else item.task.label
    return times.ljust(13) + one_line(" · ".join(filter(None, (what, item.task.course))))


def sections(plan: Plan, limit: int) -> dict[str, list[str]]:
    """Return the lines under each heading of today's screen. A heading with none is left out."""
    today = plan.days[0]
    planned = sum(block.hours for block in plan.on(today))
    heading = f"{show_hours(planned)} to do" if planned else "No more work planned"
    if plan.worked_today:
        heading += f", {show_hours(plan.worked_today)} worked"

    def dated(tasks: list[Task]) -> list[str]:
        lines = []
        for task in tasks:
            clock = f" {task.due:%H:%M}" if isinstance(task.due, datetime) else ""
            clock += f"-{task.slot[1]:%H:%M}" if task.slot else ""
            day = f"{task.due:%a} {task.due.day} {task.due:%b}{clock}" if task.due else ""
            about = " · ".join(filter(None, (task.label, task.course, day, task.place)))
            lines.append(in_days(days_until(plan, task)).ljust(13) + one_line(about))
        return first(lines, limit)

    found = {
        heading: [show_item(item) for item in agenda(plan, today)] or ["Nothing is on today."],
        "Overdue": dated(plan.overdue),
        "Due": dated(due_soon(plan)),
        "Exams": dated(plan.exams),
    }
    return {title: lines for title, lines in found.items() if lines}


def in_words(plan: Plan) -> str:
    """Return a plan for a model: the verdict, today in full, and each later day's blocks."""
    today = [
        f"{heading}: {'; '.join(map(one_line, lines))}"
        for heading, lines in sections(plan, 10).items()
        if heading != "Overdue"
    ]
    later = []
    for day in plan.days[1:]:
        if blocks := [f"{block.start:%H:%M}-{block.end:%H:%M} {block.task.label}" for block in plan.on(day)]:
            later.append(f"{show_due(day)}, {show_hours(plan.load(day))}: {'; '.join(blocks)}")
    return "\n".join([plan.verdict(), f"Today, {today[0]}", *today[1:], *first(later, 31), *plan.remarks(10)])
