"""A config's value against the annotation of an option or of a filter's parameter."""

import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import isfinite
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from scrapeflow.config.placeholders import filled_in, reading_of
from scrapeflow.core.errors import did_you_mean, show
from scrapeflow.core.options import Bounds

_BOUNDS: dict[str, Callable[[Any, Any], Any]] = {
    "ge": operator.ge,
    "gt": operator.gt,
    "le": operator.le,
    "min_length": lambda value, least: len(value) >= least,
    "max_length": lambda value, most: len(value) <= most,
    "pattern": lambda value, pattern: re.search(pattern, value),
    "strict": lambda value, _: True,
}


def conform(value: Any, annotation: Any, *, numbers_are_text: bool = False) -> Any:
    """The value as that type, such as 5 for the "5" of an environment variable; or ValueError."""
    if list(filled_in(value)):
        first, second = (reading_of(value, is_first=is_first) for is_first in (True, False))
        try:
            return conform(first, annotation, numbers_are_text=numbers_are_text)
        except ValueError as error:
            with suppress(ValueError):
                return conform(second, annotation, numbers_are_text=numbers_are_text)
            raise error
    if _fits(value, annotation):
        return value
    if type(value) is bool and _fits(1, annotation) and not _fits("", annotation):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if annotation == re.Pattern[str] and isinstance(value, str):
        try:
            return re.compile(value)
        except re.error as error:
            raise ValueError(f"not a valid regular expression: {error}") from None
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    config = ConfigDict(
        arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=numbers_are_text
    )
    try:
        # In a list, since a model on its own may not be given a config.
        return TypeAdapter(list[annotation], config=config).validate_python([value])[0]
    except ValidationError as error:
        raise ValueError(_describe(error.errors()[0])) from None


def _fits(value: Any, annotation: Any) -> bool:
    """Whether it is plainly right as it is, which spares a run the import of pydantic."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _fits(value, arguments[0]) and all(_is_within(value, note) for note in arguments[1:])
    if origin in (Union, UnionType):
        return any(_fits(value, member) for member in arguments)
    if origin is Literal:
        return type(value) is str and value in arguments
    if origin is list and type(value) is list:
        return all(_fits(item, arguments[0]) for item in value)
    if origin is dict and type(value) is dict:
        return all(_fits(key, arguments[0]) and _fits(item, arguments[1]) for key, item in value.items())
    if annotation is float:
        return type(value) is int or (type(value) is float and isfinite(value))
    return annotation is Any or type(value) is annotation


def _is_within(value: Any, note: Any) -> bool:
    return isinstance(note, Bounds) and all(
        name in _BOUNDS and (value is None or _BOUNDS[name](value, bound))
        for name, bound in note.bounds.items()
    )


def _describe(details: Mapping[str, Any]) -> str:
    message, given = str(details["msg"]), details["input"]
    if details["type"] == "missing":
        return f'it needs the key "{details["loc"][-1]}"'
    if details["type"] == "value_error":
        return message.removeprefix("Value error, ")
    hint = ""
    if details["type"] == "literal_error" and isinstance(given, str):
        hint = did_you_mean(given, re.findall("'([^']*)'", message))
    return f"{message.removeprefix('Input ')}, not {show(given)}{hint if 'did you' in hint else ''}"
