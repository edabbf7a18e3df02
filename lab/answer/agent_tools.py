"""A model answer for the lab: python answer/agent_tools.py "Add 3 hours of biology homework." """

import math
import os
import sys

import requests
from dotenv import load_dotenv
from google import genai
from google.genai import types

load_dotenv()

BASE_URL = os.getenv("API_BASE_URL", "http://127.0.0.1:8000").rstrip("/")
TIMEOUT_SECONDS = 10

results: dict[tuple[str, float], str] = {}
"""What each task of this run came to, so that a repeated call adds nothing."""


class Refused(Exception):
    """The task was certainly not stored. The message says why, and what to do."""


def get_jwt_token() -> str:
    """Log in with the account in .env, and return the token."""
    account = {"username": os.getenv("API_USERNAME", ""), "password": os.getenv("API_PASSWORD", "")}
    try:
        response = requests.post(f"{BASE_URL}/login", data=account, timeout=TIMEOUT_SECONDS)
        if response.status_code != 200:  # The body is left out: a server may echo the password.
            raise Refused(f"The login failed (HTTP {response.status_code}). Check API_USERNAME and API_PASSWORD.")
        return str(response.json()["access_token"])
    except (requests.ConnectionError, requests.Timeout):
        raise Refused(f"The server at {BASE_URL} is not answering. Start it with `deskmate serve`.") from None
    except (ValueError, KeyError):
        raise Refused(f"{BASE_URL} is not a task server. Check API_BASE_URL.") from None


def post_task(title: str, hours: float) -> str:
    """Send one task, once, and describe what came of it."""
    if not title:
        raise Refused("The title is empty. Give a short one.")
    if not math.isfinite(hours) or hours <= 0:
        raise Refused("Hours must be a number above 0. Ask the user how long it takes.")
    headers = {"Authorization": f"Bearer {get_jwt_token()}"}
    task = {"title": title, "hours": hours}
    try:
        response = requests.post(f"{BASE_URL}/tasks", json=task, headers=headers, timeout=TIMEOUT_SECONDS)
    except requests.RequestException:
        return "Error: No reply came, so the task may or may not be stored. Do not send it again."
    if response.status_code == 201:
        return f"Added {title}, {hours:g} h (HTTP 201)."
    if response.status_code == 401:
        raise Refused("The server did not accept the token (HTTP 401). Check the account in .env.")
    if response.status_code in (400, 422):
        raise Refused(f"The server refused the task (HTTP {response.status_code}): {response.text[:200]}")
    return f"Error: The server answered HTTP {response.status_code}. Check the list before trying again."


def add_study_task(title: str, hours: float) -> str:
    """Add one task to the user's study list. Use it when they ask to add or schedule some work.

    Args:
        title: What is to be done, such as "Biology homework".
        hours: How long it takes, in hours. For 90 minutes, give 1.5.

    Returns:
        What was stored, or "Error: ..." with the cause. Tell the user about an error.
    """
    # With automatic calling, response.function_calls is empty afterwards. This is where a call can be seen.
    print(f"call:   add_study_task(title={title!r}, hours={hours!r})")
    task = (title.strip(), hours)
    try:
        result = results[task] = results.get(task) or post_task(*task)
    except Refused as reason:
        result = f"Error: {reason}"
    print(f"result: {result}")
    return result


def main(prompt: str) -> int:
    """Ask Gemini. The exit status follows what was stored, whatever the model says."""
    if not prompt or not os.getenv("GEMINI_API_KEY"):
        print("Put GEMINI_API_KEY in .env, and give a request in quotes.", file=sys.stderr)
        return 2
    options = types.HttpOptions(api_version="v1beta", timeout=60_000)
    client = genai.Client(api_key=os.environ["GEMINI_API_KEY"], vertexai=False, http_options=options)
    model = os.getenv("GEMINI_MODEL", "gemini-3.5-flash-lite")
    config = types.GenerateContentConfig(tools=[add_study_task])
    if "flash-lite" in model:  # It barely thinks unless it is told to.
        config.thinking_config = types.ThinkingConfig(thinking_level=types.ThinkingLevel.MEDIUM)
    chat = client.chats.create(model=model, config=config)
    try:
        print(chat.send_message(prompt).text or "(The model said nothing.)")
    except Exception as error:  # Sending the message again would run the tool again, so stop here.
        print(f"Gemini failed: {error}. The results above still hold.", file=sys.stderr)
        return 3
    if not results:
        print("No task was stored, whatever the model says.")
    return 0 if results and not any(result.startswith("Error") for result in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main(" ".join(sys.argv[1:])))
