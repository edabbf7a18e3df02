"""Reads a sentence about reminders: "remind me Friday at 9 to call mum", "no reminders after 10pm"."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from deskmate.errors import InvalidInput
from deskmate.language.sentence import Sentence
from deskmate.reminders.rules import Lead
from deskmate.reminders.when_words import Moment, take_times
from deskmate.text import fold, one_line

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

_SPELT = {"5": "five", "10": "ten"}
_JOINT = re.compile(r"(?:me |and )?(?:(?P<said>to|that)|about|of|for|(?=the |my ))\b ?", re.I)
_IS_DUE = re.compile(
    r"(?:^| )(?:(?:is|are|it's|it is|they're|they are) due|(?:it )?(?:starts?|begins)|(?:the )?deadline)$", re.I
)
_EVERY = re.compile(
    r"(?:(?:each|every|all|any|an?|my|the|of) )*"
    r"(?:(?:deadlines?|due dates?|tasks?|assignments?|homework|(?:every|any|some)thing|things)"
    r"(?: (?:and|or) exams?)?)?"
)
_EVERY_EXAM = re.compile(r"(?:each|every|any|an) exam|(?:(?:all|my|the|of) )*exams")

_DAILY = r"(?:(?:the|my|every|each) )?(?P<name>morning|evening|quiet)s?(?: (?:hour|time|reminder|plan|one)s?)?"
_TIMES = r"(?:from|between|midnight|noon|\d).*"
_OFF = r"(?:(?:turn|switch) off|no(?: more)?|stop|disable|cancel|remove|clear)"
_ON = r"(?:(?:turn|switch) on|enable)"
_HUSH = r"(?:(?:don'?t|do not|never) (?:remind|disturb|notify)(?: me)?|no (?:reminders|notifications))"
_SETTINGS = (
    (rf"{_OFF} {_DAILY}", "off"),
    (rf"{_ON} {_DAILY}", "on"),
    (rf"(?:(?:turn|switch) )?{_DAILY}:? (?:back )?(?P<value>on|off)", ""),
    (rf"(?:(?:set|change|move|make|send) )?{_DAILY}:?(?: (?:to|at|are|is))? (?P<value>{_TIMES})", ""),
    (rf"{_HUSH} (?P<value>(?:between|from|after|before|midnight|\d).*)", ""),
    (r"not (?P<value>(?:between|from) .*)", ""),
)
_HAS_A_SUBJECT = re.compile(r" (?:about|that|to (?!\d|midnight|noon))")
_ALL = r"(?:(?:all|my|the) )*(?:reminders|notifications)"
_SWITCHES = {
    "off": rf"{_OFF} {_ALL}|(?:(?:turn|switch) {_ALL} )?off|stop reminding me",
    "on": rf"{_ON} {_ALL}|(?:(?:turn|switch) {_ALL} )?(?:back )?on",
}


def asks_for_a_reminder(text: str) -> bool:
    """Whether a request opens with "remind me" or the like. "Remind me what is due" only asks a question."""
    if re.fullmatch(_POLITE + THE_PLAN_AT, _THANKS.sub("", one_line(text).rstrip(".!?")), re.I):
        return True
    opening = _OPENING.match(text) or _TIME_FIRST.match(text)
    return bool(opening and not _QUESTION.match(text[opening.end() :].lstrip()))


def plain(text: str) -> str:
    """Return words as the patterns here expect them."""
    return fold(text).replace("’", "'").strip(" ,.!?:;")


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


@dataclass(frozen=True)
class ParsedReminder:
    """A reminder in the user's words."""

    when: Moment | Lead
    about: str = ""
    """What may be a task's name."""
    text: str = ""
    """What to say."""
    notes: tuple[str, ...] = ()
    """What the user should be told of how the words were taken."""

    def with_subject(self, words: str) -> Self:
        """Return it with a task's name or a text that was given apart from the time."""
        subject = re.sub(r"^about ", "", checked(words), flags=re.I)
        if subject.lower().startswith("to "):
            return replace(self, text=subject[3:])
        return replace(self, about=subject or self.about)

    @property
    def is_for_every_deadline(self) -> bool:
        """Whether it names no task, or all of them."""
        return bool(_EVERY.fullmatch(plain(self.about))) or self.is_for_every_exam

    @property
    def is_for_every_exam(self) -> bool:
        """Whether it names all the exams."""
        return bool(_EVERY_EXAM.fullmatch(plain(self.about)))


def parse_sentences(text: str, now: datetime) -> list[ParsedReminder]:
    """Read one reminder, or several for one subject: "a week before and the day before the exam"."""
    # A reminder has no end, so here "at 10 to 5" is ten minutes to five.
    words = re.sub(r"(?i)\bat (5|10) to (?=\d)", lambda at: f"at {_SPELT[at[1]]} to ", bare_request(text))
    sentence = Sentence(words, now)
    times = take_times(sentence)
    subject = sentence.title
    joint = _JOINT.match(subject)
    about, said = "", subject[joint.end() if joint else 0 :]
    if (joint and not joint["said"]) or (not joint and isinstance(times[0], Lead)):
        about, said = said, ""
    if isinstance(times[0], Lead) and about:  # "An hour before the exam to pack a pen"
        about, _, said = about.partition(" to ")
        about = _IS_DUE.sub("", about)
    if not joint and subject.isalpha() and not any(Sentence(words, now).find("DAY|WEEKDAY|SOON|LENGTH|UNIT")):
        raise InvalidInput(f'Is "{subject}" a day, or what to say? Put "to" or "about" before what to say.')
    return [ParsedReminder(when, about, said, tuple(sentence.remarks)) for when in times]


def parse_setting(text: str) -> tuple[str, str] | None:
    """Read "quiet hours 10pm to 7am" or "turn off the morning reminder" as a name and the words for its value."""
    words = plain(bare_request(text))
    if _HAS_A_SUBJECT.search(words):
        return None
    if plan := re.fullmatch(THE_PLAN_AT, words):
        return "morning", plan["value"]
    for pattern, value in _SETTINGS:
        if match := re.fullmatch(pattern, words):
            parts = match.groupdict()
            return parts.get("name", "quiet"), parts.get("value", value)
    return None


def parse_switch(text: str) -> str | None:
    """Return "on" or "off" for a sentence that asks that of all reminders: "stop reminding me"."""
    words = plain(bare_request(text))
    return next((state for state, pattern in _SWITCHES.items() if re.fullmatch(pattern, words)), None)
