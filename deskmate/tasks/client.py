"""Tasks on the server, as Python values."""

from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo
from typing import Any

import requests

from deskmate.advice import Advice
from deskmate.errors import ServerError
from deskmate.settings import Settings
from deskmate.tasks.connection import USE_THE_BUILT_IN, Connection, not_json, outcome_unknown
from deskmate.tasks.task import Task

_PAGE = 5_000
_IDS_PER_REQUEST = 400


class TaskClient:
    """Reads and writes one user's tasks. Deadlines come back in `zone`, and `on_read` sees each page that is read."""

    def __init__(
        self, settings: Settings, zone: tzinfo | None, on_read: Callable[[list[Task]], None] = lambda _: None
    ) -> None:
        self.connection = Connection(settings)
        self._on_read = on_read
        self._zone = zone
        self._changed: list[Task] = []

    @property
    def is_bare(self) -> bool:
        """Whether this is a user's own minimal server, which can only add."""
        return not self.connection.login().full_server

    def require_full_server(self) -> None:
        """Explain what a bare server cannot do."""
        if self.is_bare and not self.connection.login(fresh=True).full_server:  # It may have been replaced since.
            raise ServerError(
                f"The server at {self.connection.name} is not Deskmate's, so tasks can only be added to it.",
                None,
                USE_THE_BUILT_IN,
                Advice("command", "For one that can list, change and plan them", "serve"),
            )

    def page(self, limit: int, offset: int = 0, **filters: Any) -> tuple[list[Task], int]:
        """Return some of the matching tasks, and how many there are. docs/server.md lists the filters."""
        self.require_full_server()
        response = self.connection.request("GET", "/tasks", params={"limit": limit, "offset": offset, **filters})
        tasks = self._tasks(response)
        self._on_read(tasks)
        return tasks, int(response.headers.get("X-Total-Count", 0))

    def all(self, **filters: Any) -> list[Task]:
        """Return every matching task."""
        tasks, total = self.page(_PAGE, **filters)
        for offset in range(_PAGE, total, _PAGE):
            tasks += self.page(_PAGE, offset, **filters)[0]
        return tasks

    def by_id(self, ids: Iterable[int], **filters: Any) -> dict[int, Task]:
        """Return those of the tasks that exist."""
        wanted = sorted({number for number in ids if 0 < number < 2**31})
        chunks = (wanted[start : start + _IDS_PER_REQUEST] for start in range(0, len(wanted), _IDS_PER_REQUEST))
        return {task.id: task for chunk in chunks for task in self.all(id=chunk, **filters)}

    def write(self, changes: Sequence[dict[str, Any]], key: str, newest: int | None = None) -> list[Task]:
        """Make all the changes or none, and return each task as it is afterwards. docs/server.md explains `newest`."""
        if len(changes) == 1 and changes[0]["op"] == "create" and newest is None:
            response = self.connection.request("POST", "/tasks", key=key, json=changes[0]["task"])
        else:
            batch = {"changes": changes}
            response = self.connection.request("POST", "/tasks/batch", key=key, json=batch, params={"newest": newest})
        try:
            tasks = self._tasks(response)
        except ServerError as error:
            raise outcome_unknown(error) from None
        self._changed += tasks
        return tasks

    def take_changed(self) -> list[Task]:
        """Return the tasks that this client has written since it was last asked."""
        changed, self._changed = self._changed, []
        return changed

    def settle(self, key: str) -> list[Task]:
        """Return what the write with this key stored. If it has not arrived, make sure that it never will."""
        return self._tasks(self.connection.request("POST", "/writes/settle", json={"key": key}))

    def _tasks(self, response: requests.Response) -> list[Task]:
        try:
            reply = response.json()
            return [Task.from_json(data, self._zone) for data in (reply if isinstance(reply, list) else [reply])]
        except (ValueError, TypeError, AttributeError):
            raise not_json(response) from None
