"""Set-up's card for the icon, and Quit."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from deskmate.advice import Advice
from deskmate.web import shortcut
from deskmate.web.advice import controls
from deskmate.web.page import ThePage

router = APIRouter()


@router.post("/setup/icon")
def add_icon(page: ThePage) -> Response:
    """Put Deskmate among the applications."""
    return page.change("add the icon", lambda desk: shortcut.add(desk, page.site.options))


@router.post("/setup/icon/remove")
def remove_icon(page: ThePage) -> Response:
    """Take it away from there."""
    return page.change("remove the icon", shortcut.remove)


@router.post("/quit")
def quit_(page: ThePage) -> Response:
    """End the server, unless that would cut a turn short."""
    if page.site.is_asking:
        advice = controls([Advice("ask")])
        return JSONResponse({"error": "Ask is still at work. Let it finish or stop it, then quit.", "advice": advice})
    if page.site.is_working():
        return JSONResponse({"error": "A change is still being made. Quit when it has ended."})
    page.site.life.end()
    return JSONResponse({"ok": True})
