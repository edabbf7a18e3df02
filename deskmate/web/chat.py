"""The conversation on the page. It lives in the server, so a reload loses nothing."""

import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from deskmate.agent.assistant import Assistant
from deskmate.agent.conversation import Conversation
from deskmate.agent.outcome import Outcome
from deskmate.agent.transcript import ShownTurn
from deskmate.agent.turn import check_length
from deskmate.desk import Desk
from deskmate.desk.events import Answer, Call, Event, Progress, Question, Words
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.files.outside import Handed
from deskmate.web.jobs import after_a_fault

LONGEST_WAIT = 1.0
TOO_LATE = "That question was no longer open, so this answer did nothing."


class Draft(NamedTuple):
    """The model's words so far, and a mark by which the page knows whether it has them."""

    text: str
    mark: str


NO_DRAFT = Draft("", "")


@dataclass
class Running:
    """What the page shows of a request only while it runs."""

    stand_in: ShownTurn
    """Is shown until the assistant has added the turn to the transcript."""
    last_before: ShownTurn | None
    """The transcript's last turn until then."""
    activity: str = "Thinking"
    draft: Draft = NO_DRAFT
    is_stopping: bool = False

    def hear(self, event: Event) -> None:
        """Take in an event."""
        match event:
            case Words(text):
                self.draft = Draft(text, secrets.token_hex(4))
            case Call():
                self.draft = NO_DRAFT
            case Progress(done, total, label) if done < total:
                self.activity = label or f"Working: {done:,} of {total:,}"
            case Progress():
                self.activity = "Working"


class Chat:
    """Runs one request at a time, each in a thread, through one assistant."""

    def __init__(self, assistant: Assistant, as_set_up_now: Callable[[], Assistant]) -> None:
        self.running: Running | None = None
        self.version = ""
        """Changes whenever there is something new to show, other than the draft."""
        self._assistant, self._as_set_up_now = assistant, as_set_up_now
        self._sent: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._news = threading.Condition()
        self.start_over()

    @property
    def conversation_id(self) -> str:
        """The id of the conversation that is open."""
        return self._assistant.conversation.id

    @property
    def is_running(self) -> bool:
        """Whether the last request has yet to end."""
        return self.running is not None

    @property
    def is_broken_off(self) -> bool:
        """Whether the model has a request to go on with."""
        return not self.is_running and self._assistant.conversation.is_broken_off

    @property
    def question(self) -> Question | None:
        """What the running request is waiting to have approved."""
        return next(iter(self._assistant.questions), None)

    def as_it_stands(self) -> tuple[str, Running | None, list[ShownTurn]]:
        """Return the version, the running request and the turns to show, all of one moment."""
        with self._lock:
            return self.version, self.running, self._turns()

    def wait_for_news(self, version: str, mark: str) -> None:
        """While a request runs, wait a moment for another version or another draft than these."""

        def has_news() -> bool:
            running = self.running
            return running is None or (self.version, running.draft.mark) != (version, mark)

        with self._news:
            self._news.wait_for(has_news, LONGEST_WAIT)

    @property
    def handed(self) -> Handed:
        """What this conversation may use besides the workspace."""
        return self._assistant.conversation.reading.handed

    def ask(self, request: str, once: str, attach: Sequence[Path] = ()) -> None:
        """Begin to answer a request, unless it has been sent before with the same `once`."""
        check_length(request)
        self._begin(request, once, lambda: self._assistant.ask(request, attach=attach))

    def resume(self, once: str) -> None:
        """Go on with the request that was broken off."""
        self._begin("Go on", once, self._assistant.resume)

    def answer(self, question_id: str, approved: Answer) -> None:
        """Approve or decline. A question that is no longer open stays as it was answered."""
        if not self._assistant.answer(question_id, approved):
            raise InvalidInput(TOO_LATE)
        self._moved_on()

    def stop(self) -> None:
        """Cancel the running request. A change that is under way is finished first."""
        with self._lock:
            if self.running:
                self.running.is_stopping = True
                self._assistant.cancel()
                self._moved_on()

    def start_over(self, saved: Conversation | None = None) -> None:
        """Begin a new conversation, or take up a saved one."""
        with self._lock:
            self._refuse_if_running()
            self._assistant.conversation = saved or Conversation()
            self._moved_on()

    def catch_up(self, desk: Desk) -> None:
        """Take in what has become of the conversation elsewhere. If it is damaged, the next request says so."""
        with self._lock, suppress(DeskmateError):
            if not (self.running or self._assistant.conversation.catch_up(desk.database)):
                self._assistant.conversation = Conversation()

    def _begin(self, request: str, once: str, work: Callable[[], Outcome]) -> None:
        with self._lock:
            if (once, request) in self._sent:
                return
            self._refuse_if_running()
            fresh = self._as_set_up_now()
            self._assistant.settings, self._assistant.folders = fresh.settings, fresh.folders
            stand_in = ShownTurn(request, at=fresh.settings.now())
            self._sent.add((once, request))
            self.running = Running(stand_in, _last(self._assistant.conversation.transcript))
            self._assistant.listener = partial(self._hear, self.running)
            self._moved_on()
            threading.Thread(target=self._run, args=(stand_in, work), daemon=True).start()

    def _run(self, stand_in: ShownTurn, work: Callable[[], Outcome]) -> None:
        try:
            outcome = work()
        except Exception:  # A fault of ours. The page must not wait for ever.
            so_far = self._turns()[-1].outcome
            outcome = replace(after_a_fault(so_far.receipts, so_far.turn), events=so_far.events)
        with self._lock:
            shown = self._turns()[-1]
            shown.outcome = outcome
            if shown is stand_in:
                self._assistant.conversation.transcript.append(shown)
            self.running = None
            self._moved_on()

    def _hear(self, running: Running, event: Event) -> None:
        if running.is_stopping and running is self.running:  # Stop may have come before there was a desk to cancel.
            self._assistant.cancel()
        running.hear(event)
        self._moved_on(only_the_draft=isinstance(event, Words))

    def _turns(self) -> list[ShownTurn]:
        """If one is running, it is the last."""
        running, turns = self.running, self._assistant.conversation.transcript[:]
        return [*turns, running.stand_in] if running and _last(turns) is running.last_before else turns

    def _refuse_if_running(self) -> None:
        if self.is_running:
            raise InvalidInput("The last request is still running. Wait for it, or press Stop.")

    def _moved_on(self, *, only_the_draft: bool = False) -> None:
        with self._news:
            if not only_the_draft:
                self.version = secrets.token_hex(4)
            self._news.notify_all()


def _last(turns: list[ShownTurn]) -> ShownTurn | None:
    return turns[-1] if turns else None
