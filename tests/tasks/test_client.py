"""What the model is told when the task server fails, and adding to a user's own bare server."""

import json
import os
import ssl
from typing import Annotated

import pytest
import requests
import responses
import trustme
from fastapi import FastAPI, Form, Header, HTTPException
from pydantic import BaseModel

from deskmate.tools import add_study_task, add_study_tasks, list_tasks
from tests.scripted import LoopbackServer, Raw
from tests.support import PASSWORD, free_port, serving

URL = "http://127.0.0.1:9"
TOKEN = "token-abcdef"
STORED = {"id": 7, "title": "Essay", "hours": 2.0}


@pytest.fixture
def fake():
    os.environ.update(API_BASE_URL=URL, API_USERNAME="student", API_PASSWORD="hunter")
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        mock.logins = mock.post(f"{URL}/login", json={"access_token": TOKEN, "features": ["idempotency", "grades"]})
        yield mock


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"body": requests.ConnectionError()}, ["Outcome unknown", "127.0.0.1:9 is not answering", "serve"]),
        ({"body": requests.ReadTimeout()}, ["Outcome unknown", "timed out"]),
        ({"status": 400, "json": {"detail": "hours: too many"}}, ["HTTP 400", "hours: too many", "Correct that"]),
        ({"status": 401, "json": {"detail": f"Bad token {TOKEN}"}}, ["HTTP 401", "Bad token", "API_PASSWORD"]),
        (
            {
                "status": 422,
                "json": {"detail": [{"loc": ["body", "hours"], "msg": "Field required", "input": "hunter"}]},
            },
            ["HTTP 422", "hours: Field required"],
        ),
        ({"status": 500, "body": "Traceback " * 999}, ["HTTP 500", "its log"]),
        (
            {"status": 200, "body": "<html>Welcome to the campus network</html>"},
            ["HTTP 200", "not the JSON", "API_BASE_URL"],
        ),
        ({"status": 302, "headers": {"Location": "http://127.0.0.1:1/"}}, ["HTTP 302", "API_BASE_URL"]),
    ],
)
def test_a_failure_is_a_short_error_with_cause_and_next_step(fake, reply, expected):
    fake.post(f"{URL}/tasks", **reply)
    told = add_study_task("Essay", 2)
    assert told.startswith("Error:")
    assert len(told) < 600
    assert [part for part in expected if part not in told] == []
    assert TOKEN not in told
    assert "hunter" not in told
    assert all(call.request.req_kwargs["timeout"] for call in fake.calls)


def test_a_server_that_is_off_is_a_plain_failure():
    os.environ.update(API_BASE_URL=f"127.0.0.1:{free_port()}", API_USERNAME="a", API_PASSWORD="b")
    told = add_study_task("Essay")
    assert "is not answering" in told
    assert "unknown" not in told


def test_https_on_this_machine_trusts_a_named_authority_and_takes_no_proxy():
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    replies = {"/login": Raw(200, {"access_token": TOKEN}), "/tasks": Raw(201, STORED)}
    with LoopbackServer(lambda method, path, *_: replies[path], tls) as server, authority.cert_pem.tempfile() as root:
        os.environ.update(API_BASE_URL=server.url, API_USERNAME="student", API_PASSWORD="hunter")
        os.environ.update(https_proxy=URL, no_proxy="")
        assert "secure connection" in add_study_task("Essay", 2)
        os.environ["REQUESTS_CA_BUNDLE"] = root + ".missing"
        assert "Set REQUESTS_CA_BUNDLE to one that does" in add_study_task("Essay", 2)
        os.environ["REQUESTS_CA_BUNDLE"] = root
        assert "Added #7 Essay" in add_study_task("Essay", 2)
        os.environ["API_BASE_URL"] = server.url.upper()
        assert "Added #7 Essay" in add_study_task("Essay", 2)


def test_the_token_is_cached_and_renewed_once(fake):
    for status in (201, 401, 201, 401):
        fake.post(f"{URL}/tasks", status=status, json=STORED)
    assert "Added #7" in add_study_task("Essay", 2)
    assert fake.logins.call_count == 1
    assert "Added #7" in add_study_task("Essay", 2)
    assert fake.logins.call_count == 2
    assert "HTTP 401" in add_study_task("Essay", 2)
    assert fake.logins.call_count == 3


def test_a_cached_token_is_not_used_for_another_user_or_password(server):
    assert "Added" in add_study_task("Essay")
    os.environ["API_USERNAME"] = "other"
    assert list_tasks() == "0 tasks."
    os.environ["API_PASSWORD"] = "wrong"
    assert "HTTP 401" in list_tasks()


def test_a_retry_carries_the_same_key(fake):
    fake.post(f"{URL}/tasks", status=503)
    fake.post(f"{URL}/tasks", status=201, json=STORED)
    assert "Added #7" in add_study_task("Essay", 2)
    keys = [call.request.headers["Idempotency-Key"] for call in fake.calls[1:]]
    assert len(keys) == 2
    assert keys[0] == keys[1]


def test_a_post_to_a_bare_server_is_never_sent_twice(fake):
    fake.replace("POST", f"{URL}/login", json={"access_token": TOKEN})
    posts = fake.post(f"{URL}/tasks", body=requests.ConnectionError())
    assert "Outcome unknown" in add_study_task("Essay", 2)
    assert posts.call_count == 1


def test_a_bare_server_s_200_that_confirms_nothing_is_no_success(fake):
    fake.replace("POST", f"{URL}/login", json={"access_token": TOKEN})
    fake.post(f"{URL}/tasks", json={"error": "database locked"})
    assert "Outcome unknown" in (told := add_study_task("Essay", 2))
    assert "database locked" in told


class BareTask(BaseModel):
    title: str
    hours: float


@pytest.fixture
def bare():
    app, stored = FastAPI(), []

    @app.post("/login")
    def login(username: Annotated[str, Form()], password: Annotated[str, Form()]):
        return {"access_token": TOKEN, "token_type": "bearer"}

    @app.post("/tasks", status_code=201)
    def add(task: BareTask, authorization: Annotated[str, Header()]):
        if authorization != f"Bearer {TOKEN}":
            raise HTTPException(401)
        stored.append(task.title)
        return {"id": len(stored), **task.model_dump()}

    with serving(app) as url:
        os.environ.update(API_BASE_URL=url, API_USERNAME="student", API_PASSWORD=PASSWORD)
        yield stored


def test_a_bare_server_can_add_and_the_rest_is_explained(bare, cli, folder):
    added = cli("add", "3h biology friday")
    assert "Added #1 Biology · 3 h (on 127.0.0.1:" in added.out
    assert "does not confirm the due" in added.out
    assert "Jan" not in added.out
    assert "can only be added" in cli("list").text
    undone = cli("undo", "--yes")
    assert undone.status == 1
    assert 'Cannot take back "Biology"' in undone.out


def test_a_batch_to_a_bare_server_says_how_far_it_got(bare):
    told = add_study_tasks([{"title": "A", "hours": 1}, {"title": "B"}, {"title": "C", "hours": 1}])
    assert bare == ["A"]
    assert "hours: Field required" in told
    assert "do not send them again: Added #1 A" in told


def test_a_checkpoint_falls_back_on_a_bare_server_s_reply(bare, cli, folder):
    cli("Add 3 hours of biology homework")
    cli("checkpoint", "01")
    text = (folder / "checkpoints/checkpoint_01.md").read_text(encoding="utf-8")
    assert "(201)" in text
    assert json.dumps("Biology homework") in text
