"""A block at run time: find its records, keep those wanted, and read their fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Protocol

from scrapeflow.core.batch import as_dicts
from scrapeflow.core.columns import (
    Faults,
    as_lists,
    is_compact,
    lift_faults,
    listed,
    place_at,
    regroup,
    spread,
    take,
)
from scrapeflow.core.errors import BadValue
from scrapeflow.core.shape import Shape
from scrapeflow.plan.chain import AllOf, AnyOf, Chain
from scrapeflow.plan.scope import Scope
from scrapeflow.values.text import is_empty, is_false


@dataclass
class Trace:
    """What the evaluation of a batch notes beside its values."""

    matched: set[str] = field(default_factory=set)
    """The fields whose path found something."""


class Field(Protocol):
    """One entry of `imports`."""

    @property
    def shapes(self) -> dict[str, Shape]:
        """Its columns: one, or those of an inline block."""

    @property
    def fetches(self) -> int:
        """In how many places it asks for a document."""

    def columns(self, scope: Scope, faults: Faults, trace: Trace) -> Sequence[Sequence[Any]]: ...


def _fetches(chain: Chain) -> int:
    branches = chain.origin.chains if isinstance(chain.origin, AnyOf | AllOf) else []
    return sum(getattr(step.filter, "fetches", 0) for step in chain.steps) + sum(map(_fetches, branches))


def _has_a_value(column: Sequence[Any]) -> bool:
    return len(column.lines) >= len(column) if is_compact(column) else not all(map(is_empty, column))


def run_chain(chain: Chain, label: str, scope: Scope, faults: Faults, trace: Trace) -> Sequence[Any]:
    own: Faults = {}
    values = chain.origin.column(scope, own)
    if label not in trace.matched and _has_a_value(values):
        trace.matched.add(label)
    values = chain.finish(values, scope, own)
    for position, fault in own.items():
        fault.field = label
        faults.setdefault(position, fault)
    return values


@dataclass(frozen=True)
class ValueField:
    name: str
    label: str
    """Its name in messages, such as `sizes.label`."""
    chain: Chain

    @property
    def shapes(self) -> dict[str, Shape]:
        return {self.name: self.chain.shape}

    @property
    def fetches(self) -> int:
        return _fetches(self.chain)

    def columns(self, scope: Scope, faults: Faults, trace: Trace) -> list[Sequence[Any]]:
        return [run_chain(self.chain, self.label, scope, faults, trace)]


@dataclass(frozen=True)
class Block:
    label: str
    """Empty for the config itself."""
    main: Chain | None
    each: Chain | None
    where: list[Chain]
    limit: int | None
    fields: list[Field]
    next: Chain | None = None
    """Gives the links, or the cursor, of more documents for the config's own block."""

    @property
    def fetches(self) -> int:
        chains = filter(None, [self.main, self.each, *self.where])
        return sum(map(_fetches, chains)) + sum(field.fetches for field in self.fields)

    @property
    def shape(self) -> Shape:
        return Shape(dict, fields={name: s for field in self.fields for name, s in field.shapes.items()})

    def _label(self, key: str) -> str:
        return f"{self.label}.{key}" if self.label else key

    def find(self, scope: Scope, faults: Faults, trace: Trace) -> tuple[Scope, Sequence[int]]:
        """The block's records, and for each the position in `scope` of the item that it belongs to."""
        owners: Sequence[int] = range(scope.size)
        for key, chain in (("main", self.main), ("each", self.each)):
            if chain is None:
                continue
            own: Faults = {}
            matches = as_lists(run_chain(chain, self._label(key), scope, own, trace))
            if key == "main":
                self._check_main(matches, own)
            for position in own:
                matches[position] = []
            lift_faults(own, owners, faults)
            owners = spread(owners, map(len, matches))
            scope = scope.descend(matches, are_records=key == "each", numbered_per_page=not self.label)
            if chain.language is not None:
                # These items are not nodes of the page: each may be a document of its own.
                for context in scope.contexts:
                    context.records = None
                    context.is_embedded |= not getattr(chain.language, "is_on_page", False)
        return scope, owners

    def _check_main(self, matches: list[list[Any]], faults: Faults) -> None:
        for position, found in enumerate(matches):
            if len(found) > 1:
                message = f'{len(found)} matches where one was expected; narrow the path, or use "each"'
                faults.setdefault(position, BadValue(message, "many_matches", field=self._label("main")))
            elif not found and not self.label:
                faults.setdefault(position, BadValue("no match; check the path", "no_match", field="main"))

    def wanted(self, scope: Scope, owners: Sequence[int], faults: Faults, trace: Trace) -> Sequence[int]:
        """The positions of the records that pass `where` and `limit` with no fault."""
        kept: Sequence[int] = range(scope.size)
        if faults:
            kept = [position for position in kept if position not in faults]
        for number, chain in enumerate(self.where):
            own: Faults = {}
            values = run_chain(chain, self._label(f"where[{number}]"), scope.take(kept), own, trace)
            lift_faults(own, kept, faults)
            kept = [kept[p] for p, value in enumerate(values) if p not in own and not is_false(value)]
        if self.limit is not None:
            owned, limit = take(owners, kept), self.limit
            kept = [kept[p] for p in range(len(kept)) if p < limit or owned[p - limit] != owned[p]]
        return kept

    def read(self, scope: Scope, faults: Faults, trace: Trace) -> list[list[Any]]:
        return list(map(listed, self.read_compact(scope, faults, trace)))

    def read_compact(self, scope: Scope, faults: Faults, trace: Trace) -> list[Sequence[Any]]:
        return [column for field in self.fields for column in field.columns(scope, faults, trace)]


@dataclass(frozen=True)
class NestedField:
    name: str
    block: Block
    inline: bool
    is_list: bool

    @property
    def fetches(self) -> int:
        return self.block.fetches

    @property
    def shapes(self) -> dict[str, Shape]:
        shape = self.block.shape
        return dict(shape.fields) if self.inline else {self.name: shape.listed(self.is_list)}

    def columns(self, scope: Scope, faults: Faults, trace: Trace) -> list[list[Any]]:
        return self.gather(scope, None, scope.size, faults, trace)

    def gather(
        self, scope: Scope, sources: Sequence[int] | None, size: int, faults: Faults, trace: Trace
    ) -> list[list[Any]]:
        """Columns of `size` rows. `sources` has the row of each item, unless each is a row itself."""
        own: Faults = {}
        records, owners = self.block.find(scope, own, trace)
        lift_faults(own, range(size) if sources is None else sources, faults)
        if sources is not None:
            owners = take(sources, owners)
        own = {}
        kept = self.block.wanted(records, owners, own, trace)
        lift_faults(own, owners, faults)
        if len(kept) < records.size:
            records, owners = records.take(kept), take(owners, kept)
        own = {}
        columns = self.block.read(records, own, trace)
        lift_faults(own, owners, faults)
        if not self.inline:
            columns = [as_dicts(list(self.block.shape.fields), columns)]
        if not self.is_list:
            if sources is None and len(owners) == size:
                return columns
            for owner, following in pairwise(owners):
                if owner == following:
                    message = 'several rows where one was expected; pick one with "where", or drop "inline"'
                    faults.setdefault(owner, BadValue(message, "many_matches", field=self.block.label))
            return [place_at(owners, column, size) for column in columns]
        counts = [0] * size
        for owner in owners:
            counts[owner] += 1
        return [regroup(columns[0], counts)]
