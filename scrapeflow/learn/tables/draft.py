"""A config from a table's header and values, with no examples."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.learn.expectation import expectation
from scrapeflow.learn.field_names import free_name
from scrapeflow.learn.inputs import LoadedInput
from scrapeflow.learn.learner import LearntConfig, reader_entry
from scrapeflow.learn.page_locale import with_locale
from scrapeflow.learn.survey import Survey, survey
from scrapeflow.learn.tables.column_types import Typing, typing_of
from scrapeflow.learn.tables.header import find_header
from scrapeflow.learn.tables.named_columns import column_path
from scrapeflow.learn.tables.sample import TableSample, samples_of
from scrapeflow.readers.csv.sampling import usual_width
from scrapeflow.readers.tabular.columns import normal_name
from scrapeflow.values.text import is_empty

_UNIT = re.compile(r"(?i)(?!(?:n/?a|nan|null|none|tb[acd]|unknown)$)(?=.*(?:[^\W\d]|[%$£¥€]))\D.{0,15}")
_NO_UNIT = re.compile(r"[-–—]?|[(\[].*[)\]]|(?i:units?:?)")
_OF_TABLE = ("$sheet", "$section")


def tables_in(document: Document) -> list[TableSample]:
    """A workbook's sheets with the same header are one table. Raises BadValue."""
    samples = samples_of(document)
    columns = [_named_columns(sample) for sample in samples]
    tables = []
    for place, (sample, own) in enumerate(zip(samples, columns, strict=True)):
        if not own or columns.count(own) == 1:
            tables.append(sample)
        elif columns.index(own) == place:
            sheets = [other.sheets[0] for other, names in zip(samples, columns, strict=True) if names == own]
            # "*" takes the sheets that are added later too, but also those that have further columns.
            choice = sheets if any(own < names for names in columns) else "*"
            tables.append(sample._replace(options={"sheet": choice}, sheets=sheets))
    return tables


def _named_columns(grid: TableSample) -> set[str]:
    """Empty if any column is read by its index."""
    paths = _columns(grid)[1].values()
    return set() if any(type(path) is int for path in paths) else {normal_name(str(path)) for path in paths}


def draft(inputs: Sequence[LoadedInput], grid: TableSample) -> LearntConfig:
    """`grid`, which is of the first input, gives the columns, and all the inputs give the values."""
    first = inputs[0].document
    options, paths, notes = _columns(grid)
    is_wide = len(paths) > 2
    if len(grid.sheets) > 1:
        paths = {free_name("sheet", paths): "$sheet", **paths}

    def surveyed(paths: dict[str, Any], **more: Any) -> Survey:
        reader = reader_entry(grid.reader, first, **options, **more)
        return survey({"reader": reader, "imports": {name: [path] for name, path in paths.items()}}, inputs)

    found = surveyed(paths)
    may_end_in_note = len(grid.sheets) > 1 or sum(not is_empty(cell) for cell in found.last_record) == 1
    if "ragged_row" in found.first_rejects or (may_end_in_note and is_wide):
        # Unlike `skip_footer`, this takes no record from a later file or sheet that has fewer notes.
        section = {free_name("section", paths): "$section"}
        tried = surveyed(section | paths, banners="section")
        has_sections = any(tried.columns[next(iter(section))])
        # A row among the records that is good as it is may be the rest of the one above, and stays.
        takes_records = tried.written < found.written
        if (not has_sections) if takes_records else tried.rejected < found.rejected:
            found, options["banners"], paths = tried, "section", section | paths if has_sections else paths
            notes.append('"banners" skips the rows with only one filled cell, as names of sections or notes')
    if total := found.first_rejects.get("total_row"):
        options["totals"] = "skip"
        notes.append(f'"totals" skips the rows that look like totals, the first on line {total.line}')
        found = surveyed(paths)
    reader = reader_entry(grid.reader, first, **options)
    imports: dict[str, list[Any]] = {name: [path] for name, path in paths.items()}
    untyped = {name: found.columns[name] for name in paths}
    start: dict[str, Any] = {"reader": reader}
    if units := _units({name: untyped[name] for name in paths if paths[name] not in _OF_TABLE}):
        name, unit = next(iter(units.items()))
        start["where"] = [[paths[name], {"regex": rf"^\s*{re.escape(unit)}\s*$"}, "not"]]
        notes.append(f'the row under the header holds units ({", ".join(units.values())}); "where" skips it')
        untyped = survey({**start, "imports": imports}, inputs).columns
    for name, values in untyped.items():
        typing = Typing() if paths[name] in _OF_TABLE else typing_of(name, values, grid.locale)
        imports[name] += [typing.filter] if typing.filter else []
        notes += [f'"{name}" is left as text: {typing.doubt}'] * bool(typing.doubt)
    config = with_locale({**start, "imports": imports}, grid.locale)
    if "locale" in config:
        notes.append(f'numbers and dates are read as the page\'s language, "{grid.locale}", writes them')
    typed = survey(config, inputs)
    notes += typed.notes
    return LearntConfig({**config, "expect": expectation(typed.columns, len(inputs))}, notes=notes)


def _columns(grid: TableSample) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """The reader's options, each field's path, and what the user should check."""
    options, notes = dict(grid.options), []
    above, depth, header = find_header(grid)
    if header is None:
        notes.append("the first row looks like values, so the columns are read by index; give them names")
        options |= {"skip": above} if above > grid.rows[0][0] else {}
        width, _ = usual_width(cells for _, cells in grid.rows)
        return options, {f"column_{n}": n for n in range(width)}, notes
    if depth > 1:
        options["header_rows"] = depth
    names = [" ".join(name.split()) for name in header]
    counts = Counter(name.casefold() for name in names)
    paths: dict[str, Any] = {}
    for number, name in enumerate(names):
        if name and counts[name.casefold()] == 1:
            paths[free_name(name, paths)] = column_path(name)
        elif name or any(
            "".join(cells[number : number + 1]).strip() for at, cells in grid.rows if at >= above + depth
        ):
            paths[free_name(f"{name or 'column'}_{number}", paths)] = number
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
