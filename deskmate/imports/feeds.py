"""Calendar feeds, which only the user can name. An address is a secret: only its host is ever shown."""

import re
from urllib.parse import urlsplit

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.download import Route, TooMuch, download
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.files.documents import MAX_TEXT_BYTES
from deskmate.imports import feed_health
from deskmate.imports.found import Found, origin_of
from deskmate.imports.importing import Source, apply_import, is_calendar, with_whole_characters
from deskmate.imports.preview import Preview, left_out_of_feed
from deskmate.network import LOOPBACK
from deskmate.redaction import hide
from deskmate.text import decode

_MOODLE_CHANGES = re.compile(r"[?&](?:authtoken|preset_time)=\w*")


def saved_feeds(desk: Desk) -> list[str]:
    """Return the addresses that a bare `import` refreshes."""
    return list(desk.database.rows("feed").values())


def preview_feed(desk: Desk, address: str, *, afresh: bool = False) -> Preview:
    """Download a feed, and store nothing of it yet."""
    url, name = _stored_form(address)
    try:
        found = _read(desk, url, fetch_calendar(desk, url)[2])
    except DeskmateError as error:
        feed_health.record(desk, url, error)
        raise
    return Preview(desk, Source(name, found.origin, found.origin, lambda _: found, address=url), afresh=afresh)


def store_feed(desk: Desk, preview: Preview) -> None:
    """Import what the preview shows, and save the feed with its choices, which each sync will follow."""
    url, name = preview.source.address, preview.name
    with feed_health.watching(desk, url):
        preview.store_tasks(desk)
    preview.store_choices(desk)
    with desk.lock():
        saved = saved_feeds(desk)
        if url not in saved:
            kept = [each for each in saved if not is_same_calendar(each, url)]
            remark = f", now with {name}" + ("" if kept == saved else " in place of its earlier address")
            _save(desk, [*kept, url], remark)


def is_same_calendar(one: str, other: str) -> bool:
    """Whether two addresses lead to one calendar. Moodle gives a new address with each new password."""

    def lasting_parts(url: str) -> str:
        return _MOODLE_CHANGES.sub("", url) if _is_moodle(url) else url

    return lasting_parts(one) == lasting_parts(other)


def import_text(desk: Desk, url: str, text: str, *, brief: bool = False) -> str:
    """Import what was downloaded from a feed, and return the report."""
    found = _read(desk, url, text)
    name = _stored_form(url)[1].capitalize()
    return apply_import(desk, found, name, brief=brief, left_out=left_out_of_feed(desk, found))


def _read(desk: Desk, url: str, text: str) -> Found:
    from deskmate.imports.calendars import read_calendar

    found = read_calendar(text, origin_of(url), desk.now)
    found.is_feed, found.keys_last = True, feed_health.keeps_its_ids(desk, found)
    return found


def fetch_calendar(desk: Desk, address: str) -> tuple[str, str, str]:
    """Download a calendar. Return its address as it is stored, the name to show for it, and its text."""
    url, name = _stored_form(address)
    return url, name, desk.output.wait_for(f"Fetching {name}", lambda: download_calendar(url))


def download_calendar(address: str) -> str:
    """Return the text of the calendar at an address. It needs no desk, so several can run at once."""
    url, name = _stored_form(address)
    text = decode(with_whole_characters(_download(_for_the_whole_term(url), name)), name).text
    if text.strip() == "Invalid authentication":
        raise InvalidInput(
            f"Moodle no longer accepts the address of {name}, as happens when you change your password. "
            "Get the calendar's new address there, and add it."
        )
    if not is_calendar(text):
        raise InvalidInput(
            f"The reply from {name} is not a calendar. If it is a page or a login, copy the feed's address anew."
        )
    return text


def forget_feeds(desk: Desk, host: str) -> None:
    """Stop refreshing the feeds of one host. Their tasks stay."""
    kept = [url for url in saved_feeds(desk) if _checked_host(url) != host.lower()]
    if kept == saved_feeds(desk):
        hosts = ", ".join(map(_checked_host, kept))
        raise InvalidInput(f"No feed is from that host. Name one of these: {hosts}." if kept else "No feed is saved.")
    _save(desk, kept, f", now without {host}")


def forget_feed(desk: Desk, origin: str) -> None:
    """Stop refreshing one feed. Its tasks stay."""
    saved = {origin_of(url): url for url in saved_feeds(desk)}
    if origin not in saved:
        raise InvalidInput("That feed has been removed already.")
    name = _stored_form(saved.pop(origin))[1]
    _save(desk, list(saved.values()), f", now without {name}")


def _save(desk: Desk, addresses: list[str], remark: str) -> None:
    save_rows(desk, {"feed": {origin_of(address): address for address in addresses}}, "your feeds", remark)


def _is_moodle(url: str) -> bool:
    return urlsplit(url).path.endswith("/calendar/export_execute.php")


def _for_the_whole_term(url: str) -> str:
    """Moodle's address covers one week unless told otherwise. Its longest period works with the same token."""
    return (
        re.sub(r"&preset_time=\w*|(?<=\?)preset_time=\w*&", "", url) + "&preset_time=custom" if _is_moodle(url) else url
    )


def _stored_form(address: str) -> tuple[str, str]:
    """Return an address as it is stored, and the name to show for it. From here on it is hidden in all output."""
    url = re.sub("^webcals?://", "https://", address.strip(), flags=re.I)
    name = f"the feed at {_checked_host(url)}"
    hide([url])
    return url, name


def _checked_host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)):
            return parts.hostname
    except ValueError:
        pass
    raise InvalidInput("A feed's address starts with https:// or webcal://, so that its secret travels encrypted.")


def _download(url: str, name: str) -> bytes:
    def encrypted_only(address: str) -> Route:
        _checked_host(address)
        return Route(address)

    try:
        reply = download(url, name, MAX_TEXT_BYTES, encrypted_only)
    except TooMuch as error:
        raise DeskmateError(f"{error.problem} Export a shorter period.") from None
    if reply.status != 200:
        raise DeskmateError(f"Got HTTP {reply.status} from {name}.", Advice("new address"))
    return reply.data
