"""Fields with places of their own in the examples, whose rules meet in a record that lacks one of them."""

import re
from collections.abc import Mapping
from itertools import combinations

from scrapeflow.learn.scoring.field_learner import FieldLearner, LearntChain


def _size(price: str) -> int:
    """Two prices of one item are written alike, so their digits compare as they do."""
    return int("0" + re.sub(r"\D", "", price)[:18])


def kept_apart(
    learners: Mapping[str, FieldLearner], chains: Mapping[str, LearntChain]
) -> dict[str, LearntChain]:
    """The chains, with one of each such pair learnt again so that it leaves the value to the other."""
    chains = dict(chains)
    for pair in combinations(chains, 2):
        one, other = (chains[name].readings for name in pair)
        taken = {
            number: value for number, (match, value) in one.items() if other.get(number) == (match, value)
        }
        (first, place), (second, other_place) = (learners[name].example for name in pair)
        if not taken or first == second or place.node == other_place.node:
            continue
        names = [pair[1], pair[0]]
        if place.is_money and other_place.is_money:
            # Where an item has one price and not two, the one that it lacks is the former, higher one.
            names = [max(names, key=lambda name: _size(learners[name].example[1].text))]
        others = {name: own for name in names if (own := learners[name].without(taken)) and not own.note}
        if others:
            name = min(others, key=lambda name: others[name].cost - chains[name].cost)
            chains[name] = others[name]
    return chains
