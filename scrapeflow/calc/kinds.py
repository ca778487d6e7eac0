"""The types that operations take. A known type is checked with the config, any other in each record."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from types import NoneType
from typing import Any

from scrapeflow.calc.terms import Term, applied, constant
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import Shape

NUMBER = Decimal
"""The kind of all numbers. Every other kind is the type of its values."""

_NAMES = {
    NUMBER: "a number",
    str: "text",
    bool: "true or false",
    date: "a date",
    datetime: "a date with a time",
    list: "a list",
    dict: "a block",
}
_FILTERS = {NUMBER: "int or decimal", date: "date", datetime: "datetime", bool: "bool"}
_is_digits = re.compile(r"\s*[-+]?\d[\d.,]*\s*").fullmatch


def _kind(type: type) -> type:
    return NUMBER if type in (int, float) else type


def kind_of(term: Term) -> type:
    return list if term.shape.depth else _kind(term.shape.type)


def is_known(term: Term) -> bool:
    return kind_of(term) not in (object, NoneType)


def _mismatch(found: type, wanted: type) -> str:
    if found is list:
        advice = "; end the field's chain with one, max_one or first"
    elif wanted is bool:
        advice = '; compare it, as in x > 0, x != "" or x is not None'
    elif found is str and wanted in _FILTERS:
        advice = f"; end the field's chain with {_FILTERS[wanted]}"
    elif wanted is str:
        advice = '; to have it as text, end its chain with {"format": "{}"}'
    else:
        advice = ""
    return f"this is {_NAMES.get(found, 'another kind of value')} where {_NAMES[wanted]} is needed{advice}"


def exact(value: Any) -> Any:
    """A float as the decimal that it is written as, so that 0.1 is a tenth; also inside a list."""
    if type(value) is list:
        return list(map(exact, value))
    number = Decimal(repr(value)) if type(value) is float else value
    if type(number) is Decimal and not number.is_finite():
        raise BadValue("it is not a finite number", "bad_number", value=str(value))
    return number


def checked(wanted: type, value: Any) -> Any:
    """A value whose type the config left open. Empty text is null where no text is wanted."""
    if value is None or (value == "" and wanted is not str):
        return None
    if (found := _kind(type(value))) is not wanted:
        raise BadValue(_mismatch(found, wanted), value=value)
    return exact(value)


def same_kind(left: Any, right: Any) -> tuple[Any, Any]:
    """Two values whose types the config left open, as one kind."""
    wanted = _kind(type(right if left == "" else left))
    return checked(wanted, left), checked(wanted, right)


def refusing_digits(function: Callable[..., Any], terms: Sequence[Term]) -> Callable[..., Any]:
    """For adding and ordering texts. Fields that all hold digits may be numbers that lack their filter."""
    if common_kind(terms) not in (str, object) or not all(term.is_name for term in terms):
        return function

    def guarded(*values: Any) -> Any:
        if all(type(value) is str and _is_digits(value) for value in values):
            advice = "end their chains with int or decimal, or write a + '' for a field that is meant as text"
            raise BadValue(
                "these texts may be numbers", "ambiguous_number", value=list(values), advice=advice
            )
        return function(*values)

    return guarded


def of_field(term: Term) -> Term:
    """A field as expressions see it: without floats, and with no list where its shape promises none."""
    shape = term.shape
    if shape.loose and shape.type is not object:
        if shape.depth:
            return replace(term, shape=Shape(object, shape.depth))
        shape = replace(shape, loose=False)
        term = applied(partial(checked, _kind(shape.type)), shape, term)
    return applied(exact, replace(shape, type=Decimal), term) if shape.type is float else term


def _spelt(text: str, wanted: type) -> Any:
    """The value of this kind that a constant text spells."""
    try:
        if wanted is date or wanted is datetime:
            return wanted.fromisoformat(text)
        return {"true": True, "false": False}[text] if wanted is bool else exact(Decimal(text))
    except (ValueError, ArithmeticError, KeyError):
        example = {NUMBER: "1234.5", bool: "true", date: "2024-12-31", datetime: "2024-12-31T23:59"}[wanted]
        raise ValueError(f"{text!r} is not {_NAMES[wanted]}, such as {example}") from None


def as_kind(term: Term, wanted: type) -> Term:
    found = kind_of(term)
    if found in (wanted, NoneType):
        return term
    if found is object:
        term = applied(partial(checked, wanted), Shape(object, 1) if wanted is list else Shape(wanted), term)
        return applied(Decimal, term.shape, term) if wanted is NUMBER else term
    # JSON has no dates, and the command line has nothing but text.
    if type(term.constant) is str and wanted in (_FILTERS if term.is_param else (date, datetime)):
        return constant(_spelt(term.constant, wanted))
    raise ValueError(_mismatch(found, wanted))


def common_kind(terms: Sequence[Term], default: type = object) -> type:
    """The kind that all must have. Text gives way, since it is what a field without filters is."""
    kinds = [kind_of(term) for term in terms if is_known(term)]
    return next((kind for kind in kinds if kind is not str), str if kinds else default)


def common_shape(terms: Sequence[Term]) -> Shape:
    """Of terms of one kind."""
    shapes = [term.shape for term in terms if term.shape.type is not NoneType]
    if {shape.type for shape in shapes} == {int, Decimal} and not shapes[0].depth:
        return Shape(Decimal)
    return Shape.common(shapes) if shapes else Shape(NoneType)


def widened(term: Term, shape: Shape) -> Term:
    """Whole numbers as decimals, if they share a column with such."""
    return applied(Decimal, shape, term) if shape == Shape(Decimal) and term.shape.type is int else term
