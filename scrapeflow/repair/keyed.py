"""Repairs a block whose paths are names: the keys of JSON, or the header of a table.

The candidates are the paths that `learn` would draft for the first document.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scrapeflow.config.chains import ChainNode
from scrapeflow.config.model import Config
from scrapeflow.core.document import Document
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.options import changed
from scrapeflow.core.report import counted
from scrapeflow.core.shape import Shape
from scrapeflow.learn.discover.choices import PageChoices, json_choices
from scrapeflow.learn.inputs import LoadedInput
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.repair.earlier import as_shaped
from scrapeflow.repair.evidence import UNRELATED, reason_of, score_of
from scrapeflow.repair.findings import Findings, PathChange, evidence_of
from scrapeflow.repair.matching import Matching, PageColumn, numbered
from scrapeflow.repair.names import name_match
from scrapeflow.repair.profile import Profile
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.values import are_unrelated, is_value, key_of
from scrapeflow.values.text import to_text
from scrapeflow.writers.stored import Record

_DRAFTS_TRIED = 4
_KNOWN_ABOVE = 0.6
_FITTING_FROM = 0.6
_MARKUP_FILTERS = (
    "attr",
    "image_url",
    "matches",
    "must_match",
    "not_struck",
    "nth",
    "regex",
    "remove",
    "select",
)


def _proposals(drafted: list[Any], node: ChainNode) -> Iterator[Proposal]:
    """With the field's filters, without those that led from the markup to its text, and for other dates."""
    path = drafted[0]
    yield Proposal(path, (), node.filters)
    rest = [own for own in node.filters if own.filter not in _MARKUP_FILTERS]
    if len(rest) < len(node.filters):
        yield Proposal(path, ["absolute_url"] * any(own.filter == "image_url" for own in node.filters), rest)
    for number, own in enumerate(node.filters):
        if own.filter in ("date", "datetime"):
            # The site may now write its dates in another way.
            formats = [step for step in drafted[1:] if isinstance(step, dict) and own.filter in step]
            yield Proposal(path, formats or [own.filter], node.filters[number + 1 :])


def _pairs(taken: Mapping[str, Sequence[Any]], earlier: Sequence[Record]) -> dict[int, Record]:
    """The earlier records among the new ones, by the working field that tells most records apart."""
    name = max(taken, key=lambda own: len(set(map(key_of, taken[own]))), default="")
    texts = [to_text(value) if is_value(value) else None for value in taken.get(name, ())]
    by_text = {to_text(record.get(name)): record for record in earlier if is_value(record.get(name))}
    counts = Counter(texts)
    return {n: by_text[text] for n, text in enumerate(texts) if text in by_text and counts[text] == 1}


class KeyedRepairer:
    """`reader` is the name of the built-in reader that the config uses."""

    def __init__(
        self, config: Config, reader: str, documents: Sequence[Document], earlier: Sequence[Record]
    ) -> None:
        self._config, self._reader, self._documents, self._earlier = config, reader, documents, earlier
        self._fields = {
            name: node
            for name, node in config.block.fields.items()
            if isinstance(node, ChainNode) and not (node.path or "").startswith(("$", "calc:"))
        }

    def repair(self) -> Findings:
        each = self._config.block.each
        drafts = list(self._drafts())
        attempts = [self._repair_fields(each, draft) for draft in drafts or [{}]]
        best = max(attempts, key=Findings.merit)
        if best.working or each is None:
            return best
        for draft in (own for own in drafts if "each" in own):
            start, *added = draft["each"] if isinstance(draft["each"], list) else [draft["each"]]
            proposal = Proposal(start, added, ())
            findings = self._repair_fields(new := proposal.applied_to(each), draft)
            if findings.is_convincing and findings.merit() > best.merit():
                count = len(self._values(new, Proposal("$source", (), ()).applied_to(each)))
                findings.changes.insert(
                    0, PathChange("each", each, each, proposal, counted(count, "records"))
                )
                best = findings
        return (
            best if best.working else Findings(failures={"each": "no list in these pages has such records"})
        )

    def _drafts(self) -> Iterator[dict[str, Any]]:
        first, is_json = self._documents[0], self._reader.startswith("json")
        try:
            choices = (
                json_choices(first, self._reader) if is_json else PageChoices([LoadedInput(first)]).choices()
            )
        except BadValue:
            return
        for choice in choices[:_DRAFTS_TRIED]:
            sketch = choice.sketch()
            is_table = "table" in str(sketch.config["reader"])
            if is_table if self._reader == "table" else sketch.is_data:
                yield sketch.config

    def _values(self, each: ChainNode | None, node: ChainNode) -> list[Any]:
        """What a run with only this field gives; null for a bad record."""
        block = changed(self._config.block, each=each, imports={"value": node}, where=[], omit=[])
        settings = changed(self._config.settings, expect=None)
        try:
            plan = CheckedConfig(replace(self._config, block=block, settings=settings, result=None)).plan(
                self._reader
            )
        except ConfigError:
            return []
        if plan.block.fetches:
            return []
        records, accounting = plan.extract(self._documents)
        return [*records.columns.get("value", ()), *[None] * len(accounting.rejected)]

    def _repair_fields(self, each: ChainNode | None, draft: dict[str, Any]) -> Findings:
        current = {name: self._values(each, node) for name, node in self._fields.items()}
        taken = {name: values for name, values in current.items() if any(map(is_value, values))}
        pairs = _pairs(taken, self._earlier)
        chains = [chain for chain in draft.get("imports", {}).values() if isinstance(chain, list)]
        columns: dict[str, dict[PageColumn, Proposal]] = {}
        for name, values in current.items():
            earlier, node = [record.get(name) for record in self._earlier], self._fields[name]
            if name not in taken and (not values or (1 - Profile(earlier).fill_rate) ** len(values) <= 0.5):
                columns[name] = {
                    column: proposal
                    for at, drafted in enumerate(chains)
                    for proposal in _proposals(drafted, node)
                    if (column := self._column(name, each, proposal, at, pairs))
                }
        matching, findings = Matching(columns, taken, self._earlier), Findings(working=len(taken))
        for name in columns:
            node = self._fields[name]
            if column := matching.chosen.get(name):
                proposal = next(new for own, new in columns[name].items() if own.values is column.values)
                evidence = evidence_of(self._values(each, proposal.applied_to(node)), column.reason)
                findings.changes.append(PathChange(name, node, node, proposal, evidence))
                findings.working += 1
            else:
                reason = matching.doubts.get(name) or "nothing is like its earlier values"
                findings.failures[name] = f"it finds nothing, and {reason}"
        return findings

    def _column(
        self, name: str, each: ChainNode | None, proposal: Proposal, at: int, pairs: Mapping[int, Record]
    ) -> PageColumn | None:
        node, path = self._fields[name], proposal.start
        found = self._values(each, proposal.applied_to(node))
        if not (given := list(numbered(found).values())):
            return None
        shape = Shape.of_values(given)
        profile = Profile([as_shaped(record.get(name), shape) for record in self._earlier])
        if profile.share_fitting(given) < _FITTING_FROM:
            return None
        signs, named = profile.signs(given, len(found)), name_match((name, str(node.path)), str(path))
        known = [
            (own, as_shaped(pairs[n].get(name), shape)) for n, own in numbered(found).items() if n in pairs
        ]
        # A key declares what its value is. Records may not be paired, so known values count as the same.
        is_same = signs.known > _KNOWN_ABOVE and len(set(map(key_of, given))) > 1
        signs = signs._replace(
            name=named, named_form=named, first=True, closeness=is_same, shown_edit=is_same
        )
        if are_unrelated([(new, old) for new, old in known if is_value(old)]):
            signs, is_same = signs._replace(closeness=UNRELATED), False
        reason = "the same values" if is_same else reason_of(signs)
        return PageColumn(
            numbered(found), score_of(signs, is_many=profile.is_comparable(given)), reason, at, path
        )
