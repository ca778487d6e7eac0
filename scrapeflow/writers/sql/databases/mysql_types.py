"""What MySQL's types hold, and how long a key may be."""

import re
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from scrapeflow.writers.sql.fitting import value_type
from scrapeflow.writers.sql.layout import Column, Table
from scrapeflow.writers.sql.sql_types import SINGLE_PRECISION_DIGITS, SqlType, parse_type

_NEW_TYPES: dict[type, str] = {
    bool: "tinyint(1)",
    int: "bigint",
    float: "double",
    Decimal: "decimal(65,30)",
    date: "date",
    datetime: "datetime(6)",
}
_TEXT_BYTES = {"tinytext": 2**8 - 1, "text": 2**16 - 1, "mediumtext": 2**24 - 1}
# No type has both a zone and the years past 2038, so a comment tells which columns hold UTC.
_ZONED = "UTC"
INDEX_CHARACTERS = 3072 // 4
# Children add their positions to a key.
_POSITIONS_CHARACTERS = 16
_OTHER_PART_CHARACTERS = 8
_PREFIX_CHARACTERS = 48


def new_scalar_type(column: Column, table: Table, collation: str) -> SqlType:
    held = value_type(column.shape)
    if held in (str, object):
        return stored_type(
            f"varchar({_share_of_index(table)})" if column in table.key else "longtext", collation
        )
    return stored_type(_NEW_TYPES[held], comment=_ZONED if column.shape.zoned and held is datetime else "")


def _share_of_index(table: Table) -> int:
    """How many characters each text column of the key may have."""
    texts = sum(value_type(part.shape) in (str, object) for part in table.key)
    others = (len(table.key) - texts) * _OTHER_PART_CHARACTERS
    return (INDEX_CHARACTERS - _POSITIONS_CHARACTERS - others) // texts


def prefix_lengths(table: Table) -> dict[Column, int]:
    """If the key is too long for an index, how many characters of its long columns one can hold."""
    texts = [column for column in table.key if column.sql_type.family == "text"]
    lengths = {column: column.sql_type.size or INDEX_CHARACTERS + 1 for column in texts}
    if sum(lengths.values()) + (len(table.key) - len(texts)) * 2 <= INDEX_CHARACTERS:
        return {}
    most = min(_PREFIX_CHARACTERS, INDEX_CHARACTERS // len(table.key))
    return {column: most for column in texts if lengths[column] > most}


def stored_type(declared: str, collation: str | None = None, comment: str = "") -> SqlType:
    sql_type, name = parse_type(declared), declared.partition("(")[0]
    if sql_type.family == "datetime":
        marked = comment.startswith(_ZONED)
        declared += f" COMMENT '{_ZONED}'" if marked else ""
        return replace(
            sql_type, declared=declared, scale=sql_type.scale or 0, zoned=marked or name == "timestamp"
        )
    if name.startswith("float"):
        return replace(sql_type, size=SINGLE_PRECISION_DIGITS)
    if name == "enum":
        quoted = re.findall(r"'((?:[^']|'')*)'", declared)
        choices = (choice.replace("''", "'").replace("\\\\", "\\") for choice in quoted)
        sql_type = SqlType(declared, "text", choices=frozenset(choices))
    if collation and sql_type.family == "text":
        return replace(sql_type, declared=f"{declared} COLLATE {collation}", byte_size=_TEXT_BYTES.get(name))
    return sql_type
