"""A config from a table's header and values, with no examples."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, Reject, RunError
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.learner import LearntConfig, reader_entry, reject_notes
from scrapeflow.learn.page_locale import with_locale
from scrapeflow.learn.tables.column_types import Typing, typing_of
from scrapeflow.learn.tables.named_columns import column_path
from scrapeflow.learn.tables.sample import Grid, find_header, grid_of
from scrapeflow.learn.trial import plan_of
from scrapeflow.plan.accounting import Rejected
from scrapeflow.readers.csv.sampling import usual_width

_FILTER_OF_CELLS: dict[frozenset[type], str] = {
    frozenset({int}): "int",
    frozenset({Decimal}): "decimal",
    frozenset({int, Decimal}): "decimal",
    frozenset({date}): "date",
    frozenset({datetime}): "datetime",
    frozenset({bool}): "bool",
}
_UNIT = re.compile(r"(?i)(?!(?:n/?a|nan|null|none|tb[acd]|unknown)$)(?=.*(?:[^\W\d]|[%$£¥€]))\D.{0,15}")
_NO_UNIT = re.compile(r"[-–—]?|[(\[].*[)\]]|(?i:units?:?)")


def draft(documents: Sequence[Document]) -> LearntConfig:
    """The first document gives the columns, and all of them the values."""
    try:
        grid = grid_of(documents[0])
        if not grid.rows:
            raise BadValue("it has no rows")
    except BadValue as fault:
        raise RunError(
            str(Reject.of(fault, documents[0].source)).replace('the reader\'s "encoding"', "--encoding")
        ) from None
    options, paths, notes = _columns(grid)
    reader = reader_entry(grid.reader, documents[0], **options)
    imports: dict[str, list[Any]] = {name: [path] for name, path in paths.items()}
    untyped, _ = _read({"reader": reader, "imports": imports}, documents)
    start: dict[str, Any] = {"reader": reader}
    if units := _units(untyped):
        name, unit = next(iter(units.items()))
        start["where"] = [[paths[name], {"regex": rf"^\s*{re.escape(unit)}\s*$"}, "not"]]
        notes.append(f'the row under the header holds units ({", ".join(units.values())}); "where" skips it')
        untyped, _ = _read({**start, "imports": imports}, documents)
    for name, values in untyped.items():
        typing = _typing(name, values, grid.locale)
        imports[name] += [typing.filter] if typing.filter else []
        notes += [f'"{name}" is left as text: {typing.doubt}'] * bool(typing.doubt)
    config = with_locale({**start, "imports": imports}, grid.locale)
    if "locale" in config:
        notes.append(f'numbers and dates are read as the page\'s language, "{grid.locale}", writes them')
    columns, rejected = _read(config, documents)
    notes += reject_notes(rejected)
    return LearntConfig(
        {**config, "expect": expectation(columns, len(documents))},
        notes=notes,
    )


def _read(
    config: dict[str, Any], documents: Sequence[Document]
) -> tuple[dict[str, list[Any]], list[Rejected]]:
    records, accounting = plan_of(config).extract(documents)
    if accounting.rejected and not records.size:
        raise RunError(str(accounting.rejected[0].reject))
    return {name: list(column) for name, column in records.columns.items()}, accounting.rejected


def _columns(grid: Grid) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """The reader's options, each field's path, and what the user should check."""
    options, notes = dict(grid.options), [grid.note] if grid.note else []
    above, header = find_header(grid)
    if header is None:
        notes.append("the first row looks like values, so the columns are read by index; give them names")
        options |= {"skip": above} if above > grid.rows[0][0] else {}
        width, _ = usual_width(cells for _, cells in grid.rows)
        return options, {f"column_{n}": n for n in range(width)}, notes
    if grid.header_rows - above > 1:
        options["header_rows"] = grid.header_rows - above
    names = [" ".join(name.split()) for name in header]
    counts = Counter(name.casefold() for name in names)
    paths: dict[str, Any] = {}
    for number, name in enumerate(names):
        if name and counts[name.casefold()] == 1:
            paths[name] = column_path(name)
        elif name or any(
            "".join(cells[number : number + 1]).strip() for at, cells in grid.rows if at > above
        ):
            paths[f"{name or 'column'}_{number}"] = number
    if all(type(path) is int for path in paths.values()):
        options |= {"header": True, "skip": above}
    return options, paths, notes


def _units(columns: dict[str, list[Any]]) -> dict[str, str]:
    """The first row's cells, if it has units above columns of numbers and no value of its own."""
    units = {}
    for name, values in columns.items():
        first, *rest = ["" if value is None else str(value).strip() for value in values] or [""]
        below = list(filter(None, rest[:200]))
        if below and all(re.match(r"\W*\d", text) for text in below) and _UNIT.fullmatch(first):
            units[name] = first
        elif not _NO_UNIT.fullmatch(first):
            return {}
    return units


def _typing(name: str, values: list[Any], locale: str | None) -> Typing:
    """A workbook's cells have types of their own."""
    kinds = frozenset(type(value) for value in values if value is not None and value != "")
    if kinds <= {str}:
        return typing_of(name, values, locale)
    return Typing(_FILTER_OF_CELLS.get(kinds, "trim"))
