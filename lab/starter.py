"""Your agent: python agent_tools.py "Add 3 hours of biology homework."

Copy this file to agent_tools.py, and fill in the four gaps. AGENTS.md describes the server.
To see how far you are: deskmate lab --check agent_tools.py
"""

import os
import sys

import requests  # noqa: F401  You need it from gap 1 on.
from dotenv import load_dotenv
from google import genai
from google.genai import types

load_dotenv()

SERVER = os.getenv("API_BASE_URL", "").rstrip("/")
stored = []  # Each (title, hours) that the server has stored in this run.


def send_task(title: str, hours: float) -> str:
    """Send one task to the server, and say in a sentence what happened."""
    # Gap 1: log in with API_USERNAME and API_PASSWORD. `log_in` in steps/read_token.py shows how.
    # Gap 2: send the task to /tasks with requests.post(URL, json=..., headers=..., timeout=10).
    #        On a 201, append (title, hours) to `stored`, and return "Added ...".
    # Gap 3: return "Error: ..." if the server is offline, for a 401, and for a 400 with the server's own reason.
    #        Offline is an exception, requests.ConnectionError. The other two are in `response.status_code`.
    # Gap 4: if this task is in `stored` already, say so, and do not send it again.
    return "Error: This tool is not written yet. Nothing was stored."


def add_study_task(title: str, hours: float) -> str:
    """Add one task to the user's study list. Use it when they ask to add some work.

    Args:
        title: What is to be done, such as "Biology homework".
        hours: How long it takes, in hours. For 90 minutes, give 1.5.

    Returns:
        What was stored, or "Error: ..." with the cause. Tell the user about an error.
    """
    print(f"call:   add_study_task({title!r}, {hours!r})")
    result = send_task(title, hours)
    print(f"result: {result}")
    return result


def main(request: str) -> int:
    """Ask the model. The exit status follows what was stored, not what the model says."""
    if not request:
        sys.exit('Give a request in quotes, such as "Add 3 hours of biology homework."')
    if not os.getenv("GEMINI_API_KEY"):
        sys.exit(f'There is no GEMINI_API_KEY. Use the scripted model: deskmate lab --run agent_tools.py "{request}"')
    client = genai.Client(http_options=types.HttpOptions(api_version="v1beta"))
    config = types.GenerateContentConfig(tools=[add_study_task])
    chat = client.chats.create(model=os.getenv("GEMINI_MODEL") or "gemini-3.5-flash-lite", config=config)
    print(chat.send_message(request).text)
    print("Really stored:", stored)
    return 0 if stored else 1


if __name__ == "__main__":
    sys.exit(main(" ".join(sys.argv[1:])))
