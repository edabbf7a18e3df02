"""Settings of the whole Python process: its output streams and its garbage collector."""

import atexit
import codecs
import gc
import io
import sys

_PLAIN_SIGNS = str.maketrans("✓✗○█░─⋮·−", "+xo#.-:--") | {ord("→"): "->", ord("←"): "<-"}


def never_fail_to_print() -> None:
    """Where the output's encoding lacks a character, as in a Windows pipe, print a plain one instead."""

    def stand_in(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        plain = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
        return plain.encode("ascii", "replace").decode(), error.end

    codecs.register_error("deskmate", stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="deskmate")


def collect_garbage_less_often() -> None:
    """Importing an SDK makes a great many objects and no garbage, so frequent searches only cost time."""
    gc.set_threshold(50_000)


def skip_the_last_collection() -> None:
    """Exit without taking the SDK's objects apart, which is a fifth of a short run.

    Only for when none of a user's code was loaded: that collection also flushes any file left open.
    """
    atexit.register(gc.freeze)
