"""Runs a copy of a learner's agent, with the settings that it is given and no others."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MAX_OUTPUT = 200_000
MAX_FILE = 1_000_000

_PASSED_ON = ("PATH", "SYSTEMROOT", "WINDIR", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "LD_LIBRARY_PATH")
_HOMES = ("HOME", "USERPROFILE", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")
_COPIED = (".py", ".md", ".txt", ".toml")


@dataclass(frozen=True)
class Run:
    """How a run ended. The status is None if it had to be stopped."""

    status: int | None
    output: str


def run_agent(file: Path, request: str, settings: dict[str, str], seconds: float, ports: Sequence[int] = ()) -> Run:
    """Give the request as an argument and on standard input, and the settings in the environment and in .env."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        home, folder = Path(temporary), Path(temporary, "agent")
        folder.mkdir()
        neighbours = [path for path in file.parent.iterdir() if path.suffix in _COPIED and path.is_file()]
        for path in [file, *(path for path in neighbours[:200] if path.stat().st_size <= MAX_FILE)]:
            shutil.copyfile(path, folder / path.name)
        escaped = {name: value.replace("\\", "\\\\").replace("'", "\\'") for name, value in settings.items()}
        (folder / ".env").write_text("".join(f"{name}='{value}'\n" for name, value in escaped.items()), "utf-8")
        (home / "input").write_text(f"{request}\n", "utf-8")
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= dict.fromkeys(_HOMES, temporary) | settings
        if site := sys.modules.get("site"):  # Libraries from `pip install --user` lie in the real home.
            environment["PYTHONUSERBASE"] = site.getuserbase()
        command = [_python(file), "-P", "-u", "-X", "utf8", str(Path(__file__).with_name("launch.py"))]
        command += [str(file.absolute().parent), " ".join(map(str, ports)), str(folder / file.name), request]
        log = home / "output"
        with (home / "input").open("rb") as stdin, log.open("wb") as stdout:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdin=stdin, stdout=stdout, stderr=stdout)
            status = _wait(process, log, time.monotonic() + seconds)
        with log.open(encoding="utf-8", errors="replace") as text:
            return Run(status, text.read(MAX_OUTPUT).replace(f"{folder}{os.sep}", ""))


def _wait(process: subprocess.Popen[bytes], log: Path, deadline: float) -> int | None:
    try:
        while process.poll() is None and time.monotonic() < deadline and log.stat().st_size <= MAX_OUTPUT:
            time.sleep(0.05)
        return process.poll()
    finally:
        process.kill()
        process.wait()


def _python(file: Path) -> str:
    """Return the Python of a .venv beside the file or one folder up, or else the one that runs Deskmate."""
    names = (".venv/bin/python", ".venv/Scripts/python.exe")
    found = (folder / name for folder in file.absolute().parents[:2] for name in names)
    return str(next((path for path in found if path.is_file()), sys.executable))
