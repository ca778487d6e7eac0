"""What users of xcrap and Wgit do with those libraries, done with `scrapeflow.parse`."""

import json
import shutil
from pathlib import Path

import pytest

import scrapeflow
from scrapeflow import Result, field, parse

PICTURE = Path(__file__).parents[1] / "files" / "receipt.png"
SHOP = """<h1> Second-hand
  books </h1>
<div class="book"><span class="title">Dune</span><p class="price">$7.50</p><p class="stars Four"></p>
  <a class="tag" href="/sf">sf</a><a class="tag" href="/old">classic</a><span class="year">1965</span></div>
<div class="book"><span class="title">Emma</span><p class="price">$3.00</p><p class="stars Two"></p>
  <span class="state">worn</span><span class="year">1815</span></div>
<footer><em>Open daily</em></footer>"""
NOTES = (
    "# Kiln 2.0\n\n## Added\n\n```\nkiln --fire\n```\n\n## Fixed\n\n| bug | days |\n|---|---|\n| leak | 3 |\n"
)
CATALOGUE = {
    "books": [
        {"title": "Dune", "tags": ["sf", "classic"], "author": {"name": "Herbert"}},
        {"title": "Emma", "tags": [], "author": {"name": "Austen"}},
    ],
    "more": None,
    "meta": {"v1.2": {"items": [1, 2]}},
}


class Book(Result):
    title: str = field("css:span.title::text")
    tags: list[str] = field("css:a.tag::text")
    state: str = field("css:.state::text", default="as new")


DUNE, EMMA = Book(title="Dune", tags=["sf", "classic"]), Book(title="Emma", tags=[], state="worn")


def test_values_by_css_and_xpath():
    page = parse(SHOP)
    assert page.extract_value("css:.title::text") == "Dune"
    assert page.extract_value("css:h2::text", default="n/a") == "n/a"
    assert page.extract_values("css:.title::text") == ["Dune", "Emma"]
    assert page.extract_values("css:.title::text", limit=1) == ["Dune"]
    assert page.extract_values("css:div.book a::attr(href)") == ["/sf", "/old"]
    assert page.extract_values("css:span:contains('Em')") == page.extract_values(
        "css:.book:nth-child(3) .title"
    )
    assert page.extract_value("//em/text()") == "Open daily"
    assert page.extract_value("normalize-space(//h1)") == "Second-hand books"


def test_the_first_match_and_every_match_through_a_model(tmp_path):
    (tmp_path / "shop.html").write_text(SHOP)
    page = parse(tmp_path / "shop.html")
    assert page.extract_model(Book, "css:.book") == DUNE
    assert page.extract_models(Book, "css:.book", limit=10) == [DUNE, EMMA]
    assert page.extract_models(Book, "css:.book", limit=1) == [DUNE]
    assert DUNE.model_dump() == {"title": "Dune", "tags": ["sf", "classic"], "state": "as new"}


def test_callables_on_elements():
    class Offer(Result):
        price: float = field("css:p.price", lambda node: float(node.first("css:::text").replace("$", "")))
        stars: str = field("css:p.stars", lambda node: node.attrib["class"].split()[-1])

    assert parse(SHOP).extract_model(Offer, "css:.book") == Offer(price=7.5, stars="Four")


def test_nested_grouped_and_transformed_models():
    class Footer(Result):
        hours: str = field("css:em")

    class Shop(Result):
        books: list[Book] = field("css:div.book")
        footer: Footer = field("css:footer")
        group: Footer = field()
        banner: Footer | None = field("css:header", default=None)
        dated_1815: Book = field("css:.year:contains('1815')", lambda node: node.first(".."))

    footer = Footer(hours="Open daily")
    assert parse(SHOP).extract_model(Shop) == Shop(
        books=[DUNE, EMMA], footer=footer, group=footer, dated_1815=EMMA
    )


def test_inheritance_and_a_model_from_a_dict():
    class Dated(Book):
        title: str = field("css:.title", "upper")
        year: int = field("css:.year::text")

    assert parse(SHOP).extract_model(Dated, "css:.book") == Dated(title="DUNE", tags=DUNE.tags, year=1965)
    heading = scrapeflow.model({"title": field("css:h1"), "motto": field("css:h2", default=None)})
    assert parse(SHOP).extract_model(heading).model_dump() == {"title": "Second-hand books", "motto": None}


@pytest.mark.parametrize("page", [lambda: parse(json.dumps(CATALOGUE), "json"), lambda: parse(CATALOGUE)])
def test_json(page):
    class Author(Result):
        name: str = field("name")

    class Entry(Result):
        title: str = field("title")
        tags: list[str] = field("tags")
        author: Author = field("author")

    class Catalogue(Result):
        more: bool = field("more", default=False)
        books: list[Entry] = field("books")

    assert page().extract_model(Catalogue).model_dump() == {"more": False, "books": CATALOGUE["books"]}
    assert [entry.title for entry in page().extract_models(Entry, "books", limit=5)] == ["Dune", "Emma"]
    assert page().extract_value("books[0].author.name") == "Herbert"
    assert page().extract_values("books[].author.name") == ["Herbert", "Austen"]
    assert page().extract_value('meta."v1.2".items') == [1, 2]


def test_markdown():
    class Readme(Result):
        title: str = field("css:h1::text")
        sections: list[str] = field("css:h2::text")

    page = parse(NOTES, "markdown")
    assert page.extract_value("css:h1::text") == "Kiln 2.0"
    assert page.extract_values("css:pre code::text") == ["kiln --fire\n"]
    assert page.extract_values("css:table tr td::text") == ["leak", "3"]
    assert page.extract_model(Readme) == Readme(title="Kiln 2.0", sections=["Added", "Fixed"])
    assert page.source == NOTES


def test_json_and_a_javascript_literal_inside_html():
    page = parse(
        f"<script id=data>{json.dumps(CATALOGUE)}</script><script id=js>var data = [{{n: 1}}];</script>"
    )
    script = page.extract_value("css:#data::text")
    assert parse(script, "json").extract_values("books[].title") == ["Dune", "Emma"]
    assert page.extract_value("css:#data", {"from_json": "books[].title"}) == ["Dune", "Emma"]
    assert page.extract_values("css:#data", {"from_json": "books[].title"}) == ["Dune", "Emma"]
    assert page.extract_value("css:#js", {"regex": r"var data = (\[.*?\]);"}, {"from_js": "[0].n"}) == 1


def test_markdown_html_and_json_inside_json():
    release = parse({"body": NOTES, "html": "<b>new</b>", "twice": json.dumps({"n": 1})})
    assert parse(release.extract_value("body"), "markdown").extract_values("css:h2::text") == [
        "Added",
        "Fixed",
    ]
    assert release.extract_values("body", {"from_markdown": "css:h2"}) == ["Added", "Fixed"]
    assert release.extract_value("html", {"from_html": "css:b"}, "one") == "new"
    assert release.extract_value("twice", {"from_json": "n"}) == 1


def test_markdown_inside_json_inside_a_script_tag(shell):
    payload = json.dumps({"payload": {"view.Blob": {"rawLines": NOTES.splitlines()}}})
    html = f'<script data-target="app.embeddedData">{payload}</script>'
    script, lines = 'css:script[data-target="app.embeddedData"]', 'payload."view.Blob".rawLines'
    text = "\n".join(parse(parse(html).extract_value(script), "json").extract_value(lines))
    assert parse(text, "markdown").extract_values("css:h2") == ["Added", "Fixed"]
    chain = [script, "one", {"from_json": lines}, {"join": "\n"}, {"from_markdown": "css:h2"}]
    assert shell.run({"sections": chain}, shell.write("a.html", html)).data == {
        "sections": ["Added", "Fixed"]
    }

    class Readme(Result):
        sections: list[str] = field(chain)

    assert parse(html).extract_model(Readme).sections == ["Added", "Fixed"]


def test_a_nested_model_reads_in_the_language_of_its_hop():
    class Entry(Result):
        author: str = field("author.name")

    class Page(Result):
        books: list[Entry] = field("css:script", {"from_json": "books"})

    page = parse(f"<script>{json.dumps(CATALOGUE)}</script>").extract_model(Page)
    assert [book.author for book in page.books] == ["Herbert", "Austen"]


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_text_in_pictures(tmp_path):
    class Scan(Result):
        text: str = field("css:img.scan", {"ocr": {"language": "eng"}})

    shutil.copy(PICTURE, tmp_path / "scan.png")
    (tmp_path / "page.html").write_text("<img class=scan data-src=scan.png>")
    text = parse(tmp_path / "page.html").extract_model(Scan).text
    assert "total" in text.lower()
    assert parse(PICTURE).extract_value("text") == parse(PICTURE.read_bytes(), "image").source == text


def test_one_extractor_for_every_document_stored_in_a_database(shell):
    import sqlite3

    class Page(Result):
        syntax: str | None = field("//code", "first", lambda node: node.text.removeprefix("$ "))

    pages = [
        shell.write("a.html", "<code>$ ls</code><code>pwd</code>"),
        shell.write("b.html", "<p>None here"),
    ]
    scrapeflow.run({"result": Page}, pages, output="index.db")
    assert sqlite3.connect("index.db").execute("SELECT syntax FROM records").fetchall() == [("ls",), (None,)]


def test_nodes_and_the_parser_s_own_tree():
    page = parse(SHOP)
    assert [node.attr("href") for node in page.select("//a")] == ["/sf", "/old"]
    assert [node.text for node in page.select("css:.title")] == ["Dune", "Emma"]
    assert page.root.first("//a").html == '<a class="tag" href="/sf">sf</a>'
    assert (page.root.first("css:footer").tag, page.root.first("css:aside")) == ("footer", None)
    assert page.root.raw.select_one("em").text == "Open daily"


def test_feeds_and_tables():
    class Row(Result):
        name: str = field("Name")
        size: int = field("Size")

    feed = parse('<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>A</title></entry></feed>', "xml")
    assert feed.extract_values("//entry/title") == [feed.select("//entry")[0].first("title").text] == ["A"]
    table = parse("<table><tr><th>Name<th>Size<tr><td>Oak<td>4</table>", "table")
    assert table.extract_models(Row) == [Row(name="Oak", size=4)]
