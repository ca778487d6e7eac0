"""Rewrites a listing of table rows so that it names its columns, which survives their moving."""

import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.learn.trial import plan_of
from scrapeflow.markup.dom import Element
from scrapeflow.markup.inner_text import inner_text
from scrapeflow.markup.tables import HtmlTable

_CELL = re.compile(r"(?:td|\*)\[(\d+)\](.*)")


def column_path(name: str) -> Any:
    """A header name as a path, whatever else it may look like."""
    return {"column": name} if re.match(r"\d+$|\$|[\w-]+:", name) else name


def with_named_columns(config: dict[str, Any], row: Element, documents: Sequence[Document]) -> dict[str, Any]:
    """The config for the table reader if that gives the same records, and otherwise the config as it is."""
    element: Any = row.closest("table")
    if row.tag != "tr" or element is None or not (table := HtmlTable(element)).marked:
        return config
    header = list(table.cells(table.rows[: table.marked]))[-1]
    names = [" ".join(inner_text(cell).split()) if cell is not None else "" for cell in header]
    imports = {name: _by_name(chain, names) for name, chain in config["imports"].items()}
    if None in imports.values() or not any(_CELL.match(str(c[0])) for c in config["imports"].values()):
        return config
    reader = config["reader"]
    named = {
        **{key: config[key] for key in config.keys() & {"locale"}},
        "reader": {**reader, "type": "table"} if isinstance(reader, dict) else "table",
        "imports": imports,
    }
    return named if _reading(named, documents) == _reading(config, documents) else config


def _reading(config: dict[str, Any], documents: Sequence[Document]) -> tuple[list[list[Any]], int]:
    """The columns that a config gives, and how many records it rejects."""
    records, accounting = plan_of(config).extract(documents)
    return list(map(list, records.columns.values())), len(accounting.rejected)


def _by_name(chain: list[Any], names: list[str]) -> list[Any] | None:
    path, *filters = chain
    if isinstance(path, dict):
        ((key, branches),) = path.items()
        named = [_by_name(branch, names) for branch in branches]
        return None if None in named else [{key: named}, *filters]
    cell = _CELL.fullmatch(path)
    if cell is None:
        return chain if path.startswith("css:") else [f"xpath:{path}", *filters]
    if int(cell[1]) > len(names) or not (name := names[int(cell[1]) - 1]):
        return None
    if cell[2]:
        return [column_path(name), {"select": f".{cell[2]}"}, *filters]
    if filters[:2] == ["not_empty", "first"]:
        filters[:2] = [{"null_if": ""}]
    return [column_path(name), *(filters[1:] if filters[:1] == ["first"] else filters)]
