"""Groups the boxes of a page that are built alike, and so may be the records of a listing."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest
from math import sqrt
from statistics import median

from scrapeflow.learn.discover.boxes import EMPHASIS, ElementBox, main_class
from scrapeflow.learn.paths.names import name_cost
from scrapeflow.learn.paths.steps import HEADINGS
from scrapeflow.learn.weights import ListingScore, NameCost

RecordBoxes = list[ElementBox]
"""A record's element, and the siblings after it that belong to it."""

_GROUPS_COMPARED = 40
_LONGEST_RUN = 6


def likeness(one: ElementBox, other: ElementBox) -> float:
    """From 0 to 1, or a little more where their own classes agree."""
    if one.tag != other.tag:
        return 0.0
    dice = 2 * len(one.build & other.build) / (len(one.build) + len(other.build))
    if one.tag == "tr":
        # Rows have little build besides their number of cells.
        fewer, more = sorted((len(one.children), len(other.children)))
        dice *= (fewer + 1) / (more + 1)
    if not (every := one.classes | other.classes):
        return dice
    shared = len(one.classes & other.classes)
    return dice + (
        ListingScore.SAME_CLASS * sqrt(shared / len(every)) if shared else ListingScore.OTHER_CLASS
    )


def _grouped(boxes: list[ElementBox]) -> list[list[ElementBox]]:
    groups: list[list[ElementBox]] = []
    for box in boxes:
        best, most = None, ListingScore.ALIKE_ABOVE
        for group in groups[-_GROUPS_COMPARED:]:
            if (own := max(likeness(box, group[0]), likeness(box, group[-1]))) > most:
                best, most = group, own
        if best is None:
            groups.append(best := [])
        best.append(box)
    return [own for group in _without_stripes(groups) for own in _split_if_alternating(group)]


def _without_stripes(groups: list[list[ElementBox]]) -> list[list[ElementBox]]:
    """Joins two that take turns and are alike. An unusual first row can set two colours apart."""
    kept: list[list[ElementBox]] = []
    for group in groups:
        other = next((own for own in kept[-_GROUPS_COMPARED:] if _are_stripes(own, group)), None)
        if other is None:
            kept.append(group)
        else:
            other[:] = [box for pair in zip_longest(other, group) for box in pair if box]
    return kept


def _are_stripes(one: list[ElementBox], other: list[ElementBox]) -> bool:
    if len(other) < 2 or len(one) - len(other) not in (0, 1):
        return False
    turns = [box for pair in zip(one, other, strict=False) for box in pair]
    is_in_turn = all(box.parent is after.parent and box.order < after.order for box, after in pairwise(turns))
    return is_in_turn and likeness(one[-1], other[-1]) > ListingScore.ALIKE_ABOVE


def _split_if_alternating(group: list[ElementBox]) -> list[list[ElementBox]]:
    """Two classes in turn are two halves of a record, unless they are built the same and only coloured so."""
    names = [main_class(box.classes) for box in group]
    usual = [name for name, count in Counter(names).items() if count > max(2, 0.4 * len(group))]
    if len(usual) < 2 or sum(one != other for one, other in pairwise(names)) < 0.8 * len(group):
        return [group]
    halves = [[box for box in group if main_class(box.classes) == name] for name in usual]
    one, other = ({part for box in half for part in box.build if "." in part} for half in halves)
    # Each has its own class among these.
    return halves if len(one & other) < len(one ^ other) - 2 else [group]


def candidate_listings(root: ElementBox) -> Iterator[list[RecordBoxes]]:
    """The children of like parents are grouped together, so a grid's rows give one listing of their cards."""
    waiting = [[root]]
    while waiting:
        groups = _grouped([child for parent in waiting.pop() for child in parent.children])
        waiting += groups
        repeated = [group for group in groups if len({box.parent for box in group}) < len(group)]
        for group in repeated:
            if group[0].tag not in EMPHASIS and not _are_cells(group):
                yield _unwrapped(_without_strangers(_with_strays([box for box in group if box.size])))
                if len(groups) > 1 and (runs := _runs(_without_strangers(group))):
                    yield runs


def _with_strays(boxes: list[ElementBox]) -> list[ElementBox]:
    """Adds those of the same class and build that stand nearby at another depth, as a first result may."""
    if len(boxes) < 3 or not (model := boxes[len(boxes) // 2]).classes or len(model.texts) < 2:
        return boxes
    own, around = set(boxes), list(model.lineage())[:3][-1]
    # A class of the layout is on all kinds of element.
    names = {name} if name_cost(name := main_class(model.classes)) < NameCost.LAYOUT else model.classes
    found, waiting = [], [around]
    while waiting:
        box = waiting.pop()
        if box in own or (names <= box.classes and likeness(box, model) > ListingScore.SAME_ABOVE):
            found.append(box)
        elif not box.is_aside:
            waiting += reversed(box.children)
    # A wrapper around several records is built like one, so a box may have been taken at the wrong depth.
    return found if all(not set(found).isdisjoint(box.lineage()) for box in own.difference(found)) else boxes


def _without_strangers(boxes: list[ElementBox]) -> list[ElementBox]:
    """Leaves out those that lack most of the parts which the rest share, such as a header or a pager."""
    counts = Counter(part for box in boxes for part in box.build if ">" in part)
    usual = {part for part, count in counts.items() if count >= ListingScore.USUAL_SHARE * len(boxes)}
    kept = [box for box in boxes if len(box.build & usual) >= ListingScore.LEAST_OF_USUAL * len(usual)]
    pagers = [
        box for box in kept[:1] + kept[-1:] if _is_numbers(box) and not _is_numbers(kept[len(kept) // 2])
    ]
    return [box for box in kept if box not in pagers]


def _is_numbers(box: ElementBox) -> bool:
    """Whether most of its texts are links with a bare number."""
    return 2 * sum(own.own_text.isdecimal() and own.link_size > 0 for own in box.walk()) >= max(
        2, len(box.texts)
    )


def _unwrapped(boxes: list[ElementBox]) -> list[RecordBoxes]:
    """Where each is only a cell of the layout around a card with a better name, the cards are the records."""

    def cost(box: ElementBox) -> float:
        return min(map(name_cost, box.classes), default=NameCost.LAYOUT)

    cards = [box.children[0] for box in boxes if len(box.children) == 1 and not box.own_text]
    is_one_kind = len(cards) == len(boxes) and all(
        likeness(cards[0], card) > ListingScore.ALIKE_ABOVE for card in cards
    )
    if cards and is_one_kind and cards[0].children and cost(cards[0]) < NameCost.LAYOUT <= cost(boxes[0]):
        boxes = cards
    return [[box] for box in boxes]


def _are_cells(group: list[ElementBox]) -> bool:
    """Whether they are a table's values, and not cards that a table lays out."""
    return group[0].tag in ("td", "th") and median(len(box.build) for box in group) < 6


def _runs(heads: list[ElementBox]) -> list[RecordBoxes] | None:
    """Records that have no element of their own, such as a <dt> with its <dd>, if these begin such."""
    if len(heads) < 1.5 * len({box.parent for box in heads}):
        # Most have a parent to themselves, which is then the record's element.
        return None
    if heads[0].tag == "a" and not (heads[0].size or heads[0].children):
        # They only mark the places that links lead to.
        return None
    runs: list[RecordBoxes] = []
    for parent, own in groupby(heads, lambda box: box.parent):
        assert parent
        starts = [box.order for box in own]
        inner = [parent.children[start:end] for start, end in pairwise(starts)]
        usual = int(median(map(len, inner))) if inner else 2
        last = parent.children[starts[-1] : starts[-1] + usual]
        if inner and len(last) < len(inner[-1]) and starts[0]:
            # What the last lacks stands before the first, so it belongs to the next record.
            inner = [run[: len(last)] for run in inner]
        runs += [run[:_LONGEST_RUN] for run in (*inner, last)]
    if not heads[0].size and len(set(map(len, runs))) > 1:
        # A record may lack its picture, and would then join the one before it.
        return None
    longer = [run for run in runs if len(run) > 1]
    if len(runs) < 3 or len(longer) < ListingScore.RUN_SHARE * len(runs):
        return None
    usual_second = longer[len(longer) // 2][1]
    if heads[0].tag in HEADINGS and not heads[0].link_size and "h" in usual_second.build:
        # What has a heading of its own is a record, and the one above it names a group, such as a day.
        return None
    alike = sum(likeness(run[1], usual_second) > ListingScore.ALIKE_ABOVE for run in longer)
    return runs if alike >= ListingScore.RUN_SHARE * len(runs) else None
