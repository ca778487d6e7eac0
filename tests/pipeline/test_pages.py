"""`pages`: each kind of document fills a table or file of its own."""

import io
import json
import os
import sqlite3
import zipfile
from contextlib import closing

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import scrapeflow

PRODUCT = {"url": "/p/", "key": ["sku"], "imports": {"sku": ["h1", "one"], "price": ["b", "one", "int"]}}
POST = {"url": "/ニュース/", "key": ["title"], "find": "article", "get": {"title": "h2"}}
CONFIG = {"pages": {"product": PRODUCT, "post": POST}}
SYNC = {"writer": {"type": "sql", "url": "sqlite:///shop.db", "mode": "sync"}}
NEWS = "%E3%83%8B%E3%83%A5%E3%83%BC%E3%82%B9"
SITE = {
    "index.html": f"<a href=/p/1.html>1</a><a href=/{NEWS}/a.html>a</a><a href=/p/2.html>2</a>",
    "p/1.html": "<h1>A</h1><b>10</b>",
    "p/2.html": "<h1>B</h1><b>20</b>",
    "ニュース/a.html": "<article><h2>One</h2></article><article><h2>Two</h2></article>",
}
PRODUCTS, POSTS = [("A", 10), ("B", 20)], [("One",), ("Two",)]


@pytest.fixture(autouse=True)
def saved_site(shell):
    for name, content in SITE.items():
        shell.write(f"site/{name}", content)


def tables():
    with closing(sqlite3.connect("shop.db")) as database:
        queries = ["select sku, price from product order by 1", "select title from post order by 1"]
        return [database.execute(query).fetchall() for query in queries]


@pytest.fixture
def site(serve):
    return serve({"/" + name.replace("ニュース", NEWS): content for name, content in SITE.items()})


def crawl_of(site):
    return {"start": f"{site.url}/index.html", "crawl": {}}


def with_product(**keys):
    return {"pages": {"product": PRODUCT | keys, "post": POST}}


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_block_fills_its_table_and_its_file(shell, jobs):
    outcome = shell.run(
        CONFIG, "site", "-o", "shop.db", "-o", "{page}.jsonl", "--jobs", jobs, "--report", "r.json"
    )
    assert outcome.status == 0 and "1 document that no block matches" in outcome.err
    assert tables() == [PRODUCTS, POSTS]
    assert shell.lines("post.jsonl") == [{"title": "One"}, {"title": "Two"}]
    assert shell.lines("product.jsonl")[1] == {"sku": "B", "price": 20}
    report = json.loads(shell.read("r.json"))
    assert (report["pages"], report["fill_rates"]["post.title"]) == ({"product": 2, "post": 2}, 1)


@pytest.mark.parametrize("archive", ["site.zip", "site.warc"])
def test_archives_are_matched_by_their_members(shell, archive):
    with zipfile.ZipFile("site.zip", "w") as packed, open("site.warc", "wb") as file:
        writer = WARCWriter(file, gzip=False)
        for name, content in SITE.items():
            packed.writestr(name, content)
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
            url, body = "https://shop.example/" + name.replace("ニュース", NEWS), io.BytesIO(content.encode())
            writer.write_record(writer.create_warc_record(url, "response", body, http_headers=head))
    assert shell.run(CONFIG, archive, "-o", "shop.db").status == 0
    assert tables() == [PRODUCTS, POSTS]


def test_blocks_have_their_own_readers_and_the_first_match_wins(shell):
    class Stock(scrapeflow.Result):
        n: int

    shell.write("in/stock_1.txt", "n|m\n1|2\n"), shell.write("in/prices.csv", "n\n5\n")
    shell.write("in/orders.json", [{"n": 7}])
    pages = {
        "stock": {
            "url": "/stock_",
            "reader": {"type": "csv", "separator": "|"},
            "result": Stock,
            "imports": {"n": "n"},
        },
        "order": {"url": r"\.json$", "each": "[*]", "imports": {"n": "n"}},
        "other": {"url": "", "imports": {"n": "n"}},
    }
    inputs = ["in/stock_1.txt", "in/prices.csv", "in/orders.json"]
    scrapeflow.run({"pages": pages}, inputs, output="{page}.jsonl")
    assert [shell.lines(f"{name}.jsonl") for name in pages] == [[{"n": 1}], [{"n": 7}], [{"n": "5"}]]


@pytest.mark.parametrize(("options", "count"), [([], 40), (["--limit", 25], 25)])
def test_kinds_that_take_turns_keep_their_order(shell, options, count):
    for n in range(40):
        shell.write(f"in/{n:02}.csv", f"n\n{n}\n")
    block = {"imports": {"n": ["n", "int"]}}
    pages = {"even": {"url": r"[02468]\.csv", **block}, "odd": {"url": "", **block}}
    assert shell.run({"pages": pages}, "in", "-o", "{page}.jsonl", *options).status == 0
    for start, name in enumerate(pages):
        assert [line["n"] for line in shell.lines(f"{name}.jsonl")] == list(range(start, count, 2))


def test_a_block_that_falls_short_keeps_all_from_committing(shell):
    outcome = shell.run(with_product(expect={"min_records": 3}), "site", "-o", "shop.db", "-o", "{page}.csv")
    assert outcome.status == 1 and "pages.product: 2 records are fewer" in outcome.err
    assert sorted(os.listdir()) == ["config.json", "site"]


def test_a_url_that_matches_nothing_is_named(shell):
    outcome = shell.run(with_product(url="/produkt/"), "site", "-o", "shop.db")
    assert outcome.status == 0 and "pages.product.url matched no document" in outcome.err
    assert shell.run(CONFIG, "site/index.html", "-o", "other.db").status == 1


def test_a_block_without_documents_loses_nothing(shell):
    shell.run(CONFIG | SYNC, "site"), shell.run(CONFIG, "site", "-o", "{page}.csv")
    os.remove("site/p/2.html")
    assert shell.run(CONFIG | SYNC, "site/p").status == 0
    assert tables() == [PRODUCTS[:1], POSTS]
    outcome = shell.run(CONFIG, "site/p", "-o", "{page}.csv", "--mode", "replace")
    assert outcome.status == 1 and "pages.post was not replaced" in outcome.err


def test_an_unreadable_input_that_no_block_matches_stops_all_removal(shell):
    shell.run(CONFIG | SYNC, "site")
    os.remove("site/p/2.html")
    assert shell.run(CONFIG | SYNC | {"rejects": "bad.jsonl"}, "site", "more.zip").status == 3
    assert tables() == [PRODUCTS, POSTS]


@pytest.mark.parametrize("output", ["shop.db", "{page}.jsonl"])
def test_checkpoints_cover_every_block(shell, output):
    config = CONFIG | {"checkpoint": True}
    shell.run(config, "site/p/1.html", "site/ニュース", "-o", output)
    for written in (1, 0):
        assert f" {written} written" in shell.run(config, "site", "-o", output).err
    if output == "shop.db":
        assert tables() == [PRODUCTS, POSTS]
    else:
        assert [len(shell.lines(f"{name}.jsonl")) for name in ("product", "post")] == [2, 2]


def test_a_crawl_keeps_both_tables_in_step(shell, site):
    config = CONFIG | SYNC | crawl_of(site) | {"changes": "log.jsonl"}
    assert "4 inserted" in shell.run(config).err and tables() == [PRODUCTS, POSTS]
    assert "0 inserted, 0 updated, 4 unchanged, 0 removed" in shell.run(config).err
    site.pages[f"/{NEWS}/a.html"] = "<article><h2>Two</h2></article>"
    site.pages["/p/1.html"] = "<h1>A</h1><b>11</b>"
    assert shell.run(config).status == 0
    assert tables() == [[("A", 11), ("B", 20)], [("Two",)]]
    changes = {(line["table"], line["change"]) for line in shell.lines("log.jsonl")[4:]}
    assert changes == {("product", "updated"), ("post", "removed")}


def test_a_crawl_in_which_a_block_gets_no_page_fails(shell, site):
    outcome = shell.run(with_product(url="/produkt/") | SYNC | crawl_of(site))
    assert outcome.status == 1 and "pages.product.url matched no document" in outcome.err


def test_a_block_may_follow_links_from_named_urls(shell, site):
    index = {
        "url": "index",
        "each": "a[1]",
        "imports": {"to": {"follow": "@href", "imports": {"h": ["h1", "one"]}}},
    }
    urls = [f"{site.url}/index.html", f"{site.url}/p/2.html", f"{site.url}/{NEWS}/a.html"]
    outcome = shell.run({"pages": {"index": index, "product": PRODUCT}}, *urls, "-o", "{page}.jsonl")
    assert outcome.status == 0 and "1 document that no block matches" in outcome.err
    assert shell.lines("index.jsonl") == [{"to": {"h": "A"}}]
    assert shell.lines("product.jsonl") == [{"sku": "B", "price": 20}]


@pytest.mark.parametrize(
    ("config", "output", "message"),
    [
        (CONFIG, "-", "needs its own table or file"),
        (CONFIG, "all.csv", "needs its own table or file"),
        (CONFIG | {"writer": {"type": "sql", "table": "all"}}, "shop.db", "needs its own table or file"),
        (
            CONFIG | {"imports": {"a": "a"}},
            "shop.db",
            'imports: with "pages" it belongs in one of their blocks',
        ),
        (with_product(url=None), "shop.db", 'pages.product: it needs "url"'),
        (with_product(url="("), "shop.db", "pages.product.url: should be a valid regular expression"),
        (with_product(url="/ニュース/"), "shop.db", '"product" has the same'),
        (with_product(key=["id"]), "shop.db", "pages.product"),
        (with_product(expect={"filled": {"title": 1}}), "shop.db", "pages.product"),
        (with_product(imports={"sku": ["h1", "onee"]}), "shop.db", "pages.product.imports.sku"),
        ({"pages": {"../x": PRODUCT}}, "{page}.csv", "it names a table or file"),
    ],
)
def test_faults_name_their_place(shell, config, output, message):
    outcome = shell.run(config, "site", "-o", output)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_field_may_be_called_pages(shell):
    assert shell.run({"pages": ["pages", "int"]}, shell.write("a.csv", "pages\n320\n")).data == [
        {"pages": 320}
    ]


@pytest.mark.parametrize("name", ["pages", "cover"])
def test_a_file_of_fields_may_have_pages_beside_a_block(shell, name):
    config = {"pages": ["b", "one"], name: {"get": {"title": "h1"}}}
    assert shell.run(config, "site/p/1.html").data[name] == {"title": "A"}


def test_a_block_may_have_its_own_next(shell, site):
    site.pages |= {"/list/1": "<li>a</li><a href=2>next</a>", "/list/2": "<li>b</li>"}
    listing = {"url": "/list/", "each": "li", "next": "a/@href", "imports": {"name": [".", "one"]}}
    config = {"max_depth": 5, "pages": {"item": listing, "product": PRODUCT}}
    outcome = shell.run(config, f"{site.url}/list/1", f"{site.url}/p/1.html", "-o", "{page}.jsonl")
    assert outcome.status == 0, outcome.err
    assert (shell.lines("item.jsonl"), len(shell.lines("product.jsonl"))) == (
        [{"name": "a"}, {"name": "b"}],
        1,
    )


def test_check_lists_every_block_and_the_other_commands_take_one(shell):
    assert shell.command("check", shell.write("c.json", CONFIG)).status == 0
    shell.write("c.json", CONFIG | SYNC)
    assert "pages.post\n    title: text" in shell.command("check", "c.json").out
    assert "choose one of product, post with --page" in shell.command("preview", "c.json", "site").err
    assert "Two" in shell.command("preview", "c.json", "site", "--page", "post").out
    assert [record.sku for record in scrapeflow.records("c.json", "site", page="product")] == ["A", "B"]
    assert scrapeflow.to_arrow("c.json", "site", page="post")["title"].to_pylist() == ["One", "Two"]
    with pytest.raises(scrapeflow.ConfigError, match="choose one of product, post with page="):
        scrapeflow.records("c.json", "site")
