"""The English words for numbers, weekdays and months, as the parsers share them."""

import re

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
NUMBERED = (
    r"(?:(?:section|chapter|ch|page|pp?|problem|question|q|exercise|ex|part|unit|room|form|class|sheet|worksheet"
    r"|figure|table|step|slide|verse|grade|group|paper|got|scored?)s?)"
)
"""Words after which a number is a name, as in "section 7H" and "problem 3/4"."""

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: value for value, word in enumerate(_CARDINALS.split(), 1)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    | {"twentieth": 20, "thirtieth": 30}
)
_UNITS = "|".join(_CARDINALS.split()[:9] + _ORDINALS.split()[:9])

NUMBER_WORD = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_UNITS})|{'|'.join(_VALUES)})\b"
CARDINAL_WORD = rf"(?!(?:{_ORDINALS.replace(' ', '|')})\b){NUMBER_WORD}"


def with_digits(text: str) -> str:
    """Turn the number words of lower-case text into digits: "twenty-first" is "21th", "five thirty" is "5:30"."""

    def digits(match: re.Match[str]) -> str:
        words = re.split("[ -]", match[0])
        ordinal = words[-1] in _ORDINALS.split() or words[-1].endswith("tieth")
        return f"{sum(_VALUES[word] for word in words)}{'th' if ordinal else ''}"

    text = re.sub(rf"\b({'|'.join(_CARDINALS.split()[:12])})[ -](fifteen|thirty|forty[ -]five)\b", r"\1:\2", text)
    return re.sub(rf"\b{NUMBER_WORD}", digits, text)


def weekday_number(word: str) -> int:
    """Return 0 for any spelling of Monday, up to 6 for Sunday."""
    return [name[:3] for name in WEEKDAYS].index(word[:3])


def month_number(word: str) -> int:
    """Return 1 for any spelling of January, up to 12 for December."""
    return MONTHS.index(word[:3]) + 1


def weekdays_in(text: str) -> set[int]:
    """Return the weekdays that lower-case text names: "mon-wed and sat", "weekdays", "weekends"."""
    days: set[int] = set()
    span = rf"\b({WEEKDAY})s?\b(?: ?(?:-|to|through|thru) ?({WEEKDAY})s?\b)?"
    for start, end in re.findall(span, text):
        number = weekday_number(start)
        days.update((number + step) % 7 for step in range((weekday_number(end or start) - number) % 7 + 1))
    if re.search(r"\b(week|work) ?(day|night)s?\b", text):
        days.update(range(5))
    if re.search(r"\bweekends?\b", text):
        days.update((5, 6))
    return days
