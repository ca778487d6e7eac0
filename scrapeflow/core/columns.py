"""Work on whole columns, in which single values may fail.

A column is any sequence. Some are compact: they hold their values as one block of text, and make them only
when asked. The functions here keep them so where they can, and callers need not know which sort they have.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain, compress, count, pairwise, repeat
from operator import not_
from types import NoneType
from typing import Any, TypeGuard

from scrapeflow.core.errors import BadValue
from scrapeflow.core.text_column import TextColumn

Faults = dict[int, BadValue]
"""The first fault of each bad row, by its position in the column."""


def map_column(
    function: Callable[..., Any], faults: Faults, column: Sequence[Any], beside: Sequence[Any] | None = None
) -> list[Any]:
    """`map`, where a call that raises gives None and a fault, and no value is tried twice.

    `beside` holds a second argument for each call.
    """
    results: list[Any] = []
    calls = map(function, column) if beside is None else map(function, column, beside)
    while True:
        try:
            # `extend` keeps what it had appended, and `calls` goes on after the value that raised.
            results.extend(calls)
            if len(results) >= len(column):
                return results
            raise RuntimeError("the function raised StopIteration")
        except Exception as error:
            faults.setdefault(len(results), BadValue.of(error))
            results.append(None)


def regroup(flat: Sequence[Any], lengths: Iterable[int]) -> list[Any]:
    """Undo the flattening of lists that had these lengths."""
    return [flat[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def spread(values: Iterable[Any], lengths: Iterable[int]) -> list[Any]:
    """Each value, as often as its length says."""
    if isinstance(lengths, list) and len(lengths) == 1:
        return list(values) * int(lengths[0])
    return list(chain.from_iterable(map(repeat, values, lengths)))


def take(column: Sequence[Any], positions: Iterable[int]) -> list[Any]:
    return [column[position] for position in positions]


def take_compact(column: Sequence[Any], positions: Sequence[int]) -> Sequence[Any]:
    """`take`, which leaves a compact column compact."""
    if not is_compact(column) or not positions:
        return take(column, positions)
    lines = b"\n".join(take(column.lines.split(b"\n"), positions))
    return TextColumn(column.type, lines, len(positions), has_nulls=column.has_nulls)


def place_at(positions: Iterable[int], values: Iterable[Any], size: int) -> list[Any]:
    """Undo `take`: a column of nulls, with these values at these positions."""
    column: list[Any] = [None] * size
    for position, value in zip(positions, values, strict=True):
        column[position] = value
    return column


def lift_faults(inner: Faults, owners: Sequence[int], faults: Faults) -> None:
    """Charge the faults of a derived column to the rows that its values came from."""
    for position in sorted(inner):
        faults.setdefault(owners[position], inner[position])


def as_lists(values: Iterable[Any]) -> list[list[Any]]:
    """Null as the empty list, and any other single value as a list of one."""
    return [value if type(value) is list else [] if value is None else [value] for value in values]


def is_compact(column: Sequence[Any]) -> TypeGuard[TextColumn]:
    """Such a column is valid Unicode, cheap to pickle, and spelt as `to_text` would spell it."""
    return type(column) is TextColumn


def listed(column: Sequence[Any]) -> list[Any]:
    return column if type(column) is list else column.values if is_compact(column) else list(column)


def types_of(column: Sequence[Any]) -> set[type]:
    if type(column) is TextColumn:
        return {column.type, NoneType} if column.has_nulls else {column.type}
    return {type(column[0])} if len(column) == 1 else set(map(type, column))


def none_is_false(column: Sequence[Any]) -> bool:
    """A quick proof that no value is null or empty; False proves nothing."""
    return not column.has_empty_lines if is_compact(column) else all(column)


def empty_positions(texts: Sequence[str]) -> Iterator[int]:
    """They are found one by one, so that the first few are cheap."""
    if not is_compact(texts):
        yield from compress(count(), map(not_, texts))
    elif texts.has_empty_lines:
        lines, position, start = b"\n%b\n" % texts.lines, -1, 0
        while (end := lines.find(b"\n\n", start) + 1) > 0:
            position, start = position + lines.count(b"\n", start, end), end
            yield position


def may_have_nulls(column: Sequence[Any]) -> bool:
    return column.has_nulls if is_compact(column) else not all(column)


def all_within(integers: Sequence[Any], low: int, high: int) -> bool:
    """Nulls are passed over."""
    if is_compact(integers) and low <= -(10**18) and high >= 10**18:
        return True
    try:
        least, most = min(integers, default=0), max(integers, default=0)
    except TypeError:
        return all_within(list(filter(None, integers)), low, high)
    return least is None or (low <= least and most <= high)


def all_finite(decimals: Sequence[Any]) -> bool:
    """Nulls are passed over."""
    return is_compact(decimals) or all(map(Decimal.is_finite, filter(None, decimals)))


def ready_texts(column: Sequence[Any], *, keep_nulls: bool = True) -> Sequence[Any] | None:
    """`to_text` of each value, if that takes no work; otherwise None. A null that is not kept is ""."""
    if not is_compact(column):
        return None
    return column.as_text() if keep_nulls else TextColumn(str, column.lines, len(column))


def json_values(column: Sequence[Any]) -> Sequence[Any]:
    """Values that are encoded in JSON as the column's own would be, and may be quicker to make."""
    return column.json_values() if is_compact(column) else column


def as_lines(texts: Sequence[Any]) -> bytes | None:
    """A line of UTF-8 for each value, if they are all texts of one line."""
    if is_compact(texts):
        return texts.lines if texts.type is str and not texts.has_nulls else None
    try:
        lines = "\n".join(texts).encode()
    except (TypeError, UnicodeError):
        return None
    return lines if lines.count(b"\n") + 1 == len(texts) else None


def joined(texts: Sequence[Any], separator: str = "") -> str:
    """All the texts as one, which is the quick way to search them. A null counts as ""."""
    if is_compact(texts):
        return texts.lines.replace(b"\n", separator.encode()).decode()
    try:
        return separator.join(texts)
    except TypeError:
        return separator.join([text or "" for text in texts])


def join_rows(columns: Sequence[Sequence[str]], separator: str, row_end: str) -> bytes:
    """Columns of text as rows in UTF-8, with no `row_end` after the last."""
    if not any(map(is_compact, columns)):
        return row_end.join(map(separator.join, zip(*columns, strict=True))).encode()
    cells = [c.lines.split(b"\n") if is_compact(c) else map(str.encode, c) for c in columns]
    return row_end.encode().join(map(separator.encode().join, zip(*cells, strict=True)))


def without_blanks(texts: Sequence[str]) -> Sequence[str]:
    if not is_compact(texts):
        return list(filter(None, texts))
    lines = list(filter(None, texts.lines.split(b"\n")))
    return TextColumn(str, b"\n".join(lines), len(lines)) if lines else []


def with_blanks(values: Sequence[Any], texts: Sequence[str], blank: Any) -> Sequence[Any]:
    """Undo `without_blanks`: `blank` for each of the texts that is empty, and the values for the others."""
    marks = texts.lines.split(b"\n") if is_compact(texts) else texts
    if blank is None and is_compact(values):
        rest = iter(values.lines.split(b"\n"))
        lines = b"\n".join([next(rest) if mark else b"" for mark in marks])
        return TextColumn(values.type, lines, len(texts), has_nulls=True)
    rest = iter(values)
    return [next(rest) if mark else blank for mark in marks]


def has_few_texts(column: Sequence[Any]) -> bool:
    """Whether a compact column's start repeats its texts, each at least twice on average."""
    sample = column.lines[:10_000].split(b"\n") if is_compact(column) and column.type is str else None
    return sample is not None and len(set(sample)) * 2 <= len(sample)
