"""A course's code, however it is spelt: "MATH 235", "math235", "Linear Algebra (MATH-235-A)", "MATH_235_002_27W"."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from deskmate.language.words import MEANINGS
from deskmate.text import fold, one_line

_WORD = r"(?:[^\W\d_]|&){1,30}"
_CODE = re.compile(
    rf"(?<![^\W_])(?P<subject>{_WORD}(?: {_WORD}){{0,5}}(?:-[a-zA-Z]{{1,2}})?)[ _.\-\u2010-\u2015]{{0,3}}"
    # In 235.002 the section follows the point. In 601.226 and 6.006 the number goes on.
    r"(?P<number>(?:\d{1,2}\.\d{1,4}|\d{3}\.[1-9]\d\d|\d{1,6})(?:[a-zA-Z]{1,2}\d?)?)(?![^\W_])"
)
_SECTIONS = re.compile(r"(?<=\d{3})([a-z]?)(?:[_-][a-z0-9]{1,6}){1,6}(?!\w)")
_SEPARATORS = re.compile(r"[\s_.,:;/()\[\]\-\u2010-\u2015]+")
_YEAR = re.compile(r"(?:20)?[1-4]\d[a-z]?", re.IGNORECASE)
_SHORT_TERMS = frozenset(("fa", "sp", "su", "wi", "ws", "ss", "ay", "f", "s", "w", "q", "t"))
_NO_SUBJECTS = re.compile(
    r"spring|summer|fall|autumn|winter|wise|sose|term|sem|semester|year|grade|level|week|section|sec|group|room"
    r"|period|part|unit|module|course|class",
    re.IGNORECASE,
)

_LEADING_CODE = re.compile(
    r"[(\[]?(?P<code>(?P<subject>[A-Z]{2,8})[ -]?(?P<number>\d{3,4})[A-Z]?)(?![^ :,)\]])"
    r"(?! (?i:words?|pages?|cards|flashcards|questions|problems|min\w*)\b)"
)
_OPENS_NO_CODE = re.compile(
    r"hw|lab|quiz|test|exam|essay|task|rm|bus|flight|form|class|sheet|paper|iso|rfc|ieee|din|pep|pr|cve|irs|act|gre|usd"
    r"|eur|gbp|top|due|do|read|write|pay|buy|call|fix|run|print|study|review|finish|submit|urgent|todo"
)


class Code(NamedTuple):
    """The "CS" and the "61A" of a course, as they were written."""

    subject: str
    number: str


@lru_cache(maxsize=4_096)
def course_code(name: str) -> Code | None:
    """Return the code in a course's name, without its term and section."""
    text = " ".join(unicodedata.normalize("NFKC", name).split())
    codes = [code for match in _CODE.finditer(text) if (code := _code(match["subject"], match["number"]))]
    # In "Biology 2027 (BIO 101)" the code is the one that looks least like a year, and is in capitals.
    return min(codes, key=lambda code: (bool(_YEAR.fullmatch(code.number)), not code.subject.isupper()), default=None)


def _code(before: str, number: str) -> Code | None:
    """Take the subject from the words before a number: all of "Art History", but only MATH of "Algebra MATH"."""
    words = before.replace("-", " ").split()  # MATH-UA 120 is not PHYS-UA 120.
    subject: list[str] = []
    for word in reversed(words):
        if _NO_SUBJECTS.fullmatch(word) or (words[-1].isupper() and not word.isupper()):
            break
        subject.insert(0, word)
    is_term = words[-1].lower() in _SHORT_TERMS and _YEAR.fullmatch(number)
    # "Calculus 2 Lab" and "Calculus 2 Tutorial" are names. A short number makes a code only after capitals.
    is_name = sum(map(str.isdigit, number)) < 3 and not words[-1].isupper()
    return Code(" ".join(subject), number) if subject and not is_term and not is_name else None


@lru_cache(maxsize=4_096)
def course_key(name: str | None) -> str:
    """Return what all spellings of one course share, and no other course has. No course has the key ""."""
    code = course_code(name or "")
    text = fold(" ".join(code) if code else name or "")
    apart = re.sub(r"(?<=\d)\W+(?=\d)", "|", text)  # So 1.23 is not 12.3.
    return _SEPARATORS.sub("", apart) or text


def leading_code(title: str, year: int) -> str:
    """Return the course code, in capitals, that opens a title. "ISO 9001" and "FAFSA 2027" are none."""
    match = _LEADING_CODE.match(title)
    if not match or abs(int(match["number"]) - year) <= 2:
        return ""
    subject = match["subject"].lower()
    is_a_word = subject in MEANINGS and MEANINGS[subject].kind != "ZONE"
    return "" if is_a_word or _OPENS_NO_CODE.fullmatch(subject) else match["code"]


def display_name(spellings: Iterable[str]) -> str:
    """Return the best name for one course: its bare code if it has one, or else a spelling with capitals."""
    names = sorted({one_line(name) for name in spellings}, key=lambda name: (name.islower(), name.isupper(), name))
    codes = [code for name in names if (code := course_code(name))]
    if not codes:
        return names[0] if names else ""
    subject, number = codes[0]
    is_a_word = subject.istitle() and len(subject) > 4
    return f"{subject if is_a_word else subject.upper()} {number.upper()}"


def without_sections(text: str) -> str:
    """Return folded words in which "math_235_002_27w" has become "math_235"."""
    return _SECTIONS.sub(r"\1", fold(text))
