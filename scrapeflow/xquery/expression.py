"""A compiled expression, on whichever engine can run it."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from scrapeflow.core.document import Page
from scrapeflow.core.errors import BadValue, ConfigError
from scrapeflow.core.unreadable import readable
from scrapeflow.markup.access import access_to
from scrapeflow.markup.parse import body_of
from scrapeflow.markup.xpath.tokens import Tokens, written
from scrapeflow.markup.xpath.version1 import NeedsSaxon
from scrapeflow.xquery import dialect, names
from scrapeflow.xquery.direct import compile_direct
from scrapeflow.xquery.evaluators import Evaluator, Variables
from scrapeflow.xquery.items import Assignment, Items
from scrapeflow.xquery.names import Start

_IN_HTML = Start(is_html=True, is_top=False)


class Expression:
    """One statement. `known` are the variables that it may be given; ValueError if it can't run.

    With `from_body`, it starts from the <body> of an HTML document, as a config's paths do.
    """

    def __init__(
        self,
        tokens: Tokens,
        known: Collection[str],
        declarations: Sequence[Tokens] = (),
        *,
        from_body: bool = False,
    ) -> None:
        self.tokens = tokens
        self.declarations = declarations
        self._known = known
        self._from_body = from_body
        named = mentioned_variables(*declarations, tokens)
        self._reads_base_url = dialect.BASE_URL in named
        self.variables = [name for name in named if name in known]
        """The given variables that it reads."""
        self._direct = cache(self._compile_direct)
        self._query = cache(self._build_query)
        if self._direct(_IN_HTML) is None:
            self._check_with_saxon()

    def _compile_direct(self, start: Start) -> Evaluator | None:
        return None if self.declarations else compile_direct(names.for_tree(self.tokens, start), self._known)

    def _build_query(self, start: Start) -> str:
        from scrapeflow.xquery.module import build_query

        declared = dialect.declared_prefixes(self.declarations)
        parts = [names.for_tree(part, start._replace(is_top=False)) for part in self.declarations]
        *declarations, body = [
            names.for_saxon(part, start, declared) for part in (*parts, names.for_tree(self.tokens, start))
        ]
        return build_query(declarations, body, [*self.variables, *[dialect.BASE_URL] * self._reads_base_url])

    def _check_with_saxon(self) -> None:
        from scrapeflow.xquery import saxon

        try:
            with saxon.lock:
                engine = saxon.current()
                engine.ask("check", self._query(_IN_HTML))
        except BadValue as fault:
            raise ValueError(f"not valid XQuery: {fault.message}") from None
        # Saxon would answer with an empty text.
        called = [t.text for part in (*self.declarations, self.tokens) for t in part if t.role == "function"]
        if "environment" not in engine.allowed and any("environment-variable" in name for name in called):
            raise ValueError(f"queries see no environment variables unless {saxon.ALLOW} names environment")

    def values(self, page: Page, items: Sequence[Any], variables: Sequence[Variables]) -> list[Items]:
        """The value from each item, with that item's variables; BadValue if there is an error."""
        access = access_to(items[0])
        if access is None or not access.is_html:
            start = Start(False, access is not None and access.root(items[0]) is items[0])
        elif self._from_body and body_of(items[0]) is not items[0]:
            start, items = Start(True, True), list(map(body_of, items))
        else:
            start = _IN_HTML
        if direct := self._direct(start):
            try:
                found = list(map(direct, items, variables))
                return list(map(readable, found)) if page.document.has_unreadable else found
            except NeedsSaxon:
                pass
        return self._ask_saxon(self._query(start), page, items, variables)

    def _ask_saxon(
        self, query: str, page: Page, items: Sequence[Any], variables: Sequence[Variables]
    ) -> list[Items]:
        from scrapeflow.xquery import exchange

        columns = [_shared_if_equal([own[name] for own in variables]) for name in self.variables]
        if self._reads_base_url:
            columns.append([[page.base_url or ""]])
        try:
            return exchange.run(query, page, items, columns)
        except ConfigError as error:
            text = written(self.tokens).strip().replace("sf:", "")
            cause = "gets several values where it takes one, or one of another type"
            raise BadValue(f"{text} may be wrong here, as when it {cause}; {error}", "bad_path") from None

    def value(self, page: Page, item: Any, variables: Variables) -> Items:
        return self.values(page, [item], [variables])[0]


def _shared_if_equal(column: list[Items]) -> list[Items]:
    first = list(map(id, column[0]))
    return column[:1] if all(list(map(id, value)) == first for value in column) else column


def mentioned_variables(*parts: Tokens) -> list[str]:
    return list(dict.fromkeys(t.text[1:] for tokens in parts for t in tokens if t.role == "variable"))


def assignments(name: str | None, value: Items) -> Iterator[Assignment]:
    """A statement's value as assignments: those made within it, and then, or between them, its own."""
    if Assignment not in map(type, value):
        yield Assignment(name, value)
        return
    for is_assignment, items in groupby(value, lambda item: type(item) is Assignment):
        if not is_assignment:
            yield Assignment(name, list(items))
            continue
        for item in items:
            yield from assignments(*item)


def evaluate(text: str, page: Page, variables: Variables | None = None) -> list[Assignment]:
    """Run an expression from the page's root.

    It gives each `name := value` in order, and any other value under the name None. An expression that
    can't run raises ValueError; one that fails on this page, BadValue.
    """
    own: dict[str, Items] = {}
    known = ChainMap(own, variables or {})  # type: ignore[arg-type]
    results: list[Assignment] = []
    for name, expression in compile_statements(text, frozenset(known)):
        own |= {name: [] for name in expression.variables if name not in known}
        value = expression.value(page, page.root, known)
        for assignment in assignments(name, value):
            results.append(assignment)
            if assignment.name is not None:
                own[assignment.name] = assignment.value
    return results


@lru_cache(256)
def compile_statements(text: str, known: frozenset[str]) -> list[tuple[str | None, Expression]]:
    declarations, statements = dialect.parse(text)
    compiled = []
    for name, tokens in statements:
        compiled.append((name, Expression(tokens, known, declarations)))
        known |= {*dialect.assigned_inside(tokens), *([name] if name else [])}
    return compiled
