import json
from html import escape

import pytest


def run(shell, html, chain):
    return shell.run({"v": chain}, shell.write("in.html", html))


def on_text(shell, text, *filters):
    return shell.run({"v": ["text", *filters]}, shell.write("in.json", {"text": text}))


def records(shell, html, **config):
    return shell.run(config, shell.write("in.html", html), "-o", "-").data


def test_markdown_inside_json_inside_a_script(shell):
    data = {"payload": {"route.Blob": {"rawLines": ["# Tool", "## Install", "text", "## Use"]}}}
    html = f'<script data-target="app.data">{json.dumps(data)}</script>'
    hops = [{"from_json": 'payload."route.Blob".rawLines'}, {"join": "\n"}, {"from_markdown": "css:h2::text"}]
    assert run(shell, html, ['css:script[data-target="app.data"]::text', "one", *hops]).data == {
        "v": ["Install", "Use"]
    }


def test_json_in_an_attribute_or_an_element_keeps_its_spaces(shell):
    text = escape('{"a": "x  y"}')
    html = f'<div data-props="{text}">{text}</div>'
    for path in ("//div/@data-props", "css:div"):
        assert run(shell, html, [path, "one", {"from_json": "a"}]).data == {"v": "x  y"}


@pytest.mark.parametrize(
    ("text", "filters", "expected"),
    [
        (json.dumps(json.dumps({"a": 1})), ["from_json", {"from_json": "a"}], 1),
        ("<p>Oak <b>desk</b></p><p>lamp</p>", [{"from_html": "p"}], ["Oak desk", "lamp"]),
        ("<a href=/x>x</a>", [{"from_html": "css:a"}, "one", "attrib_href"], "/x"),
        ("<p>a <i>b</i></p>", ["from_html", {"select": "css:i"}], ["b"]),
        ("## Fixed\n- a", [{"from_markdown": "css:h2"}], ["Fixed"]),
        ('<a xmlns="urn:a"><B>1</B></a>', [{"from_xml": "B"}], ["1"]),
        (
            '<a xmlns="urn:a"><B>1</B></a>',
            [{"from_xml": {"path": "x:B", "namespaces": {"x": "urn:a"}}}],
            ["1"],
        ),
        ("sku,qty\na,1\nb,2", [{"from_csv": "qty"}, "int"], [1, 2]),
        ("a:1\nb:2", [{"from_csv": {"path": 0, "separator": ":"}}], ["a", "b"]),
        ("|sku|qty|\n|-|-|\n|a|1|", ["from_markdown", {"from_table": "qty"}], ["1"]),
        (['{"a": 1}', None, " "], [{"from_json": "a"}], [1, None, None]),
        (
            '<a><![CDATA[{"h": "<b>deep</b>"}]]></a>',
            ["from_xml", {"from_json": "h"}, {"from_html": "b"}],
            ["deep"],
        ),
    ],
)
def test_hops(shell, text, filters, expected):
    assert on_text(shell, text, *filters).data == {"v": expected}


def test_a_hop_that_fails_is_named(shell):
    outcome = on_text(
        shell, json.dumps({"inner": '{"a":\n oops}'}), {"from_json": "inner"}, {"from_json": "a"}
    )
    assert outcome.status == 1
    assert "field v, filter from_json" in outcome.err
    assert "hop 2, line 2 of its text: not valid JSON" in outcome.err


def test_a_hop_checks_its_path_before_any_input(shell):
    outcome = shell.run({"v": ["css:script", {"from_json": "a..b"}]}, "absent.html")
    assert outcome.status == 2
    assert "v[1]" in outcome.err


SCRIPTS = (
    '<script>{"shop": "A", "rows": [[1, 2], [3, 4]]}</script><script>{"shop": "B", "rows": [[5, 6]]}</script>'
)


@pytest.mark.parametrize(
    ("start", "expected"), [([], [(2, "A"), (4, "A"), (6, "B")]), (["first"], [(2, "A"), (4, "A")])]
)
def test_each_flattens_what_a_hop_gives_and_root_is_its_document(shell, start, expected):
    each = ["css:script", *start, {"from_json": "rows"}]
    found = records(shell, SCRIPTS, each=each, imports={"n": "[1]", "shop": "$root.shop"})
    assert [tuple(record.values()) for record in found] == expected


def test_main_switches_the_language(shell):
    html = '<p data-x="<ul><li>a</li><li>b</li></ul>">'
    block = {"main": ["//@data-x", {"from_html": "css:ul"}], "imports": {"items": "li"}}
    assert records(shell, html, imports={"list": block}) == [{"list": {"items": ["a", "b"]}}]


def test_a_document_wide_path_means_each_embedded_document(shell):
    shell.write("in.json", [f"<h1>{name}</h1><p>1</p>" for name in "AB"])
    inner = {"each": "css:p", "imports": {"title": ["//h1", "one"]}}
    assert shell.run({"each": ["@", "from_html"], "imports": {"p": inner}}, "in.json").data == [
        {"p": [{"title": "A"}]},
        {"p": [{"title": "B"}]},
    ]


@pytest.mark.parametrize(
    ("html", "each"),
    [
        ("<pre>sku;qty\na;1\nb;2</pre>", ["css:pre", "from_csv"]),
        (
            "<table><tr><th>sku<th>qty<tr><td>a<td>1</table><table><tr><th>qty<th>sku<tr><td>2<td>b",
            ["css:table", "from_table"],
        ),
        (
            "<p><!-- <table><tr><th>sku<th>qty<tr><td>a<td>1<tr><td>b<td>2</table> -->",
            ["//comment()", "from_table"],
        ),
    ],
)
def test_each_over_rows(shell, html, each):
    found = records(shell, html, each=each, imports={"sku": "sku", "qty": ["qty", "int"]})
    assert found == [{"sku": "a", "qty": 1}, {"sku": "b", "qty": 2}]


def test_a_bad_row_fails_its_hop(shell):
    assert (
        "hop 1, line 3 of its text: the row has 3 cells"
        in on_text(shell, "a;b\n1;2\n1;2;3", {"from_csv": "a"}).err
    )


@pytest.mark.parametrize(
    ("script", "variable", "expected"),
    [
        ('var data = [{"a": "];"}];\nfor (var i in data) { show(data[i]); }', None, [{"a": "];"}]),
        (
            "{a: 'it\\'s', $b: [1,, .5, -0x1F, 1_000,], 3: !0, c: undefined, /* } */ d: `t`}",
            None,
            {"a": "it's", "$b": [1, None, 0.5, -31, 1000], "3": True, "c": None, "d": "t"},
        ),
        ("x = ['\\x41\\u00e9\\ud83d\\ude00\\u{1F600}\\n' + \"b\"]", None, ["Aé😀😀\nb"]),
        ("// old = {a: 0}\nvar s = 'no = {a: 1}', r = /['{]/; window.S = {a: 2}", None, {"a": 2}),
        ("window.S = window.S || {}; var a = [1]; window['S'].b = {c: 2}", "S.b", {"c": 2}),
        ("var a = {}; a = {n: 1}; if (a == [2]) {}", "a", {"n": 1}),
        ("var page = 7, rest = [];", "page", 7),
        ("new Chart(el, {type: kind, data: [3, 4]})", "data", [3, 4]),
        ('callback({"a": 1});', None, {"a": 1}),
        ('self.S = JSON.parse(\'{\\"a\\": \\"\\\\n\\"}\')', None, {"a": "\n"}),
    ],
)
def test_javascript_literals(shell, script, variable, expected):
    assert on_text(shell, script, {"from_js": {"variable": variable}}).data == {"v": expected}


def test_javascript_numbers_are_exact(shell):
    outcome = on_text(shell, "x = {a: [89441000301234567891, 0.10000000000000000001,]}", {"from_js": "a"})
    assert "".join(outcome.out.split()) == '{"v":[89441000301234567891,0.10000000000000000001]}'


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("a = [1]; b = [2]", '2 literals (a, b); name one as this filter\'s "variable"'),
        ("a = {\nb: new Date()}", "line 2 of its text: not a JavaScript literal: new is code"),
        ("a = [1 + 2]", "a comma or ] was expected, at '+ 2]'"),
        ("a = [1, 2].map(double)", "an expression goes on"),
        ("a = [`${b}`]", "code, not data"),
        ("a = [010]", "octal"),
        ("a = [NaN]", "no NaN"),
        ("a = {b: [1,", "cut short"),
        ("a = " + "[" * 5000, "nested more than 300 levels"),
        ("start()", "no object or array"),
    ],
    ids=range(10),
)
def test_javascript_that_is_no_literal_is_refused(shell, script, words):
    outcome = on_text(shell, script, "from_js")
    assert outcome.status == 1
    assert words in outcome.err


def block(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return f'<script type="application/ld+json">{text}</script>\n'


LINKED = (
    block({"@type": "WebSite", "name": "Shop"})
    + block({"@graph": [{"@type": ["Thing", "Product"], "name": "Desk", "offers": {"price": "249.50"}}]})
    + "<body><h1>Desks</h1>"
    + block('//<![CDATA[\n[{"@type": "https://schema.org/Product", "name": "Lamp"}]\n//]]>')
    + block("")
)


@pytest.mark.parametrize("path", [".", "/", "css:script[type='application/ld+json']", "//script/text()"])
def test_json_ld_picks_by_type(shell, path):
    chain = [path, {"json_ld": {"type": "Product", "path": "name"}}]
    assert run(shell, LINKED, chain).data == {"v": ["Desk", "Lamp"]}


def test_json_ld_starts_a_block(shell):
    imports = {"name": "name", "price": ["offers.price", "decimal"]}
    assert records(shell, LINKED, each=[".", {"json_ld": "Product"}], imports=imports) == [
        {"name": "Desk", "price": 249.5},
        {"name": "Lamp", "price": None},
    ]
    assert records(shell, LINKED, main=[".", {"json_ld": "WebSite"}], imports={"n": "name"}) == [
        {"n": "Shop"}
    ]


def test_json_ld_reports_a_malformed_block(shell):
    html = block({"@type": "Product", "name": "Desk"}) + block('{"@type": "Product" "name"}')
    outcome = run(shell, html, [".", {"json_ld": "Product"}])
    assert outcome.status == 1
    assert "block 2, which starts on line 2, is not valid JSON: expected" in outcome.err
    lenient = {"type": "Product", "path": "name", "skip_malformed": True}
    assert run(shell, html, [".", {"json_ld": lenient}]).data == {"v": ["Desk"]}


def test_rows_that_come_without_their_table(shell):
    file = shell.write("in.json", json.dumps({"html": "<!-- 1 -->\n<tr><td>tea</td><td>5</td></tr>"}))
    config = {"cells": ["html", {"from_html": "css:td"}], "column": ["html", {"from_table": 1}]}
    assert shell.run(config, file).data == {"cells": ["tea", "5"], "column": ["5"]}
