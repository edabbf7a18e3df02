"""The screen Reminders: whether they are on, the phone, what is coming, and when the user wants them."""

from itertools import groupby
from typing import Any

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.reminders import channels, delivery, switch
from deskmate.reminders.asking import (
    DAYS_LISTED,
    add_rule,
    coming_reminders,
    daily_times,
    list_rules,
    remove_rules,
    set_times,
)
from deskmate.reminders.channels import PUBLIC_SERVER, privacy_notice, qr_code
from deskmate.reminders.scheduler import MINUTES
from deskmate.reminders.switch import how_reminders_stand
from deskmate.web.page import ThePage

SHOWN = 30

router = APIRouter()


@router.get("/reminders")
def screen(page: ThePage) -> Response:
    """Show how things stand. The topic is a secret, so it is sent only when it is asked for."""

    def gather(desk: Desk) -> dict[str, Any]:
        coming = coming_reminders(desk)
        topic = channels.phone(desk.settings) if page.text("code") else ""
        return {
            "state": how_reminders_stand(desk.settings, desk.now),
            "minutes": MINUTES,
            "privacy": privacy_notice(PUBLIC_SERVER).partition(PUBLIC_SERVER),
            "code": _code(topic) if topic else None,
            "days": [(day, list(of_day)) for day, of_day in groupby(coming[:SHOWN], lambda each: each.at.date())],
            "more": len(coming[SHOWN:]),
            "days_listed": DAYS_LISTED,
            "rules": list_rules(desk),
            "times": daily_times(desk),
        }

    return page.show("reminders.html", gather)


@router.post("/reminders/on")
def turn_on(page: ThePage) -> Response:
    """Install the job, and set up the phone if that is the form that was sent."""
    phone, server, token = bool(page.text("phone")), page.text("server"), page.text("access")

    def work(desk: Desk) -> None:
        switch.turn_on(desk, phone=phone, server=server, token=token)
        switch.schedule_now(desk)

    return page.change("reminders on", work)


@router.post("/reminders/off")
def turn_off(page: ThePage) -> Response:
    """Remove all that was installed. A topic cannot be had back, so that is asked about."""

    def work(desk: Desk) -> bool:
        if channels.phone(desk.settings):
            desk.require_approval("Turn reminders off?", "To get them back, you will set up your phone again.")
        return switch.turn_off(desk)

    return page.change("reminders off", work)


@router.post("/reminders/phone/off")
def turn_phone_off(page: ThePage) -> Response:
    """Stop sending to the phone, and leave the desktop as it is."""

    def work(desk: Desk) -> bool:
        desk.require_approval("Turn off reminders on your phone?", "To get them back, you will set it up again.")
        return switch.turn_phone_off(desk)

    return page.change("turn the phone off", work)


@router.post("/reminders/test")
def send_test(page: ThePage) -> Response:
    """Send one now. If that shows that a failure is over, catch up."""

    def work(desk: Desk) -> None:
        delivery.send_test(desk)
        if switch.delivery_failure(desk.settings):
            delivery.update(desk, asked=True)

    return page.change("reminders test", work)


@router.post("/reminders/add")
def add(page: ThePage) -> Response:
    """Save a reminder that is asked for in words."""
    words = page.text("words")
    return page.change(f"remind {words}", lambda desk: add_rule(desk, words))


@router.post("/reminders/remove")
def remove(page: ThePage) -> Response:
    """Remove one."""
    rule = page.text("rule")
    return page.change("remove a reminder", lambda desk: remove_rules(desk, [rule]))


@router.post("/reminders/times")
def save_times(page: ThePage) -> Response:
    """Save the evening, the morning and the quiet hours. An empty field turns its kind off."""
    times = {name: page.text(name) or "off" for name in ("evening", "morning", "quiet")}
    return page.change("set the times of reminders", lambda desk: set_times(desk, **times))


def _code(topic: str) -> dict[str, Any]:
    """Return the QR code as an SVG path, and the topic's name."""
    rows = qr_code(topic)
    squares = (f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, is_dark in enumerate(row) if is_dark)
    return {"size": len(rows), "path": "".join(squares), "topic": topic.rstrip("/").rpartition("/")[2]}
