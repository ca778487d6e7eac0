import random

import pytest

import scrapeflow


@pytest.fixture
def find(shell):
    def find(page, *chain, **config):
        return shell.run({**config, "imports": {"x": list(chain)}}, shell.write("a.html", page)).data["x"]

    return find


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("Unit 4<br>12 Mill Lane", "Unit 4\n12 Mill Lane"),
        ("Oak <b>desk</b> lamp", "Oak desk lamp"),
        ("H<sub>2</sub>O", "H2O"),
        ('<style>.n{}</style><span style="display:none">0007</span>415', "415"),
        ('a<span hidden>b</span><script>c</script><i style="color:red; VISIBILITY: hidden">d</i>', "a"),
        ("a<noscript>b</noscript><template>c</template><svg><title>d</title></svg><!-- e -->", "a"),
        ("\n  a \n\t <b> b </b> <i></i> c  ", "a b c"),
        ("&nbsp;4&nbsp;€&#x202f;x&nbsp;&nbsp;y\u3000z ", "4 € x  y\u3000z"),
        ("<h2>a</h2> <p> b </p>c<div><div>d</div></div><ul><li>e<li>f</ul>", "a\nb\nc\nd\ne\nf"),
        ("a <br> <br> b<br><p>c<br></p>", "a\n\nb\nc"),
        ("x<pre>  a\n    <b>b</b>\tc</pre>y", "x\n  a\n    b\tc\ny"),
        ("<table><tr><td>a <td><td> c<tr><th>d</table>", "a\t\tc\nd"),
        ('a<span style="display:block">b</span><div style="display:inline">c</div>d', "a\nb\ncd"),
    ],
)
def test_inner_text_is_what_a_browser_shows(find, markup, expected):
    # One element and a column of them take different routes.
    assert find(f"<section>{markup}</section>", "section", "one", "innerText") == expected
    assert find(f"<section>{markup}</section>" * 6, "section") == [expected] * 6


def test_text_of_elements_that_keep_their_spaces_or_are_not_shown(find):
    page = (
        "<title> A\n title </title><script> a  < b </script><pre>" + "<b>x  y</b>" * 6 + "</pre><p hidden>h"
    )
    assert find(page, "//title | //script | //p") == ["A title", "a  < b", "h"]
    assert find(page, "//b") == ["x  y"] * 6


@pytest.mark.parametrize(
    ("page", "path", "expected"),
    [
        ("<table><tr><td>bolt<td><td>40", "//td", ["bolt", "", "40"]),
        ("\n<tr><td>é<td>b", "css:tr td", ["é", "b"]),
        ("<table><tr><td>kiln", "//table/tbody/tr/td", ["kiln"]),
        ("<ul><li><div>tea</li><li>rye</li></ul>", "ul/li", ["tea", "rye"]),
        ("<html><body><p>a</p></body></html><p>b</p>", "p", ["a", "b"]),
        ("<title>t</title><svg><title>icon</title></svg>", "//title", ["t"]),
        ("<title>t</title><svg><title>icon</title></svg>", "css:title", ["t"]),
        ("<title>t</title><svg><title>icon</title></svg>", "//svg/title", ["icon"]),
        ("<p>a</p><template><p>{{b}}</p></template>", "css:p", ["a"]),
        ("<p>a</p><template><p>b</p></template>", "css:template p", ["b"]),
        ("<div><template shadowrootmode=open><p>a</p></template></div>", "css:p", ["a"]),
        ("<P ID=x>a</P><o:p>b</o:p>", "//P[@ID] | //o:p", ["a", "b"]),
        ("<p>abc</p>", "substring(p, number('x'))", ""),
        ("<p>abc</p>", "substring(p, 2)", "bc"),
        ("<p>a</p><!-- note -->", "//comment()", ["note"]),
        ("<p>a</p><p>b</p>", "count(p) > 1", True),
        ("<p>1.5</p><p>2</p>", "sum(p)", 3.5),
        ("<p>a<b>b</b>c</p>", "css:p::text", ["a", "c"]),
        ("<p>a<b>b</b>c</p>", "css:p ::text", ["a", "b", "c"]),
        ("<p>a<b>b</b>c</p>", "css:b$text()", ["b"]),
        ("<a href=x></a><a></a><a href>", "css:a::attr(href)", ["x", ""]),
        ("<a href=x></a>", 'css:a$attr("href")', ["x"]),
        ("<a href=x></a><img src=y>", "css:a::attr(href), img::attr(src)", ["x", "y"]),
        ('<dt>It\'s, "a"<dd>1<dt>b<dd>2', "css:dt:contains('It\\'s, \"a\"') + dd", ["1"]),
        ("<p><b>a</b></p><p><b>b</b></p>", "css:p:has(b:contains(b))", ["b"]),
        ("<title>x y</title><p>x", "css:title:contains('x')", ["x y"]),
        ("<p>a</p><p><b>b</b></p>", "css:p:not(:has(b))", ["a"]),
    ],
)
def test_paths(find, page, path, expected):
    assert find(page, path) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("css::scope", ["a\nb"]),
        ("css::scope > b", ["a"]),
        ("css:> b", ["a"]),
        ("css::scope b", ["a", "b"]),
        ("css::scope + i", ["c"]),
        ("css:::attr(id)", ["d"]),
        ("css::scope.other", []),
    ],
)
def test_css_from_a_record(find, path, expected):
    assert find("<div id=d><b>a</b><p><b>b</b></p></div><i>c</i>", path, main="div") == expected


@pytest.mark.parametrize(
    "path",
    ["h1.title", "ul > li", ".price", "#main", "div p", "a[href]", "li:first-child", "a::text", "h1, h2"],
)
def test_css_without_its_prefix_is_a_config_error(shell, path):
    outcome = shell.run({"x": [path]}, shell.write("a.html", ""))
    assert outcome.status == 2
    assert f'write "css:{path}"' in outcome.err


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("table/tr", "tbody"),
        ("//table[@id='t'][1]/tr/td", "tbody"),
        ("css:table.t > tr", "tbody"),
        ("//a[nope(.)]", "unknown function 'nope'"),
        ("//a[contains(.)]", "contains"),
        ("//a[$nope]", "unknown variable"),
        ("css:a:nope", "not a valid CSS selector"),
    ],
)
def test_a_path_that_can_never_work_is_a_config_error(shell, path, expected):
    outcome = shell.run({"x": [path]}, shell.write("a.html", ""))
    assert outcome.status == 2
    assert expected in outcome.err


@pytest.mark.parametrize(
    ("page", "reader"),
    [
        ("<p>Crème 4 €".encode(), {}),
        (b"<meta charset=iso-8859-1><p>Cr\xe8me 4 \x80", {}),
        (b"<p>Cr\xe8me 4 \x80", {}),
        ("<meta charset=iso-8859-1><p>Crème 4 €".encode("utf-8-sig"), {}),
        ("<p>Crème 4 €".encode("utf-16"), {}),
        ('<?xml version="1.0" encoding="ISO-8859-15"?><p>Crème 4 €</p>'.encode("iso-8859-15"), {}),
        (b"<meta charset=utf-8><p>Cr\xe8me 4 \x80", {"encoding": "latin-1"}),
        ("<p>Crème 4 €".encode("cp858"), {"encoding": "cp858"}),
    ],
)
def test_encodings_as_a_browser_decides_them(find, page, reader):
    assert find(page, "p", "one", reader={"type": "html", **reader}) == "Crème 4 €"
    assert "Crème 4 €" in find(page, "$raw", reader={"type": "html", **reader})


@pytest.mark.parametrize("root", ['<html xmlns="http://www.w3.org/1999/xhtml">', "<html>"])
@pytest.mark.parametrize(
    "empty", ["<title/>", '<script src="a/b.js" />', "<iframe/>", "<textarea/>", "<style/>"]
)
def test_self_closed_tags_swallow_nothing(find, root, empty):
    for page in (f"<head>{empty}</head><body><p>a</p>", f"<body>{empty}<p>a</p>"):
        assert find(f"{root}{page}</body></html>", "p") == ["a"]


def test_xhtml_is_read_as_xml_means_it(find):
    page = '<?xml version="1.0"?><body><a id="top"/><p><![CDATA[a < b]]></p><script>w("<b/>")</script></body>'
    assert find(page, {"all": ["a", "p", "script"]}) == [[""], ["a < b"], ['w("<b/>")']]


@pytest.mark.parametrize(
    "path",
    [
        "following-sibling::dd[1]",
        "preceding-sibling::*[@id][1]/@id",
        "preceding::div[1]/@id",
        "following::div[b][1]/@id",
        "concat(preceding::h2[1], '/', following-sibling::dd[2][1], '/', ../following::h2[1])",
    ],
)
def test_nearest_steps_give_the_same_on_a_long_page(shell, path):
    chance = random.Random(1)
    tags = ["<dt>{}</dt>", "<dt>{}</dt>", "<dd>{}</dd>", "<div id={}>", "</div>", "<h2>{}</h2>", "<b>{}</b>"]
    tags.append("<dt><div id={}><b></b></div></dt>")
    page = "".join(chance.choice(tags).format(number) for number in range(900))
    # Spelling out the position keeps the second path on the plain route.
    imports = {"ours": path, "plain": path.replace("[1]", "[position() = 1]")}
    records = shell.run({"each": "css:dt", "imports": imports}, shell.write("a.html", page)).data
    assert len(records) > 200 and any(record["ours"] for record in records)
    assert [record["ours"] for record in records] == [record["plain"] for record in records]


def test_endless_nesting_is_refused_and_never_flattened(shell, find):
    assert find("<div>" * 508 + "<p>a", "//p") == ["a"]
    assert find("<table>" + "<tr><td>x<br>" * 20_000, "count(//td)") == 20_000
    closed_again = "<p>a</p>" * 9000 + "<em>a " * 300_000 + " b</em>" * 300_000
    for page in ("<div>" * 510 + "<p>a", "<table><td>" + "<font>x" * 50_000 + "</table><p>a", closed_again):
        assert "nested more than 511 levels" in shell.run({"x": "p"}, shell.write("a.html", page)).err
    config = {"limits": {"nesting": 20}, "imports": {"x": ["//p", "one"]}}
    assert shell.run(config, shell.write("a.html", "<div>" * 17 + "<p>a")).data == {"x": "a"}
    assert "nested more than 20 levels" in shell.run(config, shell.write("a.html", "<div>" * 18 + "<p>a")).err


def test_a_subclass_repairs_text_and_tree(shell):
    class Repairing(scrapeflow.HtmlReader):
        def fix_text(self, html):
            return html.replace("<!--", "")

        def fix_dom(self, soup):
            for row in soup.select("tr.first"):
                second = row.find_next_sibling("tr")
                row.wrap(soup.new_tag("div", attrs={"class": row["class"][0]})).append(second)

    shell.write("a.html", b"<meta charset=latin1><!--<table><tr class=first><td>\xe9<tr><td>b</table>")
    (record,) = scrapeflow.records(
        {"reader": Repairing, "each": "css:div.first", "imports": {"x": ".//td"}}, "a.html"
    )
    assert record.x == ["é", "b"]


def test_attributes_with_capitals(find):
    page = '<svg></svg><svg viewBox="0 0 1 1"></svg><a HREF="x">a</a><a>b</a>'
    assert find(page, "css:svg::attr(viewBox)") == ["0 0 1 1"]
    assert find(page, "css:a::attr(HREF)") == ["x"]


def test_what_fix_dom_puts_before_the_page_comes_first(shell):
    class Prefacing(scrapeflow.HtmlReader):
        def fix_dom(self, soup):
            for text in "21":
                soup.insert(0, soup.new_tag("p", string=text))
            soup.append(soup.new_tag("p", string="4"))

    (record,) = scrapeflow.records(
        {"reader": Prefacing, "imports": {"p": "p"}}, shell.write("a.html", "<p>3")
    )
    assert record.p == ["1", "2", "3", "4"]
