"""Work that a form started. It runs in a thread of its own, so it can wait for an approval across a reload."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from deskmate.advice import Advice
from deskmate.agent.assistant import Assistant
from deskmate.agent.outcome import Outcome
from deskmate.desk import Desk
from deskmate.desk.events import Question, Receipt
from deskmate.errors import DeskmateError

REMEMBERED = 500


def after_a_fault(receipts: list[Receipt], turn: int | None = None) -> Outcome:
    """Log the exception that is being handled, and return an outcome that owns up to it."""
    logging.getLogger(__name__).exception("A turn failed")
    error = "Deskmate failed unexpectedly. History shows what was changed, if anything."
    return Outcome(1, error=error, cause=DeskmateError(error, Advice("history")), receipts=receipts, turn=turn)


class FormTurn:
    """One turn at a desk."""

    def __init__(self, key: str, assistant: Assistant, label: str, work: Callable[[Desk], Any]) -> None:
        self.key, self.assistant = key, assistant
        self.outcome: Outcome | None = None
        self.sending = ""
        """The browser's own name for the request that last brought the form."""
        self._moved_on = threading.Condition()
        self._thread = threading.Thread(target=self._run, args=(label, work), daemon=True)
        assistant.listener = lambda _: self._wake()

    @property
    def question(self) -> Question | None:
        """What it is waiting to have approved."""
        return next(iter(self.assistant.questions), None)

    @property
    def may_be_tried_again(self) -> bool:
        """Whether it has ended without changing anything, for certain."""
        return self.outcome is not None and all(receipt.status == "failed" for receipt in self.outcome.receipts)

    def start(self) -> None:
        """Begin the work."""
        self._thread.start()

    def wait(self) -> None:
        """Return when it has ended, or needs an answer."""
        with self._moved_on:
            self._moved_on.wait_for(lambda: self.outcome or self.question)

    def _run(self, label: str, work: Callable[[Desk], Any]) -> None:
        opened: Desk | None = None

        def at_the_desk(desk: Desk) -> Any:
            nonlocal opened
            opened = desk
            return work(desk)

        try:
            self.outcome = self.assistant.run(label, at_the_desk)
        except Exception:  # A fault of ours. The page must not wait for ever.
            receipts, turn = (opened.receipts, opened.turn) if opened else ([], None)
            self.outcome = after_a_fault([*receipts, Receipt("unknown", "This may have been done only in part")], turn)
        self._wake()

    def _wake(self) -> None:
        with self._moved_on:
            self._moved_on.notify_all()


class FormTurns:
    """The latest jobs, by a key that a form has again when it is sent again."""

    def __init__(self) -> None:
        self._by_key: dict[str, FormTurn] = {}
        self._lock = threading.Lock()

    def once(self, job: FormTurn) -> FormTurn:
        """Start a job, unless one with its key has been started. Return the one that counts."""
        with self._lock:
            earlier = self._by_key.get(job.key)
            if earlier and not earlier.may_be_tried_again:
                return earlier
            self._by_key[job.key] = job
            for key in [key for key, old in self._by_key.items() if old.outcome][:-REMEMBERED]:
                del self._by_key[key]
            job.start()
            return job

    def get(self, key: str) -> FormTurn | None:
        """Return the job with this key."""
        return self._by_key.get(key)

    def sent_as(self, sending: str) -> FormTurn | None:
        """Return the job that the browser knows by this name."""
        with self._lock:
            return next((job for job in self._by_key.values() if sending and job.sending == sending), None)

    def any_running(self) -> bool:
        """Whether a job has yet to end."""
        with self._lock:
            return any(job.outcome is None for job in self._by_key.values())

    def asking(self) -> list[FormTurn]:
        """Return the jobs that wait for an answer."""
        with self._lock:
            return [job for job in self._by_key.values() if job.question]
