"""Sentences built from parts whose meaning is known. Each part is used or named, by every reader."""

import random
from contextlib import suppress
from datetime import date, datetime, time

import pytest

from deskmate import tools
from deskmate.errors import InvalidInput
from deskmate.language import busy, deadlines, study_times, words
from deskmate.language.quick_add import read_quick_add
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
    "at seven thirty in the evening": time(19, 30),
}
HOURS = {"9:30-10:20": (570, 620), "from two to four pm": (840, 960), "1300-1450": (780, 890), "11am–1pm": (660, 780)}
WEEKDAYS = {
    "MWF": (0, 2, 4),
    "TTh": (1, 3),
    "Tu/Th": (1, 3),
    "on Mondays and Thursdays": (0, 3),
    "every weekday": (0, 1, 2, 3, 4),
    "every Sat & Sun": (5, 6),
}
UNUSABLE = ["twice a week", "next semester", "in a few days", "after lunch", "on 30 Feb", "every first monday"]


def built(seed, *kinds):
    """Return a title, one part of each kind or None, and them all as a sentence in some order."""
    dice = random.Random(seed)
    title, parts = dice.choice(TITLES), [dice.choice(list(kind)) if dice.random() < 0.7 else None for kind in kinds]
    shuffled = dice.sample([part for part in parts if part], sum(map(bool, parts)))
    cut = dice.choice([0, 0, 0, len(shuffled), len(shuffled) // 2])
    return title, parts, shuffled[:cut], shuffled[cut:]


def is_named(part, remarks):
    return any(part.split()[-1] in remark for remark in remarks)


def outcomes(read, seeds=400):
    """Return how many sentences were read, and not refused."""
    count = 0
    for seed in range(seeds):
        with suppress(InvalidInput):
            read(seed)
            count += 1
    return count


def test_quick_add_uses_or_names_each_part():
    def read(seed):
        title, (day, clock, repeat, other), front, back = built(
            seed, DAYS, CLOCKS, WEEKDAYS, UNUSABLE * (seed % 2) or [""]
        )
        line = " ".join([*front, title, *back])
        reading = read_quick_add(line, NOW)
        fields, said = new_task(reading.words, NOW), reading.remarks
        due = due_from_json(fields.get("due"), NOW.tzinfo)
        assert title in fields["title"], line
        assert said or fields["title"] == title, line
        assert not day or (due and due_day(due) == DAYS[day]) or is_named(day, said), line
        assert not clock or (isinstance(due, datetime) and due.time() == CLOCKS[clock]) or is_named(clock, said), line
        days = "repeat" in fields and deadlines.parse_repeat(fields["repeat"], NOW).weekdays
        assert not repeat or days == WEEKDAYS[repeat] or is_named(repeat, said), line
        assert not other or is_named(other, said), line

    assert outcomes(read) > 300


def test_a_reminder_uses_or_names_each_part():
    def read(seed):
        title, (day, clock, other), front, back = built(seed, DAYS, CLOCKS, [*UNUSABLE, *WEEKDAYS] * (seed % 2) or [""])
        line = " ".join(["remind me", *front, "to", title, *back])
        (asked,) = parse_sentences(line, NOW)
        assert title in f"{asked.about} {asked.text}", line
        assert not day or asked.when.at.date() == DAYS[day] or is_named(day, asked.notes), line
        assert not clock or asked.when.at.time() == CLOCKS[clock] or is_named(clock, asked.notes), line
        assert not other or is_named(other, asked.notes), line

    assert outcomes(read) > 250


def test_busy_time_uses_each_part_or_is_refused():
    def read(seed):
        kinds = (
            WEEKDAYS if seed % 2 else DAYS,
            HOURS,
            ["until Apr 6"] * (seed % 2) or [""],
            UNUSABLE * (seed % 5 == 0) or [""],
        )
        title, (days, hours, until, other), front, back = built(seed, *kinds)
        title = title.replace("Night", "Knight")  # A night in the title would settle am or pm.
        line = " ".join([*front, title, *back])
        (entry, *others), said = busy.read_busy(line, NOW)
        assert not others, line
        assert title.lower() in entry.title.lower(), line
        assert not days or entry.weekdays == WEEKDAYS.get(days) or entry.first == DAYS.get(days), line
        assert not hours or (entry.start, entry.end) == HOURS[hours], line
        assert not until or entry.last == date(2027, 4, 6) or not hours, line
        assert not other or is_named(other, said), line

    assert outcomes(read) > 250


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
    pools = [phrases, phrases, links.split(), links.split(), [*words.MEANINGS][-140:], [*words.SYNONYMS]]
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
