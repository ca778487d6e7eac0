"""Environment variables in options."""

import os
import re
from typing import Any

from scrapeflow.config.placeholders import Filled
from scrapeflow.core.errors import Problem
from scrapeflow.core.secrets import hide

_PLACES_OF_CREDENTIALS = (
    "http.auth",
    "http.headers",
    "http.cookies",
    "http.proxy",
    "login.fields",
    "login.render",
)
KEYS_SENT = ("start", "http", "login")
"""The top-level keys whose values go to a server."""
# A number, a date or a few words, such as a year or a town in a start URL.
_PLAIN_VALUE = r"\d{1,8}|\d{1,4}([-./]\d{1,4}){1,2}|[^\W\d_]{1,15}( [^\W\d_]{1,15})*"


class Unset(Problem):
    """An environment variable that is not set. It stops a run, but not `scrapeflow check`."""


def _is_credential(text: str, place: str) -> bool:
    """Only what is sent to a server can come back in an input."""
    if place.startswith(_PLACES_OF_CREDENTIALS):
        return True
    return place.startswith(KEYS_SENT) and not re.fullmatch(_PLAIN_VALUE, text)


def expand(value: Any, place: str, problems: list[Problem]) -> Any:
    """The value with its environment variables filled in; they are hidden from every message."""

    if isinstance(value, dict):
        return {key: expand(inner, f"{place}.{key}", problems) for key, inner in value.items()}
    if isinstance(value, list):
        return [expand(inner, f"{place}[{number}]", problems) for number, inner in enumerate(value)]
    if isinstance(value, Filled) and value.others:
        return _expanded(value, place, problems)
    if isinstance(value, Filled) and isinstance(items := value.reading(is_first=True), list):
        return items
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _expanded(text: Filled, place: str, problems: list[Problem]) -> str:
    for name in text.others:
        if name not in os.environ:
            problems.append(Unset(str(text.location), f"the environment variable {name} is not set"))
            text.is_unset = True
        elif value := os.environ[name]:
            hide(value, f"${{{name}}}", is_credential=_is_credential(value, place))
    return text if text.is_unset else text.with_others(os.environ.__getitem__)
