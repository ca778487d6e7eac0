"""Chooses the paragraphs that are a page's main content.

The measure throughout is prose: what a paragraph has outside links, beyond the length of a label. Boxes whose
role is not content are set aside. The container is the innermost box with most of the prose that is left. Of
its paragraphs, links, repeats and the labels at both ends are dropped. util/score_articles.py scores this.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

from scrapeflow.markup.article.layout import PageLayout, Paragraph, TextBox
from scrapeflow.markup.article.roles import Role

# In bytes.
_SHORTEST_SENTENCE = 10
_LABEL_SIZE = 50
_LITTLE_PROSE = 200
_MUCH_PROSE = 1000
_HALF_WEIGHT_DISTANCE = 5000
"""In choosing the container, prose counts half when this much other prose parts it from the headline."""

# Shares of the prose.
_CONTAINER_SHARE = 0.8
_MARKED_SHARE = 0.4
"""What a <main> or an <article> must have to be believed."""
_REST_SHARE = 0.1
"""If less is left without the boxes of some role, they are the content."""
_PREAMBLE_SHARE = 0.3
"""With more than this above it, a headline is not where the content starts."""

# Shares of the text that is in links.
_LINK_LIST_SHARE = 0.7
_LONE_LINK_SHARE = 0.9

_GROUP_SIZE = 3
"""A paragraph's group is the innermost box around it with so many paragraphs."""
_PARTS_OF_TEXT = frozenset("ul ol li dl dd blockquote table tbody tr".split())
_DATA_TAGS = frozenset("tr li pre dd dt".split())
_SENTENCE_ENDS = tuple(".!?。！？؟।።")
_CLOSING_MARKS = "\"'”’»«“)」』"


class _Sums:
    """The sum of a measure of paragraphs over any box."""

    def __init__(self, values: Iterable[float]) -> None:
        self.before = [0, *accumulate(values)]
        self.total = self.before[-1]

    def of(self, box: TextBox) -> float:
        return self.before[box.end] - self.before[box.start]


def _prose(paragraphs: list[Paragraph]) -> list[int]:
    return [max(0, paragraph.size - paragraph.link_size - _LABEL_SIZE) for paragraph in paragraphs]


def content_of(root: Any, headline: Any) -> "Content":
    content = Content(PageLayout(root, headline), headline)
    if content.prose >= _LITTLE_PROSE or (content.paragraphs and content.is_marked_as_article):
        return content
    # Some pages are hidden until a script has run, or have their content in <noscript>. That of a listing
    # is all in its links.
    for options in ({"with_hidden": True}, {"links_are_text": True}):
        other = Content(PageLayout(root, headline, **options), headline)
        if other.prose > _MUCH_PROSE:
            return other
    return content


class Content:
    def __init__(self, layout: PageLayout, headline: Any) -> None:
        self.layout = layout
        self._all = self.layout.paragraphs
        self._boxes = [box for box in self.layout.boxes if box.end > box.start]
        self._headline = next((box for box in self._boxes if box.element == headline), None)
        self._prose = _prose(self._all)
        self.roles = [Role.NONE] * len(self._all)
        """For each paragraph of the layout, the role for which it was set aside."""
        self._set_aside()
        self.container = self._find_container()
        kept = self._trimmed(list(self._candidates()))
        self.paragraphs = [self._all[at] for at in kept]
        self.prose = sum(self._prose[at] for at in kept)

    @property
    def is_marked_as_article(self) -> bool:
        """Whether it lies in an <article> together with the headline."""
        return any(
            box.tag == "article" and box.holds(self.container) and self._holds_headline(box)
            for box in self._boxes
        )

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)

    def _holds_headline(self, box: TextBox) -> bool:
        return self._headline is not None and box.holds(self._headline)

    def _set_aside(self) -> None:
        marked = [box for box in self._boxes if box.role]
        main = next((box for box in marked if box.role is Role.CONTENT), None)
        for role in (Role.COMMENT, Role.ASIDE, Role.CAPTION):
            prose = _Sums(self._prose)
            boxes = [box for box in marked if box.role is role]
            if role is not Role.COMMENT:
                # A box with most of the prose is a wrapper with a misleading name.
                most = max(prose.total / 2, _LITTLE_PROSE)
                boxes = [box for box in boxes if prose.of(box) <= most or box.tag == "aside"]
            # On a forum, the comments are all there is; so are the "menu-item"s in a restaurant's <main>.
            doubtful = [
                box
                for box in boxes
                if role is Role.COMMENT or (main and main.holds(box) and box.tag != "aside")
            ]
            rest = prose.total - sum(map(prose.of, _outermost(doubtful)))
            if rest < min(prose.total * _REST_SHARE, _LITTLE_PROSE / 2):
                boxes = sorted(set(boxes) - set(doubtful), key=lambda box: (box.start, -box.end))
            for box in _outermost(boxes):
                self._prose[box.start : box.end] = [0] * (box.end - box.start)
                self.roles[box.start : box.end] = [role] * (box.end - box.start)

    def _find_container(self) -> TextBox:
        before = _Sums(self._prose).before
        at_headline = before[self._headline.start] if self._headline else 0
        weight = _Sums(
            prose / (1 + abs(before[at] - at_headline) / _HALF_WEIGHT_DISTANCE)
            for at, prose in enumerate(self._prose)
        )
        outer, inside = self.layout.boxes[0], self._boxes
        marks: list[Callable[[TextBox], bool]] = [
            lambda box: box.role is Role.CONTENT,
            lambda box: box.tag == "article",
        ]
        for is_marked in marks:
            marked = max(filter(is_marked, inside), key=weight.of, default=None)
            if marked and weight.of(marked) >= _MARKED_SHARE * weight.of(outer):
                outer, inside = marked, list(filter(marked.holds, inside))
        least = _CONTAINER_SHARE * weight.of(outer)
        holders = [box for box in inside if box.end - box.start > 1 and weight.of(box) >= least > 0]
        container = next((box for box in reversed(holders) if box.tag not in _PARTS_OF_TEXT), outer)
        # One long post is not the whole thread, nor one long section the whole text.
        for box in reversed(holders):
            if box.parent and box.holds(container) and box is not outer and not self._holds_headline(box):
                if any(
                    weight.of(other) and box.is_like(other) for other in inside if other.parent is box.parent
                ):
                    return box.parent
        return container

    def _candidates(self) -> Iterator[int]:
        container, prose = self.container, _Sums(self._prose)
        start = container.start
        if self._headline and self._headline is not container and self._holds_headline(container):
            if prose.before[self._headline.start] - prose.before[start] <= _PREAMBLE_SHARE * prose.of(
                container
            ):
                start = self._headline.end
        sizes = _Sums(paragraph.size for paragraph in self._all)
        links = _Sums(paragraph.link_size for paragraph in self._all)
        seen = set()
        for at in range(start, container.end):
            paragraph = self._all[at]
            group = box = paragraph.box
            if self.roles[at] or box is self._headline:
                continue
            if not self._prose[at]:
                while group.end - group.start < _GROUP_SIZE and group is not container and group.parent:
                    group = group.parent
                is_lone_link = paragraph.link_size > _LONE_LINK_SHARE * paragraph.size and box.tag in (
                    "p",
                    "div",
                )
                if is_lone_link or links.of(group) > _LINK_LIST_SHARE * sizes.of(group):
                    continue
            elif box.tag not in _DATA_TAGS:
                # Pages repeat a box for each size of screen.
                if paragraph.text in seen:
                    continue
                seen.add(paragraph.text)
            yield at

    def _trimmed(self, candidates: list[int]) -> list[int]:
        """Without the labels at both ends. With no prose, only an <article> or a given element counts."""
        is_page = self.layout.boxes[0].tag in ("", "html", "body")
        if is_page and self.container.tag != "article" and not any(self._prose[at] for at in candidates):
            return []
        solid = [place for place, at in enumerate(candidates) if not self._is_label(at)]
        if not solid:
            return []
        first = solid[0]
        # A heading belongs to the text below it.
        if first and self._all[candidates[first - 1]].box.tag in ("h2", "h3", "h4"):
            first -= 1
        return candidates[first : solid[-1] + 1]

    def _is_label(self, at: int) -> bool:
        paragraph = self._all[at]
        is_sentence = paragraph.size > _SHORTEST_SENTENCE and paragraph.text.rstrip(_CLOSING_MARKS).endswith(
            _SENTENCE_ENDS
        )
        is_linked = paragraph.link_size > paragraph.size / 2
        return not self._prose[at] and (is_linked or not (is_sentence or paragraph.box.tag in _DATA_TAGS))


def _outermost(boxes: list[TextBox]) -> Iterator[TextBox]:
    end = 0
    for box in boxes:
        if box.start >= end:
            end = box.end
            yield box
