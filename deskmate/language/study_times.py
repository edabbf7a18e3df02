"""Reads when the user will work: each week, as in "weekdays 4 to 9 pm", or once, as in "Friday morning"."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from deskmate.language import busy
from deskmate.language.busy_time import BusyTime
from deskmate.language.clauses import WHOLE_DAYS, clauses_of, take_exceptions, take_phrases
from deskmate.language.clocks import DAY, AmOrPm, Span, show_span
from deskmate.language.lengths import UNITS
from deskmate.language.rules import TO, Unclear, find
from deskmate.language.sentence import GAP, Sentence, explained
from deskmate.language.tokens import Token
from deskmate.text import shorten

MAX_LENGTH = 1_000
EXACT = "Mon-Fri HH:MM-HH:MM"

_HOURS = {"morning": (9, 12), "afternoon": (13, 17), "evening": (18, 21), "night": (19, 22), "all-day": (9, 18)}
_PARTS = {name: (start * 60, end * 60) for name, (start, end) in _HOURS.items()}
_WAKING = 9 * 60, 22 * 60
"""What "before 3" and "after 4" leave of a day."""
_MIDDLE_OF_A_DAY = 15 * 60
_ANY_DAY = datetime(2001, 1, 1, tzinfo=UTC)

_ONLY_A_SENTENCE = re.compile(
    r"\b(?:i['’]?m|i|am|is|are|my|me|the|a|and|also|plus|on|in|at|from|to|for|can|will|be|have|like|prefer|usually|only"
    r"|free|available|availability|study|studying|revise|time|times|hours|both)\b|\W",
    re.I,
)


def parse_week(text: str) -> list[list[Span]]:
    """Return the spans of each weekday. Days and times come in either order. Times with no days are for every day."""
    example = 'Write them like "weekdays 4 to 9 pm, Saturday morning".'
    with explained(f'The study times "{shorten(text, 80)}" are', example, EXACT):
        if len(text) > MAX_LENGTH:
            raise Unclear(f"they are over {MAX_LENGTH:,} characters")
        sentence = Sentence(text, _ANY_DAY)
        _with_one_word_for_except(sentence)
        phrases = take_phrases(sentence)
        _refuse_other_words(sentence)
        week = _week(phrases)
        if not any(week):
            raise Unclear("they leave no time at all")
    return week


def _with_one_word_for_except(sentence: Sentence) -> None:
    """ "Not Thursdays" and "weekends off" are exceptions too."""
    for start, _, _ in sentence.find("not|no|never (on)? (WEEKDAY|EVERY)"):
        sentence.tokens[start] = sentence[start]._replace(word="except")
    for start, end, named in sentence.find("days=WEEKDAY|EVERY off"):
        days, off = named["days"], sentence[end - 1]
        sentence.tokens[start:end] = [days._replace(kind="WORD", word="except"), days._replace(end=off.end)]


def _refuse_other_words(sentence: Sentence) -> None:
    if words := _ONLY_A_SENTENCE.sub(" ", sentence.rest.replace(GAP, " ")).split():
        raise Unclear(f'"{shorten(" ".join(words), 40)}" is neither a day nor a span of time')


def _week(phrases: list[Token]) -> list[list[Span]]:
    exceptions = take_exceptions(phrases)
    clauses = clauses_of(phrases)
    week: list[list[Span]] = [[] for _ in range(7)]
    for clause in clauses:
        if any(named.keys() - {"way"} != {"first"} for named in clause.days):
            raise Unclear("they are the same each week, and take no dates")
        # In "evenings and weekends" the weekends are whole days. Beside exact hours, some may have been forgotten.
        is_rough = not find(phrases, "HOURS|CLOCK") and find(phrases, "PART")
        if not clause.times and not is_rough:
            raise Unclear("some days have no times")
        days = clause.weekdays(exceptions)
        if exceptions and clause.start > exceptions[0][0] and any(week[day] for day in days):
            raise Unclear(WHOLE_DAYS)  # In "weekdays 9 to 6 except Thursday, Friday 9 to 1", Friday may be one.
        for start, end in clause.spans(_PARTS, _WAKING) or [_PARTS["all-day"]]:
            if end - start < 2:
                raise Unclear("they end before they start")
            for day in days:
                week[day].append((start, end))
    return week


def split_limits(text: str) -> tuple[str, dict[str, float]]:
    """Take "at most four hours a day" and "finish a day early" out of study times. Return the rest, and those."""
    sentence, limits = Sentence(text[: MAX_LENGTH + 1], _ANY_DAY), {}
    daily = "LENGTH a_day|every_day"
    most = (f"at most {daily}", f"no more than {daily}", f"up to {daily}", f"max|maximum of? {daily}")
    for start, end, named in sentence.find(*most, f"{daily} at? most|max|maximum"):
        if (length := named["length"].value) and length.is_short:
            limits["max_hours"] = round(length.minutes / 60, 4)
            sentence.take(start, end)
    for start, end, named in sentence.find("finish|finishing? everything|work? LENGTH early|ahead"):
        if (length := named["length"].value) and length.days:
            limits["days_early"] = int(length.days)
            sentence.take(start, end)
    if not limits:
        return text.strip(), limits
    rest = " ".join(sentence.rest.replace(GAP, " ").split())
    return rest if set(re.findall(r"\w+", rest)) - {"and"} else "", limits


class Stretch(NamedTuple):
    """Some time, and how much of it the words have fixed."""

    entry: BusyTime
    given: Literal["both ends", "start", "window"]
    """A window is a day or a part of one. With only a start, the entry's end means nothing."""
    remark: str = ""

    @property
    def in_waking_hours(self) -> BusyTime:
        """The entry, but with "morning" as 9 to 12, and a whole day as 9 to 6. A run of days has that on each."""
        entry = self.entry
        if self.given != "window":
            return entry
        if entry.start == 0 and entry.end > DAY and entry.end % DAY == 0:
            entry = replace(entry, last=entry.first + timedelta(entry.end // DAY - 1), end=DAY)
        parts = {span: _PARTS.get(name) for name, span in busy.PARTS.items()} | {(0, DAY): _PARTS["all-day"]}
        bounded = entry.start or _WAKING[0], _WAKING[1] if entry.end == DAY else entry.end
        start, end = parts.get((entry.start, entry.end)) or bounded
        return replace(entry, start=start, end=end) if start < end else entry


def parse_stretches(text: str, now: datetime) -> list[Stretch]:
    """Return a stretch for each time that the text names. A word that is no day or time is refused."""
    example = 'Write it like "tomorrow 7 to 9pm" or "Friday morning".'
    with explained(f'The time "{shorten(text, 80)}" is', example, "YYYY-MM-DD HH:MM-HH:MM"):
        sentence, phrases = busy.split(text, now)
        _refuse_other_words(sentence)
        if phrases[1].is_a("to"):  # As in "move it to Friday".
            del phrases[1]
        given: Literal["both ends", "start", "window"] = "window"
        if find(phrases, "HOURS", "CLOCK for? LENGTH", f"CLOCK DAY|WEEKDAY? {TO} DAY|WEEKDAY? CLOCK"):
            given = "both ends"
        elif clock := find(phrases, f"!after|before|{TO} CLOCK !{TO}"):
            given = "start"
            phrases.insert(clock.end, Token("LENGTH", "", value=UNITS["hour"]))
        entries, remark = _in_the_likelier_half(sentence, phrases)
    return [Stretch(entry, given, remark) for entry in entries]


def _in_the_likelier_half(sentence: Sentence, phrases: list[Token]) -> tuple[list[BusyTime], str]:
    """Of "7 to 9" in the morning and in the evening, take the one nearer the middle of the day, and say so."""
    try:
        return busy.entries_of(sentence, phrases), ""
    except AmOrPm:
        readings = []
        for half in ("evening", "morning"):
            hint = Token("PART", half, value=half)
            with suppress(Unclear):  # This morning may have passed.
                readings.append(busy.entries_of(sentence, [*phrases[:-1], hint, phrases[-1]]))
        if not readings:
            raise
    entries = min(readings, key=lambda each: abs((each[0].start + each[0].end) / 2 - _MIDDLE_OF_A_DAY))
    return entries, said_of_am_or_pm(entries[0])


def said_of_am_or_pm(entry: BusyTime) -> str:
    """Return the remark for times whose half of the day was chosen for the user."""
    return f"That was taken as {show_span(entry.start, entry.end)}. If it is not, say am or pm."
