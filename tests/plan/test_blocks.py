import pytest

SHOP = """<h1>Shop</h1>
<div class=c id=a><b>Oak</b><i>4</i><ul><li>S</li><li>M</li><li>L</li></ul><p class=by><a>Ann</a></p></div>
<div class="c" id="b"><b>Elm</b><i>0</i><ul></ul></div>
<div class="c" id="c" data-old><b>Ash</b><i>7</i><ul><li>XL</li></ul><p class="by"><a>Bo</a></p></div>"""


def field(shell, written, **block):
    outcome = shell.run({"each": "css:.c", **block, "imports": {"x": written}}, shell.write("a.html", SHOP))
    return [record["x"] for record in outcome.data]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"main": "css:.by", "imports": {"n": ["a", "one"]}}, [{"n": "Ann"}, None, {"n": "Bo"}]),
        ({"imports": {"n": ["b", "one"]}}, [{"n": "Oak"}, {"n": "Elm"}, {"n": "Ash"}]),
        (
            {"each": "css:li", "limit": 2, "imports": {"s": [".", "one"], "at": "$index"}},
            [[{"s": "S", "at": 0}, {"s": "M", "at": 1}], [], [{"s": "XL", "at": 0}]],
        ),
        (
            {
                "each": "css:li",
                "where": [[".", {"matches": "L"}]],
                "limit": 1,
                "imports": {"s": [".", "one"]},
            },
            [[{"s": "L"}], [], [{"s": "XL"}]],
        ),
        (
            {"each": ["b", "one", "lower", {"split": "l"}], "imports": {"s": "."}},
            [[{"s": "oak"}], [{"s": "e"}, {"s": "m"}], [{"s": "ash"}]],
        ),
        ({"value": {"k": [1]}}, [{"k": [1]}] * 3),
        ([{"any": [["css:.by", "one"], ["b", "one"]]}], ["Ann", "Elm", "Bo"]),
        ([{"any": ["css:li", "string(b)"]}], [["S", "M", "L"], ["Elm"], ["XL"]]),
        ([{"any": [["css:u", "one"], ["css:s", "one"]]}], [None] * 3),
        ([{"any": [["i", "one", "int"], {"value": 9}]}], [4, 0, 7]),
        ([{"any": ["css:.by", "css:ul"]}, "one", "attrib_class"], ["by", None, "by"]),
        ([{"all": [["@id", "one"], ["b", "one"]]}, {"join": "-"}], ["a-Oak", "b-Elm", "c-Ash"]),
        ("$line", [2, 3, 4]),
        ("$source", ["a.html"] * 3),
        ("concat($source, '#', $index)", ["a.html#0", "a.html#1", "a.html#2"]),
        (["//h1", "one"], ["Shop"] * 3),
        ("count(/*//b)", [3, 3, 3]),
        ("count(.//li)", [3, 0, 1]),
    ],
)
def test_field(shell, written, expected):
    assert field(shell, written) == expected


def test_each_may_give_attributes_or_text(shell):
    for path, expected in {"//div/@id": ["a", "b", "c"], "//b/text()": ["Oak", "Elm", "Ash"]}.items():
        assert field(shell, ".", each=path) == expected


@pytest.mark.parametrize(("name", "path"), [("a.html", "x"), ("a.html", "css:x"), ("a.xml", "x")])
def test_a_path_from_a_plain_value_is_a_clear_error(shell, name, path):
    shell.write("c.json", {"each": "xquery:(1, .)", "imports": {"x": path}})
    outcome = shell.process("c.json", shell.write(name, "<r><x>1</x></r>"))
    assert outcome.status == 1
    assert "a path starts from an element" in outcome.err


def test_inline_fields_join_their_parent(shell):
    by = {"main": "css:.by", "inline": True, "imports": {"author": ["a", "one"]}}
    outcome = shell.run(
        {"each": "css:.c", "imports": {"id": "string(@id)", "by": by}}, shell.write("a.html", SHOP)
    )
    assert outcome.data == [
        {"id": "a", "author": "Ann"},
        {"id": "b", "author": None},
        {"id": "c", "author": "Bo"},
    ]


def test_where_keeps_zero_and_counts_the_rest_as_skipped(shell):
    where = [["@data-old", "not"], ["i", "one", "int"]]
    config = {"each": "css:.c", "where": where, "imports": {"id": ["@id", "one"]}}
    outcome = shell.run(config, shell.write("a.html", SHOP))
    assert outcome.data == [{"id": "a"}, {"id": "b"}]
    assert "3 read, 2 written, 1 skipped, 0 rejected" in outcome.err


def test_a_list_of_nothing_counts_as_nothing(shell):
    assert field(shell, ["b", "one"], where=[["b", {"regex": "k"}]]) == ["Oak"]
    assert field(shell, {"any": [["b", {"regex": "k"}], "@id"]}) == [["k"], ["b"], ["c"]]


def test_where_runs_before_imports(shell):
    assert field(shell, ["css:.by", "one"], where=["css:.by"]) == ["Ann", "Bo"]


def test_any_does_not_hide_other_errors(shell):
    config = {"each": "css:.c", "imports": {"x": {"any": [["css:li", "one"], ["b", "one"]]}}}
    outcome = shell.run(config, shell.write("a.html", SHOP))
    assert outcome.status == 1
    assert "3 matches" in outcome.err


@pytest.mark.parametrize("path", ["//b", "string(//b)", "(//b)[1]", "//div/@id", "i | //b/text()"])
def test_a_document_wide_path_that_matches_inside_a_record_is_an_error(shell, path):
    outcome = shell.run({"each": "css:.c", "imports": {"x": [path, "first"]}}, shell.write("a.html", SHOP))
    assert outcome.status == 1
    assert "write .//" in outcome.err


@pytest.mark.parametrize(("main", "expected"), [("css:.c", "3 matches"), ("css:table", "no match")])
def test_main_is_exactly_one_node(shell, main, expected):
    outcome = shell.run({"main": main, "imports": {"x": "b"}}, shell.write("a.html", SHOP))
    assert outcome.status == 1
    assert f"field main: {expected}" in outcome.err


def test_main_is_where_relative_paths_start(shell):
    config = {"main": "css:#c", "imports": {"b": "b", "li": "css:li", "all": "count(//b)"}}
    assert shell.run(config, shell.write("a.html", SHOP)).data == {"b": ["Ash"], "li": ["XL"], "all": 3}


def test_a_fault_in_a_nested_block_rejects_its_own_record(shell):
    sizes = {"each": "css:li", "imports": {"s": [".", "one", {"one_of": ["S", "M", "L"]}]}}
    config = {"each": "css:.c", "rejects": "r.jsonl", "imports": {"id": ["@id", "one"], "sizes": sizes}}
    assert [record["id"] for record in shell.run(config, shell.write("a.html", SHOP)).data] == ["a", "b"]
    (reject,) = shell.lines("r.jsonl")
    assert [reject[key] for key in ("field", "filter", "value", "index", "line")] == [
        "sizes.s",
        "one_of",
        "XL",
        2,
        4,
    ]
    assert reject["raw"].startswith('<div class="c" id="c"')


def test_the_config_fixes_the_shape_whatever_the_number_of_matches(shell):
    shell.write("one/a.html", "<p>x</p>")
    listing, detail = {"each": "p", "imports": {"p": "."}}, {"imports": {"p": "p"}}
    assert shell.run(listing, "one/a.html").data == [{"p": ["x"]}]
    assert shell.run(detail, "one/a.html").data == {"p": ["x"]}
    for arguments in (["one"], ["one/*.html"], ["one/a.html", "-o", "-"]):
        assert shell.run(detail, *arguments).data == [{"p": ["x"]}]
