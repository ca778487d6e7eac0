"""Goes through a block, and finds what to change in it."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Any

from scrapeflow.config.blocks import BlockNode, NestedBlock
from scrapeflow.config.chains import ChainNode
from scrapeflow.core.errors import show
from scrapeflow.core.report import counted
from scrapeflow.plan.chain import AllOf, AnyOf, FromPath
from scrapeflow.repair.columns import Ambiguous, by_columns
from scrapeflow.repair.diagnosis import State, diagnose
from scrapeflow.repair.earlier import Record, inner_records
from scrapeflow.repair.field import Field
from scrapeflow.repair.findings import Change, Findings, evidence_of
from scrapeflow.repair.pairing import pair
from scrapeflow.repair.profile import is_value, key_of
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import Records
from scrapeflow.repair.same_values import by_same_values
from scrapeflow.repair.selectors import each_paths, main_paths, next_path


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
            if findings.is_convincing:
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
        findings.fullness = mean([own.fullness(own.current) for own in fields] or [0.0])
        for number in range(len(records)):
            findings.texts[number] = {str(key_of(own.current[number])) for own in fields}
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
        evidence = evidence_of(proposal.values, reason)
        findings.changes.append(Change(self._prefix + own.name, own.node, own.branch, proposal, evidence))
        findings.working += 1
        own.current = list(proposal.values)

    def _repair_nested(self, name: str, node: NestedBlock, records: Records) -> Findings:
        if node.follow is None:
            return self.nested(name, node).repair(records)
        # The config's own links are followed once its records are known.
        return Findings(notes=[f'"{self._prefix}{name}.follow" is not checked'] if self._prefix else [])

    def nested(self, name: str, node: NestedBlock) -> "BlockRepairer":
        earlier = self._earlier
        if not node.inline:
            earlier = [own for record in earlier for own in inner_records(record, name)]
        return BlockRepairer(node, earlier, f"{self._prefix}{name}.")
