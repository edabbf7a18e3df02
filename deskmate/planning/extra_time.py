"""Time to study on top of the study times, once: "I'm free tomorrow 7 to 9". It shares its ids with busy time."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import InvalidInput
from deskmate.language.busy_time import BusyTime
from deskmate.language.clocks import DAY
from deskmate.language.study_times import parse_stretches, said_of_am_or_pm
from deskmate.planning import saved_week
from deskmate.planning.availability import to_minute, without
from deskmate.planning.plan import show_times
from deskmate.planning.saved_week import Saved
from deskmate.planning.schedule import busy_between, current_availability, whether_it_fits
from deskmate.tasks.task import show_hours
from deskmate.text import first, shorten

TITLE = "Extra study time"
MAX_ENTRIES = 1_000


def add_in_words(desk: Desk, texts: Sequence[str]) -> str:
    """Add the times that the texts name."""
    stretches = [stretch for text in texts for stretch in parse_stretches(text, desk.now)]
    if any(stretch.given == "start" for stretch in stretches):
        raise InvalidInput('Say when the extra time ends too, as in "tomorrow 7 to 9pm".')
    if any(stretch.entry.last is None for stretch in stretches):
        raise InvalidInput("Time that is free every week belongs in the study times.", Advice("study times"))
    entries, remarks = [], []
    for stretch in stretches:
        entry = stretch.in_waking_hours
        if stretch.remark and _is_study_time(desk, entry):  # Then the other half of the day was meant.
            shift = DAY // 2 if entry.start < DAY // 2 else -DAY // 2
            other = replace(entry, start=entry.start + shift, end=entry.end + shift)
            entry = entry if other.is_over(desk.now) else other
        entries.append(entry)
        remarks += [said_of_am_or_pm(entry)] if stretch.remark else []
    return add(desk, entries, list(dict.fromkeys(remarks)))


def add(desk: Desk, entries: Sequence[BusyTime], remarks: Sequence[str] = ()) -> str:
    """Add exactly these times. Classes, busy time and the daily limit still hold in them."""
    desk.record_target("extra time")
    with saved_week.changing(desk) as saved:
        added, notes = [], list[str | Note](remarks)
        for entry in (replace(entry, title=TITLE) for entry in entries):
            if entry.is_over(desk.now):
                raise InvalidInput(f"{entry.when} has passed. Give the exact times.")
            if earlier := next((row for row in saved["extra"] if BusyTime.from_stored(row) == entry), None):
                notes.append(f"Already saved: #{earlier['id']} {entry}")
            else:
                saved["extra"].append({"id": saved_week.new_id(saved), **entry.stored()})
                added.append(f"#{saved['last_id']} {entry.when}")
                notes += _clashes(desk, saved, entry)
                notes += [f"{entry.when} is study time already."] if _is_study_time(desk, entry) else []
        if sum(not BusyTime.from_stored(row).is_over(desk.now) for row in saved["extra"]) > MAX_ENTRIES:
            raise InvalidInput(f"There is room for {MAX_ENTRIES:,} extra times. Change the study times instead.")
        if saved.get("max_hours") and added:
            notes.append(f"The limit of {show_hours(saved['max_hours'])} a day still holds.")
        told = saved_week.save(desk, saved, "extra study time", f": {'; '.join(added)}") if added else ""
    return (told + desk.remark(notes) + whether_it_fits(desk, saved)).strip()


def saved_entries(desk: Desk) -> list[BusyTime]:
    """Return the extra time that is saved."""
    return [BusyTime.from_stored(row) for row in saved_week.load(desk)["extra"]]


def _is_study_time(desk: Desk, entry: BusyTime) -> bool:
    zone, last = desk.now.tzinfo, entry.last or entry.first
    times = entry.between(entry.on(entry.first, zone)[0], entry.on(last, zone)[1])
    usual = current_availability(desk).spans(entry.first - timedelta(1), last + timedelta(1), zone)
    return not without([(to_minute(start), to_minute(end)) for start, end in times], usual)


def _clashes(desk: Desk, saved: Saved, entry: BusyTime) -> list[Note]:
    zone = desk.now.tzinfo
    period = max(desk.now, entry.on(entry.first, zone)[0]), entry.on(entry.last or entry.first, zone)[1]
    times = list(entry.between(*period))
    clashes = [
        f"{shorten(busy.title, 60)}, {show_times(busy.start, busy.end)}"
        for busy in busy_between(saved, *period)
        if busy.kind != "free" and any(busy.start < end and start < busy.end for start, end in times)
    ]
    text = f"You are still busy for some of it: {'; '.join(first(clashes, 3))}."
    return [Note(text, advice=(Advice("free time"),))] if clashes else []
