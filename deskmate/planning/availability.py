"""When the user can study: "weekdays 4 to 9 pm, Saturday morning"."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import groupby

from deskmate.language.clocks import DAY as DAY
from deskmate.language.clocks import Span as Span
from deskmate.language.clocks import show_span
from deskmate.language.study_times import parse_week
from deskmate.language.words import WEEKDAYS

DEFAULT = "weekdays 4 to 9 pm, weekends 10 am to 4 pm"


@dataclass(frozen=True)
class Availability:
    """For each weekday from Monday, the wall-clock spans that are open. A span may run past midnight."""

    week: tuple[tuple[Span, ...], ...]
    max_hours: float | None = None
    """The most work in one day. It is a hard limit."""
    days_early: int = 0
    """How long before its deadline work is best finished. That gives way when it must."""

    def __str__(self) -> str:
        runs = []
        for spans, group in groupby(range(7), key=self.week.__getitem__):
            days = [WEEKDAYS[day][:3].title() for day in group]
            times = " and ".join(show_span(*span) for span in spans)
            runs += [f"{days[0] if len(days) == 1 else f'{days[0]}-{days[-1]}'} {times}"] if spans else []
        return ", ".join(runs)

    def spans(self, first: date, last: date, zone: tzinfo | None) -> list[Span]:
        """Return the open time on those days in minutes since 1970, which clock changes do not disturb."""
        midnights = (datetime.combine(first + timedelta(n), time(), zone) for n in range((last - first).days + 1))
        return merged(
            (to_minute(midnight + timedelta(minutes=start)), to_minute(midnight + timedelta(minutes=end)))
            for midnight in midnights
            for start, end in self.week[midnight.weekday()]
        )


def parse_availability(text: str) -> Availability:
    """Read study times such as the default ones."""
    return Availability(tuple(tuple(merged(spans)) for spans in parse_week(text)))


def to_minute(moment: datetime) -> int:
    """Return the minutes since 1970."""
    return int(moment.timestamp() // 60)


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the same time as sorted spans that do not touch."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


def without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """Return the part of sorted `spans` that no hole covers."""
    result, pending = [], merged(holes)[::-1]
    for start, end in spans:
        while pending and pending[-1][0] < end:
            result.append((start, pending[-1][0]))
            start = max(start, pending[-1][1])
            if pending[-1][1] > end:
                break
            pending.pop()
        result.append((start, end))
    return merged(result)
