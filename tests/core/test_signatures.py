"""A file of another format is named as that, whichever reader meets it."""

import bz2
import io
import zipfile

import pytest

import scrapeflow


def package(*members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        for member in members:
            file.writestr(member, "")
    return content.getvalue()


PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"


@pytest.mark.parametrize(
    "name", ["in.pdf", "in.csv", "in.xlsx", "in.html", "in.json", "in.xml", "in.parquet"]
)
@pytest.mark.parametrize("size", [0, 500_000])
def test_a_pdf(shell, name, size):
    outcome = shell.run({"a": "a"}, shell.write(name, PDF + bytes(size)))
    assert outcome.status == 1
    assert f"{name}: it is a PDF document, which scrapeflow can't read" in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("in.docx", package("[Content_Types].xml", "word/document.xml", "xl/embedded"), "a Word document"),
        ("in.doc", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a Word document"),
        ("in.csv", package("xl/workbook.xml"), 'a workbook; use the "excel" reader'),
        ("in.csv", b"PAR1\x15\x04", 'a Parquet file; use the "parquet" reader'),
        ("in.db", b"SQLite format 3\0", "an SQLite database"),
        ("in.csv.bz2", bz2.compress(b"a\n1\n"), "compressed with bzip2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats(shell, name, content, expected):
    assert f"it is {expected}" in shell.run({"a": "a"}, shell.write(name, content)).err


def test_learn_names_it_too(shell):
    assert "it is a PDF document" in shell.command("learn", shell.write("in.pdf", PDF)).err


def test_text_that_starts_like_a_signature(shell):
    assert shell.run({"a": "PAR1"}, shell.write("in.csv", "PAR1;PAR2\n1;2\n")).data == [{"a": "1"}]


def test_a_plugin_may_read_any_format(shell):
    class Versions(scrapeflow.Reader):
        def read(self, document):
            yield {"version": document.content[5:8].decode()}

    config = {"reader": Versions, "imports": {"v": "version"}}
    assert [record.v for record in scrapeflow.records(config, shell.write("in.pdf", PDF))] == ["1.7"]
