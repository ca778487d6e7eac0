"""A number keeps its value on its way from an element, or from a true number, to the number filter."""

import pytest

PRICE = ["css:.price", "one"]
CHAINS = {
    "direct": [*PRICE, "decimal"],
    "after a text filter": [*PRICE, "squish", {"replace": "kr"}, "decimal"],
    "after null_if": [*PRICE, {"null_if": "n/a"}, "decimal"],
    "after any": [{"any": [["css:.sale", "max_one"], PRICE]}, "decimal"],
}


def run_on(shell, chain, prices):
    config = {"rejects": "r.jsonl", "each": "css:li", "imports": {"n": chain}}
    page = "".join(f'<li><span class="price">{price}</span>' for price in prices)
    return [record["n"] for record in shell.run(config, shell.write("a.html", page)).data]


@pytest.mark.parametrize("chain", CHAINS)
def test_digits_of_two_elements_are_not_one_number(shell, chain):
    joined = [
        "<s>450</s><b>399</b> kr",
        "<s>450</s> <b>399</b> kr",
        "<s>450</s>&nbsp;399 kr",
        "€<b>24</b><small>95</small>",
        "24<i hidden>,</i><small>95</small>",
    ]
    whole = [
        "<b>24</b>,<small>95</small>",
        "<b>24<i>.</i></b><sup>95</sup>",
        "2<span>&thinsp;</span>495",
        "24<!-- -->95",
        "<s hidden>30</s><b>24</b> kr",
    ]
    assert run_on(shell, CHAINS[chain], joined + whole) == [24.95, 24.95, 2495, 2495, 24]
    assert ["across elements" in str(reject) for reject in shell.lines("r.jsonl")] == [True] * len(joined)


def test_regex_may_pick_among_numbers_that_stand_apart(shell):
    chain = [*PRICE, {"regex": r"(\d+) kr"}, "int"]
    assert run_on(shell, chain, ["<s>450</s> <b>399</b> kr", "<s>450</s><b>399</b> kr"]) == [399]


def test_text_content_joins_the_digits_on_purpose(shell):
    chain = [
        *PRICE,
        "textContent",
        {"regex_replace": {"pattern": r"(\d\d)$", "replacement": r".\1"}},
        "decimal",
    ]
    assert run_on(shell, chain, ["€24<sup>95</sup>"]) == [24.95]


@pytest.mark.parametrize("mark", [None, ",", "."])
@pytest.mark.parametrize(
    "filters",
    [
        ["squish"],
        [{"replace": " kg"}, "trim"],
        [{"replace": "."}, {"replace": {"old": ",", "new": "."}}],
        [{"regex": r"-?[\d,]+"}],
        ["split", "first"],
        [{"format": "{:.3f}"}],
    ],
)
def test_a_true_number_keeps_its_value_through_text_filters(shell, filters, mark):
    config = {"decimal": mark, "imports": {"n": ["n", *filters, "decimal"]}}
    outcome = shell.run(config, shell.write("a.jsonl", '{"n": 1.375}\n{"n": -0.25}\n' * 3))
    assert [record["n"] for record in outcome.data] == [1.375, -0.25] * 3


def test_a_filter_that_is_meant_to_change_a_true_number_does(shell):
    imports = {"year": ["day", {"regex": r"^\d{4}"}, "int"], "size": ["change", {"replace": "-"}, "decimal"]}
    outcome = shell.run(imports, shell.write("a.json", '{"day": 20240609, "change": -1.375}'))
    assert outcome.data == {"year": 2024, "size": 1.375}
