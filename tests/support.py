"""Helpers that several test files share."""

import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import uvicorn

ROOT = Path(__file__).resolve().parent.parent
BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 12, 25, 10, 0, tzinfo=BERLIN)  # A Friday.
KILLED = 1 if sys.platform == "win32" else -9  # The exit status after Popen.kill().
PASSWORD = "correct-horse-9"
SECRET = "a-test-secret-that-is-long-enough-to-sign"


def _symlinks_work():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to("target")
        return Path(folder, "link").is_symlink()
    return False


SYMLINKS_WORK = _symlinks_work()
needs_symlinks = pytest.mark.skipif(not SYMLINKS_WORK, reason="symlinks need a privilege on Windows, and Wine has none")


@contextmanager
def serving(app):
    """Run an ASGI application on a free loopback port, and yield its address."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", log_config=None, ws="none"))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
        listener.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition):
    """Poll until `condition()` is true. The minute is only there so that a failure ends."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def command(*arguments):
    """Return the command line that runs Deskmate without the checkout's own .env."""
    start = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from deskmate.cli import main; sys.exit(main())"
    return [sys.executable, "-P", "-c", start, *map(str, arguments)]


# Windows cannot send Ctrl-C to one process, so this presses it from within, when a file appears.
_KEYBOARD = """
import ctypes, os, signal, sys, threading, time
def press():
    while not os.path.exists("../ctrl-c"):
        time.sleep(0.05)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        ctypes.windll.kernel32.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
    else:
        os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=press, daemon=True).start()
"""


def interruptible(*arguments):
    """Start Deskmate for `press_ctrl_c`, with all that it prints in `stdout`."""
    *python, start = command()
    own_console = {"creationflags": subprocess.CREATE_NO_WINDOW} if sys.platform == "win32" else {}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([*python, _KEYBOARD + start, *arguments], encoding="utf-8", **pipes, **own_console)


def press_ctrl_c():
    Path("../ctrl-c").touch()  # Beside the workspace, in the test's own folder.


def run(line, **options):
    """Run a process with no terminal."""
    options = {"input": "", "encoding": "utf-8", **options}
    return subprocess.run(line, capture_output=True, timeout=180, **options)


def plant(folder, files):
    """Write {path: text or bytes}. None makes a folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).mkdir(exist_ok=True)
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(folder):
    """Read back what `plant` takes, with None for an empty folder."""
    paths = sorted(path for path in folder.rglob("*") if not path.is_dir() or not any(path.iterdir()))
    return {
        path.relative_to(folder).as_posix(): None
        if path.is_dir()
        else path.read_bytes().decode(errors="surrogateescape")
        for path in paths
    }


def pdf(*pages):
    """Return a PDF with these texts, one a page."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for text in pages:
        lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
        stream = f"BT /F1 10 Tf 12 TL 40 800 Td {lines}ET".encode()
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>"
            % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    return data + b"xref\n0 %d\n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        table,
        size,
        len(data),
    )


def calendar(*events, kind="VEVENT"):
    """Return an iCalendar file. Each event is its lines, joined by "|"."""
    lines = [line for event in events for line in (f"BEGIN:{kind}", *event.split("|"), f"END:{kind}")]
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Test//EN", *lines, "END:VCALENDAR", ""])
