"""Takes keys, passwords, tokens and feed addresses out of text.

A secret that has been cut short is no longer recognised, so `text.shorten` comes here before it cuts.
"""

import re
from collections.abc import Iterable
from typing import Any

MARK = "[secret]"

_SHAPES = re.compile(
    r"eyJ[\w-]{8,500}+\.[\w-]{8,}+\.[\w-]{8,}"  # A JWT.
    r"|AIza[\w-]{30,}|(?<![A-Z])AQ\.[\w-]{20,}(?:\.[\w-]+)*"  # Google's keys.
    r"|(?:(?<![a-z])|(?<=\\[nt])|(?<=%3d))(?P<maybe>sk-[\w-]{20,})"  # OpenAI's keys.
    r"|(?<=://)[^/\s:@]*+:[^/\s\"]{1,500}(?=@)"  # A password in an address.
    r"|(?:webcals?://(?![\s,])|https?://[^\s\"]{0,500}?(?:\.ics(?![a-z])|token=))[^\s\"')]*",  # A calendar feed.
    re.ASCII,
)
_SIGNS = ("eyJ", "AIza", "AQ.", "sk-", "://")
"""Each shape has one of these in it. Looking for them first is far quicker."""

_known: set[str] = set()
"""The secrets of every set of settings in this process. What one account hides, all hide."""


def hide(secrets: Iterable[str]) -> None:
    """Have these values taken out from now on."""
    # Hiding a password such as "biology" everywhere would garble the user's own tasks and files.
    _known.update([secret for secret in secrets if len(secret) >= (12 if secret.isalpha() else 7)])


def redact(text: str) -> str:
    """Return the text without its secrets."""
    # All are found before any is replaced, since one may be the start of another.
    known = [secret for secret in _known.copy() if secret in text]
    spans = [match.span() for secret in known for match in re.finditer(re.escape(secret), text)]
    if any(sign in text for sign in _SIGNS):
        shaped = (match for match in _SHAPES.finditer(text) if not _is_a_name(match))
        spans += [(match.start(), match.start() + len(match[0].rstrip(".,:;"))) for match in shaped]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def redact_all(value: Any, depth: int = 50) -> Any:
    """Return a copy of a JSON value with each text in it redacted, and with nothing below `depth` levels."""
    if not depth:
        return None
    if isinstance(value, dict):
        return {name: redact_all(child, depth - 1) for name, child in value.items()}
    if isinstance(value, list):
        return [redact_all(child, depth - 1) for child in value]
    return redact(value) if isinstance(value, str) else value


def _is_a_name(match: re.Match[str]) -> bool:
    """Tell "sk-learn-notes-for-week-3" from a key, which has a long run of letters and digits."""
    return bool(match["maybe"]) and not re.search(r"[A-Za-z0-9]{16}", match["maybe"])
