"""Finds the rows of page numbers in a page, and in each the current page and the link to the one after it."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator
from itertools import islice
from typing import NamedTuple

from scrapeflow.learn.paths.names import words_of
from scrapeflow.markup.dom import Element, Node, is_element, is_text_node

CURRENT_WORDS = frozenset(("active", "current", "selected"))
# As in "2", "[2]", "1,097" and "21–40".
_NUMBER = re.compile(r"\W*?(\d{1,3}(?:[,.\s]\d{3})?|\d{4,5})(?:\s?[-–]\s?(\d{1,5}))?\W*")
_NUMBER_WITH_WORD = re.compile(r"\D{0,16}(\d{1,5})()\D{0,4}")
_LEVELS = 5
_LONGEST_ROW = 5000


class PageNumber(NamedTuple):
    value: int
    following: int
    """The number of the page after it, which after "21–40" is 41."""
    holder: Element
    link: Element | None


class NumberRow(NamedTuple):
    element: Element
    links: list[Element]
    current: PageNumber | None
    """None if nothing marks it."""
    next: Element | None


def names_of(element: Element) -> set[str]:
    """The words of its classes and id, and of those of a parent that holds nothing else."""
    parent = element.parent
    is_wrapped = (
        is_element(parent) and parent.text.strip() == element.text.strip() and len(parent.select("a")) < 2
    )
    owners = [element, parent] if is_wrapped and is_element(parent) else [element]
    return {word for own in owners for name in ("class", "id") for word in words_of(own.attr(name) or "")}


def is_in_pager(element: Element) -> bool:
    """Whether it or an element closely around it has a name such as `pager`, `paging` or `pagination`."""
    line = filter(is_element, (element, *islice(element.ancestors, 3)))
    names = (
        own.attr(name) or "" for own in line if own.tag != "body" for name in ("class", "id", "aria-label")
    )
    return any(re.search(r"(?i)pag(er|in|enav|es\b|e.?(num|link))", name) for name in names)


def _numbers_in(node: Node, pattern: re.Pattern[str], skipped: Container[Node] = ()) -> Iterator[PageNumber]:
    for child in node:
        if is_element(child) and child.tag not in ("select", "script", "style") and child not in skipped:
            yield from _numbers_in(child, pattern, skipped)
        elif is_text_node(child) and is_element(node) and len(text := child.data.strip()) < 24:
            if found := _NUMBER.fullmatch(text) or pattern.fullmatch(text):
                value = int(re.sub(r"\D", "", found[1]))
                yield PageNumber(value, int(found[2] or value) + 1, node, node.closest("a"))


def number_rows(links: Collection[Element], records: Container[Node]) -> Iterator[NumberRow]:
    """`links` are those that lead to another page of the site."""
    seen: set[Node] = set()
    for link in links:
        if (
            len(text := link.text.strip()) > 40
            or not re.search(r"\d", text)
            or not seen.isdisjoint(link.ancestors)
        ):
            continue
        # Elsewhere, "2 rooms" and "Season 2" are no page numbers.
        pattern = _NUMBER_WITH_WORD if is_in_pager(link) else _NUMBER
        if rows := list(_rows_around(link, pattern, links, records)):
            # The numbers that scroll may have an element of their own, without the first and the last.
            row = next((row for row in rows if row.current), rows[0])
            seen.add(row.element)
            yield row


def _rows_around(
    link: Element, pattern: re.Pattern[str], links: Collection[Element], records: Container[Node]
) -> Iterator[NumberRow]:
    """The smallest element that has a neighbour of the link's number too, and its parent."""
    own, found = next(_numbers_in(link, pattern), None), 0
    for element in filter(is_element, islice(link.ancestors, _LEVELS)):
        if own is None or found == 2 or len(element.text) > _LONGEST_ROW:
            return
        numbers = list(_numbers_in(element, pattern, records))
        if own in numbers and any(own.following == n.value or n.following == own.value for n in numbers):
            if _is_calendar(element, numbers):
                return
            found += 1
            yield _row(element, numbers, links)


def _is_calendar(row: Element, numbers: list[PageNumber]) -> bool:
    """Whether they are years, a month's days, or one week of those."""
    month = row.parent if row.parent is not None and len(row.parent.text) < 2000 else row
    days = {number.value for number in _numbers_in(month, _NUMBER)}
    is_month = len(days) < 33 and days >= set(range(1, 29))
    return (is_month or all(1900 < number.value < 2100 for number in numbers)) and not is_in_pager(row)


def _row(element: Element, numbers: list[PageNumber], links: Collection[Element]) -> NumberRow:
    linked = {own.value: own for own in reversed(numbers) if own.link is not None and own.link in links}
    link_of = {value: own.link for value, own in linked.items() if own.link is not None}
    ends = {own.following for own in linked.values()}
    beside = [own for own in numbers if own.following in linked or own.value in ends]
    currents = (
        [own for own in beside if _is_marked_current(own)]
        or [own for own in beside if own.value not in linked]
        or _styled_apart(beside)
    )
    # In "Page 3 of 9", the number stands before the row's own.
    current = next((own for own in reversed(currents) if own.following in linked), None)
    if currents:
        return NumberRow(
            element, list(link_of.values()), current or currents[-1], current and link_of[current.following]
        )
    # The current number may be left out, or stand in a box to type in. If not, this may be the first page.
    gaps = [end + 1 for end in sorted({1} | ends) if end not in linked and end + 1 in linked]
    return NumberRow(element, list(link_of.values()), None, link_of.get(gaps[0] if gaps else min(ends)))


def _is_marked_current(number: PageNumber) -> bool:
    element = number.holder if number.link is None else number.link
    classes = " ".join(own.attr("class") or "" for own in (element, element.parent) if is_element(own))
    # Tailwind's `active:bg-blue` is a style for a moment, and every link has it.
    is_named = not CURRENT_WORDS.isdisjoint(names_of(element)) and not re.search(
        r"(?i)active:|no[tn].?(active|selected|current)", classes
    )
    return is_named or element.closest("[aria-current]:not([aria-current=false])") is not None


def _styled_apart(numbers: list[PageNumber]) -> list[PageNumber]:
    """The one number whose markup is unlike that of all the others, if there is such."""

    def markup(number: PageNumber) -> object:
        line = filter(is_element, (number.holder, *islice(number.holder.ancestors, 2)))
        return tuple(
            (own.tag, re.sub(r"\S*(first|last)\S*|[\d\s]", "", own.attr("class") or "")) for own in line
        )

    counts = Counter(map(markup, numbers))
    apart = [own for own in numbers if counts[markup(own)] == 1]
    return apart if len(counts) == 2 and len(apart) == 1 else []
