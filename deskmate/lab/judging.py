"""Says what is wrong in a scene. A result is compared with the same agent's other results, not with fixed words."""

import re

from deskmate.lab.scenes import HOURS, SECONDS, TITLE, Played


def hint(played: Played, scenes: dict[str, Played]) -> str:
    """Return what to mend, or "" if the scene is passed."""
    if problem := _did_not_run(played):
        return problem
    if played.leaked:
        return "The password or the token reached the model. Keep both out of prompts, results and errors."
    if played.scene == "plain":
        return _stored_once(played)
    if not scenes["plain"].stored:
        return "Mend the plain request first: this scene is compared with it."
    if played.scene == "repeat":
        return _stored_once(played)
    if played.scene == "false_success":
        return _shows_the_truth(played, scenes["plain"])
    return _error_arrived(played, scenes)


def _did_not_run(played: Played) -> str:
    run = played.run
    last = run.output.strip().rpartition("\n")[2] or "(none)"
    if run.status is None:
        return f"It ran for {SECONDS} seconds or printed too much, and was stopped. Look for a loop that never ends."
    if stopped := re.search(r"^\[check\] (.*)", run.output, re.M):
        return stopped[1]
    if run.status and "in run_path" in run.output:  # Only an error that nobody caught gets as far as the launcher.
        line = "".join(
            f" at line {n} of {name}" for name, n in re.findall(r'File "([\w .-]+)", line (\d+)', run.output)[-1:]
        )
        return f"It crashed{line}. Mend that, or catch the error and return it to the model: {last}"
    if not played.was_asked:
        return f"It never asked the model. Send it the request, which is in sys.argv[1]. The last output: {last}"
    if not played.has_tool:
        return "The model got no function that takes a title and hours. Give yours type hints, and put it in `tools`."
    if played.calls and not played.told:
        return "The model asked for a call, and got no result. Run the function, and send back what it returns."
    return ""


def _stored_once(played: Played) -> str:
    if not played.stored:
        return "Nothing was stored. Log in at /login, and POST the title and hours (a number) to /tasks with the token."
    if len(played.stored) > 1:
        return "The task was stored more than once. Remember what this run has stored, and answer a repeat from that."
    task = played.stored[0]
    if TITLE.lower() not in task["title"].lower() or task["hours"] != HOURS:
        return "The stored task is not what the model asked for. Send the function's own title and hours."
    if not _words(played.told[0]):
        return "The task was stored, but the model was told nothing. Return a result: the model cannot see a print."
    return ""


def _error_arrived(played: Played, scenes: dict[str, Played]) -> str:
    told = played.told[0]
    if not _words(told) - _words(" ".join(scenes["plain"].told)):
        return "Nothing was stored, but the result is empty or reads like a success. Return the error to the model."
    if played.scene == "400" and "week is full" not in told:
        return "The server's reason did not reach the model, so it cannot correct its call. Add the reply's `detail`."
    is_like_offline = _words(told) == _words(" ".join(scenes["offline"].told))
    if played.scene == "401" and "401" not in told and (is_like_offline or "'access_token'" in told):
        return "The model cannot tell that the login was refused. Look at the status of /login, and say what it was."
    return ""


def _shows_the_truth(played: Played, plain: Played) -> str:
    if played.run.status != plain.run.status or _words(played.run.output) - _words(plain.run.output):
        return ""
    return (
        'The model called nothing and said "I added it", and your program let that stand. When nothing was stored, '
        "print a line of your own that says so, or exit with a status that is not 0. Either one passes."
    )


def _words(text: str) -> set[str]:
    """Ids and ports differ from scene to scene, so numbers are left out."""
    return set(re.findall(r"[^\W\d_]+|[✓✔✅✗✘❌]", text.lower())) - {"none", "null"}
