import gzip
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

CONFIG = {"imports": {"url": "$url", "t": ["a", "one"], "link": ["a/@href", "one", "absolute_url"]}}
RESPONSES = [
    ("a", "200 OK", {"Content-Type": "text/html; charset=ISO-8859-2"}, "<a href=b>Łódź</a>".encode("latin2")),
    ("old", "301 Moved", {"Content-Type": "text/html"}, b"<a href=a>moved</a>"),
    ("logo.png", "200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
    ("api", "200 OK", {"Content-Type": "application/json"}, b'{"a": 1}'),
    (
        "d/b.zip",
        "200 OK",
        {"Content-Type": "text/html", "Content-Encoding": "gzip"},
        gzip.compress(b"<a href=c>B"),
    ),
    ("last", "200 OK", {"Content-Type": "text/html"}, b"<a href=/>end</a>" + b" " * 50),
]
PAGES = [
    {"url": "https://shop.example/a", "t": "Łódź", "link": "https://shop.example/b"},
    {"url": "https://shop.example/d/b.zip", "t": "B", "link": "https://shop.example/d/c"},
    {"url": "https://shop.example/last", "t": "end", "link": "https://shop.example/"},
]


def web_archive(packed):
    content = io.BytesIO()
    writer = WARCWriter(content, gzip=packed)
    writer.write_record(writer.create_warcinfo_record("crawl.warc", {"software": "test"}))
    for path, status, headers, body in RESPONSES:
        head = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        url = f"https://shop.example/{path}"
        writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(body), http_headers=head))
    return content.getvalue()


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_pages_come_with_their_address_and_charset(shell, name):
    outcome = shell.run(CONFIG, shell.write(name, web_archive(name.endswith(".gz"))))
    assert outcome.data == PAGES
    assert "3 files of other kinds passed over" in outcome.err
    assert shell.run({"reader": "json", "imports": {"a": "a"}}, name).data == [{"a": 1}]


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_an_archive_that_is_cut_short_is_an_error(shell, name):
    outcome = shell.run(CONFIG, shell.write(name, web_archive(name.endswith(".gz"))[:-30]), "-o", "out.json")
    assert outcome.status == 1
    assert name in outcome.err


HTML = {"imports": {"t": ["p", "last"]}}
LONG = "".join(f"<p>{n}" for n in range(3000)).encode()
PACKED = gzip.compress(LONG)


def record(block, kind="response", url="http://shop.example/a", fields=""):
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{fields}Content-Length: {len(block)}"
    return head.encode() + b"\r\n\r\n" + block + b"\r\n\r\n"


def response(body, *headers, kind="text/html", fields=""):
    head = "\r\n".join(["HTTP/1.1 200 OK", f"Content-Type: {kind}", *headers, "\r\n"])
    return record(head.encode() + body, fields=fields)


def chunked(body, end=b"0\r\n\r\n"):
    chunks = [body[start : start + 1000] for start in range(0, len(body), 1000)]
    return b"".join(b"%X;x=y\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks) + end


WHOLE = {
    "chunks": response(chunked(LONG, b"0\r\nExpires: 0\r\n\r\n"), "Transfer-Encoding: Chunked"),
    "packed chunks": response(chunked(PACKED), "Transfer-Encoding: chunked", "Content-Encoding: x-gzip"),
    "members": response(gzip.compress(b"<p>0") + PACKED, "Content-Encoding: gzip"),
    "stored as text": response(LONG, "Transfer-Encoding: chunked", "Content-Encoding: br"),
    "early hints": record(b"HTTP/1.1 103 Hints\r\n\r\nHTTP/2 200\r\ncontent-type: text/html\r\n\r\n" + LONG),
    "resource": record(LONG, "resource", fields="Content-Type: text/html\r\n"),
}
BROKEN = {
    "packed body is cut off": response(PACKED[:3000], "Content-Encoding: gzip"),
    "damaged": response(PACKED[:-8] + bytes(8), "Content-Encoding: gzip"),
    "last chunk is missing": response(chunked(LONG)[:5000], "Transfer-Encoding: chunked"),
    f"5000 of its {len(LONG)} bytes": response(LONG[:5000], f"Content-Length: {len(LONG)}"),
    "only the start": response(LONG[:5000], fields="WARC-Truncated: length\r\n"),
    "segments": response(LONG[:5000], fields="WARC-Segment-Number: 1\r\n"),
    'packed with "compress"': response(b"\x1f\x9d\x90\0", "Content-Encoding: compress"),
    "not as long as its header says": response(LONG).replace(b"<p>7<", b"<p>seventy times seven<"),
}


@pytest.mark.parametrize("case", WHOLE)
def test_a_page_is_read_however_it_was_stored(shell, case):
    assert shell.run(HTML, shell.write("a.warc", WHOLE[case])).data == [{"t": "2999"}]


@pytest.mark.parametrize("message", BROKEN)
def test_a_part_of_a_page_is_never_taken_for_the_whole(shell, message):
    outcome = shell.run(HTML, shell.write("a.warc", BROKEN[message]))
    assert (outcome.status, message in outcome.err, "WARNING" in outcome.err) == (1, True, False)


def test_what_holds_no_page_is_counted_even_if_it_is_damaged(shell):
    others = [
        response(b"%PDF-", kind="application/pdf", fields="WARC-Truncated: length\r\n"),
        response(b"\x0b\x01", "Content-Encoding: br", kind="application/json"),
        response(b"", "Content-Length: 50"),
        record(b"", "revisit"),
        record(b"<p>log", "resource", "metadata://gnu.org/wget.log", "Content-Type: text/html\r\n"),
    ]
    outcome = shell.run(HTML, shell.write("a.warc", b"".join(others) + response(b"<p>a")))
    assert (outcome.data, "4 files of other kinds" in outcome.err) == ([{"t": "a"}], True)


def test_an_archive_cut_at_any_byte_is_an_error(shell):
    first, last = response(b"<p>a"), response(b"GIF89a", kind="image/gif")
    for size in range(1, len(last) - 4, 3):
        assert shell.run(HTML, shell.write("a.warc", first + last[:size])).status == 1, last[:size]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_header(shell, codec):
    page = response('{"t": "é"}'.encode(codec), kind="application/json; charset=latin1")
    config = {"reader": "json", "imports": {"t": "t", "status": "$headers"}}
    [found] = shell.run(config, shell.write("a.warc", page)).data
    assert (found["t"], found["status"]["status"]) == ("é", "200")


def test_query_and_learn_get_a_pages_address_and_charset(shell):
    name = shell.write("a.warc", response("<h1>Łódź</h1>".encode("latin2"), kind="text/html; charset=latin2"))
    assert shell.command("query", name, "-e", 'concat(//h1, " ", $host)').out == "Łódź shop.example\n"
    assert shell.command("learn", name, "-e", "town=Łódź").data["reader"] == "html"
