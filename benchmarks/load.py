"""Writes under load while the server is killed: python -m benchmarks.load [URL_OF_AN_EMPTY_POSTGRESQL]

Fifty clients, each with an account, make 10,000 writes on loopback. Every tenth is sent twice at once.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import requests

from deskmate.server.accounts import add_user
from deskmate.server.application import hosted_database
from deskmate.settings import Settings
from tests.support import PASSWORD, command, free_port, listens, wait_for

CLIENTS = 50
WRITES_EACH = 200
KILL_AT = (2_500, 5_000, 7_500)
LONGEST_RUN = 900

port, deadline = free_port(), time.monotonic() + LONGEST_RUN
acknowledged: list[float] = []
latencies: list[float] = []
statuses: list[int] = []


def start_server(settings: dict[str, str]) -> subprocess.Popen[bytes]:
    """Start `serve` in a process group of its own, so that its workers can be killed with it."""
    line = command("serve", "--port", port, "--workers", 2 if "DATABASE_URL" in settings else 1)
    server = subprocess.Popen(
        line, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    wait_for(lambda: listens(port))
    return server


def kill(server: subprocess.Popen[bytes]) -> None:
    """Kill the server and its workers, with no time to tidy up."""
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()
    wait_for(lambda: not listens(port))


def write(connections: list[HTTPConnection], token: str, title: str) -> int:
    """Send one write on each connection until all are acknowledged, and return the task's id."""
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": title, "Content-Type": "application/json"}
    while time.monotonic() < deadline:
        start = time.perf_counter()
        try:
            for connection in connections:
                connection.request("POST", "/tasks", json.dumps({"title": title}).encode(), headers)
            replies = [(reply.status, reply.read()) for reply in (each.getresponse() for each in connections)]
            statuses.extend(status for status, _ in replies)
            if all(status == 201 for status, _ in replies):
                latencies.append(time.perf_counter() - start)
                assert len(set(replies)) == 1, "two copies got different replies"
                return int(json.loads(replies[0][1])["id"])
        except (OSError, HTTPException):
            for connection in connections:
                connection.close()
        time.sleep(0.25)
    raise TimeoutError(title)


def client(name: str, token: str) -> dict[int, str]:
    """Make one user's writes, and return the titles by their acknowledged ids."""
    connections, written = [HTTPConnection("127.0.0.1", port, timeout=60) for _ in range(2)], {}
    for number in range(WRITES_EACH):
        start, title = time.perf_counter(), f"{name}-{number}"
        written[write(connections[: 2 if number % 10 == 0 else 1], token, title)] = title
        acknowledged.append(time.perf_counter() - start)
    return written


def main(scratch: str) -> None:
    """Run the load, and check every user's tasks against what was acknowledged."""
    settings = {"DESKMATE_HOME": scratch} | ({"DATABASE_URL": sys.argv[1]} if sys.argv[1:] else {})
    database, names = (hosted_database(Settings(Path(scratch), values=settings)), [f"user{n}" for n in range(CLIENTS)])
    if not all(add_user(database, name, PASSWORD) for name in names):
        sys.exit("The database is not empty.")
    server, url = start_server(settings), f"http://127.0.0.1:{port}"
    try:
        logins = (requests.post(f"{url}/login", {"username": name, "password": PASSWORD}, timeout=60) for name in names)
        tokens = [login.json()["access_token"] for login in logins]
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            results = pool.map(client, names, tokens)
            for point in KILL_AT:
                while len(acknowledged) < point and time.monotonic() < deadline:
                    time.sleep(0.02)
                kill(server)
                server = start_server(settings)
        seconds = time.perf_counter() - start
        for token, written in zip(tokens, results, strict=True):
            seen = requests.get(
                f"{url}/tasks?limit=5000", headers={"Authorization": f"Bearer {token}"}, timeout=60
            ).json()
            assert len(seen) == WRITES_EACH and {task["id"]: task["title"] for task in seen} == written
    finally:
        kill(server)
    p50, p99, through_kills = (
        1000 * statistics.quantiles(values, n=100)[n]
        for values, n in ((latencies, 49), (latencies, 98), (acknowledged, 98))
    )
    print(f"{len(acknowledged):,} writes, each stored once and seen by its owner alone; {len(KILL_AT)} kills")
    print(f"{len(acknowledged) / seconds:.0f} writes/s; replies other than 201: {len(statuses) - statuses.count(201)}")
    print(f"p50 {p50:.0f} ms, p99 {p99:.0f} ms; p99 with the waits for a restart {through_kills:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
