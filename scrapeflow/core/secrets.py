"""Values that must never be printed: environment variables and passwords in URLs."""

import json
import re
from urllib.parse import quote, quote_plus, unquote

# Replacing a shorter value wherever it occurs would garble messages, and reveal it by doing so.
SHORTEST_HIDDEN_ANYWHERE = 4
_URL_PASSWORD = r"(?<=://)([^/:@\s]*):\S*@"

_labels: dict[str, str] = {}


def spellings(value: str) -> tuple[str, ...]:
    """The value as URLs, forms and JSON hold it. Caches and ledgers refer to these by position."""
    return value, quote(value, safe=""), quote_plus(value), quote(value), json.dumps(value)[1:-1]


def hide(secret: str, label: str = "***") -> None:
    """From now on, `redact` prints `label` in place of `secret`."""
    if len(secret) < SHORTEST_HIDDEN_ANYWHERE:
        _labels[repr(secret)] = label
        return
    for spelling in (*spellings(secret), unquote(secret), repr(secret)[1:-1]):
        _labels[spelling] = label


def redact(text: str) -> str:
    for secret in sorted(_labels, key=len, reverse=True):
        text = text.replace(secret, _labels[secret])
    return without_password(text)


def without_password(text: str) -> str:
    return re.sub(_URL_PASSWORD, r"\1:***@", text) if "@" in text else text
