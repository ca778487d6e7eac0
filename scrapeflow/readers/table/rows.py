"""The rows of an HTML table."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from scrapeflow.core.columns import take
from scrapeflow.markup.inner_text import inner_text, inner_texts
from scrapeflow.markup.tables import Cells, is_heading
from scrapeflow.readers.tabular.rows import Rows


def texts_of(cells: Cells) -> list[str]:
    return [
        "" if cell is None or cell is left else inner_text(cell) for left, cell in pairwise([None, *cells])
    ]


class HtmlRows(Rows):
    """`elements` are the <tr>, and `cells` theirs with spans expanded. With `as_text`, paths give texts."""

    has_spans = True

    def __init__(self, elements: list[Any], cells: list[Cells], width: int, *, as_text: bool) -> None:
        self.elements, self._cells, self.width, self._as_text = elements, cells, width, as_text
        self.lines = [element.source_line for element in elements]
        one_cell = (n for n, row in enumerate(cells) if len(row) > 1 and row[0] is row[-1] is not None)
        self.banners = {n for n in one_cell if len(cells[n]) >= width > 1 or self.is_heading(n)}
        first = len(elements)
        while first and elements[first - 1].parent.tag == "tfoot":
            first -= 1
        self.footer = range(first, len(elements))
        self._columns: dict[int, Cells] = {}
        self._texts: dict[int, list[str]] = {}

    def cells(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        cells = self._column(position)
        cells = cells if numbers == range(len(cells)) else take(cells, numbers)
        return [None if cell is None else inner_text(cell) for cell in cells] if self._as_text else cells

    def nodes(self, position: int, numbers: Sequence[int]) -> Sequence[Any]:
        if not self._as_text:
            return self.cells(position, numbers)
        # The table stands in for a workbook, whose cells have their links as an attribute.
        cells = take(self._column(position), numbers)
        return [None if cell is None else _link_in(cell) for cell in cells]

    def filled_in(self, position: int) -> list[int]:
        return [
            n for n, cell in enumerate(self._column(position)) if cell is not None and not _is_empty(cell)
        ]

    def _column(self, position: int) -> Cells:
        if position not in self._columns:
            self._columns[position] = [row[position] if position < len(row) else None for row in self._cells]
        return self._columns[position]

    def texts(self, position: int) -> Sequence[str]:
        if position not in self._texts:
            cells = self._column(position)
            if position:
                cells = [
                    None if cell is left else cell
                    for cell, left in zip(cells, self._column(position - 1), strict=True)
                ]
            texts = iter(inner_texts([cell for cell in cells if cell is not None]))
            self._texts[position] = ["" if cell is None else next(texts) for cell in cells]
        return self._texts[position]

    def row(self, number: int) -> Sequence[str]:
        return texts_of(self._cells[number])

    def is_empty(self, number: int) -> bool:
        return _is_empty(self.elements[number])

    def is_heading(self, number: int) -> bool:
        return is_heading(self.elements[number])


def _is_empty(element: Any) -> bool:
    return not element.text.strip() and element.select_one("img,a,input,svg,[class]:not(td,th,br)") is None


def _link_in(cell: Any) -> Any:
    link = cell.select_one("a[href]")
    return cell if link is None else link
