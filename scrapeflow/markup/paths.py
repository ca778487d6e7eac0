"""Compiles a config's path into HTML, as CSS or XPath, and refuses those that can't mean what they say."""

import re
from collections.abc import Sequence
from typing import Any

from scrapeflow.core.path import CompileContext, Path
from scrapeflow.markup import css
from scrapeflow.markup.xpath.analysis import outside_predicates
from scrapeflow.markup.xpath.html import HtmlXPath
from scrapeflow.markup.xpath.path import compile_unprefixed
from scrapeflow.markup.xpath.tokens import Tokens, closing

_NEVER_ELEMENTS = r"href|src|class|id|name|type|rel|alt|value|content|property|itemprop|role|(data|aria)-.+"


def compile_html_path(path: object, setting: CompileContext) -> Path:
    if not isinstance(path, str):
        raise ValueError('a path into HTML is XPath, or CSS after "css:"; for columns set "reader" to "csv"')
    if path.startswith("css:"):
        selectors = css.parse_selector(path[4:])
        if re.search(r"(?<![\w.#-])table[^\s>+~,]*\s*>\s*tr(?![\w-])", path):
            raise ValueError('a browser puts rows inside <tbody>; write "table > tbody > tr" or "table tr"')
        if css.runs_natively(selectors):
            return css.CssPath(selectors)
        return _SelectorAsXPath(css.to_xpath(selectors), setting)
    if path.startswith("xpath:"):
        compiled = HtmlXPath(path.removeprefix("xpath:"), setting)
    else:
        compiled = compile_unprefixed(path, lambda: HtmlXPath(path, setting), _looks_like_css)
    _refuse_rows_without_tbody(compiled.tokens)
    return compiled


def _looks_like_css(tokens: Tokens) -> bool:
    """Valid XPath that no page can match, such as `h1.title`, `a[href]` or `li:first-child`."""
    outside = set(outside_predicates(tokens))
    return any(
        (token.role in ("symbol", "keyword") and token.text in (">", "+", "div", "*"))
        or (token.role == "element" and re.search(r"\.|:(\w+-\w|empty|checked|root|link)", token.text))
        or (token.role == "element" and at not in outside and re.fullmatch(_NEVER_ELEMENTS, token.text))
        for at, token in enumerate(tokens)
    )


def _refuse_rows_without_tbody(tokens: Tokens) -> None:
    for at, token in enumerate(tokens):
        if token.role == "element" and token.text.lower() == "table":
            after = at + 1
            while after < len(tokens) and tokens[after].text == "[":
                after = closing(tokens, after) + 1
            if [step.text.lower() for step in tokens[after : after + 2]] == ["/", "tr"]:
                raise ValueError("a browser puts rows inside <tbody>; write table/tbody/tr or table//tr")


class _SelectorAsXPath(HtmlXPath):
    """CSS searches the whole document, not only its <body>."""

    def starts(self, items: Sequence[Any]) -> Sequence[Any]:
        return items
