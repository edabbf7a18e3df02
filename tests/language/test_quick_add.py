"""Lines as people type them: what is read, what stays in the title, and what is said about the rest."""

import pytest

from deskmate.language.quick_add import read_quick_add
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
        "set 5.2 due mon 2h high priority": "Set 5.2 · 2 h · due Mon 28 Dec 2026 · high priority",
        "URGENT email tutor monday": "Email tutor · due Mon 28 Dec 2026 · high priority",
        "essay monday !!": "Essay · due Mon 28 Dec 2026 · high priority",
        "tidy notes (not urgent)": "Tidy notes · low priority",
        "urgent care essay": "Urgent care essay",
        "essay on why reform is urgent": "Essay on why reform is urgent",
        "midterm feb 11 7-9pm room MC 2065": "Midterm · exam Thu 11 Feb 2027 19:00-21:00 · room MC 2065",
        "webwork due sundays at midnight 1 hr": "Webwork · 1 h · due Sun 27 Dec 2026 23:59 · every Sunday",
        "cards mon/wed/sat": "Cards · due Sat 26 Dec 2026 · every Monday, Wednesday, Saturday",
        "take-home out feb 1 due feb 3": "Take-home · from Mon 1 Feb 2027 · due Wed 3 Feb 2027",
        "lab is released on feb 1, due feb 3": "Lab · from Mon 1 Feb 2027 · due Wed 3 Feb 2027",
        "form to fill out monday": "Form to fill out · due Mon 28 Dec 2026",
        "anatomy test next fri period 3": "Anatomy test period 3 · exam Fri 1 Jan 2027",
        "biweekly reflection starting jan 15": "Reflection · due Fri 15 Jan 2027 · every 2 weeks",
        "CHEM 120 lab report due next tues": "CHEM 120 lab report · CHEM 120 · due Tue 29 Dec 2026",
        "CS246 notes #Exams": "CS246 notes · Exams",
        "FAFSA 2027 form": "FAFSA 2027 form",
        "ISO 9001 summary": "ISO 9001 summary",
        "Textbook section 7H": "Textbook section 7H",
        "Sonnet analysis — due March 3": "Sonnet analysis · due Wed 3 Mar 2027",
        "sheet 2--due monday": "Sheet 2 · due Mon 28 Dec 2026",
        "essay (draft, due friday)": "Essay (draft) · due Fri 1 Jan 2027",
        "essay Feb 1 to Feb 5": "Essay · from Mon 1 Feb 2027 · due Fri 5 Feb 2027",
        "quiz opens Monday worth 15%": "Quiz · from Mon 28 Dec 2026 · worth 15%",
        "oral practice on feb nine at two pm": "Oral practice · due Tue 9 Feb 2027 14:00",
        "library fine on the sixteenth": "Library fine · due Sat 16 Jan 2027",
        "sheet 19/3": "Sheet · due Fri 19 Mar 2027",
        "see adviser on 12 Feb at four o clock": "See adviser · due Fri 12 Feb 2027 16:00",
        "Read Twelfth Night tomorrow": "Read Twelfth Night · due Sat 26 Dec 2026",
        "Read 3-5 papers": "Read 3-5 papers",
        "read ch 3 before tues class": "Read ch 3 before tues class · due Tue 29 Dec 2026",
        "report due mon by 5 takes like 3 hrs": "Report · 3 h · due Mon 28 Dec 2026 17:00",
        "essay monday worth 50 points": "Essay · due Mon 28 Dec 2026 · worth 50 points",
        "quiz every mon 18% together": "Quiz · due Mon 28 Dec 2026 · every Monday · worth 18% together",
        "Visit monday.com": "Visit monday.com",
        "Homework 3 - Jan 15": "Homework 3 · due Fri 15 Jan 2027",
        "Homework 3 - 15 Jan": "Homework 3 · due Fri 15 Jan 2027",
        "conference Feb 10-12": "Conference · from Wed 10 Feb 2027 · due Fri 12 Feb 2027",
        "read every day for 2 weeks": "Read · due Fri 25 Dec 2026 · every day until Thu 7 Jan 2027",
        "quiz tuesdays Jan 12 to Feb 2": "Quiz · due Tue 12 Jan 2027 · every Tuesday until Tue 2 Feb 2027",
        "gym TTh 7am": "Gym · due Tue 29 Dec 2026 07:00 · every Tuesday, Thursday",
        "renew pass on 10 March every year": "Renew pass · due Wed 10 Mar 2027 · every 12 months on day 10",
        "rent monthly on the 3rd until 6 May": "Rent · due Sun 3 Jan 2027 · every month on day 3 until Thu 6 May 2027",
        "essay due 1-15": "Essay · due Fri 15 Jan 2027",
        "quiz nxt tues at 3ish": "Quiz · due Tue 29 Dec 2026 15:00",
        "call home tomorrow 7 in the evening": "Call home · due Sat 26 Dec 2026 19:00",
        "gym every monday at 5 until 6 feb": "Gym · due Mon 28 Dec 2026 17:00 · every Monday until Sat 6 Feb 2027",
        "cards 20 min/day": "Cards · 20 min · due Fri 25 Dec 2026 · every day",
        'Read "Friday Night Lights"': 'Read "Friday Night Lights"',
    }.items(),
)
def test_a_line_is_stored_as_it_was_meant(server, cli, line, receipt):
    assert cli("add", line).out.splitlines()[0].partition(" (on 127")[0] == f"  ✓ Added #1 {receipt}"


@pytest.mark.parametrize(
    ("line", "named"),
    {
        "essay Feb 30": "Feb 30",
        "ask tutor (can't reply until March 3)": "until March 3",
        "essay 3/4": "3/4",
        "essay 15th": "15th",
        "essay in 3 working days": "in 3 working days",
        "essay not tomorrow": "tomorrow",
        "dentist tuesday 1500": "1500",
        "dentist tuesday at 15h": "15h",
        "gym 3x/week": "3x/week",
        "rent every month on the last friday": "every month on the last friday",
        "essay next week": "next week",
        "essay due wnsdy": "due wnsdy",
        "run twice a week": "twice a week",
        "club every first monday": "every first monday",
        "revise every day until the exam": "until the exam",
        "buy milk after class": "after class",
        "essay in a few days": "in a few days",
        "Black Friday essay due sunday": "Friday",
    }.items(),
)
def test_what_looks_like_a_date_or_a_repeat_and_is_not_taken_is_named(line, named):
    reading = read_quick_add(line, NOW)
    assert named in reading.words["title"]
    assert [remark.split('"')[1] for remark in reading.remarks] == [named]


def test_a_guess_is_shown_with_the_receipt(server, cli):
    text = cli("add", "essay due wendesday").text
    assert "due Wed 30 Dec 2026" in text
    assert 'Read "wendesday" as Wednesday.' in text


@pytest.mark.parametrize(
    ("line", "remark"),
    {
        "discussion post every wed and reply by sunday": "Sun 17 Jan 2027, but after that it repeats every Wednesday",
        "physics final 20 April 9am 3 hours": 'Read "3 hours" as time to revise',
        "tutor tue/thu": "those days of every week",
    }.items(),
)
def test_a_line_with_two_readings_says_which_was_taken(line, remark):
    (said,) = read_quick_add(line, NOW).remarks
    assert remark in said


def test_an_imported_line_gets_no_course_from_its_title(cli, tasks, tmp_path):
    (tmp_path / "list.md").write_text("- [ ] CHEM 120 lab due 2027-02-05\n- [ ] essay #HIST\n")
    cli("import", tmp_path / "list.md")
    assert dict(tasks("title", "course")) == {"CHEM 120 lab": None, "essay": "HIST"}


def test_no_exam_wins_over_the_line(cli, tasks):
    cli("add", "lab test monday 2-3pm", "--no-exam")
    assert tasks("kind", "ends") == [("task", None)]
