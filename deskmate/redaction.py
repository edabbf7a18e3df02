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
    r"|(?:webcals?://|https?://[^\s\"]{0,500}?(?:\.ics(?![a-z])|token=))[^\s\"')]*",  # A calendar feed.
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
    for secret in sorted(_known.copy(), key=len, reverse=True):  # One may be the start of another.
        text = text.replace(secret, MARK)
    return _SHAPES.sub(_replacement, text) if any(sign in text for sign in _SIGNS) else text


def redact_all(value: Any, depth: int = 50) -> Any:
    """Return a copy of a JSON value with each text in it redacted, and with nothing below `depth` levels."""
    if not depth:
        return None
    if isinstance(value, dict):
        return {name: redact_all(child, depth - 1) for name, child in value.items()}
    if isinstance(value, list):
        return [redact_all(child, depth - 1) for child in value]
    return redact(value) if isinstance(value, str) else value


def _replacement(match: re.Match[str]) -> str:
    # "sk-learn-notes-for-week-3" is a name. A key has a long run of letters and digits.
    is_a_name = match["maybe"] and not re.search(r"[A-Za-z0-9]{16}", match["maybe"])
    return match[0] if is_a_name else MARK
