"""`params`, `--set` and `${NAME}`."""

import sqlite3
from decimal import Decimal

import pytest

import scrapeflow
from scrapeflow.config.load import load_config


@pytest.fixture
def rows(shell):
    return shell.write("a.csv", "sku,qty\nA,2\nB,5\n")


def first(shell, params, chain, *arguments):
    config = {"params": params, "imports": {"x": chain}}
    return shell.run(config, shell.write("a.csv", "sku\nA\n"), *arguments)


@pytest.mark.parametrize("chain", ["$p", {"value": "${p}"}])
@pytest.mark.parametrize(
    ("default", "given", "value"),
    [
        (None, "007", "007"),
        (None, "a=b ${HOME}", "a=b ${HOME}"),
        ("x", "12", "12"),
        ("x", "", ""),
        (1, "12", 12),
        (0, "0.1", Decimal("0.1")),
        (0.25, None, Decimal("0.25")),
        (0.25, "1", Decimal(1)),
        (True, "false", False),
        (["a"], '["b", "c"]', ["b", "c"]),
    ],
)
def test_a_value_has_the_type_of_its_default(rows, chain, default, given, value):
    config = {"params": {"p": default}, "imports": {"x": chain}}
    found = next(scrapeflow.records(config, rows, params={"p": given})).x
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("params", "arguments", "message"),
    [
        ({"seller": None}, [], "params.seller: it has no default, so give it: --set seller=VALUE"),
        ({"seller": "a"}, ["--set", "seler=b"], 'no param "seler"; did you mean "seller"?'),
        ({"vat": 0.25}, ["--set", "vat=0,25"], "params.vat: like its default it must be a number"),
        ({"vat": 0.25}, ["--set", "vat=NaN"], "must be a number"),
        ({"all": True}, ["--set", "all=1"], "must be true or false"),
        ({"a": 1}, ["--set", "a"], "write NAME=VALUE"),
        ({"a-b": "a"}, [], "only letters, digits and _"),
        ({"a": "${HOME}"}, [], "a default is a constant"),
        ({"a": {"b": 1}}, [], "a param is a text"),
    ],
)
def test_a_wrong_param_is_a_config_error(shell, params, arguments, message):
    outcome = first(shell, params, "sku", *arguments)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_params_fill_options_and_arguments_with_the_type_that_each_wants(shell, monkeypatch):
    monkeypatch.setenv("year", "1999")
    monkeypatch.setenv("PLACE", "shop")
    config = {
        "params": {"year": 2024, "most": None, "sep": ";", "mark": "ü"},
        "separator": "${sep}",
        "checkpoint": False,
        "writer": {"type": "sql", "url": "sqlite:///${PLACE}-${year}.db", "table": "${year}"},
        "imports": {
            "a": ["a", {"replace": {"old": "${year}", "new": "${mark}"}}],
            "b": {"each": ["b", {"split": " "}], "limit": "${most}", "imports": {"c": "."}},
        },
    }
    outcome = shell.run(config, shell.write("a.csv", "a;b\nx2024;p q r\n"), "--set", "most=2")
    assert outcome.status == 0, outcome.err
    database = sqlite3.connect("shop-2024.db")
    assert database.execute('select a from "2024"').fetchall() == [("xü",)]
    assert database.execute('select c from "2024_b"').fetchall() == [("p",), ("q",)]


def test_shorthands_and_the_output_take_variables(shell, rows, monkeypatch):
    monkeypatch.setenv("OUT", "env")
    config = {"params": {"n": "one"}, "csvoutfile": "${OUT}-${n}.csv", "imports": {"sku": "sku"}}
    assert shell.run(config, rows).status == shell.run(config, rows, "-o", "${n}.csv").status == 0
    assert shell.read("env-one.csv") == shell.read("one.csv")


def test_a_param_is_an_xpath_variable_and_stays_a_value(shell):
    page = shell.write("a.html", "<p id=\"a'] | //p['\" n=0.5>odd<p id=b n=0.25>plain")
    config = {"params": {"id": None, "n": 0.250}, "imports": {"x": "//p[@id=$id]", "y": "//p[@n=$n]"}}
    assert shell.run(config, page, "--set", "id=a'] | //p['").data == {"x": ["odd"], "y": ["plain"]}


def test_calc_reads_params(shell, rows):
    imports = {"qty": ["qty", "int"], "tax": "calc:qty * vat"}
    config = {"params": {"vat": 0.1, "least": None}, "where": ["calc:qty >= least"], "imports": imports}
    assert shell.run(config, rows, "--set", "least=3").data == [{"qty": 5, "tax": 0.5}]


@pytest.mark.parametrize(
    "chain", ["${p}", "a${p}", {"column": "${p}"}, "calc:${p}", ["sku", {"from_json": "${p}"}]]
)
def test_a_param_is_never_pasted_into_a_path(shell, chain):
    outcome = first(shell, {"p": "sku"}, chain)
    assert (outcome.status, "never pasted into a path" in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    "chain", [{"value": "${SUPPLIER}"}, {"value": ["${SUPPLIER}"]}, ["sku", {"default": "${SUPPLIER}"}]]
)
def test_an_environment_variable_is_refused_where_it_would_be_stored(shell, monkeypatch, chain):
    monkeypatch.setenv("SUPPLIER", "acme")
    outcome = first(shell, {}, chain)
    assert (outcome.status, "${SUPPLIER} is no param" in outcome.err) == (2, True), outcome.err


def test_two_dollars_and_format_fields_stay_text(shell):
    assert first(shell, {}, {"value": "$${a}"}).data[0] == {"x": "${a}"}
    assert first(shell, {}, ["sku", {"format": "${0}"}]).data == [{"x": "$A"}]


def test_a_param_in_a_query_is_escaped_and_a_list_gives_several_starts():
    def start(written, value):
        config = {"params": {"p": value}, "start": written, "imports": {"a": "a"}}
        return load_config(config).crawl.start_names()

    assert start("https://a.test/s?n=1&q=${p}", "R&D 本") == ["https://a.test/s?n=1&q=R%26D%20%E6%9C%AC"]
    assert start("https://a.test/${p}?q=1", "a/b") == ["https://a.test/a/b?q=1"]
    assert start("${p}", ["a.html", "b.html"]) == ["a.html", "b.html"]


def test_a_built_in_name_is_refused_only_where_it_has_two_meanings(shell):
    assert first(shell, {"url": "u"}, {"value": "${url}"}).data[0] == {"x": "u"}
    assert "$source is built in" in first(shell, {"source": "a"}, "$source").err


def test_a_list_param_fills_a_list_of_fields(shell, rows):
    config = {"params": {"hidden": ["qty"]}, "omit": "${hidden}", "imports": {"sku": "sku", "qty": "qty"}}
    assert shell.run(config, rows).data == [{"sku": "A"}, {"sku": "B"}]


def test_params_are_not_secrets(shell):
    config = {
        "params": {"code": None},
        "reader": {"type": "csv", "encoding": "${code}"},
        "imports": {"a": "a"},
    }
    assert "klingon-8" in shell.run(config, shell.write("a.csv", "a\n1\n"), "--set", "code=klingon-8").err


def test_other_params_are_another_job_for_checkpoints(shell, rows):
    config = {"params": {"seller": "a"}, "checkpoint": True, "imports": {"sku": "sku", "seller": "$seller"}}
    for arguments in ([], ["--set", "seller=b"], ["--set", "seller=a"], ["--set", "seller=b"]):
        outcome = shell.run(config, rows, "-o", "o.db", *arguments)
        assert (outcome.status, "warning" in outcome.err) == (0, False), outcome.err
    stored = sqlite3.connect("o.db").execute("select seller || sku from config").fetchall()
    assert stored == [("aA",), ("aB",), ("bA",), ("bB",)]


def test_check_and_preview_take_params(shell, rows):
    config = shell.write("c.json", {"params": {"p": None}, "imports": {"x": "$p"}})
    assert "x: text" in shell.command("check", config, "--set", "p=acme").out
    assert "acme" in shell.command("preview", config, rows, "--set", "p=acme").out


SECRETS = {
    "start": "${NO_START}",
    "http": {"retries": "${NO_N}", "proxy": "${NO_PROXY_URL}", "auth": {"user": "a", "password": "${NO_PW}"}},
    "login": {"url": "${NO_LOGIN}", "fields": {"password": "${NO_PW}"}},
    "reader": {"type": "csv", "encoding": "${NO_CODE}"},
    "writer": {"type": "sql", "url": "${NO_URL}", "schema": "shop", "key": ["sku"]},
    "rejects": "${NO_DIR}/r.jsonl",
    "imports": {"sku": "sku"},
}


def test_check_needs_no_secrets_and_a_run_names_only_them(shell, rows):
    checked = shell.command("check", shell.write("c.json", SECRETS))
    assert (checked.status, "NO_URL is not set" in checked.err) == (0, True), checked.err
    run = shell.run(SECRETS, rows)
    assert run.status == 2
    assert all(line.endswith("is not set") for line in run.err.splitlines()), run.err
    assert sorted(path.name for path in shell.folder.iterdir()) == ["a.csv", "c.json", "config.json"]


def test_check_without_secrets_still_finds_the_writers_faults(shell):
    config = SECRETS | {"writer": SECRETS["writer"] | {"key": ["skew"]}}
    outcome = shell.command("check", shell.write("c.json", config))
    assert (outcome.status, "writer.key" in outcome.err) == (2, True), outcome.err
