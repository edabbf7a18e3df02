"""What a file's name says about it."""

import os
import re
import stat
import sys
from pathlib import Path

from deskmate.errors import InvalidInput

_KEY = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|.*\.(pem|ppk|p12|pfx|jks|keystore|kdbx|gpg|env)"
    r"|(credentials|token|client_secret.*|service[-_]account.*)\.json",
    re.I,
)
_LITTER = re.compile(r"\.DS_Store|\.localized|\._.*|desktop\.ini|Thumbs\.db")
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[1-9¹²³]|lpt[1-9¹²³]) *(\..*)?", re.I)
_FORBIDDEN = re.compile('[<>:"|?*\\\\\x00-\x1f\ud800-\udfff]')
_LARGEST_KEY = 32_768
_LONGEST_STEM, _LONGEST_ENDING = 220, 20


def is_private(folder: str | Path, name: str) -> bool:
    """Whether an entry is hidden or holds a key. No tool may see or change those."""
    if name.startswith(".") or _KEY.fullmatch(name):
        return True
    may_be_key = name.lower().endswith(".key")  # So is a Keynote talk, but that is far bigger.
    if not may_be_key and sys.platform == "linux":
        return False
    try:
        status = os.lstat(os.path.join(folder, name))
    except OSError:
        return False
    return bool(
        (may_be_key and stat.S_ISREG(status.st_mode) and status.st_size < _LARGEST_KEY)
        or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )


def would_be_private(name: str, size: int | None) -> bool:
    """Whether a file of that size, or a folder with None, would be out of reach once it was made."""
    is_small_key = name.lower().endswith(".key") and size is not None and size < _LARGEST_KEY
    return name.startswith(".") or bool(_KEY.fullmatch(name)) or is_small_key


def is_litter(name: str) -> bool:
    """Whether a file manager left this behind, with nothing of the user's in it."""
    return bool(_LITTER.fullmatch(name))


def is_unfinished(name: str) -> bool:
    """Whether a browser is still downloading to this name."""
    return name.lower().endswith((".crdownload", ".part", ".partial", ".download", ".opdownload"))


def check_new_name(name: str) -> None:
    """Refuse, on every system, a name that Windows cannot hold: course folders get synced and shared."""
    if forbidden := _FORBIDDEN.search(name):
        problem = f"contains {forbidden[0]!r}"
    elif _RESERVED.fullmatch(name):
        problem = "is the name of a device"
    elif name.endswith((" ", ".")):
        problem = "ends with a space or a dot"
    elif len(name.encode()) > 255:
        problem = "is over 255 bytes long"
    else:
        return
    raise InvalidInput(f'The name "{name[:80]}" {problem}, which Windows does not allow. Choose another.')


def usable_name(name: str) -> str:
    """Return the nearest name that `check_new_name` accepts, with room left for a number."""
    stem, ending = os.path.splitext(_FORBIDDEN.sub("_", name))
    if len(ending.encode()) > _LONGEST_ENDING:
        stem, ending = stem + ending, ""
    name = (stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + ending).rstrip(" .") or "_"
    return f"_{name}" if _RESERVED.fullmatch(name) else name
