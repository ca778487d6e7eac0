"""`extends`."""

import sqlite3

import pytest

BASE = {
    "reader": {"type": "csv", "separator": ";"},
    "decimal": ",",
    "imports": {"sku": "SKU", "price": ["Price", "float"], "note": {"column": "Note"}},
}


@pytest.fixture
def rows(shell):
    return shell.write("a.csv", "SKU;Price;Preis;Note\nA;1,5;2,5;x\n")


def test_objects_merge_anything_else_replaces_and_null_removes_a_field(shell, rows):
    shell.write("base.json", BASE)
    imports = {"sku": None, "price": ["Preis", "float"], "note": {"value": "-"}, "new": "SKU"}
    shell.write("de/c.json", {"extends": "../base.json", "reader": {"encoding": "utf-8"}, "imports": imports})
    (record,) = shell.command("de/c.json", rows).data
    assert list(record.items()) == [("price", 2.5), ("note", "-"), ("new", "A")]


def test_a_base_may_be_only_fields_or_only_settings(shell, rows):
    shell.write("fields.json", {"price": ["Price", "float"]})
    shell.write("german.json", {"separator": ";", "decimal": ","})
    assert shell.run({"extends": ["fields.json", "german.json"]}, rows).data == [{"price": 1.5}]


def test_a_shared_base_does_not_undo_what_the_first_parent_changed(shell, rows):
    shell.write("base.json", BASE)
    shell.write("a.json", {"extends": "base.json", "imports": {"sku": "Note"}})
    shell.write("b.json", {"extends": "base.json", "imports": {"note": None}})
    assert shell.run({"extends": ["a.json", "b.json"]}, rows).data == [{"sku": "x", "price": 1.5}]


def test_a_file_of_fields_may_have_fields_named_extends_and_params(shell):
    page = shell.write("a.csv", "A,B\n1,2\n")
    assert shell.run({"extends": "A", "params": "B"}, page).data == [{"extends": "1", "params": "2"}]


def test_a_fault_names_the_file_that_it_came_from(shell):
    base = {"reader": {"type": "csv", "sep": ";"}, "decimal": "x", "imports": {"a": ["a", "nosuch"]}}
    shell.write("shared/base.json", base | {"checkpoint": True, "expect": {"filled": {"z": 1}}})
    child = {"extends": "shared/base.json", "reader": {"quot": "'"}, "imports": {"b": ["b", "nosuch"]}}
    lines = shell.command("check", shell.write("c.json", child)).err.splitlines()
    places = {line.removeprefix("error: ").rpartition(": ")[0] for line in lines}
    assert places >= {"reader.quot", "imports.b[1]"} | {
        f"shared/base.json: {place}" for place in ("reader.sep", "decimal", "imports.a[1]")
    }


@pytest.mark.parametrize(
    ("base", "message"),
    [
        (
            {"extends": "config.json"},
            "a circle: config.json extends base.json extends config.json",
        ),
        ({"extends": "gone.json"}, "base.json: extends: can't read gone.json"),
        ({"imports": {"a": None}}, "base.json: imports.a: null removes a field of a base"),
        ({"extends": [3]}, "base.json: extends: it is a file's name"),
        ("{\n\n]", "base.json is not JSON"),
    ],
)
def test_a_base_that_cannot_be_used_is_a_config_error(shell, rows, base, message):
    shell.write("base.json", base)
    outcome = shell.run({"extends": "base.json"}, rows)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_files_are_relative_to_the_config_that_names_them_and_outputs_to_the_working_folder(shell):
    for folder in ("shared", "own"):
        shell.write(f"{folder}/f.py", f"def mark(text: str) -> str:\n    return text + ' {folder}'\n")
        shell.write(f"{folder}/p.pattern", f"<{folder[0]}>{{.}}</{folder[0]}>")
    shell.write("shared/r.py", "import scrapeflow\nclass R(scrapeflow.HtmlReader): pass\n")
    chain = ["pattern-file:p.pattern", "f.py:mark"]
    base = {
        "reader": {"type": "r.py:R"},
        "plugins": ["f.py"],
        "jsonoutfile": "out.json",
        "imports": {"a": chain},
    }
    shell.write("shared/base.json", base)
    own = {"extends": "../shared/base.json", "reader": {"encoding": "utf-8"}, "imports": {"b": chain}}
    outcome = shell.command(shell.write("own/c.json", own), shell.write("a.html", "<s>1</s><o>2</o>"))
    assert outcome.status == 0, outcome.err
    assert '{"a":["1 shared"],"b":["2 own"]}' in shell.read("out.json")


def test_a_base_is_neither_an_input_nor_an_output(shell):
    shell.write("data/base.json", {"reader": "json", "imports": {"a": "a"}})
    shell.write("data/1.json", {"a": 1})
    assert shell.run({"extends": "data/base.json"}, "data", "-o", "-").data == [{"a": 1}]
    assert shell.run({"extends": "data/base.json"}, "data/1.json", "-o", "data/base.json").status == 2


def test_a_checkpoint_sees_a_change_in_a_base_but_not_a_new_comment(shell, rows):
    def run(base):
        shell.write("base.json", base)
        return shell.run({"extends": "base.json", "checkpoint": True}, rows, "-o", "o.db")

    text = '{"separator": ";", "imports": {"sku": "SKU"}}'
    assert run(text).status == 0
    again = run(f"// checked\n{text}")
    assert (again.status, "warning" in again.err) == (0, False)
    assert sqlite3.connect("o.db").execute("select count(*) from config").fetchone() == (1,)
    assert "config" in run(text.replace("SKU", "Note")).err.split("\n")[0]
