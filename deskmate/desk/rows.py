"""A change to rows of the home's database, and its inverse. It shares one transaction with its entry in the journal."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from deskmate.desk.change import Change, Undone
from deskmate.desk.desk import Desk
from deskmate.desk.journal import Step

LAST_ID = "last_id"
"""The kind of row that undo leaves alone, so that no id is given out twice."""


class Edit(NamedTuple):
    """One row before and after. None means that it is not there."""

    kind: str
    key: str
    old: Any
    new: Any


def save_rows(desk: Desk, wanted: Mapping[str, Mapping[str, Any]], name: str, remark: str, verb: str = "save") -> str:
    """Make each kind hold just these rows, as part of the turn. The receipt is the verb, the name and the remark.

    Hold `desk.lock()` from reading the rows until here, so that nobody else's change is lost.
    """
    edits = []
    for kind, rows in wanted.items():
        old, new = desk.database.rows(kind), json.loads(json.dumps(rows))
        keys = new if kind == LAST_ID else old | new
        edits += [Edit(kind, key, old.get(key), new.get(key)) for key in keys if old.get(key) != new.get(key)]
    return desk.apply(RowChange(edits, name, remark, verb))


@dataclass
class RowChange(Change):
    """Some rows are set, or removed."""

    kind = "rows"
    edits: list[Edit]
    name: str
    remark: str
    verb: str = "save"
    """Or another that ends in "e", such as "remove"."""

    def plan(self) -> list[str]:
        return [f"{self.verb} {self.name}{self.remark}"]

    def items(self) -> set[str]:
        return {f"{edit.kind} {edit.key}" for edit in self.edits if edit.kind != LAST_ID}

    def place(self, desk: Desk) -> str:
        return ""

    def intent(self) -> dict[str, Any]:
        return {"name": self.name, "edits": self.edits}

    @contextmanager
    def alone(self, desk: Desk) -> Iterator[None]:
        with desk.lock(), desk.database.transaction():
            yield

    def perform(self, desk: Desk) -> tuple[list[str], None]:
        for edit in self.edits:
            desk.database.put(edit.kind, edit.key, edit.new)
        return [f"{self.verb.capitalize()}d {self.name}{self.remark}"], None

    @staticmethod
    def undo(desk: Desk, step: Step) -> Undone:
        name = step.intent["name"]
        if step.intent["edits"] is None:
            return Undone(left=[f"Left {name}: its earlier content is no longer in the trash"])
        later = {
            (edit.kind, edit.key): turn
            for turn, each in desk.journal.steps_after(step.key, step.kind)
            for edit in edits_of(each)
            if each.state != "left"
        }
        syncs = desk.journal.automatic_turns()
        to_put_back = []
        for edit in edits_of(step):
            now, turn = desk.database.get(edit.kind, edit.key), later.get((edit.kind, edit.key))
            if turn in syncs and desk.journal.turn_of(step.key) not in syncs:
                to_put_back += [edit] if edit.old is None else []  # What a sync brought stays, unless the whole goes.
            elif turn:
                return Undone().leave(
                    f"Left {name}: it was changed since, in turn {turn}. Undo turn {turn} first", turn
                )
            elif now == edit.new:
                to_put_back.append(edit)
            elif now != edit.old:
                return Undone(left=[f"Left {name}: it was changed since"])
        with desk.database.transaction():
            for edit in to_put_back:
                desk.database.put(edit.kind, edit.key, edit.old)
        return Undone([f"Took back: {'; '.join(desk.journal.summary_of(step.key))}"] if to_put_back else [])


def edits_of(step: Step) -> list[Edit]:
    """Return what a step of this kind did, apart from counting ids."""
    return [edit for edit in map(Edit._make, step.intent["edits"] or ()) if edit.kind != LAST_ID]
