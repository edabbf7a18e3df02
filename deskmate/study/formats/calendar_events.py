"""What goes into a calendar file, and how each event is known again in the next one."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, NamedTuple

from deskmate.study.planning.availability import to_minute
from deskmate.study.planning.plan import Block
from deskmate.study.planning.planner import TERM_DAYS
from deskmate.study.planning.steps import Steps
from deskmate.study.planning.work import occurrences
from deskmate.study.task import Due, Task, due_day, due_to_json

_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


class Event(NamedTuple):
    """A deadline, an exam, a later time of a repeat, or a study block."""

    name: str
    """Its UID, up to the @."""
    kind: Literal["task", "exam", "repeat", "study"]
    task: Task
    start: date
    end: date

    def fingerprint(self) -> str:
        """Return a digest of all that the file says about it."""
        task = self.task
        shown: list[object] = [self.kind, due_to_json(self.start), due_to_json(self.end)]
        shown += [task.title, task.course, task.notes, task.link]
        if self.kind != "study":
            shown += [task.kind, task.place, task.hours, task.priority]
            shown += [task.weight, task.repeat, due_to_json(task.start)]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


class Revision(NamedTuple):
    """An event as it was last written, its SEQUENCE, and the second at which it became so."""

    fingerprint: str
    sequence: int
    changed: int


def deadline_events(tasks: Sequence[Task], now: datetime) -> list[Event]:
    """Return the open deadlines and exams, with their repeats in the coming term."""
    events, steps = [], Steps(tasks)
    for task in tasks:
        if not (task.due and task.is_open):
            continue
        events.append(Event(f"task-{task.id}", task.kind, task, *_span(task, task.due)))
        parents_end = filter(None, (parent.last_moment(now.tzinfo) for parent in steps.parents(task)))
        _, *repeats = occurrences(task, now, min([now + timedelta(TERM_DAYS), *parents_end]))
        for each in repeats:
            if each.due:
                name = f"task-{task.id}-on-{due_day(each.due_in_its_zone or each.due):%Y%m%d}"
                events.append(Event(name, "repeat", each, *_span(each, each.due)))
    return events


def _span(task: Task, due: Due) -> tuple[date, date]:
    return task.slot or (due, due if isinstance(due, datetime) else due + timedelta(1))


@dataclass
class Ledger:
    """What earlier calendar files said. A calendar app takes an event only if its SEQUENCE has not fallen."""

    revisions: dict[str, Revision] = field(default_factory=dict)
    highest: int = 0
    blocks: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each task's id, the names of its blocks and the minutes at which they end."""
    numbers: dict[str, int] = field(default_factory=dict)
    """For each task's id, how many names its blocks have used."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Ledger":
        """Read what `vars` gave. What cannot be read counts as empty."""
        try:
            revisions = {name: Revision(*values) for name, values in data["revisions"].items()}
            return cls(revisions, int(data["highest"]), dict(data["blocks"]), dict(data["numbers"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            return cls()

    def block_events(self, blocks: Sequence[Block], now: datetime) -> list[Event]:
        """Name the blocks. One that stayed keeps its name, and a new one takes that of one which has moved away."""
        by_task: dict[str, list[Block]] = defaultdict(list)
        for block in blocks:
            by_task[str(block.task.id)].append(block)
        events: list[Event] = []
        earlier, self.blocks = self.blocks, {}
        for task, own in by_task.items():
            names = {end: name for name, end in earlier.get(task, {}).items() if end > to_minute(now)}
            stayed = [names.pop(to_minute(block.end), None) for block in own]
            spare = list(names.values())
            self.blocks[task] = {}
            for block, old_name in zip(own, stayed, strict=True):
                name = old_name or (spare.pop(0) if spare else self._new_name(task))
                self.blocks[task][name] = to_minute(block.end)
                events.append(Event(name, "study", block.task, block.start, block.end))
        return sorted(events, key=lambda event: due_to_json(event.start) or "")

    def revise(self, events: Sequence[Event], now: datetime) -> None:
        """Give each event that is new or has changed a SEQUENCE above all that were ever given."""
        # Counting at least the minutes keeps it rising even if the ledger is lost.
        sequence = max(self.highest + 1, to_minute(now) - to_minute(_EPOCH))
        blocks = {name for own in self.blocks.values() for name in own}  # They outlast a file of deadlines only.
        earlier = self.revisions
        self.revisions = {name: revision for name, revision in earlier.items() if name in blocks}
        for event in events:
            revision, fingerprint = earlier.get(event.name), event.fingerprint()
            if not revision or revision.fingerprint != fingerprint:
                revision = Revision(fingerprint, sequence, int(now.timestamp()))
                self.highest = sequence
            self.revisions[event.name] = revision

    def _new_name(self, task: str) -> str:
        self.numbers[task] = self.numbers.get(task, 0) + 1
        return f"task-{task}-block-{self.numbers[task]}"
