from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.language.deadlines import parse_deadline, parse_repeat
from deskmate.language.lengths import parse_hours
from deskmate.language.quick_add import read_quick_add
from tests.support import BERLIN, NOW

DEADLINES = {
    "today": "2026-12-25",
    "tonight": "2026-12-25",
    "EOD": "2026-12-25",
    "sunday": "2026-12-27",
    "Friday": "2027-01-01",
    "this friday": "2026-12-25",
    "next friday": "2027-01-01",
    "tuesday of next week": "2026-12-29",
    "last monday": "2026-12-21",
    "3 days from today": "2026-12-28",
    "in two weeks": "2027-01-08",
    "a week from sunday": "2027-01-03",
    "the day after tomorrow": "2026-12-27",
    "the day before new year's eve": "2026-12-30",
    "the 4th": "2027-01-04",
    "friday the 13th": "2027-08-13",
    "the twenty-first of next month": "2027-01-21",
    "end of the month": "2026-12-31",
    "end of February": "2027-02-28",
    "first monday of march": "2027-03-01",
    "Mar. 15th, 2027": "2027-03-15",
    "15-Mar-27": "2027-03-15",
    "Mon, 15 March": "2027-03-15",
    "feb 29": "2028-02-29",
    "25/1/2027": "2027-01-25",
    "1/25/27": "2027-01-25",
    "3.4.2027": "2027-04-03",
    "2027-03-15": "2027-03-15",
    "sat at 5": "2026-12-26T17:00:00+01:00",
    "by 5 p.m. on Monday": "2026-12-28T17:00:00+01:00",
    "monday 9:30": "2026-12-28T09:30:00+01:00",
    "monday 11:59": "2026-12-28T23:59:00+01:00",
    "monday at midnight": "2026-12-28T23:59:00+01:00",
    "1/16/27 01:10 PM": "2027-01-16T13:10:00+01:00",
    "2027-01-16 09:05:00 pm": "2027-01-16T21:05:00+01:00",
    "tomorrow 12am": "2026-12-26T00:00:00+01:00",
    "tomorrow at noon": "2026-12-26T12:00:00+01:00",
    "six thirty tomorrow evening": "2026-12-26T18:30:00+01:00",
    "9am": "2026-12-26T09:00:00+01:00",
    "in 90 minutes": "2026-12-25T11:30:00+01:00",
    "1 July 17:00": "2027-07-01T17:00:00+02:00",
    "28 March 02:30": "2027-03-28T03:30:00+02:00",
    "2026-12-25T16:00:00Z": "2026-12-25T17:00:00+01:00",
    "May 2, 2023 3:00 PM (GMT-4)": "2023-05-02T21:00:00+02:00",
}


@pytest.mark.parametrize("text", DEADLINES)
def test_deadline(text):
    assert parse_deadline(text, NOW).isoformat() == DEADLINES[text]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "TBA",
            "week 5",
            "next week",
            "soon",
            "5",
            "march",
            "3/4/2027",
            "30 February",
            "friday at 9",
            "friday 25:00",
        ),
        *("tonight at 1am", "10.30"),
        *("Tuesday 15 March 2027", "friday or monday", "not friday", "friday 5pm PST", "in 9999 years", "x" * 5000),
    ],
    ids=lambda text: text[:20],
)
def test_an_unclear_deadline_is_refused(text):
    with pytest.raises(ValueError, match="unclear"):
        parse_deadline(text, NOW)


@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%A, %B %d, %Y", "%a %d %b %Y", "%d.%m.%Y", "%Y/%m/%d"]),
)
def test_a_written_date_reads_back(day, spelling):
    assert parse_deadline(day.strftime(spelling), NOW) == day


@given(st.times(), st.sampled_from(["%I:%M %p", "%I:%M%p", "%I:%M:%S %p", "%I.%M %p", "at %I:%M %p"]))
def test_a_written_time_reads_back(clock, spelling):
    due = parse_deadline(f"15 Jan 2027 {clock.strftime(spelling)}", NOW)
    assert (due.hour, due.minute) == (clock.hour, clock.minute)


@given(
    st.lists(st.sampled_from([*" ".join(DEADLINES).split(), "0", "99", "every", "h", "-", "½"]), max_size=6).map(
        " ".join
    )
)
def test_any_words_give_a_date_or_a_refusal(text):
    try:
        assert isinstance(parse_deadline(text, NOW), date)
    except ValueError as error:
        assert "unclear" in str(error)


@pytest.mark.parametrize(
    "text",
    [
        1.5,
        "1.5",
        "90 minutes",
        "90min",
        "1h30",
        "1 h 30 min",
        "an hour and a half",
        "1,5 h",
        "1:30",
        "1½ hours",
        "one and a half hours",
    ],
)
def test_an_hour_and_a_half(text):
    assert parse_hours(text) == 1.5


@pytest.mark.parametrize(
    "value",
    [-1, "-2 hours", float("nan"), float("inf"), 10**400, 501, "2 days", "2-3 hours", "1,000", "lots"],
    ids=range(10),
)
def test_impossible_hours_are_refused(value):
    with pytest.raises(ValueError):
        parse_hours(value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3h biology homework friday", {"title": "biology homework", "hours": "3h", "due": "2027-01-01"}),
        (
            "3 hours of biology homework, due Friday.",
            {"title": "biology homework", "hours": "3 hours", "due": "2027-01-01"},
        ),
        ("essay due the 4th for half an hour", {"title": "essay", "hours": "half an hour", "due": "2027-01-04"}),
        ("Homework 3 jan 15", {"title": "Homework 3", "due": "2027-01-15"}),
        ("Read chapter 5 monday", {"title": "Read chapter 5", "due": "2026-12-28"}),
        ("call home in 2 hours", {"title": "call home", "due": "2026-12-25T12:00:00+01:00"}),
        ("tutor monday 14h30", {"title": "tutor", "due": "2026-12-28T14:30:00+01:00"}),
        ("essay due in 1 hour 30 minutes", {"title": "essay", "due": "2026-12-25T11:30:00+01:00"}),
        ("Black Friday due sunday", {"title": "Black Friday", "due": "2026-12-27"}),
        ("lab #chem !high", {"title": "lab", "course": "chem", "priority": "high"}),
        ("quiz every tuesday at 5pm", {"title": "quiz", "repeat": "every Tuesday", "due": "2026-12-29T17:00:00+01:00"}),
    ],
)
def test_quick_add(text, expected):
    assert read_quick_add(text, NOW).words == expected


@pytest.mark.parametrize(
    "title",
    [
        *(
            "Move old monitor to attic",
            "Read chapter 5",
            "Prepare for SAT",
            "Study the sun",
            "Problem 3/4",
            "Read 1984",
        ),
        *("Essay on the 4th amendment", "Run 400m", "Read every chapter", "Fix bug #12", "Due diligence report"),
        *("Read the essay by May Swenson", "Exercises on 5.3", "Read the first hour of notes"),
    ],
)
def test_quick_add_leaves_a_plain_title_whole(title):
    assert read_quick_add(title, NOW).words == {"title": title}


@pytest.mark.parametrize(
    "text",
    [
        "essay due next week",
        "essay due 3/4",
        "essay due friday at 9",
        "exam 3/4/2027 2pm",
        "exam next week at 2pm",
        "essay due monday 9",
        "essay friday or monday",
        "essay due Jan 20 at 11:59 PM EST",
        "essay a week on monday",
        "essay mon 5 jan",
    ],
)
def test_quick_add_does_not_hide_an_unclear_deadline_in_the_title(text):
    with pytest.raises(ValueError, match="unclear"):
        read_quick_add(text, NOW)


def series(text, due, length):
    rule, dues = parse_repeat(text, NOW), []
    while len(dues) < length and (following := rule.after(due)):
        due, rule = following[0], parse_repeat(str(following[1]), NOW)
        dues.append(due)
    return dues


def test_repeats():
    assert series("every weekday", date(2026, 12, 24), 2) == [date(2026, 12, 25), date(2026, 12, 28)]
    assert series("monthly", date(2027, 1, 30), 2) == [date(2027, 2, 28), date(2027, 3, 30)]
    assert series("every other week", date(2027, 1, 1), 1) == [date(2027, 1, 15)]
    assert series("every mon and thu", date(2027, 1, 4), 2) == [date(2027, 1, 7), date(2027, 1, 11)]
    assert series("every Tuesday until May", date(2027, 5, 18), 9) == [date(2027, 5, 25)]


def test_a_repeat_keeps_its_wall_clock_time_across_clock_changes():
    tuesday = datetime(2026, 10, 20, tzinfo=BERLIN)
    assert series("weekly", tuesday, 1) == [tuesday + timedelta(7)]
    times = [f"{due:%H:%M}" for due in series("daily", datetime(2027, 3, 27, 2, 30, tzinfo=BERLIN), 2)]
    assert times == ["03:30", "02:30"]
