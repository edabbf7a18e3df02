"""Brings the phone and the desktop up to date. docs/phone.md says what arrives, and when."""

import secrets
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from datetime import timedelta
from functools import partial

from deskmate.advice import Advice, advice_to_json
from deskmate.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.planning.schedule import current_plan
from deskmate.redaction import redact, redact_all
from deskmate.reminders import channels, desktop, ledger
from deskmate.reminders.asking import after_quiet_hours, wanted_reminders
from deskmate.reminders.desktop import look_ahead, show_due
from deskmate.reminders.ledger import Channel, Ledger
from deskmate.reminders.messages import OURS, Agenda, Message, digest, gather_news, known_in_time
from deskmate.reminders.ntfy import TooMany, Topic
from deskmate.reminders.phone import Phone
from deskmate.settings import Settings
from deskmate.text import count

QUICK_SECONDS = 3
"""How long the user is kept waiting for a lock or a reply after a change of their own."""
RETRY_SECONDS = 120
LOOK_BACK = timedelta(days=14)
LOOK_AHEAD = timedelta(days=4)


def update(desk: Desk, *, asked: bool = False) -> None:
    """Schedule, withdraw, announce and show whatever should be. If one channel fails, the other is still served.

    If the user `asked` for it, a server whose daily limit was met is tried again: this may be another network.
    """
    if not channels.are_on(desk.settings) or _only_pretends(desk, "bring the reminders up to date"):
        return
    try:
        with _noting_failure(desk), _ledger(desk) as sent:
            if _were_turned_off(desk.settings, sent):
                return
            if asked and sent.is_quota_spent:
                sent.paused_until = 0
            # What a feed has just brought is news. What the user typed earlier in this turn is not.
            own = [task.id for task in desk.client.take_changed() if not task.source]
            agenda = _agenda(desk, sent, own)
            _on_each_channel(desk, partial(_update_phone, desk, sent, agenda), partial(_show, desk, sent, agenda))
    finally:
        desk.receipts_followed = len(desk.receipts)


def follow(desk: Desk) -> None:
    """Do quickly and quietly what a change by the user calls for. Desktop notices are left to `update`."""
    with _noting_failure(desk), _ledger(desk, QUICK_SECONDS) as sent:
        if _were_turned_off(desk.settings, sent):
            return
        sent.retry_at = desk.now.timestamp() + RETRY_SECONDS
        own = [] if desk.journal.automatic else [task.id for task in desk.client.take_changed()]
        agenda = _agenda(desk, sent, own)
        if not channels.phone(desk.settings):
            return
        phone = Phone(desk, Topic(desk.settings, QUICK_SECONDS), sent, agenda.now.timestamp())
        if not phone.is_up_to_date(agenda):
            deadline = time.monotonic() + 2 * QUICK_SECONDS
            phone.update(agenda, lambda: time.monotonic() < deadline)
        _finish(desk, sent, phone)


def is_due(desk: Desk) -> bool:
    """Say whether a desktop notice waits to be shown, or the phone is behind. It reads one row."""
    sent, settings, now = ledger.load(desk.database), desk.settings, desk.now
    times = (channels.desktop(settings) and sent.next_notice, channels.phone(settings) and sent.retry_at)
    return any(float(at) <= now.timestamp() for at in times if at)


def send_test(desk: Desk) -> None:
    """Send a message now, on each channel that is on."""
    if not channels.are_on(desk.settings):
        raise DeskmateError("Reminders are off.", Advice("reminders", "on"))
    if _only_pretends(desk, "send a test reminder"):
        return
    now = desk.now.timestamp()
    message = Message(OURS + secrets.token_hex(10), "news", now, "Deskmate", "This is a test. Reminders arrive here.")

    def to_the_phone() -> None:
        with _ledger(desk) as sent:
            phone = Phone(desk, _topic(desk), sent, now)
            phone.look()
            phone.post(message)
        desk.report("done", ["Sent a test reminder to your phone"])

    def to_the_desktop() -> None:
        desktop.show(message.title, message.body)
        desk.report("done", ["Showed a test reminder on the desktop"])
        desk.output.note(desktop.if_nothing_shows())

    try:
        with _noting_failure(desk):
            _on_each_channel(desk, to_the_phone, to_the_desktop)
    finally:
        desk.receipts_followed = len(desk.receipts)


def withdraw_all(desk: Desk) -> None:
    """Take back all that waits for the phone. Turn the settings off first, or a sync may schedule it again."""
    if not channels.are_on(desk.settings) or _only_pretends(desk, "withdraw the reminders that wait"):
        return
    with _ledger(desk) as sent:
        # Whenever they are turned on again, that is a first run, with no absence to sum up.
        sent.phone, sent.desktop = Channel(sent.phone.entries), Channel(sent.desktop.entries)
        sent.deadlines = sent.foreseen_until = sent.retry_at = None
        sent.stopped = _mark(desk.settings)
        if not channels.phone(desk.settings):
            return
        phone = Phone(desk, Topic(desk.settings), sent, desk.now.timestamp())
        phone.withdraw_all()
    if phone.withdrawn:
        desk.report("done", [f"Withdrew {count(phone.withdrawn, 'reminder')} from your phone"])


def _agenda(desk: Desk, sent: Ledger, own: Collection[int]) -> Agenda:
    """Work out what there is to say, and save the news before any delivery can fail."""
    desk = copy(desk)
    desk.now = now = desk.time_by_now()
    plan = current_plan(desk, 5)
    wanted = wanted_reminders(desk, plan, now - LOOK_BACK, now + LOOK_AHEAD)
    reminders = known_in_time(sent, wanted, now, now + LOOK_AHEAD)
    tasks = desk.client.all()
    reminders += gather_news(sent, tasks, plan, own, now)
    versions = digest(*(f"{task.id} {task.version}" for task in tasks))
    agenda = Agenda(now, plan, reminders, partial(after_quiet_hours, desk), versions)
    if channels.desktop(desk.settings):
        look_ahead(agenda, sent)
    else:
        sent.desktop = Channel(sent.desktop.entries)
    sent.forget_the_old(now.timestamp())
    sent.save(desk.database)
    return agenda


def _update_phone(desk: Desk, sent: Ledger, agenda: Agenda) -> None:
    phone = Phone(desk, _topic(desk), sent, agenda.now.timestamp())
    sent.retry_at = agenda.now.timestamp() + RETRY_SECONDS
    was_quota_spent = sent.is_quota_spent
    try:
        phone.update(agenda, lambda: True)
    except TooMany as error:
        if error.is_daily and not was_quota_spent and channels.desktop(desk.settings):
            with suppress(DeskmateError):  # Nobody reads what a scheduled sync prints.
                desktop.show("Your phone's reminders are not up to date", str(error))
        raise
    finally:
        if phone.withdrawn:
            desk.report("done", [f"Withdrew {count(phone.withdrawn, 'reminder')} from your phone"])
        if phone.posted:
            desk.report("done", [f"Scheduled {count(phone.posted, 'reminder')} for your phone"])
    _finish(desk, sent, phone)


def _show(desk: Desk, sent: Ledger, agenda: Agenda) -> None:
    if shown := show_due(agenda, sent, desk.database):
        desk.report("done", [f"Showed {count(shown, 'reminder')} on the desktop"])


def _finish(desk: Desk, sent: Ledger, phone: Phone) -> None:
    if phone.left_out:
        left_out = count(phone.left_out, "new or moved reminder")
        desk.output.note(f"Left out for now, to stay within ntfy's limits: {left_out}. A later sync catches up.")
    elif not phone.rewordings_left:  # Those come on time in their old words, so they need no note.
        sent.retry_at = None


def _on_each_channel(desk: Desk, for_the_phone: Callable[[], None], for_the_desktop: Callable[[], None]) -> None:
    failures = []
    for is_on, work in ((channels.phone, for_the_phone), (channels.desktop, for_the_desktop)):
        try:
            if is_on(desk.settings):
                work()
        except DeskmateError as error:
            failures.append(error)
    if len(failures) > 1:
        raise DeskmateError(
            " ".join(error.problem for error in failures), *(each for error in failures for each in error.advice)
        )
    if failures:
        raise failures[0]


def _were_turned_off(settings: Settings, sent: Ledger) -> bool:
    """A Deskmate that was running when the reminders were turned off still has the old settings."""
    if sent.stopped != _mark(settings):
        return False
    fresh = settings.read_again()
    return not channels.are_on(fresh) or _mark(fresh) != sent.stopped


def _mark(settings: Settings) -> str:
    return digest(channels.phone(settings))[:8]


def _topic(desk: Desk) -> Topic:
    topic = Topic(desk.settings)
    if topic.warning:
        desk.output.note(topic.warning)
    return topic


def _only_pretends(desk: Desk, action: str) -> bool:
    if desk.policy.dry_run:
        desk.report("planned", [f"Would {action}"])
    return desk.policy.dry_run or desk.policy.read_only


@contextmanager
def _noting_failure(desk: Desk) -> Iterator[None]:
    """Keep the record of the last delivery true between two syncs."""

    def note(failure: str, *advice: Advice) -> None:
        record, steps = desk.database.get("sync", "delivery") or {}, redact_all(advice_to_json(advice))
        if (record.get("failure", ""), record.get("advice", [])) != (failure, steps):
            desk.database.put("sync", "delivery", record | {"failure": failure, "advice": steps})

    try:
        yield
    except DeskmateError as error:
        note(redact(error.problem), *error.advice)
        raise
    if not is_due(desk):
        note("")


@contextmanager
def _ledger(desk: Desk, seconds: float = 120) -> Iterator[Ledger]:
    """Open the ledger for one process at a time, and save it however the block ends."""
    with desk.database.lock("reminders", seconds):
        sent = ledger.load(desk.database)
        try:
            yield sent
        finally:
            sent.save(desk.database)
