"""Tables that are laid out for people: groups named only once, and a column for each year."""

import csv
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

from util.benchmark.inputs import sales

YEARS = ["2022", "2023", "2024"]
FILL_DOWN: dict[str, Any] = {
    "reader": {"type": "csv", "fill_down": ["region", "shop"]},
    "imports": {
        "region": "region",
        "shop": "shop",
        "article": "article",
        "quantity": ["quantity", "int"],
        "price": ["price", "decimal"],
    },
}
UNPIVOT: dict[str, Any] = {
    "reader": {"type": "csv", "unpivot": r"^\d{4}$"},
    "imports": {"area": "area", "series": "series", "year": ["$column", "int"], "value": ["$cell", "int"]},
}
_WIDTHS = dict(zip(sales.COLUMNS, (8, 11, 11, 26, 18, 4, 8, 10), strict=True))


def _grouped(random: Random, *, with_sections: bool) -> Iterator[list[object]]:
    """A region has up to 200 shops, and a shop up to 20 articles."""
    while True:
        region = f"Region {random.randrange(1000)}"
        if with_sections:
            yield [f"Chain {random.randrange(100)}"]
        for _ in range(random.randrange(1, 200)):
            shop = f"Shop {random.randrange(100_000)}"
            for _ in range(random.randrange(1, 20)):
                price = f"{random.randrange(19, 200_000) / 100:.2f}"
                yield [region, shop, f"AB-{random.randrange(10**6):06}-X", random.randrange(1, 500), price]
                region = shop = ""


def write_grouped(folder: Path, random: Random, count: int, with_sections: bool = False) -> None:
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(FILL_DOWN["imports"])
        for row in _grouped(random, with_sections=with_sections):
            writer.writerow(row)
            if not (count := count - (len(row) > 1)):
                break


def write_sections(folder: Path, random: Random, count: int) -> None:
    write_grouped(folder, random, count, with_sections=True)


def write_wide(folder: Path, random: Random, count: int) -> None:
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["area", "series", *YEARS])
        for number in range(count):
            values = [random.randrange(100_000) for _ in YEARS]
            writer.writerow([f"District {number // 50}", f"Indicator {number % 50}", *values])


def fixed_columns() -> dict[str, list[int]]:
    ends = accumulate(_WIDTHS.values())
    return {name: [end - width + 1, end] for (name, width), end in zip(_WIDTHS.items(), ends, strict=True)}


def write_fixed(folder: Path, random: Random, count: int) -> None:
    with (folder / "rows.txt").open("w", encoding="utf-8") as file:
        for row in sales.rows(random, count):
            file.write("".join(map(str.ljust, row, _WIDTHS.values())) + "\n")


def write_parquet(folder: Path, random: Random, count: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = map(list, zip(*sales.rows(random, count), strict=True))
    pq.write_table(pa.table(dict(zip(sales.COLUMNS, columns, strict=True))), folder / "rows.parquet")
