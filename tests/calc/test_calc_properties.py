"""`calc:` against Python's own arithmetic, and its parser against arbitrary text."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scrapeflow
from scrapeflow import ConfigError

SETTINGS = settings(max_examples=200, suppress_health_check=list(HealthCheck))
IMPORTS = {"i": ["i", "int"], "a": ["a", "decimal"], "b": ["b", "decimal"]}
WIDE = Context(prec=2000)


def divide(a, b):
    return Context(prec=max(28, WIDE.divide(a, b).adjusted() + 11)).divide(a, b)


def floor_divide(a, b):
    return Decimal(Fraction(a) // Fraction(b))


OPERATIONS = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": divide,
    "({} // {})": floor_divide,
    "({} % {})": lambda a, b: a - b * floor_divide(a, b),
    "min({}, {})": min,
    "max({}, {})": max,
    "-abs({} - {})": lambda a, b: -abs(a - b),
    "round({} * {}, 2)": lambda a, b: (a * b).quantize(Decimal("0.01"), ROUND_HALF_UP),
}


def trees(forms):
    leaves = st.sampled_from(["i", "a", "b", "a", "b", "3", "0.25", "1.10"])
    return st.recursive(leaves, lambda inner: st.tuples(st.sampled_from(forms), inner, inner), max_leaves=5)


def spelt(tree):
    return tree if isinstance(tree, str) else tree[0].format(*map(spelt, tree[1:]))


def by_python(tree, row):
    if isinstance(tree, str):
        text = row.get(tree, tree)
        return Decimal(text) if text else None
    a, b = by_python(tree[1], row), by_python(tree[2], row)
    return None if a is None or b is None else OPERATIONS[tree[0]](a, b)


def numbers(places):
    units = st.integers(-300, 300) | st.integers(-(10**12), 10**12)
    return st.builds(lambda n, p: format(Decimal(n).scaleb(-p), "f"), units, places)


def tables(integers, first, second):
    return st.lists(st.fixed_dictionaries({"i": integers, "a": first, "b": second}), min_size=1, max_size=8)


WHOLE = numbers(st.just(0))
MIXED = tables(WHOLE | st.just(""), numbers(st.integers(0, 6)), numbers(st.integers(0, 6)) | st.just(""))
EVEN = st.builds(
    lambda p, q: tables(WHOLE, numbers(st.just(p)), numbers(st.just(q))), *[st.integers(0, 4)] * 2
)


def results(shell, tree, rows):
    """By the row's position; a rejected row is missing."""
    lines = ["i,a,b", *(",".join(row[name] for name in "iab") for row in rows)]
    imports = {"index": "$index", "result": f"calc:{spelt(tree)}", **IMPORTS}
    config = {"reader": {"type": "csv", "totals": "keep"}, "decimal": ".", "imports": imports}
    config |= {"rejects": "bad.jsonl", "max_rejects": 100, "expect": {"min_records": 0}}
    return {r.index: r.result for r in scrapeflow.records(config, shell.write("in.csv", "\n".join(lines)))}


@SETTINGS
@given(trees(list(OPERATIONS)), MIXED)
def test_it_computes_as_decimal_does(shell, tree, rows):
    expected = {}
    for index, row in enumerate(rows):
        try:
            with localcontext(WIDE):
                expected[index] = by_python(tree, row)
        except ArithmeticError:
            continue
    assert results(shell, tree, rows) == expected


@SETTINGS
@given(trees(list(OPERATIONS)[:3]), EVEN.flatmap(lambda table: table))
def test_columns_with_even_decimal_places_keep_every_digit(shell, tree, rows):
    with localcontext(WIDE):
        expected = [format(by_python(tree, row) + 0, "f") for row in rows]
    assert [format(Decimal(value), "f") for value in results(shell, tree, rows).values()] == expected


WORDS = """i a t d l u field('t') 1 0 2.5 1e9 1e-3999 0x1f 1j 'x' '2024-01-31' b'x' None True ... ( ) ( )
    [ ] { } , : . + - * / // % ** == != < >= = := and or not in is if else lambda for await
    abs round min max len sum field __import__ ' " \\ # ~ é 数 \0 \ud800""".split()
TYPED = {"i": ["i", "int"], "a": ["a", "float"], "t": ["t", "trim"], "d": ["d", "date"], "u": "u"}
TYPED["l"] = ["t", "split", "int"]
ROWS = """{"i": 2, "a": 0.5, "t": "1 2", "d": "2024-01-31", "u": 1}
{"u": "x"}
{"i": 0, "t": "", "u": [1, null]}
"""
FORMS = """({}+{}) ({}-{}) ({}*{}) ({}/{}) ({}%{}) ({}<{}) ({}=={}) (({})in({})) (({})in[{},None])
    (({})and({})) (({})if(i>1)else({})) round({},{}) min({},{}) max([{},{}])
    sum({}) max({}) len({}) abs({}) (-{})""".split()
WELL_FORMED = st.recursive(
    st.sampled_from([*WORDS[:12], "'x'", "'2024-01-31'", "None", "True"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=4,
)
SOUP = st.builds(str.join, st.sampled_from([" ", "", "\n"]), st.lists(st.sampled_from(WORDS), max_size=9))


@pytest.mark.parametrize("texts", [WELL_FORMED, SOUP | st.text()], ids=["well-formed", "any"])
@settings(SETTINGS, max_examples=300)
@given(data=st.data())
def test_any_text_is_a_config_error_or_runs_without_an_error_of_pythons(shell, texts, data):
    config = {"imports": {"result": f"calc:{data.draw(texts)}", **TYPED}, "reader": "jsonl"}
    config |= {"rejects": "bad.jsonl", "max_rejects": 100, "expect": {"min_records": 0}}
    shell.write("bad.jsonl", "")
    try:
        good = list(scrapeflow.records(config, shell.write("in.jsonl", ROWS)))
    except ConfigError as error:
        assert [problem.place for problem in error.problems] == ["imports.result"]
    else:
        rejects = shell.lines("bad.jsonl")
        assert len(good) + len(rejects) == 3
        assert not [r for r in rejects if r["field"] != "result" or re.match(r"\w+Error", r["message"])]
