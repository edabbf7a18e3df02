"""Works out which words a list of edits changes, in the text of any file, and which edits must be declined."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from deskmate.errors import InvalidInput
from deskmate.redaction import MARK, redact, secret_spans
from deskmate.text import shorten

# Signs are no letters. Nor are those of Chinese, Thai and the like, which have no spaces to end a word.
LETTER = r"[^\s\0-/:-@\[-`{-\xac\xae-\xbf\u0e00-\u109f\u1780-\u17ff\u2000-\U0010ffff]"
_BOUNDARY = r"(?:\n| \|)"  # Of a line, or of a table's cell.
_WORD = re.compile(rf"{LETTER}+(?:['\u2019]{LETTER}+)*|{_BOUNDARY}[\s|]*|(?:(?!{_BOUNDARY})\s)+|\.\.\.|.")
_MOST_WORDS_COMPARED = 2_000
"""difflib can take minutes over more, so those count as all replaced."""
_CONTEXT = 30


class Edit(NamedTuple):
    """What was asked for."""

    old: str
    new: str


class Splice(NamedTuple):
    """New text for one stretch of the old. Either may be empty."""

    start: int
    end: int
    new: str

    def narrowed(self, text: str) -> "Splice":
        """Return it without the characters at each end that stay the same."""
        head, tail = alike_at_the_ends(text[self.start : self.end], self.new)
        return Splice(self.start + head, self.end - tail, self.new[head : len(self.new) - tail])


class Found(NamedTuple):
    """Where an edit's `old` is, and what changes there."""

    start: int
    end: int
    splices: list[Splice]


class Unusable(Exception):
    """An edit cannot be made. The message goes on from its phrase: "does not occur in a.txt"."""


class Edits:
    """Each edit is looked for in the text as it is now, so none depends on another."""

    def __init__(
        self, asked: Sequence[Edit], text: str, name: str, find: Callable[[Edit], Found], just_made: Sequence[Edit]
    ) -> None:
        self.name = name
        self.repeated = [edit for edit in just_made if edit in asked]
        """These are passed over. A second time, one that adds a comma would add another."""
        self.made: dict[Edit, Found] = {}
        self.declined: dict[Edit, str] = {}
        self._blanked, self._secrets = blanked(text), secret_spans(text)
        for edit in dict.fromkeys(each for each in asked if each not in self.repeated):
            try:
                self._check(edit)
                found = self._beside_the_others(find(edit))
            except Unusable as reason:
                self.declined[edit] = f'Not changed: "{shorten(edit.old, 80)}" {reason}'
            else:
                self.made |= {edit: found} if found.splices else {}
        in_order = sorted(self.made.values())
        self.splices = sorted((each for found in in_order for each in found.splices), key=lambda each: each[:2])
        self.result = spliced(text, self.splices)
        self._keep_secrets_hidden()

    def share(self) -> str:
        """Return "5 edits", or "5 of 7 edits" if some are declined."""
        total = len(self.made) + len(self.declined)
        return f"{f'{len(self.made)} of ' if self.declined else ''}{total} edit{'' if total == 1 else 's'}"

    def changes(self) -> list[str]:
        """Return each change in short."""
        return [shorten(self._in_words(splice), 70) for splice in self.splices]

    def listing(self) -> list[str]:
        """Return a line for each change, among the words round it."""
        lines = []
        for splice in self.splices:
            before = self._blanked[max(0, splice.start - _CONTEXT) : splice.start]
            after = self._blanked[splice.end : splice.end + _CONTEXT]
            if len(before) == _CONTEXT and "\n" not in before:
                before = "…" + before.split(" ", 1)[-1]
            if len(after) == _CONTEXT and "\n" not in after:
                after = after.rsplit(" ", 1)[0] + "…"
            line = "{}[{}]{}".format(before.rpartition("\n")[2], self._in_words(splice), after.partition("\n")[0])
            lines.append("· " + redact(re.sub("\0+", MARK, line)).strip())
        return lines

    def _in_words(self, splice: Splice) -> str:
        old, new = (re.sub(r"\r\n?|\n", "¶", text) for text in (self._blanked[splice.start : splice.end], splice.new))
        return f'"{old}" → "{new}"' if old and new else f'add "{new}"' if new else f'delete "{old}"'

    def _check(self, edit: Edit) -> None:
        if not edit.old:
            raise Unusable("is empty. Give the text to replace. To add words, give those beside them in old and new.")
        if "\0" in edit.old:
            raise does_not_occur(self.name)
        if self._secrets and (MARK in edit.old or MARK in edit.new):
            raise Unusable(f"touches a secret. {_about_secrets(self.name)}")

    def _beside_the_others(self, found: Found) -> Found:
        """Two edits may quote the same words, but not change the same spot. A change that both make is made once."""
        others = [other for other in self.made.values() if other.start < found.end and found.start < other.end]
        taken = {splice for other in others for splice in other.splices}
        own = [splice for splice in found.splices if splice not in taken]
        # With only a space between them, they may be two ways to put in one missing word.
        if any(one.start <= other.end + 1 and other.start <= one.end + 1 for one in own for other in taken):
            raise Unusable("overlaps an earlier edit in the list. Send the two as one edit.")
        return found._replace(splices=own)

    def _keep_secrets_hidden(self) -> None:
        """Refuse edits that take away the name by which a secret is known."""
        still_hidden = dict(secret_spans(self.result)) if self._secrets else {}
        for first, last in self._secrets:
            moved = sum(len(new) - (end - start) for start, end, new in self.splices if end <= first)
            if still_hidden.get(first + moved, 0) < last + moved:
                raise holds_a_secret(self.name)


def words(text: str) -> list[str]:
    """Return the words, the signs and the gaps between them. Joined, they are the text."""
    return _WORD.findall(text)


def differences(edit: Edit) -> Iterator[Splice]:
    """Yield the whole words that differ, by their places in `old`."""
    old, new = words(edit.old), words(edit.new)
    head, tail = alike_at_the_ends(old, new)
    starts = list(accumulate(map(len, old), initial=0))[head:]
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        yield Splice(starts[0], starts[len(old)], "".join(new))
        return
    for kind, first, last, new_first, new_last in SequenceMatcher(str.isspace, old, new, False).get_opcodes():
        if last - first == new_last - new_first:  # Word for word, so that each keeps its own formatting.
            pairs = zip(range(first, last), new[new_first:new_last], strict=True)
            yield from (Splice(starts[at], starts[at + 1], word) for at, word in pairs if word != old[at])
        elif kind != "equal":
            yield Splice(starts[first], starts[last], "".join(new[new_first:new_last]))


def alike_at_the_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how many items are the same at the start, and how many of the rest at the end."""
    shorter = min(len(old), len(new))
    head = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    return head, next((index for index in range(shorter - head) if old[~index] != new[~index]), shorter - head)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Return the text after the splices, which are in order."""
    pieces, done = [], 0
    for start, end, new in splices:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def blanked(text: str) -> str:
    """Put NULs in place of each secret, so that an edit can neither cut into one nor test a guess at it."""
    return spliced(text, (Splice(start, end, "\0" * (end - start)) for start, end in secret_spans(text)))


def does_not_occur(name: str) -> Unusable:
    """Return the reason for a phrase that is not there."""
    return Unusable(f"does not occur in {name}. Read the file, and copy the text exactly.")


def occurs_often(times: str, name: str) -> Unusable:
    """Return the reason for a phrase that could mean several places."""
    return Unusable(f"occurs {times} times in {name}. Include more of what surrounds it.")


def holds_a_secret(name: str) -> InvalidInput:
    """Return the error for a change that would lose or uncover a secret."""
    return InvalidInput(f"Nothing was changed: {_about_secrets(name)}", for_model="Use edit_file for that.")


def _about_secrets(name: str) -> str:
    return (
        f"{MARK} stands for a secret in {name}, which must stay as it is, with its name. "
        "Edit only the text before or after it. The secret itself must be changed by hand."
    )
