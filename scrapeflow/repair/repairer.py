"""Goes through a block, and finds what to change in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scrapeflow.config.blocks import BlockNode, NestedBlock
from scrapeflow.config.chains import ChainNode
from scrapeflow.core.errors import show
from scrapeflow.core.report import counted
from scrapeflow.plan.chain import AllOf, AnyOf, FromPath
from scrapeflow.repair.columns import Ambiguous, by_columns
from scrapeflow.repair.diagnosis import State, diagnose
from scrapeflow.repair.earlier import Record, inner_records
from scrapeflow.repair.field import Field
from scrapeflow.repair.pairing import pair
from scrapeflow.repair.profile import is_value
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import Records
from scrapeflow.repair.same_values import by_same_values
from scrapeflow.repair.selectors import each_paths, main_paths, next_path
from scrapeflow.values.text import to_text

_SAMPLES_SHOWN = 3


class Change(NamedTuple):
    label: str
    node: ChainNode
    branch: ChainNode
    """The part of it that the proposal replaces."""
    proposal: Proposal
    evidence: str


@dataclass
class Findings:
    changes: list[Change] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each field that no longer works is left as it was."""
    notes: list[str] = field(default_factory=list)
    working: int = 0
    """The fields that give values, with these changes."""
    paired: int = 0
    """The records that are earlier ones."""
    records: Records | None = None

    def merit(self) -> tuple[int, int]:
        return self.working, self.paired

    def add(self, other: "Findings") -> None:
        self.changes += other.changes
        self.failures |= other.failures
        self.notes += other.notes
        self.working += other.working


class BlockRepairer:
    """`prefix` goes before the names of its fields in messages."""

    def __init__(self, block: BlockNode, earlier: Sequence[Record], prefix: str = "") -> None:
        self._block, self._earlier, self._prefix = block, earlier, prefix

    def repair(self, outer: Records, keys: Sequence[str] = ("main", "each")) -> Findings:
        """`keys` are the selectors that lead from the outer records to the block's own."""
        outer = outer.spelt(is_short=self._block.is_short)
        if not keys:
            return self._repair_fields(outer)
        key, *rest = keys
        node: ChainNode | None = getattr(self._block, key)
        chain = node and outer.compile(node, keep_nodes=True)
        if chain and (chain.language or chain.fetches):
            return Findings(notes=[f'"{self._prefix}{key}" leads into embedded data, which is not checked'])
        records = outer.inside(node)
        findings = self.repair(records, rest) if records else Findings()
        is_sound = findings.working and not findings.changes and not findings.failures
        if node is None or is_sound or not self._earlier:
            return findings
        findings = max([findings, *self._with_other_selectors(outer, key, node, rest)], key=Findings.merit)
        if findings.records is None and not findings.failures:
            findings.failures[self._prefix + key] = (
                "it finds nothing, and no other elements hold such records"
            )
        return findings

    def _with_other_selectors(
        self, outer: Records, key: str, node: ChainNode, rest: Sequence[str]
    ) -> Iterator[Findings]:
        seen = [outer.inside(node).roots]
        for path in (each_paths if key == "each" else main_paths)(outer, list(self._fields(outer))):
            proposal = Proposal(outer.spelling(path), (), node.filters)
            records = outer.inside(proposal.applied_to(node))
            if not records or records.roots in seen:
                continue
            seen.append(records.roots)
            findings = self.repair(records, rest)
            # A menu has names and links too, so with no earlier record in it most fields must be there.
            if findings.working >= max(len(findings.failures) * (1 if findings.paired else 2), 1):
                evidence = counted(len(records.all_places), "elements")
                findings.changes.insert(0, Change(self._prefix + key, node, node, proposal, evidence))
                yield findings

    def repair_next(self, node: ChainNode, pages: Records, findings: Findings) -> None:
        """Adds to the findings for the block's records."""
        if (
            any(map(is_value, pages.spelt(is_short=True).values(node, keep_nodes=True)))
            or not findings.records
        ):
            return
        if link := next_path(pages, findings.records):
            findings.changes.append(Change("next", node, node, Proposal(link.path, (), ()), link.url))
        elif findings.changes and len(self._earlier) > len(findings.records.all_places):
            findings.failures["next"] = "it finds nothing, and no link in these pages leads to a next one"
        else:
            findings.notes.append('"next" finds nothing; unless these are last pages, check it')

    def _fields(self, records: Records) -> Iterator[Field]:
        """Those that read the page. Constants, variables and computed fields have nothing to repair."""
        for name, node in self._block.fields.items():
            if isinstance(node, ChainNode) and not (node.path or "").startswith(("$", "calc:")):
                chain = records.compile(node)
                if chain and isinstance(chain.origin, FromPath | AnyOf | AllOf) and not chain.fetches:
                    yield Field(name, node, chain.shape, records, self._earlier)

    def _repair_fields(self, records: Records) -> Findings:
        findings, fields = Findings(records=records), list(self._fields(records))
        pairs = pair(fields, len(records))
        findings.paired = len(set(pairs) - {None})
        broken = []
        for own in fields:
            before = [None if number is None else own.earlier[number] for number in pairs]
            lacked = sum(n is not None and not is_value(v) for n, v in zip(pairs, before, strict=True))
            state = diagnose(own, before, lacked, [other for other in fields if other is not own])
            proposal = by_same_values(own, before) if state != State.WORKS and own.branch.path else None
            if proposal:
                self._accept(own, proposal, "the same values", findings)
            elif state in (State.WORKS, State.CHANGED):
                findings.working += any(map(is_value, own.current))
            else:
                broken.append((own, before, state))
        # These come last, so that no field takes the values that are surely another's.
        for own, before, state in broken:
            taken = [other.current for other in fields if other is not own]
            if reason := self._repair_by_columns(own, before, taken, findings):
                findings.failures[self._prefix + own.name] = f"{state.value}, and {reason}"
        for name, node in self._block.fields.items():
            if isinstance(node, NestedBlock):
                findings.add(self._repair_nested(name, node, records))
        return findings

    def _repair_by_columns(
        self, own: Field, before: list[Any], taken: list[list[Any]], findings: Findings
    ) -> str | None:
        """Gives the reason if it can't."""
        if not own.profile.values:
            return "the earlier records have no value of it"
        if not own.branch.path:
            return "it has several paths"
        try:
            found = by_columns(own, before, taken)
        except Ambiguous as doubt:
            return f"it could be either {' or '.join(map(show, doubt.samples))}"
        if found is None:
            return f"nothing in the pages is like its earlier values, such as {show(own.profile.values[-1])}"
        self._accept(own, *found, findings)
        return None

    def _accept(self, own: Field, proposal: Proposal, reason: str, findings: Findings) -> None:
        given = list(filter(is_value, proposal.values))
        samples = ", ".join(list(dict.fromkeys(show(to_text(value)) for value in given))[:_SAMPLES_SHOWN])
        evidence = f"{samples} (in {len(given)} of {len(proposal.values)} records; found by {reason})"
        findings.changes.append(Change(self._prefix + own.name, own.node, own.branch, proposal, evidence))
        findings.working += 1
        own.current = list(proposal.values)

    def _repair_nested(self, name: str, node: NestedBlock, records: Records) -> Findings:
        label = self._prefix + name
        if node.follow:
            if not any(
                map(is_value, records.spelt(is_short=node.is_short).values(node.follow, keep_nodes=True))
            ):
                return Findings(
                    failures={f"{label}.follow": "it finds nothing, and records don't hold links"}
                )
            return Findings(notes=[f'the pages behind "{label}.follow" are not checked'])
        earlier = (
            self._earlier if node.inline else [own for r in self._earlier for own in inner_records(r, name)]
        )
        return BlockRepairer(node, earlier, f"{label}.").repair(records)
