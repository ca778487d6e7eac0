"""Adds the filters that a chain lacks in the new pages: for former prices, placeholders, spaces and links."""

from dataclasses import replace
from typing import Any

from scrapeflow.learn.locate.value_formats import HAS_DIGIT
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.values import first_item, is_absolute_link, is_link, is_value, key_of


def without_refusals(field: ConfigField, proposal: Proposal) -> Proposal | None:
    """With one more filter, which leaves its other values as they are. None if there is no such filter."""
    guards: list[Any] = ["not_struck"]
    if field.profile.fill_rate < 1 and field.profile.kinds <= {"number", "date"}:
        guards.append(HAS_DIGIT)
    for guard in guards:
        own = replace(proposal, added=[guard, *proposal.added])
        values = field.values_of(own.applied_to(field.branch))
        pairs = list(zip(proposal.values, values, strict=True))
        mended = [new for old, new in pairs if old is REFUSED]
        is_kept = all(new == old for old, new in pairs if old is not REFUSED)
        if is_kept and all(field.profile.fits(new) or (new is None and guard is HAS_DIGIT) for new in mended):
            return replace(own, values=values) if any(map(is_value, values)) else None
    return None


def tidied(field: ConfigField, proposal: Proposal) -> Proposal:
    """Without spaces around its values, and with null for an empty one, if the earlier values were so."""
    earlier = [own for own in field.earlier if isinstance(own, str)]
    for step, is_untidy in (
        ("trim", lambda text: text != text.strip()),
        ("not_empty", lambda text: not text),
    ):
        texts = (own for own in proposal.values if isinstance(own, str))
        if any(map(is_untidy, texts)) and not any(map(is_untidy, earlier)):
            own = replace(proposal, added=[*proposal.added, step])
            values = field.values_of(own.applied_to(field.branch))
            if list(map(key_of, values)) == list(map(key_of, proposal.values)) and REFUSED not in values:
                proposal = replace(own, values=values)
    return proposal


def with_absolute_links(field: ConfigField, proposal: Proposal) -> Proposal | None:
    """None unless its links have become relative, and the pages say where they are."""
    links = [own for own in map(first_item, proposal.values) if is_value(own)]
    if not field.profile.has_absolute_links or not links or any(map(is_absolute_link, links)):
        return None
    own = replace(proposal, added=[*proposal.added, "absolute_url"])
    values = field.values_of(own.applied_to(field.branch))
    is_mended = sum(is_absolute_link(first_item(value)) for value in values) == len(links)
    return replace(own, values=values) if is_mended and all(map(is_link, links)) else None
