"""The words beside a value that may say what it is."""

import re
from itertools import islice

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.siblings import LONGEST_LABEL, elements_among, has_words
from scrapeflow.markup.dom import Element, Node, is_element

LABEL = re.compile(r"^[^\W\d][^:：\d]{1,30}(?::\s|：)")
_MOST_LINKS = 20
_WORDS_BEFORE_NUMBER = re.compile(r"(?:[^\W\d]{3,} ){1,2}(?=\d.{0,20}$)")


def label_of(occurrence: Occurrence, *, only_marked: bool = False) -> str:
    """The words before a value, above its column, or after a number. A colon or a tag may mark them."""
    if occurrence.attribute or occurrence.embeddings:
        return ""
    if own := LABEL.match(occurrence.text):
        return own[0]
    terms = occurrence.node.select(":scope > dt") if is_element(occurrence.node) else []
    if len(terms) == 1:
        return _as_label(terms[0], only_marked=only_marked)
    if (
        not only_marked
        and occurrence.element.tag != "time"
        and (own := _WORDS_BEFORE_NUMBER.match(occurrence.text))
    ):
        return own[0]
    if (header := _header_of(occurrence.element.closest("td"))) is not None:
        return _as_label(header, only_marked=only_marked)
    for holder in (occurrence.node, *islice(occurrence.node.ancestors, 2)):
        if (label := _text_before(holder)) is not None:
            return _as_label(label, only_marked=only_marked)
        after = list(islice(filter(has_words, holder.next_siblings), 2))
        if len(after) == 1 and re.search(r"\d", occurrence.text) and not re.search(r"\d", after[0].text):
            return _as_label(after[0], only_marked=only_marked)
    return ""


def _text_before(holder: Node) -> Node | None:
    """A label before several links is that of them all."""
    before = islice(filter(has_words, holder.previous_siblings), _MOST_LINKS)
    return next((own for own in before if not (_is_link(holder) and _is_link(own))), None)


def _is_link(node: Node) -> bool:
    return is_element(node) and node.tag == "a"


def _header_of(cell: Element | None) -> Element | None:
    """In a table with a row of headers for as many cells."""
    if cell is None or (table := cell.closest("table")) is None or not is_element(row := cell.parent):
        return None
    first, cells = table.select_one("tr"), elements_among(row)
    headers = first.select(":scope > th") if first is not None and first != row else []
    return headers[cells.index(cell)] if len(headers) == len(cells) > 2 else None


def _as_label(node: Node, *, only_marked: bool) -> str:
    text = " ".join(node.text[:200].split())
    # A <label> around a radio button is a value, and a <dt> around a link is a title.
    is_tagged = is_element(node) and node.tag in ("dt", "th", "label")
    is_tagged = is_tagged and node.select_one("input, dt > a[href]") is None
    is_marked = is_tagged or text.endswith((":", "："))
    is_label = is_marked or not (only_marked or re.search(r"\d", text))
    return text if is_label and len(text) <= LONGEST_LABEL else ""
