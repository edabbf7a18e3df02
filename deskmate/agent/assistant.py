"""The one core behind every front door: the command line, the chat, MCP, and your own Python."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from deskmate.advice import Advice
from deskmate.agent import no_model
from deskmate.agent.checkpoint import record_turn
from deskmate.agent.conversation import Conversation, lock_name, remove_lock
from deskmate.agent.models import choose_provider
from deskmate.agent.outcome import INTERRUPTED, Outcome
from deskmate.agent.transcript import UNFINISHED, ShownTurn
from deskmate.agent.turn import MAX_REQUEST, taking_a_turn
from deskmate.desk import Desk, Policy
from deskmate.desk.current import working_at
from deskmate.desk.events import Answer, Event, Listener, Question
from deskmate.errors import DeskmateError, SettingsError
from deskmate.redaction import redact
from deskmate.settings import Settings
from deskmate.sync import after_turn
from deskmate.text import printable
from deskmate.toolkit import BaseTool, ToolCall, ToolLike, as_tools
from deskmate.tools import BUILT_IN_TOOLS
from deskmate.undo import undo

_NOTHING_TO_GO_ON_WITH = "No request is broken off, so there is nothing to go on with."
_TRY_AGAIN = Advice("check other servers")


class Assistant:
    """Answers requests, runs tools and takes turns back. It uses nothing of the process, so many can run at once.

    Args:
        settings: From `load_settings()`. It may be replaced between turns.
        tools: What the model may call.
        folders: Those that the file tools may use, besides the ones in DESKMATE_FOLDERS.
        listener: Is called with each event. With none, nobody can be asked, and what needs approval is refused.
        yes: Approve every change without asking.
        dry_run: Show what would change, and change nothing.
        provider: "gemini", "ollama" or "openai". By default the first that is set up.
        model: The provider's model.
        now: A fixed time, in place of the clock's.
        other_servers: Also offer the tools of the MCP servers that mcp.json in the home names.
    """

    def __init__(
        self,
        settings: Settings,
        tools: Iterable[ToolLike] = BUILT_IN_TOOLS,
        folders: Sequence[Path | str] = (),
        *,
        listener: Listener | None = None,
        yes: bool = False,
        dry_run: bool = False,
        provider: str = "",
        model: str = "",
        now: datetime | None = None,
        other_servers: bool = False,
    ) -> None:
        self.settings = settings
        self.tools = as_tools(tools)
        self.folders = [Path(folder).absolute() for folder in folders]
        self.policy = Policy(yes=yes, dry_run=dry_run)
        self.provider, self.model, self.now = provider, model, now
        self.conversation = Conversation()
        self.listener = listener
        self.other_servers = other_servers
        self._problems_told: list[str] = []
        self._running: list[Desk] = []
        self._one_request = threading.Lock()

    def ask(self, request: str, *, attach: Sequence[Path | str] = (), resume: bool = False) -> Outcome:
        """Answer a request with the model or, if there is none, with quick add. It may `attach` files from anywhere."""
        tools = self.tools
        with ExitStack() as until_it_has_ended, self._turn(request) as (desk, outcome):
            until_it_has_ended.enter_context(self._in_the_conversation(desk, outcome, resume))
            desk.attachments = [attach] if isinstance(attach, str | Path) else list(attach)
            provider = choose_provider(self.settings, self.provider, self.model)
            if provider is None:
                no_model.answer(desk)
            else:
                outcome.provider, outcome.model = provider.name, provider.model
                with (
                    self._all_tools(desk, provider.context_size) as tools,
                    taking_a_turn(desk, provider, tools, self.conversation, outcome.usage, resume=resume) as turn,
                ):
                    words = provider.answer(turn)
                outcome.answer = redact(printable(words.strip()), by_name=False)
        if not isinstance(outcome.cause, SettingsError):
            record_turn(desk, outcome, tools)
        return outcome

    def resume(self) -> Outcome:
        """Go on with the request that was broken off. Nothing that it did is done again."""
        if not self.conversation.is_broken_off:
            return Outcome(1, error=_NOTHING_TO_GO_ON_WITH)
        return self.ask(self.conversation.typed[-1], resume=True)

    def call(self, name: str, arguments: dict[str, Any] | None = None, *, label: str = "") -> Outcome:
        """Run one tool as a model would. `label` names the turn in the history."""
        call = ToolCall(name, {} if arguments is None else arguments)
        is_ours = any(tool.name == name for tool in self.tools)
        with (
            self._turn(label or str(call)) as (desk, outcome),
            nullcontext(self.tools) if is_ours else self._all_tools(desk) as tools,
        ):
            desk.offer(tools)
            outcome.answer = desk.call(call).content
        return outcome

    def tools_of_other_servers(self, *, afresh: bool = False) -> tuple[list[BaseTool], list[str]]:
        """Return them to look at, with a sentence for each thing that is left out. `afresh` starts every server."""
        with self._servers(self.desk("tools"), afresh=afresh) as found:
            return found

    def undo(self, turn: int | None = None) -> Outcome:
        """Take back the last turn, or the one with this number."""
        outcome = self.run("undo", lambda desk: undo(desk, turn))
        if outcome.value is False:
            outcome.status = 1
        return outcome

    def run(self, label: str, work: Callable[[Desk], Any]) -> Outcome:
        """Run a function at a new desk, as one turn."""
        with self._turn(label) as (desk, outcome), desk:
            outcome.value = work(desk)
        return outcome

    def desk(self, label: str) -> Desk:
        """Return a new desk with this assistant's settings, folders and listener."""
        return Desk(
            label,
            settings=self.settings,
            policy=self.policy,
            output=self.listener or _nobody_listens,
            reading=self.conversation.reading,
            now=self.now,
            folders=self.folders,
        )

    @property
    def questions(self) -> list[Question]:
        """The questions that wait for an answer."""
        events = [event for desk in list(self._running) for event in list(desk.output.events)]
        return [event for event in events if isinstance(event, Question) and not event.answered.is_set()]

    def answer(self, question_id: str, approved: Answer) -> bool:
        """Answer a question, from any thread. Return whether it was still waiting."""
        waiting = [question for question in self.questions if question.id == question_id]
        for question in waiting:
            question.answer(approved)
        return bool(waiting)

    def cancel(self) -> None:
        """Stop what is running, from any thread. Its outcome shows what was done until then."""
        for desk in list(self._running):
            desk.output.cancel()

    @contextmanager
    def _all_tools(self, desk: Desk, context_size: Callable[[], int] | None = None) -> Iterator[list[BaseTool]]:
        """Give a block our tools and those of other servers. What is wrong with one is said once, not at each turn."""
        with self._servers(desk, context_size) as (theirs, problems):
            for problem in problems:
                if problem not in self._problems_told:
                    desk.output.note(problem, _TRY_AGAIN)
            self._problems_told = problems
            yield [*self.tools, *theirs]

    def _servers(
        self, desk: Desk, context_size: Callable[[], int] | None = None, *, afresh: bool = False
    ) -> AbstractContextManager[tuple[list[BaseTool], list[str]]]:
        path = self.settings.home / "mcp.json"
        if not (self.other_servers and path.exists()):
            return nullcontext(([], []))
        from deskmate.other_servers.servers import tools_of_servers

        room = context_size() // 4 if context_size else sys.maxsize  # The rest is for our tools and the conversation.
        return tools_of_servers(desk, path, self.tools, room, afresh=afresh)

    @contextmanager
    def _in_the_conversation(self, desk: Desk, outcome: Outcome, resume: bool) -> Iterator[None]:
        """Keep a block as a turn of the conversation, which another thread or process may be going on with too."""
        conversation = self.conversation
        typed = redact(printable(desk.request[: 2 * MAX_REQUEST]))
        shown = ShownTurn(typed, outcome, desk.now, goes_on=resume, is_running=True)
        desk.after_call.append(lambda *_: setattr(outcome, "turn", desk.turn))  # So that a crash does not lose it.
        with self._one_request:
            conversation.transcript.append(shown)
            try:
                with desk.lock(lock_name(conversation.id)):
                    if not conversation.catch_up(desk.database):
                        desk.output.note("That conversation was deleted, so this is a new one.")
                    if resume and not (conversation.is_broken_off and conversation.typed[-1] == desk.request):
                        raise DeskmateError(_NOTHING_TO_GO_ON_WITH)
                    yield
                    shown.is_running = False
                    with suppress(DeskmateError):  # The turn has said so already, if it cannot be saved.
                        conversation.end(desk)
            except BaseException:
                if shown.is_running:
                    shown.is_running, outcome.status, outcome.error = False, 1, UNFINISHED
                raise
        if not conversation.exchanges:
            remove_lock(desk.database, conversation.id)

    @contextmanager
    def _turn(self, label: str) -> Iterator[tuple[Desk, Outcome]]:
        """Open a desk for a block. Whatever is expected to go wrong in it ends up in the outcome."""
        desk = self.desk(label)
        outcome = Outcome(events=desk.output.events, dry_run=self.policy.dry_run)
        self._running.append(desk)
        try:
            with working_at(desk):
                yield desk, outcome
            outcome.status = 1 if desk.failures else 0
        except DeskmateError as error:
            outcome.status, outcome.error, outcome.cause = error.exit_status, redact(str(error)), error
        except KeyboardInterrupt as error:
            outcome.status, outcome.error, outcome.cause = INTERRUPTED, "Interrupted.", error
        finally:
            self._running.remove(desk)
            outcome.receipts, outcome.turn = desk.receipts, desk.turn
        after_turn(desk)


def _nobody_listens(event: Event) -> None:
    if isinstance(event, Question):
        event.answer(None)
