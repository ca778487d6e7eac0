"""What a JSON page has besides its records."""

from itertools import islice
from typing import Any, NamedTuple

_MOST_KEYS = 200


class JsonKeys(NamedTuple):
    """The keys around a JSON page's records, such as "meta.total"."""

    filled: frozenset[str]
    empty: frozenset[str]
    flags: frozenset[tuple[str, Any]]
    """Those with a boolean or a single word, such as a status, and their values."""


def json_keys(root: dict[str, Any] | list[Any]) -> JsonKeys:
    """Breadth first through objects, and not into lists, which hold the records."""
    pairs = list(islice(root.items(), _MOST_KEYS)) if isinstance(root, dict) else [("[]", root)]
    for key, inner in pairs:
        if isinstance(inner, dict):
            pairs += [(f"{key}.{name}", inner[name]) for name in islice(inner, _MOST_KEYS - len(pairs))]
    empty = frozenset(key for key, value in pairs if value in (None, "", [], {}))
    flags = frozenset(pair for pair in pairs if type(pair[1]) in (bool, str) and str(pair[1]).isalpha())
    return JsonKeys(frozenset(key for key, _ in pairs) - empty, empty, flags)
