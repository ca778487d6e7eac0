"""`xquery:` paths in a config."""

import sqlite3
from contextlib import closing

import pytest

pytest.importorskip("saxonche")

PAGE = """<!DOCTYPE html><html xmlns="http://www.w3.org/1999/xhtml"><title>Ferries</title><h1>Today</h1>
<div class=trip data-to=Oban><a href="/t/1">9:15<br>sharp</a><b>12.5</b></div>
<div class=trip data-to=Mull><a href="t/2">11:00</a><b>8</b></div>
<div class=trip data-to=Oban><a href="/t/3">16:40</a><b>0.1</b></div>
<script type="application/ld+json">{"id": 89441000301234567891,
"stops": [{"at": "Iona"}, {"at": "Coll"}]}</script>"""


def field(shell, path, content=PAGE, name="page.html", **settings):
    return shell.run({"imports": {"x": f"xquery:{path}"}, **settings}, shell.write(name, content))


def rows(shell, each, imports, content=PAGE, name="page.html", **settings):
    outcome = shell.run({"each": each, "imports": imports, **settings}, shell.write(name, content))
    return [list(record.values()) for record in outcome.data]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("h1", ["Today"]),
        ("css('title')", ["Ferries"]),
        ("lower-case(css('title'))", "ferries"),
        ("distinct-values(//@data-to)", ["Oban", "Mull"]),
        ("distinct-values(//h1)", ["Today"]),
        ("count(div[b > 5])", 2),
        ("sum(//b ! xs:decimal(.))", 20.6),
        ("max(//nothing)", None),
        ("(for $d in div order by number($d/b) descending return $d/a)[1]", ["9:15\nsharp"]),
        ("let $n := count(div), $m := 2 return $n * $m", 6),
        ("//@data-to => distinct-values() => sort() => join('/')", "Mull/Oban"),
        ("some $b in //b satisfies $b < 1", True),
        ("xs:date('2024-02-28') + xs:dayTimeDuration('P1D')", "2024-02-29"),
        ("map {'h': h1, 'b': array { //b[. > 9] }, 'no': (), 'q': '\"\\'}",
         {"h": "Today", "b": ["12.5"], "no": None, "q": '"\\'}),
        ("json(//script)?id", [89441000301234567891]),
        ("serialize-json(map {'to': div[2]/(@data-to, a/@href)})", '{"to":["Mull","t/2"]}'),
        ("inner-html(div[1]/a), inner-xml(div[1]/a)", ["9:15<br>sharp", "9:15<br/>sharp"]),
        ("outer-xml(<r a='{count(div)}'>it's {{{string(h1)}}} (: kept :)</r>)",
         '<r a="3">it\'s {Today} (: kept :)</r>'),
        ("$source || '?a=1&b=2'", "page.html?a=1&b=2"),
        ("typeswitch (h1) case xs:string return 1 case element(h1) return 2 default return 3", [2]),
        ("try { xs:integer(h1) } catch err:FORG0001 { -1 }", [-1]),
        (
            """xquery version "3.1"; declare variable $rate := 2; declare variable $all := //b;
            declare function local:fare($b as element()*) as xs:double* { $b ! (. * $rate) };
            local:fare($all[2])""",
            [16],
        ),
    ],
)  # fmt: skip
def test_the_text_fixes_the_shape(shell, path, expected):
    assert field(shell, path).data == {"x": expected}


def test_links_resolve_against_the_page(shell):
    reader = {"type": "html", "base_url": "https://example.com/f/"}
    expected = ["https://example.com/t/1", "https://example.com/f/t/2", "https://example.com/t/3"]
    assert field(shell, "//a/resolve-uri(@href)", reader=reader).data == {"x": expected}
    assert 'set "base_url"' in field(shell, "//a/resolve-uri(@href)").err


def test_nodes_come_back_as_the_page_s_own(shell):
    each = "xquery:for $d in div order by number($d/b) return $d"
    imports = {"at": ["css:a", "one"], "line": "$line", "n": "xquery:$index + count(preceding-sibling::div)"}
    assert rows(shell, each, imports) == [["16:40", 4, 2], ["11:00", 3, 2], ["9:15\nsharp", 2, 2]]


def test_maps_and_built_elements_are_records(shell):
    groups = "xquery:for $d in div group by $to := string($d/@data-to) order by $to return "
    expected = [["Mull", 1], ["Oban", 2]]
    assert rows(shell, groups + "map {'to': $to, 'n': count($d)}", {"to": "to", "n": "n"}) == expected
    built = {"to": ["@to", "one"], "n": "xquery:sum(div ! 1)"}
    assert rows(shell, groups + "<g to='{$to}'>{$d}</g>", built) == expected
    assert rows(shell, "xquery:json(//script)?stops?*", {"at": "at"}) == [["Iona"], ["Coll"]]


def test_types_reach_the_table(shell):
    imports = {"fare": "xquery:xs:decimal(b) * 3", "n": "xquery:count(*)", "cheap": "xquery:b < 1"}
    shell.run({"each": "css:div", "imports": imports}, shell.write("page.html", PAGE), "-o", "t.db")
    with closing(sqlite3.connect("t.db")) as database:
        fare, *rest = database.execute("select fare, n, cheap from config").fetchall()[-1]
    assert (str(fare), rest) == ("0.3", [2, 1])


def test_a_search_of_the_whole_page_is_refused_where_it_hits_records(shell):
    assert rows(shell, "css:div", {"h": "xquery:reverse(//h1) ! upper-case(.)"}) == [[["TODAY"]]] * 3
    outcome = shell.run({"each": "css:div", "imports": {"b": "xquery:max(//b)"}}, "page.html")
    assert (outcome.status, "write .//b" in outcome.err) == (1, True)


def test_an_error_costs_its_own_record(shell):
    assert rows(shell, "css:div", {"n": "xquery:xs:integer(b) idiv 2"}, rejects="bad.jsonl") == [[4]]
    assert [(bad["line"], '"12.5"' in bad["message"]) for bad in shell.lines("bad.jsonl")] == [
        (2, True),
        (4, False),
    ]
    assert "gives no number" in field(shell, "number(h1)").err


@pytest.mark.parametrize(
    "markup",
    [
        "<p @click=a :b=c x-on:k.y=d 1=e a:b:c=f xmlns:q='' xlink:href=g>",
        "<o:p><fb:like></o:p><a<b>\x01\x0c<!-- a--b- --><svg xmlns=x><use xlink:href=a /></svg>",
        "<div>" * 400,
        "<p " + " ".join(f"a{n}=1" for n in range(300)) + ">" + "&amp;" * 120_000,
    ],
    ids=["attributes", "elements", "deep", "wide"],
)
def test_any_html_reaches_saxon(shell, markup):
    path = "for $i at $n in //i return ($i, ends-with(outer-html(/), '</html>'))"
    assert field(shell, path, markup + '<i>é \U0001f600 xmlns="a"</i>').data == {
        "x": ['é \U0001f600 xmlns="a"', True]
    }


def test_xml_names_follow_the_reader(shell):
    feed = """<feed xmlns="urn:f" xmlns:m="urn:m"><name>Log</name>
    <entry><m:size>2</m:size></entry><entry><m:size>30</m:size></entry></feed>"""
    each = "xquery:for $e in feed/entry order by -$e/size return $e"
    imports = {"a": ["m:size", "one"], "b": "xquery:sum(media:size)", "c": "xquery:sum(../entry/m:size)"}
    reader = {"type": "xml", "namespaces": {"media": "urn:m"}}
    assert rows(shell, each, imports, feed, "f.xml", reader=reader) == [["30", 30, 32], ["2", 2, 32]]


def test_a_large_feed_is_read_whole_if_a_query_looks_outside_its_record(shell):
    feed = "<feed>" + f"<entry>{'x' * 100_000}</entry>" * 12 + "</feed>"
    assert rows(shell, "//entry", {"n": "xquery:sum(../entry ! 1)"}, feed, "f.xml") == [[12]] * 12


def test_json_keeps_its_numbers(shell):
    content = """{"tax": 0.1, "items": [
        {"id": 89441000301234567891, "n": 3, "tags": [null, "a"]}, {"id": 2, "n": 0}]}"""
    imports = {"id": "id", "tax": ["xquery:?n * $json?tax", "one"], "tags": "tags"}
    expected = [[89441000301234567891, 0.3, [None, "a"]]]
    assert rows(shell, "xquery:?items?*[?n > 0]", imports, content, "a.json") == expected
    assert field(shell, "sum(?n) + 1", '{"n": 1}\n{"n": 2}', "a.jsonl").data == [{"x": 2}, {"x": 3}]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("1 +", "Unexpected end of the expression"),
        ("(1,\n\n2 3)", "line 3"),
        ("count(//a", 'a "(" is never closed'),
        ("uper-case(h1)", "uper-case()"),
        ("$sorce", "$sorce"),
        ("css('a >')", "not a valid CSS selector"),
        ("n := 1", "let $name"),
        ("system('ls')", "can't run programs"),
        ("eval('1')", "there is no eval()"),
        ("{'a': 1}", "write map {"),
        ("h1 = true", "write true()"),
        ("$json.a", "write $json?name"),
    ],
)
def test_faults_are_config_errors(shell, path, message):
    outcome = field(shell, path)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    ("built", "printed"),
    [
        ("<p>a<br/>b<img src='c'/><i/></p>", '<p>a<br>b<img src="c"><i></i></p>'),
        ("<tr><td>{(//a)[1]/node()}</td></tr>", "<tr><td>9:15<br>sharp</td></tr>"),
        ("<p><hr/><svg viewBox='1'/></p>", '<p><hr><svg viewBox="1"></svg></p>'),
        ("<script>1 &lt; 2</script>", "<script>1 < 2</script>"),
        ("<p><br/><script>{'</b>'}</script></p>", "<p><br><script></b></script></p>"),
        ("<script>{'</script>'}</script>", "<script>&lt;/script&gt;</script>"),
        ("<item><pubDate>1</pubDate></item>", "<item><pubDate>1</pubDate></item>"),
        ("<link>a</link>", "<link>a</link>"),
    ],
)
def test_a_built_element_prints_as_html_unless_that_would_change_it(shell, built, printed):
    assert rows(shell, f"xquery:{built}", {"x": [".", "one", "HTML"]}) == [[printed]]


@pytest.mark.parametrize(
    "built",
    [
        "<row>{b}</row>",
        "element row {b}",
        "element {'row'} {b}",
        "parse-xml('<row>' || outer-xml(b) || '</row>')/*",
    ],
)
@pytest.mark.parametrize("name", ["page.html", "page.xml"])
def test_a_path_from_the_top_of_a_built_element_stays_in_that_element(shell, built, name):
    page = "<ul><li><b>1</b></li><li><b>2</b></li></ul>"
    imports = {"x": ["/row/b", "one"], "y": ["//b", "one"]}
    assert rows(shell, f"xquery://li ! {built}", imports, page, name) == [["1", "1"], ["2", "2"]]


def test_a_regex_may_name_its_groups_and_a_bad_one_is_explained(shell):
    assert field(shell, "extract(h1, '(?P<end>d.*)', 1)").data == {"x": "day"}
    assert field(shell, "extract(h1, '(')").err.endswith("bad regular expression: Unclosed group\n")


@pytest.mark.parametrize(
    "path", ["xquery:form(//form)", "xquery:map {'f': form(//form)}", "pattern:<form>{form(.)}</form>"]
)
def test_a_form_is_no_field(shell, path):
    outcome = shell.run({"x": [path, "first"]}, shell.write("page.html", "<form action=/s></form>"))
    assert outcome.status == 2 and 'use it as "follow" or "next"' in outcome.err
