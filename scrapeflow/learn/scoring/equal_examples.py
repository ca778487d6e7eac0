"""Fields with equal examples, such as the goals of a draw, of which each has a place of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

from scrapeflow.learn.scoring.field_learner import FieldLearner, LearntChain
from scrapeflow.learn.scoring.scorer import are_different
from scrapeflow.values.text import to_text

_MOST_FIELDS = 5
_GUESS = (
    "its example equals that of {}, so they take their places in the order given; "
    "give a record in which they differ to settle it"
)


def _are_apart(chains: Sequence[LearntChain]) -> bool:
    return all(are_different(one.values, other.values) for one, other in combinations(chains, 2))


def _comes_after(one: LearntChain, other: LearntChain) -> bool:
    """Whether it reads a later place, in the first record where the two differ."""
    for number in sorted(one.readings.keys() & other.readings.keys()):
        pair = one.readings[number], other.readings[number]
        if pair[0][1] != pair[1][1] and all(hasattr(match, "position") for match, _ in pair):
            first, second = ((match.position, match.text.find(to_text(value))) for match, value in pair)
            return first > second
    return False


def _choices(learner: FieldLearner, best: LearntChain, count: int) -> list[LearntChain]:
    """A field's best chain for each of so many places."""
    chains = [best]
    while len(chains) < count and (own := learner.unlike(chains)) and own.values and not own.note:
        chains.append(own)
    return chains


def _shared_out(choices: Mapping[str, list[LearntChain]]) -> dict[str, LearntChain]:
    """The cheapest way to give each field another place and, of equal ways, that in the page's order."""
    ways = [way for way in product(*choices.values()) if _are_apart(way)]
    costs = [round(sum(chain.cost for chain in way), 6) for way in ways]
    cheapest = [way for way, cost in zip(ways, costs, strict=True) if cost == min(costs)]
    if not cheapest:
        return {}
    best = min(cheapest, key=lambda way: sum(_comes_after(*pair) for pair in combinations(way, 2)))
    chains = dict(zip(choices, best, strict=True))
    open_ = [name for n, name in enumerate(chains) if any(way[n] is not best[n] for way in cheapest)]
    for name in open_:
        others = ", ".join(f'"{other}"' for other in open_ if other != name)
        chains[name] = replace(chains[name], disagreement=others and _GUESS.format(others))
    return chains


def with_own_places(
    learners: Mapping[str, FieldLearner], chains: Mapping[str, LearntChain]
) -> dict[str, LearntChain]:
    """The chains, with those that read one copy of an example spread over the record's copies."""
    chains = dict(chains)
    groups: dict[object, list[str]] = {}
    for name, chain in chains.items():
        if chain.readings and learners[name].copies > 1:
            groups.setdefault(learners[name].example[0], []).append(name)
    for names in groups.values():
        if len(names) <= _MOST_FIELDS and not _are_apart([chains[name] for name in names]):
            chains |= _shared_out(
                {name: _choices(learners[name], chains[name], len(names)) for name in names}
            )
    return chains
