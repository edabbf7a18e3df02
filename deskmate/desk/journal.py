"""The record of what each turn changed. A step is written before its change is made, and closed afterwards."""

import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from deskmate.desk.database import Database
from deskmate.storage import remove
from deskmate.text import first, printable

RETENTION_DAYS = 30
SUMMARY_LINES = 20

_REPORT = "report"
_DAY = 86_400
_LONGEST_PAUSE = 10
_AUTOMATIC_SHOWN = 3

State = Literal["started", "done", "undone", "left"]
"""A step stays "started" if its process died. "left" means that undo had to leave some of it."""


@dataclass(frozen=True)
class Step:
    """One batch of changes."""

    key: str
    """Its idempotency key, and the name of its folder in the trash."""
    kind: str
    place: str
    """The server or the folder that it changed."""
    state: State
    intent: Any
    outcome: Any


@dataclass(frozen=True)
class Turn:
    """One request or command that changed something."""

    id: int
    at: float
    request: str
    summary: list[str]
    states: set[State]
    automatic: bool = False
    """Whether `sync` made it. A bare `undo` passes over such a turn."""
    taken_back: set[str] = field(default_factory=set)
    """The keys of the steps of which undo took something back, or may have."""
    reasons: list[str] = field(default_factory=list)
    """What the last undo had to leave, and why."""

    @property
    def state(self) -> str:
        """How it stands, in a word or two."""
        if self.states == {"undone"}:
            return "undone"
        if self.reasons:
            return "partly undone" if self.taken_back else "not undone"
        if self.states & {"undone", "left"}:
            return "partly undone"
        return "broken off" if "started" in self.states else "done"

    @property
    def can_be_undone(self) -> bool:
        """Whether undo has yet to deal with some of it."""
        return bool(self.states & {"started", "done"})


class Journal:
    """The journal and the trash in one Deskmate home."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.automatic = False
        """Whether the turns that begin here are marked as automatic."""
        self.begun = 0
        """How many steps were begun here."""
        self.marked: set[str] = set()
        """The keys of the steps that undo has worked on here."""

    def trash(self, key: str) -> Path:
        """Return the folder for what a step deletes or replaces."""
        return self._database.home / "trash" / key

    @staticmethod
    def new_key() -> str:
        """Return a step's key. It starts with the date, which makes the trash easy to browse."""
        return f"{time.strftime('%Y-%m-%d')}-{secrets.token_hex(10)}"

    def begin(self, turn: int | None, request: str, step: Step, summary: list[str]) -> int:
        """Record what is about to be done, in a new turn if `turn` is None. Return the turn's id."""
        self.begun += 1
        with self._database.transaction() as db:
            if turn is None or not db.execute("SELECT 1 FROM turns WHERE id = ?", (turn,)).fetchone():
                self._forget_old(db)
                new = (time.time(), request, self.automatic)
                turn = db.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?)", new).lastrowid or 0
            place = printable(step.place)  # SQLite refuses a folder's name that is not UTF-8.
            row = (turn, step.key, step.kind, place, step.state, json.dumps(summary), json.dumps(step.intent))
            db.execute(
                "INSERT INTO steps (turn, key, kind, place, state, summary, intent) VALUES (?, ?, ?, ?, ?, ?, ?)", row
            )
        return turn

    def finish(self, key: str, summary: list[str], outcome: Any) -> None:
        """Record what came of a step."""
        with self._database.transaction() as db:
            row = (json.dumps(summary), json.dumps(outcome), key)
            db.execute("UPDATE steps SET state = 'done', summary = ?, outcome = ? WHERE key = ?", row)

    def mark(self, key: str, state: State, *, took_back: bool = True, reasons: Sequence[str] = ()) -> None:
        """Record what undo made of a step: whether this or an earlier try `took_back` any of it, and why not all."""
        self.marked.add(key)
        with self._database.transaction() as db:
            row = (state, took_back, json.dumps(reasons), key)
            db.execute("UPDATE steps SET state = ?, took_back = ?, reasons = ? WHERE key = ?", row)

    def took_back(self, key: str) -> bool:
        """Whether undo has taken back any of a step, or may have."""
        query = "SELECT took_back FROM steps WHERE key = ?"
        with self._database.reading() as db:
            return bool(db.execute(query, (key,)).fetchone()[0])

    def keep_outcome(self, key: str, outcome: Any) -> None:
        """Record what the next undo of a step must know."""
        with self._database.transaction() as db:
            db.execute("UPDATE steps SET outcome = ? WHERE key = ?", (json.dumps(outcome), key))

    def keep_report(self, turn: int, lines: list[str]) -> None:
        """Keep what an import said for as long as its turn is kept."""
        with self._database.transaction():
            self._database.put(_REPORT, str(turn), self.report_of(turn) + lines)

    def report_of(self, turn: int) -> list[str]:
        """Return what a turn's imports said."""
        return self._database.get(_REPORT, str(turn)) or []

    def discard(self, key: str) -> None:
        """Forget a step that certainly changed nothing."""
        with self._database.transaction() as db:
            db.execute("DELETE FROM steps WHERE key = ?", (key,))

    def turns(self, lines: int = SUMMARY_LINES) -> list[Turn]:
        """Return the turns, the one that changed something last coming first, with so many receipts of each step."""
        turns: dict[int, Turn] = {}
        query = (
            "SELECT turn, at, request, summary, state, automatic, key, took_back, reasons "
            "FROM steps JOIN turns ON turn = turns.id ORDER BY steps.id DESC"
        )
        with self._database.reading() as db:
            for number, at, request, summary, state, automatic, key, took_back, reasons in db.execute(query):
                turn = turns.setdefault(number, Turn(number, at, request, [], set(), bool(automatic)))
                turn.summary[:0] = first(json.loads(summary), lines)
                turn.states.add(state)
                turn.reasons.extend(json.loads(reasons))
                if took_back:
                    turn.taken_back.add(key)
        return list(turns.values())

    def version(self) -> str:
        """Return a value that changes whenever something is done or undone."""
        with self._database.reading() as db:
            return str(db.execute("SELECT max(id), total(state = 'done'), total(took_back) FROM steps").fetchone())

    def automatic_turns(self) -> set[int]:
        """Return the ids of the turns that `sync` made."""
        with self._database.reading() as db:
            return {turn for (turn,) in db.execute("SELECT id FROM turns WHERE automatic")}

    def standing_turns(self, most: int) -> list[int]:
        """Return the ids of the latest turns that are not wholly undone."""
        query = "SELECT DISTINCT turn FROM steps WHERE state != 'undone' ORDER BY turn DESC LIMIT ?"
        with self._database.reading() as db:
            return [turn for (turn,) in db.execute(query, (most,))]

    def undone_turns(self) -> set[int]:
        """Return the ids of those that are."""
        with self._database.reading() as db:
            return {turn for (turn,) in db.execute("SELECT turn FROM steps GROUP BY turn HAVING min(state = 'undone')")}

    def steps(self, turn: int) -> list[Step]:
        """Return a turn's steps in the order in which they were made."""
        query = "SELECT key, kind, place, state, intent, outcome FROM steps WHERE turn = ? ORDER BY id"
        with self._database.reading() as db:
            return [_step(*row) for row in db.execute(query, (turn,))]

    def turn_of(self, key: str) -> int:
        """Return the turn that a step belongs to."""
        with self._database.reading() as db:
            return int(db.execute("SELECT turn FROM steps WHERE key = ?", (key,)).fetchone()[0])

    def summary_of(self, key: str) -> list[str]:
        """Return a step's first receipts."""
        with self._database.reading() as db:
            summary = db.execute("SELECT summary FROM steps WHERE key = ?", (key,)).fetchone()[0]
        return first(json.loads(summary), SUMMARY_LINES)

    def steps_after(self, key: str, kind: str) -> list[tuple[int, Step]]:
        """Return the steps of one kind that came after this one and still stand, each with its turn."""
        query = (
            "SELECT turn, key, kind, place, state, intent, outcome FROM steps "
            "WHERE id > (SELECT id FROM steps WHERE key = ?) AND kind = ? AND state != 'undone' ORDER BY id"
        )
        with self._database.reading() as db:
            return [(turn, _step(*row)) for turn, *row in db.execute(query, (key, kind))]

    def _forget_old(self, db: sqlite3.Connection) -> None:
        """On a day's first turn, forget the turns that are surely old, and empty their trash."""
        days = {int(time.time() // _DAY)}
        latest = db.execute("SELECT at FROM turns ORDER BY id DESC LIMIT 1").fetchone()
        if latest is None or int(latest[0] // _DAY) in days:
            return
        for turn, at in db.execute("SELECT id, at FROM turns ORDER BY id DESC").fetchall():
            days.add(int(at // _DAY))
            if _days_surely_passed(days) > RETENTION_DAYS:
                for (key,) in db.execute("SELECT key FROM steps WHERE turn <= ?", (turn,)).fetchall():
                    remove(str(self.trash(key)))
                db.execute("DELETE FROM steps WHERE turn <= ?", (turn,))
                db.execute("DELETE FROM turns WHERE id <= ?", (turn,))
                db.execute("DELETE FROM rows WHERE kind = ? AND CAST(key AS INTEGER) <= ?", (_REPORT, turn))
                return


def latest(turns: list[Turn], most: int) -> list[Turn]:
    """Return the user's `most` newest turns and only a few automatic ones, which would otherwise bury them."""
    own = [turn.id for turn in turns if not turn.automatic][:most]
    automatic = [turn.id for turn in turns if turn.automatic][:_AUTOMATIC_SHOWN]
    return [turn for turn in turns if turn.id in own or turn.id in automatic]


def _step(key: str, kind: str, place: str, state: State, intent: str, outcome: str | None) -> Step:
    return Step(key, kind, place, state, json.loads(intent), json.loads(outcome or "null"))


def _days_surely_passed(days_of_use: set[int]) -> int:
    """Return the time that these days span, even if the clock was wrong on some.

    A wrong clock looks like a pause between two days of use. So the two longest pauses, one for a clock that was
    ahead and one for a clock that was behind, do not count, and no other counts for much.
    """
    pauses = sorted(later - earlier for earlier, later in pairwise(sorted(days_of_use)))
    return sum(min(pause, _LONGEST_PAUSE) for pause in pauses[:-2])
