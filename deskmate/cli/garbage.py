"""Keeps Python's garbage collector from slowing a short run.

Imports make a great many objects and no garbage. Searching them for it, and taking them apart at the exit, would
take a quarter of a turn.
"""

import atexit
import gc
import io
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import GeneratorType

_NOTHING_TO_SAVE = ("google.genai.", "filelock.", "asyncio.", "importlib.", "socket.", "ssl.", "subprocess.")
"""Packages whose objects, as they go, only give back what the end of a process gives back anyway."""

_may_skip = threading.Event()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Collect nothing during a block of imports."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def collect_less_often() -> None:
    """Search for garbage only after many new objects, from now on.

    It suits only a run that ends soon. A server would keep the bodies of many refused requests in memory.
    """
    gc.set_threshold(50_000)


def skip_a_needless_last_collection() -> None:
    """Leave the objects as they are at the exit, unless one has work left, such as a file that a tool left open.

    Nothing else about the exit changes: threads are waited for, and `atexit` hooks run.
    """
    _may_skip.set()


def _after_every_hook(action: Callable[[], None]) -> object:
    """Run `action` when the last `atexit` hook has run, since a hook can leave a file open too. Keep the result.

    No hook can ask to be the last. But Python lets go of them once all have run, and a weak reference notices that.
    """
    empty_hook = atexit.register(lambda: None)
    return weakref.ref(empty_hook, lambda _: action())


def _skip_if_safe() -> None:
    if _may_skip.is_set() and not any(map(_has_work_left, _objects_with_a_finalizer())):
        gc.freeze()


def _objects_with_a_finalizer() -> list[object]:
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    return [each for each in objects if type(each) in kinds]


def _has_work_left(thing: object) -> bool:
    """When in doubt, it has."""
    if isinstance(thing, GeneratorType):  # One that has not ended may be waiting inside a `with` or a `try`.
        return thing.gi_frame is not None and _may_save(thing.gi_frame.f_globals.get("__name__"))
    if not isinstance(thing, io.IOBase):
        return _may_save(type(thing).__module__)
    if type(thing) in (io.BytesIO, io.StringIO):
        return False
    try:
        return not thing.closed and thing.writable() and not _is_flushed_anyway(thing)
    except (OSError, ValueError):
        return True


def _is_flushed_anyway(stream: io.IOBase) -> bool:
    """Python flushes its own standard streams, each a text layer over a buffer over a raw file."""
    for text in (sys.stdout, sys.stderr):
        buffer = getattr(text, "buffer", None)
        if stream in (text, buffer, getattr(buffer, "raw", None)):
            return True
    return False


def _may_save(module: str | None) -> bool:
    return not f"{module}.".startswith(_NOTHING_TO_SAVE)


_watch = _after_every_hook(_skip_if_safe)
