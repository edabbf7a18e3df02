"""The screen Ask: the chat, the earlier conversations, and search of the course folder."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from deskmate.agent.conversation import Conversation
from deskmate.agent.conversation_list import delete_conversation, find_conversation, list_conversations
from deskmate.agent.models import PROVIDERS, is_set_up
from deskmate.agent.outcome import INTERRUPTED, Outcome
from deskmate.agent.step_words import in_plain_words, with_plain_names
from deskmate.desk import Desk
from deskmate.desk.events import MARKS
from deskmate.errors import SettingsError
from deskmate.files.search import find
from deskmate.redaction import redact
from deskmate.text import shorten
from deskmate.toolkit.functions import result_for_people
from deskmate.web.file_links import FileLinks
from deskmate.web.markdown import to_html
from deskmate.web.page import ThePage, templates
from deskmate.web.screens.files import attached

LATEST = 30

router = APIRouter()
templates.filters |= {"markdown": to_html, "redact": redact, "shorten": shorten}
templates.filters |= {
    "in_plain_words": in_plain_words,
    "for_people": result_for_people,
    "with_plain_names": with_plain_names,
}


@router.get("/ask")
def screen(page: ThePage) -> Response:
    """Show the conversation as it stands."""
    chat = page.site.chat

    def gather(desk: Desk) -> dict[str, Any]:
        chat.catch_up(desk)
        version, running, turns = chat.as_it_stands()
        entries = turns if page.text("all") else turns[-LATEST:]
        return {
            "version": version,
            "chat": chat,
            "running": running,
            "entries": entries,
            "older": len(turns) - len(entries),
            "ending": _ending,
            "marks": MARKS,
            "link_files": FileLinks(page.site).add_to,
            "turns": {turn.id: turn for turn in desk.journal.turns()},
            "has_model": bool(page.site.provider) or any(is_set_up(name, desk.settings) for name in PROVIDERS),
            "conversations": list_conversations(desk),
            **_folders(desk),
        }

    return page.show("ask.html", gather)


@router.get("/ask/version")
def version(page: ThePage) -> Response:
    """Tell the screen as soon as the conversation has moved on, and give it the draft unless it has that."""
    chat = page.site.chat
    chat.wait_for_news(page.text("version"), page.text("draft"))
    running = chat.running
    reply: dict[str, Any] = {"version": chat.version, "is_running": running is not None}
    if running and (draft := running.draft).mark != page.text("draft"):
        reply["draft"] = {"mark": draft.mark, "html": to_html(draft.text)}
    return JSONResponse(reply)


@router.post("/ask/send")
def send(page: ThePage) -> Response:
    """Begin to answer a request."""
    page.site.chat.ask(page.text("request").replace("\r\n", "\n"), page.text("once"), attached(page))
    return JSONResponse({"ok": True})


@router.post("/ask/resume")
def resume(page: ThePage) -> Response:
    """Go on with the request that was broken off."""
    page.site.chat.resume(page.text("once"))
    return JSONResponse({"ok": True})


@router.post("/ask/answer")
def answer(page: ThePage) -> Response:
    """Approve or decline."""
    given = page.text("approved")
    page.site.chat.answer(page.text("id"), "always" if given == "always" else given == "yes")
    return JSONResponse({"ok": True})


@router.post("/ask/stop")
def stop(page: ThePage) -> Response:
    """Cancel the running request."""
    page.site.chat.stop()
    return JSONResponse({"ok": True})


@router.post("/ask/new")
def new(page: ThePage) -> Response:
    """Begin a new conversation."""
    page.site.chat.start_over()
    return JSONResponse({"ok": True})


@router.post("/ask/continue")
def take_up(page: ThePage) -> Response:
    """Take up a stored conversation, from here or from the terminal."""
    desk = page.site.assistant().desk("")
    page.site.chat.start_over(Conversation.stored(desk.database, find_conversation(desk, page.text("id")).id))
    return JSONResponse({"ok": True})


@router.post("/conversations/delete")
def delete(page: ThePage) -> Response:
    """Delete a conversation, once the user has said yes."""
    wanted = page.text("id")
    return page.change("conversations", lambda desk: delete_conversation(desk, wanted))


@router.get("/ask/search")
def search(page: ThePage) -> Response:
    """Show the passages that answer a question."""
    outcome = page.site.assistant().run("search", lambda desk: find(desk, page.text("query")))
    return page.render("findings.html", findings=outcome.value, problem=outcome.problem, advice=outcome.advice)


def _ending(outcome: Outcome) -> dict[str, Any]:
    return {
        "was_stopped": outcome.status == INTERRUPTED,
        "closing": [] if isinstance(outcome.cause, SettingsError) else outcome.closing(),
    }


def _folders(desk: Desk) -> dict[str, Any]:
    try:
        return {"folders": [folder.name for folder in desk.folders], "folder_problem": ""}
    except SettingsError as error:
        return {"folders": [], "folder_problem": error.problem}
