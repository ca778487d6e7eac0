"""The tokens of XQuery, and so of any XPath. The engines check the grammar; this tells the words apart."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, cast

Role = Literal[
    "string", "number", "variable", "element", "attribute", "function", "axis", "keyword", "symbol", "other"
]
"""`other` is what passes through unread: a type, a lookup's key, the markup of a constructor."""

# `\w` lacks the combining marks of scripts such as Devanagari and Thai.
_NCNAME = r"[^\W\d](?:[\w.-]|[^\0-\xb6\s])*"
_NAME = rf"Q\{{[^{{}}]*\}}(?:{_NCNAME}|\*)|{_NCNAME}(?::(?:{_NCNAME}|\*))?"
_STRING = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'"""
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<number>(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)|(?P<variable>\$(?:{_NAME}))"
    rf"|(?P<name>{_NAME}|\*:{_NCNAME}|\*)|(?P<symbol>//|::|:=|\.\.|[!<>]=|\|\||=>|<<|>>|\S)"
)
_TYPE = rf"(?:{_NAME})(?:\s*\((?:[^()]|\([^()]*\))*\))?[?*+]?"
_MARKUP = re.compile(r"""(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|</[^>]*>|\{\{|/>|[<>{"']""")
_ENTITY = r"&(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);"
_SECOND_WORDS = {"order by", "group by", "stable order", "instance of", "empty greatest", "empty least"}
_SECOND_WORDS |= {"cast as", "castable as", "treat as", "allowing empty", "only end"}
_LAST_WORDS = ("ascending", "descending", "greatest", "least", "default")
_BINDERS = ("for", "let", "some", "every")
_AFTER_DECLARE = r"(?!(?:and|or|div|mod)\b)[%a-z]"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
SHARED = "$scrapeflow-shared-"
"""How the names begin of the variables that stand for the parts in shared_parts.py."""
DECLARATIONS = ("declare", "import", "xquery")
NODE_TESTS = ("text", "node", "comment", "processing-instruction", "element", "attribute", "document-node")


class Token(NamedTuple):
    role: Role
    text: str
    space: str = ""
    """The white space before it."""
    opens: bool = False
    """It begins clauses that `return` or `satisfies` ends, in which a comma does not separate expressions."""


Tokens = Sequence[Token]


def tokenize(text: str) -> list[Token]:
    scanner = _Tokenizer(text)
    scanner.expression(enclosed=False)
    return scanner.tokens


def end_of_enclosed(text: str, start: int) -> int:
    """The offset after the brace that closes the one at `start`; ValueError if none does."""
    scanner = _Tokenizer(text, start + 1)
    scanner.expression(enclosed=True)
    return scanner.at


def written(tokens: Tokens) -> str:
    return "".join(token.space + token.text for token in tokens)


def written_for_saxon(tokens: Tokens) -> str:
    """XQuery alone refuses a bare ampersand in a string, and URLs are full of them."""
    return "".join(
        t.space + (re.sub(rf"(?!{_ENTITY})&", "&amp;", t.text) if t.role == "string" else t.text)
        for t in tokens
    )


def xpath_string(text: str) -> str:
    """A text as XPath 1.0 writes it, which has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def quoted(text: str) -> str:
    return '"' + text.replace("&", "&amp;").replace('"', '""') + '"'


def unquoted(literal: str) -> str:
    from html import unescape

    return re.sub(
        _ENTITY, lambda found: unescape(found[0]), literal[1:-1].replace(literal[0] * 2, literal[0])
    )


def interpolation(template: str) -> str:
    """The expression for a text with `{expressions}` in it. A doubled brace is a brace."""
    parts, at = ['""', '""'], 0
    while found := re.compile(r"\{\{|\}\}|\{").search(template, at):
        parts.append(quoted(template[at : found.start()] + found[0][1:]))
        at = found.end()
        if found[0] == "{":
            at = end_of_enclosed(template, found.start())
            parts.append(f"join(({template[found.end() : at - 1]}))")
    return f"concat({', '.join([*parts, quoted(template[at:])])})"


def closing(tokens: Tokens, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`; of any other token, its own."""
    depth = 0
    for position in range(opening, len(tokens)):
        if tokens[position].role == "symbol":
            depth += (tokens[position].text in _CLOSERS) - (tokens[position].text in _CLOSERS.values())
        if depth <= 0:
            return position
    return len(tokens) - 1


def outer(tokens: Tokens, start: int = 0) -> Iterator[int]:
    """The positions of the tokens that neither brackets nor clauses enclose, up to an unopened bracket."""
    position, clauses = start, 0
    while position < len(tokens):
        token = tokens[position]
        if token.role == "symbol" and token.text in _CLOSERS.values():
            return
        if clauses and token.role == "keyword" and token.text in ("return", "satisfies"):
            clauses -= 1
        if not clauses:
            yield position
        clauses += token.opens
        position = closing(tokens, position) + 1


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    cuts = [at for at in outer(tokens) if tokens[at][:2] == ("symbol", separator)]
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def arguments(tokens: Tokens, call: int) -> list[Tokens]:
    inside = tokens[call + 2 : closing(tokens, call + 1)]
    return split(inside) if inside else []


class _Tokenizer:
    def __init__(self, text: str, at: int = 0) -> None:
        self._text = text
        self.at = at
        self.tokens: list[Token] = []
        self._after_operand = False

    def expression(self, *, enclosed: bool) -> None:
        open_brackets: list[str] = []
        self._after_operand = False
        while True:
            space = self._skip_space()
            if self.at == len(self._text):
                if open_brackets or enclosed:
                    raise ValueError(f'a "{open_brackets[-1] if open_brackets else "{"}" is never closed')
                return
            if enclosed and not open_brackets and self._text[self.at] == "}":
                self.tokens.append(Token("symbol", "}", space))
                self.at += 1
                return
            bracket = self._text[self.at]
            if bracket in _CLOSERS:
                open_brackets.append(bracket)
            elif bracket in ")]}" and (not open_brackets or _CLOSERS[open_brackets.pop()] != bracket):
                raise ValueError(f'the "{bracket}" at character {self.at + 1} closes nothing')
            self._next(space)

    def _skip_space(self) -> str:
        """Comments go too, but for their line ends, so that Saxon's errors name the right line."""
        start, depth = self.at, 0
        while self.at < len(self._text):
            pair = self._text[self.at : self.at + 2]
            if pair == "(:" or (depth and pair == ":)"):
                depth += 1 if pair == "(:" else -1
                self.at += 2
            elif depth or pair[0].isspace():
                self.at += 1
            else:
                break
        if depth:
            raise ValueError('a comment "(:" is never closed')
        return "\n" * self._text.count("\n", start, self.at) or " " * (self.at > start)

    def _emit(self, token: Token, end: int, *, ends_operand: bool) -> None:
        self.tokens.append(token)
        self.at, self._after_operand = end, ends_operand

    def _next(self, space: str) -> None:
        text, at = self._text, self.at
        before = self.tokens[-1] if self.tokens else Token("symbol", "")
        starts_type = before.role == "keyword" and before.text in ("as", "of")
        if starts_type and (found := re.compile(_TYPE).match(text, at)):
            return self._emit(Token("other", found[0], space), found.end(), ends_operand=True)
        if not self._after_operand and re.match(r"<[^\W\d]|<!--|<\?", text[at : at + 4]):
            return self._constructor(space)
        if text.startswith("``[", at) and (end := text.find("]``", at)) > 0:
            return self._string_constructor(space, end + 3)
        if text[at] == "x" and (found := re.compile(_STRING).match(text, at + 1)):
            first, *rest = tokenize(interpolation(unquoted(found[0])))
            self.tokens += [first._replace(space=space), *rest[:-1]]
            return self._emit(rest[-1], found.end(), ends_operand=True)
        found = _TOKEN.match(text, at)
        assert found
        word = found[0]
        if found.lastgroup == "name":
            return self._name(Token("other", word, space), before, found.end())
        if word in ('"', "'"):
            raise ValueError(f"the string at character {at + 1} is never closed")
        token = Token(cast(Role, found.lastgroup), word, space)
        ends_operand = token.role != "symbol" or word in (")", "]", "}", ".", "..")
        return self._emit(token, found.end(), ends_operand=ends_operand)

    def _name(self, token: Token, before: Token, end: int) -> None:
        word, self.at = token.text, end
        self._skip_space()
        rest = self._text[self.at : self.at + 9]
        is_step = before.text in ("/", "//", "@", "::") and before.role == "symbol"
        binds = word in _BINDERS and not is_step and rest.startswith(("$", "tumbling", "sliding"))
        is_second_word = before.role == "keyword" and f"{before.text} {word}" in _SECOND_WORDS
        role: Role
        if self._after_operand or binds or is_second_word:
            role = "symbol" if word == "*" else "keyword"
            opens = (binds and not self._after_operand) or word in ("case", "default")
            return self._emit(Token(role, word, token.space, opens), end, ends_operand=word in _LAST_WORDS)
        declares = word in DECLARATIONS and before.text in ("", ";") and re.match(_AFTER_DECLARE, rest)
        if declares or before.text == "?" or rest.startswith(("{", ":=")):
            role = "other"
        elif rest.startswith(("(", "#", "::")):
            role = "axis" if rest[0] == ":" else "function"
        else:
            role = "attribute" if written(self.tokens[-2:]).endswith(("@", "attribute::")) else "element"
        return self._emit(token._replace(role=role), end, ends_operand=True)

    def _enclosed(self, markup: str, space: str, brace: int) -> None:
        self.tokens += [Token("other", markup, space), Token("symbol", "{")]
        self.at = brace + 1
        self.expression(enclosed=True)

    def _constructor(self, space: str) -> None:
        start, depth, in_tag, quote = self.at, 0, False, ""
        while found := _MARKUP.search(self._text, self.at):
            mark, self.at = found[0], found.end()
            if mark == "{":
                self._enclosed(self._text[start : found.start()], space, found.start())
                start, space = self.at, ""
            elif quote:
                quote = "" if mark == quote else quote
            elif in_tag:
                quote = mark if mark in ('"', "'") else ""
                in_tag, depth = mark not in (">", "/>"), depth - (mark == "/>")
            else:
                in_tag, depth = mark == "<", depth + (mark == "<") - mark.startswith("</")
            if not depth:
                return self._emit(
                    Token("other", self._text[start : self.at], space), self.at, ends_operand=True
                )
        raise ValueError("an element is never closed")

    def _string_constructor(self, space: str, end: int) -> None:
        start = self.at
        while (brace := self._text.find("`{", start, end)) >= 0:
            self._enclosed(self._text[start : brace + 1], space, brace + 1)
            start, space, end = self.at, "", max(end, self._text.find("]``", self.at) + 3)
        self._emit(Token("other", self._text[start:end], space), end, ends_operand=True)
