"""Tells a record's former price from the one that is asked now."""

import re
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Any

from scrapeflow.learn.discover.boxes import ElementBox
from scrapeflow.learn.discover.groups import RecordBoxes
from scrapeflow.learn.discover.typed_values import is_price

_STRIKING_RULE = re.compile(r"\.([\w-]+)\s*\{[^{}]*line-through")
_LEAST_LEFT = 0.3
"""Of the higher price. An amount far below it is a fee or an instalment."""


def mark_former_prices(records: list[RecordBoxes]) -> None:
    """Those that a style sheet crosses out: one in the page, or one that their amounts give away."""
    prices = [[box for top in record for box in _prices_in(top)] for record in records]
    sheets = (own.text for own in list(records[0][0].lineage())[-1].element.select("style"))
    striking = {name for sheet in sheets for name in _STRIKING_RULE.findall(sheet)}
    for box in (box for own in prices for box in own):
        box.is_former |= not striking.isdisjoint((box.element.attr("class") or "").split())
    for box in _higher_of_two(prices):
        box.is_former = True


def _prices_in(box: ElementBox) -> Iterator[ElementBox]:
    is_whole = box.size < 72 and is_price(box.text)
    if is_whole or is_price(box.own_text):
        yield box
    for child in () if is_whole else box.children:
        yield from _prices_in(child)


def _amount(price: ElementBox) -> float:
    text = re.sub(r"\D+$", "", price.text if is_price(price.text) else price.own_text)
    cents = re.search(r"[.,](\d\d?)$", text)
    return int(re.sub(r"\D", "", text)) / 10.0 ** len(cents[1] if cents else "")


def _looks(boxes: Iterator[ElementBox]) -> list[object]:
    return [(box.tag, box.classes, box.element.attr("data-testid")) for box in boxes]


def _higher_of_two(prices: list[list[ElementBox]]) -> list[ElementBox]:
    """Where only some records have two prices, the higher, if it never looks as a lone price does."""
    lone = [own[0] for own in prices if len(own) == 1]
    ordered = (sorted(own, key=_amount) for own in prices if len(own) == 2)
    pairs = [(low, high) for low, high in ordered if _amount(low) < _amount(high)]
    if not lone or not pairs or median(_amount(low) / _amount(high) for low, high in pairs) < _LEAST_LEFT:
        return []
    for low, high in pairs:
        looks = _looks(box for box in high.lineage() if box not in low.lineage())
        is_marked = any(box.is_struck for box in low.walk())
        if is_marked or any(_looks(islice(box.lineage(), len(looks))) == looks for box in lone):
            return []
    return [high for _, high in pairs]


def proof_against_reductions(start: list[Any], boxes: list[ElementBox]) -> list[Any]:
    """The start of a price's chain, made to pass over a former price that only a later page has."""
    if any(own.is_struck for box in boxes for own in (*box.lineage(), *box.walk())):
        return start
    path, *picks = start
    # A match that is taken by its number may be counted past a former price.
    return (
        [path, *picks, "not_struck", "first"] if isinstance(picks[-1], dict) else [path, "not_struck", *picks]
    )
