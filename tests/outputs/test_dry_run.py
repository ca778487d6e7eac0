"""A dry run does all that a real one does, and leaves nothing behind."""

import json
from datetime import UTC, datetime

import pytest

import scrapeflow

CONFIG = {
    "rejects": "bad.jsonl",
    "writer": {"type": "sql", "table": "offer", "key": ["sku"], "mode": "upsert"},
    "imports": {"sku": "sku", "price": ["price", "int"]},
}
NIGHTS = ["sku,price\na,1\nb,20\nx,?\n", "sku,price\na,1\nb,21\nc,3\ny,?\n"]


def tree(shell):
    paths = (path for path in shell.folder.rglob("*") if path.name != "report.json")
    return {path: path.is_file() and path.read_bytes() for path in paths}


def report(shell):
    return json.loads(shell.read("report.json")) | {"seconds": 0}


@pytest.mark.parametrize("checkpoint", [False, True])
def test_it_reports_what_the_real_run_then_does(shell, checkpoint):
    shell.write("c.json", CONFIG | {"checkpoint": checkpoint})
    outputs = ["-o", "x.db", "-o", "x.csv", *["-o", "x.xlsx"] * (not checkpoint)]
    for number, night in enumerate(NIGHTS):
        command = ["c.json", shell.write(f"{number}.csv", night), *outputs]
        command += ["--changes", "log.jsonl", "--report", "report.json"]
        before = tree(shell)
        dry = shell.command(*command, "--dry-run")
        assert tree(shell) == before
        dry_report = report(shell)
        assert (shell.command(*command).status, report(shell)) == (dry.status, dry_report)
    assert dry.status == 3 and "1 inserted, 1 updated, 1 unchanged, 0 removed" in dry.err
    assert 'updated offer {"sku":"b"}: {"price":20} -> {"price":21}' in dry.err


def test_it_prints_no_records_and_calls_no_writer_that_may_not_know_of_it(shell):
    sent = []

    class SendingWriter(scrapeflow.Writer):
        def write(self, records):
            sent.extend(records)

    shell.write("a.csv", NIGHTS[0])
    outcome = shell.run({"sku": "sku"}, "a.csv", "--dry-run")
    assert (outcome.status, outcome.out) == (0, "") and "3 read" in outcome.err
    result = scrapeflow.run({"writer": SendingWriter, "imports": {"sku": "sku"}}, "a.csv", dry_run=True)
    assert (result.written, sent) == (3, []) and "SendingWriter can't do a dry run" in result.warnings[0]


def test_changes_are_appended_with_the_time_of_their_run(shell):
    for day, night in enumerate(NIGHTS, 1):
        now = datetime(2025, 7, day, tzinfo=UTC)
        result = scrapeflow.run(
            CONFIG, shell.write("a.csv", night), output="x.db", changes="log.jsonl", now=now
        )
    assert (result.inserted, result.updated, result.unchanged, result.removed) == (1, 1, 1, 0)
    lines = shell.lines("log.jsonl")
    assert sorted((line["at"][:10], line["change"], line["key"]["sku"]) for line in lines) == [
        ("2025-07-01", "inserted", "a"),
        ("2025-07-01", "inserted", "b"),
        ("2025-07-02", "inserted", "c"),
        ("2025-07-02", "updated", "b"),
    ]
    [update] = [line for line in lines if line["change"] == "updated"]
    assert (update["table"], update["old"], update["new"]) == ("offer", {"price": 20}, {"price": 21})


def test_a_failed_run_logs_and_counts_no_change(shell):
    config = CONFIG | {"changes": "log.jsonl", "expect": {"min_records": 9}}
    assert (
        shell.run(config, shell.write("a.csv", NIGHTS[0]), "-o", "x.db", "--report", "report.json").status
        == 1
    )
    assert report(shell)["inserted"] == 0 and not (shell.folder / "log.jsonl").exists()


def test_uses_without_a_writer_leave_the_changes_file_alone(shell):
    config = {"changes": "log.jsonl", "imports": {"sku": "sku"}}
    assert len(list(scrapeflow.records(config, shell.write("a.csv", NIGHTS[0])))) == 3
    assert shell.command("preview", shell.write("c.json", config), "a.csv").status == 0
    assert not (shell.folder / "log.jsonl").exists()
