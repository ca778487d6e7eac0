"""Bytes and open files as inputs of the Python functions."""

import gzip
import io
import zipfile

import openpyxl
import pytest

import scrapeflow

CONFIG = {"imports": {"sku": "sku", "source": "$source"}}
CSV = "sku,price\nÄ1,1\n"


def read(inputs, config=CONFIG):
    return [tuple(record.model_dump().values()) for record in scrapeflow.records(config, inputs)]


def test_each_kind_alone_and_among_names(shell):
    shell.write("in.csv", CSV)
    assert read(CSV.encode()) == [("Ä1", "<bytes>")]
    with open("in.csv", encoding="utf-8") as text, open("in.csv", "rb") as binary:
        assert read(text) == [("Ä1", "in.csv")]
        inputs = [binary, "in.csv", io.StringIO(CSV), bytearray(gzip.compress(CSV.encode()))]
        assert [source for _, source in read(inputs)] == ["in.csv", "in.csv", "<file 3>", "<bytes 4>"]
        assert not text.closed and not binary.closed


def test_a_file_is_read_from_where_it_stands(shell):
    with open(shell.write("in.csv", f"sku\nold\n{CSV}"), "rb") as file:
        file.readline(), file.readline()
        assert read(file) == [("Ä1", "in.csv")]


def test_workbooks_and_archives(shell):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["sku"])
    book.active.append(["Ä1"])
    book.save(content)
    assert read(content.getvalue()) == [("Ä1", "<bytes>")]
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
    with open("in.zip", "rb") as file:
        assert read(file) == [("Ä1", "in.zip/a.csv")]


@pytest.mark.parametrize(
    ("reader", "path", "text"),
    [
        ({"type": "csv", "encoding": "windows-1252"}, "sku", CSV),
        ("html", ["//p", "one"], '<meta charset="shift_jis"><p>Ä1'),
        ("xml", ["//p", "one"], '<?xml version="1.0" encoding="iso-8859-1"?><p>Ä1</p>'),
    ],
)
def test_text_is_not_decoded_again(reader, path, text):
    assert read(io.StringIO(text), {"reader": reader, "imports": {"sku": path}}) == [("Ä1",)]


def test_a_large_stream_on_two_workers(shell):
    stream = io.StringIO("sku\n" + "".join(f"品番{n}\n" for n in range(70_000)))
    assert scrapeflow.run({"sku": "sku"}, stream, output="out.csv", jobs=2).written == 70_000
    assert shell.read("out.csv").split() == stream.getvalue().split()


def test_an_open_file_is_not_also_the_output(shell):
    with (
        open(shell.write("in.csv", CSV), "rb") as file,
        pytest.raises(scrapeflow.ConfigError, match="both read"),
    ):
        scrapeflow.run(CONFIG, file, output="in.csv")


def test_anything_else_is_a_type_error():
    with pytest.raises(TypeError, match="not dict"):
        read([{"sku": "A"}])
