import csv
import io
import os
import random
import subprocess
import sys

import pytest

PID = "import os, scrapeflow\n@scrapeflow.map_filter\ndef pid(text) -> int:\n    return os.getpid()\n"


def test_one_big_csv_gives_the_same_output_for_any_number_of_jobs(shell):
    chance = random.Random(4)
    notes = ["plain", 'two\nlines; "quoted"', "", "ends\r\n", "x" * 300]
    rows = [[str(number), chance.choice(notes)] for number in range(25_000)]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([["id", "note"], *rows])
    shell.write("big.csv", text.getvalue() + '25000;5" nail\nbad;row\n25002;"open\n25003;last\n')
    config = {"imports": {"id": ["id", "int"], "note": "note", "index": "$index", "line": "$line"}}
    for jobs in (1, 2, 3):
        outcome = shell.run(
            {**config, "rejects": f"r{jobs}.jsonl"}, "big.csv", "-o", f"{jobs}.jsonl", "--jobs", jobs
        )
        assert outcome.status == 3
    assert shell.read("1.jsonl") == shell.read("2.jsonl") == shell.read("3.jsonl")
    assert shell.read("r1.jsonl") == shell.read("r2.jsonl") == shell.read("r3.jsonl")
    records = shell.lines("2.jsonl")
    assert [[str(r["id"]), r["note"]] for r in records] == [*rows, ["25000", '5" nail'], ["25003", "last"]]
    assert all(record["index"] == record["id"] for record in records)
    assert records[-1]["line"] == shell.read("big.csv").count("\n")
    assert [reject["raw"] for reject in shell.lines("r2.jsonl")] == ["bad;row", '25002;"open']


def test_the_first_bad_record_is_the_one_reported(shell):
    for number in range(60):
        shell.write(f"in/{number:02}.html", f"<p>{'x' if number in (41, 55) else number}")
    for jobs in (1, 2):
        assert shell.run({"n": ["p", "one", "int"]}, "in", "--jobs", jobs).err.startswith("error: in/41.html")


def test_a_big_file_that_breaks_off_is_rejected_whole(shell):
    shell.write("big.csv", b"n;x\n" + b"1;some text\n" * 100_000 + b"2;caf\xe9\n")
    outcome = shell.run({"rejects": "r.jsonl", "imports": {"n": "n"}}, "big.csv")
    assert outcome.data == []
    assert [(reject["code"], reject["line"]) for reject in shell.lines("r.jsonl")] == [("encoding", 100_002)]


@pytest.mark.parametrize(
    ("inputs", "has_workers"),
    [(["in/0.html", "-o", "-"], False), (["in"], True), (["in", "--jobs", 1], False)],
)
def test_a_users_filter_runs_in_workers_and_one_small_file_has_none(shell, inputs, has_workers):
    shell.write("p.py", PID)
    for number in range(3):
        shell.write(f"in/{number}.html", "<p>x")
    outcome = shell.run({"plugins": ["p.py"], "imports": {"pid": ["p", "one", "pid"]}}, *inputs)
    assert any(record["pid"] != os.getpid() for record in outcome.data) == has_workers


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_a_plugin_prints_stays_out_of_the_records(shell, jobs):
    shell.write("p.py", "import scrapeflow\n@scrapeflow.map_filter\ndef loud(t): print('seen', t); return t")
    shell.write("c.json", {"plugins": ["p.py"], "imports": {"p": ["p", "one", "loud"]}})
    outcome = shell.process("c.json", shell.write("a.html", "<p>x"), "--jobs", jobs)
    assert (outcome.data, outcome.err.split("\n")[0]) == ({"p": "x"}, "seen x")


FRAGILE = """
import ctypes, os, re, scrapeflow

@scrapeflow.map_filter
def fragile(text: str) -> str:
    if text == "exit":
        os._exit(7)
    if text == "segfault":
        ctypes.string_at(0)
    if text == "runaway":
        re.match("(a+)+$", "a" * 60 + "b")
    if text == "once" and not os.path.exists("died"):
        open("died", "w").close()
        os.kill(os.getpid(), 9)
    return text
"""


@pytest.mark.parametrize(
    ("text", "jobs", "codes"),
    [
        ("exit", 2, ["crash"]),
        ("segfault", 2, ["crash"]),
        ("runaway", 2, ["timeout"]),
        ("runaway", 1, ["timeout"]),
        ("once", 2, []),
    ],
)
def test_a_document_that_takes_its_worker_down_is_one_bad_input(shell, text, jobs, codes):
    texts = [text if number == 21 else str(number) for number in range(40)]
    for number, content in enumerate(texts):
        shell.write(f"in/{number:02}.html", f"<p>{content}")
    config = {"plugins": [shell.write("p.py", FRAGILE)], "rejects": "r.jsonl", "limits": {"seconds": 1}}
    shell.write("c.json", {**config, "imports": {"p": ["p", "one", "fragile"]}})
    outcome = shell.process("c.json", "in", "--jobs", jobs)
    assert [record["p"] for record in outcome.data] == [t for t in texts if t != text or not codes]
    assert [(r["source"], r["code"]) for r in shell.lines("r.jsonl")] == [
        ("in/21.html", code) for code in codes
    ]


def test_a_crash_in_a_small_job_names_its_input(shell):
    config = {"plugins": [shell.write("p.py", FRAGILE)], "imports": {"p": ["p", "one", "fragile"]}}
    inputs = [shell.write("a.html", "<p>segfault"), shell.write("b.html", "<p>fine")]
    failed = shell.process(shell.write("c.json", config), *inputs)
    assert (failed.status, "a.html: reading it crashed" in failed.err) == (1, True)
    assert shell.process(shell.write("c.json", {**config, "rejects": "r"}), *inputs).data == [{"p": "fine"}]


@pytest.mark.parametrize(
    ("guard", "step"), [("if True", "'int'"), ("if __name__ == '__main__'", "lambda text: int(text)")]
)
@pytest.mark.parametrize("jobs", [None, 2])
def test_a_job_that_spawned_workers_cannot_take(shell, guard, step, jobs):
    shell.write("a.csv", "n\n" + "1234567\n" * 300_000)
    script = f"""
import multiprocessing, scrapeflow
multiprocessing.set_start_method("spawn", force=True)
{guard}:
    print(scrapeflow.run({{"n": ["n", {step}]}}, "a.csv", output="out.jsonl", jobs={jobs}).written)
"""
    done = subprocess.run(
        [sys.executable, shell.write("s.py", script)], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, "or pass jobs=1" in done.stderr) == (("", True) if jobs else ("300000\n", False))
