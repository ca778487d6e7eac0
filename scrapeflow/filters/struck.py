"""The `not_struck` filter."""

from typing import Any, TypeVar

from scrapeflow.core.filter import Filter
from scrapeflow.core.nodes import TREES
from scrapeflow.markup.dom import is_element

T = TypeVar("T")
STRUCK = "del, s, strike, [style*=line-through], .line-through"
# Shops repeat both prices of a reduced item in words for screen readers.
_STRUCK_AND_CAPTIONS = f"{STRUCK}, .screen-reader-text"


class NotStruck(Filter):
    """Drop HTML elements that are crossed out, as former prices are, and such parts of the others."""

    kind = "filter"
    copies_nodes = True

    def apply(self, values: list[T]) -> list[T]:
        standing = (own for own in values if not is_element(own) or own.closest(STRUCK) is None)
        return list(map(_without_struck_parts, standing))


def _without_struck_parts(value: Any) -> Any:
    if not is_element(value) or value.select_one(STRUCK) is None:
        return value
    return TREES[type(value)].without(value, lambda copy: copy.select(_STRUCK_AND_CAPTIONS))


FILTERS = {"not_struck": NotStruck}
