"""Starts a learner's file, in their Python: launch.py FOLDER PORTS FILE REQUEST. It stops slips, and is no sandbox.

What it finds out goes into two files in the folder above FILE's: `problems`, and `requests` for those to Gemini.
"""

import builtins
import io
import os
import runpy
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet


def main(folder: str, ports: str, file: str, request: str) -> None:
    """Run `file`. Every .env that it opens is the one here, and if `ports` lists any, it can reach only those."""
    notes = Path(file).parent.parent
    _replace_env_files(os.path.abspath(".env"))
    if ports:
        _keep_to_ports(ports.split(), notes / "problems")
    else:
        _record_requests(notes / "requests")
    if sys.platform != "win32":
        threading.Thread(target=_end_with_deskmate, args=(os.getppid(),), daemon=True).start()
    sys.argv = [file, request]
    sys.path[:0] = [os.path.dirname(file), folder]
    try:
        runpy.run_path(file, run_name="__main__")
    except EOFError:
        pass  # A chat has asked for a second request.
    except Exception as error:
        _note(notes / "problems", _crash(error, file))
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != file:  # Ours come first, and would only confuse.
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        sys.exit(1)


def _crash(error: Exception, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError) and error.filename == file:
        lines.append(error.lineno)
    where = f" at line {lines[-1]} of {os.path.basename(file)}" if lines else ""
    if isinstance(error, ImportError):
        advice = "Check the name, or install what is missing."
    elif isinstance(error, SyntaxError | NameError):
        advice = "Check how it is written."
    else:
        advice = "Mend that, or catch the error and return it to the model."
    return f"It crashed{where}. {advice} {type(error).__name__}: {error}"


def _note(path: Path, text: str) -> None:
    with suppress(OSError), path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(text.replace("\n", " ").replace("\r", " ") + "\n")


def _replace_env_files(ours: str) -> None:
    real_open = io.open

    def open_ours(file: Any, mode: str = "r", *rest: Any, **options: Any) -> Any:
        name = os.path.basename(os.fsdecode(file)) if isinstance(file, str | bytes | os.PathLike) else ""
        is_settings = name.startswith(".env") or name.endswith(".env")
        return real_open(ours if is_settings else file, mode, *rest, **options)

    builtins.open = io.open = open_ours


def _keep_to_ports(ports: list[str], problems: Path) -> None:
    own: WeakSet[socket.socket] = WeakSet()  # On Windows, asyncio connects to a socket of its own.

    def guard(event: str, details: tuple[Any, ...]) -> None:
        if event == "socket.bind" and isinstance(details[0], socket.socket):
            own.add(details[0])
        elif event == "socket.getaddrinfo":
            allow(*details[:2])
        # asyncio connects to an address in figures without looking it up.
        elif event == "socket.connect" and isinstance(details[1], tuple) and not is_own(details[1]):
            allow(*details[1][:2])

    def is_own(address: object) -> bool:
        return any(each.fileno() >= 0 and each.getsockname() == address for each in own)

    def allow(host: str | bytes | None, port: object) -> None:
        name = host.decode() if isinstance(host, bytes) else host
        if name != "127.0.0.1" or str(port) not in ports:
            advice = "Take the server's address from API_BASE_URL, and Gemini's from GOOGLE_GEMINI_BASE_URL if set."
            _note(problems, f"Stopped a request to {name}:{port}. {advice}")
            raise ConnectionRefusedError("Only the practice servers can be reached.")

    sys.addaudithook(guard)
    if sys.platform == "win32":  # There asyncio connects in a way that no audit hook hears of.
        from asyncio.windows_events import IocpProactor

        connect = IocpProactor.connect

        def guarded(proactor: IocpProactor, connection: socket.socket, address: Any) -> Any:
            allow(*address[:2])
            return connect(proactor, connection, address)

        setattr(IocpProactor, "connect", guarded)  # noqa: B010


def _record_requests(path: Path) -> None:
    """Keep the body of each request that the SDK makes of the model. The key is in a header, and is not kept."""
    try:
        from httpx2 import Request
    except ImportError:
        return
    make = Request.__init__

    def make_and_record(request: Request, *arguments: Any, **options: Any) -> None:
        make(request, *arguments, **options)
        if "generatecontent" in request.url.path.lower():
            with suppress(RuntimeError):  # A body that is streamed cannot be read twice.
                _note(path, request.content.decode(errors="replace"))

    Request.__init__ = make_and_record  # type: ignore[method-assign, assignment]


def _end_with_deskmate(parent: int) -> None:
    """This process has a session of its own, so a terminal that is closed would not end it."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
