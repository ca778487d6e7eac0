"""Lists of blocks as child tables."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
import sqlalchemy as sa

CONFIGS = Path(__file__).parents[3] / "configs"
EVERYWHERE = pytest.mark.on("sqlite", "postgresql", "mariadb", "other")
EACH = {"each": "css:article"}
SHOPS = {"each": "css:i", "imports": {"town": [".", "one"]}}
PRODUCT = {
    "sku": ["@id", "one"],
    "sizes": {"each": "css:li", "imports": {"label": ["@title", "one"], "shops": SHOPS}},
}
UPSERT = {"mode": "upsert", "key": ["sku"]}


def page(**products):
    """`a="S:x,y M"` is product a in size S, which towns x and y have, and size M."""

    def size(text):
        label, _, towns = text.partition(":")
        return f"<li title={label}>" + "".join(f"<i>{town}</i>" for town in towns.split(",") if town)

    cards = (
        f"<article id={sku}><ul>{''.join(map(size, s.split()))}</ul></article>" for sku, s in products.items()
    )
    return "".join(cards)


@EVERYWHERE
def test_children_carry_the_key_and_a_position_to_any_depth(db):
    db.loaded(PRODUCT, page(a="S:x,y M:z", b=""), EACH, **UPSERT)
    assert db.rows() == [("a",), ("b",)]
    assert db.rows("item_sizes", "sku, position, label") == [("a", 0, "S"), ("a", 1, "M")]
    assert db.columns("item_sizes_shops") == ["sku", "sizes_position", "position", "town"]
    assert db.rows("item_sizes_shops") == [("a", 0, 0, "x"), ("a", 0, 1, "y"), ("a", 1, 0, "z")]
    inspector = sa.inspect(db.engine)
    [foreign] = inspector.get_foreign_keys("item_sizes_shops")
    assert (foreign["referred_table"], foreign["referred_columns"]) == ("item_sizes", ["sku", "position"])
    assert inspector.get_pk_constraint("item_sizes")["constrained_columns"] == ["sku", "position"]


@EVERYWHERE
def test_upsert_replaces_children_even_with_none(db):
    db.loaded(PRODUCT, page(a="S:x M:y L:z", b="S:x", c="S:x", d="S:x,y"), EACH, **UPSERT)
    db.loaded(PRODUCT, page(a="s:x L:z", b="", d="S:y", e="M"), EACH, **UPSERT)
    sizes = [("a", 0, "s"), ("a", 1, "L"), ("c", 0, "S"), ("d", 0, "S"), ("e", 0, "M")]
    assert db.rows("item_sizes") == sizes
    assert db.rows("item_sizes_shops") == [
        ("a", 0, 0, "x"),
        ("a", 1, 0, "z"),
        ("c", 0, 0, "x"),
        ("d", 0, 0, "y"),
    ]


@pytest.mark.parametrize(("mode", "label"), [("upsert", "L"), ("ignore", "S")])
def test_children_follow_the_record_that_wins(db, mode, label):
    db.loaded(PRODUCT, page(a="S") + page(a="L"), EACH, mode=mode, key=["sku"])
    assert db.rows("item_sizes") == [("a", 0, label)]


def test_upsert_leaves_alone_what_the_user_added(db):
    db.loaded(PRODUCT, page(a="S M"), EACH, **UPSERT)
    sku = "varchar(752) COLLATE utf8mb4_nopad_bin" if db.name == "mariadb" else "text"
    db.sql(
        "ALTER TABLE item ADD note text",
        "ALTER TABLE item_sizes ADD note text",
        "UPDATE item SET note = 'mine'",
        "UPDATE item_sizes SET note = label",
        f"CREATE TABLE review (sku {sku}, FOREIGN KEY (sku) REFERENCES item (sku) ON DELETE CASCADE)",
        "INSERT INTO review VALUES ('a')",
    )
    db.loaded({**PRODUCT, "price": [{"value": 7}]}, page(a="S L"), EACH, **UPSERT)
    assert db.rows() == [("a", "mine", 7)]
    assert db.rows("review") == [("a",)]
    assert db.rows("item_sizes") == [("a", 0, "S", "S"), ("a", 1, "L", None)]


@EVERYWHERE
def test_without_a_key_parents_are_numbered(db):
    db.loaded(PRODUCT, page(a="S:x", b="M"), EACH)
    db.loaded(PRODUCT, page(a="L"), EACH)
    joined = db.sql('SELECT "_id", sku, label FROM item JOIN item_sizes USING ("_id") ORDER BY 1')
    assert joined == [(1, "a", "S"), (2, "b", "M"), (3, "a", "L")]
    db.loaded({"sizes": PRODUCT["sizes"]}, page(c="XL"), EACH, mode="replace")
    assert (db.rows(), db.rows("item_sizes"), db.rows("item_sizes_shops")) == (
        [(1, None)],
        [(1, 0, "XL")],
        [],
    )


def test_our_columns_give_way_to_fields(db):
    sizes = {"each": "css:li", "imports": {"sku": ["@title", "one"], "position": [{"value": "top"}]}}
    db.loaded({**PRODUCT, "sizes": sizes}, page(a="S"), EACH, mode="upsert", key=["sku", "$occurrence"])
    assert db.columns("item_sizes") == ["item_sku", "occurrence", "_position", "sku", "position"]
    assert db.rows("item_sizes") == [("a", 0, 0, "S", "top")]


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_refused_child_takes_its_parent_with_it(db, mode):
    db.sql(
        "CREATE TABLE item (sku varchar(9) PRIMARY KEY)",
        "CREATE TABLE item_sizes (product varchar(9), position int, label varchar(9) CHECK (label <> 'bad'), "
        "FOREIGN KEY (product) REFERENCES item (sku))",
    )
    [reject] = db.rejects(PRODUCT, page(a="S:x", b="M:y bad", c="L"), EACH, mode=mode, key=["sku"])
    assert json.loads(reject["raw"])["sku"] == "b"
    assert db.rows() == [("a",), ("c",)]
    assert db.rows("item_sizes") == [("a", 0, "S"), ("c", 0, "L")]
    assert db.rows("item_sizes_shops") == [("a", 0, 0, "x")]


def test_a_stranger_with_a_child_tables_name_is_not_emptied(db):
    db.sql("CREATE TABLE item_sizes (label text)", "INSERT INTO item_sizes VALUES ('mine')")
    assert db.load(PRODUCT, page(a="S"), EACH, mode="replace", key=["sku"]).status == 1
    assert db.rows("item_sizes") == [("mine",)]


def test_the_shop_example_drops_a_size_that_left_the_page(db, shell):
    shutil.copytree(CONFIGS / "shop_tables", "shop")

    def load():
        outcome = shell.command("shop/config.json", "shop/input", "-o", db.url)
        assert outcome.status == 0, outcome.err
        return db.rows("product"), db.rows("product_sizes")

    products, sizes = load()
    assert [row[:2] for row in products] == [
        ("00420", "Fell boot"),
        ("00431", "Boot wax"),
        ("00518", "Ferry coat"),
    ]
    assert load() == (products, sizes)
    boots = shell.read("shop/input/boots.html")
    shell.write("shop/input/boots.html", boots.replace('<li class="size"><b>42</b> sold out', ""))
    assert load()[1] == [
        ("00420", 0, "41", 3),
        ("00420", 1, "43", 12),
        ("00518", 0, "M", 5),
        ("00518", 1, "L", 1),
    ]


def test_overlapping_bank_exports_add_up_to_the_closing_balance(db, shell):
    for inputs in ("input/2025-03-10.csv", "input/2025-03-20.csv", "input"):
        outcome = shell.command(CONFIGS / "bank/config.json", CONFIGS / "bank" / inputs, "-o", db.url)
        assert outcome.status == 0, outcome.err
    amounts = [Decimal(amount) for (amount,) in db.rows("booking", "amount")]
    assert (len(amounts), Decimal("500.00") + sum(amounts)) == (6, Decimal("1950.55"))
