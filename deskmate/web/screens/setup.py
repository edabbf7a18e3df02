"""The screen Set-up. Of a feed's address only the host is ever shown, and of a key nothing."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from fastapi import APIRouter, Response

from deskmate import backups, memory
from deskmate.advice import Advice
from deskmate.agent.models import GEMINI_TERMS, is_set_up
from deskmate.desk import Desk
from deskmate.errors import InvalidInput, SettingsError
from deskmate.exports.writing import stop_keeping_current
from deskmate.files import allowing
from deskmate.files.outside import ALWAYS_ALLOWED
from deskmate.imports import feed_health, feeds
from deskmate.imports.found import origin_of
from deskmate.imports.matching import origin
from deskmate.language.lengths import parse_hours
from deskmate.planning import saved_week, schedule
from deskmate.planning.busy import change_busy
from deskmate.setting_up import FOLDERS, KEY, save_folders, save_key
from deskmate.storage import private_folder
from deskmate.sync import refresh_all
from deskmate.text import count, first
from deskmate.web import shortcut
from deskmate.web.advice import steps_behind
from deskmate.web.page import Page, ThePage, uploads
from deskmate.web.screens import preview

router = APIRouter()


class Saved(NamedTuple):
    """A feed or a timetable, as its row shows it."""

    id: str
    name: str
    can_refresh: bool
    problem: str


@router.get("/setup")
def screen(page: ThePage) -> Response:
    """Show the steps, and which are done."""

    def gather(desk: Desk) -> dict[str, Any]:
        saved = saved_week.load(desk)
        return {
            "tasks": desk.client.page(1)[1],
            "waiting": [preview.name for preview in page.site.lists.previews()],
            "feeds": _feeds(desk),
            "has_times": "week" in saved,
            "availability": schedule.current_availability(desk),
            "most_days_early": schedule.MAX_DAYS_EARLY,
            "timetables": [_timetable(desk, each) for each in saved["calendars"]],
            "folder": desk.settings.get(FOLDERS),
            "open_folders": _open_folders(desk),
            "allowed": desk.database.keys(ALWAYS_ALLOWED),
            "has_key": is_set_up("gemini", desk.settings),
            "terms": GEMINI_TERMS,
            "has_icon": shortcut.is_there(),
            "facts": memory.facts(desk),
            "memory_size": memory.MAX_MEMORY,
            "copies": backups.kept_copies(desk),
        }

    return page.show("setup.html", gather)


@router.get("/setup/settings")
def other_settings(page: ThePage) -> Response:
    """Say where they are, and what a message advised. A wrong setting may keep every other screen from showing."""
    steps = steps_behind(page.text("steps"))
    try:
        settings = page.site.load_settings()
    except SettingsError as error:
        return page.render("settings.html", steps=list(map(str, error.advice)), problem=error.problem)
    servers = str(settings.home / "mcp.json")
    return page.render("settings.html", steps=steps, problem="", file=settings.file, servers=servers)


@router.post("/setup/refresh")
def refresh(page: ThePage) -> Response:
    """Fetch the saved feeds and timetables again."""
    return page.change("import (feeds)", lambda desk: not refresh_all(desk, as_import=True).problems)


@router.post("/setup/forget")
def forget_feed(page: ThePage) -> Response:
    """Stop refreshing a feed."""
    feed = page.text("feed")
    return page.change("forget a feed", lambda desk: feeds.forget_feed(desk, feed))


@router.post("/setup/calendar-file/stop")
def stop_calendar_file(page: ThePage) -> Response:
    """Stop keeping an exported calendar current."""
    return page.change("stop keeping the calendar file current", stop_keeping_current)


@router.post("/setup/times")
def save_times(page: ThePage) -> Response:
    """Save the study times and the limits."""
    times, most, early = page.text("times"), page.text("most"), page.text("early")
    if "://" in times + most:  # An error would quote it.
        raise InvalidInput("That is an address. Paste it under Timetable.")
    if early not in map(str, range(schedule.MAX_DAYS_EARLY + 1)):
        raise InvalidInput(f"Choose from 0 to {schedule.MAX_DAYS_EARLY} days early.")
    try:
        max_hours = 0 if most.lower() in ("", "none") else parse_hours(most)
    except InvalidInput:
        raise InvalidInput("The daily limit is unclear. Give hours, such as 4, or leave it empty.") from None

    def work(desk: Desk) -> None:
        before = schedule.current_availability(desk)
        schedule.save_availability(  # A field that was left alone gives way to a limit in the words.
            desk,
            times,
            max_hours=None if max_hours == (before.max_hours or 0) else max_hours,
            days_early=None if int(early) == before.days_early else int(early),
        )

    return page.change("set study times", work)


@router.post("/setup/timetable/address")
def add_timetable_address(page: ThePage) -> Response:
    """Keep study out of the classes at an address."""
    address = page.text("address")
    return page.change("add a timetable (address)", lambda desk: schedule.save_availability(desk, "", [address]))


@router.post("/setup/timetable/file")
def add_timetable_files(page: ThePage) -> Response:
    """Keep study out of the classes in some files. A grid or a PDF goes to the preview, where a model can read it."""
    files = uploads(page)
    if not any(b"BEGIN:VCALENDAR" in file.data[:1_000].replace(b"\0", b"").upper() for file in files):
        return preview.add_files(page)

    def work(desk: Desk) -> None:
        for file in files:
            with file.on_disk(desk.settings.home) as path:
                schedule.save_availability(desk, "", [path], are_uploads=True)

    return page.change(f"add the timetable {', '.join(file.name for file in files)}", work)


@router.post("/setup/timetable/remove")
def remove_timetable(page: ThePage) -> Response:
    """Forget a timetable."""
    number = page.text("timetable")
    return page.change("remove a timetable", lambda desk: change_busy(desk, remove=[number]))


@router.post("/setup/folder")
def folder(page: ThePage) -> Response:
    """Save the course folder, and name any that it takes the place of."""

    def save(desk: Desk, text: str) -> None:
        before = _open_folders(desk) or []
        save_folders(desk, text)
        after = _open_folders(page.site.assistant().desk("")) or []
        gone = [old for old in before if not any(Path(old).is_relative_to(new) for new in after)]
        desk.remark([f"Ask no longer reaches {old}. To keep it, name it too, after a ;" for old in gone])

    typed = page.text("folder")  # Some file managers copy a folder as an address.
    return _change_setting(page, FOLDERS, url2pathname(typed[7:]) if typed.startswith("file:///") else typed, save)


@router.post("/setup/allowed/remove")
def remove_allowed(page: ThePage) -> Response:
    """Stop always allowing a file or folder."""
    place = page.text("place")
    return page.change("remove an allowed place", lambda desk: allowing.forget(desk, place))


@router.post("/setup/key")
def key(page: ThePage) -> Response:
    """Save a Gemini key, and lead back to a list that may have been waiting for one."""

    def save(desk: Desk, text: str) -> None:
        save_key(desk, text)
        if waiting := page.site.lists.previews():
            desk.output.note(f"{waiting[0].name} still waits to be imported.", Advice("preview"))

    return _change_setting(page, KEY, page.text("key"), save)


@router.post("/setup/memory/remove")
def forget_fact(page: ThePage) -> Response:
    """Take a fact out of the model's memory."""
    key = page.text("id")
    return page.change("forget a fact", lambda desk: memory.change_memory(desk, forget=[key]))


@router.get("/setup/backup")
def download_backup(page: ThePage) -> Response:
    """Send a backup to the browser, which saves it."""

    def write(desk: Desk) -> tuple[str, bytes]:
        with TemporaryDirectory(dir=private_folder(desk.settings.home), prefix=".backup") as scratch:
            path = Path(scratch, f"deskmate-{desk.now.date()}.zip")
            backups.back_up(desk, path)
            return path.name, path.read_bytes()

    outcome = page.site.assistant().run("backup", write)
    if outcome.error:
        return page.render("problem.html", outcome=outcome)
    name, data = outcome.value
    return Response(
        data, media_type="application/zip", headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )


@router.post("/setup/restore")
def restore_copy(page: ThePage) -> Response:
    """Bring back one of the copies that Deskmate keeps, by default the newest automatic one."""
    chosen = page.text("copy")

    def work(desk: Desk) -> None:
        if chosen and Path(chosen) not in backups.kept_copies(desk):
            raise InvalidInput("That copy is no longer kept. Choose another.")
        backups.restore(desk, Path(chosen) if chosen else None)

    return page.change("restore", work)


@router.post("/setup/restore/file")
def restore_file(page: ThePage) -> Response:
    """Bring back a backup."""
    file = uploads(page)[0]

    def work(desk: Desk) -> None:
        with file.on_disk(desk.settings.home) as path:
            backups.restore(desk, path)

    return page.change("restore", work)


@router.post("/setup/restore/empty")
def start_afresh(page: ThePage) -> Response:
    """Go on without a database that is lost."""
    return page.change("restore", backups.start_afresh)


def _change_setting(page: Page, name: str, value: str, save: Callable[[Desk, str], None]) -> Response:
    def work(desk: Desk) -> None:
        save(desk, value)
        if page.site.load_settings().get(name) != value:
            raise SettingsError(
                "Another value is set elsewhere, which wins.", Advice("unset", name, "your environment or another .env")
            )

    return page.change(f"set {name}", work)


def _feeds(desk: Desk) -> list[Saved]:
    """A feed's tasks tell it from another on the same host."""
    addresses, rows = feeds.saved_feeds(desk), []
    tasks = desk.client.all() if addresses else []
    for address in addresses:
        key = origin_of(address)
        own = [task for task in tasks if origin(task) == key]
        about = ", ".join(first(list(dict.fromkeys(task.course or task.title for task in own)), 3))
        name = f"Feed at {urlsplit(address).hostname}: {count(len(own), 'task')}{about and f' ({about})'}"
        rows.append(Saved(key, name, True, feed_health.problem_of(desk, address)))
    return rows


def _timetable(desk: Desk, calendar: dict[str, Any]) -> Saved:
    from deskmate.imports.calendars import class_titles

    address = calendar["address"]
    problem = feed_health.problem_of(desk, address) if address else ""
    about = ", ".join(first(sorted(class_titles(calendar["calendar"])), 3)) if address else ""
    return Saved(calendar["id"], f"Classes in {calendar['name']}{about and f' ({about})'}", bool(address), problem)


def _open_folders(desk: Desk) -> list[str] | None:
    """Return None if one has gone. This is the screen on which to correct that, so it must still show."""
    try:
        return list(map(str, desk.folders))
    except SettingsError:
        return None
