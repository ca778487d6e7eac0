"""Keeps a decimal mark or a date format in a chain only where the pages prove it."""

import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.learn.scoring.scorer import Rule
from scrapeflow.learn.trial import REFUSED, Filters, Trial

_TYPED = ("int", "decimal", "date", "datetime")
_PROOF_OF_MARK = {
    ".": r"(?<![\d.,])\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})(?![.,]?\d)|[$£€] ?\d+\.\d\d(?![.,]?\d)",
    ",": r"(?<![\d.,])\d{1,3}(?:\.\d{3})+,\d+(?![.,]?\d)|\d,\d\d\s?€|€\s?\d+,\d\d(?![.,]?\d)",
}


def _typed(step: Any) -> str | None:
    return next((name for name in _TYPED if isinstance(step, dict) and name in step), None)


def with_proven_notation(rule: Rule, rivals: Sequence[Rule], trial: Trial, labelled: int) -> Filters:
    """The rule's filters. Examples such as 12 or 04/04/2025 fit two notations, and so prove neither.

    With no notation the filter reads what has one reading, and refuses the rest instead of misreading it.
    """
    at = next((n for n, step in enumerate(rule.filters) if _typed(step)), None)
    if at is None:
        return rule.filters
    before, step, after = rule.filters[:at], rule.filters[at], rule.filters[at + 1 :]
    name = _typed(step)
    is_open = any(
        rival.route.path == rule.route.path
        and rival.filters[:at] == before
        and _typed(other := rival.filters[at : at + 1] and rival.filters[at]) == name
        and other != step
        and "%b" not in str(other).lower()
        and rival.right == rule.right
        and rival.values.count(REFUSED) <= rule.values.count(REFUSED)
        for rival in rivals
    )
    if not is_open:
        return rule.filters
    mark = _mark_of_pages(trial) if name in ("int", "decimal") else None
    filters = (*before, {name: mark} if mark else name, *after)
    return (
        filters
        if trial.values(rule.route.path, filters)[:labelled] == rule.values[:labelled]
        else rule.filters
    )


def _mark_of_pages(trial: Trial) -> str | None:
    """The decimal mark of the other numbers in the pages, if they agree on one."""
    roots = {id(sample.page): sample.page.root for sample in trial.samples}
    text = " ".join(root.to_text() for root in roots.values())
    marks = [mark for mark, proof in _PROOF_OF_MARK.items() if re.search(proof, text)]
    return marks[0] if len(marks) == 1 else None
