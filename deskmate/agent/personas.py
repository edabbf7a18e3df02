"""Personas: `### Name` and a body, from the bundled personas.md and from the user's own."""

import re
from pathlib import Path
from typing import NamedTuple

from deskmate.errors import InvalidInput, SettingsError
from deskmate.settings import Settings, bundled
from deskmate.text import fold, shorten
from deskmate.workspace.documents import read_bytes, text_of

MAX_FILE = 1024**2
MAX_VOICE = 20_000


class Persona(NamedTuple):
    """A voice for the model."""

    name: str
    voice: str


PLAIN = Persona("Plain", "")


def parse_personas(text: str) -> list[Persona]:
    """Read a personas file. What comes before the first heading is for people."""
    _, *pieces = re.split(r"^ {0,3}###(?!#)(.+)", "\n".join(text.splitlines()), flags=re.M)
    bodies = (re.sub(r"^[ \t]*-{3,}[ \t]*$", "", body, flags=re.M).strip() for body in pieces[1::2])
    names = (heading.rstrip(" \t#").strip() for heading in pieces[::2])
    return [Persona(name, body[:MAX_VOICE]) for name, body in zip(names, bodies, strict=True) if name and body]


def all_personas(settings: Settings) -> list[Persona]:
    """Return the personas. One in the user's file replaces a bundled one of the same name."""
    files = [path for path in (bundled("personas.md"), settings.home / "personas.md") if path.exists()]
    return list({fold(each.name): each for each in [PLAIN, *(one for path in files for one in _load(path))]}.values())


def choose_persona(settings: Settings, text: str) -> Persona:
    """Return the persona with this name or part of a name, the first in this file, or a custom one."""
    if text.lower().endswith(".md"):
        return _load(Path(text).expanduser())[0]
    personas, wanted = all_personas(settings), fold(re.sub("[-_]", " ", text))
    names = {fold(re.sub("[-_]", " ", each.name)): each for each in personas}
    matches = [names[wanted]] if wanted in names else [each for name, each in names.items() if wanted in name]
    if len(matches) == 1:
        return matches[0]
    if not matches and len(text.split()) >= 4:
        return Persona("Custom", text[:MAX_VOICE])
    raise SettingsError(
        f'"{shorten(text, 40)}" is not the name of one persona. Describe a voice in a sentence, or choose from: '
        f"{', '.join(each.name for each in matches or personas)}."
    )


def _load(path: Path) -> list[Persona]:
    try:
        personas = parse_personas(text_of(read_bytes(path, str(path), MAX_FILE), str(path)))
    except InvalidInput as error:
        raise SettingsError(str(error)) from None
    if not personas:
        raise SettingsError(f'{path} has no persona. Start each with a line "### Name", and write its voice below.')
    return personas
