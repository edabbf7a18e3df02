"""Finds the desk that a tool is running at, also from a thread that the tool started."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from deskmate.errors import DeskmateError

T = TypeVar("T")


class Current(Generic[T]):
    """A context variable that threads can share.

    A new thread starts with an empty context. Left at that, a tool's worker thread would get a desk of its own,
    and store tasks in the middle of a dry run. Python does not record who started a thread, so we go by when.
    Where that leaves a doubt that matters, the call is refused.
    """

    def __init__(self, forbids_changes: Callable[[T], bool]) -> None:
        self._forbids_changes = forbids_changes
        self._value: ContextVar[T | None] = ContextVar("current", default=None)
        self._shared: list[tuple[T, list[threading.Thread]]] = []
        """Each value that is being shared, with the threads that were there before."""
        self._origins: WeakKeyDictionary[threading.Thread, T] = WeakKeyDictionary()
        """For each thread that has outlived the block in which it started, that block's value."""

    @contextmanager
    def set(self, value: T, *, share: bool = False) -> Iterator[None]:
        """Make `value` current in this block and, with `share`, for threads that have no value of their own."""
        token, entry = self._value.set(value), (value, threading.enumerate())
        if share:
            self._shared.append(entry)
        try:
            yield
        finally:
            self._value.reset(token)
            if share:
                self._origins.update({thread: value for thread in threading.enumerate() if thread not in entry[1]})
                self._shared.remove(entry)

    def get(self) -> T | None:
        """Return the current value. Raise rather than guess between two."""
        thread, own = threading.current_thread(), self._value.get()
        if own is not None or thread is threading.main_thread():
            return own
        shared = {value: earlier for value, earlier in list(self._shared)}
        started_it = [value for value, earlier in shared.items() if thread not in earlier]
        if len(started_it) == 1:
            return started_it[0]
        origin = self._origins.get(thread)
        if origin is not None and len(shared) == 1:  # A tool's pool, which goes on from turn to turn.
            (value,) = shared
            if self._forbids_changes(value) or not self._forbids_changes(origin):
                return value
        involved = [*shared, origin] if origin is not None else list(shared)
        if started_it or any(map(self._forbids_changes, involved)):
            raise DeskmateError(
                "Not done: it is unclear which turn this thread works for. "
                "Give it its work through `contextvars.copy_context().run`."
            )
        return None
