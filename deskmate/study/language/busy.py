"""Reads busy time: "I can't study Thursday", "away 22 to 24 Jan", "work every Tuesday 5 to 9".

The patterns here match the letters that `busy_words` gives to the pieces of a phrase. A piece that no pattern
takes is an error, so nothing that the user said is passed over.
"""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from deskmate.errors import InvalidInput
from deskmate.study.language.busy_time import EVERY_DAY, BusyTime
from deskmate.study.language.busy_words import Piece, split_busy
from deskmate.study.language.clock import split_time
from deskmate.study.language.day_spans import DAY, Span, read_span
from deskmate.study.language.deadlines import add_months, parse_deadline
from deskmate.study.language.durations import parse_hours
from deskmate.study.language.free_time import FreeTime
from deskmate.study.language.words import MONTH, WEEKDAY, WEEKDAYS, weekday_number, weekdays_in
from deskmate.study.task import due_day, show_due
from deskmate.text import shorten

MAX_LENGTH = 300
_LOOK_BACK = 120
"""So many days ago, a trip or a repeat with no year may have begun."""

# Wider than the same words in study times: an evening out leaves none of the evening.
_PARTS = {"morning": (6, 12), "afternoon": (12, 17), "evening": (17, 24), "night": (18, 24), "overnight": (18, 33)}
_TIMES = "f?t|f?ch|[af]c|[bu]c|c|p"
_DAYS = "f?[dkw][ou][dkw]|f?[dw]n|n[f][dw]|f?r|[ou][dkw]|[dkwn]"

Days = tuple[date, date]
"""A first and a last day."""


def parse_busy(text: str, now: datetime) -> list[BusyTime]:
    """Return an entry for each day, run of days or repeat that the text names."""
    try:
        if len(text) > MAX_LENGTH:
            raise InvalidInput(f"it is over {MAX_LENGTH} characters")
        title, pieces = split_busy(text)
        pieces = _with_since(pieces, now)
        entries = _repeating(title, pieces, now) if _repeats(pieces) else _once(title, pieces, now)
        for entry in entries:
            if entry.end <= entry.start:
                raise InvalidInput("it ends before it starts")
            if entry.is_over(now):
                raise InvalidInput(f"{entry.when} has passed")
    except FreeTime:
        raise
    except InvalidInput as reason:
        raise InvalidInput(
            f'The busy time "{shorten(text, 80)}" is unclear: {reason}. Write it like "shift Saturday 9am to 3pm", '
            '"away 22 to 24 Jan" or "work every Tuesday 5 to 9pm until May".'
        ) from None
    return list(dict.fromkeys(entries))


def _kinds(pieces: list[Piece]) -> str:
    return "".join(piece.kind for piece in pieces)


def _take(pieces: list[Piece], pattern: str) -> list[Piece]:
    """Remove the first run of pieces that fits the pattern, and return it."""
    match = re.search(pattern, _kinds(pieces))
    if not match:
        return []
    taken = pieces[match.start() : match.end()]
    del pieces[match.start() : match.end()]
    return taken


def _with_since(pieces: list[Piece], now: datetime) -> list[Piece]:
    """Turn "since Saturday" into a first day in the past. With no end, it lasts through today."""
    since = re.search("s[dw]", _kinds(pieces))
    if not since:
        return pieces
    before, day, after = pieces[: since.start()], pieces[since.start() + 1], pieces[since.end() :]
    if re.fullmatch(WEEKDAY, day.text):
        first = now.date() - timedelta((now.weekday() - weekday_number(day.text)) % 7)
    else:
        first = _day(day.text, now, _LOOK_BACK)
    if first > now.date():
        raise InvalidInput(f'"since {day.text}" would be {show_due(first)}, which is still to come')
    if not re.search("[oun]", _kinds(after)) and not _repeats(before + after):
        after = [Piece("u", "until"), Piece("d", "today"), *after]
    elif re.match("[ou]w", _kinds(after)):  # "Until Monday" counts from today, and not from the first day.
        after[1] = Piece("d", str(_day(after[1].text, now)))
    return [*before, Piece("f", "from"), Piece("d", str(first)), *after]


def _repeats(pieces: list[Piece]) -> bool:
    """Whether it says "every" or "Tuesdays", or picks weekdays from a period: "Mon and Wed next week"."""
    kinds = _kinds(pieces)
    plural = any(re.search(r"days$|weekends|(week|work) ?day", each.text) for each in pieces if each.kind == "w")
    no_days = not re.search("(?<![uf])[dkrw]", kinds) and any(
        each.text[-1] == "s" for each in pieces if each.kind == "p"
    )
    in_a_period = "w" in kinds and re.search("(?<![ou])[kr]|w[tp]{1,2}u[dk]|w[tp]{1,2}n|wuk", kinds)
    return bool(plural or no_days or in_a_period or re.search("[ex]", kinds))


def _once(title: str, pieces: list[Piece], now: datetime) -> list[BusyTime]:
    if stretch := _stretch(title, pieces, now):
        return [stretch]
    entries = []
    for groups, spans in _clauses(pieces):
        if not groups and not spans:
            raise InvalidInput("it names no day")
        since = now
        for group in groups or [[Piece("d", "today")]]:
            first, last = _run_of_days(group, since if _kinds(group) == "w" else now)
            if group[0].text.startswith("next"):  # "Next Wednesday and Thursday" are in the same week.
                since = _morning_of(first, now)
            if spans and spans != [(0, DAY)]:
                entries += [BusyTime(title, first, last, *span) for span in spans]
            else:
                entries.append(BusyTime(title, first, first, 0, ((last - first).days + 1) * DAY))
    return entries


def _stretch(title: str, pieces: list[Piece], now: datetime) -> BusyTime | None:
    """Read "Friday 5pm to Sunday 8pm", which takes the nights as well."""
    kinds = _kinds(pieces)
    if not re.fullmatch(
        "f?(?:[dw]f?[cp]|[cp][dw])[ou](?:[dw][cp]?|[cp][dw])|(?:f?[dw]o|f?[dw]?u)(?:[dw]c|c[dw])", kinds
    ):
        return None
    middle = max(kinds.find("o"), kinds.find("u"))
    left, right = pieces[:middle], pieces[middle + 1 :]
    days = [*(_take(left, "[dw]") or [Piece("d", "today")]), pieces[middle], *_take(right, "[dw]")]
    first, last = _run_of_days(days, now)
    opening, closing = _take(left, "[cp]"), _take(right, "[cp]")
    start, end = 0, DAY
    if opening:
        start = _minute(opening[0].text) if opening[0].kind == "c" else _part(opening[0].text)[0]
    if closing:
        end = (_minute(closing[0].text) or DAY) if closing[0].kind == "c" else _part(closing[0].text)[1]
    return BusyTime(title, first, first, start, (last - first).days * DAY + end)


def _repeating(title: str, pieces: list[Piece], now: datetime) -> list[BusyTime]:
    every = " ".join(each.text for each in pieces if each.kind == "e")
    pieces = [each for each in pieces if each.kind != "e"]
    weeks = _weeks_apart(every)
    # Times after an exception are the repeat's own, unless it has some already.
    has_times = re.match("[^x]{0,300}[tcp]", _kinds(pieces))
    exception = _take(pieces, "xw(?:o?w){0,6}+" + ("(?![tcpab])" if has_times else "(?![cpab])"))
    left_out = weekdays_in(" ".join(each.text for each in exception))
    first, last = _period(pieces, now)
    if "w" not in _kinds(pieces) and ("week" in every or weeks > 1):
        if weeks > 1 and "day" in every:
            raise InvalidInput("a repeat goes by weeks, so name its weekdays")
        if first == now.date():
            raise InvalidInput("it does not say on which weekday")
        pieces.insert(0, Piece("w", WEEKDAYS[first.weekday()]))
    rules: list[tuple[set[int], Span]] = []
    if stretch := _stretch(title, pieces, now):
        rules.append(({stretch.first.weekday()}, (stretch.start, stretch.end)))
    else:
        for groups, spans in _clauses(pieces):
            if any(not re.fullmatch("f?w(?:[ou]w)?", _kinds(group)) for group in groups):
                raise InvalidInput("a repeat takes weekdays, one first day and one last day")
            named = ", ".join(" to ".join(each.text for each in group if each.kind == "w") for group in groups)
            rules += [(weekdays_in(named) or set(EVERY_DAY), span) for span in spans or [(0, DAY)]]
    entries = [BusyTime(title, first, last, *span, tuple(sorted(days - left_out)), weeks) for days, span in rules]
    return [_from_its_first_day(entry) for entry in entries]


def _weeks_apart(every: str) -> int:
    if number := re.search(r"[1-9]\d?", every):
        return int(number[0])
    return 2 if re.search("other|fortnightly|alternate", every) else 1


def _period(pieces: list[Piece], now: datetime) -> tuple[date, date | None]:
    """Take out the pieces that say when a repeat starts and ends."""
    if whole := _take(pieces, "f?[dk][ou][dk]|f?r|(?<![fou])k"):
        return _run_of_days(whole, now)
    opening, closing, length = _take(pieces, "fd|fk|fw$"), _take(pieces, "[ou][dk]|(?<!w)uw$"), _take(pieces, "n")
    first = _days(opening[1], now, _LOOK_BACK)[0] if opening else now.date()
    if closing and length:
        raise InvalidInput("it has two ends")
    if length:
        return first, first + _length(length[0])
    return first, _days(closing[1], now)[1] if closing else None


def _from_its_first_day(entry: BusyTime) -> BusyTime:
    week = (entry.first + timedelta(ahead) for ahead in range(7))
    first = next((day for day in week if day.weekday() in entry.weekdays), None)
    if first is None or first > (entry.last or date.max):
        raise InvalidInput("no day fits it")
    if entry.last and len(entry.weekdays) == 1 and (entry.last - first).days < 7:
        return BusyTime(entry.title, first, first, entry.start, entry.end)
    return replace(entry, first=first)


def _clauses(pieces: list[Piece]) -> list[tuple[list[list[Piece]], list[Span]]]:
    """Pair days with their times. A clause ends when the kind of piece that opened it comes round again."""
    pieces = list(pieces)
    clauses: list[tuple[list[list[Piece]], list[Span]]] = [([], [])]
    # With exact times, the "night" of "night shift 10 to 6" only says which half of the day is meant.
    is_a_hint = _kinds(pieces).count("p") == 1 and len(re.findall("[tc]", _kinds(pieces))) == 1
    hint = _take(pieces, "p")[0].text.removesuffix("s").removeprefix("over") if is_a_hint else ""
    days_first = not re.match(_TIMES, _kinds(pieces))
    while pieces:
        times = _take(pieces, f"^(?:{_TIMES})")
        days = [] if times else _take(pieces, f"^(?:{_DAYS})")
        if not times and not days:
            raise InvalidInput(f'"{" ".join(each.text for each in pieces)}" does not fit with the rest')
        if bool(days) == days_first and clauses[-1][1 if days_first else 0]:
            clauses.append(([], []))
        if days:
            clauses[-1][0].append(days)
        else:
            clauses[-1][1].append(_span(times, hint if hint in _PARTS else ""))
    if len(clauses) > 1 and not clauses[-1][0]:
        raise InvalidInput("its last times have no day")
    return clauses


def _span(pieces: list[Piece], hint: str) -> Span:
    kinds, last = _kinds(pieces), pieces[-1].text
    if kinds == "p":
        return _part(last)
    if kinds.endswith("t"):
        return read_span(last, hint)
    if kinds.endswith("h"):
        start = _minute(f"{pieces[-2].text} {hint}")
        return start, start + round(60 * parse_hours(last.removeprefix("for ")))
    if kinds == "c":
        raise InvalidInput(f"it does not say when the time from {last} ends")
    minute = _minute(f"{last} {hint}")
    return (minute, DAY) if kinds[0] in "af" else (0, minute or DAY)


def _part(text: str) -> Span:
    start, end = _PARTS.get(text.removesuffix("s"), (0, 24))
    return start * 60, end * 60


def _minute(text: str) -> int:
    clock = split_time(f"at {text}")[1]
    if clock is None:
        raise InvalidInput(f"{text.strip()} is not a time")
    return clock.hour * 60 + clock.minute


def _run_of_days(pieces: list[Piece], now: datetime) -> Days:
    """Read "Friday", "Friday to Sunday", "Monday for 3 days" or "until 3 Jan"."""
    named = [each for each in pieces if each.kind in "dkrw"]
    if not named or pieces[0].kind in "ou":
        named.insert(0, Piece("d", "today"))
    first, last = _days(named[0], now)
    if length := next((each for each in pieces if each.kind == "n"), None):
        return first, first + _length(length)
    if len(named) > 1:
        counts_from_the_first = not re.search(f"{MONTH}\\b|/|to|next|this", named[1].text)
        last = _days(named[1], _morning_of(first, now) if counts_from_the_first else now)[1]
        if first > last:  # It may have begun already.
            first = _days(named[0], now, _LOOK_BACK)[0]
    if first > last:
        raise InvalidInput(f"it ends on {show_due(last)}, before it starts")
    return first, last


def _length(piece: Piece) -> timedelta:
    """Return the time from the first day of "for 2 weeks" to its last."""
    *_, number, unit = piece.text.split()
    return timedelta((int(number) if number.isdigit() else 1) * (7 if "week" in unit else 1) - 1)


def _days(piece: Piece, now: datetime, look_back: int = 0) -> Days:
    if piece.kind == "r":
        return _days_of_a_month(piece.text, now)
    if piece.kind == "k":
        return _week_or_month(piece.text, now)
    day = _day(piece.text, now, look_back)
    return day, day


def _days_of_a_month(text: str, now: datetime) -> Days:
    opening, closing = re.split(r"-|to|until|till|through|thru", text, maxsplit=1)
    month = re.match(rf"{MONTH} ", opening)
    last = _day(f"{month[0] if month else ''}{closing}", now)
    number = int(re.findall(r"\d+", opening)[0])
    first = add_months(last, 0 if number <= last.day else -1, number)
    if first.day != number or (number > last.day and (month or (last - first).days > 14)):
        raise InvalidInput(f'"{text}" ends before it starts')
    if weekdays_in(opening) - {first.weekday()}:
        raise InvalidInput(f"its first day would be {show_due(first)}")
    return first, last


def _week_or_month(text: str, now: datetime) -> Days:
    today, ahead = now.date(), int("next" in text)
    if dated := re.fullmatch(r"(week|weekend) of (.+)", text):
        first, last = _week_of(_day(dated[2], now, look_back=6), is_weekend=dated[1] == "weekend")
    elif "week" in text:
        last = today + timedelta(6 - today.weekday() + 7 * ahead)
        first = last - timedelta(1 if "weekend" in text else 6)
    else:
        month = re.search(rf"\b{MONTH}\b.*", text)
        last = _day(f"end of {month[0]}", now) if month else add_months(today, ahead, 31)
        first = last if "end of" in text else last.replace(day=1)
    return (max(first, today) if last >= today else first), last


def _week_of(day: date, *, is_weekend: bool) -> Days:
    """Return the week or the weekend that a date names. The date itself is always part of it."""
    monday = day - timedelta(day.weekday())
    if not is_weekend:  # Where weeks begin on Sunday, people name them by it.
        return (day, day + timedelta(6)) if day.weekday() == 6 else (monday, monday + timedelta(6))
    if day == monday:
        return day - timedelta(2), day
    if day.weekday() < 4:
        raise InvalidInput(f"{show_due(day)} is not at a weekend")
    return min(day, monday + timedelta(5)), monday + timedelta(6)


def _day(text: str, now: datetime, look_back: int = 0) -> date:
    try:
        return due_day(parse_deadline(text, now, look_back=look_back))
    except InvalidInput as error:
        reason = str(error).partition("is unclear: ")[2].partition(". ")[0]
        raise InvalidInput(f'for "{text.strip()}", {reason or "there is no such day"}') from None


def _morning_of(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)
