"""release_0_1 is a job as that release left it: two inputs done, with one record rejected."""

import shutil
from pathlib import Path

import pytest

RUN = ("config.json", "in", "-o", "out.jsonl")


@pytest.fixture(autouse=True)
def released(shell):
    shutil.copytree(Path(__file__).with_name("release_0_1"), shell.folder, dirs_exist_ok=True)


def numbers(shell):
    return [record["n"] for record in shell.lines("out.jsonl")]


def test_a_run_continues_it(shell):
    shell.write("in/c.csv", "n;p\n4;8\n")
    assert "2 inputs done before" in shell.command(*RUN).err
    assert "3 inputs done before" in shell.command(*RUN).err
    assert (numbers(shell), len(shell.lines("bad.jsonl"))) == ([1, 3, 4], 1)


def test_its_inputs_may_grow_but_not_be_edited(shell):
    shell.write("in/b.csv", "n;p\n3;7\n4;8\n"), shell.write("in/a.csv", "n;p\n1;5\n2;6\n")
    assert shell.command(*RUN).status == 3
    assert (numbers(shell), shell.lines("bad.jsonl")[-1]["code"]) == ([1, 3, 4], "stored_before")


def test_a_second_config_is_told_that_the_ledger_does_not_know_whose_the_records_are(shell):
    shell.command(*RUN)
    other = shell.write("other.json", {"checkpoint": True, "imports": {"n": ["p", "decimal"]}})
    outcome = shell.command(other, *RUN[1:])
    assert (outcome.status, "which config" in outcome.err, numbers(shell)) == (1, True, [1, 3])


def test_rejects_that_a_killed_run_left_in_it_reach_their_file(shell):
    rejects = shell.read("bad.jsonl")
    shell.write(".out.jsonl.checkpoint", "".join(shell.read(".out.jsonl.checkpoint").splitlines(True)[:3]))
    shell.write("bad.jsonl", "")
    assert [shell.command(*RUN).status for _ in range(2)] == [0, 0]
    assert shell.read("bad.jsonl") == rejects
