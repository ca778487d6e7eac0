"""What PostgreSQL's types hold. Its parsers for times round or drop what doesn't fit, without an error."""

import re
from dataclasses import replace

from scrapeflow.writers.sql.sql_types import SqlType, TextForm, parse_type

NAME_BYTES = 63
# Enums, geometry, ranges, intervals, times of day and extensions' types.
_PARSED_CATEGORIES = "EGRTDUS"
_DATE = r"\d{4}-\d\d-\d\d"
_ZONE = r" ?(Z|UTC|[+-]\d\d(:?\d\d)?)"
# From the largest to the smallest: each unit's names, and the fraction of it that is whole seconds.
_UNITS = {
    "year": ("y|yrs?|years?", ""),
    "month": ("mons?|months?", ""),
    "day": ("d|days?|w|weeks?", r"(\.\d\d?)?"),
    "hour": ("h|hrs?|hours?", r"(\.\d\d?)?"),
    "minute": ("m|mins?|minutes?", r"(\.\d)?"),
}


def stored_type(declared: str, category: str, *, is_array: bool) -> SqlType:
    """From a column's `format_type` and `typcategory`, which for an array are those of its items."""
    sql_type = parse_type(declared)
    if declared in ("name", '"char"'):
        sql_type = SqlType(declared, "text", byte_size=NAME_BYTES if declared == "name" else 1)
    elif sql_type.family == "unsupported" and category in _PARSED_CATEGORIES and declared != "bytea":
        sql_type = replace(sql_type, family="parsed", form=_exact_form(declared))
    if is_array:
        # Only an array of boxes has another separator than the comma.
        return SqlType(f"{declared}[]", "unsupported" if declared == "box" else "array", item=sql_type)
    return sql_type


def _exact_form(declared: str) -> TextForm | None:
    """The texts that a type for times stores whole."""
    precision = re.search(r"\((\d)\)", declared)
    fraction = rf"(\.\d{{0,{precision[1] if precision else 6}}}0*)?"
    time = rf"\d\d?:\d\d(:[0-5]\d{fraction})?( ?[AP]M)?"
    match re.split(r"[ (]", declared)[0].replace("multirange", "range"):
        case "time" if "with time zone" in declared:
            return TextForm(time + _ZONE, "10:30:00+02")
        case "time":
            return TextForm(time, "10:30:00")
        case "interval":
            return _interval_form(declared, fraction)
        case "daterange":
            return _range_form(_DATE, "2025-03-04")
        case "tsrange":
            return _range_form(f"{_DATE}([ T]{time})?", "2025-03-04 10:30")
        case "tstzrange":
            return _range_form(f"{_DATE}[ T]{time}{_ZONE}", "2025-03-04 10:30+02")
    return None


def _range_form(bound: str, example: str) -> TextForm:
    return TextForm(rf'empty|([][(){{}}", ]|{bound}|-?infinity)+', f"[{example},)")


def _interval_form(declared: str, fraction: str) -> TextForm:
    """A type such as `interval day to hour` drops all that is smaller than its last unit."""
    last = declared.split()[-1]
    if last in _UNITS:
        names = [names for names, _ in _UNITS.values()][: list(_UNITS).index(last) + 1]
        parts = [rf"\d+ ?({'|'.join(names)})", *([r"\d+:\d\d(:00)?"] if last == "minute" else [])]
        other, example = r"[+-]?\d+", f"2 {last}s"
    else:
        parts = [rf"\d+{part} ?({names})" for names, part in _UNITS.values()]
        parts += [rf"\d+{fraction} ?(s|secs?|seconds?)", rf"\d+:\d\d(:\d\d{fraction})?"]
        other, example = (
            rf"[+-]?\d+{fraction}|P(\d+[YMWD])*(T(\d+[HM])*(\d+{fraction}S)?)?",
            "2 days 10:30:00",
        )
    return TextForm(rf"([+-]?({'|'.join(parts)}),? *)+(ago)?|{other}", example)
