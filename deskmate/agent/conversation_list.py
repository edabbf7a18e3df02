"""Lists the stored conversations, finds one, and deletes one."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from deskmate.advice import Advice
from deskmate.agent.conversation import HEADING, KIND, Conversation, erase, lock_name, remove_lock
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.files.uploads import kept_upload
from deskmate.storage import remove
from deskmate.tasks.task import show_due
from deskmate.text import clip, count, fold, shorten

SHORTEST_ID = 6

_SEE_THEM = Advice("conversations")


@dataclass(frozen=True)
class Listed:
    """One line of the list."""

    id: str
    short_id: str
    """As much of the id as tells it from the others."""
    at: datetime | None
    """When its last turn began, if that is known."""
    typed: list[str]
    attached: list[str]

    @cached_property
    def first_words(self) -> str:
        """The start of its first request."""
        return clip(self.typed[0], 80) if self.typed else "(It cannot be read.)"

    @property
    def when(self) -> str:
        """Its date, in words."""
        return show_due(self.at) if self.at else "Earlier"

    def has(self, words: Sequence[str]) -> bool:
        """Whether each of the words is in what the user typed or attached."""
        text = fold(" ".join([*self.typed, *self.attached]))
        return all(word in text for word in fold(" ".join(words)).split())


def list_conversations(desk: Desk) -> list[Listed]:
    """Return them all, the one that was active last coming first."""
    keys, headings = desk.database.keys(KIND), desk.database.rows(HEADING)
    listed = []
    for key in reversed(keys):
        heading = headings.get(key) or _add_heading(desk, key)
        listed.append(Listed(key, _short(key, keys), _time(desk, key, heading), heading["typed"], heading["attached"]))
    return listed


def find_conversation(desk: Desk, start_of_id: str) -> Listed:
    """Return the one conversation whose id starts so."""
    wanted = start_of_id.strip().lower()
    found = [each for each in list_conversations(desk) if wanted and each.id.startswith(wanted)]
    if not found:
        raise InvalidInput(f'There is no conversation "{shorten(start_of_id, 40)}".', _SEE_THEM)
    if len(found) > 1 and not (found := [each for each in found if each.id == wanted]):
        raise InvalidInput(f'Several conversations start with "{wanted}". Give more of the id.', _SEE_THEM)
    return found[0]


def delete_conversation(desk: Desk, start_of_id: str) -> None:
    """Delete one for good, if the user agrees. What it changed stays, and can still be undone."""
    listed = find_conversation(desk, start_of_id)
    name = f'the conversation "{listed.first_words}"'
    if desk.policy.dry_run:
        desk.report("planned", [f"Would delete {name}"])
        return
    about = f"{listed.when} · {listed.first_words} · {count(len(listed.typed), 'request')}"
    desk.require_approval("Delete this conversation? Undo cannot bring it back.", about)
    with desk.lock(lock_name(listed.id), seconds=1):  # A turn that is under way would store it again.
        attached = _attached_to([desk.database.get(KIND, listed.id)])
        erase(desk.database, listed.id)
    if uploads := {path for path in attached if kept_upload(desk.settings.home, path)}:
        for path in uploads - _attached_to(desk.database.rows(KIND).values()):
            remove(str(path.parent))
    remove_lock(desk.database, listed.id)
    desk.report("done", [f"Deleted {name}"])


def _attached_to(stored: Iterable[Any]) -> set[Path]:
    paths: set[Path] = set()
    for conversation in stored:
        with suppress(LookupError, TypeError):  # It is damaged, or from an earlier release.
            paths.update(map(Path, conversation["handed"]["attached"].values()))
    return paths


def _short(key: str, keys: list[str]) -> str:
    starts = (key[:length] for length in range(SHORTEST_ID, len(key)))
    return next((start for start in starts if sum(other.startswith(start) for other in keys) == 1), key)


def _add_heading(desk: Desk, key: str) -> dict[str, Any]:
    """An earlier release stored none. It is kept, so that the whole conversation is read only once."""
    database = desk.database
    try:
        heading = Conversation.stored(database, key).heading
    except DeskmateError:  # A damaged one is listed too, so that it can be deleted.
        return Conversation().heading
    if not desk.policy.dry_run:
        with suppress(DeskmateError), database.transaction():
            if key in database.keys(KIND) and not database.get(HEADING, key):
                database.put(HEADING, key, heading)
    return heading


def _time(desk: Desk, key: str, heading: dict[str, Any]) -> datetime | None:
    if heading["at"]:
        return datetime.fromisoformat(heading["at"]).astimezone(desk.now.tzinfo)
    is_a_time = re.fullmatch(r"[0-9]{19}", key)  # 0.1 and 0.2 named each by its start, in nanoseconds.
    return datetime.fromtimestamp(int(key) // 10**9, desk.now.tzinfo) if is_a_time else None
