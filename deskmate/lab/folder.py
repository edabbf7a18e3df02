"""Makes a practice folder for the lab in docs/lab.md."""

import shutil
from pathlib import Path

from deskmate.errors import InvalidInput
from deskmate.settings import bundled

_CONTENTS = {"lab": ".", "workflows": "workflows", ".github/skills": ".github/skills"}


def make_lab(folder: Path, answer: bool = True, server: str = "") -> tuple[list[Path], list[Path]]:
    """Copy in what is missing, and overwrite nothing. Return the files created, and those kept."""
    if folder.resolve() == bundled("").resolve() or folder.is_file():
        raise InvalidInput("The lab needs a folder of its own, so that it cannot overwrite anything. Name a new one.")
    created, kept = [], []
    for source_name, target_name in _CONTENTS.items():
        for source in sorted(bundled(source_name).rglob("*")):
            if not answer and source.parent.name == "answer":
                continue
            if source.is_file() and "__pycache__" not in source.parts and source.name != ".env":
                target = folder / target_name / source.relative_to(bundled(source_name))
                if target.exists() or target.is_symlink():
                    kept.append(target)
                else:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    created.append(Path(shutil.copyfile(source, target)))
    if server and (example := folder / ".env.example") in created:
        example.write_text(example.read_text("utf-8").replace("http://127.0.0.1:8000", server), "utf-8")
    return created, kept
