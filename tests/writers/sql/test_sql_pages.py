"""The tables of `pages`, and a file beside them, commit as one on every database."""

import os

import pytest


def config(db, names=("a", "b"), **top):
    pages = {name: {"url": f"/{name}", "key": ["n"], "imports": {"n": ["n", "int"]}} for name in names}
    writers = [{"type": "jsonl", "file": "{page}.jsonl"}, {"type": "sql", "url": db.url}]
    return {"writer": writers, "pages": pages, **top}


@pytest.fixture(autouse=True)
def inputs(shell):
    shell.write("a.csv", "n\n1\n"), shell.write("b.csv", "n\n2\n")


def test_a_dry_run_and_a_failed_run_leave_nothing(shell, db):
    assert shell.run(config(db), "a.csv", "b.csv", "--dry-run").status == 0
    assert shell.run(config(db), "a.csv", "b.csv", shell.write("b2.csv", "n\n2\n")).status == 1
    assert db.tables() == [] and not os.path.exists("a.jsonl")


def test_a_key_that_a_table_has_already_goes_to_no_file(shell, db):
    shell.run(config(db), "a.csv", "b.csv")
    shell.write("b.csv", "n\n3\n2\n4\n")
    assert shell.run(config(db, rejects="bad.jsonl"), "a.csv", "b.csv").status == 3
    assert (db.rows("a"), db.rows("b")) == ([(1,)], [(2,), (3,), (4,)])
    assert [[line["n"] for line in shell.lines(f"{name}.jsonl")] for name in "ab"] == [[1], [2, 3, 4]]


def test_checkpoints_hold_for_all_tables_and_files(shell, db):
    for inputs in (["b.csv"], ["a.csv", "b.csv"], ["a.csv", "b.csv"]):
        assert shell.run(config(db, checkpoint=True), *inputs).status == 0
    # Their order decides which block reads a document.
    assert "pick other records" in shell.run(config(db, "ba", checkpoint=True), "a.csv").err
    assert (db.rows("a"), db.rows("b")) == ([(1,)], [(2,)])
    assert [shell.lines(f"{name}.jsonl") for name in "ab"] == [[{"n": 1}], [{"n": 2}]]


@pytest.mark.parametrize("dropped", ["a", "b"])
def test_a_table_that_was_dropped_since_its_checkpoints_is_noticed(shell, db, dropped):
    job = config(db, checkpoint=True, writer={"type": "sql", "url": db.url})
    shell.run(job, "a.csv", "b.csv")
    db.sql(f"DROP TABLE {dropped}")
    outcome = shell.run(job, "a.csv", "b.csv")
    assert outcome.status == 1 and f'the table "{dropped}" is new' in outcome.err
    db.sql(*(f"DROP TABLE IF EXISTS {name}" for name in "ab"))
    assert shell.run(job, "a.csv", "b.csv").status == 0
    assert (db.rows("a"), db.rows("b")) == ([(1,)], [(2,)])
