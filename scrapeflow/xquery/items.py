"""The values of expressions that are neither nodes nor plain data: assignments and forms."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Items = list[Any]
"""A sequence. An item is a node, a scalar, a dict (a map), a list (an array) or a Form."""


class Assignment(NamedTuple):
    name: str | None
    """None for a value that is given to no variable."""
    value: Items


@dataclass(frozen=True)
class Form:
    """What `form(node, fields)` gives: a form to submit."""

    node: Any
    fields: tuple[tuple[str, Any], ...]
    """Names and values that replace the form's own, as `markup.forms.submit_form` takes them."""
