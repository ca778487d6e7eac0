"""To BeautifulSoup and back, for readers that repair the tree.

Neither way goes through text. Parsing again would be slow, and would undo repairs that HTML forbids, such as
a <div> around rows. Only what a repair has changed is written back, so the rest keeps its line numbers.
"""

from collections.abc import Callable
from operator import is_
from typing import Any, NamedTuple

import bs4
from turbohtml import Comment, Doctype, Document, DocumentFragment, Element, Text

from scrapeflow.core.errors import BadValue


class _Original(NamedTuple):
    """What a tag was made from, and what it held before the repair."""

    tag: bs4.Tag
    element: Any
    attributes: dict[str, Any]
    contents: list[Any]


def repair(document: Document, fix: Callable[[bs4.BeautifulSoup], object]) -> Document:
    soup = bs4.BeautifulSoup("", "html5lib", multi_valued_attributes=None)
    originals = _fill(soup, document)
    returned = fix(soup)
    if returned is not None and returned is not soup:
        raise BadValue("fix_dom must edit the soup in place, not return another", "bad_input")
    top = soup.find("html", recursive=False) or soup.new_tag("html")
    for stray in top.find_previous_siblings(True):
        (top.body or top).insert(0, stray)
    (top.body or top).extend([stray for stray in soup.find_all(True, recursive=False) if stray is not top])
    _write_back(top, document.root, originals)
    return document


def _fill(soup: bs4.BeautifulSoup, document: Document) -> dict[int, _Original]:
    """By the id of each tag, since tags compare by their content."""
    soup.reset()
    builder, made = soup.builder, []
    last: Any = None
    string: Any
    # Each entry is an open tag, the class of its strings, and the nodes that it has yet to get.
    opened: list[Any] = [(soup, bs4.element.NavigableString, iter(document))]
    while opened:
        parent, string_class, nodes = opened[-1]
        for node in nodes:
            kind = type(node)
            if kind is Element:
                last = bs4.Tag(soup, builder, node.tag, parent=parent, previous=last)
                parent.contents.append(last)
                attributes = {name: node.attr(name) or "" for name in node.attrs}
                last.attrs.update(attributes)
                if "class" in attributes:
                    # BeautifulSoup's users expect a list here; other attributes keep their spelling.
                    attributes["class"] = attributes["class"].split()
                    last.attrs["class"] = bs4.element.AttributeValueList(attributes["class"])
                made.append((last, node, attributes))
                own_class = builder.string_containers.get(last.name, bs4.element.NavigableString)
                opened.append((last, own_class, iter(_holder(node))))
                break
            if kind is Doctype:
                string = bs4.Doctype.for_name_and_ids(node.name, node.public_id, node.system_id)
            else:
                string = (string_class if kind is Text else bs4.Comment)(node.data)
            string.setup(parent, last)
            parent.contents.append(last := string)
        else:
            opened.pop()
    return {id(tag): _Original(tag, node, attributes, tag.contents[:]) for tag, node, attributes in made}


def _holder(element: Any) -> Any:
    """What an element's children are in."""
    is_template = element.tag == "template" and len(element) and type(element[0]) is DocumentFragment
    return element[0] if is_template else element


def _write_back(top: bs4.Tag, root: Any, originals: dict[int, _Original]) -> None:
    """From the top down, so that no element is put inside one that it still holds."""
    pending = [(top, root)]
    while pending:
        tag, element = pending.pop()
        original = originals.get(id(tag))
        if tag.name != element.tag and original:
            element.replace_with(element := Element(tag.name))
            original = None
        if not original or tag.attrs != original.attributes:
            _set_attributes(element, tag.attrs, original.attributes if original else {})
        contents = tag.contents
        if (
            original
            and len(contents) == len(original.contents)
            and all(map(is_, contents, original.contents))
        ):
            pending += [(child, originals[id(child)].element) for child in contents if type(child) is bs4.Tag]
            continue
        holder = _holder(element)
        for node in list(holder):
            node.extract()
        for child in contents:
            if isinstance(child, bs4.Tag):
                node = originals[id(child)].element if id(child) in originals else Element(child.name)
                holder.append(node)
                pending.append((child, node))
            elif not isinstance(child, bs4.Doctype):
                holder.append((Comment if isinstance(child, bs4.Comment) else Text)(str(child)))
    root.normalize()


def _set_attributes(element: Element, wanted: dict[str, Any], before: dict[str, Any]) -> None:
    for name in before.keys() - wanted.keys():
        del element.attrs[name]
    for name, value in wanted.items():
        if name not in before or value != before[name]:
            text = " ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
            element.attrs[str(name)] = text
