"""One filter applied to a whole column, by the rule of its kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, compress
from types import NoneType
from typing import Any, Literal

from scrapeflow.core.columns import (
    Faults,
    as_lists,
    is_compact,
    lift_faults,
    listed,
    map_column,
    place_at,
    regroup,
    spread,
    take,
    with_blanks,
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
_Pages = list[Page] | None
_OnLeaves = Callable[[list[Any], set[type], _Pages, Faults], list[Any]]


def _over_leaves(function: _OnLeaves, values: list[Any], pages: _Pages, faults: Faults) -> list[Any]:
    """Call `function` once, on all the values that are neither lists nor null, and keep every position."""
    types = set(map(type, values))
    inner: Faults = {}
    if list in types:
        lists = values if len(types) == 1 else [v if type(v) is list else [v] for v in values]
        lengths = list(map(len, lists))
        flat = _over_leaves(
            function, list(chain.from_iterable(lists)), pages and spread(pages, lengths), inner
        )
        if inner:
            lift_faults(inner, spread(range(len(values)), lengths), faults)
        groups = regroup(flat, lengths)
        if lists is values:
            return groups
        return [group if type(v) is list else group[0] for v, group in zip(values, groups, strict=True)]
    if NoneType in types:
        present = [position for position, value in enumerate(values) if value is not None]
        results = _over_leaves(function, take(values, present), pages and take(pages, present), inner)
        lift_faults(inner, present, faults)
        return place_at(present, results, len(values))
    return function(values, types, pages, faults) if values else []


def _nodes_as_text(values: list[Any], types: set[type], *_: object) -> list[Any]:
    if types.isdisjoint(TREES):
        return values
    return TREES[next(iter(types))].inner_texts(values) if len(types) == 1 else list(map(plain, values))


def plain_column(values: list[Any]) -> list[Any]:
    """The column with its nodes as their text."""
    return _over_leaves(_nodes_as_text, values, None, {})


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        raise BadValue("the filter takes text, and this is an object; make the path reach into it")
    return to_text(value)


@dataclass(frozen=True)
class Step:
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

    @property
    def keeps_one(self) -> bool:
        return self.trusted and self.name in ("one", "max_one", "first")

    @property
    def copies_nodes(self) -> bool:
        return (
            self.name in ("remove", "remove_attr")
            or self.filter.language is not None
            or self.filter.reads_numbers
        )

    def run(self, column: Sequence[Any], scope: Scope, faults: Faults) -> Sequence[Any]:
        if self.filter.spells and self.trusted and (spelled := self._shortcut(column := self._texts(column))):
            return spelled
        values = listed(column)
        pages = scope.pages if self.filter.needs_page or self.takes == "nodes" else None
        if self.keeps_one and ({list, NoneType} if self.name == "one" else {list}).isdisjoint(
            map(type, values)
        ):
            return values
        own: Faults = {}
        if self.kind == "map":
            results = _over_leaves(self._map, values, pages, own)
        else:
            if self.takes != "anything":
                values = _over_leaves(self._convert, values, pages, own)
            if self.kind != "whole" and set(map(type, values)) != {list}:
                values = as_lists(values)
            results = self._apply(values, pages, own)
        if not self.trusted:
            if self.kind == "filter":
                results = map_column(lambda kept: None if kept is None else list(kept), own, results)
            results = _over_leaves(self._check_results, results, None, own)
        for position, fault in own.items():
            fault.filter = fault.filter or self.name
            faults.setdefault(position, fault)
        return results

    def _texts(self, column: Sequence[Any]) -> Sequence[Any]:
        """A column of nothing but nodes as their text; any other as it is."""
        if type(column) is list and column and type(column[0]) in TREES:
            if len(types := set(map(type, column))) == 1:
                return _nodes_as_text(self.prepared(column), types)
        return column

    def _check_results(self, values: list[Any], types: set[type], _: _Pages, faults: Faults) -> list[Any]:
        """Writers rely on shapes, so a user's filter must give what its annotation says."""
        return values if types == {self.shape.type} else map_column(self._check_result, faults, values)

    def _check_result(self, value: Any) -> Any:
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

    def _map(self, values: list[Any], types: set[type], pages: _Pages, faults: Faults) -> list[Any]:
        return self._apply(self._convert(values, types, pages, faults), pages, faults)

    def prepared(self, values: list[Any]) -> list[Any]:
        """Values of one type, just before any nodes among them become text."""
        if self.filter.reads_numbers and (tree := TREES.get(type(values[0]))):
            return getattr(tree, "with_raised_digits", list)(values)
        return values

    def _convert(self, values: list[Any], types: set[type], pages: _Pages, faults: Faults) -> list[Any]:
        """Give the filter the kind of value that it declared."""
        if self.takes in ("plain", "text"):
            values = _nodes_as_text(self.prepared(values) if len(types) == 1 else values, types)
            if self.takes == "text" and not types <= {str, *TREES}:
                return map_column(_as_text, faults, values)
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
        return values

    def _apply(self, values: list[Any], pages: _Pages, faults: Faults) -> list[Any]:
        if not faults and (results := self._shortcut(values)) is not None:
            return listed(results)
        columns = (values, pages) if self.filter.needs_page and pages else (values,)
        results = map_column(self.filter.apply, faults, *columns)
        for position, fault in faults.items():
            if fault.value is None and fault.code != "no_match":
                fault.value = plain(values[position])
        return results

    def _shortcut(self, values: Any) -> Sequence[Any] | None:
        if not values or type(self.filter).shortcut is Filter.shortcut:
            return None
        results = self.filter.shortcut(values)
        if results is not None or self.kind != "map":
            return results
        if type(values[0]) is not str or "" not in listed(values):
            return None
        # Empty cells are common, and should not cost the rest of their column its shortcut.
        filled = list(compress(values, values))
        if not filled or set(map(type, values)) != {str} or (results := self.filter.shortcut(filled)) is None:
            return None
        try:
            blank = self.filter.apply("")
        except ValueError:
            return None
        if blank is None and is_compact(results):
            return with_blanks(results, values, None)
        rest = iter(results)
        return [next(rest) if value else blank for value in values]
