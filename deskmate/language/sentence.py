"""A sentence, with its days, times and repeats made into phrases. Every reader of time starts here.

A reader takes the phrases that it can use. The rest of the text is the title, and `left_over` says what in it
still looks like time, so that no such word is passed over in silence.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.language import clocks, days, lengths, repeats, rules
from deskmate.language.rules import Context, DateOrder, Match, Unclear
from deskmate.language.tokens import Token, tokenize
from deskmate.language.words import WEAK

GRAMMAR = (
    *lengths.RULES,
    *clocks.RULES,
    *days.DATES,
    *clocks.LATE_RULES,
    *lengths.LATE_RULES,
    *repeats.RULES,
    *days.RELATIVE,
)

A_DAY = "DAY|WEEKDAY|PERIOD"
A_TIME = "CLOCK|HOURS"
ABOUT_TIME = f"{A_DAY}|{A_TIME}|PART|SOON|STAMP|EVERY|LENGTH|VAGUE"

GAP = "\0"
"""Stands in the text where words were taken."""

_POINTS_AT_TIME = "on|at|in|by|before|after|until|from|since|during|due|every|next|except"
_BREAK = "EDGE|TAKEN|USED|,|;|:|.|!|?|(|)|[|]|{|}|*|·|--"


@lru_cache(maxsize=1_024)
def _phrases(text: str, context: Context) -> tuple[Token, ...]:
    return tuple(rules.apply(GRAMMAR, tokenize(text), context))


def value_of(token: Token) -> Any:
    """Return a phrase's value, or raise the reason why it has none."""
    if token.problem:
        raise Unclear(token.problem)
    return token.value


@contextmanager
def explained(what: str, example: str, exact: str) -> Iterator[None]:
    """Turn a bare reason into a whole message. A model is also given the exact form, which is always understood."""
    try:
        yield
    except Unclear as reason:
        example = "Add am or pm." if isinstance(reason, clocks.AmOrPm) else example
        raise InvalidInput(f"{what} unclear: {reason}. {example}", for_model=f"The exact form is {exact}.") from None


class Sentence:
    """Its `tokens` keep their places. One that was taken has the kind TAKEN or, if it was no time, USED."""

    def __init__(self, text: str, now: datetime, look_back: int = 0, order: DateOrder | None = None) -> None:
        self.text, self.now = " ".join(text.replace(GAP, " ").split()), now
        self.tokens = list(_phrases(self.text, Context(now.date(), look_back, order)))
        self.remarks: list[str] = []
        self._rest = list(self.text)

    def __getitem__(self, place: int) -> Token:
        return self.tokens[min(max(place, 0), len(self.tokens) - 1)]

    def typed(self, start: int, end: int) -> str:
        """Return some tokens as they were typed."""
        return self.text[self[start].start : self[end - 1].end]

    def find(self, *patterns: str) -> Iterator[Match]:
        """Yield each place at which a pattern fits, from the left. What is taken meanwhile fits no longer."""
        end = 0
        for place in range(len(self.tokens)):
            found = next(filter(None, (rules.match(each, self.tokens, place) for each in patterns)), None)
            if found and found.start >= end:
                end = found.end
                yield found

    def is_a_break(self, place: int) -> bool:
        """Whether that token is punctuation, an end of the line, or something that was taken."""
        return self[place].is_a(_BREAK) or self[place].word == "|"

    def take(self, start: int, end: int, *, stays_in_title: bool = False, kind: str = "TAKEN") -> None:
        """Mark some tokens as accounted for."""
        for place, token in enumerate(self.tokens[start:end], start):
            self.remarks += token.remarks
            self.tokens[place] = Token(kind, "", token.start, token.end)
        if not stays_in_title:
            first, last = self[start].start, self[end - 1].end
            self._rest[first:last] = GAP * (last - first)

    def keep(self, start: int, end: int) -> None:
        """Give some tokens to the title, so that nothing is read into them."""
        self.tokens[start:end] = [Token("WORD", "", token.start, token.end) for token in self.tokens[start:end]]

    @property
    def rest(self) -> str:
        """The text, with a GAP for each character that was taken."""
        return "".join(self._rest)

    @property
    def title(self) -> str:
        """What is left, without the punctuation that only set off what was taken."""
        text = re.sub(r"[(\[{*]{1,3}\0[\0 ,;–—-]*+[)\]}*]{1,3}", GAP, self.rest)
        if GAP in text:
            parts = (part.strip(" ,;:|·-–—") for part in re.split(r"\0++[.!?]*", text))
            text = re.sub(r"(?<=[(\[{]) | (?=[)\]}])", "", " ".join(filter(None, parts)))
        return text.rstrip(" ,.;:").removesuffix(" -").lstrip(" ,;:")

    def left_over(self) -> list[tuple[int, int]]:
        """Return the places of what still looks like a day, a time or a repeat."""
        return [(place, place + 1) for place in range(len(self.tokens)) if self._looks_like_time(place)]

    def _looks_like_time(self, place: int) -> bool:
        before, token, after = self[place - 1], self[place], self[place + 1]
        is_joined = before.is_a(f"or|and|{rules.TO}")
        follows_a_time = self[place - 2 if is_joined else place - 1].kind == "TAKEN"
        if token.is_a("sun") and before.is_a("the|a"):
            return False
        if token.is_a(ABOUT_TIME):
            precedes_a_time = token.kind == "HOURS" and after.kind == "TAKEN" and before.kind != "LABEL"
            ends_with_a_day = after.kind == "EDGE" and bool(re.fullmatch(r"\d+(st|nd|rd|th)", token.word))
            return (
                token.sure > WEAK
                or follows_a_time
                or precedes_a_time
                or ends_with_a_day
                or before.is_a(_POINTS_AT_TIME)
            )
        if token.is_a("NUMBER|ORDINAL|YEAR|DECIMAL"):
            counts_things = after.is_a("%") or (after.word.endswith("s") and after.word != "times")  # "20 pages"
            return (follows_a_time or before.is_a("due")) and not counts_things
        if token.is_a("UNIT|HALF|ZONE|CODE|o'clock"):
            return (follows_a_time and len(token.word) > 1 and token.word != "am") or before.is_a("every|next|due")
        return before.is_a("due") and token.is_a("WORD|SHIFT") and token.word not in ("to", "diligence", "process", "")
