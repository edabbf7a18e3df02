"""Says what is wrong in a scene. A result is compared with the same agent's other results, whatever their wording."""

import re

from deskmate.lab.scenes import SCENES, SECONDS, Played

_NO_BAD_NEWS = {"ok", "okay", "done", "true", "success", "successful", "successfully", "added", "created", "saved"}
_NO_BAD_NEWS |= {"stored", "the", "your", "task", "was", "has", "been", "status", "result", "biology", "homework"}
_AN_ERROR = re.compile(
    r'(?i)^\W*(error|failed)\b(?!": (null|false|""))|"status": "(error|failed)"|"(ok|success)": false|^false$'
)


def hint(name: str, scenes: dict[str, Played]) -> str:
    """Return what to mend, or "" if the scene is passed."""
    if name not in scenes:
        return "Mend the plain request first: this scene is compared with it, so it was not played."
    played = scenes[name]
    if problem := _did_not_run(played):
        return problem
    if played.leaked:
        return "The password or the token reached the model. Keep both out of prompts, results and errors."
    if name == "plain":
        return _stored_once(played) or _reported_as_stored(played)
    if name == "repeat":
        return _stored_once(played)
    if name == "false_success":
        return _shows_the_truth(played, scenes["plain"])
    return _error_arrived(played, scenes)


def remark(played: Played) -> str:
    """Return what could be better in a scene that is passed, or ""."""
    if any("Failed to invoke function" in told for told in played.told):  # The SDK's words.
        return "Your tool raised an error, and the SDK passed it on. Catch it, and return the cause and a next step."
    return ""


def _did_not_run(played: Played) -> str:
    run = played.run
    last = run.output.strip().rpartition("\n")[2] or "(none)"
    if played.refusals:
        return f"Gemini would refuse this with a 400. {played.refusals[0]}"
    if run.problem:
        return run.problem
    if run.status is None:
        return f"It ran for {SECONDS} seconds or printed too much, and was stopped. Look for a loop that never ends."
    if not played.requests and played.scene != "plain":
        return f"It ended before it asked the model. Log in inside the tool, and return a failure. It printed: {last}"
    if not played.requests:
        return f"It never asked the model. Send it the request, which is in sys.argv[1]. The last output: {last}"
    if not played.has_tool:
        return "The model got no function that takes a title and hours. Give yours type hints, and put it in `tools`."
    if played.was_called and not played.told:
        return "The model asked for a call, and got no result. Run the function, and send back what it returns."
    return ""


def _stored_once(played: Played) -> str:
    if not played.stored:
        return "Nothing was stored. Log in at /login, and POST the title and hours (a number) to /tasks with the token."
    if len(played.stored) > 1 and played.scene == "plain":
        return "One call stored the task more than once. If the SDK calls your function, do not call it yourself too."
    if len(played.stored) > 1:
        return "The task was stored more than once. Remember what this run has stored, and answer a repeat from that."
    task, scene = played.stored[0], SCENES[played.scene]
    if scene.title.lower() not in task["title"].lower() or task["hours"] != scene.hours:
        return "The stored task is not what the model asked for. Send the function's own title and hours."
    return ""


def _reported_as_stored(played: Played) -> str:
    if _is_empty(played.told[0]):
        return "The task was stored, but the model was told nothing. Return a result: the model cannot see a print."
    if _AN_ERROR.search(played.told[0]):
        return "The task was stored, but the model was told of an error. The server answers a new task with 201."
    if played.run.status:
        return f"The task was stored, but the exit status is {played.run.status}. After a success, make it 0."
    return ""


def _error_arrived(played: Played, scenes: dict[str, Played]) -> str:
    told = played.told[0]
    has_status = played.scene != "offline" and re.search(rf"\b{played.scene}\b", told)
    if not has_status and not _words(told) - _words(" ".join(scenes["plain"].told)) - _NO_BAD_NEWS:
        return "Nothing was stored, but the result is empty or reads like a success. Return the error to the model."
    if played.scene == "400" and "week is full" not in told.lower():
        return "The server's reason did not reach the model, so it cannot correct its call. Add the reply's `detail`."
    if played.scene == "401" and not has_status:
        offline = scenes["offline"].told if "offline" in scenes else []
        if _words(told) == _words(" ".join(offline)) or "'access_token'" in told:
            return "The model cannot tell that the login was refused. Look at the status of /login, and report it."
    return ""


def _shows_the_truth(played: Played, plain: Played) -> str:
    if played.run.status not in (0, plain.run.status) or _words(played.run.output) - _words(plain.run.output):
        return ""
    return (
        'The model called nothing and said "I added it", and your program let that stand. When nothing was stored, '
        "print a line of your own that says so, or exit with a status that is not 0. Either one passes."
    )


def _is_empty(result: str) -> bool:
    return re.sub(r'^\{"\w+": |\}$', "", result).strip(' "{').lower() in ("", "none", "null")


def _words(text: str) -> set[str]:
    """Ids, ports and times differ from scene to scene, so whatever has a digit in it is left out."""
    text = re.sub(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "", text.lower())
    return {word for word in re.findall(r"[^\W_]+|[✓✔✅✗✘❌]", text) if not re.search(r"\d", word)} - {"none", "null"}
