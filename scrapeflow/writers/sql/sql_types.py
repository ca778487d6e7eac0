"""What a column's declared type can hold."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Family = Literal[
    "text",
    "parsed",  # The database parses text into a type of its own, such as a UUID.
    "guessed",  # Under a type that it doesn't know, SQLite keeps text unless it looks like a number.
    "integer",
    "decimal",
    "float",
    "number",  # SQLite's NUMERIC: a 64-bit integer or a double.
    "boolean",
    "date",
    "datetime",
    "json",
    "array",
    "untyped",  # SQLite keeps whatever it is given.
    "unsupported",
]


class TextForm(NamedTuple):
    pattern: str
    """A regular expression for the whole text, in any letter case."""
    example: str


@dataclass(frozen=True)
class SqlType:
    declared: str
    """The type as the database spells it."""
    family: Family
    size: int | None = None
    """Characters of text, bits of an integer, or significant digits of any other number."""
    scale: int | None = None
    """Digits after the point, of a number or of seconds."""
    byte_size: int | None = None
    unsigned: bool = False
    padded: bool = False
    zoned: bool | None = None
    """Whether times must have an offset or must not; None takes both."""
    choices: frozenset[str] | None = None
    form: TextForm | None = None
    """Of the texts that the database parses without a loss."""
    item: "SqlType | None" = None
    """Of an array."""
    rounds_numbers: bool = False
    """JSON whose numbers, at any depth, are stored as 64-bit integers or doubles."""


_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "integer": 32, "bigint": 64}
_FAMILY_PATTERNS: dict[Family, str] = {
    "text": r"n?(var)?char2?|character|bpchar|(tiny|medium|long|n|ci)?text|n?clob|string",
    "parsed": r"uuid|uniqueidentifier|inet[46]?|cidr|macaddr8?|xml",
    "decimal": r"decimal|numeric|number",
    "float": r"real|float|double",
    "boolean": r"bool|boolean",
    "date": r"date",
    "datetime": r"datetime2?|datetimeoffset|timestamp",
    "json": r"jsonb?",
}
SINGLE_PRECISION_DIGITS = 6


def parse_type(declared: str) -> SqlType:
    """Read a type by its usual meaning in SQL."""
    spelling = declared.lower()
    name = re.split(r"\W", spelling, maxsplit=1)[0]
    arguments = re.search(r"\((\d+)(?:, *(-?\d+))?", spelling)
    first, second = [int(n) if n else None for n in arguments.groups()] if arguments else (None, None)
    if spelling.endswith("]"):
        return SqlType(declared, "unsupported")
    if name in _INTEGER_BITS:
        return SqlType(declared, "integer", _INTEGER_BITS[name], unsigned="unsigned" in spelling)
    match family := next((f for f, names in _FAMILY_PATTERNS.items() if re.fullmatch(names, name)), None):
        case "text":
            return SqlType(declared, family, first, padded="char" in name and "var" not in spelling)
        case "decimal":
            return SqlType(declared, family, first, None if first is None else second or 0)
        case "float":
            return SqlType(declared, family, SINGLE_PRECISION_DIGITS if name == "real" else None, second)
        case "datetime":
            zoned = "with time zone" in spelling or name == "datetimeoffset"
            return SqlType(declared, family, scale=first, zoned=zoned)
    return SqlType(declared, family or "unsupported")
