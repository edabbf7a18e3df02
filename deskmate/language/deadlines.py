"""Reads a phrase that is all about one deadline, one slot or one repeat: "friday at 5pm", "10 Feb 14:00-16:00".

What is unclear is refused, with a question.
"""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from deskmate.language.clocks import Clock, Hours, time_of
from deskmate.language.days import Days, coming, one_day
from deskmate.language.lengths import Length
from deskmate.language.repeats import Repeat
from deskmate.language.rules import DateOrder as DateOrder
from deskmate.language.rules import Unclear, match
from deskmate.language.sentence import A_DAY, Sentence, explained, value_of
from deskmate.language.tokens import Token
from deskmate.tasks.task import MAX_REPEAT, YEARS, Due, due_day, due_instant
from deskmate.text import fold, shorten

MAX_LENGTH = 200
LONGEST_HOURS = 12

EXACT = "YYYY-MM-DD HH:MM"
EXACT_REPEAT = "every N weeks on Mon until YYYY-MM-DD"

_DASHED_DATE = re.compile(r"(?<![\w:./-])(\d\d?)-(\d\d?)(?![\w:./-]| [a-z])")
"""Where there can be no slot, "25-12" is a date."""
_FILLER = "EDGE|due|on|by|before|until|for|at|about|from|the|of|in|,|--|-|(|)|.|!|?|:"
_FIELDS = {"DAY": "day", "WEEKDAY": "day", "PERIOD": "day", "CLOCK": "time", "HOURS": "time", "PART": "part"}
FIELDS = _FIELDS | {"SOON": "time", "STAMP": "time", "LENGTH": "length"}
"""Which part of a moment each kind of phrase gives."""


@dataclass(frozen=True)
class When:
    """What some phrases say of one moment. Any part may be missing."""

    day: date | None = None
    time: Clock | Hours | datetime | None = None
    part: str = ""
    length: Length | None = None

    @classmethod
    def of(cls, tokens: Iterable[Token], now: datetime) -> "When":
        """Put phrases together. Any other word is refused, and so is a second day or time."""
        values: dict[str, Any] = {}
        for token in (token for token in tokens if not token.is_a(_FILLER)):
            value, field = _value(token, now), FIELDS.get(token.kind)
            if not field:
                raise Unclear("it does not name one day")
            if values.setdefault(field, value) != value:
                raise Unclear(f"it names more than one {field}")
        when = cls(**values)
        lacks_a_start = when.length and not (when.length.is_short and isinstance(when.time, Clock))
        if not values or lacks_a_start or (when.day and isinstance(when.time, datetime)):
            raise Unclear("it does not name one day")
        return when

    def deadline(self, now: datetime) -> tuple[Due, datetime | None]:
        """Return a deadline and None, or the two ends of a slot. A time with no day is the next such time."""
        said = Clock(9, 0, "am") if not self.time and self.part == "morning" else self.time
        if isinstance(said, Hours):
            start, end = said.readings(self.part)[0]
            begins = self._at(start, now, said.first)
            return _slot(begins, begins + timedelta(minutes=end - start))
        moment = self._at(said.minutes(self.part), now, said) if isinstance(said, Clock) else said
        due = moment or self.day or now.date()
        if self.length and isinstance(due, datetime):
            return _slot(due, end_after(due, timedelta(minutes=round(self.length.minutes))))
        return _in_range(due), None

    def _at(self, minutes: int, now: datetime, clock: Clock) -> datetime:
        zone, at = clock.zone or now.tzinfo, time_of(minutes)
        day = self.day or now.date() + timedelta(at <= now.astimezone(zone).time())
        return _in_zone(datetime.combine(_in_range(day), at, zone), now)


def _in_range(day: date) -> date:
    if day.year not in YEARS:
        raise Unclear(f"the year {day.year} is out of range")
    return day


def _slot(begins: datetime, ends: datetime) -> tuple[datetime, datetime]:
    if not timedelta(0) < ends - begins <= timedelta(hours=LONGEST_HOURS):
        raise Unclear(f"a slot must end after it begins, within {LONGEST_HOURS} hours")
    return begins, ends


def _value(token: Token, now: datetime) -> object:
    value = value_of(token)
    if token.kind == "WEEKDAY":
        return one_day(value, now.date())
    if token.kind == "PERIOD" and value.name != "weekend":
        raise Unclear("it does not name one day")
    if token.kind == "SOON":
        return end_after(now.replace(second=0, microsecond=0), timedelta(minutes=round(value.minutes)))
    if token.kind == "STAMP":
        try:
            moment = datetime.fromisoformat(value.upper())
            return _in_zone(moment.replace(microsecond=0, tzinfo=moment.tzinfo or now.tzinfo), now)
        except (ValueError, OverflowError):
            raise Unclear("there is no such date") from None
    return value.last if token.kind == "PERIOD" else value


def _in_zone(moment: datetime, now: datetime) -> datetime:
    # Going through UTC moves a time that the clocks skip to one that exists.
    return moment.astimezone(UTC).astimezone(now.tzinfo)


def end_after(begins: datetime, length: timedelta) -> datetime:
    """Return the end of a slot of that length, even if the clocks change during it."""
    return (begins.astimezone(UTC) + length).astimezone(begins.tzinfo)


def as_a_deadline(text: str) -> AbstractContextManager[None]:
    """Word a reason for refusing this text."""
    example = 'Say which day is meant, as in "friday 5pm", "in 2 weeks" or "15 March".'
    return explained(f'The deadline "{shorten(text, 60)}" is', example, EXACT)


def _when(text: str, now: datetime, look_back: int = 0, order: DateOrder | None = None) -> When:
    if len(text) > MAX_LENGTH:
        raise Unclear("it is too long")
    # No exam runs through the night, so in "2027-02-10 23:59-05:00" the end is an offset.
    words = re.sub(r"^(\d{4}-\d\d-\d\d) (?=[12]\d:\d\d-0\d:\d\d$)", r"\1t", fold(text))
    tokens = Sentence(words, now, look_back, order).tokens
    if any(token.remarks for token in tokens):  # Here a guess could not be shown.
        raise Unclear("a word in it is misspelt")
    return When.of(tokens, now)


def parse_deadline(text: str, now: datetime, *, order: DateOrder | None = None, look_back: int = 0) -> Due:
    """Return a date, or a datetime in `now`'s zone. Raise ValueError if the text is unclear.

    `order` decides dates such as 3/4/2027. A date with no year is the next one, counted from
    `look_back` days ago.
    """
    with as_a_deadline(text):
        due, ends = _when(_DASHED_DATE.sub(r"\1/\2", text), now, look_back, order).deadline(now)
        if ends:
            raise Unclear("it names more than one time")
    return due


def parse_when(text: str, now: datetime, *, look_back: int = 0, day: Due | None = None) -> tuple[Due, datetime | None]:
    """Return a deadline and None, or the two ends of a slot. A slot that names no day falls on `day`, if given."""
    if re.fullmatch(r"\d\d?-\d\d?( \d\d?:\d\d)?", text.strip()):
        return parse_deadline(text, now, look_back=look_back), None
    with as_a_deadline(text):
        when = _when(text, now, look_back)
        if day and not when.day and isinstance(when.time, Hours):
            when = replace(when, day=due_day(day))
        return when.deadline(now)


def is_only_a_time(text: str, now: datetime) -> bool:
    """Whether a phrase, such as "3pm", names a time and no day."""
    with suppress(Unclear):
        when = _when(text, now)
        return not when.day and (isinstance(when.time, Clock) or (when.part == "morning" and not when.time))
    return False


def in_the_week_of(day: date, text: str, now: datetime) -> str:
    """Put a date in place of a bare weekday: that of this day's week, unless it has passed."""
    words = fold(text)
    with suppress(ValueError):
        for token in Sentence(words[:MAX_LENGTH], now).tokens:
            if token.kind == "WEEKDAY" and not token.remarks:
                meant = day + timedelta(one_day(value_of(token), now.date()).weekday() - day.weekday())
                dated = f"{words[: token.start]}{meant} {words[token.end :]}"
                return dated if due_instant(parse_when(dated, now)[0], now.tzinfo) > now else text
    return text


def show_when(due: Due, ends: datetime | None) -> str:
    """Write a deadline or a slot so that `parse_when` reads it back."""
    return f"{due:%Y-%m-%d %H:%M} to {ends:%H:%M}" if ends else due.isoformat()


def parse_repeat(text: str, now: datetime) -> Repeat:
    """Read "daily", "every weekday", "every other week" or "every Tuesday until May"."""
    example = (
        'Write it like "every day", "every weekday", "every 2 weeks", "every month" or "every Tuesday until May". '
        "A time of day goes in the deadline."
    )
    with explained(f'The repeat "{shorten(text, 60)}" is', example, EXACT_REPEAT):
        sentence = Sentence(text[: MAX_REPEAT * 2], now)
        if not any(sentence.find("EVERY")):
            sentence = Sentence(re.sub(r"(?i)^(on )?(the )?", "every ", sentence.text), now)
        found = next(sentence.find("on? EVERY PART?"), None)
        if not found:
            raise Unclear("it does not say how often")
        rule = take_repeat(sentence, found.start, found.end, value_of(found.named["every"]))
        for at in sentence.find("at CLOCK"):
            if re.fullmatch(r"\d\d:\d\d", digits := at.named["clock"].word) and digits < "24:00":
                rule = replace(rule, clock=time.fromisoformat(digits))
                sentence.take(at.start, at.end)
        if sentence.title:
            raise Unclear(f'"{shorten(sentence.title, 60)}" does not fit with the rest')
    return rule


def take_repeat(sentence: Sentence, start: int, end: int, rule: Repeat, first: date | None = None) -> Repeat:
    """Take a repeat's own words, and those that end it or leave days out, wherever they stand."""
    sentence.take(start, end)
    today = sentence.now.date()
    for found in sentence.find("except on? days=WEEKDAY|EVERY !PART"):
        days = value_of(found.named["days"])
        usual = range(7) if rule == Repeat("day") else rule.weekdays
        if left := set(usual) - set(days.weekdays if isinstance(days, Repeat) else days):
            rule = replace(rule, unit="week", weekdays=tuple(sorted(left)))
            sentence.take(found.start, found.end)
    if until := _take_end(sentence, rule, rule.first(first or today)):
        rule = replace(rule, until=until)
    for found in sentence.find("except on? (DAY|PERIOD)"):
        place = found.end
        while run := match(",? and? first=DAY|PERIOD", sentence.tokens, place):
            rule, place = rule.without([days_of(run.named["first"], today)]), run.end
        sentence.take(found.start, place)
    for place, token in enumerate(sentence.tokens):  # Of "from Jan 12 to March 30", the first day is left to take.
        if token.kind == "PERIOD" and token.value and token.value.name == "dates" and not rule.until:
            rule = replace(rule, until=token.value.last)
            sentence.tokens[place] = token._replace(kind="DAY", value=token.value.first)
    return rule


def _take_end(sentence: Sentence, rule: Repeat, begins: date) -> date | None:
    """Take "until May", "for 6 weeks" or "10 times", and return the last day."""
    ends = (f"until last={A_DAY}", "to last=DAY|PERIOD", "for the? next? LENGTH", "NUMBER times")
    for start, end, named in sentence.find(*ends):
        if "last" in named:  # "Until May" takes May in: one task too many is easier to notice than one too few.
            until = days_of(named["last"], sentence.now.date())[1]
        elif "number" in named:
            until = rule.last_of(int(named["number"].value), begins)
        elif value_of(named["length"]).is_short:
            continue
        else:
            until = named["length"].value.after(begins) - timedelta(1)
        sentence.take(start, end)
        return until
    return None


def days_of(token: Token, today: date) -> Days:
    """Return the first and the last day of a DAY, a PERIOD, or a WEEKDAY such as "Friday to Sunday"."""
    value = value_of(token)
    if token.kind == "WEEKDAY":
        first = coming(value[0], today)
        return first, first + timedelta((value[-1] - value[0]) % 7)
    first, last = (value.first, value.last) if token.kind == "PERIOD" else (value, value)
    return _in_range(first), _in_range(last)
