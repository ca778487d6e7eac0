"""XPath 1.0 as text: its tokens, and what can be told of an expression before it runs."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""\s*(?:(?P<literal>"[^"]*"|'[^']*'|\d+(?:\.\d*)?|\.\d+)|(?P<variable>\$[^\W\d][\w-]*)"""
    r"|(?P<name>[^\W\d][\w.-]*(?::(?:[^\W\d][\w.-]*|\*))?|\*)|(?P<symbol>//|::|\.\.|[!<>]=|\S))"
)
NODE_TESTS = ("text", "node", "comment", "processing-instruction")

Role = Literal["literal", "variable", "element", "attribute", "function", "axis", "operator", "symbol"]


class Token(NamedTuple):
    role: Role
    text: str
    start: int
    end: int
    predicates: int
    """How many predicates enclose it."""


def tokenize(expression: str) -> list[Token]:
    """The tokens, told apart by the rules of the specification's section 3.7."""
    tokens: list[Token] = []
    predicates = 0
    for found in _TOKEN.finditer(expression):
        group = found.lastgroup or ""
        text, rest = found[group], expression[found.end() :].lstrip()
        role: Role
        if group == "symbol":
            role = "operator" if text[0] in "|+-=!<>" else "symbol"
        elif group != "name":
            role = "literal" if group == "literal" else "variable"
        elif tokens and ends_operand(tokens[-1]):
            role = "operator"
        elif rest.startswith(("(", "::")):
            role = "function" if rest[0] == "(" else "axis"
        else:
            before = "".join(token.text for token in tokens[-2:])
            role = "attribute" if before.endswith(("@", "attribute::")) else "element"
        predicates -= text == "]"
        tokens.append(Token(role, text, found.start(group), found.end(), predicates))
        predicates += text == "["
    return tokens


def ends_operand(token: Token) -> bool:
    return token.role in ("literal", "variable", "element", "attribute") or token.text in (
        ")",
        "]",
        ".",
        "..",
    )


def closing(tokens: list[Token], opening: int) -> int:
    """The position of the bracket that closes the one at `opening`."""
    depth = 0
    for position in range(opening, len(tokens)):
        depth += (tokens[position].text in ("(", "[")) - (tokens[position].text in (")", "]"))
        if depth == 0:
            return position
    return len(tokens) - 1


class Call(NamedTuple):
    name: str
    argument_count: int
    end: int
    """The offset of its closing bracket."""


def calls(tokens: list[Token]) -> Iterator[Call]:
    for position, token in enumerate(tokens):
        if token.role == "function" and token.text not in NODE_TESTS:
            last, inner, commas = closing(tokens, position + 1), position + 2, 0
            while inner < last:
                commas += tokens[inner].text == ","
                inner = closing(tokens, inner) + 1
            yield Call(token.text, commas + (last > position + 2), tokens[last].start)


def outer_paths(expression: str) -> Iterator[str]:
    """The location paths that no predicate encloses: those that start from the context, or the root."""
    tokens = tokenize(expression)
    position = 0
    while position < len(tokens):
        start = tokens[position]
        if start.text == "[":
            position = closing(tokens, position) + 1
        elif _is_step(start):
            continues_value = position > 0 and ends_operand(tokens[position - 1])
            while position < len(tokens) and (_is_step(tokens[position]) or tokens[position].text in "(["):
                position = closing(tokens, position) + 1
            if not continues_value:
                yield expression[start.start : tokens[position - 1].end]
        else:
            position += 1


def _is_step(token: Token) -> bool:
    if token.role == "function":
        return token.text in NODE_TESTS
    return token.role in ("element", "attribute", "axis") or token.text in ("/", "//", ".", "..", "@", "::")


def _reads_context_without_a_path(expression: str) -> bool:
    tokens = tokenize(expression)
    outer = [token for token in tokens if token.predicates == 0]
    reads_context = any(call.argument_count == 0 or call.name == "lang" for call in calls(outer))
    return reads_context or any(token.text in ("$index", "$line") for token in tokens)


def ignores_context(expression: str) -> bool:
    """Whether the value is the same from every node of a document."""
    return not _reads_context_without_a_path(expression) and all(p[0] == "/" for p in outer_paths(expression))


def upward_starts(expression: str) -> list[str]:
    """The steps up, such as `../..`, that its paths begin with, if the value depends on those alone."""
    step = r"(?:\.\.|(?:parent|ancestor)::[\w.:*-]+(?:\[[^][]*\])*)(?=/|$)"
    starts = [re.match(rf"(?:\./)?{step}(?:/{step})*", path) for path in outer_paths(expression)]
    if _reads_context_without_a_path(expression) or not all(starts):
        return []
    return list({start[0] for start in starts if start})


def gives_whole_number(expression: str) -> bool:
    """Whether a numeric expression only counts, adds, subtracts and multiplies."""
    tokens, position = tokenize(expression), 0
    while position < len(tokens):
        token = tokens[position]
        if token.role == "function" and token.text in ("count", "string-length", "position", "last"):
            position = closing(tokens, position + 1)
        elif not (token.text.isdigit() or token.text in ("+", "-", "*", "(", ")", "$index", "$line")):
            return False
        position += 1
    return True


def gives_only_text(expression: str) -> bool:
    """Whether an expression that gives nodes ends in an attribute or `text()`, which arrive as strings."""
    outer = [token for token in tokenize(expression) if not token.predicates and token.text not in "[]"]
    ends_in_text = outer[-1].role == "attribute" or [token.text for token in outer[-3:]] == ["text", "(", ")"]
    return ends_in_text and not any(token.text == "|" for token in outer)
