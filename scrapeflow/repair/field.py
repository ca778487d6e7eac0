"""A field of the config, with its earlier values and what it gives now."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

from scrapeflow.config.chains import AnyNode, ChainNode, FilterNode, PathNode
from scrapeflow.config.tree import TOP
from scrapeflow.core.options import changed
from scrapeflow.core.shape import Shape
from scrapeflow.filters.struck import STRUCK
from scrapeflow.learn.locate.occurrences import Occurrence, ValueText
from scrapeflow.learn.paths.names import FieldHints, words_of
from scrapeflow.markup.dom import is_element
from scrapeflow.plan.chain_compiler import filter_signature
from scrapeflow.repair.earlier import as_shaped
from scrapeflow.repair.loose_readings import Reading, read_loosely
from scrapeflow.repair.names import Names
from scrapeflow.repair.profile import ENOUGH_VALUES, Profile
from scrapeflow.repair.records import NOTHING, PageRecords, is_before_cents, whole
from scrapeflow.repair.values import first_item, is_value, is_wording, key_of
from scrapeflow.values.text import to_text
from scrapeflow.writers.stored import Record

_EMBEDDED_DATA = re.compile(r"json_ld|schema_org|from_\w+")
_PRESENTATION = ("class", "style", "id", "width", "height", "type", "role", "rel", "target")
_KNOWN_ABOVE = 0.8
_MOST_STRAYS = 0.15
_RARE_BELOW = 0.8
_LINK = re.compile(r"\S*[/?.]\S+")


class ConfigField:
    def __init__(
        self, name: str, node: ChainNode, shape: Shape, records: PageRecords, earlier: Sequence[Record]
    ) -> None:
        self.name, self.node, self.shape, self.records = name, node, shape, records
        self.branch = node.start.chains[0] if isinstance(node.start, AnyNode) else node
        """The chain whose path a repair replaces."""
        self.earlier = [as_shaped(record.get(name), shape) for record in earlier]
        self._earlier_records = earlier
        self.reads_attribute = bool(re.search(r"/@|attr\b|_url'", str(self.branch.written)))
        self.is_stored = any(name in record for record in earlier)
        self.current = records.values(node)
        # What `default` or `exists` makes of no match at all is no sign of life.
        blank = key_of(
            records.values(self.with_branch(self.branch._replace(start=PathNode(TOP, NOTHING))))[0]
        )
        self._blank = None if isinstance(node.start, AnyNode) else blank
        self.current, self.earlier = self.without_blanks(self.current), self.without_blanks(self.earlier)
        self.profile = Profile(self.earlier)

    @cached_property
    def names(self) -> Names:
        return Names(self.name, self.branch, self.records)

    @property
    def gives_one_new_text(self) -> bool:
        """Whether all of several records get the same text or link, which no earlier one had."""
        first = key_of(self.current[0])
        is_new = first is not None and not self.profile.share_known(self.current[:1])
        is_one = len(self.current) >= ENOUGH_VALUES and all(key_of(own) == first for own in self.current)
        return is_new and is_one and self.profile.kinds <= {"text", "link"}

    @cached_property
    def _data_texts(self) -> frozenset[str]:
        """The earlier texts of all fields, but for those that most records had, which may be labels."""
        records = self._earlier_records
        counts = Counter(own for record in records for own in record.values() if type(own) is str)
        return frozenset(text for text, count in counts.items() if count <= max(1, len(records) / 2))

    def before(self, pairs: Sequence[int | None]) -> list[Any]:
        """The earlier value of each record, from the numbers of the earlier records that they are."""
        return [None if number is None else self.earlier[number] for number in pairs]

    def places(self, number: int, value: Any) -> list[Occurrence]:
        """Where a record has a whole text that the field's filters make this value of."""
        key = key_of(first_item(value))
        return [
            whole(source) for source, own in self.readings[number] if is_value(own) and key_of(own) == key
        ]

    def is_replaced_at(self, place: Occurrence) -> bool:
        """What is struck out has been replaced, unless the field is a former price, and so is rare."""
        return self.profile.fill_rate >= _RARE_BELOW and place.element.closest(STRUCK) is not None

    def owns(self, values: Sequence[Any], rival: "ConfigField") -> bool:
        """Whether these were this field's earlier values, and not the other's."""
        is_telling = len(values) >= ENOUGH_VALUES or is_wording(values[0])
        # A column by position has another field's words in the records that lack a part before it.
        strays = [own for own in values if is_wording(own) and not rival.profile.share_known([own])]
        if sum(self.profile.counts[key_of(own)] > 1 for own in strays) > max(2, _MOST_STRAYS * len(values)):
            return True
        return is_telling and self.profile.share_known(values) > _KNOWN_ABOVE >= rival.profile.share_known(
            values
        )

    def without_blanks(self, values: Sequence[Any]) -> list[Any]:
        return [None if is_value(value) and key_of(value) == self._blank else value for value in values]

    def values_of(self, branch: ChainNode) -> list[Any]:
        return self.without_blanks(self.records.values(self.with_branch(branch)))

    def with_branch(self, branch: ChainNode) -> ChainNode:
        """The field's chain with only this branch, since a fallback would hide that it gives nothing."""
        if not isinstance(start := self.node.start, AnyNode):
            return branch
        return self.node._replace(start=changed(start, chains=[branch]))

    @cached_property
    def value_filters(self) -> list[FilterNode]:
        """The branch's filters without those that choose among its matches, or lead into embedded data."""
        filters = self.branch.filters
        start = max((n + 1 for n, f in enumerate(filters) if _EMBEDDED_DATA.match(str(f.filter))), default=0)
        kept: list[FilterNode] = []
        for number, node in enumerate(filters[start:], start):
            signature = filter_signature(node, self.records.reader.setting.folder)
            if node.filter == "split":
                return kept + filters[number:]
            if signature and signature.kind == "reduce":
                return kept + filters[number + 1 :]
            if signature and signature.kind != "filter":
                kept.append(node)
        return kept

    @cached_property
    def readings(self) -> list[list[Reading]]:
        """For each record, all that the field could be read from."""
        outer = self.node.filters if self.branch is not self.node else []
        filters, folder = [*self.value_filters, *outer], self.records.reader.setting.folder
        signatures = [filter_signature(node, folder) for node in filters[:1]]
        takes_elements = any(s and s.takes in ("raw nodes", "nodes or text", "nodes") for s in signatures)
        is_link = any(node.filter == "absolute_url" for node in filters[:1])
        ignored = () if re.search(r"/@|attr\b", str(self.branch.written)) else _PRESENTATION

        def is_wanted(source: ValueText) -> bool:
            # Any word would pass for a relative link.
            is_other = source.attribute in ignored or is_before_cents(source)
            return not is_other and (not is_link or bool(_LINK.fullmatch(source.text)))

        sources = [list(filter(is_wanted, texts)) for texts in self.records.texts]
        matches: list[list[Any]] = [[source.text for source in own] for own in sources]
        for number, root in enumerate(self.records.roots if takes_elements else ()):
            elements = list(filter(is_element, root.iter_elements(include_self=True)))
            sources[number] += [ValueText(e, None, " ".join(e.text[:500].split())) for e in elements]
            matches[number] += elements
        return [
            list(map(Reading, own, map(first_item, self.without_blanks(values))))
            for own, values in zip(sources, self.records.filtered(matches, filters), strict=True)
        ]

    @cached_property
    def loose_readings(self) -> list[list[Reading]]:
        """Those with a value. In a text where the field's filters find none, it may be the one number."""
        return read_loosely(self)

    @cached_property
    def confirmed(self) -> list[set[Hashable]]:
        """For each record, the values that it has both in its text and in its structured data."""
        return [
            {key_of(value) for source, value in own if source.attribute == "content" or source.embeddings}
            & {key_of(value) for source, value in own if not source.attribute and not source.embeddings}
            for own in self.loose_readings
        ]

    def hints(self, values: Sequence[Any]) -> FieldHints:
        """For paths to these values, which must not rest on them."""
        texts = frozenset(to_text(first_item(value)) for value in values if is_value(value))
        words = frozenset(word for text in texts for word in words_of(text[:60]) if len(word) > 2)
        return FieldHints(self.name, words, texts, is_compared=len(texts) > 1, no_labels=self._data_texts)
