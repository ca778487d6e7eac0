"""Sites that answer in ways that could lose or repeat records unnoticed."""

import gzip
import time
import zlib

import pytest

LOGIN = '<form method="post" action="/in"><input name="u"><input type="password" name="p"></form>'
ROWS = {"each": "rows", "imports": {"name": "@"}}
MANY = "".join(f"<li>{n}" for n in range(5000)).encode()


def page(*names, to=None):
    return "".join(f"<li>{name}</li>" for name in names) + (f'<a href="{to}">more</a>' if to else "")


@pytest.mark.parametrize(
    ("body", "packing", "message"),
    [
        (gzip.compress(MANY)[:3000], "gzip", "its packed body is cut off"),
        (zlib.compress(MANY)[:3000], "deflate", "its packed body is cut off"),
        (MANY, "gzip", "not packed as its Content-Encoding says"),
        (MANY, "br", "not packed as its Content-Encoding says"),
    ],
    ids=["gzip", "deflate", "unpacked", "brotli"],
)
def test_a_body_that_cant_be_unpacked_whole_fails(serve, crawl, body, packing, message):
    outcome = crawl(serve({"/": (200, body, {"Content-Encoding": packing})}).url)
    assert (outcome.status, message in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("body", "packing"),
    [
        (gzip.compress(b"<li>a") + gzip.compress(b"<li>b") + b"\n", "GZIP"),
        (zlib.compress(b"<li>a<li>b", wbits=-15), "deflate"),
        (b"<li>a<li>b", "UTF-8"),
    ],
    ids=["members", "raw", "mislabelled"],
)
def test_odd_packings_and_many_headers(serve, crawl, body, packing):
    site = serve({"/": (200, body, {"Content-Encoding": packing} | {f"X-{n}": n for n in range(200)})})
    assert crawl(site.url, http={"headers": {"accept-encoding": "gzip, br, zstd"}}).names == ["a", "b"]
    assert site.log[-1].headers["Accept-Encoding"] == "gzip, deflate"


@pytest.mark.parametrize(
    ("rules", "is_allowed"),
    [
        ("User-agent: scrape\nDisallow: /", True),
        ("User-agent: scrapeflow\nDisallow: /x\nUser-agent: ScrapeFlow/1.0\nDisallow: /d", False),
        ("User-agent: scrapeflow\nSitemap: /s\nUser-agent: other\nDisallow: /d", False),
        ("User-agent: *\nDisallow: /\nUser-agent: scrapeflow", True),
        ("User-agent: *\nDisallow: /d/\nAllow: /d/index.html", False),
        ("Disallow: /", True),
        ("User-agent *\nDisallow /d", False),
        ("User-agent: *\nDissallow: /x\nUser-agent: other\nDisallow: /", True),
        ("User-agent: *\nRequest-rate: 1/1\nUser-agent: other\nDisallow: /", True),
    ],
)
def test_robots_groups(serve, crawl, rules, is_allowed):
    site = serve({"/robots.txt": rules, "/d/": page("a")})
    crawl(f"{site.url}/d/")
    assert bool(site.asked) == is_allowed


def test_equal_rows_under_different_headings_are_different_records(serve, crawl):
    days = {"/1": ("Mon", "/2"), "/2": ("Tue", "/3"), "/3": ("Tue", None)}
    site = serve({path: f"<h1>{day}</h1>" + page("9", "17", to=to) for path, (day, to) in days.items()})
    outcome = crawl(f"{site.url}/1", next="a", imports={"name": ["//h1", "one"]})
    assert (outcome.names, "2 skipped" in outcome.err) == (["Mon", "Mon", "Tue", "Tue"], True)
    outcome = crawl(f"{site.url}/1", next="a", imports={"name": "$path"})
    assert outcome.names == ["/1", "/1", "/2", "/2", "/3", "/3"]


def test_the_start_page_under_another_name(serve, crawl):
    site = serve({"/": page("a", to="/page/1"), "/page/1": page("a", to="/page/2"), "/page/2": page("b")})
    assert crawl(site.url, next="a").names == ["a", "b"]
    site.pages["/old"] = (301, "", {"Location": "/page/2"})
    assert crawl([f"{site.url}/page/2", f"{site.url}/old"], next="a").names == ["b"]


def test_a_count_without_each_ends(serve, shell):
    def item(asked):
        number = int(asked.query["p"])
        return f"<p>{time.time_ns()}</p>" + "<h1>same</h1>" * (number < 3)

    config = {"next": {"param": "p"}, "max_requests": 9, "imports": {"n": ["//h1", "one"]}}
    assert shell.run(config, serve({"/": item}).url).data == [{"n": "same"}] * 2


def test_a_count_goes_on_after_one_failed_page(serve, crawl):
    site = serve({"/?p=1": page("a"), "/?p=3": page("c"), "/": (500, "")})
    outcome = crawl(site.url, next={"param": "p"}, rejects="bad.jsonl", http={"retries": 0})
    assert (outcome.status, outcome.names, len(site.asked)) == (3, ["a", "c"], 5)


def test_a_parameter_that_the_site_ignores_is_named(serve, crawl):
    assert "?p=2 repeats the first page" in crawl(serve({"/": page("a")}).url, next={"param": "p"}).err


def test_ends_of_a_json_listing(serve, crawl):
    blank = (200, "", {"Content-Type": "application/json"})
    site = serve({"/no": {"rows": [1], "to": False}, "/": {"rows": [1], "to": "/2"}, "/2": (204, "")})
    site.pages["/?p=2"] = blank
    for path, how in (("/no", "to"), ("/", "to"), ("/", {"param": "p"})):
        assert crawl(site.url + path, next=how, **ROWS).names == [1]


def test_a_202_is_not_the_page(serve, crawl):
    outcome = crawl(serve({"/": page("a", to="/2"), "/2": (202, "<p>Checking your browser")}).url, next="a")
    assert (outcome.status, "/2: the server answered 202" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("<META CONTENT=\"0; URL='/new?a=1&amp;b=2'\" HTTP-EQUIV=Refresh>", ["new"]),
        ('<meta http-equiv="refresh" content="300;url=/new">', ["old"]),
        ('<meta http-equiv="refresh" content="0;url=/">', ["old"]),
        ('<noscript><meta http-equiv="refresh" content="0;url=/new"></noscript>', ["old"]),
    ],
)
def test_a_refresh_at_once_is_a_redirect(serve, crawl, head, names):
    assert crawl(serve({"/": head + page("old"), "/new?a=1&b=2": page("new")}).url).names == names


@pytest.mark.parametrize(("after_login", "status"), [("Hello", 1), (f"<b>Hello</b>{LOGIN}", 0)])
def test_the_login_form_in_a_pages_place(serve, crawl, after_login, status):
    site = serve({"/login": LOGIN, "/in": after_login, "/": page("a", to="/2"), "/2": LOGIN + page("b")})
    login = {"url": f"{site.url}/login", "fields": {"u": "ann", "p": "x"}, "check": "//body"}
    outcome = crawl(site.url, next="a", login=login)
    assert (outcome.status, "the session has ended" in outcome.err) == (status, bool(status))


def test_a_secret_stays_hidden_as_a_url_spells_it(serve, crawl, shell, monkeypatch):
    monkeypatch.setenv("KEY", "hunter 2/é+x")
    site = serve({"/": lambda asked: page("a", to="/gone" + asked.target[1:])})
    outcome = crawl(site.url + "/?k=${KEY}", next="a", rejects="bad.jsonl", http={"cache": "kept"})
    stored = b"".join(path.read_bytes() for path in shell.folder.rglob("*") if path.is_file())
    assert "/gone?k=${KEY}" in outcome.err
    assert b"hunter" not in stored


def test_brackets_and_latin_1_bytes_are_sent_as_they_came(serve, crawl):
    site = serve({"/": page("a", to="/a?x[]=1"), "/a": (302, "", {"Location": "/caf\xe9"})})
    crawl(site.url, next="a")
    assert site.asked == ["/", "/a?x[]=1", "/caf%E9"]
