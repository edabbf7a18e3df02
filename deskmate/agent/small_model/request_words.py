"""Finds the lengths, deadlines and repeats in a request, to check a small model's values against them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.language.deadlines import When, show_when, take_repeat
from deskmate.language.lengths import parse_shift
from deskmate.language.mentions import is_short, mentions_in
from deskmate.language.sentence import Sentence, value_of
from deskmate.language.words import WEAK

_LONGEST_PHRASE = 25
_LONGEST_SHIFT = 10
_ENGLISH = re.compile(
    r"\b(the|my|to|of|for|with|is|it|and|i|add|due|by|on|this|that|please|done|finished|mark|move|delete|task"
    r"|hours?|mins?|minutes?|every|today|tomorrow)\b"
)
_NOT_ENGLISH = re.compile(
    r"\b(und|der|das|ich|bis|mit|ist|nicht|meine?n?|zwei|drei|stunden?|el|los|las|una|uma|que|para|por|mis?|horas?"
    r"|de|la|les?|une?|des|du|je|pour|est|mes|heures?|il|di|che|domani|het|een|voor|[^\W\d]*[^\W\da-z_]\w*)\b"
)
"""Common words of other languages, and any with a letter that English lacks."""


def is_english(text: str) -> bool:
    """Whether the parsers here can be trusted to see all that a sentence mentions."""
    text = text.lower()
    foreign = len(_NOT_ENGLISH.findall(text))
    return not foreign or len(_ENGLISH.findall(text)) > foreign


def durations_in(text: str, now: datetime) -> list[str]:
    """Return each length of work, as it was written."""
    sentence = Sentence(text.lower().replace("another hour", "an hour"), now)
    return [sentence.typed(place, place + 1) for place, token in enumerate(sentence.tokens) if is_short(token)]


def repeats_in(text: str, now: datetime) -> list[str]:
    """Return each repeat, in the form in which it is stored."""
    sentence, rules = Sentence(text, now), []
    for found in sentence.find("EVERY"):
        with suppress(InvalidInput):
            rules.append(str(take_repeat(sentence, found.start, found.end, value_of(found.named["every"]))))
    return rules


def deadlines_in(text: str, now: datetime) -> list[str]:
    """Return each deadline or slot in ISO form."""
    sentence, found = Sentence(text, now), []
    for mention in mentions_in(sentence):
        with suppress(InvalidInput):
            if mention.sure > WEAK:
                phrases = (token for field, token in mention.phrases.items() if field != "length")
                found.append(show_when(*When.of(phrases, now).deadline(now)))
    return found


def shifts_in(text: str) -> list[str]:
    """Return each move such as "a week later", as it was written."""
    words, found, start = [word.strip(",.!?") for word in text.split()], [], 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST_SHIFT), start, -1):
            with suppress(InvalidInput):
                if parse_shift(phrase := " ".join(words[start:end])):
                    found.append(phrase)
                    start = end - 1
                    break
        start += 1
    return found


def longest_phrase(text: str, read: Callable[[str], object]) -> str | None:
    """Return the longest run of words that a parser accepts, as it was written."""
    words = text.split()
    for length in range(min(len(words), _LONGEST_PHRASE), 0, -1):
        for start in range(len(words) - length + 1):
            with suppress(InvalidInput):
                read(phrase := " ".join(words[start : start + length]).strip(",.!?"))
                return phrase
    return None
