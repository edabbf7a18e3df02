"""The context of one turn or command, and the one place where changes are applied."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from contextvars import ContextVar, Token
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from deskmate.client import TaskClient
from deskmate.desk.change import Change, PartlyDone
from deskmate.desk.once import Once
from deskmate.desk.output import Output, Receipt, Status
from deskmate.errors import Declined, DeskmateError, OutcomeUnknown
from deskmate.journal import Journal, Step
from deskmate.settings import Settings, load_settings, local_now, program
from deskmate.study.task import Fields
from deskmate.text import first, fold, one_line, shorten
from deskmate.workspace.paths import Workspace, allowed_folders

_current: ContextVar["Desk | None"] = ContextVar("desk", default=None)

RECEIPTS_FOR_MODEL = 40


@dataclass(frozen=True)
class Policy:
    """What the user has allowed."""

    yes: bool = False
    dry_run: bool = False
    read_only: bool = False
    folders: Sequence[Path] = ()


@dataclass
class Reading:
    """What the model can take in, and what it has read. It lasts as long as a conversation."""

    part_size: int = 48_000
    media_bytes: int = 0
    """How much more image and PDF data the model can be shown in this turn."""
    versions: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that the model has read to the end."""
    unread_parts: dict[str, set[int]] = field(default_factory=dict)


class Desk:
    """Inside `with Desk(...):`, tools use this desk, and all their changes are one turn for `undo`."""

    def __init__(
        self,
        request: str,
        *,
        settings: Settings | None = None,
        policy: Policy | None = None,
        output: Output | None = None,
        reading: Reading | None = None,
        now: datetime | None = None,
    ) -> None:
        self.request = request
        self.settings = settings or load_settings()
        self.policy = policy or Policy()
        self.output = output or Output()
        self.reading = reading or Reading()
        self.now = now or local_now()
        self.journal = Journal(self.settings.home)
        self.receipts: list[Receipt] = []
        self.touched: list[set[str]] = []
        """The tasks and files of each change so far."""
        self.stored: list[Fields] = []
        """The server's replies about the tasks that were written."""
        self.meanings: dict[str, set[str]] = defaultdict(set)
        """What each name in a call turned out to stand for."""
        self.found: dict[str, int] = {}
        """The task that each title has stood for. It goes on standing for it throughout the turn."""
        self._refusals: set[str] = set()
        self._made = Once[str | OutcomeUnknown](self.touched)
        self._turn: int | None = None
        self._tokens: list[Token[Desk | None]] = []

    def __enter__(self) -> Self:
        self._tokens.append(_current.set(self))
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._tokens.pop())

    @cached_property
    def client(self) -> TaskClient:
        """The task server. It is not contacted, or started, until it is needed."""
        return TaskClient(self.settings, self.now.tzinfo)

    @cached_property
    def folders(self) -> list[Path]:
        """The allowed folders, the main one first."""
        return allowed_folders(self.settings, self.policy.folders)

    def workspace(self) -> Workspace:
        """Return a fresh view of the allowed folders."""
        return Workspace(self.folders, self.settings)

    @property
    def changed_something(self) -> bool:
        """Whether anything was, or may have been, changed."""
        return any(receipt.status in ("done", "unknown") for receipt in self.receipts)

    def apply(self, change: Change) -> str:
        """Make a change, and return what the model is told. Raise DeskmateError if it was not made."""
        if self.policy.read_only:
            raise Declined("This step may only read, so nothing was changed. Put your answer in the reply instead.")
        if self.policy.dry_run:
            self.touched.append(change.items())
            told = self.report("planned", [f"Would {line}" for line in change.plan()])
            self.output.preview(change.detail())
            return f"{told}\nThis is a dry run: nothing was changed, so later calls will not find it."
        if earlier := self._made.earlier(change.identity()):
            self.output.note("The same change was asked for twice. It was not made again.")
            if isinstance(earlier, OutcomeUnknown):
                raise earlier
            return earlier
        if change.question:
            self.require_approval(change.question, change.detail() or "\n".join(change.plan()))
        with self.journal.lock() if change.exclusive else nullcontext():
            return self._perform(change)

    def require_approval(self, question: str, preview: str) -> None:
        """Return only if the user agrees, now or by `--yes`. Nothing that a model or a file says counts."""
        answer = self.policy.yes or (preview not in self._refusals and self.output.approve(question, preview))
        if answer is None:
            raise Declined(
                "Not done: this needs the user's approval, and there is no terminal to ask in. "
                "The user can run it in a terminal, or add --yes."
            )
        if not answer:
            self._refusals.add(preview)
            raise Declined("Not done: the user said no. Do not try another way.")

    def report(self, status: Status, lines: Iterable[str]) -> str:
        """Give the user receipts, and return them as text for the model."""
        receipts = [Receipt(status, one_line(self.settings.redact(line))) for line in lines]
        self.receipts += receipts
        self.output.receipts(receipts)
        return "\n".join(first([receipt.text for receipt in receipts], RECEIPTS_FOR_MODEL))

    def remark(self, lines: Sequence[str]) -> str:
        """Show the user some notes, whatever the model makes of them. Return them to add to a result."""
        lines = first(lines, 20)
        for line in lines:
            self.output.note(line)
        return "".join(f"\n{line}" for line in lines)

    def means(self, name: str, candidates: Iterable[str]) -> None:
        """Note that a name in a call stands for these tasks or files, or may."""
        self.meanings[fold(name)].update(map(fold, candidates))

    def _perform(self, change: Change) -> str:
        step = Step(change.key, change.kind, change.place(self), "started", change.intent(), None)
        request = shorten(self.settings.redact(self.request), 200)
        summary = self._summary([f"May have gone on to {line}" for line in change.plan()])
        self._turn = self.journal.begin(self._turn, request, step, summary)
        try:
            lines, outcome = change.perform(self)
        except KeyboardInterrupt:
            doubt = f"Interrupted while about to {change.plan()[0]}. `{program()} undo` takes back what was done."
            self.report("unknown", [doubt])
            raise
        except (OutcomeUnknown, PartlyDone) as error:
            self.touched.append(change.items())
            if isinstance(error, OutcomeUnknown):
                self._made.remember(change.identity(), error, len(self.touched) - 1)
            self.report("unknown", [f"Tried to {'; '.join(first(change.plan(), 3))}. {shorten(str(error), 700)}"])
            raise
        except DeskmateError:
            with suppress(DeskmateError):
                self.journal.discard(change.key)
            raise
        self.touched.append(change.items())
        told = self.report("done", lines)
        self._made.remember(change.identity(), told, len(self.touched) - 1)
        with suppress(DeskmateError):  # Undo can work from the intent alone.
            self.journal.finish(change.key, self._summary(lines), outcome)
        return told

    def _summary(self, lines: list[str]) -> list[str]:
        return [self.settings.redact(line) for line in first(lines, 20)]


def current_desk() -> Desk:
    """Return the desk of the turn that is running."""
    desk = _current.get()
    if desk is None:
        raise RuntimeError("No desk is open. Mark the function with @tool, or call it inside `with Desk(...):`.")
    return desk


def desk_is_open() -> bool:
    """Whether this code runs inside a turn or a command."""
    return _current.get() is not None
