"""Agents as learners write them. `BY_HAND` imports no SDK and so starts quickly: the wrong ones are made from it."""

from tests.support import ROOT

ANSWER = (ROOT / "lab/answer/agent_tools.py").read_text(encoding="utf-8")

BY_HAND = """
import json, os, sys
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

URL, seen = os.environ["API_BASE_URL"], {}

def post(url, data, **headers):
    return json.load(urlopen(Request(url, data.encode(), headers)))

def log_in():
    account = {"username": os.environ["API_USERNAME"], "password": os.environ["API_PASSWORD"]}
    return post(URL + "/login", urlencode(account))["access_token"]

def note(what, minutes):
    try:
        headers = {"Authorization": "Bearer " + log_in(), "Content-Type": "application/json"}
        if what not in seen:
            seen[what] = post(URL + "/tasks", json.dumps({"title": what, "hours": minutes / 60}), **headers)
        return {"id": seen[what]["id"]}
    except HTTPError as error:
        return {"code": error.code, "why": json.load(error)["detail"]}
    except OSError:
        return {"why": "No connection"}

schema = {"type": "OBJECT", "properties": {"what": {"type": "STRING"}, "minutes": {"type": "INTEGER"}}}
tools = [{"function_declarations": [{"name": "note", "parameters": schema}]}]
history = [{"role": "user", "parts": [{"text": sys.argv[1]}]}]
GEMINI = os.environ["GOOGLE_GEMINI_BASE_URL"] + "/v1beta/models/m:generateContent"
while True:
    said = post(GEMINI, json.dumps({"contents": history, "tools": tools}))["candidates"][0]["content"]
    call = said["parts"][0].get("functionCall")
    if not call:
        break
    result = note(**call["args"])
    history.append(said)
    history.append({"role": "user", "parts": [{"functionResponse": {"name": call["name"], "response": result}}]})
print(said["parts"][0]["text"])
sys.exit(0 if seen else 1)
"""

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

SDK_LOOP = (
    RAISES.partition("print(client")[0]
    + """
from google.genai import types
config = {"tools": [merken], "automatic_function_calling": {"disable": True}}
history = [sys.argv[1]]
while (reply := client.models.generate_content(model="m", contents=history, config=config)).function_calls:
    call = reply.function_calls[0]
    history.append(reply.candidates[0].content)
    history.append(types.Part.from_function_response(name=call.name, response=merken(**call.args)))
print(reply.text)
"""
)

ASYNC_CLASS = '''
import asyncio, os, httpx2
from google import genai

class Planner:
    async def plan(self, duration: float, subject: str, course: str | None = None) -> dict:
        """Schedule some work."""
        async with httpx2.AsyncClient(base_url=os.environ["API_BASE_URL"]) as web:
            account = {"username": os.environ["API_USERNAME"], "password": os.environ["API_PASSWORD"]}
            token = (await web.post("/login", data=account)).json()["access_token"]
            headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": subject.replace(" ", "-")}
            reply = await web.post("/tasks", json={"title": subject, "hours": duration}, headers=headers)
        return {"error": None, "task": reply.json()}

async def main():
    client = genai.Client()
    chat = client.aio.chats.create(model="m", config={"tools": [Planner().plan]})
    while True:
        print((await chat.send_message(input("You: "))).text)

asyncio.run(main())
'''


def changed(source, old, new):
    assert source.count(old) == 1, old
    return source.replace(old, new)
