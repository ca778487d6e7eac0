"""What -e and -f take: XPath, XQuery, CSS or a pattern."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scrapeflow.core.errors import BadValue
from scrapeflow.core.path import Context, Path
from scrapeflow.query.page_state import PageState, Variables
from scrapeflow.query.reading import reader
from scrapeflow.query.xpath1 import XPath1
from scrapeflow.xquery.items import Assignment


class StepExpression:
    """`known` are the variables that it may read. ValueError if it can't run."""

    is_pattern = False
    assigns: Sequence[str] = ()

    def __init__(self, text: str, known: frozenset[str]) -> None:
        self.text = text
        self._known = known

    @property
    def reads_page(self) -> bool:
        return True

    def evaluate(self, state: PageState) -> list[Assignment]:
        raise NotImplementedError


def compile_expression(text: str, kind: str, known: frozenset[str]) -> StepExpression:
    if kind == "auto":
        kind = _detected_kind(text.strip())
    if kind in ("pattern", "template"):
        return _Pattern(text, known)
    if kind == "css":
        return _Selector(text, known)
    return Query(text, known, may_be_xpath1=not kind.startswith("xquery"))


def _detected_kind(text: str) -> str:
    if text.startswith("<"):
        return "pattern"
    # What is both, such as `h1` or `a[href]`, would as XPath look at the top of the document only.
    if re.match(r"#|\.[^\W\d]|[^/($]*::(?:before|after)$", text):
        return "css"
    if re.match(r"[-+/$(@\d]|(?:true|false|null)$|[\w-]+\||.*:=", text):
        return "xpath"
    from scrapeflow.markup.css import is_css

    return "css" if is_css(text) else "xpath"


def _needs_markup(state: PageState, what: str) -> None:
    if state.kind == "json":
        message = f"{what} reads HTML or XML, and this is JSON; write a lookup such as $json?name"
        raise BadValue(message, "bad_input")


def _refuse_properties(assigned: Sequence[str]) -> None:
    if any("." in name for name in assigned):
        raise ValueError('obj.name := … is JSONiq; write obj := map:put($obj, "name", …)')


class _Selector(StepExpression):
    def __init__(self, text: str, known: frozenset[str]) -> None:
        super().__init__(text, known)
        self._paths: dict[str, Path] = {"html": reader("html").compile_path(f"css:{text}")}

    def evaluate(self, state: PageState) -> list[Assignment]:
        _needs_markup(state, "a CSS selector")
        if state.kind not in self._paths:
            self._paths[state.kind] = reader(state.kind).compile_path(f"css:{self.text}")
        page = state.page
        return [Assignment(None, self._paths[state.kind].column(Context(page, [page.root], [0]))[0])]


class _Pattern(StepExpression):
    is_pattern = True

    def __init__(self, text: str, known: frozenset[str]) -> None:
        from scrapeflow.patterns.parts import assigned
        from scrapeflow.patterns.pattern import compile_pattern

        super().__init__(text, known)
        self.assigns = assigned(compile_pattern(text, known).parts)
        _refuse_properties(self.assigns)

    def evaluate(self, state: PageState) -> list[Assignment]:
        from scrapeflow.patterns.pattern import match

        _needs_markup(state, "a pattern")
        return match(self.text, state.page, Variables(state, self._known))


class Query(StepExpression):
    def __init__(self, text: str, known: frozenset[str], *, may_be_xpath1: bool = True) -> None:
        super().__init__(text, known)
        self._plain = XPath1.of(text, known) if may_be_xpath1 else None
        if self._plain:
            self.assigns = [self._plain.name] if self._plain.name else []
            return
        from scrapeflow.xquery.dialect import assigned_inside
        from scrapeflow.xquery.expression import compile_statements

        statements = compile_statements(text, known)
        self.assigns = [
            assigned
            for name, statement in statements
            for assigned in (name, *assigned_inside(statement.tokens))
            if assigned
        ]
        _refuse_properties(self.assigns)

    @property
    def reads_page(self) -> bool:
        from scrapeflow.markup.xpath.tokens import tokenize

        signs = (".", "/", "//", "?", "css", "$json", "$raw", "inner-html", "outer-html", "string")
        return any(t.role in ("element", "attribute") or t.text in signs for t in tokenize(self.text))

    def evaluate(self, state: PageState) -> list[Assignment]:
        if self._plain:
            _needs_markup(state, "a path")
            if (value := self._plain.value(state)) is not None:
                return [Assignment(self._plain.name, value)]
        from scrapeflow.xquery.expression import evaluate

        try:
            page = state.page
        except BadValue as fault:
            # A PDF, or the answer to HEAD, has no tree, but it has `$url` and `$headers`.
            if fault.code not in ("bad_input", "empty_input") or self.reads_page:
                raise
            page = reader("html").load(replace(state.document, content=""))
        return evaluate(self.text, page, Variables(state, self._known))


class InterpolatedText:
    """Text with `{expressions}` in it."""

    def __init__(self, text: str, known: frozenset[str]) -> None:
        self.written = text
        self.fixed_start = text.partition("{")[0]
        self._query: Query | None = None
        if "{" in text:
            from scrapeflow.markup.xpath.tokens import interpolation

            self._query = Query(interpolation(text), known, may_be_xpath1=False)

    @property
    def is_fixed(self) -> bool:
        return self._query is None

    def of(self, state: PageState) -> str:
        return str(self._query.evaluate(state)[-1].value[0]) if self._query else self.fixed_start
