"""Values arrive exactly, or not at all."""

import csv
import io
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from scrapeflow.writers.sql.databases.mysql import Mysql
from scrapeflow.writers.sql.sql_types import SqlType

DECIMAL = {"decimal": "."}
SERVERS = pytest.mark.on("postgresql", "mariadb")
LONG = 89441000301234567891


def instant(value):
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def test_every_type_is_stored_exactly(db):
    chains = {
        "code": [],
        "long": ["int"],
        "amount": [DECIMAL],
        "ratio": [{"float": "."}],
        "ok": ["bool"],
        "day": ["date"],
        "local": ["datetime"],
        "zoned": ["datetime"],
        "tags": [{"split": ","}],
    }
    imports = {name: [index, *chain] for index, (name, chain) in enumerate(chains.items())}
    text = f"00420;{LONG};99999999999999.99;0.1;true;0987-03-04;"
    text += "2025-03-04 05:06:07.000008;2045-03-04T12:00+05:30;a,é\n"
    db.loaded(imports, text)
    [(code, long, amount, ratio, ok, day, local, zoned, tags)] = db.rows()
    assert (code, str(long), Decimal(amount), ratio, ok) == (
        "00420",
        str(LONG),
        Decimal("99999999999999.99"),
        0.1,
        1,
    )
    assert (str(day), db.json(tags)) == ("0987-03-04", ["a", "é"])
    assert instant(local) == datetime(2025, 3, 4, 5, 6, 7, 8, UTC)
    assert instant(zoned) == datetime(2045, 3, 4, 6, 30, tzinfo=UTC)
    db.loaded(imports, text)
    assert db.rows()[0] == db.rows()[1]


@pytest.mark.on("other")
def test_the_portable_path_binds_typed_values(db):
    db.loaded({"day": [0, "date"], "ok": [1, "bool"], "tags": [2, {"split": ","}]}, "2025-03-04;true;a,b\n")
    assert db.rows() == [(str(date(2025, 3, 4)), 1, '["a","b"]')]


def test_small_decimals_keep_every_digit(db):
    numbers = ["0.10000000000000000001", "0.00000001234567890123456789", "-0.0000001"]
    db.loaded({"n": [0, DECIMAL]}, "\n".join(numbers))
    assert {Decimal(n) for (n,) in db.rows()} == set(map(Decimal, numbers))


def test_any_text_comes_back_as_it_went_in(db):
    pieces = [
        "\\",
        "\\N",
        "\\.",
        "NULL",
        "null",
        "'",
        '"',
        "\t",
        "\n",
        "\r",
        "%s",
        "%",
        "),(",
        "😀",
        "\x1a",
        "\f",
        "\b",
        "\\n",
        "\\u0041",
        "]\n[",
        "\n\\.\n",
        "þÿ",
        " ",
        ":a",
    ]
    choose = random.Random(3).choices
    rows = [(f"<{n}>", "".join(choose(pieces, k=n % 4))) for n in range(400)]
    text = io.StringIO()
    csv.writer(text, delimiter=";", quoting=csv.QUOTE_ALL).writerows(rows)
    for _ in range(2):
        db.loaded({"id": [0], "text": [1]}, text.getvalue(), mode="upsert", key=["id", "$occurrence"])
        assert dict(db.rows(columns="id, text")) == dict(rows)


def test_a_late_long_integer_widens_a_new_column_and_its_links(db):
    sizes = {"each": "css:i", "imports": {"label": [".", "one"]}}
    imports = {"id": ["@id", "one", "int"], "sizes": sizes}
    first = db.shell.write("1.html", "".join(f"<p id={n}><i>S</i>" for n in range(11_000)))
    second = db.shell.write("2.html", f"<p id={LONG}><i>L</i><p id=7><i>M</i>")
    outcome = db.shell.run(db.config(imports, {"each": "css:p"}, mode="upsert", key=["id"]), first, second)
    assert outcome.status == 0, outcome.err
    labels = {int(id): label for id, label in db.rows("item_sizes", "id, label")}
    assert {int(id) for (id,) in db.rows()} == set(labels)
    assert (len(labels), labels[LONG], labels[7], labels[8]) == (11_001, "L", "M", "S")
    assert db.tables() == ["item", "item_sizes"]


@SERVERS
def test_times_with_and_without_a_zone_are_not_mixed(db):
    imports = {"at": [0, "datetime"]}
    for table, first, second in [("a", "Z", ""), ("b", "", "Z")]:
        text = f"2025-03-04T12:00{first}\n2025-03-04T13:00{second}\n"
        for _ in range(2):
            [reject] = db.rejects(imports, text, table=table)
            assert (reject["line"], reject["field"], reject["code"]) == (2, "at", "does_not_fit")


LIMITS = [
    ("integer", [DECIMAL], "3.00", "3.5", "sqlite postgresql mariadb"),
    ("bigint", ["int"], str(2**63 - 1), str(2**63), "sqlite postgresql mariadb"),
    ("double precision", [DECIMAL], "0.1", "0.10000000000000000001", "sqlite postgresql mariadb"),
    ("double precision", ["int"], "3", str(2**53 + 1), "sqlite postgresql mariadb"),
    ("numeric(20,2)", [DECIMAL], "18.40", "99999999999999.99", "sqlite"),
    ("uuid", [], "a-b", "00420", "sqlite"),
    ("any", [], "a-b", "00420", "sqlite"),
    ("name", [], "x" * 63, "x" * 64, "postgresql"),
    ("numeric(5,2)", [DECIMAL], "999.990", "1.005", "postgresql mariadb"),
    ("numeric(5,2)", [DECIMAL], "-999.99", "1000", "postgresql mariadb"),
    ("smallint", ["int"], "-32768", "32768", "postgresql mariadb"),
    ("varchar(3)", [], "äöü", '"abc "', "postgresql mariadb"),
    ("char(3)", [], "abc", '"ab "', "postgresql mariadb"),
    ("real", [DECIMAL], "1.25", "16777217", "postgresql"),
    ("float", [DECIMAL], "1.25", "16777217", "mariadb"),
    ("timestamp(0)", ["datetime"], "2025-03-04 12:00:00", "2025-03-04 12:00:00.6", "postgresql"),
    ("datetime", ["datetime"], "2025-03-04 12:00:00", "2025-03-04 12:00:00.6", "mariadb"),
    ("text", [{"replace": {"old": "~", "new": "\0"}}], "a\\u0000", "a~b", "postgresql"),
    ("uuid", [], "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a-b", "postgresql mariadb"),
    ("enum('S','M')", [], "S", "s", "mariadb"),
    (r"enum('a\\b')", [], "a\\b", "ab", "mariadb"),
    ("text CHARACTER SET latin1", [], "é", "😀", "mariadb"),
]


@pytest.mark.parametrize(
    ("db", "declared", "chain", "good", "bad"),
    [(name, *limit) for *limit, names in LIMITS for name in names.split()],
    indirect=["db"],
)
@pytest.mark.on()
def test_a_value_that_a_column_would_alter_is_a_bad_record(db, declared, chain, good, bad):
    db.sql(f"CREATE TABLE item (v {declared})")
    rejects = db.rejects({"v": [0, *chain]}, f"{good}\n{bad}\n")
    assert [reject["line"] for reject in rejects] == [2]
    [(stored,)] = db.rows()
    assert str(stored) == good or Decimal(str(stored)) == Decimal(good)


@pytest.mark.on("postgresql")
def test_a_domain_has_the_limits_of_its_type(db):
    db.sql("CREATE DOMAIN price AS numeric(5,2) CHECK (VALUE > 0)", "CREATE TABLE item (v price)")
    rejects = db.rejects({"v": [0, DECIMAL]}, "1.25\n1.255\n-1\n")
    assert sorted(reject["line"] for reject in rejects) == [2, 3]


@pytest.mark.on("mariadb")
def test_a_timestamp_column_gets_the_instant_whatever_the_sessions_zone(db):
    db.sql("CREATE TABLE item (at timestamp NULL)")
    url = db.url + "&init_command=SET+time_zone%3D%27-03:00%27"
    db.loaded({"at": [0, "datetime"]}, "2025-03-04T12:00+01:00\n", url=url)
    assert db.rows(columns="UNIX_TIMESTAMP(at)") == [(datetime(2025, 3, 4, 11, tzinfo=UTC).timestamp(),)]


@pytest.mark.on("sqlite", "postgresql", "mariadb", "other")
def test_names_are_kept_as_written(db):
    names = ["size (cm)", "size [cm]", "select", "Größe", '5" %s', "a`b", ":x", "100%", "it's?"]
    imports = {name: [index] for index, name in enumerate(names)}
    db.loaded(dict(list(imports.items())[:3]), "1;2;3\n", table="Order %", key=names[0])
    for last in "09":
        db.loaded(imports, f"1;2;3;4;5;6;7;8;{last}\n", table="Order %", mode="upsert", key=names[0])
    assert db.columns("Order %") == names
    assert db.rows("Order %") == [tuple("123456789")]


def test_names_that_would_become_one_are_refused(db):
    assert "would be one" in db.load({"sku": [0], "SKU": [1]}, "a;b\n").err
    long = {"x" * 64 + "a": [0], "x" * 64 + "b": [1]}
    outcome = db.load(long, "a;b\n")
    if db.name == "sqlite":
        assert db.columns() == list(long)
    else:
        assert outcome.status == 2
        assert "is longer than" in outcome.err


def test_a_nested_block_becomes_columns(db):
    maker = {"main": "css:b", "imports": {"name": [".", "one"], "id": ["@id", "one", "int"]}}
    db.loaded({"maker": maker}, "<p><b id=4>Ash</b><p>", {"each": "css:p"})
    assert (db.columns(), db.rows()) == (["maker_name", "maker_id"], [("Ash", 4), (None, None)])


def test_values_of_mixed_types_are_kept(db):
    imports = {"id": [0], "v": [0, {"lookup": {"a": 1, "b": "007", "c": [1]}}]}
    for _ in range(2):
        db.loaded(imports, "a\nb\nc\n", mode="upsert", key="id")
    assert [str(value) for _, value in db.rows()] == ["1", "007", "[1]"]


ARRAYS = [
    ("text[]", [], 'a"\\,{},NULL,, b', ['a"\\', "{}", "NULL", "", " b"], None),
    ("varchar(2)[]", [], "ab,c", ["ab", "c"], "abc"),
    ("smallint[]", ["int"], "1,,2", [1, None, 2], "32768"),
    ("price[]", [DECIMAL], "1.25", [Decimal("1.25")], "1.255"),
    ("prices", [DECIMAL], "1.25", [Decimal("1.25")], "1.255"),
    ("boolean[]", ["bool"], "true,false", [True, False], None),
    ("date[]", ["date"], "2025-03-04", [date(2025, 3, 4)], None),
    ("timestamptz[]", ["datetime"], "2025-03-04T01:00+01:00", [instant("2025-03-04")], "2025-03-04T01:00"),
    ("int[][]", [{"split": "/"}, "int"], "1/2,3/4", [[1, 2], [3, 4]], "1/2,3"),
    ("json[]", [], "a,b", ["a", "b"], None),
]


@pytest.mark.on("postgresql")
@pytest.mark.parametrize(("declared", "chain", "good", "stored", "bad"), ARRAYS)
def test_a_list_goes_into_an_array_with_the_limits_of_its_items(db, declared, chain, good, stored, bad):
    db.sql("CREATE DOMAIN price AS numeric(5,2)", "CREATE DOMAIN prices AS numeric(5,2)[]")
    db.sql(f"CREATE TABLE item (id text, v {declared})", "INSERT INTO item VALUES ('a', '{}')")
    imports = {"id": ["@id", "one"], "v": ["@title", "one", {"split": ","}, *chain]}
    options = {"top": {"each": "css:p"}, "mode": "upsert", "key": "id"}
    db.loaded(imports, f"<p id=a title='{good}'>", **options)
    if bad:
        [reject] = db.rejects(imports, f"<p id=a title='{bad}'>", **options)
        assert (reject["code"], reject["field"]) == ("does_not_fit", "v")
    assert db.rows(columns="v::numeric[]" if "price" in declared else "v") == [(stored,)]


@pytest.mark.on("postgresql")
def test_an_array_takes_only_lists_of_its_type(db, shell):
    db.sql("CREATE TABLE item (v int[])")
    assert "is integer[], but the field is an integer" in db.load({"v": [0, "int"]}, "1\n").err
    assert "each value is text" in db.load({"v": [0, {"split": ","}]}, "1\n").err
    lines = shell.write("a.jsonl", '{"v": [1]}\n{"v": []}\n{"v": null}\n{"v": 2}\n{"v": ["x"]}\n')
    assert shell.run(db.config({"v": "v"}, {"rejects": "bad.jsonl"}), lines).status == 3
    assert (db.rows(), len(shell.lines("bad.jsonl"))) == ([(None,), ([1],), ([],)], 2)


@pytest.mark.on("mariadb")
def test_mysqls_own_json_gets_no_number_that_it_would_round(db, monkeypatch):
    monkeypatch.setattr(Mysql, "_json_type", SqlType("json", "json", rounds_numbers=True))
    imports = {"n": [0, {"split": ","}, "int"], "d": [1, {"split": ","}, DECIMAL]}
    rejects = db.rejects(imports, f"1,{2**64 - 1};19.90\n{LONG};1\n1;0.10000000000000000001\n")
    assert [(reject["line"], reject["field"]) for reject in rejects] == [(2, "n"), (3, "d")]
