from pathlib import Path

import pytest

WORKBOOK = (Path(__file__).parents[1] / "files" / "stock.ods").read_bytes()


@pytest.mark.parametrize(
    ("content", "chain"),
    [
        ('<?xml version="1.0"?><rss><link>10042</link></rss>', ["//link", "one"]),
        ('<?xml version="1.0"?><!DOCTYPE html><html><p>10042<br>', ["//p", "one"]),
        ('\ufeff{\n"id": 10042}', ["id"]),
        ('{"id": 10042}\n{"id": 10042}\n', ["id"]),
        ("[id];name\n10042;tea\n", ["[id]"]),
        (WORKBOOK, ["ID"]),
    ],
    ids=["xml", "xhtml", "json", "jsonl", "csv", "excel"],
)
def test_an_input_without_a_suffix_gets_its_reader_by_content(shell, content, chain):
    assert shell.run({"v": [*chain, "int"]}, shell.write("download", content), "-o", "-").data[0] == {
        "v": 10042
    }
