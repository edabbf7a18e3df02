"""Cuts text into tokens: "Quiz Fri 9:30" is a WORD, a WEEKDAY and DIGITS."""

import difflib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from deskmate.language import words
from deskmate.language.words import JOINED, LIKELY, MEANINGS, MONTH, SURE, SYNONYMS, WEAK, WEEKDAY, Meaning
from deskmate.text import fold

_UNITS = "|".join(name for name, meaning in MEANINGS.items() if meaning.kind == "UNIT")
_SHAPES = {
    # Words in quotes, links and names such as "notes.pdf" are never about time.
    "QUOTED": r'(?<!\S)["“][^"“”]{1,200}["”]|https?://\S+|\d{1,3}\.\d{3}[a-g]\b|(?<![\w.])[^\W\d]{2,40}(?:\.[^\W\d]{2,40}){1,5}',
    "TAG": r"(?<![^\s(\[])(?:[#@](?!noon|midnight)[^\W\d][\w-]*|#\d+|!(?:high|low|!!?)(?!\S))",
    # "2027-01-25T14:00+01:00". A minus after a time is an offset only where it cannot be the end of a slot.
    "STAMP": r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z\b|\+\d\d(?::?\d\d)?)"
    r"|[t ]\d\d:\d\d:\d\d(?:\.\d+)?$"
    r"|(?:t\d\d:\d\d|[t ]\d\d:\d\d:\d\d(?:\.\d+)?)-(?:0\d|1[0-2])(?::?\d\d)?(?![\d:]))",
    # "2027-01-25", "25.1.27", "25/1" and "20270125"
    "NUMERIC": r"(?:\d{4}(?P<a>[/.-]) ?\d\d?(?P=a) ?\d\d?|\d\d?(?P<b>[/.-]) ?\d\d?(?P=b) ?(?:\d{4}|\d\d)|\d\d?/\d\d?"
    r"|20\d{6})(?:t(?=\d)|(?![\d:/]|\.\d))",
    "DIGITS": r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)",
    # "14h30", and both halves of "10h-12h"
    "HM": r"\d{1,3}h[0-5]\d(?:m|mins?)?(?!\w)|\d\dh(?=-\d\dh)|(?<=\dh-)\d\dh",
    "ORDINAL": r"\d\d?(?:st|nd|rd|th)(?!\w)",
    "DECIMAL": r"(?:\d{1,6} ?)?[½¼¾]|\d{1,6}\.\d{1,12}(?!\d)|(?<!\S)\.\d{1,6}|\d{1,3},\d\d?(?= ?[h%])",
    # Letters with digits, such as "CS246" and "7B", are one word, unless they are like "feb9" or "5pm".
    "NAME": rf"(?<![^\W\d])(?!(?:{MONTH}|{WEEKDAY}|mwf?|tth|tr|to|[ap]m|h)\d)[^\W\d]{{1,40}}\d\w*|\d{{3,}}[dw](?!\w)"
    r"|(?:1[3-9]|[2-9]\d|\d{3,})[ap](?!\w)"
    rf"|(?<!\d)\d+(?!(?:{_UNITS}|{MONTH}|[ap]m?|[dw]|mo|to|noon|ish)(?![a-z]))[^\W\d]\w*|\d{{7,}}",
    "YEAR": r"(?:19|20|21)\d\d(?!\d)",
    "BIG": r"\d{3,6}",
    "NUMBER": r"\d\d?",
    "WORD": r"(?<=\w)['’]s\b|(?!o['’]c)[^\W\d]+(?:['’](?!s\b)[^\W\d]+)?|o",
    "MARK": r"--|\S",
}
_SHAPE = re.compile("|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()), re.I)
_OPENS_A_PHRASE = {phrase.split()[0] for phrase in (*SYNONYMS, *MEANINGS) if " " in phrase}
_LONGEST_PHRASE = 5

_CODES = {"m": [0], "t": [1, 3], "w": [2], "r": [3], "f": [4], "s": [5, 6], "u": [6]}
_CODES |= {name[:2]: [day] for day, name in enumerate(words.WEEKDAYS)}
_CODE = re.compile("|".join(sorted(_CODES, key=len, reverse=True)))
_PLAINLY_CODES = ("mwf", "tth", "tuth", "mtwrf", "mtwtf", "mtwthf")


class Token(NamedTuple):
    """A word or, once rules have joined some, a phrase."""

    kind: str
    word: str
    """In lower case and in one spelling. A phrase has its words joined by "_"."""
    start: int = 0
    end: int = 0
    value: Any = None
    sure: int = WEAK
    problem: str = ""
    """Why it has no value, as with "30 February"."""
    remarks: tuple[str, ...] = ()

    def is_a(self, names: str) -> bool:
        """Whether its kind or its word is one of these: "DAY|WEEKDAY|today"."""
        return not {self.kind, self.word}.isdisjoint(names.split("|"))


def tokenize(text: str) -> list[Token]:
    """Return the tokens of a text, with an EDGE at each end."""
    return [Token("EDGE", ""), *_with_meanings(text, list(_pieces(text))), Token("EDGE", "", len(text), len(text))]


def _pieces(text: str) -> Iterator[Token]:
    for match in _SHAPE.finditer(text):
        kind, word = str(match.lastgroup), fold(match[0]).replace("’", "'")
        if word in ("-", "–", "—", "−", "--"):  # "2-4" is a range, and "Quiz 2 - Friday" is none.
            word = "--" if word == "--" or text[match.start() - 1 : match.start()] == " " else "-"
        value = word[:-2] if kind == "ORDINAL" else match[0] if kind == "DECIMAL" else word
        yield Token("WORD" if kind in ("QUOTED", "NAME") else kind, word, *match.span(), value, _sureness(kind, word))


def _sureness(kind: str, word: str) -> int:
    if kind == "STAMP":
        return SURE
    if kind == "NUMERIC":
        return WEAK if word.isdigit() else SURE if re.search(r"\d{4}|/.*/", word) else LIKELY
    return LIKELY if kind == "DIGITS" and word.endswith(("0", "5", "59")) else WEAK  # "John 3:16" is a verse.


def _with_meanings(text: str, pieces: list[Token]) -> Iterator[Token]:
    index = 0
    while index < len(pieces):
        piece, size = pieces[index], 1
        phrase = piece.word
        for longer in range(2, _LONGEST_PHRASE + 1) if phrase in _OPENS_A_PHRASE else ():
            joined = " ".join(each.word for each in pieces[index : index + longer])
            if index + longer <= len(pieces) and (joined in SYNONYMS or joined in MEANINGS):
                phrase, size = joined, longer
        piece = piece._replace(end=pieces[index + size - 1].end)
        index += size
        if phrase in SYNONYMS:
            for word in SYNONYMS[phrase].split():
                yield _meaning(piece, word, MEANINGS.get(word))
        else:
            yield _word(text, piece, phrase) if piece.kind == "WORD" else piece


def _word(text: str, piece: Token, word: str) -> Token:
    typed = text[piece.start : piece.end]
    if word in JOINED and text[piece.start - 1 : piece.start].isdigit():
        return _meaning(piece, word, JOINED[word])
    if typed == "SAT" and not text.isupper():
        return piece
    if (word not in MEANINGS or typed == "M") and (days := day_code(word)):
        if word in _PLAINLY_CODES:
            return _meaning(piece, word, Meaning("PLURAL", days, SURE))
        if typed[0].isupper() or word in ("mw", "tr", "wf"):
            return _meaning(piece, word, Meaning("CODE", days))
    if word not in MEANINGS and (right := _respelt(word)):
        remark = f'Read "{typed}" as {right.title()}.'
        return _meaning(piece, right, MEANINGS.get(right))._replace(remarks=(remark,))
    return _meaning(piece, word, MEANINGS.get(word))


def _meaning(piece: Token, word: str, meaning: Meaning | None) -> Token:
    kind, value, sure = meaning or Meaning("WORD", word)
    return Token(kind, word.replace(" - ", "-").replace(" ", "-"), piece.start, piece.end, value, sure)


def day_code(word: str) -> tuple[int, ...]:
    """Return the weekdays of a timetable's "mwf" or "tth", which stand in order. Any other word has none."""
    codes, days = _CODE.findall(word[:14]), [-1]
    for code in codes:
        days += [day for day in _CODES[code] if day > days[-1]][:1]
    return tuple(days[1:]) if "".join(codes) == word and len(days) > len(codes) else ()


def _respelt(word: str) -> str:
    if not 5 <= len(word) <= 11 or word.removesuffix("s") in (*words.OFTEN_MISSPELT, *words.SPELT_RIGHTLY):
        return ""
    alike = [name for name in words.OFTEN_MISSPELT if name[0] == word[0] and abs(len(name) - len(word)) <= 1]
    return next(iter(difflib.get_close_matches(word, alike, 1, 0.8)), "")
