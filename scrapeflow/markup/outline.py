"""A tree as flat lists, for the pattern matcher."""

from typing import Any, NamedTuple

TEXT = "#text"
"""The name of a text node."""


class Outline(NamedTuple):
    """A node and its descendants, in the document's order."""

    nodes: list[Any]
    """Elements and, if asked for, text as strings."""
    names: list[str]
    parents: list[int]
