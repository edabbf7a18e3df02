"""Tells "free Saturday" and "shift cancelled" from busy time, since saving them would do the opposite."""

import re

from deskmate.errors import InvalidInput

_NOT = r"(?:not|never|no|cannot|(?:can|don|doesn|won|isn|aren|haven)'?t)"
_DENIAL = re.compile(rf"\b{_NOT}\b")
_DUTY = r"(?:work(?:ing)?|shifts?|job|class(?:es)?|lectures?|labs?|school|uni|practice|training|busy|away|going)"

# Before another noun, as in "free concert", the word is part of a name.
_FREE = re.compile(
    r"\b(?:(?:free|available)(?=$| (?:on|at|in|to|for|the|all|and|but|again|now|time|day|period)\b)|can study\b)"
)
_CALLED_OFF = re.compile(
    r"\b(?:cancel(?:l?ed)?|called off|postponed|rescheduled|moved|swapped|instead|rather than|no longer|any ?more"
    rf"|(?:not|(?:don|doesn|won)'?t) (?:(?:have|be|to|at|an?|any) ){{0,3}}{_DUTY}|off {_DUTY}|{_DUTY} (?:is )?off)\b"
    r"|(?:^|\b(?:have|got|is|there's|but|and) )no (?!study|revis|homework|time|free)\w+"
)


class FreeTime(InvalidInput):
    """The words free some time, or move it."""


def refuse_free_time(words: str, *, between_times: bool) -> None:
    """Check the lower-case words that stand before, between or after the days and times of a phrase."""
    free = _FREE.search(words)
    if free and _DENIAL.search(words, 0, free.start()):
        return
    said = free or _CALLED_OFF.search(words) or (between_times and re.search(r"\bnot(?: on)?$", words))
    if said:
        raise FreeTime(
            f'"{said[0]}" reads as time that is free or has moved, so nothing was saved. To free time, find its id '
            "with `busy`, and run `busy --remove ID`. To add busy time, say only when you are busy."
        )
