"""The words round a request for a reminder: "hey, can you remind me ..., thanks"."""

import re

from deskmate.errors import InvalidInput
from deskmate.text import one_line

MAX_LENGTH = 400

_POLITE = r"(?:(?:please|pls|plz|can you|can u|could you|will you|would you|also|hey|hi|ok|okay|deskmate)[,!]? )*"
_OPENING = re.compile(
    rf"\s*{_POLITE}(?:remind me\b|(?:don['’]?t|do not) let me forget\b"
    r"|(?:set|add|create|send me|give me|i need|i want) (?:up )?(?:an? )?reminder\b(?: for\b)?)[:,]?",
    re.I,
)
_THANKS = re.compile(r"(?:,? (?:please|pls|plz|thx)|(?:,|(?<=\d)|(?<=\d[ap]m)) (?:thanks|thank you))$", re.I)
"""Thanks may be the thing to remember, as in "to send a thank you", so they go only after a comma or a time."""
_TIME_FIRST = re.compile(
    rf"^\s*((?:in|at|on|next|this|tomorrow|tonight|\w+day)\b[\w :.]{{0,40}}?),? "
    rf"{_POLITE}remind me(?= (?:to|about|that) )",
    re.I,
)
_EACH_DAY = r"(?: (?:every|each) (?:day|morning)| daily)?"
THE_PLAN_AT = (
    rf"(?:send|text)(?: me)? (?:my|the) (?:(?:daily|morning|day's) )?plan{_EACH_DAY} "
    rf"at (?P<value>noon|\d[\d:.]*(?: ?[ap]\.?m| o'?clock)?){_EACH_DAY}"
)
_QUESTION = re.compile(r"(?:again )?(?:what|which|who|how|why|where)\b", re.I)


def asks_for_a_reminder(text: str) -> bool:
    """Whether a request opens with "remind me" or the like. "Remind me what is due" only asks a question."""
    if re.fullmatch(_POLITE + THE_PLAN_AT, _THANKS.sub("", one_line(text).rstrip(".!?")), re.I):
        return True
    opening = _OPENING.match(text) or _TIME_FIRST.match(text)
    return bool(opening and not _QUESTION.match(text[opening.end() :].lstrip()))


def checked(text: str) -> str:
    """Return the text on one line, unless it is too long."""
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"A reminder has at most {MAX_LENGTH} characters. Put the rest in a task's notes.")
    return one_line(text)


def bare_request(text: str) -> str:
    """Return only the words that say when and what."""
    words = _THANKS.sub("", checked(text).rstrip(".!?"))
    if opening := _OPENING.match(words) or re.match(rf"(?:remind )?me\b|remind\b|{_POLITE}", words, re.I):
        words = words[opening.end() :].strip()
    return _TIME_FIRST.sub(r"\1", words, count=1) if _TIME_FIRST.match(words) else words
