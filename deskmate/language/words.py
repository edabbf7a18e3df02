"""The English words that mean something to the grammar. Each has a kind, and most have a value."""

from typing import Any, NamedTuple

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

WEAK, LIKELY, SURE = range(3)
"""How surely words are about time: "7-9" is weak, "the 4th" is likely, and "friday" is sure."""


class Meaning(NamedTuple):
    """What a word stands for."""

    kind: str
    value: Any
    sure: int = WEAK


def _numbers() -> dict[str, Meaning]:
    ones = "one two three four five six seven eight nine"
    teens = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    firsts = "first second third fourth fifth sixth seventh eighth ninth"
    tenths = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
    found = {"twentieth": Meaning("ORDINAL", "20"), "thirtieth": Meaning("ORDINAL", "30")}
    for kind, small, large in (("NUMBER", ones, teens), ("ORDINAL", firsts, tenths)):
        found |= {word: Meaning(kind, str(number)) for number, word in enumerate(f"{small} {large}".split(), 1)}
    for tens, ten in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 2):
        found[ten] = Meaning("NUMBER", f"{tens}0")
        for word in f"{ones} {firsts}".split():
            found[f"{ten} {word}"] = found[f"{ten} - {word}"] = Meaning(found[word].kind, f"{tens}{found[word].value}")
    return found


NUMBERS = _numbers()


def with_digits(text: str) -> str:
    """Turn "the next three" into "the next 3"."""
    return " ".join(NUMBERS[word].value if word in NUMBERS else word for word in text.split())


_WEEKDAYS = {name: day for day, whole in enumerate(WEEKDAYS) for name in (whole, whole[:3])}
_WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_MONTHS = {name: month for month, whole in enumerate(MONTHS, 1) for name in (whole, whole[:3])} | {"sept": 9}
_UNITS = {
    "minute": "minutes min mins m",
    "hour": "hours hr hrs h",
    "day": "days",
    "week": "weeks wk wks",
    "fortnight": "fortnights",
    "month": "months",
    "year": "years",
}
_HOLIDAYS = {"christmas": (25, 12), "xmas": (25, 12), "halloween": (31, 10), "new year": (1, 1), "new years": (1, 1)}
_LABELS = (
    "section chapter ch page p pp problem question q exercise ex part unit room hall figure table step slide verse"
)
_ZONES = "et est edt ct cst cdt mt mst mdt pt pst pdt cet cest bst ist aest aoe eastern central pacific"

WEEKDAY = f"(?:{'|'.join(sorted(_WEEKDAYS, key=len, reverse=True))})"
MONTH = f"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})"
"""Both are regular expressions."""

MEANINGS: dict[str, Meaning] = {
    **NUMBERS,
    **{name: Meaning("WEEKDAY", (day,), LIKELY if name in ("sat", "sun") else SURE) for name, day in _WEEKDAYS.items()},
    **{f"{name}s": Meaning("PLURAL", (day,), SURE) for day, name in enumerate(WEEKDAYS)},
    "weekdays": Meaning("PLURAL", (0, 1, 2, 3, 4), SURE),
    "weekends": Meaning("PLURAL", (5, 6), SURE),
    **{name: Meaning("MONTH", month) for name, month in _MONTHS.items()},
    **{name: Meaning("UNIT", unit) for unit, others in _UNITS.items() for name in (unit, *others.split())},
    **{name + s: Meaning("PART", name) for name in ("morning", "afternoon", "evening", "night") for s in ("", "s")},
    **{name: Meaning("PART", name, LIKELY) for name in ("overnight", "all-day", "eod")},
    **{name: Meaning("HOLIDAY", day) for name, day in _HOLIDAYS.items()},
    **{name + s: Meaning("LABEL", name) for name in _LABELS.split() for s in ("", "s")},
    **{name: Meaning("ZONE", name) for name in _ZONES.split()},
    **{name: Meaning("SHIFT", shift) for name, shift in {"last": -1, "this": 0, "next": 1}.items()},
    "yesterday": Meaning("NEAR", -1, SURE),
    "today": Meaning("NEAR", 0, SURE),
    "tomorrow": Meaning("NEAR", 1, SURE),
    "am": Meaning("HALF", "am", SURE),
    "pm": Meaning("HALF", "pm", SURE),
}

JOINED = {"a": Meaning("HALF", "am"), "p": Meaning("HALF", "pm"), "m": Meaning("UNIT", "minute")}
JOINED |= {"d": Meaning("UNIT", "day"), "w": Meaning("UNIT", "week"), "mo": Meaning("UNIT", "month")}
"""What letters mean when they are joined to a number, as in "5p" and "2w"."""

_SPELLINGS = {
    "a": "an, per",
    "and": "&",
    "at": "@",
    "about": "around, roughly, approx, approx ., approximately, ~",
    "to": "through, thru",
    "until": "till, til, ' til, ending, up until, ends on",
    "by": "no later than",
    "before": "b4, prior to, ahead of, in advance of, in advance, beforehand",
    "due": "is due, are due, due date, due date is, deadline, deadline is, closes, 📅",
    "starting": "start, starts, starting from, begins, beginning, commencing, opens, opening, available from, "
    "not before",
    "except": "except for, but not, apart from, other than, excluding",
    "every": "each",
    "every other": "alternate, alternating",
    "every day": "daily, everyday",
    "every night": "nightly",
    "every week": "weekly",
    "every fortnight": "fortnightly, biweekly, bi - weekly",
    "every month": "monthly",
    "every year": "yearly, annually",
    "weekdays": "weekday, week day, week days, workday, workdays, work days, working days, business days",
    "weekdays evening": "weeknight, weeknights",
    "weekend": "week end, week - end, wknd",
    "a day": "/ day",
    "a week": "/ week, / wk",
    "end of week": "eow",
    "morning": "morn",
    "afternoon": "arvo",
    "night": "nite",
    "coming": "upcoming, this coming, this upcoming",
    "next": "following, nxt",
    "last": "previous, this past",
    "tomorrow": "tmrw, tmr, tmw, tmrow, tomoro, 2moro, 2morrow, 2morow",
    "today": "later today, rest of today, the rest of today",
    "today night": "tonight, tonite, 2nite, later tonight",
    "yesterday night": "last night",
    "all-day": "all day, all - day, anytime, any time, daytime, the whole day, rest of the day, the rest of the day",
    "by eod": "by cob",
    "eod": "end of day, end of the day, the end of the day",
    "noon": "midday, 12 noon, 12:00 noon, twelve noon",
    "midnight": "12 midnight, 12:00 midnight",
    "lunchtime": "lunch time, lunch - time",
    "am": "a . m ., a . m, a m",
    "pm": "p . m ., p . m, p m",
    "o'clock": "o ' clock, o clock, oclock",
    "utc": "gmt",
    # These only look like time.
    "day-off": "day off, day trip, day shift",
    "first-aid": "first aid",
    "half-term": "half term, half - term",
    "maybe": "may be, may not, may have, march on",
}
SYNONYMS = {other: plain for plain, others in _SPELLINGS.items() for other in others.split(", ")}
SYNONYMS |= {f"{name} .": name for name in (*_WEEKDAYS, *_MONTHS) if name not in (*WEEKDAYS, *MONTHS)}
"""The words that the rules use, for each other way to say them."""

OFTEN_MISSPELT = (*WEEKDAYS, *MONTHS[:2], *MONTHS[8:], "tomorrow", "weekend", "afternoon")
SPELT_RIGHTLY = ("sundae", "sundry", "frida", "saturn", "sturdy", "thirsty", "sunda")
