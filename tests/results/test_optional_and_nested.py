from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import HttpUrl

import scrapeflow
from scrapeflow import Result, field


def test_an_empty_cell_is_null_in_an_optional_field_that_cannot_hold_it(shell):
    class Row(Result):
        link: HttpUrl | None
        size: Literal["S", "M"] | None
        note: str | None

    config = {"result": Row, "imports": {"link": 1, "size": 2, "note": 3}}
    (row,) = scrapeflow.records(config, shell.write("a.csv", "x;;;\n"))
    assert (row.link, row.size, row.note) == (None, None, "")


def test_an_import_that_a_nested_dataclass_lacks_is_a_config_error():
    @dataclass
    class Size:
        width: int

    class Row(Result):
        size: Size

    with pytest.raises(scrapeflow.ConfigError, match='no field "depth"'):
        scrapeflow.records(
            {"result": Row, "imports": {"size": {"imports": {"width": 0, "depth": 1}}}}, "a.csv"
        )


def test_raised_digits_are_refused_on_a_small_page_too():
    class Offer(Result):
        price: int = field("css:p")

    with pytest.raises(scrapeflow.ScrapeflowError, match="raised digits"):
        scrapeflow.parse("<p>$19<sup>99</sup>").extract_model(Offer)
