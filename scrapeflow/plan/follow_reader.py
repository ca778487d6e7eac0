"""Compiles a block with `follow` for each kind of document that may lie behind its link."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from scrapeflow.config.blocks import NestedBlock
from scrapeflow.core.columns import as_lists
from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue, ConfigError, Problem
from scrapeflow.core.media import reads
from scrapeflow.core.path import CompileContext, Context
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import Shape
from scrapeflow.core.syntaxes import compile_path
from scrapeflow.plan.block import NestedField
from scrapeflow.plan.follow import LinkedBlock
from scrapeflow.plan.markup_only import chains_into_document, is_markup_only, picks_the_only_match
from scrapeflow.plan.plugins import build_plugin


class _Compiled(NamedTuple):
    linked: LinkedBlock
    problems: list[Problem]
    labels: list[str]


class LinkedBlocks:
    """Unless the block names a reader, each fetched document chooses its own.

    The shape must be known before that, so it comes from the `expected` one. Where the paths are valid
    both for markup and for JSON, that is JSON's, whose fields of any type can also hold markup's values.
    It is markup's behind a link in XML and, unless the link is in JSON, if the block picks with `one`.
    """

    def __init__(
        self,
        node: NestedBlock,
        parent: Reader,
        context: CompileContext,
        compile_for: Callable[[Reader, list[Problem], list[str]], NestedField],
    ) -> None:
        self._node, self._parent, self._compile_for = node, parent, compile_for
        self._context = context
        self._markup = "xml" if reads(parent, "xml") else "html"
        self._by_kind: dict[str, _Compiled] = {}
        problems: list[Problem] = []
        named = node.reader and build_plugin("reader", node.reader, context.folder, problems, context)
        self.expected, own_problems, self.labels = self._compile(named) if named else self._expect()
        self.problems = problems + own_problems

    def _expect(self) -> _Compiled:
        kinds, folder = [self._markup], self._context.folder
        if not is_markup_only(self._node, folder):
            is_page = self._parent.path_language != "jmespath" and picks_the_only_match(self._node, folder)
            kinds.insert(1 if is_page or self._markup == "xml" else 0, "json")
        # Of several without faults, `min` gives the first.
        return min(map(self._compiled, kinds), key=lambda compiled: len(compiled.problems))

    def for_kind(self, kind: str | None) -> LinkedBlock:
        """The block for a fetched document, or BadValue. Plain text is a page, if the paths suit one."""
        if kind is None:
            with suppress(BadValue):
                if (markup := self.for_kind(self._markup)).check is None:
                    return markup
            return self.expected
        if reads(self.expected.reader, kind):
            return self.expected
        try:
            other, problems, _ = self._compiled(kind)
        except ConfigError as error:
            raise BadValue(str(error), "bad_input") from None
        shapes = self.expected.nested.shapes, other.nested.shapes
        if problems or not _can_hold(*shapes):
            raise _other_kind(kind)
        if _adds_lists(*shapes):
            return other._replace(check=self._check_matches(kind, other.reader))
        return other

    def _check_matches(self, kind: str, reader: Reader) -> Callable[[Page], None]:
        """A key of JSON is also an XPath that finds nothing, so an error page would give empty lists."""
        selector, folder = self._node.main or self._node.each, self._context.folder
        chains = selector.with_branches() if selector else chains_into_document(self._node, folder)
        paths = [compile_path(self._context, reader, c.path) for c in chains if c.path and c.path[0] != "$"]

        def check(page: Page) -> None:
            context = Context.of(page)
            if not any(matches for path in paths for matches in as_lists(path.column(context))):
                raise _other_kind(kind)

        return check

    def _compiled(self, kind: str) -> _Compiled:
        if kind not in self._by_kind:
            self._by_kind[kind] = self._compile(self._new_reader(kind))
        return self._by_kind[kind]

    def _new_reader(self, kind: str) -> Reader:
        """The parent's class and options serve for its kind. A reader is compiled for one block only."""
        parent = self._parent
        if reads(parent, kind) and parent.path_language in ("xpath", "jmespath"):
            return type(parent)(parent.options, self._context)
        reader: Reader = self._context.new_reader(kind, {})
        return reader

    def _compile(self, reader: Reader) -> _Compiled:
        problems: list[Problem] = []
        labels: list[str] = []
        nested = self._compile_for(reader, problems, labels)
        has_rows = not reader.one_item_per_document and not nested.inline
        nested = replace(nested, is_list=nested.is_list or has_rows)
        return _Compiled(LinkedBlock(reader, nested), problems, labels)


def _other_kind(kind: str) -> BadValue:
    advice = f'if it should be, give the block "reader": "{kind}"'
    return BadValue(f"it is {kind}, which the paths were not taken for; {advice}", "bad_input")


def _can_hold(expected: Mapping[str, Shape], other: Mapping[str, Shape]) -> bool:
    """Whether fields of the expected shapes can hold all values of the others."""

    def holds(own: Shape, given: Shape) -> bool:
        if own.fields or given.fields:
            return own.depth == given.depth and _can_hold(own.fields, given.fields)
        is_open = own.type is object or (own.loose and own.type is given.type)
        # Whether such a value is text is checked when it is read.
        may_be_text = own.type is str and given.type is object and own.depth == given.depth
        return own == given or may_be_text or (is_open and own.depth <= given.depth)

    return expected.keys() == other.keys() and all(holds(expected[name], other[name]) for name in expected)


def _adds_lists(expected: Mapping[str, Shape], other: Mapping[str, Shape]) -> bool:
    return any(
        own.depth < other[name].depth or _adds_lists(own.fields, other[name].fields)
        for name, own in expected.items()
    )
