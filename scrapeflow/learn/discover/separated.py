"""Listings whose records have no element of their own, and are set apart by <hr> or <br>."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from scrapeflow.core.document import Page
from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.fields import link_filter
from scrapeflow.learn.discover.labels import opening_label
from scrapeflow.learn.discover.listings import Listing, by_place, fullness
from scrapeflow.learn.discover.naming import name_by_kind
from scrapeflow.learn.field_names import free_name, snake_case
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import ListingScore
from scrapeflow.markup.dom import Element, is_element, is_text_node

_RULE = "\0"
# A rule, an empty line and a line's end: a pattern for each in a text of `_text_of`, and one for its markup.
_SEPARATORS = {_RULE: r"<hr\b[^>]*>", r"\n\s*\n": r"(<br\b[^>]*>(\s|&nbsp;)*){2,}", r"\n": r"<br\b[^>]*>"}
_HAS_TEXT = {"matches": r"(^|>)(\s|&nbsp;)*(?!&nbsp;)[^<\s]"}
_BLOCKS = HEADINGS | frozenset("center div form nav p table ul".split())
_DELIMITERS = (" | ", " · ", " • ", " — ", " – ", " - ", " / ", "; ", ", ", "，", "、")
_LEAST_RECORDS = 3
_LONGEST_LINE = 200
_MOST_LINES = 10
_USUAL_SHARE = 0.75


class _Piece(NamedTuple):
    """What stands between two separators."""

    lines: list[str]
    elements: list[Element]

    @property
    def tags(self) -> set[str]:
        return {element.tag for element in self.elements}

    @property
    def form(self) -> tuple[int, ...]:
        return len(self.lines), *(delimiter in self.lines[0] for delimiter in _DELIMITERS)


@dataclass(eq=False)
class SeparatedListing(Listing):
    """Its one item of `records` is the element that holds them all."""

    filters: list[Any]
    """They make records of that element."""
    pieces: list[_Piece]

    @property
    def count(self) -> int:
        return len(self.pieces)

    @property
    def sample(self) -> str:
        return " ".join(self.pieces[self.count // 2].lines)

    def imports(self, page: Page) -> dict[str, list[Any]]:
        imports: dict[str, list[Any]] = {}
        for name, filters in _text_fields(self.pieces):
            imports[free_name(name, imports)] = [".", "first", "innerText", *filters, "trim"]
        links = [
            own for piece in self.pieces for own in piece.elements if own.tag == "a" and own.attr("href")
        ]
        if 2 * len(links) > self.count:
            imports[free_name("url", imports)] = ["css:a[href]", "first", link_filter(page, links)]
        return imports


def _text_fields(pieces: list[_Piece]) -> Iterator[tuple[str, list[Any]]]:
    """Names and filters. A line is known by its label, or by its place if the records have equally many."""
    counts = Counter(
        label for piece in pieces for label in dict.fromkeys(map(opening_label, piece.lines)) if label
    )
    labels = [label for label, count in counts.items() if count >= max(2, len(pieces) / 4)]
    plain = [[line for line in piece.lines if opening_label(line) not in labels] for piece in pieces]
    lines: list[Any] = [{"split": "\n"}, "not_empty"]
    lines += [{"excludes": f"^({'|'.join(map(re.escape, labels))})"}] * bool(labels)
    most = max(map(len, plain))
    fixed = most if all(len(own) == most for own in plain) else min(most, 1)
    for place in range(fixed):
        line = [*lines, {"nth": place} if place else "first"] if most > 1 or labels else []
        yield from _parts([own[place] for own in plain if own], line, is_first=not place)
    if fixed < most:
        yield "text", [*lines, {"slice": {"start": 1}}, {"join": "\n"}]
    for label in labels:
        yield snake_case(label), [{"regex": f"(?m)^{re.escape(label)}(.*)"}]


def _parts(texts: list[str], line: list[Any], *, is_first: bool) -> Iterator[tuple[str, list[Any]]]:
    """A line's fields. It is cut at a delimiter that every record has equally often."""
    for delimiter in _DELIMITERS:
        rows = [text.split(delimiter) for text in texts]
        if len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            for place, column in enumerate(zip(*rows, strict=True)):
                # The last part takes the rest, so that nothing is lost where a later record has more parts.
                is_last = place == len(rows[0]) - 1
                pick = [{"slice": {"start": place}}, {"join": delimiter}] if is_last else [{"nth": place}]
                name = name_by_kind(list(column), may_be_title=is_first and not place)
                yield name, [*line, {"split": delimiter}, *pick]
            return
    yield name_by_kind(texts, may_be_title=is_first), line


def _text_of(element: Element, elements: list[Element], removed: Collection[str] = ()) -> str:
    """With a mark for each rule, and a number in place of each element, which is added to `elements`."""
    parts = []
    for node in element:
        if is_text_node(node):
            parts.append(re.sub(r"[\s\0\1]+", " ", node.data))
        elif is_element(node) and node.tag in ("br", "hr"):
            parts.append("\n" if node.tag == "br" else _RULE)
        elif is_element(node) and node.tag not in ("script", "style", *removed):
            elements.append(node)
            parts.append(f"\1{len(elements) - 1}\1{_text_of(node, elements)}")
    return "".join(parts)


def _pieces(text: str, elements: list[Element], separator: str) -> Iterator[_Piece]:
    for piece in re.split(separator, text):
        parts = piece.replace(_RULE, "\n").split("\1")
        if lines := [own for line in "".join(parts[::2]).split("\n") if (own := " ".join(line.split()))]:
            yield _Piece(lines, [elements[int(number)] for number in parts[1::2]])


def _without_strangers(pieces: list[_Piece]) -> tuple[list[_Piece], list[Any]]:
    """A remark at either end has a form of its own, and lacks a tag that all the records have."""
    inner = pieces[1:-1]
    strangers = [end for end in (pieces[0], pieces[-1]) if all(end.form != own.form for own in inner)]
    for tag in sorted(set.intersection(*(piece.tags for piece in inner))):
        if (lacking := [own for own in pieces if tag not in own.tags]) and all(
            own in strangers for own in lacking
        ):
            return [own for own in pieces if tag in own.tags], [{"matches": rf"<{tag}\b"}]
    return pieces, []


def _readings(box: ElementBox) -> Iterator[SeparatedListing]:
    """One for each separator that gives records, the coarsest first."""
    # A block that few records could have is a heading, a pager or an advert.
    counts = Counter(child.tag for child in box.children if child.tag in _BLOCKS)
    removed = [tag for tag, count in counts.items() if count < _LEAST_RECORDS]
    elements: list[Element] = []
    text = _text_of(box.element, elements, removed)
    for separator, markup in _SEPARATORS.items():
        if len(pieces := list(_pieces(text, elements, separator))) < _LEAST_RECORDS:
            continue
        pieces, guards = _without_strangers(pieces)
        is_prose = median(max(map(len, piece.lines)) for piece in pieces) > _LONGEST_LINE
        if is_prose or median(len(piece.lines) for piece in pieces) > _MOST_LINES:
            continue
        # Lines of verse have no build in common, and so score as one field.
        tags = Counter(tag for piece in pieces for tag in piece.tags)
        fields = len(list(_text_fields(pieces))) + sum(n > _USUAL_SHARE * len(pieces) for n in tags.values())
        size = median(len("".join(piece.lines).encode()) for piece in pieces)
        score = fullness(len(pieces), size, fields) * by_place(box) * ListingScore.SEPARATED
        cutting = [
            "innerHTML",
            {"regex_replace": {"pattern": markup, "replacement": "<hr>"}},
            {"split": "<hr>"},
        ]
        filters = [*({"remove": f"./{tag}"} for tag in removed), *cutting, *guards, _HAS_TEXT, "from_html"]
        yield SeparatedListing([[box]], score, filters, pieces)


def separated_listings(page: ElementBox) -> Iterator[SeparatedListing]:
    """Where the separators stand directly in an element, among text that has no element of its own."""
    for box in page.walk():
        tags = (node.tag for node in box.element if is_element(node))
        if re.search(r"\w", box.own_text) and sum(tag in ("br", "hr") for tag in tags) >= _LEAST_RECORDS - 1:
            yield from islice(_readings(box), 1)
