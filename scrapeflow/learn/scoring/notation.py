"""Keeps a decimal mark or a date format in a chain only where the pages prove it, and allows for "9k"."""

import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.learn.locate.value_formats import HAS_DIGIT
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


def with_multipliers(path: str, filters: Filters, trial: Trial) -> Filters:
    """Lets a count read "9k", if the pages show such counts, or hundreds and never a thousand."""
    last = filters[-1] if filters else None
    if filters[-2:-1] != (HAS_DIGIT,) or last not in ("int", {"int": "."}, {"int": ","}):
        return filters
    # Only bare numbers are surely counts: among measures, "5m" is no million.
    texts = [text for text in trial.values(path, filters[:-1]) if isinstance(text, str)]
    counts = [int(text) for text in texts if re.fullmatch(r"\s*\d{1,18}\s*", text)]
    mark = {"mark": last["int"]} if isinstance(last, dict) else {}
    wider = (*filters[:-1], {"int": {**mark, "multipliers": True}})
    reads_more = trial.values(path, wider).count(REFUSED) < trial.values(path, filters).count(REFUSED)
    is_open = len(counts) == len(texts) > 2 and 100 <= max(counts) < 1000
    return wider if counts and (reads_more or is_open) else filters


def _mark_of_pages(trial: Trial) -> str | None:
    """The decimal mark of the other numbers in the pages, if they agree on one."""
    roots = {id(sample.page): sample.page.root for sample in trial.samples}
    text = " ".join(root.to_text() for root in roots.values())
    marks = [mark for mark, proof in _PROOF_OF_MARK.items() if re.search(proof, text)]
    return marks[0] if len(marks) == 1 else None
