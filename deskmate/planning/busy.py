"""Adds, lists and removes busy time. Entries from words, calendars and days left out share one series of ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import product
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import BadArgument, InvalidInput
from deskmate.imports.titles import is_a_class
from deskmate.language import similar
from deskmate.language.busy import read_busy
from deskmate.language.busy_time import Busy, BusyTime
from deskmate.language.days import Days, show_days
from deskmate.planning import left_out, saved_week
from deskmate.planning.planner import MAX_DAYS
from deskmate.planning.saved_week import Saved
from deskmate.planning.schedule import whether_it_fits
from deskmate.tasks.task import show_due
from deskmate.text import count, first, fold, shorten

MAX_ENTRIES = 1_000

_NAME = "your busy time"
_LEFT_OUT = "Left out of "
_NO_CLASSES = re.compile(r"(?:(?:i have|i've got|there are|there's|there is) )?no class(?:es)? (.+?)\.?")
_ALL_CLASSES = re.compile(r"(?:all )?(?:my |the )?(?:class(?:es)?|timetable)")


def list_busy(desk: Desk) -> list[dict[str, Any]]:
    """Return the busy and extra time that is not over, and the calendars, as `busy --json` prints them."""
    return _rows(desk, saved_week.load(desk))


def show_busy(desk: Desk) -> str:
    """Return the same as lines of text."""
    return "\n".join(map(_line, list_busy(desk))) or "No busy time is saved."


def change_busy(desk: Desk, texts: Sequence[str] = (), remove: Sequence[str] = ()) -> str:
    """Add busy time from words, and remove some by id or title, in one change."""
    desk.record_target("busy time")
    breaks = {text: match[1] for text in texts if (match := _NO_CLASSES.fullmatch(fold(text)))}
    readings = [read_busy(text, desk.now) for text in texts if text not in breaks]
    entries = [entry for found, _ in readings for entry in found]
    parts = [leave_out(desk, ["classes"], days) for days in breaks.values()]
    told = "\n".join([*parts, _change(desk, entries, remove)] if entries or remove else parts)
    return told + desk.remark(list(dict.fromkeys(remark for _, remarks in readings for remark in remarks)))


def leave_out(desk: Desk, names: Sequence[str], text: str) -> str:
    """Leave days out of busy time or calendars. A name is an id, a title, a class in a calendar, or "classes"."""
    desk.record_target("busy time")
    if not (text.strip() and all(name.strip() for name in names)):
        raise BadArgument('Say what is off, by its id or title, and on which days, such as "15 to 19 Feb".')
    with saved_week.changing(desk) as saved:
        called, days = left_out.read_days(saved, text, desk.now)
        if days[-1][1] < desk.now.date():
            raise InvalidInput(f"{show_days(days)} has passed. Name days that are still to come.")
        added, notes, freed_days = list[str](), list[str | Note](), set[Days]()
        for name in names:
            sources, before = _sources(desk, saved, name), len(added) + len(notes)
            for (source, only), (first_day, last_day) in product(sources, days):
                row = {"of": source["id"], "only": only, "first": str(first_day), "last": str(last_day), "name": called}
                freed, exams = left_out.effect(source, row, saved["left_out"], desk.now)
                if freed:
                    saved["left_out"].append({"id": saved_week.new_id(saved), **row})
                    added.append(f"{_counted(freed)} (listed as #{saved['last_id']})")
                    freed_days.add((first_day, last_day))
                    notes += [
                        f"{shorten(exam.title, 60)}, {show_due(exam.start)}, stays: it may be an exam."
                        for exam in exams
                    ]
                elif left_out.effect(source, row, [], desk.now)[0]:
                    notes.append(f"Already left out of #{source['id']}: {show_days([(first_day, last_day)])}")
            if len(added) + len(notes) == before:
                raise InvalidInput(f'"{shorten(name, 40)}" takes no time on {show_days(days)}. Check the days.')
            if _ALL_CLASSES.fullmatch(fold(name)):
                notes += _what_goes_on(desk, saved, days)
        if len(_rows(desk, saved)) > MAX_ENTRIES:
            raise InvalidInput(f"There is room for {MAX_ENTRIES:,} busy times. Remove some first.")
        when = f"{called} ({show_days(sorted(freed_days))})" if called else show_days(sorted(freed_days))
        told = saved_week.save(desk, saved, when, f" by leaving out {'; '.join(added)}", "free") if added else ""
    return (told + desk.remark(notes) + whether_it_fits(desk, saved)).strip()


def _sources(desk: Desk, saved: Saved, name: str) -> list[tuple[dict[str, Any], str]]:
    """Return the entries and calendars that a name stands for, each with the words that its events must have."""
    wanted, calendars, now = fold(name).removeprefix("#"), saved["calendars"], desk.now
    typed = [row for row in saved["busy"] if not BusyTime.from_stored(row).is_over(now)]
    whole = [row for row in (*typed, *calendars) if wanted in (str(row["id"]), fold(_title(row)))]
    choices = "; ".join(_line(row) for row in _rows(desk, saved)[:20] if row["kind"] in ("busy", "calendar"))
    if not whole and _ALL_CLASSES.fullmatch(wanted):
        if len(calendars) > 1:  # One may be a rota, which goes on in reading week.
            raise InvalidInput(f"Which calendar has the classes? Give its id: {choices}.", Advice("leave out"))
        whole = calendars + [row for row in typed if row["first"] != row["last"] and _is_a_class(row["title"])]
    found = [(row, "") for row in whole]
    if not found and similar.words(wanted) and not wanted.isdecimal():
        found = [(row, "") for row in typed if similar.has_words(row["title"], name)]
        for calendar in calendars:
            coming = left_out.events_of(calendar, now, now + timedelta(MAX_DAYS), [])
            if any(similar.has_words(title, name) for title in {event.title for event in coming}):
                found.append((calendar, shorten(name, 200)))
        found = found or [(row, "") for row in calendars if similar.has_words(row["name"], name)]
    if not found:
        raise InvalidInput(f'No busy time or class is "{shorten(name, 40)}". Give an id: {choices or "none is saved"}.')
    return found


def _what_goes_on(desk: Desk, saved: Saved, days: Sequence[Days]) -> list[Note]:
    """Name the repeats that still take time on days with no classes. A title need not show that one is a class."""
    gaps = [{"only": "", "first": str(first_day), "last": str(last_day)} for first_day, last_day in days]
    staying = [
        f"#{row['id']} {shorten(row['title'], 40)}"
        for row in saved["busy"]
        if row["first"] != row["last"]
        and any(left_out.effect(row, gap | {"of": row["id"]}, saved["left_out"], desk.now)[0] for gap in gaps)
    ]
    text = f"Not taken for a class, and so still busy: {', '.join(first(staying, 8))}."
    return [Note(text, advice=(Advice("leave out"),))] if staying else []


def _is_a_class(title: str) -> bool:
    return is_a_class(title) or bool(re.search(r"\b[A-Z]{2,5} ?\d{3}|\b[Ll]abs?\b", title))


def _title(source: dict[str, Any]) -> str:
    return str(source["name"] if "calendar" in source else source["title"])


def _counted(events: Sequence[Busy]) -> str:
    times = Counter(shorten(event.title, 40) for event in events)
    return ", ".join(first([f"{count(number, 'time')} of {title}" for title, number in times.items()], 8))


def add_span(desk: Desk, start: datetime, end: datetime, title: str = "") -> str:
    """Add exactly that time. Times with no zone are the user's own."""
    desk.record_target("busy time")
    start, end = (each.astimezone(desk.now.tzinfo) if each.tzinfo else each for each in (start, end))
    midnight = datetime.combine(start.date(), time(), None)
    begins, ends = ((each.replace(tzinfo=None) - midnight) // timedelta(minutes=1) for each in (start, end))
    entry = BusyTime(shorten(title, 200) or "Busy", start.date(), start.date(), begins, ends)
    if ends <= begins or entry.is_over(desk.now):
        raise BadArgument("Busy time must end after it starts, and after now. Choose a later end.")
    return _change(desk, [entry], ())


def add_entries(desk: Desk, entries: list[BusyTime]) -> str:
    """Add busy time that has been read already."""
    return _change(desk, entries, ())


def _change(desk: Desk, entries: list[BusyTime], remove: Sequence[str]) -> str:
    with saved_week.changing(desk) as saved:
        removed = {row["id"]: row for name in remove for row in [_find(_rows(desk, saved), name)]}
        for kind in ("busy", "extra", "calendars", "left_out"):
            saved[kind] = [row for row in saved[kind] if not removed.keys() & {row["id"], row.get("of")}]
        added, known = [], []
        for entry in entries:
            if earlier := next((row for row in saved["busy"] if _covers(BusyTime.from_stored(row), entry)), None):
                known.append(f"Already saved: #{earlier['id']} {BusyTime.from_stored(earlier)}")
            else:
                saved["busy"].append({"id": saved_week.new_id(saved), **entry.stored()})
                added.append(f"#{saved['last_id']} {entry}")
        if added and len(_rows(desk, saved)) > MAX_ENTRIES:
            raise InvalidInput(f"There is room for {MAX_ENTRIES:,} busy times. Remove some, or use a calendar.")
        remark = f": {'; '.join(added)}" if added else ""
        remark += f", now without {'; '.join(map(_line, removed.values()))}" if removed else ""
        if removed and not added and all(row["kind"] == "left out" for row in removed.values()):
            back = "; ".join(f"{row['title'].removeprefix(_LEFT_OUT)} · {row['when']}" for row in removed.values())
            told = saved_week.save(desk, saved, "the days that were left out", f" of {back}", "restore")
        else:
            told = saved_week.save(desk, saved, _NAME, remark) if remark else ""
    return (told + desk.remark(known) + whether_it_fits(desk, saved)).strip()


def _covers(earlier: BusyTime, entry: BusyTime) -> bool:
    """Whether it is the same entry. A repeat that is given again next week starts later, and is still the same."""
    days_later = (entry.first - earlier.first).days
    in_step = days_later >= 0 and (entry.weeks == 1 or days_later % (7 * entry.weeks) == 0)
    same_title = fold(earlier.title) == fold(entry.title)
    return in_step and same_title and replace(entry, title=earlier.title, first=earlier.first) == earlier


def _find(rows: list[dict[str, Any]], name: str) -> dict[str, Any]:
    wanted = fold(name).removeprefix("#")
    found = [row for row in rows if wanted == str(row["id"])] or [row for row in rows if wanted == fold(row["title"])]
    found = found or [row for row in rows if similar.covers(row["title"], name)]
    found = [
        row for row in found if row["kind"] != "left out"
    ] or found  # Those have the title of their entry in theirs.
    if len(found) != 1:
        choices = "; ".join(map(_line, (found or rows)[:20])) or "none is saved"
        problem = "More than one busy time is" if found else "No busy time is"
        raise InvalidInput(f'{problem} "{shorten(name, 40)}". Give its id: {choices}.')
    return found[0]


def _rows(desk: Desk, saved: Saved) -> list[dict[str, Any]]:
    rows = []
    entries = [(kind, row) for kind in ("busy", "extra") for row in saved[kind]]
    for kind, row in sorted(entries, key=lambda each: (each[1]["first"], each[1]["start"])):
        entry = BusyTime.from_stored(row)
        if not entry.is_over(desk.now):
            start, end = (each.isoformat() for each in entry.on(entry.first, desk.now.tzinfo))
            times = {"when": entry.when, "start": start, "end": end, "repeats": entry.first != entry.last}
            rows.append({"id": row["id"], "kind": kind, "title": entry.title, **times})
    for row in saved["calendars"]:
        when = "a calendar, which each sync refreshes" if row["address"] else "a copy of a calendar"
        times = {"when": when, "start": None, "end": None, "repeats": None}
        rows.append({"id": row["id"], "kind": "calendar", "title": row["name"], **times})
    sources = {row["id"]: row for row in (*saved["busy"], *saved["calendars"])}
    for row in sorted(saved["left_out"], key=lambda row: row["first"]):
        if row["of"] in sources and left_out.days_of(row)[1] >= desk.now.date():
            rows.append(_left_out_row(row, sources[row["of"]]))
    return rows


def _left_out_row(row: left_out.LeftOut, source: dict[str, Any]) -> dict[str, Any]:
    title = f"{_LEFT_OUT}#{source['id']} {_title(source)}" + (f", only {row['only']}" if row["only"] else "")
    when = ", ".join(filter(None, (row["name"], show_days([left_out.days_of(row)]))))
    times = {"when": when, "start": row["first"], "end": row["last"], "repeats": False}
    return {"id": row["id"], "kind": "left out", "title": title, **times}


def _line(row: dict[str, Any]) -> str:
    return f"#{row['id']} {row['title']} · {row['when']}"
