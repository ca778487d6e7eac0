"""`xquery:` paths in a config."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any

from scrapeflow.core.errors import BadValue
from scrapeflow.core.filter import Place
from scrapeflow.core.nodes import TREES, plain
from scrapeflow.core.path import Context, Language, Path, node_language_of
from scrapeflow.core.reader import Reader
from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.access import access_to
from scrapeflow.markup.xpath import XPath
from scrapeflow.xquery import dialect, reach
from scrapeflow.xquery.evaluators import Variables
from scrapeflow.xquery.expression import Expression, mentioned_variables
from scrapeflow.xquery.items import Items
from scrapeflow.xquery.shapes import shape_of
from scrapeflow.xquery.tokens import Tokens, quoted, tokenize, unquoted
from scrapeflow.xquery.xpath1 import NeedsSaxon, location_path

_JSON_VARIABLES = {"json": "$root", "root": "$root", "parent": "$parent"}
_PLAIN = frozenset((str, int, bool, Decimal, NoneType))
_GIVE_DOCUMENTS = "parse-xml parse-xml-fragment json-to-xml analyze-string doc collection".split()
_PER_RECORD = ("index", "line")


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


def is_markup(language: Language) -> bool:
    """Whether paths in this language start from HTML or XML."""
    try:
        return isinstance(language.compile_path("xpath:."), XPath)
    except ValueError:
        return False


def _refuse_rows(place: Place) -> None:
    """The items of a reader of tables are not its values, which only its own paths reach."""
    reader = place.language
    has_own_paths = isinstance(reader, Reader) and type(reader).compile_path is not Reader.compile_path
    if has_own_paths and not isinstance(reader, type(place.setting.new_reader("json", {}))):
        raise ValueError('XQuery reads HTML, XML or JSON; for markup in a cell, end "main" in "from_html"')


def note_reach(expressions: Iterable[Expression], language: Language, names: Iterable[str] = ()) -> None:
    """A reader learns from the paths that it compiles not to cut its input up, or to keep <template>."""
    parts = [part for expression in expressions for part in (expression.tokens, *expression.declarations)]
    if any(map(reach.looks_outside, parts)):
        language.compile_path("xpath:..")
    if "template" in [*names, *(token.text for part in parts for token in part)]:
        language.compile_path("xpath:template")


def form_refusal(expressions: Iterable[Expression], shape: Shape) -> str:
    """For `Path.only_selects`."""
    parts = (part for expression in expressions for part in (expression.tokens, *expression.declarations))
    if shape.type in (object, dict) and any(token.text == "sf:form" for part in parts for token in part):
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
        if reads_markup:
            note_reach([self._expression], place.language)
        self._is_same_for_page = reads_markup and not declarations and reach.ignores_context(tokens)
        self._is_same_for_page &= self._variables.keys().isdisjoint(_PER_RECORD)
        wide = reach.document_wide_paths(tokens) if reads_markup else ()
        self._guards = [place.language.compile_path(f"xpath:boolean({path})") for path in wide]
        """Each raises an error if its `//x` matches inside a record."""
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
        if context.records is None:
            return self._values(context)
        first = context.take([0])
        for guard in self._guards:
            guard.column(first)
        if not self._is_same_for_page or not _share_root(context.items):
            return self._values(context)
        return self._values(first) * len(context.items)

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
