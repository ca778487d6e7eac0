"""What SQLite's types hold."""

import re
from datetime import date, datetime
from decimal import Decimal

from scrapeflow.writers.sql.sql_types import SqlType, parse_type

# A type's name must hold TEXT for SQLite to keep every digit.
_DECIMAL = "DECIMAL_TEXT"
_NEW_TYPES: dict[type, str] = {
    str: "TEXT",
    bool: "BOOLEAN",
    int: "INTEGER",
    float: "REAL",
    Decimal: _DECIMAL,
    date: "DATE",
    datetime: "DATETIME",
    list: "JSON",
    object: "",
}
# A STRICT table knows no other names than these, and stores the same values under them.
_STRICT_TYPES: dict[type, str] = {bool: "INTEGER", int: "INTEGER", float: "REAL", object: "ANY"}
LONG_INTEGER = SqlType(_DECIMAL, "decimal")


def new_type(held: type, *, is_strict: bool) -> SqlType:
    return stored_type(
        _STRICT_TYPES.get(held, "TEXT") if is_strict else _NEW_TYPES[held], is_strict=is_strict
    )


def stored_type(declared: str, *, is_strict: bool) -> SqlType:
    """SQLite goes by the parts of a type's name, and enforces no size."""
    name = declared.upper()
    if name == _DECIMAL:
        return SqlType(declared, "decimal")
    if "INT" in name:
        return SqlType(declared, "integer", 64)
    if re.search("CHAR|CLOB|TEXT", name):
        return SqlType(declared, "text")
    if is_strict and name != "REAL":
        return SqlType(declared, "untyped" if name == "ANY" else "unsupported")
    if "BLOB" in name or not name:
        return SqlType(declared, "untyped")
    if re.search("REAL|FLOA|DOUB", name):
        return SqlType(declared, "float")
    family = parse_type(declared).family
    if family == "json":
        # A bare number would be stored as a double.
        return SqlType(declared, family, 15)
    if family in ("boolean", "date", "datetime"):
        return SqlType(declared, family)
    return SqlType(declared, "number" if family == "decimal" else "guessed")
