"""Decides which proxy, login and certificates a request takes from the user's environment."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import requests

from deskmate.errors import SettingsError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def http_session(url: str) -> requests.Session:
    """Return a session that sends no ~/.netrc login, and goes through no proxy to reach this machine."""
    address, session = urlsplit(url), requests.Session()
    session.auth = lambda request: request
    session.trust_env = address.hostname not in LOOPBACK
    if address.scheme == "https" and (bundle := os.environ.get("REQUESTS_CA_BUNDLE")):
        if not Path(bundle).exists():
            raise SettingsError(f"REQUESTS_CA_BUNDLE names {bundle}, which does not exist. Correct it, or unset it.")
        session.verify = bundle  # Turning trust_env off would drop this setting too.
    return session
