"""Searches the user's folders."""

from deskmate.actions.reading import existing
from deskmate.desk import Desk
from deskmate.workspace.search import Findings, search


def find(desk: Desk, query: str, path: str = "") -> Findings:
    """Search one folder or file, or with no path all the folders."""
    workspace = desk.workspace()
    places = [existing(desk, workspace, path or ".").resolve(), *([] if path else workspace.roots[1:])]

    def progress(done: int, total: int) -> None:
        desk.output.progress(done, total)
        desk.output.stop_if_cancelled()

    return search(workspace, desk.settings.home, places, query, progress)
