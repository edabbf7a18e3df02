"""Logs in to a task server, sends it requests with the token, and words each failure with its next step."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any

import requests
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from deskmate import copies
from deskmate.advice import Advice
from deskmate.errors import InvalidInput, OutcomeUnknown, ServerError, SettingsError
from deskmate.network import host, http_session, never_sent
from deskmate.settings import Settings
from deskmate.storage import read_json, write_json
from deskmate.tasks import builtin
from deskmate.tasks.builtin import Account
from deskmate.text import shorten

_CORRECT_IT = "Correct that, and try again."
_NEXT_STEP = {
    400: _CORRECT_IT,
    401: "Give the account's present password: editing the settings does not change it.",
    403: "Check that this account may do that.",
    404: "Check the task's id.",
    409: "Look at the tasks as they are now, and try again.",
    413: "Send fewer tasks at a time.",
    422: _CORRECT_IT,
    429: "Wait before you try again.",
}
_CHECK_THE_ADDRESS = Advice("check setting", "that API_BASE_URL is the task server's address")

BUILT_IN = "the built-in server"
USE_THE_BUILT_IN = Advice("check setting", "API_BASE_URL, or unset it to use the built-in server")
CONNECT_SECONDS = 5
ATTEMPTS = 3


def refused(
    response: requests.Response, what: str, secrets: tuple[str, ...], settings: Settings, next_step: str = ""
) -> ServerError:
    """Describe an error status. A server may echo what it was sent, so `secrets` are cut out."""
    status, reason = response.status_code, _reason(response)
    for secret in filter(None, secrets):
        reason = reason.replace(secret, "[secret]")
    advice: list[Advice] = []
    if status >= 500:
        next_step = "The fault is the server's. Look at its log, and try again later."
    elif not next_step:
        next_step, advice = _NEXT_STEP.get(status, ""), _advice(status, settings)
    reason = shorten(reason, 300).rstrip(".")
    return ServerError(
        f"The task server refused {what} (HTTP {status}): {reason}. {next_step}".strip(), status, *advice
    )


def _advice(status: int, settings: Settings) -> list[Advice]:
    if status == 401:
        return [
            Advice("check setting", f"API_USERNAME and API_PASSWORD in {settings.file}"),
            Advice("command", "Whoever runs the server can set a new password", "users passwd NAME"),
        ]
    if status == 409:
        return [Advice("tasks")]
    if status == 429:
        return [Advice("check setting", f"API_PASSWORD in {settings.file}")]
    return [_CHECK_THE_ADDRESS] if status == 404 or status not in _NEXT_STEP else []


def not_json(response: requests.Response) -> ServerError:
    """Describe a reply that no task server would give."""
    return ServerError(
        f"The reply from {host(response.url)} (HTTP {response.status_code}) is not the JSON of a task server.",
        response.status_code,
        _CHECK_THE_ADDRESS,
    )


def unreachable(error: requests.RequestException, url: str, built_in: bool) -> ServerError:
    """Describe a request that got no reply."""
    if isinstance(error, requests.exceptions.SSLError):
        return ServerError(
            f"The secure connection to {host(url)} failed.",
            None,
            Advice("check setting", "API_BASE_URL and its certificate"),
        )
    what = "timed out" if isinstance(error, requests.Timeout) else "is not answering (connection error)"
    if built_in:
        return ServerError(f"The built-in task server {what}.", None, Advice("check server"))
    return ServerError(
        f"The task server at {host(url)} {what}.", None, USE_THE_BUILT_IN, Advice("command", "To start it", "serve")
    )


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


@dataclass(frozen=True)
class Login:
    """A token, and what the server said about itself when it gave it."""

    token: str = field(repr=False)
    expires: float
    features: list[str]
    """What the server can do. docs/server.md lists them."""

    @property
    def full_server(self) -> bool:
        """Whether it knows idempotency keys and the routes of docs/server.md. If not, it is a bare server."""
        return "idempotency" in self.features


class Connection:
    """The way to one account on one task server."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._url = settings.address("API_BASE_URL")
        self._login: Login | None = None
        self.built_in = not self._url
        self.name = BUILT_IN if self.built_in else host(self._url)
        self.place = BUILT_IN if self.built_in else f"{settings.get('API_USERNAME')} at {self._url}"
        self._token_file = settings.home / "tokens" / f"{hashlib.sha256(self.place.encode()).hexdigest()[:16]}.json"
        self._session = http_session(self._url or "http://127.0.0.1", private=False)

    @cached_property
    def _account(self) -> Account:
        if self.built_in:
            return builtin.ensure_running(self.settings)
        account = Account(self._url, self.settings.get("API_USERNAME"), self.settings.get("API_PASSWORD"))
        if not account.username or not account.password:
            raise SettingsError(
                "For that task server, an account is needed.",
                Advice("check setting", f"API_USERNAME and API_PASSWORD in {self.settings.file}"),
            )
        return account

    @property
    def url(self) -> str:
        """The server's address, with no slash at the end."""
        return self._account.url

    def login(self, *, fresh: bool = False) -> Login:
        """Return the cached token, or log in for a new one."""
        if not fresh:
            self._login = self._login or self._saved_login()
        if fresh or not self._login or self._login.expires < time.time():
            self._login = self._log_in()
            with suppress(OSError):  # Without the cache, the next command just logs in again.
                write_json(self._token_file, {"login": asdict(self._login), "for": self._mark(self._login)})
        return self._login

    def request(self, method: str, path: str, *, key: str = "", **options: Any) -> requests.Response:
        """Send a request and return its successful reply. Every write has an idempotency `key`.

        Only what is safe to repeat is repeated: a read, or a write to a server that honours the key.
        A write that may have arrived without an answer coming back raises OutcomeUnknown.
        """
        safe_to_repeat = not key or self.login().full_server
        doubts: list[ServerError] = []
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(ATTEMPTS if safe_to_repeat else 1),
            wait=wait_exponential(0.2),
            reraise=True,
        )
        try:
            for attempt in retrying:
                with attempt:
                    for renew in (False, True):  # A 401 is worth one new login.
                        token = self.login(fresh=renew).token
                        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
                        with self._sending(doubts) as send:
                            response = send(method, self.url + path, headers=headers, **options)
                        if response.status_code != 401:
                            break
                    self._raise_if_refused(response, token, doubts)
        except ServerError as error:
            if key and doubts:
                raise outcome_unknown(error) from None
            raise
        return response

    @contextmanager
    def _sending(self, doubts: list[ServerError]) -> Iterator[Callable[..., requests.Response]]:
        """Give a block the function that sends. A failure after which the request may have arrived goes in `doubts`."""
        url, timeout = self.url, (CONNECT_SECONDS, self.settings.number("API_TIMEOUT", 60 if self.built_in else 15))
        try:
            yield partial(self._session.request, timeout=timeout, allow_redirects=False)
        except requests.exceptions.InvalidJSONError:
            raise InvalidInput("A number in the change is not finite. Correct it, and try again.") from None
        except requests.RequestException as cause:
            error = unreachable(cause, url, self.built_in)
            if not never_sent(cause):
                doubts.append(error)
            del self._account  # The built-in server may have ended. The next attempt starts it again.
            raise error from None

    def _raise_if_refused(self, response: requests.Response, token: str, doubts: list[ServerError]) -> None:
        self._raise_if_the_tasks_are_lost(response)
        if response.status_code >= 300:
            error = refused(response, "the request", (token, self._account.password), self.settings)
            if response.status_code >= 500:
                doubts.append(error)
            raise error

    def _raise_if_the_tasks_are_lost(self, response: requests.Response) -> None:
        path = self.settings.home / copies.TASKS
        if self.built_in and response.status_code >= 500 and not copies.is_sound(path):
            raise copies.lost(path)

    def _log_in(self) -> Login:
        account = self._account
        form = {"username": account.username, "password": account.password}
        with self._sending([]) as send:
            response = send("POST", f"{account.url}/login", data=form)
        self._raise_if_the_tasks_are_lost(response)
        if response.status_code >= 300:
            raise refused(response, "the login", (account.password,), self.settings)
        try:
            reply = response.json()
            if not re.fullmatch(r"[!-~]+", reply["access_token"]):
                raise ValueError("It would not fit in a header.")
            expires = time.time() + float(reply.get("expires_in") or 900) * 0.9
            login = Login(reply["access_token"], expires, list(reply.get("features") or ()))
        except (ValueError, KeyError, TypeError):
            raise not_json(response) from None
        if login.full_server and "grades" not in login.features:
            raise ServerError(f"The server at {self.name} is an older Deskmate. Have it upgraded first.", 426)
        return login

    def _mark(self, login: Login) -> str:
        """Tie a cached token to the password, so that a changed setting is noticed at once."""
        return hashlib.sha256(f"{login.token} {self._account.password}".encode()).hexdigest()

    def _saved_login(self) -> Login | None:
        saved = read_json(self._token_file, login=dict)
        with suppress(KeyError, TypeError):
            login = Login(
                str(saved["login"]["token"]), saved["login"]["expires"] + 0.0, list(saved["login"]["features"])
            )
            return login if saved["for"] == self._mark(login) else None
        return None


def outcome_unknown(error: ServerError) -> OutcomeUnknown:
    """Return the error for a write that may or may not have been stored."""
    return OutcomeUnknown(
        f"Outcome unknown: the change may have been stored. {error.problem} Do not send it again; check the task list.",
        error.status,
        *error.advice,
    )


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, ServerError) and (error.status is None or error.status >= 500)


def change_password(settings: Settings, new: str) -> None:
    """Replace the password in API_PASSWORD on the server. The request is sent once, as it cannot be repeated."""
    if not new:
        raise InvalidInput("No new password was given.", Advice("command", "To type one, in a terminal", "password"))
    url, old = f"{settings.address('API_BASE_URL')}/password", settings.get("API_PASSWORD")
    form = {"username": settings.get("API_USERNAME"), "password": old, "new_password": new}
    timeout = (CONNECT_SECONDS, settings.number("API_TIMEOUT", 15))
    try:
        response = http_session(url).post(url, data=form, timeout=timeout, allow_redirects=False)
    except requests.RequestException as error:
        if never_sent(error) or isinstance(error, requests.exceptions.SSLError):
            raise unreachable(error, url, False) from None
        raise OutcomeUnknown(
            "No answer came, so the password may have changed. If the old one now gets a 401, use the new one."
        ) from None
    if response.status_code in (404, 405):
        raise ServerError(
            f"The server at {host(url)} cannot change passwords. Ask whoever runs it to set yours.",
            response.status_code,
        )
    if response.status_code != 204:
        next_step = "Choose another." if response.status_code == 400 else ""
        secrets = tuple(secret for secret in (old, new) if len(secret) > 5)  # Cutting out "a" would garble the reason.
        raise refused(response, "the change of password", secrets, settings, next_step)
