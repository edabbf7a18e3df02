"""Tests to copy. Run them with: python -m pytest

`responses` answers in place of the server, so a test needs no server, no key and no model.
The last test is of your own tool. Write more like it in tests/test_agent_tools.py. Your tool remembers what it has
stored, so give each test a title of its own.
"""

from pathlib import Path

import pytest
import requests
import responses
from read_token import LoginFailed, log_in

SERVER = "http://tasks.test"  # As in conftest.py.


@responses.activate
def test_a_login_sends_the_account_and_returns_the_token():
    responses.post(f"{SERVER}/login", json={"access_token": "a.b.c"})

    assert log_in(SERVER, "ana", "my-password") == "a.b.c"
    assert responses.calls[0].request.body == "username=ana&password=my-password"


@responses.activate
def test_a_401_is_named_and_the_password_is_not():
    responses.post(f"{SERVER}/login", status=401, json={"detail": "Wrong user name or password."})

    with pytest.raises(LoginFailed, match="401") as failure:
        log_in(SERVER, "ana", "my-password")
    assert "my-password" not in str(failure.value)


@responses.activate
def test_a_server_that_is_offline_is_named():
    responses.post(f"{SERVER}/login", body=requests.ConnectionError())

    with pytest.raises(LoginFailed, match="not answering"):
        log_in(SERVER, "ana", "my-password")


@pytest.mark.skipif(not Path("agent_tools.py").exists(), reason="There is no agent_tools.py yet.")
@responses.activate
def test_your_tool_gives_the_model_the_reason_for_a_400():
    from agent_tools import add_study_task

    responses.post(f"{SERVER}/login", json={"access_token": "a.b.c"})
    responses.post(f"{SERVER}/tasks", status=400, json={"detail": "That is too long."})

    assert "That is too long." in str(add_study_task("Thesis", 600))
    assert responses.calls[-1].request.headers["Authorization"] == "Bearer a.b.c"
