"""Field names that every database takes as a column's."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_MOST_BYTES = 63
# PostgreSQL gives every table these.
_SYSTEM_COLUMNS = frozenset("tableoid xmin cmin xmax cmax ctid".split())


def snake_case(text: str) -> str:
    """`unit_price` of `Unit price:` or `unitPrice`, in any script."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    # Marks are the vowels of many scripts, and `\w` lacks them.
    return "_".join("".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in spaced).split())


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """As near to the wanted name as can be, and unlike the others in any letter case."""
    # MySQL refuses the characters beyond the first plane, such as emoji.
    name = " ".join("".join(c for c in wanted if c.isprintable() and c <= "\uffff").split()) or "column"
    used = {own.casefold() for own in taken} | _SYSTEM_COLUMNS
    spellings = (_cut(name, f"_{number}" * (number > 1)) for number in count(1))
    return next(own for own in spellings if own.casefold() not in used)


def _cut(name: str, ending: str) -> str:
    return name.encode()[: _MOST_BYTES - len(ending)].decode(errors="ignore").rstrip() + ending
