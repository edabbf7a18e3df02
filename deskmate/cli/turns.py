"""Runs one request, and shows how it ended."""

import sys
from dataclasses import asdict

import click

from deskmate.agent.checkpoint import record_turn
from deskmate.agent.conversation import Conversation
from deskmate.agent.no_model import answer_without_model, is_quick_add, needs_a_model
from deskmate.agent.personas import choose_persona
from deskmate.agent.turn import Outcome, Session
from deskmate.cli.app import App
from deskmate.desk import Desk
from deskmate.desk.own_tools import show_call
from deskmate.providers import choose_provider
from deskmate.providers.dialogue import Provider
from deskmate.settings import Settings
from deskmate.text import count, shorten


def answer(app: App, request: str) -> Outcome:
    """Answer a request with the model or, if there is none, with quick add."""
    provider = choose_provider(app.settings, app.provider, app.model)
    desk = app.desk(request)
    if provider is None and is_quick_add(desk):
        return _conclude(app, desk, answer_without_model(desk), None)
    return take_turn(app, open_session(app, provider), request)


def open_session(app: App, provider: Provider | None) -> Session:
    """Start a conversation, or with --continue open the last."""
    provider = provider or _offer_to_take_a_key(app)
    conversation = Conversation.latest(app.settings.home) if app.resume else None
    if app.resume and conversation is None:
        app.output.note("There is no conversation to continue, so this is a new one.")
    persona = choose_persona(app.settings, app.persona) if app.persona else None
    if persona and (conversation is None or conversation.persona != persona):
        conversation = Conversation(persona)
    return Session(provider, app.tools, conversation or Conversation())


def take_turn(app: App, session: Session, request: str | None) -> Outcome:
    """Run and show a turn. With no request, go on with the one that was broken off."""
    app.output.transcript.clear()
    app.output.calls.clear()
    desk = app.desk(session.conversation.exchanges[-1].request if request is None else request)
    return _conclude(app, desk, session.take_turn(desk, resume=request is None), session.provider)


def _conclude(app: App, desk: Desk, outcome: Outcome, provider: Provider | None) -> Outcome:
    output = app.output
    if outcome.answer:
        output.answer(outcome.answer, markdown=True)
    if outcome.error:
        output.error(outcome.error)
    if not desk.changed_something:
        output.note("This was a dry run: nothing was changed." if app.dry_run else "Nothing was changed.")
    elif outcome.error:
        output.note("The receipts above show what was done before that.")
    if outcome.status == 1 and not outcome.error:
        output.say("Something was not done, or may not have been: see the receipts above.", "red")
    usage = outcome.usage
    if output.verbose and provider:
        output.note(
            f"{provider.model}: {count(usage.requests, 'request')}, "
            f"{usage.tokens_in:,} tokens in, {usage.tokens_out:,} out"
        )
    app.details = {"provider": provider and provider.name, "model": provider and provider.model, "usage": asdict(usage)}

    used = {call.tool_name for call, _ in output.calls} if provider else {"add_study_task"}
    record_turn(
        desk,
        outcome,
        f"{provider.name}, {provider.model}" if provider else "none (quick add)",
        [tool for tool in app.tools if tool.name in used],
        [f"{show_call(call)}\n  -> {shorten(result.content, 1_000)}" for call, result in output.calls],
        "\n".join(output.transcript),
    )
    return outcome


def _offer_to_take_a_key(app: App) -> Provider:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or app.json:
        raise needs_a_model()
    app.output.say(
        "No model is set up. A Gemini key is free at https://aistudio.google.com/apikey\n"
        "On the free tier, Google may use what you send, files included, to improve its products."
    )
    key = click.prompt(
        "Paste a key to save it, or press Enter to skip", default="", hide_input=True, show_default=False
    )
    if not key.strip():
        raise needs_a_model()
    key = Settings(app.settings.home, values={"GEMINI_API_KEY": key}).api_key("GEMINI_API_KEY")
    app.output.note(f"Saved in {app.settings.save('GEMINI_API_KEY', key)}")
    del app.settings
    provider = choose_provider(app.settings, "gemini", app.model)
    assert provider
    return provider
