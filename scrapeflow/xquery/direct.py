"""Runs simple expressions without Saxon: paths on the tree's own engine, common functions in Python.

Only clear cases are answered. Any other, an error included, raises NeedsSaxon, and Saxon runs it instead.
"""

import operator
from collections.abc import Callable, Collection
from contextlib import suppress

from scrapeflow.core.errors import did_you_mean
from scrapeflow.markup.xpath.analysis import goes_sideways
from scrapeflow.markup.xpath.tokens import Token, Tokens, closing, unquoted
from scrapeflow.markup.xpath.version1 import Cursor, NeedsSaxon, location_path
from scrapeflow.xquery import evaluators as build
from scrapeflow.xquery import functions
from scrapeflow.xquery.evaluators import Evaluator

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_COMPARISONS = dict(
    zip(
        "= != < <= > >= eq ne lt le gt ge".split(),
        [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge] * 2,
        strict=True,
    )
)
_OF_SIZE: dict[str, Callable[[int], object]] = {
    "count": int,
    "exists": bool,
    "boolean": bool,
    "empty": operator.not_,
    "not": operator.not_,
}


def compile_direct(tokens: Tokens, known: Collection[str]) -> Evaluator | None:
    """None if this engine can't run the expression on any document."""
    parser = _QueryParser(tokens)
    try:
        evaluate = parser.sequence()
    except (NeedsSaxon, RecursionError):
        return None
    if parser.at < len(tokens):
        return None
    given = parser.given
    for name in given:
        if name not in known:
            raise ValueError(f"unknown variable ${name}{did_you_mean(f'${name}', [f'${n}' for n in known])}")
    if not given:
        return lambda item, _: build.finished(evaluate(item, {}))
    return lambda item, variables: build.finished(evaluate(item, {name: variables[name] for name in given}))


class _QueryParser(Cursor):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.given: list[str] = []
        """The variables that come from outside."""
        self._bound: list[str] = []

    def sequence(self) -> Evaluator:
        parts = [self._single()]
        while self.take(","):
            parts.append(self._single())
        if len(parts) == 1:
            return parts[0]
        return build.combine(lambda *lists: [v for items in lists for v in items], *parts)

    def _clauses(self, kind: str) -> Evaluator:
        """The rest of a `for` or `let` expression, after the word that begins a clause."""
        if kind == "return":
            return self._single()
        if kind == "where":
            test = self._single()
            return build.choose(test, self._clauses(self._clause_word()), build.constant())
        variable = self.advance()
        if variable.role != "variable" or ":" in variable.text:
            raise NeedsSaxon
        self.expect("in" if kind == "for" else ":=")
        source = self._single()
        self._bound.append(variable.text[1:])
        rest = self._clauses(kind if self.take(",") else self._clause_word())
        return (build.for_clause if kind == "for" else build.let_clause)(self._bound.pop(), source, rest)

    def _clause_word(self) -> str:
        if not (word := self.take("for", "let", "where", "return")):
            raise NeedsSaxon
        return word

    def _single(self) -> Evaluator:
        if kind := self.take("for", "let"):
            return self._clauses(kind)
        if self.peek()[:2] == ("function", "if"):
            self.at += 1
            test = self._group()
            self.expect("then")
            then = self._single()
            self.expect("else")
            return build.choose(test, then, self._single())
        result = self._and()
        while self.take("or"):
            result = build.choose(result, build.constant(True), build.boolean(self._and()))
        return result

    def _and(self) -> Evaluator:
        result = self._comparison()
        while self.take("and"):
            result = build.choose(result, build.boolean(self._comparison()), build.constant(False))
        return result

    def _comparison(self) -> Evaluator:
        left = self._concatenation()
        if not (word := self.take(*_COMPARISONS)):
            return left
        compare = functions.compare_values if word.isalpha() else functions.compare_any
        return build.combine(lambda a, b: compare(_COMPARISONS[word], a, b), left, self._concatenation())

    def _concatenation(self) -> Evaluator:
        result = self._arithmetic("+", "-")
        while self.take("||"):
            result = build.combine(functions.concat, result, self._arithmetic("+", "-"))
        return result

    def _arithmetic(self, *words: str) -> Evaluator:
        def operand() -> Evaluator:
            return self._mapping() if words == ("*",) else self._arithmetic("*")

        result = operand()
        while word := self.take(*words):
            result = build.combine(functions.on_integers(_ARITHMETIC[word]), result, operand())
        return result

    def _mapping(self) -> Evaluator:
        result = self._primary()
        while self.take("!"):
            result = build.for_each(result, self._primary())
        return result

    def _primary(self) -> Evaluator:
        token = self.peek()
        if token[:2] == ("symbol", ".") and self.peek(1).text not in ("/", "//", "|", "["):
            self.at += 1
            return build.context
        try:
            expression, self.at = location_path(self.tokens, self.at)
        except NeedsSaxon:
            pass
        else:
            return self._with_last_call(build.path(expression))
        if token.role == "function":
            return self._call()
        if token.text == "(":
            return self._group()
        self.at += 1
        if token.role == "variable":
            return self._variable(token.text[1:])
        if token[:2] == ("other", "map"):
            return self._map()
        if token.role == "string":
            return build.constant(unquoted(token.text))
        if token.role == "number" and "e" not in token.text.lower():
            return build.constant(int(token.text) if token.text.isdigit() else functions.decimal(token.text))
        raise NeedsSaxon

    def _variable(self, name: str) -> Evaluator:
        if name not in self._bound:
            self.given.append(name)
        value = build.local_variable(name) if name in self._bound else build.given_variable(name)
        if self.peek().text not in ("/", "//"):
            return value
        if (self.peek().text, self.peek(1).text) == ("/", "("):
            steps, self.at = location_path(self.tokens, self.at + 1, is_union=False)
        else:
            steps, length = location_path([Token("symbol", "."), *self.tokens[self.at :]], 0, is_union=False)
            self.at += length - 1
        return self._with_last_call(build.path_from(value, build.path(steps)))

    def _with_last_call(self, nodes: Evaluator) -> Evaluator:
        # Every function here gives plain values, which "/" leaves in order, as "!" does.
        if self.peek(1).text == "head" or not self.take("/"):
            return nodes
        return build.for_each(nodes, self._call())

    def _map(self) -> Evaluator:
        members = self.separated("{", self._member, "}")
        if len(dict(members)) < len(members):
            raise NeedsSaxon
        return build.map_of(dict(members))

    def _member(self) -> tuple[str, Evaluator]:
        if (key := self.advance()).role != "string":
            raise NeedsSaxon
        self.expect(":")
        return unquoted(key.text), self._single()

    def _group(self) -> Evaluator:
        self.expect("(")
        if self.take(")"):
            return build.constant()
        inside = self.sequence()
        self.expect(")")
        return inside

    def _call(self) -> Evaluator:
        name = self.advance().text
        if name in _OF_SIZE and goes_sideways(self.tokens[self.at : closing(self.tokens, self.at)]):
            with suppress(NeedsSaxon):
                expression, end = location_path(self.tokens, self.at + 1)
                if end == closing(self.tokens, self.at):
                    self.at = end + 1
                    return build.size_of_path(expression, _OF_SIZE[name])
        operands = self.separated("(", self._single, ")")
        if not operands and name in functions.OF_CONTEXT:
            operands = [build.context]
        return build.combine(functions.find(name, len(operands)), *operands)
