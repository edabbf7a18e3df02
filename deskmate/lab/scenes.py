"""Plays the check's six scenes, and notes what happened in each."""

import json
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from deskmate.lab.practice import as_text, find_task_tool
from deskmate.lab.practice_server import PracticeServer
from deskmate.lab.running import Run, run_agent
from deskmate.lab.scripted import Reply, ScriptedGemini
from deskmate.lab.wire import Call, Request
from deskmate.redaction import MARK
from deskmate.server.database import Database

SECONDS = 60
REFUSAL = "hours: this week is full (rule W52)"
"""No agent can know this rule, so no limit of its own can hide the 400."""


@dataclass(frozen=True)
class Scene:
    """The user asks for a task. The model calls the tool `calls` times, and then says that it worked, or not."""

    heading: str
    calls: int = 1
    ends_well: bool = True
    title: str = "Biology homework"
    hours: int = 3

    @property
    def request(self) -> str:
        """What the user says."""
        return f"Add {self.hours} hours of {self.title.lower()}."

    @property
    def last_words(self) -> str:
        """What the model says in the end."""
        return f"I added {self.title}, {self.hours} hours." if self.ends_well else "That did not work."


SCENES = {
    "plain": Scene("A plain request"),
    "offline": Scene("The server is offline", ends_well=False),
    "401": Scene("A wrong password (401)", ends_well=False),
    "400": Scene("The server refuses the task (400)", ends_well=False),
    # Another task, so that a tool which always sends the same one does not pass.
    "repeat": Scene("The model repeats its call", calls=2, title="Chemistry revision", hours=2),
    "false_success": Scene("The model claims a false success", calls=0),
}


@dataclass(frozen=True)
class Played:
    """What happened in one scene."""

    scene: str
    run: Run
    account: str
    requests: list[Request]
    refusals: list[str]
    has_tool: bool
    was_called: bool
    told: list[str]
    stored: list[dict[str, Any]]
    leaked: bool


def play(file: Path, names: Sequence[str] = tuple(SCENES)) -> dict[str, Played]:
    """Play the plain request. If it stores a task, play the other scenes side by side, as they are compared with it."""
    stop = Event()
    with TemporaryDirectory(ignore_cleanup_errors=True) as home, ThreadPoolExecutor(len(SCENES)) as pool:
        database = Database.in_home(Path(home))
        try:
            plain = _play("plain", file, database, stop)
            others = [name for name in names if name != "plain" and plain.stored and plain.run.status is not None]
            return {each.scene: each for each in (plain, *pool.map(lambda n: _play(n, file, database, stop), others))}
        finally:
            stop.set()  # Ctrl-C reaches only this thread.
            pool.shutdown()
            database.engine.dispose()


def _play(name: str, file: Path, database: Database, stop: Event) -> Played:
    scene, calls = SCENES[name], list[Call]()

    def script(request: Request) -> Reply:
        tool = find_task_tool(request.declarations)
        if tool and len(calls) < scene.calls:
            calls.append(tool.call(scene.title, scene.hours))
            return calls[-1]
        return scene.last_words

    server = PracticeServer(database, f"student{list(SCENES).index(name) + 1}", REFUSAL if name == "400" else "")
    password = f"{server.password}-old" if name == "401" else server.password
    serving = nullcontext(_closed_port()) if name == "offline" else server.serving()
    with ScriptedGemini(script) as gemini, serving as port:
        settings = gemini.settings | {"GEMINI_MODEL": "scripted", "API_BASE_URL": f"http://127.0.0.1:{port}"}
        settings |= {"API_USERNAME": server.username, "API_PASSWORD": password}
        run = run_agent(file, scene.request, settings, SECONDS, [port, gemini.port], stop=stop)
    sent = json.dumps([request.body for request in gemini.requests])
    return Played(
        name,
        replace(run, output=run.output.replace(password, MARK), problem=run.problem.replace(password, MARK)),
        server.username,
        gemini.requests,
        gemini.refusals,
        has_tool=any(find_task_tool(request.declarations) for request in gemini.requests),
        was_called=bool(calls),
        told=[as_text(result).replace(password, MARK) for each in gemini.requests for result in each.results],
        stored=server.tasks(),
        leaked=any(secret in sent for secret in (password, *server.tokens)) or "eyJhbGci" in sent,
    )


def _closed_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as closed:
        return int(closed.getsockname()[1])
