"""`xquery:` paths in a config."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any, cast

from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.path import Context, Path, node_language_of, path_language_of
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.access import access_to
from scrapeflow.markup.xpath import analysis
from scrapeflow.markup.xpath.path import PER_RECORD, DocumentWidePaths, XPath, is_markup
from scrapeflow.markup.xpath.tokens import Tokens, quoted, tokenize, unquoted
from scrapeflow.markup.xpath.version1 import NeedsSaxon, as_xpath1, location_path
from scrapeflow.xquery import dialect
from scrapeflow.xquery.evaluators import Variables
from scrapeflow.xquery.expression import Expression, mentioned_variables
from scrapeflow.xquery.items import Items
from scrapeflow.xquery.shapes import shape_of

_JSON_VARIABLES = {"json": "$root", "root": "$root", "parent": "$parent"}
_PLAIN = frozenset((str, int, bool, Decimal, NoneType))
_GIVE_DOCUMENTS = "parse-xml parse-xml-fragment json-to-xml analyze-string doc collection".split()


def xquery_path(text: str, place: Place) -> Path:
    declarations, statements = dialect.parse(text)
    tokens = statements[0].tokens
    if any(name for name, _ in statements) or dialect.assigned_inside(tokens):
        raise ValueError('a path gives a value and assigns nothing; write "let $name := … return …"')
    reads_markup = is_markup(place.language)
    if not reads_markup:
        _refuse_rows(place)
    elif not declarations:
        if len(tokens) == 4 and tokens[0].text == "sf:css":
            return place.language.compile_path(f"css:{unquoted(tokens[2].text)}")
        with suppress(NeedsSaxon):
            xpath, end = location_path(tokens, 0)
            if end == len(tokens):
                return place.language.compile_path(f"xpath:{xpath}")
    namespaces = getattr(getattr(place.language, "options", None), "namespaces", {})
    used = {token.text.rpartition(":")[0] for part in (*declarations, tokens) for token in part}
    for prefix in sorted(used & namespaces.keys() - dialect.declared_prefixes(declarations)):
        declarations.insert(0, tokenize(f"declare namespace {prefix} = {quoted(namespaces[prefix])}"))
    return XQueryPath(declarations, tokens, place, reads_markup)


def _refuse_rows(place: Place) -> None:
    """The items of a reader of tables are not its values, which only its own paths reach."""
    reader = place.language
    has_own_paths = isinstance(reader, Reader) and type(reader).compile_path is not Reader.compile_path
    if has_own_paths and path_language_of(reader) != "jmespath":
        raise ValueError('XQuery reads HTML, XML or JSON; for markup in a cell, end "main" in "from_html"')


def words_in(expressions: Iterable[Expression]) -> set[str]:
    return {token.text for e in expressions for part in (e.tokens, *e.declarations) for token in part}


def form_refusal(expressions: Iterable[Expression], shape: Shape) -> str:
    """For `Path.only_selects`."""
    if shape.type in (object, dict) and "sf:form" in words_in(expressions):
        return 'form() gives a request, which is no value; use it as "follow" or "next"'
    return ""


def config_variables(names: Iterable[str], place: Place) -> dict[str, Path]:
    """Those of the names that a config gives values to; an expression may bind the others itself."""
    paths: dict[str, Path] = {}
    for name in names:
        is_own = name in getattr(place.language, "variable_names", ())
        with suppress(ValueError):
            paths[name] = place.language.compile_path(name) if is_own else place.setting.variable(name)
    return paths


def variable_rows(paths: Mapping[str, Path], context: Context) -> Sequence[Variables]:
    """The variables for each item."""
    if not paths:
        return [{}] * len(context.items)
    columns = [
        [
            [v for v in (value if path.shape.depth else [value]) if v is not None]
            for value in path.column(context)
        ]
        for path in paths.values()
    ]
    return [dict(zip(paths, row, strict=True)) for row in zip(*columns, strict=True)]


def fitted(items: Items, shape: Shape) -> Any:
    """A sequence as the value of a chain: a list, or one value or null."""
    if shape.type in (dict, object):
        items = [item if type(item) in TREES else _without_nodes(item) for item in items]
    elif shape.type in (float, Decimal):
        items = [shape.type(_without_nodes(item)) for item in items]
    return items if shape.depth else items[0] if items else None


def _without_nodes(value: Any) -> Any:
    if type(value) is dict:
        if _PLAIN.issuperset(map(type, value.values())):
            return value
        return {k: inner if type(inner) is str else _without_nodes(inner) for k, inner in value.items()}
    if type(value) is list:
        return [inner if type(inner) is str else _without_nodes(inner) for inner in value]
    if type(value) is float and not math.isfinite(value):
        raise BadValue(
            "the expression gives no number; select the text and use the decimal filter", "bad_number"
        )
    return plain(value)


class XQueryPath(Path):
    def __init__(
        self, declarations: Sequence[Tokens], tokens: Tokens, place: Place, reads_markup: bool
    ) -> None:
        named = mentioned_variables(*declarations, tokens)
        self._variables = config_variables(named, place)
        if not reads_markup:
            for name in _JSON_VARIABLES.keys() & named:
                with suppress(ValueError):
                    self._variables[name] = place.language.compile_path(_JSON_VARIABLES[name])
        self._expression = Expression(tokens, self._variables, declarations, from_body=True)
        if is_markup(place.language):
            place.language.will_search_for(words_in([self._expression]))
        self._is_same_for_page = reads_markup and not declarations and analysis.ignores_context(tokens)
        self._is_same_for_page &= PER_RECORD.isdisjoint(self._variables)
        self._document_wide = DocumentWidePaths(
            map(as_xpath1, analysis.document_wide_paths(tokens) if reads_markup else ()),
            lambda xpath: cast(XPath, place.language.compile_path(f"xpath:{xpath}")).evaluate,
        )
        known = {name: path.shape for name, path in self._variables.items() if not path.shape.depth}
        self.shape = shape_of(tokens, known | ({".": Shape(RawNode)} if reads_markup else {}))
        self.only_selects = form_refusal([self._expression], self.shape)
        if self.shape.type is dict:
            self.shape = Shape(object, self.shape.depth)
            self.language = place.setting.new_reader("json", {}) if reads_markup else None
        elif reads_markup and self.shape.type in (RawNode, object) and _builds_nodes(*declarations, tokens):
            # Each is a document of its own, so a field's `//x` can't be worked out once for the page.
            self.language = node_language_of(place.language)

    def column(self, context: Context) -> Sequence[Any]:
        self._document_wide.check(context)
        if context.records is None or not self._is_same_for_page or not _share_root(context.items):
            return self._values(context)
        return self._values(context.take([0])) * len(context.items)

    def _values(self, context: Context) -> list[Any]:
        rows = variable_rows(self._variables, context)
        return [
            fitted(items, self.shape) for items in self._expression.values(context.page, context.items, rows)
        ]


def _builds_nodes(*parts: Tokens) -> bool:
    return any(
        (token.role == "other" and token.text.startswith("<"))
        or (token.text in ("element", "document") and any(t.text == "{" for t in tokens[at + 1 : at + 3]))
        or (token.role == "function" and token.text.removeprefix("fn:") in _GIVE_DOCUMENTS)
        for tokens in parts
        for at, token in enumerate(tokens)
    )


def _share_root(items: Sequence[Any]) -> bool:
    """Elements that a query has built are each a document of their own."""
    access = access_to(items[0])
    return (
        access is not None
        and access_to(items[-1]) is access
        and access.root(items[0]) == access.root(items[-1])
    )
