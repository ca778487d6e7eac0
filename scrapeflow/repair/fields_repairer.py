"""Finds what to change in a block's fields, once its records are known."""

from collections.abc import Sequence

from scrapeflow.core.errors import show
from scrapeflow.repair.columns import columns_for
from scrapeflow.repair.diagnosis import Diagnosis, diagnose
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.findings import Findings, PathChange, evidence_of
from scrapeflow.repair.matching import Matching
from scrapeflow.repair.pairing import pair
from scrapeflow.repair.proposals import Proposal, propose_column
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.removals import dead_removals, with_removals
from scrapeflow.repair.same_values import by_same_values
from scrapeflow.repair.values import is_value, key_of
from scrapeflow.writers.stored import Record

_BROKEN = (Diagnosis.WRONG, Diagnosis.DEAD, Diagnosis.REFUSES)


class FieldsRepairer:
    def __init__(
        self, fields: Sequence[ConfigField], records: PageRecords, earlier: Sequence[Record]
    ) -> None:
        self._fields, self._records, self._earlier = fields, records, earlier
        self._pairs = pair(fields, len(records))
        self._before = {own: own.before(self._pairs) for own in fields}
        self._states = {own: self._diagnose(own) for own in fields}
        self._repairs: dict[ConfigField, tuple[Proposal, str]] = {}
        """Each with the reason for it."""
        self._doubts: dict[ConfigField, str] = {}

    def repair(self, prefix: str, *, is_redesigned: bool) -> Findings:
        """`prefix` goes before the fields' names. After a redesign, even optional fields are sought."""
        for own, state in self._states.items():
            if (
                state != Diagnosis.WORKS
                and own.branch.path
                and (found := by_same_values(own, self._before[own]))
            ):
                self._accept(own, found, "the same values")
        is_redesigned |= any(state in _BROKEN for state in self._states.values())
        suspect = (*_BROKEN, Diagnosis.EMPTY) if is_redesigned else ()
        lost = [own for own, state in self._states.items() if state in suspect and own not in self._repairs]
        self._repair_by_columns(lost)
        findings = Findings(records=self._records, paired=len(set(self._pairs) - {None}))
        for own, state in self._states.items():
            if own in self._doubts and state == Diagnosis.EMPTY:
                findings.notes.append(
                    f'"{prefix}{own.name}" finds nothing; unless these records lack it, check it'
                )
            elif own in self._doubts:
                findings.failures[prefix + own.name] = f"{state.value}, and {self._doubts[own]}"
                findings.rare_failures += own.profile.fill_rate < 0.5
            else:
                if (is_redesigned or state != Diagnosis.WORKS) and not self._repair_removals(own):
                    findings.notes.append(f'"{prefix}{own.name}" has a "remove" that finds nothing; check it')
                findings.working += any(map(is_value, own.current))
        for own in filter(self._repairs.__contains__, self._fields):
            proposal, reason = self._repairs[own]
            evidence = evidence_of(proposal.values, reason)
            findings.changes.append(PathChange(prefix + own.name, own.node, own.branch, proposal, evidence))
        findings.texts = {str(key_of(own.current[0])) for own in self._fields}
        return findings

    def _diagnose(self, field: ConfigField) -> Diagnosis:
        before = self._before[field]
        lacked = sum(n is not None and not is_value(v) for n, v in zip(self._pairs, before, strict=True))
        return diagnose(field, before, lacked, [other for other in self._fields if other is not field])

    def _accept(self, field: ConfigField, proposal: Proposal, reason: str) -> None:
        self._repairs[field] = proposal, reason
        field.current = list(proposal.values)

    def _repair_by_columns(self, lost: Sequence[ConfigField]) -> None:
        columns = {
            own.name: [
                column
                for column in (columns_for(own, self._before[own]) if own.branch.path else ())
                if not any(other.owns(list(column.values.values()), own) for other in self._fields)
            ]
            for own in lost
        }
        taken = {own.name: own.current for own in self._fields if own not in lost}
        matching = Matching(columns, taken, self._earlier)
        for own in lost:
            column = matching.chosen.get(own.name)
            if column and (proposal := propose_column(own, column.values)):
                self._accept(own, proposal, column.reason)
            elif column:
                self._doubts[own] = "no path gives its values"
            else:
                self._doubts[own] = matching.doubts.get(own.name) or _why_no_column(own)

    def _repair_removals(self, field: ConfigField) -> bool:
        """Says whether all of them work."""
        as_it_is = Proposal(field.branch.path, (), field.branch.filters, field.current)
        old, reason = self._repairs.get(field, (as_it_is, "the likeness of its values"))
        new = with_removals(field, old, self._before[field]) if field.branch.path else old
        if new is not old:
            self._accept(field, new, reason)
        return not dead_removals(field, new.kept)


def _why_no_column(field: ConfigField) -> str:
    if not field.profile.values:
        return "the earlier records have no value of it"
    if not field.branch.path:
        return "it has several paths"
    return f"nothing in the pages is like its earlier values, such as {show(field.profile.values[-1])}"
