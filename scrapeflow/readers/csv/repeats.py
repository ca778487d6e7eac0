"""The header again, further down: what joining exports with `cat` leaves."""

import re
from collections.abc import Sequence
from functools import cached_property

from scrapeflow.core.errors import BadValue
from scrapeflow.readers.csv.dialect import LINE_END, Dialect, count_lines


def _names(cells: Sequence[str]) -> list[str]:
    # A byte-order mark keeps the quotes of the first cell from being read as quotes.
    return [cell.strip('\ufeff" ').casefold() for cell in cells]


def _spellings(name: str) -> set[str]:
    return {name, name.lower(), name.upper(), name.title()}


class RepeatedHeader:
    def __init__(self, header: Sequence[str], dialect: Dialect) -> None:
        self._header, self._dialect = header, dialect
        self._names = _names(header)

    @cached_property
    def first_cells(self) -> frozenset[str]:
        """A row that starts with none of these is not the header."""
        marks = ("{}", "\ufeff{}", '\ufeff"{}"')
        return frozenset(mark.format(name) for name in _spellings(self._header[0]) for mark in marks)

    def is_it(self, cells: list[str]) -> bool:
        if cells[0] not in self.first_cells or _names(cells) != self._names:
            return False
        # Under "a;b", the row "A;B" may as well be two codes.
        return max(map(len, self._names)) > 2 or cells[-1].strip() == self._header[-1].strip()

    def refuse_another_order(self, text: str, first_line: int) -> None:
        """Every row after such a header would have its values swapped, so it spoils the whole input."""
        name = re.escape(max(self._header, key=len).strip())
        edge = f'{re.escape(self._dialect.separator)}\r\n\ufeff"'
        newline = "\n" if "\n" in text else "\r"
        for found in re.finditer(f"{name}(?<![^{edge}]{name})(?![^{edge}])", text) if name else ():
            start = text.rfind(newline, 0, found.start()) + 1
            end = LINE_END.search(text, found.end())
            names = _names(text[start : end.start() if end else None].split(self._dialect.separator))
            if names != self._names and sorted(names) == sorted(self._names):
                message = (
                    "the header stands here again, in another order; import each export as a file of its own"
                )
                raise BadValue(message, "moved_column", line=first_line + count_lines(text[:start]))
