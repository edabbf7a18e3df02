"""Carries out a checked batch of moves, and takes one back from whatever state the disk is in."""

import os
import stat
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from deskmate.workspace import disk

Progress = Callable[[int, int], None]


class Move(NamedTuple):
    """One file or folder to move. Its inode, size and time let undo recognise it later."""

    source: str
    destination: str
    inode: int
    size: int
    """-1 for a folder."""
    modified: int
    """For a folder, a checksum of the names in it."""

    @classmethod
    def of(cls, source: str, destination: str) -> "Move":
        """Describe the move of what is at `source` now."""
        status = os.lstat(source)
        if stat.S_ISDIR(status.st_mode):
            names = "/".join(sorted(name for name in os.listdir(source) if not name.startswith(".")))
            return cls(source, destination, status.st_ino, -1, zlib.crc32(os.fsencode(names)))
        modified = 0 if stat.S_ISLNK(status.st_mode) else status.st_mtime_ns
        return cls(source, destination, status.st_ino, status.st_size, modified)

    def is_at(self, path: str, *, or_its_copy: bool = False) -> bool:
        """Whether the thing that was to be moved is at `path`, unchanged."""
        try:
            there = Move.of(path, path)
        except OSError:
            return False
        if self.size < 0:  # A folder stays itself whatever happens inside it, but a copy is known by its contents.
            return there.size < 0 and (there.inode == self.inode or (or_its_copy and there.modified == self.modified))
        # A drive with a coarser clock (FAT counts in 2 s) rounds the time of a copy.
        tolerance = 2 * 10**9 if there.modified % 10**7 == 0 else 1_000
        alike = there.size == self.size and abs(there.modified - self.modified) <= tolerance
        return alike and (or_its_copy or there.inode == self.inode)


class _Trip(NamedTuple):
    start: str
    end: str
    waiting_place: str
    """Where it waits if it is part of a swap."""


def carry_out(moves: Sequence[Move], key: str, progress: Progress) -> None:
    """Make the moves, in an order that needs no name twice."""
    trips = [
        _Trip(move.source, move.destination, _waiting_place(move, key, number)) for number, move in enumerate(moves)
    ]
    _travel(trips, key, progress)


def take_back(
    moves: Sequence[Move], key: str, progress: Progress, *, interrupted: bool
) -> tuple[list[Move], list[tuple[Move, str]]]:
    """Put back whatever is unchanged. Return those moves, and the rest with the reason for leaving each.

    It does not matter how many of the moves were made, or whether an earlier attempt was `interrupted`.
    """
    for folder in {os.path.dirname(path) for move in moves for path in move[:2]}:
        disk.remove(disk.scratch(os.path.join(folder, ""), key))
    sources = {move.source for move in moves}
    trips: dict[Move, _Trip] = {}
    left = []
    for number, move in enumerate(moves):
        waiting_place = _waiting_place(move, key, number)
        place = _whereabouts(move, waiting_place)
        if interrupted and move.destination not in sources and _is_doubled(move):
            disk.discard_copy(move.destination, key)
        elif place is None and os.path.lexists(move.destination):
            left.append((move, "it was changed since"))
        elif place is None and not os.path.lexists(move.source):
            left.append((move, "it is no longer there"))
        elif place not in (None, move.source):
            trips[move] = _Trip(place or "", move.source, waiting_place)
    folders = {os.path.dirname(path) for trip in trips.values() for path in trip[:2]}
    replaced = set(filter(_is_replaced, folders))
    while blocked := _blocked(trips, replaced):
        left += [(move._replace(destination=trips.pop(move).start), "its old place is taken") for move in blocked]
    for folder in {os.path.dirname(trip.end) for trip in trips.values()}:
        os.makedirs(folder, exist_ok=True)
    _travel(list(trips.values()), key, progress)
    return list(trips), left


def _travel(trips: list[_Trip], key: str, progress: Progress) -> None:
    steps = list(_in_order(trips))
    for done, (start, end) in enumerate(steps, 1):
        disk.move(start, end, key)
        progress(done, len(steps))


def _in_order(trips: list[_Trip]) -> Iterator[tuple[str, str]]:
    waiting = {trip.start: trip for trip in trips}
    starts = {trip.start.casefold(): trip.start for trip in trips}

    def occupant(place: str) -> str:
        return place if place in waiting else starts.get(place.casefold(), place)

    for first in trips:
        chain = [waiting.pop(first.start)] if first.start in waiting else []
        while chain and occupant(chain[-1].end) in waiting:
            chain.append(waiting.pop(occupant(chain[-1].end)))
        if chain and chain[-1].end.casefold() == first.start.casefold():  # A ring, or just a change of case.
            yield first.start, first.waiting_place
            chain[0] = first._replace(start=first.waiting_place)
        yield from ((trip.start, trip.end) for trip in reversed(chain))


def _waiting_place(move: Move, key: str, number: int) -> str:
    return os.path.join(os.path.dirname(move.source), f"deskmate-moving-{key}-{number}")


def _whereabouts(move: Move, waiting_place: str) -> str | None:
    places = [move.destination, waiting_place, move.source]
    if move.source.casefold() == move.destination.casefold():  # Some systems answer to both names.
        places = [place for place in places if _has_exact_name(place)]
    for or_its_copy in (False, True):
        for place in places:
            if move.is_at(place, or_its_copy=or_its_copy):
                return place
    return None


def _has_exact_name(path: str) -> bool:
    return os.path.lexists(path) and os.path.basename(path) in os.listdir(os.path.dirname(path))


def _is_doubled(move: Move) -> bool:
    """Whether a move between drives stopped after the copy, before the original was removed."""
    return (
        move.is_at(move.source, or_its_copy=True)
        and move.is_at(move.destination, or_its_copy=True)
        and move.source.casefold() != move.destination.casefold()
        and not _is_replaced(os.path.dirname(move.source))
        and not _is_replaced(os.path.dirname(move.destination))
        and disk.identical(move.source, move.destination)
    )


def _is_replaced(folder: str) -> bool:
    """Whether a link or a file now stands where this folder, or one above it, was."""
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if os.path.lexists(path))
    return os.path.realpath(folder) != folder or not nearest.is_dir()


def _blocked(trips: dict[Move, _Trip], replaced: set[str]) -> list[Move]:
    leaving = {trip.start.casefold() for trip in trips.values()}
    return [
        move
        for move, trip in trips.items()
        if (os.path.lexists(trip.end) and trip.end.casefold() not in leaving)
        or (replaced and replaced & {os.path.dirname(trip.start), os.path.dirname(trip.end)})
    ]
