"""Splits a sentence about reminders into when and what: "remind me Friday at 9 to call mum"."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from deskmate.errors import InvalidInput
from deskmate.study.language.deadlines import parse_deadline
from deskmate.study.language.words import MONTH, WEEKDAY
from deskmate.study.reminding.when_words import Moment, parse_lead, parse_moment, plain
from deskmate.study.reminding.wish import Lead
from deskmate.text import one_line

MAX_LENGTH = 400
LONGEST_TIME = 10
"""In words."""

_POLITE = r"\s*(?:(?:please|pls|can you|could you|will you|also),? )*"
_OPENING = re.compile(
    rf"{_POLITE}(?:remind me\b|(?:set|add|create|send me) (?:up )?an? reminder\b(?: for\b)?)[:,]?", re.I
)
_PART_OF_A_TIME = rf"(?:{MONTH}|(?:the |this |next )?(?:month|week)|an hour|days|hours)\b"
_JOINT = re.compile(rf"(?:^| )(?<!prior )(to|about|that|of(?! {_PART_OF_A_TIME})) ", re.I)
_NOT_WHEN = ("by", "due", "for", "until", "till", "before", "about", "is", "of", "from", "to")
"""After these, a day belongs to what is said: "to book the room for Friday"."""
_ENDS_IN_A_TIME = re.compile(rf"\b(?:week(?:end)?|month|year|days?|{WEEKDAY}|{MONTH}|tomorrow|\d+/[\d/]+|\d+th)$")
_PERIOD = rf"(?:day|week\w*|month|hour|morning|evening|night|{WEEKDAY})s?"
_REPEATS = re.compile(rf"\b(?:(?:daily|weekly)(?= at | on | to |$)|(?:every|each) (?:\w+ )?{_PERIOD})\b")
_ONLY_A_CLOCK = re.compile(r"(?:at |@ ?)?(?:\d[\d:.]*(?: ?[ap]\.?m| o'?clock)|noon|midnight|\d\d?:\d\d)|at \w+")
_IS_DUE = re.compile(r"(?:^| )(?:(?:is|are|it's|it is|they're|they are) due|starts?|deadline)$", re.I)
_EVERY = re.compile(
    r"(?:(?:each|every|all|any|an?|my|the|of) )*(?:(?:deadlines?|due dates?|tasks?|(?:every|any|some)thing|things)"
    r"(?: (?:and|or) exams?)?)?"
)
_EVERY_EXAM = re.compile(r"(?:each|every|any|an) exam|(?:(?:all|my|the|of) )*exams")

_DAILY = r"(?:(?:the|my|every|each) )?(?P<name>morning|evening|quiet)s?(?: (?:hour|time|reminder|plan|one)s?)?"
_TIMES = r"(?:from|between|midnight|noon|\d).*"
_TURNED = (
    (rf"(?:(?:turn|switch) off|no(?: more)?|stop|disable|cancel|remove|clear) {_DAILY}", "off"),
    (rf"(?:(?:turn|switch) on|enable) {_DAILY}", "on"),
    (rf"(?:(?:turn|switch) )?{_DAILY}:? (?:back )?(?P<value>on|off)", ""),
    (rf"(?:(?:set|change|move|make|send) )?{_DAILY}:?(?: (?:to|at|are|is))? (?P<value>{_TIMES})", ""),
    (r"(?:(?:don't|do not|never) (?:remind|disturb)(?: me)?|no reminders|not) (?P<value>(?:between|from) .*)", ""),
)


class NoTime(InvalidInput):
    """The sentence says what to remember, but not when. It may be meant as a task."""


@dataclass(frozen=True)
class Asked:
    """A reminder in the user's words."""

    when: Moment | Lead
    about: str = ""
    """What may be a task's name."""
    text: str = ""
    """What to say."""

    def with_subject(self, words: str) -> Self:
        """Return it with a task's name or a text that was given apart from the time."""
        subject = re.sub(r"^about ", "", _checked(words), flags=re.I)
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


def asks_for_a_reminder(text: str) -> bool:
    """Whether a request opens with "remind me" or the like. "Remind me what is due" only asks a question."""
    opening = _OPENING.match(text)
    return bool(
        opening and not re.match(r" (?:again )?(?:what|which|who|how|why|where)\b", text[opening.end() :], re.I)
    )


def parse_setting(text: str) -> tuple[str, str] | None:
    """Read "quiet hours 10pm to 7am" or "turn off the morning reminder" as a name and the words for its value."""
    words = re.sub(rf"^{_POLITE}|,? please$", "", plain(_without_opening(text)))
    if _JOINT.search(words) and not re.search(r" to (?:\d|midnight|noon)\S*(?: [ap]\.?m)?$", words):
        return None
    for pattern, value in _TURNED:
        if match := re.fullmatch(pattern, words):
            parts = match.groupdict()
            return parts.get("name", "quiet"), parts.get("value", value)
    return None


def parse_sentence(text: str, now: datetime) -> Asked:
    """Read a reminder whose time stands before or after what it is about."""
    words = re.sub(r"\b(at|in) (?:about|around) ", r"\1 ", _without_opening(text), flags=re.I)
    words = re.sub(r",? please$", "", words.rstrip(".!?"), flags=re.I)
    if _REPEATS.search(plain(words)):
        raise InvalidInput(
            'A reminder at a time comes once. For one that repeats, add a task that repeats, such as "Flashcards '
            'every day at 6pm", and ask to be reminded before it.'
        )
    with suppress(InvalidInput):
        return Asked(_when(words, now))
    asked = _lead_then_task(words)
    if asked and not _is_a_day(asked.about, now):
        return asked
    joint = _JOINT.search(words)
    if not joint:
        front, *said = re.split(r"[,:] (?=[^,:]*$)", words)  # As in "Monday at 9: call mum".
        with suppress(InvalidInput):
            return Asked(_when(front, now), text="".join(said))
        return Asked(_when(words, now))
    front, rest = words[: joint.start()], words[joint.end() :]
    when, rest = _time_in_front(front, rest, joint[1], now) if front else _time_behind(rest, now)
    if joint[1].lower() in ("about", "of"):
        return Asked(when, about=rest)
    return Asked(when, text=rest)


def _checked(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"A reminder has at most {MAX_LENGTH} characters. Put the rest in a task's notes.")
    return one_line(text)


def _without_opening(text: str) -> str:
    words = _checked(text)
    opening = _OPENING.match(words) or re.match(r"(?:remind )?me\b|remind\b", words, re.I)
    return words[opening.end() :].strip() if opening else words


def _when(words: str, now: datetime) -> Moment | Lead:
    if not words:
        raise NoTime('When? Say, for example, "Friday at 9am", "in 20 minutes" or "2 hours before".')
    return parse_lead(words) or parse_moment(words, now)


def _is_a_day(words: str, now: datetime) -> bool:
    with suppress(InvalidInput):
        return bool(parse_deadline(words, now))
    return False


def _lead_then_task(text: str) -> Asked | None:
    """Read "the day before the essay is due", and "an hour before the exam to pack a pen"."""
    words = text.split()
    for end in range(min(len(words), LONGEST_TIME), 1, -1):
        front, rest = " ".join(words[:end]), " ".join(words[end:])
        if lead := parse_lead(front):
            if clock := re.search(r" at \d[\d:.]*(?: ?[ap]m)?(?= to |$)", rest, re.I):
                lead, rest = parse_lead(front + clock[0]) or lead, rest.replace(clock[0], "")
            about, _, said = f" {rest}".partition(" to ")
            about = re.sub(r"^(?:about|of|for) ", "", about.strip(), flags=re.I)
            return Asked(lead, _IS_DUE.sub("", about), said)
    return None


def _time_in_front(front: str, rest: str, joint: str, now: datetime) -> tuple[Moment | Lead, str]:
    """Read the time before the subject. Its other half may follow: "tomorrow to call mum at 5pm"."""
    if joint.lower() != "that":
        for subject, back in _endings(rest):
            if bool(_ONLY_A_CLOCK.fullmatch(plain(front))) != bool(_ONLY_A_CLOCK.fullmatch(plain(back))):
                with suppress(InvalidInput):
                    return parse_moment(f"{front} {back}", now), subject
    return _when(front, now), rest


def _time_behind(rest: str, now: datetime) -> tuple[Moment | Lead, str]:
    problem: InvalidInput = NoTime(
        'When? No reminder was set. Say, for example, "remind me Friday at 9am to call the library".'
    )
    for subject, back in _endings(rest):
        try:
            when = parse_lead(re.sub(r" (?:it's|it is) due$| the deadline$", "", back)) or parse_moment(back, now)
        except InvalidInput as error:
            if re.fullmatch(r"today|tonight|(?:today )?at [\d:]+|\d+ \w+ before", plain(back)):
                raise error from None
            continue
        if isinstance(when, Moment) and _ENDS_IN_A_TIME.search(plain(subject)):
            raise InvalidInput('Which day is meant? Put the time first, as in "remind me Friday at 9am to call mum".')
        return when, subject
    raise problem


def _endings(text: str) -> list[tuple[str, str]]:
    """Return each way to cut some last words off a subject, the longest ending first."""
    words = text.split()
    cuts = range(max(1, len(words) - LONGEST_TIME), len(words))
    return [
        (" ".join(words[:cut]).rstrip(","), " ".join(words[cut:]))
        for cut in cuts
        if not {plain(words[cut - 1]), plain(words[cut])} & set(_NOT_WHEN)
    ]
