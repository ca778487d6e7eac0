"""`scrapeflow.to_arrow`."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

import scrapeflow

CONFIG = {
    "params": {"vat": 0.25},
    "writer": {"type": "json", "file": "unused.json"},
    "imports": {
        "name": "name",
        "qty": ["qty", "int"],
        "price": ["price", "decimal"],
        "sold": ["sold", "date"],
        "gross": "calc:round(qty * price * (1 + vat), 2)",
    },
}
HEADER = "name,qty,price,sold\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_large_file_is_typed_exactly_and_in_order(shell, jobs):
    rows = [f"Bücher {n},{n},-{n}.5,2024-01-31\n" for n in range(20_000)]
    shell.write("in.csv", HEADER + "".join(rows) + ",,,\n,,0.0625,\n")
    table = scrapeflow.to_arrow(CONFIG, "in.csv", params={"vat": 0.1}, jobs=jobs)
    assert table.schema.types == [
        pa.string(),
        pa.int64(),
        pa.decimal128(38, 4),
        pa.date32(),
        pa.decimal128(38, 2),
    ]
    assert table["qty"].to_pylist() == [*range(20_000), None]
    assert [list(row.values()) for row in table.take([2, 20_000]).to_pylist()] == [
        ["Bücher 2", 2, Decimal("-2.5"), date(2024, 1, 31), Decimal("-5.50")],
        ["", None, Decimal("0.0625"), None, None],
    ]
    assert not (shell.folder / "unused.json").exists()


def test_blocks_are_structs_and_lists_are_lists():
    config = {"imports": {"items": {"each": "css:li", "imports": {"n": [".", "one", "int"]}}}}
    assert scrapeflow.to_arrow(config, b"<li>1<li>2").to_pylist() == [{"items": [{"n": 1}, {"n": 2}]}]


def test_no_records_still_give_the_columns():
    table = scrapeflow.to_arrow({**CONFIG, "expect": {"min_records": 0}}, HEADER.encode())
    assert (table.num_rows, table.schema.field("sold").type) == (0, pa.date32())


def test_bad_records_raise_or_go_to_the_rejects(shell):
    shell.write("in.csv", HEADER + "a,1,2,2024-01-31\nb,x,2,2024-01-31\n")
    with pytest.raises(scrapeflow.BadRecordError, match="line 3"):
        scrapeflow.to_arrow(CONFIG, "in.csv")
    assert scrapeflow.to_arrow({**CONFIG, "rejects": "bad.jsonl"}, "in.csv")["name"].to_pylist() == ["a"]
    assert [reject["line"] for reject in shell.lines("bad.jsonl")] == [3]
