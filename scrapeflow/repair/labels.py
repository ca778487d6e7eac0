"""The words beside a value that may say what it is."""

import re
from itertools import islice

from scrapeflow.learn.locate.occurrences import Occurrence
from scrapeflow.learn.paths.siblings import LONGEST_LABEL, has_words
from scrapeflow.markup.dom import Node, is_element

LABEL = re.compile(r"^[^\W\d][^:：\d]{1,30}(?::\s|：)")
_WORDS_BEFORE_NUMBER = re.compile(r"(?:[^\W\d]{3,} ){1,2}(?=\d.{0,20}$)")


def label_of(occurrence: Occurrence, *, only_marked: bool = False) -> str:
    """The words just before a value, or after a number that is first. A colon or a tag may mark them."""
    if occurrence.attribute or occurrence.embeddings:
        return ""
    if own := LABEL.match(occurrence.text):
        return own[0]
    if not only_marked and (own := _WORDS_BEFORE_NUMBER.match(occurrence.text)):
        return own[0]
    for holder in (occurrence.node, *islice(occurrence.node.ancestors, 2)):
        if (label := next(filter(has_words, holder.previous_siblings), None)) is not None:
            return _as_label(label, only_marked=only_marked)
        after = list(islice(filter(has_words, holder.next_siblings), 2))
        if len(after) == 1 and re.search(r"\d", occurrence.text) and not re.search(r"\d", after[0].text):
            return _as_label(after[0], only_marked=only_marked)
    return ""


def _as_label(node: Node, *, only_marked: bool) -> str:
    text = " ".join(node.text[:200].split())
    # A <label> around a radio button is a value, and names no other.
    is_tagged = is_element(node) and node.tag in ("dt", "th", "label") and node.select_one("input") is None
    is_marked = is_tagged or text.endswith((":", "："))
    is_label = is_marked or not (only_marked or re.search(r"\d", text))
    return text if is_label and len(text) <= LONGEST_LABEL else ""
