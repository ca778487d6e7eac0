"""A shop whose prices and stock have moved on, in the old markup or with one new name."""

import pytest

from tests.repair.test_repair_listings import STOCK

NAMES = ("name", "price", "was", "stock")
CONFIG = {
    "each": "css:.card",
    "imports": {name: [f"css:.{name}", "first", *["int"] * (name in ("price", "was"))] for name in NAMES},
}
GOODS = [
    {"name": name, "price": 10 * int(float(price)), "was": None, "stock": ["In stock", "Few left"][n % 2]}
    for n, (name, price, _) in enumerate(STOCK)
]


def reduced(goods):
    return [own | {"price": own["price"] * 8 // 10, "was": own["price"]} for own in goods]


def repaired(shell, earlier, goods, **classes):
    """Whether the config is as it was, and its records."""
    cards = (
        "".join(f"<p class={classes.get(name, name)}>{value}</p>" for name, value in own.items() if value)
        for own in goods
    )
    page = shell.write("new.html", "".join(f"<div class=card>{card}</div>" for card in cards))
    done = shell.command(
        "repair", shell.write("c.json", CONFIG), page, "--from", shell.write("old.json", earlier)
    )
    assert done.status == 0, done.err
    return done.data == CONFIG, shell.run(done.data, page).data


def test_a_sale_has_ended(shell):
    assert repaired(shell, reduced(GOODS[:3]) + GOODS[3:], GOODS) == (True, GOODS)


@pytest.mark.parametrize("change", [{"stock": "Sold out"}, {"price": 9}], ids=["sold out", "one low price"])
def test_all_have_one_new_value(shell, change):
    goods = [own | change for own in GOODS]
    assert repaired(shell, GOODS, goods) == (True, goods)


def test_the_price_is_renamed_during_a_sale(shell):
    assert repaired(shell, GOODS, reduced(GOODS), price="amount") == (False, reduced(GOODS))


def test_a_monthly_rate_has_taken_the_name_of_the_price(shell):
    goods = [own | {"price": own["price"] // 6, "total": own["price"]} for own in GOODS]
    assert repaired(shell, GOODS, goods) == (False, GOODS)


def test_the_nested_records_of_a_csv_file(shell):
    def page(name):
        sizes = "".join(f"<i class={name}><b>{size} {{0}}</b></i>" for size in ("Small", "Large"))
        return "".join(f"<div><h2>{own['name']}</h2>{sizes.format(own['name'])}</div>" for own in GOODS)

    sizes = {"each": "css:.size", "imports": {"label": ["css:b", "one"]}}
    config = {"each": "css:div", "imports": {"name": ["css:h2", "one"], "sizes": sizes}}
    wanted = shell.run(config, shell.write("old.html", page("size"))).data
    assert shell.run(config, "old.html", "-o", "old.csv").status == 0
    done = shell.command(
        "repair", "config.json", shell.write("new.html", page("option")), "--from", "old.csv"
    )
    assert shell.run(done.data, "new.html").data == wanted
