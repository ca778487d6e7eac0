"""Tells whether an expression is XPath 1.0, and whether it means the same in 3.1 for every document.

XPath 1.0 takes the first of several nodes and reads bad numbers as NaN where 3.1 raises an error,
so the two agree only if the types rule both out.
"""

from collections.abc import Callable
from typing import Literal, TypeVar

from scrapeflow.markup.xpath.tokens import Token, Tokens, unquoted, xpath_string

_Type = Literal["nodes", "node", "string", "number", "boolean"]
_Parsed = TypeVar("_Parsed")
_AXES = (
    "self parent child attribute descendant descendant-or-self ancestor ancestor-or-self following-sibling "
    "preceding-sibling following preceding"
).split()
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_ANY, _TEXT, _NODES = ("nodes", "node", "string", "number", "boolean"), ("string", "node"), ("nodes", "node")
_NEVER = (), range(0)
_FUNCTIONS: dict[str, tuple[tuple[str, ...], range, _Type]] = {
    **dict.fromkeys(("contains", "starts-with"), (_TEXT, range(2, 3), "boolean")),
    **dict.fromkeys(("substring-before", "substring-after"), (_TEXT, range(2, 3), "string")),
    **dict.fromkeys(("string", "normalize-space"), (_TEXT, range(2), "string")),
    **dict.fromkeys(("not", "boolean"), (_ANY, range(1, 2), "boolean")),
    **dict.fromkeys(("exists", "empty"), (_NODES, range(1, 2), "boolean")),
    **dict.fromkeys(("position", "last"), ((), range(1), "number")),
    **dict.fromkeys(("true", "false"), ((), range(1), "boolean")),
    **dict.fromkeys(("number", "sum", "floor", "ceiling", "round"), (*_NEVER, "number")),
    **dict.fromkeys(("local-name", "namespace-uri", "substring"), (*_NEVER, "string")),
    "name": ((), range(1), "string"),
    "concat": (_TEXT, range(2, 99), "string"),
    "translate": (_TEXT, range(3, 4), "string"),
    "string-length": (_TEXT, range(2), "number"),
    "count": (_NODES, range(1, 2), "number"),
    "lang": (*_NEVER, "boolean"),
    "id": (*_NEVER, "nodes"),
}
"""The types and the numbers of arguments with which the versions agree, and the type of the result."""
_RENAMED = {"exists": "boolean", "empty": "not"}
_END = Token("other", "")


class NeedsSaxon(Exception):
    """Only a full XQuery engine is sure to give the right result."""


class Cursor:
    """A place in a list of tokens, for parsers that give up at anything that they don't know."""

    def __init__(self, tokens: Tokens, at: int = 0) -> None:
        self.tokens = tokens
        self.at = at

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else _END

    def advance(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def take(self, *words: str) -> str | None:
        token = self.peek()
        if token.role not in ("symbol", "keyword") or token.text not in words:
            return None
        self.at += 1
        return token.text

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise NeedsSaxon

    def separated(self, opening: str, parse: Callable[[], _Parsed], closing: str) -> list[_Parsed]:
        """What `parse` gives for each comma-separated member between two brackets."""
        self.expect(opening)
        members: list[_Parsed] = []
        while not self.take(closing):
            if members:
                self.expect(",")
            members.append(parse())
        return members


def location_path(tokens: Tokens, start: int, *, is_union: bool = True) -> tuple[str, int]:
    """The path at `start` as XPath 1.0, and the position after it; NeedsSaxon unless the versions agree."""
    checker = Checker(tokens, start)
    if (checker.union() if is_union else checker.path()) not in _NODES or not checker.versions_agree:
        raise NeedsSaxon
    return as_xpath1(tokens[start : checker.at]), checker.at


def as_xpath1(tokens: Tokens) -> str:
    """The text of tokens that the Checker has taken."""
    return "".join(token.space + _in_xpath1(token) for token in tokens).strip()


def _in_xpath1(token: Token) -> str:
    if token.role == "string":
        return xpath_string(unquoted(token.text))
    return _RENAMED.get(token.text, token.text) if token.role == "function" else token.text


class Checker(Cursor):
    """Reads as much XPath 1.0 as it can, and gives its type; NeedsSaxon if that breaks off."""

    versions_agree = True
    orders_texts = False
    """It has a `<` with no number on either side. XPath 1.0 would never find a date or a name smaller."""

    def expression(self) -> _Type:
        result = self._comparison()
        while self.take("and", "or"):
            self._comparison()
            result = "boolean"
        return result

    def _comparison(self) -> _Type:
        result = self._sum()
        while operator := self.take("=", "!=", "<", "<=", ">", ">="):
            types, is_equality = {result, self._sum()}, operator in ("=", "!=")
            self.versions_agree &= types == {"number"} or (is_equality and types <= {"string", *_NODES})
            self.orders_texts |= not is_equality and "number" not in types
            result = "boolean"
        return result

    def _sum(self) -> _Type:
        result = self._signed()
        while operator := self.take("+", "-", "*", "mod", "div"):
            divides_safely = self.peek().role == "number" and self.peek().text.strip("0") != ""
            types = {result, self._signed()}
            is_exact = operator != "div" and (operator != "mod" or divides_safely)
            self.versions_agree &= types == {"number"} and is_exact
            result = "number"
        return result

    def _signed(self) -> _Type:
        if not self.take("-"):
            return self.union()
        self._signed()
        self.versions_agree = False
        return "number"

    def union(self) -> _Type:
        result = self.path()
        while self.take("|"):
            if result not in _NODES or self.path() not in _NODES:
                raise NeedsSaxon
            result = "nodes"
        return result

    def path(self) -> _Type:
        result: _Type = "node"
        if self._starts_step(0):
            result = "node" if self._step() else "nodes"
        elif self.peek().text not in ("/", "//") or not self._starts_step(1):
            if (result := self._primary()) not in _NODES:
                return result
            result = "node" if self._predicates() else result
        while self.peek().text in ("/", "//") and self._starts_step(1):
            slash = self.take("/", "//")
            if not self._step() or slash == "//":
                result = "nodes"
        return result

    def _primary(self) -> _Type:
        token = self.advance()
        if token.role == "function":
            return self._call(token.text)
        if token[:2] == ("symbol", "("):
            result = self.expression()
            self.expect(")")
            return result
        self.versions_agree &= token.role == "string" or token.text.isdigit()
        if token.role in ("string", "variable"):
            return "string"
        if token.role == "number":
            return "number"
        if token[:2] == ("symbol", "/"):
            return "node"
        raise NeedsSaxon

    def _starts_step(self, ahead: int) -> bool:
        token = self.peek(ahead)
        if token.role == "function":
            return token.text in _NODE_TESTS
        return token.role in ("element", "axis") or (
            token.role == "symbol" and token.text in (".", "..", "@")
        )

    def _step(self) -> bool:
        """Whether it leads from one node to one at most."""
        if self.take(".", ".."):
            return True
        axis = "attribute" if self.take("@") else "child"
        if self.peek().role == "axis":
            axis, self.at = self.peek().text, self.at + 2
        test = self.advance()
        if test.role == "function" and test.text in _NODE_TESTS:
            self.expect("(")
            self.at += self.peek().role == "string"
            self.expect(")")
            # The engines tell comments and doctypes from other nodes each in its own way.
            self.versions_agree &= test.text == "text" or (test.text == "node" and "self" in axis)
        elif test.role not in ("element", "attribute") or test.text.startswith(("*:", "Q{")):
            raise NeedsSaxon
        if axis not in _AXES:
            raise NeedsSaxon
        self.versions_agree &= not test.text.endswith(":*")
        is_one = axis in ("self", "parent") or (test.role == "attribute" and test.text != "*")
        return self._predicates() or is_one

    def _predicates(self) -> bool:
        """Whether they leave one node at most."""
        is_one = False
        while self.take("["):
            start = self.at
            self.expression()
            is_one |= [token.text for token in self.tokens[start : self.at]] in (["1"], ["last", "(", ")"])
            self.expect("]")
        return is_one

    def _call(self, name: str) -> _Type:
        if name not in _FUNCTIONS:
            raise NeedsSaxon
        types = self.separated("(", self.expression, ")")
        accepted, counts, result = _FUNCTIONS[name]
        if name == "substring":
            self.versions_agree &= types[1:] in (["number"], ["number"] * 2) and types[0] in _TEXT
        else:
            self.versions_agree &= len(types) in counts and set(types) <= set(accepted)
        return result
