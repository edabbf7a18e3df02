"""Makes the pieces of a request or reply fit to show: first the secrets go, then what is long is cut."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from deskmate.client.tap import Request
from deskmate.redaction import MARK, redact

MAX_BODY = 1_500
MAX_DEPTH = 30
WIDTH = 110

_SECRET_NAME = re.compile(
    r"(?i:password|passwd|passphrase|secret|credential|(api_?key|token|appid)$)"
    r"|(?i:(^|[\W_])(key|pass|pwd?|pin|auth|authorization|sig|signature|jwt|cookie)$)"
    r"|[a-z]Key$"
)


def address(request: Request) -> str:
    """Return where a request goes, with no login and no secret in it."""
    parts = urlsplit(request.url)
    server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    whole = server + parts.path + (f"?{parts.query}" if parts.query else "")
    if request.private or redact(whole) != whole:
        return f"{server}/{MARK}"
    return cut(server + unquote(parts.path) + (f"?{_form(parts.query)}" if parts.query else ""), 300)


def secrets_in(request: Request) -> list[str]:
    """Return the secrets that a request carries. A server may quote them in its reply."""
    fields: list[tuple[str, Any]] = [*parse_qsl(urlsplit(request.url).query)]
    fields += [(name, value.split(" ")[-1]) for name, value in request.headers.items() if name != "idempotency-key"]
    if isinstance(body := parsed(request.body), dict):
        fields += body.items()
    elif is_form(request):
        fields += parse_qsl(_text(request.body or b""))
    found = [str(value) for name, value in fields if _SECRET_NAME.search(name) and type(value) in (str, int) and value]
    return sorted(found, key=len, reverse=True)


def is_form(request: Request) -> bool:
    """Whether the body is a form's fields, as a login's is."""
    return "x-www-form-urlencoded" in request.headers.get("content-type", "")


def parsed(body: bytes | None) -> Any:
    """Return the JSON value in a body, or None."""
    try:
        return json.loads(body or b"")
    except (ValueError, RecursionError):
        return None


def request_body(request: Request) -> str:
    """Return what a request carries."""
    if request.body and is_form(request) and parsed(request.body) is None:
        return cut(_form(_text(request.body)))
    if request.body and "multipart/" in request.headers.get("content-type", ""):
        return f"({len(request.body):,} bytes of files and fields)"
    return body_text(request.body, secrets_in(request))


def body_text(body: bytes | None, secrets: Sequence[str] = ()) -> str:
    """Return a body as JSON or as text, or else say what it is."""
    if body is None:
        return "(a stream, which is not shown)"
    if (value := parsed(body)) is not None:
        return as_json(value, secrets)
    text = _text(body)
    if "\x00" in text or "\ufffd" in text[:200]:
        return f"({len(body):,} bytes that are not UTF-8 text)"
    return cut(_without(secrets, text).strip())


def as_json(value: Any, secrets: Sequence[str] = (), *, whole: bool = False) -> str:
    """Return a value as JSON. A `whole` one is a declaration: it is not cut, and may describe a "password"."""
    return redact(_laid_out(value, "")) if whole else cut(_laid_out(_hidden(value, secrets, MAX_DEPTH), ""))


def claims(token: str) -> str:
    """Return what a JWT says. Anyone can read that; only its signature lets one log in."""
    import jwt

    try:
        said = jwt.decode(token, options={"verify_signature": False})
    except (jwt.InvalidTokenError, ValueError):
        return "The token is not a JWT, so it has no claims to read."
    text = f"The token's claims: {as_json(said)}"
    with suppress(LookupError, TypeError, ValueError, OverflowError, OSError):
        text += f"\nIt expires on {datetime.fromtimestamp(said['exp'], UTC):%Y-%m-%d at %H:%M} UTC."
    return text


def cut(text: str, limit: int = MAX_BODY) -> str:
    """Return the start of a text. Secrets go first, so that none is left half there."""
    text = redact(text)
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def _text(body: bytes) -> str:
    return body.decode(errors="replace")


def _form(encoded: str) -> str:
    fields = parse_qsl(encoded, keep_blank_values=True)
    return "&".join(f"{name}={MARK if _SECRET_NAME.search(name) else value}" for name, value in fields)


def _without(secrets: Sequence[str], text: str) -> str:
    text = redact(text)
    for secret in secrets:
        # A short password must not be blanked out of the middle of other words, which would give it away.
        text = re.sub(re.escape(secret) if len(secret) > 7 else rf"(?<!\w){re.escape(secret)}(?!\w)", MARK, text)
    return text


def _hidden(value: Any, secrets: Sequence[str], depth: int) -> Any:
    if not depth:
        return "…"
    if isinstance(value, dict):
        secret = {name for name in value if _SECRET_NAME.search(name) and not isinstance(value[name], bool | None)}
        return {name: MARK if name in secret else _hidden(child, secrets, depth - 1) for name, child in value.items()}
    if isinstance(value, list):
        return [_hidden(child, secrets, depth - 1) for child in value]
    return _without(secrets, value) if isinstance(value, str) else value


def _laid_out(value: Any, indent: str) -> str:
    """Return JSON in which a value takes one line if it fits, or holds no other object."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if len(indent + line) <= WIDTH or not any(isinstance(child, dict | list) and child for child in children):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(child, inner) for child in value) + f"\n{indent}]"
    rows = (f"{inner}{json.dumps(name, ensure_ascii=False)}: {_laid_out(value[name], inner)}" for name in value)
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
