"""A question that a terminal can answer with the numbers of its lines."""

import re
import sys
from collections.abc import Sequence

from deskmate.desk.events import Answer, Question


class Pick(Question):
    """Elsewhere it is a plain question, and a yes means all of its lines."""

    def __init__(self, text: str, why: str, lines: Sequence[str], *, only_one: bool = False) -> None:
        super().__init__(text, "\n".join([why, *(f"{number}. {line}" for number, line in enumerate(lines, 1))]))
        self.places: set[int] = set()
        """Those of the lines whose numbers were typed."""
        self._last, self._only_one = len(lines), only_one

    @property
    def prompt(self) -> str:
        """The question with its answers."""
        some = f"y = all, N = none, or some of 1-{self._last}"
        return f"{self.text} [{'its number, or Enter to stop' if self._only_one else some}] "

    def read_answer(self) -> Answer:
        """Ask until the answer is clear, since a slip must not count as a no."""
        while (words := sys.stdin.readline().strip().lower()) not in ("", "n", "no", "none"):
            if words in ("y", "yes", "all") and not self._only_one:
                return True
            places = self._places_in(words)
            if len(places) == 1 or (places and not self._only_one):
                self.places = places
                return True
            wanted = "one number" if self._only_one else "y, n, or numbers such as 1 3-5,"
            print(f"Type {wanted} from 1 to {self._last}: ", end="", file=sys.stderr, flush=True)
        return False

    def _places_in(self, words: str) -> set[int]:
        places: set[int] = set()
        for word in re.split(r"[,\s]+", words.strip(",.")):
            span = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", word)
            if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= self._last:
                return set()
            places.update(range(int(span[1]) - 1, int(span[2] or span[1])))
        return places
