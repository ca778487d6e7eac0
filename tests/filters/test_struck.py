"""The `not_struck` filter."""

PRICES = {
    '<b class="price">5</b>': ["5"],
    '<b class="price"><del>9</del> 5</b>': ["5"],
    '<strike><b class="price">9</b></strike><b class="price">5</b>': ["5"],
    '<s class="price">9</s><b class="price">5</b>': ["5"],
    '<b class="price" style="text-decoration: line-through">9</b><b class="price">5</b>': ["5"],
    '<b class="price"><del>9</del><i class="screen-reader-text">Was 9</i><ins>5</ins></b>': ["5"],
    '<b class="price"><i class="screen-reader-text">5</i></b>': ["5"],
    '<p class="counter-strike"><b class="price">5</b></p>': ["5"],
    '<del><b class="price">9</b></del>': [],
}


def test_only_what_is_not_crossed_out_stays(shell):
    config = {
        "each": "css:li",
        "imports": {"price": ["css:.price", "not_struck", "trim"], "all": [".", "one"]},
    }
    records = shell.run(config, shell.write("in.html", "".join(f"<li>{own}</li>" for own in PRICES))).data
    assert {own: record["price"] for own, record in zip(PRICES, records, strict=True)} == PRICES
    assert records[1]["all"] == "9 5"
