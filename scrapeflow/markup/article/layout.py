"""A page as a tree of boxes, whose leaves are its paragraphs."""

import re
from collections.abc import Sequence
from typing import Any

from turbohtml import Element, Text

from scrapeflow.markup.article.roles import CAPTION, MAIN, NEVER_CONTENT, NO_ROLE, role_of
from scrapeflow.markup.inner_text import BLOCKS, NEVER_SHOWN, PREFORMATTED

LABEL_SIZE = 45
"""A text of up to so many letters may be a label, and has no prose."""

_NO_CONTENT = NEVER_SHOWN | {"svg", "select", "nav", "dialog", "object", "input", "figcaption"}
_HIDDEN = (
    "[hidden],[class]:is(.sr-only,.visually-hidden,.screen-reader-text),[style]:is([style*='display:none' i],"
    "[style*='display: none' i],[style*='visibility:hidden' i],[style*='visibility: hidden' i])"
)
# A reader opens these with a click.
_FOLDED = (
    "[role=tabpanel],[role=region],[hidden=until-found],[class*=accordion],[class*=collaps],[class*=expand],"
    ":is(h2,h3,h4,dt,[aria-expanded],[aria-controls])+*"
)
_HEADING_BUTTONS = "[aria-expanded],h2 *,h3 *,h4 *"
_LINE_BREAK, _CELL_GAP = "\ufdd0", "\ufdd1"
_SHORTEST_SENTENCE = 10
_SENTENCE_ENDS = tuple(".!?。！？؟।۔።")
_CLOSING_MARKS = "\"'”’»«“)」』"
_HEADINGS = frozenset(("h2", "h3", "h4", "h5", "h6"))
_ITEMS = frozenset(("tr", "td", "li", "dt", "dd"))
_WIDE_RUN = re.compile("[\u3040-\ud7af][\u3040-\ud7af]*")
"""Written so, it is searched for more quickly than with a +."""


def size_of(text: str) -> int:
    """Its length in letters. A Chinese, Japanese or Korean character says about as much as three."""
    if text.isascii() or not _WIDE_RUN.search(text):
        return len(text)
    return len(text) + 2 * sum(map(len, _WIDE_RUN.findall(text)))


class Box:
    """The paragraphs from `start` up to `end`. Nested elements that hold the same ones are one box."""

    __slots__ = ("children", "element", "end", "innermost", "role", "start", "tags")

    def __init__(self, children: Sequence["Box"], start: int, end: int) -> None:
        self.children = children
        self.start = start
        self.end = end
        self.element: Any = None
        """The outermost; None for a paragraph that stands between blocks."""
        self.innermost: Any = None
        self.tags: tuple[str, ...] = ()
        self.role = NO_ROLE

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end


class Paragraph(Box):
    """A run of inline content, such as a heading, a list item or a table's row."""

    __slots__ = ("link_size", "nodes", "prose", "size", "text")

    def __init__(self, place: int, text: str, link_size: int, nodes: list[Text]) -> None:
        # This repeats Box.__init__, to save a call for each paragraph.
        self.children = self.tags = ()
        self.start, self.end = place, place + 1
        self.element = self.innermost = None
        self.role = NO_ROLE
        self.text = text
        self.nodes = nodes
        self.size = size = size_of(text)
        self.link_size = link_size if link_size < size else size
        prose = size - link_size - LABEL_SIZE
        self.prose = prose if prose > 0 else 0

    @property
    def is_sentence(self) -> bool:
        # Thai and Lao end a sentence with no mark.
        if "\u0e00" <= self.text[-1] <= "\u0eff":
            return self.size > LABEL_SIZE
        return self.size > _SHORTEST_SENTENCE and self.text.rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS)

    @property
    def is_data(self) -> bool:
        """Whether it is code, a table's row or a list's item, and no mere link."""
        is_item = bool(self.tags) and self.tags[-1] in _ITEMS
        return (is_item or "pre" in self.tags) and self.link_size < self.size / 2

    @property
    def is_heading(self) -> bool:
        return not _HEADINGS.isdisjoint(self.tags)


class PageLayout:
    def __init__(self, root: Any, headline: Any, *, with_hidden: bool = False) -> None:
        self.paragraphs: list[Paragraph] = []
        self.boxes: list[Box] = []
        """Those that are no paragraphs. Each comes after the boxes inside it."""
        self.headline: Box | None = None
        self.skipped_tags = _NO_CONTENT - {"noscript"} if with_hidden else _NO_CONTENT
        self.skipped: set[Element] = set()
        self._with_hidden = with_hidden
        self._headline = headline
        # Whatever its name, a box around the headline or the <main> is part of the way to the content.
        anchors = [anchor for anchor in (headline, root.select_one("main")) if anchor is not None]
        self._around_content = {outer for anchor in anchors for outer in (anchor, *anchor.ancestors)}
        self._pieces: list[str] = []
        self._nodes: list[Text] = []
        self._link_size = 0
        children: list[Box] = []
        tag = root.tag if type(root) is Element else "html"
        self.is_page, is_preformatted = tag in ("html", "body"), tag in PREFORMATTED
        self._walk(root, None if is_preformatted else children, False)
        self._end_paragraph(children, is_preformatted)
        self.top = Box(children, 0, len(self.paragraphs))
        self.top.innermost = root
        self.boxes.append(self.top)

    def _walk(self, parent: Any, boxes: list[Box] | None, in_link: bool) -> None:
        """Adds to `boxes`, which is None in preformatted text."""
        # The parser nests no deeper than 512, so one call for each level is safe, but two are not.
        pieces = self._pieces
        for node in parent:
            if type(node) is Text:
                data = node.data
                if not data.isspace():
                    pieces.append(data)
                    self._nodes.append(node)
                    if in_link:
                        self._link_size += size_of(data.strip())
                elif pieces:
                    pieces.append(data)
                continue
            if type(node) is not Element or (tag := node.tag) in self.skipped_tags:
                continue
            # A cell or a custom element is a box where it is used for layout.
            is_block = tag in BLOCKS or (
                (tag == "td" or "-" in tag) and node.select_one("p,div,table") is not None
            )
            if not self._with_hidden and node.matches(_HIDDEN) and not node.matches(_FOLDED):
                self.skipped.add(node)
            elif is_block and boxes is not None:
                if pieces:
                    self._end_paragraph(boxes, False)
                if not len(node):
                    continue
                role = role_of(node, tag)
                if role and role != MAIN and node in self._around_content:
                    role = NO_ROLE
                children: list[Box] = []
                if role != NEVER_CONTENT:
                    self._walk(node, None if tag in PREFORMATTED else children, in_link)
                    if pieces:
                        self._end_paragraph(children, tag in PREFORMATTED)
                if children:
                    boxes.append(self._box(children, node, tag, role))
                elif role > CAPTION:  # Such as a footer, or a row of icons.
                    self.skipped.add(node)
            elif tag == "br":
                pieces.append(_LINE_BREAK)
            elif tag == "button" and not node.matches(_HEADING_BUTTONS):
                self.skipped.add(node)
            else:
                if len(node):
                    self._walk(node, boxes, in_link or tag == "a")
                if tag in ("td", "th"):
                    pieces.append(_CELL_GAP)
                elif is_block and pieces and not pieces[-1].endswith(("\n", _LINE_BREAK)):
                    pieces.append(_LINE_BREAK)

    def _box(self, children: list[Box], element: Element, tag: str, role: int) -> Box:
        box = children[0]
        if len(children) > 1:
            box = Box(children, box.start, children[-1].end)
            box.innermost = element
            self.boxes.append(box)
        box.element = element
        box.tags += (tag,)
        if role > box.role:
            box.role = role
        if element == self._headline:
            self.headline = box
        return box

    def _end_paragraph(self, boxes: list[Box], is_preformatted: bool) -> None:
        if self._nodes:
            text = "".join(self._pieces)
            if is_preformatted:
                text = text.replace(_LINE_BREAK, "\n").replace(_CELL_GAP, "\t").strip("\n").rstrip()
            elif "  " in (text := text.strip()) or not text.isprintable():
                text = " ".join(text.split())
                if _CELL_GAP in text or _LINE_BREAK in text:
                    for mark, space in ((_CELL_GAP, "\t"), (_LINE_BREAK, "\n")):
                        text = space.join([part.strip(" ") for part in text.split(mark)])
                    text = text.lstrip("\n").rstrip()
            if text:
                paragraph = Paragraph(len(self.paragraphs), text, self._link_size, self._nodes)
                self.paragraphs.append(paragraph)
                boxes.append(paragraph)
            self._nodes = []
        self._pieces.clear()
        self._link_size = 0
