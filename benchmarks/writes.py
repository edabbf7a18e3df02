"""The server's writes beside a bare FastAPI route's: python -m benchmarks.writes [URL_OF_AN_EMPTY_POSTGRESQL]

The same clients write to one server and then to the other, for several rounds. Both get the same request: a task,
with a token and a new Idempotency-Key, on a connection that is kept open.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import requests

from deskmate.server.accounts import add_user
from deskmate.server.application import hosted_database
from deskmate.settings import Settings
from tests.support import PASSWORD, ROOT, free_port, listens, wait_for

CLIENTS = 8
ROUNDS = 9
SECONDS = 1
BODY = json.dumps({"title": "Biology homework", "hours": 3, "due": "2027-01-08", "course": "Biology"}).encode()
UVICORN = [sys.executable, "-m", "uvicorn", "--no-access-log", "--factory"]
APPS = ("deskmate.server:worker_app", "benchmarks.bare_server:create_app")


def start(app: str, settings: dict[str, str], stack: ExitStack) -> int:
    """Start a server that ends with the stack, and return its port."""
    port, quiet = free_port(), subprocess.DEVNULL
    server = subprocess.Popen([*UVICORN, app, "--port", str(port)], cwd=ROOT, env=settings, stdout=quiet, stderr=quiet)
    stack.enter_context(server)
    stack.callback(server.terminate)
    wait_for(lambda: listens(port))
    return port


def client(port: int, until: float, token: str) -> int:
    """Add tasks until the time is up, and return how many."""
    count = 0
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        while time.perf_counter() < until:
            key = uuid.uuid4().hex
            headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": key, "Content-Type": "application/json"}
            connection.request("POST", "/tasks", BODY, headers)
            reply = connection.getresponse()
            body = reply.read()
            assert reply.status == 201, body
            count += 1
    return count


def rate(port: int, tokens: list[str]) -> float:
    """Run one round, and return its writes a second."""
    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        count = sum(pool.map(partial(client, port, began + SECONDS), tokens))
    return count / (time.perf_counter() - began)


def main(scratch: str) -> None:
    """Print each server's median rate, and the ratio of each round's pair."""
    settings = {"DESKMATE_HOME": scratch} | ({"DATABASE_URL": sys.argv[1]} if sys.argv[1:] else {})
    database, names = hosted_database(Settings(Path(scratch), values=settings)), [f"user{n}" for n in range(CLIENTS)]
    if not all(add_user(database, name, PASSWORD) for name in names):
        sys.exit("The database is not empty.")
    with ExitStack() as stack:
        ports = [start(app, settings, stack) for app in APPS]
        url = f"http://127.0.0.1:{ports[0]}/login"
        logins = (requests.post(url, {"username": name, "password": PASSWORD}, timeout=60) for name in names)
        tokens = [login.json()["access_token"] for login in logins]
        rounds = [[rate(port, tokens) for port in ports] for _ in range(ROUNDS)]
    ours, bare = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    ratios = [first / second for first, second in rounds]
    print(f"Deskmate {ours:.0f} writes/s; bare route {bare:.0f} writes/s")
    print(f"ratio {statistics.median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
