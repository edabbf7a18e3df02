"""Takes back a whole turn, last step first."""

from collections.abc import Collection
from contextlib import suppress

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.desk import RECEIPTS_FOR_MODEL
from deskmate.desk.events import Note, Receipts
from deskmate.desk.journal import RETENTION_DAYS, State, Step, Turn
from deskmate.desk.own_tools import OwnToolCall
from deskmate.desk.rows import RowChange, edits_of
from deskmate.errors import Declined, DeskmateError, InvalidInput, OutcomeUnknown, as_deskmate_error
from deskmate.files.creating import FileCreations
from deskmate.files.disk import describe
from deskmate.files.drives import Unplugged
from deskmate.files.moves import FileMoves
from deskmate.files.writing import FileWrite
from deskmate.redaction import redact
from deskmate.tasks.changes import BareAdd, TaskChanges
from deskmate.text import first, one_line

_KINDS: dict[str, type[Change]] = {
    kind.kind: kind for kind in (TaskChanges, BareAdd, FileWrite, FileMoves, FileCreations, RowChange, OwnToolCall)
}

_COMES_BACK = (
    "The next sync brings this in again, as long as the feed or calendar says so. "
    "To overrule a feed for good, edit or delete the task."
)


def undo(desk: Desk, number: int | None = None, *, besides: Collection[int | None] = (), names_it: bool = True) -> bool:
    """Undo the numbered turn, or the user's last one that still stands. Return whether all was taken back.

    With `names_it`, the user is told the turn's number and request, which may be a command.
    """
    turn = _choose(desk, number, besides)
    if turn is None:
        desk.output.note("There is nothing to undo.")
        syncs = (each for each in desk.journal.turns() if each.automatic)
        if number is None and (synced := next((each for each in syncs if each.can_be_undone), None)):
            desk.output.note(f"Turn {synced.id} is what the last sync changed.", Advice("undo", synced.id))
        return True
    if desk.policy.dry_run:
        desk.report("planned", [f"Would take back: {line}" for line in turn.summary])
        return True
    question = f'Undo turn {turn.id}, "{turn.request}"?' if names_it else "Take this back?"
    desk.require_approval(question, "\n".join(turn.summary))
    with desk.lock():
        open_states = ("started", "done", "left") if number else ("started", "done")
        steps = [step for step in desk.journal.steps(turn.id) if step.state in open_states]
        if not steps:
            raise DeskmateError(f"Another Deskmate has just undone turn {turn.id}. Undo again to go further back.")
        if names_it:
            desk.output.note(f'Undoing turn {turn.id}, "{turn.request}".')
        receipts_before = len(desk.receipts)
        results: list[Undone] = []
        stuck: set[str] = set()
        for step in reversed(steps):
            # Once a step on tasks, or on files, is stuck, earlier ones of its sort wait for the next try.
            sort = "tasks" if step.kind == TaskChanges.kind else "files"
            if sort in stuck:
                continue
            try:
                results += _undo_step(desk, step)
            except (DeskmateError, OSError) as error:
                stuck.add(sort)
                advice = [*as_deskmate_error(error).advice, Advice("undo", turn.id)]
                desk.report("failed", [_reason(error)], advice=advice)
        whole = not any(undone.left for undone in results)
        if len(desk.receipts) == receipts_before:
            desk.output.note(f"Nothing had to be changed: all is as it was before turn {turn.id}.")
        elif stuck or not whole:
            _say_how_it_stands(desk, turn.id, [each for undone in results for each in undone.advice])
        if turn.automatic:
            desk.output.note(_COMES_BACK)
        return whole and not stuck


def undo_for_a_model(desk: Desk) -> str:
    """Undo the user's last turn before this one, and return what the model is told."""
    if desk.policy.read_only:
        raise Declined("This step may only read, so nothing was taken back.")
    told_before, marked_before = len(desk.output.events), set(desk.journal.marked)
    is_whole = undo(desk, besides=(desk.turn, *desk.earlier_parts), names_it=False)
    desk.repeats.call_took_back = desk.journal.marked != marked_before
    lines = []
    for event in desk.output.events[told_before:]:
        if isinstance(event, Note | Receipts):
            lines += [event.text] if isinstance(event, Note) else [receipt.text for receipt in event.receipts]
    told = "\n".join(first(lines, RECEIPTS_FOR_MODEL))
    if not is_whole:
        raise DeskmateError("The turn was not taken back whole.", for_model=told)
    return told


def _choose(desk: Desk, number: int | None, besides: Collection[int | None]) -> Turn | None:
    turns = desk.journal.turns()
    if number is None:
        earlier = (turn for turn in turns if turn.id not in besides and turn.can_be_undone and not turn.automatic)
        return next((turn for turn in earlier if not all(map(_only_looked, desk.journal.steps(turn.id)))), None)
    turn = next((turn for turn in turns if turn.id == number), None)
    if turn is None:
        raise InvalidInput(
            f"There is no turn {number}. Those of the last {RETENTION_DAYS} days are kept.", Advice("history")
        )
    return None if turn.states == {"undone"} else turn


def _only_looked(step: Step) -> bool:
    """Whether it was a look-up on another server."""
    return step.kind == OwnToolCall.kind and isinstance(step.intent, dict) and step.intent["looks"]


def _undo_step(desk: Desk, step: Step) -> list[Undone]:
    took_back = desk.journal.took_back(step.key)
    with suppress(DeskmateError):  # If this process dies now, the next undo knows to look for half-made copies.
        desk.journal.mark(step.key, "started")
    try:
        undone = _KINDS[step.kind].undo(desk, step)
    except (DeskmateError, OSError) as error:
        took_back |= isinstance(error, PartlyDone | OutcomeUnknown)
        with suppress(DeskmateError):
            _mark(desk, step, step.state if isinstance(error, Unplugged) else "started", took_back, [_reason(error)])
        raise
    desk.report("done", undone.restored)
    desk.report("failed", undone.left)
    _mark(desk, step, "left" if undone.left else "undone", took_back or bool(undone.restored), undone.left)
    followers = _synced_from_its_feeds(desk, step) if step.kind == RowChange.kind and undone.restored else []
    return [undone, *(each for follower in reversed(followers) for each in _undo_step(desk, follower))]


def _synced_from_its_feeds(desk: Desk, step: Step) -> list[Step]:
    """Return the steps in which later syncs imported the feeds that this step added. They go with it."""
    origins = {edit.key for edit in edits_of(step) if edit.kind == "feed" and edit.old is None}
    automatic = desk.journal.automatic_turns() if origins else set()
    return [
        later
        for turn, later in (desk.journal.steps_after(step.key, TaskChanges.kind) if origins else ())
        if turn in automatic and any((task["source"] or {}).get("origin") in origins for task in later.outcome or ())
    ]


def _mark(desk: Desk, step: Step, state: State, took_back: bool, reasons: list[str]) -> None:
    reasons = [one_line(redact(reason)) for reason in first(reasons, 20)]
    desk.journal.mark(step.key, state, took_back=took_back, reasons=reasons)


def _reason(error: DeskmateError | OSError) -> str:
    return describe(error) if isinstance(error, OSError) else error.problem


def _say_how_it_stands(desk: Desk, number: int, advice: list[Advice]) -> None:
    for turn in desk.journal.turns():
        if turn.id == number and turn.reasons:
            desk.output.note(f"Turn {number} was {turn.state}.", *dict.fromkeys(advice))
