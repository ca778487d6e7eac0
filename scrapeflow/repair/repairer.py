"""Goes through a block, and finds what to change in it."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import median

from scrapeflow.config.blocks import BlockNode, NestedBlock
from scrapeflow.config.chains import ChainNode
from scrapeflow.core.report import counted
from scrapeflow.markup.dom import Node
from scrapeflow.plan.chain import AllOf, AnyOf, FromPath
from scrapeflow.repair.columns import columns_for
from scrapeflow.repair.field import ConfigField
from scrapeflow.repair.fields_repairer import FieldsRepairer
from scrapeflow.repair.findings import Findings, PathChange
from scrapeflow.repair.matching import PageColumn
from scrapeflow.repair.pairing import pair
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.selectors import (
    holder_paths,
    listing_paths,
    main_paths,
    misses_records,
    next_path,
    path_without,
)
from scrapeflow.repair.values import is_value
from scrapeflow.writers.stored import Record, inner_records

_SELECTORS_TRIED = 2
_FIELDS_COMPARED = 6
_SMALL_BELOW = 0.7


class BlockRepairer:
    """`prefix` goes before the names of its fields in messages."""

    def __init__(self, block: BlockNode, earlier: Sequence[Record], prefix: str = "") -> None:
        self._block, self._earlier, self._prefix = block, earlier, prefix
        self._fields = cache(self._read_fields)

    def repair(
        self, outer: PageRecords, keys: Sequence[str] = ("main", "each"), *, is_new: bool = False
    ) -> Findings:
        """`keys` lead from the outer records to the block's own. `is_new` is for a new selector."""
        outer = outer.spelt(is_short=self._block.is_short)
        if not keys:
            return self._repair_fields(outer, is_new=is_new)
        key, *rest = keys
        node: ChainNode | None = getattr(self._block, key)
        chain = node and outer.compile(node, keep_nodes=True)
        if chain and (chain.language or chain.fetches):
            return Findings(notes=[f'"{self._prefix}{key}" leads into embedded data, which is not checked'])
        records = outer.inside(node)
        findings = self.repair(records, rest, is_new=is_new) if records else Findings()
        is_sound = findings.working and not findings.changes and not findings.failures
        if node is None or not self._earlier:
            return findings
        if is_sound and not (key == "each" and misses_records(records, self._fields(records))):
            return findings
        touched = {change.label for change in findings.changes} | findings.failures.keys()
        kept = {self._prefix + name for name in self._block.fields} - touched if findings.paired else set()
        for finder in (listing_paths, holder_paths) if key == "each" else (main_paths,):
            paths = finder(outer, self._fields(outer))
            others = list(self._with_other_selectors(outer, key, node, rest, paths))
            # A part of each record may hold more of the lost values, but lacks one that was never lost.
            better = [own for own in others if own.failures.keys().isdisjoint(kept)]
            findings = max([findings, *better], key=Findings.merit)
            # A listing may lack some of the earlier records, but the search for them is slow in a long one.
            if any(not own.paired or (own.records and own.records.is_sample) for own in others):
                break
        if findings.records is None and not findings.failures:
            findings.failures[self._prefix + key] = (
                "it finds nothing, and no other elements hold such records; `learn` drafts a new config"
            )
        return findings

    def _with_other_selectors(
        self, outer: PageRecords, key: str, node: ChainNode, rest: Sequence[str], paths: Iterator[str]
    ) -> Iterator[Findings]:
        """Finding paths takes long, so only the selectors with the likeliest columns are tried."""

        def proposal(path: str) -> Proposal:
            return Proposal(outer.spelling(path), (), node.filters)

        def inside(path: str) -> PageRecords:
            return outer.inside(proposal(path).applied_to(node))

        seen, tried = [[], outer.inside(node).roots], []
        for path in paths:
            if (records := inside(path)).roots not in seen:
                seen.append(records.roots)
                tried.append((*self._promise(records), path, records))
        for _, strays, path, records in sorted(tried, key=lambda own: -own[0])[:_SELECTORS_TRIED]:
            count = len(records.all_places)
            if key == "each" and (narrower := path_without(path, outer, records, strays)):
                path, records = narrower, inside(narrower)
            findings = self.repair(records, rest, is_new=True)
            if findings.is_convincing:
                evidence = counted(len(records.all_places), "elements")
                if left_out := count - len(records.all_places):
                    evidence += f", and not {left_out} among them without the usual values"
                findings.changes.insert(
                    0, PathChange(self._prefix + key, node, node, proposal(path), evidence)
                )
                yield findings
                if not findings.failures:
                    return

    def _promise(self, records: PageRecords) -> tuple[float, set[Node]]:
        """The worth of the fields' best columns, and the small new records that lack the usual ones."""
        fields = sorted(self._fields(records), key=lambda own: -own.profile.fill_rate)[:_FIELDS_COMPARED]
        pairs = pair(fields, len(records))
        best = {
            own: max(
                columns_for(own, own.before(pairs)), key=lambda column: column.score, default=PageColumn({})
            )
            for own in fields
        }
        usual = [
            column.values for own, column in best.items() if own.profile.fill_rate == 1 and column.score > 0
        ]
        # A record of full size that lacks the columns is only built otherwise.
        least = _SMALL_BELOW * median(map(len, records.texts))
        strays = {
            root
            for number, (root, texts) in enumerate(zip(records.roots, records.texts, strict=True))
            if pairs[number] is None
            and len(texts) < least
            and sum(number not in values for values in usual) >= min(2, len(usual) // 2 + 1)
        }
        return sum(column.worth for column in best.values()), strays

    def repair_next(self, node: ChainNode, pages: PageRecords, findings: Findings) -> None:
        """Adds to the findings for the block's records."""
        is_working = any(map(is_value, pages.spelt(is_short=True).values(node, keep_nodes=True)))
        if is_working or not (findings.records or findings.working):
            return
        places = findings.records.all_places if findings.records else ()
        if link := next_path(pages, places):
            findings.changes.append(PathChange("next", node, node, Proposal(link.path, (), ()), link.url))
        elif findings.changes and 0 < len(places) < len(self._earlier):
            findings.failures["next"] = "it finds nothing, and no link in these pages leads to a next one"
        else:
            findings.notes.append('"next" finds nothing; unless these are last pages, check it')

    def _read_fields(self, records: PageRecords) -> list[ConfigField]:
        """Those that read the page. Constants, variables and computed fields have nothing to repair."""
        fields = []
        for name, node in self._block.fields.items():
            if isinstance(node, ChainNode) and not (node.path or "").startswith(("$", "calc:")):
                chain = records.compile(node)
                if chain and isinstance(chain.origin, FromPath | AnyOf | AllOf) and not chain.fetches:
                    fields.append(ConfigField(name, node, chain.shape, records, self._earlier))
        return fields

    def _repair_fields(self, records: PageRecords, *, is_new: bool) -> Findings:
        findings = FieldsRepairer(self._fields(records), records, self._earlier).repair(
            self._prefix, is_new=is_new
        )
        for name, node in self._block.fields.items():
            if isinstance(node, NestedBlock):
                findings.add(self._repair_nested(name, node, records))
        return findings

    def _repair_nested(self, name: str, node: NestedBlock, records: PageRecords) -> Findings:
        if node.follow is None:
            return self.nested(name, node).repair(records)
        # The config's own links are followed once its records are known.
        return Findings(notes=[f'"{self._prefix}{name}.follow" is not checked'] if self._prefix else [])

    def nested(self, name: str, node: NestedBlock) -> "BlockRepairer":
        earlier = self._earlier
        if not node.inline:
            earlier = [own for record in earlier for own in inner_records(record, name)]
        return BlockRepairer(node, earlier, f"{self._prefix}{name}.")
