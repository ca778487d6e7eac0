"""The elements that a page shows, each with measures of what it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from scrapeflow.learn.paths.names import words_of
from scrapeflow.markup.dom import Element, is_element, is_text_node

_UNSEEN = frozenset(
    "script style template noscript head iframe svg select textarea datalist dialog br hr wbr input meta "
    "link source".split()
)
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
EMPHASIS = frozenset("b strong em i u mark sub sup".split())
_ASIDE_TAGS = frozenset(("nav", "aside", "footer", "header"))
_ASIDE_ROLES = frozenset("navigation complementary contentinfo banner menu menubar dialog".split())
_ASIDE_NAMES = frozenset(
    "nav navbar navigation menu dropdown footer sidebar modal related slides slider".split()
)


@dataclass(eq=False, slots=True)
class Box:
    element: Element
    tag: str
    classes: frozenset[str]
    """With their numbers left out, since those tell one record from another."""
    parent: "Box | None"
    order: int
    """Its place among its parent's children."""
    children: list["Box"] = field(default_factory=list)
    blanks: list["Box"] = field(default_factory=list)
    """Children that show no text, though an attribute may hold a value, as for a rating's stars."""
    own_text: str = ""
    """What stands directly in it, outside its children."""
    size: int = 0
    """Of all its text, in bytes, which weighs ideographs about as their words."""
    link_size: int = 0
    build: set[str] = field(default_factory=set)
    """The tags and classes of its own element and of those inside."""

    def walk(self) -> Iterator["Box"]:
        stack = [self]
        while stack:
            yield (box := stack.pop())
            stack += reversed(box.children)

    def lineage(self) -> Iterator["Box"]:
        """This box and those around it."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    @property
    def text(self) -> str:
        return " ".join(self.element.text.split())

    @property
    def texts(self) -> list[str]:
        """The separate texts in it."""
        return [box.own_text for box in self.walk() if box.own_text]

    @property
    def is_aside(self) -> bool:
        """Whether its markup says that it is a menu, a footer or the like."""
        return (
            self.tag in _ASIDE_TAGS
            or self.element.attr("role") in _ASIDE_ROLES
            or any(
                not _ASIDE_NAMES.isdisjoint(words_of(name))
                for name in (*self.classes, self.element.attr("id") or "")
            )
        )


@lru_cache(4096)
def _classes(attribute: str) -> frozenset[str]:
    return frozenset(re.sub(r"\d+(?![^\W_])", "", name) for name in attribute.split())


def boxes_of(element: Element, parent: Box | None = None) -> Box:
    # The parser nests no deeper than 512, so recursion is safe.
    box = Box(
        element,
        element.tag,
        _classes(element.attr("class") or ""),
        parent,
        len(parent.children) if parent else 0,
    )
    texts = []
    for node in element:
        if is_text_node(node):
            texts += node.data.split()
        elif is_element(node) and _is_shown(node):
            child = boxes_of(node, box)
            if child.size or child.children or child.tag in ("img", "a", "td"):
                box.children.append(child)
                box.size += child.size
                box.link_size += child.link_size
                if child.tag not in EMPHASIS or child.classes or child.children:
                    box.build |= child.build
                    box.build.add(f"{box.tag}>{child.tag}")
            elif child.classes and box.tag not in ("a", "button"):
                box.blanks.append(child)
    box.own_text = " ".join(texts)
    box.size += len(box.own_text.encode(errors="replace"))
    box.link_size = box.size if box.tag == "a" else box.link_size
    box.build.add(box.tag)
    if box.classes:
        box.build.add(f"{box.tag}.{min(box.classes)}")
    return box


def _is_shown(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return False
    style = element.attr("style")
    return element.attr("hidden") is None and not (style and _HIDING_STYLE.search(style))
