"""What the user must know so as not to count on a reminder that will not come."""

from collections.abc import Sequence
from datetime import time, timedelta

from deskmate.desk import Desk
from deskmate.reminders import channels
from deskmate.reminders.asking import next_time
from deskmate.study.reminding.wish import USUAL, Wish, Wishes
from deskmate.study.task import show_due

_PHONE_REACH = timedelta(days=3)


def if_off(desk: Desk) -> list[str]:
    """Say that reminders are off, if they are."""
    if channels.are_on(desk.settings):
        return []
    return [f"Reminders are off, so none will come. Turn them on with `{desk.settings.program} reminders on`."]


def on_new_wishes(desk: Desk, wishes: Wishes, new: Sequence[Wish]) -> list[str]:
    """Say what it takes for wishes that were just saved to come."""
    zone, notes = desk.now.tzinfo, on_quiet_hours(desk, Wishes(quiet=wishes.quiet), new)
    times = {wish.id: next_time(desk, wishes, wish) for wish in new if wish.at or wish.task}
    notes += [f"Reminder #{id_} waits until its task has a deadline." for id_, at in times.items() if at is None]
    soonest = min(filter(None, times.values()), default=None)
    if soonest and new[0].lead:
        which = "that" if len(new) == 1 else "the first"
        notes.append(f"As the deadline stands, {which} is {show_due(soonest.astimezone(zone))}.")
    if not channels.are_on(desk.settings):
        return notes + if_off(desk)
    if not channels.phone(desk.settings):
        notes.append("It is a notice on this computer, so it shows only at a sync while the computer is on.")
    elif soonest and soonest - desk.now > _PHONE_REACH:
        notes.append(
            "A reminder can be sent only three days ahead. This one reaches the phone only if Deskmate syncs after "
            f"{show_due((soonest - _PHONE_REACH).astimezone(zone))}: by the scheduler while this computer is on, "
            f"or by `{desk.settings.program} sync`."
        )
    return notes


def on_quiet_hours(desk: Desk, wishes: Wishes, asked: Sequence[Wish]) -> list[str]:
    """Name the times that lie in the quiet hours, and are kept because the user named them."""
    named = {f"The {name} reminder": clock for name, clock in wishes.chosen.items() if clock}
    for wish in asked:
        at = wish.instant(desk.now.tzinfo)
        if at and at > desk.now:
            named[f"Reminder #{wish.id}"] = at.astimezone(desk.now.tzinfo).time()
        elif wish.lead and wish.lead.clock not in ("", *USUAL):
            named[f"Reminder #{wish.id}"] = time.fromisoformat(wish.lead.clock)
    return [
        f"{name} is at {clock:%H:%M}, in your quiet hours. You named that time, so it is kept."
        for name, clock in named.items()
        if wishes.quiet and wishes.quiet.holds(clock)
    ]
