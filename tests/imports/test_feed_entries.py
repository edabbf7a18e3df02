"""An entry belongs to its source, and what a sync leaves in doubt stays beside the verdict."""

import itertools
import os
import re
import subprocess

import pytest
import requests

from tests.scripted import LoopbackServer, Raw
from tests.support import calendar, command

pytestmark = pytest.mark.usefixtures("server")


def entry(uid, title, day, more=""):
    return f"UID:{uid}|SUMMARY:{title}|DTSTART;VALUE=DATE:{day}{more}"


def lessons(*days):
    return calendar(*(f"UID:{day}|SUMMARY:Chemistry|DTSTART:{day}T160000|DTEND:{day}T170000" for day in days))


def warnings(cli):
    return cli.json("today")["feed_warnings"]


def id_of(warning):
    return re.search(r"--dismiss (\w+)", warning)[1]


ESSAY = entry("e", "Essay", 20270120)
WEEK = (20261228, 20261229, 20261230, 20261231)


@pytest.mark.parametrize("finish", [("edit", 1, "--mark", "80%"), ("done", 1), ("delete", 1, "--yes"), ("today",)])
def test_next_weeks_quiz_is_a_new_task_whatever_became_of_last_weeks(feeds, cli, tasks, clock, finish):
    cli("import", feeds.publish("lms", calendar(entry("q1", "Weekly quiz", 20261228))))
    cli(*finish)
    before = tasks("due", "done", "mark")
    clock(2026, 12, 30, 9)
    feeds.publish("lms", calendar(entry("q2", "Weekly quiz", 20270104)))
    cli("sync")
    assert tasks("due", "done", "mark") == [*before, ("2027-01-04", False, None)]


def test_work_that_is_posted_again_with_a_new_id_and_date_before_it_was_due_has_moved(feeds, cli, tasks):
    cli("import", feeds.publish("lms", calendar(ESSAY)))
    cli("edit", 1, "--hours", 5)
    feeds.publish("lms", calendar(entry("again", "Essay", 20270127)))
    cli("sync")
    assert tasks("due", "hours") == [("2027-01-27", 5)]


def test_a_feed_with_new_ids_at_each_download_leaves_no_turn(feeds, cli):
    ids = itertools.count()
    cli("import", feeds.publish("lms", lambda *_: calendar(entry(next(ids), "Essay", 20270120))))
    for _ in range(3):
        cli("sync")
    assert len(cli.json("history")) == 1


def test_finished_work_that_comes_again_under_its_own_id_is_a_doubt_until_it_is_reopened(feeds, cli, tasks, clock):
    cli("import", feeds.publish("lms", calendar(entry("q", "Weekly quiz", 20261228))))
    cli("done", 1)
    clock(2026, 12, 30, 9)
    feeds.publish("lms", calendar(entry("q", "Weekly quiz", 20270104)))
    cli("sync")
    assert "lists #1 Weekly quiz again, for Mon 4 Jan" in warnings(cli)[0]
    cli("edit", 1, "--reopen")
    cli("sync")
    assert tasks("due", "done") == [("2027-01-04", False)]
    assert warnings(cli) == []


@pytest.mark.parametrize(
    ("close", "today", "then"),
    [(("done", 1), 28, 20270104), (("done", 1), 30, 20270101), (("delete", 1, "--yes"), 30, 20270104)],
)
def test_closed_work_whose_id_gets_a_later_day_is_never_passed_over(feeds, cli, clock, close, today, then):
    cli("import", feeds.publish("lms", calendar(entry("q", "Quiz", 20261228))))
    cli(*close)
    clock(2026, 12, today, 9)
    feeds.publish("lms", calendar(entry("q", "Quiz", then)))
    assert "lists #1 Quiz again" in cli("sync").out


def test_a_file_does_not_move_finished_work_to_next_week_either(load, cli, tasks):
    load("c.ics", calendar(entry("q", "Quiz", 20261228)))
    cli("done", 1)
    assert "lists #1 Quiz again" in load("c.ics", calendar(entry("q", "Quiz", 20270104))).out
    assert tasks("due") == ["2026-12-28"]


def test_an_id_that_is_given_to_other_work_does_not_make_it_finished(feeds, cli, tasks):
    cli("import", feeds.publish("lms", calendar(ESSAY)))
    cli("done", 1)
    feeds.publish("lms", calendar(entry("e", "Problem set 4", 20270120)))
    cli("sync")
    assert tasks("title", "done") == [("Essay", True), ("Problem set 4", False)]


def test_two_feeds_that_share_most_entries_keep_the_rest_apart(feeds, cli, tasks):
    shared = entry("u1", "Enrol", 20270110), entry("u2", "Fees", 20270111)
    cli("import", feeds.publish("a", calendar(*shared, entry("math", "Homework 1", 20270120))))
    cli("import", feeds.publish("b", calendar(*shared, entry("phys", "Homework 1", 20270105))))
    assert tasks("due") == ["2027-01-10", "2027-01-11", "2027-01-20", "2027-01-05"]


def test_an_earlier_deadline_in_a_second_feed_is_a_doubt(feeds, cli):
    for name in "ab":
        cli(
            "import", feeds.publish(name, calendar(ESSAY, entry("p", "Poster", 20270121), entry("q", "Quiz", 20270122)))
        )
    feeds.publish("b", feeds.calendars["/b"].replace("20270120", "20270104"))
    cli("sync")
    assert "has #1 Essay earlier than your other feed, on Mon 4 Jan" in warnings(cli)[0]


def test_what_takes_time_until_midnight_is_no_class(feeds, cli, tasks):
    sheet = "UID:t|SUMMARY:Tutorial 3|DTSTART:20270102T230000|DTEND:20270102T235900"
    cli("import", feeds.publish("lms", calendar(ESSAY, sheet)))
    assert tasks("title", "due")[1] == ("Tutorial 3", "2027-01-02T23:59:00+01:00")


def test_a_dismissal_does_not_cover_the_next_entry_or_the_next_copy(feeds, cli):
    cli("import", feeds.publish("lms", with_bad(calendar(ESSAY), "date")))
    cli("availability", "--timetable", feeds.publish("rota", lessons(*WEEK, 20270104)))
    feeds.publish("rota", lessons())
    cli("sync"), cli("sync", "--dismiss", "all")
    feeds.publish("lms", feeds.calendars["/lms"].replace("UID:x", "UID:y"))
    feeds.publish("rota", lessons(20270102))
    cli("sync")
    assert len(warnings(cli)) == 2


def test_giving_an_emptied_timetable_again_gets_a_question(feeds, cli, user):
    cli("availability", "--timetable", feeds.publish("rota", lessons(*WEEK)))
    cli("availability", "--timetable", feeds.publish("rota", lessons()))
    assert "4 in your copy" in user.asked[0]
    assert len(cli.json("plan")["classes"]) == 4


@pytest.mark.parametrize("other", [entry("other", "Essay", 20270120), entry("e", "Essay", 20270122)])
def test_two_feeds_keep_their_own_entries(feeds, cli, tasks, other):
    cli("import", feeds.publish("a", calendar(ESSAY)))
    cli("import", feeds.publish("b", calendar(other)))
    assert len(tasks()) == 2
    assert "Nothing new in 2 feeds" in cli("sync").out


def test_one_entry_in_two_feeds_is_one_task_and_follows_the_first(feeds, cli, tasks):
    for name in "ab":
        cli("import", feeds.publish(name, calendar(entry("e", "Essay [ENG 101]", 20270120))))
    for name in "ab":
        feeds.publish(name, calendar(entry("e", "Essay [ENG 101]", 20270122)))
    cli("sync")
    assert tasks("due") == ["2027-01-22"]
    assert "Nothing new in 2 feeds" in cli("sync").out


@pytest.mark.parametrize(("real", "counts"), [(20270115, "2027-01-15"), (20270127, "2027-01-19")])
def test_of_your_deadline_and_a_moved_one_the_earlier_counts(feeds, cli, tasks, real, counts):
    cli("import", feeds.publish("lms", calendar(ESSAY)))
    cli("edit", 1, "--due", "2027-01-19")
    feeds.publish("lms", calendar(entry("e", "Essay", real)))
    assert f"{real % 100} Jan 2027" in cli("sync").out
    assert tasks("due") == [counts]


def test_notes_follow_the_feed_and_yours_stay_below_them(feeds, cli, tasks):
    cli("import", feeds.publish("lms", calendar(f"{ESSAY}|DESCRIPTION:1000 words")))
    cli("edit", 1, "--add-notes", "Ask about sources")
    feeds.publish("lms", calendar(f"{ESSAY}|DESCRIPTION:3000 words"))
    assert 'were "1000 words' in cli("sync").out
    assert tasks("notes") == ["3000 words\n\nAsk about sources"]


BAD = {
    "date": "BEGIN:VTODO|UID:x|SUMMARY:Lab form|DUE:2027-13-45|END:VTODO",
    "zone": "BEGIN:VEVENT|UID:x|SUMMARY:Lab form|DTSTART;TZID=Mars/Olympus:20270110T100000|END:VEVENT",
    "no start": "BEGIN:VEVENT|UID:x|SUMMARY:Lab form|END:VEVENT",
}


def with_bad(text, kind):
    return text.replace("END:VCALENDAR", BAD[kind].replace("|", "\r\n") + "\r\nEND:VCALENDAR")


@pytest.mark.parametrize("kind", BAD)
def test_an_entry_that_cannot_be_taken_costs_no_other_and_is_named_beside_the_verdict(feeds, cli, tasks, kind):
    cli("import", feeds.publish("lms", calendar(ESSAY)))
    feeds.publish("lms", with_bad(calendar(ESSAY, entry("p", "Poster", 20270121)), kind))
    cli("sync")
    assert tasks("title") == ["Essay", "Poster"]
    for result in (cli("sync"), cli("today"), cli("plan"), cli.tool("plan_week")):
        assert '"Lab form"' in result.out
        assert "It fits" not in result.out
        assert "Nothing new" not in result.out


def test_a_doubt_ends_when_the_feed_is_mended_or_when_it_is_dismissed(feeds, cli):
    address = feeds.publish("lms", with_bad(calendar(ESSAY), "date"))
    cli("import", address)
    feeds.publish("lms", calendar(ESSAY))
    cli("sync")
    assert warnings(cli) == []

    feeds.publish("lms", with_bad(calendar(ESSAY), "date"))
    cli("sync")
    assert cli("sync", "--dismiss", "nonsense").status == 1
    assert "Dismissed: The feed at 127.0.0.1 has an entry" in cli("sync", "--dismiss", id_of(warnings(cli)[0])).out
    assert "It fits." in cli("sync").out


def test_a_task_whose_entry_becomes_unreadable_stays_as_it_is(feeds, cli, tasks):
    cli("import", feeds.publish("lms", calendar(ESSAY, entry("x", "Lab form", 20270110))))
    feeds.publish("lms", with_bad(calendar(ESSAY), "date"))
    cli("sync")
    assert tasks("due") == ["2027-01-20", "2027-01-10"]
    assert "has changed #2 Lab form, but its date" in warnings(cli)[0]


@pytest.mark.parametrize("left", [(), (20270301,)])
def test_a_timetable_that_loses_its_classes_keeps_the_old_copy_until_the_new_is_accepted(feeds, cli, left):
    cli("availability", "--timetable", feeds.publish("rota", lessons(*WEEK, 20270301)))
    feeds.publish("rota", lessons(*left))
    cli("sync")
    plan = cli.json("plan")
    assert len(plan["classes"]) == 4
    assert "still uses the old copy" in plan["feed_warnings"][0]

    cli("sync", "--accept", id_of(plan["feed_warnings"][0]))
    assert cli.json("plan")["classes"] == []
    assert warnings(cli) == []
    cli("undo", "--yes")
    assert len(cli.json("plan")["classes"]) == 4


def test_the_warning_about_an_empty_timetable_goes_when_its_classes_come_back(feeds, cli):
    cli("availability", "--timetable", feeds.publish("rota", lessons(*WEEK)))
    for text in (lessons(), lessons(*WEEK)):
        feeds.publish("rota", text)
        cli("sync")
    assert warnings(cli) == []


def test_a_class_that_cannot_be_read_is_named_beside_the_verdict(feeds, cli):
    cli("availability", "--timetable", feeds.publish("rota", with_bad(lessons(*WEEK), "zone")))
    assert 'leaves out, "Lab form": its time zone Mars/Olympus is unknown' in warnings(cli)[0]


@pytest.mark.parametrize(("says", "due"), [(True, ["2027-02-08"]), (False, ["2027-01-20", "2027-02-08"])])
def test_a_numbered_download_that_is_not_plainly_the_same_list_gets_a_question(load, tasks, user, says, due):
    load("Sheet1.csv", "Title,Due\nEssay,2027-01-20")
    user.says = says
    load("Sheet1 (1).csv", "Title,Due\nEssay,2027-02-08")
    assert len(user.asked) == 1
    assert tasks("due") == due


def test_another_computers_sync_between_reading_and_writing_doubles_nothing(feeds, server, cli, tasks, tmp_path):
    address = feeds.publish("lms", calendar(ESSAY, entry("p", "Poster", 20270121)))
    other_computer = os.environ | {"DESKMATE_HOME": str(tmp_path / "other")}
    overtaken = []

    def relay(method, path, headers, body):
        if path.startswith("/tasks/batch") and not overtaken:
            overtaken.append(subprocess.run(command("import", address), env=other_computer, capture_output=True))
        reply = requests.request(method, server.url + path, headers=dict(headers), data=body, timeout=60)
        kept = {name: value for name, value in reply.headers.items() if name.lower().startswith(("x-", "deskmate"))}
        return Raw(reply.status_code, reply.content, kept)

    with LoopbackServer(relay) as slow:
        os.environ["API_BASE_URL"] = slow.url
        result = cli("import", address)
    assert overtaken[0].returncode == 0
    assert "0 added, 0 updated, 2 unchanged" in result.out
    assert result.status == 0
    assert tasks("title") == ["Essay", "Poster"]


def moodle(token):
    """It lists one week unless asked for more, and answers a dead token with 200."""

    def answer(query, headers):
        if query["authtoken"] != token:
            return "Invalid authentication"
        return calendar(entry("q", "Quiz", 20261226), *([ESSAY] if query.get("preset_time") == "custom" else []))

    return answer


@pytest.mark.parametrize("period", ["", "&preset_time=weeknow", "&preset_time=recentupcoming"])
def test_moodle_is_asked_for_its_longest_period(feeds, cli, tasks, period):
    cli("import", feeds.publish("calendar/export_execute.php", moodle("t1")) + f"?userid=7&authtoken=t1{period}")
    assert tasks("title") == ["Quiz", "Essay"]


def test_moodles_dead_address_is_explained_and_the_new_one_takes_its_place(feeds, cli, tasks):
    address = feeds.publish("calendar/export_execute.php", moodle("t1")) + "?userid=7&authtoken="
    cli("import", address + "t1")
    feeds.publish("calendar/export_execute.php", moodle("t2"))
    assert "when you change your password" in cli("sync").text
    assert "in place of its earlier address" in cli("import", address + "t2").out
    assert tasks("title") == ["Quiz", "Essay"]
    assert "Nothing new in 1 feed." in cli("sync").out


def test_a_site_that_answers_only_browsers_is_read(feeds, cli, tasks):
    def office(query, headers):
        return calendar(ESSAY) if re.match(r"Mozilla/5\.0 .*Chrome/", headers["User-Agent"]) else Raw(500, b"")

    cli("import", feeds.publish("owa", office))
    assert tasks("title") == ["Essay"]


def test_blackboards_missing_courses_are_explained_and_those_that_you_give_are_kept(feeds, cli, tasks):
    address = feeds.publish("learn.ics", calendar(ESSAY).replace("//Test//", "//Blackboard//"))
    assert "Blackboard does not say which course" in cli("import", address).out
    cli("edit", 1, "--course", "ENG 101")
    cli("sync")
    assert tasks("course") == ["ENG 101"]
