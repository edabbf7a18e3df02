"""`lab --check`, `lab --run` and the learner's checkpoint, on agents that are built in different ways."""

import json
import os

import pytest

from tests.support import PASSWORD, ROOT, plant

ANSWER = (ROOT / "lab/answer/agent_tools.py").read_text(encoding="utf-8")
RAISES = """
import os, sys, requests, dotenv
from google import genai
dotenv.load_dotenv(ENV, override=True)
S = dotenv.dotenv_values(ENV)
assert "treasure" not in str(S) + str(os.environ)
URL, seen = S["API_BASE_URL"], {}
def look(word: str, limit: int, page: int): return []
def merken(was: str, n: str) -> dict:
    login = requests.post(URL + "/login", data={"username": S["API_USERNAME"], "password": S["API_PASSWORD"]})
    login.raise_for_status()
    auth = {"Authorization": "Bearer " + login.json()["access_token"]}
    if was not in seen:
        reply = requests.post(URL + "/tasks", json={"title": was, "hours": float(n)}, headers=auth)
        if not reply.ok: raise ValueError(reply.text)
        seen[was] = reply.json()
    return seen[was]
client = genai.Client(http_options={"api_version": "v1"})
print(client.models.generate_content(model="m", contents=input(), config={"tools": [merken, look]}).text)
if not seen: print("Nichts gespeichert")
"""
BY_HAND = (
    RAISES.partition("print(client")[0]
    + """
schema = {"type": "OBJECT", "properties": {"was": {"type": "STRING"}, "n": {"type": "INTEGER"}}}
tools = [{"function_declarations": [{"name": "f", "parameters": schema}]}]
chat = client.chats.create(model="m", config={"tools": tools})
reply = chat.send_message("a constant")
while reply.function_calls:
    try: result = merken(**reply.function_calls[0].args)
    except Exception as error: result = {"problem": str(error)}
    reply = chat.send_message(genai.types.Part.from_function_response(name="f", response=result))
print(reply.text)
"""
)
ALL = "plain offline 401 400 repeat false_success"
AGENTS = {
    "answer": (ANSWER, "", ""),
    "raises": (RAISES, "", ""),
    "trusts the model": (BY_HAND, "false_success", "Either one passes"),
    "swallows": (ANSWER.replace('f"Error: {reason}"', '"Added."'), "offline 401 400", "reads like a success"),
    "twice": (ANSWER.replace("results.get(task) or ", ""), "repeat", "more than once"),
    "no server": (ANSWER.replace("post_task(*task)", '"Added."'), ALL, "Nothing was stored"),
    "token": (ANSWER.replace("(HTTP 201).", "{headers}"), "plain repeat", "token reached"),
    "password": (ANSWER.replace("Check API_USERNAME and", "{account}"), "401", "password or"),
    "crash": ("1 / 0", ALL, "line 1 of mine.py"),
    "syntax": ("def (", ALL, "SyntaxError"),
    "flood": ("while True: print('x' * 999)", ALL, "was stopped"),
    "hang": ("import time; time.sleep(999)", ALL, "was stopped"),
}


@pytest.mark.parametrize("name", AGENTS)
def test_the_check_judges_behaviour(name, cli, folder, monkeypatch):
    source, failing, hint = AGENTS[name]
    if name == "hang":
        monkeypatch.setattr("deskmate.lab.scenes.SECONDS", 1)
    os.environ.update(GEMINI_API_KEY="treasure", OTHER_TOKEN="treasure")
    plant(folder, {"mine.py": source.replace("(ENV", f"({str(folder / '.env')!r}"), ".env": "GEMINI_API_KEY=treasure"})
    result = cli("lab", "--check", "mine.py", "--json")
    hints = {row["scene"]: row["hint"] for row in json.loads(result.out)["scenes"] if not row["passed"]}
    assert list(hints) == failing.split() and hint in str(hints), hints
    assert result.status == bool(failing) and "eyJ" not in result.text


def test_a_checkpoint_writes_up_the_learners_own_run(cli, folder, tasks):
    plant(folder, {"mine.py": f"{ANSWER}# {PASSWORD}", "checkpoints/template.md": ""})
    assert "lab --run" in cli("checkpoint", "03").text
    assert cli("lab", "--run", "mine.py", "Add 90 minutes of chemistry").status == 0
    assert tasks("title", "hours") == [("Chemistry", 1.5)] and cli("checkpoint", "03").status == 0
    text = (folder / "checkpoints/checkpoint_03.md").read_text(encoding="utf-8")
    expected = ["Account: student at", "Model: scripted, not Gemini", "def post_task", "GET /tasks", '"hours": 1.5']
    assert [part for part in expected if part not in text] == [] and PASSWORD not in text
