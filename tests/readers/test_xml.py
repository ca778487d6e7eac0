import pytest
from lxml import etree

from scrapeflow.readers.xml import cutting

RSS = """<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/" xml:lang="en">
<channel><title>Kiln news</title>
<item><title> Glaze </title><atom:link href="/self"/><link>/glaze</link><dc:creator>Ada</dc:creator>
  <pubDate dc:kind="First">2025-03-04</pubDate><guid isPermaLink="false">g1</guid>
  <description><![CDATA[<p>Line 1</p>
<p>H<sub>2</sub>O</p>]]></description><note>Oak <b>desk</b><!-- c --> lamp</note>
  <author><name>Ada</name><email>a@example.com</email></author></item>
</channel></rss>"""


def field(shell, chain, **options):
    config = {"reader": {"type": "xml", **options}, "each": "//item", "imports": {"v": chain}}
    return shell.run(config, shell.write("in.xml", RSS)).data[0]["v"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("title", ["Glaze"]),
        ("link", ["/glaze"]),
        ("atom:link/@href", ["/self"]),
        ("creator", ["Ada"]),
        ("dc:creator", ["Ada"]),
        ("atom:creator", []),
        (".//name", ["Ada"]),
        (".//link", ["/glaze"]),
        ("pubDate/@kind", ["First"]),
        ("pubDate/@dc:kind", ["First"]),
        ("author", ["Ada\na@example.com"]),
        ("note", ["Oak desk lamp"]),
        ("description", ["<p>Line 1</p>\n<p>H<sub>2</sub>O</p>"]),
    ],
)
def test_plain_steps_and_xpath_agree(shell, path, expected):
    assert field(shell, path) == field(shell, f"({path})[true()]") == expected


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        ("count(dc:*)", 1),
        ("../title", ["Kiln news"]),
        ("string(/rss/@xml:lang)", "en"),
        ("concat(guid, '-', $index)", "g1-0"),
        ("css:pubDate", ["2025-03-04"]),
        ("css:dc|creator::text", ["Ada"]),
        ("css:atom\\:link::attr(href)", ["/self"]),
        ("css:guid[isPermaLink=false]", ["g1"]),
        ("css:guid[isPermaLink='FALSE' i]", ["g1"]),
        ("css:author > :nth-child(even), note:contains(Oak) b", ["desk", "a@example.com"]),
        (["guid", "one", "attrib_isPermaLink"], "false"),
        (["note", "one", {"remove": "b"}, "squish"], "Oak lamp"),
        (["author", "one", {"select": "name"}, "one"], "Ada"),
        (["description", "one", "to_markdown"], "Line 1\n\nH2O"),
        (["note", "one", "textContent"], "Oak desk lamp"),
    ],
)
def test_paths_and_filters(shell, chain, expected):
    assert field(shell, chain) == expected


def test_declared_prefixes_match_by_uri(shell):
    namespaces = {"d": "http://purl.org/dc/elements/1.1/", "dc": "urn:other"}
    assert field(shell, "d:creator", namespaces=namespaces) == ["Ada"]
    assert field(shell, "d:creator[1]", namespaces=namespaces) == ["Ada"]
    assert field(shell, "dc:creator", namespaces=namespaces) == []


@pytest.mark.parametrize("each", ["url", "urlset/url", "/urlset/url", "//url", "css:urlset > url", "css:url"])
@pytest.mark.parametrize("prefix", ["", "s:"])
def test_a_sitemap_needs_no_prefixes(shell, each, prefix):
    text = '<_urlset xmlns{}="http://www.sitemaps.org/schemas/sitemap/0.9"><_url><_loc>/a</_loc></_url></_urlset>'
    shell.write("in.xml", text.format(":s" * bool(prefix)).replace("_", prefix))
    reader = {"type": "xml", "base_url": "https://example.com/"}
    config = {"reader": reader, "each": each, "imports": {"loc": ["loc", "one", "absolute_url"]}}
    assert shell.run(config, "in.xml").data == [{"loc": "https://example.com/a"}]


@pytest.mark.parametrize(
    "content",
    [
        "<a>Crème €</a>".encode("utf-8-sig"),
        '<?xml version="1.0" encoding="UTF-16"?><a>Crème €</a>'.encode("utf-16"),
        '\n\n<?xml version="1.0" encoding="ISO-8859-1"?><a>Crème €</a>'.encode("cp1252"),
        '<!DOCTYPE a [<!ENTITY euro "€">]><a>Crème &euro;</a>'.encode(),
    ],
)
def test_encodings_and_entities(shell, content):
    assert shell.run({"v": [".", "one"]}, shell.write("in.xml", content)).data == {"v": "Crème €"}


def test_external_entities_are_not_read(shell):
    shell.write("private.txt", "the private text")
    shell.write("in.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{shell.folder}/private.txt">]><a>&e;</a>')
    outcome = shell.run({"v": "."}, "in.xml")
    assert outcome.status == 1
    assert "external entities are never read" in outcome.err
    assert "the private text" not in outcome.out + outcome.err


def test_entities_that_multiply_are_refused(shell):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    outcome = shell.run(
        {"v": "."}, shell.write("in.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e7;</a>')
    )
    assert outcome.status == 1
    assert "entities expand to more than 1 MB" in outcome.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n<a>\n<b></a>", ["line 3", "mismatch"]),
        ("<a>\nR & D</a>", ["line 2", "&amp;"]),
        ("<a><b>", ["cut short"]),
        ("<!DOCTYPE html><html><br></html>", ['"html" reader']),
        ("", ["empty"]),
        (b"<a>\n\xe8</a>", ["line 2", '"encoding"']),
    ],
)
def test_bad_xml_names_the_place_and_the_cause(shell, text, words):
    outcome = shell.run({"v": "."}, shell.write("in.xml", text))
    assert outcome.status == 1
    assert [word for word in ["in.xml", *words] if word not in outcome.err] == []


@pytest.mark.parametrize(
    ("path", "advice"), [("a[", "XPath"), ("a[nope()]", "nope()"), ("a > b", "css:a > b")]
)
def test_a_wrong_path_is_a_config_error(shell, path, advice):
    outcome = shell.run({"reader": "xml", "imports": {"v": path}}, "absent.xml")
    assert outcome.status == 2
    assert advice in outcome.err


COUNT = 70_000
FEED = '<feed xmlns="urn:f" id="f">\n' + "".join(
    f'<entry k="{n % 2}"><n>{n}</n></entry>\n' for n in range(COUNT)
)


@pytest.mark.parametrize("each", ["//entry[@k='1']", "css:feed > entry[k='1']"])
def test_a_large_feed_is_read_in_parts(shell, each):
    shell.write("in.xml", FEED + "</feed>")
    imports = {"n": ["n", "one", "int"], "line": "$line"}
    config = {"limits": {"document_bytes": 1_500_000}, "each": each, "imports": imports}
    assert shell.run(config, "in.xml", "--jobs", 2).data == [
        {"n": n, "line": n + 2} for n in range(1, COUNT, 2)
    ]


@pytest.mark.parametrize(
    ("each", "path", "expected"),
    [("//entry[last()]", "n", COUNT - 1), ("entry[2]", "n", 1), ("entry[n = 69999]", "../entry[1]", 0)],
)
def test_paths_that_need_the_whole_document_get_it(shell, each, path, expected):
    config = {"each": each, "imports": {"n": [path, "one", "int"]}}
    assert shell.run(config, shell.write("in.xml", FEED + "</feed>")).data == [{"n": expected}]


@pytest.mark.parametrize("ending", ["<entry></entri></feed>", "<entry>"])
def test_a_large_feed_with_a_fault_is_rejected_whole(shell, ending):
    shell.write("in.xml", FEED + ending)
    shell.write("good.xml", "<feed><entry><n>1</n></entry></feed>")
    outcome = shell.run(
        {"rejects": "bad.jsonl", "each": "entry", "imports": {"n": "n"}}, "in.xml", "good.xml"
    )
    assert outcome.data == [{"n": ["1"]}]
    assert [reject["line"] for reject in shell.lines("bad.jsonl")] == [COUNT + 2]


TRICKY = b"""<?xml version="1.0"?><!-- <r> --><!DOCTYPE f [<!-- ' ] --><!ENTITY e "]>">]>
<f xmlns:p="urn:p" a=">"><g n='1'><r>&e;</r><r/><r a="/>"><r>in</r><![CDATA[</r>]]></r>
<rr>no</rr></g><!-- </f> --><g n='2'><?pi </g> ?>
<r>a<!-- </r> --></r> <r>b</r><r>c</r ><p:r><r>d</r></p:r><h/></g></f><!-- end -->"""


@pytest.mark.parametrize("size", [1, 3, 10, 25, 60, 150])
def test_parts_hold_the_records_of_the_whole(monkeypatch, size):
    def records(content, first_line=1):
        found = etree.fromstring(content).iter("{*}r")
        return [
            (etree.tostring(r, with_tail=False), r.getparent().get("n"), r.sourceline + first_line)
            for r in found
        ]

    monkeypatch.setattr(cutting, "_PART_SIZE", size)
    parts = list(cutting.split_records((TRICKY[p : p + size] for p in range(0, len(TRICKY), size)), "r", 1))
    assert len(parts) > 1
    assert [record for part in parts for record in records(*part)] == records(TRICKY)


def test_many_records_keep_their_own_children(shell):
    entries = "".join(f"<e>{f'<t>{n}</t>' * (n % 3)}<x><t>deeper</t></x></e><t>beside</t>" for n in range(40))
    found = shell.run(
        {"each": "e", "imports": {"t": ["t", "int"]}}, shell.write("in.xml", f"<f>{entries}</f>")
    ).data
    assert found == [{"t": [n] * (n % 3)} for n in range(40)]


def test_a_search_of_the_whole_document_inside_a_record_is_refused(shell):
    outcome = shell.run({"each": "//item", "imports": {"v": "//creator"}}, shell.write("in.xml", RSS))
    assert outcome.status == 1
    assert "write .//creator" in outcome.err


def test_deep_nesting(shell):
    assert shell.run({"v": "."}, shell.write("in.xml", "<a>" * 1500 + "x" + "</a>" * 1500)).data == {
        "v": ["x"]
    }


@pytest.mark.parametrize("start", ["<f>", '<f xmlns="urn:f">', '<f><h xmlns="urn:other"/>'])
def test_sibling_axes(shell, start):
    shell.write("in.xml", f"{start}<h>A</h><e/><e/><h>B</h><e/></f>")
    config = {"each": "e", "imports": {"h": ["preceding-sibling::h[1]", "one"]}}
    assert shell.run(config, "in.xml").data == [{"h": "A"}, {"h": "A"}, {"h": "B"}]


def test_an_inner_base_counts_for_links(shell):
    entries = '<entry xml:base="b/"><link href="c"/></entry><entry><link href="d"/></entry>'
    file = shell.write("in.xml", f'<feed xml:base="http://h.example/a/">{entries}</feed>')
    outcome = shell.run({"each": "entry", "imports": {"u": ["link/@href", "one", "absolute_url"]}}, file)
    assert outcome.data == [{"u": "http://h.example/a/b/c"}, {"u": "http://h.example/a/d"}]


def test_xhtml_reads_as_a_browser_shows_it(shell):
    div = '<div xmlns="http://www.w3.org/1999/xhtml"><p><b>H</b><i>i</i></p><p>Unit 4<br/>12 Lane</p></div>'
    file = shell.write("in.xml", f"<entry><content>{div}</content></entry>")
    assert shell.run({"v": ["content", "one"]}, file).data == {"v": "Hi\nUnit 4\n12 Lane"}


@pytest.mark.parametrize("each", ["a", ["a"]], ids=["in parts", "whole"])
def test_lines_past_65535(shell, each):
    file = shell.write("in.xml", "\n<r><a/>" + "\n" * 70_000 + "<a><b/></a>\n<a/>\n<a>\n\n<b>x</b></a></r>")
    records = shell.run({"each": each, "imports": {"line": "$line"}}, file).data
    assert [record["line"] for record in records] == [2, 70_002, 70_003, 70_004]


def test_a_namespace_may_be_any_text_but_hides_no_other_fault(shell):
    start = '<r xmlns="Müller und Co">' + '<a xmlns:x="a b">1</a>' * 200
    assert shell.run({"v": "count(a)"}, shell.write("in.xml", f"{start}</r>")).data == {"v": 200}
    for end in ("<a></r>", "<a>", "<a>&nosuch;</a></r>"):
        assert "not well-formed" in shell.run({"v": "a"}, shell.write("in.xml", start + end)).err
