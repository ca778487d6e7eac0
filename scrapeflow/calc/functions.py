"""The functions that an expression may call."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from scrapeflow.calc import arithmetic
from scrapeflow.calc.kinds import (
    NUMBER,
    checked,
    common_kind,
    common_shape,
    kind_of,
    refusing_digits,
    widened,
)
from scrapeflow.calc.operators import Require, items_of, list_of_kind
from scrapeflow.calc.terms import Term, applied, constant
from scrapeflow.core.shape import Shape


def _only(terms: list[Term]) -> Term:
    if len(terms) != 1:
        raise ValueError("this function takes one value")
    return terms[0]


def _abs(terms: list[Term], require: Require) -> Term:
    number = require(_only(terms), NUMBER)
    return applied(abs, number.shape, number)


def _round(terms: list[Term], require: Require) -> Term:
    if not 1 <= len(terms) <= 2:
        raise ValueError("round takes a number and, if it is not to be whole, the number of decimal places")
    number, places = require(terms[0], NUMBER), require(terms[1], NUMBER) if terms[1:] else constant(0)
    if places.constant is not None and places.constant == int(places.constant):
        places = constant(int(places.constant))
    if places.shape.type is Decimal:
        raise ValueError("the number of decimal places is a whole number; end its chain with int")
    if terms[1:] and number.shape.type is Decimal:
        return applied(arithmetic.round_decimal, number.shape, number, places)
    return applied(arithmetic.round_whole, Shape(int), number, places)


def _len(terms: list[Term], require: Require) -> Term:
    value = _only(terms)
    if kind_of(value) is object:
        return applied(lambda v: len(v if type(v) is str else checked(list, v)), Shape(int), value)
    return applied(len, Shape(int), value if kind_of(value) is str else require(value, list))


def _over_list(reduce: Callable[[list[Any]], Any], values: Term) -> Term:
    """Nulls in the list are passed over, as by SQL's aggregates."""
    shape = values.shape.item

    def reduced(items: list[Any]) -> Any:
        result = reduce([item for item in items if item is not None])
        return Decimal(result) if shape.type is Decimal and result is not None else result

    return applied(reduced, shape, values)


def _sum(terms: list[Term], require: Require) -> Term:
    return _over_list(sum, list_of_kind(require(_only(terms), list), NUMBER, require))


def _extreme(pick: Callable[..., Any], terms: list[Term], require: Require) -> Term:
    if not terms:
        raise ValueError("this function takes a list, or several values")
    values = None if terms[1:] else require(terms[0], list)
    kind = common_kind([items_of(values)] if values else terms, NUMBER)
    if kind in (list, dict):
        raise ValueError("this function takes one list of single values, or several single values")
    if values:
        return _over_list(partial(pick, default=None), list_of_kind(values, kind, require))
    pick, terms = refusing_digits(pick, terms), [require(term, kind) for term in terms]
    shape = common_shape(terms)
    return applied(pick, shape, *(widened(term, shape) for term in terms))


FUNCTIONS: dict[str, Callable[[list[Term], Require], Term]] = {
    "abs": _abs,
    "round": _round,
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "len": _len,
    "sum": _sum,
}
