import json
import os

import pytest

CONFIG = {"writer": {"type": "csv", "mode": "replace"}, "imports": {"n": "n"}}


def files(shell):
    return {path: path.read_bytes() for path in shell.folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "c.json soft.csv -o in/a.csv",
        "c.json in/a.csv -o soft.csv",
        "c.json in/a.csv -o hard.csv",
        "c.json in -o in/a.csv",
        "c.json in/*.csv -o in/b.csv",
        "c.json in -o new.csv --report in/b.csv",
        "c.json in -o new.csv --report ./in/../new.csv",
        "c.json in -o new.csv --report c.json",
        "c.json in -o sqlite:///new.db --report new.db",
        "r.json in -o new.csv --report bad.jsonl",
        "r.json in -o bad.jsonl",
        "preview c.json in --html hard.csv",
    ],
)
def test_no_file_has_two_uses(shell, command):
    shell.write("in/a.csv", "n\n1\n"), shell.write("in/b.csv", "n\n2\n")
    shell.write("c.json", CONFIG), shell.write("r.json", CONFIG | {"rejects": "bad.jsonl"})
    os.symlink("in/a.csv", "soft.csv"), os.link("in/a.csv", "hard.csv")
    before = files(shell)
    outcome = shell.command(*command.split())
    assert (outcome.status, " is both " in outcome.err, files(shell)) == (2, True, before)


@pytest.mark.parametrize(
    ("stream", "mode", "arguments"), [("stdin", "r", "- -o a.csv"), ("stdout", "a", "a.csv")]
)
def test_a_redirection_counts_too(shell, stream, mode, arguments):
    with open(shell.write("a.csv", "n\n1\n"), mode) as file:
        process = shell.start(shell.write("c.json", CONFIG), *arguments.split(), **{stream: file})
        process.communicate(timeout=60)
    assert (process.returncode, shell.read("a.csv")) == (2, "n\n1\n")


def test_an_output_of_another_kind_may_lie_among_the_inputs(shell):
    shell.write("a.html", "<n>1</n>")
    assert [shell.run(CONFIG, ".", "-o", "out.csv", "--report", "r.json").status for _ in range(2)] == [0, 0]


def test_the_report_of_a_faulty_config_overwrites_only_a_report(shell):
    shell.run(CONFIG, shell.write("a.csv", "n\n1\n"), "-o", "out.csv", "--report", "r.json")
    for report in ("out.csv", "r.json"):
        assert shell.run({"n": ["n", "nope"]}, "a.csv", "-o", "out.csv", "--report", report).status == 2
    assert (shell.read("out.csv"), json.loads(shell.read("r.json"))["status"]) == ("n\n1\n", "failed")


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_an_input_is_known_through_a_folder_that_is_missing(shell, option):
    file = shell.write("in.csv", "a;b\n1;2\n")
    outcome = shell.run({"x": "a"}, file, option, "missing/../in.csv")
    assert outcome.status == 2
    assert "both read and written" in outcome.err
