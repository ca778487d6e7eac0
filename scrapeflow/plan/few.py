"""A block on one small page, value by value, since setting up columns would cost more than the work.

It calls the same paths and filters as the columns do, and only built-in ones, which have no side effects.
So at any error it can start again on columns, which find the place and the cause.
"""

from collections.abc import Callable
from typing import Any

from scrapeflow.core.columns import Faults, listed
from scrapeflow.core.nodes import plain
from scrapeflow.core.path import Context, Path
from scrapeflow.core.shape import RawNode
from scrapeflow.plan.block import Block, Field, Trace, ValueField
from scrapeflow.plan.chain import Chain, FromPath
from scrapeflow.plan.scope import Scope
from scrapeflow.plan.step import Step

_Function = Callable[[Any], Any]
_FEW = 6
"""Up to this many records, this way is the quicker."""


def _as_map(step: Step) -> _Function:
    function = step.filter.apply

    def apply(value: Any) -> Any:
        if type(value) is str:
            return function(value)
        if type(value) is list:
            return list(map(apply, value))
        return None if value is None else function(plain(step.prepared([value])[0]))

    return apply


def _functions(chain: Chain) -> list[_Function] | None:
    """What to call in turn on one item's matches; None if a step needs the rules of `Step`."""
    shape, functions = chain.origin.shape, list[_Function]()
    for step in chain.steps:
        if not step.trusted or step.filter.needs_page or step.filter.language or shape.type is object:
            return None
        takes_text = step.takes == "text" and shape.type in (str, RawNode)
        if step.kind in ("filter", "reduce") and step.takes == "anything" and shape.depth == 1:
            functions.append(step.filter.apply)
        elif step.kind == "map" and (step.takes == "plain" or takes_text):
            functions.append(_as_map(step))
        else:
            return None
        shape = step.shape
    return [*functions, plain] if shape.type in (RawNode, object) else functions


class FewRecords:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._simple: list[tuple[Path, list[_Function]]] = []
        self._others: list[tuple[int, Field]] = []
        """The fields that need columns after all, each with the position of its first."""
        position = 0
        for field in block.fields:
            chain = field.chain if isinstance(field, ValueField) else None
            if chain and isinstance(chain.origin, FromPath) and (functions := _functions(chain)) is not None:
                self._simple.append((chain.origin.path, functions))
            else:
                self._others.append((position, field))
            position += len(field.shapes)

    def read(self, scope: Scope, faults: Faults) -> list[list[Any]]:
        """What `Block.read` gives for the records of one page."""
        if not 0 < scope.size <= _FEW or (columns := self._simple_columns(scope.contexts[0])) is None:
            return self._block.read(scope, faults, Trace())
        for position, field in self._others:
            columns[position:position] = map(listed, field.columns(scope, faults, Trace()))
        return columns

    def _simple_columns(self, context: Context) -> list[list[Any]] | None:
        if context.page.document.has_unreadable:
            return None
        columns = []
        try:
            for path, functions in self._simple:
                values: Any = path.column(context)
                for function in functions:
                    values = map(function, values)
                columns.append(list(values))
        except Exception:
            return None
        return columns
