"""Splits "3h biology homework friday" into a title, a duration, a deadline and a repeat, with no model."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.study.language.clock import is_only_a_time
from deskmate.study.language.deadlines import parse_deadline
from deskmate.study.language.durations import DURATION
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.language.words import MONTH, WEEKDAY

MAX_LENGTH = 1_000
LONGEST_DEADLINE = 10  # words

_DURATION = re.compile(
    r"(?<!\S)\(?(?:(?P<soon>in |within )|for |takes )?(?:about )?"
    rf"(?P<all>(?:-|\d+ ?(?:-|to|or) ?)?{DURATION})\)?(?: of\b)?(?![^\s,.])",
    re.I,
)
_REPEAT = re.compile(r"\b(?:every|each) .*?(?= at | due |$)|\b(?:daily|weekly|monthly)(?: until .*)?$", re.I)
_TAG = re.compile(r"(?<!\S)(?:[#@](?P<course>[^\W\d][\w-]*)|!(?P<priority>high|low))(?!\S)", re.I)
_MARKER = re.compile(r"(due|by) |(on|before|until) \D", re.I)
_PLAINLY_A_DAY = re.compile(
    rf"\b(?!sat\b|sun\b){WEEKDAY}\b|\b(to(day|night|morrow)|tmrw?)\b|\bin \w+ (hour|day|week|month)|\d ?[ap]m\b"
    rf"|\b{MONTH}\.? \d|\d(st|nd|rd|th)? (of )?{MONTH}\b|\d{{4}}-\d\d-\d\d|\d[/.]\d\d?[/.]\d{{4}}"
    r"|\b(next|this) (sat|sun|weekend)\b|\b(sat|sun) at \d|\bend of\b",
    re.I,
)
_UNREAD_DEADLINE = re.compile(
    rf"\b(?:due (?=\d|(?:this|the \d+\w*|in|on|week|end|{MONTH})\b)|(?:due|by) (?=(?:next|{WEEKDAY})\b)).*", re.I
)


def split_quick_add(text: str, now: datetime, look_back: int = 0, known: Collection[str] = ()) -> dict[str, str]:
    """Return the arguments for `add_study_task`. Words that might belong to the title stay in it.

    Fields that are `known` already are not looked for.
    """
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"That is over {MAX_LENGTH:,} characters. Give a short title, and the rest as notes.")
    text = " ".join(text.split())
    found: dict[str, str] = {}
    for tag in _TAG.finditer(text):
        found |= {"course": tag["course"]} if tag["course"] else {"priority": tag["priority"].lower()}
    text = _tidy(_TAG.sub("", text))
    if "hours" not in known and (length := _duration(text)):
        found["hours"] = length["all"]
        text = _without(length, text)
    if "repeat" not in known and (repeat := _REPEAT.search(text)):
        with suppress(InvalidInput):  # "Read every chapter" does not repeat.
            first_day = parse_repeat(repeat[0], now).first(now.date())
            found["repeat"] = repeat[0]
            text = re.sub(r" (at [\d:. ]+([ap]m)?)$", rf" {first_day} \1", _without(repeat, text))
    title, due = (text, "") if "due" in known else _split_deadline(text, now)
    if due:
        found["due"] = parse_deadline(due, now, look_back=look_back).isoformat()
    return {"title": title, **found}


def names_a_day(phrase: str) -> bool:
    """Whether a phrase is about time beyond doubt, as "friday" is and "sun" or "3/4" is not."""
    return bool(_PLAINLY_A_DAY.search(phrase))


def _duration(text: str) -> re.Match[str] | None:
    # "In 2 hours" is a deadline, "400m" a distance, and "monday 14h30" a time of day.
    other = r"\d{3,}m|(1\d|2[0-3])h\d\d" if names_a_day(text) else r"\d{3,}m"
    lengths = [each for each in _DURATION.finditer(text) if not each["soon"] and not re.fullmatch(other, each["all"])]
    if len(lengths) > 1:
        raise InvalidInput(f'Both "{lengths[0]["all"]}" and "{lengths[1]["all"]}" are lengths of time. Give one.')
    return next(iter(lengths), None)


def _split_deadline(text: str, now: datetime) -> tuple[str, str]:
    words = text.split()
    for start in range(max(1, len(words) - LONGEST_DEADLINE), len(words)):
        title, phrase = _tidy(" ".join(words[:start])), " ".join(words[start:])
        if (_MARKER.match(phrase) or names_a_day(phrase)) and not _UNREAD_DEADLINE.search(title + " "):
            try:
                parse_deadline(phrase, now)
            except InvalidInput:
                continue
            _refuse_half_a_deadline(title, phrase)
            return title.removesuffix(" is"), phrase
    if unread := _UNREAD_DEADLINE.search(text):
        return _without(unread, text), unread[0]  # It will be refused, rather than hidden in the title.
    return text, ""


def _refuse_half_a_deadline(title: str, phrase: str) -> None:
    """In "exam next week at 2pm", the part that can be read is not the deadline."""
    if is_only_a_time(phrase.lower()):
        is_half = names_a_day(title) or re.search(r"\b(week|month|sat|sun|\d+(st|nd|rd|th)|\d+[/.]\d+)\b", title, re.I)
    else:
        is_half = re.search(rf"\b({WEEKDAY}|(a|next|this) week|week \d+)( or| and| to)?$", title, re.I)
    if is_half and not re.match("(due|by) ", phrase, re.I):
        raise InvalidInput(
            f'It is unclear where the deadline starts in "{title} {phrase}". '
            'Put it last, after the word "due", as in "due monday 2pm".'
        )


def _without(match: re.Match[str], text: str) -> str:
    return _tidy(f"{text[: match.start()].rstrip(', ')} {text[match.end() :].lstrip(', ')}")


def _tidy(text: str) -> str:
    return " ".join(text.split()).rstrip(" ,.;:").removesuffix(" -").lstrip(" ,;:")
