"""A plan that notes what each chain matched, and what each filter made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import plain
from scrapeflow.plan.block import Block, NestedField, Trace
from scrapeflow.plan.chain import AllOf, AnyOf, Chain, FromPath
from scrapeflow.plan.follow import FollowField, Reading
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.step import Step


@dataclass(frozen=True, slots=True)
class Passage:
    """One record's way through one chain."""

    label: str
    path: str | None
    """As the config writes it."""
    page: Page
    item: Any
    index: int
    stages: list[tuple[str, Any]]
    """What the path gave, then each filter's name and result."""
    fault: BadValue | None
    joins_branches: bool
    """The chain starts with `any` or `all`, whose branches have passages of their own."""

    @property
    def matches(self) -> list[Any]:
        return [] if self.joins_branches else as_lists([self.stages[0][1]])[0]


@dataclass
class Log:
    passages: list[Passage] = field(default_factory=list)
    scope: Scope = field(default_factory=lambda: Scope([]))
    """The records whose fields were read, the bad ones included…"""
    columns: list[list[Any]] = field(default_factory=list)
    """…and their values."""


class _ProbedStep:
    """Stands in for a Step during one pass, and keeps its results."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self.results: list[Any] = []
        self.failed: set[int] = set()
        """The rows that had a fault once it had run."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._step, name)

    def run(self, values: Sequence[Any], scope: Scope, faults: Faults) -> list[Any]:
        self.results = list(self._step.run(values, scope, faults))
        self.failed = set(faults)
        return self.results


@dataclass(frozen=True)
class _ProbedChain(Chain):
    label: str
    path: str | None
    logs: list[Log]
    """The last one is being written."""

    def finish(self, values: Sequence[Any], scope: Scope, faults: Faults) -> Sequence[Any]:
        steps: list[Any] = list(map(_ProbedStep, self.steps))
        stages = [("path", values, set(faults))]
        results = Chain.finish(replace(self, steps=steps), values, scope, faults)
        stages += [(step.name, step.results, step.failed) for step in steps]
        joins = isinstance(self.origin, AnyOf | AllOf)
        places = [
            (c.page, item, n) for c in scope.contexts for item, n in zip(c.items, c.indexes, strict=True)
        ]
        for row, place in enumerate(places):
            last = next((n for n, (*_, failed) in enumerate(stages) if row in failed), len(stages))
            seen = [(name, column[row]) for name, column, _ in stages[: last + 1]]
            self.logs[-1].passages.append(
                Passage(self.label, self.path, *place, seen, faults.get(row), joins)
            )
        return results


@dataclass(frozen=True)
class _TopBlock(Block):
    logs: list[Log] = field(default_factory=list)

    def read_compact(self, scope: Scope, faults: Faults, trace: Trace) -> list[Sequence[Any]]:
        columns = super().read_compact(scope, faults, trace)
        self.logs[-1].scope, self.logs[-1].columns = scope, [list(map(plain, column)) for column in columns]
        return columns


def _chain(chain: Chain, label: str, written: Any, logs: list[Log]) -> Chain:
    start = written[0] if isinstance(written, list) and written else written
    origin = chain.origin
    if isinstance(origin, AnyOf | AllOf):
        branches = next(iter(start.values())) if isinstance(start, dict) else [None] * len(origin.chains)
        chains = [_chain(c, label, branch, logs) for c, branch in zip(origin.chains, branches, strict=True)]
        origin = replace(origin, chains=chains)
    elif isinstance(origin, FromPath):
        # A run may stop at the first match; a preview counts them all.
        origin = FromPath(origin.path)
    path = start if isinstance(start, str) else None
    return _ProbedChain(**{**vars(chain), "origin": origin}, label=label, path=path, logs=logs)


def _block(block: Block, written: Mapping[str, Any], logs: list[Log]) -> Block:
    def label(key: str) -> str:
        return f"{block.label}.{key}" if block.label else key

    def probed_reading(reading: Reading) -> Reading:
        return reading._replace(nested=probed_field(reading.nested))

    def probed_field(own: Any) -> Any:
        entry = written.get("imports", {}).get(own.name)
        inner = entry if isinstance(entry, dict) else {}
        if isinstance(own, NestedField):
            return replace(own, block=_block(own.block, inner, logs))
        if isinstance(own, FollowField):
            others = own.reading_for
            return replace(
                own,
                link=_chain(own.link, own.label, inner.get("follow"), logs),
                expected=probed_reading(own.expected),
                reading_for=others and (lambda kind: probed_reading(others(kind))),
            )
        return replace(own, chain=_chain(own.chain, own.label, entry, logs))

    return replace(
        block,
        main=block.main and _chain(block.main, label("main"), written.get("main"), logs),
        each=block.each and _chain(block.each, label("each"), written.get("each"), logs),
        where=[_chain(chain, label(f"where[{n}]"), None, logs) for n, chain in enumerate(block.where)],
        fields=list(map(probed_field, block.fields)),
    )


def probed(block: Block, written: Mapping[str, Any], logs: list[Log]) -> Block:
    """The same block, writing to the last of the logs."""
    return _TopBlock(**vars(_block(block, written, logs)), logs=logs)
