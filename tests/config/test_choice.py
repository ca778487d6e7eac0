from pathlib import Path

import pytest

from scrapeflow.core import registry

WORKBOOK = (Path(__file__).parents[1] / "files" / "stock.ods").read_bytes()


@pytest.mark.parametrize(
    ("content", "chain"),
    [
        ('<?xml version="1.0"?><rss><link>10042</link></rss>', ["//link", "one"]),
        ('<?xml version="1.0"?><!DOCTYPE html><html><p>10042<br>', ["//p", "one"]),
        ('\ufeff{\n"id": 10042}', ["id"]),
        ('{"id": 10042}\n{"id": 10042}\n', ["id"]),
        ("[id];name\n10042;tea\n", ["[id]"]),
        (WORKBOOK, ["ID"]),
    ],
    ids=["xml", "xhtml", "json", "jsonl", "csv", "excel"],
)
def test_an_input_without_a_suffix_gets_its_reader_by_content(shell, content, chain):
    assert shell.run({"v": [*chain, "int"]}, shell.write("download", content), "-o", "-").data[0] == {
        "v": 10042
    }


def test_a_missing_file_is_named_as_missing(shell):
    for name in ("nosuch.txt", "nosuch.png", "nosuch"):
        outcome = shell.run({"n": ["css:h1", "one"]}, name)
        assert outcome.status == 1
        assert name in outcome.err and "column" not in outcome.err


@pytest.mark.parametrize(
    ("name", "reader"), [("urls.txt", "csv"), ("data.json", "json"), ("download", "csv")]
)
def test_a_fault_that_depends_on_the_reader_names_the_input_that_chose_it(shell, name, reader):
    outcome = shell.run({"n": ["css:h1", "one"]}, shell.write(name, "http://127.0.0.1/a\n"))
    assert outcome.status == 2
    assert f"{name} is read as {reader}" in outcome.err


def test_other_faults_do_not_blame_the_input(shell):
    page = shell.write("a.csv", "a\n1\n")
    for config in ({"n": ["a", "nosuch"]}, {"reader": "csv", "imports": {"n": "css:a"}}):
        outcome = shell.run(config, page)
        assert (outcome.status, "is read as" in outcome.err) == (2, False)


def test_a_faulty_config_is_reported_for_a_folder_too(shell):
    shell.write("pages/a.html", "<p>")
    assert "not valid XPath" in shell.run({"n": "//a["}, "pages").err


@pytest.mark.parametrize(
    ("config", "status"),
    [
        ({"a": "km/h", "b": "Unit price"}, 0),
        ({"a": {"value": "css:a"}, "b": 0}, 0),
        ({"each": "rows[*]", "imports": {"a": ["body", "from_html", {"select": "css:a"}]}}, 0),
        ({"each": "li", "imports": {"a": ["h2.title", "innerText"]}}, 2),
        ({"a": {"any": ["b", "//c["]}}, 2),
    ],
)
def test_check_without_a_reader_goes_by_the_paths_into_the_document(shell, config, status):
    assert shell.command("check", shell.write("c.json", config)).status == status


PAIRS = """
import scrapeflow

@scrapeflow.register
class Pairs(scrapeflow.Reader):
    suffixes = (".pairs",)
    media_types = ("text/x-pairs",)

    def read(self, document):
        yield dict(pair.split("=") for pair in document.text.split())

@scrapeflow.register
class Shouting(scrapeflow.HtmlReader):
    def fix_text(self, html):
        return html.upper()
"""


@pytest.fixture
def plugins(shell, monkeypatch):
    monkeypatch.setitem(registry._plugins, "reader", dict(registry._plugins["reader"]))
    yield {"plugins": [shell.write("pairs.py", PAIRS)]}
    registry.generation += 1


def test_a_plugins_suffixes_and_media_types_choose_it(shell, serve, plugins):
    config = plugins | {"imports": {"a": "a"}}
    site = serve({"/": (200, "a=1 b=2", {"Content-Type": "text/x-pairs"})})
    for source in (shell.write("in/x.PAIRS", "a=1 b=2"), "in", site.url):
        assert shell.run(config, source).data == [{"a": "1"}]


def test_a_subclass_does_not_take_over_the_suffixes_that_it_inherits(shell, plugins):
    config = plugins | {"imports": {"a": ["p", "one"]}}
    assert shell.run(config, shell.write("a.html", "<p>quiet")).data == {"a": "quiet"}


def test_two_plugins_with_one_suffix_are_not_chosen_between(shell, plugins):
    shell.write("pairs.py", PAIRS + "\n@scrapeflow.register\nclass Other(Pairs): pass")
    outcome = shell.run(plugins | {"imports": {"a": "a"}}, shell.write("x.pairs", "a=1"))
    assert (outcome.status, "pairs and other both take .pairs" in outcome.err) == (2, True)


def test_a_response_outranks_paths_that_only_resemble_xpath(shell, serve):
    site = serve({"/": (200, "id;km/h\n1;90\n", {"Content-Type": "text/csv"})})
    assert shell.run({"speed": ["km/h", "int"]}, site.url).data == [{"speed": 90}]
