"""What a sync removes, and what it must leave alone."""

import json

import pytest

from tests.writers.sql.conftest import NATIVE

OFFERS = {"seller": ["seller"], "sku": ["sku", "int"], "price": ["price", "int"]}
SYNC = {"mode": "sync", "key": ["seller", "sku"]}
SCOPED = {**SYNC, "scope": ["seller"]}
PAGE = {
    "sku": ["@id", "one"],
    "sizes": {
        "each": "css:li",
        "imports": {"label": ["@id", "one"], "shops": {"each": "css:i", "imports": {"town": [".", "one"]}}},
    },
}
CARDS = {"each": "css:article"}


def feed(*lines):
    return "\n".join(["seller,sku,price", *lines, ""])


def offers(seller, skus):
    return [f"{seller},{sku},5" for sku in skus]


def keys(db):
    return [f"{seller}{sku}" for seller, sku in db.rows(columns="seller, sku")]


@pytest.mark.on(*NATIVE, "other")
def test_a_sync_counts_lists_and_keeps_what_it_changes(db, shell):
    db.loaded(OFFERS, feed("a,1,10", "a,2,20", "a,3,30", "b,1,7"), **SYNC)
    top = {"changes": "changes.jsonl"}
    outcome = db.loaded(OFFERS, feed("a,1,10", "a,2,21", "a,4,40"), top, history=True, **SCOPED)
    assert "1 inserted, 1 updated, 1 unchanged, 1 removed" in outcome.err
    assert db.rows() == [("a", 1, 10), ("a", 2, 21), ("a", 4, 40), ("b", 1, 7)]
    assert [(c["change"], c["key"]["sku"], c["old"], c["new"]) for c in shell.lines("changes.jsonl")] == [
        ("updated", 2, {"price": 20}, {"price": 21}),
        ("inserted", 4, None, {"seller": "a", "sku": 4, "price": 40}),
        ("removed", 3, {"seller": "a", "sku": 3, "price": 30}, None),
    ]
    assert db.sql("SELECT price FROM item_history WHERE valid_to IS NOT NULL ORDER BY 1") == [(20,), (30,)]
    assert db.tables() == ["item", "item_history"]


@pytest.mark.parametrize(
    ("mode", "counts"),
    [
        ("upsert", "1 inserted, 1 updated, 1 unchanged, 0 removed; 1 repeated key"),
        ("ignore", "1 inserted, 0 updated, 2 unchanged, 0 removed; 1 repeated key"),
        ("append", "1 inserted, 0 updated, 0 unchanged, 0 removed"),
        ("replace", "3 inserted, 0 updated, 0 unchanged, 2 removed"),
    ],
)
def test_every_mode_with_a_key_counts_keys(db, mode, counts):
    db.loaded(OFFERS, feed("a,1,1", "a,2,2"), **SYNC)
    text = feed("a,1,1", "a,2,9", "a,3,3", "a,3,4")
    assert counts in db.load(OFFERS, text, {"rejects": "bad.jsonl"}, key=SYNC["key"], mode=mode).err


@pytest.mark.parametrize(
    ("line", "left", "reason"),
    [
        ("a,2,ask", ["a1", "a2"], ""),
        ("a,two,5", ["a1", "a2", "a3"], "the key of a rejected record could not be read"),
        ("a,,5", ["a1", "a2", "a3"], "the key of a rejected record could not be read"),
        ("a,2,5,too,wide", ["a1", "a2", "a3"], "the key of a rejected record could not be read"),
    ],
)
def test_a_reject_is_never_taken_for_a_removal(db, line, left, reason):
    db.loaded(OFFERS, feed(*offers("a", [1, 2, 3])), **SYNC)
    outcome = db.load(OFFERS, feed("a,1,6", line), {"rejects": "bad.jsonl"}, **SYNC)
    assert (outcome.status, keys(db)) == (3, left)
    assert (f"nothing was removed, since {reason}" in outcome.err) == bool(reason)
    assert db.rows()[0] == ("a", 1, 6)


def test_a_record_that_the_database_refuses_counts_as_met(db):
    db.sql("CREATE TABLE item (seller varchar(9), sku int NOT NULL, price int NOT NULL CHECK (price < 99))")
    db.loaded(OFFERS, feed(*offers("a", [1, 2, 3, 4])), **SCOPED)
    rejects = db.rejects(OFFERS, feed("a,1,6", "a,2,100", "a,3,"), **SCOPED)
    assert sorted(reject["code"] for reject in rejects) == ["null_value", "refused_by_database"]
    assert db.rows() == [("a", 1, 6), ("a", 2, 5), ("a", 3, 5)]


def test_neither_a_rejected_nor_a_skipped_record_brings_its_scope(db):
    db.loaded(OFFERS, feed(*(line for seller in "abc" for line in offers(seller, [1, 2]))), **SYNC)
    top = {"where": [["price", {"regex": "[^0]"}]]}
    db.rejects(OFFERS, feed("a,1,5", "a,2,0", "b,1,ask", "c,1,0"), top, **SCOPED)
    assert keys(db) == ["a1", "b1", "b2", "c1", "c2"]


def test_a_scope_outside_the_key_may_be_null(db):
    options = {"mode": "sync", "key": ["sku"], "scope": ["price"]}
    db.loaded(OFFERS, feed("a,1,", "a,2,", "a,3,5", "a,4,5"), **options)
    db.loaded(OFFERS, feed("a,1,", "a,3,"), **options)
    assert db.rows() == [("a", 1, None), ("a", 3, None), ("a", 4, 5)]


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["good.csv", "--limit", 1], 0, "nothing was removed, since --limit cut the run short"),
        (["good.csv", "broken.csv"], 3, "nothing was removed, since a document could not be read"),
        (["good.csv", "absent.csv"], 3, "nothing was removed, since a document could not be read"),
        (["good.csv", "empty.csv"], 0, "nothing was removed, since an input had no records"),
        (["bad.csv"], 3, "nothing was removed, since no record was stored"),
        (["empty.csv"], 1, "no record was read"),
    ],
)
def test_a_run_that_did_not_see_everything_removes_nothing(db, shell, arguments, status, reason):
    db.loaded(OFFERS, feed(*offers("a", [1, 2, 3])), **SYNC)
    for name, text in {
        "good": feed("a,1,5", "a,2,5"),
        "broken": "x\ny",
        "bad": feed("a,1,?"),
        "empty": feed(),
    }.items():
        shell.write(f"{name}.csv", text)
    outcome = shell.run(db.config(OFFERS, {"rejects": "bad.jsonl"}, **SYNC), *arguments)
    assert (outcome.status, keys(db)) == (status, ["a1", "a2", "a3"])
    assert reason in outcome.err


@pytest.mark.on("sqlite")
def test_a_saved_error_page_is_no_empty_category(db, shell):
    def night(second, **top):
        shell.write("in/1.html", "<article id=a></article>")
        shell.write("in/2.html", second)
        assert (
            shell.run(db.config({"sku": PAGE["sku"]}, CARDS | top, mode="sync", key=["sku"]), "in").status
            == 0
        )
        return db.rows()

    night("<article id=b></article>")
    assert night("<h1>Wartungsarbeiten</h1>") == [("a",), ("b",)]
    assert night("<h1>在庫なし</h1>", expect={"min_records": 0}) == [("a",)]


@pytest.mark.on("sqlite")
def test_a_source_that_may_be_empty_empties_the_table(db):
    db.loaded(OFFERS, feed("a,1,5"), **SYNC)
    db.loaded(OFFERS, feed(), {"expect": {"min_records": 0}}, **SYNC)
    assert db.rows() == []


def test_a_feed_that_shrinks_past_the_limit_fails_and_changes_nothing(db, shell):
    db.loaded(OFFERS, feed(*offers("a", range(100)), *offers("b", range(20))), history=True, **SCOPED)
    before = db.rows(), db.rows("item_history")
    # New keys don't make up for the missing ones.
    text = feed(*offers("a", range(51)), *offers("b", [*range(9), *range(50, 90)]))
    outcome = db.load(OFFERS, text, {"changes": "changes.jsonl"}, history=True, **SCOPED)
    assert outcome.status == 1
    assert 'would remove 11 of 20 rows where seller is "b", which' in outcome.err
    assert (db.rows(), db.rows("item_history")) == before
    assert not (shell.folder / "changes.jsonl").exists()


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(
    ("stored", "kept", "most", "status"),
    [(11, 1, None, 0), (12, 1, None, 1), (22, 11, None, 0), (5, 3, 2, 0), (5, 2, 2, 1), (5, 4, 0, 1),
     (10, 7, "30%", 0), (10, 6, "30%", 1), (10, 7, 0.3, 0), (10, 6, 0.3, 1), (50, 1, "100%", 0),
     (5, 5, -1, 2)],
)  # fmt: skip
def test_max_missing(db, stored, kept, most, status):
    db.loaded(OFFERS, feed(*offers("a", range(stored))), **SYNC)
    assert db.load(OFFERS, feed(*offers("a", range(kept))), max_missing=most, **SYNC).status == status
    assert len(db.rows()) == (stored if status else kept)


@pytest.mark.parametrize("column", ["", ", gone timestamp NULL", ", gone text"])
def test_a_marked_row_is_removed_once_and_may_return(db, column):
    db.sql(f"CREATE TABLE item (seller varchar(9), sku int, price int{column})")

    def night(day, skus, **options):
        now = f"2026-03-0{day}T01:00:00+01:00"
        return db.load(
            OFFERS, feed(*offers("a", skus)), now=now, missing={"mark": "gone"}, **SYNC, **options
        ).err

    night(1, range(40))
    assert "36 removed" in night(2, range(4), max_missing=36)
    assert "3 of 4 rows" in night(3, [0], max_missing="50%")
    assert "1 inserted, 0 updated, 4 unchanged, 0 removed" in night(3, range(5), max_missing=0)
    assert {
        str(gone)[:19].replace("T", " ") for (gone,) in db.sql("SELECT gone FROM item WHERE sku > 4")
    } == {"2026-03-02 00:00:00"}
    assert db.sql("SELECT count(*) FROM item WHERE gone IS NULL") == [(5,)]


def test_children_at_any_depth_change_and_go_with_their_parent(db, shell):
    def night(day, **towns):
        page = "".join(f"<article id={sku}><li id=S>{shops}</li></article>" for sku, shops in towns.items())
        top = {**CARDS, "changes": f"{day}.jsonl"}
        return db.loaded(PAGE, page, top, mode="sync", key=["sku"], history=True).err

    night(1, a="<i>Ulm</i>", b="<i>Ulm</i><i>京都</i>", c="<i>Ulm</i>")
    assert "0 inserted, 1 updated, 1 unchanged, 1 removed" in night(2, a="<i>Ulm</i>", b="<i>Ulm</i>")
    assert db.rows("item_sizes_shops") == [("a", 0, 0, "Ulm"), ("b", 0, 0, "Ulm")]
    assert [(c["change"], c["old"]["sizes"]) for c in shell.lines("2.jsonl")] == [
        ("updated", [{"label": "S", "shops": [{"town": "Ulm"}, {"town": "京都"}]}]),
        ("removed", [{"label": "S", "shops": [{"town": "Ulm"}]}]),
    ]
    assert db.rows("item_history", "sku") == [("a",), ("b",), ("b",), ("c",)]
    assert len(db.sql("SELECT * FROM item_sizes_shops_history WHERE valid_to IS NULL")) == 2


def test_tables_of_the_users_making_need_no_cascade_and_may_hold_null_keys(db):
    db.sql(
        "CREATE TABLE item (sku varchar(9) UNIQUE, note text)",
        'CREATE TABLE item_sizes (owner varchar(9), "position" int, label text, '
        "FOREIGN KEY (owner) REFERENCES item (sku))",
        "INSERT INTO item VALUES ('a', 'mine'), ('b', NULL), (NULL, 'stray')",
        "INSERT INTO item_sizes VALUES ('a', 0, 'S'), ('b', 0, 'S')",
    )
    imports = {**PAGE, "sizes": {"each": "css:li", "imports": {"label": ["@id", "one"]}}}
    outcome = db.loaded(imports, "<article id=a><li id=S>", CARDS, mode="sync", key=["sku"], history=True)
    assert "0 inserted, 0 updated, 1 unchanged, 2 removed" in outcome.err
    assert (db.rows(), db.rows("item_sizes")) == ([("a", "mine")], [("a", 0, "S")])
    assert db.sql("SELECT sku FROM item_history WHERE valid_to IS NULL") == [("a",)]


def test_keys_with_nulls_and_occurrences(db):
    options = {"mode": "sync", "key": ["seller", "sku", "$occurrence"], "history": True}
    db.loaded(OFFERS, feed("a,,1", "a,,2", "a,,3", "a,1,4", "b,,5"), **options)
    db.rejects(OFFERS, feed("a,,ask", "a,,7", "b,,5"), **options)
    assert db.rows() == [("a", None, 1, 0), ("a", None, 7, 1), ("b", None, 5, 0)]
    assert db.sql("SELECT price FROM item_history WHERE valid_to IS NULL ORDER BY 1") == [(1,), (5,), (7,)]


def test_a_key_that_the_tables_collation_takes_for_the_same_is_met(db):
    kind = {"sqlite": "text COLLATE NOCASE", "mariadb": "varchar(9) COLLATE utf8mb4_general_ci"}
    if db.name == "postgresql":
        db.sql("CREATE EXTENSION citext")
    db.sql(
        f"CREATE TABLE item (sku {kind.get(db.name, 'citext')} PRIMARY KEY)",
        "INSERT INTO item VALUES ('a'), ('b')",
    )
    assert "1 unchanged, 1 removed" in db.loaded("sku", "sku\nA\n", mode="sync", key=["sku"]).err
    assert db.rows() == [("a",)]


def test_a_rejects_key_is_met_in_any_spelling(db):
    imports = {"at": ["at", "datetime"], "n": ["n", "decimal"], "day": ["day", "date"], "v": ["v", "int"]}
    options, top = {"mode": "sync", "key": ["at", "n", "day"]}, {"decimal": "."}
    rows = [f"2026-03-01T10:00:00Z,{n},2026-03-01,1" for n in ("1.5", "2", "3")]
    db.loaded(imports, "\n".join(["at,n,day,v", *rows]), top, history=True, **options)
    db.rejects(
        imports, f"at,n,day,v\n2026-03-01T12:00:00+02:00,1.500,2026-03-01,x\n{rows[1]}", top, **options
    )
    assert [float(n) for (n,) in db.rows(columns="n")] == [1.5, 2]


def test_a_history_follows_new_fields_and_long_integers(db):
    options = {**SYNC, "history": True}
    db.loaded(OFFERS, feed("a,1,5", f"a,{2**70},5"), {"checkpoint": True}, **options)
    imports = {**OFFERS, "at": ["at", "datetime"]}
    outcome = db.loaded(imports, f"seller,sku,price,at\na,{2**70},5,2026-03-01T10:00:00Z\n", **options)
    assert "1 updated, 0 unchanged, 1 removed" in outcome.err
    assert db.sql("SELECT seller, sku, price, at FROM item_history WHERE valid_to IS NULL") == db.rows()


def test_a_history_does_not_run_backwards(db):
    db.loaded(OFFERS, feed("a,1,5"), now="2026-03-02T00:00:00Z", history=True, **SCOPED)
    earlier = "2026-03-01T00:00:00Z"
    db.loaded(OFFERS, feed("b,1,5"), now=earlier, history=True, **SCOPED)
    outcome = db.load(OFFERS, feed("a,1,6"), now=earlier, history=True, **SCOPED)
    assert outcome.status == 1 and "has versions from after this run's time" in outcome.err


@pytest.mark.on("sqlite")
def test_what_a_trigger_prevents_is_no_change(db, shell):
    db.loaded(OFFERS, feed(*offers("a", [1, 2, 3, 4])), **SYNC)
    for event, row, sku in (("UPDATE", "old", 1), ("DELETE", "old", 3), ("INSERT", "new", 5)):
        db.sql(
            f"CREATE TRIGGER t{sku} BEFORE {event} ON item WHEN {row}.sku = {sku} "
            "BEGIN SELECT RAISE(IGNORE); END"
        )
    outcome = db.loaded(OFFERS, feed("a,1,6", "a,2,6", "a,5,6", "a,6,6"), {"changes": "c.jsonl"}, **SYNC)
    assert "1 inserted, 1 updated, 0 unchanged, 1 removed" in outcome.err
    assert [change["key"]["sku"] for change in shell.lines("c.jsonl")] == [2, 6, 4]


@pytest.mark.parametrize("has_table", [False, True])
def test_a_dry_run_leaves_nothing_behind(db, shell, has_table):
    if has_table:
        db.loaded("seller sku", feed("a,1,5", "a,2,5"), key=SYNC["key"])
    imports = {"seller": ["seller"], "sku": ["sku"], "price": ["price"]}
    config = db.config(imports, {"checkpoint": True}, history=True, missing={"mark": "gone"}, **SYNC)
    arguments = [shell.write("config.json", config), shell.write("in.csv", feed("a,1,5", "a,3,5"))]
    files = sorted(shell.folder.iterdir())
    outcome = shell.command(*arguments, "--dry-run")
    assert ("1 inserted, 1 updated, 0 unchanged, 1 removed" if has_table else "2 inserted") in outcome.err
    assert sorted(shell.folder.iterdir()) == files
    assert db.tables() == ["item"] * has_table
    if has_table:
        assert db.rows() == [("a", "1"), ("a", "2")]
        assert len(db.sql("SHOW COLUMNS FROM item") if db.name == "mariadb" else db.columns()) == 2


def test_tables_of_one_database_commit_together(db, shell):
    def run(text, **second):
        config = db.config(OFFERS, **SYNC)
        config["writer"] = [config["writer"], {**config["writer"], "table": "copy", **second}]
        return shell.run(config, shell.write("in.csv", text))

    assert run(feed("a,1,5", "a,2,5")).status == 0
    assert run(feed("a,1,6"), max_missing=0, history=True).status == 1
    assert db.rows() == db.rows("copy") == [("a", 1, 5), ("a", 2, 5)]
    assert db.tables() == ["copy", "item"]
    assert run(feed("a,1,6"), history=True).status == 0
    assert db.rows() == db.rows("copy") == [("a", 1, 6)]
    assert 'two outputs would write the table "item"' in run(feed(), table="item").err


@pytest.mark.on("sqlite")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "sync"}, "needs the fields that identify a record"),
        ({**SCOPED, "mode": "replace"}, 'writer.scope: it needs the "mode" "sync"'),
        ({"history": True}, 'writer.history: it needs the "mode" "upsert" or "sync"'),
        ({**SYNC, "scope": ["seler"]}, 'did you mean "seller"'),
        ({**SYNC, "not_compared": ["sku"]}, "is part of the key"),
        ({**SYNC, "not_compared": ["prize"]}, 'did you mean "price"'),
        ({**SYNC, "missing": {"mark": "Price"}}, "is the column of a field"),
        ({**SYNC, "missing": {"flag": "gone"}}, '{"mark": "gone_at"}'),
        ({**SYNC, "missing": "keep"}, "writer.missing"),
        ({**SYNC, "max_missing": 1.5}, '"20%"'),
    ],
)
def test_options_that_make_no_sense(db, options, message):
    outcome = db.load(OFFERS, feed("a,1,5"), **options)
    assert outcome.status == 2 and message in outcome.err, outcome.err


@pytest.mark.on("sqlite")
def test_the_report_says_why_nothing_was_removed(db, shell):
    db.loaded(OFFERS, feed("a,1,5", "a,2,5"), **SYNC)
    shell.command("config.json", "in.csv", "--limit", 1, "--report", "report.json")
    report = json.loads(shell.read("report.json"))
    assert report["not_removed"] == ["nothing was removed, since --limit cut the run short"]


def test_names_stay_names(db, shell):
    key, value, mark = "a:b %s", "Größe `%(x)s` :y", "weg? :z %"
    imports = {key: ["sku"], value: ["price"]}
    options = {"mode": "sync", "key": [key], "scope": [value], "history": True, "table": "在庫 %d :t"}
    for missing, lines in (("delete", [1, 2, 3]), ("delete", [1, 2]), ({"mark": mark}, [1])):
        top = {"checkpoint": True, "changes": "c.jsonl"}
        db.loaded(imports, feed(*offers("a", lines)), top, missing=missing, **options)
    assert [change["old"] for change in shell.lines("c.jsonl")[3:]] == [{key: n, value: "5"} for n in "32"]


def test_the_users_own_types_compare_and_are_listed_by_value(db, shell):
    own = {
        "sqlite": "(sku TEXT NOT NULL, price TEXT, tags TEXT, ok INTEGER NOT NULL, day TEXT, "
        "code ANY) STRICT",
        "postgresql": "(id serial, sku text, price varchar(9), tags numeric[], ok bool NOT NULL, "
        "day timestamp, code text)",
        "mariadb": "(sku text NOT NULL, price decimal(9,4), tags text, ok bool NOT NULL, day datetime, "
        "code enum('007'))",
    }
    db.sql(f"CREATE TABLE item {own[db.name]}")
    imports = {
        "sku": ["sku"],
        "price": ["price", "decimal"],
        "tags": ["price", {"split": "|"}, "decimal"],
        "ok": ["ok", "bool"],
        "day": ["day", "date"],
        "code": ["code"],
    }

    def night(*prices):
        lines = [f"{sku},{price},true,2026-03-01,007" for sku, price in zip("abc", prices, strict=False)]
        text, top = "\n".join(["sku,price,ok,day,code", *lines]), {"decimal": ".", "changes": "c.jsonl"}
        return db.loaded(imports, text, top, mode="sync", key=["sku"], scope=["ok"], history=True).err

    night("1.5", "2", "3")
    assert "0 inserted, 1 updated, 1 unchanged, 1 removed" in night("1.50", "2.25")
    assert [change["old"] for change in shell.lines("c.jsonl")[3:]] == [
        {"price": 2, "tags": [2]},
        {"sku": "c", "price": 3, "tags": [3], "ok": True, "day": "2026-03-01", "code": "007"},
    ]
    assert set(db.rows("item_history", "code")) == {("007",)}


@pytest.mark.on(*NATIVE, "other")
def test_numbers_without_a_fixed_type_compare_by_value_but_texts_do_not(db, shell):
    imports = {"sku": ["sku", "int"], "value": ["value"], "stock": ["stock", "int"]}
    config = db.config(imports, {"changes": "c.jsonl"}, mode="sync", key=["sku"], history=True)

    def night(*records):
        lines = [f'{{"sku": {sku}, "value": {value}, "stock": {stock}}}' for sku, value, stock in records]
        return shell.run(config, shell.write("in.jsonl", "\n".join(lines))).err

    old = ["1.5", "2", "100.0", '[1.5, {"a": 2}]', '"1.10"', '"007"', "1.5", "1.5"]
    new = ["1.50", "2.0", "1e2", '[1.50, {"a": 2.0}]', '"1.1"', "7", "1.51", "1.50"]
    night(*((sku, value, 1) for sku, value in enumerate(old)))
    summary = night((7, "9", 1), *((sku, value, 2 if sku == 7 else 1) for sku, value in enumerate(new)))
    assert "0 inserted, 4 updated, 4 unchanged" in summary
    changed = {change["key"]["sku"]: list(change["new"]) for change in shell.lines("c.jsonl")[8:]}
    assert changed == {4: ["value"], 5: ["value"], 6: ["value"], 7: ["stock"]}
    assert db.sql("SELECT value FROM item WHERE sku IN (0, 7)") == [("1.5",), ("1.5",)]
    assert len(db.rows("item_history", "sku")) == 12


def test_a_respelled_row_is_not_written_for_the_sake_of_fields_that_are_not_compared(db, shell):
    imports = {
        "sku": ["sku", "int"],
        "any": ["price"],
        "price": ["price", "decimal"],
        "seen": ["seen", "int"],
    }
    config = db.config(imports, None, mode="sync", key=["sku"], not_compared=["seen"])
    for price, seen in [("1.5", 1), ("1.50", 1), ("1.500", 2)]:
        outcome = shell.run(
            config, shell.write("in.jsonl", f'{{"sku": 1, "price": {price}, "seen": {seen}}}')
        )
        assert "1 written, 0 skipped" in outcome.err
        assert "0 updated" in outcome.err
        assert db.sql("SELECT seen FROM item") == [(seen,)]


def test_a_childs_numbers_without_a_fixed_type_compare_by_value(db, shell):
    imports = {"sku": ["sku", "int"], "sizes": {"each": "sizes[*]", "imports": {"price": ["price"]}}}

    def night(*prices):
        lines = [f'{{"sku": {sku}, "sizes": [{{"price": {price}}}]}}' for sku, price in enumerate(prices)]
        config = db.config(imports, None, mode="sync", key=["sku"])
        return shell.run(config, shell.write("in.jsonl", "\n".join(lines))).err

    night("1.5", '"1.5"')
    assert "1 updated, 1 unchanged" in night("1.50", '"1.50"')
    assert db.rows("item_sizes") == [(0, 0, "1.5"), (1, 0, "1.50")]


def test_a_field_that_is_not_compared_is_still_written_in_a_child(db):
    imports = {"sku": PAGE["sku"], "sizes": {"each": "css:li", "imports": {"note": [".", "one"]}}}
    options = {"mode": "upsert", "key": ["sku"], "not_compared": ["sizes.note"]}
    db.loaded(imports, "<article id=a><li>old", CARDS, **options)
    assert "0 updated, 1 unchanged" in db.loaded(imports, "<article id=a><li>new", CARDS, **options).err
    assert db.rows("item_sizes") == [("a", 0, "new")]
    assert "1 updated" in db.loaded(imports, "<article id=a><li>new<li>more", CARDS, **options).err


def test_a_rejected_key_needs_no_value_for_a_required_scope(db):
    db.sql("CREATE TABLE item (seller varchar(9) NOT NULL, sku int PRIMARY KEY, price int)")
    options = {"mode": "sync", "key": ["sku"], "scope": ["seller"]}
    db.loaded(OFFERS, feed(*offers("a", [1, 2, 3])), **options)
    db.rejects(OFFERS, feed("a,1,5", "a,2,ask"), **options)
    assert keys(db) == ["a1", "a2"]
