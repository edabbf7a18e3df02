"""One turn: from the user's words to an outcome that the receipts decide."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from deskmate.agent import small_model
from deskmate.agent.attachments import READ_ONLY_PHASES, attach_files
from deskmate.agent.conversation import Conversation
from deskmate.agent.grounding import Grounding
from deskmate.agent.prompt import RULES, system_prompt
from deskmate.desk import Desk
from deskmate.desk.desk import Reading
from deskmate.desk.runner import Runner
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.providers.dialogue import Dialogue, Provider, Usage
from deskmate.providers.history import Exchange
from deskmate.text import count, first, printable
from deskmate.toolkit import BaseTool, definition

MAX_REQUEST = 100_000
INTERRUPTED = 130


@dataclass
class Outcome:
    """How a turn ended."""

    status: int
    """The exit status."""
    answer: str = ""
    error: str = ""
    usage: Usage = field(default_factory=Usage)


@dataclass
class Session:
    """A model, its tools, and the conversation so far."""

    provider: Provider
    tools: Sequence[BaseTool]
    conversation: Conversation = field(default_factory=Conversation)

    def take_turn(self, desk: Desk, *, resume: bool = False) -> Outcome:
        """Answer `desk.request`, or with `resume` go on with the turn that was broken off."""
        outcome = Outcome(0)
        try:
            runner = self._converse(desk, outcome.usage, resume)
            outcome.status = 0 if runner.all_went_well else 1
            outcome.answer = desk.settings.redact(printable(self.conversation.exchanges[-1].replies[-1].text.strip()))
        except DeskmateError as error:
            outcome.status, outcome.error = error.exit_status, desk.settings.redact(str(error))
        except KeyboardInterrupt:
            outcome.status, outcome.error = INTERRUPTED, "Interrupted."
            for exchange in self.conversation.exchanges[-1:]:
                exchange.settle(in_doubt=desk.changed_something)
                self._save(desk)
        return outcome

    def _converse(self, desk: Desk, usage: Usage, resume: bool) -> Runner:
        conversation, exchanges = self.conversation, self.conversation.exchanges
        is_small = small_model.is_small(self.provider, desk.settings)
        system = system_prompt(desk, small_model.RULES if is_small else RULES, conversation.persona.voice)
        declared = small_model.shortened(self.tools) if is_small else self.tools
        runner = Runner(desk, self.tools, Grounding(desk, exchanges)) if is_small else Runner(desk, self.tools)

        room = self._room(system, declared)
        desk.reading = conversation.reading
        desk.reading.part_size = max(2_000, min(Reading.part_size, room))
        desk.reading.media_bytes = self.provider.media_bytes

        self._recall_broken_turns(runner, resume)
        if not resume:
            self._add_request(desk)
        if conversation.phase in READ_ONLY_PHASES:
            desk.policy = replace(desk.policy, read_only=True)
            desk.output.note(
                f"In the {conversation.phase} step Deskmate only reads, until you attach workflows/code.md."
            )
        recent = conversation.recent(room)
        if unseen := len(exchanges) - len(recent):
            desk.output.note(f"The model no longer sees the first {count(unseen, 'turn')}.")

        turn = Dialogue(system, declared, recent, runner.run, partial(self._save, desk), desk.output, usage=usage)
        if is_small and not conversation.phase:  # A workflow calls for a long reply, unlike any of the examples.
            turn.exchanges, turn.limits = [*small_model.examples(self.tools), *recent], small_model.LIMITS
        turn.save()
        self.provider.answer(turn)
        return runner

    def _room(self, system: str, declared: Sequence[BaseTool]) -> int:
        """Return how many characters the conversation may take. A third stays free for this turn's results."""
        fixed = len(system) + sum(len(json.dumps(definition(tool, "gemini"))) for tool in declared)
        return (self.provider.context_characters - fixed) * 2 // 3

    def _recall_broken_turns(self, runner: Runner, resume: bool) -> None:
        broken = list(takewhile(lambda exchange: not exchange.finished, reversed(self.conversation.exchanges)))
        for exchange in broken:
            exchange.settle()
        if self.conversation.news:  # What was undone may be done again.
            return
        for reply in (reply for exchange in reversed(broken) for reply in exchange.replies):
            for call, result in zip(reply.calls, reply.results, strict=True):
                runner.recall(call, result, same_turn=resume)

    def _add_request(self, desk: Desk) -> None:
        if not 0 < len(desk.request.strip()) <= MAX_REQUEST:
            raise InvalidInput(
                f"A request has 1 to {MAX_REQUEST:,} characters. Put long text in a file, and name that."
            )
        text, phase = attach_files(desk, desk.request)
        if news := self.conversation.news:
            text += f"\n\n(Since the last turn, the user ran undo: {'; '.join(first(news, 10))})"
            news.clear()
        self.conversation.phase = phase or self.conversation.phase
        self.conversation.exchanges.append(Exchange(desk.settings.redact(printable(text))))

    def _save(self, desk: Desk) -> None:
        if desk.policy.dry_run:
            return
        try:
            self.conversation.save(desk.settings.home)
        except OSError as error:
            desk.output.note(f"The conversation could not be saved for --continue: {error.strerror}.")
