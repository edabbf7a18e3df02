"""Finds the desk that a tool is running at, also from a thread that the tool started."""

import threading
from collections.abc import Iterator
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
    """

    def __init__(self) -> None:
        self._value: ContextVar[T | None] = ContextVar("current", default=None)
        self._shared: list[tuple[T, list[threading.Thread]]] = []
        """Each value that is being shared, with the threads that were there before."""
        self._left_running: WeakKeyDictionary[threading.Thread, T] = WeakKeyDictionary()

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
                self._left_running.update({thread: value for thread in threading.enumerate() if thread not in entry[1]})
                self._shared.remove(entry)

    def get(self) -> T | None:
        """Return the current value. Raise rather than guess between two."""
        thread, own = threading.current_thread(), self._value.get()
        if own is not None or thread is threading.main_thread():
            return own
        shared = list(self._shared)
        started_it = {value for value, earlier in shared if thread not in earlier}
        candidates = started_it or {value for value, _ in shared}  # An older thread may belong to a tool's pool.
        if len(candidates) > 1:
            raise DeskmateError(
                "Not done: several turns are running, and it is unclear which one this thread works for. "
                "Start it with `target=contextvars.copy_context().run`."
            )
        return candidates.pop() if candidates else self._left_running.get(thread)
