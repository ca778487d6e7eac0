"""A page as a flat list of its paragraphs, and the boxes that hold ranges of them."""

from typing import Any

from turbohtml import Element, Text

from scrapeflow.markup.article.roles import Role, role_of
from scrapeflow.markup.inner_text import BLOCKS, NEVER_SHOWN, PREFORMATTED

_NO_CONTENT = NEVER_SHOWN | {"svg", "select", "nav", "dialog", "object", "input"}
_HIDDEN = (
    "[hidden],.sr-only,.visually-hidden,.screen-reader-text,[style]:is([style*='display:none' i],"
    "[style*='display: none' i],[style*='visibility:hidden' i],[style*='visibility: hidden' i])"
)
# A reader opens these with a click.
_FOLDED = (
    "[role=tabpanel],[role=region],[hidden=until-found],[class*=accordion],[class*=collaps],[class*=expand]"
)
_CONTROLS = "button:not([aria-expanded],h2 *,h3 *,h4 *)"
_LINE_BREAK, _CELL_GAP = "\ufdd0", "\ufdd1"


class TextBox:
    """A block element. It holds the paragraphs from `start` up to `end`."""

    __slots__ = ("element", "end", "parent", "role", "start", "tag")

    def __init__(self, element: Any, tag: str, role: Role, parent: "TextBox | None", start: int) -> None:
        self.element = element
        self.tag = tag
        self.role = role
        self.parent = parent
        self.start = self.end = start

    def holds(self, other: "TextBox") -> bool:
        return self.start <= other.start and other.end <= self.end

    def is_like(self, other: "TextBox") -> bool:
        """Whether it is another box that the same part of a template made."""
        classes = self.element.attr("class")
        return (
            bool(classes)
            and other is not self
            and (other.tag, other.element.attr("class")) == (self.tag, classes)
        )


class Paragraph:
    """A run of inline content, such as a heading, a list item or a table's row.

    Sizes are in bytes of UTF-8, by which a sentence is about as long in Japanese as in English.
    """

    __slots__ = ("box", "link_size", "nodes", "size", "text")

    def __init__(self, box: TextBox, text: str, link_size: int, nodes: list[Text]) -> None:
        self.box = box
        self.text = text
        self.size = size = len(text.encode())
        self.link_size = link_size if link_size < size else size
        self.nodes = nodes


class PageLayout:
    def __init__(
        self, root: Any, headline: Any, *, with_hidden: bool = False, links_are_text: bool = False
    ) -> None:
        self.paragraphs: list[Paragraph] = []
        self.boxes = [TextBox(root, root.tag if type(root) is Element else "", Role.NONE, None, 0)]
        """In the page's order, so each comes before those inside it."""
        self.skipped_tags = _NO_CONTENT - {"noscript"} if with_hidden else _NO_CONTENT
        self.skipped = set(root.select(_CONTROLS))
        if not with_hidden:
            self.skipped.update(element for element in root.select(_HIDDEN) if not element.matches(_FOLDED))
        # Whatever its name, a box around the headline or the <main> is part of the way to the content.
        anchors = [anchor for anchor in (headline, root.select_one("main")) if anchor is not None]
        self._around_content = {outer for anchor in anchors for outer in (anchor, *anchor.ancestors)}
        self._link_tag = None if links_are_text else "a"
        self._pieces: list[str] = []
        self._nodes: list[Text] = []
        self._link_size = 0
        self._walk(root, self.boxes[0], False)
        self._close(self.boxes[0])

    def _walk(self, parent: Any, box: TextBox, in_link: bool) -> None:
        # The parser nests no deeper than 512, so one call for each level is safe.
        pieces, skipped, skipped_tags = self._pieces, self.skipped, self.skipped_tags
        for node in parent:
            if type(node) is Text:
                data = node.data
                if not data.isspace():
                    pieces.append(data)
                    self._nodes.append(node)
                    if in_link:
                        self._link_size += len(data.strip().encode())
                elif pieces:
                    pieces.append(data)
            elif type(node) is Element:
                tag = node.tag
                if tag in skipped_tags or node in skipped:
                    continue
                # A cell or a custom element is a box where it is used for layout.
                is_block = tag in BLOCKS or (
                    (tag == "td" or "-" in tag) and node.select_one("p,div,table") is not None
                )
                if is_block and box.tag not in PREFORMATTED:
                    if inner := self._open(node, tag, box):
                        self._walk(node, inner, in_link)
                        self._close(inner)
                elif tag == "br":
                    pieces.append(_LINE_BREAK)
                else:
                    if len(node):
                        self._walk(node, box, in_link or tag == self._link_tag)
                    if tag in ("td", "th"):
                        pieces.append(_CELL_GAP)
                    elif is_block and pieces and not pieces[-1].endswith(("\n", _LINE_BREAK)):
                        pieces.append(_LINE_BREAK)

    def _open(self, element: Element, tag: str, parent: TextBox) -> TextBox | None:
        if self._pieces:
            self._end_paragraph(parent)
        if not len(element):
            return None
        role = role_of(element)
        if role and role is not Role.CONTENT and element in self._around_content:
            role = Role.NONE
        if role is Role.NOTICE:
            self.skipped.add(element)
            return None
        box = TextBox(element, tag, role, parent, len(self.paragraphs))
        self.boxes.append(box)
        return box

    def _close(self, box: TextBox) -> None:
        if self._pieces:
            self._end_paragraph(box)
        box.end = len(self.paragraphs)

    def _end_paragraph(self, box: TextBox) -> None:
        if self._nodes:
            text = "".join(self._pieces)
            if box.tag in PREFORMATTED:
                text = text.replace(_LINE_BREAK, "\n").replace(_CELL_GAP, "\t").strip("\n")
            else:
                text = " ".join(text.split())
                if _CELL_GAP in text or _LINE_BREAK in text:
                    for mark, space in ((_CELL_GAP, "\t"), (_LINE_BREAK, "\n")):
                        text = space.join(part.strip(" ") for part in text.split(mark)).strip("\n")
            self.paragraphs.append(Paragraph(box, text.rstrip(), self._link_size, self._nodes))
            self._nodes = []
        self._pieces.clear()
        self._link_size = 0
