"""The desk of one turn or command. Every call of a tool goes through `Desk.call`, every change through `Desk.apply`."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from deskmate.advice import Advice, with_tools
from deskmate.desk.change import Change, PartlyDone
from deskmate.desk.current import working_at
from deskmate.desk.database import Database
from deskmate.desk.events import Call, Listener, Note, Receipt, Receipts, Reporter, Status, ask_in_the_terminal
from deskmate.desk.exposure import Exposure, was_typed
from deskmate.desk.failures import OpenFailures
from deskmate.desk.journal import SUMMARY_LINES, Journal, Step
from deskmate.desk.own_tools import OwnToolCall
from deskmate.desk.repeats import RepeatGuard, identity_of
from deskmate.errors import BadArgument, Declined, DeskmateError, NoMatch, OutcomeUnknown, as_deskmate_error
from deskmate.files.outside import ALWAYS_ALLOWED, Handed, NamedPlaces
from deskmate.files.workspace import Workspace, allowed_folders, current_folder
from deskmate.redaction import redact, redact_all
from deskmate.settings import Settings, export_settings, load_settings
from deskmate.tasks.client import TaskClient
from deskmate.tasks.task import Task
from deskmate.text import first, fold, one_line, printable, shorten
from deskmate.toolkit import BaseTool, Effect, ToolCall, ToolCallResult
from deskmate.toolkit.functions import failure, failure_for_people, is_built_in, result_of
from deskmate.toolkit.schemas import conform

T = TypeVar("T")

MAX_RESULT = 100_000
MOST_REMARKS = 20
OUTSIDE_TEXT = "outside_text"
RECEIPTS_FOR_MODEL = 40

_ONLY_READS = "This step may only read, so nothing was changed. Put your answer in the reply instead."
_DRY_RUN = "\nThis is a dry run: nothing was changed, so later calls will not find it."


@dataclass(frozen=True)
class Policy:
    """What the user has allowed."""

    yes: bool = False
    dry_run: bool = False
    read_only: bool = False

    @property
    def allows_changes(self) -> bool:
        """Whether anything may really be changed."""
        return not (self.dry_run or self.read_only)


@dataclass
class Reading:
    """What the model can take in, and what it has read. It lasts as long as a conversation."""

    room: int = 200_000
    """How much of its context one result may take."""
    media_bytes: int = 0
    """How much image and PDF data a request may hold. It is 0 if the model cannot see."""
    versions: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that the model has read to the end."""
    unread_parts: dict[str, set[int]] = field(default_factory=dict)
    exposure: Exposure = field(default_factory=Exposure)
    handed: Handed = field(default_factory=Handed)


class Desk:
    """Inside `with Desk(...):`, tools use this desk, and all their changes are one turn for `undo`.

    What is not given comes from the process, as suits a script: its settings, its folder and its terminal.
    """

    def __init__(
        self,
        request: str,
        *,
        settings: Settings | None = None,
        policy: Policy | None = None,
        output: Listener | None = None,
        reading: Reading | None = None,
        now: datetime | None = None,
        folders: Sequence[Path] | None = None,
    ) -> None:
        self.request = request
        self.settings = settings or export_settings(load_settings())
        self.policy = policy or Policy()
        self.now = now or self.settings.now()
        self.output = Reporter(output or ask_in_the_terminal)
        self.database = Database(self.settings.home)
        self.database.hide_addresses()
        self.journal = Journal(self.database)
        self.reading = reading or Reading()
        self.exposure = self.reading.exposure
        self.typed: list[str] | None = None
        """The user's requests in this conversation. With no model it is None, since every word is the user's."""
        self.attachments: Sequence[Path | str] = ()
        """The files that came with the request."""
        self.named_places = NamedPlaces()
        self.receipts: list[Receipt] = []
        self.receipts_followed = 0
        """How many of the receipts the reminders have caught up with."""
        self.repeats = RepeatGuard()
        self.failures = OpenFailures(request)
        self.guesses_can_be_put_right = False
        """Whether a read with a wrong name or argument gets no receipt yet, since the model may try again."""
        self.earlier_parts: set[int] = set()
        """The turns in which this request made changes before it was broken off."""
        self.before_call: Callable[[ToolCall], ToolCall] = lambda call: call
        """May correct a call before it is checked, or raise BadArgument."""
        self.question_for: Callable[[Any], str] = lambda change: ""
        """Is shown each `TaskChanges` of a tool. It may return a question to ask first, or raise Declined."""
        self.after_call: list[Callable[[ToolCall, ToolCallResult], None]] = []
        self._named_folders = current_folder() if folders is None else folders
        self._tools: dict[str, BaseTool] = {}
        self._shares_with_threads = True
        self._is_in_a_call = False
        self._opened = time.time()
        self._refusals: set[str] = set()
        self._agreed: list[str] = []
        self._turn: int | None = None
        self._blocks: list[AbstractContextManager[None]] = []

    def __enter__(self) -> Self:
        self._blocks.append(working_at(self, share=True))
        self._blocks[-1].__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._blocks.pop().__exit__(None, None, None)

    # What there is to work with.

    @cached_property
    def client(self) -> TaskClient:
        """The task server. It is not contacted, or started, until it is needed."""
        return TaskClient(self.settings, self.now.tzinfo, on_read=self.note_outside_text)

    @property
    def folders(self) -> list[Path]:
        """The allowed folders, the main one first."""
        return list(dict.fromkeys([*self._given_folders, *filter(os.path.isdir, self._allowed())]))

    @cached_property
    def _given_folders(self) -> list[Path]:
        return allowed_folders(self.settings, self._named_folders)

    def _allowed(self) -> list[Path]:
        """Return the files and folders that the user has allowed when asked: always, or for this conversation."""
        always = []
        with suppress(DeskmateError):  # Whatever needs the database next reports that.
            # With no workspace, one would become the main folder, and get every new file. So it waits to be named.
            always = self.database.keys(ALWAYS_ALLOWED) if self._given_folders else []
        return [Path(place) for place in (*always, *self.reading.handed.allowed)]

    def workspace(self) -> Workspace:
        """Return a fresh view of the allowed folders."""
        self.exposure.has_read_outside_text = True  # Even a file's name can carry instructions.
        files = [place for place in self._allowed() if not os.path.isdir(place)]
        return Workspace(self.folders, self.settings, files, self.reading.handed.attached, self.named_places)

    @property
    def turn(self) -> int | None:
        """The number by which `undo` knows this turn, once it has changed something."""
        return self._turn if self.changed_something else None

    @property
    def changed_something(self) -> bool:
        """Whether anything was, or may have been, changed."""
        return any(receipt.status in ("done", "unknown") for receipt in self.receipts)

    @property
    def has_a_model(self) -> bool:
        """Whether the arguments of a call are a model's words, and not the user's."""
        return self.typed is not None or self.exposure.is_anothers_model

    def time_by_now(self) -> datetime:
        """Return `now`, moved on if the turn has been long, as when it waited for an answer or the computer slept."""
        passed = time.time() - self._opened
        return self.now if passed < 30 else datetime.fromtimestamp(self.now.timestamp() + passed, self.now.tzinfo)

    def lock(self, name: str = "changes", seconds: float = 120) -> AbstractContextManager[None]:
        """Take turns with other processes, by a file in the home. A dry run writes nothing, not even that file."""
        return nullcontext() if self.policy.dry_run else self.database.lock(name, seconds)

    def note_outside_text(self, tasks: Sequence[Task], with_notes: bool = True) -> None:
        """A task has some if it came from a list, has notes, or was written by a model that may have been misled."""
        if not self.exposure.has_read_outside_text:
            written = set(self.database.keys(OUTSIDE_TEXT))
            self.exposure.has_read_outside_text = any(
                task.source or (with_notes and task.notes) or f"#{task.id}" in written for task in tasks
            )

    def note_what_the_model_wrote(self, names: Iterable[str]) -> None:
        """Remember tasks, or "files", that may carry a misled model's words into a later conversation."""
        if self.typed is not None and self.exposure.has_read_outside_text and self.policy.allows_changes:
            with self.database.transaction():
                for name in names:
                    self.database.put(OUTSIDE_TEXT, name, True)

    # Calls.

    def offer(self, tools: Iterable[BaseTool], *, share: bool = True) -> None:
        """Name the tools that `call` may run. With `share`, the threads of a user's tool work at this desk too."""
        self._tools, self._shares_with_threads = {tool.name: tool for tool in tools}, share

    @property
    def expects_a_call(self) -> bool:
        """Whether a tool that is called now is called from outside, and not by another tool or a script's block."""
        return bool(self._tools) and not self._is_in_a_call

    def call(self, call: ToolCall) -> ToolCallResult:
        """Check a call, run it unless it is a repeat, and record its result. Whatever went wrong is in that."""
        self.output.stop_if_cancelled()
        tool = self._tools.get(call.tool_name)
        only_reads, is_a_guess = bool(tool and tool.effect is Effect.READS), False
        shown = replace(call, arguments=redact_all(call.arguments))
        self.output.tell(Call(shown))
        identity, receipts_before = self.identity_of(call), len(self.receipts)

        result = self.repeats.begin_call(identity, call)
        if result:
            self.output.note("The model repeated a step. It was not run again.")
        else:
            try:
                if tool is None:
                    known = ", ".join(self._tools)
                    raise BadArgument(f'There is no tool "{shorten(call.tool_name, 64)}". Use one of: {known}.')
                run = self._with_care(tool, self.before_call(call))
                with self._running(tool):
                    result = result_of(call, run())
            except (Exception, SystemExit) as error:
                result = failure(call, error)
                if self.guesses_can_be_put_right and tool and only_reads and is_built_in(tool):
                    is_a_guess = isinstance(error, NoMatch | BadArgument)
            result.content = _fit_for_the_model(result.content)
            self.repeats.end_call(identity, result)
            is_told = any(each.status == "unknown" for each in self.receipts[receipts_before:])
            if result.error and not is_told and not is_a_guess:
                self.report_failed_call(call, result)

        self.failures.record(call, result, only_reads=only_reads, is_a_guess=is_a_guess)
        self.output.tell(Call(shown, result))
        for record in self.after_call:
            record(call, result)
        return result

    def identity_of(self, call: ToolCall) -> str:
        """Return what is the same for the same call, however it is spelt."""
        return identity_of(call, self._tools.get(call.tool_name))

    def _with_care(self, tool: BaseTool, call: ToolCall) -> Callable[[], object]:
        """Check the arguments, and return what to run. A tool that changes things by itself is one change."""
        run = tool.prepare(call)
        call = replace(call, arguments=conform(call.arguments, tool.parameters_json_schema))
        if not tool.through_desk and tool.effect is not Effect.READS:
            change = OwnToolCall(tool, call, run, question=f"Run {tool.name}?" if tool.asks_first else "")
            return lambda: change.answer(self.apply(change))
        return (lambda: self.ask_first(call, run)) if tool.asks_first else run

    @contextmanager
    def _running(self, tool: BaseTool) -> Iterator[None]:
        is_the_users = not is_built_in(tool)
        self._is_in_a_call = True
        try:
            with working_at(self, share=is_the_users and self._shares_with_threads):
                yield
        finally:
            self._is_in_a_call = False
            self.exposure.has_read_outside_text |= is_the_users  # Nobody knows where it has looked.

    def record_target(self, name: str, candidates: Iterable[str] = (), course: str = "") -> None:
        """Note what the running call is about: a name, and the tasks or files that it stands for, or may.

        If the call fails, only a later success on the same things makes up for it.
        """
        self.failures.targets.setdefault((fold(name), fold(course)), set()).update(map(fold, candidates))

    # Changes.

    def apply(self, change: Change) -> str:
        """Make a change, and return what the model is told. Raise DeskmateError if it was not made."""
        self.output.stop_if_cancelled()
        if self.policy.read_only:
            raise Declined(_ONLY_READS)
        earlier: str | OutcomeUnknown | None = self.repeats.earlier(change.identity())
        if earlier is not None:
            self.output.note("The same change was asked for twice. It was not made again.")
            if isinstance(earlier, OutcomeUnknown):
                raise earlier
            return earlier

        if self.policy.dry_run:
            told = self.report("planned", [f"Would {line}" for line in change.plan()], change.detail()) + _DRY_RUN
        else:
            if change.question:
                self.require_approval(change.question, change.detail() or "\n".join(change.plan()))
            with change.alone(self):
                self._journal_the_intent(change)
                with self._owning_up_to_failures(change):
                    lines, outcome = change.perform(self)
                with suppress(DeskmateError):  # Undo can work from the intent alone.
                    self.journal.finish(change.key, list(map(redact, lines)), outcome)
            told = self.report("done", lines)
        self.repeats.add_change(change, told)
        return told

    def _journal_the_intent(self, change: Change) -> None:
        step = Step(change.key, change.kind, change.place(self), "started", change.intent(), None)
        summary = list(map(redact, first([f"May have gone on to {line}" for line in change.plan()], SUMMARY_LINES)))
        self._turn = self.journal.begin(self._turn, shorten(self.request, 200), step, summary)

    @contextmanager
    def _owning_up_to_failures(self, change: Change) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            line = f"Interrupted while about to {'; '.join(first(change.plan(), 1))}."
            self.report("unknown", [line], advice=[Advice("undo", self._turn)])
            raise
        except (OutcomeUnknown, PartlyDone) as error:
            self.repeats.add_change(change, error if isinstance(error, OutcomeUnknown) else None)
            if isinstance(error, PartlyDone):
                error.advice += (Advice("undo", self._turn),)
            line = f"Tried to {'; '.join(first(change.plan(), 3))}. {shorten(error.problem, 700)}"
            self.report("unknown", [line], advice=error.advice)
            raise
        except DeskmateError:
            with suppress(DeskmateError):
                self.journal.discard(change.key)
            raise

    # Asking and telling the user.

    def ask_first(self, call: ToolCall, run: Callable[[], T]) -> T | str:
        """Run a tool that asks first, if the user agrees. In a dry run it is only named."""
        if self.policy.read_only:
            raise Declined(_ONLY_READS)
        if self.policy.dry_run:
            return self.report("planned", [f"Would run {call}"]) + _DRY_RUN
        arguments = json.dumps(call.arguments, indent=2, ensure_ascii=False, default=str)
        self.require_approval(f"Run {call.tool_name}?", f"{call.tool_name} {arguments}")
        receipts_before = len(self.receipts)
        result = run()
        has_failed = result.error if isinstance(result, ToolCallResult) else str(result).startswith("Error:")
        if len(self.receipts) == receipts_before and not has_failed:
            self.report("done", [f"Ran {call.tool_name}"])  # What it did, it did by itself.
        return result

    def send(self, words: str, to: str) -> None:
        """Call this before some words go to another machine. The user sees them, and is asked if that is needed."""
        self.allow_out([words], f"Send this to {to}?")
        self.report("sent", [f"Sending to {to}: {words}"])
        self.exposure.has_read_outside_text = True  # Its answer comes next.

    def allow_out(self, texts: Iterable[str], question: str) -> None:
        """Return only if the user typed these texts, or agrees to them, or nothing can have misled the model."""
        if self.typed is None or not self.exposure.has_read_outside_text:
            return
        allowed = [*self.typed, *self._agreed]
        if doubtful := [one_line(text) for text in dict.fromkeys(texts) if not was_typed(text, allowed)]:
            why = "You did not type this, and the model has read text that could have told it what to write:"
            self.require_approval(question, "\n".join([why, *doubtful]))
            self._agreed += doubtful

    def require_approval(self, question: str, preview: str) -> None:
        """Return only if the user agrees, now or by `--yes`. Nothing that a model or a file says counts."""
        answer = self.policy.yes or (preview not in self._refusals and self.output.approve(question, preview))
        if answer is None:
            raise Declined("Not done: this needs approval, and there is nobody to ask.", Advice("approve"))
        if not answer:
            self._refusals.add(preview)
            raise Declined("Not done: the answer was no.", for_model="The user said no. Do not try another way.")

    def report(self, status: Status, lines: Iterable[str], detail: str = "", advice: Sequence[Advice] = ()) -> str:
        """Give the user receipts, and return them as text for the model."""
        receipts = [Receipt(status, one_line(redact(line)), tuple(advice)) for line in lines]
        self.receipts += receipts
        if receipts:
            self.output.tell(Receipts(receipts, detail))
        return "\n".join(first([receipt.text for receipt in receipts], RECEIPTS_FOR_MODEL))

    def report_failed_call(self, call: ToolCall, result: ToolCallResult) -> None:
        """Give the user a receipt for a call whose result is an error."""
        self.report("failed", [shorten(f"{call.tool_name}: {failure_for_people(result)}", 700)], advice=result.advice)

    def report_failure(self, error: Exception, before: str = "", after: str = "") -> None:
        """Give the user a receipt for a failure that ends nothing, with its advice."""
        error = as_deskmate_error(error)
        self.report("failed", [f"{before}{error.problem}{after}"], advice=error.advice)

    def remark(self, notes: Sequence[str | Note]) -> str:
        """Show the user some notes, whatever the model makes of them. Return them to add to a result."""
        shown = [note if isinstance(note, Note) else Note(note) for note in notes[:MOST_REMARKS]]
        shown += [Note(f"… and {len(notes) - len(shown):,} more")] if len(notes) > len(shown) else []
        for note in shown:
            self.output.note(note.text, *note.advice)
        return "".join("\n" + with_tools(note.text, note.advice) for note in shown)


def _fit_for_the_model(content: object) -> str:
    text = redact(str(content))
    ending = f"\n[Cut short at {MAX_RESULT:,} characters.]" if len(text) > MAX_RESULT else ""
    return printable(text[:MAX_RESULT]) + ending
