"""Finds an input's entry in the ledger, also after the input has grown, been edited or been renamed."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from scrapeflow.checkpoint.entries import Entry
from scrapeflow.core.errors import BadValue
from scrapeflow.core.secrets import without_password
from scrapeflow.sources.source import Source, is_remote


class InputChange(Enum):
    NONE = auto()
    GROWN = auto()
    """Lines were added at its end."""
    EDITED = auto()


class LedgerMatch(NamedTuple):
    current: Entry
    """The input's name and content now."""
    before: Entry | None = None
    change: InputChange = InputChange.NONE
    supersedes: bool = True
    """False if the input is only a copy of what `before` describes, which must then be kept."""


class _Content(NamedTuple):
    digest: str
    size: int
    beginnings: set[str]
    """The digests of its first lines, up to each of the sizes that were asked about."""

    def change_from(self, entry: Entry) -> InputChange:
        if entry.version == self.digest:
            return InputChange.NONE
        has_lines = entry.last_line or not entry.is_complete
        return InputChange.GROWN if has_lines and entry.version in self.beginnings else InputChange.EDITED


class KnownInputs:
    """`paths` are the files of this run. With `latest_only`, an earlier version that returns is an edit."""

    def __init__(self, entries: Iterable[Entry], paths: Iterable[str], *, latest_only: bool) -> None:
        self._paths = paths
        self._latest_only = latest_only
        self._by_place: dict[str, list[Entry]] = defaultdict(list)
        self._by_version: dict[str, list[Entry]] = defaultdict(list)
        self._places_by_name: dict[str, str] = {}
        self._by_inode: dict[int, Entry] = {}
        self._superseded: set[str] = set()
        for entry in entries:
            self._by_place[entry.place].append(entry)
            self._by_version[entry.version].append(entry)
            self._places_by_name[entry.name] = entry.place
            if entry.inode:
                self._by_inode[entry.inode] = entry

    def match(self, source: Source) -> LedgerMatch:
        """Raises BadValue if the input can't be read."""
        typed = without_password(source.name)
        name, place = os.path.normpath(typed), typed if is_remote(typed) else os.path.abspath(typed)
        inode, versions = _inode(source.path), self._versions(name, place)
        same_file = self._by_inode.get(inode)
        content = _read(source, [entry.size for entry in (*versions[-1:], same_file) if entry])
        serial = 1 + max((entry.serial for entry in versions), default=0)
        current = Entry(place, content.digest, name=name, size=content.size, inode=inode, serial=serial)
        for entry in reversed(versions):
            change = content.change_from(entry)
            is_latest = entry is versions[-1]
            if change is not InputChange.EDITED and (
                is_latest or (change is InputChange.NONE and not self._latest_only)
            ):
                current.serial = entry.serial
                return LedgerMatch(current, entry, change)
        if (
            same_file
            and same_file.place != place
            and content.change_from(same_file) is not InputChange.EDITED
        ):
            if not _is_in_place(same_file):
                return LedgerMatch(current, same_file, content.change_from(same_file))
        # Where records merge, what takes the place of another version has to overwrite it.
        candidates = [] if versions and self._latest_only else self._by_version[content.digest]
        while candidates:
            entry = candidates.pop()
            if entry.place != place and entry.stored_as not in self._superseded and not _is_in_place(entry):
                return LedgerMatch(current, entry, supersedes=_is_gone(entry.place))
        # Each capture of an archived page is an input of its own.
        if versions and not source.response and not self._was_renamed(versions[-1], place):
            return LedgerMatch(current, versions[-1], InputChange.EDITED)
        return LedgerMatch(current)

    def forget(self, entry: Entry) -> None:
        """Another entry has superseded this one."""
        self._superseded.add(entry.stored_as)
        self._by_inode.pop(entry.inode, None)
        self._by_place[entry.place] = [other for other in self._by_place[entry.place] if other is not entry]

    def _versions(self, name: str, place: str) -> list[Entry]:
        """Oldest first. If the job's folder has moved, they are known by the name as typed."""
        earlier = self._places_by_name.get(name, place)
        return self._by_place[place] or (self._by_place[earlier] if _is_gone(earlier) else [])

    @cached_property
    def _paths_by_inode(self) -> dict[int, str]:
        return {_inode(path): os.path.abspath(path) for path in self._paths}

    def _was_renamed(self, entry: Entry, place: str) -> bool:
        """Whether it is another of the run's inputs now, as when logs are rotated."""
        path = self._paths_by_inode.get(entry.inode, place) if entry.inode else place
        return path != place and _holds(path, entry)


def _inode(path: str | None) -> int:
    try:
        return os.stat(path or "").st_ino
    except OSError:
        return 0


def _is_gone(place: str) -> bool:
    """The member of an archive is there as long as the archive is."""
    return not (is_remote(place) or os.path.exists(place) or any(map(Path.is_file, Path(place).parents)))


def _is_in_place(entry: Entry) -> bool:
    return _holds(entry.place, entry) if os.path.isfile(entry.place) else not _is_gone(entry.place)


def _holds(path: str, entry: Entry) -> bool:
    try:
        return _read(Source(path, path), [entry.size]).change_from(entry) is not InputChange.EDITED
    except BadValue:
        return False


def _read(source: Source, sizes: Iterable[int]) -> _Content:
    hasher, size, beginnings = hashlib.sha256(), 0, set()
    ends = sorted(set(sizes))
    last_byte = b""
    for block in source.blocks():
        while ends and ends[0] < size + len(block):
            cut = ends.pop(0) - size
            if {block[cut - 1 : cut] if cut else last_byte, block[cut : cut + 1]} & {b"\n", b"\r"}:
                beginning = hasher.copy()
                beginning.update(block[:cut])
                beginnings.add(beginning.hexdigest())
        hasher.update(block)
        size, last_byte = size + len(block), block[-1:]
    return _Content(hasher.hexdigest(), size, beginnings)
