"""Runs a config on whole inputs, and keeps of each field only enough values to show its type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, Reject, RunError
from scrapeflow.learn.inputs import LoadedInput, failure
from scrapeflow.learn.trial import plan_of
from scrapeflow.plan.plan import Plan

_MOST_KEPT = 5000
_ZEROS = str.maketrans("123456789", "0" * 9)
_DAY_AND_MONTH = re.compile(r"\d\d?([-/.])\d\d?\1")


@dataclass
class Survey:
    columns: dict[str, list[Any]] = field(default_factory=dict)
    """The first value of each form, in the inputs' order."""
    written: int = 0
    last_record: list[Any] = field(default_factory=list)
    rejected: int = 0
    first_rejects: dict[str, Reject] = field(default_factory=dict)
    """The first with each code."""

    @property
    def notes(self) -> list[str]:
        count, first = self.rejected, next(iter(self.first_rejects.values()), None)
        return [f"a run would reject {count} record{'s' * (count > 1)}: {first}"] * bool(count)


def _parts(plan: Plan, own: LoadedInput) -> Iterator[Document]:
    if own.whole is None:
        yield own.document
        return
    try:
        yield from plan.reader.split(replace(own.document, content=b""), own.whole.blocks())
    except BadValue as fault:
        raise failure(fault, own.document.source) from None


def _keep_forms(kept: dict[object, Any], values: list[Any]) -> None:
    """Texts of one form differ only in later digits. The first ones show a leading zero or a day above 12."""
    if len(kept) >= _MOST_KEPT:
        values = [value for value in values if not value]
    first = next((value for value in values if value and type(value) is str), "")
    start = 5 if _DAY_AND_MONTH.match(first) else 2
    for value in values:
        form = (value[:start], value.translate(_ZEROS)) if type(value) is str else (type(value), not value)
        if form not in kept and (len(kept) < _MOST_KEPT or not value):
            kept[form] = value


def survey(config: dict[str, Any], inputs: Sequence[LoadedInput]) -> Survey:
    """Raises RunError if there are only bad records."""
    plan, result = plan_of(config), Survey()
    forms: dict[str, dict[object, Any]] = {name: {} for name in config["imports"]}
    for own in inputs:
        for part in _parts(plan, own):
            records, accounting = plan.extract([part])
            columns = {name: list(column) for name, column in records.columns.items()}
            for name, values in columns.items():
                _keep_forms(forms[name], values)
            result.written += records.size
            if records.size:
                result.last_record = [values[-1] for values in columns.values()]
            result.rejected += len(accounting.rejected)
            for rejected in accounting.rejected:
                result.first_rejects.setdefault(rejected.reject.code, rejected.reject)
    if result.rejected and not any(forms.values()):
        raise RunError(str(next(iter(result.first_rejects.values()))))
    result.columns = {name: list(kept.values()) for name, kept in forms.items()}
    return result
