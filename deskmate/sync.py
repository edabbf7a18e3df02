"""One sync: feeds and calendars, the plan, the calendar file, and the reminders. It needs no model."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

from deskmate import copies
from deskmate.advice import Advice, advice_to_json
from deskmate.desk import Desk
from deskmate.desk.events import Note, Receipt
from deskmate.errors import DeskmateError, InvalidInput, as_deskmate_error
from deskmate.exports.writing import refresh_calendar_file
from deskmate.imports import feed_health, feeds
from deskmate.planning import saved_week, timetables
from deskmate.planning.schedule import current_plan, say_how_it_stands
from deskmate.redaction import redact_all
from deskmate.reminders import channels, delivery
from deskmate.reminders.delivery import follow
from deskmate.reminders.switch import _sync_record, last_run
from deskmate.text import count
from deskmate.threads import in_a_thread

INTERVAL = timedelta(minutes=58)
"""Just under an hour, so that a scheduler that is a little early does not put it off to its next run."""
RETRY_INTERVAL = timedelta(minutes=4)
RETRIES = 3
"""A computer that has just woken often has no network yet, and may be shut again within the hour."""


@dataclass
class Refreshed:
    """What came of it."""

    read: list[str] = field(default_factory=list)
    """A word for each source that was read: "feed" for deadlines, "calendar" for busy time."""
    reports: list[str] = field(default_factory=list)
    problems: list[DeskmateError] = field(default_factory=list)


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
            failure = as_deskmate_error(error)
            result.problems.append(DeskmateError(f"{failure.problem} {comfort}".strip(), *failure.advice))
            if as_import:
                desk.report_failure(result.problems[-1])

    def take(kind: str, source: str, read: Callable[[], str], store: Callable[[Desk, str, str], str]) -> None:
        with trying(timetables.KEEPS_ITS_COPY if kind == "calendar" else ""), feed_health.watching(desk, source):
            result.reports.append(store(desk, source, read()))
            result.read.append(kind)

    addresses: list[str] = []
    calendars: list[timetables.Calendar] = []
    with trying():
        addresses = feeds.saved_feeds(desk)
    with trying():
        calendars = saved_week.load(desk)["calendars"]
    kinds = dict.fromkeys(addresses, "feed") | {each["address"]: "calendar" for each in calendars if each["address"]}
    downloads = _download(desk, set(kinds), f"Fetching {_counted(kinds.values())}")
    for address in addresses:
        take("feed", address, downloads[address].result, partial(_import, brief=not as_import))
    for calendar in calendars:
        address, path = calendar["address"], calendar["path"]
        renew = partial(_renew_and_say, name=calendar["name"]) if as_import else timetables.renew
        if address:
            take("calendar", address, downloads[address].result, renew)
        elif path and not as_import and os.path.isfile(path):  # A download is often deleted once it has been added.
            take("calendar", path, partial(timetables.read_text, Path(path)), renew)
    return result


def accept_new_copy(desk: Desk, warning_id: str) -> None:
    """Read a calendar again whose new copy was held back, and use it however few classes it has."""
    source = feed_health.holding_back(desk, warning_id)
    text = feeds.fetch_calendar(desk, source)[2] if "://" in source else timetables.read_text(Path(source))
    if not timetables.renew(desk, source, text, accept=True):
        desk.output.note("The calendar has its classes again, so nothing had to change.")


def refresh_on_request(desk: Desk) -> str:
    """Refresh for a model, which is told hosts and never addresses."""
    desk.record_target("feeds")
    receipts_before = len(desk.receipts)
    result = refresh_all(desk)
    if not result.read and not result.problems:
        raise InvalidInput("No feed is saved.", Advice("add feed"), for_model="For a file, give its path.")
    lines = [report for report in result.reports if report]
    if doubts := show_doubts(desk):
        lines.append(doubts)
    elif result.read and len(desk.receipts) == receipts_before:
        lines.append(nothing_new(result))
    if result.problems:
        advice = dict.fromkeys(each for error in result.problems for each in error.advice)
        raise DeskmateError("\n".join([*(error.problem for error in result.problems), *lines]), *advice)
    return "\n".join(lines)


def show_doubts(desk: Desk) -> str:
    """Show what the feeds and calendars have left in doubt, and return it to add to a result."""
    if not feed_health.has_doubts(desk):
        return ""
    warnings = feed_health.warnings(desk, desk.client.all())
    return desk.remark([Note(warning.text, advice=warning.advice) for warning in warnings if warning.id]).strip()


def nothing_new(result: Refreshed) -> str:
    """Say that what was read had not changed."""
    return f"Nothing new in {_counted(result.read)}."


def _counted(kinds: Iterable[str]) -> str:
    return " and ".join(count(number, kind) for kind, number in Counter(kinds).items())


def _import(desk: Desk, address: str, text: str, brief: bool) -> str:
    is_still_saved = address in feeds.saved_feeds(desk)  # The user may have removed it during the download.
    return feeds.import_text(desk, address, text, brief=brief) if is_still_saved else ""


def _renew_and_say(desk: Desk, address: str, text: str, name: str) -> str:
    receipt = timetables.renew(desk, address, text)
    if not receipt and not feed_health.has_doubts(desk):
        desk.output.note(f"The classes in {name} have not changed.")
    return receipt


def _download(desk: Desk, addresses: set[str], label: str) -> dict[str, Future[str]]:
    """Fetch all at once, so that with no network the wait is that for one."""
    downloads = {address: in_a_thread(partial(feeds.download_calendar, address)) for address in addresses}
    if addresses:
        desk.output.wait_for(label, lambda: wait(downloads.values()))
    return downloads


def sync(desk: Desk) -> bool:
    """Do all of it now, as an automatic turn. Return whether every part worked."""
    return _one_at_a_time(desk, lambda: _run(desk, fetch=True, asked=True))


def sync_if_due(desk: Desk) -> bool:
    """Do all of it about hourly. In between, see to the reminders if some wait, and leave the feeds alone."""

    def what_is_due() -> bool:  # Asked again, since another sync may have done it while this one waited.
        fetch = _is_time_to_fetch(desk)
        return _run(desk, fetch=fetch, asked=False) if fetch or _reminders_wait(desk) else True

    return _one_at_a_time(desk, what_is_due) if _is_time_to_fetch(desk) or _reminders_wait(desk) else True


def scheduled_sync(desk: Desk) -> bool:
    """Note that the system's scheduler has run, and do what is due."""
    _note(desk, "scheduled", at=desk.now.isoformat())
    return sync_if_due(desk)


def _one_at_a_time(desk: Desk, work: Callable[[], bool]) -> bool:
    desk.journal.automatic = True
    with desk.lock("sync", seconds=240):
        return work()


def _run(desk: Desk, *, fetch: bool, asked: bool) -> bool:
    failures = []
    if fetch:
        failures += _attempt(desk, "Refreshing the feeds", _refresh)
        failed_tries = _failed_tries(desk) + 1 if failures else 0
        if asked or desk.changed_something:
            failures += _attempt(desk, "Planning", _plan)
        failures += _attempt(desk, "Writing the calendar file", refresh_calendar_file)
        _note(desk, "last", at=desk.now.isoformat(), failed_tries=failed_tries)
        if not desk.policy.dry_run:
            copies.keep_daily(desk.settings.home, desk.now)
    version = desk.journal.version()
    undelivered = _attempt(desk, "Updating the reminders", partial(delivery.update, asked=asked))
    advice = redact_all(advice_to_json(each for receipt in undelivered for each in receipt.advice))
    _note(desk, "delivery", failure=" ".join(receipt.text for receipt in undelivered), advice=advice, journal=version)
    return not (failures or undelivered)


def _attempt(desk: Desk, name: str, part: Callable[[Desk], None]) -> list[Receipt]:
    """Run one part, and return its failures. They are reported, and stop no other part."""
    receipts_before = len(desk.receipts)
    try:
        part(desk)
    except (DeskmateError, OSError) as error:
        desk.report_failure(error, f"{name} failed: ")
    return [receipt for receipt in desk.receipts[receipts_before:] if receipt.status == "failed"]


def _refresh(desk: Desk) -> None:

    result = refresh_all(desk)
    if not result.read and not result.problems:
        desk.output.note("No feed is saved.", Advice("add feed"))
    elif result.read and not desk.receipts and not feed_health.has_doubts(desk):
        desk.output.note(nothing_new(result))
    for error in result.problems:
        desk.report_failure(error)


def _plan(desk: Desk) -> None:

    if desk.policy.dry_run and any(receipt.status == "planned" for receipt in desk.receipts):
        return  # The verdict would be on the week without those changes.
    say_how_it_stands(desk, current_plan(desk, 1))


def _is_time_to_fetch(desk: Desk) -> bool:
    return not _has_fetched_within(desk, RETRY_INTERVAL if 0 < _failed_tries(desk) <= RETRIES else INTERVAL)


def _has_fetched_within(desk: Desk, period: timedelta) -> bool:
    last = last_run(desk.settings, scheduled=False)
    return last is not None and timedelta(minutes=-5) < desk.now - last < period  # The clock may have been set back.


def _failed_tries(desk: Desk) -> int:
    """Return how often in a row a feed has just failed. After an hour with no try, the count starts again."""
    last = _sync_record(desk.settings, "last")
    return int(last.get("failed_tries", 0)) if _has_fetched_within(desk, INTERVAL) else 0


def _reminders_wait(desk: Desk) -> bool:
    last = _sync_record(desk.settings, "delivery")
    if last.get("failure"):
        return True
    if not channels.are_on(desk.settings):
        return False

    # A turn updates the reminders itself, but it may have had no network.
    return last.get("journal") != desk.journal.version() or delivery.is_due(desk)


def _note(desk: Desk, name: str, **content: object) -> None:
    try:
        if not desk.policy.dry_run:
            desk.database.put("sync", name, content)
    except DeskmateError as error:
        desk.report_failure(error)


def after_turn(desk: Desk) -> None:
    """Bring the reminders up to date if the turn changed something. A failure is a note: the change itself stands."""
    has_changes = any(receipt.status in ("done", "unknown") for receipt in desk.receipts[desk.receipts_followed :])
    if has_changes and not desk.policy.dry_run:
        copies.keep_daily(desk.settings.home, desk.now)
    if not has_changes or desk.policy.dry_run or not channels.are_on(desk.settings):
        return

    try:
        follow(desk)
    except (DeskmateError, OSError, KeyboardInterrupt) as error:
        failure = as_deskmate_error(error)
        text = f"Your reminders are not up to date. {failure.problem or 'Interrupted.'}"
        desk.output.note(text, *dict.fromkeys([*failure.advice, Advice("catch up")]))
