"""When the user can study: "weekdays 4 to 9 pm, Saturday morning"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import groupby

from deskmate.errors import InvalidInput
from deskmate.study.language.words import WEEKDAY, WEEKDAYS, weekdays_in, with_digits
from deskmate.text import fold, shorten

DEFAULT = "weekdays 4 to 9 pm, weekends 10 am to 4 pm"
DAY = 24 * 60

Span = tuple[int, int]
"""A start and an end, in minutes."""

_PARTS = {"morning": (9, 12), "afternoon": (13, 17), "evening": (18, 21), "night": (19, 22), "all day": (9, 18)}
_CLOCK = r"(\d\d?)(?:[:.h](\d\d))? ?(?:([ap])m?\b)?"
_RANGE = rf"{WEEKDAY}s?(?: ?(?:-|to|through|thru) ?{WEEKDAY}s?)?"
_DAYS = rf"(?>(?:{_RANGE}|(?:week|work) ?days?|weekends?|every ?day|daily)\b)"  # Atomic: "tues" is read one way only.
_DAY_LIST = rf"{_DAYS}(?:(?:,? (?:and|or) |, ?| ?[/&] ?| ){_DAYS})*"
_TOKEN = re.compile(
    rf"(?P<off>(?:except|but not|not|no|never)(?: on)? {_DAY_LIST}|{_DAY_LIST} off)"
    rf"|(?P<days>{_DAY_LIST})"
    rf"|(?P<times>(?:(?P<part>{'|'.join(_PARTS)})s? (?:from )?)?(?P<clocks>{_CLOCK} ?(?:-|to|until|till) ?{_CLOCK}))"
    rf"|(?P<named>{'|'.join(_PARTS)})s?"
    r"|(?:[\s,;:.&]|(?:and|on|from|in|the|every|plus|also|at|i can study|i am free)\b)+"
)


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
            times = " and ".join(f"{_show(start)}-{_show(end)}" for start, end in spans)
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
    """Read days with their times, in either order. Times with no days are for every day."""
    try:
        week = _read(list(_tokens(text)))
    except InvalidInput as reason:
        raise InvalidInput(
            f'The study times "{shorten(text, 80)}" are unclear: {reason}. '
            'Write them like "weekdays 4 to 9 pm, Saturday morning".'
        ) from None
    return Availability(tuple(tuple(merged(spans)) for spans in week))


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


def _tokens(text: str) -> Iterator[re.Match[str]]:
    if len(text) > 1_000:
        raise InvalidInput("they are over 1,000 characters")
    text = (
        with_digits(re.sub(r"([ap])\.m\.?", r"\1m", fold(text)))
        .replace("–", "-")
        .replace("weeknight", "weekday evening")
    )
    text = re.sub(r"between (\S+(?: [ap]m)?) and ", r"\1 to ", text.replace("midnight", "12am"))
    text = re.sub(r"\b(noon|midday)", "12pm", text)
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if not token:
            raise InvalidInput(f'"{text[position:][:20]}" is neither a day nor a span of time')
        position = token.end()
        if token["off"] and re.match(rf" (\w+ ){{0,2}}?(\d|{'|'.join(_PARTS)})", text[position:]):
            raise InvalidInput("an exception can only be whole days, so give that day's own times instead")
        if token.lastgroup:
            yield token


def _read(tokens: list[re.Match[str]]) -> list[list[Span]]:
    week: list[list[Span]] = [[] for _ in range(7)]
    clauses: list[tuple[set[int], list[Span]]] = []
    days_first = next((bool(token["days"]) for token in tokens if not token["off"]), True)
    for token in tokens:
        if token["off"]:
            for days, _ in clauses:
                days -= weekdays_in(token["off"])
            continue
        # A clause ends when the kind of token that opened it comes round again.
        if not clauses or (bool(token["days"]) == days_first and clauses[-1][1 if days_first else 0]):
            clauses.append((set(), []))
        if token["days"]:
            clauses[-1][0].update(weekdays_in(token["days"]) or range(7))
        else:
            clauses[-1][1].append(_span(token))
    for days, spans in clauses:
        if not spans:
            raise InvalidInput("some days have no times")
        for day in days if any(token["days"] for token in tokens) else set(range(7)) - _days_off(tokens):
            week[day] += spans
    if not any(week):
        raise InvalidInput("they leave no time at all")
    return week


def _days_off(tokens: list[re.Match[str]]) -> set[int]:
    return weekdays_in(" , ".join(token["off"] or "" for token in tokens))


def _span(token: re.Match[str]) -> Span:
    if token["named"]:
        return _PARTS[token["named"]][0] * 60, _PARTS[token["named"]][1] * 60
    clocks = re.findall(_CLOCK, token["clocks"])
    if any(int(hour) > 24 or int(minute or 0) > 59 for hour, minute, _ in clocks):
        raise InvalidInput("a time does not exist")
    starts, ends = (_readings(*clock) for clock in clocks)
    if not any(half for _, _, half in clocks) and len(starts) != len(ends):  # One end is on the 24-hour clock.
        starts, ends = ([int(hour) % 24 * 60 + int(minute or 0)] for hour, minute, _ in clocks)
    spans = sorted(((start, start + ((end - start) % DAY or DAY)) for start in starts for end in ends), key=_length)
    spans = [span for span in spans if _length(span) == _length(spans[0])]
    if len(spans) == 1:
        return spans[0]
    early, late = spans  # The same hours before and after noon.
    if token["part"]:
        return early if token["part"] == "morning" else late
    if early[0] < 7 * 60:
        return late
    if early[1] < 12 * 60 and not all(minute for _, minute, _ in clocks):
        raise InvalidInput(f"{token['clocks'].strip()} could be am or pm")
    return early


def _readings(hour: str, minute: str, half: str) -> list[int]:
    if int(hour) > 12 or (hour.startswith("0") and not half):
        return [int(hour) % 24 * 60 + int(minute or 0)]
    morning = int(hour) % 12 * 60 + int(minute or 0)
    return {"a": [morning], "p": [morning + 720], "": [morning, morning + 720]}[half]


def _length(span: Span) -> int:
    return span[1] - span[0]


def _show(minutes: int) -> str:
    return f"{minutes // 60 if minutes <= DAY else minutes // 60 - 24:02}:{minutes % 60:02}"
