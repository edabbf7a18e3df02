"""Words each failed request for the model and the user: what happened, why, and what to do next."""

from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError, SSLError

from deskmate.errors import ServerError
from deskmate.settings import Settings
from deskmate.text import shorten

_CORRECT_IT = "Correct that and call again, or tell the user."
_NEXT_STEP = {
    400: _CORRECT_IT,
    401: "Check API_USERNAME and API_PASSWORD in {file}. Editing them there does not change the account: "
    "give its present password, or have whoever runs the server set a new one with `{program} users passwd NAME`.",
    403: "Check that this account may do that.",
    404: "Check the task's id, and that API_BASE_URL is the task server's address.",
    405: "Check that API_BASE_URL is the task server's address.",
    409: "List the tasks and try again.",
    413: "Send fewer tasks at a time.",
    422: _CORRECT_IT,
    429: "Wait, and check API_PASSWORD in {file}.",
}


def refused(
    response: requests.Response, what: str, secrets: tuple[str, ...], settings: Settings, next_step: str = ""
) -> ServerError:
    """Describe an error status. A server may echo what it was sent, so `secrets` are cut out."""
    status, reason = response.status_code, _reason(response)
    for secret in filter(None, secrets):
        reason = reason.replace(secret, "[secret]")
    if status >= 500:
        next_step = "The fault is the server's. Look at its log, and try again later."
    elif not next_step:
        next_step = _NEXT_STEP.get(status, _NEXT_STEP[405]).format(file=settings.file, program=settings.program)
    reason = shorten(reason, 300).rstrip(".")
    return ServerError(f"The task server refused {what} (HTTP {status}): {reason}. {next_step}", status)


def not_json(response: requests.Response) -> ServerError:
    """Describe a reply that no task server would give."""
    return ServerError(
        f"The reply from {host(response.url)} (HTTP {response.status_code}) is not the JSON of a task server. "
        + _NEXT_STEP[405],
        response.status_code,
    )


def unreachable(error: requests.RequestException, url: str, built_in: bool, program: str) -> ServerError:
    """Describe a request that got no reply."""
    if isinstance(error, requests.exceptions.SSLError):
        return ServerError(f"The secure connection to {host(url)} failed. Check API_BASE_URL and its certificate.")
    what = "timed out" if isinstance(error, requests.Timeout) else "is not answering (connection error)"
    if built_in:
        return ServerError(f"The built-in task server {what}. Run `{program} doctor`.")
    return ServerError(
        f"The task server at {host(url)} {what}. Start it with `{program} serve`, "
        "or unset API_BASE_URL to use the built-in one."
    )


def never_sent(error: requests.RequestException) -> bool:
    """Whether the failure certainly came before the request left: no connection was ever made."""
    cause = error.args[0] if error.args else None
    no_connection = isinstance(cause, MaxRetryError) and not isinstance(cause.reason, SSLError)
    return no_connection or isinstance(error, requests.ConnectTimeout)


def host(url: str) -> str:
    """Return "127.0.0.1:8000" for a URL, without any password in it."""
    return urlsplit(url).netloc.rpartition("@")[2]


def _reason(response: requests.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return response.text if response.text.strip()[:1] not in ("", "<") else response.reason or "no reason given"
    detail = body.get("detail") or body.get("message") or body.get("error") or body if isinstance(body, dict) else body
    if isinstance(detail, list) and all(isinstance(problem, dict) and "msg" in problem for problem in detail):
        # FastAPI's 422. Its "input" entries are left out, since they repeat the password.
        return "; ".join(f"{(problem.get('loc') or ['body'])[-1]}: {problem['msg']}" for problem in detail)
    return str(detail)
