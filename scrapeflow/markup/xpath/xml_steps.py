"""Paths such as `a/b/@c`, run on a column of elements several times as fast as XPath runs them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from lxml import etree

from scrapeflow.core.columns import regroup
from scrapeflow.markup.xml.tree import attribute_values

ColumnSearch = Callable[[Sequence[Any]], list[list[Any]]]
Axis = Callable[[Sequence[Any], str], list[list[Any]]]

_FEW = 16
_NAME = r"[^\W\d][\w.-]*(?::[^\W\d][\w.-]*)?"
_Element: Any = etree._Element
_prefix_of = attrgetter("prefix")


def compile_steps(expression: str, namespaces: Mapping[str, str]) -> ColumnSearch | None:
    """None if the expression is more than child steps, with an attribute at the end or not."""
    if found := re.fullmatch(rf"(?:\.//|descendant::)({_NAME})", expression):
        return _elements(found[1], namespaces, _descendants)
    if found := re.fullmatch(rf"(?://|/descendant::)({_NAME})", expression):
        return _elements(found[1], namespaces, _anywhere)
    if not re.fullmatch(rf"(?:\./)?(?:{_NAME}/)*@?{_NAME}", expression):
        return None
    steps = [
        _attributes(name[1:], namespaces) if name[0] == "@" else _elements(name, namespaces, _children)
        for name in expression.removeprefix("./").split("/")
    ]
    return partial(_follow, steps)


def _follow(steps: list[ColumnSearch], items: Sequence[Any]) -> list[list[Any]]:
    matches = steps[0](items)
    if len(steps) == 1:
        return matches
    counts = list(map(len, matches))
    further = _follow(steps[1:], list(chain.from_iterable(matches)))
    if counts.count(1) == len(counts):
        return further
    return [list(chain.from_iterable(group)) for group in regroup(further, counts)]


def _children(items: Sequence[Any], tag: str) -> list[list[Any]]:
    holder = items[0].getparent() if len(items) > _FEW else None
    if holder is None or list(map(_Element.getparent, items)).count(holder) < len(items):
        return list(map(list, map(_Element.iterchildren, items, repeat(tag))))
    # Starting a search costs more than running it, so records that are siblings share one.
    found = list(holder.iterdescendants(tag))
    parents = list(map(_Element.getparent, found))
    if parents == items:
        return [[child] for child in found]
    groups: dict[Any, list[Any]] = {item: [] for item in items}
    for parent, child in zip(parents, found, strict=True):
        if parent in groups:
            groups[parent].append(child)
    return list(map(groups.__getitem__, items))


def _descendants(items: Sequence[Any], tag: str) -> list[list[Any]]:
    return list(map(list, map(_Element.iterdescendants, items, repeat(tag))))


def _anywhere(items: Sequence[Any], tag: str) -> list[list[Any]]:
    return [list(item.getroottree().iter(tag)) for item in items]


def _elements(written: str, namespaces: Mapping[str, str], axis: Axis) -> ColumnSearch:
    prefix, _, name = written.rpartition(":")
    tag = f"{{{namespaces.get(prefix, '*')}}}{name}"

    def step(items: Sequence[Any]) -> list[list[Any]]:
        matches = axis(items, tag)
        if prefix in namespaces or (not prefix and max(map(len, matches), default=0) < 2):
            return matches
        if set(map(_prefix_of, chain.from_iterable(matches))) <= {prefix or None}:
            return matches
        if prefix:
            return [[match for match in found if match.prefix == prefix] for found in matches]
        return list(map(_prefer_unprefixed, matches))

    return step


def _prefer_unprefixed(found: list[Any]) -> list[Any]:
    """Beside RSS's own <link>, an <atom:link> is not what `link` means."""
    parents = {match.getparent() for match in found if match.prefix is None}
    return [match for match in found if match.prefix is None or match.getparent() not in parents]


def _attributes(written: str, namespaces: Mapping[str, str]) -> ColumnSearch:
    prefix, _, name = written.rpartition(":")
    key = f"{{{namespaces[prefix]}}}{name}" if prefix in namespaces else written

    def step(items: Sequence[Any]) -> list[list[Any]]:
        values = list(map(_Element.get, items, repeat(key))) if prefix in namespaces or not prefix else [None]
        if prefix in namespaces or None not in values:
            return [[] if value is None else [value] for value in values]
        return list(map(attribute_values, items, repeat(key)))

    return step
