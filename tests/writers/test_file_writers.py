import ast
import csv
import io
import json
import os
import resource
import sqlite3
import struct
from decimal import Decimal

import pytest

PAGE = """<p id="00420" title="89441000301234567891"><b>99999999999999.99</b><i>2025-03-04T10:00+01:00</i>
<u>é "x"</u><u>y,z</u></p>"""
FIELDS = {
    "code": "string(@id)",
    "sim": ["@title", "one", "int"],
    "price": ["b", "one", "decimal"],
    "at": ["i", "one", "datetime"],
    "tags": "u",
    "by": {"main": "s", "imports": {"name": [".", "one"]}},
}
CONFIG = {"each": "p", "imports": FIELDS}
RECORD = {
    "code": "00420",
    "sim": 89441000301234567891,
    "price": Decimal("99999999999999.99"),
    "at": "2025-03-04T10:00:00+01:00",
    "tags": ['é "x"', "y,z"],
    "by": None,
}
AS_TEXT = {name: str(RECORD[name]) for name in ("code", "sim", "price", "at")}
FORMATS = {
    "out.json": (lambda text: json.loads(text, parse_float=Decimal), RECORD),
    "out.jsonl": (lambda text: [json.loads(line, parse_float=Decimal) for line in text.splitlines()], RECORD),
    "out.py": (ast.literal_eval, {**RECORD, "price": "99999999999999.99"}),
    "out.csv": (
        lambda text: list(csv.DictReader(io.StringIO(text))),
        {**AS_TEXT, "tags": 'é "x"\ny,z', "by_name": ""},
    ),
}
each_format = pytest.mark.parametrize("name", FORMATS)


@each_format
def test_runs_append_exact_values_and_a_failed_one_changes_nothing(shell, name):
    parse, record = FORMATS[name]
    shell.write("a.html", PAGE), shell.write("bad.html", "<p>"), shell.write("none.html", "")
    assert shell.run({**CONFIG, "expect": {"min_records": 0}}, "none.html", "-o", name).status == 0
    assert parse(shell.read(name)) == []
    for count in (1, 2):
        assert shell.run(CONFIG, "a.html", "-o", name).status == 0
        assert parse(shell.read(name)) == [record] * count
    before = shell.read(name), sorted(os.listdir())
    assert "é" in before[0]
    assert shell.run(CONFIG, "a.html", "bad.html", "-o", name).status == 1
    assert (shell.read(name), sorted(os.listdir())) == before


def test_sqlite_keeps_every_digit(shell):
    assert shell.run(CONFIG, shell.write("a.html", PAGE), "-o", "shop.db").status == 0
    (row,) = sqlite3.connect("shop.db").execute("select code, sim, price from config")
    assert list(map(str, row)) == [AS_TEXT[name] for name in ("code", "sim", "price")]


@pytest.mark.parametrize(
    ("name", "old", "expected"),
    [
        (
            "out.json",
            '\ufeff[\n  {\n    "p": "old"\n  }\n]\n\n',
            '\ufeff[\n  {\n    "p": "old"\n  },\n{"p":"x"}\n]\n',
        ),
        ("out.json", " [ ] ", '[\n{"p":"x"}\n]\n'),
        ("out.py", "[{'p': 'old'},]", "[{'p': 'old'},\n{'p': 'x'}\n]\n"),
        ("out.jsonl", '{"p": "old"}', '{"p": "old"}\n{"p":"x"}\n'),
        ("out.csv", "\ufeffnote,p\r\nmine,old", "\ufeffnote,p\r\nmine,old\r\n,x\r\n"),
    ],
)
def test_appending_to_a_file_that_someone_else_wrote(shell, name, old, expected):
    assert (
        shell.run({"p": ["p", "one"]}, shell.write("a.html", "<p>x"), "-o", shell.write(name, old)).status
        == 0
    )
    assert shell.read(name) == expected


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("out.json", '{"p": 1}'),
        ("out.json", '[{"p": 1}]\n[{"p": 2}]'),
        ("out.json", '[{"p": [1]'),
        ("out.jsonl", '[\n{"p": 1}\n]'),
        ("out.jsonl", '{"p": 1}\n{"p"'),
        ("out.py", "import os"),
        ("out.py", "[open('ran', 'w')]"),
        ("out.csv", "q\n1\n"),
        ("out.csv", 'p\n"open\n'),
    ],
)
def test_a_file_in_another_format_is_left_alone(shell, name, old):
    outcome = shell.run({"p": ["p", "one"]}, shell.write("a.html", "<p>x"), "-o", shell.write(name, old))
    assert outcome.status == 1
    assert f"can't append to {name}" in outcome.err
    assert shell.read(name) == old


def test_shorthands_and_o(shell):
    shell.write("a.csv", "a:b\n")
    config = {"separator": ":", "imports": {"x": 0, "y": 1}}
    for key, name in {"csvoutfile": "1.csv", "jsonoutfile": "1.json", "pyoutfile": "1.py"}.items():
        assert shell.run({**config, key: name}, "a.csv").out == ""
        assert FORMATS[name.replace("1", "out")][0](shell.read(name)) == [{"x": "a", "y": "b"}]
    config["writer"] = {"type": "Writer_CSV", "separator": ";", "mode": "replace"}
    assert shell.run(config, "a.csv").out == "x;y\na;b\n"
    shell.run(config, "a.csv", "-o", "1.csv"), shell.run(config, "a.csv", "-o", "1.json")
    assert (shell.read("1.csv"), len(json.loads(shell.read("1.json")))) == ("x;y\na;b\n", 2)
    assert shell.run(config, "a.csv", "-o", "1.doc").status == 2


def test_text_stays_text_in_a_spreadsheet(shell):
    formulas = ["=1+1", "+SUM(A1)", "-2+cmd|x", "@x", "\t=1", " =1"]
    plain = ["-18.40", "+44 20 7946", "-", "a=b", "-5%"]
    config = {"each": {"value": formulas + plain}, "imports": {"=x": "."}}
    outcome = shell.run({**config, "writer": "csv"}, shell.write("a.html", ""))
    assert outcome.out.splitlines() == ["'=x", *(f"'{text}" for text in formulas), *plain]
    assert "6 formulas" in outcome.err
    kept = shell.run({**config, "writer": {"type": "csv", "formulas": "keep"}}, "a.html")
    assert kept.out.splitlines() == ["=x", *formulas, *plain]


def test_print_and_nop(shell):
    config = {"imports": {"name": 0, "n": [1, "int"]}}
    shell.write("a.csv", '"Oak\ndesk\x1b[2J";1\n机;22\n')
    assert shell.run({**config, "writer": "print"}, "a.csv").out.splitlines() == [
        "name              n",
        "────────────────  ──",
        "Oak\\ndesk\\x1b[2J  1",
        "机                22",
    ]
    outcome = shell.run({**config, "writer": "nop"}, "a.csv")
    assert (outcome.out, outcome.err[:17]) == ("", "2 read, 2 written")


def test_links_and_permissions_survive(shell):
    os.chmod(shell.write("real.jsonl", ""), 0o600)
    os.symlink("real.jsonl", "out.jsonl")
    shell.run({"p": "p"}, shell.write("a.html", "<p>x"), "-o", "out.jsonl")
    assert (os.path.islink("out.jsonl"), os.stat("real.jsonl").st_mode & 0o777) == (True, 0o600)
    assert shell.lines("real.jsonl") == [{"p": ["x"]}]


def test_a_disk_that_fills_up_leaves_the_old_file(shell):
    shell.write("c.json", {"p": 0}), shell.write("a.csv", "text\n" * 50_000), shell.write("out.json", "[1]")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    process = shell.start("c.json", "a.csv", "-o", "out.json", preexec_fn=limit)
    assert process.communicate()[1] == b"error: can't write out.json: File too large\n"
    assert (shell.read("out.json"), sorted(os.listdir())) == ("[1]", ["a.csv", "c.json", "out.json"])


def test_runs_at_once_lose_nothing(shell):
    shell.write("c.json", {"n": [0, "int"]})
    runs = [
        shell.start("c.json", shell.write(f"{n}.csv", f"{n}\n" * 20_000), "-o", "out.json") for n in range(4)
    ]
    assert [run.wait(60) for run in runs] == [0] * 4
    assert sorted(record["n"] for record in json.loads(shell.read("out.json"))) == sorted(
        [0, 1, 2, 3] * 20_000
    )


@pytest.mark.parametrize(
    "output",
    [
        {"csvoutfile": "~/out"},
        {"writer": {"type": "parquet", "file": "~/out"}},
        {"writer": {"type": "sql", "url": "sqlite:///~/out"}},
    ],
)
def test_a_tilde_is_the_home_folder(shell, monkeypatch, output):
    monkeypatch.setenv("HOME", str(shell.folder / "home"))
    os.mkdir("home")
    config = {"imports": {"n": [0, "int"]}, "rejects": "~/bad.jsonl", **output}
    assert shell.run(config, shell.write("a.csv", "1\nx\n")).status == 3
    assert (sorted(os.listdir("home")), os.path.exists("~")) == (["bad.jsonl", "out"], False)


def test_a_pipe_is_never_replaced_by_a_file(shell):
    os.mkfifo("pipe")
    outcome = shell.run({"imports": {"n": 0}, "rejects": "pipe"}, shell.write("a.csv", "1\n"))
    assert (outcome.status, os.path.isfile("pipe")) == (1, False)
    assert "can't write pipe: it is not a regular file" in outcome.err


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Linux keeps access lists as attributes")
def test_an_access_list_survives(shell):
    # The owner and user 4321 may write; the group may not, though the mode's middle digit says 6.
    entries = [(1, 6, -1), (2, 6, 4321), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(shell.write("out.jsonl", ""), "system.posix_acl_access", access)
    os.utime("out.jsonl", (0, 0))
    shell.run({"p": 0}, shell.write("a.csv", "x\n"), "-o", "out.jsonl")
    assert os.getxattr("out.jsonl", "system.posix_acl_access") == access
    assert os.path.getmtime("out.jsonl") > 0


def test_a_replace_that_ends_right_after_its_rename_has_emptied_the_ledger(shell, monkeypatch):
    def config(**options):
        return {
            "imports": {"p": 0},
            "checkpoint": not options,
            "writer": {"type": "jsonl", "file": "out", **options},
        }

    shell.run(config(), shell.write("a.csv", "a\n"))
    with monkeypatch.context() as patch:
        patch.setattr("scrapeflow.writers.staged_file.sync_folder_of", lambda path: 1 / 0)
        assert shell.run(config(mode="replace"), shell.write("b.csv", "b\n")).status == 1
    shell.run(config(), "a.csv")
    assert shell.lines("out") == [{"p": "b"}, {"p": "a"}]
