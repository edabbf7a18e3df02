"""Time that is taken: a shift or a trip as it is stored, and each single time of it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, Literal, NamedTuple

from deskmate.language.clocks import DAY, show_span
from deskmate.language.words import WEEKDAYS
from deskmate.tasks.task import show_due

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)


@dataclass(frozen=True)
class BusyTime:
    """It begins on each of its weekdays from `first` to `last`, and keeps to the wall clock."""

    title: str
    first: date
    last: date | None
    start: int
    end: int
    """Both are minutes from the midnight before it begins, so a trip ends after several days' worth."""
    weekdays: tuple[int, ...] = EVERY_DAY
    weeks: int = 1
    """2 is every other week, counted from `first`."""

    def __str__(self) -> str:
        return f"{self.title} · {self.when}"

    @property
    def when(self) -> str:
        """Its days and times, in full."""
        days, minutes = divmod(self.end, DAY)
        if self.start == minutes == 0:
            times = "all day" if days == 1 else f"{days} whole days"
        else:
            later = "" if self.end <= DAY else " the next day" if days == 1 else f" {days} days later"
            times = show_span(self.start, self.end if self.end <= DAY else minutes) + later
        if self.first != self.last:
            names = ", ".join(WEEKDAYS[day][:3].title() for day in self.weekdays)
            names = "day" if self.weekdays == EVERY_DAY else names
            rule = f"every {names}" if self.weeks == 1 else f"every {self.weeks} weeks on {names}"
            ending = f" until {show_due(self.last)}" if self.last else ", with no end"
            return f"{rule}, {times}, from {show_due(self.first)}{ending}"
        start, end = self.on(self.first, None)
        if self.end <= DAY:
            return f"{show_due(self.first)}, {times}"
        if self.start == minutes == 0:
            return f"{show_due(self.first)} to {show_due(end.date() - timedelta(1))}, {times}"
        return f"{show_due(start)} to {show_due(end)}"

    def on(self, day: date, zone: tzinfo | None) -> tuple[datetime, datetime]:
        """Return its start and end when it begins on that day."""
        midnight = datetime.combine(day, time(), zone)
        return midnight + timedelta(minutes=self.start), midnight + timedelta(minutes=self.end)

    def between(self, start: datetime, end: datetime) -> Iterator[tuple[datetime, datetime]]:
        """Yield each of its times that overlaps that period."""
        day = max(self.first, start.date() - timedelta(self.end // DAY))
        while day <= min(self.last or date.max, end.date()):
            if day.weekday() in self.weekdays and (day - self.first).days // 7 % self.weeks == 0:
                begins, ends = self.on(day, start.tzinfo)
                if begins < end and ends > start:
                    yield begins, ends
            day += timedelta(1)

    def is_over(self, now: datetime) -> bool:
        """Whether its last time has passed."""
        return self.last is not None and self.on(self.last, now.tzinfo)[1] <= now

    def stored(self) -> dict[str, Any]:
        """Return it as JSON."""
        return asdict(self) | {"first": str(self.first), "last": self.last and str(self.last)}

    @classmethod
    def from_stored(cls, row: dict[str, Any]) -> "BusyTime":
        """Read what `stored` wrote."""
        first, last = date.fromisoformat(row["first"]), row["last"] and date.fromisoformat(row["last"])
        return cls(row["title"], first, last, row["start"], row["end"], tuple(row["weekdays"]), row["weeks"])


class Busy(NamedTuple):
    """Time that is taken: a class, a shift, a trip, or an exam."""

    start: datetime
    end: datetime
    title: str
    kind: Literal["class", "busy", "exam", "free"] = "class"
    """A class comes from a calendar, and other busy time from the user's words. One marked "free" takes no time."""
    place: str = ""
