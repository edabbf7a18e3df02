"""Times on the wall clock, and quiet hours. Instants are in UTC, where an hour is never missing or doubled."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

_JUST_BEFORE = timedelta(minutes=5)


def on_the_clock(day: date, clock: time, zone: tzinfo | None) -> datetime:
    """Return when the clocks show that time. A doubled time is its first, and a skipped 02:30 is 03:30."""
    return datetime.combine(day, clock, zone).astimezone(UTC)


@dataclass(frozen=True)
class QuietHours:
    """The part of each day in which the user wants no reminder. It may run over midnight."""

    start: time
    end: time

    def holds(self, clock: time) -> bool:
        """Whether a time of day is quiet."""
        if self.start < self.end:
            return self.start <= clock < self.end
        return clock >= self.start or clock < self.end

    def moved(self, moment: datetime, zone: tzinfo | None, deadline: datetime | None = None) -> datetime:
        """Move a quiet moment to the end of the quiet or, if the deadline has come by then, to before its start."""
        today = moment.astimezone(zone).date()
        for day in (today - timedelta(1), today):
            start = on_the_clock(day, self.start, zone)
            end = on_the_clock(day + timedelta(1) if self.end < self.start else day, self.end, zone)
            if start <= moment < end:
                return start - _JUST_BEFORE if deadline and deadline <= end else end
        return moment

    def __str__(self) -> str:
        return f"{self.start:%H:%M} to {self.end:%H:%M}"
