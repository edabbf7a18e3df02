"""What an event that takes time is: a class, a deadline, or something that only the student can tell."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta, tzinfo
from typing import Any, Literal

from deskmate.imports import titles
from deskmate.imports.ical import lasts, local, text_of
from deskmate.imports.series import is_endless
from deskmate.text import fold

LONGEST_SITTING = timedelta(hours=8)
_USUAL_LENGTH = timedelta(hours=1)
"""What a calendar app gives a new event, so it says nothing about the event."""
_LONGEST_MARKER = timedelta(hours=3)
"""Up to this length, a deadline's event only marks its moment. A longer one is the time for handing in."""
_MANY = 3


class Lengths:
    """Judges the events of one calendar, since a class is known by the others that are like it."""

    def __init__(self, events: Iterable[Any], repeating: Collection[str], zone: tzinfo | None) -> None:
        self._repeating, self._zone = repeating, zone
        self._alike = Counter(sign for event in events if lasts(event) for sign in self._signs(event))

    def kind(self, event: Any, title: str) -> Literal["class", "work", "unknown"]:
        """Judge an event that takes time."""
        if titles.is_exam(title):
            return "class" if is_endless(event) else "work"
        if titles.names_a_deadline(title) or titles.is_opening(title):
            return "work"
        length = event.end - event.start
        is_short_or_long = length <= _USUAL_LENGTH or length > LONGEST_SITTING
        if self._is_last_thing(event.start) or (self._is_last_thing(event.end) and is_short_or_long):
            return "work"
        if self._is_a_class(event, title):
            return "class"
        starts_as_due = event.start.minute == 59 and length <= _USUAL_LENGTH
        ends_as_due = event.end.minute == 59 and (event.end.second or titles.names_work(title))
        return "work" if starts_as_due or ends_as_due else "unknown"

    def times(self, event: Any, title: str) -> dict[str, datetime]:
        """Return the end of an event that is its deadline, and any start. In doubt it is the earlier end."""
        start, end, length = event.start, event.end, event.end - event.start
        if length > timedelta(1) or (length > LONGEST_SITTING and titles.is_exam(title)):
            return {"start": start, "due": end}
        if length <= timedelta(0) or (self._is_last_thing(start) and length <= LONGEST_SITTING):
            return {"due": start}
        closes_at_its_end = self._is_last_thing(end) or (end.minute == 59 != start.minute) or length > LONGEST_SITTING
        if titles.names_a_deadline(title):
            closes_at_its_end |= length > _LONGEST_MARKER or self._is_last_thing(end - timedelta(seconds=1))
        return {"due": end if closes_at_its_end else start}

    def _is_a_class(self, event: Any, title: str) -> bool:
        if not (7 <= local(event.end, self._zone).hour < 23 or _is_attended(event)):
            return False  # A time for handing in closes round midnight.
        if event.end - event.start > timedelta(hours=12):
            return False
        comes_often = event.get("UID") in self._repeating or any(
            self._alike[sign] >= _MANY for sign in self._signs(event)
        )
        return titles.is_a_class(title) or (comes_often and (_is_attended(event) or not titles.names_work(title)))

    def _signs(self, event: Any) -> list[tuple[object, ...]]:
        """Return what the classes of one course share: a title, one with a number, or a weekly slot."""
        title, start = fold(text_of(event, "SUMMARY")), local(event.start, self._zone)
        signs: list[tuple[object, ...]] = [(title,), (re.sub(r"\d+", "", title), start.time())]
        if _is_attended(event) and not titles.names_work(title):
            signs.append((start.weekday(), start.time(), event.end - event.start, text_of(event, "LOCATION")))
        return signs

    def _is_last_thing(self, moment: datetime) -> bool:
        """Whether it is just before midnight, by the calendar's clock or by the student's."""
        clocks = [local(moment, self._zone), *([] if moment.tzname() == "UTC" else [moment])]
        return any(clock.hour == 23 and clock.minute >= 55 for clock in clocks)


def _is_attended(event: Any) -> bool:
    """Whether it has a place, or a length that someone chose."""
    has_a_chosen_length = _USUAL_LENGTH < event.end - event.start <= LONGEST_SITTING
    return bool(text_of(event, "LOCATION") or (has_a_chosen_length and event.end.minute != 59))
