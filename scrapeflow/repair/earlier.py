"""Reads the records of an earlier run, from a file or a table."""

import os
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from scrapeflow.config.choices import Choice, output_target
from scrapeflow.config.model import Config
from scrapeflow.config.pages import writer_of_block
from scrapeflow.core import registry
from scrapeflow.core.errors import ConfigError, RunError
from scrapeflow.core.shape import Shape
from scrapeflow.values.text import is_empty, to_text
from scrapeflow.writers.stored import Record, from_json, last_records

_MOST_RECORDS = 20_000
_KINDS = ("json", "jsonl", "csv", "sql")
_ADVICE = "name earlier good records with --from: a JSON, JSON Lines or CSV file, or a database"


def read_earlier(config: Config, given: str | None) -> list[Record]:
    """The last records of `--from`, or else of the config's own output."""
    outputs = {_kind(choice): choice.options for choice in reversed(config.writers)}
    if given:
        kind, target = output_target(given, "--from")
        options = writer_of_block(Choice(kind, outputs.get(kind, {}) | target), config.block_name).options
    else:
        stored = (kind for kind, own in outputs.items() if kind in _KINDS and own.keys() & {"file", "url"})
        kind = next(stored, "")
        options = outputs.get(kind, {})
    if kind not in _KINDS:
        raise ConfigError(_ADVICE if given else f"the config has no output that can be read; {_ADVICE}")
    if kind != "sql" and not os.path.exists(options["file"]):
        raise RunError(f"can't read {options['file']}: there is no such file; {_ADVICE}")
    if kind == "sql":
        from scrapeflow.repair.earlier_table import read_table

        records = read_table(options, config.block_name or config.name, _MOST_RECORDS)
    else:
        records = last_records(os.fspath(options["file"]), kind, _MOST_RECORDS, options.get("separator", ","))
    if not records:
        raise RunError(f"{given or 'the output'} has no records; {_ADVICE}")
    return records


def _kind(choice: Choice) -> str:
    return registry.canonical("writer", choice.type) if isinstance(choice.type, str) else ""


def as_shaped(value: Any, shape: Shape) -> Any:
    """A stored value in the type that its field's chain gives, as far as it can be; None for an empty one."""
    if is_empty(value):
        return None
    if shape.depth and isinstance(value, str):
        value = items if isinstance(items := from_json(value), list) else value.split("\n")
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
