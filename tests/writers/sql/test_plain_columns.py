"""Columns that stay text from the file to the writer must arrive as their values would."""

import csv
import io
import json
import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

CONFIG = {
    "reader": {"type": "csv", "separator": ";"},
    "decimal": ",",
    "imports": {
        "id": ["id", "int"],
        "n": ["n", "int"],
        "price": ["price", "decimal"],
        "day": ["day", {"date": "%d.%m.%Y"}],
        "note": "note",
    },
}
ODD = {
    "n": ["", "-0", "007", "1.234", "999999999999999999", "-9223372036854775808"],
    "price": ["", "-0,00", "0,00000010", "00,5", "1.234,50", "7"],
    "day": ["", "1.2.2024", "29.02.2024"],
    "note": [
        "",
        " a ",
        "a;b",
        'a "b"',
        "a\nb",
        "a\r\nb",
        "a\\N",
        "\\",
        "a\tb",
        "O'Neill",
        "Yılmaz 🙂",
        "null",
    ],
}


def batches():
    """Plain rows alone, then with each odd cell at the start, twice in the middle, and at the end."""
    chance = random.Random(1)
    for name, cell in [("id", None), *((name, cell) for name, cells in ODD.items() for cell in cells)]:
        rows = [
            {
                "n": str(chance.randrange(-99, 99)),
                "price": f"{chance.randrange(-99, 99)},{chance.randrange(100):02}",
                "day": f"{date(1999, 1, 1) + timedelta(chance.randrange(9999)):%d.%m.%Y}",
                "note": chance.choice(["Köln", "Ulm"]),
            }
            for _ in range(12)
        ]
        for position in (0, 4, 5, 11) if cell is not None else ():
            rows[position][name] = cell
        yield rows


def value_of(row):
    n, price = (row[name].replace(".", "").replace(",", ".") for name in ("n", "price"))
    day = row["day"] and date(*map(int, reversed(row["day"].split("."))))
    return [row["id"], int(n) if n else None, Decimal(price) if price else None, day or None, row["note"]]


@pytest.fixture
def load(shell, monkeypatch):
    """Gives the values that should have been written."""
    monkeypatch.setattr("scrapeflow.pipeline.batching._TASK_INPUTS", 1)

    def run(target, jobs):
        expected = []
        for number, rows in enumerate(batches()):
            text = io.StringIO()
            writer = csv.DictWriter(text, list(CONFIG["imports"]), delimiter=";")
            writer.writeheader()
            for row in rows:
                writer.writerow(row := {"id": len(expected), **row})
                expected.append(value_of(row))
            shell.write(f"in/{number:02}.csv", text.getvalue())
        outcome = shell.run(CONFIG, "in", "-o", target, "--jobs", jobs)
        assert outcome.status == 0, outcome.err
        return expected

    return run


def spelt(row):
    return [None if v is None else format(v, "f") if isinstance(v, Decimal) else str(v) for v in row]


def test_json_lines(shell, load):
    expected = load("out.jsonl", 1)
    lines = shell.read("out.jsonl").split("\n")[:-1]
    written = [json.loads(line, parse_float=Decimal).values() for line in lines]
    assert list(map(spelt, written)) == list(map(spelt, expected))


def test_csv(shell, load):
    expected = load("out.csv", 2)
    _, *written = csv.reader(io.StringIO(shell.read("out.csv"), newline=""))
    assert written == [[cell or "" for cell in spelt(row)] for row in expected]


@pytest.mark.parametrize("jobs", [1, 2])
def test_database(db, load, jobs):
    expected = load(db.url, jobs)
    stored = sorted(db.rows("config", "id, n, price, day, note"))
    assert [[i, n, p if p is None else Decimal(p), d and str(d), note] for i, n, p, d, note in stored] == [
        [i, n, p, d and str(d), note] for i, n, p, d, note in expected
    ]
