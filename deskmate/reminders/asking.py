"""Adds, lists and removes the reminders that the user asks for, and says what it takes for them to come."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.desk.rows import LAST_ID, save_rows
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.language import similar
from deskmate.planning.plan import Plan
from deskmate.planning.schedule import current_plan
from deskmate.reminders import channels
from deskmate.reminders.rules import USUAL, Lead, QuietHours, Reminder, ReminderRule, ReminderRules, on_the_clock
from deskmate.reminders.schedule import Deadline, deadlines_of, passed_on, reminders_between, time_before
from deskmate.reminders.sentences import ParsedReminder, parse_sentences, parse_setting, parse_switch, plain
from deskmate.reminders.when_words import Moment, parse_clock, parse_quiet
from deskmate.tasks.lookup import Wanted, find_tasks, matching_tasks, steps_around
from deskmate.tasks.task import Task, due_instant, show_due
from deskmate.text import first, fold, one_line, shorten

DAYS_LISTED = 7

_LABELS = {"evening": "The evening before a deadline", "morning": "The day's plan", "quiet": "Quiet hours"}

_REPEATS_SEEN = timedelta(days=400)

_PHONE_REACH = timedelta(days=3)

MAX_RULES = 500


def wanted_reminders(desk: Desk, plan: Plan, since: datetime, until: datetime) -> list[Reminder]:
    """Return every reminder that falls in a period, after quiet hours, in order. Their times are in UTC."""
    rules, tasks = load_rules(desk), desk.client.all()
    rules.asked = [passed_on(rule, tasks) for rule in rules.asked if _is_here(desk, rule)]
    return reminders_between(rules, tasks, plan, desk.now, since, until)


def after_quiet_hours(desk: Desk, moment: datetime) -> datetime:
    """Return the moment or, if it is in the quiet hours, their end."""
    return load_rules(desk).outside_quiet(moment, desk.now.tzinfo)


def coming_reminders(desk: Desk, days: int = DAYS_LISTED) -> list[Reminder]:
    """Return the reminders of the next days, with their times in the user's zone."""
    found = wanted_reminders(desk, current_plan(desk, days + 1), desk.now, desk.now + timedelta(days))
    return [replace(each, at=each.at.astimezone(desk.now.tzinfo)) for each in found]


def daily_times(desk: Desk) -> dict[str, str]:
    """Return the "evening", "morning" and "quiet" times, in words that `set_times` reads. "off" is none."""
    return _times(load_rules(desk))


def list_rules(desk: Desk) -> list[dict[str, Any]]:
    """Return the `id` and the `text` of each rule that is not past, and its `task_id` if it has one."""
    return _rows(desk, load_rules(desk).asked)


def show_rules(desk: Desk) -> str:
    """Say what is set, and what is coming."""
    lines = [f"{_LABELS[name]}: {value}" for name, value in daily_times(desk).items()]
    lines += [f"#{row['id']} {row['text']}" for row in list_rules(desk)]
    soon = [f"  {show_due(each.at)}  {_summary(each)}" for each in coming_reminders(desk)]
    if soon:
        lines += ["If reminders were on, these would come:" if if_off(desk) else "Coming:", *first(soon, 20)]
    return "\n".join(lines)


def add_rule(desk: Desk, words: str, about: str = "") -> str:
    """Do what a sentence says: "remind me Friday at 9 to call mum", "2 hours before", "quiet hours 10pm to 7am".

    `about` is a task's name or what to say, if that is not in the sentence.
    """
    desk.record_target("reminders")
    if state := parse_switch(words):
        raise DeskmateError(f"Asking does not turn reminders {state}.", Advice("reminders", state))
    if not about and (setting := parse_setting(words)):
        return set_times(desk, **dict([setting]))
    return _add(desk, [asked.with_subject(about) for asked in parse_sentences(words, desk.now)])


def _add(desk: Desk, all_asked: Sequence[ParsedReminder]) -> str:
    with changing_rules(desk) as rules:
        all_asked, added, known = [out_of_quiet(desk, asked, rules) for asked in all_asked], [], []
        for rule in dict.fromkeys(rule for asked in all_asked for rule in rules_for(desk, asked, rules)):
            if rule in rules.asked:
                known.append(rules.asked[rules.asked.index(rule)])
            else:
                rules.last_id += 1
                added.append(replace(rule, id=rules.last_id))
        rules.asked += added
        make_room(desk, rules)
        told = save_rules(desk, rules, f": {_named(desk, added)}") if added else ""
    notes = [f"Already saved: {_named(desk, known)}"] if known else []
    notes += dict.fromkeys(note for asked in all_asked for note in asked.notes)
    return (told + desk.remark([*notes, *on_new_rules(desk, rules, [*added, *known])])).strip()


def remove_rules(desk: Desk, names: Sequence[str | int]) -> str:
    """Remove rules by id, or by words that only one of them has."""
    desk.record_target("reminders")
    with changing_rules(desk) as rules:
        rows = _rows(desk, rules.asked)
        ids = {_find(rows, str(name)) for name in names}
        removed = _named(desk, [rule for rule in rules.asked if rule.id in ids])
        rules.asked = [rule for rule in rules.asked if rule.id not in ids]
        return save_rules(desk, rules, f", now without {removed}")


def set_times(desk: Desk, evening: str = "", morning: str = "", quiet: str = "") -> str:
    """Change the daily times, such as "7pm", "off" or "on", and the quiet hours. What is left out stays."""
    desk.record_target("reminders")
    with changing_rules(desk) as rules:
        before = _times(rules)
        for name, words in (("evening", plain(evening)), ("morning", plain(morning))):
            if words == "on" and not rules.daily(name):
                del rules.chosen[name]
            elif words not in ("", "on", before[name]):
                rules.chosen[name] = None if words == "off" else _daily_time(name, words)
        if quiet.strip():
            rules.quiet = None if plain(quiet) == "off" else parse_quiet(quiet)
        changed = [
            f"{_LABELS[name].lower()} {value} (was {before[name]})"
            for name, value in _times(rules).items()
            if value != before[name]
        ]
        told = save_rules(desk, rules, f": {'; '.join(changed)}") if changed else ""
    notes = [] if changed else ["That is how your reminders are set already."]
    return (told + desk.remark([*notes, *on_quiet_hours(desk, rules, rules.asked), *if_off(desk)])).strip()


def _daily_time(name: str, words: str) -> time:
    clock = parse_clock(words, name)
    if (clock.hour >= 12) != (name == "evening") and clock != time(12):
        raise InvalidInput(f'{clock:%H:%M} is not in the {name}. Give a time such as "{USUAL[name]:%H:%M}", or "off".')
    return clock


def _times(rules: ReminderRules) -> dict[str, str]:
    daily = {name: f"{clock:%H:%M}" if (clock := rules.daily(name)) else "off" for name in USUAL}
    return daily | {"quiet": str(rules.quiet or "off")}


def _is_here(desk: Desk, rule: ReminderRule) -> bool:
    return rule.task is None or rule.server == desk.client.connection.place


def _rows(desk: Desk, rules: Sequence[ReminderRule]) -> list[dict[str, Any]]:
    zone = desk.now.tzinfo
    rules = [rule for rule in rules if _is_here(desk, rule) and (rule.instant(zone) or desk.now) >= desk.now]
    if any(rule.repeats for rule in rules):
        everything = desk.client.all()
        rules = [passed_on(rule, everything) for rule in rules]
    tasks = desk.client.by_id(rule.task for rule in rules if rule.task)
    return [
        {"id": rule.id, "text": _describe(desk, rule, tasks.get(rule.task or 0)), "task_id": rule.task}
        for rule in rules
    ]


def _describe(desk: Desk, rule: ReminderRule, task: Task | None) -> str:
    if task:
        subject = f'"{shorten(task.title, 80)}"' + ("" if task.is_open else " (done, so it will not come)")
    elif rule.task:
        subject = "a deleted task (so it will not come)"
    else:
        subject = "each exam" if rule.only_exams else "each deadline and exam" if rule.lead else ""
    if at := rule.instant(desk.now.tzinfo):
        return " · ".join(filter(None, (show_due(at.astimezone(desk.now.tzinfo)), subject, rule.text)))
    return " · ".join(filter(None, (f"{rule.lead} {subject}", rule.text)))


def _named(desk: Desk, rules: Sequence[ReminderRule]) -> str:
    return "; ".join(first([f"#{row['id']} {row['text']}" for row in _rows(desk, rules)], 10))


def _summary(reminder: Reminder) -> str:
    return reminder.title if reminder.kind == "morning" else one_line(f"{reminder.title}: {reminder.message}")


def _find(rows: list[dict[str, Any]], name: str) -> int:
    words = fold(name).removeprefix("#")
    found = [row for row in rows if (words == str(row["id"]) if words.isdecimal() else words in fold(row["text"]))]
    if len(found) != 1 or not words:
        choices = "; ".join(first([f"#{row['id']} {row['text']}" for row in found or rows], 20)) or "none is saved"
        problem = "More than one reminder is" if found else "No reminder is"
        raise InvalidInput(f'{problem} "{shorten(name, 40)}". Give its id: {choices}.')
    return int(found[0]["id"])


def rules_for(desk: Desk, asked: ParsedReminder, rules: ReminderRules) -> list[ReminderRule]:
    """Return the rules to save: one, or one for each task that is named."""
    if not isinstance(asked.when, Lead):
        return _at_a_time(desk, ReminderRule(at=asked.when.at), asked)
    lead = asked.when
    rule = ReminderRule(lead=lead, text=asked.text)
    if not asked.about and asked.text:
        asked = replace(asked, about=_task_in(desk, asked.text))
    if asked.is_for_every_deadline:
        return [replace(rule, only_exams=asked.is_for_every_exam)]
    tasks = _open_tasks(desk, asked.about)
    for task in tasks:
        if next_time(desk, rules, _tied(desk, rule, task)) is None and (past := _deadlines(desk, task)):
            at = time_before(rules, lead, past[-1], desk.now.tzinfo)
            raise _has_passed(desk, at, f" ({task.label} is {task.when.replace('exam', 'on')})" if task.due else "")
    return [_tied(desk, rule, task) for task in tasks]


def out_of_quiet(desk: Desk, asked: ParsedReminder, rules: ReminderRules) -> ParsedReminder:
    """Where the user named only a day, choose a time that is not quiet."""
    if not isinstance(asked.when, Moment) or asked.when.is_exact:
        return asked
    zone, usual = desk.now.tzinfo, asked.when.at
    at = rules.outside_quiet(on_the_clock(usual.date(), usual.time(), zone), zone, due_instant(usual.date(), zone))
    local = at.astimezone(zone).replace(tzinfo=None)
    notes = (f"No time was named, so it is set for {local:%H:%M}.", *asked.notes)
    return replace(asked, when=Moment(local), notes=notes)


def next_time(desk: Desk, rules: ReminderRules, rule: ReminderRule) -> datetime | None:
    """Return when a rule for one time or one task next comes, if it does."""
    if not (rule.lead and rule.task):
        return rule.instant(desk.now.tzinfo)
    deadlines = _deadlines(desk, desk.client.by_id([rule.task])[rule.task])
    times = (time_before(rules, rule.lead, deadline, desk.now.tzinfo) for deadline in deadlines)
    return next((at for at in times if at > desk.now), None)


def _at_a_time(desk: Desk, rule: ReminderRule, asked: ParsedReminder) -> list[ReminderRule]:
    at = rule.instant(desk.now.tzinfo) or desk.now
    if at <= desk.now:
        raise _has_passed(desk, at)
    if not _names_a_task(desk, asked.about):
        return [replace(rule, text=asked.text or asked.about)]
    found = []
    for task in _open_tasks(desk, asked.about):
        deadlines = _deadlines(desk, task)
        if deadlines and desk.now < deadlines[-1].at <= at and not task.repeat:
            raise DeskmateError(
                f"That is too late for {task.label} ({deadlines[-1].task.when}), so no reminder was set. "
                "Which earlier time should it be?"
            )
        found.append(replace(_tied(desk, rule, task), warns=any(each.at > at for each in deadlines)))
    return found


def _task_in(desk: Desk, text: str) -> str:
    """Return the task's name with which a text ends: "the essay" in "start the essay"."""
    name = re.search(r"(?:\b(?:the|my) |#\d).*", text, re.I)
    if name and _names_a_task(desk, name[0]):
        return name[0]
    raise InvalidInput(f'Before what? Name the task, as in "remind me the day before #3 to {shorten(text, 40)}".')


def _names_a_task(desk: Desk, words: str) -> bool:
    """Whether words are a task's id or name. Any others are just what the reminder should say."""
    if not words or desk.client.is_bare:
        return False
    if re.fullmatch(r"(?:task )?#?\d+|#\d+ .*", words):
        return True
    found = matching_tasks(desk, Wanted())[0]
    return any(similar.covers(f"{task.title} {task.course or ''}", words) for task in found)


def _open_tasks(desk: Desk, words: str) -> list[Task]:
    tasks = find_tasks(desk, [words])
    if finished := next((task for task in tasks if not task.is_open), None):
        raise DeskmateError(f"{finished.label} is done, so no reminder was set. Reopen it first.")
    return tasks


def _tied(desk: Desk, rule: ReminderRule, task: Task) -> ReminderRule:
    return replace(rule, task=task.id, server=desk.client.connection.place, repeats=bool(rule.lead and task.repeat))


def _deadlines(desk: Desk, task: Task) -> list[Deadline]:
    family = [task, *steps_around(desk, [task]).parents(task)]
    return [each for each in deadlines_of(family, desk.now, desk.now + _REPEATS_SEEN) if each.task.id == task.id]


def _has_passed(desk: Desk, at: datetime, reason: str = "") -> DeskmateError:
    # Not InvalidInput: the words were understood, so there is nothing for a model to read better.
    when = show_due(at.astimezone(desk.now.tzinfo))
    return DeskmateError(f"{when} has passed{reason}, so no reminder was set. Name a later time.")


def if_off(desk: Desk) -> list[Note]:
    """Say that reminders are off, if they are."""
    if channels.are_on(desk.settings):
        return []
    return [Note("Reminders are off, so none will come.", advice=(Advice("reminders", "on"),))]


def on_new_rules(desk: Desk, rules: ReminderRules, new: Sequence[ReminderRule]) -> list[str | Note]:
    """Say what it takes for rules that were just saved to come."""
    zone = desk.now.tzinfo
    notes: list[str | Note] = [*on_quiet_hours(desk, ReminderRules(quiet=rules.quiet), new)]
    times = {rule.id: next_time(desk, rules, rule) for rule in new if rule.at or rule.task}
    notes += [f"Reminder #{id_} waits until its task has a deadline." for id_, at in times.items() if at is None]
    soonest = min(filter(None, times.values()), default=None)
    if soonest and new[0].lead:
        which = "that" if len(new) == 1 else "the first"
        notes.append(f"As the deadline stands, {which} is {show_due(soonest.astimezone(zone))}.")
    if not channels.are_on(desk.settings):
        return [*notes, *if_off(desk)]
    if not channels.phone(desk.settings):
        notes.append("It is a notice on this computer, so it shows only at a sync while the computer is on.")
    elif soonest and soonest - desk.now > _PHONE_REACH:
        text = (
            "A reminder can be sent only three days ahead. This one reaches the phone only if Deskmate syncs after "
            f"{show_due((soonest - _PHONE_REACH).astimezone(zone))}: by the scheduler while this computer is on, "
            "or by hand."
        )
        notes.append(Note(text, advice=(Advice("catch up"),)))
    return notes


def on_quiet_hours(desk: Desk, rules: ReminderRules, asked: Sequence[ReminderRule]) -> list[str]:
    """Name the times that lie in the quiet hours, and are kept because the user named them."""
    named = {f"The {name} reminder": clock for name, clock in rules.chosen.items() if clock}
    for rule in asked:
        at = rule.instant(desk.now.tzinfo)
        if at and at > desk.now:
            named[f"Reminder #{rule.id}"] = at.astimezone(desk.now.tzinfo).time()
        elif rule.lead and rule.lead.clock not in ("", *USUAL):
            named[f"Reminder #{rule.id}"] = time.fromisoformat(rule.lead.clock)
    return [
        f"{name} is at {clock:%H:%M}, in your quiet hours. You named that time, so it is kept."
        for name, clock in named.items()
        if rules.quiet and rules.quiet.holds(clock)
    ]


def load_rules(desk: Desk) -> ReminderRules:
    """Return what is saved, or the defaults."""
    database = desk.database
    times = database.rows("reminder_time")
    quiet = times.pop("quiet", None)
    return ReminderRules(
        sorted(map(ReminderRule.from_stored, database.rows("reminder").values()), key=lambda rule: rule.id),
        {name: None if clock == "off" else time.fromisoformat(clock) for name, clock in times.items()},
        quiet and QuietHours(*map(time.fromisoformat, quiet)),
        database.get(LAST_ID, "reminder") or 0,
    )


@contextmanager
def changing_rules(desk: Desk) -> Iterator[ReminderRules]:
    """Load them to `save` them again. Other commands wait meanwhile, so that none loses another's rule."""
    with desk.lock():
        yield load_rules(desk)


def make_room(desk: Desk, rules: ReminderRules) -> None:
    """Drop the oldest past rules if there are too many. Age alone drops none, since the clock may be wrong."""
    times = {rule.id: at for rule in rules.asked if (at := rule.instant(desk.now.tzinfo)) and at < desk.now}
    too_many = max(0, len(rules.asked) - MAX_RULES)
    if too_many > len(times):
        raise InvalidInput(f"There is room for {MAX_RULES} reminders. Remove some first.")
    oldest = sorted(times, key=times.__getitem__)[:too_many]
    rules.asked = [rule for rule in rules.asked if rule.id not in oldest]


def save_rules(desk: Desk, rules: ReminderRules, remark: str) -> str:
    """Store what has changed, as part of the turn. The receipt ends in the remark."""
    times: dict[str, Any] = {name: f"{clock:%H:%M}" if clock else "off" for name, clock in rules.chosen.items()}
    if rules.quiet:
        times["quiet"] = [f"{rules.quiet.start:%H:%M}", f"{rules.quiet.end:%H:%M}"]
    asked = {str(rule.id): rule.stored() for rule in rules.asked}
    rows: dict[str, dict[str, Any]] = {"reminder": asked, "reminder_time": times, LAST_ID: {"reminder": rules.last_id}}
    return save_rows(desk, rows, "your reminders", remark)
