"""Finds the deadline and the start in a typed line, wherever they stand, and names the dates that it leaves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.study.language.clock import is_only_a_time
from deskmate.study.language.line import DASHES, GAP, Line
from deskmate.study.language.slots import parse_when
from deskmate.study.language.words import MONTH, NUMBER_WORD, NUMBERED, WEEKDAY
from deskmate.study.task import Due, due_day

LONGEST_DEADLINE = 10  # words
MAX_DATE_WORDS = 80
"""Of words that can be part of a date, since every run of them is tried. A title has room for some 50 words."""

PERIOD = r"(?:(?:period|block) \w\d?|\d(?:st|nd|rd|th) (?:period|block))"
"""A lesson of the school day, whose time only the student knows."""

_PLAINLY_A_DAY = re.compile(
    rf"\b(?!sat\b|sun\b){WEEKDAY}\b|\b(to(day|night|morrow)|tmrw?)\b|\bin \w+ (hour|day|week|month)|\d ?[ap]\.?m\b"
    rf"|\b{MONTH}\.? (the )?\d|\d(st|nd|rd|th)?[ -]?(of )?{MONTH}\b|\d{{4}}[-/]\d\d?[-/]\d\d?|\d[/.-]\d\d?[/.-]\d{{4}}"
    r"|\d/\d\d?/\d\d|\b(next|this) (sat|sun|weekend|morning|afternoon|evening)\b|\b(sat|sun) at \d"
    rf"|\bend of (the |this |next )?(day|week|month|{MONTH})\b|\beod\b",
    re.I,
)
_MAYBE_A_DAY = re.compile(
    r"(?:(?:on|for) )?(?:(?:sat|sun)(?: .+)?|\d\d?/\d\d?(?: .+)?)|(?:on )?the \d\d?(?:st|nd|rd|th)(?: .+)?"
    r"|(?:at|@) (?:\d\d?(?::\d\d)?|noon|midnight)|(?:from )?\d\d?:\d\d ?(?:-|–|to) ?\d\d?:\d\d|\d\d:\d\d"
    r"|in \d+ ?(?:h|hrs?|min\w*)|\w+ (?:days?|weeks?) from now"
)
_VAGUE = re.compile(
    r"\b(?:(?:next|this) (?:week|month|term|semester|year)|(?:in|by|before|until) week \d+"
    rf"|(?:in|by|before|until|early|late|mid)[ -](?!may \w|march on){MONTH}|(?:end of|after) (?:the )?(?:term|semester)"
    r"|in a (?:few|couple(?: of)?) (?:days|weeks)|by the \d\d?(?:st|nd|rd|th)|due (?!to |dil|proc|date)\w+"
    r"|at \d\d?(?=$| \0))\b"
)
_NUMERIC = re.compile(r"(?<!\S)(?:[12]?\d|3[01]|0\d)/(?:[12]?\d|3[01]|0\d)(?!\S)")
_DATE_WORD = re.compile(
    rf"[@\d].*|{MONTH}(?:[\d/-].*)?|{WEEKDAY}|{NUMBER_WORD}|[ap]\.?m|[-–—]|(?:utc|gmt).*|o'?clock|noon.*|mid(?:day|night)"
    r"|on|by|before|until|till|for|at|around|the|of|in|within|after|from|to|between|and|an?|half|end|eod|now|time"
    r"|this|next|last|following|(?:up)?coming|to(?:day|night|morrow)|tmrw?|yesterday|morning|afternoon|evening|night"
    r"|(?:day|week|weekend|fortnight|month|year|hour|hr|h|min|minute)s?|christmas|xmas|halloween|eve|new|year's"
)
_MARKER = re.compile(
    r"(?:(?P<due>(?:is )?due(?: date)?|deadline(?: is)?|closes|no later than|📅)"
    r"|(?P<start>opens|opening|start(?:s|ing)?(?: from)?|begin(?:s|ning)|available(?: from)?|not before|from)"
    r"|(?P<by>by|before|until|till)) "
)
_UNREAD_DEADLINE = re.compile(
    rf"(?<!\S)(?:(?:due|deadline) (?=\d|(?:this|the \d+\w*|in|on|week|end|tb[acd]|{MONTH})\b)"
    rf"|(?:due|deadline|by) (?=(?:next|{WEEKDAY})\b))[^\0]*[^\0 ]"
)
_HALF_BEFORE = re.compile(rf"\b(?:{WEEKDAY}|(?:a|next|this) week|week \d+ on)(?: or| and)?$")
_HALF_AFTER = re.compile(
    rf"(?:at|@) \d|\d[\d:.]{{0,5}} ?[ap]m\b|\d\d?:\d\d|(?:[ecmp][sd]?t|cest|bst|aoe)\b|(?:or |and )?{WEEKDAY}\b"
    rf"|week(?:$| \0)|(?:the )?\d\d?(?:st|nd|rd|th)(?:$| \0)|(?:or |[-–] )?\d\d?(?:$| \0)"
)
_BARE_RANGE = re.compile(r"(?<!from )(?<![\d:./-])\d\d? ?(?:[-–]|to|and) ?\d\d?(?![\d:./-]| ?[ap]\.?m|h)")
_NAMES_A_THING = re.compile(r"the|an?|of|about|since|last|my|black|good|cyber|palm|easter|ash|bloody|super|usa|i|we")
_WAITS = re.compile(r"\b(?:not|cannot|(?:wo|ca|do|is)n['’]?t|wait|away|closed)\b(?! due)")
_GOES_ON = re.compile(r"in|at|on|to|for|with|about|re|and|then|from|before|after|via|or|if|so|please|room|[#@!].*")


@dataclass(frozen=True)
class Mention:
    """Words of a line that can be read as a date."""

    start: int
    end: int
    role: str
    """What its first words make of it: "due", "by", "start", or nothing."""
    phrase: str
    due: Due
    ends: datetime | None

    @property
    def has_no_day(self) -> bool:
        """Whether it is only a time, or only the hours of a slot."""
        if self.ends:
            return not re.search(rf"\b({WEEKDAY}|{MONTH}|to(day|night|morrow)|tmrw?|the|this)\b|/|\d{{4}}", self.phrase)
        return is_only_a_time(self.phrase)


def names_a_day(phrase: str) -> bool:
    """Whether a phrase is about time beyond doubt, as "friday" is and "sun" or "3/4" is not."""
    return bool(_PLAINLY_A_DAY.search(phrase))


def dates_in(line: Line, now: datetime, look_back: int, *, is_exam: bool) -> list[Mention]:
    """Return the dates that are not part of the title, in order. Of two that overlap, the longer or later wins."""
    chosen: list[Mention] = []
    covered: set[int] = set()
    candidates = _candidates(line, now, look_back, is_exam)
    for mention in sorted(candidates, key=lambda each: (each.start - each.end, -each.start)):
        if covered.isdisjoint(places := range(mention.start, mention.end)):
            covered.update(places)
            chosen.append(mention)
    return sorted((each for each in chosen if _stands_apart(line, each, now)), key=lambda each: each.start)


def refuse_half_a_date(line: Line, mention: Mention) -> None:
    """In "next week at 2pm" and "friday at 9", the part that can be read is not the deadline."""
    before, after = line.phrase(mention.start - 3, mention.start), line.phrase(mention.end, mention.end + 3)
    if (not mention.role and _HALF_BEFORE.search(before)) or _HALF_AFTER.match(after):
        raise unclear(line.typed(mention.start - 2, mention.end + 2))


def refuse_unread_deadline(line: Line, now: datetime) -> None:
    """Refuse a deadline that is announced and cannot be read, rather than hide it in the title."""
    for start, end, match in line.find(_UNREAD_DEADLINE):
        parse_when(match[0], now)
        raise unclear(line.typed(start, end))


def dates_left(line: Line) -> list[str]:
    """Return what still looks like a date in the title."""
    places = {
        index
        for pattern in (_PLAINLY_A_DAY, _VAGUE, _NUMERIC)
        for start, end, _ in line.find(pattern)
        if pattern is not _NUMERIC or not re.fullmatch(NUMBERED, line.key(start - 1))
        for index in range(start, end)
    }
    starts = sorted(index for index in places if index - 1 not in places)
    ends = sorted(index + 1 for index in places if index + 1 not in places)
    return [line.typed(start, end) for start, end in zip(starts, ends, strict=True)]


def unclear(words: str) -> InvalidInput:
    """Return the error for words that hold more or less than one deadline."""
    return InvalidInput(
        f'The deadline in "{words}" is unclear. Give one day after the word "due", as in "due monday 2pm".'
    )


def _candidates(line: Line, now: datetime, look_back: int, is_exam: bool) -> Iterator[Mention]:
    fits = [bool(_DATE_WORD.fullmatch(key)) for key in line.keys]
    if sum(fits) > MAX_DATE_WORDS:
        raise InvalidInput(
            "That line has too many dates and numbers to read. Give a short title, and the rest as notes."
        )
    for start in range(len(line.keys)):
        marker = _MARKER.match(line.phrase(start, start + 4))
        role = (marker and marker.lastgroup) or ""
        first = start + (marker[0].count(" ") if marker else line.key(start) == "is")
        for end in range(first + 1, min(len(fits), first + LONGEST_DEADLINE) + 1):
            if not fits[end - 1]:
                break
            phrase = line.phrase(first, end)
            if not _may_be_a_date(phrase, role, is_exam):
                continue
            try:
                due, ends = parse_when(phrase, now, look_back=look_back)
            except InvalidInput:
                continue
            # "From 2pm to 4pm" is a slot, and not a start.
            yield Mention(start, end, "" if ends and role == "start" else role, phrase, due, ends)


def _may_be_a_date(phrase: str, role: str, is_exam: bool) -> bool:
    if phrase.endswith((*DASHES, " and")) or re.match(r"[-–—]|\d\d? (tonight|this )", phrase):
        return False
    if not re.search("[a-z:]", phrase) and not names_a_day(phrase):  # "From 3-5" is pages, and "by 2.5" a factor.
        return role == "due" or bool(re.fullmatch(r"\d+/\d+", phrase))
    if (bare := _BARE_RANGE.search(phrase)) and not (is_exam and bare.start()):  # As in "chapters 7-9 thursday".
        return False
    return role in ("due", "by") or names_a_day(phrase) or bool(_MAYBE_A_DAY.fullmatch(phrase))


def _stands_apart(line: Line, mention: Mention, now: datetime) -> bool:
    """Whether a date is about the task, and not part of a name, as in "Black Friday sales"."""
    if line.key(mention.start) in ("until", "till") and _WAITS.search(line.phrase(mention.start - 4, mention.start)):
        return False
    if mention.role in ("due", "by"):
        return True
    before = GAP if line.breaks_before(mention.start) else line.key(mention.start - 1)
    is_last = line.breaks_before(mention.end) or bool(_MARKER.match(line.phrase(mention.end, mention.end + 4)))
    in_a_period = re.fullmatch(PERIOD, line.phrase(mention.end, mention.end + 2))
    goes_on = is_last or bool(in_a_period or _GOES_ON.fullmatch(line.key(mention.end)))
    if _NAMES_A_THING.fullmatch(before) or due_day(mention.due).year < now.year - 1:
        return False
    if mention.role == "start" and line.key(mention.start) == "from":
        is_origin = re.fullmatch(r"notes|slides|lectures?|recording|feedback|e?mail|data|class|questions", before)
        return goes_on and not is_origin
    if not names_a_day(mention.phrase):
        is_numbered = re.fullmatch(NUMBERED, before) and mention.phrase[0].isdigit()
        is_other = re.search(r"\bSAT\b", line.typed(mention.start, mention.end))
        return goes_on and not is_numbered and not is_other
    if goes_on or mention.role or isinstance(mention.due, datetime) or re.search(r"\bt(o\w+|mrw?)$", mention.phrase):
        return True
    next_is_a_name = line.words[mention.end][0].isupper() and not re.search(r"\d", mention.phrase)
    return before == GAP and not next_is_a_name
