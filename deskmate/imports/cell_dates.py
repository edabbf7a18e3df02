"""Brings a date as lists write it into words that the grammar reads, and settles the order of day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports.found import LOOK_BACK_DAYS
from deskmate.language.deadlines import DateOrder, parse_deadline
from deskmate.language.words import MONTH, WEEKDAY
from deskmate.text import fold

DATE = re.compile(
    rf"(?<![\w/.:-])(?:\d{{1,4}}([/.-]) ?\d\d?\1 ?\d{{1,4}}|\d\d?/\d\d?\b|\d\d?\.\d\d?\.(?!\d)"
    rf"|(?:{MONTH})\.?[ -]?\d\d?(?!\d)|\d\d?(?:st|nd|rd|th|\.)?[ -]?(?:of )?(?:{MONTH})\b"
    rf"|(?:{WEEKDAY}),? \d\d?-\d\d?\b)",
    re.I,
)
"""A day of a month, whether or not there is such a day."""
NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)(?:\2 ?(\d{4}|\d\d))?(?![\d:/-]| ?[ap]m)")
CLOCK = r"(?:\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?| ?h\b)?|\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?|[12]\dh\d\d|noon|midnight)"
SLOT = rf"(?:{CLOCK}|\d\d?) ?(?:[-–—]|to) ?{CLOCK}"

_LANGUAGES = "ca da de el es fr id it nb nl pt ro ru sv tr ua"
_IN_WORDS = re.compile(
    r"(?P<lead>[^\W\d]\D{0,20} )?(?P<day>\d\d?)(?:\.|er|o)?[ -]?(?:de )?(?P<month>[^\W\d]{3,12})\.?"
    r"(?:,?[ -](?:de )?(?P<year>\d{4})(?: [гр]\.?)?)?"
    r"(?:,? (?:\D{1,7} )?(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?: uhr| uur| ?h)?| uhr| ?h))?"
)
_EAST_ASIAN = re.compile(r"(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日일](?: ?\(\w{1,3}\))?")
_LEADING_WORD = re.compile(r"([^\W\d][\w-]{0,14})\b[.,]{0,2} (?=\S)")
_DAY_CODES = ("m", "t", "w", "r", "f", "s", "mo", "tu", "we", "th", "fr", "sa", "su")
_ZONES = {
    "America/New_York": "et est edt",
    "America/Chicago": "ct cdt",
    "America/Denver": "mt mst mdt",
    "America/Los_Angeles": "pt pst pdt",
    "Europe/Berlin": "cet cest mez mesz",
    "Europe/London": "bst",
    "Etc/GMT+12": "aoe",
}
_ZONE_OF = {name: zone for zone, names in _ZONES.items() for name in names.split()}
_ZONE = re.compile(
    rf" \(?(?:(?P<name>{'|'.join(_ZONE_OF)})|"
    r"(?:gmt|utc)(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?)\b\)?"
)
_SPAN = re.compile(r" ?(→) ?| [-–—] | to |–")
_DAYS_OF_A_MONTH = re.compile(rf"((?:{MONTH})\.? )?(\d\d?)(?:st|nd|rd|th)? ?[-–] ?(\d\d?(?:st|nd|rd|th)?(?:,? .+)?)")
_ASIDE = re.compile(
    r"\([^()]*\)|\b(?:in|before|during|(?:at |by )?(?:the )?(?:start|end) of)[ -](?:class|lecture)\b|[*†]"
    r"|^week (?:of|\d\d?\b ?[:,–-]?)"
)
_EXCEL_EPOCH = date(1899, 12, 30)


class Written(NamedTuple):
    """What a cell says about a deadline."""

    day: str
    """With its time or slot, if it has one."""
    zone: str = ""
    """Its name, or an offset such as "+0530"."""
    first_day: str = ""
    """Where it gives a span of days. Then `day` is the last."""
    aside: str = ""
    """Words beside the date that say something else."""


def written(cell: str, now: datetime) -> Written:
    """Take a cell apart. What is not understood stays in `day`, for the grammar to refuse."""
    text = fold(re.sub(r"~~.{1,100}?~~", "", cell[:300]))
    text = re.sub(r"^(?:@|(?:due|deadline): ?)", "", text)
    if re.fullmatch(r"[345]\d{4}", text):  # A date that Excel saved as its day number.
        return Written(str(_EXCEL_EPOCH + timedelta(int(text))))
    if re.fullmatch(r"20\d{6}(?:t\d{4,6}(?:z|[+-]\d{4})?)?", text):  # ISO 8601 with no separators.
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            return Written(f"{moment:%Y-%m-%d %H:%M}" if "t" in text else str(moment.date()), f"{moment:%z}")
    zone = first_day = aside = ""
    if named := _ZONE.search(text):
        offset = f"{named['sign'] or '+'}{named['hours'] or '':0>2}{named['minutes'] or '00'}"
        text, zone = _ZONE.sub("", text), _ZONE_OF.get(named["name"], offset)
    if not parsed(day := _without_midnight(text), now):
        first_day, day = _ends_of(" ".join(_ASIDE.sub(" ", text).split()).strip(" ,"), now)
        aside = " ".join(_ASIDE.findall(text))
        if not (DATE.search(day) or parsed(day, now)):
            return Written(text)
    return Written(day, zone, first_day, aside)


def in_zone(now: datetime, zone: str) -> datetime:
    """Return the time there, or `now` if there is no such zone."""
    with suppress(LookupError, ValueError, OSError):
        if zone:
            return now.astimezone(datetime.strptime(zone, "%z").tzinfo if zone[0] in "+-" else ZoneInfo(zone))
    return now


def parsed(text: str, now: datetime) -> date | None:
    """Return the deadline that the words are in either order of day and month, or None."""
    orders: tuple[DateOrder, ...] = ("dmy", "mdy")
    for order in orders:
        with suppress(InvalidInput):
            return parse_deadline(text, now, order=order, look_back=LOOK_BACK_DAYS) if text else None
    return None


def is_a_time(text: str) -> bool:
    """Whether it is a time of day, with no day."""
    return bool(re.fullmatch(rf"(?:(?:at|by) )?{CLOCK}", fold(text)))


def is_a_weekday(text: str) -> bool:
    """Whether it is the name of a weekday, in any usual language."""
    word = fold(text).rstrip(".")
    return bool(re.fullmatch(WEEKDAY, word)) or (len(word) > 3 and word in _foreign_weekdays())


def _ends_of(text: str, now: datetime) -> tuple[str, str]:
    """Return the first and the last day of a span, or else "" and the day."""
    if len(parts := _SPAN.split(text)) == 3:
        first, last = _in_english(parts[0], now), _in_english(parts[2], now)
        if parts[1] and is_a_time(last):  # Notion's slot.
            return "", f"{first}-{last}"
        if all(DATE.search(end) and parsed(end, now) for end in (first, last)):
            return first, last
    if (days := _DAYS_OF_A_MONTH.fullmatch(text)) and not re.search(CLOCK, text):
        last = f"{days[1] or ''}{days[3]}"
        if re.search(MONTH, last) and int(days[2]) < int(re.findall(r"\d+", days[3])[0]):
            return re.sub(r"\d+(?:st|nd|rd|th)?", days[2], last, count=1), last
    return "", _in_english(text, now)


def _without_midnight(text: str) -> str:
    """A spreadsheet's 0:00 means that no time was given."""
    return re.sub(r"[ t](0?0:00(:00(\.0+)?)?|12:00:00 am)$", "", text.strip())


def _in_english(text: str, now: datetime) -> str:
    text = _without_midnight(text)
    if not re.search(r"\d", text) or parsed(text, now):
        return text
    text = _EAST_ASIAN.sub(lambda day: f"{_named(day[3], int(day[2]))} {day[1] or ''} ", text).strip()
    day = None if re.match(rf"{WEEKDAY}\b", text) else _IN_WORDS.fullmatch(text)  # The grammar checks a weekday.
    if day and _is_only_a_lead(day["lead"] or "") and (month := _foreign_months().get(day["month"])):
        clock = f"{day['hour']:0>2}:{day['minute'] or '00'}" if day["hour"] else ""
        return " ".join(filter(None, (_named(day["day"], month), day["year"], clock)))
    if (word := _LEADING_WORD.match(text)) and word[1] in {*_DAY_CODES, *_foreign_weekdays()}:
        text = text[word.end() :] if DATE.match(text, word.end()) else text
    return re.sub(r"(?: um)?( \d\d?:\d\d) uhr$", r"\1", text)


def _is_only_a_lead(words: str) -> bool:
    """Whether the words before a date are a weekday or an article, as in "Montag, den"."""
    return {*re.findall(r"[\w-]+", words)} <= {"am", "den", "le", "el", "il", *_foreign_weekdays()}


def _named(day: str, month: int) -> str:
    names = ["", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    return f"{day} {''.join(names[month : month + 1])}"


@cache
def _foreign_months() -> dict[str, int]:
    from arrow.locales import get_locale

    locales = map(get_locale, _LANGUAGES.split())
    lists = (names for locale in locales for names in (locale.month_names, locale.month_abbreviations))
    return {fold(name).rstrip("."): number for names in lists for number, name in enumerate(names) if name}


@cache
def _foreign_weekdays() -> set[str]:
    from arrow.locales import get_locale

    locales = map(get_locale, _LANGUAGES.split())
    names = {fold(name).rstrip(".") for locale in locales for name in (*locale.day_names, *locale.day_abbreviations)}
    return {name for name in names | {name.removesuffix("-feira") for name in names} if not re.fullmatch(WEEKDAY, name)}


class OpenOrder(InvalidInput):
    """Only the user can say whether the day or the month comes first."""

    numbers = ("2", "6")
    """Those of a date that can be read both ways."""


def date_order(cells: Iterable[tuple[str, str]]) -> DateOrder | None:
    """Decide once, for all (place, text), whether the day or the month comes first."""
    dates = [(f'{where} has "{match[0]}"', match) for where, text in cells if (match := NUMERIC_DATE.search(text))]
    day_first = next((example for example, match in dates if int(match[1]) > 12 >= int(match[3])), None)
    month_first = next((example for example, match in dates if int(match[3]) > 12 >= int(match[1])), None)
    if day_first and month_first:
        raise InvalidInput(f"The dates are in two orders: {day_first}, but {month_first}. Write them one way.")
    if day_first or month_first:
        return "dmy" if day_first else "mdy"
    for example, match in dates:
        if match[2] != "." and int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12:
            error = OpenOrder(
                f"No row shows whether the day or the month comes first: {example}.", Advice("date order")
            )
            error.numbers = match[1], match[3]
            raise error
    return None
