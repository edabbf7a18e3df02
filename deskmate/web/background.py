"""Syncs while the page is being served. No screen waits for it: the pulse tells them when to draw again."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from deskmate.sync.run import sync_if_due
from deskmate.web.site import Site

GLANCE_SECONDS = 300.0


@contextmanager
def syncing(site: Site) -> Iterator[None]:
    """During this block, a thread does what is due: at once, and then every few minutes."""
    stopped = threading.Event()

    def keep_up() -> None:
        while not stopped.is_set():
            try:
                sync_if_due(site.assistant().desk("sync"))
            except Exception:  # Whatever it was, the next try may work.
                logging.getLogger(__name__).exception("A sync failed")
            stopped.wait(GLANCE_SECONDS)

    threading.Thread(target=keep_up, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
