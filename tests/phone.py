"""A real ntfy server on loopback, and what a phone would get from it."""

import json
import os
import shutil
import subprocess

import pytest
import requests

from tests.support import free_port, listens, wait_for

TOPIC = "desk-7f3k9q2m8x4w"
TOKEN = "tk_abcdefghijklmnopqrstuvwxyz012"


class NtfyServer:
    def __init__(self, folder):
        self.program = shutil.which("ntfy")
        if not self.program:
            give_up = pytest.fail if os.environ.get("TEST_NEEDS_NTFY") else pytest.skip
            give_up("ntfy is not on PATH. docs/phone.md says how to get it.")
        if "serve" not in subprocess.run([self.program, "--help"], capture_output=True, text=True).stdout.split():
            give_up = pytest.fail if os.environ.get("TEST_NEEDS_NTFY") else pytest.skip
            give_up("This build of ntfy has no server.")
        folder.mkdir()
        (folder / "server.yml").touch()
        self.folder, self.port, self.headers = folder, free_port(), {}
        self.root = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.root}/{TOPIC}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, *options):
        line = [self.program, "serve", "--config", "server.yml", "--listen-http", f"127.0.0.1:{self.port}"]
        line += ["--cache-file", "cache.db", "--visitor-request-limit-burst", "5000", *options]
        others = {name: value for name, value in os.environ.items() if not name.startswith("NTFY_")}
        self.process = subprocess.Popen(line, cwd=self.folder, env=others, stderr=subprocess.DEVNULL)
        wait_for(lambda: self.process.poll() is not None or listens(self.port))
        assert self.process.poll() is None

    def stop(self):
        self.process.kill()
        self.process.wait()

    def restart(self, *options):
        self.stop()
        self.start(*options)

    def ask_for_a_token(self):
        user = "student:$2a$10$" + "a" * 53 + ":admin"
        access = ["--auth-file", "users.db", "--auth-default-access", "deny-all"]
        self.restart(*access, "--auth-users", user, "--auth-tokens", f"student:{TOKEN}")
        self.headers = {"Authorization": f"Bearer {TOKEN}"}

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.root + path, headers=self.headers, timeout=30, **options)

    def messages(self, scheduled=1):
        reply = self.request("GET", f"/{TOPIC}/json?poll=1&sched={scheduled}")
        reply.raise_for_status()
        events = [json.loads(line) for line in reply.content.splitlines()]
        return sorted((each for each in events if each["event"] == "message"), key=lambda each: each["time"])

    def arrived(self):
        return self.messages(scheduled=0)

    def waiting(self, about=""):
        """What waits, or only those with `about` in their title."""
        everything, arrived = self.messages(), self.arrived()
        return [each for each in everything if each not in arrived and about in each["title"]]

    def counted(self):
        """How many messages the server has counted towards its daily limit."""
        return self.request("GET", "/v1/account").json()["stats"]["messages"]
