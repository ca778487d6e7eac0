"""Finding columns by index or by header name."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from scrapeflow.core.errors import BadValue, did_you_mean, show

ColumnKey = int | str

# Soft hyphens, zero-width spaces and direction marks, which nobody sees in a header.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


@lru_cache(4096)
def normal_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name.translate(_INVISIBLE)).casefold().split())


class WantedColumns:
    """The columns that a config's paths ask for."""

    def __init__(self, has_header: bool | None) -> None:
        self.has_header = has_header
        """The reader's "header" option."""
        self.indexes: set[int] = set()
        self.names: dict[str, str] = {}
        """Each name as written, with the form in which it is compared."""
        self._first_header: tuple[str, list[str]] | None = None

    def add(self, path: Any) -> ColumnKey:
        if isinstance(path, dict) and list(path) == ["column"] and isinstance(path["column"], str):
            name = path["column"]
        elif isinstance(path, int) or (isinstance(path, str) and path.isascii() and path.isdigit()):
            if int(path) < 0:
                raise ValueError("columns are numbered from 0")
            self.indexes.add(int(path))
            return int(path)
        elif isinstance(path, str) and not path.startswith(("css:", "xpath:")):
            name = path
        else:
            raise ValueError('a column is an index from 0, a header name, or {"column": "NAME"}')
        if self.has_header is False:
            raise ValueError('a column has no name when "header" is false; use its index')
        self.names[name] = normal_name(name)
        return str(name)

    @property
    def least_width(self) -> int:
        return max(self.indexes, default=0) + 1

    def is_header(self, row: Sequence[str]) -> bool:
        return len(row) >= len(set(self.names.values())) and not self._missing(row)

    def asks_for(self, name: str) -> bool:
        return normal_name(name) in self.names.values()

    def _missing(self, row: Sequence[str]) -> list[str]:
        present = set(map(normal_name, row))
        return [name for name, normal in self.names.items() if normal not in present]

    def positions(self, source: str, header: Sequence[str] | None, width: int) -> dict[ColumnKey, int]:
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
        positions: dict[ColumnKey, int] = {index: index for index in self.indexes}
        by_name: dict[str, list[int]] = {}
        for position, cell in enumerate(header or ()):
            by_name.setdefault(normal_name(cell), []).append(position)
        for name, normal in self.names.items():
            assert header is not None
            found = [p for p in by_name[normal] if header[p].strip() == name] or by_name[normal]
            if len(found) > 1:
                indexes = " or ".join(map(str, found[:5])) + " or …" * (len(found) > 5)
                raise BadValue(
                    f'the header has "{name}" more than once; use its index, {indexes}',
                    "duplicate_column",
                )
            positions[name] = found[0]
        return positions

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
        missing = self._missing(row)
        unclaimed = [cell.strip() for cell in row if not self.asks_for(cell)]
        hint = did_you_mean(missing[0], unclaimed) if missing else ""
        listed = ", ".join(f'"{name}"' for name in missing[:8])
        return BadValue(
            f"no header row has the column {listed}; the nearest row is {show(list(row))}"
            f"{hint if 'did you mean' in hint else advice}",
            "missing_column",
            line=line,
        )
