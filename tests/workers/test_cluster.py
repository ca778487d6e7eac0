import os
import time

PLUGIN = """
import os, scrapeflow
from helpers import MARK

@scrapeflow.map_filter
def where(text: str) -> str:
    if text == "once" and not os.path.exists(MARK):
        open(MARK, "w").close()
        os.kill(os.getpid(), 9)
    return os.getcwd()

class Page(scrapeflow.Result):
    p: str
    n: int
    cwd: str
"""
CONFIG = {
    "plugins": ["plugin.py"],
    "result": "plugin.py:Page",
    "rejects": "r.jsonl",
    "imports": {"p": ["p", "one"], "n": ["b", "one"], "cwd": ["p", "one", "where"]},
}


def test_a_run_survives_a_workers_death_and_equals_a_local_one(shell, cluster, bucket):
    (
        shell.write("job/plugin.py", PLUGIN),
        shell.write("job/helpers.py", f"MARK = {str(shell.folder / 'died')!r}"),
    )
    shell.write("job/c.json", CONFIG)
    for number in range(30):
        shell.write(
            f"in/{number:02}.html", f"<p>{'once' if number == 17 else 'x'}</p><b>{number or 'bad'}</b>"
        )
    remote = bucket("page.html", b"<p>far</p><b>99</b>")
    there = shell.process("job/c.json", "in", remote, "--cluster", cluster)
    here = shell.process("job/c.json", "in", remote)
    assert os.path.exists("died")
    assert (there.status, here.status) == (3, 3), there.err
    assert [r["n"] for r in there.data] == [r["n"] for r in here.data] == [*range(1, 30), 99]
    assert str(shell.folder) not in {record["cwd"] for record in there.data}
    first, second = shell.lines("r.jsonl")
    assert first == second


def test_a_bad_record_fails_a_cluster_run_and_nothing_is_stored(shell, cluster):
    shell.write("c.json", {"n": ["n", "int"]}), shell.write("big.csv", "n\n" + "1234567\n" * 150_000 + "x\n")
    outcome = shell.process("c.json", "big.csv", "-o", "out.db", "--cluster", cluster)
    assert outcome.status == 1
    assert "big.csv, line 150002" in outcome.err
    assert not os.path.exists("out.db")


def test_each_block_of_pages_reaches_its_outputs(shell, cluster):
    pages = {name: {"url": f"/{name}.csv", "imports": {name: ["n", "int"]}} for name in "ab"}
    shell.write("c.json", {"pages": pages}), shell.write("a.csv", "n\n1\n"), shell.write("b.csv", "n\n2\n")
    outputs = ["-o", "{page}.jsonl", "-o", "out.db"]
    assert shell.process("c.json", "a.csv", "b.csv", *outputs, "--cluster", cluster).status == 0
    assert (shell.lines("a.jsonl"), shell.lines("b.jsonl")) == ([{"a": 1}], [{"b": 2}])


STALLING = """
import os, time, scrapeflow
from helpers import VERSION

@scrapeflow.map_filter
def version(mark: str) -> int:
    open(mark, "w").close()
    time.sleep(0.3)
    return VERSION
"""


def test_a_killed_run_leaves_nothing_that_the_next_could_take_for_its_own(shell, cluster):
    mark = shell.folder / "started"
    shell.write("plugin.py", STALLING), shell.write("helpers.py", "VERSION = 1")
    shell.write("c.json", {"plugins": ["plugin.py"], "imports": {"v": ["p", "one", "version"]}})
    pages = [shell.write(f"in/{number}.html", f"<p>{mark}") for number in range(20)]
    killed = shell.start("c.json", "in", "--cluster", cluster)
    while not mark.exists() and killed.poll() is None:
        time.sleep(0.02)
    killed.kill(), killed.communicate()
    shell.write("helpers.py", "VERSION = 222")
    assert shell.process("c.json", *pages[:3], "--cluster", cluster).data == [{"v": 222}] * 3


def test_a_package_that_the_workers_lack_is_named(shell, cluster, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(shell.folder / "lib"))
    shell.write("lib/only_here.py", ""), shell.write("job/plugin.py", "import only_here")
    shell.write("job/c.json", {"plugins": ["plugin.py"], "imports": {"p": ["p", "one"]}})
    outcome = shell.process("job/c.json", shell.write("a.html", "<p>a"), "--cluster", cluster)
    assert (outcome.status, "No module named 'only_here'" in outcome.err) == (1, True)


def test_a_lookup_file_is_sent_to_the_workers(shell, cluster):
    rate = ["code", {"lookup_file": {"file": "../fx.csv", "key": "code", "value": "rate"}}, "decimal"]
    shell.write("job/c.json", {"omit": ["rate"], "imports": {"rate": rate, "twice": "calc:rate * 2"}})
    shell.write("fx.csv", "code,rate\nUSD,0.92\n"), shell.write("in.csv", "code\nUSD\n")
    assert shell.process("job/c.json", "in.csv", "--cluster", cluster).data == [{"twice": 1.84}]


def test_the_files_of_a_base_and_the_params_reach_the_workers(shell, cluster):
    rate = ["code", {"lookup_file": {"file": "${table}", "key": "code", "value": "rate"}}, "f.py:mark"]
    shell.write("shared/base.json", {"params": {"table": None}, "imports": {"rate": rate, "of": "$table"}})
    shell.write("shared/f.py", "def mark(text): return text + '!'")
    shell.write("shared/fx.csv", "code,rate\nUSD,0.92\n"), shell.write("in.csv", "code\nUSD\n")
    config = shell.write("job/c.json", {"extends": "../shared/base.json"})
    outcome = shell.process(config, "in.csv", "--cluster", cluster, "--set", "table=fx.csv")
    assert outcome.data == [{"rate": "0.92!", "of": "fx.csv"}]
