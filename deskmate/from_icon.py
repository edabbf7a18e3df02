"""What the icon starts: `web`, with no terminal. So a failure is shown in the browser, even that of an import."""

import html
import io
import json
import os
import sys
import tempfile
import traceback
import webbrowser
from contextlib import suppress
from pathlib import Path

from deskmate.storage import folder_for_a_browser

_FAILED = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Deskmate did not start</title>
<h1>Deskmate did not start</h1><pre style="white-space: pre-wrap">{reason}</pre>
<p>Mend that, and click the icon again. If you have moved Deskmate or a file of yours, open a terminal and run
<code>deskmate web --shortcut</code>. If that does not help, <code>deskmate doctor</code> says what is wrong.</p>"""


def run(home: str, folder: str, env_files: list[str], options: list[str]) -> int:
    """Open the page as it was set up when the icon was made, and return the exit status."""
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = said = io.StringIO()
    os.environ["DESKMATE_HOME"] = home
    os.chdir(folder if os.path.isdir(folder) else Path.home())  # From there no folder is open, and Set-up asks for one.
    try:
        from deskmate.cli import main
        from deskmate.settings import use_env_file

        for file in reversed(env_files):
            use_env_file(Path(file))
        sys.argv = ["deskmate", "web", "--from-icon", *_less_lost_folders(options)]
        status = main()
    except Exception as error:
        status = 1
        said.writelines(traceback.format_exception_only(error))
    if status:
        _show(said.getvalue().strip()[-2000:])
    return status


def _less_lost_folders(options: list[str]) -> list[str]:
    """The page must open without a folder that was renamed, since it is where another is named."""
    pairs = zip(options[::2], options[1::2], strict=True)
    return [word for name, value in pairs if name != "--workspace" or os.path.isdir(value) for word in (name, value)]


def _show(reason: str) -> None:
    with suppress(OSError):
        folder = folder_for_a_browser(Path(tempfile.gettempdir()))  # Deskmate's home may be what is wrong.
        with tempfile.NamedTemporaryFile(dir=folder, prefix="deskmate-", suffix=".html", delete=False) as file:
            file.write(_FAILED.format(reason=html.escape(reason)).encode(errors="replace"))
        if webbrowser.open(Path(file.name).as_uri()):
            return
    from deskmate.reminders import desktop

    desktop.show("Deskmate did not start", reason)


if __name__ == "__main__":
    sys.exit(run(**json.loads(sys.argv[1])))
