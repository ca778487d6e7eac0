"""The items that microdata and RDFa mark in a page, written as JSON-LD objects."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from turbohtml import Element

from scrapeflow.core.errors import BadValue
from scrapeflow.markup.inner_text import inner_text


@dataclass(frozen=True)
class _Syntax:
    """The attributes by which a syntax says each thing."""

    item: str
    type: str
    property: str
    ids: tuple[str, ...]
    relation: str | None = None
    """It names a property whose value is the element's link, or else the items inside it."""


_SYNTAXES = (
    _Syntax("itemscope", "itemtype", "itemprop", ("itemid",)),
    _Syntax("typeof", "typeof", "property", ("resource", "about"), "rel"),
)
_LINKS = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    "object": "data",
}
_VALUES = {"time": "datetime", "data": "value", "meter": "value", "input": "value"}
_PREFIX = re.compile(r"(?<!\S)(\S+:)\s+(\S+)")
_VOCABULARY = re.compile(r"(?i)^(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)")


def short_name(name: str) -> str:
    """A type or property without schema.org's address or prefix."""
    return _VOCABULARY.sub("", name)


def items_in(node: Any, absolute: Callable[[str], str]) -> list[dict[str, Any]]:
    """The items in and of a node that are no property of another one there. Every value is in a list."""
    items = []
    for syntax in _SYNTAXES:
        elements = node.select(f"[{syntax.item}]")
        if type(node) is Element and node.attr(syntax.item) is not None:
            elements = [node, *elements]
        reader = _ItemReader(syntax, node, absolute)
        read = {element: reader.item(element) for element in elements}
        items += [item for element, item in read.items() if element not in reader.nested]
    return items


class _ItemReader:
    def __init__(self, syntax: _Syntax, node: Any, absolute: Callable[[str], str]) -> None:
        self._syntax = syntax
        self._node = node
        self._absolute = absolute
        self._items: dict[Element, dict[str, Any] | None] = {}
        self._values: dict[Element, str] = {}
        self.nested: set[Element] = set()

    @cached_property
    def _by_id(self) -> dict[str, Element]:
        root = [self._node, *self._node.ancestors][-1]
        return {element.attr("id"): element for element in reversed(root.select("[id]"))}

    def item(self, element: Element) -> dict[str, Any]:
        if element not in self._items:
            self._items[element] = None
            self._items[element] = self._read(element)
        if (item := self._items[element]) is None:
            message = f"the microdata item on line {element.source_line} has a circular itemref"
            raise BadValue(message, "bad_payload")
        return item

    def _read(self, element: Element) -> dict[str, Any]:
        item: dict[str, Any] = {}
        if types := _names(element, self._syntax.type):
            item["@type"] = types
        if identifier := next(filter(None, map(element.attr, self._syntax.ids)), None):
            item["@id"] = [identifier]
        shared = [
            self._by_id[name] for name in (element.attr("itemref") or "").split() if name in self._by_id
        ]
        for holder in dict.fromkeys(self._properties([*element, *shared])):
            if holder == element:
                continue
            for name in _names(holder, self._syntax.property):
                item.setdefault(short_name(name), []).append(self._value(holder))
            for name in self._relations(holder):
                for value in self._related(holder):
                    item.setdefault(short_name(name), []).append(value)
        return item

    def _properties(self, nodes: Any) -> Iterator[Element]:
        for node in nodes:
            if type(node) is Element:
                if node.attr(self._syntax.property) or self._relations(node):
                    yield node
                if node.attr(self._syntax.item) is None:
                    yield from self._properties(node)

    def _relations(self, element: Element) -> list[str]:
        """On a link only names with a prefix count, since "nofollow" and "tag" are HTML's own."""
        if not (attribute := self._syntax.relation) or not element.attr(attribute):
            return []
        return [name for name in _names(element, attribute) if ":" in name or not _link_of(element)]

    def _related(self, element: Element) -> Iterator[Any]:
        if element.attr(self._syntax.item) is not None:
            yield self._value(element)
        elif link := _link_of(element):
            yield self._absolute(link)
        else:
            yield from map(self._value, self._unnamed_items(element))

    def _unnamed_items(self, parent: Element) -> Iterator[Element]:
        for node in parent:
            if type(node) is Element and not node.attr(self._syntax.property) and not self._relations(node):
                yield from self._unnamed_items(node) if node.attr(self._syntax.item) is None else [node]

    def _value(self, holder: Element) -> Any:
        if holder.attr(self._syntax.item) is not None:
            self.nested.add(holder)
            return self.item(holder)
        if holder not in self._values:
            self._values[holder] = self._text(holder).strip()
        return self._values[holder]

    def _text(self, holder: Element) -> str:
        # The standard has `content` on <meta> alone; schema.org's examples put it on any element.
        for attribute in ("content", _VALUES.get(holder.tag)):
            if attribute and (value := holder.attr(attribute)) is not None:
                return value
        link = None if self._relations(holder) else _link_of(holder)
        return self._absolute(link) if link else inner_text(holder)


def _link_of(element: Element) -> str | None:
    return element.attr("resource") or element.attr(_LINKS.get(element.tag, "resource"))


def _names(element: Element, attribute: str) -> list[str]:
    """The types or properties that an attribute lists, with the prefixes that RDFa declares written out."""
    names = (element.attr(attribute) or "").split()
    declaring = element.closest("[prefix]")
    while declaring is not None:
        for prefix, address in _PREFIX.findall(declaring.attr("prefix") or ""):
            names = [address + name[len(prefix) :] if name.startswith(prefix) else name for name in names]
        declaring = declaring.parent.closest("[prefix]") if declaring.parent else None
    return names
