"""Sentences built from parts whose meaning is known. Each part is used or named, by every reader."""

import random
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import pytest

from deskmate import tools
from deskmate.errors import InvalidInput
from deskmate.language import busy, deadlines, study_times, words
from deskmate.language.quick_add import read_quick_add
from deskmate.language.repeats import Repeat
from deskmate.planning.availability import parse_availability
from deskmate.reminders.sentences import parse_sentences
from deskmate.tasks.drafts import new_task
from deskmate.tasks.task import due_day, due_from_json
from tests.support import NOW

TITLES = ["stats sheet", "CHEM 120 prep", "read Twelfth Night", "read 3-5 papers", "call Sam", "finish chapter 7"]
DAYS = {
    "tomorrow": date(2026, 12, 26),
    "on tuesday": date(2026, 12, 29),
    "next Wed": date(2026, 12, 30),
    "on feb nine": date(2027, 2, 9),
    "on the sixteenth": date(2027, 1, 16),
    "Mon, March 15th": date(2027, 3, 15),
    "on 19/3": date(2027, 3, 19),
    "2027-01-20": date(2027, 1, 20),
    "in two weeks": date(2027, 1, 8),
    "on the twenty-first of January": date(2027, 1, 21),
}
CLOCKS = {
    "at 5pm": time(17),
    "at two p.m.": time(14),
    "at four o clock": time(16),
    "at 08:15": time(8, 15),
    "at half past three": time(15, 30),
    "at noon": time(12),
    "at 05:30 in the evening": time(17, 30),
    "at 01:10 PM": time(13, 10),
    "at seven thirty in the evening": time(19, 30),
}
HOURS = {
    "9:30-10:20": (570, 620),
    "01:00-03:00 PM": (780, 900),
    "from two to four pm": (840, 960),
    "1300-1450": (780, 890),
    "11am–1pm": (660, 780),
}
WEEKDAYS = {
    "MWF": (0, 2, 4),
    "TTh": (1, 3),
    "Tu/Th": (1, 3),
    "on Mondays and Thursdays": (0, 3),
    "every weekday": (0, 1, 2, 3, 4),
    "every Sat & Sun": (5, 6),
}
UNUSABLE = ["twice a week", "next semester", "in a few days", "after lunch", "on 30 Feb", "every first monday"]


def some(dice, parts, chance=0.7):
    """Return one of the parts, or None."""
    return dice.choice(list(parts)) if dice.random() < chance else None


def around(dice, title, *parts):
    """Return a sentence that has the parts in any order, before the title or after it."""
    parts = [part for part in parts if part]
    dice.shuffle(parts)
    cut = dice.choice([0, 0, 0, len(parts), len(parts) // 2])
    return " ".join([*parts[:cut], title, *parts[cut:]])


def is_named(part, remarks):
    return any(part.split()[-1].rstrip(".") in remark for remark in remarks)


def share_read(check):
    """Run a check on 400 sentences. A refusal passes, so return the share that was not refused."""
    count = 0
    for seed in range(400):
        with suppress(InvalidInput):
            check(random.Random(seed))
            count += 1
    return count / 400


def test_quick_add_uses_or_names_each_part():
    def check(dice):
        title, day, clock, repeat = dice.choice(TITLES), some(dice, DAYS), some(dice, CLOCKS), some(dice, WEEKDAYS)
        other = some(dice, UNUSABLE, 0.35)
        line = around(dice, title, day, clock, repeat, other)
        reading = read_quick_add(line, NOW)
        fields, said = new_task(reading.words, NOW), reading.remarks
        due = due_from_json(fields.get("due"), NOW.tzinfo)
        days = "repeat" in fields and deadlines.parse_repeat(fields["repeat"], NOW).weekdays
        assert title in fields["title"], line
        assert said or fields["title"] == title, line
        assert not day or (due and due_day(due) == DAYS[day]) or is_named(day, said), line
        assert not clock or (isinstance(due, datetime) and due.time() == CLOCKS[clock]) or is_named(clock, said), line
        assert not repeat or days == WEEKDAYS[repeat] or is_named(repeat, said), line
        assert not other or is_named(other, said), line

    assert share_read(check) > 0.75


def test_a_reminder_uses_or_names_each_part():
    def check(dice):
        title, day, clock = dice.choice(TITLES), some(dice, DAYS), some(dice, CLOCKS)
        other = some(dice, [*UNUSABLE, *WEEKDAYS], 0.35)
        line = "remind me " + around(dice, f"to {title}", day, clock, other)
        (asked,) = parse_sentences(line, NOW)
        assert title in f"{asked.about} {asked.text}", line
        assert not day or asked.when.at.date() == DAYS[day] or is_named(day, asked.notes), line
        assert not clock or asked.when.at.time() == CLOCKS[clock] or is_named(clock, asked.notes), line
        assert not other or is_named(other, asked.notes), line

    assert share_read(check) > 0.625


def test_busy_time_uses_each_part_or_is_refused():
    def check(dice):
        title, days, hours = dice.choice(TITLES), some(dice, DAYS | WEEKDAYS), some(dice, HOURS)
        until = some(dice, ["until Apr 6"]) if days in WEEKDAYS else None
        other = some(dice, UNUSABLE, 0.15)
        line = around(dice, title, days, hours, until, other)
        (entry, *others), said = busy.read_busy(line, NOW)
        assert not others, line
        assert title.lower() in entry.title.lower(), line
        assert not days or entry.weekdays == WEEKDAYS.get(days) or entry.first == DAYS.get(days), line
        assert (entry.start, entry.end) == HOURS.get(hours, (0, 24 * 60)), line
        assert not until or entry.last == date(2027, 4, 6), line
        assert not other or is_named(other, said), line

    assert share_read(check) > 0.625


@pytest.mark.parametrize("joint", [" ", ", ", "; ", " and ", " - "])
@pytest.mark.parametrize("exception", ["except Thursday", "not Thursdays", "no Thursdays", "(except on Thu)"])
def test_an_exception_to_study_times_is_used_whatever_sets_it_off(joint, exception):
    week = study_times.parse_week(f"weekdays 4-9pm{joint}{exception}")
    assert [day for day, spans in enumerate(week) if spans] == [0, 1, 2, 4]


def test_every_stored_repeat_reads_back_as_itself():
    dice = random.Random(0)
    for _ in range(300):
        unit = dice.choice(["day", "week", "month"])
        days = sorted(NOW.date() + timedelta(ahead) for ahead in dice.sample(range(-800, 800), 3))
        rule = Repeat(
            unit,
            interval=dice.choice([1, 1, 2, 12, 99]),
            weekdays=tuple(sorted(dice.sample(range(7), dice.randint(0, 7)))) if unit == "week" else (),
            day_of_month=some(dice, range(1, 32)) if unit == "month" else None,
            until=some(dice, days),
            clock=some(dice, [time(0, 30), time(2, 30), time(11, 59)], 0.3),
        ).without(dice.sample([(days[0], days[1]), (days[2], days[2])], dice.randint(0, 2)))
        assert deadlines.parse_repeat(str(rule), NOW) == rule


@pytest.mark.parametrize("seed", range(20))
def test_study_times_use_each_part(seed):
    dice = random.Random(seed)
    parts = [(dice.choice(list(WEEKDAYS)), dice.choice(list(HOURS))) for _ in range(3)]
    text = dice.choice([", ", "; ", " and "]).join(" ".join(part[:: 1 if seed % 2 else -1]) for part in parts)
    expected = [{HOURS[hours] for days, hours in parts if day in WEEKDAYS[days]} for day in range(7)]
    assert [set(spans) for spans in study_times.parse_week(text)] == expected, text


READERS = [
    read_quick_add,
    busy.read_busy,
    busy.parse_days,
    deadlines.parse_when,
    deadlines.parse_repeat,
    study_times.parse_stretches,
    parse_sentences,
    lambda text, _: parse_availability(study_times.split_limits(text)[0]),
]


@pytest.mark.parametrize("read", READERS)
def test_any_words_give_a_reading_or_a_message(read):
    dice = random.Random(0)
    phrases = " ".join([*TITLES, *DAYS, *CLOCKS, *HOURS, *WEEKDAYS, *UNUSABLE]).split()
    links = "to to - until from for before after since except of the , and every 0 31 99 999999 2.5 1h30 utc days week"
    pools = [phrases, phrases, links.split(), links.split(), [*words.SYNONYMS]]
    pools.append([word for word in words.MEANINGS if word not in words.NUMBERS])
    for _ in range(400):
        text = " ".join(dice.choice(dice.choice(pools)) for _ in range(dice.randint(1, 6)))
        try:
            read(text, NOW)
        except InvalidInput as error:
            assert error.problem.endswith((".", "?")), text


@pytest.mark.parametrize(
    ("tool", "read", "form"),
    [
        (tools.add_study_task, deadlines.parse_when, deadlines.EXACT),
        (tools.add_study_task, deadlines.parse_repeat, deadlines.EXACT_REPEAT),
        (tools.remind_me, parse_sentences, deadlines.EXACT),
        (tools.busy_time, busy.parse_busy, busy.EXACT),
        (tools.set_availability, lambda text, _: parse_availability(text), study_times.EXACT),
    ],
)
def test_the_exact_form_is_documented_repeated_and_understood(tool, read, form):
    assert form in tool.__doc__
    with pytest.raises(InvalidInput) as refusal:
        read("at some point", NOW)
    assert form in refusal.value.for_model
    example = form.replace("YYYY-MM-DD", "2027-03-15").replace("HH:MM-HH:MM", "10:00-11:59").replace("HH:MM", "11:59")
    assert read(example.replace(" N ", " 2 "), NOW)


def test_a_time_after_an_iso_date_is_on_the_24_hour_clock():
    assert deadlines.parse_deadline("2027-03-15 11:59", NOW).hour == 11
