"""Finding columns by index or by header name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from scrapeflow.core.errors import BadValue, ConfigError, Problem, did_you_mean, show

# Soft hyphens, zero-width spaces and direction marks, which nobody sees in a header.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_NO_NAMES = 'a column has no name when "header" is false'


def visible_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name.translate(_INVISIBLE)).split())


@lru_cache(4096)
def normal_name(name: str) -> str:
    """The form in which names are compared."""
    return visible_name(name).casefold()


class Named(NamedTuple):
    """The column that has one of these names."""

    names: tuple[str, ...]
    is_optional: bool = False

    @property
    def normal_names(self) -> set[str]:
        return set(map(normal_name, self.names))

    def __str__(self) -> str:
        return " or ".join(f'"{name}"' for name in self.names)


ColumnKey = int | Named


def column_key(path: Any) -> ColumnKey:
    """ValueError for a path that is no column."""
    if isinstance(path, dict) and "column" in path:
        if unknown := sorted(path.keys() - {"column", "optional"}):
            raise ValueError(f'unknown key "{unknown[0]}"{did_you_mean(unknown[0], ["optional"])}')
        names = path["column"] if isinstance(path["column"], list | tuple) else [path["column"]]
        if not isinstance(is_optional := path.get("optional", False), bool):
            raise ValueError('"optional" is true or false')
        if names and all(isinstance(name, str) for name in names):
            return Named(tuple(names), is_optional)
    elif type(path) is int or (isinstance(path, str) and path.isascii() and path.isdigit()):
        if int(path) < 0:
            raise ValueError("columns are numbered from 0")
        return int(path)
    elif isinstance(path, str) and not path.startswith(("css:", "xpath:")):
        return Named((path,))
    raise ValueError(
        'a column is an index from 0, a header name, or {"column": "NAME"} with one name or a list of them'
    )


class Columns(NamedTuple):
    """Where the wanted columns are in one table."""

    positions: dict[ColumnKey, int]
    """Without the optional columns that it lacks."""
    filled: dict[int, str]
    """The names of the columns to fill down, by position."""
    unpivoted: dict[int, str]

    @property
    def used(self) -> set[int]:
        return {*self.positions.values(), *self.unpivoted}


class WantedColumns:
    """The columns that a config's paths and its reader's options ask for."""

    def __init__(self, options: Any, has_header: bool | None) -> None:
        self.has_header = has_header
        """The reader's "header" option; True once a name is asked for."""
        self.indexes: set[int] = set()
        self.named: dict[Named, None] = {}
        self._required: dict[Named, set[str]] = {}
        self._all_names: set[str] = set()
        self.unpivot = re.compile(options.unpivot) if options.unpivot else None
        self._filled = list(dict.fromkeys(map(column_key, options.fill_down)))
        self._read: set[ColumnKey] = set()
        self._first_header: tuple[str, list[str]] | None = None
        self._last_found: tuple[Sequence[str] | None, Columns] | None = None
        self._filled_at: dict[str, list[int]] = {}
        for at, key in enumerate(self._filled):
            self._want(key)
            if isinstance(key, Named):
                self._filled_at.setdefault(normal_name(key.names[0]), []).append(at)
        if has_header is False and (self.named or self.unpivot):
            raise ConfigError([Problem("unpivot" if self.unpivot else "fill_down", _NO_NAMES)])

    def add(self, path: Any) -> ColumnKey:
        key = column_key(path)
        if isinstance(key, Named):
            if self.has_header is False:
                raise ValueError(f"{_NO_NAMES}; use its index")
            self._fill_as(key)
        self._read.add(key)
        self._want(key)
        return key

    def _fill_as(self, key: Named) -> None:
        """In `fill_down`, one of a column's names stands for them all."""
        for at in (at for name in key.normal_names for at in self._filled_at.get(name, ())):
            if isinstance(own := self._filled[at], Named) and own.normal_names <= key.normal_names:
                self._filled[at] = key
                if own not in self._read:
                    self.named.pop(own, None)
                    self._required.pop(own, None)

    def _want(self, key: ColumnKey) -> None:
        self._last_found = None
        if isinstance(key, int):
            self.indexes.add(key)
            return
        self.named[key] = None
        self._all_names |= key.normal_names
        if not key.is_optional:
            self._required[key] = key.normal_names
        if self.has_header is None:
            self.has_header = True

    @property
    def signs(self) -> int:
        """How many names, and patterns of names, a row must have to be the header."""
        return len(set(map(frozenset, self._required.values()))) + bool(self.unpivot)

    @property
    def least_width(self) -> int:
        return max(self.indexes, default=0) + 1

    def is_header(self, row: Sequence[str]) -> bool:
        return not self._missing(row) and (not self.unpivot or any(map(self._is_unpivoted, row)))

    def is_nearly_header(self, row: Sequence[str]) -> bool:
        """Whether it has more than half of the signs."""
        lacked = len({frozenset(key.normal_names) for key in self._missing(row)})
        lacked += bool(self.unpivot) and not any(map(self._is_unpivoted, row))
        return 2 * lacked < self.signs

    def has_name(self, name: str) -> bool:
        return normal_name(name) in self._all_names

    def asks_for(self, name: str) -> bool:
        return self.has_name(name) or self._is_unpivoted(name)

    def _is_unpivoted(self, name: str) -> bool:
        return bool(self.unpivot and (visible := visible_name(name)) and self.unpivot.search(visible))

    def _missing(self, row: Sequence[str]) -> list[Named]:
        present = set(map(normal_name, row))
        return [key for key, names in self._required.items() if names.isdisjoint(present)]

    def find(self, source: str, header: Sequence[str] | None, width: int) -> Columns:
        """Where each wanted column is, in rows of this width."""
        if header is not None and self.indexes:
            self._check_order(source, header)
        if self.least_width > width:
            raise BadValue(
                f"there is no column {self.least_width - 1}: rows have {width}, numbered from 0"
                + f'; for a header name, write {{"column": "{self.least_width - 1}"}}'
                * (self.least_width > 99),
                "missing_column",
            )
        # The files of a run mostly have one header.
        if self._last_found is None or self._last_found[0] != header:
            self._last_found = header, self._columns_of(header or ())
        return self._last_found[1]

    def _columns_of(self, names: Sequence[str]) -> Columns:
        positions: dict[ColumnKey, int] = {index: index for index in self.indexes}
        by_name: dict[str, list[int]] = {}
        for position, cell in enumerate(names):
            by_name.setdefault(normal_name(cell), []).append(position)
        for key in self.named:
            if found := _position(key, names, by_name):
                positions[key] = found[0]
        filled = [positions[key] for key in self._filled if key in positions]
        labels = {p: visible_name(names[p]) if p < len(names) else str(p) for p in filled}
        return Columns(positions, labels, self.unpivoted(names))

    def among(self, source: str, names: Sequence[str]) -> Columns:
        """`find`, for a format whose columns have names without a header."""
        if not self.is_header(names):
            lacked, hint = self._lacked_by(names)
            raise BadValue(f"it lacks {lacked}; its columns are {show(list(names))}{hint}", "missing_column")
        return self.find(source, names, len(names))

    def unpivoted(self, header: Sequence[str]) -> dict[int, str]:
        found: dict[str, int] = {}
        for position, name in enumerate(header if self.unpivot else ()):
            if self._is_unpivoted(name) and found.setdefault(visible_name(name), position) != position:
                raise BadValue(
                    f'the header has "{visible_name(name)}" more than once, so $column would not tell those '
                    'cells apart; set "header_rows" if the names take several rows, or narrow "unpivot"',
                    "duplicate_column",
                )
        return {position: name for name, position in found.items()}

    def _check_order(self, source: str, header: Sequence[str]) -> None:
        """Refuse an input in which a column that is read by index has moved since the first input."""
        names = list(map(normal_name, header))
        self._first_header = self._first_header or (source, names)
        first_source, first = self._first_header
        for index in sorted(self.indexes):
            if index < min(len(first), len(names)) and first[index] != names[index]:
                if first[index] in names or names[index] in first:
                    raise BadValue(
                        f'column {index} is "{header[index]}" here but "{first[index]}" in {first_source}; '
                        "use header names as paths, which find a column wherever it is",
                        "moved_column",
                    )

    def no_header(self, rows: Iterable[tuple[int | None, Sequence[str]]], advice: str = "") -> BadValue:
        """The error for an input in which no row is the header; `rows` are (line, cells) candidates."""
        line, row = min(rows, key=lambda r: (len(self._missing(r[1])), len(r[1]) < 2), default=(None, []))
        lacked, hint = self._lacked_by(row)
        message = f"no header row has {lacked}; the nearest row is {show(list(row))}{hint or advice}"
        return BadValue(message, "missing_column", line=line)

    def _lacked_by(self, row: Sequence[str]) -> tuple[str, str]:
        """Words for what keeps the row from being the header, and a hint if a name is nearly right."""
        if not (missing := self._missing(row)):
            return 'a name that "unpivot" matches', ""
        hint = did_you_mean(missing[0].names[0], [cell.strip() for cell in row if not self.asks_for(cell)])
        return f"the column {', '.join(map(str, missing[:8]))}", hint if "did you mean" in hint else ""


def _position(key: Named, header: Sequence[str], by_name: dict[str, list[int]]) -> list[int]:
    """One, or none. Of names that differ only in case, the one that is spelt as in the config counts."""
    found: dict[int, str] = {}
    for name in key.names:
        alike = by_name.get(normal_name(name), [])
        own = [position for position in alike if header[position].strip() in key.names] or alike
        if len(own) > 1 and len({header[position].strip() for position in own} & {*key.names}) < len(own):
            indexes = " or ".join(map(str, own[:5])) + " or …" * (len(own) > 5)
            message = f'the header has "{name}" more than once; use its index, {indexes}'
            raise BadValue(message, "duplicate_column")
        found |= {position: header[position].strip() for position in own}
    if len(found) > 1:
        first, second, *_ = found.values()
        message = f'the header has both "{first}" and "{second}"; name only one of them as the "column"'
        raise BadValue(message, "duplicate_column")
    return list(found)
