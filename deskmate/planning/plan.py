"""A plan, and how it and its days are put into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, NamedTuple

from deskmate.advice import Advice, with_commands, with_tools
from deskmate.imports.found import FeedWarning
from deskmate.language.busy_time import Busy
from deskmate.planning.assumptions import Assumptions
from deskmate.planning.availability import Span
from deskmate.planning.kept import Kept
from deskmate.planning.ways_out import WaysOut
from deskmate.tasks.task import Task, due_day, show_due, show_hours
from deskmate.text import count, first, one_line, shorten

SOON_DAYS = 7

State = Literal["", "now", "not logged"]


class Block(NamedTuple):
    """A stretch of study."""

    start: datetime
    end: datetime
    task: Task
    pin: int = 0
    """The id of its pin, if the student placed it."""
    state: State = ""
    """Empty until it has begun."""

    @property
    def assumed(self) -> bool:
        """Whether its task's hours are assumed, and not the student's estimate."""
        return self.task.assumed is not None

    @property
    def hours(self) -> float:
        """Its real length, also across a clock change."""
        return (self.end.timestamp() - self.start.timestamp()) / 3600


@dataclass(frozen=True)
class Plan:
    """The blocks for the days shown, and a verdict on every deadline."""

    days: list[date]
    blocks: list[Block]
    classes: list[Busy]
    """All the busy time in the days shown."""
    shortfalls: list[tuple[Task, float]]
    ways_out: WaysOut | None
    overdue: list[Task]
    overdue_hours: float
    cleared: date | None
    """The day by which the overdue work is done. None if there is no room for it."""
    small_and_waiting: list[Task]
    """The overdue tasks that take only minutes, and yet are not sure of a place today."""
    has_time_today: bool
    unestimated: list[Task]
    """Tasks with no hours, or with all their hours spent and still open. Those with no `assumed` are not counted."""
    assumed: Assumptions
    deadlines: list[Task]
    """The open tasks whose deadline is to come, soonest first."""
    exams: list[Task]
    """The same for exams. Of one that repeats, only the next."""
    worked_today: float
    study_times: str
    marked_free: Sequence[Busy] = ()
    """The events whose time counts as study time, since their calendar marks them "free"."""
    crunch: str = ""
    """What the coming deadlines need in order to fit, such as long days."""
    clashing_pins: Sequence[int] = ()
    """The ids of the pins that busy time has come to lie on. They stay, but their work is planned elsewhere too."""
    room: Sequence[Span] = ()
    """The study times and extra time that are not busy, at least up to the last deadline."""
    kept: Kept = field(default_factory=Kept)
    """Give this to the next plan, so that its blocks stay where they are."""
    warnings: Sequence[FeedWarning] = ()
    has_default_times: bool = False
    unlogged: Sequence[Block] = ()
    """The blocks that have begun, whole, until they are logged or skipped. Their work is still owed."""
    stand_ins: Sequence[Block] = ()
    """Those of `blocks` that hold the work of a running block. That is shown in their place."""

    def chief_sentence(self) -> str:
        """Return the sentence of the verdict that says whether it fits."""
        if self.shortfalls:
            short = show_hours(sum(hours for _, hours in self.shortfalls))
            return f"{'The coming deadlines do' if self.overdue else 'It does'} not fit: {short} short."
        if self.overdue:
            return "The coming deadlines fit."
        return "The work that is known fits." if self.warnings else "It fits."

    def verdict(self) -> str:
        """Say how far behind the user is, whether the coming deadlines fit, and what is assumed or not counted."""
        short = show_hours(sum(hours for _, hours in self.shortfalls))
        sentences = [self._behind(), self.chief_sentence()] if self.overdue else [self.chief_sentence()]
        if self.crunch:
            sentences.append(f"But it takes {self.crunch}.")
        if used_up := self.assumed.maybe_finished:
            names = ", ".join(first([shorten(task.label, 40) for task in used_up], 3))
            question = "Are they finished?" if used_up[1:] else "Is it finished?"
            sentences.append(f"That is only the extra time assumed for {names}, whose hours are used up. {question}")
        elif self.assumed.short:
            part = show_hours(self.assumed.short)
            sentences.append(f"{'All' if part == short else part} of that comes from assumed hours.")
        elif self.assumed.hours and not self.shortfalls:
            tasks = _with_no_estimate(self.assumed.tasks)
            sentences.append(f"That rests on {show_hours(self.assumed.hours)} assumed for {tasks}.")
        if self.warnings:
            sentences.append(f"Something may be missing: {count(len(self.warnings), 'warning')} about your calendars.")
        if not_counted := [task for task in self.unestimated if not task.assumed]:
            sentences.append(f"Not counted: {_with_no_estimate(not_counted)}.")
        if self.clashing_pins:
            pins = ", ".join(first([f"pin {number}" for number in self.clashing_pins], 5))
            sentences.append(f"Not counted, since you are now busy then: {pins}.")
        if self.marked_free:
            titles = dict.fromkeys(shorten(each.title, 40) for each in self.marked_free)
            sentences.append(
                f'Taken as study time: {count(len(self.marked_free), "event")} marked "free" '
                f"({', '.join(first(list(titles), 3))}). Add any that you attend as busy time."
            )
        return " ".join(sentences)

    @property
    def advice(self) -> tuple[Advice, ...]:
        """The next steps after the verdict."""
        asked = self.assumed.maybe_finished[:1]
        advice = [Advice(action, task.id) for task in asked for action in ("finished", "hours left")]
        advice += [Advice("unpin", number) for number in self.clashing_pins[:1]]
        return (*advice, Advice("busy")) if self.marked_free else tuple(advice)

    @property
    def wants_estimates(self) -> bool:
        """Whether to ask for estimates beside the verdict. Not if they would do nothing for a shortfall."""
        return bool(self.assumed.short and not self.assumed.maybe_finished if self.shortfalls else self.unestimated)

    @property
    def needs_a_look(self) -> bool:
        """Whether something is amiss even if the coming deadlines fit."""
        return bool(self.overdue or self.crunch or self.warnings or self.clashing_pins)

    def first_warnings(self, limit: int | None = 5) -> list[tuple[str, tuple[Advice, ...]]]:
        """List the warnings, each with what ends it."""
        lines = [(warning.text, warning.advice) for warning in self.warnings]
        if limit is None or len(lines) <= limit + 1:
            return lines
        return [*lines[:limit], (f"… and {len(lines) - limit:,} more.", (Advice("today"),))]

    def warning_lines(self, limit: int | None = 5) -> list[str]:
        """List the warnings as the terminal words them."""
        return [with_commands(text, advice) for text, advice in self.first_warnings(limit)]

    def shortage(self, limit: int) -> list[tuple[str, tuple[Advice, ...]]]:
        """List the deadlines that are short, and the ways out, each with its next step."""
        short = [
            f"Short by {show_hours(hours)}: {task.label}, {task.when}{' (hours assumed)' if task.assumed else ''}"
            for task, hours in self.shortfalls
        ]
        lines = filter(None, [*first(short, limit), self.assumed.caution])
        return [*((line, ()) for line in lines), *(self.ways_out.lines(limit) if self.ways_out else ())]

    def what_is_short(self, limit: int, worded: Callable[[str, list[Advice]], str] = with_commands) -> list[str]:
        """List the same as text."""
        return [worded(text, list(advice)) for text, advice in self.shortage(limit)]

    def remarks(self, limit: int, worded: Callable[[str, list[Advice]], str] = with_commands) -> list[str]:
        """List the deadlines that are short, the ways out, and the tasks that are overdue or have no estimate."""
        overdue = [f"Overdue: {task}" for task in self.overdue]
        unestimated = [
            f"Assumed {show_hours(task.assumed.left)} ({task.assumed.basis}): {task}"
            if task.assumed
            else f"{'Estimate used up' if task.hours else 'No estimate'}: {task}"
            for task in self.unestimated
        ]
        return [
            *self.what_is_short(limit, worded),
            *first(overdue, limit),
            *first(unestimated, limit),
            worded(f"Study times: {self.study_times}", [Advice("study times")] if self.has_default_times else []),
        ]

    def on(self, day: date) -> list[Block]:
        """Return one day's blocks."""
        return [block for block in self.blocks if block.start.date() == day]

    @property
    def earlier(self) -> list[Block]:
        """The blocks of earlier days that the student is asked about."""
        return [block for block in self.unlogged if block.start.date() < self.days[0] and block.state != "now"]

    @property
    def todays(self) -> list[Block]:
        """Today's blocks as the student knows them: those that have begun are whole."""
        blocks = [*self.unlogged, *self.on(self.days[0])]
        return sorted((each for each in blocks if each not in (*self.earlier, *self.stand_ins)), key=lambda b: b.start)

    def load(self, day: date) -> float:
        """Return a day's hours. Today's include those that are worked already."""
        return sum(block.hours for block in self.on(day)) + (self.worked_today if day == self.days[0] else 0)

    def public(self) -> dict[str, Any]:
        """Return the plan as `plan --json` prints it."""

        def times(item: Block | Busy) -> dict[str, str]:
            return {"start": item.start.isoformat(), "end": item.end.isoformat()}

        def about(task: Task) -> dict[str, Any]:
            return {
                "task_id": task.id,
                "title": task.title,
                "course": task.course,
                "due": task.due and task.due.isoformat(),
            }

        ways = self.ways_out and {
            "drop": [about(task) for task in self.ways_out.drop],
            "more_time": [
                {"hours": round(hours, 4), "by": by.isoformat(), "after": after and after.isoformat()}
                for hours, by, after in self.ways_out.more_time
            ],
            "also": [{"start": start.isoformat(), "end": end.isoformat()} for start, end in self.ways_out.also],
            "lift_the_limit": self.ways_out.lift_the_limit,
            "is_too_late": self.ways_out.is_too_late,
            "postpone": [about(task) for task in self.ways_out.postpone],
            "drop_then": [about(task) for task in self.ways_out.drop_then],
        }
        return {
            "fits": not self.shortfalls,
            "verdict": self.verdict(),
            "study_times": self.study_times,
            "blocks": [
                about(block.task)
                | times(block)
                | {"hours": round(block.hours, 4), "pinned": bool(block.pin), "assumed": block.assumed}
                for block in self.blocks
            ],
            "unlogged": [
                about(block.task) | times(block) | {"hours": round(block.hours, 4), "pinned": bool(block.pin)}
                for block in self.unlogged
            ],
            "classes": [times(busy) | {"title": busy.title, "kind": busy.kind} for busy in self.classes],
            "shortfalls": [about(task) | {"short_hours": round(hours, 4)} for task, hours in self.shortfalls],
            "ways_out": ways,
            "overdue": [task.public() for task in self.overdue],
            "overdue_hours": round(self.overdue_hours, 4),
            "overdue_cleared": self.cleared and self.cleared.isoformat(),
            "unestimated": [task.public() for task in self.unestimated],
            "assumed_hours": round(self.assumed.hours, 4),
            "assumed_short_hours": round(self.assumed.short, 4),
            "worked_today": self.worked_today,
        }

    def _behind(self) -> str:
        tasks = count(len(self.overdue), "task")
        if not self.overdue_hours:
            return f"Overdue: {tasks}."
        ending = f"cleared by {show_due(self.cleared)}" if self.cleared else "with no room to clear it"
        told = f"{show_hours(self.overdue_hours)} of work is overdue ({tasks}), {ending}."
        if self.small_and_waiting:
            names = ", ".join(first([shorten(task.label, 40) for task in self.small_and_waiting], 2))
            why = "the study time that is left is too short, or needed for more pressing work"
            told += f" Not today: {names}, since {why if self.has_time_today else 'no study time is left'}."
        return told


def _with_no_estimate(tasks: Sequence[Task]) -> str:
    return f"{count(len(tasks), 'task')} with no estimate{' left' if any(task.hours for task in tasks) else ''}"


def agenda(plan: Plan, day: date) -> list[Block | Busy]:
    """Return a day's blocks and busy time, in order. Busy time that runs over several days is cut to this one."""
    busy = []
    for each in plan.classes:
        dawn, dusk = (datetime.combine(day + timedelta(n), time(), each.start.tzinfo) for n in (0, 1))
        if each.start < dusk and each.end > dawn:
            busy.append(each._replace(start=max(each.start, dawn), end=min(each.end, dusk)))
    items: list[Block | Busy] = [*plan.on(day), *busy]
    return sorted(items, key=lambda item: item.start)


def the_day_as_it_went(plan: Plan) -> list[Block | Busy]:
    """Return today's agenda, with the blocks that have begun and are not logged."""
    items: list[Block | Busy] = [*plan.todays, *(each for each in agenda(plan, plan.days[0]) if isinstance(each, Busy))]
    return sorted(items, key=lambda item: item.start)


def todays_hours(plan: Plan) -> str:
    """Write "2 h to do, 1.5 h not logged, 1 h worked"."""
    passed = sum(block.hours for block in plan.todays if block.state == "not logged")
    planned = sum(block.hours for block in plan.todays if block.state != "not logged")
    parts = [f"{show_hours(planned)} to do" if planned else "No more work planned"]
    parts += [f"{show_hours(passed)} not logged"] if passed else []
    parts += [f"{show_hours(plan.worked_today)} worked"] if plan.worked_today else []
    return ", ".join(parts)


def earlier_lines(plan: Plan) -> list[str]:
    """Write each block that is asked about, as "Fri 25 Dec  16:00-17:30  #3 Essay"."""
    return [
        f"{block.start:%a} {block.start.day} {block.start:%b}".ljust(12) + show_item(block._replace(state=""))
        for block in plan.earlier
    ]


def how_to_log(plan: Plan) -> list[Advice]:
    """Return what closes the blocks of earlier days, and what closes today's."""
    has_begun = any(block.state for block in plan.todays)
    return [
        Advice(action) for action, holds in (("earlier blocks", plan.earlier), ("begun blocks", has_begun)) if holds
    ]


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


def show_times(start: datetime, end: datetime) -> str:
    """Write "Fri 1 Jan 2027 16:00-17:30"."""
    return f"{show_due(start)}-{end:%H:%M}" if end - start < timedelta(1) else f"{show_due(start)} to {show_due(end)}"


def show_item(item: Block | Busy) -> str:
    """Write "16:00-17:30  #3 Essay · HIST 200"."""
    is_all_day = item.start.time() == item.end.time() == time()
    times = "all day" if is_all_day else f"{item.start:%H:%M}-{item.end:%H:%M}"
    if isinstance(item, Busy):
        return times.ljust(13) + one_line(f"{item.title} ({item.kind}){item.place and ' · ' + shorten(item.place, 40)}")
    what = f"Revise for {item.task.label}" if item.task.kind == "exam" else item.task.label
    marks = "hours assumed" if item.assumed else "", f"pin {item.pin}" if item.pin else "", item.state
    return times.ljust(13) + one_line(" · ".join(filter(None, (what, item.task.course, *marks))))


def sections(plan: Plan, limit: int) -> dict[str, list[str]]:
    """Return the lines under each heading of today's screen. A heading with none is left out."""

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
        todays_hours(plan): [show_item(item) for item in the_day_as_it_went(plan)] or ["Nothing is on today."],
        "Did you do these?": earlier_lines(plan),
        "Overdue": dated(plan.overdue),
        "Due": dated(due_soon(plan)),
        "Exams": dated(plan.exams),
    }
    return {title: lines for title, lines in found.items() if lines}


def in_words(plan: Plan) -> str:
    """Return a plan for a model: the verdict, today in full, and each later day's blocks and classes."""
    today = [
        f"{heading}: {'; '.join(map(one_line, lines))}"
        for heading, lines in sections(plan, 10).items()
        if heading != "Overdue"
    ]
    later = []
    for day in plan.days[1:]:
        if items := [" ".join(show_item(item).split()) for item in agenda(plan, day)]:
            later.append(f"{show_due(day)}, {show_hours(plan.load(day))} of study: {'; '.join(items)}")
    verdict = with_tools(plan.verdict(), plan.advice)
    today += [advice.for_the_model() for advice in how_to_log(plan)]
    return "\n".join([verdict, f"Today, {today[0]}", *today[1:], *first(later, 31), *plan.remarks(10, with_tools)])
