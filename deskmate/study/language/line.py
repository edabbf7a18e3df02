"""A typed line from which details are taken, one after another, until only its title is left."""

import difflib
import re
from collections.abc import Iterator

from deskmate.study.language.words import WEEKDAYS

GAP = "\0"
"""Stands where words were taken, so that no later phrase reaches across."""
DASHES = ("-", "--", "–", "—")

_FIELD = re.compile(r'(?<![^ (\[])@?(due|deadline|starts?|opens):(?:"([^"]{1,60})"|(?=[^ ]))', re.I)
_QUOTED = re.compile(r'(?<!\S)["“][^"“”]{1,200}["”]')
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_SEPARATORS = " ,;:|·-–—"
_OFTEN_MISSPELT = (*WEEKDAYS, "tomorrow", "january", "february", "september", "october", "november", "december")
_SPELT_RIGHTLY = ("sundae", "sundry", "frida", "saturn", "sturdy", "thirsty", "sunda", "mondo", "member", "ember")


class Line:
    """`words` are as typed. `keys` are the same words for matching: lower-case, bare, and rightly spelt."""

    def __init__(self, text: str) -> None:
        text = _FIELD.sub(lambda field: f"{field[1]}: {field[2] or ''}", " ".join(text.replace(GAP, " ").split()))
        text = re.sub(r"(?<=\w)([–—]|--)(?=due\b)", r" \1 ", text, flags=re.I)
        self.words = text.split()
        self._typed = text.split()
        hidden = _QUOTED.sub(lambda quoted: re.sub(r"\S", '"', quoted[0]), text)  # What is quoted is a title.
        self._bare = [word.lower().lstrip("([{*~").rstrip(")]}*,;:.!?") or word for word in hidden.split()]
        self.keys = [_respelt(word) for word in self._bare]
        self.remarks: list[str] = []

    def key(self, index: int) -> str:
        """Return a word for matching. Beyond either end of the line there is a gap."""
        return self.keys[index] if 0 <= index < len(self.keys) else GAP

    def phrase(self, start: int, end: int) -> str:
        """Return some words for matching."""
        return " ".join(self.keys[max(start, 0) : end])

    def typed(self, start: int, end: int) -> str:
        """Return some words as they were typed, to be quoted."""
        return " ".join(self._typed[max(start, 0) : end]).strip("()[]{},;:. ")

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, int, re.Match[str]]]:
        """Yield each match among the keys, with the place of its first word and of the word after it."""
        text = " ".join(self.keys)
        for match in pattern.finditer(text):
            yield text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1, match

    def breaks_before(self, index: int) -> bool:
        """Whether punctuation, a gap or an end of the line lies between this word and the one before."""
        if {self.key(index - 1), self.key(index)} & {GAP, "|", "·", *DASHES}:
            return True
        return self.words[index - 1][-1] in ",;:)]}" or self.words[index][0] in _BRACKETS

    def take(self, start: int, end: int) -> None:
        """Take words out of the title. A bracket stays if its partner does."""
        for index in range(start, end):
            if self.keys[index] not in (self._bare[index], GAP):
                self.remarks.append(f'Read "{self.typed(index, index + 1)}" as {self.keys[index].title()}.')
            word = self.words[index]
            opening = word[0] if word[0] in _BRACKETS else ""
            closing = "".join(sign for sign in word[-2:] if sign in _BRACKETS.values())
            self.words[index], self.keys[index] = opening + GAP + closing, GAP

    def keep(self, start: int, end: int) -> None:
        """Settle that words belong to the title, so that nothing later is read into them."""
        self.keys[start:end] = ['"'] * (end - start)

    @property
    def title(self) -> str:
        """What is left, without the punctuation that only set off what was taken."""
        text = " ".join(self.words)
        text = re.sub(r"[(\[{]\0[\0 ,;–—-]{0,80}[)\]}]", GAP, text)
        if GAP in text:
            parts = (part.strip(_SEPARATORS) for part in text.split(GAP))
            text = re.sub(r"(?<=[(\[{]) | (?=[)\]}])", "", " ".join(part for part in parts if part))
        return text.rstrip(" ,.;:").removesuffix(" -").lstrip(" ,;:")


def _respelt(word: str) -> str:
    if re.fullmatch(r"2mor+ow?|tomor+o|tmrow|tmw", word):
        return "tomorrow"
    if not 5 <= len(word) <= 11 or not word.isalpha() or word.removesuffix("s") in _OFTEN_MISSPELT + _SPELT_RIGHTLY:
        return word
    alike = [name for name in _OFTEN_MISSPELT if name[0] == word[0] and abs(len(name) - len(word)) <= 1]
    return next(iter(difflib.get_close_matches(word, alike, 1, 0.8)), word)
