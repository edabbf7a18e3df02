"""Moving and deleting files, and the inverse."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.context import Context
from deskmate.desk.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.journal import Step
from deskmate.text import count, first, one_line
from deskmate.workspace import Workspace, disk
from deskmate.workspace.drives import landmarks, require_present
from deskmate.workspace.move_plan import MovePlan
from deskmate.workspace.moves import carry_out, take_back
from deskmate.workspace.recognising import Move

MAX_ASKS = 3


class PlanOutdated(DeskmateError):
    """The files are no longer those that the user was asked about. Nothing was moved."""

    def __init__(self, names: list[str]) -> None:
        super().__init__("The files keep changing, so nothing was moved. Let the other program finish, and try again.")
        self.names = names


@dataclass
class FileMoves(Change):
    """A batch of moves, made whole or rolled back. Deleting is moving to the trash."""

    kind = "moves"
    batch: MovePlan
    workspace: Workspace
    deleting: bool = False
    news: Sequence[str] = ()
    """What has changed since the user was last asked."""

    def plan(self) -> list[str]:
        return self._lines("delete" if self.deleting else "move")

    def detail(self) -> str:
        if self.deleting:
            return "\n".join([*self.news, *self.plan()]) if self.news else ""
        rows = [(self.workspace.show(move.source), self.workspace.show(move.destination)) for move in self.batch.moves]
        width = min(50, max(len(source) for source, _ in rows))
        return "\n".join([*self.news, *(f"{source:<{width}}  →  {destination}" for source, destination in rows)])

    def items(self) -> set[str]:
        return {path for move in self.batch.moves for path in (move.source, move.destination)}

    def place(self, context: Context) -> str:
        return str(context.folders[0])

    def intent(self) -> dict[str, Any]:
        return {
            "moves": [move[:5] for move in self.batch.moves],
            "marks": [(move.samples, move.content) for move in self.batch.moves],
            "folders": self.batch.new_folders,
            "deleting": self.deleting,
            "landmarks": landmarks(self.items(), self.workspace.roots),
        }

    def perform(self, context: Context) -> tuple[list[str], None]:
        moves = self.batch.moves
        folders = {os.path.dirname(path) for path in self.items()}
        if relinked := [folder for folder in folders if os.path.realpath(folder) != folder]:
            raise DeskmateError(
                f"{self.workspace.show(relinked[0])} changed just now, so nothing was moved. Try again."
            )
        if changed := self.batch.changed():
            raise PlanOutdated([self.workspace.show(path) for path in changed])
        try:
            for folder in self.batch.new_folders:
                os.makedirs(folder, 0o700 if self.deleting else 0o777, exist_ok=True)
            carry_out(moves, self.key, context.output.progress)
        except OSError as error:
            culprit = error.filename if error.filename in self.items() else None
            problem = (
                f"{self.workspace.show(culprit) if culprit else 'A file'} could not be moved: {disk.explain(error)}"
            )
            raise self._roll_back(context, problem) from None
        return self._lines("Deleted" if self.deleting else "Moved"), None

    @staticmethod
    def undo(context: Context, step: Step) -> Undone:
        require_present(step.intent.get("landmarks", {step.place: False}))
        moves, interrupted, settled = _moves_of(step), step.state == "started", set(step.outcome or ())
        back, left = take_back(moves, step.key, context.output.progress, interrupted=interrupted, settled=settled)
        if left:  # The next try must keep its hands off what is back, whatever becomes of that.
            context.journal.keep_outcome(step.key, sorted(settled | {move.source for move in back}))
        disk.remove_empty(step.intent["folders"])

        def show(path: str) -> str:
            return path.removeprefix(step.place + os.sep)

        return Undone(
            [f"{'Restored' if step.intent['deleting'] else 'Moved back'} {show(move.source)}" for move in back],
            [f"Left {show(move.destination)}, once {show(move.source)}: {reason}" for move, reason in left],
        )

    def _roll_back(self, context: Context, problem: str) -> DeskmateError:
        try:
            if not take_back(self.batch.moves, self.key, context.output.progress, interrupted=True)[1]:
                disk.remove_empty(self.batch.new_folders)
                return DeskmateError(f"{problem} Everything is where it was.")
        except OSError:
            pass
        undo = f"{context.settings.program} undo"
        return PartlyDone(f"{problem} Nothing is lost, but some files have moved. `{undo}` puts them back.")

    def _lines(self, verb: str) -> list[str]:
        return [
            f"{verb} {self.workspace.show(move.source)}{'/ and all in it' if move.size < 0 else ''}"
            if self.deleting
            else f"{verb} {self.workspace.show(move.source)} → {self.workspace.show(move.destination)}"
            for move in self.batch.moves
        ]


def apply_moves(desk: Desk, make_plan: Callable[[Workspace, str], MovePlan], *, deleting: bool) -> str:
    """Plan a batch for a new key, and make it. If the files change while the user is asked, ask again."""
    news: list[str] = []
    asks = 0
    while True:
        workspace, key = desk.workspace(), desk.journal.new_key()
        batch = make_plan(workspace, key)
        if not batch.moves:
            return ("There is nothing to delete." if deleting else "Nothing needs to move.") + desk.remark(
                batch.remarks
            )
        question = f"{'Delete' if deleting else 'Move'} {count(len(batch.moves), 'item')}?"
        asks += 1
        try:
            told = desk.apply(FileMoves(batch, workspace, deleting, news, key=key, question=question))
        except PlanOutdated as error:
            if asks == MAX_ASKS:
                raise
            news = [one_line(f"Changed since you were asked: {name}") for name in first(error.names, 20)]
        else:
            return told + desk.remark(batch.remarks)


def moved_later(context: Context, step: Step, path: Path) -> int | None:
    """Return a turn that has moved or deleted `path`, or a folder above it, after `step`, and is not undone."""
    places = {str(place) for place in (path, *path.parents)}
    for turn, later in context.journal.steps_after(step.key, FileMoves.kind):
        if places & {move.source for move in _moves_of(later)} - set(later.outcome or ()):
            return turn
    return None


def _moves_of(step: Step) -> list[Move]:
    moves = [Move(*move) for move in step.intent["moves"]]
    for number, (samples, content) in enumerate(step.intent.get("marks", ())):
        samples = None if samples is None else tuple(map(tuple, samples))
        moves[number] = moves[number]._replace(samples=samples, content=content)
    return moves
