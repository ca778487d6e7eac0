import ast
import csv
import json
import os
import sqlite3

import pytest

CONFIG = {"checkpoint": True, "imports": {"n": ["n", "int"]}}
READERS = {
    "out.json": json.loads,
    "out.jsonl": lambda text: map(json.loads, text.splitlines()),
    "out.csv": lambda text: csv.DictReader(text.splitlines()),
    "out.py": ast.literal_eval,
}


def numbers(shell, name="out.jsonl"):
    return [int(record["n"]) for record in READERS[name](shell.read(name))]


@pytest.mark.parametrize("output", READERS)
def test_a_failed_run_keeps_the_inputs_done_and_the_next_adds_the_rest(shell, output):
    for number in range(8):
        shell.write(f"in/{number}.csv", f"n\n{number}\n" + "bad\n" * (number == 6))
    assert shell.run(CONFIG, "in", "-o", output).status == 1
    assert numbers(shell, output) == [0, 1, 2, 3, 4, 5]
    shell.write("in/6.csv", "n\n6\n")
    assert "6 inputs done before" in shell.run(CONFIG, "in", "-o", output).err
    assert shell.run(CONFIG, "./in/3.csv", shell.folder / "in", "-o", output).status == 0
    assert numbers(shell, output) == list(range(8))


def test_a_long_input_is_committed_whole_or_not_at_all(shell):
    shell.write("a.csv", "n\n1\n"), shell.write("b.csv", "n\n" + "22222222\n" * 150_000 + "bad\n")
    assert shell.run(CONFIG, "a.csv", "b.csv", "-o", "out.jsonl").status == 1
    assert numbers(shell) == [1]


def test_rejects_are_not_repeated(shell):
    config = {**CONFIG, "rejects": "bad.jsonl"}
    shell.write("in/a.csv", "n\n1\nx\n")
    assert [shell.run(config, "in", "gone.csv", "-o", "out.jsonl").status for _ in range(2)] == [3, 3]
    shell.write("in/b.csv", "n\ny\n2\n"), shell.write("gone.csv", "n\n3\n")
    assert shell.run(config, "in", "gone.csv", "-o", "out.jsonl").status == 3
    assert [reject["value"] for reject in shell.lines("bad.jsonl")] == ["x", None, "y"]
    assert numbers(shell) == [1, 2, 3]


def test_a_grown_input_adds_its_new_rows(shell):
    for text, expected in [
        ("n\n1\n2", [1, 2]),
        ("n\n1\n2\n3\n", [1, 2, 3]),
        ("n\n1\n2\n3\n\n4\n", [1, 2, 3, 4]),
    ]:
        assert shell.run(CONFIG, shell.write("log.csv", text), "-o", "out.jsonl").status == 0
        assert numbers(shell) == expected


def test_a_file_of_the_same_name_elsewhere_is_another_input(shell, monkeypatch):
    shell.run(CONFIG, shell.write("a.csv", "n\n1\n2\n"), "-o", "out.jsonl")
    shell.write("other/a.csv", "n\n1\n2\n3\n")
    monkeypatch.chdir("other")
    shell.command("../config.json", "a.csv", "-o", "../out.jsonl")
    assert numbers(shell) == [1, 2, 1, 2, 3]


def test_under_upsert_a_version_that_returns_is_read_again(shell):
    writer = {"type": "sql", "url": "sqlite:///out.db", "table": "t", "mode": "upsert", "key": ["k"]}
    for number in (1, 2, 1, 2, 2):
        shell.run(
            {"checkpoint": True, "writer": writer, "imports": {"k": 0, "n": [1, "int"]}},
            shell.write("a.csv", f"k;{number}"),
        )
        assert sqlite3.connect("out.db").execute("select n from t").fetchall() == [(number,)]


def test_an_input_that_was_rejected_whole_is_tried_again(shell):
    config = {**CONFIG, "rejects": "bad.jsonl"}
    shell.write("a.csv", b"n;x\n1;\xe9\n")
    assert [shell.run(config, "a.csv", "-o", "out.jsonl").status for _ in range(2)] == [3, 3]
    config["reader"] = {"type": "csv", "encoding": "latin1"}
    assert [shell.run(config, "a.csv", "-o", "out.jsonl").status for _ in range(2)] == [0, 0]
    assert (numbers(shell), len(shell.lines("bad.jsonl"))) == ([1], 1)


def test_a_moved_column_is_noticed_beside_inputs_that_are_done(shell):
    config = {"checkpoint": True, "reader": {"type": "csv", "header": True}, "imports": {"n": 0}}
    shell.write("in/1.csv", "n;x\n1;2\n")
    assert shell.run(config, "in", "-o", "out.jsonl").status == 0
    shell.write("in/2.csv", "x;n\n2;1\n")
    assert "use header names" in shell.run(config, "in", "-o", "out.jsonl").err


def test_a_good_start_does_not_carry_a_broken_end_past_expect(shell):
    config = {**CONFIG, "expect": {"filled": {"n": 0.9}}}
    (
        shell.write("1.csv", "n;x\n" + "1;some text\n" * 100_000),
        shell.write("2.csv", "n;x\n" + f";{'x' * 400}\n" * 3000),
    )
    assert "first missing in 2.csv" in shell.run(config, "1.csv", "2.csv", "-o", "out.jsonl").err
    assert numbers(shell) == [1] * 100_000


def test_the_ledger_goes_with_its_output(shell):
    shell.write("a.csv", "n\n1\n"), shell.write("b.csv", "n\n2\n")
    shell.run(CONFIG, "a.csv", "-o", "out.jsonl")
    os.remove("out.jsonl")
    shell.run(CONFIG, "a.csv", "-o", "out.jsonl")
    assert numbers(shell) == [1]
    shell.run(
        {"writer": {"type": "jsonl", "mode": "replace"}, "imports": {"n": "n"}}, "b.csv", "-o", "out.jsonl"
    )
    shell.run(CONFIG, "a.csv", "-o", "out.jsonl")
    assert numbers(shell) == [2, 1]
    shell.write("out.jsonl", "")
    assert "has lost records" in shell.run(CONFIG, "a.csv", "-o", "out.jsonl").err


def test_a_ledger_of_format_1_opens_and_a_later_one_is_refused(shell):
    digest = "6ff2d84956e507dade83da732a88aa6fa02712d03af8c515633f674de9fd42bd"
    version = {"name": "a.csv", "size": 4, "line": 2, "serial": 1, "fault": None}
    entry = {f"input:{digest}:/moved/away/a.csv": json.dumps(version)}
    journal = json.dumps({"entries": entry, "size": 8}) + '\n"done"\n'
    shell.write("a.csv", "n\n1\n"), shell.write("out.jsonl", '{"n":1}\n')
    shell.write(".out.jsonl.checkpoint", '{"format": 1}\n' + journal)
    assert "1 input done before" in shell.run(CONFIG, "a.csv", "-o", "out.jsonl").err
    shell.write(".out.jsonl.checkpoint", '{"format": 2}\n' + journal)
    assert "later version" in shell.run(CONFIG, "a.csv", "-o", "out.jsonl").err


def test_checkpoint_with_replace_is_a_config_error(shell):
    config = {**CONFIG, "writer": {"type": "json", "file": "out.json", "mode": "replace"}}
    assert shell.run(config, "a.csv").status == 2


def test_two_runs_at_once_add_each_input_once(shell):
    for number in range(40):
        shell.write(f"in/{number:02}.csv", f"n\n{number}\n")
    shell.write("c.json", CONFIG)
    runs = [shell.start("c.json", "in", "-o", "out.json") for _ in range(3)]
    assert [run.wait(60) for run in runs] == [0, 0, 0]
    assert numbers(shell, "out.json") == list(range(40))
