"""`calc:` and `omit`, through the command and the Python API."""

from datetime import date
from decimal import Decimal

import pytest

import scrapeflow
from scrapeflow import ConfigError, Result, field

TYPED = {
    "qty": ["qty", "int"],
    "price": ["price", "decimal"],
    "weight": ["weight", "float"],
    "none": ["none", "int"],
    "name": "name",
    "sold": ["sold", "date"],
    "paid": ["paid", "date"],
    "at": ["at", "datetime"],
    "sizes": ["sizes", {"split": "|"}, "int"],
    "Unit price": ["price", "decimal"],
    "ｶｽﾞ": ["qty", "int"],
}
ROW = (
    "qty,price,weight,none,name,sold,paid,at,sizes\n"
    "3,19.99,0.1,,Tea,2024-02-27,2024-03-02,2024-03-01 12:00,4||9\n"
)


def computed(shell, expression, **more):
    config = {"imports": {"result": f"calc:{expression}", **TYPED}, **more}
    (record,) = scrapeflow.records(config, shell.write("in.csv", ROW))
    return record.result


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("qty * price", Decimal("59.97")),
        ("0.1 + 0.20", Decimal("0.30")),
        ("weight * 3", Decimal("0.3")),
        ("qty + 1", 4),
        ("qty / 2", Decimal("1.5")),
        ("100 / 0.1", Decimal("1000")),
        ("-price * 0", Decimal("0.00")),
        ("1" + "0" * 30 + "1 / 2", Decimal("5" + "0" * 30 + ".5")),
        ("-7 // 2", -4),
        ("-7.0 // 2", Decimal("-4")),
        ("-7.5 % 2", Decimal("0.5")),
        ("round(2.5)", 3),
        ("round(-2.5)", -3),
        ("round(1.005, 2)", Decimal("1.01")),
        ("round(1250, -2)", 1300),
        ("round(price, qty)", Decimal("19.990")),
        ("abs(-qty)", 3),
        ("min(qty, price)", Decimal("3")),
        ("max(sizes)", 9),
        ("sum(sizes)", 13),
        ("sum([qty, none, 0.5])", Decimal("3.5")),
        ("len(sizes) + len(name)", 6),
        ("name + '!'", "Tea!"),
        ("field('Unit price') * ｶｽﾞ", Decimal("59.97")),
        ("paid - sold", 4),
        ("sold + 3", date(2024, 3, 1)),
        ("1 + sold - qty", date(2024, 2, 25)),
        ("at - '2024-02-28T00:00'", Decimal("2.5")),
        ("max(sold, '2024-12-31')", date(2024, 12, 31)),
        ("'2024-01-01' <= sold < paid", True),
        ("sold in ['2024-02-27']", True),
        ("name in ('Tea', 'Mate') and 'e' in name", True),
        ("qty not in [1, 2.5]", True),
        ("qty in []", False),
        ("1 if qty > 5 else 0.5", Decimal("0.5")),
        ("1 if qty < 5 else 0.5", Decimal("1")),
        ("qty / 0 if qty == 0 else None", None),
        ("qty > 0 or 1 / 0 > 1", True),
        ("none + 1", None),
        ("none > 1", None),
        ("not none > 1", None),
        ("max(none, 1)", None),
        ("none > 1 and qty > 5", False),
        ("none > 1 and qty < 5", None),
        ("none > 1 or qty < 5", True),
        ("none > 1 or qty > 5", None),
        ("1 if none > 1 else 2", 2),
        ("qty in sizes", None),
        ("none is None and qty is not None", True),
    ],
)
def test_value_and_type(shell, expression, expected):
    assert repr(computed(shell, expression)) == repr(expected)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("qty * prise", "at character 7, 'prise'"),
        ("ｶｽﾞ * prise", "at character 7, 'prise'"),
        ("qty * prise", 'did you mean "price"'),
        ("qty * name", "'name': this is text where a number is needed; end the field's chain with int or"),
        ("qty * sizes", "end the field's chain with one"),
        ("qty == '3'", "this is text where a number is needed"),
        ("sold > 'May'", "'May' is not a date"),
        ("sold < at", "where a date is needed"),
        ("sold + paid", "where a number is needed"),
        ("name or 'x'", "compare it"),
        ("qty == None", "is None"),
        ("qty is 3", "only with None"),
        ("qty if qty > 1 else 'few'", "this is text"),
        ("price * 1,5", "decimal mark is a point"),
        ("qty *", "at character 6"),
        ("qty = 3", "write =="),
        ("qty ** 2", "an expression has only"),
        ("open('in.csv')", "an expression has only"),
        ("name.upper()", "an expression has only"),
        ("name[0]", "an expression has only"),
        ("f'{qty}'", "an expression has only"),
        ("round(price, ndigits=2)", "an expression has only"),
        ("round(price, 1.5)", "whole number"),
        ("field(name)", "a name in quotes"),
        ("sum(name)", "where a list is needed"),
        ("1e999999", "at most 4000 digits"),
        ("result + 1", "no other field"),
        ("", "an expression follows"),
        ("-" * 500 + "1", "nested more than"),
        ("1 + " * 1000 + "1", "at most 2000 characters"),
    ],
)
def test_a_bad_expression_is_a_config_error(shell, expression, message):
    with pytest.raises(ConfigError) as caught:
        computed(shell, expression)
    ((place, text),) = caught.value.problems
    assert place == "imports.result"
    assert message in text


def test_a_circle_is_named_once(shell):
    outcome = shell.run({"imports": {"a": "calc:b + 1", "b": "calc:c", "c": "calc:a * 2"}}, "in.csv")
    assert outcome.status == 2
    assert outcome.err.count("in a circle: a → b → c → a") == 1


@pytest.mark.parametrize("config", [{"each": "calc:1"}, {"main": "calc:1"}, {"next": "calc:1"}])
def test_only_fields_and_where_take_it(shell, config):
    with pytest.raises(ConfigError, match="can start only a field"):
        scrapeflow.records({**config, "imports": {"a": "a"}}, shell.write("in.csv", "a\n1\n"))


def test_text_from_an_input_stays_text(shell):
    config = {"imports": {"a": "a", "b": "calc:a + ''"}}
    assert shell.run(config, shell.write("in.csv", "a\ncalc:1/0\n"), "-o", "-").data[0]["b"] == "calc:1/0"


def test_a_bad_record_names_its_first_cause_and_its_neighbours_land(shell):
    imports = {"each": ["calc:total / n", "not_null"], "total": ["total", "int"], "n": ["n", "int"]}
    shell.write("in.csv", "total,n\n6,3\n1,0\nmany,2\n9,2\n")
    outcome = shell.run({"rejects": "bad.jsonl", "imports": imports}, "in.csv", "-o", "-")
    assert [list(record.values()) for record in outcome.data] == [[2, 6, 3], [4.5, 9, 2]]
    assert [(r["line"], r["field"], r["code"]) for r in shell.lines("bad.jsonl")] == [
        (3, "each", "division_by_zero"),
        (4, "total", "bad_number"),
    ]


def test_where_reads_only_the_fields_that_it_names(shell):
    config = {
        "where": ["calc:double >= 6", ["calc:qty == 9", "not"]],
        "omit": ["double"],
        "imports": {"qty": ["qty", "int"], "double": "calc:qty * 2", "price": ["price", "decimal"]},
    }
    outcome = shell.run(config, shell.write("in.csv", "qty,price\n1,ask\n3,2.50\n,ask\n9,1\n"), "-o", "-")
    assert outcome.data == [{"qty": 3, "price": 2.5}]
    assert "3 skipped" in outcome.err


def test_nested_and_inline_blocks(shell):
    line = {"n": "n", "price": "price", "amount": "calc:n * price"}
    config = {
        "omit": ["percent"],
        "imports": {
            "total": ["calc:sum(field('lines.amount')) * (1 + percent / 100)", {"format": "{:.2f} €"}],
            "lines": {"each": "lines", "where": ["calc:n > 0"], "omit": ["n", "price"], "imports": line},
            "tax": {"main": "tax", "inline": True, "imports": {"percent": "percent"}},
            "count": {"any": ["stated", "calc:len(lines)"]},
        },
    }
    lines = [{"n": 2, "price": 1.1}, {"n": 0, "price": "ask"}, {"n": 1, "price": 3}]
    shell.write("in.jsonl", {"lines": lines, "tax": {"percent": 25}})
    assert shell.run(config, "in.jsonl", "-o", "-").data == [
        {"total": "6.50 €", "lines": [{"amount": 2.2}, {"amount": 3}], "count": 2}
    ]


@pytest.mark.parametrize("chain", ["a", ["a", "int"]])
@pytest.mark.parametrize("value", [[1, 2], True, {"b": 1}, "x"])
def test_a_type_that_the_config_leaves_open_is_checked_in_each_record(shell, chain, value):
    outcome = shell.run({"imports": {"a": chain, "b": "calc:a * 2"}}, shell.write("in.jsonl", {"a": value}))
    assert outcome.status == 1
    assert "number" in outcome.err


def test_untyped_values_of_two_kinds_are_not_just_unequal(shell):
    shell.write("in.jsonl", '{"a": 1, "b": 1.0}\n{"a": "x", "b": "y"}\n{"a": 1, "b": "1"}\n')
    config = {"rejects": "bad.jsonl", "imports": {"a": "a", "b": "b", "same": "calc:a == b"}}
    assert [record["same"] for record in shell.run(config, "in.jsonl", "-o", "-").data] == [True, False]
    assert [reject["line"] for reject in shell.lines("bad.jsonl")] == [3]


def test_find_and_get(shell):
    config = {"find": "li", "get": {"n": ["b", "one", "int"], "twice": "calc:n * 2"}}
    assert shell.run(config, shell.write("in.html", "<li><b>4</b>"), "-o", "-").data == [{"n": 4, "twice": 8}]


class Line(Result):
    qty: int = field("qty")
    total: Decimal = field("calc:qty * price", gt=0)


def test_a_model_gets_computed_fields_and_not_omitted_ones(shell):
    config = {"result": Line, "omit": ["price"], "imports": {"price": ["price", "decimal"]}}
    assert list(scrapeflow.records(config, shell.write("in.csv", ROW))) == [
        Line(qty=3, total=Decimal("59.97"))
    ]
    with pytest.raises(ConfigError, match=r'omit\[1\]: Line declares "qty"'):
        scrapeflow.records({**config, "omit": ["price", "qty"]}, "in.csv")


@pytest.mark.parametrize(
    ("omit", "message"), [(["nmae"], 'did you mean "name"'), (["name"], "no field to write")]
)
def test_a_bad_omit(omit, message):
    with pytest.raises(ConfigError, match=message):
        scrapeflow.records({"omit": omit, "imports": {"name": "name"}}, "in.csv")


def test_params(shell):
    params = {"vat": 0.25, "least": None, "since": None, "grace": None, "names": ["Tea"], "qty": 100}
    imports = {**TYPED, "vat": "calc:qty * price * vat", "due": "calc:sold - grace"}
    config = {"params": params, "where": ["calc:qty >= least and sold > since and name in names"]}
    given = ["--set", "least=2.5", "--set", "since=2024-01-01", "--set", "grace=7"]
    (record,) = shell.run({**config, "imports": imports}, shell.write("in.csv", ROW), "-o", "-", *given).data
    assert (record["vat"], record["due"]) == (14.9925, "2024-02-20")
    outcome = shell.command("config.json", "in.csv", *given[2:], "--set", "least=few")
    assert outcome.status == 2
    assert "'few' is not a number" in outcome.err


@pytest.mark.parametrize("expression", ["a + b", "a < b", "max(a, b)", "a >= least"])
def test_texts_of_digits_are_not_taken_for_words(shell, expression):
    config = {"params": {"least": "9"}, "rejects": "bad.jsonl"}
    config["imports"] = {"a": "a", "b": "b", "code": "calc:a + '' + b", "c": f"calc:{expression}"}
    outcome = shell.run(config, shell.write("in.csv", "a;b\n10;9,5\nx;1\n"), "-o", "-")
    assert [record["code"] for record in outcome.data] == ["x1"]
    assert [(r["field"], r["code"]) for r in shell.lines("bad.jsonl")] == [("c", "ambiguous_number")]


def test_a_condition_is_no_number(shell):
    with pytest.raises(ConfigError, match=r"where\[0\]: a condition gives true or false"):
        computed(shell, "1", where=["calc:qty % 3"])
