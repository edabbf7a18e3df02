"""Busy time and study times as people type them. Today is Friday 25 December 2026."""

import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.errors import InvalidInput
from deskmate.language.busy import parse_busy
from deskmate.language.busy_time import BusyTime
from deskmate.planning.availability import parse_availability
from tests.support import NOW

TRIP = "Away · Fri 22 Jan to Sun 24 Jan, 3 whole days"
READINGS = {
    "I can't study Thursday": "Busy · Thu 31 Dec, all day",
    "shift Saturday 9 to 3": "Shift · Sat 26 Dec, 09:00-15:00",
    "away 22 to 24 Jan": TRIP,
    "away Jan 22–24": TRIP,
    "away between 22 and 24 Jan": TRIP,
    "shift 9-5 Jan 4, 11": "Shift · Mon 4 Jan, 09:00-17:00; Shift · Mon 11 Jan, 09:00-17:00",
    "work 4, 11, 18 Jan": "Work · Mon 4 Jan, all day; Work · Mon 11 Jan, all day; Work · Mon 18 Jan, all day",
    "work 4 and 11 Jan": "Work · Mon 4 Jan, all day; Work · Mon 11 Jan, all day",
    "Lab 3, 15 Jan": "Lab 3 · Fri 15 Jan, all day",
    "work Mondays 9-5 until 6 Feb": "Work · every Mon, 09:00-17:00, from Mon 28 Dec until Sat 6 Feb",
    "bio th 2-5": "Bio · every Thu, 14:00-17:00, from Thu 31 Dec, with no end",
    "chem mon 9-10am math tue 11-12": "Chem · Mon 28 Dec, 09:00-10:00; Math · Tue 29 Dec, 11:00-12:00",
    "work tomorrow 930-1130": "Work · Sat 26 Dec, 09:30-11:30",
    "work tomorrow 9ish to 5ish": "Work · Sat 26 Dec, 09:00-17:00",
    "lab Monday 9-12 room 100-130": "Lab room 100-130 · Mon 28 Dec, 09:00-12:00",
    "work tomorrow am and Monday pm": "Work · Sat 26 Dec, 06:00-12:00; Work · Mon 28 Dec, 12:00-17:00",
    "Twelfth Night rehearsal Saturday 10-12": "Twelfth Night rehearsal · Sat 26 Dec, 10:00-12:00",
    "busy rest of today": "Busy · Fri 25 Dec, all day",
    "away next Monday and Thursday": "Away · Mon 28 Dec, all day; Away · Thu 31 Dec, all day",
    "away from the 22nd to the 24th": TRIP,
    "away 22nd to 24th of next month": TRIP,
    "dentist on the 28th of this month": "Dentist · Mon 28 Dec, all day",
    "dentist the 22nd next month 2-3pm": "Dentist · Fri 22 Jan, 14:00-15:00",
    "dentist next month on the 4th": "Dentist · Mon 4 Jan, all day",
    "away the weekend of Jan 23": "Away · Sat 23 Jan to Sun 24 Jan, 2 whole days",
    "away the weekend of the 27th": "Away · Sat 26 Dec to Sun 27 Dec, 2 whole days",
    "away weekend of 22 Jan": TRIP,
    "weekend trip Jan 22-24": TRIP.replace("Away", "Weekend trip"),
    "away Jan 23 weekend": "Away · Sat 23 Jan to Sun 24 Jan, 2 whole days",
    "Jan 5 and the weekend": "Busy · Tue 5 Jan, all day; Busy · Sat 26 Dec to Sun 27 Dec, 2 whole days",
    "today, the weekend": "Busy · Fri 25 Dec, all day; Busy · Sat 26 Dec to Sun 27 Dec, 2 whole days",
    "away the week of Feb 17": "Away · Mon 15 Feb to Sun 21 Feb, 7 whole days",
    "away week of Feb 14": "Away · Sun 14 Feb to Sat 20 Feb, 7 whole days",
    "away the week of Dec 21": "Away · Fri 25 Dec to Sun 27 Dec, 3 whole days",
    "away the week starting Feb 17": "Away · Wed 17 Feb to Tue 23 Feb, 7 whole days",
    "work Tuesday 9-5 the week of Feb 15": "Work · Tue 16 Feb, 09:00-17:00",
    "reading week feb 15-19": "Reading week · Mon 15 Feb to Fri 19 Feb, 5 whole days",
    "half term 15 Feb to 19 Feb": "Half term · Mon 15 Feb to Fri 19 Feb, 5 whole days",
    "ill since saturday": "Ill · Sat 19 Dec to Fri 25 Dec, 7 whole days",
    "ill since yesterday": "Ill · Thu 24 Dec to Fri 25 Dec, 2 whole days",
    "ill since saturday until monday": "Ill · Sat 19 Dec to Mon 28 Dec, 10 whole days",
    "not free Thursday": "Busy · Thu 31 Dec, all day",
    "I won't be available Thursday": "Busy · Thu 31 Dec, all day",
    "no studying Thursday": "Busy · Thu 31 Dec, all day",
    "free concert Thursday": "Concert · Thu 31 Dec, all day",
    "away 22 and 24 Jan": "Away · Fri 22 Jan, all day; Away · Sun 24 Jan, all day",
    "trip to Paris 20 Dec to 3 Jan": "Trip to Paris · Sun 20 Dec to Sun 3 Jan, 15 whole days",
    "9 to 3 Jan 22": "Busy · Fri 22 Jan, 09:00-15:00",
    "22 Jan 9 til 3": "Busy · Fri 22 Jan, 09:00-15:00",
    "fair 22 to 24 Jan 9 to 5": "Fair · every day, 09:00-17:00, from Fri 22 Jan until Sun 24 Jan",
    "night shift Saturday 10 to 6": "Night shift · Sat 26 Dec 22:00 to Sun 27 Dec 06:00",
    "away Saturday 5pm to Monday 8am": "Away · Sat 26 Dec 17:00 to Mon 28 Dec 08:00",
    "Sat 9 to 3 and Sun 10 to 4": "Busy · Sat 26 Dec, 09:00-15:00; Busy · Sun 27 Dec, 10:00-16:00",
    "tomorrow evening": "Busy · Sat 26 Dec, 17:00-24:00",
    "today": "Busy · Fri 25 Dec, all day",
    "this weekend": "Busy · Sat 26 Dec to Sun 27 Dec, 2 whole days",
    "ill until Monday": "Ill · Fri 25 Dec to Mon 28 Dec, 4 whole days",
    "first aid Monday at 3pm for an hour": "First aid · Mon 28 Dec, 15:00-16:00",
    "MATH 235 lab Monday after 5pm": "MATH 235 lab · Mon 28 Dec, 17:00-24:00",
    "Wednesday next week 2-4pm": "Busy · Wed 30 Dec, 14:00-16:00",
    "work every Tuesday 5 to 9": "Work · every Tue, 17:00-21:00, from Tue 29 Dec, with no end",
    "work Tuesdays 5 to 9 until May": "Work · every Tue, 17:00-21:00, from Tue 29 Dec until Mon 31 May",
    "every other Wed 7-9pm from 13 Jan": "Busy · every 2 weeks on Wed, 19:00-21:00, from Wed 13 Jan, with no end",
    "weekdays except Mon 9-5": "Busy · every Tue, Wed, Thu, Fri, 09:00-17:00, from Fri 25 Dec, with no end",
    "CHEM MWF 9:30-10:20 until Apr 6": "CHEM · every Mon, Wed, Fri, 09:30-10:20, from Fri 25 Dec until Tue 6 Apr",
    "MATH TTh 10:00-11:20": "MATH · every Tue, Thu, 10:00-11:20, from Tue 29 Dec, with no end",
    "CS 61A TR 1100-1215": "CS 61A · every Tue, Thu, 11:00-12:15, from Tue 29 Dec, with no end",
    "lectures Mon & Wed 10-11": "Lectures · every Mon, Wed, 10:00-11:00, from Mon 28 Dec, with no end",
    "lab M-W-F 9-10 Jan 11 - Apr 6": "Lab · every Mon, Wed, Fri, 09:00-10:00, from Mon 11 Jan until Tue 6 Apr",
    "study group sat 11-1pm, choir Sun 2-4": "Study group · Sat 26 Dec, 11:00-13:00; Choir · Sun 27 Dec, 14:00-16:00",
    "night shift 2027-01-09 22:00-06:00": "Night shift · Sat 9 Jan 22:00 to Sun 10 Jan 06:00",
    "Sunday school 2027-01-06 13:00-15:00": "Sunday school · Wed 6 Jan, 13:00-15:00",
    "gym every Mon 10-11, lab every other Thu 2-5": "Gym · every Mon, 10:00-11:00, from Mon 28 Dec, with no end; "
    "Lab · every 2 weeks on Thu, 14:00-17:00, from Thu 31 Dec, with no end",
    "lab F 3-4pm in JGB 2.102A": "Lab JGB 2.102A · every Fri, 15:00-16:00, from Fri 25 Dec, with no end",
    "shift wendesday 9 to 3": "Shift · Wed 30 Dec, 09:00-15:00",
    "every Fri 10pm to Sat 6am": "Busy · every Fri, 22:00-06:00 the next day, from Fri 25 Dec, with no end",
}


@pytest.mark.parametrize("text", READINGS)
def test_busy_time_is_read(text):
    shown = "; ".join(map(str, parse_busy(text, NOW)))
    assert shown.replace(" 2026", "").replace(" 2027", "") == READINGS[text]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("away", "names no day"),
        ("gym Monday 7 to 9", "am or pm"),
        ("dentist Monday at 3pm", "when the time from 3pm ends"),
        ("Thursday after lunch", '"after lunch"'),
        ("shift Saturday 9", '"9"'),
        ("the 4th of every month", "repeats by weeks"),
        ("every Tuesday except 5 Jan", "except 5 jan"),
        ("weekdays 9-5 except Friday 1-5", "whole days"),
        ("away 24 Jan to 22 Jan", "before it starts"),
        ("away 3/4", "either number"),
        ("away the weekend of Jan 20", "not at a weekend"),
        ("reading week Feb 15", '"week"'),
        ("ill since tomorrow", "still to come"),
        ("30 Feb", "no such date"),
        ("today 6am to 8am", "has passed"),
        ("work T-Th 9-5", "two days or three"),
        ("work daily 9-5 no Sundays", '"except"'),
        ("work daily 9-5, Sundays off", '"except"'),
        ("lab Thursdays 2-5 in even weeks", "no such repeat"),
        ("work Thursdays 2-5 6 times", '"6"'),
        ("away from Jan 5", "a first and a last day"),
        ("away tomorrow for 999999 years", "too far"),
        ("away Jan 5 back Jan 9", '"back"'),
        ("away 3 nights from Friday", "how many days"),
        ("work Mondays 9-5 until May, choir Tuesdays 2-4", "give each by itself"),
        ("x" * 301, "over 300"),
    ],
)
def test_what_is_unclear_is_asked(text, reason):
    with pytest.raises(InvalidInput, match=reason):
        parse_busy(text, NOW)


@pytest.mark.parametrize(
    "text",
    [
        "free saturday",
        "I'm available on Monday after 5pm",
        "I can study Thursday",
        "can't study Monday but free Tuesday",
        "no work this thursday",
        "not working Monday",
        "I don't have class tomorrow",
        "off work Monday",
        "no longer away next week",
        "shift cancelled friday",
        "shift moved to Sunday",
        "work saturday 9-5 instead of sunday",
        "work saturday not sunday",
    ],
)
def test_time_that_is_freed_is_never_saved_as_busy(text):
    with pytest.raises(InvalidInput, match="busy --remove"):
        parse_busy(text, NOW)


WORDS = sorted({word for text in READINGS for word in text.split()} | {"0", "99", "-", "the", "weeks", "in", "before"})


@given(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
def test_any_words_give_entries_that_can_be_stored_or_a_question(text):
    try:
        entries = parse_busy(text, NOW)
    except InvalidInput as error:
        assert any(advice in str(error) for advice in ("Write it like", "Add am or pm", "busy --remove"))
    else:
        assert entries
        assert [BusyTime.from_stored(each.stored()) for each in entries] == entries


def test_a_repeat_keeps_its_rhythm_and_its_wall_clock_when_the_clocks_change():
    (entry,) = parse_busy("every other Saturday 10pm to 6am from 13 March", NOW)
    times = entry.between(datetime(2027, 3, 14, tzinfo=NOW.tzinfo), datetime(2027, 4, 9, tzinfo=NOW.tzinfo))
    assert [end.isoformat() for _, end in times] == ["2027-03-14T06:00:00+01:00", "2027-03-28T06:00:00+02:00"]


@pytest.mark.parametrize(
    "text",
    [
        "weekdays 9am-6pm except Thursday, weekends 10 to 6",
        "weekdays except Thursday 9 to 6, Sat and Sun 10 to 6",
        "weekdays 9-6 (not Thursdays), weekends from 10 to 6",
        "9-6 weekdays apart from Thu, 10-6 weekends",
    ],
)
def test_study_times_with_an_exception(text):
    assert str(parse_availability(text)) == "Mon-Wed 09:00-18:00, Fri 09:00-18:00, Sat-Sun 10:00-18:00"


@pytest.mark.parametrize("text", ["weekdays 9-6 except Thu, Fri 9 to 1", "weekdays except Friday afternoon"])
def test_an_exception_that_may_be_part_of_a_day_is_asked(text):
    with pytest.raises(InvalidInput, match="whole days"):
        parse_availability(text)


@pytest.mark.parametrize("days", ["every day", "each day", "everyday", "daily", "all week", "seven days a week"])
def test_study_times_for_every_day(days):
    for text in (f"9am to 1pm {days}", f"{days} 9am to 1pm", f"9am to 1pm, {days}"):
        assert str(parse_availability(text)) == "Mon-Sun 09:00-13:00"
        assert str(parse_availability(f"{text} except Sunday")) == "Mon-Sat 09:00-13:00"


@pytest.mark.parametrize(
    ("text", "times"),
    {
        "evenings and weekends": "Mon-Fri 18:00-21:00, Sat-Sun 09:00-21:00",
        "mornings and Sunday afternoon": "Mon-Sat 09:00-12:00, Sun 09:00-12:00 and 13:00-17:00",
        "Mon, Tue, and Wed mornings, and all day Saturday": "Mon-Wed 09:00-12:00, Sat 09:00-18:00",
        "mon-thu 6-9pm, fri off, sat 10-2": "Mon-Thu 18:00-21:00, Sat 10:00-14:00",
        "except Sunday, every day 9-5": "Mon-Sat 09:00-17:00",
        "I'm free M-F after five": "Mon-Fri 17:00-22:00",
    }.items(),
)
def test_each_part_of_the_study_times_is_used(text, times):
    assert str(parse_availability(text)) == times


def test_each_quoted_busy_time_keeps_its_own_title(server, cli):
    cli("busy", "CHEM every Monday 9-10am", "work every Saturday 11am to 5pm")
    assert [row["title"] for row in json.loads(cli("busy", "--json").out)] == ["Work", "CHEM"]
