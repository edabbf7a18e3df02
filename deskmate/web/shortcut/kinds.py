"""What an application's icon is on each system. Each kind quotes a command in its own way.

The library pyshortcuts would write these, but it quotes no paths, and a course folder's name often has a space.
"""

import os
import plistlib
import re
import shlex
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from deskmate.storage import private_folder, write_private
from deskmate.web.shortcut import picture

ABOUT = "Your deadlines, study plan and course files"


class Shortcut(ABC):
    """Deskmate's entry in a folder of applications."""

    name: ClassVar[str]

    def __init__(self, applications: Path) -> None:
        self.path = applications / self.name

    @property
    def command_file(self) -> Path:
        """The file that holds the command."""
        return self.path

    @abstractmethod
    def write(self, command: list[str], home: Path) -> None:
        """Make an entry that runs a command with no window."""


class DesktopEntry(Shortcut):
    """Linux: a file as in freedesktop.org's Desktop Entry Specification."""

    name = "deskmate.desktop"

    def write(self, command: list[str], home: Path) -> None:
        # GNOME finds no program that has a % in its path, and the shell does.
        words = ["/bin/sh", "-c", 'exec "$@"', "sh", *command]
        quoted = ['"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%") + '"' for word in words]
        entry = {
            "Type": "Application",
            "Name": "Deskmate",
            "Comment": ABOUT,
            "Icon": str(picture.SVG),
            "TryExec": command[0],  # The icon hides once Deskmate is uninstalled.
            "Exec": " ".join(quoted),
            "Terminal": "false",
            "Categories": "Education;",
        }
        escapes = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
        lines = "".join(f"{key}={value.translate(escapes)}\n" for key, value in entry.items())
        write_private(self.path, os.fsencode(f"[Desktop Entry]\n{lines}"))


class AppBundle(Shortcut):
    """macOS: a folder with a script in it. The script ends at once, or a second click would not run it again."""

    name = "Deskmate.app"

    @property
    def command_file(self) -> Path:
        return self.path / "Contents" / "MacOS" / "Deskmate"

    def write(self, command: list[str], home: Path) -> None:
        gone = 'display alert "Deskmate was moved or uninstalled." message "Install it, and add its icon again."'
        script = (
            "#!/bin/sh\n"
            f"test -x {shlex.quote(command[0])} || exec osascript -e {shlex.quote(gone)}\n"
            f"{shlex.join(command)} >/dev/null 2>&1 &\n"
        )
        about = {
            "CFBundleName": "Deskmate",
            "CFBundleIdentifier": "local.deskmate.page",
            "CFBundlePackageType": "APPL",
            "CFBundleExecutable": self.command_file.name,
            "CFBundleIconFile": "Deskmate.icns",
            "LSUIElement": True,
            "LSArchitecturePriority": ["arm64", "x86_64"],  # A script would otherwise ask for Rosetta.
        }
        write_private(self.command_file, os.fsencode(script))
        self.command_file.chmod(0o700)
        write_private(self.path / "Contents" / "Info.plist", plistlib.dumps(about))
        write_private(self.path / "Contents" / "Resources" / "Deskmate.icns", picture.saved_as("ICNS"))


class StartMenuLink(Shortcut):
    """Windows: a link in the Start menu, which the system's own shell writes."""

    name = "Deskmate.lnk"

    def write(self, command: list[str], home: Path) -> None:
        import pythoncom
        from win32com.shell import shell

        write_private(home / "web" / "icon.ico", picture.saved_as("ICO"))
        private_folder(self.path.parent)
        pythoncom.CoInitialize()  # Each thread needs that, and the page makes each change in a new one.
        try:
            link = pythoncom.CoCreateInstance(
                shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
            )
            link.SetPath(command[0])
            link.SetArguments(subprocess.list2cmdline(command[1:]))
            link.SetDescription(ABOUT)
            link.SetIconLocation(str(home / "web" / "icon.ico"), 0)
            link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(self.path), 0)
        except pythoncom.com_error as error:
            raise OSError(0, str(error.strerror).rstrip(".")) from None
