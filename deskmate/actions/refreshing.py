"""Reads all the saved feeds and calendars again. One that fails holds up no other."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from deskmate.actions import feed_health, feeds, saved_week, timetables
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.text import count


@dataclass
class Refreshed:
    """What came of it."""

    read: int = 0
    """How many feeds and calendars were read."""
    reports: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def refresh_all(desk: Desk, *, as_import: bool = False) -> Refreshed:
    """Bring in what has changed. Receipts and notes are shown; the problems are the caller's to report.

    A bare `import` reads only addresses, and reports on each in full as it goes, also if it failed or is unchanged.
    """
    result = Refreshed()

    @contextmanager
    def trying(comfort: str = "") -> Iterator[None]:
        try:
            yield
        except (DeskmateError, OSError) as error:
            result.problems.append(f"{error} {comfort}".strip())
            if as_import:
                desk.report("failed", result.problems[-1:])

    def take(source: str, read: Callable[[], str], store: Callable[[Desk, str, str], str], comfort: str = "") -> None:
        with trying(comfort), feed_health.watching(desk, source):
            result.reports.append(store(desk, source, read()))
            result.read += 1

    addresses: list[str] = []
    calendars: list[timetables.Calendar] = []
    with trying():
        addresses = feeds.saved_feeds(desk)
    with trying():
        calendars = saved_week.load(desk)["calendars"]
    downloads = _download(desk, {*addresses, *(each["address"] for each in calendars if each["address"])})
    for address in addresses:
        take(address, downloads[address].result, partial(_import, brief=not as_import))
    for calendar in calendars:
        address, path = calendar["address"], calendar["path"]
        renew = partial(_renew_and_say, name=calendar["name"]) if as_import else timetables.renew
        if address:
            take(address, downloads[address].result, renew, timetables.KEEPS_ITS_COPY)
        elif path and not as_import and os.path.isfile(path):  # A download is often deleted once it has been added.
            take(path, partial(_read_file, desk, path), renew, timetables.KEEPS_ITS_COPY)
    return result


def refresh_on_request(desk: Desk) -> str:
    """Refresh for a model, which is told hosts and never addresses."""
    desk.means("feeds")
    receipts_before = len(desk.receipts)
    result = refresh_all(desk)
    if not result.read and not result.problems:
        command = f"{desk.settings.program} import ADDRESS"
        raise InvalidInput(f"No feed is saved. Give a file's path, or save one in a terminal: `{command}`.")
    lines = [report for report in result.reports if report]
    if result.read and len(desk.receipts) == receipts_before:
        lines.append(nothing_new(result))
    if result.problems:
        raise DeskmateError("\n".join([*result.problems, *lines]))
    return "\n".join(lines)


def nothing_new(result: Refreshed) -> str:
    """Say that what was read had not changed."""
    return f"Nothing new in {count(result.read, 'calendar')}."


def _import(desk: Desk, address: str, text: str, brief: bool) -> str:
    is_still_saved = address in feeds.saved_feeds(desk)  # The user may have removed it during the download.
    return feeds.import_text(desk, address, text, brief=brief) if is_still_saved else ""


def _renew_and_say(desk: Desk, address: str, text: str, name: str) -> str:
    receipt = timetables.renew(desk, address, text)
    if not receipt:
        desk.output.note(f"The classes in {name} have not changed.")
    return receipt


def _read_file(desk: Desk, path: str) -> str:
    return str(timetables.read_timetable(desk, Path(path))["calendar"])


def _download(desk: Desk, addresses: set[str]) -> dict[str, Future[str]]:
    """Fetch all at once, so that with no network the wait is that for one. Ctrl-C need not wait for the threads."""
    downloads: dict[str, Future[str]] = {address: Future() for address in addresses}

    def fetch(address: str) -> None:
        try:
            downloads[address].set_result(feeds.download_calendar(address))
        except Exception as error:
            downloads[address].set_exception(error)

    for address in addresses:
        threading.Thread(target=fetch, args=[address], daemon=True).start()
    if addresses:
        desk.output.wait_for(f"Fetching {count(len(addresses), 'calendar')}", lambda: wait(downloads.values()))
    return downloads
