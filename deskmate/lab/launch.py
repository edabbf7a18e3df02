"""Starts a learner's file, in their Python: launch.py FOLDER PORTS FILE REQUEST. It stops slips, and is no sandbox."""

import builtins
import io
import os
import runpy
import sys
from contextlib import suppress
from typing import Any


def main(folder: str, ports: str, file: str, request: str) -> None:
    """Run `file`. Every .env that it opens is the one here, and if `ports` lists any, it can reach only those."""
    real_open, settings = io.open, os.path.abspath(".env")

    def open_ours(file: Any, mode: str = "r", *rest: Any, **options: Any) -> Any:
        name = os.path.basename(os.fsdecode(file)) if isinstance(file, str | bytes | os.PathLike) else ""
        is_settings = name.startswith(".env") or name.endswith(".env")
        return real_open(settings if is_settings else file, mode, *rest, **options)

    def keep_to_ports(event: str, details: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo" and (details[0] != "127.0.0.1" or str(details[1]) not in ports.split()):
            print(f"[check] Stopped a request to {details[0]}:{details[1]}. Read API_BASE_URL from the environment.")
            raise ConnectionRefusedError("Only the practice servers can be reached.")

    builtins.open = io.open = open_ours
    if ports:
        sys.addaudithook(keep_to_ports)
    sys.argv = [file, request]
    sys.path[:0] = [os.path.dirname(file), folder]
    with suppress(EOFError):  # A chat has asked for a second request.
        runpy.run_path(file, run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
