"""Describes a file or folder that is to move, and finds it again among the places where it may be."""

import os
import stat
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from deskmate.workspace.contents import entries, fingerprint, is_online_only

SAMPLES = 20

Sample = tuple[str, int, int]
"""The inner path, size and time of a file in a folder."""


class Move(NamedTuple):
    """One file or folder to move, and what lets undo recognise it later."""

    source: str
    destination: str
    inode: int
    size: int
    """-1 for a folder."""
    modified: int
    """For a folder, a checksum of the names in it."""
    samples: tuple[Sample, ...] | None = None
    """Some of a folder's files. A new folder may get a deleted one's inode, but it does not get these."""
    content: str = ""
    """Its fingerprint, if nothing else tells it from another in its batch."""

    @classmethod
    def of(cls, source: str, destination: str) -> "Move":
        """Describe the move of what is at `source` now."""
        status = os.lstat(source)
        if stat.S_ISDIR(status.st_mode):
            names = "/".join(sorted(name for name in os.listdir(source) if not name.startswith(".")))
            files = (entry for entry in entries(source) if entry[1] >= 0 and f"{os.sep}." not in os.sep + entry[0])
            samples = tuple(islice(files, SAMPLES))
            return cls(source, destination, status.st_ino, -1, zlib.crc32(os.fsencode(names)), samples)
        modified = 0 if stat.S_ISLNK(status.st_mode) else status.st_mtime_ns
        return cls(source, destination, status.st_ino, status.st_size, modified)

    def likeness(self, path: str, *, same_drive: bool) -> int:
        """Return how sure it is that the thing is at `path`.

        3 is the thing itself, 2 a copy of it, 1 the same folder with other names in it, and 0 something else.
        A move to another drive frees the inode for the next new file, so it counts only on the `same_drive`.
        """
        try:
            there = Move.of(path, path)
            same_inode = same_drive and there.inode == self.inode
            if self.size >= 0:
                alike = _alike(self.size, self.modified, there.size, there.modified)
            elif there.size >= 0 or not self._left_a_trace(there):
                return 0
            elif there.modified != self.modified:
                return 1 if same_inode or self.samples else 0
            else:
                alike = True
            if not alike or (self.content and fingerprint(path) != self.content):
                return 0
        except OSError:
            return 0
        return 3 if same_inode else 2

    def _left_a_trace(self, folder: "Move") -> bool:
        if not self.samples:
            return self.samples is None or not folder.samples
        for inner, size, modified in self.samples:
            for _, size_now, modified_now in islice(entries(os.path.join(folder.source, inner)), 1):
                if _alike(size, modified, size_now, modified_now):
                    return True
        return False


def tell_apart(moves: Sequence[Move]) -> list[Move]:
    """Add fingerprints to the moves of a swap or chain that look alike. A copy to another drive keeps no inode."""
    shared = {move.source.casefold() for move in moves} & {move.destination.casefold() for move in moves}
    lookalikes = defaultdict(list)
    for number, move in enumerate(moves):
        if shared & {move.source.casefold(), move.destination.casefold()}:
            lookalikes[move.size, move.modified if move.size < 0 else 0].append(number)
    result = list(moves)
    for number in (number for group in lookalikes.values() if len(group) > 1 for number in group):
        source = moves[number].source
        if not any(is_online_only(os.path.join(source, inner) if inner else source) for inner, _, _ in entries(source)):
            with suppress(OSError):
                result[number] = moves[number]._replace(content=fingerprint(source))
    return result


def share_out(candidates: dict[Move, list[str]]) -> dict[Move, str]:
    """Give each move the first of its places that leaves the others one too. Identical files compete for places."""
    free = {move: list(places) for move, places in candidates.items()}
    rivals = defaultdict(list)
    for move, places in free.items():
        for place in places:
            rivals[place].append(move)
    found: dict[Move, str] = {}
    turns = sorted(free, key=lambda move: -len(free[move]))  # Those with no choice are at the end, and go first.
    while turns:
        move = turns.pop()
        if move not in found and free[move]:
            place = found[move] = free[move][0]
            for rival in rivals[place]:
                free[rival].remove(place)
                turns.append(rival)
    return found


def _alike(size: int, modified: int, size_now: int, modified_now: int) -> bool:
    # A drive with a coarser clock (FAT counts in 2 s) rounds the time of a copy.
    tolerance = 2 * 10**9 if modified_now % 10**7 == 0 else 1_000
    return size_now == size and abs(modified_now - modified) <= tolerance
