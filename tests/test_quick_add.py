"""Lines as people type them: what is read, what stays in the title, and what is said about the rest."""

import pytest

from deskmate.study.language.quick_add import read_quick_add
from evals.quick_add import NOW, cases, judge


@pytest.mark.parametrize("case", cases("tuning"), ids=lambda case: case["line"])
def test_labelled_lines(case):
    outcome, read = judge(case)
    assert outcome == "right", read


@pytest.mark.parametrize(
    ("line", "receipt"),
    {
        "geology test Feb 9 in the main hall": "Geology test · exam Tue 9 Feb 2027 · the main hall",
        "poster draft due:2027-02-04": "Poster draft · due Thu 4 Feb 2027",
        "stats hw fri 2hrs #MATH 235": "Stats hw · MATH 235 · 2 h · due Fri 1 Jan 2027",
        "oral exam tomorrow 2-3pm": "Oral exam · exam Sat 26 Dec 2026 14:00-15:00",
        "Midterm is 10 Feb 14:00-16:00 in Hall B": "Midterm · exam Wed 10 Feb 2027 14:00-16:00 · Hall B",
        "piano scales every thursday 5pm": "Piano scales · due Thu 31 Dec 2026 17:00 · every Thursday",
        "standup every friday 9am": "Standup · due Fri 1 Jan 2027 09:00 · every Friday",
        "laundry every saturday morning": "Laundry · due Sat 26 Dec 2026 09:00 · every Saturday",
        "prep every 2 weeks starting Feb 1": "Prep · due Mon 1 Feb 2027 · every 2 weeks",
        "pay rent 1st of every month": "Pay rent · due Fri 1 Jan 2027 · every month on day 1",
        "Textbook section 7H": "Textbook section 7H",
        "Sonnet analysis — due March 3": "Sonnet analysis · due Wed 3 Mar 2027",
        "essay (draft, due friday)": "Essay (draft) · due Fri 1 Jan 2027",
        "essay Feb 1 to Feb 5": "Essay · from Mon 1 Feb 2027 · due Fri 5 Feb 2027",
        "quiz opens Monday worth 15%": "Quiz · from Mon 28 Dec 2026 · worth 15%",
        'Read "Friday Night Lights"': 'Read "Friday Night Lights"',
    }.items(),
)
def test_a_line_is_stored_as_it_was_meant(cli, line, receipt):
    assert cli("add", line).out.splitlines()[0].endswith(f"Added #1 {receipt}")


@pytest.mark.parametrize(
    ("line", "named"),
    {
        "essay Feb 30": "Feb 30",
        "essay 3/4": "3/4",
        "essay next week": "next week",
        "essay due wnsdy": "due wnsdy",
        "conference Feb 10-12": "Feb 10-12",
        "run twice a week": "twice a week",
        "club every first monday": "every first monday",
        "revise every day until the exam": "until the exam",
        "read every day for 2 weeks": "for 2 weeks",
        "Black Friday essay due sunday": "Friday",
    }.items(),
)
def test_what_looks_like_a_date_or_a_repeat_and_is_not_taken_is_named(line, named):
    reading = read_quick_add(line, NOW)
    assert named in reading.words["title"]
    assert [remark.split('"')[1] for remark in reading.remarks] == [named]


def test_a_guess_is_shown_with_the_receipt(cli):
    text = cli("add", "essay due wendesday").text
    assert "due Wed 30 Dec 2026" in text and 'Read "wendesday" as Wednesday.' in text


def test_no_exam_wins_over_the_line(cli, tasks):
    cli("add", "lab test monday 2-3pm", "--no-exam")
    assert tasks("kind", "ends") == [("task", None)]
