"""Tables that are already there, with their own types and constraints."""

import json

import pytest

STOCK = {"sku": ["sku"], "qty": ["qty", "int"]}
CHECKED = "CREATE TABLE item (sku varchar(9) PRIMARY KEY, qty int NOT NULL CHECK (qty >= 0))"
EVERYWHERE = pytest.mark.on("sqlite", "postgresql", "mariadb", "other")


@EVERYWHERE
def test_a_new_field_adds_a_column_and_a_conflict_names_one(db):
    db.loaded(STOCK, "sku;qty\na;1\n")
    db.loaded({"sku": ["sku"], "colour": ["colour"]}, "sku;colour\nb;red\n")
    assert db.rows() == [("a", 1, None), ("b", None, "red")]
    failed = db.load("sku qty size", "sku;qty;size\nc;many;S\n")
    assert failed.status == 1
    assert 'column "qty" of "item"' in failed.err
    assert db.columns() == ["sku", "qty", "colour"]


@pytest.mark.on("sqlite")
def test_a_table_is_found_in_another_case(db):
    db.sql(CHECKED.replace("item", "ITEM"))
    db.loaded(STOCK, "sku;qty\na;1\n", mode="upsert", key="sku")
    assert db.rows() == [("a", 1)]


def test_a_column_is_found_in_another_case(db):
    db.sql(CHECKED)
    db.loaded({"SKU": [0], "Qty": [1, "int"]}, "a;1\n", mode="upsert", key="SKU")
    assert (db.columns(), db.rows()) == (["sku", "qty"], [("a", 1)])


@EVERYWHERE
def test_a_replace_whose_last_row_is_refused_keeps_the_old_rows(db):
    db.sql(CHECKED, "INSERT INTO item VALUES ('old', 1)")
    failed = db.load({**STOCK, "new": ["sku"]}, "sku;qty\na;1\nb;2\nc;-1\n", mode="replace")
    assert failed.status == 1
    assert "in.csv, line 4" in failed.err
    assert db.rows() == [("old", 1)]


@EVERYWHERE
@pytest.mark.parametrize("options", [{}, {"key": "sku"}, {"key": "sku", "mode": "upsert"}], ids=str)
def test_refused_rows_become_rejects_and_the_rest_lands(db, options):
    db.sql(CHECKED, "INSERT INTO item VALUES ('old', 1)")
    bad = {0: -1, 17: -2, 18: "", 299: -3}
    rejects = db.rejects(
        STOCK, "sku;qty\n" + "".join(f"k{n};{bad.get(n, n)}\n" for n in range(300)), **options
    )
    by_line = {reject["line"]: reject for reject in rejects}
    assert sorted(by_line) == [n + 2 for n in bad]
    assert by_line[20]["field"] == "qty"
    assert json.loads(by_line[19]["raw"]) == {"sku": "k17", "qty": -2}
    assert db.sql("SELECT count(*) FROM item") == [(297,)]


def test_a_refused_update_leaves_the_last_good_one(db):
    db.sql(CHECKED, "INSERT INTO item VALUES ('a', 1)")
    assert len(db.rejects(STOCK, "sku;qty\na;2\na;-1\n", mode="upsert", key="sku")) == 1
    assert db.rows() == [("a", 2)]


@pytest.mark.parametrize("mode", ["upsert", "ignore"])
def test_only_the_key_is_merged_on(db, mode):
    db.sql(
        "CREATE TABLE item (sku varchar(9) PRIMARY KEY, qty int UNIQUE)", "INSERT INTO item VALUES ('a', 1)"
    )
    [reject] = db.rejects(STOCK, "sku;qty\nb;1\n", mode=mode, key="sku")
    assert reject["code"] == "refused_by_database"
    assert db.rows() == [("a", 1)]


def test_an_update_needs_no_value_for_the_users_required_column(db):
    db.sql(
        CHECKED.replace("qty int", "owner text NOT NULL, qty int"), "INSERT INTO item VALUES ('a', 'me', 1)"
    )
    [reject] = db.rejects(STOCK, "sku;qty\na;2\nb;3\n", mode="upsert", key="sku")
    assert "owner" in reject["message"]
    assert db.rows() == [("a", "me", 2)]


def test_a_foreign_key_is_enforced(db):
    deferred = " DEFERRABLE INITIALLY DEFERRED" if db.name == "postgresql" else ""
    db.sql(
        "CREATE TABLE box (qty int PRIMARY KEY)",
        "INSERT INTO box VALUES (6)",
        f"CREATE TABLE item (sku text, qty int, FOREIGN KEY (qty) REFERENCES box (qty){deferred})",
    )
    assert [reject["line"] for reject in db.rejects(STOCK, "sku;qty\na;6\nb;7\n")] == [3]


@pytest.mark.on("sqlite")
def test_an_unchanged_row_is_not_written_again(db):
    db.sql(
        CHECKED,
        "INSERT INTO item VALUES ('a', 1), ('b', 2)",
        "CREATE TABLE log (sku text)",
        "CREATE TRIGGER t AFTER UPDATE ON item BEGIN INSERT INTO log VALUES (new.sku); END",
    )
    db.loaded(STOCK, "sku;qty\na;1\nb;3\n", mode="upsert", key="sku")
    assert db.rows("log") == [("b",)]


@pytest.mark.on("sqlite")
def test_a_tables_own_conflict_clause_drops_nothing_in_silence(db):
    db.sql("CREATE TABLE item (sku text PRIMARY KEY, qty int UNIQUE ON CONFLICT REPLACE)")
    assert len(db.rejects(STOCK, "sku;qty\na;1\nb;1\n")) == 1
    assert len(db.rejects(STOCK, "sku;qty\nb;2\nb;1\n", mode="upsert", key="sku")) == 1
    assert db.rows() == [("a", 1), ("b", 2)]


@pytest.mark.on("sqlite")
def test_a_trigger_that_rolls_back_fails_the_run(db):
    db.sql(
        CHECKED,
        "CREATE TRIGGER t BEFORE INSERT ON item WHEN new.qty = 2 BEGIN "
        "SELECT RAISE(ROLLBACK, 'no twos'); END",
    )
    failed = db.load(STOCK, "sku;qty\na;1\nb;2\nc;3\n", {"rejects": "bad.jsonl"})
    assert (failed.status, db.rows()) == (1, [])
    assert "no twos" in failed.err


@pytest.mark.on("mariadb")
def test_a_table_without_transactions_is_refused(db):
    db.sql(CHECKED + " ENGINE = MyISAM")
    assert "ENGINE = InnoDB" in db.load(STOCK, "sku;qty\na;1\n").err
    assert db.rows() == []


@pytest.mark.on("postgresql", "mariadb")
def test_schema_names_where_the_tables_are(db):
    db.sql("CREATE SCHEMA elsewhere")
    for quantity in (1, 2):
        db.loaded(
            STOCK,
            f"sku;qty\na;{quantity}\n",
            {"checkpoint": True},
            schema="elsewhere",
            mode="upsert",
            key="sku",
        )
    assert (db.sql("SELECT * FROM elsewhere.item"), db.tables()) == ([("a", 2)], [])
