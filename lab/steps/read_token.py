"""Log in to the task server in .env, and look inside the JWT that it gives you.

Predict: can you read the token without the server's secret? Is your password in it? Can you make it last longer?
"""

import base64
import json
import os
import sys
from datetime import datetime

import requests
from dotenv import load_dotenv


class LoginFailed(Exception):
    """There is no token. The message says why, and what to do."""


def log_in(server: str, username: str, password: str) -> str:
    """Send the name and password once, and return the token."""
    try:
        response = requests.post(f"{server}/login", data={"username": username, "password": password}, timeout=10)
    except requests.RequestException:
        raise LoginFailed(f"The server at {server} is not answering. Start it, or check API_BASE_URL.") from None
    if response.status_code != 200:
        raise LoginFailed(f"The login failed (HTTP {response.status_code}). Check API_USERNAME and API_PASSWORD.")
    return response.json()["access_token"]


def decode(part: str) -> dict:
    """Read one part of a token. It is JSON, written in base64 with the padding (=) left off."""
    return json.loads(base64.urlsafe_b64decode(part + "=="))


def encode(part: dict) -> str:
    """Write one part of a token. This needs no secret either."""
    return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")


def main() -> None:
    load_dotenv()
    for name in ("API_BASE_URL", "API_USERNAME", "API_PASSWORD"):
        if not os.getenv(name):
            sys.exit(f"{name} is not set. Put it in .env, as part 1 of README.md says.")
    server = os.environ["API_BASE_URL"].rstrip("/")
    try:
        token = log_in(server, os.environ["API_USERNAME"], os.environ["API_PASSWORD"])
    except LoginFailed as reason:
        sys.exit(str(reason))

    header, claims, signature = token.split(".")
    print("1. Header:   ", header, "\n   decoded:  ", decode(header))
    print("2. Claims:   ", claims, "\n   decoded:  ", decode(claims))
    print("   It ends at", datetime.fromtimestamp(decode(claims)["exp"]))
    print("3. Signature:", len(signature), "characters. It is not shown: whoever has all three parts can act as you.")

    a_day_longer = decode(claims)
    a_day_longer["exp"] += 24 * 60 * 60
    tries = {
        "without the token": {},
        "with the token": {"Authorization": f"Bearer {token}"},
        "with `exp` moved by a day": {"Authorization": f"Bearer {header}.{encode(a_day_longer)}.{signature}"},
    }
    for label, headers in tries.items():
        response = requests.get(f"{server}/tasks", headers=headers, timeout=10)
        print(f"GET /tasks {label}: HTTP {response.status_code}")


if __name__ == "__main__":
    main()
