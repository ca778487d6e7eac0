import pytest

PAGE = """<base href="/v2/"><ul><li data-href="x" my_id="7">b<li> <li>a<li>b</ul>
<div id=d style="x"><p onclick=f class=k>One <sup>[1]</sup></p><a href=" item/7?q=1#top ">go</a></div>"""


def run(shell, chain):
    config = {"reader": {"type": "html", "base_url": "https://shop.example/a/b"}, "imports": {"x": chain}}
    return shell.run(config, shell.write("a.html", PAGE))


def value(constant, *filters):
    return [{"value": constant}, *filters]


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (["//li", "not_empty"], ["b", "a", "b"]),
        (["//li", "unique"], ["b", "", "a"]),
        (["//li", {"limit": 1}], ["b"]),
        (["//li", {"slice": 2}], ["a", "b"]),
        (["//li", {"slice": {"start": 1, "stop": -1}}], ["", "a"]),
        (["//li", {"matches": "b"}, "attrib_data_href"], ["x", None]),
        (["//li", {"excludes": "b"}], ["", "a"]),
        (["//li", "sort", "reverse"], ["b", "b", "a", ""]),
        (value(["10", None, "9"], "int", "sort"), [9, 10, None]),
        (value(["a b", None, "c"], "split", "flatten"), ["a", "b", "c"]),
        (value(None, "unique"), []),
        (value("a", "reverse"), ["a"]),
        (["//li", "first"], "b"),
        (["//u", "last"], None),
        (["//u", "max_one", "innerText", "int"], None),
        (["//li", {"nth": -2}], "a"),
        (["//li", {"nth": 9}], None),
        (value(["a", None, 1], {"join": "+"}), "a+1"),
        ([{"all": ["//sup", "//u", "//a"]}, "join"], "[1] go"),
        (["//li", "count"], 4),
        (value(None, "count"), 0),
        (["//u", "exists"], False),
        (value([1, None, 2], "sum"), 3),
        (value(["0.1", "0.2"], "decimal", "sum"), 0.3),
        (value([3, None, 10], "max"), 10),
        (["//u", "int", "min"], None),
        (["//li", "attrib_my_id"], ["7", None, None, None]),
        (["//p", "one", {"attr": "class"}], "k"),
        (["//li[2]", "one", "textContent"], " "),
        (["//p", "one", "innerHTML"], "One <sup>[1]</sup>"),
        (["//p", "one", {"remove_attr": ["onclick", "class"]}, "HTML"], "<p>One <sup>[1]</sup></p>"),
        ({"all": [["//p", "one", {"remove": "css:sup"}], ["//p", "one"]]}, ["One", "One [1]"]),
        (["//p", "one", {"remove": "//sup"}], "One"),
        (["//ul", "one", {"select": "xquery:li[last()]"}, "first"], "b"),
        (["//div", "one", {"select": "pattern:<sup>{.}</sup>"}, "first"], "[1]"),
        (["//ul | //div", {"select": "css:a"}], [[], ["go"]]),
        (["//div", "one", {"select": "a/@href"}, "one", "trim"], "item/7?q=1#top"),
        (["//ul", "one", {"remove": "li[position() > 1]"}, "to_markdown"], "- b"),
        (value(" a \n b ", "squish", "upper"), "A B"),
        (value("*A*", {"trim": "*"}, "lower"), "a"),
        (value("a.b", {"replace": {"old": ".", "new": "-"}}), "a-b"),
        (value(["a12", "b"], {"regex": "\\d+"}), ["12", None]),
        (value("a=1", {"regex": "(\\w)=(\\d)"}), "a"),
        (value("a=1", {"regex_replace": {"pattern": "(\\w)=(\\d)", "replacement": "\\2\\1"}}), "1a"),
        (value("a,,b", {"split": ","}), ["a", "", "b"]),
        (value(7, {"format": "SKU-{:03d}"}), "SKU-007"),
        (value("{x}", {"format": "<{}>"}), "<{x}>"),
        (value(["S", None], {"lookup": {"S": "small"}}), ["small", None]),
        (value(["N/A", " - ", "3"], {"null_if": ["N/A", "-"]}, "int"), [None, None, 3]),
        (value("a<b\nc", "nl2br"), "a&lt;b<br>\nc"),
        (value(["Yes", "0", ""], "bool"), [True, False, None]),
        (value("4.3.2025", {"date": "%d.%m.%Y"}, {"format_date": "%Y/%m"}), "2025/03"),
        (["//a/@href", "one", "absolute_url"], "https://shop.example/v2/item/7?q=1#top"),
        (value(["/x", "y.png", "../z", "//h.example/", "mailto:a@b"], "absolute_url"),
         ["https://shop.example/x", "https://shop.example/v2/y.png", "https://shop.example/z",
          "https://h.example/", "mailto:a@b"]),
        (value("https://a.example/b/c?d=1#e", "url_path_and_query"), "/b/c?d=1"),
        (value("https://a.example/b/c%20d.png?e=/f", "basename"), "c d.png"),
        (value(5, {"range": {"min": 5, "max": 5}}, {"one_of": [5]}, {"must_match": "^5$"}), 5),
        (value("0", "int", {"default": 99}), 0),
        (value(False, {"default": True}), False),
        (value("", "int", {"default": 99}), 99),
        (["//li[2]", "one", {"default": "none"}], "none"),
        (["//u", {"default": ["none"]}], ["none"]),
        (value("", "date", {"default": "2025-01-31"}, {"format_date": "%j"}), "031"),
        (["//u", "not"], True),
        (value(0, "not"), False),
        ({"all": ["$url", "$host", "$path"]}, ["https://shop.example/a/b", "shop.example", "/a/b"]),
    ],
)  # fmt: skip
def test_filter(shell, chain, expected):
    assert run(shell, chain).data["x"] == expected


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (["//u", "one"], "filter one: no match"),
        (["//li", "max_one"], "4 matches"),
        (value("Sm", {"lookup": {"S": 1}}), "not in the lookup table"),
        (value("maybe", "bool"), "lookup"),
        (value(["9", "10"], "max"), "put int or decimal first"),
        (value(6, {"range": {"max": 5}}), "above the maximum, 5"),
        (value("2020-01-01", "date", {"range": "2025-01-01"}), "below the minimum"),
        (value("c", {"one_of": ["a"]}), "not one of ['a']"),
        (value(["1", "x"], {"must_match": "\\d"}), "value 'x'"),
        (value(None, "not_null"), "there is no value"),
        (["//a | //a/@href", "attrib_x"], "takes an element"),
        (["number(//p)"], "gives no number"),
    ],
)
def test_a_filter_refuses(shell, chain, expected):
    outcome = run(shell, chain)
    assert outcome.status == 1
    assert expected in outcome.err


def test_a_long_column_of_copies_keeps_its_order_and_its_faults(shell):
    page = "".join(f"<p>{number if number != 777 else 'x'}<sup>1</sup>" for number in range(1200))
    config = {"rejects": "r.jsonl", "each": "p", "imports": {"n": [".", "one", {"remove": "sup"}, "int"]}}
    outcome = shell.run(config, shell.write("a.html", page))
    assert [record["n"] for record in outcome.data] == [n for n in range(1200) if n != 777]
    assert [reject["index"] for reject in shell.lines("r.jsonl")] == [777]


def test_a_relative_link_needs_a_base(shell):
    outcome = shell.run({"x": ["a/@href", "absolute_url"]}, shell.write("a.html", "<a href=x></a>"))
    assert outcome.status == 1
    assert '"base_url"' in outcome.err


@pytest.mark.parametrize(
    ("name", "text", "chain"), [("a.csv", "id\nAB12\n", ["id"]), ("a.html", "<p>AB12", ["p", "one"])]
)
def test_slice_on_one_text_points_to_regex(shell, name, text, chain):
    outcome = shell.run({"x": [*chain, {"slice": 2}]}, shell.write(name, text))
    assert outcome.status == 2
    assert "regex" in outcome.err


def test_slice_refuses_a_text_that_json_has_in_place_of_a_list(shell):
    file = shell.write("a.jsonl", '{"a": [1, 2, 3]}\n{"a": "AB12"}\n{"a": null}\n')
    outcome = shell.run({"rejects": "r.jsonl", "imports": {"x": ["a", {"slice": 2}]}}, file)
    assert outcome.data == [{"x": [3]}, {"x": []}]
    assert ["regex" in reject["message"] for reject in shell.lines("r.jsonl")] == [True]
