"""The elements that a page shows, each with measures of what it holds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice

from scrapeflow.filters.struck import STRUCK
from scrapeflow.learn.discover.typed_values import is_date
from scrapeflow.learn.paths.names import classes_in, name_cost, without_hash, words_of
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.markup.dom import Element, is_element, is_text_node

_UNSEEN = frozenset(
    "script style template head iframe svg select textarea datalist dialog br hr wbr input meta "
    "link source".split()
)
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_LONGEST_NOTICE = 500
_STRIKING_CLASS = re.compile("(?i)line-?through|strike")
_FOR_SCREEN_READERS = re.compile("(?i)sr-only|screen-?reader|visually-?hidden")
EMPHASIS = frozenset("b strong em i u mark sub sup".split())
_ASIDE_TAGS = frozenset(("nav", "aside", "footer", "header"))
_ASIDE_ROLES = frozenset(
    "navigation complementary contentinfo banner menu menubar dialog alertdialog".split()
)
_ASIDE_NAME = re.compile(
    r"(?:sub|top|main|side)?nav(?:bar|igat\w+)?|\w*menu|dropdown|flyout|footer|masthead|sidebar|facets?|"
    r"refinements?|modal|consent|related|popular|slides|slider"
)


@dataclass(eq=False)
class ElementBox:
    element: Element
    tag: str
    classes: frozenset[str]
    """Without their hashes, and without their numbers, which tell one record from another."""
    parent: "ElementBox | None"
    order: int
    """Its place among its parent's children."""
    children: list["ElementBox"] = field(default_factory=list)
    blanks: list["ElementBox"] = field(default_factory=list)
    """Children that show no text, though an attribute may hold a value, as for a rating's stars."""
    own_text: str = ""
    """What stands directly in it, outside its children."""
    size: int = 0
    """Of all its text, in bytes, which weighs ideographs about as their words."""
    link_size: int = 0
    build: set[str] = field(default_factory=set)
    """The tags and classes of its own element and of those inside."""
    is_former: bool = False
    """It is known to be a former price, though its markup doesn't say so."""

    def walk(self) -> Iterator["ElementBox"]:
        stack = [self]
        while stack:
            yield (box := stack.pop())
            stack += reversed(box.children)

    def lineage(self) -> Iterator["ElementBox"]:
        """This box and those around it."""
        box: ElementBox | None = self
        while box:
            yield box
            box = box.parent

    def is_within(self, *words: str) -> bool:
        """Whether it or a box closely around it has one of these in its class or id."""
        near = (box for box in islice(self.lineage(), 4) if box.parent)
        names = (name.lower() for box in near for name in (*box.classes, box.element.attr("id") or ""))
        return any(word in name for name in names for word in words)

    @cached_property
    def text(self) -> str:
        return " ".join(self.element.text.split())

    @cached_property
    def texts(self) -> list[str]:
        """The separate texts in it."""
        return [box.own_text for box in self.walk() if box.own_text]

    @property
    def is_struck(self) -> bool:
        """Whether it is crossed out, as a former price is."""
        return self.is_former or self._has_striking_markup

    @cached_property
    def _has_striking_markup(self) -> bool:
        return self.element.closest(STRUCK) == self.element or any(map(_STRIKING_CLASS.search, self.classes))

    @cached_property
    def taxonomy(self) -> str:
        """`tag` or `category`, for a link to the page of one."""
        found = re.search(r"/(?:(tag)s?|categor(?:y|ies))/.", self.element.attr("href") or "")
        return "" if found is None else found[1] or "category"

    @cached_property
    def purpose(self) -> str:
        """What its markup says that it is, besides its classes."""
        return re.sub(r"\d", "", self.element.attr("data-testid") or "") or self.taxonomy

    @cached_property
    def has_date_in_title(self) -> bool:
        """As "3 days ago" has, for when the pointer rests on it."""
        return self.tag != "a" and is_date(self.element.attr("title") or "")

    @property
    def is_for_screen_readers(self) -> bool:
        return any(map(_FOR_SCREEN_READERS.search, self.classes))

    @property
    def is_button(self) -> bool:
        is_named = any(not {"btn", "button"}.isdisjoint(words_of(name)) for name in self.classes)
        return is_named or self.tag in ("button", "label", "form") or self.element.attr("role") == "button"

    @property
    def is_aside(self) -> bool:
        """Whether its markup says that it is a menu, a footer or the like."""
        if self.tag in _ASIDE_TAGS or self.element.attr("role") in _ASIDE_ROLES:
            return True
        names = {*self.classes, self.element.attr("id") or ""}
        if not any(_ASIDE_NAME.fullmatch(word) for name in names for word in words_of(name)):
            return False
        # A wrapper of the content may be named for what stands beside it, as `with-sidebar` is.
        return names.isdisjoint(("main", "content")) and self.element.select_one("h1") is None


@lru_cache(4096)
def _classes(attribute: str) -> frozenset[str]:
    return frozenset(
        without_hash(name) or re.sub(r"\d+(?![^\W_])", "", name) for name in classes_in(attribute)
    )


@lru_cache(4096)
def main_class(classes: frozenset[str]) -> str:
    """The one that like elements most likely share: `post`, and not `first` or `category-travel`."""
    return min(sorted(classes), key=lambda name: (name_cost(name), len(name)), default="")


def places_among(
    siblings: list[ElementBox], kind_of: Callable[[ElementBox], object]
) -> dict[ElementBox, object]:
    """Each one's kind, its rank among those of that kind, and their number."""
    kinds: dict[object, list[ElementBox]] = {}
    for box in siblings:
        kinds.setdefault(kind_of(box), []).append(box)
    return {box: (kind, rank, len(own)) for kind, own in kinds.items() for rank, box in enumerate(own)}


def boxes_of(element: Element, parent: ElementBox | None = None) -> ElementBox:
    # The parser nests no deeper than 512, so recursion is safe.
    box = ElementBox(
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
                    box.build.add(f"{_unranked(box.tag)}>{_unranked(child.tag)}")
            elif child.classes and box.tag not in ("a", "button"):
                box.blanks.append(child)
    box.own_text = " ".join(texts)
    box.size += len(box.own_text.encode(errors="replace"))
    box.link_size = box.size if box.tag == "a" else box.link_size
    box.build.add(_unranked(box.tag))
    if box.classes:
        box.build.add(f"{box.tag}.{main_class(box.classes)}")
    return box


def _unranked(tag: str) -> str:
    """A leading record may have a heading of a higher rank."""
    return "h" if tag in HEADINGS else tag


def hiding_test(element: Element) -> str | None:
    """A CSS test for the attribute that hides it, if one does."""
    if found := _HIDING_STYLE.search(element.attr("style") or ""):
        return f"[style*='{found[0]}']"
    # React streams the parts of a page in hidden elements, which its script then moves into place.
    is_hidden = element.attr("hidden") is not None and not (element.attr("id") or "").startswith("S:")
    return "[hidden]" if is_hidden else None


def _is_shown(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return False
    if element.tag == "noscript":
        # Forums put their whole content there; a shorter one has a spare picture or asks for scripts.
        return len(element.text.strip()) > _LONGEST_NOTICE
    return not hiding_test(element)
