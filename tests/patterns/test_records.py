"""Patterns in a config."""

import subprocess
import sys

import pytest

SHELF = """<h1>Pantry</h1><ul>
<li><a href="/rye">Rye <b>flour</b></a><i>2</i><u>dry</u><u>bulk</u></li>
<li><a href="/salt">Salt</a></li>
<li><a href="/tea">Tea</a><i>many</i><u>dry</u></li></ul>"""


def run(shell, pattern, names, markup=SHELF, **settings):
    imports = names if isinstance(names, dict) else {name: name for name in names.split()}
    config = {"each": f"pattern:{pattern}", "imports": imports, **settings}
    return shell.run(config, shell.write("page.html", markup))


def rows(*arguments, **settings):
    return [list(record.values()) for record in run(*arguments, **settings).data]


def test_a_repetition_is_a_record(shell):
    pattern = "<h1>{$room}</h1><li><a href='{$url}'>{$name}</a><i>{$n}</i>?<u>{$tag}</u>*</li>+"
    assert rows(shell, pattern, "room url name n tag") == [
        ["Pantry", "/rye", "Rye flour", "2", ["dry", "bulk"]],
        ["Pantry", "/salt", "Salt", None, []],
        ["Pantry", "/tea", "Tea", "many", ["dry"]],
    ]


def test_variables_are_nodes_for_filters_and_nested_blocks(shell):
    imports = {
        "url": ["link", "attrib_href"],
        "bold": ["link", {"select": "css:b"}, "max_one"],
        "row": {"main": "row", "imports": {"tags": "css:u"}},
        "line": "$line",
        "loud": "xquery:upper-case($link)",
    }
    assert rows(shell, "<li>{$row}<a>{$link}</a></li>{1,2}", imports) == [
        ["/rye", "flour", {"tags": ["dry", "bulk"]}, 2, "RYE FLOUR"],
        ["/salt", None, {"tags": []}, 3, "SALT"],
    ]


@pytest.mark.parametrize(
    ("body", "markup", "expected"),
    [
        ("<dt>{$k}</dt><dd>{$v}</dd>?", "<dt>a<dt>b<dd>2<dt>c", [["a", None], ["b", "2"], ["c", None]]),
        ("<dt>{$k}</dt><dd>{$v}</dd>", "<dt>a<dt>b<dd>2", [["b", "2"]]),
        ("<dd>{$v}</dd>?<dt>{$k}</dt>", "<dt>a<dd>2<dt>b", [["a", None], ["b", "2"]]),
        ("<dd>{$v}</dd>?<dt>{$k}</dt>?", "<dt>a<dd>2<dt>b", [["a", None], ["b", "2"]]),
        ("<dt>{$k}</dt><dd>{$v}</dd>*", "<dt>a<dd>1<dd>2<dt>b<dd>3", [["a", ["1", "2"]], ["b", ["3"]]]),
        ("<p>{$k}</p><p>{$v}</p>", "<p>a<p>1<p>b<p>2", [["a", "1"], ["b", "2"]]),
        ("<p k>{$k}</p><p v>{$v}</p>?", "<p k>a<p k>b<p v>2", [["a", None], ["b", "2"]]),
        ("<dt>{$k}</dt><dd>{$d}</dd>?{v := string($d)}", "<dt>a<dd>1<dt>b", [["a", "1"], ["b", ""]]),
    ],
)  # fmt: skip
def test_no_value_shifts_into_another_record(shell, body, markup, expected):
    assert rows(shell, f"<t:loop>{body}</t:loop>", "k v", markup) == expected


def test_lists_of_an_inner_loop_stay_in_step(shell):
    pattern = "<ul>{n := count(li)}<li><a>{$name}</a><i>{$stock}</i>?</li>+</ul>+"
    assert rows(shell, pattern, "n name stock") == [[3, ["Rye flour", "Salt", "Tea"], ["2", None, "many"]]]


@pytest.mark.parametrize(
    ("pattern", "names", "expected"),
    [
        ("<ul><a>{$x}</a>+</ul>+", "x", [["Rye flour"], ["Salt"], ["Tea"]]),
        ("<i>{$x}</i><i>{$x}</i>", "x", [[["2", "many"]]]),
        ("<h1>{$x}</h1>+<i>{$y}</i>+", "x y", [[["Pantry"], ["2", "many"]]]),
        ("{x := '0'}<li><i>{$x}</i>?</li>+", "x", [["2"], ["0"], ["many"]]),
        ("{x := 0}<li>{x := $x + 1}</li>+", "x", [[1], [2], [3]]),
        ("<a>{x := $source || @href}</a>", "x", [["page.html/rye"]]),
    ],
)
def test_what_a_record_is(shell, pattern, names, expected):
    assert rows(shell, pattern, names) == expected


def test_a_pattern_without_names_is_a_path_like_any_other(shell):
    config = {"each": "css:li", "imports": {"tags": ["pattern:<u>{.}</u>*", {"join": "/"}, {"default": "-"}]}}
    records = shell.run(config, shell.write("page.html", SHELF)).data
    assert [record["tags"] for record in records] == ["dry/bulk", "-", "dry"]


def test_a_pattern_file_is_beside_the_config_and_matches_xml(shell):
    shell.write("site/feed.pattern", "\ufeff<item><link>{$link}</link></item>+")
    shell.write("site/config.json", {"each": "pattern-file:feed.pattern", "imports": {"link": "link"}})
    shell.write("feed.xml", "<rss><item><link>/1</link></item><item><link>/2</link></item></rss>")
    assert shell.command("site/config.json", "feed.xml").data == [{"link": "/1"}, {"link": "/2"}]


def test_a_template_is_seen_if_the_pattern_names_it(shell):
    markup = "<template><i>draft</i></template><i>shown</i>"
    assert rows(shell, "<i>{$x}</i>+", "x", markup) == [["shown"]]
    assert rows(shell, "<template><i>{$x}</i></template><i>{$y}</i>", "x y", markup) == [["draft", "shown"]]


@pytest.mark.parametrize("path", ["pattern:<a>{.}</a>", "xquery:."])
def test_rows_are_no_markup(shell, path):
    outcome = shell.run({"imports": {"x": path}}, shell.write("rows.csv", "a;b\n1;2\n"))
    assert (outcome.status, "from_html" in outcome.err) == (2, True), outcome.err


def test_a_bad_value_costs_its_own_record(shell):
    outcome = run(shell, "<li><i>{n := xs:integer(.)}</i></li>+", "n", rejects="bad.jsonl")
    (reject,) = shell.lines("bad.jsonl")
    assert (outcome.status, outcome.data) == (3, [{"n": 2}])
    assert (reject["line"], reject["field"], reject["raw"][:19]) == (4, "n", '<li><a href="/tea">')


def test_a_page_that_does_not_match_fails_the_run(shell):
    outcome = run(shell, "<ul><li><s>{$x}</s></li>+</ul>", "x")
    assert (outcome.status, outcome.out) == (1, "")
    assert "page.html" in outcome.err
    assert "as far as <li> on line 2 of the page, but inside it can't find <s>" in outcome.err


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("<a>{$nane}</a>", 'imports.name: the pattern has no variable "name"; did you mean "nane"?'),
        ("<a></a>", "reads nothing"),
        ("<a>\n{$name</a>", "line 2 of the pattern"),
        ("<a>{$name}</b>", "</b> closes nothing"),
        ("<a href='x>{$name}</a>", "can't read the tag"),
        ("<t:lop>{$name}</t:lop>", 'did you mean "t:loop"?'),
        ("<a t:optinal='true'>{$name}</a>", 'did you mean "t:optional"?'),
        ("<a>{$name}</a>{3,2}", "the smaller first"),
        ("<a>{name := $other}</a>", "unknown variable $other"),
        ("<a href='/item/{$name}'/>", "whole value"),
        ("<a/><t:else>{$name}</t:else>", "must follow a <t:if>"),
        ("<t:meta default-text-matching='regex'/><a>({$name}</a>", "not a regular expression"),
        ("<div>" * 200, "more than 100 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_are_config_errors(shell, pattern, message):
    outcome = run(shell, pattern, "name")
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_common_patterns_need_no_extra(shell):
    pattern = """pattern:<li t:condition="exists(a[contains(@href, 'r')]) and i > 1">
      {tags := join(u, "/")}<a href="{id := extract(., '\\w+')}">{name := upper-case(normalize-space(.))}
      {bold := inner-html(css("b")), slug := replace(., "\\s+", "-")}</a></li>"""
    names = ("tags", "id", "name", "bold", "slug")
    shell.write("config.json", {"each": pattern, "imports": {name: name for name in names}})
    shell.write("page.html", SHELF.replace("many", "0"))
    script = (
        "import sys, scrapeflow; sys.modules['saxonche'] = None\n"
        "print(*dict(next(iter(scrapeflow.records('config.json', ['page.html'])))).values(), sep='|')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "dry/bulk|rye|RYE FLOUR|flour|Rye-flour\n", done.stderr


@pytest.mark.parametrize(
    ("pattern", "markup", "counts"),
    [
        ("<li><a>{$v}</a><i/></li>+", SHELF, "3 read, 2 written, 1 skipped"),
        ("<ul><li><b>{$v}</b></li>+</ul>", f"<ol><li>Menu</ol>{SHELF}", "3 read, 1 written, 2 skipped"),
        ("<t:loop><dt>{$v}</dt><dd/></t:loop>", "<dt>a<dd>1<dt>b<dt>c<dd>3", "3 read, 2 written, 1 skipped"),
        ("<p><b/></p><p><i>{$v}</i></p>+", "<p><b>Head</b><p><i>1</i>", "1 read, 1 written, 0 skipped"),
        ("<t:loop><p>{$v}</p><p/></t:loop>", "<p>a<p>1<p>b<p>2<p>c", "3 read, 2 written, 1 skipped"),
        (
            "<div><b>{$v}</b></div>+",
            "<div><b>1</b><div></div></div><div><div>",
            "2 read, 1 written, 1 skipped",
        ),
        (
            "<ul><li><b>{$v}</b></li>+</ul>+",
            "<ul><li><b>1</b><li></ul><ul><li>",
            "3 read, 1 written, 2 skipped",
        ),
    ],
)
def test_what_a_loop_cannot_match_is_skipped(shell, pattern, markup, counts):
    assert counts in run(shell, pattern, "v", markup).err


@pytest.mark.parametrize(
    ("choices", "advice"),
    [
        ("<b>{$v}</b><i>{$v}</i>", "wrap each choice"),
        ("<t:s>v:=1</t:s><t:s>v:=2</t:s>", "wrap each choice"),
        ("<t:s value='Salt'>v:=1</t:s>", "'Salt'"),
    ],
)
def test_a_switch_whose_value_would_be_ignored_is_refused(shell, choices, advice):
    outcome = run(shell, f"<a><t:switch value='.'>{choices}</t:switch></a>+", "v")
    assert outcome.status == 2
    assert advice in outcome.err
