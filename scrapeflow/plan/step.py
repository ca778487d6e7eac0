"""One filter applied to a whole column, by the rule of its kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from types import NoneType
from typing import Any, Literal

from scrapeflow.core.columns import (
    Faults,
    as_lists,
    is_compact,
    lift_faults,
    listed,
    map_column,
    none_is_false,
    place_at,
    regroup,
    spread,
    take,
    types_of,
    with_blanks,
    without_blanks,
)
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Filter, Kind
from scrapeflow.core.nodes import TREES, Node, plain
from scrapeflow.core.path import Path
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.plan.scope import Scope
from scrapeflow.values.text import to_text

Takes = Literal["anything", "plain", "text", "raw nodes", "nodes or text", "nodes"]
NEEDS_ELEMENT = "this filter takes an element, but gets text or a value; make the path end at an element"
_FEWEST_FOR_SHORTCUT = 5
"""On a shorter list, setting up a filter's shortcut costs more than it saves."""

_Pages = list[Page] | None
_OnLeaves = Callable[[Sequence[Any], set[type], _Pages, Faults], Sequence[Any]]


def _over_leaves(function: _OnLeaves, values: Sequence[Any], pages: _Pages, faults: Faults) -> Sequence[Any]:
    """Call `function` once, on all the values that are neither lists nor null, and keep every position."""
    types = types_of(values)
    if list not in types and NoneType not in types:
        return function(values, types, pages, faults) if types else []
    inner: Faults = {}
    if list in types:
        lists = values if len(types) == 1 else [v if type(v) is list else [v] for v in values]
        lengths = list(map(len, lists))
        items = list(chain.from_iterable(lists))
        results = _over_leaves(function, items, pages and spread(pages, lengths), inner)
        if inner:
            lift_faults(inner, spread(range(len(values)), lengths), faults)
        groups = regroup(listed(results), lengths)
        if lists is values:
            return groups
        return [group if type(v) is list else group[0] for v, group in zip(values, groups, strict=True)]
    present = [position for position, value in enumerate(values) if value is not None]
    results = _over_leaves(function, take(listed(values), present), pages and take(pages, present), inner)
    lift_faults(inner, present, faults)
    return place_at(present, results, len(values))


def _nodes_as_text(values: Any, types: set[type], *_: object) -> Sequence[Any]:
    if len(types) > 1:
        return values if types.isdisjoint(TREES) else list(map(plain, values))
    tree = TREES.get(type(values[0]))
    return tree.inner_texts(values) if tree else values


def plain_column(values: Sequence[Any]) -> Sequence[Any]:
    """The column with its nodes as their text."""
    return _over_leaves(_nodes_as_text, values, None, {})


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        raise BadValue("the filter takes text, and this is an object; make the path reach into it")
    return to_text(value)


@dataclass(frozen=True)
class Step:
    """A filter in its place in a chain. It gives the filter each value once, in the column's order."""

    name: str
    kind: Kind
    filter: Filter
    takes: Takes
    shape: Shape
    """The shape of the column that it gives."""
    compile_path: Callable[[str], Path]
    """For the queries of a user's filter on its Node."""
    trusted: bool
    """Its results are known to have the type that it declares."""

    def run(self, column: Sequence[Any], scope: Scope, faults: Faults) -> Sequence[Any]:
        if self.filter.keeps:
            # A path may have given the one value already, and not a list of it.
            types = types_of(column)
            if list not in types and not (self.filter.needs_match and NoneType in types):
                return column
        pages = scope.pages if self.filter.needs_page or self.takes == "nodes" else None
        own: Faults = {}
        if self.kind == "map":
            results = _over_leaves(self._map, column, pages, own)
        else:
            results = self._apply_to_rows(column, pages, own)
        if not self.trusted:
            results = self._checked(results, own)
        for position, fault in own.items():
            fault.filter = fault.filter or self.name
            faults.setdefault(position, fault)
        return results

    def _map(self, values: Sequence[Any], types: set[type], pages: _Pages, faults: Faults) -> Sequence[Any]:
        if types != {str} or self.takes == "raw nodes":
            values = self._convert(values, types, pages, faults)
        return self._apply(values, pages, faults)

    def _apply_to_rows(self, values: Sequence[Any], pages: _Pages, faults: Faults) -> Sequence[Any]:
        """For the kinds of filter that get a record's whole list, or its whole value."""
        if self.takes != "anything":
            values = _over_leaves(self._convert, values, pages, faults)
        if self.kind != "whole" and types_of(values) != {list}:
            values = as_lists(values)
        return self._apply(values, pages, faults)

    def _convert(self, values: Any, types: set[type], pages: _Pages, faults: Faults) -> Sequence[Any]:
        """Give the filter the kind of value that it declared."""
        converted: Sequence[Any] = values
        if self.takes in ("plain", "text"):
            if len(types) == 1 and (tree := TREES.get(next(iter(types)))):
                if self.filter.reads_numbers:
                    values = getattr(tree, "with_raised_digits", list)(values)
                return tree.inner_texts(values)
            converted = _nodes_as_text(values, types) if len(types) > 1 else values
            if self.takes == "text" and not types <= {str, *TREES}:
                return map_column(_as_text, faults, converted)
        elif self.takes == "nodes" and pages:
            return [
                Node(value, page, self.compile_path) if type(value) in TREES else value
                for value, page in zip(values, pages, strict=True)
            ]
        elif self.takes in ("raw nodes", "nodes or text"):
            if refused := types - TREES.keys() - ({str} if self.takes == "nodes or text" else set()):
                faults.update(
                    {p: BadValue(NEEDS_ELEMENT) for p, v in enumerate(values) if type(v) in refused}
                )
        return converted

    def _apply(self, values: Sequence[Any], pages: _Pages, faults: Faults) -> Sequence[Any]:
        is_worth_shortcut = len(values) >= _FEWEST_FOR_SHORTCUT or is_compact(values)
        if is_worth_shortcut and not faults and (results := self._shortcut(values)) is not None:
            return results
        if pages and self.filter.needs_page:
            results = map_column(self.filter.apply, faults, values, pages)
        else:
            results = map_column(self.filter.apply, faults, values)
        for position, fault in faults.items():
            if fault.value is None and fault.code != "no_match":
                fault.value = plain(values[position])
        return results

    def _shortcut(self, values: Sequence[Any]) -> Sequence[Any] | None:
        if type(self.filter).shortcut is Filter.shortcut:
            return None
        if self.kind != "map" or none_is_false(values) or types_of(values) != {str}:
            return self.filter.shortcut(values)
        # Empty cells are common, and should not cost the rest of their column its shortcut.
        try:
            blank = self.filter.apply("")
        except ValueError:
            return None
        filled = without_blanks(values)
        results = self.filter.shortcut(filled) if filled else []
        return None if results is None else with_blanks(results, values, blank)

    def _checked(self, results: Sequence[Any], faults: Faults) -> Sequence[Any]:
        """Writers rely on shapes, so a user's filter must give what its annotation says."""
        if self.kind == "filter":
            results = map_column(lambda kept: None if kept is None else list(kept), faults, results)
        return _over_leaves(self._check_leaves, results, None, faults)

    def _check_leaves(
        self, values: Sequence[Any], types: set[type], _: _Pages, faults: Faults
    ) -> Sequence[Any]:
        return values if types == {self.shape.type} else map_column(self._check_value, faults, values)

    def _check_value(self, value: Any) -> Any:
        declared = self.shape.type
        if type(value) is Node:
            return value.raw if declared in (RawNode, object) else value.text
        if declared in (float, Decimal) and type(value) is int:
            return declared(value)
        if declared is str and isinstance(value, str):
            return str.__str__(value)
        if declared not in (object, RawNode, type(value)):
            message = f"the filter is annotated to give {declared.__name__}, but gave {type(value).__name__}"
            raise BadValue(message, value=value)
        return value
