import itertools
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scrapeflow
from scrapeflow.values.conventions import Conventions
from scrapeflow.values.numbers import NUMBER_READERS


def read_all(shell, texts, step, **config):
    """Each text's value, or its reject's code."""
    shell.write("a.html", "".join(f'<p title="{text}">' for text in texts)), shell.write("r.jsonl", "")
    config = {
        **config,
        "rejects": "r.jsonl",
        "each": "p",
        "imports": {"x": ["@title", "one", step], "i": "$index"},
    }
    results = {record.i: record.x for record in scrapeflow.records(config, "a.html")}
    results |= {reject["index"]: reject["code"] for reject in shell.lines("r.jsonl")}
    return [results[index] for index in range(len(texts))]


@pytest.mark.parametrize(
    ("mark", "text", "expected"),
    [
        *(
            (None, text, "2450.75")
            for text in ("2\u00a0450,75", "2\u202f450,75", "2 450.75", "2'450.75", "2.450,75 €")
        ),
        *(
            (None, text, "-18.40")
            for text in ("-£18.40", "£-18.40", "−18.40", "(18.40)", "18.40-", "($18.40)")
        ),
        *(
            (None, text, "-18.40")
            for text in ("EUR -18,40", "18,40 €-", "(18.40 USD)", "-EUR 18.40", "Total: –18.40")
        ),
        (None, "7,25", "7.25"),
        (None, "1,234,567", "1234567"),
        (None, "12,34,567.5", "1234567.5"),
        (None, "0,125", "0.125"),
        (None, "1234.567", "1234.567"),
        (None, "1 234,567", "1234.567"),
        (None, ".5", "0.5"),
        (None, "Rs.500", "500"),
        (None, "5,- €", "5"),
        (None, "($12)", "-12"),
        (None, "+12.5%", "12.5"),
        (None, "12kg", "12"),
        (None, "40 m²", "40"),
        (None, "5-star", "5"),
        (None, "5,00- kr", "-5.00"),
        (None, "5,00-zł", "-5.00"),
        (None, "5,- kr.", "5"),
        (None, "In stock (22 available)", "22"),
        (None, "1.5E+3", "1500"),
        (None, "１２．５", "12.5"),
        (None, "99999999999999999999999999999999.99", "99999999999999999999999999999999.99"),
        (".", "1,234", "1234"),
        (".", "1.234", "1.234"),
        (",", "1.234", "1234"),
    ],
)
def test_decimal(shell, mark, text, expected):
    assert list(map(str, read_all(shell, [text], {"decimal": mark}))) == [expected]


@pytest.mark.parametrize("name", ["int", "float", "decimal"])
def test_what_has_no_single_reading_is_refused(shell, name):
    ambiguous = ["1,234", "1.000", "£12.345"]
    bad = [
        "1.2k",
        "3 million",
        "$5m",
        "(12)",
        "1 of 5",
        "10-20",
        "12 34",
        "1,23,4",
        "1.2.3",
        "NaN",
        "inf",
        "-",
    ]
    bad += [
        "1_000",
        "1½",
        "<5",
        "--5",
        "-5-",
        "SKU-5",
        "Price - 5",
        "18.40 DR",
        "18,40 S",
        "18.40 Debit",
        "minus 5",
        "▼5.2",
        "5 тыс",
        "2025-04-07",
        "0x1F",
        "#DIV/0!",
        "Q3",
        "1e9999999",
    ]
    assert read_all(shell, ambiguous + bad, name) == ["ambiguous_number"] * 3 + ["bad_number"] * len(bad)
    assert read_all(shell, ["7,25", "1.234,5", "1,2345"], name, decimal=".") == ["bad_number"] * 3
    assert read_all(shell, ["", " "], name) == [None, None]


def test_raised_digits_are_not_part_of_the_number(shell):
    cells = ["$19<sup>99</sup>", "415<sup>2</sup>", "$19.<sup>99</sup>", "<sup>$</sup>19", "40 m<sup>2</sup>"]
    config = {"rejects": "r.jsonl", "each": "p", "imports": {"n": [".", "one", "decimal"]}}
    outcome = shell.run(config, shell.write("a.html", "".join(f"<p>{cell}" for cell in cells)))
    assert [record["n"] for record in outcome.data] == [19.99, 19, 40]
    assert [reject["raw"] for reject in shell.lines("r.jsonl")] == [f"<p>{cell}</p>" for cell in cells[:2]]


def test_int_takes_no_fraction(shell):
    texts = ["00420", "89441000301234567891", "12.0", "1.2E+01", "12.5", "1.000", "8.9441E+19"]
    assert (
        read_all(shell, texts, "int", decimal=".") == [420, 89441000301234567891, 12, 12] + ["bad_number"] * 3
    )


FIXTURES = [HealthCheck.function_scoped_fixture]


@settings(max_examples=60, suppress_health_check=FIXTURES)
@given(
    st.lists(st.decimals(-(10**15), 10**15, places=2), min_size=1, max_size=8),
    st.sampled_from([(".", ","), (",", "."), (",", "\u00a0"), (".", "'"), (".", "")]),
    st.sampled_from(["{s}{n}", "{s}£{n}", "${s}{n}", "{s}{n} €", "{n}{s}", "CHF {s}{n}"]),
    st.booleans(),
)
def test_any_amount_in_any_style_reads_back(shell, amounts, marks, style, declared):
    spelling = str.maketrans({".": marks[0], ",": marks[1]})
    texts = [style.format(s="-" * (a < 0), n=f"{abs(a):,}".translate(spelling)) for a in amounts]
    assert read_all(shell, texts, {"decimal": marks[0] if declared else None}) == amounts


@settings(max_examples=150, suppress_health_check=FIXTURES)
@given(
    st.lists(st.text("0125.,- ", min_size=1, max_size=7), min_size=1, max_size=3),
    st.sampled_from(["{}", "£{}", "{} kg", "Rs.{}", "a {}", "{}k", "({})", "{}."]),
    st.sampled_from([None, ".", ","]),
    st.sampled_from(["int", "decimal"]),
)
def test_a_value_reads_the_same_whatever_its_neighbours(shell, digits, style, mark, name):
    texts = [style.format("5"), *map(style.format, digits)]
    # A text that is no number keeps the column from being read at once.
    assert read_all(shell, texts, {name: mark}) == read_all(shell, ["?", *texts], {name: mark})[1:]


@pytest.mark.parametrize("odd", ["00420", "89441000301234567891", "-0", "", "7"])
def test_a_long_column_reads_as_its_values_do(shell, odd):
    texts = [str(number**5) for number in range(200)] + [odd]
    assert read_all(shell, texts, "int") == [int(text) if text else None for text in texts]
    assert read_all(shell, texts, "float") == [float(text) if text else None for text in texts]


def test_a_number_passes_and_negates_exactly(shell):
    long = "1234567890123456789012345678901234567890.5"
    imports = {"a": [{"value": 1.234}, "decimal"], "b": [{"value": long}, "decimal", "negate"]}
    (record,) = scrapeflow.records(imports, shell.write("a.html", ""))
    assert (record.a, record.b) == (Decimal("1.234"), Decimal(f"-{long}"))


@pytest.mark.parametrize("mark", [None, ".", ","])
@pytest.mark.parametrize("kind", [int, float, Decimal])
def test_every_short_text_reads_alike_alone_and_in_a_column(kind, mark):
    reader, taken = NUMBER_READERS[kind](Conventions(decimal=mark)), 0
    for size in range(6):
        for text in map("".join, itertools.product("07.,-£", repeat=size)):
            for column in ([text], ["7", text], [text, "7"]):
                if (numbers := reader.read_column(column)) is not None:
                    assert list(map(repr, numbers)) == [repr(reader.read(cell)) for cell in column]
                    taken += 1
    assert taken > 100


def test_a_dash_between_a_number_and_its_unit_is_not_dropped(shell):
    outcome = shell.run({"v": ["v", "int"]}, shell.write("a.csv", "v\n669- kg\n"))
    assert "the dash could be a minus" in outcome.err
