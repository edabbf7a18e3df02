"""What every provider's turn has in common: retries, asking again, the limit on requests, and saving."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from deskmate.desk import Output
from deskmate.errors import DeskmateError, ModelUnavailable
from deskmate.providers.history import Exchange, Reply
from deskmate.settings import program
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult

MAX_REQUESTS = 10
MAX_CALLS_PER_REPLY = 100
MAX_RETRIES = 3
MAX_UNUSABLE = 3
LONGEST_WAIT = 120

CUT_OFF = "was cut off. Reply more briefly, or do less in one call"
MALFORMED = "was malformed. Send a valid function call, or plain text"
EMPTY = "was empty. Call a function, or answer in plain text"


class Transient(Exception):
    """The request failed, but the same one may work after `delay` seconds."""

    def __init__(self, message: str, delay: float | None = None) -> None:
        super().__init__(message)
        self.delay = delay


class Unusable(Exception):
    """The reply must not be acted on. The message is CUT_OFF, MALFORMED or EMPTY."""


@dataclass
class Usage:
    """What a turn has cost."""

    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    def add_tokens(self, read: int | None, written: int | None) -> None:
        """Count one reply's tokens, as far as the service reports them."""
        self.tokens_in += read or 0
        self.tokens_out += written or 0


@dataclass(frozen=True)
class Limits:
    """How long a model may go on in one turn."""

    requests: int = MAX_REQUESTS
    reply_tokens: int | None = None


@dataclass
class Dialogue:
    """The last of `exchanges` while it is being answered."""

    system: str
    tools: Sequence[BaseTool]
    exchanges: Sequence[Exchange]
    run: Callable[[ToolCall], ToolCallResult]
    save: Callable[[], None]
    output: Output
    limits: Limits = field(default_factory=Limits)
    usage: Usage = field(default_factory=Usage)
    _replies: int = 0

    def ask(self, send: Callable[[str], Reply]) -> Reply:
        """Run the calls that are waiting, then get and record the next usable reply.

        `send` makes one request. Its argument is a hint to add for the model, or "".
        """
        while self.run_next():
            pass
        problem = ""
        for _ in range(MAX_UNUSABLE):
            if self._replies == self.limits.requests:
                break
            self._replies += 1
            hint = problem and f"Your last reply {problem}. Do not repeat a call that already has its result."
            try:
                reply = self._with_retries(send, hint)
                if len(reply.calls) > MAX_CALLS_PER_REPLY:
                    raise Unusable(f"had over {MAX_CALLS_PER_REPLY} calls. Use the tools that take a list")
                if not reply.calls and not reply.text.strip():
                    raise Unusable(EMPTY)
            except Unusable as error:
                problem = str(error)
                continue
            if reply.calls and self._replies == self.limits.requests:
                break
            self.exchanges[-1].replies.append(reply)
            self.save()
            return reply
        else:
            raise ModelUnavailable(
                f"The model gave no usable reply in {MAX_UNUSABLE} tries: the last {problem.partition('.')[0]}. "
                "Put the request differently, or choose another --model."
            )
        raise DeskmateError(f"Stopped: the model was not done after {self._replies} requests. Ask for less at a time.")

    def run_next(self) -> ToolCall | None:
        """Run the first call that has no result, and return it."""
        replies = self.exchanges[-1].replies
        if not replies or not replies[-1].pending:
            return None
        call = replies[-1].pending[0]
        replies[-1].results.append(self.run(call))
        self.save()
        return call

    def _with_retries(self, send: Callable[[str], Reply], hint: str) -> Reply:
        retries = 0
        while True:
            self.usage.requests += 1
            try:
                with self.output.waiting("Thinking"):
                    return send(hint)
            except Transient as error:
                delay = 0.5 * 2**retries if error.delay is None else max(0.0, error.delay)
                if retries == MAX_RETRIES or delay > LONGEST_WAIT:
                    raise ModelUnavailable(
                        f"{error}. Try again later; `{program()} --continue` goes on from here."
                    ) from None
                self.output.note(f"{error}. Waiting {delay:g} s, then trying again.")
                with self.output.waiting(f"Waiting {delay:g} s"):
                    time.sleep(delay)
                retries += 1


class Provider(ABC):
    """A model behind one wire protocol."""

    name: str
    model: str
    context_characters = 400_000
    """How much a request may hold."""
    media_bytes = 0
    """How much image and PDF data a request may hold."""

    @abstractmethod
    def answer(self, turn: Dialogue) -> None:
        """Ask the model, and run its calls, until it has had its last word."""


def quota_spent(what: str, resets: str) -> ModelUnavailable:
    """Return the error for a quota that waiting a minute will not bring back."""
    return ModelUnavailable(
        f"{what} {resets} Then `{program()} --continue` goes on from here. "
        "These commands need no model: add, list, done, edit, delete, spent, plan, import, export, undo."
    )


def retry_after(header: str | None) -> float | None:
    """Return the seconds in a Retry-After header."""
    return float(header) if header and header.replace(".", "", 1).isdecimal() else None
