"""Finds what to change in a block's fields, once its records are known."""

import re
from collections.abc import Sequence

from scrapeflow.core.errors import show
from scrapeflow.learn.trial import REFUSED
from scrapeflow.repair.added_filters import tidied, with_absolute_links, without_refusals
from scrapeflow.repair.columns import columns_for
from scrapeflow.repair.conversions import with_other_conversion
from scrapeflow.repair.diagnosis import Diagnosis, diagnose, has_other_label, may_be_content
from scrapeflow.repair.earlier_form import in_earlier_form
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.findings import Findings, PathChange, evidence_of
from scrapeflow.repair.matching import Matching, numbered
from scrapeflow.repair.pairing import pair
from scrapeflow.repair.proposals import Proposal, agreement, propose_column
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.relations import reversed_pairs
from scrapeflow.repair.removals import dead_removals, with_removals
from scrapeflow.repair.same_values import NoPathError, by_same_values
from scrapeflow.repair.values import is_number, is_value, is_wording, key_of
from scrapeflow.values.text import to_text
from scrapeflow.writers.stored import Record

_BROKEN = (Diagnosis.WRONG, Diagnosis.DEAD, Diagnosis.REFUSES, Diagnosis.MOVED)
_BY_POSITION = re.compile(r"\b([a-z]+)(?:\[|:nth-[a-z-]+\()\d")
_MOST_REFUSED = 0.2
_SAME_ABOVE = 0.9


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

    def repair(self, prefix: str, *, is_new: bool) -> Findings:
        """`prefix` goes before the fields' names. `is_new` is for the records of a new selector."""
        # After a redesign, even optional fields are sought.
        is_redesigned = is_new or any(state in _BROKEN for state in self._states.values())
        # In a sale, the earlier prices stand beside the new ones.
        sound = (Diagnosis.WORKS,) if is_redesigned else (Diagnosis.WORKS, Diagnosis.UNRELATED)
        for own, state in self._states.items():
            if state not in sound and own.branch.path:
                self._repair_by_same_values(own)
        self._suspect_positions()
        settled = self._repairs.keys() | self._doubts.keys()
        lost = [own for own in self._fields if own not in settled and self._is_lost(own, is_new=is_new)]
        if is_redesigned:
            # No lost field may take the values that the others get from this.
            self._mend_refusals([own for own in self._fields if own not in lost])
            lost = [own for own in lost if not self._convert_anew(own)]
            self._repair_by_columns(lost)
            self._mend_refusals(lost)
            self._check_relations()
        for own in self._fields:
            self._restore_form(own)
        return self._findings(prefix, is_redesigned=is_redesigned, has_changed=is_new or bool(self._repairs))

    def _is_lost(self, field: ConfigField, *, is_new: bool) -> bool:
        """In the records of a new selector, an old path may match by chance."""
        if self._states[field] == Diagnosis.UNRELATED:
            return is_new or has_other_label(field)
        return self._states[field] in (*_BROKEN, Diagnosis.EMPTY)

    def _findings(self, prefix: str, *, is_redesigned: bool, has_changed: bool) -> Findings:
        if not has_changed and all(may_be_content(own, self._states[own]) for own in self._doubts):
            harmless = set(self._doubts)
        else:
            harmless = {own for own in self._doubts if self._states[own] == Diagnosis.EMPTY}
        findings = Findings(
            records=self._records, paired=len(set(self._pairs) - {None}), stray_share=self._stray_share()
        )
        for own, state in self._states.items():
            if own in harmless:
                findings.notes.append(f'"{prefix}{own.name}" {_what_to_check(own)}')
                findings.working += any(map(is_value, own.current))
            elif own in self._doubts:
                findings.failures[prefix + own.name] = f"{state.value}, and {self._doubts[own]}"
                findings.rare_failures += own.profile.fill_rate < 0.5
            else:
                if (is_redesigned or state != Diagnosis.WORKS) and not self._repair_removals(own):
                    findings.notes.append(f'"{prefix}{own.name}" has a "remove" that finds nothing; check it')
                findings.working += any(map(is_value, own.current))
                findings.unlinked += any(
                    p.element.closest("a") is None for p in own.places(0, own.current[0])
                )
        for own in filter(self._repairs.__contains__, self._fields):
            proposal, reason = self._repairs[own]
            evidence = evidence_of(proposal.values, reason)
            findings.changes.append(PathChange(prefix + own.name, own.node, own.branch, proposal, evidence))
        findings.texts = {str(key_of(own.current[0])) for own in self._fields}
        return findings

    def _diagnose(self, field: ConfigField) -> Diagnosis:
        others = {other: self._before[other] for other in self._fields if other is not field}
        return diagnose(field, self._before[field], len(self._lacking(field)), others)

    def _lacking(self, field: ConfigField) -> list[int]:
        """The records that are known to have had no value."""
        pairs = enumerate(zip(self._pairs, self._before[field], strict=True))
        return [number for number, (earlier, value) in pairs if earlier is not None and not is_value(value)]

    def _repair_by_same_values(self, field: ConfigField) -> None:
        try:
            found = by_same_values(field, self._before[field], self._lacking(field))
            if found and not any(self._is_read_by(other, field, found) for other in self._fields):
                self._accept(field, found, "the same values")
        except NoPathError:
            self._doubts[field] = "no one path gives its earlier values, though the pages still have them"

    def _is_read_by(self, other: ConfigField, field: ConfigField, proposal: Proposal) -> bool:
        """When a sale begins or ends, the price and the former price take each other's earlier values."""
        if other is field or other.earlier == field.earlier or self._states[other] in _BROKEN:
            return False
        found = numbered(proposal.values)
        return is_number(next(iter(found.values()))) and agreement(other.current, found) > _SAME_ABOVE

    def _suspect_positions(self) -> None:
        """Once a cell or an item has moved, the others' numbers say nothing, unless values bear them out."""
        rows = {own: _row_of(own.branch.path or "") for own in self._fields}
        moved = {rows[own] for own, state in self._states.items() if state in _BROKEN} - {None}
        for own in self._fields:
            are_known = is_wording(own.current[0]) and own.profile.share_known(own.current) > 0.5
            is_proven = are_known or any(map(is_value, self._before[own]))
            if rows[own] in moved and self._states[own] == Diagnosis.WORKS and not is_proven:
                self._states[own] = Diagnosis.MOVED

    def _mend_refusals(self, fields: Sequence[ConfigField]) -> None:
        for own in fields:
            if REFUSED in own.current and own not in self._doubts:
                old, reason = self._repairs.get(own, (_as_it_is(own), "its values in the other records"))
                if own.branch.path and (mended := without_refusals(own, old)):
                    self._accept(own, mended, reason)
                elif own in self._repairs and own.current.count(REFUSED) > _MOST_REFUSED * len(own.current):
                    self._doubts[own] = "the path to its likeliest values makes bad records too"
                    del self._repairs[own]

    def _convert_anew(self, field: ConfigField) -> bool:
        """Says whether only the spelling of its values has changed."""
        refuses = self._states[field] == Diagnosis.REFUSES and field.branch.path
        if new := with_other_conversion(field, self._before[field]) if refuses else None:
            self._accept(field, new, "its old path, and the range of its values")
        return bool(new)

    def _restore_form(self, field: ConfigField) -> None:
        if field in self._doubts or not field.branch.path:
            return
        old, reason = self._repairs.get(field, (_as_it_is(field), "the form of its earlier values"))
        wanted = in_earlier_form(field)
        if new := propose_column(field, wanted) if wanted else with_absolute_links(field, old):
            self._accept(field, new, reason)

    def _stray_share(self) -> float:
        usual = [
            own.current for own in self._fields if own.profile.fill_rate == 1 and own not in self._doubts
        ]
        strays = sum(2 * sum(map(is_value, record)) <= len(record) for record in zip(*usual, strict=True))
        return strays / len(self._records)

    def _check_relations(self) -> None:
        for low, high in reversed_pairs([own for own in self._fields if own not in self._doubts]):
            for own in (low, high):
                if self._states[own] not in _BROKEN:
                    self._states[own] = Diagnosis.WRONG
                self._doubts[own] = f'"{low.name}" would no longer be less than "{high.name}"'
                self._repairs.pop(own, None)

    def _accept(self, field: ConfigField, proposal: Proposal, reason: str) -> None:
        proposal = tidied(field, proposal)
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
            was_in_doubt = self._states[own] in (Diagnosis.MOVED, Diagnosis.UNRELATED)
            if column and was_in_doubt and agreement(own.current, column.values) == 1:
                continue
            if column and (proposal := propose_column(own, column.values)):
                self._accept(own, proposal, column.reason)
            elif column:
                self._doubts[own] = "no path gives its values"
            else:
                self._doubts[own] = matching.doubts.get(own.name) or _why_no_column(own)

    def _repair_removals(self, field: ConfigField) -> bool:
        """Says whether all of them work."""
        old, reason = self._repairs.get(field, (_as_it_is(field), "the likeness of its values"))
        new = with_removals(field, old, self._before[field]) if field.branch.path else old
        if new is not old:
            self._accept(field, new, reason)
        return not dead_removals(field, new.kept)


def _row_of(path: str) -> str | None:
    """The tag among whose like the path chooses by number."""
    return found[1] if (found := _BY_POSITION.search(path)) else None


def _as_it_is(field: ConfigField) -> Proposal:
    return Proposal(field.branch.path, (), field.branch.filters, field.current)


def _why_no_column(field: ConfigField) -> str:
    if not field.profile.values:
        return "the earlier records have no value of it"
    if not field.branch.path:
        return "it has several paths"
    return f"nothing in the pages is like its earlier values, such as {show(field.profile.values[-1])}"


def _what_to_check(field: ConfigField) -> str:
    if (value := next(filter(is_value, field.current), None)) is None:
        return "finds nothing; unless these records lack it, check it"
    return f"gives other values than before, such as {show(to_text(value))}; check it"
