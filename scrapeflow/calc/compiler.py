"""Compiles an expression from Python's syntax tree. Any kind of node that is not named here is refused."""

import ast
import operator
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import reduce
from itertools import chain
from types import NoneType
from typing import Any, NoReturn, Protocol

from scrapeflow.calc import fixed_point
from scrapeflow.calc.arithmetic import EXACT, MOST_DIGITS
from scrapeflow.calc.functions import FUNCTIONS
from scrapeflow.calc.kinds import NUMBER, as_kind, common_kind, common_shape, exact, of_field, widened
from scrapeflow.calc.operators import ARITHMETIC, binary, comparison, negated
from scrapeflow.calc.syntax import ExpressionText
from scrapeflow.calc.terms import (
    FieldColumns,
    Term,
    applied,
    choice,
    connective,
    constant,
    field_term,
    map_rows,
)
from scrapeflow.core.columns import Faults, as_lists
from scrapeflow.core.errors import did_you_mean
from scrapeflow.core.shape import Shape

_ALLOWED = (
    'an expression has only + - * / // %, comparisons, and, or, not, in, "is None", "x if c else y", '
    f"and the functions {', '.join(FUNCTIONS)} and field"
)
_ADVICE: dict[type, str] = {
    ast.Attribute: 'for a field of a nested block, write field("block.name"); for methods, use filters',
    ast.Tuple: 'a list goes only after "in" or into a function; a number\'s decimal mark is a point',
    ast.List: 'a list goes only after "in" or into a function',
}
_SPELLINGS = {"true": "; write True", "false": "; write False", "null": "; write None"}


class Fields(Protocol):
    """The fields that an expression may name."""

    @property
    def names(self) -> Collection[str]: ...
    def __contains__(self, name: str) -> bool: ...
    def shape_of(self, name: str) -> Shape:
        """ValueError if the field can't be used here."""


@dataclass(frozen=True)
class CalcExpression:
    shape: Shape
    needs: tuple[str, ...]
    """The fields that it reads from the records' columns."""
    term: Term

    def column(self, records: FieldColumns, faults: Faults) -> Sequence[Any]:
        with localcontext(EXACT):
            if self.shape != Shape(Decimal):
                return self.term.column(records, faults)
            quick = self.term.quickly and self.term.quickly(records)
            if quick and (values := fixed_point.as_column(quick)) is not None:
                return values
            # Adding zero turns -0.00 into 0.00, and 1E+3 into 1000.
            return map_rows(Decimal(0).__add__, [self.term.column(records, faults)], faults)


def compile_expression(text: str, fields: Fields, params: Mapping[str, Any]) -> CalcExpression:
    """Raises ValueError, whose message points at the fault."""
    compiler = _Compiler(ExpressionText(text), fields, params)
    term = compiler.term(compiler.source.tree)
    shape = Shape() if term.shape.type is NoneType else term.shape
    return CalcExpression(shape, tuple(dict.fromkeys(compiler.needs)), term)


def outside_block(*_: object) -> NoReturn:
    """What `calc:` is where there are no fields, as in `each` or a filter's argument."""
    raise ValueError(
        '"calc:" works on the fields of a block, so it can start only a field or a chain in "where"'
    )


class _Compiler:
    def __init__(self, source: ExpressionText, fields: Fields, params: Mapping[str, Any]) -> None:
        self.source, self._fields, self._params = source, fields, params
        self.needs: list[str] = []

    def term(self, node: ast.expr) -> Term:
        with self.source.pointing_at(node):
            return replace(self._term(node), node=node)

    def _require(self, term: Term, kind: type) -> Term:
        if term.node is None:
            return as_kind(term, kind)
        with self.source.pointing_at(term.node):
            return as_kind(term, kind)

    def _test(self, node: ast.expr) -> Term:
        return self._require(self.term(node), bool)

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant():
                return constant(self._constant(node))
            case ast.Name():
                return replace(self._name(self.source.spelling(node)), is_name=True)
            case ast.Call(ast.Name("field"), [ast.Constant(str(name))], []):
                return replace(self._name(name), is_name=True)
            case ast.Call(ast.Name("field")):
                raise ValueError('field takes a name in quotes, as in field("Unit price")')
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                return FUNCTIONS[name](list(map(self._list_or_term, arguments)), self._require)
            case ast.UnaryOp(ast.Not(), operand):
                return negated(self._test(operand))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                number = self._require(self.term(operand), NUMBER)
                return applied(operator.neg, number.shape, number) if type(sign) is ast.USub else number
            case ast.BinOp(left, sign, right) if type(sign) in ARITHMETIC:
                return binary(type(sign), self.term(left), self.term(right), self._require)
            case ast.BoolOp(sign, operands):
                return _joined(list(map(self._test, operands)), decisive=type(sign) is ast.Or)
            case ast.Compare():
                return self._comparisons(node)
            case ast.IfExp(test, if_true, otherwise):
                (first, second), shape = self._alike([self.term(if_true), self.term(otherwise)])
                return choice(self._test(test), first, second, shape)
        raise ValueError(_ADVICE.get(type(node), _ALLOWED))

    def _constant(self, node: ast.Constant) -> Any:
        if type(node.value) is float:
            spelling = self.source.spelling(node)
            if abs(int(spelling.lower().partition("e")[2] or 0)) > MOST_DIGITS:
                raise ValueError(f"a number has at most {MOST_DIGITS} digits")
            return Decimal(spelling)
        if node.value is not None and type(node.value) not in (int, str, bool):
            raise ValueError("a constant is a number, a text in quotes, True, False or None")
        return node.value

    def _name(self, name: str) -> Term:
        if name in self._fields:
            return of_field(self._field(name))
        if name in self._params:
            return constant(exact(self._params[name]), is_param=True)
        names = self._fields.names
        block = max((known for known in names if name.startswith(f"{known}.")), key=len, default=None)
        if block is None:
            hint = _SPELLINGS.get(name) or did_you_mean(name, [*names, *self._params])
            raise ValueError(f'the block has no other field, and the config no param, named "{name}"{hint}')
        return of_field(reduce(_member, name.removeprefix(f"{block}.").split("."), self._field(block)))

    def _field(self, name: str) -> Term:
        self.needs.append(name)
        return field_term(name, self._fields.shape_of(name))

    def _comparisons(self, node: ast.Compare) -> Term:
        tests, left = [], self.term(node.left)
        for sign, operand in zip(node.ops, node.comparators, strict=True):
            if isinstance(sign, ast.In | ast.NotIn):
                right = self._list_or_term(operand, like=[left])
            else:
                right = self.term(operand)
            tests.append(comparison(type(sign), left, right, self._require))
            left = right
        return _joined(tests, decisive=False)

    def _list_or_term(self, node: ast.expr, like: Sequence[Term] = ()) -> Term:
        if not isinstance(node, ast.List | ast.Tuple | ast.Set):
            return self.term(node)
        items, shape = self._alike(list(map(self.term, node.elts)), like)
        if all(item.constant is not None for item in items):
            return replace(constant([item.constant for item in items]), node=node)
        return replace(applied(lambda *row: list(row), shape.listed(), *items, sees_null=True), node=node)

    def _alike(self, terms: list[Term], like: Sequence[Term] = ()) -> tuple[list[Term], Shape]:
        """The terms with one shape. Where they are all text, it may spell the dates that `like` has."""
        kind = common_kind([*terms, *like])
        terms = terms if kind is object else [self._require(term, kind) for term in terms]
        shape = common_shape(terms)
        return [widened(term, shape) for term in terms], shape


def _joined(tests: list[Term], *, decisive: bool) -> Term:
    return connective(tests, decisive=decisive) if tests[1:] else tests[0]


def _member(block: Term, name: str) -> Term:
    """A field of a nested block; for a list of blocks, one flat list of all their values."""
    shape = block.shape
    if name not in shape.fields:
        raise ValueError(f'the nested block has no field "{name}"{did_you_mean(name, shape.fields)}')
    if not shape.depth:
        return applied(operator.itemgetter(name), shape.fields[name], block)

    def members(blocks: list[Any]) -> list[Any]:
        return list(chain.from_iterable(as_lists(each[name] for each in blocks if each)))

    inner = shape.fields[name]
    return applied(members, replace(inner, depth=max(inner.depth, 1)), block)
