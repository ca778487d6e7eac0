"""The parts of a compiled expression, and how they run on columns in which any value may be null."""

import ast
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import DecimalException
from types import NoneType
from typing import Any, Protocol

from scrapeflow.calc import fixed_point
from scrapeflow.calc.arithmetic import MOST_DIGITS
from scrapeflow.core.columns import Faults, map_column, types_of
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import Shape


class FieldColumns(Protocol):
    @property
    def size(self) -> int: ...
    @property
    def columns(self) -> Mapping[str, Sequence[Any]]: ...


@dataclass(frozen=True)
class Term:
    shape: Shape
    """Its type is NoneType if it is always null, and `object` if only the data can tell."""
    column: Callable[[FieldColumns, Faults], Sequence[Any]]
    constant: Any = None
    """Its value, if that is in the config."""
    is_param: bool = False
    is_name: bool = False
    """It is a field or a param as it stands."""
    node: ast.expr | None = None
    """Where it is written."""
    quickly: Callable[[FieldColumns], fixed_point.FixedPoint | None] | None = None
    """Its column by the quick way, if the term and then the records allow that."""


def constant(value: Any, *, is_param: bool = False) -> Term:
    shape = Shape(NoneType) if value is None else Shape.of_values([value])
    return Term(
        shape,
        lambda records, _: [value] * records.size,
        value,
        is_param,
        quickly=lambda records: fixed_point.of_constant(value, records.size),
    )


def field_term(name: str, shape: Shape) -> Term:
    return Term(
        shape,
        lambda records, _: records.columns[name],
        quickly=lambda records: fixed_point.of_column(records.columns[name]),
    )


def applied(function: Callable[..., Any], shape: Shape, *terms: Term, sees_null: bool = False) -> Term:
    """The function of the terms' values. Unless it `sees_null`, null in any of them gives null."""

    def column(records: FieldColumns, faults: Faults) -> Sequence[Any]:
        columns = [term.column(records, faults) for term in terms]
        return map_rows(function, columns, faults, sees_null=sees_null)

    return Term(shape, column)


def with_quick_way(term: Term, function: Callable[[int, int], int], left: Term, right: Term) -> Term:
    """For a sum, a difference or a product."""
    if not (of_left := left.quickly) or not (of_right := right.quickly):
        return term

    def quickly(records: FieldColumns) -> fixed_point.FixedPoint | None:
        first = of_left(records)
        second = first and of_right(records)
        return first and second and fixed_point.combined(function, first, second)

    return replace(term, quickly=quickly)


def map_rows(
    function: Callable[..., Any], columns: list[Sequence[Any]], faults: Faults, *, sees_null: bool = False
) -> list[Any]:
    own: Faults = {}
    if not sees_null and any(NoneType in types_of(column) for column in columns):
        rows = list(zip(*columns, strict=True))
        results = map_column(lambda row: None if NoneType in map(type, row) else function(*row), own, rows)
    elif len(columns) > 2:
        results = map_column(lambda row: function(*row), own, list(zip(*columns, strict=True)))
    else:
        results = map_column(function, own, *columns)
    for position, fault in own.items():
        faults.setdefault(position, _explained(fault))
    return results


def _explained(fault: BadValue) -> BadValue:
    if isinstance(fault.__cause__, DecimalException):
        return BadValue(f"the exact result would have more than {MOST_DIGITS} digits", "too_large")
    if isinstance(fault.__cause__, TypeError) and "offset-naive" in fault.message:
        return BadValue('one time has an offset and the other has none; set the top-level "timezone"')
    return fault


def _column_where(
    term: Term, tests: Sequence[Any], wanted: Set[Any], records: FieldColumns, faults: Faults
) -> Any:
    """The term's column. Its faults count only where a test has a wanted value, as if it ran only there."""
    own: Faults = {}
    values = term.column(records, own)
    for position, fault in own.items():
        if tests[position] in wanted:
            faults.setdefault(position, fault)
    return values


def choice(test: Term, if_true: Term, otherwise: Term, shape: Shape) -> Term:
    """As SQL's CASE, in which a null test is not true."""

    def column(records: FieldColumns, faults: Faults) -> list[Any]:
        tests = test.column(records, faults)
        first = _column_where(if_true, tests, {True}, records, faults)
        second = _column_where(otherwise, tests, {False, None}, records, faults)
        return [a if chosen else b for chosen, a, b in zip(tests, first, second, strict=True)]

    return Term(shape, column)


def connective(tests: list[Term], *, decisive: bool) -> Term:
    """`or` if True is decisive, `and` if False is. A decisive value outranks null, as in SQL."""

    def column(records: FieldColumns, faults: Faults) -> Sequence[Any]:
        results = tests[0].column(records, faults)
        for test in tests[1:]:
            values = _column_where(test, results, {not decisive, None}, records, faults)
            results = [
                a if a is decisive or (a is None and b is not decisive) else b
                for a, b in zip(results, values, strict=True)
            ]
        return results

    return Term(Shape(bool), column)
