"""Behind a link, the fetched document chooses its reader."""

import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def follow(shell):
    def run(block, **documents):
        links = "".join(
            f'<a href="{shell.write(name.replace("_", "."), text)}">x</a>' for name, text in documents.items()
        )
        more = (
            {"follow": "@href", "inline": True, **block}
            if "each" not in block
            else {"follow": "@href", **block}
        )
        return shell.run({"each": "css:a", "imports": {"more": more}}, shell.write("list.html", links))

    return run


@pytest.mark.parametrize("name", ["time", "h1", "address", "my-price"])
def test_any_element_name_is_read_from_a_page(follow, name):
    outcome = follow({"imports": {"v": [name, "one"]}}, a_html=f"<body><{name}>noon</{name}>")
    assert outcome.data == [{"v": "noon"}]


def test_one_block_reads_pages_json_and_xml(follow):
    outcome = follow(
        {"imports": {"v": ["time", "one"]}},
        a_html="<time>noon</time>",
        b_json='{"time": "dawn"}',
        c_xml="<r><time>dusk</time></r>",
    )
    assert outcome.data == [{"v": "noon"}, {"v": "dawn"}, {"v": "dusk"}]


def test_a_block_that_picks_with_one_has_a_pages_types(shell):
    shell.write("desk.html", "<h1>Desk</h1><ul><li>1<li>2</ul>")
    block = {"follow": "css:a", "inline": True, "imports": {"name": ["h1", "one"], "sizes": ["li", "int"]}}
    shell.run({"imports": {"more": block}}, shell.write("list.html", "<a href=desk.html>"), "-o", "o.db")
    with closing(sqlite3.connect("o.db")) as database:
        assert [column[2] for column in database.execute("pragma table_info(config)")] == ["TEXT", "JSON"]


def test_a_number_from_json_is_refused_where_a_page_gives_text(follow):
    outcome = follow({"imports": {"v": ["time", "one"]}}, a_json='{"time": 12}')
    assert (outcome.status, '"reader": "json"' in outcome.err) == (1, True)


def test_a_key_named_like_an_element_is_read_from_json(follow):
    outcome = follow({"imports": {"p": "p", "a": ["a", "int"]}}, a_json='{"p": "x", "a": "7"}')
    assert outcome.data == [{"p": "x", "a": 7}]


def test_bare_names_give_lists_on_a_page(follow):
    block = {"each": "ul", "imports": {"all": "li", "n": ["li", "int"]}}
    assert follow(block, a_html="<ul><li>1<li>2</ul>").data == [{"more": [{"all": ["1", "2"], "n": [1, 2]}]}]


def test_an_error_page_in_place_of_json_is_a_bad_record(follow):
    outcome = follow({"imports": {"price": ["price", "decimal"], "at": "$url"}}, a_html="<h1>Try later</h1>")
    assert (outcome.status, "it is html" in outcome.err) == (1, True)


def test_plain_text_is_read_as_a_page(follow):
    assert follow({"imports": {"text": "$raw"}}, a_txt="hello").data == [{"text": "hello"}]


def test_a_faulty_path_is_reported_for_markup(follow):
    outcome = follow({"imports": {"a": "//b["}}, a_html="<p>")
    assert (outcome.status, "not valid XPath" in outcome.err) == (2, True)
