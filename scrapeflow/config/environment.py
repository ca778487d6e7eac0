"""`${NAME}` in options."""

import os
import re
from typing import Any

from scrapeflow.core.errors import Problem
from scrapeflow.core.secrets import hide

_PLACES_OF_CREDENTIALS = ("http.auth", "http.headers", "http.cookies", "http.proxy", "login.fields")
KEYS_SENT = ("start", "http", "login")
"""The top-level keys whose values go to a server."""
# A number, a date or a few words, such as a year or a town in a start URL.
_PLAIN_VALUE = r"\d{1,8}|\d{1,4}([-./]\d{1,4}){1,2}|[^\W\d_]{1,15}( [^\W\d_]{1,15})*"


def _is_credential(text: str, place: str) -> bool:
    """Only what is sent to a server can come back in an input."""
    if place.startswith(_PLACES_OF_CREDENTIALS):
        return True
    return place.startswith(KEYS_SENT) and not re.fullmatch(_PLAIN_VALUE, text)


def expand(value: Any, place: str, problems: list[Problem]) -> Any:
    """The value with its environment variables filled in; they are hidden from every message."""

    def fill(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            problems.append(Problem(place, f"the environment variable {found[1]} is not set"))
            return found[0]
        if text := os.environ[found[1]]:
            hide(text, found[0], is_credential=_is_credential(text, place))
        return text

    if isinstance(value, dict):
        return {key: expand(inner, f"{place}.{key}", problems) for key, inner in value.items()}
    if isinstance(value, list):
        return [expand(inner, f"{place}[{number}]", problems) for number, inner in enumerate(value)]
    if isinstance(value, str) and "${" in value:
        return re.sub(r"\$\{(\w+)\}", fill, value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
