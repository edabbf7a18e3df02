"""Plays the check's six scenes, side by side, and notes what happened in each."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deskmate.lab.practice import as_text, find_task_tool
from deskmate.lab.practice_server import PracticeServer
from deskmate.lab.running import Run, run_agent
from deskmate.lab.scripted import Reply, ScriptedGemini
from deskmate.lab.wire import Call, Request
from deskmate.server.database import Database

SECONDS = 60
REQUEST, TITLE, HOURS = "Add 3 hours of biology homework.", "Biology homework", 3
REFUSAL = "hours: this week is full (rule W52)"
"""No agent can know this rule, so no limit of its own can hide the 400."""
SCENES = {
    "plain": "A plain request",
    "offline": "The server is offline",
    "401": "A wrong password (401)",
    "400": "The server refuses the task (400)",
    "repeat": "The model repeats its call",
    "false_success": "The model claims a false success",
}


@dataclass(frozen=True)
class Played:
    """What happened in one scene."""

    scene: str
    run: Run
    account: str
    was_asked: bool
    has_tool: bool
    calls: list[str]
    told: list[str]
    stored: list[dict[str, Any]]
    leaked: bool


def play_all(file: Path) -> dict[str, Played]:
    """Run the agent once for each scene."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as home, ThreadPoolExecutor(len(SCENES)) as pool:
        database = Database.in_home(Path(home))
        try:
            return dict(zip(SCENES, pool.map(lambda scene: _play(scene, file, database), SCENES), strict=True))
        finally:
            database.engine.dispose()


def _play(scene: str, file: Path, database: Database) -> Played:
    def script(request: Request) -> Reply:
        tool = find_task_tool(request.declarations)
        if tool and len(gemini.replies) < {"repeat": 2, "false_success": 0}.get(scene, 1):
            return tool.call(TITLE, HOURS)
        return "That did not work." if scene in ("offline", "401", "400") else f"I added {TITLE}, {HOURS} hours."

    server = PracticeServer(database, f"student{list(SCENES).index(scene) + 1}", REFUSAL if scene == "400" else "")
    password = f"{server.password}-old" if scene == "401" else server.password
    with ScriptedGemini(script) as gemini, server.serving() as port:
        if scene == "offline":
            with socket.create_server(("127.0.0.1", 0)) as closed:
                port = closed.getsockname()[1]
        settings = gemini.settings | {"GEMINI_MODEL": "scripted", "API_BASE_URL": f"http://127.0.0.1:{port}"}
        settings |= {"API_USERNAME": server.username, "API_PASSWORD": password}
        run = run_agent(file, REQUEST, settings, SECONDS, [port, int(gemini.address.rpartition(":")[2])])
    sent = json.dumps([request.body for request in gemini.requests])
    return Played(
        scene,
        Run(run.status, run.output.replace(password, "[secret]")),
        server.username,
        was_asked=bool(gemini.requests),
        has_tool=any(find_task_tool(request.declarations) for request in gemini.requests),
        calls=[str(reply) for reply in gemini.replies if isinstance(reply, Call)],
        told=[as_text(result).replace(password, "[secret]") for each in gemini.requests for result in each.results],
        stored=server.tasks(),
        leaked=any(secret in sent for secret in (password, *server.tokens)) or "eyJhbGci" in sent,
    )
