"""The rows and cells of an HTML table, placed as a browser places them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from turbohtml import Element, Text

from scrapeflow.core.errors import BadValue

Cells = list[Element | None]

MOST_COLUMNS = 5000
_OWN_CELLS = ":scope > td, :scope > th"
_MAYBE_HIDDEN = ":is([hidden],[style*=none i])"


def _span(cell: Element, name: str) -> int:
    """As browsers read it: "2px" is 2, and "x" is 1."""
    digits = re.match(r"\s*\+?0*([0-9]{1,9})", cell.attr(name) or "")
    return int(digits[1]) if digits else 1


def _is_hidden(cell: Element) -> bool:
    return cell.attr("hidden") is not None or bool(
        re.search(r"(?i)display\s*:\s*none", cell.attr("style") or "")
    )


def _next_table(table: Element) -> Element | None:
    for node in table.following:
        if isinstance(node, Element) and node.tag == "table":
            return node
        is_code = getattr(node.parent, "tag", "") in ("script", "style")
        if isinstance(node, Text) and node.text.strip() and not is_code:
            break
    return None


class HtmlTable:
    def __init__(self, element: Element, max_columns: int = MOST_COLUMNS) -> None:
        self.element, self._max_columns = element, max_columns
        self._head = element.select(":scope > thead > tr")
        self.rows = self._head + element.select(":scope > tbody > tr") + element.select(":scope > tfoot > tr")

    @property
    def caption(self) -> Element | None:
        return self.element.select_one(":scope > caption")

    def continuations(self) -> Iterator["HtmlTable"]:
        """The tables with no header that follow this one, with no text between them."""
        last: Element | None = self.element
        while last is not None and (last := _next_table(last)) is not None:
            table = HtmlTable(last, self._max_columns)
            if any(row.text.strip() for row in table.rows[: table.marked]) or not table.rows:
                return
            yield table

    @cached_property
    def marked(self) -> int:
        """How many rows at the start are in <thead>, or else have only <th> cells with text."""
        if self._head:
            count = sum(row.parent == self._head[0].parent for row in self._head)
            # Some pages never close their <thead>.
            if count < len(self.rows) or count == 1:
                return count
        count = 0
        for row in takewhile(is_heading, self.rows):
            count += 1
            # Only spans tie a further row to the header; otherwise it is data in bold, such as a total.
            if row not in self._irregular and len(row.select(_OWN_CELLS)) > 1:
                break
        return count if count < len(self.rows) else min(count, 1)

    @cached_property
    def _irregular(self) -> set[object]:
        """The rows that have a span or a hidden cell."""
        cells = self.element.select(f"[rowspan],[colspan],{_MAYBE_HIDDEN}")
        return {cell.parent for cell in cells if cell.tag in ("td", "th")}

    @cached_property
    def _hides_columns(self) -> bool:
        """A hidden cell takes no place, unless its whole column is hidden, name and all."""
        head = self.rows[: self.marked or 1]
        return any(_is_hidden(cell) for row in head for cell in row.select(_OWN_CELLS))

    def cells(self, rows: Iterable[Element]) -> Iterator[Cells]:
        """The cells of the table's first rows, or all; one that spans several places stands in each."""
        selector = _OWN_CELLS if self.element.select_one("table") else "td,th"
        carried: dict[int, tuple[Element, int]] = {}
        irregular, section = self._irregular, None
        for row in rows:
            if carried and row.parent != section:
                carried = {}
            if not carried and row not in irregular:
                yield row.select(selector)  # type: ignore[misc]
                continue
            section = row.parent
            placed = {place: cell for place, (cell, _) in carried.items()}
            carried = {place: (cell, left - 1) for place, (cell, left) in carried.items() if left != 1}
            place = 0
            for cell in row.select(selector):
                width = height = 1
                if row in irregular:
                    if _is_hidden(cell) and not self._hides_columns:
                        continue
                    # A height of 0 never counts down to 1, and so reaches the end of the section.
                    width, height = min(_span(cell, "colspan") or 1, 1000), _span(cell, "rowspan")
                while place in placed:
                    place += 1
                for covered in range(place, place + width):
                    placed[covered] = cell
                    if height != 1:
                        carried[covered] = cell, height - 1
                if (place := place + width) > self._max_columns:
                    message = f"the table's spans make more than {self._max_columns} columns"
                    raise BadValue(
                        f'{message}; raise the reader\'s "max_columns"', "too_large", line=row.source_line
                    )
            yield list(map(placed.get, range(max(placed, default=-1) + 1)))


def is_heading(row: Element) -> bool:
    """Whether a row has no data cells but empty ones, as in a header's corner."""
    cells = row.select(_OWN_CELLS)
    blank_corner = len(cells) > 2 and not cells[0].text.strip()
    return all(cell.tag == "th" for cell in cells[blank_corner:])
