"""Listings whose records have no element of their own, and are set apart by <hr> or <br>."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from scrapeflow.core.document import Page
from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.fields import link_filter
from scrapeflow.learn.discover.labels import opening_label
from scrapeflow.learn.discover.listings import Listing, by_place, fullness
from scrapeflow.learn.discover.naming import name_by_kind
from scrapeflow.learn.field_names import free_name, snake_case
from scrapeflow.learn.weights import ListingScore
from scrapeflow.markup.dom import Element, is_element, is_text_node

# A rule, an empty line and a line's end, in the order of their rank, each with a pattern for its markup.
_RULE = "\0"
_SEPARATORS = {_RULE: r"<hr\b[^>]*>", r"\n\s*\n": r"(<br\b[^>]*>(\s|&nbsp;)*){2,}", r"\n": r"<br\b[^>]*>"}
_DELIMITERS = (" | ", " · ", " • ", " — ", " – ", " - ", " / ", "; ", ", ", "，", "、")
_LEAST_RECORDS = 3
_LONGEST_LINE = 200
_USUAL_SHARE = 0.75


class _Piece(NamedTuple):
    """What stands between two separators."""

    lines: list[str]
    elements: list[Element]

    @property
    def tags(self) -> set[str]:
        return {element.tag for element in self.elements} - {"br"}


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


def _text_of(element: Element, elements: list[Element]) -> str:
    """With a mark for each rule, and a number in place of each element, which is added to `elements`."""
    parts = []
    for node in element:
        if is_text_node(node):
            parts.append(re.sub(r"[\s\0\1]+", " ", node.data))
        elif is_element(node) and node.tag in ("br", "hr"):
            parts.append("\n" if node.tag == "br" else _RULE)
        elif is_element(node) and node.tag not in ("script", "style"):
            elements.append(node)
            parts.append(f"\1{len(elements) - 1}\1{_text_of(node, elements)}")
    return "".join(parts)


def _pieces(box: ElementBox, separator: str) -> list[_Piece]:
    elements: list[Element] = []
    pieces = []
    for text in re.split(separator, _text_of(box.element, elements)):
        parts = text.replace(_RULE, "\n").split("\1")
        if lines := [own for line in "".join(parts[::2]).split("\n") if (own := " ".join(line.split()))]:
            pieces.append(_Piece(lines, [elements[int(number)] for number in parts[1::2]]))
    return pieces


def _without_strangers(pieces: list[_Piece]) -> tuple[list[_Piece], list[Any]]:
    """A heading or a pager at either end is known by a tag that all the others have, or that none has."""
    inner, ends = [piece.tags for piece in pieces[1:-1]], (pieces[0].tags, pieces[-1].tags)
    needed = sorted(set.intersection(*inner) - (ends[0] & ends[1]))[:1]
    odd = sorted(
        set().union(*(tags for tags in ends if tags >= set(needed))).difference(*inner, {"a", "b", "i"})
    )
    filters = [{"matches": rf"<{tag}\b"} for tag in needed] + [{"excludes": rf"<{tag}\b"} for tag in odd]
    return [piece for piece in pieces if piece.tags >= set(needed) and piece.tags.isdisjoint(odd)], filters


def _listing(box: ElementBox) -> SeparatedListing | None:
    for separator, markup in _SEPARATORS.items():
        if len(pieces := _pieces(box, separator)) < _LEAST_RECORDS:
            continue
        pieces, guards = _without_strangers(pieces)
        if (
            len(pieces) < _LEAST_RECORDS
            or median(len(max(own.lines, key=len)) for own in pieces) > _LONGEST_LINE
        ):
            return None
        # Lines of verse and prose have no build in common: no tags, labels, delimiters or number of lines.
        fields = len(list(_text_fields(pieces))) + sum(
            count > _USUAL_SHARE * len(pieces)
            for count in Counter(tag for piece in pieces for tag in piece.tags).values()
        )
        size = median(len("".join(piece.lines).encode()) for piece in pieces)
        score = fullness(len(pieces), size, fields) * by_place(box) * ListingScore.SEPARATED
        cutting = [{"regex_replace": {"pattern": markup, "replacement": "<hr>"}}, {"split": "<hr>"}]
        filters = [
            "innerHTML",
            *cutting,
            *guards,
            {"matches": r"(^|>)(\s|&nbsp;)*(?!&nbsp;)[^<\s]"},
            "from_html",
        ]
        return SeparatedListing([[box]], score, filters, pieces)
    return None


def separated_listings(page: ElementBox) -> Iterator[SeparatedListing]:
    """Where the separators stand directly in an element, among text that has no element of its own."""
    for box in page.walk():
        if re.search(r"\w", box.own_text):
            separators = sum(is_element(node) and node.tag in ("br", "hr") for node in box.element)
            if separators >= _LEAST_RECORDS - 1 and (listing := _listing(box)):
                yield listing
