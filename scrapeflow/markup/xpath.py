"""XPath paths, as far as they are the same for any engine."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.core.nodes import require_nodes
from scrapeflow.core.path import CompileContext, Context, Path
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup import xpath_syntax as syntax
from scrapeflow.values.text import to_text


class XPath(Path):
    """An XPath 1.0 expression. A subclass supplies the engine."""

    def __init__(self, expression: str, setting: CompileContext) -> None:
        tokens = syntax.tokenize(expression)
        self._expression = expression
        self._evaluate = self.compile(expression)
        self._variables = {t.text[1:]: setting.variable(t.text[1:]) for t in tokens if t.role == "variable"}
        self._ignores_context = syntax.ignores_context(expression)
        self._document_wide = [path for path in syntax.outer_paths(expression) if path.startswith("//")]
        self._holders: dict[str, Callable[..., Any]] = {}
        # In XPath 1.0 an expression's type doesn't depend on the document.
        sample = self._evaluate(self.empty_document(), **dict.fromkeys(self._variables, ""))
        if isinstance(sample, list):
            self.shape = Shape(str if syntax.gives_only_text(expression) else RawNode, 1)
        elif isinstance(sample, float):
            self.shape = Shape(int if syntax.gives_whole_number(expression) else float)
        else:
            self.shape = Shape(bool if isinstance(sample, bool) else str)

    def compile(self, expression: str) -> Callable[..., Any]:
        """A function of a node and keyword variables; ValueError if the expression is wrong."""
        raise NotImplementedError

    def empty_document(self) -> Any:
        raise NotImplementedError

    def starts(self, items: Sequence[Any]) -> Sequence[Any]:
        """The context nodes for these items."""
        return items

    def evaluate_each(self, starts: Sequence[Any]) -> list[Any]:
        if len(starts) < 2 or not self._climbs:
            return list(map(self._evaluate, starts))
        # For each of a parent's children, `../title` would search them all again.
        known: dict[Any, Any] = {}
        results = []
        for start in starts:
            reached = [tuple(climb(start)) for climb in self._climbs]
            if (key := tuple(reached) if any(reached) else start) not in known:
                known[key] = self._evaluate(start)
            results.append(known[key])
        return results

    @cached_property
    def _climbs(self) -> list[Callable[..., Any]]:
        return list(map(self.compile, syntax.upward_starts(self._expression)))

    def column(self, context: Context) -> Sequence[Any]:
        require_nodes(context.items)
        if self._ignores_context and context.records is not None:
            return [self._once_per_page(context)] * len(context.items)
        self._refuse_matches_in_records(context)
        return self._evaluate_all(context)

    def _evaluate_all(self, context: Context) -> list[Any]:
        starts = self.starts(context.items)
        if self._variables:
            columns = [map(_as_variable, path.column(context)) for path in self._variables.values()]
            results = [
                self._evaluate(node, **dict(zip(self._variables, values, strict=True)))
                for node, *values in zip(starts, *columns, strict=True)
            ]
        else:
            results = self.evaluate_each(starts)
        if self.shape.type in (int, float):
            if not all(map(math.isfinite, results)):
                raise BadValue(
                    f"{self._expression} gives no number; select the text and use the decimal filter",
                    "bad_number",
                )
            return list(map(self.shape.type, results))
        return results

    def _once_per_page(self, context: Context) -> Any:
        self._refuse_matches_in_records(context)
        if self not in context.page.memo:
            context.page.memo[self] = self._evaluate_all(context.take([0]))[0]
        return context.page.memo[self]

    def _refuse_matches_in_records(self, context: Context) -> None:
        if context.records is None:
            return
        for path in self._document_wide:
            key = self, path
            if key not in context.page.memo:
                context.page.memo[key] = "$" not in path and self._matches_inside(path, context.records)
            if context.page.memo[key]:
                raise BadValue(
                    f"{path} searches the whole document, and matches inside a record; write .{path} "
                    f"to search each record, or /*{path} if the whole document was meant",
                    "bad_path",
                )

    def _matches_inside(self, path: str, records: Sequence[Any]) -> bool:
        if path not in self._holders:
            self._holders[path] = self.compile(f"({path})/ancestor-or-self::*")
        return not set(self._holders[path](records[0])).isdisjoint(records)


def _as_variable(value: Any) -> str | int:
    return value if isinstance(value, int) else "" if value is None else to_text(value)
