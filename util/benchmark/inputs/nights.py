"""The till's export on two nights, between which one row in a hundred has changed."""

import csv
from pathlib import Path
from random import Random

from util.benchmark.inputs import sales


def write_nights(folder: Path, random: Random, count: int) -> None:
    """Both have `count` rows. Of each thousand, six get another price, two go and two are new."""
    with (
        (folder / "first.csv").open("w", newline="", encoding="utf-8") as first_file,
        (folder / "second.csv").open("w", newline="", encoding="utf-8") as second_file,
    ):
        first, second = (csv.writer(file, delimiter=";") for file in (first_file, second_file))
        first.writerow(sales.COLUMNS)
        second.writerow(sales.COLUMNS)
        for row in sales.rows(random, count):
            first.writerow(row)
            luck = random.randrange(1000)
            if luck < 6:
                row[sales.COLUMNS.index("price")] = "0,05"
            elif luck < 8:
                row[0] = str(count + int(row[0]))
            second.writerow(row)
