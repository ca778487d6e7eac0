"""What a run does when an input or the config is not what it was."""

import os
import shutil
import sqlite3
import zipfile

import pytest

CONFIG = {"checkpoint": True, "imports": {"n": ["n", "int"]}}
KEEPING = {**CONFIG, "rejects": "bad.jsonl"}
OUT = ("-o", "out.jsonl")


def numbers(shell):
    return [record["n"] for record in shell.lines("out.jsonl")]


@pytest.mark.parametrize("edited", ["n\n1\n9\n3", "n\n1\n2\n300\n", "n\n1\n", "n\n0\n1\n2\n3"])
@pytest.mark.parametrize(("config", "status"), [(CONFIG, 1), (KEEPING, 3)])
def test_an_edited_input_is_refused_with_the_ways_out(shell, edited, config, status):
    shell.run(config, shell.write("a.csv", "n\n1\n2\n3"), *OUT)
    outcome = shell.run(config, shell.write("a.csv", edited), *OUT)
    assert (outcome.status, numbers(shell)) == (status, [1, 2, 3])
    assert all(words in outcome.err for words in ("a.csv", "edited", "upsert", "new name"))
    os.rename("a.csv", "b.csv")
    assert shell.run(config, "b.csv", *OUT).status == 0
    assert numbers(shell) == [1, 2, 3, *map(int, edited.split()[1:])]


def test_an_edited_input_of_which_nothing_was_stored_is_read(shell):
    shell.run(KEEPING, shell.write("a.csv", "n\nx\n"), *OUT)
    assert shell.run(KEEPING, shell.write("a.csv", "n\n1\n"), *OUT).status == 0
    assert numbers(shell) == [1]


@pytest.mark.parametrize("rotated", ["in/a.csv", "in/z.csv"])
@pytest.mark.parametrize("last_lines", ["", "3\n"])
def test_a_rotated_log_is_stored_once(shell, rotated, last_lines):
    shell.run(CONFIG, os.path.dirname(shell.write("in/log.csv", "n\n1\n2\n")), *OUT)
    with open("in/log.csv", "a") as log:
        log.write(last_lines)
    os.rename("in/log.csv", rotated)
    shell.write("in/log.csv", "n\n4\n")
    assert [shell.run(CONFIG, "in", *OUT).status for _ in range(2)] == [0, 0]
    assert sorted(numbers(shell)) == [1, 2, *map(int, last_lines.split()), 4]


def test_equal_files_side_by_side_are_each_an_input(shell):
    for name in "ab":
        shell.run(CONFIG, shell.write(f"{name}.csv", "n\n1\n"), *OUT)
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.writestr("x.csv", "n\n2\n")
        shell.run(CONFIG, f"{name}.zip", *OUT)
    assert numbers(shell) == [1, 2, 1, 2]


def test_a_backup_does_not_let_an_edited_input_pass(shell):
    shell.run(CONFIG, os.path.dirname(shell.write("in/b.csv", "n\n1\n2\n")), *OUT)
    shutil.copy("in/b.csv", "in/a.csv"), shell.write("in/b.csv", "n\n1\n5\n")
    assert (shell.run(CONFIG, "in", *OUT).status, numbers(shell)) == (1, [1, 2])


@pytest.mark.parametrize("rows", [3, 120_000])
def test_after_an_edit_of_the_config_only_the_rejected_records_are_tried_again(shell, rows):
    good = "".join(f"{n};5\n" for n in range(rows))
    shell.write("a.csv", f"n;p\n-1;1.500\n{good}-2;2.500\n-3;none\n")
    config = {**KEEPING, "max_rejects": "50%", "imports": {"n": ["n", "int"], "p": ["p", "decimal"]}}
    assert shell.run(config, "a.csv", *OUT).status == 3
    assert "0 read" in shell.run(config, "a.csv", *OUT).err
    for change in ({"dayfirst": True}, {"decimal": ","}, {"decimal": ",", "dayfirst": True}):
        assert shell.run(config | change, "a.csv", *OUT).status == 3
    assert numbers(shell) == [*range(rows), -1, -2]
    first_tries = [reject["value"] for reject in shell.lines("bad.jsonl")]
    assert first_tries[:3] == ["1.500", "2.500", "none"]
    assert first_tries.count("1.500") == 1


def test_skipped_and_malformed_rows_of_a_large_input_do_not_shift_its_rejects(shell):
    kinds = {0: "{}.000;a", 1: "{};", 2: "{}"}
    rows = [
        kinds.get(n % 40_000, "{};a").format(n % 997 + 1 if n % 40_000 == 0 else -n) for n in range(130_000)
    ]
    shell.write("a.csv", "\n".join(["n;kept", *rows]))
    for edit in ({}, {"decimal": ","}):
        assert shell.run(KEEPING | {"where": ["kept"]} | edit, "a.csv", *OUT).status == 3
    late = [(n % 997 + 1) * 1000 for n in range(0, 130_000, 40_000)]
    assert numbers(shell) == [-n for n in range(130_000) if n % 40_000 > 2] + late


def test_an_edit_of_a_plugin_is_an_edit_of_the_config(shell):
    plugin = (
        "import scrapeflow\n@scrapeflow.map_filter\ndef number(text: str) -> int:\n    return int(text%s)\n"
    )
    shell.write("c.json", {**KEEPING, "plugins": ["p.py"], "imports": {"n": ["n", "number"]}})
    shell.write("a.csv", "n\n1\nx2\n")
    for repair in ("", ".strip('x')"):
        shell.write("p.py", plugin % repair)
        shell.process("c.json", "a.csv", *OUT)
    assert numbers(shell) == [1, 2]


def test_an_input_may_grow_while_the_config_is_edited(shell):
    shell.run(KEEPING, shell.write("a.csv", "n\n1\n2.000\n3\n"), *OUT)
    shell.run(KEEPING | {"decimal": ","}, shell.write("a.csv", "n\n1\n2.000\n3\n4\n"), *OUT)
    assert numbers(shell) == [1, 3, 2000, 4]


def test_rejects_of_a_crawl_are_tried_again_after_an_edit(serve, shell):
    site = serve({"/": "<li>1<li>2.000<li>3<link href=/2>", "/2": "<li>4"})
    config = KEEPING | {"start": site.url, "next": "link", "each": "css:li"}
    config["imports"] = {"n": [".", "one", "int"]}
    assert [shell.run(config | edit, *OUT).status for edit in ({}, {"decimal": ","})] == [3, 0]
    assert (numbers(shell), site.asked.count("/2")) == ([1, 3, 4, 2000], 1)


def picking(kind):
    return {"checkpoint": True, "each": f"css:.{kind}", "imports": {"n": [".", "one", "int"]}}


def test_another_config_is_another_job(shell):
    shell.write("page.html", "<p class=a>1<p class=b>2")
    for kind in "abab":
        assert shell.command(shell.write(f"{kind}.json", picking(kind)), "page.html", *OUT).status == 0
    os.rename("a.json", "renamed.json")
    shell.command("renamed.json", "page.html", *OUT)
    assert numbers(shell) == [1, 2]


def test_a_config_that_is_edited_to_pick_other_records_is_refused_until_it_has_another_name(shell):
    shell.run(picking("a"), shell.write("page.html", "<p class=a>1<p class=b>2"), *OUT)
    outcome = shell.run(picking("b"), "page.html", *OUT)
    assert (outcome.status, "another name" in outcome.err) == (1, True)
    shell.command(shell.write("b.json", picking("b")), "page.html", *OUT)
    assert numbers(shell) == [1, 2]


def test_where_records_merge_an_edited_config_reads_everything_again(shell):
    shell.write("page.html", "<p class=a>1<p class=b>2")
    writer = {"type": "sql", "url": "sqlite:///o.db", "table": "t", "mode": "upsert", "key": ["n"]}
    assert [shell.run(picking(kind) | {"writer": writer}, "page.html").status for kind in "ab"] == [0, 0]
    assert sqlite3.connect("o.db").execute("select n from t").fetchall() == [(1,), (2,)]


def test_an_edit_that_renumbers_the_records_stores_none_twice(shell):
    shell.write("a.csv", "n;m\n1;1\nSection;\n2;2\n3;3\n")
    shell.run(KEEPING, "a.csv", *OUT)
    shell.run(KEEPING | {"reader": {"type": "csv", "banners": "skip"}}, "a.csv", *OUT)
    assert numbers(shell) == [1, 2, 3]
