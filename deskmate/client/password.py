"""Asks a task server to change the user's own password."""

import requests

from deskmate.client import failures
from deskmate.client.connection import CONNECT_SECONDS
from deskmate.client.network import http_session
from deskmate.errors import InvalidInput, OutcomeUnknown, ServerError
from deskmate.settings import Settings


def change_password(settings: Settings, new: str) -> None:
    """Replace the password in API_PASSWORD on the server. The request is sent once, as it cannot be repeated."""
    if not new:
        raise InvalidInput("No new password was given. Run the command in a terminal, and type one.")
    url, old = f"{settings.address('API_BASE_URL')}/password", settings.get("API_PASSWORD")
    form = {"username": settings.get("API_USERNAME"), "password": old, "new_password": new}
    timeout = (CONNECT_SECONDS, settings.number("API_TIMEOUT", 15))
    try:
        response = http_session(url).post(url, data=form, timeout=timeout, allow_redirects=False)
    except requests.RequestException as error:
        if failures.never_sent(error) or isinstance(error, requests.exceptions.SSLError):
            raise failures.unreachable(error, url, False, settings.program) from None
        raise OutcomeUnknown(
            "No answer came, so the password may have changed. If the old one now gets a 401, use the new one."
        ) from None
    if response.status_code in (404, 405):
        raise ServerError(
            f"The server at {failures.host(url)} cannot change passwords. Ask whoever runs it to set yours.",
            response.status_code,
        )
    if response.status_code != 204:
        next_step = "Choose another." if response.status_code == 400 else ""
        secrets = tuple(secret for secret in (old, new) if len(secret) > 5)  # Cutting out "a" would garble the reason.
        raise failures.refused(response, "the change of password", secrets, settings, next_step)
