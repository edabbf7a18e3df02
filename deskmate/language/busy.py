"""Reads busy time: "I can't study Thursday", "away 22 to 24 Jan", "CHEM MWF 9:30-10:20 until Apr 6"."""

import re
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import pairwise

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.language.busy_time import BusyTime
from deskmate.language.clauses import Clause, clauses_of, take, take_exceptions, take_phrases, weekdays_of
from deskmate.language.clocks import DAY, Hours, Span
from deskmate.language.days import LOOK_BACK, Days, coming, is_a_run
from deskmate.language.deadlines import days_of
from deskmate.language.rules import TO, Unclear, find
from deskmate.language.sentence import A_DAY, GAP, Sentence, explained, value_of
from deskmate.language.tokens import Token
from deskmate.language.words import MONTH, WEEKDAY
from deskmate.tasks.task import show_due
from deskmate.text import fold, shorten

MAX_LENGTH = 300
EXACT = "TITLE YYYY-MM-DD HH:MM-HH:MM"
_EXACT_WEEKLY = "TITLE every Mon HH:MM-HH:MM"

# Wider than the same words in study times: an evening out leaves none of the evening.
_HOURS = {"morning": (6, 12), "afternoon": (12, 17), "evening": (17, 24), "night": (18, 24), "overnight": (18, 33)}
PARTS = {name: (start * 60, end * 60) for name, (start, end) in _HOURS.items()}

_FILLER = (
    r"(?:(?:can'?t|cannot|not|no) study(?:ing)?|i|i'?m|i've|i'll|am|be|will|have|has|got|an?|the|my|is|are|on|at|in|of"
    r"|and|or|also|then|for|all|can'?t|cannot|can|not|no|won't|busy|free|available|unavailable|onwards?|meets?|held)"
)
_AT_THE_ENDS = re.compile(rf"^(?:{_FILLER}(?![\w'])|[^\w\"“#])+|(?:(?<![\w'])(?:{_FILLER})|[^\w\"”])+$", re.I)
_DUTY = r"(?:work(?:ing)?|shifts?|job|class(?:es)?|lectures?|labs?|school|uni|practice|training|busy|away|going)"
_DENIAL = re.compile(r"\b(?:not|never|no|cannot|(?:can|don|doesn|won|isn|aren|haven)'?t)\b")
# Before another noun, as in "free concert", the word is part of a name.
_FREE = re.compile(
    r"\b(?:(?:free|available)(?=$| (?:on|at|in|to|for|the|all|and|but|again|now|time|day|period)\b)|can study\b)"
)
_CALLED_OFF = re.compile(
    r"\b(?:cancel(?:l?ed)?|called off|postponed|rescheduled|moved|swapped|instead|rather than|no longer|any ?more"
    rf"|(?:not|(?:don|doesn|won)'?t) (?:(?:have|be|to|at|an?|any) ){{0,3}}{_DUTY}|off {_DUTY}|{_DUTY} (?:is )?off)\b"
    r"|(?:^|\b(?:have|got|is|there's|but|and) )no (?!study|revis|homework|time|free)\w+"
)
_A_CLASS = re.compile(r"\b[A-Z]{2,5} ?\d{3}|\b(?i:class(?:es)?|lectures?|labs?|tutorials?|seminars?|office hours?)\b")
_A_BREAK = re.compile(
    r"(?:(?:in|during|over|for|the) )*(?P<name>(?!(?:the|this|next|last|all|an?|one|each|every|other|following) )"
    r"(?:[a-z-]+ (?:week|break|holidays?|vacation|recess)|half[ -]term))\b[,:]?(?P<days>.*)"
)


def parse_busy(text: str, now: datetime) -> list[BusyTime]:
    """Return an entry for each day, run of days or repeat that the text names."""
    return read_busy(text, now)[0]


def read_busy(text: str, now: datetime) -> tuple[list[BusyTime], list[str]]:
    """Return the entries, and what the user should be told of how the words were taken."""
    example = (
        'Write it like "shift Saturday 9am to 3pm", "away 22 to 24 Jan" or "work every Tuesday 5 to 9pm until May".'
    )
    with explained(f'The busy time "{shorten(text, 80)}" is', example, f"{EXACT} or {_EXACT_WEEKLY}"):
        sentence, phrases = split(text, now, may_be_free=False)
        if not find(phrases, "PART"):
            phrases = [_by_day(token) for token in phrases]
        are_listed = sum(len(token.value) for token in phrases if token.kind == "WEEKDAY") > 1
        is_weekly = are_listed and find(phrases, "HOURS") and not find(phrases, "DAY|PERIOD")
        is_a_timetable = bool(is_weekly and (_A_CLASS.search(sentence.rest) or "/" in text))
        entries = entries_of(sentence, phrases, repeats=is_a_timetable)
    if is_a_timetable and not find(phrases, "EVERY|until"):
        sentence.remarks.append("That is for each week. For once, give the dates.")
    if is_weekly and not is_a_timetable and all(entry.last for entry in entries):
        sentence.remarks.append('That is for once. For each week, say "every" before the days.')
    if find(phrases, "WEEKDAY") and any(entry.first == entry.last == now.date() + timedelta(7) for entry in entries):
        sentence.remarks.append(f'That is next week\'s {now:%A}. For this one, say "today".')
    return entries, sentence.remarks


def _by_day(token: Token) -> Token:
    """A class or a shift from 9 to 11 is in the morning. One from 7 to 9 might not be."""
    if isinstance(hours := token.value, Hours) and len(hours.readings()) > 1 and hours.first.hour >= 9:
        return token._replace(value=hours._replace(first=hours.first.in_the("morning")))
    return token


def split(text: str, now: datetime, *, may_be_free: bool = True) -> tuple[Sentence, list[Token]]:
    """Return the sentence, of which only the title is left, and its phrases. What is left over is refused."""
    if len(text) > MAX_LENGTH:
        raise Unclear(f"it is over {MAX_LENGTH} characters")
    sentence = Sentence(text, now)
    if any(sentence.find("HOURS|EVERY ,|;|and? no|never on? WEEKDAY|EVERY", "HOURS ,|;|and? WEEKDAY|EVERY off")):
        raise Unclear('days that are left out need "except" before them')
    phrases = take_phrases(sentence)
    if not may_be_free:
        _refuse_free_time(fold(sentence.rest).replace("’", "'"))
    for token in phrases:
        value_of(token)
    has_a_run = find(phrases, "PERIOD", f"{A_DAY} {TO}|for")
    unused = [start for start, _ in sentence.left_over()]
    unused += [found.start for found in sentence.find("week|term (TAKEN)") if not has_a_run]  # "Reading week Feb 15"
    unused += [found.start for found in sentence.find("CODE|NUMERIC") if not find(phrases, f"{A_DAY}|EVERY")]
    unused += [found.start for found in sentence.find("HOURS|until|except|every|since")]
    unused += [found.start for found in sentence.find("(TAKEN) (,)? (and)? back|returning (TAKEN)")]
    if unused:
        words = sentence.typed(unused[0], unused[0] + 1)
        raise Unclear(f'"{words}" looks like part of a day or a time, but does not make one')
    return sentence, phrases


def _refuse_free_time(rest: str) -> None:
    parts = [part.strip(" ,.!") for part in re.split(f"{GAP}[{GAP} ]*", rest)]
    for place, words in enumerate(parts):
        free = _FREE.search(words)
        if free and _DENIAL.search(words, 0, free.start()):
            continue
        is_between_times = 0 < place < len(parts) - 1
        if said := free or _CALLED_OFF.search(words) or (is_between_times and re.search(r"\bnot$", words)):
            raise InvalidInput(
                f'"{said[0]}" reads as time that is free or has moved, so nothing was saved. '
                "To add busy time, say only when you are busy.",
                *([] if free else [Advice("leave out")]),
                Advice("free time"),
            )


def title_of(rest: str) -> str:
    """Return the words round the days and times, without those that only make a sentence of them."""
    parts = (_AT_THE_ENDS.sub("", part) for part in re.sub(r"\(([^()]*)\)", r"\1", rest.replace("’", "'")).split(GAP))
    title = " ".join(filter(None, parts))
    return title[:1].upper() + title[1:]


def entries_of(sentence: Sentence, phrases: list[Token], *, repeats: bool = False) -> list[BusyTime]:
    """Return the entries that some phrases name. None may have passed."""
    phrases, today = list(phrases), sentence.now.date()
    if repeats or _repeats(phrases):
        entries = _repeating(sentence, phrases)
    elif stretch := _stretch(sentence, phrases):
        entries = [stretch]
    else:
        clauses = clauses_of(phrases)
        entries = [each for clause, title in _titled(sentence, clauses) for each in _once(title, clause, today)]
    for entry in entries:
        if entry.end <= entry.start:
            raise Unclear("it ends before it starts")
        if entry.is_over(sentence.now):
            raise Unclear(f"{entry.when} has passed")
    return list(dict.fromkeys(entries))


def _titled(sentence: Sentence, clauses: list[Clause]) -> list[tuple[Clause, str]]:
    """In "CHEM Monday 9-10am, work Saturday 11-5" each clause has its own title. Otherwise they share one."""
    rest = sentence.rest
    joints = [match.start() for match in re.finditer(r"[,;]| and ", rest)]
    if not joints and rest.endswith(GAP):  # Then a title begins where the times before it end.
        joints = [match.start() for match in re.finditer(rf"(?<={GAP}) (?!{GAP})", rest)]
    cuts = [0, *(max((at for at in joints if at < clause.start), default=0) for clause in clauses[1:])]
    have_titles = all(title_of(rest[cut : clause.start]) for cut, clause in zip(cuts, clauses, strict=True))
    if have_titles and len(set(cuts)) == len(cuts):
        titles = (title_of(rest[start:end]) for start, end in pairwise([*cuts, len(rest)]))
        return list(zip(clauses, titles, strict=True))
    return [(clause, title_of(rest) or "Busy") for clause in clauses]


def _repeats(phrases: list[Token]) -> bool:
    """Whether it says "every" or "mornings", or picks weekdays from a period: "Mon and Wed next week"."""
    is_plural = any(token.kind == "PART" and token.word.endswith("s") for token in phrases)
    in_a_period = find(phrases, "WEEKDAY") and find(
        phrases,
        f"!{TO} PERIOD !{TO}",
        "WEEKDAY JOINT? PART? from? HOURS|PART JOINT? until|from|starting DAY|PERIOD",
        "WEEKDAY PART? HOURS|PART for LENGTH",
        "WEEKDAY until PERIOD",
    )
    is_dated = find(phrases, "!until|from|starting DAY|PERIOD")
    return bool(find(phrases, "EVERY|except") or in_a_period or (is_plural and not is_dated))


def _once(title: str, clause: Clause, today: date) -> list[BusyTime]:
    if not clause.days and not clause.times:
        raise Unclear("it names no day")
    entries, spans = [], clause.spans(PARTS)
    for first, last in [run for named in clause.days for run in _runs(named, today)] or [(today, today)]:
        if spans and spans != [(0, DAY)]:
            entries += [BusyTime(title, first, last, *span) for span in spans]
        else:
            entries.append(BusyTime(title, first, first, 0, ((last - first).days + 1) * DAY))
    return entries


def _runs(named: dict[str, Token], today: date) -> list[Days]:
    """Read "Mon and Wed", "tomorrow to Sunday", "Monday for 3 days", "until 3 Jan" or "since Saturday"."""
    opening, closing, length = named.get("first"), named.get("last"), named.get("length")
    if opening and opening.kind == "WEEKDAY" and not is_a_run(opening.value):
        return [(coming(day, today),) * 2 for day in opening.value]
    first, last = days_of(opening, today) if opening else (today, today)
    if closing:  # A weekday counts from the first day, unless that has passed.
        last = days_of(closing, max(first, today))[1]
    elif length and not length.value.is_short:
        last = length.value.after(first) - timedelta(1)
    elif length:
        raise Unclear("it does not say at what time it starts")
    elif "way" in named and named["way"].is_a("since"):
        if first > today:
            raise Unclear(f"that would be since {show_due(first)}, which is still to come")
        last = today
    elif "way" in named and named["way"].is_a("from|starting") and first == last:
        raise Unclear("it needs a first and a last day")
    if first > last:
        raise Unclear(f"it ends on {show_due(last)}, before it starts")
    is_under_way = opening and opening.kind == "PERIOD" and opening.value.name != "dates" and first < today <= last
    return [(today if is_under_way else first, last)]


def _stretch(sentence: Sentence, phrases: list[Token]) -> BusyTime | None:
    """Read "Friday 5pm to Sunday 8pm", which takes the nights as well."""
    day, clock = "DAY|WEEKDAY|EVERY", "CLOCK|PART"
    opening = f"from? start={clock}? first={day}? from? start={clock}?"
    found = find(phrases, f"(EDGE) {opening} {TO} end={clock}? last={day} end={clock}? (EDGE)")
    if not found or not found.named.keys() & {"start", "end"}:
        return None
    named = dict(found.named)
    if "first" in named and named["first"].kind == "EVERY":
        named["first"] = named["first"]._replace(kind="WEEKDAY", value=weekdays_of(named["first"]))
    if any(token.kind == "EVERY" or (token.kind == "WEEKDAY" and len(token.value) > 1) for token in named.values()):
        return None
    ((first, last),) = _runs({name: named[name] for name in named.keys() & {"first", "last"}}, sentence.now.date())
    start, end = _ends(named.get("start"))[0], _ends(named.get("end"))[1] or DAY
    return BusyTime(title_of(sentence.rest) or "Busy", first, first, start, (last - first).days * DAY + end)


def _ends(token: Token | None) -> Span:
    if token and token.kind == "CLOCK":
        return token.value.minutes(), token.value.minutes()
    return PARTS.get(token.value if token else "", (0, DAY))


def _repeating(sentence: Sentence, phrases: list[Token]) -> list[BusyTime]:
    rules = [token.value for token in phrases if token.kind == "EVERY"]
    if any(rule.unit == "month" or (rule.unit == "day" and rule.interval > 1) for rule in rules):
        raise Unclear("busy time repeats by weeks, so name its weekdays, or give each date")
    weeks = max((rule.interval for rule in rules if not rule.weekdays), default=1)
    exceptions, before = take_exceptions(phrases), list(phrases)
    first, last = _period(sentence, phrases)
    bounds = [token.start for token in before if token not in phrases and token.kind != "JOINT"]
    for place, token in reversed(list(enumerate(phrases))):
        if token.kind == "EVERY" and token.value.unit == "week" and not token.value.weekdays:  # Only "weekly".
            has_days = find(phrases, "WEEKDAY") or len(rules) > 1
            if not has_days and first == sentence.now.date():
                raise Unclear("it does not say on which weekday")
            phrases[place : place + 1] = [] if has_days else [token._replace(kind="WEEKDAY", value=(first.weekday(),))]
    if stretch := _stretch(sentence, phrases):
        weeks = max([weeks, *(rule.interval for rule in rules)])
        weekly = replace(stretch, first=first, last=last, weekdays=(stretch.first.weekday(),), weeks=weeks)
        return [_from_its_first_day(weekly)]
    clauses, entries = clauses_of(phrases), []
    if any(clauses[0].start < start < clauses[-1].start for start in bounds):
        raise Unclear("its first or last day may be for only one of the repeats, so give each by itself")
    for clause, title in _titled(sentence, clauses):
        if any(named.keys() - {"way"} != {"first"} or named["first"].kind == "DAY" for named in clause.days):
            raise Unclear("a repeat takes weekdays, one first day and one last day")
        own = [named["first"].value.interval for named in clause.days if named["first"].kind == "EVERY"]
        if len(set(own)) > 1:
            raise Unclear("its days repeat differently, so give each by itself")
        days = tuple(sorted(clause.weekdays(exceptions)))
        spans = clause.spans(PARTS) or [(0, DAY)]
        entries += [BusyTime(title, first, last, *span, days, max([weeks, *own])) for span in spans]
    return [_from_its_first_day(entry) for entry in entries]


def _period(sentence: Sentence, phrases: list[Token]) -> tuple[date, date | None]:
    """Take out the phrases that say when a repeat starts and ends."""
    today = sentence.now.date()
    whole = take(phrases, f"JOINT? from|starting? first=DAY|PERIOD {TO} last=DAY|PERIOD")
    if not whole and (found := find(phrases, f"!{TO}|except JOINT? way=from|starting|for? first=PERIOD")):
        is_only_a_start = "way" in found.named and found.named["first"].value.name != "dates"
        if not is_only_a_start and not found.named["first"].is_a("weekend|the_weekend"):
            whole = {"first": found.named["first"]}
            del phrases[found.start : found.end]
    if whole:
        return _runs(whole, today)[0]
    opening = take(phrases, "JOINT? from|starting|since first=DAY|PERIOD", "JOINT? from|starting first=WEEKDAY (EDGE)")
    closing = take(phrases, f"JOINT? {TO} last=DAY|PERIOD", "!WEEKDAY until last=WEEKDAY (EDGE)")
    first = today
    if opening:  # It may have begun.
        typed = sentence.text[opening["first"].start : opening["first"].end]
        first = days_of(Sentence(typed, sentence.now, LOOK_BACK)[1], today)[0]
    if (length := find(phrases, "for LENGTH")) and not length.named["length"].value.is_short:
        if closing:
            raise Unclear("it has two ends")
        del phrases[length.start : length.end]
        return first, length.named["length"].value.after(first) - timedelta(1)
    return first, days_of(closing["last"], today)[1] if closing else None


def _from_its_first_day(entry: BusyTime) -> BusyTime:
    week = (entry.first + timedelta(ahead) for ahead in range(7))
    first = next((day for day in week if day.weekday() in entry.weekdays), None)
    if first is None or first > (entry.last or date.max):
        raise Unclear("no day fits it")
    if entry.last and len(entry.weekdays) == 1 and (entry.last - first).days < 7:
        return BusyTime(entry.title, first, first, entry.start, entry.end)
    return replace(entry, first=first)


def parse_days(text: str, now: datetime) -> list[Days]:
    """Return the whole days that a text names: "15 to 19 Feb", "next Tuesday and 2 March", "the week of 15 Feb"."""
    with _as_days(text):
        sentence, phrases = split(re.sub(r"(?i)\btonight\b", "today", text), now)
        if title := title_of(sentence.rest):
            raise Unclear(f'"{title}" is no day')
        if _repeats(phrases):
            raise Unclear("they need dates, and cannot repeat")
        (clause, *others) = clauses_of(phrases)
        if clause.times or others:
            raise Unclear("only whole days can be left out, so give no time")
        if not clause.days or any(named["way"].is_a("since") for named in clause.days if "way" in named):
            raise Unclear("they need a first and a last one")
        return sorted({run for named in clause.days for run in _runs(named, now.date())})


def _as_days(text: str) -> AbstractContextManager[None]:
    example = 'Write them like "next Tuesday", "15 to 19 Feb" or "week of 15 Feb".'
    return explained(f'The days "{shorten(text, 80)}" are', example, "YYYY-MM-DD to YYYY-MM-DD")


def read_named_days(text: str, now: datetime) -> tuple[str, list[Days]]:
    """Split "reading week, 15 to 19 Feb" into its name and its days. Either may be missing."""
    named = _A_BREAK.fullmatch(fold(text[: MAX_LENGTH + 1]))
    if not named or re.match(rf"(?:{WEEKDAY}|{MONTH}|coming|whole|first|second|third) ", named["name"]):
        return "", parse_days(text, now)
    if named["name"].endswith("week") and named["days"].startswith(" of "):
        return named["name"], parse_days(f"week{named['days']}", now)
    return named["name"], parse_days(named["days"].strip(), now) if named["days"].strip() else []
