"""What a JSON page has besides its records."""

import re
from itertools import islice
from typing import Any, NamedTuple

_MOST_KEYS = 200
_is_words = re.compile(r"[^\W\d]+(?: [^\W\d]+)*").fullmatch


class JsonKeys(NamedTuple):
    """The keys around a JSON page's records, such as "meta.total"."""

    filled: frozenset[str]
    empty: frozenset[str]
    flags: frozenset[tuple[str, Any]]
    """Those with a boolean or with words, such as a status, and their values."""
    numbers: frozenset[tuple[str, int]]


def json_keys(root: dict[str, Any] | list[Any]) -> JsonKeys:
    pairs = pairs_outside_lists(root)
    empty = frozenset(key for key, value in pairs if value in (None, "", [], {}))
    return JsonKeys(
        frozenset(key for key, _ in pairs) - empty,
        empty,
        frozenset(pair for pair in pairs if type(pair[1]) in (bool, str) and _is_words(str(pair[1]))),
        frozenset(pair for pair in pairs if type(pair[1]) is int),
    )


def pairs_outside_lists(root: dict[str, Any] | list[Any]) -> list[tuple[str, Any]]:
    """Keys and values, breadth first through objects, and not into lists, which hold the records."""
    pairs = list(islice(root.items(), _MOST_KEYS)) if isinstance(root, dict) else [("[]", root)]
    for key, inner in pairs:
        if isinstance(inner, dict):
            pairs += [(f"{key}.{name}", inner[name]) for name in islice(inner, _MOST_KEYS - len(pairs))]
    return pairs
