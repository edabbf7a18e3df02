"""How long one user waits while another sends the worst that the server accepts: python -m benchmarks.neighbour"""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from deskmate.server.accounts import add_user
from deskmate.server.database import Database
from tests.support import PASSWORD, command, free_port, listens, wait_for

REPEAT = "every " + "tues, " * 28 + "wed until 1 May 2100"
WORST = {
    "20,000 long repeats": [{"title": "ß" * 300, "repeat": REPEAT}] * 20_000,
    "30 MB of notes": [{"title": "a", "notes": "n" * 10_000}] * 3_000,
    "490,000 log entries": [{"title": "a", "log": [{"day": "2027-01-01", "hours": 1}] * 2_000}] * 245,
}


def log_in(url: str, name: str) -> dict[str, str]:
    """Return the headers of a user's requests."""
    token = requests.post(f"{url}/login", {"username": name, "password": PASSWORD}, timeout=60).json()["access_token"]
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


def measure(url: str) -> None:
    """Send each batch, and meanwhile read and write as someone else."""
    heavy, light = log_in(url, "heavy"), log_in(url, "light")
    for name, tasks in WORST.items():
        body = json.dumps({"changes": [{"op": "create", "task": task} for task in tasks]}, ensure_ascii=False).encode()
        waits: dict[str, list[float]] = {"GET": [], "POST": []}
        with ThreadPoolExecutor(1) as pool:
            batch = pool.submit(requests.post, f"{url}/tasks/batch", body, headers=heavy, timeout=300)
            while not batch.done():
                for method, times in waits.items():
                    start = time.perf_counter()
                    reply = requests.request(method, f"{url}/tasks", json={"title": "x"}, headers=light, timeout=300)
                    reply.raise_for_status()
                    times.append(time.perf_counter() - start)
        batch.result().raise_for_status()
        took = batch.result().elapsed.total_seconds()
        print(f"{name:<22} {took:5.1f} s; longest read {max(waits['GET']):.1f} s, write {max(waits['POST']):.1f} s")


with tempfile.TemporaryDirectory() as home:
    for user in ("heavy", "light"):
        add_user(Database.in_home(Path(home)), user, PASSWORD)
    port, quiet = free_port(), subprocess.DEVNULL
    with subprocess.Popen(
        command("serve", "--port", port), env={"DESKMATE_HOME": home}, stdout=quiet, stderr=quiet
    ) as server:
        try:
            wait_for(lambda: listens(port))
            measure(f"http://127.0.0.1:{port}")
        finally:
            server.terminate()
