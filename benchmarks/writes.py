"""The server's writes beside a bare FastAPI route's: python -m benchmarks.writes [URL_OF_AN_EMPTY_POSTGRESQL]

The same clients write to one server and then to the other, for several rounds.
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
from tests.support import PASSWORD, command, free_port, listens, wait_for

CLIENTS = 8
ROUNDS = 5
SECONDS = 1
BARE = [sys.executable, "-m", "uvicorn", "--factory", "benchmarks.bare_server:create_app", "--no-access-log"]


def start(line: list[str], settings: dict[str, str], stack: ExitStack) -> int:
    """Start a server that ends with the stack, and return its port."""
    port, quiet = free_port(), subprocess.DEVNULL
    server = subprocess.Popen([*line, "--port", str(port)], env=settings, stdout=quiet, stderr=quiet)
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
            connection.request("POST", "/tasks", json.dumps({"title": key}).encode(), headers)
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
    """Print each server's median rate, and their ratio."""
    settings = {"DESKMATE_HOME": scratch} | ({"DATABASE_URL": sys.argv[1]} if sys.argv[1:] else {})
    database, names = hosted_database(Settings(Path(scratch), values=settings)), [f"user{n}" for n in range(CLIENTS)]
    if not all(add_user(database, name, PASSWORD) for name in names):
        sys.exit("The database is not empty.")
    with ExitStack() as stack:
        ports = start(command("serve"), settings, stack), start(BARE, settings, stack)
        url = f"http://127.0.0.1:{ports[0]}/login"
        logins = (requests.post(url, {"username": name, "password": PASSWORD}, timeout=60) for name in names)
        tokens = [login.json()["access_token"] for login in logins]
        rounds = [[rate(port, tokens) for port in ports] for _ in range(ROUNDS)]
    ours, bare = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    print(f"Deskmate {ours:.0f} writes/s; bare route {bare:.0f} writes/s; ratio {ours / bare:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
