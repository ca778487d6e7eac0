"""Several values in one element, each after its label, as in `<b>From:</b> York<br><b>To:</b> Ely`."""

import re
from collections import Counter
from typing import Any, cast

from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.labels import opening_label
from scrapeflow.markup.inner_text import inner_text


def _lines(box: ElementBox) -> list[str]:
    text = inner_text(cast(Any, box.element))
    return [own for line in text.split("\n") if (own := " ".join(line.split()))]


def _own_lines(box: ElementBox) -> list[str]:
    """Without those that are wholly a child's."""
    inner = {line for child in box.children for line in _lines(child)}
    return [line for line in _lines(box) if line not in inner]


def _labels_in(box: ElementBox) -> list[str]:
    """In their order. One within a line needs an element of its own, which shows where it begins."""
    marked = [own.text for own in box.children if opening_label(f"{own.text} ") == own.text]
    found = dict.fromkeys([*filter(None, map(opening_label, _own_lines(box))), *marked])
    return sorted(found, key=box.text.find)


def _literal(label: str) -> str:
    return re.escape(label).replace("\\ ", r"\s")


def labelled_patterns(boxes: list[ElementBox]) -> dict[str, str]:
    """A pattern for each label's value, if all the boxes' own text stands in lines with labels."""
    if not any(re.search(r"\w", box.own_text) and re.search("[:：]", box.text) for box in boxes):
        return {}
    found = [_labels_in(box) for box in boxes]
    counts = Counter(label for own in found for label in own)
    labels = [label for label, count in counts.items() if count > 1]
    lines = [line for box in boxes for line in _own_lines(box)]
    if all(len(set(own) & set(labels)) < 2 for own in found) or not all(map(opening_label, lines)):
        return {}
    within = [own for own in labels if any(own in line and opening_label(line) != own for line in lines)]
    patterns = {}
    for label in labels:
        ends = "|".join(_literal(own) for own in within if own != label)
        value = rf"(.*?)\s*(?:{ends}|$)" if ends else "(.*)"
        patterns[label] = f"(?m){'^' * (label not in within)}{_literal(label)}{value}"
    return patterns
