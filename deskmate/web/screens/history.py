"""The screen History: the turns, each with its undo."""

import re
import sys
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.desk.journal import RETENTION_DAYS, Turn, latest
from deskmate.errors import InvalidInput
from deskmate.undo import undo
from deskmate.web.page import ThePage

LATEST = 50

router = APIRouter()


class Row(NamedTuple):
    """One turn, told by what it did."""

    turn: Turn
    at: datetime
    lines: list[str]
    """An import's report, and then the receipts. The first is the row's title."""
    blocked_by: list[int]
    """The turns that its last undo named, and that still stand."""


@router.get("/history")
def screen(page: ThePage) -> Response:
    """Show the turns, newest first. One that a link leads to is shown however old it is."""
    wanted = page.text("turn")

    def gather(desk: Desk) -> dict[str, Any]:
        turns = desk.journal.turns(sys.maxsize)
        recent = {turn.id for turn in (turns if page.text("all") else latest(turns, LATEST))}
        shown = [turn for turn in turns if turn.id in recent or str(turn.id) == wanted]
        standing = {turn.id for turn in turns if turn.state != "undone"}
        return {
            "rows": [_row(desk, turn, standing) for turn in shown],
            "wanted": wanted,
            "older": len(turns) - len(shown),
            "days": RETENTION_DAYS,
        }

    return page.show("history.html", gather)


@router.post("/history/undo")
def take_back(page: ThePage) -> Response:
    """Undo a turn. The button stands beside its receipts, so the click is the approval."""
    number = page.text("turn")
    if not (number.isascii() and number.isdecimal() and 0 < len(number) < 18 and int(number)):
        raise InvalidInput("No turn was named. Choose one in History.")

    def work(desk: Desk) -> bool:
        desk.policy = replace(desk.policy, yes=True)
        return undo(desk, int(number), names_it=False)

    return page.change("undo", work)


def _row(desk: Desk, turn: Turn, standing: set[int]) -> Row:
    named = {int(number) for reason in turn.reasons for number in re.findall(r"\bturn ([0-9]{1,17})", reason)}
    lines = [*desk.journal.report_of(turn.id), *turn.summary] or [turn.request]
    return Row(turn, datetime.fromtimestamp(turn.at, desk.now.tzinfo), lines, sorted(named & standing - {turn.id}))
