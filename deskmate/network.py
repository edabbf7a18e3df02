"""HTTP sessions: which proxy and certificates they take from the user's environment, and how `--trace` watches them.

A user's own tool calls `requests` directly, and that library has no hook for all sessions. So when the first watcher
comes, the one method that all its requests pass through is wrapped. With no watcher, nothing is copied or changed.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

import requests
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3.exceptions import MaxRetryError, SSLError

from deskmate.advice import Advice
from deskmate.errors import SettingsError
from deskmate.threads import GLANCE_SECONDS, in_a_thread

_wrapping = threading.Lock()

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True, repr=False)
class Request:
    """A request as it was sent, secrets included. A body of None is a stream, which only its owner may read."""

    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes | None
    private: bool = False
    """Its address and both bodies may be secrets as a whole, as with a calendar feed."""


@dataclass(frozen=True)
class Reply:
    """A reply as it came."""

    status: int
    reason: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)


class Watcher(Protocol):
    """Is told of each request, and then of how it ended."""

    def sent(self, request: Request) -> None:
        """A request is leaving."""

    def answered(self, request: Request, reply: Reply) -> None:
        """Its reply has come."""

    def failed(self, request: Request, error: Exception) -> None:
        """No reply has come, and none will."""


class PrivateAdapter(HTTPAdapter):
    """Marks a session's requests as private."""


_here: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_everywhere: list[Watcher] = []


def watcher() -> Watcher | None:
    """Return who watches this thread's requests, if anyone does."""
    return _here.get() or next(reversed(_everywhere), None)


@contextmanager
def watching(new: Watcher, *, all_threads: bool = False) -> Iterator[None]:
    """Show `new` the requests that this block makes or, with `all_threads`, that the process makes meanwhile."""
    _wrap_requests()
    token = _here.set(new)
    if all_threads:
        _everywhere.append(new)
    try:
        yield
    finally:
        _here.reset(token)
        if all_threads:
            _everywhere.remove(new)


@contextmanager
def watched_stream() -> Iterator[bytearray]:
    """Give a block a place for the bytes of a stream that it reads. The watcher is shown them when the block ends."""
    received, watching_now = bytearray(), watcher()
    if watching_now is None:
        yield received
        return
    late = _Late(watching_now, received)
    try:
        with watching(late):
            yield received
    finally:
        late.pass_on()


class _Late:
    """Keeps a reply from a watcher until its body has been read."""

    def __init__(self, watching_now: Watcher, received: bytearray) -> None:
        self._watcher, self._received = watching_now, received
        self._kept: list[tuple[Request, Reply]] = []

    def sent(self, request: Request) -> None:
        self.pass_on()  # It was a redirect.
        self._watcher.sent(request)

    def answered(self, request: Request, reply: Reply) -> None:
        self._kept.append((request, reply))

    def failed(self, request: Request, error: Exception) -> None:
        self._watcher.failed(request, error)

    def pass_on(self) -> None:
        while self._kept:
            request, reply = self._kept.pop()
            self._watcher.answered(request, replace(reply, body=reply.body or bytes(self._received)))


def _wrap_requests() -> None:
    with _wrapping:
        if not hasattr(HTTPAdapter.send, "is_tapped"):
            HTTPAdapter.send = _tapped(HTTPAdapter.send)  # type: ignore[method-assign]


def _tapped(send: Callable[..., Response]) -> Callable[..., Response]:
    @wraps(send)
    def tapped(adapter: HTTPAdapter, prepared: PreparedRequest, *arguments: Any, **options: Any) -> Response:
        watching_now = watcher()
        if watching_now is None:
            return send(adapter, prepared, *arguments, **options)
        headers = {str(name).lower(): str(value) for name, value in prepared.headers.items()}
        private = isinstance(adapter, PrivateAdapter)
        request = Request(prepared.method or "", prepared.url or "", headers, _body(prepared), private)
        watching_now.sent(request)
        try:
            response = send(adapter, prepared, *arguments, **options)
            body = None if options.get("stream") else response.content
        except Exception as error:
            watching_now.failed(request, error)
            raise
        watching_now.answered(request, Reply(response.status_code, response.reason or "", response.headers, body))
        return response

    vars(tapped)["is_tapped"] = True
    return tapped


def _body(prepared: PreparedRequest) -> bytes | None:
    body = prepared.body or b""
    if isinstance(body, str):
        return body.encode(errors="replace")
    return body if isinstance(body, bytes) else None


class InterruptibleSession(requests.Session):
    """Leaves each request to a thread, because Windows holds Ctrl-C back for as long as a socket waits."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        reply = in_a_thread(partial(super().send, request, **options))
        while not reply.done():
            wait([reply], GLANCE_SECONDS)
        return reply.result()


def proxy_for(url: str) -> str | None:
    """Return the proxy that leads to an address, spelt as requests and httpx2 both take it. This machine needs none."""
    proxy = None if urlsplit(url).hostname in LOOPBACK else select_proxy(url, get_environ_proxies(url))
    if not proxy:
        return None
    scheme, _, rest = (proxy if "://" in proxy else f"http://{proxy}").partition("://")
    scheme = "socks5h" if scheme.lower() in ("socks", "socks5") else scheme.lower()  # GNOME writes socks://.
    if scheme not in ("http", "https", "socks5h"):
        raise SettingsError(
            f"A {scheme} proxy cannot be used.",
            Advice("change setting", "ALL_PROXY or HTTPS_PROXY", "an http, https or socks5 one"),
        )
    return f"{scheme}://{rest}"


def http_session(url: str, *, private: bool = True) -> requests.Session:
    """Return a session for one server. It sends no ~/.netrc login. Of a `private` one, a trace shows only the host."""
    session = InterruptibleSession() if sys.platform == "win32" else requests.Session()
    session.trust_env = False
    if private:
        session.mount("http://", PrivateAdapter())
        session.mount("https://", PrivateAdapter())
    if proxy := proxy_for(url):
        session.proxies = {"all": proxy}
    name = "REQUESTS_CA_BUNDLE" if os.environ.get("REQUESTS_CA_BUNDLE") else "CURL_CA_BUNDLE"
    if urlsplit(url).scheme == "https" and (bundle := os.environ.get(name)):
        if not Path(bundle).exists():
            raise SettingsError(
                f"The file of trusted certificates, {bundle}, does not exist.",
                Advice("change setting", name, "one that does, or remove it"),
            )
        session.verify = bundle
    return session


def host(url: str) -> str:
    """Return "127.0.0.1:8000" for a URL, without any password in it."""
    return urlsplit(url).netloc.rpartition("@")[2]


def never_sent(error: requests.RequestException) -> bool:
    """Whether the failure certainly came before the request left: no connection was ever made."""
    cause = error.args[0] if error.args else None
    no_connection = isinstance(cause, MaxRetryError) and not isinstance(cause.reason, SSLError)
    return no_connection or isinstance(error, requests.ConnectTimeout)
