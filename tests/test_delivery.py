"""Reminders on their way to the phone, through a real ntfy server, and to the desktop."""

import io
import json
import os
import threading
import time
from datetime import datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse, RedirectResponse

from deskmate.agent.assistant import Assistant
from deskmate.errors import DeskmateError, SettingsError
from deskmate.reminders import delivery, phone, wishes
from deskmate.reminders.ntfy import Topic
from deskmate.settings import Settings, load_settings
from tests.phone import TOKEN, TOPIC
from tests.scripted import call
from tests.support import BERLIN, NOW, serving

pytestmark = pytest.mark.usefixtures("server")


def run(work=delivery.update):
    return Assistant(load_settings()).run("sync", work)


def update():
    outcome = run()
    assert outcome.ok, outcome.error
    return outcome


def elsewhere(*changes):
    """Change tasks as a feed or another computer does: behind this one's back."""
    Assistant(load_settings()).desk("").client.write(changes, os.urandom(16).hex())


def new(title, due, **fields):
    return {"op": "create", "task": {"title": title, "due": due, **fields}}


def hours_until(message):
    return round((message["time"] - time.time()) / 3600)


@pytest.fixture
def clock(monkeypatch):
    def set_to(*moment, zone=BERLIN):
        monkeypatch.setattr(Settings, "now", lambda _: datetime(*moment, tzinfo=zone))

    return set_to


@pytest.fixture
def behind_its_back(cli, monkeypatch):
    def command(*words):
        with monkeypatch.context() as patch:
            patch.setattr("deskmate.reminders.channels.are_on", lambda _: False)
            assert cli(*words).status == 0

    return command


@pytest.fixture
def shown(monkeypatch, home):
    notices = []
    os.environ["DESKMATE_DESKTOP_NOTICES"] = "on"
    monkeypatch.setattr("deskmate.reminders.desktop.show", lambda title, text: notices.append(f"{title}\n{text}"))
    return notices


def test_a_reminder_follows_its_task_at_once(ntfy, cli):
    def hours():
        return [hours_until(each) for each in ntfy.waiting("Essay")]

    cli("add", "Essay", "--due", "2026-12-27")
    assert hours() == [32]
    cli("edit", "1", "--due", "2026-12-28")
    assert hours() == [56]
    cli("done", "1")
    assert ntfy.waiting() == []
    cli("undo", "--yes")
    assert hours() == [56]
    cli("delete", "1", "--yes", "--dry-run")
    assert hours() == [56]
    cli("delete", "1", "--yes")
    update()
    assert ntfy.messages() == []  # What the user did is no news, either.


def test_a_request_and_its_undo_are_followed_and_the_model_never_sees_the_topic(ntfy, model, home):
    assistant = Assistant(load_settings(), yes=True)
    model.will(call("add_study_task", title="Essay", hours="2", due="Sunday"), "Done.")
    outcome = assistant.ask(f"Add an essay of 2 hours, due Sunday. My topic is {TOPIC}, at {ntfy.url}")
    assert len(ntfy.waiting("Essay")) == 1
    assistant.undo()
    assert ntfy.waiting() == []
    assert TOPIC not in repr(model.requests) + outcome.as_text()
    assert [path for path in home.rglob("*") if path.is_file() and TOPIC.encode() in path.read_bytes()] == []


def test_a_delayed_message_really_arrives_and_only_once(ntfy, cli, clock, home):
    clock(2026, 12, 25, 17, 59, 50)
    cli("add", "Überprüfung 数学", "--due", "2026-12-26")
    assert ntfy.arrived() == []
    deadline = time.monotonic() + 90
    while not ntfy.arrived() and time.monotonic() < deadline:
        time.sleep(0.5)
    clock(2026, 12, 25, 18, 1)
    update()
    clock(2026, 12, 25, 16, 0)  # It is set back.
    update()
    (home / "sent.json").unlink()
    update()
    assert [each["title"] for each in ntfy.arrived()] == ["Überprüfung 数学"]
    assert ntfy.waiting("数学") == []


def test_with_a_true_clock_a_message_is_set_for_the_very_second(ntfy, cli, monkeypatch):
    monkeypatch.setattr(Settings, "now", lambda _: datetime.now(BERLIN))
    day = datetime.now(BERLIN) + timedelta(1)
    cli("add", "Essay", "--due", (day + timedelta(1)).date())
    assert ntfy.waiting("Essay")[0]["time"] == day.replace(hour=18, minute=0, second=0, microsecond=0).timestamp()


@pytest.mark.parametrize("record", [None, b"{", b'{"format": 1, "phone": 3}'])
def test_without_its_record_it_repeats_nothing_and_still_withdraws(ntfy, cli, home, behind_its_back, record):
    ntfy.request("POST", f"/{TOPIC}", data="Not Deskmate's", params={"delay": "1h", "title": "Mine", "sid": "mine"})
    cli("add", "Essay", "--due", "2026-12-27")
    before = ntfy.counted()

    def lose_it_and_update():
        (home / "sent.json").unlink()
        if record:
            (home / "sent.json").write_bytes(record)
        update()

    lose_it_and_update()
    assert ntfy.counted() == before
    behind_its_back("done", "1")
    lose_it_and_update()
    assert [each["title"] for each in ntfy.waiting()] == ["Mine"]


def test_syncs_at_once_send_each_message_once(ntfy):
    update()
    elsewhere(new("Essay", "2026-12-27"))
    threads = [threading.Thread(target=run) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [each["title"] for each in ntfy.arrived()] == ["New: Essay"]
    assert ntfy.counted() == len(ntfy.messages())


@pytest.mark.parametrize("reaches_the_server", [False, True])
@pytest.mark.parametrize("request_number", [1, 2, 3])
def test_a_crash_at_any_request_loses_and_repeats_nothing(ntfy, home, monkeypatch, request_number, reaches_the_server):
    update()
    elsewhere(new("Essay", "2026-12-27"), new("Quiz", "2027-01-20"))
    post, seen = Topic.post, SimpleNamespace(requests=0, record=b"")

    def crash(*arguments):
        seen.requests += 1
        if reaches_the_server or seen.requests < request_number:
            post(*arguments)
        if seen.requests == request_number:
            seen.record = (home / "sent.json").read_bytes()
            raise DeskmateError("Killed")

    with monkeypatch.context() as patch:
        patch.setattr(Topic, "post", crash)
        assert run().error == "Killed"
    (home / "sent.json").write_bytes(seen.record)  # A process that is killed writes nothing more.
    update()
    assert [each["title"] for each in ntfy.arrived()] == ["2 changes"]
    assert len(ntfy.waiting("Essay")) == 1
    assert ntfy.counted() == len(ntfy.messages())


@pytest.mark.parametrize(("now", "due", "hours"), [((3, 27), "2027-03-29", 31), ((10, 30), "2027-11-01", 33)])
def test_the_evening_is_kept_across_a_clock_change(ntfy, cli, clock, now, due, hours):
    clock(2027, *now, 10)
    cli("add", "Essay", "--due", due)
    assert [hours_until(each) for each in ntfy.waiting("Essay")] == [hours]


def test_a_new_time_zone_moves_what_waits(ntfy, cli, clock):
    cli("add", "Essay", "--due", "2026-12-27")
    clock(2026, 12, 25, 4, zone=ZoneInfo("America/New_York"))
    update()
    assert [hours_until(each) for each in ntfy.waiting("Essay")] == [38]


def test_with_the_server_down_the_change_stands_and_sync_makes_it_good(ntfy, cli, tasks, behind_its_back):
    cli("add", "Essay", "--due", "2026-12-27")
    cli("add", "Quiz", "--due", "2027-01-20")
    ntfy.stop()
    result = cli("done", "1")
    assert result.status == 0 and "not up to date" in result.text and TOPIC not in result.text
    behind_its_back("edit", "2", "--due", "2027-01-18")
    assert "not answering" in run().error
    behind_its_back("edit", "2", "--due", "2027-01-16")
    assert cli.json("edit", "1", "--notes", "Handed in")["ok"]
    assert delivery.is_due(load_settings(), NOW + timedelta(minutes=5))
    ntfy.start()
    update()
    update()
    assert not delivery.is_due(load_settings(), NOW + timedelta(minutes=5))
    assert ntfy.waiting("Essay") == []
    assert [(each["title"], each["message"]) for each in ntfy.arrived()] == [
        ("Moved: Quiz", "Due Sat 16 Jan 2027. It was Wed 20 Jan 2027.")
    ]


def test_a_server_that_lost_its_messages_gets_them_again(ntfy, cli):
    cli("add", "Essay", "--due", "2026-12-27")
    ntfy.restart("--cache-file", "other.db")
    update()
    assert len(ntfy.waiting("Essay")) == 1


def test_a_token_is_used_and_never_shown(ntfy, cli):
    ntfy.ask_for_a_token()
    os.environ["NTFY_TOKEN"] = wrong = TOKEN[:-1] + "x"
    text = cli("add", "Essay", "--due", "2026-12-27").text
    assert "Set NTFY_TOKEN" in text and wrong not in text
    os.environ["NTFY_TOKEN"] = TOKEN
    update()
    assert len(ntfy.waiting("Essay")) == 1


def test_the_first_run_and_an_import_announce_nothing(ntfy, load):
    elsewhere(*(new(f"Sheet {n}", "2027-02-01") for n in range(30)))
    update()
    assert load("term.csv", "title,due\nEssay,2027-02-02\nQuiz,2027-02-03\n").status == 0
    update()
    assert ntfy.arrived() == []


def test_a_week_that_stops_fitting_is_announced_once(ntfy, cli):
    update()
    cli("add", "Thesis", "--hours", "200", "--due", "2026-12-30")
    cli("edit", "1", "--hours", "210")
    update()
    assert [each["title"] for each in ntfy.arrived()] == ["Your work no longer fits"]


def test_news_waits_for_the_end_of_quiet_hours_as_one_message(ntfy, clock):
    clock(2026, 12, 25, 23)
    assert run(lambda desk: wishes.set_times(desk, quiet="22:00 to 07:00", morning="off")).ok
    for title in ("Essay", "Quiz"):
        elsewhere(new(title, "2027-01-20"))
        update()
    assert [(each["title"], hours_until(each)) for each in ntfy.messages()] == [("2 changes", 8)]


def test_a_deadline_added_late_gets_no_instant_reminder(ntfy, cli, clock, shown):
    clock(2026, 12, 25, 17, 55)
    update()
    clock(2026, 12, 25, 18, 5)
    cli("add", "Essay", "--due", "2026-12-26")
    update()
    assert ntfy.arrived() == shown == []


def test_after_a_week_away_there_is_one_summary(ntfy, clock, shown):
    elsewhere(*(new(f"Sheet {day}", f"2027-01-{day:02}", hours=1) for day in range(1, 9)))
    update()
    elsewhere(new("Essay", "2027-01-20"))
    clock(2027, 1, 3, 18, 10)
    update()
    update()
    (summary,) = ntfy.arrived()
    assert shown == [f"While you were away\n{summary['message']}"]
    assert all(words in summary["message"] for words in ("overdue", "Sheet 4", "New: Essay"))


def test_hundreds_of_deadlines_on_one_day_are_one_message(ntfy, cli):
    elsewhere(*(new(f'Sheet {n:03} "{"𝔁" * 250}"', "2026-12-27") for n in range(300)))
    update()
    assert ntfy.counted() <= 4 and len(ntfy.waiting("300 deadlines")) == 1
    cli("done", "1")
    assert [each["title"] for each in ntfy.waiting("deadlines")] == ["299 deadlines"]


def test_endless_edits_stay_in_the_budget_and_leave_room_to_withdraw(ntfy, cli, monkeypatch):
    for name in ("BUDGET", "BUDGET_FOR_REWORDING", "BUDGET_FOR_MORNINGS"):
        monkeypatch.setattr(phone, name, getattr(phone, name) // 5)
    cli("add", "Essay", "--hours", "6", "--due", "2026-12-28")
    texts = [cli("edit", "1", "--title", f"Essay {n}").text for n in range(20)]
    assert "Left out" not in texts[-1] and ntfy.waiting("Essay 19") == []
    cli("add", "Quiz", "--due", "2026-12-27")
    assert len(ntfy.waiting("Quiz")) == 1
    texts = [cli("edit", "1", "--due", f"2026-12-{27 + n % 2}").text for n in range(12)]
    assert "Left out for now" in texts[-1]
    cli("done", "1", "2")
    assert ntfy.waiting() == []
    assert ntfy.counted() <= phone.BUDGET


def test_a_full_quota_is_left_alone_for_an_hour(ntfy, clock):
    ntfy.restart("--visitor-message-daily-limit", "1")
    elsewhere(new("Essay", "2026-12-27"))
    assert "too many requests" in run().error
    assert [each["title"] for each in ntfy.waiting()] == ["Essay"]
    ntfy.restart()
    assert "too many requests" in run().error
    clock(2026, 12, 25, 11, 1)
    update()
    assert ntfy.waiting("Your plan")


def test_the_chat_s_commands_and_single_tools_are_followed(ntfy, cli, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("/add Essay --due 2026-12-27\n"))
    cli()
    assert len(ntfy.waiting("Essay")) == 1
    assert cli.tool("add_study_task", title="Quiz", due="2026-12-27").status == 0
    assert len(ntfy.waiting("Quiz")) == 1


def test_a_test_goes_to_both_channels(ntfy, shown):
    assert run(delivery.send_test).ok
    assert len(ntfy.arrived()) == len(shown) == 1


def test_the_desktop_shows_a_notice_once_whatever_the_clock_does(cli, clock, shown):
    cli("add", "Essay", "--due", "2026-12-26")
    evening = NOW.replace(hour=18)
    assert [delivery.is_due(load_settings(), moment) for moment in (NOW, evening)] == [False, True]
    for hour, zone in ((18, BERLIN), (17, BERLIN), (18, BERLIN), (18, ZoneInfo("America/New_York"))):
        clock(2026, 12, 25, hour, 5, zone=zone)
        update()
    assert shown == ["Essay\nDue Sat 26 Dec 2026"]
    assert not delivery.is_due(load_settings(), evening)


def test_a_notice_that_could_not_be_shown_is_tried_again(cli, clock, shown, monkeypatch):
    def fail(*_):
        raise DeskmateError("No desktop.")

    cli("add", "Essay", "--due", "2026-12-26")
    clock(2026, 12, 25, 18, 5)
    with monkeypatch.context() as patch:
        patch.setattr("deskmate.reminders.desktop.show", fail)
        assert run().error == "No desktop."
    update()
    assert len(shown) == 1


@pytest.mark.parametrize(("path", "words"), [("moved", "not followed"), ("portal", "not an ntfy server")])
def test_what_is_not_ntfy_is_named(path, words):
    app, asked = FastAPI(), []
    app.get("/moved/{rest:path}")(lambda: RedirectResponse("/other"))
    app.get("/portal/{rest:path}")(lambda: HTMLResponse("<p>Log in</p>"))
    app.get("/other")(lambda: asked.append(True))
    with serving(app) as address:
        os.environ.update(NTFY_URL=f"{address}/{path}/{TOPIC}", NTFY_TOKEN=TOKEN)
        assert words in run().error
    assert not asked


@pytest.mark.parametrize(
    "address", [TOPIC, "https://push.example", f"http://push.example/{TOPIC}", f"https://a:b@push.example/{TOPIC}"]
)
def test_an_address_that_is_wrong_or_unsafe_is_refused_unread(home, address):
    with pytest.raises(SettingsError, match="NTFY_URL") as error:
        Topic(Settings(home, values={"NTFY_URL": address}))
    assert TOPIC not in str(error.value)


def test_plain_http_on_a_private_network_has_a_warning(home):
    roots = ("http://192.168.1.5", "http://pi.local:8080", "http://localhost", "push.example")
    warnings = [Topic(Settings(home, values={"NTFY_URL": f"{root}/{TOPIC}"})).warning for root in roots]
    assert list(map(bool, warnings)) == [True, True, False, False]


def test_the_record_holds_no_text(ntfy, cli, home):
    cli("add", "Essay", "--due", "2026-12-27")
    record = (home / "sent.json").read_text()
    assert json.loads(record)["phone"]["entries"] and "Essay" not in record and "127.0.0.1" not in record


def test_a_saved_setting_is_replaced_or_forgotten_and_the_rest_is_kept(home):
    home.mkdir(exist_ok=True)
    (home / ".env").write_bytes(b"# Mine\r\nexport NTFY_URL = 'old'\r\nOTHER=1")
    load_settings().save("NTFY_URL", "new")
    assert (home / ".env").read_text() == "# Mine\nOTHER=1\nNTFY_URL=new\n"
    load_settings().forget("NTFY_URL")
    assert (home / ".env").read_text() == "# Mine\nOTHER=1\n"


def test_the_summary_names_each_task_once_and_has_no_empty_line(ntfy, cli, clock):
    cli("add", "Reading", "--due", "2027-01-04", "--hours", "3")
    for words in ("Friday at 9", "Thursday at 9 to call mum", "2 days before #1 to print it"):
        assert cli("remind", words).status == 0
    update()
    elsewhere(new("Quiz 2", "2027-01-08", hours=2))
    clock(2027, 1, 3, 9, 0)
    update()
    update()
    (summary,) = ntfy.arrived()
    assert summary["message"].splitlines() == [
        "It fits.",
        "Reminder: call mum",
        "Reading, due Mon 4 Jan 2027 · print it · study Sun 10:00",
        "New: Quiz 2 · Due Fri 8 Jan 2027",
    ]


def test_a_late_plan_keeps_its_lines_beside_other_reminders(clock, shown):
    elsewhere(new("Reading", "2026-12-30", hours=6))
    update()
    elsewhere(new("Quiz", "2027-01-08"))
    clock(2026, 12, 26, 9, 0)
    update()
    (notice,) = shown
    lines = notice.splitlines()
    assert lines[:3] == ["2 reminders", "New: Quiz · Due Fri 8 Jan 2027.", "Your plan for Sat 26 Dec 2026:"]
    assert lines[-1] == "Next: Reading, due Wed 30 Dec 2026"


def test_new_wording_waits_in_silence_and_a_later_sync_brings_it(ntfy, cli, clock, monkeypatch):
    cli("add", "Essay", "--due", "2026-12-27")
    with monkeypatch.context() as patch:
        patch.setattr(phone, "BUDGET_FOR_REWORDING", 0)
        assert "Left out" not in cli("edit", "1", "--title", "Paper").text + cli("sync").text
    assert len(ntfy.waiting("Essay")) == 1
    clock(2026, 12, 25, 10, 5)
    assert delivery.is_due(load_settings(), load_settings().now())
    update()
    assert len(ntfy.waiting("Paper")) == 1
