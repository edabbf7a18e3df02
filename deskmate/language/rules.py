"""How a rule joins tokens into a phrase.

A pattern such as "the? day=NUMBER|ORDINAL of MONTH !YEAR" has one item for each token:

    MONTH, of    a kind in capitals, or a word
    A|B          either
    A?           it may be missing
    (A)          it must be there, but does not become part of the phrase
    !A           anything else must be there, and does not become part of the phrase

The rule's function is given the value of each item that has a name, as `day` has. A kind is its own name: `month`.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from deskmate.errors import InvalidInput
from deskmate.language.tokens import Token
from deskmate.language.words import SURE

DateOrder = Literal["dmy", "mdy"]
Function = TypeVar("Function", bound=Callable[..., Any])

TO = "-|--|to|until"


class Unclear(InvalidInput):
    """Only the reason why some words cannot be read. Whoever reads the sentence makes a message of it."""


class Context(NamedTuple):
    """What a rule may need besides its words."""

    today: date = date.min
    look_back: int = 0
    """A date with no year is the next one, counted from so many days ago."""
    order: DateOrder | None = None


class Match(NamedTuple):
    """Where a pattern fits."""

    start: int
    end: int
    named: dict[str, Token]


class _Item(NamedTuple):
    name: str
    choices: frozenset[str]
    is_optional: bool
    is_outside: bool
    is_denied: bool


@cache
def _items(pattern: str) -> list[_Item]:
    items = []
    for text in pattern.split():
        is_denied, is_outside = text[0] == "!", text[0] == "!" or (text[0] == "(" and ")" in text[2:])
        name, _, choices = (text.strip("!()?") if is_outside else text.removesuffix("?")).rpartition("=")
        first = choices.split("|")[0]
        name = name or (first.lower() if first.isupper() and not is_outside else "")
        items.append(_Item(name, frozenset(choices.split("|")), text[-1] == "?", is_outside, is_denied))
    return items


def match(pattern: str, tokens: Sequence[Token], place: int) -> Match | None:
    """Try a pattern at one place."""
    named, inside = dict[str, Token](), list[int]()
    for item in _items(pattern):
        token = tokens[place] if 0 <= place < len(tokens) else None
        if token and (token.kind in item.choices or token.word in item.choices) != item.is_denied:
            named |= {item.name: token} if item.name else {}
            inside += [] if item.is_outside else [place]
            place += 1
        elif not item.is_optional:
            return None
    return Match(inside[0], inside[-1] + 1, named) if inside else None


def find(tokens: Sequence[Token], *patterns: str) -> Match | None:
    """Return the first place at which one of the patterns fits."""
    return next(filter(None, (match(each, tokens, place) for place in range(len(tokens)) for each in patterns)), None)


class Rule(NamedTuple):
    """A way to make one phrase. Its function returns the value, or None if the rule does not hold after all."""

    kind: str
    pattern: str
    function: Callable[..., Any]
    sure: int | None
    """None is as sure as the surest of its parts."""


class Rules(list[Rule]):
    """Rules, in the order in which they are tried."""

    def add(self, kind: str, *patterns: str, sure: int | None = SURE) -> Callable[[Function], Function]:
        """Make a function the rule for these patterns."""

        def added(function: Function) -> Function:
            self.extend(Rule(kind, pattern, function, sure) for pattern in patterns)
            return function

        return added

    def fixed(self, kind: str, value: object, *patterns: str, sure: int | None = SURE) -> None:
        """Add a rule that always gives the same value."""
        self.add(kind, *patterns, sure=sure)(lambda *_, **__: value)

    def unclear(self, kind: str, reason: str, *patterns: str, sure: int | None = SURE) -> None:
        """Add a rule for words that are about time, and cannot be used."""

        def refuse(*_: object, **__: object) -> None:
            raise Unclear(reason)

        self.add(kind, *patterns, sure=sure)(refuse)


def apply(rules: Iterable[Rule], tokens: list[Token], context: Context) -> list[Token]:
    """Apply each rule wherever it fits, before the next one is tried."""
    present = {name for token in tokens for name in (token.kind, token.word)}
    for rule in rules:
        items, place = _items(rule.pattern), 0
        if any(present.isdisjoint(item.choices) for item in items if not (item.is_optional or item.is_denied)):
            continue  # Most rules end here, which keeps a list of 5,000 dates quick.
        while place < len(tokens):
            found = match(rule.pattern, tokens, place)
            if found and (phrase := _phrase(rule, tokens[found.start : found.end], found, context)):
                tokens[found.start : found.end] = [phrase]
                present |= {phrase.kind, phrase.word}
                place = max(0, place - len(items))  # The new phrase may be part of a longer one.
            else:
                place += 1
    return tokens


def _phrase(rule: Rule, parts: list[Token], found: Match, context: Context) -> Token | None:
    if [part.kind for part in parts] == [rule.kind]:  # It has been made already.
        return None
    value, problem = None, next((part.problem for part in (*parts, *found.named.values()) if part.problem), "")
    try:
        if not problem:
            value = rule.function(context, **{name: token.value for name, token in found.named.items()})
    except Unclear as reason:
        problem = reason.problem
    except (ValueError, OverflowError):
        problem = "there is no such date"
    if value is None and not problem:
        return None
    sure = max(part.sure for part in parts) if rule.sure is None else rule.sure
    word, remarks = "_".join(part.word for part in parts), tuple(each for part in parts for each in part.remarks)
    return Token(rule.kind, word, parts[0].start, parts[-1].end, value, sure, problem, remarks)
