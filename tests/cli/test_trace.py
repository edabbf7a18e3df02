"""`--trace` shows what travelled, in order, and never a secret."""

import io
import json
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from deskmate import Assistant, Call, Note, Progress, Receipts, load_settings, read_only
from deskmate.cli import main
from deskmate.cli.trace import tracing
from deskmate.network import InterruptibleSession
from tests.scripted import CutOff, LoopbackServer, Raw, call
from tests.support import PASSWORD

every_wire = pytest.mark.parametrize("wire", ["gemini", "ollama", "openai"])


def in_order(text, *pieces):
    for piece in pieces:
        assert piece in text
        text = text.partition(piece)[2]


def answering(body):
    return LoopbackServer(lambda *_: Raw(200, body))


@every_wire
def test_a_turn_is_told_in_order(server, model, cli):
    model.will(call("add_study_task", title="Biology homework", hours=3), "That is on your list.")
    result = cli("--trace", "Add 3 hours of biology homework")
    in_order(
        result.text.removeprefix(result.out),
        f"POST {server.url}/login",
        "username=student&password=[secret]",
        '"access_token": "[secret]"',
        f"GET {server.url}/tasks",
        '"sub": "student"',
        "To the model: POST",
        "list_tasks",
        "Text: Add 3 hours of biology homework",
        "The declaration of add_study_task",
        '"required": [',
        "From the model: 1 call",
        f"POST {server.url}/tasks",
        "Reply: 201",
        "Result: ",
        "Added #1 Biology homework",
        "That is on your list.",
    )
    assert result.text.count("The declaration of") == 1
    keys = [value for name, value in os.environ.items() if name.endswith("_API_KEY")]
    assert not any(secret in result.text for secret in (PASSWORD, "eyJ", *keys))


@every_wire
def test_retries_and_unusable_replies_are_shown(server, model, cli):
    model.will(Raw(503, {"error": {"message": "overloaded"}}), CutOff(call("list_tasks")), "Hello.")
    text = cli("--trace", "Say hello").text
    in_order(text, "service: 503", "overloaded", "The same request again.", "It ended with", "Your last reply was cut")


def test_a_command_keeps_its_json_whole_and_the_trace_ends_with_it(server, cli):
    result = cli("add", "Essay 2h", "--trace", "--json")
    assert json.loads(result.out)["ok"]
    assert re.search("Idempotency-Key: …[0-9a-f]{6}\n", result.text)
    assert "Request:" not in cli("list").text


def test_a_call_by_hand_shows_a_refused_login(server, cli):
    os.environ["API_PASSWORD"] = "wrong"
    text = cli("call", "list_tasks", "--trace").text
    in_order(
        text, "The declaration of list_tasks", "Your call", "password=[secret]", "Reply: 401", "The result", "Error"
    )


def test_in_the_chat_it_can_hold_for_one_line(server, model, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("/list --trace\n/add Essay 2h\n"))
    text = cli().text
    assert f"GET {server.url}/tasks" in text
    assert f"POST {server.url}/tasks" not in text


def test_a_users_own_tool_is_shown(server, capsys):
    from agent_tools import TOOLS

    assert main(TOOLS, ["call", "check_server", "status=late", "--trace"]) == 1
    in_order(capsys.readouterr().err, "/tasks?status=late&limit=1", '"sub": "student"', "Reply: 400")


def test_secrets_go_even_when_short_or_quoted_back():
    steps = []
    with answering({"detail": "no user has pw1 or opaque-token or k3y"}) as site, tracing(steps.append):
        headers = {"Authorization": "Bearer opaque-token", "X-Api-Key": "header-key"}
        requests.post(f"{site.url}/in?apiKey=k3y&city=Rome", {"password": "pw1"}, headers=headers)
    text = "\n".join(steps)
    assert "city=Rome" in text
    assert "no user has" in text
    assert not re.search("pw1|opaque-token|k3y|header-key", text)


def test_a_secret_goes_whatever_its_type():
    steps = []
    with answering({"detail": "904711 is wrong", "auth": False}) as site, tracing(steps.append):
        requests.post(site.url, json={"pin": 904711, "api_key": ["first"], "credentials": {"value": "second"}})
    text = "\n".join(steps)
    assert '"auth": false' in text
    assert "is wrong" in text
    assert not re.search("904711|first|second", text)


def test_a_long_body_is_cut_after_redaction_and_stays_text():
    steps = []
    with answering({"a": "\x1b[2J\x9b" + "x" * 1_460 + " AIza" + "k" * 35 + " y" * 900}) as site, tracing(steps.append):
        requests.get(site.url)
    assert "more characters" in steps[1]
    assert not re.search("AIza|\x1b|\x9b", steps[1])


def test_a_feed_shows_only_its_host(server, cli):
    with answering("not a calendar") as site:
        text = cli("import", f"{site.url}/private-path", "--trace").text
    assert f"GET {site.url}/[secret]" in text
    assert "private-path" not in text


def test_a_request_that_gets_no_reply_is_shown_on_the_windows_session_too():
    steps = []
    with answering("") as site:
        pass
    with tracing(steps.append), pytest.raises(requests.ConnectionError):
        InterruptibleSession().get(site.url)
    assert steps[1] == "[2] No reply: ConnectionError"


def test_threads_see_only_their_own_and_listeners_hear_nothing_new(home):
    together, events = threading.Barrier(3, timeout=30), []

    @read_only
    def fetch(url: str) -> int:
        together.wait()
        status = requests.get(url).status_code
        together.wait()
        return status

    def work(name):
        steps, assistant = [], Assistant(load_settings(), [fetch], listener=events.append)
        if name == "unwatched":
            assistant.call("fetch", {"url": f"{site.url}/{name}"})
        else:
            with tracing(steps.append):
                assistant.call("fetch", {"url": f"{site.url}/{name}"})
        return re.findall(r"GET \S+/(\w+)", "\n".join(steps))

    with answering({}) as site, ThreadPoolExecutor(3) as threads:
        assert list(threads.map(work, ["ann", "bob", "unwatched"])) == [["ann"], ["bob"], []]
    assert {type(event) for event in events} <= {Call, Note, Progress, Receipts}
