"""What each operator takes and gives."""

import ast
import operator
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from types import NoneType
from typing import Any

from scrapeflow.calc import arithmetic
from scrapeflow.calc.kinds import (
    NUMBER,
    checked,
    common_kind,
    common_shape,
    kind_of,
    refusing_digits,
    same_kind,
)
from scrapeflow.calc.terms import Term, applied, with_quick_way
from scrapeflow.core.shape import Shape

Require = Callable[[Term, type], Term]
"""A term as a kind; its error points at the term."""

ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: arithmetic.divide,
    ast.FloorDiv: arithmetic.floor_divide,
    ast.Mod: arithmetic.remainder,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_DATES = (date, datetime)
_BOOL = Shape(bool)


def binary(sign: type, left: Term, right: Term, require: Require) -> Term:
    kind = common_kind([left, right], NUMBER)
    if sign is ast.Add and kind_of(right) in _DATES:
        left, right, kind = right, left, kind_of(right)
    if sign is ast.Add and kind is str:
        return applied(
            refusing_digits(operator.add, [left, right]), Shape(str), require(left, str), require(right, str)
        )
    if sign in (ast.Add, ast.Sub) and kind in _DATES:
        left = require(left, kind)
        if sign is ast.Add or kind_of(right) is NUMBER or _is_text_for_days(right):
            shift = arithmetic.add_days if sign is ast.Add else arithmetic.subtract_days
            return applied(shift, left.shape, left, require(right, NUMBER))
        return applied(
            arithmetic.days_between, Shape(int if kind is date else Decimal), left, require(right, kind)
        )
    left, right = require(left, NUMBER), require(right, NUMBER)
    shape = Shape(Decimal) if sign is ast.Div else common_shape([left, right])
    term = applied(ARITHMETIC[sign], shape, left, right)
    return (
        with_quick_way(term, ARITHMETIC[sign], left, right) if sign in (ast.Add, ast.Sub, ast.Mult) else term
    )


def _is_text_for_days(term: Term) -> bool:
    return term.is_param and type(term.constant) is str and term.constant.removeprefix("-").isdecimal()


def negated(test: Term) -> Term:
    return applied(operator.not_, _BOOL, test)


def comparison(sign: type, left: Term, right: Term, require: Require) -> Term:
    if sign in (ast.Is, ast.IsNot):
        if not _is_none(right):
            raise ValueError('"is" goes only with None; compare other values with ==')
        return applied(
            operator.is_ if sign is ast.Is else operator.is_not, _BOOL, left, right, sees_null=True
        )
    if sign in (ast.In, ast.NotIn):
        test = _membership(left, right, require)
        return test if sign is ast.In else negated(test)
    if _is_none(left) or _is_none(right):
        raise ValueError('a comparison with None is never true; write "is None" or "is not None"')
    compare, kind = _COMPARISONS[sign], common_kind([left, right])
    if kind in (list, dict):
        raise ValueError(
            "only single values can be compared; end the field's chain with one, max_one or first"
        )
    if sign not in (ast.Eq, ast.NotEq):
        compare = refusing_digits(compare, [left, right])
    if kind is object:
        return applied(partial(_compare_unknown, compare), _BOOL, left, right)
    return applied(_strict(compare, kind), _BOOL, require(left, kind), require(right, kind))


def _is_none(term: Term) -> bool:
    return kind_of(term) is NoneType


def _strict(compare: Callable[[Any, Any], Any], kind: type) -> Callable[[Any, Any], Any]:
    """Python takes a time with an offset and one without for unequal, though nobody can know."""
    return (lambda a, b: compare(arithmetic.days_between(a, b), 0)) if kind is datetime else compare


def _compare_unknown(compare: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    left, right = same_kind(left, right)
    return None if left is None or right is None else _strict(compare, type(left))(left, right)


def items_of(values: Term) -> Term:
    """A stand-in for a list's items, to check their type."""
    return Term(values.shape.item, values.column, node=values.node)


def list_of_kind(values: Term, kind: type, require: Require) -> Term:
    """A list, whose items have this kind or are null."""
    if values.shape.item == Shape():
        shape = Shape(kind, 1)
        convert = partial(checked, kind)
        return applied(lambda items: list(map(convert, items)), shape, values)
    require(items_of(values), kind)
    return values


def _membership(value: Term, within: Term, require: Require) -> Term:
    if kind_of(within) is str:
        return applied(operator.contains, _BOOL, within, require(value, str))
    if kind_of(within) is object:
        return applied(_is_in_unknown, _BOOL, value, within)
    within = require(within, list)
    kind = common_kind([value, items_of(within)])
    if kind in (list, dict):
        raise ValueError('only a single value can be "in" a list of such values')
    if kind is object:
        return applied(_is_in_unknown, _BOOL, value, within)
    return applied(_is_in, _BOOL, require(value, kind), list_of_kind(within, kind, require))


def _is_in(value: Any, items: list[Any]) -> bool | None:
    return value in items or (None if NoneType in map(type, items) else False)


def _is_in_unknown(value: Any, within: Any) -> bool | None:
    if type(within) is str:
        return checked(str, value) in within
    matches = [
        None if item is None else _compare_unknown(operator.eq, value, item) for item in checked(list, within)
    ]
    return _is_in(True, matches)
