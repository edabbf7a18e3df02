"""`lab --run` and `lab --check`: runs a learner's agent, shows what happened, and keeps it for a checkpoint."""

from pathlib import Path
from typing import Any

from deskmate.cli.app import App
from deskmate.desk import Desk
from deskmate.errors import DeskmateError, SettingsError
from deskmate.lab.practice import as_text
from deskmate.lab.record import Record, is_practice_folder, keep
from deskmate.lab.running import run_agent
from deskmate.lab.scripted import Call, ScriptedGemini
from deskmate.redaction import redact, redact_all
from deskmate.text import count, decode, shorten

SCRIPTED = "scripted, not Gemini"
RUN_SECONDS = 180
_FOR_A_RUN = ("API_", "GEMINI_", "GOOGLE_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def check(app: App, file: Path) -> int:
    """Play the six scenes, and return 1 if any fails."""
    from deskmate.lab.judging import hint
    from deskmate.lab.scenes import REQUEST, SCENES, play_all

    source = decode(file.read_bytes(), file.name).text
    if not app.json:
        app.output.note(f"Running {file.name} in six scenes. The model is {SCRIPTED}.")
    scenes = play_all(file)
    rows: list[dict[str, Any]] = []
    lines = []
    for scene, played in scenes.items():
        problem = shorten(hint(played, scenes), 500)
        told = [shorten(result, 500) for result in played.told]
        rows.append({"scene": scene, "passed": not problem, "told": told, "stored": played.stored, "hint": problem})
        lines += [f"{'FAIL' if problem else 'pass'}  {SCENES[scene]}"]
        lines += [f"      The model was told: {result}" for result in told or ["nothing"]]
        lines += [f"      Stored: {_titles(played.stored)}", *([f"      Hint: {problem}"] if problem else [])]
    passed = sum(row["passed"] for row in rows)
    report = "\n".join([*lines, f"{passed} of {len(rows)} scenes passed."])
    if app.json:
        app.output.data({"file": str(file), "model": SCRIPTED, "passed": passed == len(rows), "scenes": rows})
    else:
        app.output.answer(report)
    if is_practice_folder():
        desk, plain = app.assistant(own_tools=False).desk("lab"), scenes["plain"]
        place, calls = f"{plain.account} on the check's practice server", _calls(plain.calls, plain.told)
        ending = (plain.run.status, calls, plain.run.output, plain.stored, report)
        keep(desk, Record(file.name, source, REQUEST, _now(desk), SCRIPTED, place, *ending))
    return 0 if passed == len(rows) else 1


def run(app: App, file: Path, request: str, scripted: bool) -> int:
    """Run the agent with the server in the settings, and with Gemini if they have a key."""
    source = decode(file.read_bytes(), file.name).text
    if not app.settings.get("API_BASE_URL"):
        raise SettingsError("API_BASE_URL is not set. In your practice folder, copy .env.example to .env.")
    desk = app.assistant(own_tools=False).desk("lab")
    settings = {name: value for name, value in app.settings.values.items() if name.upper().startswith(_FOR_A_RUN)}
    before = _tasks(desk)
    with ScriptedGemini() as gemini:
        if scripted or not settings.get("GEMINI_API_KEY"):
            settings, model = {"GEMINI_MODEL": "scripted"} | settings | gemini.settings, SCRIPTED
        elif address := settings.get("GOOGLE_GEMINI_BASE_URL"):
            model = f"whatever answers at {redact(address)}"
        else:
            model = f"Gemini (GEMINI_MODEL is {settings.get('GEMINI_MODEL', 'not set')})"
        app.output.note(f"Running {file.name}. The model is {model}.")
        ended = run_agent(file, request, settings, RUN_SECONDS)
    after = None if before is None else _tasks(desk)
    stored = None if before is None or after is None else [after[key] for key in after if key not in before]
    told = [as_text(result) for each in gemini.requests for result in each.results]
    calls = _calls([str(reply) for reply in gemini.replies if isinstance(reply, Call)], told)
    app.output.answer(redact(ended.output.rstrip()))
    if ended.status is None:
        app.output.error(f"It ran for {RUN_SECONDS} seconds or printed too much, and was stopped.")
    app.output.note("The server's tasks cannot be read." if stored is None else f"New on the server: {_titles(stored)}")
    place = desk.client.connection.place
    keep(desk, Record(file.name, source, request, _now(desk), model, place, ended.status, calls, ended.output, stored))
    return 0 if ended.status == 0 else 1


def _tasks(desk: Desk) -> dict[int, dict[str, Any]] | None:
    try:
        return {task.id: redact_all(task.public()) for task in desk.client.all()}
    except DeskmateError:
        return None


def _titles(tasks: list[dict[str, Any]]) -> str:
    titles = ", ".join(f"{task['title']} ({task['hours'] or 0:g} h)" for task in tasks)
    return f"{count(len(tasks), 'task')}: {shorten(titles, 300)}" if tasks else "nothing"


def _calls(calls: list[str], told: list[str]) -> str:
    return "\n".join(f"{call}\n  -> {shorten(result, 1_000)}" for call, result in zip(calls, told, strict=False))


def _now(desk: Desk) -> str:
    return desk.now.isoformat(timespec="minutes")
