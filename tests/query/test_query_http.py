"""-d, -F, -H, --method and the client's options."""

from email import message_from_bytes
from itertools import pairwise

import pytest


@pytest.fixture
def site(serve):
    return serve({"/1": "<a href=/2></a>", "/2": "<p>two"})


def sent(site):
    return [(asked.method, asked.path, asked.body) for asked in site.log if asked.path != "/robots.txt"]


@pytest.mark.parametrize(
    ("between", "method", "body"),
    [
        (["-d", "c=d"], "POST", b"c=d"),
        ([], "POST", b"a=b&x=1"),
        (["-d", "&c=d"], "POST", b"a=b&x=1&c=d"),
        (["-d", ""], "GET", b""),
        (["--method", "put"], "PUT", b"a=b&x=1"),
    ],
)
def test_post_data_from_one_input_to_the_next(lines, site, between, method, body):
    lines("-d", "a=b", "--post=x=1", f"{site.url}/1", *between, f"{site.url}/2", "-e", "//p")
    assert sent(site) == [("POST", "/1", b"a=b&x=1"), (method, "/2", body)]


def test_options_after_the_input_apply_to_it_and_links_are_plain_gets(shell, lines, site):
    shell.write("body.json", '{"a": "é"}')
    options = ["-d", "@body.json", "-H", "content-type: application/json"]
    assert lines(f"{site.url}/1", *options, "-f", "//a", "-e", "//p") == ["two"]
    assert sent(site) == [("POST", "/1", '{"a": "é"}'.encode()), ("GET", "/2", b"")]
    assert [asked.headers["Content-Type"] for asked in site.log[-2:]] == ["application/json", None]


def test_headers_from_one_input_to_the_next(lines, site):
    url = f"{site.url}/2"
    lines("-H", "A: 1", "-H", "B: 2", url, "-H", "&C: 3", url, "-H", "D: 4", url, "-H", "", url, "-e", "//p")
    assert ["".join(a.headers.get(name, "") for name in "ABCD") for a in site.log[1:]] == [
        "12",
        "123",
        "4",
        "",
    ]


def test_headers_stay_with_their_site(serve, lines):
    other = serve({"/": "", "/moved": ""})
    links = f"<a href=/own></a><a href={other.url}></a><a href=/away></a>"
    site = serve({"/": links, "/own": "", "/away": (302, "", {"Location": f"{other.url}/moved"})})
    lines(
        "-H", "X-Key: secret", "-H", "Cookie: id=7", "--user-agent", "probe", site.url, "-f", "//a", "-e", "p"
    )
    own = next(asked for asked in site.log if asked.path == "/own")
    assert (own.headers["X-Key"], own.headers["Cookie"]) == ("secret", "id=7")
    assert sorted(other.asked) == ["/", "/moved"]
    seen = {
        (asked.headers["X-Key"], asked.headers["Cookie"], asked.headers["User-Agent"]) for asked in other.log
    }
    assert seen == {(None, None, "probe")}


def test_multipart_forms(shell, lines, site):
    shell.write("in/logo.png", b"\x89PNG\xff")
    fields = ["a=x;y", "b=@in/logo.png", "c=<in/logo.png", "d=@in/logo.png;type=text/x;filename=n.txt"]
    lines("-d", "old=1", f"{site.url}/1", *(w for field in fields for w in ("-F", field)), f"{site.url}/2")
    asked = site.log[-1]
    message = message_from_bytes(f"Content-Type: {asked.headers['Content-Type']}\n\n".encode() + asked.body)
    assert [
        (p.get_filename(), p["Content-Type"], p.get_payload(decode=True)) for p in message.get_payload()
    ] == [
        (None, None, b"x;y"),
        ("logo.png", "image/png", b"\x89PNG\xff"),
        (None, None, b"\x89PNG\xff"),
        ("n.txt", "text/x", b"\x89PNG\xff"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-H", "A: 1\r\nB: 2"], "a header is one line"),
        (["--method", "GET /x"], "a method is one word"),
        (["-F", "a=@none"], "can't read none"),
        (["-F", "a=1", "-d", "b=2"], "one body"),
        (["--proxy", "nowhere"], "--proxy: write an HTTP proxy's address"),
    ],
)
def test_a_bad_request_is_never_sent(query, site, options, message):
    outcome = query(*options, f"{site.url}/1", "-e", "//p")
    assert (outcome.status, site.log) == (2, [])
    assert message in outcome.err


def test_wait_and_progress(shell, site):
    url = site.url.replace("//", "//ann:hunter2@")
    outcome = shell.command("query", f"{url}/1", "--wait=0.1", "-f", "//a", "-e", "//p")
    assert outcome.out == "two\n"
    assert outcome.err.splitlines() == [f"GET {url.replace('hunter2', '***')}/1", f"GET {site.url}/2"]
    assert site.log[-1].at - site.log[-2].at > 0.05
    assert all(
        a.headers["Authorization"] == b.headers["Authorization"] is not None for a, b in pairwise(site.log)
    )


def test_advice_names_options_where_a_config_has_keys(query, shell):
    shell.write("old.json", '{"a": "é"}'.encode("latin-1"))
    shell.write("deep.json", "[" * 5000 + "]" * 5000)
    assert "set --input-encoding" in query("old.json", "-e", "$json?a").err
    assert '"limits"' not in query("deep.json", "-e", "$json").err
