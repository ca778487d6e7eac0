import gzip
import io
import os
import zipfile

import pytest

TITLES = {"imports": {"t": ["h1", "one"], "from": "$source"}}


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in members.items():
            zipped.writestr(name, text)
    return content.getvalue()


def sources(outcome):
    return [record["from"] for record in outcome.data]


def test_a_folder_gives_its_data_files_in_order(shell):
    for name in ("b.html", "a.HTM", "sub/c.html", "page.php", ".hidden.html", "b_files/advert.html"):
        shell.write(f"in/{name}", "<h1>x</h1>")
    (
        shell.write("in/README.md", "# About"),
        shell.write("in/logo.png", b"\x89PNG"),
        shell.write("in/x.json", "{}"),
    )
    for config in (TITLES, {**TITLES, "reader": "html"}):
        outcome = shell.run(config, "in")
        assert sources(outcome) == ["in/a.HTM", "in/b.html", "in/page.php", "in/sub/c.html"]
        assert "3 files of other kinds passed over" in outcome.err


def test_globs_and_names_that_look_like_them(shell):
    shell.write("x/a[1].html", "<h1>x</h1>"), shell.write("x/y/b.html", "<h1>x</h1>")
    assert sources(shell.run(TITLES, "x/**/*.html")) == ["x/a[1].html", "x/y/b.html"]
    assert shell.run(TITLES, "x/a[1].html").data["from"] == "x/a[1].html"


def test_gz_and_zip_open_by_themselves(shell):
    shell.write("a.html.gz", gzip.compress(b"<h1>x</h1>"))
    members = {"d/b.html": "<h1>y</h1>", "__MACOSX/d/._b.html": "", "c.html.gz": gzip.compress(b"<h1>z</h1>")}
    shell.write("all.zip", archive(members))
    assert sources(shell.run(TITLES, "a.html.gz", "all.zip")) == [
        "a.html.gz",
        "all.zip/c.html.gz",
        "all.zip/d/b.html",
    ]
    assert shell.run({"n": ["n", "int"]}, shell.write("t.zip", archive({"t.csv": "n\n7"}))).data == [{"n": 7}]


@pytest.mark.parametrize(
    ("stdin", "config", "expected"),
    [
        (b"<h1>x</h1>", {"t": ["h1", "one"]}, {"t": "x"}),
        (b"h1,b\nx,y", {"t": ["h1", "one"]}, [{"t": "x"}]),
        (gzip.compress(b"x;y"), {"reader": "csv", "imports": {"t": 1}}, [{"t": "y"}]),
    ],
    ids=["html", "csv", "gzip"],
)
def test_standard_input(shell, stdin, config, expected):
    assert shell.process(shell.write("c.json", config), "-", stdin=stdin).data == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("cut.html.gz", gzip.compress(b"<h1>x</h1>" * 99)[:-12], "damaged or cut short"),
        ("bad.zip", b"not an archive", "damaged or cut short"),
        ("none.zip", archive({"a.png": ""}), "no file to read"),
        ("paper.html", b"%PDF-1.7", "it is a PDF document"),
        ("big.html.gz", gzip.compress(b" " * 2_000_000), '"document_bytes"'),
        ("absent.html", None, "No such file"),
        ("absent*.html", None, "no file to read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_input_fails_the_run_or_is_one_reject(shell, name, content, expected):
    if content:
        shell.write(name, content)
    config = {**TITLES, "reader": "html", "limits": {"document_bytes": 1_000_000}}
    failed = shell.run(config, name)
    assert failed.status == 1
    assert name in failed.err and expected in failed.err
    assert sources(shell.run({**config, "rejects": "r.jsonl"}, name, shell.write("a.html", "<h1>x"))) == [
        "a.html"
    ]
    assert [reject["source"] for reject in shell.lines("r.jsonl")] == [name]


def test_the_output_is_never_an_input(shell):
    shell.write("in/a.csv", "n\n1\n")
    for _ in range(2):
        assert shell.run({"n": "n"}, "in", "-o", "in/out.csv").status == 0
    assert shell.read("in/out.csv") == "n\n1\n1\n"
    assert shell.run({"n": "n"}, "in/a.csv", "-o", "in/a.csv").status == 2
    assert shell.run({"n": "n"}, "in/a.csv", "-o", "config.json").status == 2
    assert shell.run({"n": "n"}, "in/a.csv", "--report", "in/a.csv").status == 2
    assert shell.read("in/a.csv") == "n\n1\n"


def test_a_file_name_that_is_not_text_is_still_read(shell):
    name = shell.write(os.fsdecode(b"in/caf\xe9.html"), "<h1>x</h1>")
    assert shell.run(TITLES, os.path.dirname(name)).data == [{"t": "x", "from": "in/caf\\xe9.html"}]


def test_a_folder_of_files_with_other_suffixes_says_so(shell):
    shell.write("books/a.xml", "<Workbook/>")
    assert "other suffixes" in shell.run({"reader": "excel", "imports": {"a": "A"}}, "books").err
