"""Finds each step's parent among a list's entries. A list's ids mean nothing outside it."""

from collections import Counter

from deskmate.study.formats.found import Found
from deskmate.study.planning.steps import MAX_DEPTH
from deskmate.text import fold, shorten


def find_parents(found: Found) -> dict[int, int]:
    """Return, for the place of each step in the list, that of its parent. One that has none gets a remark."""
    steps = {index: entry for index, entry in enumerate(found.entries) if entry.parent}
    if not steps:
        return {}
    by_id = _places([entry.id for entry in found.entries])
    by_title = _places([entry.fields["title"] for entry in found.entries])
    named = {}
    for index, entry in steps.items():
        name = fold(entry.parent)
        if (parent := by_id.get(name.removeprefix("#"), by_title.get(name))) is not None:
            named[index] = parent
        else:
            found.remark(entry.where, f'no parent: "{shorten(entry.parent, 40)}" does not name one task of the list')
    parents = {}
    for index, parent in named.items():
        if _reaches_the_top(index, named):
            parents[index] = parent
        else:
            found.remark(steps[index].where, f"no parent: its parents go in a circle, or over {MAX_DEPTH} levels up")
    return parents


def _places(names: list[str]) -> dict[str, int]:
    """Return the place of each name that only one entry has."""
    counts = Counter(map(fold, names))
    return {name: index for index, name in enumerate(map(fold, names)) if counts[name] == 1}


def _reaches_the_top(index: int, parents: dict[int, int]) -> bool:
    for _ in range(MAX_DEPTH):
        index = parents[index]
        if index not in parents:
            return True
    return False
