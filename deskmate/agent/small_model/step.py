"""A small model's turn: it makes one choice from the menu, and that choice is run."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from deskmate.advice import Advice
from deskmate.agent.models.base import Provider
from deskmate.agent.models.chat_messages import ReActProvider
from deskmate.agent.models.history import Reply
from deskmate.agent.prompt import system_prompt
from deskmate.agent.small_model.menu import SHORT_RULES, WITHOUT_A_TOOL, Menu, shortened
from deskmate.agent.small_model.question import events_of_this_call, question_for, with_guessed_tasks
from deskmate.agent.small_model.values import Said, with_checked_values
from deskmate.agent.turn import Turn
from deskmate.desk import Desk
from deskmate.desk.events import Note, Receipts
from deskmate.text import shorten
from deskmate.toolkit import ToolCall, ToolCallResult
from deskmate.toolkit.functions import is_built_in, result_for_people

MOST_REQUESTS = 4
"""Given longer, a small model that has gone wrong tries one change after another."""
REPLY_TOKENS = 512
LINES_SHOWN = 60
LONGEST_LINE = 2_000

OWN_WORDS = "Those are a small model's own words. Rely only on what is shown above them."
ONE_STEP = "A small model takes one step for each request. If you asked for more, ask for the rest now."

_LOOK_AT_FILES = ("list_files", "read_file", "search_files")
_SHOWN = "(The result was shown.)"
_MAY_ASK_FOR_MORE = re.compile(r"\b(and(?! a (half|quarter))|then|also)\b|[.;!?] +\w|, [a-z]+(,| the| my| me) ", re.I)
_SAFE_IN_QUOTES = re.compile(r"[\w ./:,+*#()'&-]*")
"""Every shell leaves these signs alone between double quotes. No one way of escaping the others suits them all."""


class SmallModel(Provider):
    """Stands in front of a provider whose model is too small to be left alone with the tools."""

    is_large = False

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self.name, self.model = provider.name, provider.model
        self._take_one_step: Callable[[Turn], str] | None = None

    def context_size(self) -> int:
        return self._provider.context_size()

    def prepare(self, turn: Turn) -> None:
        desk, conversation, provider = turn.desk, turn.conversation, self._provider
        goes_on_with_files = conversation.is_broken_off and conversation.exchanges[-1].attached
        has_files = desk.attachments or "#file:" in desk.request or goes_on_with_files
        wants_words = bool(conversation.persona.voice or conversation.phase or has_files)
        chooses = isinstance(provider, ReActProvider) and not wants_words
        self.media_bytes = 0 if chooses else provider.media_bytes  # One that only chooses is sent no result.
        built_in = {tool.name for tool in turn.tools if is_built_in(tool)}
        desk.before_call = partial(_checked, desk, built_in, Said(conversation.exchanges, sees_results=not chooses))
        desk.question_for = partial(question_for, desk)
        desk.after_call.append(partial(_show_result, desk))
        turn.most_requests, turn.reply_tokens = MOST_REQUESTS, REPLY_TOKENS
        if isinstance(provider, ReActProvider) and chooses:
            menu = Menu(turn.tools)
            turn.system, turn.tools = menu.prompt(), ()
            self._take_one_step = partial(_take_one_step, provider, menu)
        else:
            turn.system, turn.tools = (
                system_prompt(desk, SHORT_RULES, conversation.persona.voice),
                shortened(turn.tools),
            )

    def answer(self, turn: Turn) -> str:
        return self._take_one_step(turn) if self._take_one_step else _with_a_warning(self._provider.answer(turn))


def _take_one_step(provider: ReActProvider, menu: Menu, turn: Turn) -> str:
    """Have the model choose, and run its choice. Return Deskmate's own answer, if no tool was chosen."""
    exchange = turn.exchange
    if not exchange.replies:  # A turn that was broken off after its choice does not choose again.
        turn.next_reply(partial(_choose, provider, turn, menu))
    reply = exchange.replies[-1]
    if not reply.calls:
        chosen = menu.read(reply.text)
        reply.text = WITHOUT_A_TOOL[chosen[0]] if chosen else reply.text
        turn.save()
        return reply.text if chosen else _with_a_warning(reply.text)
    for call in reply.pending:
        turn.desk.call(call)
    exchange.replies.append(Reply(_SHOWN))
    turn.save()
    if _MAY_ASK_FOR_MORE.search(exchange.request) and not turn.desk.failures:
        turn.desk.output.note(ONE_STEP)
    return ""


def _with_a_warning(words: str) -> str:
    return f"{words}\n\n{OWN_WORDS}"


def _choose(provider: ReActProvider, turn: Turn, menu: Menu, hint: str) -> Reply:
    messages = menu.messages(turn.conversation.exchanges) + ([{"role": "user", "content": hint}] if hint else [])
    reply = provider.send(replace(turn, reply_schema=menu.schema()), messages)
    _, call = menu.read(reply.text) or ("", None)
    if call:
        reply.calls = [call]
    return reply


def _checked(desk: Desk, built_in: set[str], said: Said, call: ToolCall) -> ToolCall:
    if call.tool_name not in built_in or not isinstance(call.arguments, dict):
        return call
    return with_guessed_tasks(desk, with_checked_values(desk, said, call))


def _show_result(desk: Desk, call: ToolCall, result: ToolCallResult) -> None:
    """Show what a call looked up, as receipts show what was changed. The model cannot be trusted to pass it on."""
    events = events_of_this_call(desk)
    has_looked = call.tool_name in _LOOK_AT_FILES and not result.error  # Its receipt is for allowing a folder.
    has_looked |= "__" in call.tool_name and result.changed and not result.error  # Another server has answered.
    receipts = [receipt for event in events if isinstance(event, Receipts) for receipt in event.receipts]
    if any(receipt.status != "sent" for receipt in receipts) and not has_looked:  # They tell of it, or its failure.
        return
    notes = [event for event in events if isinstance(event, Note)]
    told = {note.text for note in notes}
    lines = [line for line in result_for_people(result).splitlines() if line not in told]
    lines = [line if len(line) <= LONGEST_LINE else shorten(line, LONGEST_LINE) for line in lines]
    if lines and call.tool_name == "calculate" and "expression" in call.arguments:  # The model wrote the sum.
        lines[0] = f"{shorten(str(call.arguments['expression']), LONGEST_LINE)} = {lines[0]}"
    advice: tuple[Advice, ...] = ()
    if len(lines) > LINES_SHOWN:
        values = (f"{name}={_quoted(str(value))}" for name, value in call.arguments.items())
        advice = (Advice("command", "To see them", " ".join(["call", call.tool_name, *values])),)
        lines[LINES_SHOWN:] = [f"… and {len(lines) - LINES_SHOWN:,} more lines."]
    if lines:
        subject = next((note.subject for note in notes if note.subject), None)
        desk.output.tell(Note("\n".join(lines), subject, is_a_result=True, advice=advice))


def _quoted(text: str) -> str:
    return f'"{text}"' if _SAFE_IN_QUOTES.fullmatch(text) else "..."
