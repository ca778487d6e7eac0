"""From a path as a config writes it to CSS or XPath, refusing those that can't mean what they say."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from scrapeflow.core.path import CompileContext, Path
from scrapeflow.markup import css
from scrapeflow.markup import xpath_syntax as syntax
from scrapeflow.markup.html_xpath import HtmlXPath

_NEVER_ELEMENTS = r"href|src|class|id|name|type|rel|alt|value|content|property|itemprop|role|(data|aria)-.+"


def compile_html_path(path: object, setting: CompileContext) -> Path:
    if not isinstance(path, str):
        raise ValueError('a path into HTML is XPath, or CSS after "css:"; for columns set "reader" to "csv"')
    if path.startswith("css:"):
        arms = css.parse_selector(path[4:])
        if re.search(r"(?<![\w.#-])table[^\s>+~,]*\s*>\s*tr(?![\w-])", path):
            raise ValueError('a browser puts rows inside <tbody>; write "table > tbody > tr" or "table tr"')
        if css.runs_natively(arms):
            return css.CssPath(arms)
        return _SelectorAsXPath(css.to_xpath(arms), setting)
    expression = path.removeprefix("xpath:")
    _refuse_rows_without_tbody(expression)
    if expression != path:
        return HtmlXPath(expression, setting)
    return compile_unprefixed(path, lambda: HtmlXPath(path, setting), _is_css_in_disguise(path))


def compile_unprefixed(path: str, compile_xpath: Callable[[], Path], looks_like_css: bool) -> Path:
    """Compile a path as XPath, unless it can only have been meant as CSS."""
    advice = ValueError(f'a path without a prefix is XPath, and this one is CSS; write "css:{path}"')
    try:
        compiled = compile_xpath()
    except ValueError:
        if is_css(path):
            raise advice from None
        raise
    if looks_like_css and is_css(path):
        raise advice
    return compiled


def is_css(path: str) -> bool:
    try:
        css.parse_selector(path)
    except ValueError:
        return False
    return True


def _is_css_in_disguise(path: str) -> bool:
    """Valid XPath that no page can match, such as `h1.title`, `a[href]` or `li:first-child`."""
    return any(
        (token.role == "operator" and token.text in (">", "+", "div", "*"))
        or (token.role == "element" and "." in token.text)
        or (token.role == "element" and re.search(r":(\w+-\w|empty|checked|root|link)", token.text))
        or (token.role == "element" and token.predicates and re.fullmatch(_NEVER_ELEMENTS, token.text))
        for token in syntax.tokenize(path)
    )


def _refuse_rows_without_tbody(expression: str) -> None:
    tokens = syntax.tokenize(expression)
    for position, token in enumerate(tokens):
        if token.role == "element" and token.text.lower() == "table":
            after = position + 1
            while after < len(tokens) and tokens[after].text == "[":
                after = syntax.closing(tokens, after) + 1
            if [step.text.lower() for step in tokens[after : after + 2]] == ["/", "tr"]:
                raise ValueError("a browser puts rows inside <tbody>; write table/tbody/tr or table//tr")


class _SelectorAsXPath(HtmlXPath):
    """CSS searches the whole document, not only its <body>."""

    def starts(self, items: Sequence[Any]) -> Sequence[Any]:
        return items
