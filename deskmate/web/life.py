"""When the page's server ends: on Quit or, if no terminal shows that it runs, when it has long been unused."""

import threading
from collections.abc import Callable

IDLE_MINUTES = 4 * 60


class Life:
    """Counts the minutes without use one by one, so those in which the computer sleeps do not count."""

    def __init__(self) -> None:
        self.over = threading.Event()
        self.failure = ""
        self._was_used, self._idle_minutes = False, 0

    def note_use(self) -> None:
        """Begin to count anew."""
        self._was_used, self._idle_minutes = True, 0

    def end(self) -> None:
        """Have the server stop."""
        self.over.set()

    def fail_unless_used(self, reason: str) -> None:
        """End a page that nobody has reached. A browser may report a failure hours after it has opened one."""
        if not self._was_used:
            self.failure = reason
            self.end()

    def end_when_unused(self, is_working: Callable[[], bool]) -> None:
        """Wait for the end, and bring it about after IDLE_MINUTES with no request and no work."""
        while not self.over.wait(60):
            self.pass_a_minute(is_working=is_working())

    def pass_a_minute(self, *, is_working: bool) -> None:
        """Count one minute."""
        self._idle_minutes = 0 if is_working else self._idle_minutes + 1
        if self._idle_minutes >= IDLE_MINUTES:
            self.end()
