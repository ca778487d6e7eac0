"""`scrapeflow.parse`, and models whose fields carry their paths."""

import html
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pytest
from pydantic import BaseModel, JsonValue, create_model

import scrapeflow
from scrapeflow import BadRecordError, ConfigError, HtmlReader, Node, Result, field, parse

PAGE = """<h1>Quotes</h1>
<div class=quote data-id=1><span class=text>Less &amp;amp; more</span>
  <span class=by><a href=/ada>Ada</a></span>
  <a class=tag>art</a> <a class=tag>life</a> <a class=tag>maths</a> <b>1,50</b></div>
<div class=quote data-id=2><span class=text>Begin</span> <b>n/a</b></div>"""


class Author(Result):
    name: str = field("css:a")
    link: str = field("css:a::attr(href)")


class Quote(Result):
    text: str = field("css:span.text")
    tags: list[str] = field("css:a.tag", limit=2)
    author: Author | None = field("css:.by", default=None)


def value(annotation, *chain, page=PAGE, **options):
    return parse(page).extract_model(scrapeflow.model({"v": (annotation, field(*chain, **options))})).v


def test_the_annotation_fixes_the_shape():
    assert value(str, "css:h1") == value(str | None, "css:h1") == "Quotes"
    assert (value(list[str], "css:h1"), value(list[str], "css:h2")) == (["Quotes"], [])
    assert value(tuple[int, ...], "//@data-id") == (1, 2)
    assert value(str | None, "css:h2") is None
    assert value(str, "css:.tag", "first") == "art"
    assert value(int, "count(//div)") == 2
    assert value(list[str], "css:.text", {"split": " "}, limit=4) == ["Less", "&amp;", "more", "Begin"]


@pytest.mark.parametrize(
    ("annotation", "path", "code"),
    [
        (str, "css:h2", "no_match"),
        (str, "css:.tag", "many_matches"),
        (str | None, "css:.tag", "many_matches"),
    ],
)
def test_the_number_of_matches_never_does(annotation, path, code):
    with pytest.raises(BadRecordError) as caught:
        value(annotation, path)
    assert (caught.value.reject.code, caught.value.reject.field) == (code, "v")


def test_defaults_are_for_no_match():
    assert value(str, "css:h2", default="none") == "none"
    assert value(int | None, "css:h2", default=5) == 5
    assert value(int, "css:p", default=5, page="<p>0") == 0
    assert value(list[str], "css:h2", default_factory=lambda: ["x"]) == ["x"]


def test_pydantic_s_options_and_the_annotated_form():
    class Row(Result):
        number: Annotated[int, field("@data-id", lt=2, description="The first only")]

    with pytest.raises(BadRecordError, match=r"line 5, record 1, field number, value 2: .* less than 2"):
        parse(PAGE).extract_models(Row, "css:.quote")
    assert Row.model_json_schema()["properties"]["number"]["description"] == "The first only"
    with pytest.raises(TypeError, match='no keyword "multiple"'):
        field("css:a", multiple=True)


def by_attribute(node, name):
    return node.attr(name)


def shout(text: str) -> str:
    return text.upper()


def links(node: Node) -> list[Node]:
    return node.select("css:a.tag")


class Tag:
    def __call__(self, node):
        return node.tag


@pytest.mark.parametrize(
    ("annotation", "chain", "expected"),
    [
        (list[int], ["css:.quote", lambda node: node.attrib["data-id"]], [1, 2]),
        (list[int], ["css:.quote", partial(by_attribute, name="data-id")], [1, 2]),
        (list[str], ["css:.quote", lambda node: node.first("css:.text")], ["Less &amp; more", "Begin"]),
        (
            list[str],
            ["css:.quote", links, "flatten", "first", lambda node: node.html],
            ['<a class="tag">art</a>'],
        ),
        (str, ["css:h1", Tag()], "h1"),
        (str, ["css:h1", shout], "QUOTES"),
        (str, ["css:h1", str.upper, lambda text: text[:2]], "QU"),
        (str, ["css:.text", "first", html.unescape], "Less & more"),
        (list[Any], ["//@data-id", int], [1, 2]),
        (Decimal, ["//@data-id", "first", Decimal], 1),
        (date, [{"value": "2025-03-04"}, date.fromisoformat], date(2025, 3, 4)),
    ],
)
def test_callables_get_a_node_unless_they_want_text(annotation, chain, expected):
    assert value(annotation, *chain) == expected


@pytest.mark.parametrize("reducer", ["min", "max"])
def test_a_required_field_with_nothing_to_compare_has_no_match(reducer):
    with pytest.raises(BadRecordError) as caught:
        value(int, "css:h2", "int", reducer)
    assert caught.value.reject.code == "no_match"


def test_an_error_in_a_callable_names_the_field_and_keeps_its_cause():
    with pytest.raises(BadRecordError, match=r"field v, filter <lambda>.* write \.text\.strip") as caught:
        value(str, "css:h1", lambda node: node.strip())
    assert isinstance(caught.value.__cause__, AttributeError)


def test_nesting_with_where_limit_and_groups():
    class Heading(BaseModel):
        title: str = field("css:h1")
        subtitle: str = field("css:h2", default="-")

    class Page(Result):
        heading: Heading
        quotes: list[Quote] = field("css:.quote", limit=1)
        untagged: list[Quote] = field("css:.quote", where=[["css:.tag", "not"]])

    page = parse(PAGE).extract_model(Page)
    assert page.heading == Heading(title="Quotes", subtitle="-")
    assert page.quotes == [
        Quote(text="Less &amp; more", tags=["art", "life"], author=Author(name="Ada", link="/ada"))
    ]
    assert page.untagged == [Quote(text="Begin", tags=[])]


def test_a_model_is_a_config_s_result_and_imports_override_it(shell):
    shell.write("a.html", PAGE)
    config = {"result": Quote, "each": "css:.quote"}
    assert list(scrapeflow.records(config, "a.html")) == parse(PAGE).extract_models(Quote, "css:.quote")
    scrapeflow.run({**config, "imports": {"text": ["@data-id", "one"]}}, "a.html", output="out.jsonl")
    assert shell.lines("out.jsonl")[1] == {"text": "2", "tags": [], "author": None}


def test_a_model_from_a_config_s_imports_gives_what_the_config_gives(shell):
    imports = {
        "_id": ["//@data-id", "first", "int"],
        "all tags": "css:.tag",
        "quotes": {"each": "css:.quote", "imports": {"text": ["css:.text", "one"]}},
    }
    shell.write("a.html", PAGE)
    scrapeflow.run({"result": scrapeflow.model(imports)}, "a.html", output="model.csv")
    scrapeflow.run({"imports": imports}, "a.html", output="config.csv")
    assert shell.read("model.csv") == shell.read("config.csv")


def test_every_fault_of_a_model_is_named_where_it_was_written():
    class Inner(Result):
        name: str = field("h1.title")
        replies: list["Inner"] = field("css:li")

    class Outer(Result):
        inner: Inner = field("css:div")
        price: int = field("css:b", "frist")
        title: str = field("css:h1", limit=2)

    with pytest.raises(ConfigError) as caught:
        parse(PAGE).extract_model(Outer)
    places = {problem.place for problem in caught.value.problems}
    assert places == {"Outer.inner.name", "Outer.inner.replies", "Outer.price[1]", "Outer.title"}
    with pytest.raises(ConfigError, match="carries no paths"):
        parse(PAGE).extract_model(scrapeflow.Result_Gallery)
    for wrong in (Result, dict):
        with pytest.raises(ConfigError, match="subclass"):
            parse(PAGE).extract_model(wrong)


def test_values():
    page = parse(PAGE)
    assert page.extract_value("css:b", "decimal") == Decimal("1.50")
    assert page.extract_value("css:.tag", "last") == "maths"
    assert page.extract_value("css:.text", {"split": " "}) == ["Less", "&amp;", "more"]
    assert page.extract_value("count(//h2)", default=7) == 0
    assert page.extract_values("css:.quote", lambda node: len(node.select("css:a"))) == [4, 0]
    with pytest.raises(BadRecordError, match="filter decimal, value 'n/a'"):
        page.extract_values("css:b", "decimal")
    with pytest.raises(ConfigError, match=r'^a path without a prefix .* "css:h1\.title"'):
        page.extract_value("h1.title")
    with pytest.raises(BadRecordError, match="no match for css:li"):
        page.extract_model(Quote, "css:li")


def test_options_and_a_reader_of_one_s_own():
    class Repairing(HtmlReader):
        def fix_text(self, html):
            return html.replace("[", "<").replace("]", ">")

    page = parse(
        "[a href=x]1.000 €".encode("cp1252"),
        Repairing,
        encoding="cp1252",
        base_url="https://a.example/",
        decimal=",",
    )
    assert page.extract_value("//a/@href", "absolute_url") == "https://a.example/x"
    assert page.extract_value("css:a", "int") == 1000
    with pytest.raises(ConfigError, match="base_url"):
        parse(PAGE, base_ulr="https://a.example/")


def test_one_question_does_not_change_the_answer_to_another():
    page = parse("<p>a</p><template><p>b</p></template>")
    assert [page.extract_values(path) for path in ("css:p", "//template//p", "css:p")] == [
        ["a"],
        ["b"],
        ["a"],
    ]


def test_a_redefined_filter_is_not_stale():
    for suffix in "12":

        @scrapeflow.map_filter
        def marked(text, suffix=suffix):
            return text + suffix

        assert parse(PAGE).extract_value("css:h1", "marked") == f"Quotes{suffix}"


def test_rows():
    class Item(Result):
        sku: str = field("sku")
        stock: int = field("stock", default=0)

    table = parse("Stock list\nsku;stock\n007;4\n008;\n", "csv")
    assert table.extract_models(Item) == [Item(sku="007", stock=4), Item(sku="008")]
    assert (table.extract_value("sku"), table.extract_values("sku")) == ("007", ["007", "008"])
    with pytest.raises(BadRecordError, match="line 3"):
        parse("sku;stock\n1;2\n3\n", "csv").extract_models(Item)


def test_json_keeps_its_values_and_lists():
    data = {
        "id": 89441000301234567891,
        "p": Decimal("0.10000000000000000001"),
        "grid": [[1], [2]],
        "no": None,
    }
    assert [parse(data).extract_value(key) for key in data] == list(data.values())
    assert value(list[list[int]], "grid", page=data) == value(Any, "grid", page=data) == [[1], [2]]
    assert (value(list[int], "no", page=data), value(list[int], "id", page=data)) == ([], [data["id"]])
    for annotation in (JsonValue, Any | None, list[list[int]] | int):
        assert value(annotation, "grid", page=data) == [[1], [2]]
    with pytest.raises(BadRecordError, match=r"field v\.n, value '1\.000'"):
        value(create_model("Plain", n=(int, ...)), "a", page={"a": {"n": "1.000"}})
    with pytest.raises(BadRecordError, match="line 2"):
        parse(json.dumps(data["grid"]) + "\n]", "json")


def test_users_models_pass_mypy(tmp_path):
    (tmp_path / "user.py").write_text(
        """from typing import assert_type
from scrapeflow import Node, Result, field, parse

def link(node: Node) -> str | None:
    return node.attr("href")

class Quote(Result):
    text: str = field("css:p", "first", {"split": ","}, str.strip)
    links: list[str] = field("css:a", link, limit=5)
    stars: int | None = field("css:b", lambda node: node.text, int, default=None)

page = parse("<p>")
assert_type(page.extract_model(Quote), Quote)
assert_type(page.extract_models(Quote, "css:div")[0].links, list[str])
page.extract_model(Quote).txet  # type: ignore[attr-defined]
"""
    )
    root = Path(scrapeflow.__file__).parent.parent
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "user.py"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_few_records_and_many_give_the_same_values():
    class Row(Result):
        name: str = field("css:b", "first", "upper")
        tag: str = field(".", lambda node: node.tag)
        price: Decimal | None = field("css:i")
        day: date = field("@title")
        tags: list[str] = field("css:u", "unique", limit=2)

    rows = '<p title="4 March 2025"><b>a<br>b</b><i>£1,50</i><u>x</u><u>x</u><p title=20250305><b>c</b>'
    few = parse(rows).extract_models(Row, "css:p")
    assert few[0] == Row(name="A\nB", tag="p", price="1.50", day="2025-03-04", tags=["x"])
    assert parse(rows * 20).extract_models(Row, "css:p") == few * 20


def test_every_exported_name_exists():
    assert [name for name in scrapeflow.__all__ if getattr(scrapeflow, name).__name__ != name] == []


def test_a_document_is_not_parsed_again_for_each_question():
    loads = []

    class Counting(scrapeflow.XmlReader):
        def load(self, document):
            loads.append(document)
            return super().load(document)

    feed = parse("<a><b>1</b><c>2</c></a>", Counting)
    assert [feed.extract_value(path) for path in ("//b", "//c", "/a/b", "//c")] == ["1", "2", "1", "2"]
    assert len(loads) <= 2


def test_a_feed_or_json_is_not_taken_for_html():
    assert parse(b'<?xml version="1.0"?><rss><link>x</link></rss>').extract_value("//link") == "x"
    assert parse('{"a": 1}').extract_value("a") == 1
    assert parse('<?xml version="1.0"?><html><p>a<br>b').extract_value("css:p") == "a\nb"


def test_a_document_is_loaded_once_for_all_its_questions():
    loads = []

    class Counting(scrapeflow.HtmlReader):
        def load(self, document):
            loads.append(document)
            return super().load(document)

    page = scrapeflow.parse("<p><b>1</b></p>", Counting)
    assert page.extract_value("css:b", "int") == 1
    assert page.extract_values("//p") == ["1"]
    assert page.extract_model(scrapeflow.model({"n": scrapeflow.field("b")}), "css:p").n == "1"
    assert len(loads) == 1
