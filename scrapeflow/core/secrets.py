"""Values that must never be printed: environment variables, credentials and passwords in URLs."""

import json
import re
from urllib.parse import quote, quote_plus, unquote

# Replacing a shorter value wherever it occurs would garble messages, and reveal it by doing so.
SHORTEST_HIDDEN_ANYWHERE = 4
# A typed URL may lack a slash, or hold one in its password. In data, only a well-formed URL counts.
_TYPED_URL_PASSWORD = r"([:/]/[^/:@\s]*):\S*@"
_URL_PASSWORD = r"""(://[^/:@\s]*):[^/@\s,;|"'<>]*@"""

_labels: dict[str, str] = {}
_credential_labels: dict[str, str] = {}


def spellings(value: str) -> tuple[str, ...]:
    """The value as URLs, forms and JSON hold it. Caches and ledgers refer to these by position."""
    return value, quote(value, safe=""), quote_plus(value), quote(value), json.dumps(value)[1:-1]


def hide(secret: str, label: str = "***", *, is_credential: bool = True) -> None:
    """From now on, messages show `label` in place of `secret`. For a credential, so does quoted data."""
    if len(secret) < SHORTEST_HIDDEN_ANYWHERE:
        forms = [repr(secret)]
    else:
        forms = [*spellings(secret), unquote(secret), repr(secret)[1:-1], secret.replace("&", "&amp;")]
    _labels.update(dict.fromkeys(forms, label))
    if is_credential:
        _credential_labels.update(dict.fromkeys(forms, label))


def redact(message: str) -> str:
    """A message without any hidden value."""
    return without_password(_replace(message, _labels))


def redact_data(text: str) -> str:
    """An input's own text without credentials; a year that a variable happens to hold stays."""
    text = _replace(text, _credential_labels)
    return re.sub(_URL_PASSWORD, r"\1:***@", text) if "@" in text else text


def without_password(text: str) -> str:
    return re.sub(_TYPED_URL_PASSWORD, r"\1:***@", text) if "@" in text else text


def _replace(text: str, labels: dict[str, str]) -> str:
    for secret in sorted(labels, key=len, reverse=True):
        text = text.replace(secret, labels[secret])
    return text
