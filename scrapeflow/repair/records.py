"""The records that a block finds in the new pages, and what chains give for them on the real engine."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from scrapeflow.config.chains import ChainNode, FilterNode, PathNode
from scrapeflow.config.tree import TOP
from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.errors import Problem
from scrapeflow.core.path import Context
from scrapeflow.core.reader import Reader
from scrapeflow.learn.locate.occurrences import Occurrence, PageText, ValueText
from scrapeflow.learn.locate.value_formats import TextMatch
from scrapeflow.learn.paths.structure import elements_up_to
from scrapeflow.learn.trial import REFUSED, Sample, Trial
from scrapeflow.markup.dom import Element, Node, is_element
from scrapeflow.plan.chain import Chain
from scrapeflow.plan.chain_compiler import ChainCompiler
from scrapeflow.plan.loose_paths import OnlyMatch, with_prefix
from scrapeflow.plan.scope import Scope
from scrapeflow.repair.labels import label_of
from scrapeflow.repair.tails import tails_of
from scrapeflow.repair.teasers import is_in_teaser

CONTACT_SCHEME = re.compile(r"^(?:tel|mailto):")
NOTHING = "css::not(*)"
_MOST_RECORDS = 60


def chain_node(path: str, filters: Sequence[FilterNode] = ()) -> ChainNode:
    return ChainNode(TOP, PathNode(TOP, path), list(filters), None)


def whole(source: ValueText) -> Occurrence:
    return Occurrence(
        source.node, source.attribute, source.text, TextMatch(0, len(source.text)), source.embeddings
    )


def is_before_cents(source: ValueText) -> bool:
    """Whether it is only the whole part of a price such as 628<sup>99</sup>."""
    if source.attribute or not source.text[-1:].isdigit():
        return False
    after = next(iter(source.node.next_siblings), None)
    return is_element(after) and after.tag == "sup" and bool(re.fullmatch(r"\d\d", after.text))


class PageRecords:
    """`places` has each record's page and element. `is_short` says that paths are spelt as in `get`."""

    def __init__(self, reader: Reader, places: Sequence[tuple[PageText, Node]], *, is_short: bool) -> None:
        self.reader, self.is_short, self.all_places = reader, is_short, places
        self.places = places[:: len(places) // _MOST_RECORDS + 1]
        """Those that are looked at."""
        self.is_sample = len(self.places) < len(places)
        self.pages = [page for page, _ in self.places]
        self.roots = [root for _, root in self.places]
        self.are_pages = not any(map(is_element, self.roots))
        self._scope = Scope([Context(page.page, [root], [0]) for page, root in self.places])
        self._kinds: dict[Hashable, list[Hashable]] = {}

    def __len__(self) -> int:
        return len(self.places)

    def spelt(self, *, is_short: bool) -> "PageRecords":
        return (
            self
            if is_short == self.is_short
            else PageRecords(self.reader, self.all_places, is_short=is_short)
        )

    def spelling(self, path: str) -> str:
        """The path with a prefix, if `get` would take it for CSS."""
        is_mistaken = self.is_short and not path.startswith("css:") and with_prefix(path).startswith("css:")
        return f"xpath:{path}" if is_mistaken else path

    def trial(self, numbers: Sequence[int]) -> Trial:
        return Trial(self.reader, [Sample(self.pages[n].page, self.roots[n]) for n in numbers])

    def compile(self, node: ChainNode, *, keep_nodes: bool = False) -> Chain | None:
        """None for a chain with a fault."""
        respell = partial(with_prefix, is_relative=not self.are_pages) if self.is_short else str
        if self.is_short and node.bare_path and not keep_nodes:
            node = node._replace(filters=[FilterNode(node.location, OnlyMatch)])
        problems: list[Problem] = []
        compiler = ChainCompiler(self.reader.setting, problems, respell)
        chain = compiler.compile(node, self.reader, keep_nodes=keep_nodes)
        return None if problems else chain

    def values(self, node: ChainNode, *, keep_nodes: bool = False) -> list[Any]:
        """What the chain gives for each record, or REFUSED."""
        faults: Faults = {}
        chain = self.compile(node, keep_nodes=keep_nodes)
        return _marked(chain.column(self._scope, faults), faults) if chain else [REFUSED] * len(self)

    def inside(self, selector: ChainNode | None) -> "PageRecords":
        """The records that an `each` or a `main` leads to."""
        if selector is None:
            return self
        matches = as_lists(self.values(selector, keep_nodes=True))
        places = [
            (p, e) for p, found in zip(self.pages, matches, strict=True) for e in found if is_element(e)
        ]
        return PageRecords(self.reader, places, is_short=self.is_short)

    def reads_other_records(self, path: str) -> bool:
        """Whether it leads from a record into another, whose value may be the same by chance."""
        if path.startswith("css:") or self.are_pages:
            return False
        roots = {root for _, root in self.all_places}
        matches = as_lists(self.values(chain_node(path), keep_nodes=True))
        return any(
            next((above for above in (node, *node.ancestors) if above in roots), root) != root
            for root, found in zip(self.roots, matches, strict=True)
            for node in filter(is_element, found)
        )

    @cached_property
    def texts(self) -> list[list[ValueText]]:
        """The texts of each record, in the page's order."""
        inside: dict[tuple[int, Node], list[ValueText]] = {(id(p), root): [] for p, root in self.places}
        tails = tails_of([root for _, root in self.all_places])
        inside |= {
            (id(p), tail): inside[id(p), root] for p, root in self.places for tail in tails.get(root, ())
        }
        for page in {id(page): page for page in self.pages}.values():
            for source in reversed(page.source_texts):
                for node in (source.node, *source.node.ancestors) if source.text else ():
                    if (id(page), node) in inside:
                        inside[id(page), node].append(source)
        return [inside[id(page), root] for page, root in self.places]

    def filtered(self, matches: Sequence[Sequence[Any]], filters: Sequence[FilterNode]) -> list[list[Any]]:
        """What the filters make of each of a record's texts or elements, were it the only match."""
        if not filters:
            return list(map(list, matches))
        chain, values = self.compile(chain_node("css:*", filters)), []
        known: dict[PageText, dict[Any, Any]] = defaultdict(dict)
        for (page, root), own in zip(self.places, matches, strict=True):
            # Most of a record's texts are also in the others.
            if chain and (new := [match for match in dict.fromkeys(own) if match not in known[page]]):
                scope = Scope([Context(page.page, [root] * len(new), [0] * len(new))])
                faults: Faults = {}
                found = chain.finish([[match] for match in new], scope, faults)
                known[page].update(zip(new, _marked(found, faults), strict=True))
            values.append(list(map(known[page].get, own)))
        return values

    def places_of(self, number: int, source: ValueText) -> list[Hashable]:
        """The kinds of place that a text stands in: by names, by tags alone, and by words beside a number."""
        if source.embeddings:
            return [re.sub(r"\[\d*\]", "", str(source.embeddings[0].filters))]
        if (key := (number, source.node, source.attribute)) not in self._kinds:
            occurrence, root = whole(source), self.roots[number]
            kinds = list(map(_kind, elements_up_to(occurrence.element, root)))
            label = label_of(occurrence, only_marked=True)
            # A title may have a colon too.
            is_label = label not in source.text or source.text.removeprefix(label)[:1].isdigit()
            end = occurrence.last_step, label * is_label
            self._kinds[key] = [(*kinds[:4], end), *[(*(own[:2] for own in kinds), end)] * is_element(root)]
            is_figure = re.search(r"\d", source.text) and occurrence.element.closest("ul, ol") in (
                None,
                root.parent,
            )
            if not label and is_figure and (words := label_of(occurrence)):
                self._kinds[key].append((occurrence.element.tag, words))
        return self._kinds[key]

    def is_of_another(self, place: Occurrence) -> bool:
        """Whether a detail page says this about another record."""
        is_one_a_page = len(set(self.pages)) == len(self.all_places)
        return is_one_a_page and not place.embeddings and is_in_teaser(place.element)

    def position_of(self, number: int, source: ValueText) -> float:
        """From 0 to 1: how far into its record a text stands."""
        positions = self._positions[number]
        return positions.get(source.node, 0) / max(len(self.texts[number]), 1)

    @cached_property
    def _positions(self) -> list[dict[Node, int]]:
        return [{source.node: at for at, source in enumerate(texts)} for texts in self.texts]


@lru_cache(10_000)
def _kind(element: Element) -> tuple[Any, ...]:
    classes = [name for name in (element.attr("class") or "").split() if not re.search(r"\d{3}", name)]
    cell = sum(map(is_element, element.previous_siblings)) if element.tag == "td" else None
    scheme = CONTACT_SCHEME.findall(element.attr("href") or "")
    return element.tag, cell, *scheme, *classes[:1], *map(element.attr, ("itemprop", "property", "name"))


def _marked(values: Sequence[Any], faults: Faults) -> list[Any]:
    return [REFUSED if position in faults else value for position, value in enumerate(values)]
