"""The Python literal writer."""

import ast
import math
from typing import Any

from scrapeflow.core.batch import Batch, as_dicts
from scrapeflow.core.errors import BadValue
from scrapeflow.core.writer import Encoder
from scrapeflow.values.text import to_text
from scrapeflow.writers.array import ArrayWriter

_PARSED_UP_TO = 200_000
_LITERALS = frozenset((str, int, bool, type(None)))


def _literal(value: Any) -> Any:
    """`literal_eval` has no decimals or dates, so they stay exact as text."""
    if isinstance(value, list):
        return list(map(_literal, value))
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    if type(value) is float and not math.isfinite(value):
        raise BadValue("a Python literal can't hold NaN or infinity")
    return value if type(value) in _LITERALS or type(value) is float else to_text(value)


def _as_items(batch: Batch) -> bytes:
    columns = [c if _LITERALS.issuperset(map(type, c)) else list(map(_literal, c)) for c in batch.columns]
    return ",\n".join(map(repr, as_dicts(dict(zip(batch.shape.fields, columns, strict=True))))).encode()


class PythonWriter(ArrayWriter):
    """One list that `ast.literal_eval` reads."""

    def encoder(self) -> Encoder:
        return _as_items

    def empty(self) -> bytes:
        return b"None\n" if self.is_bare else super().empty()

    def check_syntax(self, content: memoryview) -> None:
        # Parsing takes a hundred times the size in memory, so a large file is judged by its ends.
        if len(content) < _PARSED_UP_TO:
            try:
                if not isinstance(ast.literal_eval(bytes(content).decode()), list):
                    raise ValueError
            except (ValueError, SyntaxError, TypeError, RecursionError):
                raise ValueError("it is not a literal list") from None
        # A comment would swallow the comma that comes next.
        last_line = bytes(content[-4096:-1]).rstrip().rpartition(b"\n")[2]
        if b"#" in last_line and not last_line.rstrip(b",").endswith((b"}", b"]")):
            raise ValueError("its list ends in a comment")
