"""What the user has said, as far as code can tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from deskmate.providers.history import Exchange
from deskmate.study.language import mentions, similar
from deskmate.text import fold

LONGEST_CHECKED = 500

_READS_FILES = ("read_file", "search_files")


@dataclass(frozen=True)
class Said:
    """The words behind the last of `exchanges`."""

    exchanges: Sequence[Exchange]
    sees_results: bool
    """Whether the model is shown what tools return, and so may take values from there."""

    @property
    def request(self) -> str:
        """The last request alone."""
        return self.exchanges[-1].request

    @property
    def words(self) -> str:
        """The request. One that points back, as "add it" does, is read with the one before."""
        points_back = re.search(r"\b(it|that|them|those|yes)\b", self.request, re.I)
        return " ; ".join(exchange.request for exchange in self.exchanges[-2:]) if points_back else self.request

    @property
    def can_be_checked(self) -> bool:
        """Whether every value must come from words that are short enough to go through."""
        calls = (call for exchange in self.exchanges for reply in exchange.replies for call in reply.calls)
        has_read_a_file = self.sees_results and any(call.tool_name in _READS_FILES for call in calls)
        return not has_read_a_file and len(self.words) <= LONGEST_CHECKED

    @property
    def is_english(self) -> bool:
        """Whether the parsers can read it. If not, the model translates, and its words cannot be checked."""
        return mentions.is_english(self.words)

    def has(self, pattern: str) -> bool:
        """Whether the words have this in them."""
        return bool(re.search(pattern, self.words, re.I))

    def all_of(self, value: str) -> bool:
        """Whether the user has said each word of a value."""
        return similar.covers(self.words, value) or self.earlier(value)

    def some_of(self, value: str) -> bool:
        """Whether the user has said a word of a value, or the start of one."""
        pairs = ((one, other) for one in similar.words(value) for other in similar.words(self.words))
        return self.earlier(value) or any(similar.covers(a, b) or similar.covers(b, a) for a, b in pairs)

    def earlier(self, text: str) -> bool:
        """Whether an earlier request, or a result that the model saw, has these words."""
        sources = [exchange.request for exchange in self.exchanges[:-1]]
        if self.sees_results:
            replies = [reply for exchange in self.exchanges for reply in exchange.replies]
            sources += [result.content for reply in replies for result in reply.results if not result.rejected]
        return any(re.search(rf"(?<!\w){re.escape(fold(text))}(?!\w)", fold(source)) for source in sources)
