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
