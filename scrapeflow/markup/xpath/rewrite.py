"""Rewriting the names in an expression, so that each engine matches what the user means."""

from collections.abc import Callable, Iterator

from scrapeflow.markup.xpath.tokens import DECLARATIONS, Token, Tokens, tokenize

PAGE_TITLE = {"xpath": "title[not(ancestor::svg)]", "css": "title:not(svg *)"}
"""Icons have titles too, and nobody who searches for the title means them."""

_CONSTRUCTORS = ("element", "attribute", "namespace", "processing-instruction")


def rewrite_names(tokens: Tokens, rule: Callable[[Token, int], str | None]) -> list[Token]:
    """Each name that selects nodes, as the rule spells it from its token and position; None keeps it."""
    result = list(tokens)
    for at in reversed(list(_name_tests(tokens))):
        if text := rule(old := tokens[at], at):
            first, *rest = tokenize(text)
            role = old.role if first.role == "element" else first.role
            result[at : at + 1] = [first._replace(role=role, space=old.space), *rest]
    return result


def _name_tests(tokens: Tokens) -> Iterator[int]:
    """In a declaration, the names before its value select nothing."""
    is_declaration = bool(tokens) and tokens[0].role == "other" and tokens[0].text in DECLARATIONS
    first = next((at for at, t in enumerate(tokens) if t.text in ("{", ":=")), len(tokens)) * is_declaration
    texts = ["", "", *(token.text for token in tokens), "", ""]
    for at, token in enumerate(tokens[first:], first):
        if token.role not in ("element", "attribute") or token.text.startswith(("*", "Q{")):
            continue
        constructs = token.text in _CONSTRUCTORS and texts[at + 4] == "{" and tokens[at + 1].role == "keyword"
        is_in_kind_test = texts[at + 1] == "(" and texts[at] in _CONSTRUCTORS
        if not constructs and not is_in_kind_test:
            yield at


def html_names(tokens: Tokens) -> list[Token]:
    """`A` is `a`, unless the query builds XML of its own; and a search for `title` means the page's."""
    texts = {token.text for token in tokens}
    builds = any(t.role == "other" and t.text.startswith("<") for t in tokens) or "parse-xml" in texts

    def rule(token: Token, at: int) -> str | None:
        name = token.text.lower() if token.text.isupper() and not builds else token.text
        searches = token.role == "element" and at and tokens[at - 1].text in ("//", "::")
        if name == "title" and searches and "svg" not in texts:
            return PAGE_TITLE["xpath"]
        return None if name == token.text else name

    return rewrite_names(tokens, rule)


def by_written_prefix(token: Token, _: int = 0) -> str | None:
    """The rule for a prefix that is bound to no namespace: it matches as the document writes it."""
    prefix, _colon, name = token.text.rpartition(":")
    if not prefix:
        return None
    return f"*[starts-with(name(), '{prefix}:')]" if name == "*" else f"*[name() = '{token.text}']"
