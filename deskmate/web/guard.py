"""Keeps out every page and program but the browser that `web` opened."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from deskmate.web.site import Site

MAX_BODY = 25 * 1024**2
MAX_BACKUP = 500 * 1024**2

_HOW_TO_OPEN = "To open Deskmate, click its icon, or start it as you did before. Its address is new at each start."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # Our addresses are secret, from the other ports of this host too.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def guard(request: Request, go_on: Callable[[Request], Awaitable[Response]]) -> Response:
    """Answer a request only if it is ours, and tell the browser to load nothing from elsewhere."""
    site: Site = request.app.state.site
    if request.scope["path"] not in site.shown_files:
        request.scope["root_path"] = site.base  # The routes are matched against what follows it.
    response = _refusal(request, site) or await go_on(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refusal(request: Request, site: Site) -> Response | None:
    port, host = request.scope["server"][1], request.headers.get("host")
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):  # Another site's name may have been pointed here.
        return PlainTextResponse("This page answers only at 127.0.0.1.", 403)
    if request.method == "GET" and request.scope["path"] in site.shown_files:
        return None
    if not _same(request.scope["path"].removeprefix("/").partition("/")[0], site.token):
        return PlainTextResponse(_HOW_TO_OPEN, 403)
    if request.method in ("GET", "HEAD"):
        return None
    if request.headers.get("origin") != f"http://{host}" or not _same(request.headers.get("x-xsrf-token"), site.xsrf):
        return PlainTextResponse("That did not come from Deskmate's page, so nothing was changed. Reload it.", 403)
    length = request.headers.get("content-length", "")
    limit = MAX_BACKUP if request.scope["path"].endswith("/setup/restore/file") else MAX_BODY
    if not length.isdecimal() or int(length) > limit:
        return PlainTextResponse(f"That is over {limit // 1024**2} MB. Send a smaller file.", 413)
    return None


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())
