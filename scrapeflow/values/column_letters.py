"""A spreadsheet's names of columns: A is 0, and AA is 26."""

from functools import cache


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


@cache
def _index_of(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def column_index(reference: str) -> int:
    """Of the letters alone, or of a cell such as C9."""
    return _index_of(reference.rstrip("0123456789"))
