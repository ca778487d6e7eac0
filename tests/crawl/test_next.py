import gzip
import io
import itertools
import json
import random
import signal
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

import scrapeflow


def page(*names, to=()):
    return "".join(f"<li>{name}</li>" for name in names) + "".join(
        f'<a class="next" href="{link}">more</a>' for link in to
    )


def test_links_are_followed_until_there_is_none(serve, crawl):
    site = serve({"/1": page("a", "b", to=["2"]), "/2": page("c", to=["/3", "1"]), "/3": page("d")})
    outcome = crawl(f"{site.url}/1", next="a.next")
    assert (outcome.status, outcome.names, site.asked) == (0, list("abcd"), ["/1", "/2", "/3"])


@pytest.mark.parametrize(
    "path", ["//a/@href", 'a.next$attr("href")', "css:a::attr(href)", "xpath://a", ["a", "one"]]
)
def test_spellings_of_next(serve, crawl, path):
    site = serve({"/1": page("a", to=["2"]), "/2": page("b")})
    assert crawl(f"{site.url}/1", next=path).names == ["a", "b"]


def test_links_resolve_against_base_and_the_final_url(serve, crawl):
    site = serve(
        {
            "/old": (301, "", {"Location": "/new/list"}),
            "/new/list": page("a", to=["more"]),
            "/new/more": '<base href="/v2/">' + page("b", to=[" item/7 "]),
            "/v2/item/7": page("c"),
        }
    )
    assert crawl(f"{site.url}/old", next="a").names == ["a", "b", "c"]


def test_a_link_to_the_page_itself_ends_the_crawl(serve, crawl):
    site = serve(
        {"/p1": page("a", to=["/p2"]), "/p2": page("b", to=["/p2#top", "#", "javascript:;", "mailto:x"])}
    )
    assert (crawl(f"{site.url}/p1", next="a").names, site.asked) == (["a", "b"], ["/p1", "/p2"])


@pytest.mark.parametrize("how", ["a", {"param": "page"}])
@pytest.mark.parametrize("past_the_end", ["last", "first", "empty", "redirect"])
def test_pages_past_the_last_end_the_crawl(serve, crawl, how, past_the_end):
    def listing(asked):
        number = int(asked.query["page"])
        if number > 3 and past_the_end == "redirect":
            return 302, "", {"Location": "/?page=1"}
        names = [number] if number <= 3 else {"last": [3], "first": [1], "empty": []}[past_the_end]
        return f"<p>{time.time_ns()}</p>" + page(*names, to=[f"?page={number + 1}"])

    outcome = crawl(f"{serve({'/': listing}).url}/?page=1", next=how)
    assert (outcome.status, outcome.names) == (0, ["1", "2", "3"])


def test_a_missing_page_ends_a_count_but_fails_a_link(serve, crawl):
    site = serve({"/?p=1": page("a", to=["?p=2"])})
    assert crawl(f"{site.url}/", next={"param": "p"}).names == ["a"]
    assert f"{site.url}/?p=2: the server answered 404" in crawl(f"{site.url}/?p=1", next="a").err


def test_offsets_keep_the_rest_of_the_query(serve, crawl):
    site = serve({"/": lambda asked: page(*range(5)[int(asked.query["at"]) :][:2])})
    outcome = crawl(f"{site.url}/?q=a%2Cb+c", next={"param": "at", "from": 0, "step": 2})
    assert outcome.names == list("01234")
    assert site.asked == [f"/?q=a%2Cb+c&at={at}" for at in (0, 2, 4, 6, 8, 4)]


@pytest.mark.parametrize("last", [{"rows": None, "cursor": None}, {"rows": [], "cursor": 0}, {}])
def test_cursors_of_a_json_api(serve, shell, last):
    pages = {
        None: {"rows": [{"n": 1}], "cursor": "a/=b"},
        "a/=b": {"rows": [{"n": 2}], "cursor": 0},
        "0": last,
    }
    site = serve({"/api": lambda asked: pages[asked.query.get("after")]})
    config = {"each": "rows", "imports": {"n": "n"}, "next": {"param": "after", "value": "cursor"}}
    outcome = shell.run(config, f"{site.url}/api")
    assert (outcome.status, outcome.data, len(site.asked)) == (0, [{"n": 1}, {"n": 2}], 3)


def test_the_parameter_goes_into_a_body(serve, shell):
    def api(asked):
        number = json.loads(asked.body)["variables"]["page"]
        return {"rows": [number] if number < 3 else []}

    config = {
        "start": serve({"/": api}).url,
        "http": {"json": {"variables": {"q": "oak"}}},
        "next": {"param": "variables.page"},
        "each": "rows",
        "imports": {"n": "@"},
    }
    assert shell.run(config).data == [{"n": 1}, {"n": 2}]


def test_pages_without_records_may_lead_to_some(serve, crawl):
    pages = {"/": page(to=["/hub"]), "/hub": page(to=["/c/1", "/c/2"]), "/c/1": page(to=["/p/1"])}
    site = serve(
        pages
        | {
            "/c/2": page("b", to=["/a.pdf"]),
            "/p/1": page("a"),
            "/a.pdf": (200, b"%PDF-", {"Content-Type": "application/pdf"}),
        }
    )
    outcome = crawl(site.url, next="a")
    assert outcome.names == ["b", "a"]
    assert "1 link to files of other kinds" in outcome.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_max_requests_is_spent_exactly_whatever_the_timing(serve, crawl, jobs):
    def tree(asked):
        time.sleep(random.random() / 100)
        number = int(asked.query["n"])
        return page(number, to=["/secret", *(f"?n={3 * number + n}" for n in (1, 2, 3))])

    site = serve({"/": tree, "/robots.txt": "User-agent: *\nDisallow: /secret"})
    outcome = crawl(f"{site.url}/?n=0", "--jobs", jobs, next="a", max_requests=17)
    assert (outcome.status, outcome.names, len(site.asked)) == (3, list(map(str, range(17))), 17)


def test_a_budget_that_suffices_is_no_cut(serve, crawl):
    site = serve({"/1": page("a", to=["2"]), "/2": page("b", to=["1", "http://other.test/"])})
    assert crawl(f"{site.url}/1", next="a", max_requests=2).status == 0


def test_max_depth_and_limit(serve, crawl):
    site = serve({f"/{n}": page(n, to=[n + 1]) for n in range(9)})
    outcome = crawl(f"{site.url}/0", next="a", max_depth=2)
    assert (outcome.status, outcome.names) == (0, ["0", "1", "2"])
    site.log.clear()
    assert (crawl(f"{site.url}/0", "--limit", 2, next="a").names, site.asked) == (["0", "1"], ["/0", "/1"])


def test_a_slow_reader_of_records_holds_the_fetching_back(serve):
    site = serve({"/": lambda asked: page(asked.query["p"] + "x" * 50_000)})
    records = scrapeflow.records({"find": "li", "get": {"n": "."}, "next": {"param": "p"}}, site.url)
    assert len(list(itertools.islice(records, 3))) == 3
    time.sleep(0.1)
    records.close()
    assert len(site.asked) < 20


def test_urls_and_files_mix_and_the_command_outranks_start(serve, crawl, shell):
    site = serve({"/": page("remote"), "/other": page("other")})
    start = [site.url, shell.write("a.html", page("local"))]
    assert crawl(start).names == ["remote", "local"]
    assert crawl(start, f"{site.url}/other").names == ["other"]


def test_remote_tables_and_archives(serve, shell):
    rows = "n;text\n" + "".join(f"{n};{'x' * 40}\n" for n in range(30_000))
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("a.csv", "n;text\n7;x\n")
    binary = {"Content-Type": "application/octet-stream"}
    site = serve(
        {
            "/big.csv.gz": (200, gzip.compress(rows.encode()), binary),
            "/a.zip": (200, archive.getvalue(), binary),
        }
    )
    outcome = shell.run({"imports": {"n": ["n", "int"]}}, f"{site.url}/big.csv.gz", f"{site.url}/a.zip")
    assert [record["n"] for record in outcome.data] == [*range(30_000), 7]


def test_a_page_of_another_kind_is_a_bad_input_and_not_the_end(serve, shell):
    site = serve({"/?p=1": {"rows": [1]}, "/?p=2": "<h1>Down for maintenance</h1>"})
    outcome = shell.run({"each": "rows", "imports": {"n": "n"}, "next": {"param": "p"}}, f"{site.url}/")
    assert outcome.status == 1
    assert "?p=2: it is html, and the paths are for json" in outcome.err


def test_a_next_that_never_matches_is_named(serve, crawl):
    assert '"next" matched nothing' in crawl(serve({"/": page("a")}).url, next="a.nxet").err


def test_find_and_get(serve, shell):
    cards = '<div class=c><b>A</b><a href="/a">x</a><i>1</i><i>2</i></div><div class=c><b>B</b></div>'
    get = {
        "css": "b",
        "xpath": "//b",
        "union": "//u | //b",
        "link": 'a$attr("href")',
        "all": ["i"],
        "count": "count(//i)",
    }
    config = {"start": serve({"/": cards}).url, "find": "div.c", "get": get, "verbose": False}
    outcome = shell.run(config)
    assert outcome.data == [
        {"css": "A", "xpath": "A", "union": "A", "link": "/a", "all": ["1", "2"], "count": 2},
        {"css": "B", "xpath": "B", "union": "B", "link": None, "all": [], "count": 0},
    ]
    assert outcome.err == ""
    assert 'write [path] for a list, or [path, "first"]' in shell.run(config | {"get": {"i": "i"}}).err
    assert shell.run(config | {"get": {"b": "b", "u": "u"}, "warnings": False}).err == ""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"get": {"a": "b"}, "each": "css:b"}, "don't mix"),
        ({"get": {"a": "//b[@"}}, "get.a"),
        ({"find": "b"}, "get: it is an object"),
        ({"get": {"a": "b"}, "next": "//a[@"}, "next:"),
        ({"get": {"a": "b"}, "next": {"parm": "p"}}, 'did you mean "param"'),
        (
            {"get": {"a": "b"}, "http": {"concurency": 2}},
            'http.concurency: unknown key; did you mean "concurrency"',
        ),
        ({"get": {"a": "b"}, "http": {"offline": True}}, "replays"),
        ({"get": {"a": "b"}, "http": {"headers": {"X": "${NOT_SET}"}}}, "NOT_SET is not set"),
        ({"get": {"a": "b"}, "login": {"url": "http://a.test", "fields": {}, "check": "//["}}, "login.check"),
        ({"get": {"a": "b"}, "writer": "jsno"}, "writer"),
        ({"imports": {"a": "h1.title", "b": "//b"}}, 'write "css:h1.title"'),
    ],
)
def test_config_faults_come_before_any_request(serve, shell, keys, message):
    site = serve({"/": page("a")})
    outcome = shell.run({"start": site.url, **keys})
    assert (outcome.status, site.log) == (2, [])
    assert message in outcome.err


def test_malformed_links_are_counted(serve, crawl):
    site = serve({"/": page("a", to=["http://[", "//[/.", "http://a.test:port/", "/2"]), "/2": page("b")})
    outcome = crawl(site.url, next="a")
    assert (outcome.names, "3 malformed links" in outcome.err) == (["a", "b"], True)


def test_the_link_header(serve, shell):
    links = {"Link": '</last>; rel="last", </2?a=1,2>; title="x"; rel="next"'}
    site = serve({"/": (200, [{"n": 1}], links), "/2": (200, [{"n": 2}], {"Link": '</>; rel="prev"'})})
    config = {"each": "@", "imports": {"n": "n"}, "next": "$headers"}
    assert shell.run(config, site.url).data == [{"n": 1}, {"n": 2}]


def test_a_table_over_several_pages(serve, shell):
    table = "<table><tr><th>Town<th>People<tr><td>{}<td>1</table>"
    site = serve({"/": table.format("Ayr") + page(to=["/2"]), "/2": table.format("Ely")})
    config = {"reader": "table", "imports": {"town": "Town"}, "next": "a.next"}
    assert shell.run(config, site.url).data == [{"town": "Ayr"}, {"town": "Ely"}]


def test_standard_input_may_lead_on(serve, shell):
    site = serve({"/": page("b")})
    config = {"find": "li", "get": {"n": "."}, "next": "a", "http": {"allow_hosts": ["127.0.0.1"]}}
    outcome = shell.process(shell.write("config.json", config), "-", stdin=page("a", to=[site.url]).encode())
    assert outcome.data == [{"n": "a"}, {"n": "b"}]


def test_ctrl_c_ends_a_waiting_crawl_at_once(serve, shell):
    site = serve({"/": (429, "", {"Retry-After": 300})})
    process = shell.start(shell.write("config.json", {"imports": {"n": "//li"}}), site.url, "-o", "out.json")
    while not site.asked and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=10)[1]
    assert not (shell.folder / "out.json").exists()


def test_an_empty_page_in_a_chain_leads_on(serve, crawl):
    site = serve({"/": page("a", to=["/after/x"]), "/after/x": page(to=["/after/y"]), "/after/y": page("b")})
    assert (crawl(site.url, next="a").names, site.asked) == (["a", "b"], ["/", "/after/x", "/after/y"])


def test_a_cursor_with_decimals_goes_into_a_body(serve, crawl):
    site = serve({"/": lambda asked: {"rows": [json.loads(asked.body).get("at", 0)], "at": 1.5}})
    keys = {"each": "rows", "imports": {"name": "@"}, "http": {"json": {}}}
    assert crawl(site.url, next={"param": "at", "value": "at"}, **keys).names == [0, 1.5]


def test_a_json_api_into_a_keyed_table_needs_no_reader(serve, shell):
    site = serve({"/": {"items": [{"id": 1}, {"id": 2}, {"id": 1}]}})
    writer = {"type": "sql", "url": "sqlite:///x.db", "table": "t", "mode": "upsert", "key": ["id"]}
    config = {"each": "items", "imports": {"id": "id"}, "writer": writer}
    assert shell.run(config, site.url).status == 0
    with closing(sqlite3.connect("x.db")) as database:
        assert database.execute("select id from t order by id").fetchall() == [(1,), (2,)]
    gone = shell.run(config, f"{site.url}/gone")
    assert (gone.status, "404" in gone.err) == (1, True)
