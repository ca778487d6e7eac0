import gzip
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def write(columns, **options):
    pq.write_table(pa.table(columns), "in.parquet", **options)
    return "in.parquet"


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("007", pa.dictionary(pa.int8(), pa.string()), "007"),
        (2**63, pa.uint64(), 2**63),
        (0.1, pa.float32(), 0.1),
        (Decimal("19.90"), pa.decimal128(9, 2), 19.9),
        (date(2025, 3, 4), pa.date32(), "2025-03-04"),
        (1_700_000_000_000_001_999, pa.timestamp("ns"), "2023-11-14T22:13:20.000001"),
        (datetime(2025, 3, 4, tzinfo=UTC), pa.timestamp("ms", "Asia/Tokyo"), "2025-03-04T09:00:00+09:00"),
        (time(9, 30), pa.time64("ns"), "09:30:00"),
        (timedelta(hours=36), pa.duration("s"), "36:00:00"),
        ("süß".encode(), pa.binary(), "süß"),
        ([{"on": date(2025, 3, 4)}], None, [{"on": "2025-03-04"}]),
        ([("a", 1)], pa.map_(pa.string(), pa.int8()), {"a": 1}),
        (False, None, False),
    ],
)
def test_values(shell, value, kind, expected):
    file = write({"id": [1, 2], "v": pa.array([value, None], kind)})
    assert shell.run({"v": "V"}, file).data == [{"v": expected}, {"v": None}]


@pytest.mark.parametrize(
    "bad", [pa.array([float("nan"), 1]), pa.array([b"\xff", b"1"]), pa.array([2**31 - 1, 0], pa.date32())]
)
def test_a_value_that_cannot_be_written_spoils_its_record_alone(shell, bad):
    file = write({"id": ["a", "b"], "v": bad})
    assert len(shell.run({"id": "id"}, file).data) == 2
    assert [
        r["id"] for r in shell.run({"rejects": "bad.jsonl", "imports": {"id": "id", "v": "v"}}, file).data
    ] == ["b"]
    assert [(reject["line"], reject["code"]) for reject in shell.lines("bad.jsonl")] == [(1, "cell_error")]


@pytest.mark.parametrize("name", ["in.parquet", "in.parquet.gz", "download"])
def test_a_large_file_is_read_in_parts(shell, monkeypatch, name):
    monkeypatch.setattr("scrapeflow.readers.parquet.reader._PART_CELLS", 2000)
    content = Path(
        write({"n": range(5000), "text": [f"t{n}" for n in range(5000)]}, row_group_size=700)
    ).read_bytes()
    shell.write(name, gzip.compress(content) if name.endswith(".gz") else content)
    imports = {"n": "n", "line": "$line", "index": "$index"}
    assert shell.run(imports, name, "--jobs", 2).data == [
        {"n": n, "line": n + 1, "index": n} for n in range(5000)
    ]
    outcome = shell.run(
        {"reader": {"type": "parquet", "skip": 1500, "skip_footer": 2}, "imports": imports}, name
    )
    assert [record["n"] for record in outcome.data] == list(range(1500, 4998))
    assert "1502 skipped" in outcome.err


def test_what_the_writer_wrote_is_read_back(shell):
    file = shell.write("in.csv", "price;on\n1.50;2025-03-04\n")
    shell.run({"price": ["price", "decimal"], "on": ["on", "date"]}, file, "-o", "out.parquet")
    shell.run({"price": "price", "month": ["on", {"format_date": "%m"}]}, "out.parquet", "-o", "out.csv")
    assert shell.read("out.csv") == "price,month\n1.50,03\n"


def test_bad_files(shell):
    content = Path(write({"name": ["a"]})).read_bytes()
    assert 'it lacks the column "nmae"' in shell.run({"x": "nmae"}, "in.parquet").err
    for damaged, message in (
        (content[:-9], "is damaged"),
        (b"name\na\n", "is no Parquet file"),
        (b"", "is empty"),
    ):
        assert message in shell.run({"x": "name"}, shell.write("bad.parquet", damaged)).err
    assert "0 read" in shell.run({"x": "name"}, write({"name": pa.array([], pa.string())})).err
