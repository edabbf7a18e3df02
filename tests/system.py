"""Stand-ins for the system's scheduler and notifier, as programs on a PATH of their own."""

import json
import os
import shutil
import sys
from types import SimpleNamespace

import pytest

# One program under several names. It keeps what it is told in files beside itself.
STAND_IN = r"""
import json, os, sys
from pathlib import Path

here, name, words = Path(sys.argv[0]).parent, Path(sys.argv[0]).name, sys.argv[1:]
with open(here / "calls", "a") as calls:
    print(json.dumps([name, *words]), file=calls)
(here / "variables").write_text(json.dumps(dict(os.environ)))
if (here / "refuses").exists() and (here / "refuses").read_text() in words:
    sys.exit("Access denied")
if name == "crontab":
    if words == ["-"]:
        (here / "table").write_bytes(sys.stdin.buffer.read())
    elif (here / "table").exists():
        sys.stdout.buffer.write((here / "table").read_bytes())
    else:
        sys.exit("no crontab for student")
elif name in ("systemctl", "launchctl", "schtasks"):
    named = [word[word.rindex("deskmate-") :][:19] for word in words if "deskmate-" in word]
    if named:
        job = here / named[0]
        if "/Create" in words:
            job.write_bytes(Path(words[words.index("/XML") + 1]).read_bytes())
        elif "bootstrap" in words or (name == "systemctl" and "enable" in words):
            job.touch()
        elif "enable" not in words and not job.exists():
            sys.exit("No such job")
        elif {"disable", "bootout", "/Delete"} & set(words):
            job.unlink()
"""


@pytest.fixture
def system(tmp_path, monkeypatch):
    """A user's folder, and a PATH with nothing on it but what `system.has(...)` puts there."""
    if os.name == "nt":
        pytest.skip("The stand-ins are scripts, which Windows does not start by name")
    programs, user, real_path = tmp_path / "programs", tmp_path / "user", os.environ["PATH"]
    programs.mkdir()
    user.mkdir()
    os.environ.update(PATH=str(programs), HOME=str(user))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY"):
        os.environ.pop(name, None)

    def has(*names, platform="linux"):
        monkeypatch.setattr("deskmate.reminders.programs.system", lambda: platform)
        for name in names:
            (programs / name).write_text(f"#!{sys.executable} -IS\n{STAND_IN}")
            (programs / name).chmod(0o755)

    def calls(name):
        lines = (programs / "calls").read_text().splitlines() if (programs / "calls").exists() else []
        return [words for program, *words in map(json.loads, lines) if program == name]

    return SimpleNamespace(
        has=has,
        calls=calls,
        programs=programs,
        user=user,
        refuses=(programs / "refuses").write_text,
        jobs=lambda: sorted(programs.glob("deskmate-*")),
        files=lambda: sorted(path for path in user.rglob("*") if not path.is_dir()),
        real=lambda name: shutil.which(name, path=real_path) or pytest.skip(f"This test needs {name}"),
    )
