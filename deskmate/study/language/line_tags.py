"""Finds the course and the priority in a typed line: "#BIO", "CHEM 120 lab", "!high", "low priority"."""

import re

from deskmate.study.language.line import Line
from deskmate.study.language.words import MONTH, NUMBERED, WEEKDAY

_COURSE = re.compile(
    rf"(?<!\S)[#@](?:[a-z]{{2,5}} (?!\d+ ?(?:m|mins?|minutes|h|hours|pages|words)\b|\d+ {MONTH} ?$)\d{{3,4}}[a-z]?"
    r"|(?!noon|midnight)[^\W\d][\w-]*)(?!\S)"
)
_CODE = re.compile(
    r"[(\[]?(?P<code>(?P<subject>[A-Z]{2,8})[ -]?(?P<number>\d{3,4})[A-Z]?)(?![^ :,)\]])"
    r"(?! (?i:words?|pages?|cards|flashcards|questions|problems|min\w*)\b)"
)
_NO_SUBJECT = re.compile(
    rf"{MONTH}|{WEEKDAY}|{NUMBERED}|hw|lab|quiz|test|exam|essay|task|rm|hall|bus|flight|iso|rfc|ieee|din|pep|pr|cve|irs"
    r"|sat|act|gre|usd|eur|gbp|top|due|do|read|write|pay|buy|call|fix|run|print|study|review|finish|submit|urgent|todo"
)
_PRIORITY = re.compile(r"(?<!\S)(?:!(high|low)|!!!?)(?!\S)")
_PRIORITY_IN_WORDS = re.compile(
    r"(?<!\S)(?:(?:high|top|low)[ -]prio(?:rity)?|prio(?:rity)?[ :](?:high|low)|(?:not |very )?urgent)(?!\S)"
)
_OPENS_A_DETAIL = re.compile(rf"due|by|today|tonight|tomorrow|next|every|{WEEKDAY}|{MONTH}|[\d#@].*")
_PART_OF_A_SENTENCE = re.compile(r"is|are|was|as|so|more|most|an?|the|of|on|about|and|or|vs|if")


def take_tags(line: Line) -> dict[str, str]:
    """Take the priority and a tagged course out of the line."""
    found = {"priority": _take_priority(line)}
    tags = [(start, end) for start, end, _ in line.find(_COURSE)]
    if tags:  # A task has one course. "#BIO" is surer than "@home", and other tags stay in the title.
        start, end = min(tags, key=lambda tag: line.key(tag[0])[0] != "#")
        found["course"] = line.typed(start, end)[1:]
        line.take(start, end)
    return found


def leading_code(title: str, year: int) -> str:
    """Return the course code, in capitals, that opens a title. "ISO 9001" and "FAFSA 2027" are none."""
    match = _CODE.match(title)
    if not match or _NO_SUBJECT.fullmatch(match["subject"].lower()) or abs(int(match["number"]) - year) <= 2:
        return ""
    return match["code"]


def _take_priority(line: Line) -> str:
    priority = ""
    for start, end, sign in line.find(_PRIORITY):
        priority = sign[1] or "high"
        line.take(start, end)
    for start, end, words in line.find(_PRIORITY_IN_WORDS):
        if _is_a_label(line, start, end):
            priority = priority or ("low" if re.search("low|not", words[0]) else "high")
            line.take(start, end)
    return priority


def _is_a_label(line: Line, start: int, end: int) -> bool:
    """Whether the words are about the task, and not its subject, as in "urgent care" or "why reform is urgent"."""
    if len(line.words) == end - start:
        return False
    if not line.breaks_before(start) and _PART_OF_A_SENTENCE.fullmatch(line.key(start - 1)):
        return False
    shouts = start == 0 and line.typed(start, end).isupper()
    return shouts or line.breaks_before(end) or bool(_OPENS_A_DETAIL.fullmatch(line.key(end)))
