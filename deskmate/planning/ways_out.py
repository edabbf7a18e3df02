"""Ways to make a week fit that does not. Each has been tried on the same free time as the verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from deskmate.advice import Advice
from deskmate.planning.availability import DAY, Span, to_minute
from deskmate.planning.capacity import Capacity, Day
from deskmate.planning.spare_time import times_that_would_do
from deskmate.planning.work import Work
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Due, Task, due_instant, show_due, show_hours
from deskmate.text import count, first

MOST_TIMES_NAMED = 8
"""More do not fit in one phrase for `--also`, and call for wider study times."""


class MoreTime(NamedTuple):
    """Hours to find on top of the study times, by a deadline, and not before a start."""

    hours: float
    by: Due
    after: Due | None

    def __str__(self) -> str:
        when = f"between {show_due(self.after)} and" if self.after else "by"
        return f"{show_hours(self.hours)} more {when} {show_due(self.by)}"


@dataclass(frozen=True)
class WaysOut:
    """Any one of these makes every coming deadline fit."""

    drop: list[Task]
    more_time: list[MoreTime]
    lift_the_limit: bool
    """Whether it would fit with no limit on the hours of a day."""
    is_too_late: bool = False
    """Whether the clock itself has too few hours left for `more_time`."""
    postpone: Sequence[Task] = ()
    """Steps that make room if they give up the dates that the student set for them."""
    drop_then: Sequence[Task] = ()
    """What must still go if those steps may take until their parent's deadline."""
    drop_is_a_choice: bool = True
    """False if no task in `drop` would fit even by itself. To name them would only repeat what is short."""
    also: Sequence[tuple[datetime, datetime]] = ()
    """Actual times for `more_time`. Empty if the waking hours, or the daily limit, leave no room for it."""

    @property
    def times(self) -> list[str]:
        """`also`, in words that are read back as the same times."""
        return [f"{show_due(start)}-{end:%H:%M}" for start, end in self.also]

    @property
    def missing(self) -> str:
        """`more_time` in words."""
        total = f" ({show_hours(sum(each.hours for each in self.more_time))} in all)" if len(self.more_time) > 1 else ""
        return "; ".join(first([str(each) for each in self.more_time], 3)) + total

    @property
    def in_order(self) -> list[str]:
        """The ways that work, the least harmful first. "Ask" is for a later deadline, when no time can be found."""
        works = {
            "postpone": self.postpone and not self.drop_then,
            "also": self.also,
            "lift": self.lift_the_limit,
            "ask": not (self.also or self.lift_the_limit or (self.postpone and not self.drop_then)),
            "postpone and drop": self.postpone and self.drop_then,
            "drop": self.drop,
        }
        return [way for way in works if works[way]]

    @property
    def why_no_times(self) -> str:
        """What to say for the way "ask"."""
        if self.is_too_late:
            return f"It would take {self.missing}, which is more than the clock has left. Ask for a later deadline."
        return (
            f"It would take {self.missing}, and your days have no room for that. "
            "Free some busy time, raise any daily limit, or ask for a later deadline."
        )

    def lines(self, limit: int) -> list[tuple[str, tuple[Advice, ...]]]:
        """Return a sentence for each way, with its next step."""

        def named(tasks: Sequence[Task]) -> str:
            return ", ".join(first([task.label for task in tasks], limit))

        postpone = f"if these steps could take until their parent is due: {named(self.postpone)}"
        also, advice = f"if you also studied {', '.join(self.times)}", Advice("also", ", ".join(self.times))
        if len(self.also) > MOST_TIMES_NAMED:
            also, advice = f"with {self.missing}, in {count(len(self.also), 'extra sitting')}", Advice("study times")
        conditions = {
            "postpone": postpone,
            "also": also,
            "lift": "with no limit on the hours a day",
            "postpone and drop": f"{postpone}; and without {named(self.drop_then)}",
            "drop": f"if you dropped {named(self.drop)} to make room for the rest",
        }
        lines: list[tuple[str, tuple[Advice, ...]]] = []
        for way in self.in_order:
            if way == "ask":
                lines.append((self.why_no_times, ()))
            elif way != "drop" or self.drop_is_a_choice:
                sentence = f"{'Or it' if lines else 'It'} would fit {conditions[way]}."
                lines.append((sentence, {"also": (advice,), "lift": (Advice("no limit"),)}.get(way, ())))
        return lines


def ways_out(
    work: Sequence[Work],
    days: Sequence[Day],
    unlimited: Sequence[Day],
    now: datetime,
    steps: Steps,
    taken: Sequence[Span],
    max_hours: float | None,
) -> WaysOut:
    """Find the ways for work that comes in order of importance. `taken` is the busy and the pinned time."""
    cuts = [moment for each in work for moment in (each.start, each.end)]
    by_deadline = sorted(work, key=lambda each: each.end)
    lift_the_limit = False
    if list(days) != list(unlimited):
        lift_the_limit = Capacity(unlimited, cuts).place_all_or_none(
            [(each.job(), each.minutes) for each in by_deadline]
        )
    more_time = _more_time(by_deadline, Capacity(days, cuts), now)
    drop = _to_drop(work, Capacity(days, cuts))
    is_too_late = _is_too_late(by_deadline, now)
    postpone, drop_then = _to_postpone(work, drop, days, now, steps)
    drop_is_a_choice = _one_fits_alone(work, drop, Capacity(days, cuts))
    # Time after the last short deadline can still help, by taking other work off a day that is at its limit.
    by = to_minute(due_instant(more_time[-1].by, now.tzinfo)) + 7 * DAY
    spans = [] if is_too_late else times_that_would_do(by_deadline, days, taken, max_hours, now, by)
    also = [
        (datetime.fromtimestamp(start * 60, now.tzinfo), datetime.fromtimestamp(end * 60, now.tzinfo))
        for start, end in spans
    ]
    return WaysOut(drop, more_time, lift_the_limit, is_too_late, postpone, drop_then, drop_is_a_choice, also)


def with_dates_of_their_own(task: Task, steps: Steps) -> list[Task]:
    """Return the task and the steps above it, up to the first whose deadline is not the student's to move."""
    below_the_top = [task, *steps.parents(task)][:-1]
    return list(
        takewhile(lambda step: not (step.kind == "exam" or step.repeat or step.weight or step.source), below_the_top)
    )


def _to_postpone(
    work: Sequence[Work], drop: Sequence[Task], days: Sequence[Day], now: datetime, steps: Steps
) -> tuple[list[Task], list[Task]]:
    """Nobody drops real work for the date of a draft. Return the steps to put off, and what must go even then."""
    relaxed = [replace(each, end=_real_deadline(each, steps, now, days[-1].end)) for each in work]
    if relaxed == list(work):
        return [], []
    cuts = [moment for each in (*work, *relaxed) for moment in (each.start, each.end)]
    still = _to_drop(relaxed, Capacity(days, cuts))
    dropped = {task.id for task in still}
    if all(task.id in dropped for task in drop):
        return [], []
    capacity = Capacity(days, cuts)
    placed = [(each, late.job()) for each, late in zip(work, relaxed, strict=True) if each.family.id not in dropped]
    for each, job in placed:
        capacity.place(job, each.minutes)
    placed.sort(key=lambda pair: pair[0].end)  # Each step gets its date back if it can, the soonest first.
    for each, job in placed:
        if each.end < job.end:
            capacity.move(job, job.start, each.end, job.minutes)
    return [each.task for each, job in placed if each.end < job.end], still


def _real_deadline(work: Work, steps: Steps, now: datetime, horizon: int) -> int:
    """Return when the work would be due without the dates that the student gave to steps."""
    movable = with_dates_of_their_own(work.task, steps)
    if not movable or any(parent.repeat for parent in steps.parents(work.task)):
        return work.end
    last = steps.within_parents(steps.parents(movable[-1])[0], now.tzinfo).last_moment(now.tzinfo)
    return max(work.end, min(to_minute(last), horizon)) if last else work.end


def _is_too_late(by_deadline: Sequence[Work], now: datetime) -> bool:
    """Whether some deadline would be missed even by working day and night."""
    owed, minute = 0, to_minute(now)
    for each in by_deadline:
        owed += each.minutes
        if owed > each.end - minute or each.minutes > each.end - each.start:
            return True
    return False


def _to_drop(work: Sequence[Work], capacity: Capacity) -> list[Task]:
    """Keep each task, with its steps and repeats, that fits beside the more important ones."""
    return [family[0].family for family in _families(work).values() if not _place(family, capacity)]


def _one_fits_alone(work: Sequence[Work], tasks: Sequence[Task], empty: Capacity) -> bool:
    families = _families(work)
    return any(_place(families[task.id], empty) for task in tasks)


def _families(work: Sequence[Work]) -> dict[int, list[Work]]:
    families: dict[int, list[Work]] = defaultdict(list)
    for each in work:
        families[each.family.id].append(each)
    return families


def _place(family: Sequence[Work], capacity: Capacity) -> bool:
    return capacity.place_all_or_none([(each.job(), each.minutes) for each in family])


def _more_time(by_deadline: Sequence[Work], capacity: Capacity, now: datetime) -> list[MoreTime]:
    """Serving the earliest deadlines first leaves the missing hours as late as they can be."""
    missing: dict[tuple[Due, Due | None], int] = defaultdict(int)
    for each in by_deadline:
        short = each.minutes - capacity.place(each.job(), each.minutes)
        by = each.task.last_moment(now.tzinfo) if each.task.kind == "exam" else each.task.due
        if short and by:
            missing[by, each.task.start if each.start * 60 > now.timestamp() else None] += short
    return [MoreTime(minutes / 60, by, after) for (by, after), minutes in missing.items()]
