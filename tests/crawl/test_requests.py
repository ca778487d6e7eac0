import gzip
import time
import zlib
from email import message_from_bytes
from email.utils import formatdate
from itertools import pairwise

import pytest

import scrapeflow

OK = "<li>ok</li>"


def in_turn(*replies):
    queue = list(replies)
    return lambda asked: queue.pop(0) if len(queue) > 1 else queue[0]


@pytest.mark.parametrize(
    ("http", "method", "kind", "body"),
    [
        (
            {"data": {"q": "é &", "n": [1, 2]}},
            "POST",
            "application/x-www-form-urlencoded",
            b"q=%C3%A9+%26&n=1&n=2",
        ),
        ({"json": {"q": [1]}, "method": "put"}, "PUT", "application/json", b'{"q": [1]}'),
        ({"data": "<q/>", "headers": {"content-type": "text/xml"}}, "POST", "text/xml", b"<q/>"),
    ],
)
def test_bodies_go_with_start_requests_and_not_with_links(serve, crawl, http, method, kind, body):
    site = serve({"/": '<li>a</li><a href="/2">x</a>', "/2": OK})
    assert crawl(site.url, http=http, next="a").names == ["a", "ok"]
    sent = [(asked.method, asked.headers["Content-Type"], asked.body) for asked in site.log[1:]]
    assert sent == [(method, kind, body), ("GET", None, b"")]


def test_multipart(serve, crawl, shell):
    site = serve({"/": OK})
    crawl(site.url, http={"multipart": {"note": "é", "sheet": {"file": shell.write("a.csv", b"1;\xff\r\n")}}})
    asked = site.log[-1]
    message = message_from_bytes(
        f"Content-Type: {asked.headers['Content-Type']}\r\n\r\n".encode() + asked.body
    )
    parts = [
        (p.get_filename(), p.get_content_type(), p.get_payload(decode=True)) for p in message.get_payload()
    ]
    assert parts == [(None, "text/plain", "é".encode()), ("a.csv", "text/csv", b"1;\xff\r\n")]


@pytest.mark.parametrize(
    ("auth", "header"),
    [
        ({"user": "u", "password": "p:é"}, "Basic dTpwOsOp"),
        (["u", "p:é"], "Basic dTpwOsOp"),
        ({"bearer": "tok3n"}, "Bearer tok3n"),
    ],
)
def test_headers_cookies_and_auth(serve, crawl, auth, header):
    site = serve({"/": (302, "", {"Location": "/2", "Set-Cookie": "a=new"}), "/2": OK})
    crawl(site.url, http={"auth": auth, "headers": {"X-Key": 7}, "cookies": {"a": "old", "b[c]": "x=/y"}})
    headers = site.log[-1].headers
    assert (headers["Authorization"], headers["X-Key"]) == (header, "7")
    assert sorted(headers["Cookie"].split("; ")) == ["a=new", "b[c]=x=/y"]
    assert headers["User-Agent"] == f"scrapeflow/{scrapeflow.__version__}"


def test_a_password_in_the_url_is_sent_and_not_shown(serve, crawl):
    site = serve({"/": OK})
    outcome = crawl(site.url.replace("//", "//u:p%40@") + "/", imports={"url": "$url", "from": "$source"})
    assert outcome.data == [{"url": f"{site.url}/", "from": f"{site.url}/"}]
    assert site.log[-1].headers["Authorization"] == "Basic dTpwQA=="


def test_links_are_sent_as_a_browser_sends_them(serve, crawl):
    site = serve({"/": '<li>a</li><a href="/é x/a%3Ab?s=%2B%2f&t=a b">x</a>'})
    crawl(site.url, next="a")
    assert site.asked[-1] == "/%C3%A9%20x/a%3Ab?s=%2B%2f&t=a%20b"


@pytest.mark.parametrize("by_environment", [False, True])
def test_proxy(serve, crawl, monkeypatch, by_environment):
    proxy = serve({"/a": OK})
    if by_environment:
        monkeypatch.setenv("http_proxy", proxy.url)
    assert crawl("http://shop.test/a", http={} if by_environment else {"proxy": proxy.url}).names == ["ok"]
    assert proxy.asked == ["http://shop.test/a"]


@pytest.mark.parametrize(
    ("content", "headers"),
    [
        (gzip.compress("<li>Crème €".encode(), mtime=0), {"Content-Encoding": "gzip"}),
        (zlib.compress("<li>Crème €".encode()), {"Content-Encoding": "deflate"}),
        (b"<meta charset=utf-8><li>Cr\xe8me \x80", {"Content-Type": "text/html; charset=ISO-8859-1"}),
        (b"<meta charset=latin1><li>Cr\xe8me \x80", {"Content-Type": "text/html; charset=none"}),
        ("\ufeff<li>Crème €".encode(), {"Content-Type": "text/html; charset=latin1"}),
    ],
)
def test_compression_and_charsets(serve, crawl, content, headers):
    assert crawl(serve({"/": (200, content, headers)}).url).names == ["Crème €"]


def test_a_redirect_to_itself_after_setting_a_cookie(serve, crawl):
    def gate(asked):
        return (
            OK
            if asked.headers["Cookie"] == "seen=1"
            else (302, "", {"Location": "/p1", "Set-Cookie": "seen=1"})
        )

    site = serve({"/": '<li>a</li><a href="/p1">x</a>', "/p1": gate})
    assert crawl(site.url, next="a").names == ["a", "ok"]


def test_endless_redirects(serve, crawl):
    assert "redirects more than 20 times" in crawl(serve({"/": (302, "", {"Location": "/"})}).url).err


def test_passing_failures_are_tried_again(serve, crawl):
    site = serve({})
    cut_short = (200, [b"<li>half"], {"Content-Length": 99})
    site.pages["/"] = in_turn((503, ""), cut_short, site.RESET, OK)
    assert crawl(site.url).names == ["ok"]


def test_a_page_that_still_fails_is_a_bad_input(serve, crawl, shell):
    site = serve({"/": OK, "/down": (500, "<li>error</li>")})
    outcome = crawl(
        [f"{site.url}/down", f"{site.url}/gone", site.url, "http://nowhere.test/"], rejects="bad.jsonl"
    )
    assert (outcome.status, outcome.names) == (3, ["ok"])
    assert [(line["source"], line["message"]) for line in shell.lines("bad.jsonl")] == [
        (f"{site.url}/down", "the server answered 500 Internal Server Error (4 tries)"),
        (f"{site.url}/gone", "the server answered 404 Not Found"),
        ("http://nowhere.test/", "can't connect to nowhere.test:80: Name or service not known (4 tries)"),
    ]


@pytest.mark.parametrize(("failure", "posts"), [("reset", 1), (503, 1), (429, 2)])
def test_a_post_that_may_have_arrived_is_not_repeated(serve, crawl, failure, posts):
    site = serve({})
    site.pages["/"] = in_turn(site.RESET if failure == "reset" else (failure, ""), OK)
    assert (crawl(site.url, http={"data": "a=1"}).status, len(site.asked)) == (2 - posts, posts)


@pytest.mark.parametrize("headers", [{"Retry-After": "0.3"}, {"Retry-After": "date"}])
def test_retry_after_holds_back_the_whole_host(serve, crawl, headers):
    def busy(asked):
        site.pages["/a"] = OK
        return (
            429,
            "",
            {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)}
            if "date" in headers.values()
            else headers,
        )

    site = serve({"/a": busy, "/b": OK})
    assert crawl([f"{site.url}/a", f"{site.url}/b"], http={"concurrency": 1}).names == ["ok", "ok"]
    assert site.log[2].at - site.log[1].at >= 0.3


def test_a_very_long_retry_after_fails_at_once(serve, crawl):
    assert '"Retry-After: 86400"' in crawl(serve({"/": (429, "", {"Retry-After": 86400})}).url).err


@pytest.mark.parametrize(("robots", "http"), [("User-agent: *\nCrawl-delay: 0.1", {}), ("", {"delay": 0.1})])
def test_delays(serve, crawl, robots, http):
    site = serve({"/robots.txt": robots, "/": OK})
    crawl([f"{site.url}/?{n}" for n in range(3)], http=http)
    assert len(site.log) == 4
    assert all(later.at - earlier.at > 0.07 for earlier, later in pairwise(site.log))


def test_four_connections_per_host(serve, crawl):
    running, seen = [], []

    def slow(asked):
        running.append(asked)
        time.sleep(0.03)
        seen.append(len(running))
        running.pop()
        return OK

    site = serve({"/": slow})
    crawl([f"{site.url}/?{n}" for n in range(16)])
    assert max(seen) == 4


def test_robots_rules(serve, crawl):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\n"
    rules += "User-agent: ScrapeFlow\nDisallow: /no\nAllow: /no/but\nDisallow: /*.x$"
    links = "".join(f'<a href="{link}">x</a>' for link in ("/no", "/no/but", "/a.x", "/via"))
    site = serve(
        {
            "/robots.txt": rules,
            "/": f"<li>a</li>{links}",
            "/no/but": OK,
            "/no": OK,
            "/via": (302, "", {"Location": "/no"}),
        }
    )
    outcome = crawl(site.url, next="a")
    assert (outcome.status, outcome.names, sorted(site.asked)) == (0, ["a", "ok"], ["/", "/no/but", "/via"])
    assert "3 links that robots.txt forbids" in outcome.err
    assert "robots.txt forbids it" in crawl(f"{site.url}/no").err
    assert crawl(f"{site.url}/no", http={"robots": False}).names == ["ok"]


@pytest.mark.parametrize(("status", "names"), [(403, ["ok"]), (503, None)])
def test_robots_that_cant_be_had(serve, crawl, status, names):
    assert crawl(serve({"/robots.txt": (status, ""), "/": OK}).url).names == names


def test_timeout_covers_a_slow_body(serve, crawl):
    def drip():
        for _ in range(100):
            time.sleep(0.02)
            yield b"<li>x"

    site = serve({"/": lambda asked: (200, drip())})
    assert "no whole answer came within 0.2 s" in crawl(site.url, timeout=0.2, http={"retries": 0}).err


@pytest.mark.parametrize(
    "reply",
    [
        b"x" * 200_000,
        (200, gzip.compress(bytes(10**7)), {"Content-Encoding": "gzip"}),
        gzip.compress(bytes(10**7)),
    ],
    ids=["plain", "encoded", "archive"],
)
def test_size_is_capped(serve, crawl, reply):
    assert (
        "larger than 100000 bytes" in crawl(serve({"/": reply}).url, limits={"response_bytes": 100_000}).err
    )


@pytest.mark.parametrize(
    ("name", "is_hinted"),
    [
        *(
            (name, True)
            for name in ("example.com/shop", "shop.example.de/?q=1", "www.a.se", "localhost:80/a")
        ),
        *((name, False) for name in ("shop.html", "pages/a.com", "saved.org/gone.html")),
    ],
)
def test_an_address_without_its_scheme_gets_a_hint(shell, crawl, name, is_hinted):
    shell.write("saved.org/index.html", OK)
    outcome = crawl(name)
    assert (outcome.status, "put https:// or http:// before it" in outcome.err) == (1, is_hinted)
