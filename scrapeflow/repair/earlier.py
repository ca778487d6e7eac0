"""Reads the records of an earlier run, from a file or a table."""

import csv
import json
import os
import re
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from scrapeflow.config.choices import Choice, output_target
from scrapeflow.config.model import Config
from scrapeflow.config.pages import writer_of_page
from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.core.shape import Shape
from scrapeflow.values.text import is_empty, to_text

Record = Mapping[str, Any]
_MOST_RECORDS = 20_000
_KINDS = ("json", "jsonl", "csv", "sql")
_ADVICE = "name earlier good records with --from: a JSON, JSON Lines or CSV file, or a database"


def read_earlier(config: Config, given: str | None) -> list[Record]:
    """The last records of `--from`, or else of the config's own output."""
    outputs = {_kind(choice): choice.options for choice in reversed(config.writers)}
    if given:
        kind, target = output_target(given, "--from")
        options = writer_of_page(Choice(kind, outputs.get(kind, {}) | target), config.page).options
    else:
        stored = (kind for kind, own in outputs.items() if kind in _KINDS and own.keys() & {"file", "url"})
        kind = next(stored, "")
        options = outputs.get(kind, {})
    if kind not in _KINDS:
        raise ConfigError(_ADVICE if given else f"the config has no output that can be read; {_ADVICE}")
    if kind == "sql":
        from scrapeflow.repair.earlier_table import read_table

        records = read_table(options, config.page or config.name, _MOST_RECORDS)
    else:
        records = _read_file(kind, os.fspath(options["file"]), options)
    if not records:
        raise RunError(f"{given or 'the output'} has no records; {_ADVICE}")
    return records


def _kind(choice: Choice) -> str:
    return registry.canonical("writer", choice.type) if isinstance(choice.type, str) else ""


def _read_file(kind: str, path: str, options: Mapping[str, Any]) -> list[Record]:
    records: Iterable[Any]
    try:
        with open(path, encoding=options.get("encoding") or "utf-8-sig", newline="") as file:
            if kind == "csv":
                header = file.readline().removeprefix("\ufeff")
                separator = max(options.get("separator", ",") + ",;\t|", key=header.count)
                names = next(csv.reader([header], delimiter=separator), [])
                csv.field_size_limit(2**31 - 1)
                records = map(_unguarded, csv.DictReader(file, names, delimiter=separator))
            elif kind == "jsonl":
                records = (json.loads(line, parse_float=Decimal) for line in file if line.strip())
            else:
                whole = json.load(file, parse_float=Decimal)
                records = whole if isinstance(whole, list) else [whole]
            last = list(deque(records, _MOST_RECORDS))
    except OSError as error:
        raise RunError(f"can't read {path}: {error.strerror}; {_ADVICE}") from None
    except (ValueError, RecursionError, csv.Error) as error:
        raise RunError(f"can't read {path} as {kind.upper()}: {error}") from None
    if not all(isinstance(record, dict) for record in last):
        raise RunError(f"{path} must hold records: objects of fields and their values")
    return last


def _unguarded(row: Mapping[str, Any]) -> Record:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    return {name: re.sub(r"^'(?=\s*[-+=@])", "", cell) for name, cell in row.items() if isinstance(cell, str)}


def inner_records(record: Record, name: str) -> list[Record]:
    """What a nested block gave. A flat output has it as columns `NAME_FIELD`, or as JSON in one."""
    value = _from_json(record.get(name))
    if isinstance(value, dict | list):
        return [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, dict)]
    flat = {key.removeprefix(f"{name}_"): own for key, own in record.items() if key.startswith(f"{name}_")}
    return [flat] if flat else []


def _from_json(value: Any) -> Any:
    with suppress(ValueError, AttributeError):
        return json.loads(value, parse_float=Decimal) if value.startswith(("[", "{")) else value
    return value


def as_shaped(value: Any, shape: Shape) -> Any:
    """A stored value in the type that its field's chain gives, as far as it can be; None for an empty one."""
    if is_empty(value):
        return None
    if shape.depth and isinstance(value, str):
        value = items if isinstance(items := _from_json(value), list) else value.split("\n")
    if isinstance(value, list):
        return [own for item in value if (own := as_shaped(item, shape.item)) is not None] or None
    with suppress(ValueError, ArithmeticError):
        if shape.type in (date, datetime):
            time = datetime.fromisoformat(to_text(value))
            return time if shape.type is datetime else time.date()
        if shape.type in (int, float, Decimal) or isinstance(value, float):
            number = Decimal(to_text(value))
            return int(number) if shape.type is int else number
    return value
