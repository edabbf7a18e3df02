"""Works out and checks a whole batch of moves before the first is made, and notes how undo can recognise each."""

import os
import stat
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from deskmate.errors import InvalidInput
from deskmate.files.contents import Snapshot, entries, fingerprint, is_online_only, snapshot
from deskmate.files.disk import explain
from deskmate.files.endings import check_new_ending, ending_of
from deskmate.files.names import check_new_name, is_litter, is_unfinished
from deskmate.files.workspace import Workspace
from deskmate.text import fold

SAMPLES = 20

Sample = tuple[str, int, int]
"""The inner path, size and time of a file in a folder."""


MAX_MOVES = 20_000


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


@dataclass
class MovePlan:
    """Moves that are known not to clash, and the folders that they need."""

    moves: list[Move] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    seen: dict[str, Snapshot] = field(default_factory=dict)
    """What each source held when the plan was made, and so what the user is asked about."""

    def changed(self) -> list[str]:
        """Return the paths, at any depth, that have been added, removed or saved since the plan was made."""
        paths = []
        for source, before in self.seen.items():
            inner_paths = {inner for inner, _ in before.items() ^ snapshot(source).items()}
            paths += [str(Path(source, inner)) for inner in sorted(inner_paths)]
        return [path for path in paths if not is_litter(os.path.basename(path))]


def plan_moves(workspace: Workspace, requests: Sequence[tuple[str, str]]) -> MovePlan:
    """Turn (source, destination) pairs into a plan, or raise InvalidInput naming the first problem."""
    plan = MovePlan()
    expanded = [(*expand(workspace, source, plan.remarks), destination) for source, destination in requests]
    named = {paths[0] for paths, is_pattern, _ in expanded if not is_pattern}
    pairs: dict[Path, Path] = {}
    for paths, is_pattern, text in expanded:
        target = workspace.locate(text)
        into = is_pattern or text.endswith(("/", os.sep)) or means_folder(paths[0], target, named)
        target = target.resolve() if into else workspace.locate(text, exact_name=True)
        for path in paths:
            # A pattern yields to a file that is named, or matched by an earlier pattern.
            if is_pattern and (path in named or path in pairs or target.is_relative_to(path)):
                continue
            destination = target / path.name if into else target
            if pairs.setdefault(path, destination) != destination:
                raise InvalidInput(f"{workspace.show(path)} has two destinations. Give it one.")
    pairs = {source: destination for source, destination in pairs.items() if str(source) != str(destination)}
    _check_count(len(pairs))
    for source, destination in pairs.items():
        _add(workspace, plan, source, destination, deleting=False)
    _check_nesting(workspace, pairs)
    _check_destinations(workspace, pairs, plan)
    for source, destination in pairs.items():
        try:
            check_new_ending(source, destination, workspace.show)
        except OSError as error:
            raise InvalidInput(f"{workspace.show(source)} cannot be read: {explain(error)}") from None
    plan.moves = tell_apart(plan.moves)
    return plan


def plan_deletion(workspace: Workspace, patterns: Sequence[str], trash: Path) -> MovePlan:
    """Plan moving the named files and folders to the trash."""
    plan = MovePlan(new_folders=[str(trash)])
    paths = dict.fromkeys(path for pattern in patterns for path in expand(workspace, pattern, plan.remarks)[0])
    _check_count(len(paths))
    taken = set()
    for number, path in enumerate(path for path in paths if not any(parent in paths for parent in path.parents)):
        name = f"{number}-{path.name[-60:]}" if fold(path.name) in taken else path.name
        taken.add(fold(name))
        _add(workspace, plan, path, trash / name, deleting=True)
    return plan


def expand(workspace: Workspace, text: str, remarks: list[str]) -> tuple[list[Path], bool]:
    """Return what a source names, and whether it is a pattern. Only * and ? are wildcards."""
    if not set(text) & set("*?") or os.path.lexists(workspace.locate(text, link_itself=True)):
        return [workspace.existing(text, link_itself=True)], False
    matches = workspace.glob(text)
    if not matches:
        raise InvalidInput(
            " ".join([f"Nothing matches {text}. List the files to see what there is.", *workspace.passed_over()])
        )
    remarks += [remark for remark in workspace.passed_over() if remark not in remarks]
    if len(matches) > MAX_MOVES:
        raise InvalidInput(f"{text} matches over {MAX_MOVES:,} files. Use a narrower pattern.")
    unfinished = (workspace.show(path) for path in matches if is_unfinished(path.name))
    remarks += [f"Left alone, since it is still downloading: {name}" for name in unfinished]
    return [path for path in matches if not is_unfinished(path.name)], True


def means_folder(source: Path, target: Path, moving: set[Path]) -> bool:
    """Whether a destination without a slash at its end is still meant as a folder to put `source` in."""
    if os.path.lexists(target):
        return target not in moving and target.is_dir()
    # notes.pdf -> Biology, or -> MIT 6.006
    return bool(ending_of(source)) and not ending_of(target) and source.is_file()


def _add(workspace: Workspace, plan: MovePlan, source: Path, destination: Path, *, deleting: bool) -> None:
    plan.seen[str(source)] = snapshot(str(source))
    try:
        move = Move.of(str(source), str(destination))
    except OSError as error:
        raise InvalidInput(f"{workspace.show(source)} cannot be read: {explain(error)}") from None
    if move.size < 0:
        workspace.check_movable(source, deleting=deleting)
    plan.moves.append(move)


def _check_count(moves: int) -> None:
    if moves > MAX_MOVES:
        raise InvalidInput(f"That is over {MAX_MOVES:,} moves. Split it into several calls.")


def _check_nesting(workspace: Workspace, pairs: dict[Path, Path]) -> None:
    paths = [str(path) for pair in pairs.items() for path in pair]
    involved = {fold(path) for path in paths}
    for folder, path in {os.path.dirname(path): path for path in paths}.items():
        for outer in (Path(folder), *Path(folder).parents):
            if fold(str(outer)) in involved:
                if outer in pairs and pairs[outer].is_relative_to(outer):
                    raise InvalidInput(f"{workspace.show(outer)} cannot move into itself. Choose another place.")
                raise InvalidInput(
                    f"{workspace.show(path)} is inside {workspace.show(outer)}, which is also being moved or "
                    "created by a move. Do that in two steps.",
                    for_model="Make that two calls.",
                )


def _check_destinations(workspace: Workspace, pairs: dict[Path, Path], plan: MovePlan) -> None:
    arriving: dict[str, Path] = {}
    folders: dict[str, Path] = {}
    new_folders: dict[str, str] = {}
    for source, destination in pairs.items():
        rival = arriving.setdefault(fold(str(destination)), source)
        if rival != source:
            raise InvalidInput(
                f"{workspace.show(rival)} and {workspace.show(source)} would both become "
                f"{workspace.show(destination)}. Nothing was moved. Give them different names."
            )
        parent = os.path.dirname(destination)
        if parent not in folders:
            folders[parent] = destination.parent
            for folder in workspace.missing_folders(folders[parent]):
                if new_folders.setdefault(fold(str(folder)), str(folder)) != str(folder):
                    raise InvalidInput(f"The new folder {workspace.show(folder)} is spelt in two ways. Use one.")
        if destination.name != source.name:
            check_new_name(destination.name)
        for name in workspace.namesakes(folders[parent], destination.name):
            if folders[parent] / name not in pairs:
                raise InvalidInput(
                    f"{workspace.show(folders[parent] / name)} already exists, and nothing is ever overwritten. "
                    "Nothing was moved. Choose another name."
                )
    plan.new_folders = list(new_folders.values())
