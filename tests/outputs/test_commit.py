"""The output and the rejects commit together, and the exit status says whether they did."""

import json
import os
import signal
import sqlite3

import pytest

CONFIG = {"rejects": "bad.jsonl", "plugins": ["p.py"], "imports": {"n": ["n", "int"]}}
SIGNAL_AT_RENAME = """
import os
replace = os.replace

def replace_and_signal(source, target):
    replace(source, target)
    if target.endswith({name!r}):
        os.kill(os.getpid(), {number})

os.replace = replace_and_signal
"""
WRITER = """
import scrapeflow

@scrapeflow.register
class FrailWriter(scrapeflow.Writer):
    def write(self, records):
        pass

    def {method}(self, *_):
        raise BrokenPipeError(32, "Broken pipe")
"""


@pytest.fixture(autouse=True)
def job(shell):
    shell.write("a.csv", "n\n1\nx\n"), shell.write("c.json", CONFIG), shell.write("p.py", "")


def stored(shell, output):
    if output.endswith(".db"):
        return [n for (n,) in sqlite3.connect(output).execute("select n from c")]
    return [record["n"] for record in shell.lines(output)]


@pytest.mark.parametrize("checkpoint", [False, True])
@pytest.mark.parametrize("output", ["out.jsonl", "out.db"])
def test_the_next_run_takes_back_the_rejects_of_a_killed_commit(shell, output, checkpoint):
    shell.write("c.json", CONFIG | {"checkpoint": checkpoint})
    shell.command("c.json", shell.write("old.csv", "n\n0\nold\n"), "-o", output)
    shell.write("p.py", SIGNAL_AT_RENAME.format(name="bad.jsonl", number=9))
    assert shell.process("c.json", "a.csv", "-o", output).status == -9
    shell.write("p.py", "")
    assert shell.process("c.json", "a.csv", "-o", output).status == 3
    assert stored(shell, output) == [0, 1]
    assert [reject["value"] for reject in shell.lines("bad.jsonl")] == ["old", "x"]


@pytest.mark.parametrize("next_output", ["out.jsonl", "other.jsonl"])
def test_the_rejects_of_a_commit_that_took_place_stay(shell, next_output):
    shell.write("p.py", SIGNAL_AT_RENAME.format(name="out.jsonl", number=9))
    assert shell.process("c.json", "a.csv", "-o", "out.jsonl").status == -9
    shell.write("p.py", "")
    assert shell.process("c.json", shell.write("b.csv", "n\n2\n"), "-o", next_output).status == 0
    assert [reject["value"] for reject in shell.lines("bad.jsonl")] == ["x"]
    assert not os.path.exists(".bad.jsonl.undo")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("name", ["bad.jsonl", "out.jsonl"])
def test_a_signal_during_the_commit_does_not_change_the_status(shell, name, number):
    shell.write("p.py", SIGNAL_AT_RENAME.format(name=name, number=int(number)))
    assert shell.process("c.json", "a.csv", "-o", "out.jsonl", "--report", "r.json").status == 3
    assert (stored(shell, "out.jsonl"), len(shell.lines("bad.jsonl"))) == ([1], 1)
    assert json.loads(shell.read("r.json"))["written"] == 1


@pytest.mark.parametrize(("method", "status"), [("write", 1), ("commit", 1), ("close", 3)])
def test_a_writers_broken_connection_fails_the_run_until_it_has_committed(shell, method, status):
    shell.write("p.py", WRITER.format(method=method)), shell.write("c.json", CONFIG | {"writer": "frail"})
    outcome = shell.process("c.json", "a.csv")
    assert (outcome.status, os.path.exists("bad.jsonl")) == (status, status == 3)
    assert "Broken pipe" in outcome.err


@pytest.mark.parametrize(("stream", "output"), [("stderr", "out.jsonl"), ("stdout", "-")])
def test_a_closed_pipe_does_not_hide_the_rejects(shell, stream, output):
    reading, writing = os.pipe()
    os.close(reading)
    process = shell.start("c.json", "a.csv", "-o", output, **{stream: writing})
    os.close(writing)
    process.communicate(timeout=60)
    assert (process.returncode, len(shell.lines("bad.jsonl"))) == (3, 1)


MEDDLER = """
import ctypes, os, scrapeflow

@scrapeflow.map_filter
def meddle(text: str) -> str:
    if text == "1":
        {}
    return text
"""


def meddled(shell, statement, *arguments):
    shell.write("p.py", MEDDLER.format(statement))
    shell.write("c.json", CONFIG | {"imports": {"n": ["n", "meddle", "int"]}})
    return shell.process("c.json", "a.csv", "--jobs", 1, *arguments)


@pytest.mark.parametrize("name", ["out.jsonl", "bad.jsonl"])
def test_what_another_program_adds_meanwhile_is_not_lost(shell, name):
    outcome = meddled(shell, f"open({name!r}, 'a').write('{{}}')", "-o", "out.jsonl")
    assert (outcome.status, shell.read(name), "another program" in outcome.err) == (1, "{}", True)
    assert [file for file in os.listdir() if file.endswith(".jsonl")] == [name]


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("os.truncate('a.csv', 2_500_005)", 1),
        ("open('a.csv', 'w').write('n\\n' + '3333333\\n' * 500_000)", 1),
        ("open('a.csv', 'a').write('4\\n')", 0),
    ],
)
def test_an_input_may_grow_while_it_is_read_but_not_be_cut_or_rewritten(shell, statement, status):
    shell.write("a.csv", "n\n1\n" + "22222222222222222\n" * 200_000)
    outcome = meddled(shell, statement, "-o", "out.jsonl")
    assert (outcome.status, os.path.exists("out.jsonl")) == (status, not status)
    assert ("while it was read" in outcome.err) == bool(status)


def test_a_native_crash_without_workers_names_its_input(shell):
    outcome = meddled(shell, "ctypes.string_at(0)", "-o", "out.jsonl")
    assert (outcome.status, os.path.exists("out.jsonl")) == (-signal.SIGSEGV, False)
    assert "while reading a.csv" in outcome.err
