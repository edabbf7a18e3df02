"""A small model's turn: it makes one choice from the menu, and that choice is run."""

import re
from collections.abc import Callable
from dataclasses import replace

from deskmate.agent.prompt import system_prompt
from deskmate.agent.small_model.choices import ABOUT_A_TASK, CHOICES, WITHOUT_A_TOOL
from deskmate.agent.small_model.grounding import Grounding
from deskmate.agent.small_model.menu import Menu
from deskmate.agent.small_model.runner import ShowingRunner
from deskmate.agent.small_model.said import Said
from deskmate.agent.small_model.short_tools import RULES, shortened
from deskmate.agent.small_model.signs import AboutATask
from deskmate.errors import BadArgument
from deskmate.providers.dialogue import Dialogue, Limits, Provider
from deskmate.providers.history import Reply
from deskmate.providers.react import ReActProvider

LIMITS = Limits(requests=4, reply_tokens=512)
"""Given longer, a small model that has gone wrong tries one change after another."""
TRIES = 3

OWN_WORDS = "Those are a small model's own words. Rely only on what is shown above them."
ONE_STEP = "A small model takes one step for each request. If you asked for more, ask for the rest now."

_SHOWN = "(The result was shown.)"
_MAY_ASK_FOR_MORE = re.compile(r"\b(and(?! a (half|quarter))|then|also)\b|[.;!?] +\w|, [a-z]+(,| the| my| me) ", re.I)


def fit_to_a_small_model(
    provider: Provider, dialogue: Dialogue, voice: str, *, wants_words: bool
) -> tuple[Dialogue, Callable[[Dialogue], str]]:
    """Return the dialogue as a small model needs it, and the function that answers it."""
    desk, tools = dialogue.runner.desk, dialogue.tools
    if isinstance(provider, ReActProvider) and not wants_words:
        menu, runner = Menu(tools), ShowingRunner(desk, tools, Said(dialogue.exchanges, sees_results=False))
        choosing = replace(dialogue, system=menu.prompt(), tools=(), runner=runner, limits=LIMITS)
        return choosing, lambda ready: _take_one_step(provider, ready, menu, runner.grounding)
    runner = ShowingRunner(desk, tools, Said(dialogue.exchanges, sees_results=True))
    system = system_prompt(desk, RULES, voice)
    talking = replace(dialogue, system=system, tools=shortened(tools), runner=runner, limits=LIMITS)
    return talking, lambda ready: _with_a_warning(provider.last_words(ready))


def _take_one_step(provider: ReActProvider, dialogue: Dialogue, menu: Menu, grounding: Grounding) -> str:
    """Have the model choose, and run its choice. Return Deskmate's own answer, if no tool was chosen."""
    exchange, output = dialogue.exchanges[-1], dialogue.runner.desk.output
    if not exchange.replies:  # A turn that was broken off after its choice does not choose again.
        dialogue.ask(lambda hint: _choose(provider, dialogue, menu, grounding, hint))
    reply = exchange.replies[-1]
    if not reply.calls:
        chosen = menu.read(reply.text)
        reply.text = WITHOUT_A_TOOL[chosen[0]] if chosen else reply.text
        dialogue.save()
        return reply.text if chosen else _with_a_warning(reply.text)
    while reply.pending:
        dialogue.run_next()
    exchange.replies.append(Reply(_SHOWN))
    dialogue.save()
    if _MAY_ASK_FOR_MORE.search(exchange.request) and not dialogue.runner.desk.score.failures:
        output.note(ONE_STEP)
    return ""


def _with_a_warning(words: str) -> str:
    return f"{words}\n\n{OWN_WORDS}"


def _choose(provider: ReActProvider, dialogue: Dialogue, menu: Menu, grounding: Grounding, hint: str) -> Reply:
    """A choice that cannot be what the user meant is struck from the menu, and the model chooses again."""
    messages = menu.messages(dialogue.exchanges) + ([{"role": "user", "content": hint}] if hint else [])
    refused: list[Reply] = []
    struck_off: set[str] = set()
    while len(refused) < TRIES:
        dialogue.usage.requests += bool(refused)
        held = replace(dialogue, reply_schema=menu.schema(left_out=struck_off))
        reply = provider.send(held, messages)
        name, call = menu.read(reply.text) or ("", None)
        if name in struck_off or (refused and call is None):
            break
        if call is None:
            return reply
        reply.calls = [call]
        try:
            grounding.check(call)
        except BadArgument as error:
            refused.append(reply)
            struck_off |= _ruled_out(name, error)
            continue
        if refused:
            first = refused[0].calls[0].tool_name
            dialogue.runner.desk.output.note(f"The model first chose {first}, which did not fit, and chose again.")
        return reply
    return refused[0]  # It is refused once more as it is run, and so the user learns why.


def _ruled_out(name: str, reason: BadArgument) -> set[str]:
    """Return a refused choice, and those that would be wrong for the same reason."""
    ruled_out = {other for other, choice in CHOICES.items() if choice == CHOICES[name]}
    if isinstance(reason, AboutATask):  # Left the choice, a model that may not add a task adds an exam or an event.
        ruled_out |= CHOICES.keys() - ABOUT_A_TASK
    return ruled_out
