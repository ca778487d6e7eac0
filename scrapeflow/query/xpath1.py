"""Plain XPath 1.0 on the readers' own engines, which start at once and need no extra."""

import math
import re
from collections.abc import Callable, Collection
from typing import Any, Self, cast

from scrapeflow.markup.xpath.analysis import ignores_context
from scrapeflow.markup.xpath.path import XPath
from scrapeflow.markup.xpath.tokens import Tokens, tokenize
from scrapeflow.markup.xpath.version1 import Checker, NeedsSaxon, as_xpath1
from scrapeflow.query.page_state import PageState
from scrapeflow.query.reading import reader
from scrapeflow.xquery.items import Items

_JSONIQ = {("element", word) for word in ("true", "false", "null")}


class XPath1:
    def __init__(self, name: str | None, text: str, variables: list[str]) -> None:
        self.name = name
        """The variable that it assigns."""
        self._text = text
        self._variables = variables
        self._compiled: dict[str, Callable[..., Any]] = {}

    @classmethod
    def of(cls, statement: str, known: Collection[str]) -> Self | None:
        """None for what needs a later XPath, or would mean something else in it."""
        assignment = re.match(r"\s*\$?([^\W\d][\w-]*)\s*:=", statement)
        tokens = tokenize(statement[assignment.end() if assignment else 0 :])
        variables = [token.text[1:] for token in tokens if token.role == "variable"]
        if not set(variables) <= set(known) or not _is_absolute_xpath1(tokens):
            return None
        plain = cls(assignment[1] if assignment else None, as_xpath1(tokens), variables)
        try:
            plain._compile("html")
        except (ValueError, TypeError) as error:
            if "<tbody>" in str(error):
                raise
            return None
        return plain

    def _compile(self, kind: str) -> Callable[..., Any]:
        if kind not in self._compiled:
            path = cast(XPath, reader(kind).compile_path(f"xpath:{self._text}"))
            self._compiled[kind] = path.evaluate
        return self._compiled[kind]

    def value(self, state: PageState) -> Items | None:
        """None where only the full engine has an answer."""
        given = {name: state.variable(name) for name in self._variables}
        if any(list(map(type, value)) != [str] for value in given.values()):
            return None
        evaluate, root = self._compile(state.kind), state.page.root
        try:
            found = evaluate(root, **{name: one for name, (one,) in given.items()})
        except TypeError:
            # Text where nodes are needed, as in `//a | $raw`; the full engine says which.
            return None
        if isinstance(found, float):
            return [found] if math.isfinite(found) else None
        return found if isinstance(found, list) else [found]


def _is_absolute_xpath1(tokens: Tokens) -> bool:
    """Without a path, numbers are exact decimals in later versions; relative paths start elsewhere."""
    checker = Checker(tokens)
    try:
        checker.expression()
    except NeedsSaxon:
        return False
    if checker.at < len(tokens) or checker.orders_texts or any(token[:2] in _JSONIQ for token in tokens):
        return False
    return ignores_context(tokens) and any(token.text in ("/", "//") for token in tokens)
