import json
import sqlite3
from contextlib import closing

import pytest

CONFIG = {
    "imports": {"name": ["css:h1", "one"], "price": ["css:.price", "max_one"]},
    "expect": {"min_records": 2, "filled": {"price": 0.75}},
}


def pages(shell, folder, *price_classes):
    for number, name in enumerate(price_classes):
        shell.write(f"{folder}/{number}.html", f"<h1>{folder} {number}</h1><p class={name}>£5</p>")
    return folder


def stored(shell):
    with closing(sqlite3.connect(shell.folder / "out.db")) as database:
        return database.execute("select name, price from config").fetchall()


@pytest.mark.parametrize("target", ["out.json", "out.csv", "out.db"])
def test_a_broken_site_leaves_good_data_alone(shell, target):
    kind = {"out.db": "sql"}.get(target, target[4:])
    config = {**CONFIG, "writer": {"type": kind, "mode": "replace"}}
    read = stored if kind == "sql" else lambda shell: shell.read(target)
    assert shell.run(config, pages(shell, "good", "price", "price"), "-o", target).status == 0
    before = read(shell)
    done = shell.run(config, pages(shell, "new", "price", "cost", "price", "cost"), "-o", target)
    assert (done.status, read(shell)) == (1, before)
    assert '"price" has a value in 50.0% of records' in done.err
    assert "new/1.html, new/3.html" in done.err


def test_a_rate_at_the_floor_passes_and_too_few_records_fail(shell):
    assert shell.run(CONFIG, pages(shell, "a", "price", "price", "price", "cost")).status == 0
    done = shell.run(CONFIG, pages(shell, "b", "price"))
    assert done.status == 1
    assert "min_records" in done.err


@pytest.mark.parametrize(("second", "rate"), [("price", 1), ("cost", 0.5)])
def test_the_report_has_every_fields_rate_whether_or_not_the_run_passes(shell, second, rate):
    shell.run(CONFIG, pages(shell, "a", "price", second), "--report", "report.json")
    assert json.loads(shell.read("report.json"))["fill_rates"] == {"name": 1, "price": rate}


def test_with_checkpoints_a_batch_that_falls_short_is_not_committed(shell):
    config = {**CONFIG, "checkpoint": True}
    assert shell.run(config, pages(shell, "good", "price", "price"), "-o", "out.db").status == 0
    assert shell.run(config, "good", pages(shell, "new", "cost", "cost"), "-o", "out.db").status == 1
    assert stored(shell) == [("good 0", "£5"), ("good 1", "£5")]


def test_a_learnt_expect_passes_a_gap_and_fails_a_dead_path(shell):
    pages(shell, "seen", "price", "price", "price")
    learnt = shell.command("learn", "seen/0.html", "seen", "-e", "name=seen 0", "-e", "price=£5")
    assert shell.run(learnt.data, pages(shell, "gaps", "sold", "price", "sold")).status == 0
    done = shell.run(learnt.data, pages(shell, "dead", "cost", "cost", "cost"))
    assert done.status == 1
    assert '"price" has a value in 0.0%' in done.err


def test_one_full_listing_does_not_fail_a_sparser_one(shell):
    def listing(priced):
        return "".join(
            f"<div class=c><h2>Item {n}</h2>{f'<p>£{n}</p>' * (n < priced)}</div>" for n in range(20)
        )

    records = [{"name": f"Item {n}", "price": f"£{n}"} for n in (0, 1)]
    shell.write("e.json", [{"file": shell.write("full.html", listing(20)), "records": records}])
    config = shell.command("learn", "e.json").data
    assert shell.run(config, shell.write("sparse.html", listing(2))).status == 0
    dead = shell.run(config, shell.write("dead.html", listing(0)))
    assert (dead.status, '"price" has a value in 0.0%' in dead.err) == (1, True)


def test_a_field_that_is_usually_filled_fails_a_run_without_it_unless_that_is_short(shell):
    def listing(*areas):
        cards = (
            f"<div class=c><h2>House {n}</h2>{area and f'<p>{area}</p>'}</div>"
            for n, area in enumerate(areas)
        )
        return shell.write("page.html", "".join(cards))

    examples = ["-e", "name=House 0", "-e", "area:=310", "-e", "name=House 1", "-e", "area:=95"]
    config = shell.command("learn", listing("310", "95", "", "72", "140"), *examples).data
    assert shell.run(config, listing("", "", "")).status == 0
    assert shell.run(config, listing(*[""] * 7, "50")).status == 0
    dead = shell.run(config, listing(*[""] * 5), "-o", "out.json")
    assert (dead.status, (shell.folder / "out.json").exists()) == (1, False)
    assert '"area" has a value in 0.0% of 5 records' in dead.err
    assert "scrapeflow repair config.json" in dead.err
