"""`${NAME}` in the texts of a config."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from scrapeflow.config.tree import Location
from scrapeflow.core.errors import did_you_mean

NAMED = r"\$(\$?)\{([^\W\d]\w*)\}"
"""With a second `$` it stands for itself. A name starts with no digit, so `${0}` stays a format's field."""
_UP_TO_A_QUERY_VALUE = r"(https?://|\$\{\w+\})[^\s?]*\?\S*=[^&#]*"


class Filled(str):
    """A text that was written with `${NAME}`, with the params filled in.

    Only what takes the text knows what it should be: `conform` gives it a type, a path refuses it, and where
    environment variables are allowed, `environment.expand` fills in the other names.
    """

    written: str
    location: Location
    params: Mapping[str, Any]
    is_unset = False
    """It needs an environment variable that is not set, which has been reported."""

    @property
    def names(self) -> list[str]:
        return [name for escape, name in re.findall(NAMED, self.written) if not escape]

    @property
    def others(self) -> list[str]:
        """The names that are no params."""
        return [name for name in self.names if name not in self.params]

    def with_others(self, value_of: Callable[[str], str]) -> str:
        """The text with the names that are no params filled in too. A value is never searched for names."""
        return _substituted(self.written, self.params, value_of)

    def reading(self, *, is_first: bool) -> Any:
        """A param that stands alone keeps its type or, on a second try, turns into text or back."""
        if self.others and not self.is_unset:
            name = self.others[0]
            hint = did_you_mean(name, self.params) or '; declare it in "params", and give it with --set'
            raise ValueError(f"${{{name}}} is no param, and no environment variable is read here{hint}")
        if self.others or self.written not in (f"${{{name}}}" for name in self.names):
            return str(self)
        value = self.params[self.names[0]]
        if is_first or isinstance(value, list):
            return value
        return literal(value) if isinstance(value, str) else str(self)


def _substituted(text: str, params: Mapping[str, Any], other: Callable[[str], str]) -> str:
    def value(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        if found[2] not in params:
            return other(found[2])
        own = _as_text(params[found[2]])
        return quote(own, safe="") if re.fullmatch(_UP_TO_A_QUERY_VALUE, text[: found.start()]) else own

    return re.sub(NAMED, value, text)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_text, value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def literal(text: str) -> Any:
    """The number, true, false or list that a text spells in JSON; else the text."""
    try:
        value = json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, int | Decimal | list) else text


def fill(value: Any, params: Mapping[str, Any], location: Location) -> Any:
    """The value with a Filled in place of each text that has a `${NAME}`."""
    if isinstance(value, dict):
        return {key: fill(inner, params, location.child(key)) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(fill(inner, params, location.child(n)) for n, inner in enumerate(value))
    if type(value) is not str or "${" not in value or not re.search(NAMED, value):
        return value
    filled = Filled(_substituted(value, params, lambda name: f"${{{name}}}"))
    filled.written, filled.location, filled.params = value, location, params
    return filled


def filled_in(value: Any) -> Iterator[Filled]:
    if isinstance(value, Filled):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from filled_in(inner)


def reading_of(value: Any, *, is_first: bool = True) -> Any:
    """The value with no Filled left in it; ValueError for a name that is no param."""
    if isinstance(value, dict):
        return {key: reading_of(inner, is_first=is_first) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(reading_of(inner, is_first=is_first) for inner in value)
    return value.reading(is_first=is_first) if isinstance(value, Filled) else value


def as_path(written: Any) -> Any:
    """A value pasted into a path could change what the path means, so `${NAME}` there is a ValueError."""
    texts = list(filled_in(written))
    for name in (name for text in texts for name in text.names):
        raise ValueError(
            f"${{{name}}} is never pasted into a path; a param is the path or XPath variable ${name}, "
            f"and $${{{name}}} is that very text"
        )
    return reading_of(written) if texts else written
