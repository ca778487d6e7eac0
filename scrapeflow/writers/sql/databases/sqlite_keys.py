"""SQLite compares keys as they are spelled, so equal values must be stored alike."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from scrapeflow.values.text import to_text
from scrapeflow.writers.sql.fitting import Values, is_int64
from scrapeflow.writers.sql.keys import canonical_value


class UntypedKey:
    """A key column without a type, which would take 7 and '7' for two keys.

    If it holds numbers, the text '7' is stored as 7, unless it has that very text already. If it holds only
    texts, 7 is stored as '7'. In an empty column, the first value decides.
    """

    def __init__(self, holds_numbers: bool | None, stored_texts: Iterable[str]) -> None:
        self._holds_numbers = holds_numbers
        self._numbers_as_text = {text for text in stored_texts if _as_number(text) != text}

    def respell(self, values: Values) -> Values:
        """Null is NaN here, and so unequal to itself."""
        if self._holds_numbers is None:
            self._holds_numbers = next((type(value) is not str for value in values if value == value), None)
        if set(map(type, values)) == {int if self._holds_numbers else str} and not self._numbers_as_text:
            return values
        return [self._spelling(to_text(value)) if value == value else value for value in values]

    def _spelling(self, text: str) -> Any:
        return _as_number(text) if self._holds_numbers and text not in self._numbers_as_text else text


def _as_number(text: str) -> Any:
    """The number of which this is the very spelling, or else the text."""
    if text[-1:].isdigit():
        with suppress(ValueError):
            number = int(text) if text.lstrip("-").isdigit() else float(text)
            if str(number) == text and (type(number) is float or is_int64(number)):
                return number
    return text


def canonical_text(parse: Callable[[str], Any], stored: Any) -> Any:
    """A stored decimal or time as a key spells it."""
    try:
        return to_text(canonical_value(parse(stored)))
    except (TypeError, ValueError, ArithmeticError):
        return stored
