"""Cuts a long result into parts that each say how to get the next."""

from deskmate.errors import BadArgument
from deskmate.redaction import redact
from deskmate.text import weight

LONGEST = 48_000


def split(text: str, room: int) -> list[str]:
    """Return pieces that each fit in `room` of a model's context, cut after a line where there is one."""
    text = redact(text)
    size = min(LONGEST, room * len(text) // weight(text)) if text else LONGEST
    parts, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def show(title: str, parts: list[str], number: int) -> str:
    """Return one part under its title."""
    if not 1 <= number <= len(parts):
        raise BadArgument(f"There is no part {number}. Ask for one from 1 to {len(parts)}.")
    if len(parts) == 1:
        return f"{title}:\n{parts[0]}"
    more = f"\n[Cut short. Call again with part={number + 1} for more.]" if number < len(parts) else ""
    return f"{title}, part {number} of {len(parts)}:\n{parts[number - 1]}{more}"
