"""Names and selectors, rewritten to mean what they mean in the XPath 1.0 and CSS paths of each reader."""

from collections.abc import Collection
from typing import NamedTuple

from scrapeflow.markup.xpath.analysis import in_outer_focus
from scrapeflow.markup.xpath.rewrite import by_written_prefix, html_names, rewrite_names
from scrapeflow.markup.xpath.tokens import Token, Tokens, split, tokenize, unquoted, written

_STANDARD_PREFIXES = ("xml", "xs", "xsi", "fn", "local", "map", "array", "math", "err", "output")


class Start(NamedTuple):
    """The kind of item that an expression starts from."""

    is_html: bool
    is_top: bool
    """It stands in for its document: <body> in HTML, the root element in XML."""


def for_tree(tokens: Tokens, start: Start) -> Tokens:
    """What both engines run."""
    if start.is_html:
        tokens = html_names(tokens)
    elif start.is_top:
        tokens = _root_name_allowed(tokens)
    result = list(tokens)
    for at in reversed(range(len(tokens))):
        if tokens[at][:2] == ("function", "sf:css"):
            result[at : at + 4] = tokenize(f" ({_selector(unquoted(tokens[at + 2].text), start)})")
    return result


def _selector(selector: str, start: Start) -> str:
    from scrapeflow.markup import css

    if start.is_html:
        xpath, top = css.to_xpath(css.parse_selector(selector)), "self::body"
    else:
        from scrapeflow.markup.xml.css import selector_as_xpath

        xpath, top = selector_as_xpath(selector)[0], "self::*[not(parent::*)]"
    arms = [written(arm).strip() for arm in split(tokenize(xpath.replace("&", "&amp;")), "|")]
    if start.is_top:
        document = f"{top}/.." + "/.." * start.is_html
        arms += [f"{document}/{arm}" for arm in arms if not arm.startswith("self::")]
    return " | ".join(arms)


def _root_name_allowed(tokens: Tokens) -> Tokens:
    """From the root element, `feed/entry` is as natural as `entry`."""
    first_steps = {at for at in in_outer_focus(tokens) if not (at and tokens[at - 1].text == "::")}

    def rule(token: Token, at: int) -> str | None:
        name = token.text
        if token.role != "element" or at not in first_steps or name.rpartition(":")[0] in _STANDARD_PREFIXES:
            return None
        return f"({name} | self::{name}[not({name})])"

    return rewrite_names(tokens, rule)


def for_saxon(tokens: Tokens, start: Start, declared: Collection[str]) -> Tokens:
    """A name matches as the document writes it, unless the query has `declared` its prefix."""

    def rule(token: Token, at: int) -> str | None:
        prefix, _, name = token.text.rpartition(":")
        if prefix in (*declared, *_STANDARD_PREFIXES):
            return None
        if prefix or start.is_html:
            return by_written_prefix(token)
        if token.role == "attribute":
            return f"*:{name}[name() eq '{name}' or not(../@{name})]"
        # Beside RSS's own <link>, an <atom:link> is not what `link` means.
        plain = f"*:{name}[name() eq '{name}']"
        if at and tokens[at - 1].text == "::":
            return f"*:{name}[name() eq '{name}' or not(../{plain})]"
        return f"(if ({plain}) then {plain} else *:{name})"

    return rewrite_names(tokens, rule)
