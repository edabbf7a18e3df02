"""Serves the page on loopback, once for each home, and syncs meanwhile."""

import html
import logging
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from filelock import FileLock, Timeout

from deskmate.errors import DeskmateError
from deskmate.storage import folder_for_a_browser, private_folder, read_json, remove_private, write_json, write_private
from deskmate.sync import sync_if_due
from deskmate.web.application import create_app
from deskmate.web.life import Life
from deskmate.web.site import Site

GLANCE_SECONDS = 300.0
PATIENCE_SECONDS = 30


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

    _in_the_background(keep_up)
    try:
        yield
    finally:
        stopped.set()


def serve(site: Site, port: int, announce: Callable[[str], object] | None, *, browser: bool) -> bool:
    """Serve until Ctrl-C or Quit. If the page is being served already, only open that, and return False.

    Without `announce` there is no terminal. Then it also ends when long unused, or if no browser opens.
    """
    folder = private_folder(site.load_settings().home / "web")
    record, lock = folder / "running.json", FileLock(folder / "lock", mode=0o600)
    redirect = folder_for_a_browser(folder) / "open-deskmate.html"

    def open_it(address: str) -> None:
        if announce:
            announce(address)
        if browser and not _open_in_a_browser(address, redirect) and not announce:
            site.life.fail_unless_used(
                "No browser could be opened. Choose a default browser in your system's settings."
            )

    if running := _lock_or_find(lock, record):
        open_it(running)
    else:
        try:
            with _listen(port) as listener, syncing(site):
                address = f"http://127.0.0.1:{listener.getsockname()[1]}{site.base}/"
                app = create_app(site)
                write_json(record, {"address": address})
                _in_the_background(open_it, address)  # A browser in the terminal would not return.
                if not announce:
                    _in_the_background(site.life.end_when_unused, site.is_working)
                _run(app, listener, site.life, record)
        finally:
            remove_private(record)
            remove_private(redirect)
            lock.release()
    if site.life.failure:
        raise DeskmateError(site.life.failure)
    return not running


def _lock_or_find(lock: FileLock, record: Path) -> str | None:
    """Take the lock, or return the address of the page that has it. Wait for one that is starting or stopping."""
    for _ in range(PATIENCE_SECONDS):
        with suppress(Timeout):
            lock.acquire(timeout=1)
            remove_private(record)  # A crash may have left it.
            return None
        if address := read_json(record, address=str).get("address"):
            return str(address)
    raise DeskmateError("The page is just starting or stopping. Try again.")


def _run(app: FastAPI, listener: socket.socket, life: Life, record: Path) -> None:
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=2))

    def stop_at_the_end() -> None:
        life.over.wait()
        remove_private(record)  # From now on a click starts a new one.
        server.should_exit = True

    _in_the_background(stop_at_the_end)
    server.run([listener])


def _in_the_background(work: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DeskmateError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _open_in_a_browser(address: str, redirect: Path) -> bool:
    """Go through a private file, because other users can read a browser's command line."""
    target = html.escape(address)
    text = f'<!doctype html><meta http-equiv="refresh" content="0;url={target}"><a href="{target}">Open Deskmate</a>'
    write_private(redirect, text.encode())
    return webbrowser.open(redirect.as_uri())
