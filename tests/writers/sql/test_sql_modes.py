"""Modes and keys."""

import json
import sqlite3

import pytest

EVERYWHERE = pytest.mark.on("sqlite", "postgresql", "mariadb", "other")
STOCK = {"sku": ["sku"], "qty": ["qty", "int"]}


def test_an_output_named_db_just_works(shell):
    shell.write("stock.json", STOCK)
    for _ in range(2):
        assert (
            shell.command("stock.json", shell.write("a.csv", "sku;qty\n00420;3\n"), "-o", "x.db").status == 0
        )

    connection = sqlite3.connect("x.db")
    assert connection.execute("SELECT sku, qty FROM stock").fetchall() == [("00420", 3)] * 2
    connection.close()
    assert sorted(path.name for path in shell.folder.iterdir()) == ["a.csv", "stock.json", "x.db"]


@EVERYWHERE
def test_append_then_replace(db):
    db.loaded(STOCK, "sku;qty\na;1\n")
    db.loaded(STOCK, "sku;qty\na;1\nb;\n")
    assert db.rows() == [("a", 1), ("a", 1), ("b", None)]
    db.loaded(STOCK, "sku;qty\nc;3\n", mode="replace")
    assert db.rows() == [("c", 3)]
    assert db.tables() == ["item"]


@EVERYWHERE
@pytest.mark.parametrize(
    ("mode", "rows"), [("upsert", [("a", 5), ("b", 2), ("c", 7)]), ("ignore", [("a", 1), ("b", 2), ("c", 6)])]
)
def test_a_repeated_key_is_merged_and_counted(db, mode, rows):
    db.loaded(STOCK, "sku;qty\na;1\nb;2\n", mode=mode, key=["sku"])
    outcome = db.loaded(STOCK, "sku;qty\nc;6\na;5\nc;7\n", mode=mode, key=["sku"])
    assert db.rows() == rows
    assert "1 repeated key" in outcome.err
    assert db.tables() == ["item"]


@pytest.mark.parametrize(("mode", "first"), [("upsert", 22_000), ("ignore", 0)])
def test_repeats_are_merged_across_batches(db, mode, first):
    text = "sku;qty\n" + "".join(f"k{n % 11_000};{n}\n" for n in range(22_001))
    for _ in range(2):
        assert "11001 repeated keys" in db.loaded(STOCK, text, mode=mode, key="sku").err
        assert db.sql("SELECT count(*) FROM item") == [(11_000,)]
        assert db.sql("SELECT qty FROM item WHERE sku = 'k0'") == [(first,)]


@EVERYWHERE
def test_under_append_a_repeated_or_null_key_is_a_bad_record(db):
    db.loaded(STOCK, "sku;qty\na;1\n", key=["qty"])
    failed = db.load(STOCK, "sku;qty\nb;2\nc;1\n", key=["qty"])
    assert failed.status == 1
    assert "line 3" in failed.err and "upsert" in failed.err
    assert db.rows() == [("a", 1)]
    rejects = db.rejects(STOCK, "sku;qty\nb;2\nc;1\nd;\ne;2\nf;3\n", key=["qty"])
    assert sorted((r["line"], r["code"], r["field"], r["value"]) for r in rejects) == [
        (3, "repeated_key", "qty", 1),
        (4, "null_key", "qty", None),
        (5, "repeated_key", "qty", 2),
    ]
    assert db.rows() == [("a", 1), ("b", 2), ("f", 3)]


def test_keys_differ_by_case_accent_and_trailing_space(db):
    db.loaded("a b", 'a;b\ne;1\nE;1\né;1\n"e ";1\ne;2\n', mode="upsert", key=["a", "b"])
    assert len(db.rows()) == 5


def test_equal_numbers_and_instants_are_one_key(db):
    imports = {"n": ["n", {"decimal": "."}], "at": ["at", "datetime"], "v": ["v"]}
    db.loaded(imports, "n;at;v\n1.5;2025-03-04T12:00+01:00;old\n")
    db.loaded(imports, "n;at;v\n1.50;2025-03-04T13:00+02:00;newer\n", mode="upsert", key=["n", "at"])
    db.loaded(imports, "n;at;v\n1.500;2025-03-04T11:00Z;new\n", mode="upsert", key=["n", "at"])
    assert db.rows(columns="v") == [("new",)]


def test_a_key_can_be_added_to_a_table_unless_it_repeats(db):
    db.loaded(STOCK, "sku;qty\na;1\nb;1\n")
    failed = db.load(STOCK, "sku;qty\na;2\n", mode="upsert", key=["qty"])
    assert failed.status == 1
    assert "already repeats the key (qty)" in failed.err
    db.loaded(STOCK, "sku;qty\na;2\n", mode="upsert", key=["sku"])
    assert db.rows() == [("a", 2), ("b", 1)]
    failed = db.load(STOCK, "sku;qty\na;2\n", mode="upsert", key=["sku", "$occurrence"])
    assert 'no column "occurrence"' in failed.err


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "upsert"}, "needs the fields that identify a record"),
        ({"key": ["skuu"]}, 'did you mean "sku"'),
        ({"key": ["$occurrence"]}, "name the fields of the key"),
        ({"key": ["sku", "sku"]}, "named twice"),
        ({"url": "shop.db"}, "sqlite:///shop.db"),
        ({"url": "sqlite://"}, "names no file"),
        ({"url": "nosuchdb:///x"}, "no SQLAlchemy dialect"),
        ({"url": "sqlite:///file::memory:?uri=true"}, "names no file"),
        ({"url": "sqlite:///file:x?mode=memory&uri=true"}, "names no file"),
        ({"url": "sqlite:///x.db?mode=ro"}, '"mode" in the URL has no effect'),
        ({"url": "sqlite:///x.db?timeout=long"}, "a number of seconds"),
        ({"schema": "sales"}, "no schemas"),
        ({"table": "SQLITE_x"}, "reserves"),
    ],
)
def test_a_bad_option_is_a_config_error(db, options, message):
    outcome = db.load(STOCK, "sku;qty\na;1\n", **options)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_dot_in_a_table_name_must_be_meant(db):
    schema = {"sqlite": "main", "postgresql": db.url.rpartition("%3D")[2]}.get(
        db.name, db.engine.url.database
    )
    for options in ({}, {"schema": schema}):
        refused = db.load("sku", "sku\na\n", table=f"{schema}.prod", **options)
        assert (refused.status, db.tables()) == (2, [])
        assert '"prod"' in refused.err and '"schema"' in refused.err
    db.loaded("sku", "sku\na\n", table="v1.2", schema=schema)
    assert db.tables() == ["v1.2"]


def test_a_database_file_has_the_name_that_was_typed(shell):
    assert shell.run({"sku": 0}, shell.write("a.csv", "a\n"), "-o", "50%20?.db").status == 0
    assert (shell.folder / "50%20?.db").exists()


@pytest.mark.on("sqlite")
def test_an_old_sqlite_is_named(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "3.33 or later" in db.load("sku", "sku\na\n").err


def upsert_json(db, *records):
    name = db.shell.write("in.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    sizes = {"each": "sizes[*]", "imports": {"label": ["@"]}}
    outcome = db.shell.run(db.config({"id": ["id"], "sizes": sizes}, mode="upsert", key="id"), name)
    assert outcome.status == 0, outcome.err


def test_a_number_and_its_text_are_one_key(db):
    upsert_json(db, {"id": 7, "sizes": ["S"]}, {"id": "8", "sizes": ["S"]}, {"id": 8, "sizes": ["M"]})
    upsert_json(db, {"id": "7", "sizes": ["L"]}, {"id": "07", "sizes": ["S"]})
    sizes = {str(id): label for id, label in db.rows("item_sizes", "id, label")}
    assert (sizes, len(db.rows())) == ({"07": "S", "7": "L", "8": "M"}, 3)


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(("first", "second"), [(7, 8), ("7", "8")])
def test_the_first_value_tells_whether_an_untyped_key_holds_numbers(db, first, second):
    upsert_json(db, {"id": first, "sizes": []}, {"id": "8", "sizes": []}, {"id": 8, "sizes": []})
    assert db.rows() == [(first,), (second,)]


@pytest.mark.on("sqlite")
@pytest.mark.parametrize("stored", [[7, 8], ["7", "8"], [7, "8"]], ids=str)
def test_an_untyped_key_column_keeps_the_spelling_of_its_keys(db, stored):
    db.sql(
        "CREATE TABLE item (id NOT NULL PRIMARY KEY)",
        "CREATE TABLE item_sizes (id REFERENCES item (id) ON DELETE CASCADE, position INTEGER, label)",
        *(f"INSERT INTO item VALUES ({id!r})" for id in stored),
    )
    for label, ids in (("S", ["7", 8]), ("M", [7, "8"])):
        upsert_json(db, *({"id": id, "sizes": [label]} for id in ids))
        assert set(db.rows()) == {(id,) for id in stored}
        assert set(db.rows("item_sizes", "id, label")) == {(id, label) for id in stored}
