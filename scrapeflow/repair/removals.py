"""Repairs the paths in a field's `remove` filters, which take a date or a badge out of its text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from scrapeflow.config.chains import FilterNode
from scrapeflow.core.columns import as_lists
from scrapeflow.learn.paths.steps import position_step, tag_step
from scrapeflow.learn.paths.structure import StructurePaths, elements_up_to
from scrapeflow.markup.dom import is_element
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.matching import numbered
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import chain_node
from scrapeflow.repair.values import similarity

_PARTS_READ = 20
_PATHS_TRIED = 60
_LEAST_GAIN_IN_FORM = 0.03


def dead_removals(field: ConfigField, filters: Sequence[FilterNode]) -> list[FilterNode]:
    """The `remove` filters whose path finds nothing in any record."""
    paths = ((node, node.arguments[0]) for node in filters if node.filter == "remove")
    return [node for node, path in paths if not any(field.records.values(chain_node(path), keep_nodes=True))]


def with_removals(field: ConfigField, proposal: Proposal, before: Sequence[Any]) -> Proposal:
    """Each `remove` that finds nothing gets the path that brings the values nearest to the earlier ones."""
    known = numbered(before)

    def merit(own: Proposal) -> float:
        if known:
            return sum(similarity(own.values[number], value) for number, value in known.items())
        given = list(numbered(own.values).values())
        return field.profile.likeness(given) - _LEAST_GAIN_IN_FORM * (own is not proposal) if given else 0.0

    def with_path(node: FilterNode, path: str) -> Proposal:
        own = replace(
            proposal, kept=[node._replace(arguments=(path,)) if f is node else f for f in proposal.kept]
        )
        return replace(own, values=field.values_of(own.applied_to(field.branch)))

    for node in dead_removals(field, proposal.kept):
        paths = islice(dict.fromkeys(_part_paths(field, proposal)), _PATHS_TRIED)
        others = (with_path(node, path) for path in paths)
        proposal = max([proposal, *others], key=merit)
    return proposal


def _part_paths(field: ConfigField, proposal: Proposal) -> Iterator[str]:
    """To the elements inside the field's matches, the sturdiest first for each."""
    structure = StructurePaths(field.hints(proposal.values))
    found = as_lists(field.records.values(chain_node(proposal.start), keep_nodes=True))
    for match in (own[0] for own in found if own and is_element(own[0])):
        for part in islice(match.iter_elements(), _PARTS_READ):
            for step in sorted((*structure.named(part)[:1], tag_step(part)), key=lambda step: step.cost):
                yield f"css:{step.css}"
            line = reversed(elements_up_to(part, match))
            yield "./" + "/".join(position_step(own, even_if_first=True).xpath for own in line)
