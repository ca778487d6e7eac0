import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LONG = 89441000301234567891


def load(shell, imports, text, *arguments, name="in.csv", **config):
    return shell.run({"imports": imports, **config}, shell.write(name, text), "-o", "out.parquet", *arguments)


def column(shell, chain, *cells, **config):
    text = "id;v\n" + "".join(f"1;{cell}\n" for cell in cells)
    return load(shell, {"v": ["v", *chain], "id": "id"}, text, **config)


def stored(name="v"):
    values = pq.read_table("out.parquet")[name]
    return values.type, values.to_pylist()


@pytest.mark.parametrize(
    ("chain", "cells", "kind", "values"),
    [
        ([], ["00420", "=1+1", ""], pa.string(), ["00420", "=1+1", ""]),
        (["int"], ["-7", ""], pa.int64(), [-7, None]),
        (["int"], ["7", LONG], pa.decimal128(38, 0), [7, LONG]),
        (["int"], ["9" * 50], pa.decimal256(76, 0), [10**50 - 1]),
        (["float"], ["0.1"], pa.float64(), [0.1]),
        (
            ["decimal"],
            ["99999999999999.99", "0", ""],
            pa.decimal128(38, 2),
            [Decimal("99999999999999.99"), 0, None],
        ),
        (["decimal"], ["0.10000000000000000001"], pa.decimal128(38, 20), [Decimal("0.10000000000000000001")]),
        (["decimal"], [""], pa.decimal128(38, 0), [None]),
        (["bool"], ["no"], pa.bool_(), [False]),
        (["date"], ["1066-10-14"], pa.date32(), [date(1066, 10, 14)]),
        (["datetime"], ["2025-03-04 10:00"], pa.timestamp("us"), [datetime(2025, 3, 4, 10)]),
        (
            ["datetime"],
            ["2025-03-04 10:00+01:00"],
            pa.timestamp("us", "UTC"),
            [datetime(2025, 3, 4, 9, tzinfo=UTC)],
        ),
        ([{"split": "|"}, "decimal"], ["1.5|2"], pa.list_(pa.decimal128(38, 1)), [[Decimal("1.5"), 2]]),
    ],
)
def test_columns_are_typed_and_exact_and_stay_so_on_append(shell, chain, cells, kind, values):
    for runs in (1, 2):
        outcome = column(shell, chain, *cells)
        assert outcome.status == 0, outcome.err
        assert stored() == (kind, values * runs)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "None"], pa.int64(), [1, None]),
        (["1", "2.5"], pa.decimal128(38, 1), [1, Decimal("2.5")]),
        (["1e300"], pa.float64(), [1e300]),
        (["True"], pa.bool_(), [True]),
        (["'slug'", "1", "[1]", "{'a': 1}"], pa.string(), ["slug", "1", "[1]", '{"a":1}']),
    ],
)
def test_an_untyped_column_takes_the_type_of_its_values(shell, cells, kind, values):
    shell.write("f.py", "import ast\ndef literal(text): return ast.literal_eval(text)")
    assert column(shell, ["f.py:literal"], *cells).status == 0
    assert stored() == (kind, values)


def test_an_untyped_column_with_no_value_yet_takes_its_type_later(shell):
    shell.write("f.py", "def number(text): return int(text) if text else None")
    for text in ("", "5"):
        column(shell, ["f.py:number"], text)
    assert stored() == (pa.int64(), [None, 5])


def test_the_last_batch_can_widen_a_column_for_any_number_of_jobs(shell):
    rows = "1;1.5\n" * 150_000 + f"{LONG};0.0001\n"
    shell.write("config.json", {"n": ["n", "int"], "v": ["v", "decimal"]})
    assert (
        shell.process(
            "config.json", shell.write("in.csv", f"n;v\n{rows}"), "-o", "out.parquet", "--jobs", 2
        ).status
        == 0
    )
    assert stored()[1][-2:] == [Decimal("1.5"), Decimal("0.0001")]
    assert stored("n")[1][-2:] == [1, LONG]


def test_blocks_are_structs_and_may_gain_fields(shell):
    page = "<p id=a>1,5<p id=b>2,25"
    price = {"price": [".", "one", "decimal"]}

    def imports(fields):
        return {"v": {"each": "css:p", "imports": fields}, "none": {"main": "css:b", "imports": fields}}

    load(shell, imports(price), "<p>7", name="a.html")
    assert load(shell, imports({"id": ["@id", "one"], **price}), page, name="a.html").status == 0
    assert stored()[1] == [
        [{"price": 7, "id": None}],
        [{"price": Decimal("1.5"), "id": "a"}, {"price": Decimal("2.25"), "id": "b"}],
    ]
    assert stored("none")[1] == [None, None]


def test_append_keeps_another_program_s_columns_and_metadata(shell):
    old = {
        "note": ["mine"],
        "n": pa.array([1], pa.int8()),
        "v": pa.array([Decimal("1.5")], pa.decimal128(3, 1)),
        "kind": pa.array(["a"]).dictionary_encode(),
    }
    pq.write_table(pa.table(old, metadata={"owner": "Ada"}), "out.parquet")
    imports = {"v": ["v", "decimal"], "n": ["n", "int"], "kind": "kind", "new": {"value": True}}
    assert load(shell, imports, "n;v;kind\n300;1234.25;b\n").status == 0
    table = pq.read_table("out.parquet")
    assert table.schema.metadata[b"owner"] == b"Ada"
    assert table.to_pylist() == [
        {"note": "mine", "n": 1, "v": Decimal("1.5"), "kind": "a", "new": None},
        {"note": None, "n": 300, "v": Decimal("1234.25"), "kind": "b", "new": True},
    ]


@pytest.mark.parametrize(
    ("chain", "cells", "message"),
    [
        ([], ["x"], 'its column "v" holds int64, and the records have string'),
        (["float"], ["1.5"], "the records have double"),
        (["int"], ["2", "x"], "line 3"),
        (["int"], ["9" * 77], "at most 76 digits"),
    ],
)
def test_a_failed_run_leaves_the_file_as_it_was(shell, chain, cells, message):
    column(shell, ["int"], 1)
    before = (shell.folder / "out.parquet").read_bytes()
    outcome = column(shell, chain, *cells)
    assert (outcome.status, message in outcome.err) == (1, True), outcome.err
    assert (shell.folder / "out.parquet").read_bytes() == before
    assert sorted(path.name for path in shell.folder.iterdir()) == ["config.json", "in.csv", "out.parquet"]


def test_times_with_and_without_an_offset_are_not_mixed(shell):
    cells = "2025-03-04 10:00", "2025-03-04 10:00Z"
    assert '"timezone"' in column(shell, ["datetime"], *cells).err
    assert column(shell, ["datetime"], *cells, timezone="UTC").status == 0


def test_another_file_is_refused_unless_replaced(shell):
    shell.write("out.parquet", "my notes")
    assert "not a Parquet file" in column(shell, [], "a").err
    assert shell.read("out.parquet") == "my notes"
    column(shell, [], "a", writer={"type": "parquet", "mode": "replace"})
    assert stored()[1] == ["a"]


def test_an_empty_run_gives_the_columns(shell):
    assert column(shell, ["int"], expect={"min_records": 0}).status == 0
    assert stored() == (pa.int64(), [])


def test_a_file_from_spark_keeps_its_far_dates_and_its_compression(shell):
    old = pa.table({"until": [datetime(9999, 12, 31)]})
    pq.write_table(
        old, "out.parquet", use_deprecated_int96_timestamps=True, store_schema=False, compression="zstd"
    )
    assert column(shell, ["int"], "7").status == 0
    assert stored("until") == (pa.timestamp("us"), [datetime(9999, 12, 31), None])
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "ZSTD"


@pytest.mark.parametrize("number", ["1e500", "1e-999999999"])
def test_a_huge_exponent_is_one_bad_record(shell, number):
    assert load(shell, {"v": "@"}, f"1.5\n{number}\n", name="in.jsonl", rejects="bad.jsonl").status == 3
    assert stored()[1] == [Decimal("1.5")]


def test_other_programs_are_not_told_a_column_s_old_type(shell):
    described = [{"name": name, "pandas_type": "int64", "numpy_type": "Int64"} for name in ("v", "other")]
    metadata = {
        "pandas": json.dumps({"index_columns": ["other"], "columns": described}),
        "org.apache.spark.sql.parquet.row.metadata": "{}",
        "owner": "sales",
    }
    pq.write_table(pa.table({"v": [1], "other": [2]}, metadata=metadata), "out.parquet")
    assert column(shell, ["decimal"], "3.25").status == 0
    schema = pq.read_schema("out.parquet")
    assert set(schema.metadata) == {b"pandas", b"owner"}
    assert [entry["numpy_type"] for entry in schema.pandas_metadata["columns"]] == ["object", "Int64"]
    assert schema.pandas_metadata["index_columns"] == ["other"]
