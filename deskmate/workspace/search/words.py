"""Spells documents and questions one way for SQLite's full-text search, which then stems words and drops accents."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from deskmate.errors import BadArgument

MAX_QUERY = 1_000

# Thai, Lao, Myanmar, Khmer, Japanese, Chinese and Korean: a word is found by its run of single signs.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_SIGN = re.compile(f"([{_UNSPACED}])")
_ACCENT = re.compile("[\u00ad\u0300-\u036f]")  # With the soft hyphen.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_NUMBER = re.compile(r"[0-9][0-9]*")  # Spelt so, it is found several times as fast as with a plus.
_WORD = re.compile(rf"[{_UNSPACED}]+|[0-9]+|(?:(?![{_UNSPACED}])[^\s\x00-@\[-`{{-¿\u2000-\u206f\u3000-\u303f])+")
_PHRASE = re.compile('["“„«「]([^"“”„«»「」]+)["”“»」]')

_EMPTY_WORDS = (
    "a about am an and any anything are as at be been by can could d did do does for from get had has have how i if in "
    "is it its ll m me much many my need of on or our please re s should so t tell that the their them there these "
    "this to us ve was we were what when where which who whom why will with would you your course class"
)
_EMPTY = frozenset(_EMPTY_WORDS.split())
# A student's word is often not the syllabus's.
_ALIKE_WORDS = (
    "professor instructor lecturer teacher prof; book textbook text reading; exam test midterm examination; "
    "homework hw assignment; grade grading mark score; worth weight percent; miss absence absent attendance attend; "
    "cheat plagiarism dishonesty misconduct; email contact mail; due deadline; room location; meet lecture time; "
    "ta assistant; disability accommodation; ai chatgpt; prerequisite prereq; buy purchase; remote online zoom; "
    "sick ill illness medical; makeup make-up; january jan; february feb; march mar; april apr; august aug; "
    "september sep sept; october oct; november nov; december dec"
)
_ALIKE = {word: group.split() for group in _ALIKE_WORDS.split("; ") for word in group.split()}


def spelt(text: str) -> str:
    """Return text as it is indexed. "HW2", "hw-02" and "HW 2" come out alike."""
    if not text.isascii():
        text = _SIGN.sub(r" \1 ", _plain(text))
    return _NUMBER.sub(lambda number: f" {number[0].lstrip('0') or 0} ", text)


def joined(text: str) -> list[str]:
    """Return each word that has a hyphen without it, so that "pre-requisite" is also "prerequisite"."""
    with_hyphens = [piece for piece in text.replace("-\n", "-").split() if "-" in piece] if "-" in text else []
    pieces = [piece.replace("-", "") for piece in with_hyphens if "-" in piece.strip("-")]
    return [word for piece in pieces if (word := piece.strip(".,:;?!()\"'")).isalpha()]


@dataclass(frozen=True)
class Query:
    """What the user typed, taken apart."""

    words: list[str]
    phrases: list[str]
    """Each must occur."""
    patterns: list[str]
    """Only files with such a name count."""
    joined: list[str]

    @classmethod
    def parse(cls, text: str, fits_a_file: Callable[[str], bool]) -> "Query":
        """Read a question, words, "quoted phrases" and *.patterns, in any mixture."""
        if len(text) > MAX_QUERY:
            raise BadArgument(f"The query is over {MAX_QUERY:,} characters. Ask one short question.")
        phrases = [" ".join(_words(phrase)) for phrase in _PHRASE.findall(text)]
        pieces = _PHRASE.sub(" ", text).split()
        # "A*" and "*late*" are words, unless they name a file.
        patterns = [piece for piece in pieces if _is_a_pattern(piece) and ("*." in piece or fits_a_file(piece))]
        rest = " ".join(piece for piece in pieces if piece not in patterns)
        query = cls(_words(rest), list(filter(None, phrases)), patterns, joined(_plain(rest)))
        if not (query.words or query.phrases or query.patterns):
            raise BadArgument("The query is empty. Give a question, or the words to look for.")
        return query

    @property
    def telling(self) -> list[str]:
        """The words that tell one passage from another."""
        return [word for word in self.words if word not in _EMPTY] or ([] if self.phrases else self.words)

    def expression(self, *, as_prefixes: bool = False) -> str:
        """Return it for MATCH: any word will do, and words that stand together count for more."""
        telling = self.telling
        terms = [term for word in (*telling, *self.joined) for term in _terms(word)]
        if as_prefixes:
            return " OR ".join(f'"{term}"*' for term in terms)
        alike = [other for word in telling for other in _ALIKE.get(word, _ALIKE.get(word.removesuffix("s"), []))]
        pairs = [f"{one} {two}" for one, two in pairwise(self.words) if one in telling and two in telling]
        numbered = [(one, two) for one, two in pairwise(self.words) if two.isdecimal()]
        pairs += [f"{other} {two}" for one, two in numbered for other in _ALIKE.get(one, ()) if other != one]
        # Each word that was typed stands twice, so it weighs twice as much as one that only means the same.
        scored = [*terms, *dict.fromkeys([*terms, *alike]), *map(spelt, pairs), *map(spelt, self.phrases)]
        required = [f'body: "{spelt(phrase)}"' for phrase in self.phrases]
        return " AND ".join([*required, "(" + " OR ".join(f'"{term}"' for term in scored) + ")"])


def _words(text: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in _WORD.findall(_plain(text))]


def _plain(text: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).casefold().translate(_STROKED)


def _terms(word: str) -> list[str]:
    """Where no spaces show the words, look for the whole run, and for each two signs of it."""
    if not _SIGN.match(word):
        return [word]
    return list(dict.fromkeys([" ".join(word), *map(" ".join, pairwise(word))]))


def _is_a_pattern(piece: str) -> bool:
    has_a_wildcard = "*" in piece or "?" in piece.rstrip("?!).,'")
    return has_a_wildcard and piece.strip("*") != "" and not (piece.startswith("**") and piece.endswith("**"))
