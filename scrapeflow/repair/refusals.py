"""Mends a chain that works for most records, and refuses those with a former price or a placeholder."""

from dataclasses import replace
from typing import Any

from scrapeflow.learn.locate.value_formats import HAS_DIGIT
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import STRUCK_OUT
from scrapeflow.repair.values import is_value


def without_refusals(field: ConfigField, proposal: Proposal) -> Proposal | None:
    """With one more filter, which leaves its other values as they are. None if there is no such filter."""
    guards: list[Any] = [{"remove": f"css:{STRUCK_OUT}"}]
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
