"""Sentences about reminders. It is Friday 25 December 2026, 10:00 in Berlin."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.errors import InvalidInput
from deskmate.reminders.rules import Lead
from deskmate.reminders.sentences import asks_for_a_reminder, parse_sentences, parse_setting
from deskmate.reminders.when_words import NoTime, parse_quiet
from tests.support import NOW


def parse_sentence(words, now):
    (asked,) = parse_sentences(words, now)
    return asked


@pytest.mark.parametrize(
    ("words", "at", "about", "text"),
    [
        ("Friday at 9", "2027-01-01 09:00", "", ""),
        ("tomorrow at 930 to call", "2026-12-26 09:30", "", "call"),
        ("tomorrow pm to call", "2026-12-26 15:00", "", "call"),
        ("Monday at 5 to call the library", "2026-12-28 17:00", "", "call the library"),
        ("to call Mum on Monday at 9, please", "2026-12-28 09:00", "", "call Mum"),
        ("at 9 to call mum tomorrow", "2026-12-26 09:00", "", "call mum"),
        ("tomorrow to call mum at 5pm", "2026-12-26 17:00", "", "call mum"),
        ("at 5pm to book the room for Monday", "2026-12-25 17:00", "", "book the room for Monday"),
        ("to turn the oven on at 5pm", "2026-12-25 17:00", "", "turn the oven on"),
        ("at 9", "2026-12-25 21:00", "", ""),
        ("at 11:30", "2026-12-25 11:30", "", ""),
        ("tonight", "2026-12-25 20:00", "", ""),
        ("on the 3rd of March to pay", "2027-03-03 09:00", "", "pay"),
        ("about the essay on Monday at 17:30", "2026-12-28 17:30", "the essay", ""),
        ("Monday at 9pm that the essay is due Tuesday", "2026-12-28 21:00", "", "the essay is due Tuesday"),
        ("Monday at 9: call mum", "2026-12-28 09:00", "", "call mum"),
        ("the day before Halloween to buy sweets", "2027-10-30 09:00", "", "buy sweets"),
        ("at half past three to leave", "2026-12-25 15:30", "", "leave"),
        ("at 10 to 5 to leave", "2026-12-25 16:50", "", "leave"),
        ("to leave on Monday at a quarter to 12pm", "2026-12-28 11:45", "", "leave"),
        ("tomorrow at 9 call mum", "2026-12-26 09:00", "", "call mum"),
        ("at 9am call mum tomorrow", "2026-12-26 09:00", "", "call mum"),
        ("tomorrow at 9 - call mum", "2026-12-26 09:00", "", "call mum"),
        ("not to forget my ID tomorrow at 8", "2026-12-26 08:00", "", "not to forget my ID"),
        ("at 5pm to send a thank you", "2026-12-25 17:00", "", "send a thank you"),
        ("call mum tomorrow at 9", "2026-12-26 09:00", "", "call mum"),
        ("go to the gym on Monday at 5pm", "2026-12-28 17:00", "", "go to the gym"),
        ("ask Sam about rent tomorrow", "2026-12-26 09:00", "", "ask Sam about rent"),
        ("at 1730", "2026-12-25 17:30", "", ""),
        ("at 1730 call mum", "2026-12-25 17:30", "", "call mum"),
        ("Monday at 0630 to leave", "2026-12-28 06:30", "", "leave"),
        ("Monday at 1030pm", "2026-12-28 22:30", "", ""),
        ("Monday at 9 to be at 1200 Main Street", "2026-12-28 09:00", "", "be at 1200 Main Street"),
        ("Monday at 930pm", "2026-12-28 21:30", "", ""),
        ("tomorrow to meet Sam at 101", "2026-12-26 09:00", "", "meet Sam at 101"),
        ("first thing tomorrow", "2026-12-26 08:00", "", ""),
        ("to pay first thing Monday morning", "2026-12-28 08:00", "", "pay"),
        ("first thing in the morning to pay", "2026-12-26 08:00", "", "pay"),
        ("Monday to pay first thing", "2026-12-28 08:00", "", "pay"),
        ("at lunchtime", "2026-12-25 12:00", "", ""),
        ("tomorrow at lunch time to pay", "2026-12-26 12:00", "", "pay"),
        ("about tomorrow's tutorial at 10am", "2026-12-26 10:00", "tomorrow's tutorial", ""),
        ("on tenth march of every year to call Sam", "2027-03-10 09:00", "", "call Sam"),
        ("15 minutes before my meeting at 3pm tomorrow", "2026-12-26 14:45", "my meeting", ""),
        ("to pay by Monday", "2026-12-28 09:00", "", "pay by Monday"),
        ("to study at 5pm for 2 hours", "2026-12-25 17:00", "", "study for 2 hours"),
        ("to pack lunch tomorrow", "2026-12-26 09:00", "", "pack lunch"),
    ],
)
def test_a_time_is_read(words, at, about, text):
    asked = parse_sentence(f"Remind me {words}", NOW)
    assert (asked.when.at, asked.about, asked.text) == (datetime.fromisoformat(at), about, text)


@pytest.mark.parametrize(
    "words",
    [
        "hey can you remind me to call mum at 5pm thanks!",
        "plz remind me to call mum at 5pm pls",
        "I need a reminder at 5pm to call mum, thank you",
        "Don’t let me forget to call mum at 5pm",
        "At 5pm, remind me to call mum",
        "set reminder 5pm call mum",
    ],
)
def test_the_words_round_a_request_are_left_out(words):
    asked = parse_sentence(words, NOW)
    assert asks_for_a_reminder(words)
    assert (asked.when.at, asked.text) == (datetime(2026, 12, 25, 17), "call mum")


@pytest.mark.parametrize(
    "words", ["a week before and 2 hours before the exam", "about the exam a week before, and again 2 hours before"]
)
def test_each_of_several_leads_is_a_reminder(words):
    found = [(asked.when, asked.about) for asked in parse_sentences(f"remind me {words}", NOW)]
    assert found == [(Lead(days=7, clock="evening"), "the exam"), (Lead(minutes=120), "the exam")]


@pytest.mark.parametrize(
    ("words", "days", "text"),
    [
        ("Monday and Wednesday at 9", [28, 30], ""),
        ("to stretch on Mon, Tue and Thu at 9", [28, 29, 31], "stretch"),
        ("tomorrow at 9 to swap Monday and Wednesday", [26], "swap Monday and Wednesday"),
    ],
)
def test_each_of_several_days_is_a_reminder(words, days, text):
    found = [(asked.when.at, asked.text) for asked in parse_sentences(f"remind me {words}", NOW)]
    assert found == [(datetime(2026, 12, day, 9), text) for day in days]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("remind me at lunchtime", "it is set for 12:00"),
        ("remind me first thing tomorrow", "it is set for 08:00"),
        ("remind me Monday and Wednesday at 9", "read as 09:00"),
        ("remind me on tenth march of every year to call Sam", "the reminder comes once"),
        ("send me my plan at 7am", "the day's plan 07:00"),
    ],
)
def test_the_time_that_was_taken_is_said_once(server, cli, words, said):
    assert asks_for_a_reminder(words)
    assert cli("remind", words).text.count(said) == 1


@pytest.mark.parametrize("ending", ["once to Sam", "the library", "7am tomorrow"])
def test_only_a_time_of_day_moves_the_morning_plan(ending):
    words = f"send me my plan at {ending}"
    assert not asks_for_a_reminder(words)
    assert parse_setting(words) is None


def test_a_while_from_now_is_an_instant():
    assert parse_sentence("in about half an hour", NOW).when.at == datetime(2026, 12, 25, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("words", "lead", "about"),
    [
        ("two hours before", Lead(minutes=120), ""),
        ("about the essay the day before", Lead(days=1, clock="evening"), "the essay"),
        ("the day before the essay is due", Lead(days=1, clock="evening"), "the essay"),
        ("the day before the essay at 9am", Lead(days=1, clock="09:00"), "the essay"),
        ("about the essay the evening before at 7", Lead(days=1, clock="19:00"), "the essay"),
        ("of the essay 90 minutes before it's due", Lead(minutes=90), "the essay"),
        ("2 hours before the exam on Friday", Lead(minutes=120), "the exam on Friday"),
        ("about the quiz an hour before it begins", Lead(minutes=60), "the quiz"),
        ("a week before every exam", Lead(days=7, clock="evening"), "every exam"),
        ("on the morning of the quiz", Lead(clock="morning"), "the quiz"),
        ("the day before at lunchtime", Lead(days=1, clock="12:00"), ""),
        ("about the essay the day before at 1730", Lead(days=1, clock="17:30"), "the essay"),
    ],
)
def test_a_lead_is_read(words, lead, about):
    asked = parse_sentence(f"remind me {words}", NOW)
    assert (asked.when, asked.about) == (lead, about)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("the day before at 9", "9 am or 9 pm"),
        ("on 3/4 to pay", "number could be the month"),
        ("to call mum next week at 5pm", "does not name one day"),
        ("today to pay", "At what time today"),
        ("Friday at 25", "does not exist"),
        ("every day at 9 to stretch", "add a task that repeats"),
        ("on Mondays at 9 to plan", "add a task that repeats"),
        ("to hand it in by 8am tomorrow", "At what time"),
        ("2 days and 1 day before the exam", '"before" of its own'),
        ("tomorrow at half 3 to call", "half past"),
        ("before the exam", "How long before"),
        ("tomorrow at 9 or at 10", "When is"),
        ("Frdy at 9pm", "a day, or what to say"),
        ("at 2575", "No reminder was set"),
        ("dya after tomorrow", "No reminder was set"),
        ("Monday or Wednesday at 9", "When is"),
        ("call mum Monday or Wednesday at 9", "Which time"),
        ("200 days before", "at most 90 days"),
        ("0 minutes before", "at least a minute"),
        ("Friday to " + "x" * 400, "at most 400"),
    ],
)
def test_what_is_unclear_is_asked_about(words, message):
    with pytest.raises(InvalidInput, match=message):
        parse_sentence(f"remind me {words}", NOW)


@pytest.mark.parametrize("words", ["to buy milk", "to study for 2 hours", "that the essay is due Friday", ""])
def test_a_sentence_with_no_time_is_told_apart(words):
    with pytest.raises(NoTime):
        parse_sentence(f"remind me {words}", NOW)


@pytest.mark.parametrize(
    ("words", "setting"),
    [
        ("Quiet hours 10pm to 7am", ("quiet", "10pm to 7am")),
        ("don't remind me between 10 and 7", ("quiet", "between 10 and 7")),
        ("do not disturb 11pm-7am", ("quiet", "11pm-7am")),
        ("please dont remind me after 10pm or before 7am", ("quiet", "after 10pm or before 7am")),
        ("no quiet hours", ("quiet", "off")),
        ("Turn off the morning reminder.", ("morning", "off")),
        ("move the evening reminder to 7", ("evening", "7")),
        ("send me my plan at 7am", ("morning", "7am")),
        ("Please send me the plan at 7:30 every morning", ("morning", "7:30")),
        ("remind me at 7 to send my plan at noon", None),
        ("remind me morning at 7 to stretch", None),
    ],
)
def test_a_setting_is_read(words, setting):
    assert parse_setting(words) == setting


@pytest.mark.parametrize(
    "words",
    [
        "10pm to 7am",
        "10-7",
        "from 22:00 until 07:00",
        "between ten and seven",
        "after 10pm or before 7am",
        "before 7 and after 10",
    ],
)
def test_quiet_hours_are_read(words):
    assert str(parse_quiet(words)) == "22:00 to 07:00"


@given(st.lists(st.integers(0, 47), min_size=2, max_size=2, unique=True))
def test_quiet_hours_read_back_as_they_are_shown(halves):
    shown = " to ".join(f"{half // 2:02}:{half % 2 * 30:02}" for half in halves)
    assert str(parse_quiet(shown)) == shown


WORDS = (
    "at 9 25 9:30 pm to about the day days before in hours friday of 99999 night morning , : 0 every ½ ² may "
    "and half past"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8))
def test_any_words_give_a_reminder_or_a_message(words):
    try:
        assert parse_sentences(" ".join(words), NOW)
    except InvalidInput as error:
        assert str(error).endswith((".", "?"))
