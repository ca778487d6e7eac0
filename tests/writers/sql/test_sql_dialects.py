"""What is particular to one database."""

import pytest

STOCK = {"sku": ["sku"], "qty": ["qty", "int"]}
TWO = "sku;qty\na;1\nb;2\n"
TABLE = "CREATE TABLE item (sku varchar(9) PRIMARY KEY, qty int)"
KEPT_OUT = "that a trigger, rule or policy kept out"
SQLITE, POSTGRESQL, MARIADB = map(pytest.mark.on, ("sqlite", "postgresql", "mariadb"))


@SQLITE
def test_a_strict_table_gains_columns_of_every_type(db):
    db.sql("CREATE TABLE item (sku any PRIMARY KEY) STRICT, WITHOUT ROWID")
    chains = [
        [],
        [{"decimal": "."}],
        ["date"],
        ["bool"],
        [{"split": ","}],
        ["float"],
        [{"lookup": {"a": 1, "b": ""}}],
    ]
    imports = {
        name: [n, *chain] for n, (name, chain) in enumerate(zip(["sku", *"abcdef"], chains, strict=True))
    }
    for _ in range(2):
        db.loaded(imports, "00420;1.50;2025-03-04;true;a,b;0.5;a\n", mode="upsert", key="sku")
        assert db.rows() == [("00420", "1.50", "2025-03-04", 1, '["a","b"]', 0.5, 1)]


def drop_rows(db, table, condition):
    for event in ("INSERT", "UPDATE"):
        trigger = f"CREATE TRIGGER on_{event} BEFORE {event} ON {table} FOR EACH ROW WHEN ({condition})"
        if db.name == "postgresql":
            function = (
                f"CREATE FUNCTION no_{event}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
            )
            db.sql(function, f"{trigger} EXECUTE FUNCTION no_{event}()")
        else:
            db.sql(f"{trigger} BEGIN SELECT RAISE(IGNORE); END")


@pytest.mark.on("sqlite", "postgresql", "other")
def test_rows_that_a_trigger_drops_are_skipped(db):
    db.sql(TABLE)
    drop_rows(db, "item", "new.qty = 2")
    summary = db.loaded(STOCK, TWO).err
    assert "2 read, 1 written, 1 skipped" in summary and f"1 row {KEPT_OUT}" in summary
    summary = db.loaded(STOCK, "sku;qty\na;2\n", mode="upsert", key="sku").err
    assert "1 read, 0 written, 1 skipped" in summary and "0 updated, 0 unchanged" in summary
    assert KEPT_OUT not in db.loaded(STOCK, "sku;qty\na;3\nc;3\n", mode="upsert", key="sku").err
    assert db.rows() == [("a", 3), ("c", 3)]


@pytest.mark.on("sqlite", "postgresql")
@pytest.mark.parametrize("mode", ["append", "ignore", "upsert"])
def test_a_dropped_row_does_not_take_a_record_of_the_same_key_with_it(db, mode):
    db.sql(TABLE)
    drop_rows(db, "item", "new.qty = 2")
    text = "sku;qty\na;1\na;2\n" if mode == "upsert" else "sku;qty\na;2\na;1\n"
    assert "1 written, 1 skipped" in db.loaded(STOCK, text, mode=mode, key="sku").err
    assert db.rows() == [("a", 1)]


@pytest.mark.on("sqlite", "postgresql")
@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_dropped_row_takes_its_children_with_it(db, mode):
    imports = {"sku": ["@id", "one"], "sizes": {"each": "css:i", "imports": {"label": [".", "one"]}}}
    db.loaded(imports, "<p id=a><i>S</i>", {"each": "css:p"}, key="sku")
    drop_rows(db, "item", "new.sku = 'b'")
    outcome = db.loaded(imports, "<p id=b><i>M</i><p id=c><i>L</i>", {"each": "css:p"}, mode=mode, key="sku")
    assert "1 written, 1 skipped" in outcome.err
    assert db.rows("item_sizes") == [("a", 0, "S"), ("c", 0, "L")]


@SQLITE
def test_a_trigger_that_drops_known_keys_does_not_stop_an_upsert(db, shell):
    known = "EXISTS (SELECT 1 FROM item WHERE sku = new.sku)"
    db.sql(TABLE, f"CREATE TRIGGER t BEFORE INSERT ON item WHEN {known} BEGIN SELECT RAISE(IGNORE); END")
    many = "".join(f"k{n};1\n" for n in range(100_000))
    assert "0 skipped" in db.loaded(STOCK, f"sku;qty\na;1\n{many}a;2\n", mode="upsert", key="sku").err
    assert db.sql("SELECT qty FROM item WHERE sku = 'a'") == [(2,)]


@pytest.mark.on("sqlite", "postgresql")
def test_rows_that_a_rule_or_a_views_trigger_drops_are_skipped(db):
    if db.name == "postgresql":
        db.sql(TABLE, "CREATE RULE r AS ON INSERT TO item WHERE new.qty = 2 DO INSTEAD NOTHING")
    else:
        db.sql(
            TABLE.replace("item", "base"),
            "CREATE VIEW item AS SELECT * FROM base",
            "CREATE TRIGGER t INSTEAD OF INSERT ON item WHEN new.qty <> 2 "
            "BEGIN INSERT INTO base VALUES (new.sku, new.qty); END",
        )
    assert "1 written, 1 skipped" in db.loaded(STOCK, TWO).err
    assert db.rows() == [("a", 1)]


def test_a_view_takes_rows_but_no_key(db):
    db.sql(TABLE.replace("item", "base"), "CREATE VIEW item AS SELECT * FROM base")
    if db.name == "sqlite":
        db.sql(
            "CREATE TRIGGER t INSTEAD OF INSERT ON item BEGIN INSERT INTO base VALUES (new.sku, new.qty); END"
        )
    assert KEPT_OUT not in db.loaded(STOCK, TWO).err
    assert [reject["line"] for reject in db.rejects(STOCK, "sku;qty\nc;3\na;4\n")] == [3]
    assert "needs a unique index" in db.load(STOCK, TWO, mode="upsert", key="sku").err
    assert db.rows() == [("a", 1), ("b", 2), ("c", 3)]


@POSTGRESQL
def test_row_level_security_and_rules_apply(db):
    [(user,)] = db.sql("SELECT current_schema")
    db.sql(
        TABLE,
        "CREATE TABLE log (sku text)",
        "CREATE RULE r AS ON INSERT TO item DO ALSO INSERT INTO log VALUES (new.sku)",
        "ALTER TABLE item ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY p ON item USING (qty < 9)",
        f"CREATE ROLE {user} LOGIN",
        f"GRANT ALL ON SCHEMA {user} TO {user}",
        f"GRANT ALL ON item TO {user}",
    )
    db.loaded(STOCK, TWO)
    url = db.url.replace("postgres@", f"{user}@")
    rejects = db.rejects(STOCK, "sku;qty\na;5\nc;9\nd;4\n", url=url, mode="upsert", key="sku")
    assert [reject["line"] for reject in rejects] == [3]
    assert (db.rows(), db.rows("log")) == ([("a", 5), ("b", 2), ("d", 4)], [("a",), ("b",), ("d",)])


@POSTGRESQL
@pytest.mark.parametrize("declared", ["serial", "int GENERATED ALWAYS AS IDENTITY"])
def test_a_sequence_moves_past_the_loaded_numbers_and_never_back(db, declared):
    db.sql(f"CREATE TABLE item (sku text, qty {declared} PRIMARY KEY)")
    for expected in (3, 4):
        db.loaded(STOCK, TWO, mode="replace")
        assert db.sql("INSERT INTO item (sku) VALUES ('z') RETURNING qty") == [(expected,)]


@pytest.mark.on("postgresql", "mariadb")
def test_a_row_without_a_partition_is_a_bad_record(db):
    table = "CREATE TABLE item (sku text, qty int) PARTITION BY LIST (qty)"
    if db.name == "mariadb":
        db.sql(f"{table} (PARTITION one VALUES IN (1))")
    else:
        db.sql(table, "CREATE TABLE one PARTITION OF item FOR VALUES IN (1)")
    assert ([reject["line"] for reject in db.rejects(STOCK, TWO)], db.rows()) == ([3], [("a", 1)])


@pytest.mark.on("postgresql", "mariadb")
def test_no_option_in_the_url_splits_the_transaction(db):
    db.loaded(STOCK, TWO)
    failed = db.load(STOCK, "sku;qty\nc;3\nd;x\n", url=f"{db.url}&autocommit=true", mode="replace")
    assert "line 3" in failed.err
    assert db.rows() == [("a", 1), ("b", 2)]
    unknown = db.load(STOCK, TWO, url=f"{db.url}&ssl-mode=REQUIRED").err
    assert "option" in unknown and "ssl-mode" in unknown


@MARIADB
def test_schema_stands_in_for_the_urls_database(db):
    name = db.engine.url.database
    for _ in range(2):
        db.loaded(STOCK, TWO, url=db.url.replace(f"/{name}", "/"), schema=name, mode="upsert", key="sku")
    assert db.rows() == [("a", 1), ("b", 2)]


@MARIADB
def test_a_key_that_is_longer_than_an_index(db):
    db.loaded("a b", "a;b\nx;1\n", key="a")
    for _ in range(2):
        db.loaded("a b", "a;b\nx;1\ny;2\n", mode="upsert", key=["a", "b"])
    assert db.rows() == [("x", "1"), ("y", "2")]
    imports = {"a": ["@id", "one"], "b": ["@id", "one"], "c": {"each": "i", "imports": {"d": [".", "one"]}}}
    failed = db.load(imports, "<p id=z>", {"each": "p"}, mode="upsert", key=["a", "b"])
    assert "make them shorter" in failed.err


@MARIADB
@pytest.mark.parametrize("options", [{"mode": "replace"}, {"mode": "upsert", "key": ["sku", "$occurrence"]}])
def test_a_server_that_requires_primary_keys(db, options):
    db.sql("SET GLOBAL innodb_force_primary_key = ON")
    try:
        for quantity in (10**20, 2):
            db.loaded(STOCK, f"sku;qty\na;{quantity}\n;1\n", **options)
    finally:
        db.sql("SET GLOBAL innodb_force_primary_key = OFF")
    assert sorted(row[1] for row in db.rows()) == [1, 2]
    assert db.columns() == ["sku", "qty", "occurrence"][: 1 + len(options)]


@MARIADB
def test_a_hidden_index_is_not_asked_for(db):
    db.sql(TABLE, "CREATE INDEX hidden ON item (sku, qty) IGNORED", "INSERT INTO item VALUES ('a', 0)")
    db.loaded(STOCK, TWO, mode="upsert", key="sku")
    assert db.rows() == [("a", 1), ("b", 2)]


@pytest.mark.parametrize("last", [0, 2])
def test_the_last_record_wins_among_keys_that_the_table_takes_for_one(db, last):
    loose = {"sqlite": "NOCASE", "postgresql": "loose", "mariadb": "latin1_general_ci"}[db.name]
    if db.name == "postgresql":
        db.sql("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    db.sql(TABLE.replace("(9)", f"(9) COLLATE {loose}"), "INSERT INTO item VALUES ('a', 0)")
    outcome = db.loaded(STOCK, f"sku;qty\nA;1\na;{last}\n", mode="upsert", key="sku")
    assert (db.rows(), KEPT_OUT in outcome.err) == ([("a", last)], False)
