import json
import os
import pty
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scrapeflow

STOCK = {"imports": {"sku": "sku", "qty": ["qty", "int"]}}
SLOW = """
import pathlib, time, scrapeflow

@scrapeflow.map_filter
def slow(text: str, seconds: float = 0.02) -> str:
    pathlib.Path("started").touch()
    time.sleep(seconds)
    return text
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_message_names_input_line_field_filter_value_and_fix(shell):
    outcome = shell.run(STOCK, shell.write("stock.csv", "sku;qty\na;1\nb;1.000\n"))
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith("error: stock.csv, line 3, field qty, filter int, value '1.000': ")
    assert '"decimal"' in outcome.err


def test_rejects_let_the_run_go_on(shell):
    shell.write("stock.csv", "sku;qty\na;1\nb;many\nc;3;x\nd;4\n")
    outcome = shell.run({**STOCK, "rejects": "bad.jsonl"}, "stock.csv", "gone.csv", "--report", "report.json")
    assert outcome.status == 3
    assert outcome.data == [{"sku": "a", "qty": 1}, {"sku": "d", "qty": 4}]
    assert "5 read, 2 written, 0 skipped, 3 rejected" in outcome.err
    assert [
        [r[k] for k in ("code", "source", "line", "field", "value", "raw")] for r in shell.lines("bad.jsonl")
    ] == [
        ["bad_number", "stock.csv", 3, "qty", "many", "b;many"],
        ["ragged_row", "stock.csv", 4, None, None, "c;3;x"],
        ["unreadable", "gone.csv", None, None, None, None],
    ]
    report = json.loads(shell.read("report.json"))
    assert (report["status"], report["read"], report["written"], report["rejected"]) == ("done", 5, 2, 3)


@pytest.mark.parametrize(("most", "status"), [(0, 1), (1, 3), ("24%", 1), ("25%", 3)])
def test_max_rejects(shell, most, status):
    shell.write("stock.csv", "sku;qty\na;x\nb;2\nc;3\nd;4\n")
    outcome = shell.run({**STOCK, "rejects": "bad.jsonl", "max_rejects": most}, "stock.csv", "-o", "out.json")
    assert outcome.status == status
    assert "line 2" in outcome.err
    assert os.path.exists("out.json") == os.path.exists("bad.jsonl") == (status == 3)


def test_the_report_of_a_failed_run_says_that_nothing_was_written(shell):
    shell.write("a.csv", "sku;qty\na;1\n"), shell.write("b.csv", "sku;qty\nb;x\n")
    assert shell.run(STOCK, "a.csv", "b.csv", "-o", "out.json", "--report", "report.json").status == 1
    report = json.loads(shell.read("report.json"))
    assert [report[key] for key in ("status", "written", "discarded", "rejected")] == ["failed", 0, 1, 1]
    assert "b.csv, line 2" in report["error"]


def test_each_matching_nothing_fails_the_run_unless_allowed(shell):
    config = {"each": "css:.card", "imports": {"n": [".", "one"], "gone": ["css:.old", "max_one"]}}
    shell.write("none.html", "<p>x"), shell.write("some.html", "<p class=card>x")
    assert shell.run(config, "none.html", "-o", "out.json").status == 1
    assert not os.path.exists("out.json")
    assert shell.run({**config, "expect": {"min_records": 0}}, "none.html").data == []
    outcome = shell.run(config, "none.html", "some.html")
    assert outcome.status == 0
    assert "1 document without a match" in outcome.err
    assert '"gone" matched nothing' in outcome.err
    assert shell.run(config, "some.html", "-q").err == 'warning: "gone" matched nothing in the whole run\n'


@pytest.mark.parametrize("text", [None, "renamed;qty\na;1\n", "sku;qty\na;many\n"])
def test_a_run_with_nothing_but_rejects_replaces_nothing(shell, text):
    if text:
        shell.write("stock.csv", text)
    writer = {"type": "json", "file": shell.write("out.json", "[1]"), "mode": "replace"}
    outcome = shell.run({**STOCK, "rejects": "bad.jsonl", "writer": writer}, "stock.csv")
    assert (outcome.status, shell.read("out.json")) == (1, "[1]")
    assert "stock.csv" in outcome.err


def test_limit_lowers_the_expected_number_of_records(shell):
    shell.write("stock.csv", "sku;qty\n" + "a;1\n" * 5)
    assert len(shell.run({**STOCK, "expect": {"min_records": 5}}, "stock.csv", "--limit", 2).data) == 2


def test_limit_stops_reading(shell):
    shell.write("stock.csv", "sku;qty\n;1\na;1\nb;2\nc;bad\n;5\n")
    outcome = shell.run({**STOCK, "where": ["sku"]}, "stock.csv", "gone.csv", "--limit", 2)
    assert [record["sku"] for record in outcome.data] == ["a", "b"]
    assert "3 read, 2 written, 1 skipped, 0 rejected" in outcome.err


def test_python_gets_errors_as_exceptions(shell):
    shell.write("stock.csv", "sku;qty\na;x\n")
    with pytest.raises(scrapeflow.BadRecordError) as raised:
        list(scrapeflow.records(STOCK, ["stock.csv"]))
    assert (raised.value.reject.line, raised.value.reject.value) == (2, "x")
    with pytest.raises(scrapeflow.ConfigError, match=r"imports\.a"):
        scrapeflow.records({"a": ["sku", "nope"]}, ["stock.csv"])


def test_records_are_lazy_and_come_before_a_later_error(shell):
    shell.write("a.csv", "sku;qty\na;1\n")
    records = scrapeflow.records({**STOCK, "jsonoutfile": "out.json"}, ["a.csv", "gone.csv"])
    first = next(records)
    assert isinstance(first, scrapeflow.Result)
    assert (first.sku, first.qty) == ("a", 1)
    with pytest.raises(scrapeflow.RunError, match=r"gone\.csv"):
        next(records)
    assert not os.path.exists("out.json")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(["good", "skipped", "bad value", "ragged", "open quote", "blank"]), max_size=30)
)
def test_read_is_written_plus_skipped_plus_rejected(shell, kinds):
    rows = {
        "good": "a;1",
        "skipped": ";1",
        "bad value": "a;x",
        "ragged": "a",
        "open quote": 'a;"x y',
        "blank": "",
    }
    shell.write("stock.csv", "sku;qty\n" + "\n".join(rows[kind] for kind in kinds))
    shell.write("bad.jsonl", ""), shell.write("out.jsonl", "")
    report = scrapeflow.run(
        {**STOCK, "where": ["sku"], "rejects": "bad.jsonl"}, ["stock.csv"], output="out.jsonl"
    )
    counts = Counter(kinds)
    assert report.read == len(kinds) - counts["blank"] == report.written + report.skipped + report.rejected
    assert (report.written, report.skipped) == (counts["good"], counts["skipped"])
    assert (len(shell.lines("out.jsonl")), len(shell.lines("bad.jsonl"))) == (report.written, report.rejected)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_file_and_no_worker(shell, stop):
    shell.write("slow.py", SLOW), shell.write("out.json", '[{"p": "old"}]')
    shell.write("c.json", {"plugins": ["slow.py"], "imports": {"p": ["p", "one", "slow"]}})
    for number in range(500):
        shell.write(f"in/{number}.html", "<p>new")
    process = shell.start("c.json", "in", "-o", "out.json", "--jobs", 2)
    wait_for(lambda: os.path.exists("started"))
    time.sleep(0.2)
    process.send_signal(stop)
    # The pipes close only when the workers, which share them, are gone too.
    _, err = process.communicate(timeout=30)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 1)
    assert b"Traceback" not in err
    assert shell.read("out.json") == '[{"p": "old"}]'
    assert shell.command("c.json", "in/0.html", "-o", "out.json").status == 0
    assert json.loads(shell.read("out.json")) == [{"p": "old"}, {"p": "new"}]
    assert [name for name in os.listdir() if name.startswith(".")] == []


def test_a_closed_pipe_ends_quietly(shell):
    shell.write("c.json", STOCK), shell.write("big.csv", "sku;qty\n" + "abc;1\n" * 200_000)
    process = shell.start("c.json", "big.csv")
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_traceback_shows_only_with_debug(shell):
    shell.write("p.py", "import scrapeflow\n@scrapeflow.map_filter\ndef broken(text):\n    return {}[text]\n")
    config = {"plugins": ["p.py"], "imports": {"p": ["p", "broken"]}}
    plain, debug = (shell.run(config, shell.write("a.html", "<p>x"), *flag) for flag in ([], ["--debug"]))
    assert "filter broken, value 'x': KeyError" in plain.err
    assert "Traceback" not in plain.err
    assert 'p.py", line 4' in debug.err


def test_a_long_run_shows_progress_on_a_terminal(shell):
    shell.write("slow.py", SLOW)
    shell.write("c.json", {"plugins": ["slow.py"], "imports": {"p": ["p", "one", {"slow": 0.55}]}})
    names = [shell.write(f"{number}.html", "<p>x") for number in range(3)]
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    process = shell.start("c.json", *names, "-o", "out.json", "--jobs", 1, stderr=terminal, env=environment)
    assert process.wait(60) == 0
    assert "%" in os.read(screen, 65536).decode()


def test_the_three_entry_points_are_one_program(shell):
    shell.write("c.json", STOCK), shell.write("a.csv", "sku;qty\na;1\n")
    module = subprocess.run(
        [sys.executable, "-m", "scrapeflow", "run", "c.json", "a.csv"], capture_output=True
    )
    assert module.stdout.decode() == shell.process("c.json", "a.csv").out == '[\n{"sku":"a","qty":1}\n]\n'
