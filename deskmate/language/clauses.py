"""Pairs days with their times, for busy time and study times alike: "Mon and Wed 9 to 11, Saturday morning"."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from deskmate.language.clocks import DAY, Span
from deskmate.language.days import Weekdays
from deskmate.language.rules import TO, Match, Unclear, find, match
from deskmate.language.sentence import A_DAY, ABOUT_TIME, Sentence, value_of
from deskmate.language.tokens import Token
from deskmate.language.words import WEAK

EDGE = Token("EDGE", "")
WHOLE_DAYS = "an exception can only be whole days, so give that day's own times instead"

_LINKS = f"{TO}|from|starting|since|after|before|for|except"
_FROM = "from|starting|since"
_TIMES = (
    "from|for? HOURS",
    "from|starting? CLOCK for? LENGTH",
    "after first=CLOCK and? before|until last=CLOCK",
    "way=after|from|starting|before|until CLOCK",
    "CLOCK",
    "PART",
)
_DAYS = (
    f"{_FROM}? first={A_DAY} {TO} last={A_DAY}",
    f"{_FROM}? first={A_DAY} for? LENGTH",
    f"for LENGTH {_FROM} first={A_DAY}",
    f"{TO} last={A_DAY}",
    f"way={_FROM}|for? first={A_DAY}|EVERY",
    "for LENGTH",
)


def take_phrases(sentence: Sentence) -> list[Token]:
    """Take all that is about time, and return it with the words that link it. What is left is the title."""
    phrases = [EDGE]
    has_hours = any(token.kind == "HOURS" and token.sure > WEAK for token in sentence.tokens)
    has_days = any(token.is_a("DAY|PERIOD") and token.sure for token in sentence.tokens)
    usable = "HOURS|PART|CLOCK" if has_days else "HOURS|PART|CLOCK|weekend"  # Even if they are weak.
    for start, end, named in sentence.find(f"link={_LINKS}? on|at|in|over? about? the? next? phrase={ABOUT_TIME}"):
        token, before, after = named["phrase"], sentence[start - 1], sentence[end]
        is_led = end - start > 1 and not sentence[start].is_a("the|-|--")
        counts_things = token.kind == "HOURS" and after.kind == "WORD" and after.word.endswith("s") and not is_led
        is_a_number = token.sure == WEAK and (counts_things or (has_hours and before.kind == "LABEL"))
        opens_a_name = start == 1 and token.kind == "WEEKDAY" and has_days and _is_of_a_title(after) and not is_led
        if opens_a_name or (has_hours and (token.kind == "VAGUE" or is_a_number)):
            sentence.remarks += [f'"{sentence.typed(start, end)}" stays in the title.'] if token.sure else []
            sentence.keep(start, end)  # As in "Sunday school 6 Jan", "after school club 3-5pm" and "room 2-14".
        elif not (token.kind == "VAGUE" or is_a_number) and (token.sure or is_led or token.is_a(usable)):
            follows_a_time = before.is_a("TAKEN|and|,|;")
            phrases += [Token("JOINT", before.word)] if before.is_a("and|,|;|also|plus|or") and phrases[1:] else []
            link = named.get("link")
            is_only_a_dash = (
                link and link.is_a("-|--") and not (before.kind == "TAKEN" and _are_alike(phrases[-1], token))
            )
            phrases += [link, token] if link and not is_only_a_dash else [token]
            # The night of "night shift" says when, and is part of the title too.
            is_in_a_name = not (follows_a_time or is_led) and (before.is_a("WORD|ORDINAL") or after.kind == "WORD")
            stays = token.is_a("morning|afternoon|evening|night") and is_in_a_name and not before.is_a("busy|free")
            sentence.take(start, end + after.is_a("'s"), stays_in_title=stays)
    return [*phrases, EDGE]


def _is_of_a_title(token: Token) -> bool:
    """Whether it is a word with no part in saying when."""
    return token.kind == "WORD" and not token.is_a(f"{_LINKS}|and|or|on|at|in|of|the")


def _are_alike(one: Token, other: Token) -> bool:
    """Whether a dash between them is a range: "Jan 5 - Friday" is one, and "Monday - 2-4pm" is none."""
    return other.is_a(A_DAY) and one.is_a(f"{A_DAY}|CLOCK|PART")


def take(phrases: list[Token], *patterns: str) -> dict[str, Token] | None:
    """Remove the first phrases that fit a pattern, and return those that have names."""
    found = find(phrases, *patterns)
    if found:
        del phrases[found.start : found.end]
    return found and found.named


def weekdays_of(token: Token) -> Weekdays:
    """Return the weekdays of "Mon-Wed", "weekends" or "every day"."""
    value = value_of(token)
    if token.kind == "EVERY" and (value.weekdays or (value.unit, value.interval) == ("day", 1)):
        return tuple(value.weekdays or range(7))
    if token.kind == "WEEKDAY" or token.is_a("weekend|the_weekend|all_weekend|all_week"):
        return value if token.kind == "WEEKDAY" else (5, 6) if value.name == "weekend" else tuple(range(7))
    raise Unclear(f'"{token.word.replace("_", " ")}" is not a day of every week')


def take_exceptions(phrases: list[Token]) -> list[tuple[int, Weekdays]]:
    """Remove each "except Thursday". Return its weekdays, after the place in the text up to which it holds."""
    exceptions = []
    while found := find(phrases, "JOINT? except days=WEEKDAY|EVERY|PERIOD"):
        # The hours in "weekdays except Thursday 9 to 6" are the weekdays', which have none yet.
        lacks_times = found.start == 1 or phrases[found.start - 1].is_a("WEEKDAY|EVERY")
        has_hours = match("from? HOURS", phrases, found.end)
        if phrases[found.end].is_a("PART|CLOCK|after|before") or (has_hours and not lacks_times):
            raise Unclear(WHOLE_DAYS)
        exceptions.append(
            (phrases[-2].end if found.start == 1 else found.named["days"].start, weekdays_of(found.named["days"]))
        )
        del phrases[found.start : found.end]
    return exceptions


@dataclass
class Clause:
    """Some days, and the times that are for each of them. Both are given by the names in `_DAYS` and `_TIMES`."""

    days: list[dict[str, Token]] = field(default_factory=list)
    times: list[dict[str, Token]] = field(default_factory=list)

    @property
    def start(self) -> int:
        """Where it begins in the text."""
        return min((token.start for named in (*self.days, *self.times) for token in named.values()), default=0)

    def weekdays(self, exceptions: list[tuple[int, Weekdays]]) -> set[int]:
        """Return its days of the week, or all if it names none. An exception is for the days named before it."""
        days = {day for named in self.days for day in weekdays_of(named["first"])} or set(range(7))
        return days - {day for start, others in exceptions if self.start < start or not self.days for day in others}

    def spans(self, parts: Mapping[str, Span], day: Span = (0, DAY)) -> list[Span]:
        """Return its times in minutes. `parts` are the hours of "morning" and the like, and `day` bounds "after 5"."""
        return [_span(named, parts, day) for named in self.times]


def clauses_of(phrases: list[Token]) -> list[Clause]:
    """A clause ends when what opened it comes round again, or at a joint before a new pair of days and times."""
    phrases = list(phrases)
    hint = _take_hint(phrases)
    clauses, place, days_first, was_days = [Clause()], 1, False, False
    while place < len(phrases) - 1:
        joint = phrases[place].word if phrases[place].kind == "JOINT" else ""
        place += bool(joint)
        times = _first_match(_TIMES, phrases, place)
        found = times or _first_match(_DAYS, phrases, place)
        if not found:
            rest = " ".join(token.word.replace("_", " ") for token in phrases[place:-1])
            if not rest:
                break
            raise Unclear(f'"{rest}" does not fit with the rest')
        clause, is_days = clauses[-1], not times
        is_complete = clause.days and clause.times
        partner = _first_match(_TIMES if is_days else _DAYS, phrases, found.end)
        opens_a_pair = joint and partner and (is_days or not _first_match(_TIMES, phrases, partner.end))
        if (is_complete and (is_days == days_first or opens_a_pair)) or (joint == "and" and is_days != was_days):
            clauses.append(clause := Clause())
        days_first, was_days = days_first if clause.days or clause.times else is_days, is_days
        part = {"part": hint} if hint and times else {}
        (clause.days if is_days else clause.times).append(part | found.named)
        place = found.end
    if len(clauses) > 1 and not clauses[-1].days:
        raise Unclear("its last times have no day")
    return clauses


def _first_match(patterns: tuple[str, ...], phrases: list[Token], place: int) -> Match | None:
    with_a_part = (f"PART {each}" for each in patterns[:-1]) if patterns is _TIMES else ()
    return next(filter(None, (match(each, phrases, place) for each in (*with_a_part, *patterns))), None)


def _take_hint(phrases: list[Token]) -> Token | None:
    """With exact times, the "night" of "night shift Saturday 10 to 6" only says which half of the day is meant."""
    kinds = [token.kind for token in phrases]
    if kinds.count("PART") == 1 and kinds.count("HOURS") + kinds.count("CLOCK") == 1 and "JOINT" not in kinds:
        return phrases.pop(kinds.index("PART"))
    return None


def _span(named: dict[str, Token], parts: Mapping[str, Span], day: Span) -> Span:
    values = {name: value_of(token) for name, token in named.items()}
    part = values.get("part", "")
    if "hours" in values:
        span: Span = values["hours"].span(part)
        return span
    if "first" in values:
        return values["first"].minutes(part), values["last"].minutes(part)
    if "clock" not in values:
        return parts.get(part, day)
    if values["clock"].zone:
        raise Unclear("give the time in your own time zone")
    minute = values["clock"].minutes(part)
    if "length" in values and values["length"].is_short:
        return minute, minute + round(values["length"].minutes)
    if "way" not in values:
        raise Unclear(f"it does not say when the time from {named['clock'].word.replace('_', '')} ends")
    return (day[0], minute or DAY) if values["way"] in ("before", "until") else (minute, max(day[1], minute + 1))
