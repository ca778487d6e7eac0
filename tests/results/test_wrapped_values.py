"""Types that wrap a value: secrets, named tuples and deques."""

from collections import deque
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import pytest
from pydantic import Secret, SecretBytes, SecretStr, create_model

import scrapeflow


class Pin(Secret[int]):
    pass


class Delivery(NamedTuple):
    count: int
    day: date


def written(shell, annotation, value):
    model = create_model("Record", __base__=scrapeflow.Result, v=(annotation, ...))
    scrapeflow.run(
        {"result": model, "imports": {"v": "v"}}, [shell.write("in.json", {"v": value})], output="o.jsonl"
    )
    return shell.lines("o.jsonl")[0]["v"]


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (SecretStr, "key", "key"),
        (SecretBytes | None, "key", "key"),
        (list[SecretStr], ["key"], ["key"]),
        (dict[str, SecretStr], {"a": "key"}, {"a": "key"}),
        (Secret[date], "20240115", "2024-01-15"),
        (Pin, "1 204", 1204),
        (Delivery, ["1 204", "20240115"], [1204, "2024-01-15"]),
        (Delivery, {"count": "7", "day": "20240115"}, [7, "2024-01-15"]),
        (deque[Decimal], ["1.5"], [1.5]),
    ],
)
def test_the_value_inside_is_read_and_written(shell, annotation, value, expected):
    assert written(shell, annotation, value) == expected


@pytest.mark.parametrize(
    ("annotation", "value"), [(Secret[int], "1.000"), (Delivery, ["1.000", "2024-01-15"])]
)
def test_an_ambiguous_number_inside_is_refused(shell, annotation, value):
    with pytest.raises(scrapeflow.BadRecordError, match="decimal mark"):
        written(shell, annotation, value)
