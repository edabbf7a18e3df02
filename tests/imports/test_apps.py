"""The exports of to-do apps, on the real server."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("server")

TICKTICK = (
    '"Date: 2026-12-20+0000"\n"Version: 7.2"\n"Status: \n0 Normal\n-1 Abandoned\n2 Completed"\n'
    "List Name,Title,Kind,Start Date,Due Date,Repeat,Status,Timezone,Is All Day,Is Floating,taskId,parentId\n"
)


def test_ticktick_s_times(load, tasks):
    rows = [
        "Inbox,All day,TEXT,,2027-02-07T15:00:00+0000,,0,Asia/Tokyo,true,false,1,",
        "Inbox,Timed,TEXT,,2027-02-08T15:00:00+0000,,0,Asia/Tokyo,false,false,2,",
        "Inbox,Floating,TEXT,,2027-02-08T05:00:00+0000,,0,Asia/Tokyo,false,true,3,",
        "Inbox,Three days,TEXT,2027-02-07T23:00:00+0000,2027-02-10T23:00:00+0000,,0,Europe/Berlin,true,false,4,",
    ]
    load("t.csv", TICKTICK + "\n".join(rows))
    assert tasks("start", "due", "course") == [
        (None, "2027-02-08", None),
        (None, "2027-02-08T16:00:00+01:00", None),
        (None, "2027-02-08T14:00:00+01:00", None),
        ("2027-02-08", "2027-02-10", None),
    ]


def test_ticktick_s_repeats_steps_and_rows_that_are_no_tasks(load, tasks):
    weekly = "Art,{},TEXT,,2027-02-07T23:00:00+0000,{},0,Europe/Berlin,true,false,{},"
    rows = [
        weekly.format("Log", "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;COUNT=3", 7),
        weekly.format("Fee", "FREQ=YEARLY", 8),
        "Art,Pay,TEXT,,,,0,,,,9,8",
        "Art,Idea,NOTE,,,,0,,,,10,",
        "Art,Trip,TEXT,,,,-1,,,,11,",
    ]
    result = load("t.csv", TICKTICK + "\n".join(rows))
    assert tasks("title", "repeat", "parent") == [
        ("Log", "every 2 weeks on Monday until 2027-03-08", None),
        ("Fee", None, None),
        ("Pay", None, 2),
    ]
    assert "FREQ=YEARLY" in result.out


def test_an_export_that_went_through_a_spreadsheet(load, tasks):
    rows = "Art,Rent,TEXT,,2027-02-14T23:00:00+0000,FREQ=MONTHLY;BYMONTHDAY=15,0.0,Europe/Berlin,true,false,1,\n"
    load("t.csv", TICKTICK + rows + "Art,Pay,TEXT,,,,2.0,,,,2,\nArt,Buy,TEXT,,,,0.0,,,,3,\n,Total,,,,,,,,,,")
    assert tasks("title", "done") == [("Rent", False), ("Pay", True), ("Buy", False)]
    assert tasks("repeat")[0] == "every month on day 15"


def test_outlook(load, tasks):
    header = "Subject,Start Date,Due Date,Date Completed,% Complete,Total Work,Categories,Status\n"
    load("o.csv", header + "Form,,2/3/2027,12/14/2026,1.000,0,Red;LAW 101,Erledigt\nMemo,,1/1/4501,,0.5,90,,")
    assert tasks("due", "done", "hours", "course") == [("2027-02-03", True, None, "LAW 101"), (None, False, 1.5, None)]


def test_trello_s_table(load, tasks):
    header = "Card ID,Card Name,Labels,Due Date,List Name,Board Name,Archived,Due Complete\n"
    rows = [
        'a,Memo,"Hard (red), LAW 101 (green)",2027-02-08T16:00:00.000Z,Doing,Term,false,false',
        "b,Form,,,Done,Term,false,false",
        "c,Old,,,Doing,Term,true,false",
    ]
    load("t.csv", header + "\n".join(rows))
    assert tasks("title", "course", "due", "done") == [
        ("Memo", "LAW 101", "2027-02-08T17:00:00+01:00", False),
        ("Form", None, None, True),
    ]


def board(name):
    cards = [
        {"id": "a", "name": name, "idList": "1", "due": "2027-02-08T16:00:00.000Z"},
        {"id": "b", "name": "Old", "idList": "2"},
    ]
    lists = [{"id": "1", "name": "LAW 101"}, {"id": "2", "name": "Last term", "closed": True}]
    steps = [{"idCard": "a", "checkItems": [{"id": "s", "name": "Outline", "state": "complete"}]}]
    return json.dumps({"name": "Term", "cards": cards, "lists": lists, "checklists": steps})


def test_a_trello_board_follows_its_cards(load, tasks):
    load("b.json", board("Memo"))
    load("b.json", board("Brief"))
    assert tasks("title", "course", "done", "parent") == [
        ("Brief", "LAW 101", False, None),
        ("Outline", "LAW 101", True, 1),
    ]


def test_a_damaged_board_is_named(load):
    assert "from Trello, but parts of it are missing" in load("b.json", '{"cards": [3], "lists": []}').text


def test_microsoft_to_do(load, tasks):
    task = {
        "title": "Log",
        "importance": "high",
        "dueDateTime": {"dateTime": "2027-02-07T23:00:00.0000000", "timeZone": "UTC"},
        "recurrence": {"pattern": {"type": "weekly", "interval": 1, "daysOfWeek": ["monday"]}},
    }
    load("t.json", json.dumps({"@odata.context": "$metadata#Collection(todoTask)", "value": [task]}))
    assert tasks("due", "priority", "repeat") == [("2027-02-08", "high", "every Monday")]


def test_todoist_s_steps(load, tasks):
    load("t.csv", "TYPE,CONTENT,INDENT\ntask,Paper,1\ntask,Draft,2\ntask,Intro,3\ntask,Edit,2\ntask,Memo,1")
    assert tasks("parent") == [None, 1, 2, 1, None]


def test_a_link_in_todoist_s_title(load, tasks):
    load("t.csv", "TYPE,CONTENT\ntask,Read [the brief](https://example.edu/b)")
    assert tasks("title", "link") == [("Read the brief", "https://example.edu/b")]


def test_ticktick_with_no_zones(load, tasks):
    load("t.csv", "List Name,Title,Start Date,Due Date,Repeat,Priority,Status\nArt,Sketch,,2027-02-08,,5,2")
    assert tasks("due", "priority", "done") == [("2027-02-08", "high", True)]


def test_notion_s_spans_and_slots(load, tasks):
    rows = [
        'Paper,"February 1, 2027 → February 8, 2027"',
        'Call,"February 8, 2027 10:00 AM (GMT+2) → 11:00 AM"',
        'Final exam,"February 9, 2027 2:00 PM → 4:00 PM"',
    ]
    load("n.csv", "\n".join(["Name,Date", *rows]))
    assert tasks("start", "due", "kind") == [
        ("2027-02-01", "2027-02-08", "task"),
        (None, "2027-02-08T09:00:00+01:00", "task"),
        (None, "2027-02-09T14:00:00+01:00", "exam"),
    ]
