"""Reads back the last records of a JSON, JSON Lines or CSV output."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, TextIO

from scrapeflow.core.errors import RunError

Record = Mapping[str, Any]


def last_records(path: str, kind: str, most: int, separator: str = ",") -> list[Record]:
    """`kind` is the writer's name. Raises RunError."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            records = list(_csv(file, most, separator) if kind == "csv" else _json(file, most, kind))
    except OSError as error:
        raise RunError(f"can't read {path}: {error.strerror}") from None
    except (ValueError, RecursionError, csv.Error) as error:
        raise RunError(f"can't read {path} as {kind.upper()}: {error}") from None
    if not all(isinstance(record, dict) for record in records):
        raise RunError(f"{path} must hold records: objects of fields and their values")
    return records


def _csv(file: TextIO, most: int, separator: str) -> Iterable[Record]:
    header = file.readline()
    separator = max(separator + ",;\t|", key=header.count)
    names = next(csv.reader([header], delimiter=separator), [])
    csv.field_size_limit(2**31 - 1)
    for row in deque(filter(None, csv.reader(file, delimiter=separator)), most):
        # An apostrophe keeps a spreadsheet from running a cell.
        yield {name: re.sub(r"^'(?=\s*[-+=@])", "", cell) for name, cell in zip(names, row, strict=False)}


def _json(file: TextIO, most: int, kind: str) -> list[Any]:
    lines = deque((own for line in file if (own := line.strip(", \r\n")) not in ("", "[", "]")), most)
    if kind == "jsonl":
        return [json.loads(line, parse_float=Decimal) for line in lines]
    # The writer gives each record a line, so its own files need not fit in memory.
    with suppress(ValueError):
        if all(line.startswith("{") for line in lines):
            return [json.loads(line, parse_float=Decimal) for line in lines]
    file.seek(0)
    whole = json.load(file, parse_float=Decimal)
    return whole[-most:] if isinstance(whole, list) else [whole]


def inner_records(record: Record, name: str) -> list[Record]:
    """What a nested block gave. A flat output has it as columns `NAME_FIELD`, or as JSON in one."""
    value = from_json(record.get(name))
    if isinstance(value, str) and value.startswith("{"):
        # CSV has a line for each.
        value = list(map(from_json, value.split("\n")))
    if isinstance(value, dict | list):
        return [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, dict)]
    flat = {key.removeprefix(f"{name}_"): own for key, own in record.items() if key.startswith(f"{name}_")}
    return [flat] if flat else []


def from_json(value: Any) -> Any:
    """The list or object that a cell holds as text, or else the cell itself."""
    with suppress(ValueError, AttributeError, TypeError):
        return json.loads(value, parse_float=Decimal) if value.startswith(("[", "{")) else value
    return value
