"""The shape of an expression's value, told from its text, so that no document can change it.

The depth is 0 where there can't be more than one item, and otherwise 1.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from scrapeflow.core.shape import RawNode, Shape
from scrapeflow.markup.xpath.tokens import NODE_TESTS, Tokens, arguments, closing, outer, split

_UNKNOWN = Shape(object, 1)
_ONE_OF: dict[type, str] = {
    str: "string concat string-join substring substring-before substring-after normalize-space upper-case "
    "normalize-unicode lower-case translate replace name local-name format-number format-integer format-date "
    "format-dateTime format-time encode-for-uri iri-to-uri escape-html-uri resolve-uri serialize xml-to-json "
    "codepoints-to-string unparsed-text environment-variable generate-id path xs:string xs:token xs:time "
    "sf:join sf:serialize-json sf:inner-html sf:outer-html sf:inner-xml sf:outer-xml sf:resolve-uri",
    bool: "true false not boolean exists empty contains contains-token starts-with ends-with matches "
    "deep-equal lang doc-available unparsed-text-available xs:boolean map:contains",
    int: "count string-length position last compare xs:integer xs:int xs:long map:size array:size "
    "year-from-date month-from-date day-from-date",
    float: "number xs:double xs:float math:sqrt math:pow math:log math:log10 math:exp",
    Decimal: "xs:decimal",
    date: "xs:date current-date",
    datetime: "xs:dateTime current-dateTime dateTime parse-ietf-date",
    dict: "map:merge map:put map:remove map:entry",
    RawNode: "root doc parse-xml analyze-string json-to-xml",
    object: "sum avg min max abs round round-half-to-even floor ceiling",
}
_FUNCTIONS = {name: Shape(kind) for kind, names in _ONE_OF.items() for name in names.split()}
_FUNCTIONS |= dict.fromkeys(("tokenize", "unparsed-text-lines"), Shape(str, 1))
_FUNCTIONS |= dict.fromkeys(("sf:json", "parse-json", "json-doc"), Shape(dict))
_FUNCTIONS |= dict.fromkeys((*NODE_TESTS, "sf:css"), Shape(RawNode, 1))
_KEEP_ITEMS = {"head": 0, "exactly-one": 0, "zero-or-one": 0, "one-or-more": 1, "tail": 1, "reverse": 1}
_KEEP_ITEMS |= dict.fromkeys(("subsequence", "sort", "filter", "remove", "outermost", "innermost"), 1)
_TRUTHS = {*"or and = != < <= > >= eq ne lt le gt ge is << >>".split()}
_CLAUSES = ("for", "let", "where", "order", "group", "count", "stable")
_SUMS = {"+", "-", "*", "div", "idiv", "mod"}


def shape_of(tokens: Tokens, variables: Mapping[str, Shape]) -> Shape:
    """The type is dict for a map or for any JSON value, and object where the text doesn't tell."""
    if not tokens:
        return _UNKNOWN
    if len(parts := split(tokens)) > 1:
        return replace(either([shape_of(part, variables) for part in parts]), depth=1)
    # What follows "as" or "?" is no operator, and neither is a name.
    words = {at: tokens[at].text for at in outer(tokens) if tokens[at].role in ("symbol", "keyword")}
    if tokens[0].opens:
        return _after_clauses(tokens, words, variables)
    if tokens[0][:2] == ("function", "if") and "else" in words.values():
        return either([shape_of(b, variables) for b in _branches(tokens, words) if not _is_empty_sequence(b)])
    found = set(words.values())
    if tokens[0].text in ("switch", "typeswitch", "try") and tokens[0].role != "element":
        return _UNKNOWN
    if found & _TRUTHS:
        return Shape(bool)
    if "||" in found:
        return Shape(str)
    if "to" in found:
        return Shape(int, 1)
    if found & _SUMS:
        return _arithmetic(tokens, words, variables)
    if found & {"|", "union", "intersect", "except"}:
        return Shape(RawNode, 1)
    if found & {"instance", "castable"}:
        return Shape(bool)
    if found & {"cast", "treat"}:
        return _FUNCTIONS.get(tokens[-1].text.rstrip("?"), _UNKNOWN) if "cast" in found else _UNKNOWN
    for marks in (("=>",), ("!",), ("/", "//")):
        if cut := [at for at, word in words.items() if word in marks]:
            last = tokens[cut[-1] + 1 :]
            if marks == ("=>",):
                return _call([*last[:2], *tokens[: cut[-1]], *_comma(last), *last[2:]], variables)
            if not last or (marks[0] == "/" and last[0].text == "."):
                return Shape(RawNode, 1)
            first = _UNKNOWN if marks[0] == "/" else shape_of(tokens[: cut[-1]], variables)
            inner = shape_of(last, {**variables, ".": first.item if marks[0] == "!" else Shape(RawNode)})
            return replace(inner, depth=max(inner.depth, first.depth))
    return _primary(tokens, words, variables)


def either(shapes: list[Shape]) -> Shape:
    depth = max((shape.depth for shape in shapes), default=1)
    return Shape.common([replace(shape, depth=depth) for shape in shapes] or [_UNKNOWN])


def _comma(call: Tokens) -> Tokens:
    return [call[1]._replace(text=",")] if len(call) > 3 else []


def _is_empty_sequence(tokens: Tokens) -> bool:
    return [token.text for token in tokens] == ["(", ")"]


def _branches(tokens: Tokens, words: dict[int, str]) -> list[Tokens]:
    start, open_ifs = closing(tokens, 1) + 2, 0
    for at, word in words.items():
        open_ifs += (word == "then") - (word == "else")
        if word == "else" and not open_ifs:
            return [tokens[start:at], tokens[at + 1 :]]
    return []


def _after_clauses(tokens: Tokens, words: dict[int, str], variables: Mapping[str, Shape]) -> Shape:
    if tokens[0].text in ("some", "every"):
        return Shape(bool)
    end = next((at for at, word in words.items() if word == "return"), len(tokens))
    clauses = [tokens[0]._replace(opens=False), *tokens[1:end]]
    marks = [
        at for at in outer(clauses) if clauses[at].text in (*_CLAUSES, ",") and clauses[at].role != "element"
    ]
    known = dict(variables)
    for start, stop in zip(marks, [*marks[1:], end], strict=True):
        clause = clauses[start + 1 : stop]
        if len(clause) > 2 and clause[1].text in (":=", "in"):
            value = shape_of(clause[2:], known)
            known[clause[0].text[1:]] = value if clause[1].text == ":=" else value.item
        elif binds := next((at for at, token in enumerate(clause) if token.text in ("in", ":=")), 0):
            known |= {token.text[1:]: _UNKNOWN for token in clause[:binds] if token.role == "variable"}
    kinds = {clauses[at].text for at in marks}
    result = shape_of(tokens[end + 1 :], {} if "group" in kinds else known)
    return replace(result, depth=1) if "for" in kinds else result


def _arithmetic(tokens: Tokens, words: dict[int, str], variables: Mapping[str, Shape]) -> Shape:
    cuts = [at for at, word in words.items() if word in _SUMS]
    operands = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    types = {shape_of(operand, variables).type for operand in operands if operand}
    if not types <= {int, Decimal, float, RawNode}:
        return Shape()
    if "idiv" in words.values():
        return Shape(int) if len(cuts) == 1 else Shape()
    if types & {float, RawNode}:
        return Shape(float)
    return Shape(int if types == {int} and "div" not in words.values() else Decimal)


def _primary(tokens: Tokens, words: dict[int, str], variables: Mapping[str, Shape]) -> Shape:
    first = tokens[0]
    if first.role in ("element", "axis") or first.text in ("@", ".."):
        return Shape(RawNode, 1)
    if "?" in words.values():
        return Shape(dict, 1)
    end = closing(tokens, int(first.role in ("function", "other") and len(tokens) > 1)) + 1
    if first.text.startswith(("<", "``[")):
        end = max(at for at in outer(tokens) if tokens[at].role == "other") + 1
    if any(word != "[" for at, word in words.items() if at >= end):
        return _UNKNOWN
    shape = _operand(tokens[:end], variables)
    picks_one = [token.role for token in tokens[end:]] == ["symbol", "number", "symbol"]
    return shape.item if picks_one and shape.type is not RawNode else shape


def _operand(tokens: Tokens, variables: Mapping[str, Shape]) -> Shape:
    first = tokens[0]
    if first.role == "function":
        return _call(tokens, variables)
    if first.role == "number":
        return Shape(int if first.text.isdigit() else float if "e" in first.text.lower() else Decimal)
    if first.role == "string" or first.text.startswith("``["):
        return Shape(str)
    if first.role == "variable" or first.text == ".":
        return variables.get(first.text.removeprefix("$"), Shape() if first.text == "." else _UNKNOWN)
    if first.text == "(":
        return shape_of(tokens[1:-1], variables)
    if first.text.startswith("<"):
        return Shape(RawNode)
    return Shape(dict) if first.text in ("map", "array", "[") else _UNKNOWN


def _call(tokens: Tokens, variables: Mapping[str, Shape]) -> Shape:
    if len(tokens) < 3 or tokens[1].text != "(":
        return _UNKNOWN
    name, given = tokens[0].text.removeprefix("fn:"), arguments(tokens, 0)
    if name == "sf:extract":
        has_one_group = len(given) < 3 or [token.role for token in given[2]] == ["number"]
        is_first_only = len(given) < 4 or all(t.role == "string" and "*" not in t.text for t in given[3])
        return Shape(str, int(not (has_one_group and is_first_only)))
    if name in _KEEP_ITEMS and given:
        return replace(shape_of(given[0], variables), depth=_KEEP_ITEMS[name])
    if name in ("data", "distinct-values") and given and shape_of(given[0], variables).type in (str, RawNode):
        return Shape(str, 1)
    return _FUNCTIONS.get(name, _UNKNOWN)
